"""Displayed formulas, broken into lines that fit a page. The same lines serve LaTeX and MathML."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise

from verify.language.terms import Term, apply
from verify.notation import to_latex, to_text
from verify.notation.printer import relation_sign
from verify.operators.logic import RELATIONS, conjuncts
from verify.reports.book import Row

LINE_WIDTH = 84  # in characters of the one-line form; TeX shrinks the rare line that is still too wide


def _flat_width(term: Term) -> float:
    text = to_text(term)
    return len(text) - text.count(" ") / 2


@lru_cache(maxsize=4096)
def width(term: Term) -> float:
    """That of the one-line form, less what is saved by stacking each fraction and matrix."""
    return _flat_width(term) - _saved(term)


def _saved(term: Term) -> float:
    if term.op in ("div", "matrix", "cases"):
        return max(0.0, _flat_width(term) - (1 if term.op == "div" else 2) * max(map(width, term.args)) - 2)
    return sum(
        map(_saved, term.args[2:] if term.op == "defined" else term.args[:1] if term.op == "draw" else term.args)
    )


def _pieces(term: Term, room: float) -> list[str]:
    """A long sum, cut before a + or a -."""
    if term.op != "add" or width(term) <= room:
        return [to_latex(term)]
    groups: list[list[Term]] = [[]]
    for summand in term.args:
        if groups[-1] and sum(width(t) + 2 for t in (*groups[-1], summand)) > room:
            groups.append([])
        groups[-1].append(summand)
    # Printed after a leading 0, a group keeps the brackets and the sign that it has in the whole sum.
    texts = [to_latex(apply("add", 0 * group[0], *group)) for group in groups]
    starts = [len(to_latex(0 * group[0])) for group in groups]
    pieces = [text[start:].strip() for text, start in zip(texts, starts, strict=True)]
    return [pieces[0].removeprefix("+ "), *pieces[1:]]


def aligned(rows: Sequence[Row]) -> str:
    lefts = [width(row.left) for row in rows if row.left is not None]
    longest = max(width(row.right) for row in rows)
    hanging = max(lefts, default=0) > 14 and max(lefts) + longest > LINE_WIDTH - 8  # the left side takes its own line
    room = LINE_WIDTH - 8 - (0 if hanging else max(lefts, default=0))
    lines = []
    for row in rows:
        start = "&" + r"\quad " * (hanging and row.op is not None)
        if row.left is not None and hanging:
            lines += [f"& {piece}" for piece in _pieces(row.left, room)]
        elif row.left is not None:
            start = f"{to_latex(row.left)} &"
        first, *rest = _pieces(row.right, room)
        lines += [
            f"{start}{relation_sign(row.op) if row.op else ''} {first}",
            *(rf"&\qquad {{}} {piece}" for piece in rest),
        ]
        lines[-1] += rf" && \text{{({row.tag})}}" * bool(row.tag)
    return r"\begin{aligned} " + " \\\\\n".join(lines) + r" \end{aligned}"


def display(term: Term) -> str:
    if width(term) <= LINE_WIDTH:
        return to_latex(term)
    links = conjuncts(term)
    if not all(link.op in RELATIONS for link in links):
        if term.op in ("implies", "iff"):
            first, second = map(display, term.args)
            return rf"\begin{{aligned}} & {first} \\ &\quad \{term.op} {second} \end{{aligned}}"
        pieces = _pieces(term, LINE_WIDTH)
        return (
            r"\begin{aligned} & " + r" \\ &\qquad {} ".join(pieces) + r" \end{aligned}"
            if len(pieces) > 1
            else pieces[0]
        )
    follows = [False, *(a.args[1] == b.args[0] for a, b in pairwise(links))]
    return aligned(
        [Row(None if on else link.args[0], link.op, link.args[1], "") for link, on in zip(links, follows, strict=True)]
    )
