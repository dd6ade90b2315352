"""What the steps of logic and of order say."""

from verify import library
from verify.explain.proofs import wording
from verify.kernel import instances, logic, order, rewriting
from verify.language.claims import Claim, Prose
from verify.language.terms import Symbol, Term
from verify.operators.logic import all_of, eq, negation

Goals = tuple[Claim, ...]


def _gained(goal: Claim, reduced: Claim) -> Term:
    return all_of(*(fact for fact in reduced.hypotheses if fact not in goal.hypotheses))


@wording(logic.by_cases)
def _cases(_goal: Claim, _goals: Goals, condition: Term) -> Prose:
    return Prose("There are two cases: {0} and {1}.", condition, negation(condition))


@wording(logic.by_contradiction)
def _contradiction(goal: Claim, goals: Goals) -> Prose:
    return Prose("Suppose, for a contradiction, that {0}.", _gained(goal, goals[0]))


@wording(logic.suppose_antecedent)
def _antecedent(goal: Claim, _goals: Goals) -> Prose:
    return Prose("Suppose that {0}.", goal.statement.args[0])


@wording(logic.by_example)
def _example(goal: Claim, _goals: Goals, *values: Term) -> Prose:
    variable = goal.statement.args[0]
    return Prose("Take {0}.", all_of(*map(eq, variable.args or (variable,), values)))


@wording(logic.name_example)
def _named(goal: Claim, goals: Goals, _hypothesis: Term, name: Symbol) -> Prose:
    return Prose("Choose {0} such that {1}.", name, _gained(goal, goals[0]))


@wording(logic.by_induction)
def _induction(_goal: Claim, _goals: Goals, n: Symbol, first: Term, _lasts: object) -> Prose:
    return Prose("Use induction on {0}, from {1}.", n, eq(n, first))


@wording(rewriting.replace)
def _replacement(_goal: Claim, _goals: Goals, old: Term, new: Term) -> Prose:
    return Prose("Substitute {0}.", eq(old, new))


@wording(order.bound_on_all)
def _bound(_goal: Claim, goals: Goals) -> Prose:
    return Prose("It suffices to show that {0}.", goals[0].statement)


@wording(instances.use_theorem)
def _theorem(goal: Claim, goals: Goals, *_: object) -> Prose:
    return Prose("An earlier theorem gives {0}.", _gained(goal, goals[-1]))


@wording(instances.by_lemma)
def _lemma(goal: Claim, goals: Goals, name: str, _values: object) -> Prose:
    return Prose(f"By {library.ENTRIES[name].known_as}, {{0}}.", _gained(goal, goals[-1]))
