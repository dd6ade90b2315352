r"""Orders of growth: `n \to \infty`, O(g) and its kin, ∼, ≲, ≍, absolute constants, and Taylor polynomials."""

import re
from functools import partial

from verify.language.errors import InputError
from verify.language.sorts import INTEGER, REAL, is_scalar
from verify.language.terms import Symbol, Term, apply, has
from verify.notation import build
from verify.notation.givens import SPECIAL_GIVENS, Givens
from verify.notation.integrals import ARROWS, COUNTERS, limit_point
from verify.notation.names import SPECIAL_NAMES
from verify.notation.parser import PREDICATES, Parser, prefix
from verify.notation.relations import SPECIAL_RELATIONS
from verify.notation.subjects import kind
from verify.notation.whole import IMPLIED_GIVENS, Whole
from verify.operators import orders
from verify.operators.any_law import OMEGA, chance, is_random
from verify.operators.arithmetic import INFINITY, ZERO, abs_
from verify.operators.logic import eq, ge, gt
from verify.operators.randomness import random_parts

_REMAINDERS = {"O": "big_o", r"\mathcal{O}": "big_o", "o": "little_o", r"\Omega": "big_omega", r"\Theta": "big_theta"}
_REMAINDERS |= {r"\omega": "little_omega"}
_MARGIN = r"\delta_{P}"


def _remainder(p: Parser, name: str, _start: int) -> Term | None:
    if name not in _REMAINDERS or p.scope.knows(name) or not p.at("(", "["):
        return None
    if p.scope.habits and not p.scope.has_a_limit:
        if name in (r"\Omega", r"\Theta", r"\omega") and p.peek(2).text == ")" and p.peek().text not in "n1":
            return None
        p.fail("an order of growth needs a limit, and none is given.", p.peek(-1))
    scales = p.arguments()
    if len(scales) != 1:
        p.fail(f"{name}(…) takes one function.", p.peek(-1))
    return apply(_REMAINDERS[name], build.operand(scales[0]))


def _comparison(_p: Parser, sign: str, left: Term, right: Term) -> Term | None:
    if sign == r"\sim":
        is_numeric = (
            all(is_scalar(side.sort) for side in (left, right)) and left.op != "draw" and OMEGA not in left.free
        )
        return orders.equivalent(left, right) if is_numeric else None
    return apply(sign[1:], build.operand(left), build.operand(right)) if sign[1:] in orders.UP_TO_CONSTANTS else None


def _is_an_approach(p: Parser) -> bool:
    r"""`X \to Y` is a Markov chain, but a small letter tends to a point, and so does any letter to ∞ or a numeral."""
    reader = p.ahead(0)
    name = reader.name() if reader.at_name else ""
    if not name or not reader.take(*ARROWS) or any(token.text in ARROWS for _, token in reader.level()):
        return False
    return not reader.at_name or not name[0].isupper()


def _approach(p: Parser) -> list[Term]:
    name = p.name()
    point, side = limit_point(p)
    if point == INFINITY and name in COUNTERS:
        p.infer(Symbol(name), INTEGER)
    sort = p.scope.sort_of(name) or REAL
    if not is_scalar(sort) or name in p.scope.definitions or name in p.scope.draws:
        p.fail(f"{name} is not a number of its own, so it cannot tend to a limit.", p.tokens[0])
    with p.placing(p.tokens[0]):
        return [orders.tends_to(Symbol(name, sort), point, 0 if point in (INFINITY, -INFINITY) else side)]


def _tends_to(givens: Givens, p: Parser) -> bool:
    if is_ours := _is_an_approach(p):
        givens.scope.has_a_limit = True
        givens.pending.insert(0, partial(_approach, p))
    return is_ours


def _convergence(p: Parser, left: Term) -> Term:
    """f → L, for the limit that a given names."""
    sign = p.advance()
    right = p.expression()
    with p.placing(sign):
        left, right = build.operand(left), build.operand(right)
        if any(is_random(side) or random_parts(side) for side in (left, right)):
            p.fail(r"random variables converge in many senses. Write \xrightarrow{P} for one in probability.", sign)
        if right in (INFINITY, -INFINITY):
            return ge(left if right == INFINITY else -left, orders.little_omega(1))
        if has(right, "infinity", "limit"):
            p.fail(r"this may be infinite. Write \lim, or else say that the difference is o(1).", sign)
        return eq(left, orders.little_o(1) if right == ZERO else right + orders.little_o(1))


def _convergence_in_probability(p: Parser, left: Term) -> Term:
    p.scope.need_any_law()
    sign = p.advance()
    right = p.expression()
    with p.placing(sign):
        gap = build.operand(left) if right == ZERO else build.operand(left) - build.operand(right)
        if not is_random(gap) or not is_scalar(gap.sort):
            p.fail("only a real random variable converges in probability.", sign)
        margin = Symbol(_MARGIN)
        if p.scope.knows(_MARGIN) or _MARGIN in p.scope.usage.places:
            p.fail(f"{_MARGIN} is the level in a convergence in probability. Call your own by another name.", sign)
        p.scope.supposed[gt(margin, 0)] = None
        return eq(chance(gt(abs_(gap), margin)), orders.little_o(1))


@kind(r"(?:positive )?(?:absolute|universal|numerical) constants?")
def _absolute_constants(givens: Givens, p: Parser, _words: re.Match[str]) -> bool:
    names = p.whole(p.names)
    givens.declare(p, names, REAL)
    givens.scope.constants.update(names)
    givens.pending.append(lambda: [orders.absolute(Symbol(name)) for name in names])
    return True


@prefix(r"\taylor")
def _taylor(p: Parser) -> Term:
    p.advance()
    arguments = p.arguments()
    if len(arguments) != 4:
        p.fail(r"write \mathrm{taylor}(f, x, a, k) for the polynomial of f in x at a, up to order k.", p.peek(-1))
    body, x, centre, order = arguments
    if x in centre.free:
        p.fail("the centre of a Taylor polynomial cannot depend on its variable.", p.peek(-1))
    return orders.taylor(x, build.operand(body), centre, order, x)


def _needs_a_limit(whole: Whole) -> list[Term]:
    operators = {term.op for term in whole.subterms}
    if "tends_to" not in operators and not operators.isdisjoint((*orders.REMAINDERS, "equivalent")):
        raise InputError(r'O, o and ∼ need a given such as "n \to \infty" or "x \to 0".')
    return []


IMPLIED_GIVENS.append(_needs_a_limit)
PREDICATES.update({r"\to": _convergence, r"\pto": _convergence_in_probability})
SPECIAL_GIVENS.append(_tends_to)
SPECIAL_NAMES.append(_remainder)
SPECIAL_RELATIONS.append(_comparison)
