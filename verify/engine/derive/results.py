"""What `derive` returns, and how it is shown in a terminal, in LaTeX, in Jupyter and as JSON."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from verify.engine.derive.questions import Question
from verify.engine.verdict import Verdict
from verify.language.claims import Claim, Prose
from verify.language.statuses import Status
from verify.language.terms import Term
from verify.notation.printer import fill, prose_to_markdown, prose_to_text, to_latex, to_text

_WEAKEST_FIRST = (Status.UNDECIDED, Status.TESTED, Status.PROVED)


@dataclass(frozen=True, repr=False)
class Derived:
    """A closed form with its steps. The status follows from the verdicts on it, one for each of its cases."""

    question: Question
    added: tuple[Term, ...] = ()  # conditions, beyond the givens, under which the result holds
    value: Term | None = None
    working: tuple[Prose, ...] = ()
    verdicts: tuple[Verdict, ...] = ()
    best: tuple[tuple[Term, Term], ...] = ()  # where a supremum or an infimum is attained
    reason: Prose | None = None  # why there is no result
    rests_on: "Derived | None" = None

    @property
    def claim(self) -> Claim:
        return self.question.claim.assuming(*self.added)

    @property
    def status(self) -> Status:
        statuses = [verdict.status for verdict in self.verdicts] or [Status.UNDECIDED]
        return min([*statuses, *([self.rests_on.status] if self.rests_on else [])], key=_WEAKEST_FIRST.index)

    @property
    def result(self) -> str | None:
        """The closed form, in LaTeX that `check` and `compare` can read; None if none was found."""
        return None if self.value is None else to_latex(self.value)

    @property
    def steps(self) -> list[str]:
        """Sentences, with their formulas as LaTeX between dollar signs."""
        return [fill(step, str, lambda term: f"${to_latex(term)}$") for step in self._steps]

    @property
    def optimiser(self) -> dict[str, str]:
        """The value of each variable at which a supremum or an infimum is attained."""
        return {to_latex(x): to_latex(value) for x, value in self.best}

    @property
    def reading(self) -> str:
        """The expression as it was read, in LaTeX."""
        return self._asked(to_latex, r"\int {} \, d{}")

    @property
    def conditions(self) -> list[str]:
        """What had to be added to the givens."""
        return list(map(prose_to_text, self._provisos))

    @property
    def _steps(self) -> tuple[Prose, ...]:
        return (*self.question.opening, *self.working) if self.value is not None else ()

    @property
    def _provisos(self) -> list[Prose]:
        return [*self.claim.presumed, *(Prose("{0}", condition) for condition in self.added)]

    @property
    def _givens(self) -> list[Prose]:
        return Verdict(self.question.claim).givens

    def _asked(self, show: Callable[[Term], str], indefinite: str) -> str:
        term = self.claim.statement
        if not self.question.indefinite:
            return show(term)
        body = show(term.args[3])
        return indefinite.format(f"({body})" if term.args[3].op == "add" else body, show(term.args[0]))

    def _standing(self, show: Callable[[Prose], str]) -> str:
        if self.reason is not None:
            return f"{self.status}: {show(self.reason)}"
        points = sum(verdict.coverage.points for verdict in self.verdicts if verdict.coverage)
        tested = f" at {points:,} points, but not proved" * (self.status is Status.TESTED)
        provisos = " and ".join(map(show, self._provisos))
        return f"{self.status}{tested}{', provided ' * bool(provisos)}{provisos}"

    def __str__(self) -> str:
        lines = [f"read as  {self._asked(to_text, '∫ {} d{}')}"]
        lines += [f"given    {'; '.join(map(prose_to_text, self._givens))}"] * bool(self._givens)
        lines += [f"{i:>4}. {prose_to_text(step)}" for i, step in enumerate(self._steps, start=1)]
        lines += [] if self.value is None else [f"result   {to_text(self.value)}"]
        return "\n".join([*lines, self._standing(prose_to_text)])

    def __repr__(self) -> str:
        return f"<Derived {self.status}: {self.reading if self.value is None else self.result}>"

    def _blocks(self, show: Callable[[Prose], str]) -> tuple[str, list[str], str]:
        """The equation, the givens and the standing."""
        equation = self.reading if self.question.title is None else to_latex(self.question.title)
        equation += "" if self.value is None else f" = {self.result}{' + C' * self.question.indefinite}"
        standing = self._standing(show)
        given = [f"Given {'; '.join(map(show, self._givens))}."] * bool(self._givens)
        return equation, given, f"{standing[0].upper()}{standing[1:]}."

    def latex(self) -> str:
        """The equation, its steps and its status, as a fragment for a document that loads amsmath and amssymb."""
        from verify.notation.tex import prose_to_latex

        equation, given, standing = self._blocks(prose_to_latex)
        items = [rf"\item {prose_to_latex(step)}" for step in self._steps]
        steps = ["\n".join([r"\begin{enumerate}\raggedright", *items, r"\end{enumerate}"])] * bool(items)
        return "\n\n".join([rf"\[ {equation} \]", *given, *steps, standing]) + "\n"

    def _repr_markdown_(self) -> str:
        equation, given, standing = self._blocks(prose_to_markdown)
        items = [f"{i}. {prose_to_markdown(step)}" for i, step in enumerate(self._steps, start=1)]
        return "\n\n".join([f"$${equation}$$", *given, *["\n".join(items)] * bool(items), standing])

    def to_json(self) -> dict[str, Any]:
        return {
            "status": str(self.status),
            "reading": self.reading,
            "result": self.result,
            "steps": self.steps,
            "conditions": self.conditions,
            "optimiser": self.optimiser or None,
            "reason": None if self.reason is None else prose_to_text(self.reason),
        }


_TITLES = {
    "log_partition": "Log-partition function",
    "mean": "Mean",
    "fisher": "Fisher information",
    "conjugate": "Convex conjugate",
    "kl": "KL divergence",
}


@dataclass(frozen=True)
class Family:
    """The quantities of an exponential family. The last four are None if the first has no closed form."""

    log_partition: Derived
    mean: Derived | None = None
    fisher: Derived | None = None
    conjugate: Derived | None = None
    kl: Derived | None = None

    @property
    def _parts(self) -> dict[str, Derived]:
        return {name: part for name, part in vars(self).items() if part is not None}

    @property
    def status(self) -> Status:
        return min((part.status for part in self._parts.values()), key=_WEAKEST_FIRST.index)

    def __str__(self) -> str:
        return "\n\n".join(f"{_TITLES[name]}\n{part}" for name, part in self._parts.items())

    def latex(self) -> str:
        return "\n".join(f"\\paragraph{{{_TITLES[name]}}}\n{part.latex()}" for name, part in self._parts.items())

    def _repr_markdown_(self) -> str:
        return "\n\n".join(f"**{_TITLES[name]}**\n\n{part._repr_markdown_()}" for name, part in self._parts.items())

    def to_json(self) -> dict[str, Any]:
        return {"status": str(self.status)} | {name: part.to_json() for name, part in self._parts.items()}
