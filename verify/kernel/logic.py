"""The rules of logic. A statement may be true, false or undefined; an "or" is true where one side is."""

from verify.kernel.domains import apart_from, domain, is_granted, known, meaning
from verify.kernel.rejection import require
from verify.kernel.scope import hidden_tables, measure_spaces
from verify.kernel.substitution import Substitution, arbitrary, instance, membership
from verify.kernel.theorem import Axiom, Reduction, rule
from verify.language.claims import Claim
from verify.language.sorts import INTEGER, PROPOSITION, Letter
from verify.language.terms import Symbol, Term, fresh
from verify.operators.logic import FALSE, conjuncts, le, negation
from verify.operators.meaning import lost_conditions

INDUCTION = Axiom("induction", "What holds of one integer, and passes from each to the next, holds from there on.")


def _is_decided(goal: Claim, statement: Term) -> tuple[Claim, ...]:
    """The goals that a statement is true or false, and not undefined."""
    require(statement.sort == PROPOSITION, "this is not a statement")
    return tuple(map(goal.showing, domain(statement, goal.hypotheses)))


@rule()
def assumption(goal: Claim) -> Reduction:
    """Infer Γ ⊢ φ if φ is in Γ, or is a part or a condition of a member of Γ."""
    require(is_granted(goal), "the statement is not a hypothesis")
    return Reduction()


@rule()
def cut(goal: Claim, fact: Term) -> Reduction:
    """From Γ ⊢ a and Γ, a ⊢ φ, infer Γ ⊢ φ."""
    require(fact.sort == PROPOSITION, "this is not a statement")
    return Reduction((goal.showing(fact), goal.assuming(*conjuncts(fact))))


@rule()
def weaken(goal: Claim, hypotheses: tuple[Term, ...]) -> Reduction:
    """From Δ ⊢ φ, and Γ ⊢ a for each a in Δ, infer Γ ⊢ φ."""
    require(all(hypothesis.sort == PROPOSITION for hypothesis in hypotheses), "this is not a statement")
    needs = tuple(goal.showing(hypothesis) for hypothesis in hypotheses if hypothesis not in goal.hypotheses)
    return Reduction((Claim(goal.statement, hypotheses),), needs=needs)


@rule()
def by_definition(goal: Claim, statement: Term) -> Reduction:
    """From Γ ⊢ ψ, infer Γ ⊢ φ if the two unfold to one formula, and the conditions that this forgets of φ hold."""
    require(meaning(statement) == meaning(goal.statement), "this says something else")
    return Reduction((goal.showing(statement),), needs=tuple(map(goal.showing, lost_conditions(goal.statement))))


@rule()
def by_cases(goal: Claim, condition: Term) -> Reduction:
    """From Γ, a ⊢ φ and Γ, ¬a ⊢ φ, infer Γ ⊢ φ if a is defined."""
    needs = _is_decided(goal, condition)
    return Reduction((goal.assuming(*conjuncts(condition)), goal.assuming(negation(condition))), needs=needs)


@rule(where_defined=True)
def by_contradiction(goal: Claim) -> Reduction:
    """From Γ, ¬φ ⊢ false, infer Γ ⊢ φ."""
    opposite = goal.statement.args[0] if goal.statement.op == "not" else negation(goal.statement)
    return Reduction((goal.showing(FALSE).assuming(*conjuncts(opposite)),))


@rule()
def absurd(goal: Claim) -> Reduction:
    """From Γ ⊢ false, infer Γ ⊢ φ."""
    return Reduction((goal.showing(FALSE),))


@rule()
def contradiction(goal: Claim, fact: Term) -> Reduction:
    """From Γ ⊢ a and Γ ⊢ ¬a, infer Γ ⊢ φ."""
    require(fact.sort == PROPOSITION, "this is not a statement")
    return Reduction((goal.showing(fact), goal.showing(negation(fact))))


@rule()
def each_conjunct(goal: Claim) -> Reduction:
    """From Γ ⊢ a and Γ ⊢ b, infer Γ ⊢ a ∧ b."""
    require(goal.statement.op == "and", "the statement is not a conjunction")
    return Reduction(tuple(map(goal.showing, goal.statement.args)))


@rule()
def suppose_antecedent(goal: Claim) -> Reduction:
    """From Γ, a ⊢ b, infer Γ ⊢ a → b if a is defined."""
    require(goal.statement.op == "implies", "the statement is not an implication")
    antecedent, consequent = goal.statement.args
    reduced = goal.showing(consequent).assuming(*conjuncts(antecedent))
    return Reduction((reduced,), needs=_is_decided(goal, antecedent))


