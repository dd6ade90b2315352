"""The ranks under which some forms cost least, by local search.

An assignment is an integer with two bits for each name: 0 for a number, 1 for a vector and 2 for a matrix. A form
remembers its outcome under the bits that it depends on, so a small change costs little to try.
"""

from collections.abc import Iterator, Sequence

from verify.notation.shapes.calculus import RANKS, Form, Outcome, Sizes, alike, blocks, inner, related

_ONE_SIZE = Sizes()
_MOST_TRIALS = 1500


def rank_in(assignment: int, slot: int) -> int:
    return assignment >> 2 * slot & 3


def outcome(form: Form, assignment: int) -> Outcome:
    key = assignment & form.mask
    found = form.seen.get(key)
    if found is None:
        if form.rule is None:
            found = RANKS[own := rank_in(key, form.slot)], form.costs[own]
        else:
            parts = [outcome(part, assignment) for part in form.parts]
            shape, cost = form.rule(form, [shape for shape, _ in parts], _ONE_SIZE)
            found = shape, cost + sum(cost for _, cost in parts)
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
        self.groups = sorted(groups - {0})
        self.trials = 0

    def cost(self, assignment: int, price: int) -> int:
        self.trials += 1
        arrays = ((assignment | assignment >> 1) & self.ones).bit_count()
        return price * arrays + sum(weight * outcome(form, assignment)[1] for form, weight in self.forms)

    def best(self, price: int, *starts: int) -> int:
        """With this price on each array. Among equals, the first that is found."""
        self.trials = 0
        return min((self._descent(start, price) for start in starts), key=lambda found: found[0])[1]

    def _descent(self, assignment: int, price: int) -> tuple[int, int]:
        least = self.cost(assignment, price)
        while least and self.trials < _MOST_TRIALS:
            cost, other = min((self.cost(other, price), other) for other in self._near(assignment))
            if cost >= least:
                break
            least, assignment = cost, other
        return least, assignment

    def _near(self, assignment: int) -> set[int]:
        ranks = (0, self.ones, self.ones << 1, self.customary)
        return {assignment & ~group | rank & group for group in self.groups for rank in ranks} | {assignment}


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
