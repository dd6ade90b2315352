"""A general claim in a model: its statement, its givens, and all that it takes for the model to be one."""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from math import prod

from verify.backends.evaluation import Unevaluable, axes_of, shape_of
from verify.backends.models.chance import Grounding
from verify.backends.models.folding import folded, put
from verify.backends.models.grounding import BOUND, KEPT, Recursion
from verify.backends.models.paths import statement_along
from verify.backends.models.samples import cut_short
from verify.backends.models.spaces import Space
from verify.language.claims import Claim
from verify.language.models import Model
from verify.language.sorts import (
    ALPHABET,
    INTEGER,
    OUTCOME,
    PROPOSITION,
    REAL,
    SIGMA_ALGEBRA,
    Function,
    Letter,
    Table,
    is_scalar,
)
from verify.language.terms import Number, Symbol, Term, rebuild, substitute, walk
from verify.operators import conditions, expand
from verify.operators.arithmetic import INFINITY, is_finite, rational
from verify.operators.densities import is_density
from verify.operators.functions import call
from verify.operators.laws import FAMILIES
from verify.operators.logic import TRUE, conjuncts, le, not_, or_
from verify.operators.meaning import necessary_conditions, with_domains
from verify.operators.tables import for_every, sort_facts


def instance_of(claim: Claim, model: Model) -> Claim:
    """A claim about numbers, any counterexample to which refutes this one. Raises Unevaluable."""
    sizes = (n for x, n in model.sizes.items() if x.sort == ALPHABET or x in claim.dimensions)
    _require(min(sizes, default=1) >= 1, "a size is not positive")
    _require(all(x.sort == formula.sort for x, formula in model.formulas.items()), "a formula is of another sort")
    values, facts = grounding(claim, model), [*conditions(claim.statement)]
    claim, values.continued = cut_short(claim, model)
    steps = [step for x in model.sequences for step in _recursions(claim) if step[0] == x]
    # A recursion holds by construction, and the density of a variable has mass one.
    implied = [given for _, given, _ in steps]
    implied += (is_density(h.args[1]).args[1] for h in claim.hypotheses if h.op == "has_density")
    givens = [h for whole in claim.hypotheses for h in conjuncts(whole) if h not in implied]
    facts += (with_domains(h, KEPT) for h in givens)
    # A constant function never reads its argument, nor independence the values of variables on separate factors.
    facts += (_outright(condition) for h in givens for condition in necessary_conditions(h))
    needs = [*_factor_facts(model), *(fact for x in model.entries for fact in _sort_facts(x, model))]
    needs += (values.of(substitute(fact, model.formulas))[0] for fact in facts)
    needs += (values.of(_is_total(f))[0] for f in model.formulas.values())
    needs += (values.of(_step_is_total(model.sequences, x, rule, model))[0] for x, _, rule in steps)
    (statement,) = values.of(substitute(claim.statement, model.formulas))
    if model.path is not None:
        statement = statement_along(statement, model.path)
    return Claim(statement).assuming(*conjuncts(folded("and", *needs)))


def _outright(condition: Term) -> Term:
    """What is asked only if some test function has a mean is asked in any case."""
    if condition.op not in ("forall", "implies"):
        return condition
    first, rest = condition.args[0], _outright(condition.args[1])
    is_a_test = isinstance(first.sort, Function) and rest.op == "implies" and first not in rest.args[1].free
    return rest.args[1] if is_a_test else rebuild(condition, (first, rest))


def grounding(claim: Claim, model: Model) -> Grounding:
    rules = [(x, rule) for x, _, rule in _recursions(claim) if x in model.sequences]
    _require(len(rules) == len(dict(rules)) and set(model.sequences).isdisjoint(model.formulas), "two values are given")
    steps = {x: rule._replace(step=expand(substitute(rule.step, model.formulas), KEPT)) for x, rule in rules}
    return Grounding(model, steps)


def _recursions(claim: Claim) -> Iterator[tuple[Term, Term, Recursion]]:
    """Each given ∀k (first ≤ k and … ⟹ xₖ₊₁ = step), with its sequence."""
    for given in (h for h in claim.hypotheses if h.op == "forall" and h.args[1].op == "implies"):
        k, (guard, equation) = given.args[0], given.args[1].args
        lows = [part.args[0] for part in conjuncts(expand(guard)) if part.op == "le" and part.args[1] == k]
        if equation.op != "eq" or not lows or not lows[0].sort == k.sort == INTEGER:
            continue
        left, first = equation.args[0], lows[0]
        if left.op == "call" and left.args[1:] == (k + 1,) and isinstance(first, Number):
            yield left.args[0], given, Recursion(k, int(first.value), equation.args[1])


