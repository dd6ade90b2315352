r"""Probability measures on any space: their declaration, P(A), dP/dQ, K \circ P, and what ranges over them.

Each is read as a density against ℙ. With a product law in the claim it is a function of a real point, and the points
ξ₁, …, ξₙ are iid. A "likelihood ratio" is such a density that may also be used as a number, as the library does.
"""

import re
from collections.abc import Iterator

from verify.language.claims import Customary, Prose
from verify.language.sorts import INTEGER, OUTCOME, REAL, SIGMA_ALGEBRA, Function
from verify.language.terms import Symbol, Term, fresh, substitute
from verify.notation import chance, families, letters, marginals, measures
from verify.notation.declarations import listed, members
from verify.notation.names import SPECIAL_NAMES
from verify.notation.parser import PREFIXES, Parser, prefix
from verify.notation.samples import Samples
from verify.notation.scope import Reread, Scope
from verify.notation.subjects import kind
from verify.notation.whole import IMPLIED_GIVENS, Whole
from verify.operators import logic
from verify.operators.any_law import OMEGA, mean, same_law
from verify.operators.functions import call, for_each, in_range
from verify.operators.measures import density_ratio, has_mass_one, mean_against, output_density, product_density
from verify.operators.sigma_algebras import independent_family, sigma

_POINTS = Symbol(r"\xi", Function((INTEGER, OUTCOME)))
_FIRST_POINT = call(_POINTS, 1, OMEGA)
_ON_THE_SPACE = Function((OUTCOME,))
_KERNEL = Function((OUTCOME, OUTCOME))  # the density at the second point, for the first as the input
_DECLARATION = re.compile(r"probability (?:measure|law)|likelihood ratio", re.IGNORECASE)


@kind(r"(?:probability (?:measure|law)|(?P<raw>likelihood ratio))s?(?(raw)(?P<sampled> of a point)?)")
def _measures(givens: Samples, p: Parser, words: re.Match[str]) -> bool:
    scope, names = givens.scope, p.whole(p.names)
    scope.need_any_law()
    scope.raw_densities |= bool(words["raw"])
    is_sampled = bool(words["sampled"]) or scope.hints.sample_size is not None
    givens.declare(p, names, Function((REAL,)) if is_sampled else _ON_THE_SPACE)
    scope.measures.update(families.family_named(scope, name) or name for name in names)
    return True


@kind(r"(?P<kind>function|channel)s?")
def _on_the_space(givens: Samples, p: Parser, words: re.Match[str]) -> bool:
    if not _DECLARATION.search(givens.text):
        return False
    names, is_channel = p.whole(p.names), words["kind"].lower() == "channel"
    givens.scope.need_any_law()
    givens.declare(p, names, SIGMA_ALGEBRA if is_channel else _ON_THE_SPACE)
    (givens.scope.channels if is_channel else givens.scope.hints.on_the_space).update(names)
    return True


@kind(r"Markov kernels?")
def _kernels(givens: Samples, p: Parser, _words: re.Match[str]) -> bool:
    names = p.whole(p.names)
    givens.scope.need_any_law()
    givens.declare(p, names, _KERNEL)
    givens.scope.measures.update(names)
    return True


def _of_a_kernel(p: Parser, kernel: Symbol) -> Term:
    r"""K(\cdot \mid x), or the marginal K \circ P: a measure of its own, of which the density is given."""
    scope = p.scope
    if p.take_sequence("(", r"\cdot") and p.take_bar():
        point = p.expression()
        p.expect(")")
        if point.sort != OUTCOME or point == OMEGA:
            p.fail(r"a point that a measure draws is needed here, as in \mathbb{E}_{x \sim P}.", p.peek(-2))
        return call(kernel, point, OMEGA)
    if not p.take(r"\circ") or not p.at_name or (name := p.name()) not in scope.measures:
        p.fail(rf"a Markov kernel is read in {kernel}(\cdot \mid x) and in {kernel} \circ P.", p.peek(-1))
    if scope.sort_of(name) != _ON_THE_SPACE:
        p.fail("one probability measure is needed here.", p.peek(-1))
    marginal, x = Symbol(rf"{kernel} \circ {name}", _ON_THE_SPACE), fresh("x", OUTCOME, kernel)
    scope.measures.add(marginal.name)
    scope.explained.add(marginal.name)
    mixed = mean_against(x, call(Symbol(name, _ON_THE_SPACE), x), call(kernel, x, OMEGA))
    meaning = logic.forall(OMEGA, logic.eq(mixed, call(marginal, OMEGA)))
    scope.supposed[meaning] = None
    scope.customary.add(meaning)
    return call(marginal, OMEGA)


