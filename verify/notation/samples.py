"""Givens about random variables of any law: their values, their laws, and how they depend on one another."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import combinations

from verify.language.claims import Independence, Prose
from verify.language.sorts import (
    INTEGER,
    OUTCOME,
    PROPOSITION,
    REAL,
    SIGMA_ALGEBRA,
    Function,
    Law,
    Letter,
    Matrix,
    Sort,
    Table,
    is_scalar,
)
from verify.language.terms import Symbol, Term, as_term, fresh, substitute, walk
from verify.notation import build, families, letters
from verify.notation.any_law import sigma_of
from verify.notation.declarations import listed
from verify.notation.parser import Parser
from verify.notation.scope import Span
from verify.notation.spaces import space
from verify.notation.subjects import Subject, Subjects, kind
from verify.operators import arithmetic, collections, logic
from verify.operators.any_law import OMEGA, almost_surely, has_law, is_random, mean, same_law
from verify.operators.entropies import has_masses, joined, stationary
from verify.operators.functions import call, for_each, in_range
from verify.operators.laws import FAMILIES, bare
from verify.operators.sigma_algebras import are_independent, independent_family, join_over, mean_given

Group = list[str]  # one name, or the parts of a pair such as (Xᵢ, Yᵢ)
IID = r"i\.? ?i\.? ?d\.?|independent(?:,| and) identically distributed"
_SIGNS = {"non-?negative": logic.ge, "positive": logic.gt}
_CENTRED = "cent(?:e?red)|mean[- ]zero|zero[- ]mean"
ADJECTIVES = "|".join((*_SIGNS, _CENTRED))
DEPENDENCE = rf"(?P<dependence>{IID}|(?:mutually |pairwise )?independent|identically distributed)"


@dataclass
class Samples(Subjects):
    variables: dict[str, str] = field(default_factory=dict)  # those of no stated values, each with its alphabet
    random: dict[str, Sort | None] = field(default_factory=dict)  # the others, with their values if those are stated
    laws: list[tuple[list[str], Parser]] = field(default_factory=list)
    independent: list[set[str]] = field(default_factory=list)  # the groups whose dependence is stated
    alike: list[list[str]] = field(default_factory=list)  # the groups of one law, which share an alphabet
    with_laws: list[str] = field(default_factory=list)  # the single variables that have named laws

    @property
    def with_stated_laws(self) -> list[str]:
        return [name for names, _ in self.laws for name in names]

    def is_random(self, name: str) -> bool:
        return name in self.variables or name in self.random

    def declare_random(self, p: Parser, names: list[str], values: Sort | None = None) -> None:
        """With no values, they are those of another declaration or of a law; and else real numbers."""
        self.scope.need_any_law()
        for name in names:
            if values is not None and self.random.get(name) not in (None, values):
                p.fail(f"{name} is declared twice, with different values. Keep one.", p.tokens[0])
            self.random[name] = values or self.random.get(name)
        if isinstance(values, Matrix):
            self.declare(p, [size for size in (values.rows, values.columns) if isinstance(size, str)], INTEGER)

    def declare_any_laws(self) -> None:
        """Give each random variable its sort, once all declarations are in."""
        scope = self.scope
        others = [*self.with_stated_laws, *(name for name in scope.hints.values if name not in scope.hints.families)]
        names = sorted(dict.fromkeys([*self.random, *self.variables, *others]), key=letters.subscript_of)
        for name in (name for name in names if name not in scope.definitions):
            whole = letters.without_subscript(name)
            name = whole if self.is_whole_object(whole) else name
            earlier = self.sort_of(name)
            if earlier == SIGMA_ALGEBRA or families.is_random(earlier):
                continue
            values = self.random.get(name) or scope.hints.values.get(name) or earlier
            if values is None and scope.hints.on_alphabets and name not in self.with_stated_laws:
                values = Letter(self._alphabet(name))
            self.set_sort(name, Function((OUTCOME,), REAL if values in (None, INTEGER) else values))

    def _alphabet(self, name: str) -> str:
        first = next((group[0] for group in self.alike if name in group), name)
        stated = self.variables.get(first, first)
        return families.family_named(self.scope, stated) or stated

    def has_law(self, name: str, p: Parser) -> list[Term]:
        def facts(x: Term) -> list[Term]:
            p.index = 0
            law = p.whole(p.expression)
            with p.placing(p.tokens[0]):
                return [self._law_fact(name, x, law, p), *_support(x, bare(law))]

        return self.for_every_member(name, facts)

    def _law_fact(self, name: str, x: Term, law: Term, p: Parser) -> Term:
        if is_random(law) and not isinstance(law.sort, Law):  # a copy of another variable
            return same_law(OMEGA, x, law)
        if is_random(law):
            p.fail("a law with a random parameter cannot be read here.", p.tokens[0], advice="Write the variable out.")
        if not isinstance(law.sort, Law | Table):
            p.fail("a law is needed here.", p.tokens[0], advice="Name one, or declare this as a distribution.")
        values = law.sort.value if isinstance(law.sort, Law) else Letter(law.sort.alphabets[0])
        is_open = name not in self.scope.hints.values and self.random.get(name) is None
        if is_open and not is_scalar(values) and values != x.sort:
            self.scope.reread_with_values(name, values)
        if isinstance(law.sort, Table):
            return has_masses(OMEGA, law, x)
        if x.op == "call" and all(arg == OMEGA or not arg.free for arg in x.args[1:]):
            self.with_laws.append(name)
        return has_law(OMEGA, law, x)

    def joint(self, group: Group) -> Subject:
        """A pair as one tuple."""
        parts = [self.subject(name) for name in group]
        return parts[0] if len(parts) == 1 else Subject(collections.tuple_(*(x.term for x in parts)), parts[0].ranges)

    def mutually_independent(self, groups: list[Group]) -> list[Term]:
        """The members of each family are independent, and each subject is independent of all before it."""
        self.independent.append({name for group in groups for name in group})
        facts, wholes = [], []
        for subject in map(self.joint, groups):
            known, own = sigma_of(subject.term), []
            for count in reversed(range(len(subject.ranges))):
                index, span = subject.ranges[count]
                within = in_range(index, span.high, span.low)
                own.append(Subject(known, subject.ranges[:count]).everywhere(independent_family(index, within, known)))
                known = join_over(index, within, known)
            facts += own[::-1]
            wholes.append(known)
        return facts + [are_independent(joined(*wholes[:i]), wholes[i]) for i in range(1, len(wholes))]

    def pairwise_independent(self, groups: list[Group]) -> list[Term]:
        self.independent.append({name for group in groups for name in group})
        subjects = list(map(self.joint, groups))
        facts = []
        for subject in (subject for subject in subjects if subject.ranges):
            other = _another(subject)
            same = logic.all_of(*(logic.eq(i, j) for (i, _), (j, _) in zip(subject.ranges, other.ranges, strict=True)))
            apart = logic.ne(*same.args) if same.op == "eq" else logic.not_(same)
            facts.append(subject.everywhere(other.everywhere(logic.implies(apart, _independent(subject, other)))))
        for first, second in combinations(subjects, 2):
            other = _another(second, *(index for index, _ in first.ranges))
            facts.append(first.everywhere(other.everywhere(_independent(first, other))))
        return facts

    def identically_distributed(self, groups: list[Group]) -> list[Term]:
        subjects = list(map(self.joint, groups))
        first = substitute(subjects[0].term, {index: span.low for index, span in subjects[0].ranges})
        return [subject.everywhere(_same_law(subject.term, first)) for subject in subjects if subject.term != first]

    def presumed_independence(self, hypotheses: list[Term]) -> Iterator[tuple[Term, Prose]]:
        """Separate variables with named laws are presumed independent, unless a given is about their joint law."""
        variables = {name: self.subject(name).term for name in self.with_laws}
        joint = (part for hypothesis in hypotheses for part in walk(hypothesis) if part.op in _JOINT)
        together = [{x for x in variables.values() if x in walk(part)} for part in joint]
        tied = {x for group in together if len(group) > 1 for x in group}
        tied |= {x for x in variables.values() for h in hypotheses if h.op != "has_law" and _is_of_a_family(x, h)}
        free = [name for name, x in variables.items() if x not in tied]
        if len(free) > 1:
            fact = logic.all_of(*self.mutually_independent([[name] for name in free]))
            yield fact, Independence("{0} are independent", listed(map(Symbol, free)))


_JOINT = ("average", "covariance_of", "variance_of", "are_independent", "forall", "almost_surely", "has_law")


def _is_of_a_family(x: Term, given: Term) -> bool:
    """Whether x is a member such as X₁, and the given is about the general member too."""
    others = (part for part in walk(given) if part.op == "call" and part.args[:1] == x.args[:1] and len(part.args) > 2)
    return any(part.args[1].free for part in others)


def _support(x: Term, law: Term) -> list[Term]:
    """Where a named law lies. Like any given that holds almost surely, this is then taken at every outcome."""
    family = FAMILIES.get(law.op)
    if family is None:
        return []
    low, high = map(as_term, family.support(*law.args))
    atoms = [logic.any_of(*(logic.eq(x, atom) for atom in family.atoms))] if family.atoms else []
    return [*arithmetic.between(low, x, high), *atoms]


def _another(subject: Subject, *avoiding: Term) -> Subject:
    """The same general member, with other letters for its indices."""
    names: dict[Symbol, Symbol] = {}
    for index, span in subject.ranges:
        names[index] = fresh("j", INTEGER, subject.term, *span, *avoiding, *names.values())
    return Subject(substitute(subject.term, names), [(names[index], span) for index, span in subject.ranges])


def _independent(first: Subject, second: Subject) -> Term:
    return are_independent(sigma_of(first.term), sigma_of(second.term))


def _same_law(x: Term, y: Term) -> Term:
    if x.sort == PROPOSITION:
        return same_law(OMEGA, logic.indicator(x), logic.indicator(y))
    if x.op != "tuple":
        return same_law(OMEGA, x, y)
    if all(is_scalar(part.sort) for part in x.args):
        return same_law(OMEGA, build.operand(x), build.operand(y))
    g = fresh("g", Function(tuple(part.sort for part in x.args)), x, y)
    point = [Symbol(f"x_{{{k + 1}}}", part.sort) for k, part in enumerate(x.args)]
    is_test = logic.le(0, call(g, *point))
    for coordinate in reversed(point):
        is_test = logic.forall(coordinate, is_test)
    return logic.forall(g, logic.implies(is_test, logic.eq(mean(call(g, *x.args)), mean(call(g, *y.args)))))


def read_groups(p: Parser) -> list[Group]:
    groups: list[Group] = []
    while not groups or p.take(","):
        if p.at("("):
            with p.brackets():
                groups.append(p.names())
        else:
            groups += ([name] for name in p.names_after(groups[-1][-1] if groups else ""))
    return groups


def need_several(givens: Samples, groups: list[Group]) -> None:
    """To call Xᵢ alone independent is to speak of a family."""
    for name in groups[0] if len(groups) == 1 else ():
        if families.index_letters(name) and not givens.is_whole_object(letters.without_subscript(name)):
            givens.scope.need_family(letters.without_subscript(name), len(families.index_letters(name)))


@kind(
    rf"(?:{DEPENDENCE},? ?)?(?P<adjectives>(?:(?:{ADJECTIVES}),? ?)*)"
    r"(?:(?P<real>real(?:-valued)? )?(?:random (?P<shape>variable|vector|matrix|matrice)|"
    r"(?P<other>event|(?:sigma|\\sigma|σ)[- ]?(?:algebra|field)))s?(?: (?:in|on) (?P<space>(?!\\?\{).+?))?)?"
)
def _random_objects(givens: Samples, p: Parser, words: re.Match[str]) -> bool:
    scope, dependence = givens.scope, (words["dependence"] or "").lower()
    shape, other = (words["shape"] or "").lower(), (words["other"] or "").lower()
    if not (dependence or shape or other):
        return False
    groups = p.whole(lambda: read_groups(p))
    names = [name for group in groups for name in group]
    if dependence:
        need_several(givens, groups)
    is_finite_event = other == "event" and (words["space"] or not _speaks_of_chances(givens))
    is_real = bool(words["real"] or words["adjectives"])
    is_plain = not is_real and shape in ("", "variable") and not other and len(names) == len(groups)
    if is_finite_event or (is_plain and dependence in ("", "independent") and not scope.hints.any_law):
        return False
    scope.need_any_law()
    if other:
        givens.declare(p, names, Function((OUTCOME,), PROPOSITION) if other == "event" else SIGMA_ALGEBRA)
    elif shape == "variable" and not is_real and not words["space"]:
        givens.variables |= {name: givens.variables.get(name, name) for name in names}
    else:
        givens.declare_random(p, names, _values(givens, p, words) if shape else None)
    if words["adjectives"]:
        givens.state_of_each(names, lambda x: _as_described(x, words["adjectives"].lower()))
    if dependence and "independent" not in dependence and len(groups) == len(names):  # one law, so one alphabet
        givens.alike.append(names)
    if dependence.startswith("pairwise"):
        givens.pending.append(lambda: givens.pairwise_independent(groups))
    elif dependence and not dependence.startswith("identically"):
        givens.pending.append(lambda: givens.mutually_independent(groups))
    if re.fullmatch(rf"{IID}|identically distributed", dependence):
        givens.pending.append(lambda: givens.identically_distributed(groups))
    return True


def _as_described(x: Term, adjectives: str) -> list[Term]:
    signs = [order(x, 0) for word, order in _SIGNS.items() if re.search(word, adjectives)]
    return [*signs, build.relation("eq", mean(x), arithmetic.ZERO)] if re.search(_CENTRED, adjectives) else signs


def _speaks_of_chances(givens: Samples) -> bool:
    """Events are those of the one underlying space, unless a distribution on an alphabet is there to measure them."""
    if givens.scope.hints.any_law and not re.search("distribution|pmf", givens.text):
        return True
    has_chance = not {r"\mathbb{P}", r"\mathbb{E}", "P", "E"}.isdisjoint(givens.scope.usage.signs)
    return has_chance and not re.search(r"distribution|pmf|measure|\\mathcal|channel", givens.text)


def _values(givens: Samples, p: Parser, words: re.Match[str]) -> Sort:
    shape = words["shape"].lower()
    if words["space"] is None:
        if shape != "variable":
            p.fail(rf"say where this takes its values, as in random {shape} in \mathbb{{R}}^d.", p.tokens[0])
        return REAL
    where = givens.parser(words["space"])
    found = where.whole(lambda: space(where))
    if found is None or found[1] is not None or found[0] == INTEGER:
        advice = "State any bounds on them as another given."
        where.fail(r"the values lie in \mathbb{R}, \mathbb{R}^d or an alphabet here.", where.tokens[0], advice=advice)
    if isinstance(found[0], Letter):
        givens.scope.need_alphabets()
    return found[0]


@kind(r"martingale differences?(?: sequence)?")
def _martingale_differences(givens: Samples, p: Parser, _words: re.Match[str]) -> bool:
    """E[Xᵢ | Xⁱ⁻¹] = 0."""
    name = _one_family(givens, p)

    def facts() -> list[Term]:
        subject, i, span = _sequence(givens, p, name)
        j = fresh("j", INTEGER, subject.term, *span)
        past = join_over(j, in_range(j, i - 1, span.low), sigma_of(substitute(subject.term, {i: j})))
        is_fair = build.relation("eq", mean_given(OMEGA, past, OMEGA, subject.term), arithmetic.ZERO)
        return [*map(subject.everywhere, (arithmetic.is_finite(mean(subject.term)), almost_surely(OMEGA, is_fair)))]

    givens.pending.append(facts)
    return True


@kind("stationary")
def _stationary(givens: Samples, p: Parser, _words: re.Match[str]) -> bool:
    name = _one_family(givens, p)

    def facts() -> list[Term]:
        subject, i, span = _sequence(givens, p, name)
        if span.low != arithmetic.ONE:
            p.fail("a stationary family is counted from 1 here.", p.tokens[0])
        if span.high != arithmetic.INFINITY:
            return [stationary(collections.tuple_(i, OMEGA), span.high, subject.term)]
        n = fresh("m", INTEGER, subject.term)
        return [for_each(n, span.high, stationary(collections.tuple_(i, OMEGA), n, subject.term))]

    givens.pending.append(facts)
    return True


def _one_family(givens: Samples, p: Parser) -> str:
    name = p.whole(p.name)
    need_several(givens, [[name]])
    givens.declare_random(p, [name])
    return name


def _sequence(givens: Samples, p: Parser, name: str) -> tuple[Subject, Symbol, Span]:
    subject = givens.subject(name)
    if len(subject.ranges) != 1:
        p.fail(r"this is said of one family, as in X_1, \dots, X_n.", p.tokens[0])
    return subject, *subject.ranges[0]
