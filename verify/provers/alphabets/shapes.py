"""Finding the sums, laws and events in a term."""

from collections.abc import Iterable, Iterator, Sequence

from verify.explain.sums import is_flag
from verify.kernel.domains import DIVERGENCES
from verify.kernel.sums.lowering import is_comparison, kind_of, letters_in, quantified
from verify.language.claims import Claim
from verify.language.sorts import Table
from verify.language.terms import OPERATORS, Symbol, Term, has, substitute
from verify.operators.logic import TRUE, gt
from verify.operators.tables import CHANNELS, DISTRIBUTIONS, alphabet_of, at, letters, table
from verify.provers.alphabets.algebra.forms import Forms, forms_of
from verify.provers.alphabets.algebra.polynomials import Polynomial


def outside_sums(term: Term) -> Iterator[Term]:
    """The subterms that are not under a sum, parents first."""
    yield term
    for arg in () if term.op == "sum_over" else term.args:
        yield from outside_sums(arg)


def reachable(term: Term) -> Iterator[Term]:
    """The subterms that rewriting reaches: those under no binder but of letters."""
    yield term
    if term.args and not (OPERATORS[term.op].scope and term.args[0].free - set(letters_in(term.args[0]))):
        for arg in term.args:
            yield from reachable(arg)


def outer_sums(term: Term) -> list[Term]:
    return list(dict.fromkeys(part for part in outside_sums(term) if part.op == "sum_over"))


def without_sums(goal: Claim) -> Claim:
    """Without the hypotheses that constrain sums, which random points seldom meet."""
    return Claim(goal.statement, tuple(fact for fact in goal.hypotheses if not has(fact, "sum_over", *DIVERGENCES)))


def open_sum(term: Term, goal: Claim, taken: Sequence[Term] = ()) -> tuple[tuple[Symbol, ...], Term]:
    """The letters of the sums at the front of a term, named apart from the goal's, and the summand."""
    point: list[Symbol] = []
    while term.op == "sum_over":
        point += letters([alphabet_of(term.args[0])], term, *goal.parts, *taken, *point)
        term = substitute(term.args[1], {term.args[0]: point[-1]})
    return tuple(point), term


def laws_in(term: Term) -> list[Symbol]:
    return sorted((s for s in term.free if isinstance(s.sort, Table) and s.sort.kind in DISTRIBUTIONS), key=repr)


def masses_at(goal: Claim, point: Sequence[Term]) -> list[Term]:
    """The masses at these letters of the statement's laws."""
    alphabets = tuple(map(alphabet_of, point))
    return [at(law, *point) for law in laws_in(goal.statement) if table(law).alphabets == alphabets]


def is_mass(atom: Term) -> bool:
    return kind_of(atom) in (*DISTRIBUTIONS, *CHANNELS)


def test_of(flag: Term) -> Term:
    return flag.args[0] if flag.op == "indicator" else gt(flag, 0)


def irreducible_sums(forms: Forms, term: Term) -> list[Term]:
    """The sums in the normal forms of a term's sums."""
    return list(dict.fromkeys(atom for part in outer_sums(term) for atom in outer_sums(forms.of(part).term)))


def flags_in(forms: Iterable[Polynomial]) -> list[Term]:
    return list(dict.fromkeys(atom for form in forms for atom in form.atoms if is_flag(atom)))


def pointwise_bounds(goal: Claim) -> Iterator[tuple[Symbol, Term, Term]]:
    """The hypotheses small(x) ≤ large(x) that hold at every letter x."""
    for own, body in map(quantified, goal.hypotheses):
        if (
            len(own) == 1
            and is_comparison(body)
            and body.op in ("le", "ge")
            and not forms_of(Claim(TRUE)).evident(body)
        ):
            (x,) = letters([alphabet_of(own[0])], *goal.parts)
            sides = [substitute(side, {own[0]: x}) for side in body.args]
            yield (x, sides[0], sides[1]) if body.op == "le" else (x, sides[1], sides[0])


def function_ranges(goal: Claim) -> dict[Term, tuple[Term, Term]]:
    """The entries f(x) that the hypotheses hold between two numbers, and those numbers."""
    lows, highs = dict[Term, Term](), dict[Term, Term]()
    for x, small, large in pointwise_bounds(goal):
        if x not in large.free:
            entry = small.args[0] if small.op == "abs" else small
            highs[entry] = large
            lows |= {entry: -large} if small.op == "abs" else {}
        elif x not in small.free:
            lows[large] = small
    return {entry: (low, highs[entry]) for entry, low in lows.items() if entry.op == "at" and entry in highs}
