"""What is random in a claim: the capitals under a mean, what holds almost surely, and what is presumed independent."""

from collections.abc import Iterator

from verify.language.claims import Prose
from verify.language.errors import InputError
from verify.language.sorts import PROPOSITION, REAL, Kind, Letter, Matrix, RandomVariable, Table, is_scalar
from verify.language.terms import Symbol, Term, rebuild, walk
from verify.notation import letters
from verify.notation.declarations import listed
from verify.notation.scope import Inferred
from verify.notation.whole import Whole, name_of
from verify.operators import logic, randomness
from verify.operators.arithmetic import INFINITY
from verify.operators.collections import REALS
from verify.operators.randomness import random_parts
from verify.operators.tables import alphabets_in

_MEANS = ("expectation", "probability", "variance", "covariance", "conditional_expectation")
_UNDER_A_LAW = ("mean_under", "variance_under", "covariance_under")
_ON_ALPHABETS = ("entropy", "mutual_information", "mass", "conditional_mass", "law_of", "cardinality", "at_random")


def infer_random_variables(whole: Whole) -> None:
    """W, X, Y and Z are random under a mean. So is any other capital, if its mean would otherwise act on nothing."""
    averaged = list(_averaged(whole))
    for body in averaged:
        for x in whole.undeclared(body):
            if letters.letter_of(x.name) in letters.RANDOM and x in _outside_means(body):
                _make_random(whole, x)
    for body in (body for body in averaged if not random_parts(body)):
        for x in _doubtful_letters(whole, body):
            _make_random(whole, x)
    for part in (part for part in whole.parts if random_parts(part)):  # as in the given Y = aX + b
        for x in (x for x in whole.undeclared(part) if x in _outside_means(part)):
            is_named = part.op == "eq" and x == part.args[0] and letters.is_capital(x.name)
            if is_named or letters.letter_of(x.name) in letters.RANDOM:
                _make_random(whole, x)


def _averaged(whole: Whole) -> Iterator[Term]:
    for mean in (term for term in whole.subterms if term.op in _MEANS):
        yield from mean.args[:1] if mean.op == "conditional_expectation" else mean.args


def _outside_means(term: Term) -> frozenset[Symbol]:
    """The symbols outside every mean, and outside the parameters of every law."""
    if term.op in (*_MEANS, "draw"):
        return frozenset()
    if not term.args:
        return term.free
    return term.free & frozenset().union(*map(_outside_means, term.args[:1] if term.op == "defined" else term.args))


def _doubtful_letters(whole: Whole, body: Term) -> list[Symbol]:
    """The capitals and estimators in a mean, but not the M of P(X ≥ M) ≤ E[X]/M, which also stands outside one."""
    outside = _outside_means(body)
    candidates = [x for x in whole.undeclared(body) if x in outside and _may_be_random(x.name)]
    constants = {x for term in whole.subterms if term.op == "draw" for x in term.free}
    noise = [x for x in candidates if letters.letter_of(x.name) in letters.NOISE]
    constants |= {x for x in candidates if x in whole.bounded and x in _outside_means(whole.terms[0])}
    constants |= {x for x in noise if body.sort == PROPOSITION or x in whole.bounded}  # a tolerance
    for x in candidates:
        first = next((term for term in whole.terms if x in term.free), None)
        may_be_fixed = letters.letter_of(x.name) in (*letters.CONSTANT_CAPITALS, *letters.NOISE, "A", "B", r"\Delta")
        if may_be_fixed and first is not None and x in _outside_means(first):
            constants.add(x)
    return [x for x in candidates if x not in constants]


def _may_be_random(name: str) -> bool:
    return letters.is_capital(name) or name.startswith(r"\hat") or letters.letter_of(name) in letters.NOISE