def _density(scope: Scope, name: str, *index: Term) -> Term:
    symbol = scope.families[name] if index else Symbol(name, scope.sort_of(name) or REAL)
    assert isinstance(symbol.sort, Function)
    if symbol.sort.arguments[-1] == OUTCOME:
        return call(symbol, *index, OMEGA)
    label = logic.label(Symbol(f"{name}:_" if index else name))
    return logic.defined(call(symbol, *index, _FIRST_POINT), label, *index)


def _measure(p: Parser, name: str, start: int) -> Term | None:
    scope, whole = p.scope, letters.without_subscript(name)
    is_a_condition = p.tokens[start - 1].text in ("|", r"\mid") and p.at(")", "]")
    if name in scope.channels and (p.at(r"\circ") or not (scope.raw_densities or is_a_condition)):
        return _output(p, Symbol(name, SIGMA_ALGEBRA))
    if name not in scope.measures and (found := _marginal(p, start)) is not None:
        return found
    if name in scope.measures and scope.sort_of(name) == _KERNEL:
        return _of_a_kernel(p, Symbol(name, _KERNEL))
    if name in scope.measures and scope.knows(name):
        density = _density(scope, name)
    elif whole in scope.measures and whole in scope.families and whole != name:
        mark = next(i for i in range(start, p.index) if p.tokens[i].text == "_")
        density = _density(scope, whole, *families.read_indices(p.ahead(mark + 1))[:1])
    else:
        return None
    if scope.raw_densities:
        return chance.probability(p, density) if p.at("(") and p.peek().text in letters.EVENTS else None
    return chance.probability(p, density) if p.at("(") else density


def _marginal(p: Parser, start: int) -> Term | None:
    ahead = p.ahead(start)
    if not p.scope.measures or (found := marginals.read_marginal(ahead)) is None:
        return None
    p.index = ahead.index
    return marginals.marginal(p, found)


def _output(p: Parser, channel: Symbol) -> Term:
    if not p.take(r"\circ"):
        p.fail(rf"a channel between any spaces is read only in {channel} \circ P.", p.peek(-1))
    with p.scope.deeper():
        law = p.factor()
    if not measures.is_measure(p.scope, law):
        p.fail("a probability measure is needed here.", p.peek(-1))
    return output_density(OMEGA, channel, OMEGA, law)


SPECIAL_NAMES.append(_measure)


def product_of_measures(p: Parser, index: Symbol, length: Term, factor: Term) -> Term:
    hints = p.scope.hints
    if hints.sample_size is None:
        hints.sample_size = length
        raise Reread
    if hints.sample_size != length:
        p.fail("products of probability measures are read only with one number of factors.", p.peek(-1))
    if p.scope.knows(_POINTS.name) or _POINTS.name in p.scope.families or _POINTS.name in p.scope.usage.letters:
        p.fail(r"\xi names the points of a sample here. Rename it.", p.peek(-1))
    moved = substitute(factor, {_FIRST_POINT: call(_POINTS, index, OMEGA)})
    return product_density(index, length, moved)


_other_fractions = PREFIXES[r"\frac"]


