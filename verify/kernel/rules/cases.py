"""Proof by cases: on which argument attains a maximum, and on whether a comparison holds."""

from collections.abc import Iterator

from verify.kernel.rejection import require
from verify.kernel.rules.common import substituted
from verify.kernel.theorem import Reduction, old_rule
from verify.language.claims import Claim, Prose
from verify.language.sorts import is_scalar
from verify.language.terms import Term
from verify.operators.arithmetic import has_logarithm
from verify.operators.logic import RELATIONS, ge, gt, le

EXTREMA = ("abs", "max", "min")
_STRICT = RELATIONS | {"and", "add", "neg", "mul", "div", "pow", "sqrt", "exp", "log", "in_base", *EXTREMA}


def defined_parts(goal: Claim) -> Iterator[Term]:
    """Numbers that must be defined for the hypotheses to hold and the statement to be defined; inner ones first."""

    def within(term: Term) -> Iterator[Term]:
        for arg in term.args if term.op in _STRICT else term.args[: term.op == "defined"]:
            if not (term.op == "mul" and has_logarithm(arg)):  # 0 log u is defined whatever u is
                yield from within(arg)
        yield term

    return (term for part in goal.parts for term in within(part) if is_scalar(term.sort))


@old_rule(Claim)
def by_largest(goal: Claim, extremum: Term) -> Reduction:
    require(extremum.op in EXTREMA and extremum in defined_parts(goal), "this extremum may not be defined")
    options = (extremum.args[0], -extremum.args[0]) if extremum.op == "abs" else extremum.args
    beats, cases = le if extremum.op == "min" else ge, []
    for best in options:
        attained = (beats(best, other) for other in options if other != best)
        cases.append(substituted(goal, {extremum: best}).assuming(*attained))
    return Reduction(tuple(cases), lambda: Prose("We take each value that {0} can have in turn.", extremum))


@old_rule(Claim)
def by_sign(goal: Claim, number: Term) -> Reduction:
    require(number in defined_parts(goal), "this number may not be defined")
    cases = gt(number, 0), le(number, 0)
    return Reduction(tuple(map(goal.assuming, cases)), lambda: Prose("Either {0} or {1}.", *cases))
