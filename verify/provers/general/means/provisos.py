"""Where a general statement is read: its means are finite, but for those of one sign, which may be infinite."""

from collections.abc import Callable, Iterator

from verify.kernel.domains import ends, finite
from verify.kernel.rewriting import inside_range, renamed
from verify.language.claims import Claim
from verify.language.sorts import INTEGER, Function, is_scalar
from verify.language.terms import OPERATORS, Term, substitute, walk
from verify.operators import conditions, unfold
from verify.operators.any_law import is_mean
from verify.operators.arithmetic import INFINITY, abs_, is_finite
from verify.operators.functions import is_general
from verify.operators.logic import RELATIONS, TRUE, all_of, conjuncts, implies, le
from verify.operators.tables import for_every
from verify.provers.general.means.bounds import AtAnOutcome
from verify.provers.general.means.integrability import why_finite
from verify.provers.general.means.reasons import means_in
from verify.provers.general.unknowns import leaves

Around = Callable[[Term], Term]  # puts a statement under the binders that stand around a term
_OPENED = (
    "mean_against",
    "defined",
    "call",
    "variance_of",
    "covariance_of",
    "moment_norm",
    "entropy_functional",
    "variance_given",
)


def parameter_ranges(claim: Claim) -> list[Term]:
    """What makes each named law among the givens a law, as 0 ≤ p ≤ 1 does for Bern(p)."""
    return [need for fact in claim.hypotheses for need in _of_its_law(fact) if need not in claim.hypotheses]


def _of_its_law(fact: Term) -> list[Term]:
    match fact.op, fact.args:
        case "has_law", (outcome, law, _) if outcome not in law.free:
            return list(conditions(law))
        case "forall", (i, body) if i.sort == INTEGER and body.op == "implies":
            within, needs = body.args[0], _of_its_law(body.args[1])
            return [for_every([i], implies(within, need)) if i in need.free else need for need in needs]
    return []


def finite_means(claim: Claim) -> list[Term]:
    """That they are finite, at every value of the symbols that are bound around them. Inner ones come first."""
    found = [is_finite(centre) for centre in _centres_in_givens(claim) if not finite(centre, claim.hypotheses)]
    for condition in _conditions(claim.statement, claim.showing(TRUE), lambda statement: statement, found):
        if condition not in found:
            found.append(condition)
    return found


def _centres_in_givens(claim: Claim) -> list[Term]:
    """The means inside the events of the givens, such as that of P(|X − E X| ≥ t)."""
    chances = (part for fact in claim.hypotheses for part in walk(fact) if is_mean(part))
    inner = (leaf for part in chances if part.args[2].op == "indicator" for leaf in means_in(part.args[2]))
    return list(dict.fromkeys(leaf for leaf in inner if leaf.free <= set(claim.symbols)))


def _conditions(term: Term, known: Claim, around: Around, found: list[Term], is_asked: bool = False) -> Iterator[Term]:
    """A mean `is_asked` about if the statement compares it with ∞. Its being finite is then no condition."""
    if not term.args or not is_general(term):
        return
    if term.op in _OPENED and (unfolded := unfold(term)) is not None:
        yield from _conditions(unfolded, known, around, found, is_asked)
        return
    if term.op in ("is_finite", "is_defined") or (term.op in RELATIONS and {INFINITY, -INFINITY} & {*term.args}):
        is_asked = True
    if scope := OPERATORS[term.op].scope:
        term = renamed(term, known.symbols)
    for i, arg in enumerate(term.args):
        if i in scope or (term.op, i) == ("implies", 1):
            if (inside := _within(term, i, known, around)) is not None:
                yield from _conditions(arg, *inside, found, is_asked and not is_mean(term))
        else:
            yield from _conditions(arg, known, around, found, is_asked)
    known = known.assuming(*found)
    if is_mean(term):  # a mean within it is a constant that random terms are compared with
        inner = [leaf for leaf in means_in(term.args[2]) if not finite(leaf, known.hypotheses)]
        yield from (around(is_finite(leaf)) for leaf in inner if term.args[0] not in leaf.free and not is_asked)
        for total in (leaf for leaf in leaves(term.args[2]) if leaf.op == "sum" and not is_asked):
            if inside := _within(total := renamed(total, known.symbols), 3, known, around):
                centres = (leaf for leaf in means_in(total.args[3]) if term.args[0] not in leaf.free)
                yield from (inside[1](is_finite(leaf)) for leaf in centres if not finite(leaf, inside[0].hypotheses))
    if is_mean(term) and not is_asked and not _has_one_sign(term, known):
        yield around(is_finite(term))
    elif term.op == "average" and not is_mean(term) and not is_asked and ends(term, known.hypotheses) is None:
        is_unknown = any(part.op == "call" and term.args[0] in part.free for part in walk(term))
        if is_unknown and around(is_finite(term)) == is_finite(term):  # an extremum passes over what has no mean
            yield is_finite(term)
    elif term.op == "product" and not is_asked and (inside := _within(term, 3, known, around)):  # lest 0 · ∞ arise
        factors = (leaf for leaf in means_in(term.args[3]) if not finite(leaf, inside[0].hypotheses))
        yield from (inside[1](is_finite(leaf)) for leaf in factors)
    elif term.op in ("add", "div") and not is_asked:
        yield from (around(is_finite(leaf)) for leaf in _against_clashes(term, known))


def _within(term: Term, index: int, known: Claim, around: Around) -> tuple[Claim, Around] | None:
    """None under a binder of a function: no law gives every function a finite mean."""
    bound = sorted(term.args[0].free, key=repr) if term.op != "implies" else []
    if any(isinstance(x.sort, Function) for x in bound) or term.op == "label":
        return None
    if term.op == "implies" or (term.op in ("sup", "inf") and index == 2):
        guards = conjuncts(term.args[0 if term.op == "implies" else 1])
    else:
        guards = inside_range(term) if term.op != "average" or not is_mean(term) else []

    def inner(statement: Term) -> Term:
        if term.op == "implies":
            return around(implies(all_of(*guards), statement) if guards else statement)
        if statement.free.isdisjoint(bound):
            return around(statement)
        if term.op == "derivative" and any(term.args[0] in need.free for need in conditions(statement)):
            return around(substitute(statement, {term.args[0]: term.args[2]}))  # far away it may have no meaning
        return around(for_every(bound, implies(all_of(*guards), statement) if guards else statement))

    return known.assuming(*guards), inner


def _has_one_sign(term: Term, known: Claim) -> bool:
    outcome, _, body = term.args
    if not is_scalar(body.sort):
        return False
    body = substitute(body, {part: abs_(part) for part in walk(body) if part.op in ("kl_between", "chi2_between")})
    place = AtAnOutcome(known, outcome, body)
    return place.is_nonnegative(body) or place.shows(le(0, body)) or place.shows(le(body, 0))


def _against_clashes(term: Term, known: Claim) -> list[Term]:
    """Means of one sign that must be finite lest ∞ − ∞ or ∞/∞ arise: first those that are finite if any is."""
    doubtful = [leaf for leaf in means_in(term) if not finite(leaf, known.hypotheses)]
    operands = [ends(arg, known.hypotheses) for arg in term.args]
    if not doubtful or None in operands or ends(term, known.hypotheses) is not None:
        return []

    def implying(leaf: Term) -> int:
        return sum(why_finite(leaf, known.assuming(is_finite(other))) is not None for other in doubtful)

    chosen: list[Term] = []
    for leaf in sorted(doubtful, key=implying)[::-1]:
        if ends(term, known.assuming(*map(is_finite, chosen)).hypotheses) is None:
            chosen.append(leaf)
    return chosen
