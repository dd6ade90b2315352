"""What the LP cannot see goes to the real prover: products and ratios of entropies, parameters, and sizes."""

from fractions import Fraction

from verify import provers
from verify.kernel import logic, order, rewriting
from verify.kernel.instances import use_theorem
from verify.kernel.rejection import require
from verify.kernel.shannon import (
    INFORMATION,
    KEPT,
    Form,
    form_of,
    gap,
    listed,
    sum_of_informations,
    variables_in,
)
from verify.language.claims import Claim, Prose
from verify.language.sorts import INTEGER, REAL, is_scalar
from verify.language.terms import Number, Symbol, Term, fresh, substitute, walk
from verify.operators import expand_claim
from verify.operators.arithmetic import sum_of
from verify.operators.collections import tuple_
from verify.operators.information import entropy, mutual_information
from verify.operators.logic import all_of, eq, ge, le
from verify.provers.entropy.candidates import elemental
from verify.provers.entropy.problems import by_chain_rule, is_linear, size_bound
from verify.provers.sketches import AUTO, Plan, Sketch, found_for, tactic
from verify.provers.tactics import ASSUMED
from verify.runtime.budget import Budget, OutOfBudget

_MOST_VARIABLES = 4
_COST = 10  # for each joint entropy, of the solver's first look, which cannot be interrupted
_IDENTITY = Sketch(order.antisymmetry, (), (Sketch(sum_of_informations, ((), (), ())),) * 2)


def prove_nonlinear(claim: Claim, budget: Budget) -> Sketch | None:
    parts = expand_claim(claim, KEPT).parts
    variables = variables_in(*parts)
    if _lp_is_complete(parts) or len(variables) > _MOST_VARIABLES:
        return None
    budget.spend(_COST * 2 ** len(variables))
    try:
        return provers.by(name_joint_entropies, claim, then=lambda goal: provers.prove(goal, budget.share(0.3)))
    except OutOfBudget:
        return None


def _lp_is_complete(relations: tuple[Term, ...]) -> bool:
    """All is linear, with at most one constant: the LP cannot tell that log 2 is less than 1."""
    if not all(map(is_linear, relations)):
        return False
    keys = {key for relation in relations for key in gap(relation)}
    return sum(isinstance(key, Term) and not key.free for key in keys) <= 1


@tactic
def name_joint_entropies(goal: Claim) -> Plan:
    """Name each joint entropy and each size, and remember of them only Shannon's inequalities and the uniform bound."""
    goal = expand_claim(goal, KEPT)
    variables = variables_in(*goal.parts)
    terms = dict.fromkeys(term for part in goal.parts for term in walk(part))
    chain_rule = {t: joint for t in terms if t.op in INFORMATION and (joint := _written(form_of(t))) != t}
    vanishing = {t: eq(_written(form_of(mutual_information(*t.args))), 0) for t in terms if t.op == "independent"}
    statement, *hypotheses = (substitute(part, chain_rule) for part in goal.parts)

    # Each fact of the claim on real numbers, in joint entropies and with its proof.
    facts = {substitute(h, vanishing): _follows(h, substitute(h, vanishing)) for h in hypotheses}
    for part in elemental(variables):
        facts[le(0, _written(part.form))] = Sketch(sum_of_informations, ((), ((Fraction(1), part.term),), ()))
    for bound in map(size_bound, listed(variables).args):
        if any(term.op == "cardinality" and term in terms for term in walk(bound)):
            facts[bound] = Sketch(by_chain_rule, ((), (), ((Fraction(1), bound),)))
    wanted = substitute(statement, vanishing)
    names = _names(wanted, *facts)
    facts |= {ge(size, 1): AUTO for size in names if size.op == "cardinality"}
    named = {substitute(fact, names): proof for fact, proof in facts.items()}
    real = Claim(substitute(wanted, names), tuple(filter(_is_on_numbers, named)))
    require(_is_on_numbers(real.statement), "this is not about entropies alone")
    values = tuple((name, term) for term, name in names.items() if name in real.symbols)

    def build(_: Budget, premise: Sketch) -> Sketch:
        premises = (premise, *(named[fact] for fact in real.hypotheses), _follows(wanted, statement))
        sketch = Sketch(use_theorem, (real, values), premises)
        for pair in reversed(chain_rule.items()):
            sketch = Sketch(rewriting.replace, pair, (_IDENTITY, sketch))
        return found_for(goal, sketch)

    shown = all_of(*(eq(*pair) for pair in values))
    return Plan((real,), build, lambda: Prose("Write {0}. These numbers obey Shannon's inequalities.", shown))


def _written(form: Form) -> Term:
    """A form in joint entropies, with its positive terms first."""
    parts = []
    for key, weight in sorted(form.items(), key=lambda item: item[1] < 0):
        joint = key if isinstance(key, Term) else entropy(listed(key), tuple_())
        size = joint if abs(weight) == 1 else Number(abs(weight)) * joint
        parts.append(size if weight > 0 else -size)
    return sum_of(parts)


def _names(*parts: Term) -> dict[Term, Symbol]:
    names: dict[Term, Symbol] = {}
    for op, letter, sort in (("entropy", "h", REAL), ("cardinality", "k", INTEGER)):
        for term in dict.fromkeys(term for part in parts for term in walk(part) if term.op == op):
            names[term] = fresh(f"{letter}_{{{len(names) + 1}}}", sort, *parts)
    return names


def _is_on_numbers(statement: Term) -> bool:
    return all(is_scalar(symbol.sort) for symbol in statement.free)


def _follows(known: Term, wanted: Term) -> Sketch:
    """A proof of one statement from another, where one has independences and the other informations that vanish."""
    if known == wanted:
        return ASSUMED
    match wanted.op, known.args, wanted.args:
        case "and", olds, news:
            return Sketch(logic.each_conjunct, (), tuple(map(_follows, olds, news)))
        case "or", olds, news:
            options = enumerate(map(_follows, olds, news))
            cases = tuple(Sketch(logic.one_disjunct, (i,), (proof,)) for i, proof in options)
            return Sketch(logic.each_disjunct, (known,), cases)
        case "implies", (a, b), (c, d):
            inner = Sketch(logic.modus_ponens, (known,), (_follows(c, a), _follows(b, d)))
            return Sketch(logic.suppose_antecedent, (), (inner,))
        case "not", (old,), (new,):
            inner = Sketch(logic.contradiction, (old,), (_follows(new, old), AUTO))
            return Sketch(logic.by_contradiction, (), (inner,))
    return AUTO