def _make_random(whole: Whole, x: Symbol) -> None:
    """Refuse where the name is surely meant to be made of other variables, since a new one would be unrelated."""
    scope, name = whole.scope, x.name
    if not letters.is_plain_variable(name):
        whole.refuse(name, f"{name} is made of a family, and families cannot be read yet. Define it with :=.")
    is_derived = letters.stem_of(name) != letters.letter_of(name) or name.endswith(("'", "^{*}"))
    related = any(letters.letter_of(y.name) == letters.letter_of(name) for y in whole.free if y.sort != REAL)
    if scope.draws or (is_derived and related):
        advice = f'Define it with :=, give it a law, or add "{name}: random variable" or "{name}: real" to given.'
        whole.refuse(name, f"{name} seems to be random, but nothing says what it is. {advice}")
    raise Inferred(name, RandomVariable(name, ()))


def check_means(whole: Whole) -> None:
    """A mean acts on something, and no letter under it is left that may be random."""
    for body in _averaged(whole):
        outside = [x for x in sorted(_outside_means(body), key=repr) if not isinstance(x.sort, RandomVariable)]
        for x in outside:
            if isinstance(x.sort, Matrix) and letters.is_capital(x.name) and x.name in whole.scope.inferred:
                whole.refuse(x.name, f"{x.name} is a family of random variables, which cannot be read yet. List them.")
        doubtful = [*_doubtful_letters(whole, body), *(x for x in outside if _is_named_as_random(whole, x))]
        if not random_parts(body):
            doubtful += [x for x in outside if not _is_surely_constant(whole, x)]
        for name in (x.name for x in doubtful):
            advice = f'Add "{name}: random variable" or "{name}: real" to given, or give it a law.'
            whole.refuse(name, f"{name} is under a mean, but nothing says whether it is random. {advice}")
    for given in (h for h in whole.hypotheses if h.op == "eq" and sum(bool(random_parts(s)) for s in h.args) == 1):
        for x in (x for x in whole.undeclared(given) if x in _outside_means(given) and letters.is_capital(x.name)):
            whole.refuse(x.name, f'{x} may be random. Add "{x}: random variable" or "{x}: real" to given.')
    for term in whole.subterms:
        if term.op == "normal_pdf" and any(isinstance(x.sort, RandomVariable) for x in term.free):
            advice = r"Define it with :=, or write the normal density out."
            whole.refuse(r"\phi", rf"\phi may be any function here, and those cannot be read yet. {advice}")
        if term.op in (*_UNDER_A_LAW, "average"):
            _check_mean_under_a_law(whole, term)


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
            if (is_function and x in _outside_means(body)) or not (varies or _has_mean_under_a_law(body)):
                advice = f'Add "{x.name}: function" or "{x.name}: real" to given.'
                whole.refuse(x.name, f"{x.name} is under a mean, but it is not declared, and may vary. {advice}")


def _has_mean_under_a_law(term: Term) -> bool:
    return any(part.op in (*_UNDER_A_LAW, "average") for part in walk(term))


def almost_surely(term: Term) -> Term:
    """A statement about random variables holds with probability one. Each side of X ≥ 0 ⟹ E X ≥ 0 is one."""
    if not random_parts(term):
        return term
    if term.sort != PROPOSITION:
        raise InputError(r"this is random. Take its expectation, or a probability, as in \mathbb{E}[X].")
    operators = {part.op for part in walk(term)}
    if term.op in logic.RELATIONS and "value" in operators and operators & {"entropy", "mutual_information"}:
        advice = r"For the size of its alphabet write |\mathcal{X}|."
        raise InputError(f"a random variable stands here outside every entropy and mean. {advice}")
    if term.op == "and":
        return logic.all_of(*map(almost_surely, logic.conjuncts(term)))
    if term.op in ("forall", "exists"):
        return rebuild(term, (term.args[0], almost_surely(term.args[1])))
    if term.op in ("implies", "iff", "or"):
        if sum(bool(random_parts(side)) for side in term.args) == 1:
            return rebuild(term, map(almost_surely, term.args))
        if term.op != "or" and any(part.op in _MEANS for part in walk(term)):
            advice = "Put the condition among the givens."
            raise InputError(f"it is not clear whether this holds at each outcome, or of whole variables. {advice}")
    return randomness.surely(term)