def _step_is_total(sequences: Sequence[Term], x: Term, rule: Recursion, model: Model) -> Term:
    """That a step is finite whatever the members before it are. It may use none after it."""
    k, step = rule.k, substitute(rule.step, model.formulas)
    _require(isinstance(x.sort, Function) and x.sort.value != INTEGER, "the members may not be whole")
    earlier = [call(y, index) for y in sequences for index in (k, k - 1)]
    earlier += (call(y, k + 1) for y in sequences[: sequences.index(x)])
    names = {member: Symbol(f"member {i}", member.sort) for i, member in enumerate(earlier) if member in walk(step)}
    step = substitute(step, names)
    _require(step.free.isdisjoint(sequences), "a recursion may never end")
    facts = folded("and", *conditions(step), is_finite(step))
    return for_every([k, *names.values()], or_(not_(le(rule.first, k)), facts))


def _is_total(f: Term) -> Term:
    if not isinstance(f.sort, Function) or f.sort.value == SIGMA_ALGEBRA:
        _require(
            {part.op for part in walk(f)} <= {"function", "tuple", "generated", "call", "symbol"}, "it may be void"
        )
        return TRUE
    point = [Symbol(f"argument {i}", sort) for i, sort in enumerate(f.sort.arguments)]
    value = call(f, *point)
    return for_every(point, or_(value, not_(value)) if value.sort == PROPOSITION else is_finite(value))


def _factor_facts(model: Model) -> Iterator[Term]:
    for law in model.factors:
        if isinstance(law, tuple):
            _require(all(type(m) is Fraction and m > 0 for m in law) and sum(law) == 1, "these are not masses")
            continue
        if law.op == "bernoulli":  # its chance may be left open, like an entry
            is_open = all(y.sort == REAL and not y.name.startswith((BOUND, "#")) for y in law.free)
            _require(is_open, "a symbol could be captured")
            yield from (folded("lt", 0, law.args[0]), folded("lt", law.args[0], 1))
            continue
        _require(law.op in FAMILIES and not law.free, "this is not a law")
        _require(not FAMILIES[law.op].discrete or law.op in ("poisson", "geometric"), "an atom may have no mass")
        yield from (Grounding(model).of(condition)[0] for condition in conditions(law))


def _sort_facts(x: Symbol, model: Model) -> Iterator[Term]:
    """That the entries of a symbol make a value of its sort."""
    extents, formulas = model.entries[x]
    arguments, sort = (x.sort.arguments, x.sort.value) if isinstance(x.sort, Function) else ((), x.sort)
    space, anywhere = Space(model.factors, "#"), Space(model.factors, BOUND)
    _require(all(a in (INTEGER, OUTCOME) or isinstance(a, Letter) for a in arguments), "this needs a formula")
    _require(arguments.count(OUTCOME) == 1 or not space.read_by(formulas), "this depends on an outcome")
    _require(not any(z.name.startswith(BOUND) for y in formulas for z in y.free), "a symbol could be captured")
    if sort == OUTCOME:
        pairs = zip(formulas, model.factors, strict=True)
        _require(all(isinstance(f, tuple) and rational(k) in range(len(f)) for k, f in pairs), "no such outcome")
        return
    count = prod(high - low + 1 for low, high in extents) * prod(shape_of(sort, model.sizes))
    _require(len(formulas) == count > 0 and not (arguments and isinstance(sort, Table)), "the entries do not fit")
    for y in dict.fromkeys(formulas):
        _require(y.sort == PROPOSITION if sort == PROPOSITION else is_scalar(y.sort), "an entry is of another sort")
        facts = [folded("or", y, folded("not", y)) if sort == PROPOSITION else folded("lt", folded("abs", y), INFINITY)]
        if sort == INTEGER or isinstance(sort, Letter):
            facts.append(folded("eq", y, folded("floor", y)))
        if isinstance(sort, Letter):
            facts += folded("le", 0, y), folded("lt", y, axes_of([sort.alphabet], model.sizes)[0])
        yield anywhere.everywhere(put(folded("and", *facts), dict(zip(space.outcome, anywhere.outcome, strict=True))))
    if isinstance(sort, Table):
        yield from (Grounding(model).of(fact)[0] for fact in sort_facts(x, sort))


def _require(condition: bool, reason: str) -> None:
    if not condition:
        raise Unevaluable(reason)
