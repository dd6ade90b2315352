"""A derivation as terms."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from verify.grading.questions.chains import IFF, IMPLIES, Working
from verify.grading.setting import Setting
from verify.language.claims import Claim
from verify.language.errors import InputError
from verify.language.terms import Term
from verify.notation import to_latex
from verify.operators.arithmetic import ZERO
from verify.operators.collections import tuple_

OPERATORS = {"=": "eq", r"\le": "le", "<": "lt", r"\ge": "ge", ">": "gt", IFF: "iff", IMPLIES: "implies"}
OPERATORS |= {r"\preceq": "preceq", r"\prec": "prec", r"\succeq": "succeq", r"\succ": "succ"}
LOOSENED = {"<": r"\le", ">": r"\ge", r"\prec": r"\preceq", r"\succ": r"\succeq"}
SYMMETRIC = ("=", IFF)
FALLING = (r"\ge", ">", r"\succeq", r"\succ")

_OPPOSITES = [(r"\le", r"\ge"), ("<", ">"), (r"\preceq", r"\succeq"), (r"\prec", r"\succ")]
_REVERSED = dict(_OPPOSITES) | {right: left for left, right in _OPPOSITES}


@dataclass(frozen=True)
class Steps:
    frame: Claim
    lines: list[Term]
    signs: list[str]

    def __iter__(self) -> Iterator[tuple[Term, str, Term]]:
        return zip(self.lines, self.signs, self.lines[1:], strict=False)

    @property
    def direction(self) -> str:
        """The sign between the first line and the last."""
        ordered = [sign for sign in self.signs if sign not in SYMMETRIC]
        return next((sign for sign in ordered if sign in LOOSENED), ordered[0]) if ordered else self.signs[0]

    @property
    def is_argument(self) -> bool:
        return self.direction in (IFF, IMPLIES)

    @property
    def whole(self) -> Claim:
        return self.frame.showing(tuple_(*self.lines))

    def reversed(self) -> "Steps":
        return replace(self, lines=self.lines[::-1], signs=[_REVERSED.get(sign, sign) for sign in self.signs[::-1]])

    def against_zero(self) -> list["Steps"]:
        """A ≥ B as A − B ≥ 0 and as B − A ≤ 0."""
        *lines, goal = self.lines
        gaps = [line if goal == ZERO else line - goal for line in lines]
        opposite = replace(self, lines=[*(-gap for gap in gaps), ZERO], signs=[_REVERSED.get(s, s) for s in self.signs])
        return [replace(self, lines=[*gaps, ZERO]), opposite]

    def latex(self) -> str:
        rows = (rf"&{sign} {to_latex(line)}" for _, sign, line in self)
        return rf"\begin{{aligned}} {to_latex(self.lines[0])} " + r" \\ ".join(rows) + r" \end{aligned}"


def read_steps(setting: Setting, *workings: Working) -> list[Steps]:
    """Read workings together, so that a name has one sort in all of them."""
    for working in workings:
        if unknown := [sign for sign in working.signs if sign not in OPERATORS]:
            raise InputError(f"A step with {unknown[0]} cannot be checked. Use =, ≤, ≥, <, > or their matrix forms.")
        if not all(working.lines):
            raise InputError("A step has nothing on one of its sides.")
    claims = setting.read(*(line for working in workings for line in working.lines))
    terms = (claim.statement for claim in claims)
    return [Steps(claims[0], [next(terms) for _ in working.lines], list(working.signs)) for working in workings]
