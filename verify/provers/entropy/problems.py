"""A goal as the LP sees it, and the step that closes it once the LP has found the weights."""

from fractions import Fraction
from typing import NamedTuple

from verify.kernel.instances import by_lemma
from verify.kernel.rejection import Rejected
from verify.kernel.shannon import (
    KEPT,
    Copies,
    Form,
    Group,
    Weighted,
    form_of,
    gap,
    information_form,
    listed,
    sum_of_informations,
    total,
    variables_in,
    with_copies,
)
from verify.language.claims import Claim, Prose, Slots
from verify.language.terms import Number, Term
from verify.library.entropy import entropy_le_log_card
from verify.operators import expand, expand_claim
from verify.operators.arithmetic import difference, sum_of
from verify.operators.collections import tuple_
from verify.operators.elementary import log
from verify.operators.information import entropy, mutual_information
from verify.operators.logic import all_of, eq, le
from verify.operators.randomness import variable_sort
from verify.operators.tables import alphabet_symbol, cardinality
from verify.provers.sketches import Plan, Sketch, tactic


class Information(NamedTuple):
    """I(first; second | given), which is H(first | given) when the first two groups are the same."""

    first: Group
    second: Group
    given: Group

    @property
    def form(self) -> Form:
        return information_form(*self)

    @property
    def term(self) -> Term:
        a, b, c = map(listed, self)
        return entropy(a, c) if a == b else mutual_information(a, b, c)


class Problem(NamedTuple):
    """A linear inequality, the linear relations that are known, and the variables in them, copies included."""

    statement: Term
    known: tuple[Term, ...]
    variables: Group


def problem_of(goal: Claim, copies: Copies = ()) -> Problem:
    goal = with_copies(expand_claim(goal, KEPT), copies)
    known = tuple(filter(is_linear, goal.hypotheses))
    return Problem(goal.statement, known, variables_in(goal.statement, *known))


def is_linear(relation: Term) -> bool:
    try:
        gap(relation)
    except Rejected:
        return False
    return True


def size_bound(variable: Term) -> Term:
    size = cardinality(alphabet_symbol(variable_sort(variable).alphabet))
    return le(entropy(tuple_(variable), tuple_()), log(size))


@tactic
def by_chain_rule(goal: Claim, copies: Copies, informations: Weighted, facts: Weighted) -> Plan:
    """As `sum_of_informations`, where a fact may also be the uniform bound on a variable."""
    used = {fact for _, fact in facts}
    bounded = [x for x in listed(variables_in(*used)).args if size_bound(x) in used]
    sum_of_informations(goal.assuming(*map(size_bound, bounded)), copies, informations, facts)
    sketch = Sketch(sum_of_informations, (copies, informations, facts))
    for variable in bounded:
        sketch = Sketch(by_lemma, (entropy_le_log_card, (("X", variable),)), (sketch,))
    return Plan((), lambda _: sketch, lambda: _told(goal, copies, informations, facts))


def _told(goal: Claim, copies: Copies, informations: Weighted, facts: Weighted) -> Prose:
    """What the givens make zero is named apart from the sum."""
    slot, sentences, statement = Slots(), [], expand(goal.statement, KEPT)
    for count, (original, given) in enumerate(copies):
        before, after = (problem_of(goal, copies[:n]).known for n in (count, count + 1))
        apart = after[len(before)]
        drawn = f"Draw {slot(apart.args[0])} from the law of {slot(tuple_(original))} given {slot(given)}"
        sentences.append(f"{drawn}, so that {slot(apart)}.")

    zeros = [fact for _, fact in facts if fact.op in ("eq", "independent")]
    spent = [*((w, form_of(part)) for w, part in informations), *((w, gap(fact)) for w, fact in facts)]
    rest = total([(Fraction(1), gap(statement)), *((-w, form) for w, form in spent)])
    pieces = [*informations, *((w, _slack(fact)) for w, fact in facts if fact not in zeros)]
    pieces += [(w, key) for key, w in rest.items() if isinstance(key, Term)]
    identity = slot(eq(_slack(statement), sum_of(piece if w == 1 else Number(w) * piece for w, piece in pieces)))
    known = all_of(*(eq(mutual_information(*z.args), 0) if z.op == "independent" else z for z in zeros))
    opening = f"As {slot(known)}, the" if zeros else "The"
    closing = ", in which no term is negative" if pieces[1:] else ", which is not negative" if pieces else ""
    return Prose(" ".join([*sentences, f"{opening} chain rule gives {identity}{closing}."]), *slot)


def _slack(relation: Term) -> Term:
    return -mutual_information(*relation.args) if relation.op == "independent" else difference(*relation.args)
