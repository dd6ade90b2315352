"""Cutting a bounded region into boxes, on each of which interval arithmetic shows an inequality."""

from itertools import islice, product

from verify.explain.reals import by_reason
from verify.kernel.reals import Box, Cuts, box_of, by_boxes, halves, holds_on
from verify.kernel.rejection import require
from verify.language.claims import Claim
from verify.language.terms import Symbol
from verify.provers.sketches import Plan, Sketch, tactic

_NARROWEST = 2**-40  # as a share of the whole range
_MOST_PROBES = 8


@tactic
def by_bisection(goal: Claim, most: int) -> Plan:
    """Halve the box of the variables' ranges until the inequality holds with room to spare on each piece."""
    whole = box_of(goal)
    boxes, count = [whole], 0
    corners = islice(product(*whole.values()), _MOST_PROBES)
    probes = [{x: (end, end) for x, end in zip(whole, corner, strict=True)} for corner in corners]
    levels: list[list[Symbol | None]] = []  # for each box of each level, the variable that is halved, if any
    while boxes:
        require((count := count + len(boxes)) <= most, "too many boxes are needed")
        results = holds_on(goal, boxes + probes)
        require(all(results[len(boxes) :]), "there is a point with no room to spare")
        levels.append([None if holds else _widest(box, whole) for box, holds in zip(boxes, results, strict=False)])
        unsettled = [(box, x) for box, x in zip(boxes, levels[-1], strict=True) if x is not None]
        boxes = [half for box, x in unsettled for half in halves(box, x)]
        probes = [_centre(box) for box, _ in unsettled[:: 1 + len(unsettled) // _MOST_PROBES]]
    pieces = f" on {(count + 1) // 2} pieces of the range" if count > 1 else ""
    proof = Sketch(by_boxes, (_cuts(levels),))
    return Plan((), lambda _: proof, lambda: by_reason(goal, f"interval arithmetic{pieces}"))


def _widest(box: Box, whole: Box) -> Symbol:
    shares = {x: (high - low) / (whole[x][1] - whole[x][0] or 1) for x, (low, high) in box.items()}
    require(max(shares.values(), default=0) > _NARROWEST, "the inequality is too tight")
    return max(shares, key=shares.__getitem__)


def _centre(box: Box) -> Box:
    return {x: ((low + high) / 2, (low + high) / 2) for x, (low, high) in box.items()}


def _cuts(levels: list[list[Symbol | None]]) -> Cuts:
    cuts: list[Cuts] = []
    for level in reversed(levels):
        inner = iter(cuts)
        cuts = [() if x is None else (x, next(inner), next(inner)) for x in level]
    return cuts[0]
