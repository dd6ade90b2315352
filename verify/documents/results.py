"""What the displays so far have said, for the steps that cite them or go on from them."""

from collections.abc import Iterable

from verify.documents.displays import Chain
from verify.documents.outline import Block
from verify.documents.relations import Kind
from verify.documents.symbols import key_of, stems_in
from verify.notation.surface import names, surface_of

_MOST_EARLIER = 4
_ORDERS = ({r"\le", "<"}, {r"\ge", ">"})
_STATING = (Kind.EXACT, Kind.DEFINES_LEFT, Kind.DEFINES_RIGHT, Kind.WANTED)


def conclusion(chain: Chain) -> str | None:
    """What the chain says of its two ends."""
    signs = {relation.sign for relation in chain.relations} - {"="}
    if not all(chain.sides) or any(relation.kind not in _STATING for relation in chain.relations):
        return None
    if signs and not any(signs <= order for order in _ORDERS):
        return None
    return f"{chain.sides[0]} {min(signs, default='=')} {chain.sides[-1]}"


class Results:
    def __init__(self) -> None:
        self._labelled: dict[str, list[str]] = {}
        self._recent: list[str] = []

    def open(self, block: Block) -> None:
        """Letters are used afresh in a new section or problem. A proof goes on from its theorem."""
        if block not in (Block.PROOF, Block.SOLUTION, Block.LIST, Block.ITEM):
            self._recent.clear()

    def add(self, chain: Chain) -> None:
        if (said := conclusion(chain)) is not None:
            self._recent.append(said)
            for label in chain.labels:
                self._labelled.setdefault(label, []).append(said)

    def relate(self, name: str, formula: str) -> bool:
        """Whether one of the last few has this name and all the symbols of the formula, so that it may be solved so."""
        return any(
            stems_in(formula) <= stems_in(said) and any(x.name == name for x in names(surface_of(said)))
            for said in self._recent[-_MOST_EARLIER:]
        )

    def cited(self, labels: Iterable[str]) -> tuple[str, ...]:
        return tuple(dict.fromkeys(said for label in labels for said in self._labelled.get(label, ())[-_MOST_EARLIER:]))

    def before(self, chain: Chain, index: int) -> tuple[str, ...]:
        """The last few that share a symbol with this step, the nearest first. None is the step itself."""
        step = f"{chain.sides[index]} {chain.relations[index].sign} {chain.sides[index + 1]}"
        related = (said for said in self._recent[: -3 * _MOST_EARLIER : -1] if stems_in(said) & stems_in(step))
        return tuple(dict.fromkeys(said for said in related if key_of(said) != key_of(step)))[:_MOST_EARLIER]
