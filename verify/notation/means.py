"""What is random under a mean: the capitals that are inferred to be, and the letters that are left in doubt."""

from collections.abc import Iterator

from verify.language.sorts import (
    INTEGER,
    OUTCOME,
    PROPOSITION,
    REAL,
    Function,
    Matrix,
    RandomVariable,
    Table,
    is_scalar,
)
from verify.language.terms import Symbol, Term, walk
from verify.notation import any_law, letters
from verify.notation.scope import Inferred
from verify.notation.whole import Whole
from verify.operators.any_law import OMEGA, is_mean

MEANS = ("expectation", "probability", "variance", "covariance", "conditional_expectation")
_UNDER_A_LAW = ("mean_under", "variance_under", "covariance_under")


def infer_random_variables(whole: Whole) -> None:
    """W, X, Y and Z are random under a mean. So is any other capital, if its mean would otherwise act on nothing."""
    bodies = list(averaged(whole))
    for given in (h for h in whole.hypotheses if h.op == "eq" and whole.scope.draws and any_law.varies(h.args[1])):
        if given.args[0] in whole.undeclared(given) and given.args[0] not in given.args[1].free:
            _define_if_capital(whole, repr(given.args[0]))
    for body in bodies:
        for x in whole.undeclared(body):
            if letters.letter_of(x.name) in letters.RANDOM and x in outside_means(body):
                _make_random(whole, x)
    for body in (body for body in bodies if not any_law.varies(body)):
        for x in _doubtful_letters(whole, body):
            _make_random(whole, x)
    for part in (part for part in whole.parts if any_law.varies(part)):  # as in the given Y = aX + b
        for x in (x for x in whole.undeclared(part) if x in outside_means(part)):
            is_named = part.op == "eq" and x == part.args[0] and letters.is_capital(x.name)
            if is_named or letters.letter_of(x.name) in letters.RANDOM:
                _make_random(whole, x)


def _define_if_capital(whole: Whole, name: str) -> None:
    """The given Z = (X − μ)/σ, where X has a named law, says what Z is."""
    if letters.is_capital(name):
        whole.scope.need_definition(name)


def averaged(whole: Whole) -> Iterator[Term]:
    for mean in (term for term in whole.subterms if term.op in MEANS):
        yield from mean.args[:1] if mean.op == "conditional_expectation" else mean.args
    for term in whole.subterms:
        yield from any_law.averaged_in(term)


def outside_means(term: Term) -> frozenset[Symbol]:
    """The symbols outside every mean, and outside the parameters of every law."""
    if term.op in (*MEANS, "draw") or any_law.averaged_in(term):
        return frozenset()
    if not term.args:
        return term.free
    return term.free & frozenset().union(*map(outside_means, term.args[:1] if term.op == "defined" else term.args))


def _doubtful_letters(whole: Whole, body: Term) -> list[Symbol]:
    """The capitals and estimators in a mean, but not the M of P(X ≥ M) ≤ E[X]/M, which also stands outside one."""
    outside = outside_means(body)
    candidates = [x for x in whole.undeclared(body) if x in outside and _may_be_random(x.name)]
    constants = {x for term in whole.subterms if term.op in ("draw", "has_law") for x in term.free}
    noise = [x for x in candidates if letters.letter_of(x.name) in letters.NOISE]
    constants |= {x for x in candidates if x in whole.bounded and x in outside_means(whole.terms[0])}
    constants |= {x for x in noise if body.sort == PROPOSITION or x in whole.bounded}  # a tolerance
    for x in candidates:
        first = next((term for term in whole.terms if x in term.free), None)
        may_be_fixed = letters.letter_of(x.name) in (*letters.CONSTANT_CAPITALS, *letters.NOISE, "A", "B", r"\Delta")
        if may_be_fixed and first is not None and x in outside_means(first):
            constants.add(x)
    return [x for x in candidates if x not in constants]


def _may_be_random(name: str) -> bool:
    return letters.is_capital(name) or name.startswith(r"\hat") or letters.letter_of(name) in letters.NOISE


def _make_random(whole: Whole, x: Symbol) -> None:
    """Refuse where the name is surely meant to be made of other variables, since a new one would be unrelated."""
    scope, name = whole.scope, x.name
    if not letters.is_plain_variable(name):
        whole.refuse(name, f"{name} is made of a family in a way that is not known.", advice="Define it with :=.")
    is_derived = letters.stem_of(name) != letters.letter_of(name) or name.endswith(("'", "^{*}"))
    related = any(letters.letter_of(y.name) == letters.letter_of(name) for y in whole.free if y.sort != REAL)
    if is_derived and related:
        advice = f'Define it with :=, give it a law, or add "{name}: random variable" or "{name}: real" to given.'
        whole.refuse(name, f"{name} seems to be random, but nothing says what it is.", advice=advice)
    if scope.draws:
        scope.need_any_law()
    raise Inferred(name, RandomVariable(name, ()))


