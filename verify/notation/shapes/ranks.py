"""The ranks under which some forms cost least, by local search.

An assignment is an integer with two bits for each name: 0 for a number, 1 for a vector and 2 for a matrix. A form
remembers its outcome under the bits that it depends on, so a small change costs little to try.
"""

from collections.abc import Iterator, Sequence
from functools import reduce
from operator import or_

from verify.notation.shapes.calculus import ODD, RANKS, Form, Outcome, Sizes, alike, blocks, inner, related

_ONE_SIZE = Sizes()
_MOST_TRIALS = 600


def rank_in(assignment: int, slot: int) -> int:
    return assignment >> 2 * slot & 3


def outcome(form: Form, assignment: int) -> Outcome:
    key = assignment & form.mask
    found = form.seen.get(key)
    if found is None:
        if form.rule is None:
            found = RANKS[rank := rank_in(key, form.slot)], form.costs[rank]
        else:
            shapes, total = [], 0
            for part in form.parts:
                shape, cost = part.seen.get(assignment & part.mask) or outcome(part, assignment)
                shapes.append(shape)
                total += cost
            if (own := form.ruled.get(ranks := tuple(shapes))) is None:
                own = form.ruled[ranks] = form.rule(form, shapes, _ONE_SIZE)
            found = own[0], own[1] + total
        form.seen[key] = found
    return found


class Search:
    """Each statement counts twice as much as a given, which may be left over from another passage."""

    def __init__(self, stated: Sequence[Form], given: Sequence[Form], customary: int) -> None:
        self.forms = [*((form, 2) for form in stated), *((form, 1) for form in given)]
        self.customary = customary  # each letter an array, if such letters often are
        everything = [part for form, _ in self.forms for part in _walk(form)]
        self.ones = sum({1 << 2 * form.slot for form in everything if form.rule is None})
        groups = {form.mask for form in everything if form.rule is None}
        groups |= {form.mask for form in everything if form.rule in (related, blocks)}
        groups |= {_heads(form, customary) for form in everything if form.rule in (alike, inner)}
        self.groups = {group: [x for x in self.forms if x[0].mask & group] for group in sorted(groups - {0})}
        # For each group, the bits on which the gain from changing it depends.
        self._bearing = {group: reduce(or_, (x.mask for x, _ in forms), group) for group, forms in self.groups.items()}
        self._costs: dict[tuple[int, int], int] = {}
        self._changes: dict[tuple[int, int, int], tuple[int, int]] = {}
        self.trials = 0

    def cost(self, assignment: int, price: int) -> int:
        return price * ((assignment | assignment >> 1) & self.ones).bit_count() + _total(self.forms, assignment)

    def _change(self, assignment: int, price: int, group: int) -> tuple[int, int]:
        """The greatest gain from giving a group other ranks, and those ranks."""

        def cost(bits: int) -> int:
            if (known := self._costs.get((group, bits))) is None:
                known = self._costs[group, bits] = _total(self.groups[group], bits)
            return known + price * ((bits | bits >> 1) & self.ones).bit_count()

        now = cost(assignment)
        return max((now - cost(other), other & group) for other in self._near(assignment, group))

    def best(self, price: int, *starts: int) -> int:
        """With this price on each array. Where a fault is left, each name in it is changed by force in turn."""
        self.trials = 0
        found = min((self.descent(start, price) for start in starts), key=lambda x: self.cost(x, price))
        faulty = 0
        for form, _ in self.forms:
            faulty |= _faults(form, found)
        for group in (group for group in self.groups if group & faulty == group):
            for other in self._near(found, group):
                other = self.descent(self.descent(other, price, group), price)
                found = min(found, other, key=lambda x: self.cost(x, price))
        return found

    def descent(self, assignment: int, price: int, fixed: int = 0) -> int:
        while self.trials < _MOST_TRIALS:
            gain, best = 0, assignment
            for group, bearing in self._bearing.items():
                if not group & fixed:
                    self.trials += 1
                    if (change := self._changes.get(key := (assignment & bearing, price, group))) is None:
                        change = self._changes[key] = self._change(*key)
                    if change[0] >= gain:
                        gain, best = max((gain, best), (change[0], assignment & ~group | change[1]))
            if not gain:
                break
            assignment = best
        return assignment

    def _near(self, assignment: int, group: int) -> set[int]:
        ranks = (0, self.ones, self.ones << 1, self.customary)
        return {assignment & ~group | rank & group for rank in ranks} - {assignment}


def _total(forms: Sequence[tuple[Form, int]], assignment: int) -> int:
    total = 0
    for form, weight in forms:
        total += weight * (form.seen.get(assignment & form.mask) or outcome(form, assignment))[1]
    return total


def _faults(form: Form, assignment: int) -> int:
    """The slots of the parts that have no meaning, or an odd one."""
    cost = outcome(form, assignment)[1]
    if cost < ODD or cost - sum(outcome(part, assignment)[1] for part in form.parts) >= ODD:
        return form.mask if cost >= ODD else 0
    mask = 0
    for part in form.parts:
        mask |= _faults(part, assignment)
    return mask


def _walk(form: Form) -> Iterator[Form]:
    yield form
    for part in form.parts:
        yield from _walk(part)


def _heads(form: Form, customary: int) -> int:
    """The names that must change together if a sum is to change its rank: x and y, of tx + (1 - t)y."""
    if form.rule is None:
        return form.mask
    if form.rule in (alike, inner):
        parts = form.parts
    else:
        parts = tuple(part for part in form.parts if part.mask & customary)[-1:] or form.parts[-1:]
    mask = 0
    for part in parts:
        mask |= _heads(part, customary)
    return mask
