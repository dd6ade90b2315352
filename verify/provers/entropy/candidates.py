"""Which informations to offer the LP. There are about n²2ⁿ elemental ones, so small families are tried first."""

from collections.abc import Iterable, Iterator
from itertools import combinations

from verify.kernel.shannon import Group, gap, subsets, variables_in
from verify.language.terms import walk
from verify.provers.entropy.problems import Information, Problem, size_bound

_FEW_VARIABLES = 6
_MOST_VARIABLES = 12
_MOST_GROUPS = 150


def families(goal: Problem) -> Iterator[list[Information]]:
    """Families of growing size. The last one, up to twelve variables, generates every Shannon inequality."""
    groups = _groups(key for relation in (goal.statement, *goal.known) for key in gap(relation))
    sized = (v for v in goal.variables if size_bound(v).args[1] in gap(goal.statement))
    stated = variables_in(goal.statement).union(sized)
    if len(goal.variables) > _FEW_VARIABLES >= len(stated):
        yield [*elemental(stated), *_inherited(goal, stated)]
    if len(goal.variables) > _FEW_VARIABLES:
        yield from (_along(order, groups) for order in _orders(goal))
    for _ in range(1 + (len(goal.variables) > _FEW_VARIABLES)):
        if len(groups) <= _MOST_GROUPS:
            yield (family := _between(groups))
            groups = _groups(key for information in family for key in information.form)
    if len(goal.variables) <= _MOST_VARIABLES:
        yield elemental(goal.variables)


def elemental(variables: Group) -> list[Information]:
    singles = _groups(frozenset({variable}) for variable in variables)
    pairs = [Information(a, b, given) for a, b in combinations(singles, 2) for given in subsets(variables - a - b)]
    return [*(Information(a, a, variables - a) for a in singles), *pairs]


def _groups(keys: Iterable[object]) -> list[Group]:
    """The distinct groups among the keys, in an order that does not depend on hashes."""
    groups = {key for key in keys if isinstance(key, frozenset)}
    return sorted(groups, key=lambda group: (len(group), sorted(map(repr, group))))


def _between(groups: list[Group]) -> list[Information]:
    """Submodularity and monotonicity for each pair of groups."""
    family = [Information(group, group, frozenset()) for group in groups]
    for a, b in combinations(groups, 2):
        if a - b:
            family += [Information(a - b, b - a, a & b), Information(a - b, a - b, b)]
        family.append(Information(b - a, b - a, a))
    return list(dict.fromkeys(family))


def _independences(goal: Problem) -> list[Information]:
    """The informations that are known to vanish, whether written as independence or as I(A; B | C) = 0."""
    found = []
    for relation in goal.known:
        form = gap(relation)
        for term in walk(relation):
            if term.op in ("independent", "mutual_information"):
                information = Information(*(frozenset(group.args) for group in term.args))
                if form == {group: -weight for group, weight in information.form.items()}:
                    found.append(information)
    return found


def _orders(goal: Problem) -> list[list[Group]]:
    """As the hypotheses bring the variables in; by name; and by name after those that are in every entropy."""
    met = [v for a, b, c in _independences(goal) for group in (a, c, b) for v in sorted(group, key=repr)]
    named, groups = sorted(goal.variables, key=repr), _groups(gap(goal.statement))
    everywhere = [v for v in named if all(v in group for group in groups)]
    orders = dict.fromkeys(tuple(dict.fromkeys([*first, *named])) for first in (met, [], everywhere))
    return [[frozenset({variable}) for variable in order] for order in orders]


def _along(order: list[Group], groups: list[Group]) -> list[Information]:
    """The chain rule on every group in one order, and "conditioning reduces entropy" among the terms it gives."""
    family: list[Information] = []
    past: Group = frozenset()
    for single in order:
        pasts = _groups([frozenset(), past, *(group & past for group in groups if single <= group)])
        family += [Information(single, single, given) for given in pasts]
        family += [Information(single, b - a, a) for a, b in combinations(pasts, 2) if a < b]
        past |= single
    return family


def _inherited(goal: Problem, stated: Group) -> Iterator[Information]:
    """What it takes to derive each independence among the statement's variables from those that are known."""
    known = _independences(goal)
    known += [Information(b, a, c) for a, b, c in known]
    failed: set[Information] = set()
    for information in elemental(stated):
        yield from _vanishing(information, known, failed) or ()


def _vanishing(wanted: Information, known: list[Information], failed: set[Information]) -> list[Information] | None:
    """Informations that, added to the wanted one, give a sum of those known to be zero."""
    if not wanted.first or not wanted.second:
        return []
    if wanted.first & wanted.second or wanted in failed:
        return None
    failed.add(wanted)
    for a, b, c in (wanted, Information(wanted.second, wanted.first, wanted.given)):
        for past, new, parents in known:
            if not a | b | c <= past | new | parents or len(new) > len(past) or a & new:
                continue
            if c & new:
                # I(a; b | c) ≤ I(a; b, x | c without x)
                slack, rest = [Information(a, c & new, c - new)], Information(a, b | (c & new), c - new)
            elif b & new and not a & parents:
                # The parents screen the new variables off from a, and take their place.
                others = ((b - new) | parents) - c
                screen = others | c
                slack = [Information(a, others - b, b | c), Information(screen - parents, b & new, parents)]
                slack += [
                    Information(past - a - screen, b & new, a | screen),
                    Information(past, new - b, parents | (b & new)),
                ]
                rest = Information(a, others, c)
            else:
                continue
            if (found := _vanishing(rest, known, failed)) is not None:
                failed.discard(wanted)
                return [part for part in slack if part.first and part.second] + found
    return None