def check_means(whole: Whole) -> None:
    """A mean acts on something, and no letter under it is left that may be random."""
    for body in averaged(whole):
        outside = [x for x in sorted(outside_means(body), key=repr) if not isinstance(x.sort, RandomVariable)]
        for x in (x for x in outside if _may_be_random(x.name) and x.name not in whole.scope.constants):
            if _is_inferred_sequence(whole, x) and not (any_law.varies(body) and x.name in letters.CONSTANT_CAPITALS):
                advice = rf'Add "{x}_1, \dots, {x}_n: real random variable" to given, or declare them real.'
                whole.refuse(x.name, f"the family {x} is under a mean, but may be random or not.", advice=advice)
        outside = [x for x in outside if not isinstance(x.sort, Function) and x.sort != OUTCOME]
        doubtful = [*_doubtful_letters(whole, body), *(x for x in outside if _is_named_as_random(whole, x))]
        if not any_law.varies(body):
            doubtful += [x for x in outside if not _is_surely_constant(whole, x)]
        for name in (x.name for x in doubtful):
            advice = f'Add "{name}: random variable" or "{name}: real" to given, or give it a law.'
            whole.refuse(name, f"{name} is under a mean, but nothing says whether it is random.", advice=advice)
    for given in (h for h in whole.hypotheses if h.op == "eq" and sum(map(any_law.varies, h.args)) == 1):
        for x in (x for x in whole.undeclared(given) if x in outside_means(given) and letters.is_capital(x.name)):
            whole.refuse(x.name, f"{x} may be random.", advice=f'Add "{x}: random variable" or "{x}: real" to given.')
    for term in whole.subterms:
        is_of_a_variable = any(isinstance(x.sort, RandomVariable) or x == OMEGA for x in term.free)
        if term.op == "normal_pdf" and is_of_a_variable:
            advice = r'Add "\phi: \mathbb{R} \to \mathbb{R}" to given, or write the normal density out.'
            whole.refuse(r"\phi", r"\phi may be any function here.", advice=advice)
        if term.op in (*_UNDER_A_LAW, "average") and not is_mean(term):
            _check_mean_under_a_law(whole, term)


def _is_inferred_sequence(whole: Whole, x: Symbol) -> bool:
    if isinstance(x.sort, Matrix):
        return x.name in whole.scope.inferred and not x.name.startswith(r"\hat")
    return whole.scope.families.get(x.name) == x and x.sort == Function((INTEGER,), REAL)


def _is_named_as_random(whole: Whole, x: Symbol) -> bool:
    """X ∈ ℝ, X ∈ ℝⁿ and sup_X may all be about a random X. A matrix X is as often a fixed design."""
    is_value = is_scalar(x.sort) or (isinstance(x.sort, Matrix) and x.sort.columns == 1)
    return is_value and letters.letter_of(x.name) in letters.RANDOM and x.name not in whole.scope.constants


def _is_surely_constant(whole: Whole, x: Symbol) -> bool:
    """Whether it is bound, or declared in words; or declared, with a letter that is never used for what is random."""
    if x not in whole.free or x.name in whole.scope.constants:
        return True
    return whole.scope.declares(x.name) and not _may_be_random(x.name) and letters.letter_of(x.name) not in "uvwxyz"


def _check_mean_under_a_law(whole: Whole, mean: Term) -> None:
    for body in mean.args[2:] if mean.op == "average" else mean.args[1:]:
        if mean.op == "average":
            varies = mean.args[0] in body.free
        elif body.op == "tabulate":
            varies = bool(body.args[0].free & body.args[1].free)
        else:
            varies = isinstance(body.sort, Table)
        for x in whole.undeclared(body):
            is_function = letters.letter_of(x.name) in (*letters.FUNCTIONS, *letters.RANDOM) and mean.op != "average"
            if (is_function and x in outside_means(body)) or not (varies or _has_mean_under_a_law(body)):
                advice = f'Add "{x.name}: function" or "{x.name}: real" to given.'
                whole.refuse(x.name, f"{x.name} is under a mean, but it is not declared, and may vary.", advice=advice)


def _has_mean_under_a_law(term: Term) -> bool:
    return any(part.op in (*_UNDER_A_LAW, "average") for part in walk(term))