@rule()
def modus_ponens(goal: Claim, implication: Term) -> Reduction:
    """From Γ ⊢ a and Γ, b ⊢ φ, infer Γ ⊢ φ if a → b is in Γ."""
    require(implication.op == "implies" and implication in known(goal), "this implication is not a hypothesis")
    antecedent, consequent = implication.args
    return Reduction((goal.showing(antecedent), goal.assuming(*conjuncts(consequent))))


@rule()
def one_disjunct(goal: Claim, index: int) -> Reduction:
    """From Γ, ¬a ⊢ b, infer Γ ⊢ a ∨ b if a is defined. A later disjunct is denied only if it is defined everywhere."""
    options = goal.statement.args
    require(goal.statement.op == "or" and index in range(len(options)), "the statement has no such disjunct")
    reduced, needs = goal.showing(options[index]), list[Claim]()
    for i, option in enumerate(options):
        if i < index or (i > index and not domain(option)):
            needs += _is_decided(reduced, option)
            reduced = reduced.assuming(negation(option))
    return Reduction((reduced,), needs=tuple(needs))


@rule()
def each_disjunct(goal: Claim, disjunction: Term) -> Reduction:
    """From Γ, a ⊢ φ and Γ, b ⊢ φ, infer Γ ⊢ φ if a ∨ b is in Γ."""
    require(disjunction.op == "or" and disjunction in known(goal), "this disjunction is not a hypothesis")
    return Reduction(tuple(goal.assuming(*conjuncts(option)) for option in disjunction.args))


@rule()
def arbitrary_value(goal: Claim) -> Reduction:
    """From Γ ⊢ φ(y) for a new symbol y, infer Γ ⊢ ∀x φ(x)."""
    require(goal.statement.op == "forall", "the statement is not universal")
    variable, body = goal.statement.args
    return Reduction((goal.showing(arbitrary(variable, goal)(body)),))


@rule()
def specialise(goal: Claim, hypothesis: Term, *values: Term) -> Reduction:
    """From Γ, a(t) ⊢ φ, infer Γ ⊢ φ if ∀x a(x) is in Γ and t is a value of x."""
    require(hypothesis.op == "forall" and hypothesis in known(goal), "this is not a universal hypothesis")
    fact, needs = instance(hypothesis.args[1], hypothesis.args[0], values, goal)
    return Reduction((goal.assuming(*conjuncts(fact)),), needs=tuple(needs))


@rule()
def by_example(goal: Claim, *values: Term) -> Reduction:
    """From Γ ⊢ φ(t), infer Γ ⊢ ∃x φ(x) if t is a value of x."""
    require(goal.statement.op == "exists", "the statement is not existential")
    fact, needs = instance(goal.statement.args[1], goal.statement.args[0], values, goal)
    return Reduction((goal.showing(fact),), needs=tuple(needs))


@rule()
def name_example(goal: Claim, hypothesis: Term, name: Symbol) -> Reduction:
    """From Γ, a(y) ⊢ φ for a new symbol y, infer Γ ⊢ φ if ∃x a(x), or ¬∀x ¬a(x), is in Γ."""
    require(hypothesis in known(goal), "this is not a hypothesis")
    if hypothesis.op == "not" and hypothesis.args[0].op == "forall":
        variable, body = hypothesis.args[0].args[0], negation(hypothesis.args[0].args[1])
    else:
        require(hypothesis.op == "exists", "this hypothesis is not existential")
        variable, body = hypothesis.args
    require(name.op == "symbol" and name.sort == variable.sort, "the name is of another sort")
    require(fresh(name.name, name.sort, *goal.symbols, *hidden_tables(*goal.parts)) == name, "the name is taken")
    on_a_space = isinstance(name.sort, Letter) and name.sort.alphabet in measure_spaces(goal)
    require(not on_a_space, "no point of a measure space can be singled out")
    return Reduction((goal.assuming(*conjuncts(Substitution({variable: name})(body))),))


@rule(INDUCTION)
def by_induction(goal: Claim, n: Symbol, first: Term, lasts: tuple[Term, ...]) -> Reduction:
    """From Γ ⊢ φ(a), and a ≤ n < b, φ(n) ⊢ φ(n + 1), infer Γ ⊢ φ(n) if a ≤ n ≤ b. There may be any number of b."""
    require(isinstance(n, Symbol) and n.sort == INTEGER and n not in goal.dimensions, "this is not an integer")
    require(n not in Claim(first, lasts).symbols, "the ends depend on the variable")
    base, following = (Substitution({n: value})(goal.statement) for value in (first, n + 1))
    step = Claim(following, apart_from(n, goal.hypotheses))
    step = step.assuming(le(first, n), *(le(n + 1, last) for last in lasts), goal.statement)
    bounds = [goal.showing(le(first, n)), *(goal.showing(le(n, last)) for last in lasts)]
    return Reduction((*bounds, goal.showing(base), step), needs=tuple(membership(first, INTEGER, goal)))
