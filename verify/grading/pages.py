"""The HTML pages: feedback for one student, the page for the whole class, the handout and the preview."""

import math
import re
import statistics
from collections import Counter
from functools import lru_cache

from markupsafe import Markup, escape

from verify.grading.marks import Outcome
from verify.grading.results import Results, StudentResult
from verify.reports.html import mathml, page_environment

# Splitting at this leaves words at the even positions and formulas at the odd ones.
INLINE_MATHS = re.compile(r"(?<!\\)\$+([^$]+)\$+")
_MOST_BINS = 20


def render(template: str, **values: object) -> str:
    return page_environment(__package__).get_template(template).render(typeset=_typeset, **values)


def feedback(results: Results, student: StudentResult) -> str:
    parts = zip(results.questions, student.questions, strict=True)
    return render("feedback.html", results=results, student=student, parts=parts)


def class_page(results: Results, feedback_files: dict[str, str]) -> str:
    scores = [student.score for student in results.students]
    answers = [[student.questions[i] for student in results.students] for i in range(len(results.questions))]
    return render(
        "class.html",
        results=results,
        links=feedback_files,
        mean=statistics.mean(scores),
        median=statistics.median(scores),
        bins=_histogram(scores, results.total),
        outcomes=list(Outcome),
        counts=[Counter(answer.outcome for answer in column) for column in answers],
        means=[statistics.mean(answer.score for answer in column) for column in answers],
        queue=[(s, q) for s in results.students for q in s.questions if q.outcome is Outcome.REVIEW],
    )


def _histogram(scores: list[float], total: float) -> list[tuple[int, int]]:
    """The lower edge and the count of bins of one whole width."""
    top = max(total, *scores)
    width = max(1, math.ceil(top / _MOST_BINS))
    counts = Counter(int(score // width) for score in scores)
    return [(bin * width, counts[bin]) for bin in range(int(top // width) + 1)]


@lru_cache(maxsize=1024)
def _typeset(text: str) -> Markup:
    """An instructor's words, with the formulas between dollar signs as MathML."""
    return Markup().join(mathml(part) if i % 2 else escape(part) for i, part in enumerate(INLINE_MATHS.split(text)))
