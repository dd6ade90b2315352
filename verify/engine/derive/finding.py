"""Finding a closed form: by the rules of calculus, by differentials for matrices and tables, and last by SymPy."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from typing import NamedTuple

from verify import provers
from verify.backends.derivatives import NoRule, differential
from verify.backends.symbolic import Unsupported
from verify.engine.derive.writing import cost
from verify.kernel.calculus.closing import ANALYTIC, has_analytic_part, spell_out_analysis, spelled_out
from verify.kernel.domains import Hypotheses
from verify.kernel.matrices.entries import entries
from verify.kernel.rejection import Rejected
from verify.kernel.rewriting import locate, put
from verify.kernel.theorem import check
from verify.language.claims import Claim, Prose
from verify.language.sorts import REAL, Matrix, Table, is_scalar
from verify.language.terms import Symbol, Term, apply, has, rebuild, substitute, walk
from verify.operators import conditions, expand
from verify.operators.arithmetic import ONE
from verify.operators.collections import series, tuple_
from verify.operators.laws import FAMILIES
from verify.operators.logic import TRUE, eq
from verify.provers.calculus import integrals
from verify.provers.calculus.claims import located
from verify.provers.calculus.evaluation import Evaluator
from verify.provers.calculus.facts import Facts
from verify.provers.calculus.formulas import formula, innermost, is_closed, one_branch
from verify.provers.calculus.identities import arithmetic as rules
from verify.provers.calculus.identities.integrals import against_density, split_range
from verify.provers.calculus.suggestions import as_term, ask, generic
from verify.provers.lemmas.unknowns import related
from verify.provers.matrices import closed_forms
from verify.provers.matrices.setting import Setting
from verify.provers.sketches import Sketch, Tactic
from verify.runtime.budget import DEFAULT_TIMEOUT, Budget

DIVERGENCES = ("kl", "entropy_of", "chi2", "hellinger2", "tv", "renyi", "jensen_shannon")
_KEPT = frozenset({"mul", "sqrt", "factorial", "binomial", "expectation", "inner", "gt", "ge"})


class Step(NamedTuple):
    """A sentence, and what it needs beyond the givens: its case, or the range of the variable of an outer integral."""

    prose: Prose
    where: tuple[Term, ...] = ()

    @property
    def sentence(self) -> Prose:
        if not self.where:
            return self.prose
        template, terms = self.prose.template, self.prose.terms
        return Prose(f"{template.removesuffix('.')}, for {{{len(terms)}}}.", *terms, series(*self.where))


@dataclass
class Finding:
    """`value` still has an analytic part if no closed form was found for that part."""

    value: Term
    steps: list[Step] = field(default_factory=list)
    in_matrices: list[Term] = field(default_factory=list)  # the parts that differentials worked out

    @property
    def is_closed(self) -> bool:
        return not has_analytic_part(self.value)


def is_proved(statement: Term, facts: Facts, prove: Callable[[Claim], Sketch | None]) -> bool:
    """Whether the statement is shown to be defined, and true."""
    needs = [condition for condition in conditions(statement) if not facts.holds(condition)]
    claims = (Claim(part, facts.hypotheses) for part in (*needs, statement))
    return all(provers.theorem_of(claim, Budget(DEFAULT_TIMEOUT), lambda goal, _: prove(goal)) for claim in claims)


def has_symbols_of(term: Term, kind: type) -> bool:
    return any(isinstance(symbol.sort, kind) for symbol in term.free | {p for p in walk(term) if isinstance(p, Symbol)})


def find(claim: Claim, evaluator: Evaluator) -> Finding:
    found = Finding(claim.statement)
    if found.value.op in (*DIVERGENCES, "variance", "covariance") and not has_symbols_of(found.value, Table):
        found.value = expand(found.value, _KEPT)
        if not has(found.value, "infinity"):
            found.steps.append(Step(Prose("By definition, {0}.", eq(claim.statement, found.value))))
    if has_symbols_of(found.value, Table):
        found.value = _with_differentials(found.value, found.steps)
    elif has_symbols_of(found.value, Matrix) or has(found.value, "vector_normal"):
        found.in_matrices = list(filter(closed_forms.is_analytic, walk(spelled_out(found.value))))[::-1]
        found.value = _shortened(closed_forms.evaluate(found.value, claim.hypotheses), Setting(claim.showing(TRUE)))
    elif isinstance(found.value.sort, Matrix) and (rows := entries(found.value)):
        values = [_by_rules(claim.showing(entry), entry, evaluator, found.steps) for row in rows for entry in row]
        found.value = apply("matrix", len(rows[0]), *values)
        return found
    abstract = has_symbols_of(found.value, Table) or has_symbols_of(found.value, Matrix)
    if is_scalar(found.value.sort) and not (abstract and found.is_closed):
        found.value = _by_rules(claim.showing(found.value), claim.statement, evaluator, found.steps)
    return found


def _shortened(term: Term, setting: Setting) -> Term:
    """Each summand and factor goes into the normal form of matrix algebra, if that is shorter."""
    if term.op in ("add", "neg", "mul", "div") and is_scalar(term.sort):
        term = rebuild(term, (_shortened(arg, setting) for arg in term.args))
    with suppress(Rejected):
        return term if has_analytic_part(term) else min(term, closed_forms.tidy(term, setting), key=cost)
    return term


def _spelled(claim: Claim) -> tuple[Term, Hypotheses]:
    return located(spell_out_analysis(claim).goals[0], 0, ())


def _by_rules(claim: Claim, asked: Term, evaluator: Evaluator, steps: list[Step]) -> Term:
    term, hypotheses = _spelled(claim)
    value = evaluator.value(term, hypotheses)
    if value is None:
        return term
    goal = Claim(eq(term, value.term), hypotheses)
    try:
        check(goal, provers.certify(goal, value.sketch, evaluator.budget.renewed(), quiet=True))
    except Rejected:
        return term
    steps += dict.fromkeys(_told(goal, value.sketch, hypotheses))
    with suppress(Rejected, Unsupported):
        if (
            term.op not in ANALYTIC
            and is_closed(value.term)
            and (filled := _filled(term, hypotheses, evaluator)) != term
        ):
            reason = "Putting in what was found" if has_analytic_part(term) else "Written out"
            steps.append(Step(Prose(f"{reason}, {{0}}.", eq(asked, filled))))
    return value.term


def _filled(term: Term, hypotheses: Hypotheses, evaluator: Evaluator) -> Term:
    """The term with the values of its outermost analytic parts, and its cases settled, before any algebra."""
    if term.op in ANALYTIC:
        value = evaluator.value(term, hypotheses)
        return term if value is None else value.term
    if has_analytic_part(term):
        return rebuild(term, (_filled(arg, hypotheses, evaluator) for arg in term.args))
    hides = has(term, "cases", *FAMILIES)
    return one_branch(expand(term), Facts(hypotheses), frozenset()) if hides else term


def _told(goal: Claim, sketch: Sketch, given: Hypotheses) -> Iterator[Step]:
    """The steps of an evaluation, without the proofs of its side conditions."""
    assert isinstance(sketch.rule, Tactic)
    plan = sketch.rule(goal, *sketch.data)
    if plan.explain:
        prose = plan.explain()
        if any(map(has_analytic_part, prose.terms)):
            yield Step(prose, _beyond(given, goal.hypotheses, prose))
        elif sketch.rule in (rules.two_cases, split_range.tactic):
            yield Step(prose)
    # The evaluations that a step leaves are its last goals.
    count = {rules.evaluated: 0, rules.inner_value: 2, rules.two_cases: 2}.get(sketch.rule, 1)
    for i in range(len(plan.goals) - count, len(plan.goals)):
        yield from _told(plan.goals[i], sketch.premises[i], given)


def _beyond(given: Hypotheses, known: Hypotheses, prose: Prose) -> tuple[Term, ...]:
    """What is known, but not given, of the symbols of a sentence and of those that they are tied to."""
    return tuple(related(tuple_(*prose.terms), [hypothesis for hypothesis in known if hypothesis not in given]))


def _with_differentials(term: Term, steps: list[Step]) -> Term:
    """Differentiate under the sums over an alphabet."""
    if not has_analytic_part(term):
        return term
    term = expand(term, frozenset({"mul", "sqrt"}))
    term = rebuild(term, (_with_differentials(arg, steps) for arg in term.args))
    if term.op == "derivative" and isinstance(x := term.args[0], Symbol):
        with suppress(NoRule):
            slope = substitute(differential(expand(term.args[1]), x, ONE), {x: term.args[2]})
            steps.append(Step(Prose("Differentiating under the sum, {0}.", eq(term, slope))))
            return slope
    return term


def suggested(claim: Claim, evaluator: Evaluator) -> Finding:
    """What the rules cannot do is put to SymPy, whose answer may be wrong."""
    found, (term, hypotheses) = Finding(claim.statement), _spelled(claim)
    while (path := next(innermost(term), None)) is not None:
        try:
            part, known = locate(term, path, hypotheses)
            value = evaluator.value(part, known)
            closed = value.term if value else _by_sympy(part, known, evaluator)
            if closed is None or has_analytic_part(closed):
                return Finding(part)
            term = put(term, path, closed, hypotheses)
        except (Rejected, Unsupported):
            return Finding(term)
        prose = Prose("By the rules of calculus, {0}." if value else "SymPy suggests {0}.", eq(part, closed))
        found.steps.append(Step(prose, _beyond(hypotheses, known, prose)))
    found.value = term
    return found


def _by_sympy(term: Term, hypotheses: Hypotheses, evaluator: Evaluator) -> Term | None:
    if term.op == "average":
        term = against_density.compute(term, hypotheses).term
    if term.op not in ("integral", "sum", "product", "limit"):
        return None
    expr = Facts(hypotheses).raw(term)
    return as_term(generic(ask(evaluator.budget, expr.doit)))


def antiderivatives(claim: Claim, evaluator: Evaluator) -> Iterator[Term]:
    x, _, _, body = claim.statement.args
    assert isinstance(x, Symbol) and x.sort == REAL
    facts = Facts(claim.hypotheses)
    with suppress(Rejected, Unsupported):
        expr = formula(body, Facts(claim.hypotheses), x)
        yield from integrals.antiderivatives(expr, facts.raw(x), facts, evaluator.budget)
