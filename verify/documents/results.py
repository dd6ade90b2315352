"""What the displays so far have said, for the steps that cite them or go on from them."""

import re
from collections.abc import Iterable
from itertools import takewhile

from verify.documents.displays import Chain
from verify.documents.outline import Block
from verify.documents.relations import Kind
from verify.notation.mentions import is_function, key_of, stems_in
from verify.notation.surface import names, surface_of

MOST_VALUES = 3
_MOST_EARLIER = 4
_ORDERS = ({r"\le", "<"}, {r"\ge", ">"})
_OPERATORS = (r"\mathbb{E}", r"\mathbb{P}", r"\Var", r"\Cov", r"\KL")
_STATING = (Kind.EXACT, Kind.DEFINES_LEFT, Kind.DEFINES_RIGHT, Kind.WANTED)


def conclusion(chain: Chain) -> str | None:
    """What the chain says of its two ends."""
    signs = {relation.sign for relation in chain.relations} - {"="}
    if not all(chain.sides) or any(relation.kind not in _STATING for relation in chain.relations):
        return None
    if signs and not any(signs <= order for order in _ORDERS):
        return None
    return f"{chain.sides[0]} {min(signs, default='=')} {chain.sides[-1]}"


def equals(chain: Chain) -> tuple[str, ...]:
    """The sides to which equalities lead from the first."""
    links = takewhile(lambda link: link.sign == "=" and link.kind in _STATING[:-1], chain.relations)
    return tuple(side for _, side in zip(links, chain.sides[1:], strict=False) if side)


def is_quantity(side: str) -> bool:
    """Whether it is a called name, a word or an operator with its bracket: p(y | θ), RSS or Var(X)."""
    if not (row := surface_of(side)):
        return False
    first, *rest = row
    if rest:
        return first.text in _OPERATORS and len(rest) == 1 and rest[0].is_bracket
    return first.call is not None or first.text.startswith(r"\mathrm")


def _written(quantity: str) -> re.Pattern[str]:
    parts = re.findall(r"\\[a-zA-Z]+|\S", re.sub(r"\\(?:left|right)\b", "", quantity))
    spelled = r"\s*(?:\\(?:left|right)\s*)?".join(map(re.escape, parts))
    return re.compile(rf"(?<![_^\\a-zA-Z])(?<![_^]\{{){spelled}(?!\s*[_'])")


def put_in(text: str, values: Iterable[tuple[str, str]]) -> str:
    for quantity, value in values:
        text = _written(quantity).sub(rf"\left({value}\right)".replace("\\", r"\\"), text)
    return text


class Results:
    def __init__(self) -> None:
        self._labelled: dict[str, list[str]] = {}
        self._recent: list[str] = []
        self._values: dict[str, tuple[str, ...]] = {}  # each quantity, and then its formulas, the last first
        self._shapes: dict[str, str] = {}  # what each is proportional to
        self._claimed: list[str] = []

    def open(self, block: Block) -> None:
        """Letters are used afresh in a new section or problem. A proof goes on from its theorem."""
        if block not in (Block.PROOF, Block.SOLUTION, Block.LIST, Block.ITEM):
            self._recent.clear()
            self._values.clear()
            self._shapes.clear()
        elif block is Block.PROOF:
            self._recent = [said for said in self._recent if said not in self._claimed]
            self._values = {key: (x, *values) for key, (x, *values) in self._values.items() if x not in self._claimed}
        if block not in (Block.LIST, Block.ITEM):
            self._claimed.clear()

    def add(self, chain: Chain, is_claimed: bool, is_condition: bool) -> None:
        """What a theorem claims is not for its proof to use."""
        head = chain.sides[0]
        if equals(chain) and is_quantity(head) and not is_condition and "0" not in chain.sides:
            _, *older = self._values.pop(key_of(head), [head])
            if new := [side for side in equals(chain)[::-1] if not _written(head).search(side)]:
                self._values[key_of(head)] = (head, *new, *older)[: 1 + MOST_VALUES]
        if chain.relations and chain.relations[0].sign == r"\propto" and not is_claimed:
            self._shapes[key_of(head)] = chain.sides[-1]
        if (said := conclusion(chain)) is not None:
            self._claimed += [said, head] if is_claimed else []
            self._recent.append(said)
            for label in chain.labels:
                self._labelled.setdefault(label, []).append(said)

    def former(self, side: str, sign: str) -> tuple[str, ...]:
        """Earlier formulas for a side. A posterior p(θ | y) is proportional to p(y, θ)."""
        own = self._values.get(key_of(side), ())[1:] if sign in ("=", r"\propto") else ()
        if sign != r"\propto":
            return own
        joint = (
            value for x, value, *_ in self._values.values() if "|" not in key_of(x) and stems_in(x) == stems_in(side)
        )
        shape = self._shapes.get(key_of(side), "")
        return tuple(filter(None, (*own[:1], put_in(shape, self.values(shape)), *joint)))[:MOST_VALUES]

    def values(self, *sides: str) -> tuple[tuple[str, str], ...]:
        """Of the quantities in these sides, and of those that their formulas bring in."""
        found, text = [], " ".join(sides)
        for quantity, value, *_ in list(self._values.values())[: -3 * _MOST_EARLIER : -1]:
            if _written(quantity).search(text) or (is_function(quantity) and quantity.partition("(")[0] in text):
                found.append((quantity, value))
                text += f" {value}"
        return tuple(found)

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
