"""The laws of functions under a probability measure: P_X, P_{Y|X} and conditional divergences."""

from typing import NamedTuple

from verify.language.sorts import SIGMA_ALGEBRA
from verify.language.terms import Term
from verify.notation import any_law, families, letters
from verify.notation.parser import Parser
from verify.operators.any_law import OMEGA
from verify.operators.conditional_laws import kl_given
from verify.operators.logic import eq
from verify.operators.measures import output_density


class Conditional(NamedTuple):
    """P_{Y|X}; or P_Y, with nothing known."""

    law: Term
    new: Term
    known: Term | None


def read_marginal(p: Parser) -> Conditional | None:
    """From the name of a measure on. It moves nothing unless the subscript opens with a function or a σ-algebra."""
    ahead = p.ahead(p.index)
    stem = ahead.stem() if ahead.at_name else ""
    while ahead.take("'"):
        stem += "'"
    if stem not in p.scope.measures or stem in p.scope.families or not ahead.at("_"):
        return None
    mark = ahead.index
    ahead.advance()
    script = ahead.script_parser()
    if p.scope.knows(p.ahead(p.index).name()) or not _opens_with_a_function(script):
        return None
    law = p.part(p.index, mark)
    p.index = ahead.index
    new = any_law.read_sigma(script)
    known = any_law.read_sigma(script) if script.take_bar() else None
    return script.whole(lambda: Conditional(law.whole(law.primary), new, known))


def _opens_with_a_function(script: Parser) -> bool:
    scope = script.scope
    if script.at(r"\run"):
        return True
    if not script.at_name:
        return False
    name = script.ahead(script.index).name()
    whole = letters.without_subscript(name)
    sort = scope.sort_of(name) or (families.member_sort(scope, whole) if whole in scope.families else None)
    return sort == SIGMA_ALGEBRA or families.is_random(sort) or (sort is None and name == r"\sigma")


def marginal(p: Parser, found: Conditional) -> Term:
    """P_Y; or the statement P_{Y|X} = Q_{Y|X}, that one channel serves under both laws."""
    if found.known is None:
        return output_density(OMEGA, found.new, OMEGA, found.law)
    if not p.take("="):
        advice = r"D(P_{Y \mid X} \| Q_{Y \mid X} \mid P_X) and P_{Y \mid X} = Q_{Y \mid X}"
        p.fail(f"a conditional law on any space is read only in {advice}.", p.peek(-1))
    return eq(_from(p, found), 0)


def _from(p: Parser, first: Conditional) -> Term:
    """The conditional divergence of a law from the one that follows."""
    start, second = p.token, read_marginal(p)
    if second is None or first.known is None or (second.new, second.known) != (first.new, first.known):
        p.fail("a law of the same variables, given the same variables, is needed here.", start)
    return kl_given(OMEGA, first.known, first.new, first.law, second.law)


def conditional_divergence(p: Parser) -> Term | None:
    r"""What stands in the brackets of D(P_{Y|X} \| Q_{Y|X} | P_X), if it opens so."""
    start, first = p.index, read_marginal(p) if p.scope.measures else None
    if first is None or first.known is None or not p.take_double_bar():
        p.index = start
        return None
    term = _from(p, first)
    place = p.token
    if not p.take_bar() or read_marginal(p) != Conditional(first.law, first.known, None):
        p.fail(r"the condition is drawn from the first law, as in D(P_{Y \mid X} \| Q_{Y \mid X} \mid P_X).", place)
    return term
