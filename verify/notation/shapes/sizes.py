"""The most general sizes that fit, by unification. They take the author's letters where the text shows them."""

from collections.abc import Iterable, Sequence

from verify.language.sorts import Dim, Matrix
from verify.notation.shapes.calculus import NUMBER, RANKS, UNSTATED, Form, Shape, Sizes
from verify.notation.shapes.ranks import rank_in


class Unifier(Sizes):
    def __init__(self, assignment: int) -> None:
        self.assignment = assignment
        self.parents = [0]
        self.names: dict[int, str] = {}
        self.known: dict[str | None, int] = {}
        self.of_slots: dict[int, Shape] = {}
        self.of_forms: dict[Form, Shape | None] = {}
        self.partitions: dict[int, Sequence[int]] = {}
        self.clashes = 0  # how often two sizes of different names had to be equal

    def new(self, name: str | None = None) -> int:
        if name in self.known:
            return self.known[name]
        self.parents.append(size := len(self.parents))
        if name is not None:
            self.known[name] = size
            self.names |= {} if name.startswith(UNSTATED) else {size: name}
        return size

    def root(self, size: int) -> int:
        while self.parents[size] != size:
            size = self.parents[size]
        return size

    def total(self, parts: Sequence[int]) -> int:
        if len(parts) == 1 or not any(parts):
            return parts[0] if len(parts) == 1 else self.new(str(len(parts)))
        self.partitions[size := self.new()] = parts
        return size

    def join(self, size: int, other: int) -> None:
        size, other = sorted((self.root(size), self.root(other)), key=lambda root: root not in self.names)
        if size != other and other in self.names:
            self.clashes += 1
        elif size and other:
            self.parents[other] = size
            parts = self.partitions.get(other, ()) if size != other else ()
            if parts and len(own := self.partitions.setdefault(size, parts)) == len(parts):
                for pair in zip(own, parts, strict=True):  # blocks that meet are cut alike
                    self.join(*pair)

    def of_slot(self, slot: int) -> Shape:
        if slot not in self.of_slots:
            rows, columns = RANKS[rank_in(self.assignment, slot)]
            self.of_slots[slot] = rows and self.new(), columns and self.new()
        return self.of_slots[slot]

    def shape(self, form: Form) -> Shape | None:
        if form.rule is None:
            found: Shape | None = self.of_slot(form.slot)
        else:
            found = form.rule(form, [self.shape(part) for part in form.parts], self)[0]
        self.of_forms[form] = found
        return found

    def unnamed(self, shapes: Iterable[Shape]) -> list[int]:
        roots = (self.root(size) for shape in shapes for size in shape if size)
        return [root for root in dict.fromkeys(roots) if root not in self.names]

    def name_afresh(self, shapes: Iterable[Shape], taken: set[str]) -> None:
        for root in self.unnamed(shapes):
            options = (*"ndmpk", *(f"d_{{{i + 1}}}" for i in range(len(self.parents) + len(taken))))
            self.names[root] = next(x for x in options if x not in taken and x not in self.names.values())

    def sort(self, shape: Shape | None) -> Matrix | None:
        if shape is None or shape == NUMBER or self.unnamed([shape]):
            return None
        return Matrix(*map(self._dim, shape))

    def ends(self) -> dict[str, Dim]:
        unstated = {name[1:]: size for name, size in self.known.items() if name and name.startswith(UNSTATED)}
        return {index: self._dim(size) for index, size in unstated.items() if self.root(size) in self.names}

    def _dim(self, size: int) -> Dim:
        name = self.names[self.root(size)] if size else "1"
        return int(name) if name.isdigit() else name