def without_null_letters(given: Term, whole: Whole) -> Term:
    """X ≥ 0 a.s. may be taken at every letter if nothing but X speaks of its alphabet: the others can be deleted."""
    if given.op == "and":
        return rebuild(given, (without_null_letters(part, whole) for part in given.args))
    if given.op != "surely" or any(term.op in ("draw", "conditional_expectation") for term in walk(given)):
        return given
    variable, *others = random_parts(given.args[0])
    rest = (term for term in whole.subterms if not term.args and term != variable)
    tables = (term.sort for term in whole.subterms if isinstance(term.sort, Table))
    alphabet = randomness.variable_sort(variable).alphabet
    if others or alphabet in alphabets_in(*rest) or any(alphabet in table.alphabets for table in tables):
        return given
    return randomness.at_every_value(given.args[0])


def presumed_independence(whole: Whole, stated: list[set[str]]) -> list[Prose]:
    """Variables with named laws are presumed independent of one another, unless a given is about their joint law."""
    groups = set()
    for i, term in enumerate(whole.parts):
        for part in walk(term):
            if part.op not in (*_MEANS, "surely"):
                continue
            variables = {variable for arg in part.args for variable in random_parts(arg)}
            names = sorted(map(name_of, variables))
            drawn = sum(variable.op == "draw" for variable in variables)
            if len(names) < 2 or not drawn or any(set(names) <= group for group in stated):
                continue
            if drawn < len(names) or i >= len(whole.terms):
                advice = f'Add "{", ".join(names)}: independent" to given, or define one from the others with :=.'
                whole.refuse(names[0], f"the joint law of {' and '.join(names)} cannot be read yet. {advice}")
            groups.add(tuple(names))
    return [Prose("{0} are independent", listed(map(Symbol, group))) for group in sorted(groups)]


def check_finiteness(whole: Whole) -> None:
    """On a finite alphabet every mean is finite and every tail ends. Of any law, that would be another claim."""
    by_choice = any(term.op in _ON_ALPHABETS or isinstance(term.sort, Letter) for term in whole.subterms)
    for part in (part for term in whole.terms for part in walk(term) if _asks_if_finite(part)):
        for x in sorted(part.free, key=repr):
            if isinstance(x.sort, RandomVariable) and not by_choice:
                cause = f"{x} is read on a finite alphabet, so whether this is finite cannot be asked yet."
                whole.refuse(x.name, rf"{cause} Give it a named law, as in {x} \sim N(0, 1).")
            if x.name in whole.scope.inferred and any(t.op == "entry" and t.args[0] == x for t in walk(part)):
                advice = rf'Add "{x} \in \mathbb{{R}}^n" to given if it is finite.'
                whole.refuse(x.name, f"{x} may be an infinite sequence, which cannot be read yet. {advice}")


def _asks_if_finite(term: Term) -> bool:
    if term.op in logic.RELATIONS:
        return not {INFINITY, -INFINITY}.isdisjoint(term.args)
    if term.op == "exists":
        return any(part.op in ("le", "lt", "ge", "gt") for part in walk(term)) and not _is_index(term)
    if term.op == "member":
        return term.args[1] == REALS
    return term.op == "limit" and term.args[1] in (INFINITY, -INFINITY)


def _is_index(binder: Term) -> bool:
    return any(part.op == "entry" and binder.args[0] in part.args[1:] for part in walk(binder))


def check_integrability(whole: Whole) -> None:
    """A proof takes every integral against a measure to be finite, so it cannot show that one is."""
    measures = [x for x in sorted(whole.free, key=repr) if isinstance(x.sort, Table) and x.sort.kind is Kind.MEASURE]
    for term in whole.terms[:1] if measures else ():
        for part in logic.conjuncts(term.args[1] if term.op == "implies" else term):
            if _asks_if_finite(part) and any(isinstance(x.sort, Table) for x in part.free):
                cause = f"integrals against {measures[0]} are taken to be finite, so this cannot be asked yet."
                whole.refuse(measures[0].name, f"{cause} State a finite bound.")
