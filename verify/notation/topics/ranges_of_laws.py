r"""Extrema and quantifiers over the laws, functions and events of a space: \sup_{P \ll Q}, \sup_{|f| \le 1}, \sup_A."""

from verify.language.sorts import OUTCOME, PROPOSITION, REAL, Function
from verify.language.terms import Symbol, Term, apply, fresh, rebuild
from verify.notation import binders, build
from verify.notation.parser import PREDICATES, PREFIXES, RELATION_SIGNS, Parser, prefix
from verify.operators import logic
from verify.operators.any_law import OMEGA, is_random
from verify.operators.arithmetic import abs_
from verify.operators.functions import call
from verify.operators.measures import has_mass_one

_ON_THE_SPACE, _EVENT = Function((OUTCOME,)), Function((OUTCOME,), PROPOSITION)
_BINDERS = {r"\sup": "sup", r"\max": "sup", r"\inf": "inf", r"\min": "inf", r"\forall": "forall", r"\exists": "exists"}
_BARS = ("|", r"\lvert", r"\rvert")
_other_binders = {sign: PREFIXES[sign] for sign in _BINDERS}


def _is_bounded(p: Parser, subject: Term) -> Term:
    value = build.operand(subject)
    if not is_random(value):
        p.fail("this is said only of a random variable, or of a function on the measures' space.")
    p.advance()
    c = fresh("c", REAL, value)
    return logic.exists(c, logic.forall(OMEGA, logic.le(abs_(value), c)))


PREDICATES[r"\isbounded"] = _is_bounded


def _range_of(p: Parser, op: str) -> tuple[Parser, int] | None:
    """What stands under an extremum or before a quantifier's colon, and the place of the body."""
    ahead = p.ahead(p.index + 1)
    if op in ("sup", "inf"):
        return (ahead.script_parser(), ahead.index) if ahead.take("_") else None
    colon = next((i for i, token in ahead.level() if token.text == ":"), None)
    return None if colon is None else (ahead.part(ahead.index, colon), colon + 1)


def _variable(p: Parser, script: Parser) -> Symbol | None:
    """The name that opens a range, which is then passed; or else the f of |f| ≤ 1 or of a ≤ f ≤ b."""
    functions = p.scope.hints.on_the_space
    name = script.name() if script.at_name else ""
    if name in p.scope.measures or (name and script.at(r"\ll")):
        return Symbol(name, _ON_THE_SPACE)
    if name and script.at(":", ""):
        script.take(":")
        if p.scope.sort_of(name) == _EVENT:
            return Symbol(name, _EVENT)
        return Symbol(name, _ON_THE_SPACE) if name in functions else None
    script.index = 0
    texts = [token.text for token in script.tokens if token.text not in _BARS]
    signs = [i for i, text in enumerate(texts) if text in RELATION_SIGNS or text == r"\isbounded"]
    subject = texts[signs[0] + 1 : signs[1]] if len(signs) == 2 else texts[: signs[0]] if len(signs) == 1 else []
    return Symbol(subject[0], _ON_THE_SPACE) if len(subject) == 1 and subject[0] in functions else None


def _everywhere(fact: Term) -> Term:
    """In "there is a c with |f| ≤ c", one c serves at every point."""
    if not is_random(fact):
        return fact
    if fact.op in ("exists", "forall"):
        return rebuild(fact, (fact.args[0], _everywhere(fact.args[1])))
    return logic.all_of(*map(_everywhere, fact.args)) if fact.op == "and" else logic.forall(OMEGA, fact)


@prefix(*_BINDERS)
def _over_laws_or_functions(p: Parser) -> Term:
    """Only the laws that a given one dominates are sure to have densities, so a range must say P ≪ Q."""
    sign = p.token.text
    op = _BINDERS[sign]
    found = _range_of(p, op) if p.scope.measures else None
    if found is None or (x := _variable(p, found[0])) is None:
        return _other_binders[sign](p)
    script, p.index = found
    is_law = x.name in p.scope.measures or script.at(r"\ll")
    if is_law:
        if not script.at(r"\ll") or p.scope.hints.sample_size is not None:
            script.fail(rf"say which law dominates {x}, as in {x} \ll Q. No product law can be read beside it.")
        p.scope.measures.add(x.name)
        script.index = 0
    with p.scope.binding(x):
        stated = script.whole(script.listed) if script.token.text else []
        body = binders.body_of(p, x) if op in ("sup", "inf") else p.statement()
    within = logic.all_of(*(has_mass_one(OMEGA, call(x, OMEGA)) if is_law else ()), *map(_everywhere, stated))
    if op in ("sup", "inf"):
        return apply(op, x, within, body)
    if within != logic.TRUE:
        body = (logic.implies if op == "forall" else logic.and_)(within, body)
    return apply(op, x, body)
