"""Rules for linear relations among the joint entropies of random variables on finite alphabets.

Such entropies are finite, so a relation among them is a linear form that must not be negative. A form maps each set of
variables to the weight of its joint entropy; any other key is a real term, such as log|𝒳| or the number 1.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import combinations
from typing import NamedTuple, TypeAlias

from verify.kernel.rejection import Rejected, require
from verify.kernel.rules.common import difference
from verify.kernel.theorem import Axiom, Reduction, old_rule
from verify.language.claims import Claim, Prose
from verify.language.sorts import INTEGER, REAL, is_scalar
from verify.language.terms import Number, Term, fresh, substitute, walk
from verify.operators import expand_claim
from verify.operators.arithmetic import ONE, rational, sum_of
from verify.operators.collections import tuple_
from verify.operators.elementary import log
from verify.operators.information import entropy, mutual_information
from verify.operators.logic import all_of, conjuncts, eq, ge, le
from verify.operators.randomness import independent, variable_sort
from verify.operators.tables import alphabet_symbol, cardinality

SHANNON = Axiom(
    "Shannon's inequalities",
    "I(A; B | C) ≥ 0 for any groups of variables, with equality just when A and B are independent given C.",
)
UNIFORM_BOUND = Axiom("uniform bound", "The entropy of a variable is at most the logarithm of its alphabet's size.")
COPY = Axiom("copy lemma", "Any variables can be drawn afresh from their conditional law given any others.")

Group: TypeAlias = frozenset[Term]
Form: TypeAlias = dict[Group | Term, Fraction]
INFORMATION = frozenset({"entropy", "mutual_information"})
KEPT = INFORMATION | {"independent", "in_base", "log_base", "mul", "cardinality"}


class Information(NamedTuple):
    """I(first; second | given), which is H(first | given) when the first two groups are the same."""

    first: Group
    second: Group
    given: Group

    @property
    def form(self) -> Form:
        a, b, c = self
        return _total([(1, {a | c: 1}), (1, {b | c: 1}), (-1, {a | b | c: 1}), (-1, {c: 1})])

    @property
    def term(self) -> Term:
        a, b, c = map(_listed, self)
        return entropy(a, c) if a == b else mutual_information(a, b, c)


@dataclass(frozen=True)
class Linear:
    """The first relation follows from the others, whatever the joint law of the variables."""

    statement: Term
    known: tuple[Term, ...]
    variables: Group


def _listed(group: Iterable[Term]) -> Term:
    return tuple_(*sorted(group, key=repr))


def _total(parts: Iterable[tuple[Fraction | int, dict]]) -> Form:
    total: Form = {}
    for weight, form in parts:
        for key, value in form.items():
            total[key] = total.get(key, Fraction(0)) + weight * value
    return {key: value for key, value in total.items() if value and key != frozenset()}


def _form(term: Term, base: Term | None = None) -> Form:
    """The term as a form; times the logarithm of the base, if there is one."""
    if (value := rational(term)) is not None:
        return _total([(value, {ONE: 1} if base is None else _logarithm(base))])
    match term.op, term.args:
        case "add", parts:
            return _total((1, _form(part, base)) for part in parts)
        case "neg", (part,):
            return _total([(-1, _form(part, base))])
        case "div", (part, divisor) if value := rational(divisor):
            return _total([(1 / value, _form(part, base))])
        case "mul", (first, *others) if (value := rational(first)) is not None and len(others) == 1:
            return _total([(value, _form(others[0], base))])
        case "in_base", (quantity, unit) if unit == base:
            return _form(quantity)
        case "log_base", (size, unit) if unit == base:
            return _logarithm(size)
        case "log", (size,) if base is None:
            return _logarithm(size)
        case "entropy" | "mutual_information", groups if base is None:
            return Information(frozenset(groups[0].args), frozenset(groups[-2].args), frozenset(groups[-1].args)).form
    raise Rejected("this is not linear in entropies")


def _logarithm(size: Term) -> Form:
    """The logarithm of a product of alphabet sizes and numerals. Each key is the logarithm of a number from 1 up."""
    if size.op == "mul":
        return _total((1, _logarithm(factor)) for factor in size.args)
    if size.op == "pow" and (power := rational(size.args[1])) is not None:
        return _total([(power, _logarithm(size.args[0]))])
    require(size.op == "cardinality" or (rational(size) or 0) >= 1, "this is not the size of an alphabet")
    return {} if size == ONE else {log(size): Fraction(1)}


def gap(relation: Term) -> Form:
    """The form that is zero, not negative, or positive, just when an expanded =, ≤ or < holds."""
    if relation.op == "independent":
        return _total([(-1, Information(*(frozenset(group.args) for group in relation.args)).form)])
    require(relation.op in ("eq", "le", "lt") and is_scalar(relation.args[0].sort), "this is not a linear relation")
    units = [t.args[1] for t in walk(relation) if t.op in ("in_base", "log_base") and (rational(t.args[1]) or 0) > 1]
    left, right = (_form(side, units[0] if units else None) for side in relation.args)
    return _total([(1, right), (-1, left)])


def is_linear(relation: Term) -> bool:
    try:
        gap(relation)
    except Rejected:
        return False
    return True


def size_bound(variable: Term) -> Term:
    size = cardinality(alphabet_symbol(variable_sort(variable).alphabet))
    return le(entropy(tuple_(variable), tuple_()), log(size))


def expanded(goal: Claim) -> Claim:
    return expand_claim(goal, KEPT)


def variables_in(*terms: Term) -> Group:
    measures = (t for term in terms for t in walk(term) if t.op in INFORMATION or t.op == "independent")
    return frozenset(variable for measure in measures for group in measure.args for variable in group.args)


@old_rule(Claim)
def as_linear(goal: Claim) -> Reduction:
    """Keep the linear hypotheses, and show an equation as two inequalities."""
    goal = expanded(goal)
    known = tuple(filter(is_linear, goal.hypotheses))
    parts = conjuncts(goal.statement)
    require(all(map(is_linear, parts)), "the statement is not linear in entropies")
    halves = (half for p in parts for half in ((le(*p.args), le(*p.args[::-1])) if p.op == "eq" else (p,)))
    return Reduction(tuple(Linear(half, known, variables_in(*parts, *known)) for half in halves))


@old_rule(Linear, SHANNON)
def sum_of_informations(goal: Linear, parts: tuple[tuple[Fraction, Information | Term], ...]) -> Reduction:
    """The gap is a sum of informations and of gaps that are known, with weights of the right sign."""
    bounds = set(map(size_bound, goal.variables))
    for weight, part in parts:
        if isinstance(part, Information):
            require(weight > 0, "an information has a negative weight")
        else:
            require(part in goal.known or part in bounds, "this relation is not known")
            require(weight > 0 or part.op in ("eq", "independent"), "an inequality has a negative weight")
    forms = ((-weight, part.form if isinstance(part, Information) else gap(part)) for weight, part in parts)
    rest = _total([(1, gap(goal.statement)), *forms])
    require(all(isinstance(key, Term) and value > 0 for key, value in rest.items()), "the parts do not add up")
    strict = ONE in rest or any(isinstance(part, Term) and part.op == "lt" for _, part in parts)
    require(goal.statement.op != "lt" or strict, "no part is positive")
    axioms = (UNIFORM_BOUND,) if any(part in bounds for _, part in parts) else ()
    return Reduction((), lambda: _explain_sum(goal.statement, parts, rest), axioms)


def _slack(relation: Term) -> Term:
    return -mutual_information(*relation.args) if relation.op == "independent" else difference(*relation.args)


def _explain_sum(statement: Term, parts: tuple[tuple[Fraction, Information | Term], ...], rest: Form) -> Prose:
    """What the givens make zero is named apart from the sum."""
    zeros = [part for _, part in parts if isinstance(part, Term) and part.op in ("eq", "independent")]
    pieces = [(w, p.term if isinstance(p, Information) else _slack(p)) for w, p in parts if p not in zeros]
    pieces += [(w, key) for key, w in rest.items() if isinstance(key, Term)]
    total = sum_of(piece if weight == 1 else Number(weight) * piece for weight, piece in pieces)
    known = all_of(*(eq(mutual_information(*z.args), 0) if z.op == "independent" else z for z in zeros))
    text = "As {1}, the chain rule gives {0}" if zeros else "The chain rule gives {0}"
    text += ", in which no term is negative." if pieces[1:] else ", which is not negative." if pieces else "."
    return Prose(text, eq(_slack(statement), total), known)


@old_rule(Linear, COPY)
def copy(goal: Linear, copied: Group, given: Group) -> Reduction:
    """Extend the joint law by copies that are tied to the rest only through the given variables."""
    require(copied | given <= goal.variables and not copied & given, "these variables cannot be copied")
    twins: dict[Term, Term] = {}
    for variable in _listed(copied).args:
        twins[variable] = fresh(repr(variable), variable.sort, *goal.variables, *twins.values())
    nothing, old, new = tuple_(), _listed(copied), tuple_(*twins.values())
    groups = (_listed(group) for group in subsets(copied | given) if group & copied)
    same_law = (eq(entropy(group, nothing), entropy(substitute(group, twins), nothing)) for group in groups)
    apart = independent(new, _listed(goal.variables - given), _listed(given))
    extended = replace(goal, known=(*goal.known, apart, *same_law), variables=goal.variables | set(new.args))
    text = "Draw {0} from the law of {1} given {2}, so that {3}."
    return Reduction((extended,), lambda: Prose(text, new, old, _listed(given), apart))


def subsets(group: Group) -> Iterator[Group]:
    members = _listed(group).args
    return (frozenset(chosen) for size in range(len(members) + 1) for chosen in combinations(members, size))


@old_rule(Claim, SHANNON, UNIFORM_BOUND)
def as_real_numbers(goal: Claim, informations: tuple[Information, ...]) -> Reduction:
    """Name each joint entropy and each size, and remember of them only these inequalities."""
    goal = expanded(goal)
    facts = [*(le(0, part.term) for part in informations), *map(size_bound, _listed(variables_in(*goal.parts)).args)]
    parts = (*goal.parts, *facts)
    names: dict[Group | Term, Term] = {}

    def name(key: Group | Term) -> Term:
        letter, sort = ("k", INTEGER) if isinstance(key, Term) else ("h", REAL)
        return names.setdefault(key, fresh(f"{letter}_{{{len(names) + 1}}}", sort, *parts))

    def linear(form: Form) -> Term:
        return sum_of(Number(weight) * name(key) for key, weight in form.items())

    values = {t: linear(_form(t)) for part in parts for t in walk(part) if t.op in INFORMATION}
    values |= {t: eq(linear(gap(t)), 0) for part in parts for t in walk(part) if t.op == "independent"}
    sizes = {t: name(t) for part in parts for t in walk(part) if t.op == "cardinality"}
    statement, *known = (substitute(part, values | sizes) for part in parts)
    real = [part for part in known if all(is_scalar(s.sort) for s in part.free)]
    shown = (eq(n, key if isinstance(key, Term) else entropy(_listed(key), tuple_())) for key, n in names.items())
    text = Prose("Write {0}. These numbers obey Shannon's inequalities.", all_of(*shown))
    return Reduction((Claim(statement).assuming(*real, *(ge(size, 1) for size in sizes.values())),), lambda: text)