@prefix(r"\frac")
def _radon_nikodym(p: Parser) -> Term:
    ahead, parts = p.ahead(p.index + 1), list[Term]()
    while p.scope.measures and len(parts) < 2 and ahead.at("{"):
        part = ahead.script_parser()
        if (
            part.take("d", r"\dd")
            and part.at_name
            and letters.without_subscript(part.ahead(1).name()) in p.scope.measures
        ):
            parts.append(part.whole(part.factor))
        else:
            break
    if len(parts) < 2:
        return _other_fractions(p)
    p.index = ahead.index
    at_a_point = p.at("(") and p.scope.sort_of(p.peek().text) == OUTCOME
    return substitute(density_ratio(*parts), {OMEGA: p.arguments()[0]} if at_a_point else {})


def _implied(whole: Whole) -> list[Term]:
    facts = list(_of_densities(whole))
    whole.scope.customary.update(facts)
    return facts


def _of_densities(whole: Whole) -> Iterator[Term]:
    scope = whole.scope
    if not scope.measures:
        return
    if not scope.raw_densities:
        measures.check_densities(whole)
    laws = [x for x in sorted(whole.free, key=repr) if x.name in scope.measures]
    for law in laws:
        yield from _is_a_law(scope, law)
    for given in (fact for fact in whole.hypotheses if fact.op == "absolutely_continuous" and not scope.raw_densities):
        point, p, q = given.args
        if p.op == q.op == "call":  # the null set on which it fails is cut out of the space, as for any given
            yield logic.forall(point, logic.implies(logic.eq(q, 0), logic.eq(p, 0)))
    _explain(whole, laws)
    if (n := scope.hints.sample_size) is not None:
        i = fresh("i", INTEGER, n)
        point = call(_POINTS, i, OMEGA)
        yield logic.le(1, n)
        yield independent_family(i, in_range(i, n), sigma(point))
        yield for_each(i, n, same_law(OMEGA, point, _FIRST_POINT))


def _explain(whole: Whole, laws: list[Symbol]) -> None:
    scope, n = whole.scope, whole.scope.hints.sample_size
    for law in (law for law in laws if law.name in scope.families):
        scope.explain(Prose("{0} are probability measures on any space", members(law, scope.spans[law.name][0])), law)
    for law in (law for law in laws if law.sort == _KERNEL):
        scope.explain(Prose("{0} is a dominated Markov kernel", law), law)
    if single := [law for law in laws if law.name not in (*scope.families, *scope.explained)]:
        text = "{0} are probability measures" if single[1:] else "{0} is a probability measure"
        scope.explain(Prose(f"{text} on any space", listed(single)), *single)
    for x in sorted(whole.free, key=repr):
        if x.name in scope.channels or x.name in scope.hints.on_the_space:
            noun = "channel from" if x.name in scope.channels else "function on"
            scope.explain(Prose(f"{{0}} is a {noun} that space", x), x)
    if n is None:
        scope.explain(Customary("in the givens, a measure stands for its density against ℙ"))
    else:
        scope.explain(
            Customary("in the givens, a measure stands for its density at {0} iid points {1}", n, _POINTS), _POINTS
        )


def _is_a_law(scope: Scope, law: Symbol) -> list[Term]:
    assert isinstance(law.sort, Function)
    spans = scope.spans[law.name] if law.name in scope.families else ()
    index = [fresh("i", INTEGER, *span) for span in spans[:1]]
    if law.sort == _KERNEL:
        point = fresh("x", OUTCOME, law)
        facts = [logic.forall(point, fact) for fact in has_mass_one(OMEGA, call(law, point, OMEGA))]
    elif law.sort.arguments[-1] == OUTCOME:
        facts = has_mass_one(OMEGA, call(law, *index, OMEGA))
    else:
        x = Symbol("x")
        facts = [logic.forall(x, logic.ge(call(law, *index, x), 0)), logic.eq(mean(call(law, *index, _FIRST_POINT)), 1)]
    return [for_each(index[0], spans[0].high, fact, spans[0].low) for fact in facts] if index else facts


IMPLIED_GIVENS.append(_implied)
