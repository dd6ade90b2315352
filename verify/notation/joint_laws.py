"""What the densities of a claim are, once all of it is read.

Let B be the variables that a sum, an integral or a mean runs over. A head such as p has one unknown positive function
F_T of T ∪ B for each set T of other variables. Its marginal on S is F_{S∖B} totalled over B∖S, and normalised if
S ⊆ B; a conditional is a ratio of marginals. Every positive joint law is of this form, so Bayes' rule, the chain rule
and marginalisation hold with no hypothesis, and nothing false does.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property, partial, reduce
from typing import NamedTuple

from verify.language.claims import Prose
from verify.language.sorts import INTEGER, REAL, Function, Kind, Law, Letter, Matrix, Sort, Table
from verify.language.terms import Symbol, Term, apply, fresh, rebuild, substitute, walk
from verify.notation import letters, sets
from verify.notation.declarations import listed
from verify.notation.densities import (
    PLACEHOLDER,
    Density,
    Slot,
    density_in,
    has_placeholders,
    is_parameter,
    of_slots,
    variable_of,
)
from verify.notation.linear import linear
from verify.notation.whole import Whole, name_of
from verify.operators import arithmetic, calculus, collections, elementary, laws, logic, tables
from verify.operators.arithmetic import INFINITY, ONE, ZERO
from verify.operators.densities import over_space
from verify.operators.entrywise import mapped
from verify.operators.functions import SLOT, call

TOTALS = ("sum", "sum_over", "integral", "volume_integral")
_ANY_RANGE = PLACEHOLDER + " range"
_MARKS = re.compile(r"'+$|\^\{.*\}|_\{[a-z]\}|_\{old\}")
_PROPORTIONS = (r"\theta", r"\pi", r"\mu", "p", "q")


def over_all(x: Symbol, body: Term) -> Term:
    """The sum or the integral over all values of a variable, whichever the claim has for it."""
    return laws.average(x, Symbol(_ANY_RANGE, Law(x.sort)), body)


def with_joint_laws(whole: Whole) -> Whole:
    if not any(map(has_placeholders, whole.parts)):
        return whole
    joint_laws = _JointLaws(whole)
    resolved = joint_laws.resolved
    if not whole.scope.habits:
        whole.scope.supposed |= (totals := dict.fromkeys(joint_laws.totals()))
        whole.scope.customary.update(totals)
    return replace(whole, terms=list(map(resolved, whole.terms)), hypotheses=list(map(resolved, whole.hypotheses)))


def is_open(term: Term) -> bool:
    return term.op == "average" and repr(term.args[1]) == _ANY_RANGE


def factors_of(term: Term) -> list[Term]:
    if term.op == "entry":
        return factors_of(term.args[0])
    inside = term.args if term.op in ("mul", "neg") else term.args[-1:] if term.op in TOTALS else ()
    return [factor for arg in inside for factor in factors_of(arg)] or [term]


def runs_through(binder: Term, slot: Slot) -> bool:
    """Whether a variable's value is the bound symbol, or the member of a set or of a list that a sum has reached.

    A family is such a list only where the sum is weighted with its masses: Σₖ p(x | Cₖ) p(Cₖ), but not Σₙ log p(xₙ).
    """
    value, index = slot.value, binder.args[0]
    if value.op != "call" or value.args[-1] != index or binder.op != "sum":
        return value == index
    weights = filter(None, map(density_in, factors_of(binder.args[-1])))
    is_of_a_set = any(x.name.startswith("|") for x in binder.args[2].free)
    is_of_a_set &= repr(value.args[0]).endswith(f"_{{{SLOT}}}")
    is_of_a_set &= letters.letter_of(repr(value.args[0])) != letters.letter_of(slot.variable)
    return is_of_a_set or (len(value.args) == 2 and any(slot in density.outcome for density in weights))


def is_whole_range(binder: Term, variable: str) -> bool:
    """Whether a sum or an integral looks to be over all values, and not a probability such as ∫₀ᵗ or Σ_{x ∈ A}."""
    if binder.op not in ("sum", "integral"):
        return True
    _, low, high, _ = binder.args
    if binder.op == "integral":
        return low in (-INFINITY, ZERO) and (high == INFINITY or (high == ONE and variable in _PROPORTIONS))
    if repr(high).startswith("|") and isinstance(high, Symbol):
        return not sets.is_a_part(repr(high).strip("|"), variable)
    return low in (-INFINITY, ZERO, ONE) and high.op not in ("add", "mul") and repr(high) not in "xyzkt"


def variable_keys(found: Sequence[Density]) -> dict[str, str]:
    """x′, xᵢ and θ^{old} are other values of x and θ, unless one density has two of them."""
    groups = [{slot.variable for slot in density.slots} for density in found]
    plain = {name: _MARKS.sub("", name) for group in groups for name in group}
    apart = {plain[a] for group in groups for a in group for b in group if a != b and plain[a] == plain[b]}
    return {name: name if key in apart else key for name, key in plain.items()}


class _Independence(NamedTuple):
    head: str
    first: set[str]
    second: set[str]
    known: set[str]


class _Range(NamedTuple):
    binder: Term
    value: Term  # of the variable, in terms of the bound symbol

    def total(self, x: Term, body: Term) -> Term:
        if isinstance(body.sort, Matrix) and self.binder.op != "sum":
            return mapped(partial(self.total, x), body)
        if is_open(self.binder):
            return over_space(x, body)
        bound = self.binder.args[0]
        own = fresh(repr(x if self.value == bound else bound), bound.sort, *(y for y in body.free if y != x))
        body = substitute(body, {x: substitute(self.value, {bound: own})})
        return apply(self.binder.op, own, *self.binder.args[1:-1], body)


class _JointLaws:
    def __init__(self, whole: Whole) -> None:
        self.whole, self.scope = whole, whole.scope
        self.found = list(filter(None, map(density_in, whole.subterms)))
        self.keys = variable_keys(self.found)
        self.ranges: dict[str, _Range] = {}  # of each variable of B
        self.summed: dict[str, set[str]] = {}  # B, for each head
        self.functions: dict[tuple[str, tuple[str, ...], tuple[Sort, ...]], Symbol] = {}
        self.alphabets: dict[str, set[str]] = {}  # of each head's variables, if the sums are over alphabets
        self.at_values: dict[tuple[str, frozenset[Slot], Sort], Symbol] = {}
        for head, slot in ((density.head, slot) for density in self.found for slot in density.slots):
            if _is_a_letter(slot):
                self.alphabets.setdefault(head, set()).add(tables.alphabet_of(slot.value))
        for binder in sorted(whole.subterms, key=is_open):
            if is_open(binder) or binder.op in TOTALS:
                self._note(binder)
        self._note_binary_variables()
        for key, whole_range in self.ranges.items():
            self._tell_range(key, whole_range.binder)
        self._tell_shared_laws()
        self.silent = self._silent_parameters()
        self.independences = [*self._stated_independences(), *self._parameters_left_out()]

    def _variables(self, binder: Term) -> Iterator[tuple[str, Slot]]:
        for density in filter(None, map(density_in, walk(binder))):
            for slot in density.slots:
                if runs_through(binder, slot) and (slot in density.outcome or not is_open(binder)):
                    yield density.head, Slot(self.keys[slot.variable], slot.value)

    def _note(self, binder: Term) -> None:
        """Of several ranges of one variable, that which starts first is all of it."""
        for head, (key, value) in self._variables(binder):
            is_whole = is_whole_range(binder, key) and all(x.free <= self.whole.free for x in binder.args[1:-1])
            known = self.ranges.get(key)
            is_wider = known is not None and known.binder.op == binder.op and _start(binder) < _start(known.binder)
            if binder.op == "integral" and (not is_whole or binder.args[1] == -INFINITY):
                self.ranges[key] = _Range(over_space(value, ONE), value)
            elif not is_whole:
                continue
            elif known is None or is_wider:
                self.ranges[key] = _Range(binder, value)
            self.summed.setdefault(head, set()).add(key)

    def _tell_range(self, variable: str, binder: Term) -> None:
        if binder.op not in ("sum", "integral") or binder.args[1] == -INFINITY:
            return
        if any(x.name.startswith("|") for x in binder.args[2].free):
            self.scope.presumed.update(dict.fromkeys(sets.holds_all(variable, binder.args[2])))
            return
        if binder.args[2] != INFINITY and not self.scope.habits:
            advice = "Declare the distribution and its alphabet."
            self.whole.refuse(variable, f"it is not clear whether {variable} has other values too.", advice=advice)
        sentence = Prose("{0} has no values but those from {1} to {2}", Symbol(variable), *binder.args[1:3])
        self.scope.presumed[sentence] = None

    def _tell_shared_laws(self) -> None:
        """In p(xᵢ) and p(xⱼ), and in P(X = a) and P(X′ = a), two variables are given one law."""
        for key in dict.fromkeys(self.keys.values()):
            slots = [slot for density in self.found for slot in density.slots if self.keys[slot.variable] == key]
            named = sorted({slot.variable for slot in slots})
            are_members = sum(bool(letters.subscript_of(name)) for name in named) > 1
            share_a_value = len({slot.value for slot in slots}) < len(set(slots))
            if (are_members or share_a_value) and not is_parameter(slots[0]):
                self.scope.presumed[Prose("{0} have one law", collections.series(*map(Symbol, named)))] = None

    def _note_binary_variables(self) -> None:
        """One that is seen at 0 and at 1, and at no other numeral, has no other value."""
        slots = [(density.head, slot) for density in self.found for slot in density.slots]
        for head, key in {(head, self.keys[slot.variable]) for head, slot in slots}:
            seen = {x.value for _, x in slots if self.keys[x.variable] == key and not x.value.free}
            if seen == {ZERO, ONE} and self.scope.habits:
                self.ranges.setdefault(key, _Range(calculus.sum_(k := Symbol("k", INTEGER), 0, 1, 0), k))
                self.summed.setdefault(head, set()).add(key)

    def resolved(self, term: Term) -> Term:
        if not has_placeholders(term):
            return term
        if is_open(term):
            x, _, body = term.args
            stated = (self.ranges[slot.variable] for _, slot in self._variables(term))
            return next(stated, _Range(term, x)).total(x, self.resolved(body))
        term = rebuild(term, (arg if isinstance(arg, Symbol) else self.resolved(arg) for arg in term.args))
        if term.op != "call" or (density := density_in(term)) is None:
            return term
        slots = [Slot(self.keys[name], value) for name, value in density.slots]
        outcome, given = slots[: len(density.outcome)], slots[len(density.outcome) :]
        if density.head in ("p", "f") and (named := self._of_a_named_law(outcome, given)) is not None:
            return named
        self.scope.implied[Prose("{0} is any positive joint density or mass function", Symbol(density.head))] = None
        given = [slot for slot in given if slot.variable not in self.silent]
        if self.alphabets.get(density.head) and not self.independences and all(map(_is_a_letter, outcome)):
            return self._on_alphabets(density.head, outcome, given)
        joint = self._marginal(density.head, [*outcome, *given])
        return joint / self._marginal(density.head, given) if given else joint

    def totals(self) -> Iterator[Term]:
        """What it means to be a density, for each total of one that the claim has."""
        for total in (term for term in self.whole.subterms if term.op in TOTALS and term.free <= self.whole.free):
            density = density_in(total.args[-1])
            summed = [slot for slot in density.slots if total.args[0] in slot.value.free] if density else []
            if density and len(summed) == 1 and summed[0] in density.outcome and summed[0].value == total.args[0]:
                whole_range = self.ranges.get(self.keys[summed[0].variable])
                if whole_range is not None and whole_range.binder.args[1:-1] == total.args[1:-1]:
                    rest = [slot for slot in density.outcome if slot not in summed]
                    marginal = of_slots(density.head, rest, density.given) if rest else ONE
                    fact = logic.eq(self.resolved(total), self.resolved(marginal))
                    yield from [fact] * any(is_log_density(x.name) for x in fact.args[0].free)

    def _of_a_named_law(self, outcome: list[Slot], given: list[Slot]) -> Term | None:
        stated = [(name_of(draw), draw.args[1]) for draw in self.scope.draws.values()]
        facts = (t for h in self.whole.hypotheses for t in walk(h) if t.op == "has_law" and t.args[2].op == "call")
        stated += [(repr(fact.args[2].args[0]), fact.args[1]) for fact in facts]
        for name, law in stated if len(outcome) == 1 else ():
            own = {variable_of(x.name): x for x in law.free}
            is_its_own = variable_of(name) == outcome[0].variable and all(x.variable in own for x in given)
            if is_its_own and laws.bare(law).op in laws.FAMILIES:
                law, x = substitute(law, {own[x.variable]: _unsquared(x) for x in given}), outcome[0].value
                within = laws.in_support(laws.bare(law), x)
                if x in self.whole.free or not within:
                    self.scope.supposed |= dict.fromkeys(within)
                    return laws.density(law, x)
                return logic.cases(laws.density(law, x), logic.all_of(*within), 0, logic.TRUE)
        return None

    def _marginal(self, head: str, slots: Sequence[Slot]) -> Term:
        if not slots:
            return ONE
        if (product := self._of_independent_members(head, slots)) is not None:
            return product
        if (parts := self._independent_parts(head, slots)) is not None:
            first, second, common = (self._marginal(head, part) for part in parts)
            return first * second / common if parts[2] else first * second
        if self.alphabets:
            fixed, lettered = ([slot for slot in slots if _is_a_letter(slot) == own] for own in (False, True))
            weight = [elementary.exp(self._named(r"\mathrm{w}", head, fixed, REAL))] if fixed else []
            return arithmetic.product_of(weight + ([self._on_alphabets(head, lettered, fixed)] if lettered else []))
        summed, others = self.summed.get(head, set()), _merged(slots)
        values = {slot.variable: slot.value for slot in slots if slot.variable in summed}
        others = [slot for slot in others if slot.variable not in summed]
        point: dict[str, Term] = {}
        for key in sorted(summed):
            taken = (*(slot.value for slot in slots), *point.values(), *self.whole.free)
            point[key] = fresh(letters.letter_of(key), self.ranges[key].value.sort, *taken)

        def totalled(known: dict[str, Term]) -> Term:
            body = self._unknown(head, [*others, *map(Slot, point, (point | known).values())])
            return reduce(lambda body, key: self.ranges[key].total(point[key], body), hidden(known), body)

        def hidden(known: dict[str, Term]) -> list[str]:
            return [key for key in reversed(point) if key not in known]

        if not others:
            return totalled(values) / totalled({})
        if len(slots) == 1 and slots[0].value.op == "tuple" and len(set(slots[0].value.args)) == 2:  # it may be empty
            return logic.cases(totalled(values), logic.le(*slots[0].value.args), 1, logic.TRUE)
        return totalled(values)

    def _on_alphabets(self, head: str, outcome: list[Slot], given: list[Slot]) -> Term:
        """There is one table for each choice of the values that are no letters."""
        sort = Table(tuple(sorted(self.alphabets[head])), Kind.POSITIVE_DISTRIBUTION)
        law = self._named(head, head, [slot for slot in given if not _is_a_letter(slot)], sort)
        point, known = ([slot.value for slot in group if _is_a_letter(slot)] for group in (outcome, given))
        if known:
            return tables.conditional(law, collections.tuple_(*point), collections.tuple_(*known))
        if len(point) < len(sort.alphabets):
            return tables.marginal(law, *point)
        return tables.at(law, *sorted(point, key=tables.alphabet_of))

    def _named(self, letter: str, head: str, fixed: list[Slot], sort: Sort) -> Symbol:
        """The law of the letters at some values of the other variables, or the log-weight of those values."""
        key = (head, frozenset(fixed), sort)
        if key not in self.at_values:
            name = f"{letter}_{{{len(self.at_values) + 1}}}" if fixed else letter
            self.at_values[key] = Symbol(name, sort)
            self.scope.functions[name] = None
        return self.at_values[key]

    def _of_independent_members(self, head: str, slots: Sequence[Slot]) -> Term | None:
        """p(x₁, …, xₙ | θ) = ∏ p(xᵢ | θ), if the givens say that the family is independent."""
        stated = (part for h in self.whole.hypotheses for part in walk(h) if part.op == "independent_family")
        families = {f"{variable_of(x.name)}:" for fact in stated for x in fact.args[2].free}
        run, *others = sorted(slots, key=lambda slot: slot.variable not in families)
        if run.variable not in families or len(set(run.value.args)) == 1 or not all(map(is_parameter, others)):
            return None
        i, prior = fresh("i", INTEGER, *(slot.value for slot in slots)), self._marginal(head, others)
        one = self._marginal(head, [Slot(run.variable, collections.tuple_(i, i)), *others])
        return prior * calculus.product(i, *run.value.args, one / prior)

    def _stated_independences(self) -> Iterator[_Independence]:
        for fact in (
            h for h in self.whole.hypotheses if h.op in ("independent", "are_independent", "independent_given")
        ):
            first, second, *known = ({variable_of(x.name) for x in part.free} for part in fact.args)
            yield _Independence("p", first, second, set().union(*known))

    def _silent_parameters(self) -> set[str]:
        """In a document, those that have one value throughout say nothing, unless they tell two densities apart."""
        bound = {x for _, x in self.whole.binders()}
        values: dict[str, set[Term]] = {}
        for slot in (slot for density in self.found for slot in density.slots if is_parameter(slot)):
            values.setdefault(self.keys[slot.variable], set()).add(slot.value)
        outcomes = {key for _, outcome, _ in self.shapes for key in outcome}
        silent = {key for key, (first, *others) in values.items() if not (others or first.free & bound)} - outcomes
        are_apart = len({(head, outcome, given - silent) for head, outcome, given in self.shapes}) == len(self.shapes)
        if not (are_apart and self.scope.habits):
            return set()
        for key in sorted(silent):
            for head in sorted({head for head, _, given in self.shapes if key in given}):
                if any(own == head and key not in given for own, _, given in self.shapes):
                    self.scope.presumed[Prose("{0} is taken at {1} throughout", Symbol(head), Symbol(key))] = None
        return silent

    @cached_property
    def shapes(self) -> set[tuple[str, frozenset[str], frozenset[str]]]:
        def keys(slots: list[Slot]) -> frozenset[str]:
            return frozenset(self.keys[slot.variable] for slot in slots)

        return {(density.head, keys(density.outcome), keys(density.given)) for density in self.found}

    def _parameters_left_out(self) -> Iterator[_Independence]:
        """A document that has p_θ(x | z) and p(z), and no p_θ(z), means that the law of z has no parameter."""
        shapes = self.shapes
        for head, outcome, given in sorted(shapes, key=repr) if self.scope.habits else ():
            for other in (its for own, _, its in shapes if own == head and its > outcome | given):
                left_out = other - outcome - given
                if (
                    all(is_parameter(Slot(x, ONE)) for x in left_out)
                    and (head, outcome, given | left_out) not in shapes
                ):
                    named = (listed(map(Symbol, sorted(group))) for group in (outcome, left_out))
                    if not left_out <= self.silent:
                        self.scope.presumed[Prose("the law of {0} does not depend on {1}", *named)] = None
                    yield _Independence(head, set(outcome), set(left_out), set(given))

    def _independent_parts(self, head: str, slots: Sequence[Slot]) -> tuple[list[Slot], list[Slot], list[Slot]] | None:
        """p(x, y, z) = p(x, z) p(y, z) / p(z), if X and Y are independent given Z."""
        present = {slot.variable for slot in slots}
        for _, first, second, known in (fact for fact in self.independences if fact.head == head):
            if present & first and present & second and known <= present <= first | second | known:
                a, b, c = ([x for x in slots if x.variable in part | known] for part in (first, second, known))
                return a, b, c
        return None

    def _unknown(self, head: str, slots: list[Slot]) -> Term:
        """The exponential of any function, which is positive with no hypothesis."""
        slots = sorted(slots, key=lambda slot: slot.variable)
        values = [x for _, value in slots for x in (value.args if value.op == "tuple" else (value,))]
        sorts = tuple(REAL if x.sort == INTEGER else x.sort for x in values)
        key = (head, tuple(slot.variable for slot in slots), sorts)
        if key not in self.functions:
            f = self.functions[key] = Symbol(rf"\mathrm{{w}}_{{{len(self.functions) + 1}}}", Function(sorts))
            named = collections.series(*(Symbol(slot.variable.rstrip(":")) for slot in slots))
            self.scope.functions[f.name] = None
            self.scope.explain(Prose("{0} is the log-weight that {1} gives to {2}", f, Symbol(head), named), f)
        return elementary.exp(call(self.functions[key], *values))


def _merged(slots: Sequence[Slot]) -> list[Slot]:
    """With x_{1:t-1} and x_t as x_{1:t}, and the runs of one sequence in order."""
    merged = sorted(slots, key=lambda slot: (slot.variable, [_place(x) for x in slot.value.args[:1] if _is_run(slot)]))
    for first in filter(_is_run, merged):
        base, offset = _place(first.value.args[1])
        for second in (slot for slot in merged if slot.variable == first.variable and slot is not first):
            if _place(second.value.args[0]) == (base, offset + 1):
                joined = Slot(first.variable, collections.tuple_(first.value.args[0], second.value.args[1]))
                return _merged([joined, *(slot for slot in merged if slot is not first and slot is not second)])
    return merged


def _unsquared(slot: Slot) -> Term:
    """The σ of f(x; μ, σ²)."""
    is_square = slot.value.op == "pow" and repr(slot.value.args[0]) == slot.variable
    return slot.value.args[0] if is_square else slot.value


def _start(binder: Term) -> int:
    """The rank of its lower end among -∞, 0 and 1."""
    ends = (-INFINITY, ZERO, ONE)
    return ends.index(binder.args[1]) if binder.args[1] in ends else len(ends)


def _is_a_letter(slot: Slot) -> bool:
    return isinstance(slot.value.sort, Letter)


def _is_run(slot: Slot) -> bool:
    return slot.variable.endswith(":")


def _place(index: Term) -> tuple[list[str], int]:
    """An index as its letters and an offset."""
    form = linear(index)
    if form is None:
        return [repr(index)], 0
    return sorted(f"{x!r} {factor}" for x, factor in form.items() if x != ONE), form.get(ONE, 0)


def is_log_density(name: str) -> bool:
    """Whether this is one of the functions that unknown densities are made of."""
    return name.startswith(r"\mathrm{w}_")
