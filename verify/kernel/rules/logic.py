"""Rules of logic, common to every field."""

from verify.kernel.certificates import Reduction, require, rule
from verify.language.claims import Claim, Prose
from verify.language.terms import Symbol, canonical, fresh, substitute
from verify.operators import unfold
from verify.operators.logic import TRUE, conjuncts, negation


@rule(Claim)
def assumption(goal: Claim) -> Reduction:
    known = {canonical(part) for hypothesis in goal.hypotheses for part in conjuncts(hypothesis)}
    require(goal.statement == TRUE or canonical(goal.statement) in known, "the statement is not a hypothesis")
    return Reduction()


@rule(Claim)
def by_definition(goal: Claim) -> Reduction:
    unfolded = unfold(goal.statement)
    require(unfolded is not None, "the statement has no definition")
    assert unfolded is not None
    return Reduction((goal.showing(unfolded),))


@rule(Claim)
def each_conjunct(goal: Claim) -> Reduction:
    require(goal.statement.op == "and", "the statement is not a conjunction")
    return Reduction(tuple(goal.showing(part) for part in goal.statement.args))


@rule(Claim)
def suppose_antecedent(goal: Claim) -> Reduction:
    require(goal.statement.op == "implies", "the statement is not an implication")
    antecedent, consequent = goal.statement.args
    reduced = goal.showing(consequent).assuming(*conjuncts(antecedent))
    return Reduction((reduced,), lambda: Prose("Suppose that {0}.", antecedent))


@rule(Claim)
def one_disjunct(goal: Claim, index: int) -> Reduction:
    """Show one disjunct, supposing that the others fail."""
    options = goal.statement.args
    require(goal.statement.op == "or" and 0 <= index < len(options), "the statement has no such disjunct")
    others = (negation(option) for i, option in enumerate(options) if i != index)
    return Reduction((goal.showing(options[index]).assuming(*others),))


@rule(Claim)
def arbitrary_value(goal: Claim) -> Reduction:
    require(goal.statement.op == "forall", "the statement is not universal")
    variable, body = goal.statement.args
    assert isinstance(variable, Symbol)
    arbitrary = fresh(variable.name, variable.sort, *goal.symbols)
    return Reduction((goal.showing(substitute(body, {variable: arbitrary})),))
