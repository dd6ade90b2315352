"""The shapes of a step's names, from its formulas, its declarations, the prose and the custom of letters."""

import re
from collections import Counter
from collections.abc import Iterator
from functools import lru_cache

from verify.language.sorts import INTEGER, Matrix
from verify.notation import letters
from verify.notation.habits import Doubt, Guess, Habits
from verify.notation.shapes import calculus as rules
from verify.notation.shapes.calculus import CLASH, MATRIX, NUMBER, ODD, RANKS, UNUSUAL, VECTOR, Form
from verify.notation.shapes.found import Found, key_of
from verify.notation.shapes.ranks import Search, outcome, rank_in
from verify.notation.shapes.sizes import Unifier
from verify.notation.shapes.sketch import LAYOUT, PRIMES, Sketch, made
from verify.notation.shapes.uses import custom_of, texts
from verify.notation.surface import Row, names, nodes, split, surface_of

# Without one of these, all is numbers.
_OF_ARRAYS = re.compile(
    r"\\(?:top|intercal|[lL]Vert|Vert|\||langle|nabla|succ|prec|Sigma|odot|b[fmo]|mathbf|pmb|vec|norm)|\|\||'|[‖⟨∇⊤]"
    r"|\^[{\s]*(?:-|(?:\\\w+[{\s]*)?[TtN]\b)|[tT]r|det|diag|rank|[cC]ov|R\}?\s*\^|\bI\b|I_|[])]_|matrix|array|\|_|definite|symmetric|[{,]:[,}]"
    r"|\\partial\s*(\\[a-z]+|[a-z])_.*\(\s*\1\s*\)"
)
_IN_WORDS = re.compile(r"(.+?):\s*(?:symmetric|positive (?:semi)?definite)")
_HINT = ODD // 2
_KINDS = {"vector": (_HINT, 0, _HINT), "matrix": (_HINT, _HINT, 0), "square matrix": (_HINT, _HINT, 0)}
_KINDS |= dict.fromkeys(("real", "integer"), (0, _HINT, _HINT))
_COUNTING = (r"\tr", r"\Tr", r"\trace", r"\det", r"\logdet", r"\rank", r"\pi", r"\mathbf{1}", "I", "|", r"\lvert")
_PRICE, _HIGH_PRICE = 1, 40  # of each array: in the usual reading, and in the one that custom does not sway


@lru_cache(maxsize=256)
def shapes_of(statement: str, givens: tuple[str, ...], habits: Habits, written: tuple[str, ...]) -> Found:
    """Of those that were `written`, a declaration counts even if it was dropped: A stays a matrix if Aᵗ is not read."""
    hinted = any(kind.endswith(("vector", "matrix")) for _, kind in habits.kinds)
    if not hinted and not any(map(_OF_ARRAYS.search, (statement, *written, *habits.beside))):
        return Found()
    return _Inference(statement, givens, habits, written).found()


def _declared(row: Row) -> tuple[Row, list[str | None]] | None:
    """The subjects and sizes of x, y ∈ ℝⁿ and A ∈ 𝕊ⁿ₊."""
    sides = split(row, [r"\in"])
    if len(sides) != 2 or len(sides[1]) != 1 or sides[1][0].text not in (r"\mathbb{R}", r"\mathbb{S}", "R"):
        return None
    space = sides[1][0]
    sizes = [size for size in split(space.sup, (r"\times",)) if size and texts(size) != ["+"]]
    named = [(x[0].name or x[0].text) if len(x) == 1 and not x[0].args else None for x in sizes]
    if named[1:] == ["1"]:
        del named[1]
    return tuple(x for x in sides[0] if x.name), named * 2 if space.text == r"\mathbb{S}" else named[:2]


class _Inference:
    def __init__(self, statement: str, givens: tuple[str, ...], habits: Habits, written: tuple[str, ...]) -> None:
        self.habits, self.givens, self.statement = habits, givens, surface_of(statement)
        rows = {text: surface_of(text) for text in (*habits.beside, *givens) if text != statement}
        self.declarations = {text: found for text in written if (found := _declared(surface_of(text)))}
        self.defined = {row[0].name for row in rows.values() if texts(row[1:2]) == [":="] and not row[0].call}
        self.rows = [self.statement, *(row for text, row in rows.items() if text not in self.declarations)]
        hinted = [name for name, kind in habits.kinds if kind.endswith(("vector", "matrix"))]
        arrays = [x.name for subjects, sizes in self.declarations.values() for x in subjects if sizes and not x.call]
        numbers = [name for name, kind in habits.kinds if kind in ("real", "integer")]
        self.sketch = sketch = Sketch(self.rows, [*hinted, *arrays], numbers)
        self.stated = [sketch.row(self.statement), *sketch.asides]
        self.own_keys, sketch.asides = list(sketch.slots), []
        self.given = [*map(sketch.row, self.rows[1:]), *sketch.asides]
        self.declared = {text: list(self._declaration(*found)) for text, found in self.declarations.items()}
        self.given += [form for text in written for form in self._in_words(text)]
        self.indexed, self.kin = list(self._entries()), list(self._relatives())

    def _declaration(self, subjects: Row, sizes: list[str | None]) -> Iterator[Form]:
        for x in subjects:
            key = key_of(x.name) + "()" * bool(x.call)
            if key in self.sketch.slots or not x.sub:
                own = self.sketch.name(key) if x.call else self.sketch.named(x.name)
                yield made(rules.sized, own, costs=(CLASH,), sizes=sizes)

    def _in_words(self, text: str) -> Iterator[Form]:
        words = _IN_WORDS.match(text)
        for x in names(surface_of(words[1])) if words else ():
            yield made(rules.square, self.sketch.named(x.name), costs=(CLASH, CLASH, 0))

    def _customs(self) -> Iterator[Form]:
        sketch = self.sketch
        kinds = {key_of(name): _KINDS[kind] for name, kind in self.habits.kinds if kind in _KINDS}
        for key in sketch.spelled:
            is_capital, custom = letters.is_capital(key), custom_of(key)
            costs = [
                0,
                (2 + 2 * (custom == MATRIX)) * (custom != VECTOR),
                2 * (custom != MATRIX) + (ODD - 50) * (not is_capital),
            ]
            if letters.letter_of(key) in (r"\Sigma", r"\Lambda") and key[-1] != ")" and "ij" not in key:
                costs[:2] = 2 * UNUSUAL, 2 * UNUSUAL
            costs[0] += ODD * (key in sketch.bold)
            yield sketch.name(key, tuple(a + b for a, b in zip(costs, kinds.get(key, (0, 0, 0)), strict=True)))

    def _whole(self, key: str) -> str | None:
        """x, of x_{i}; and A, of A_{ij} or a_{ij}."""
        whole = letters.without_subscript(key)
        options = (whole, whole.upper()) if letters.subscript_of(key) == "ij" and len(whole) == 1 else (whole,)
        return next((x for x in options if x != key and x in self.sketch.spelled), None)

    def _entries(self) -> Iterator[tuple[Form, Form]]:
        """Each x_j, and that it gives x a size if it is an entry."""
        for node in (x for row in self.rows for x in names(row) if x.sub and not x.call):
            whole, ends = self._whole(key_of(node.name)), self.sketch.uses.indices(node.sub)
            if ends and not whole and (member := letters.without_subscript(node.name) + "_{i}") in self.sketch.spelled:
                whole, ends = member, ends[1:]  # x_{ij} is an entry of xᵢ
            if whole and ends and any(ends):
                yield self.sketch.named(node.name), made(rules.sized, self.sketch.name(whole), sizes=ends)

    def _relatives(self) -> Iterator[Form]:
        """x*, x̂ and x₀ are points of one space, and so are x_t and x_{t+1}. But xᵢ may be an entry of x."""
        kin: dict[tuple[str, bool], list[str]] = {}
        for key in (key for key in self.sketch.spelled if not key.endswith(")")):
            is_entry = self._whole(key) is not None or letters.subscript_of(key) == "ij"
            kin.setdefault((letters.letter_of(key), is_entry), []).append(key)
        for keys in (keys for keys in kin.values() if len(keys) > 1):
            yield made(rules.related, *map(self.sketch.name, keys), costs=(UNUSUAL,))

    def found(self) -> Found:
        slots = self.sketch.slots
        others = [*self.given, *(form for forms in self.declared.values() for form in forms), *self.kin]
        others += self._customs()
        customary = sum(RANKS.index(self._custom(key)) << 2 * slot for key, slot in slots.items())
        search = Search(self.stated, others, customary)
        if not search.cost(0, _PRICE):
            return Found()
        usual = search.best(_PRICE, customary, 0)
        search.trials = 0
        plainer = search.descent(min(usual, 0, key=lambda x: search.cost(x, _HIGH_PRICE)), _HIGH_PRICE)
        if any(rank_in(plainer, slots[key]) for key in self.own_keys):  # else AᵀB = BAᵀ would hold
            for key in (key for key in self.own_keys if custom_of(key) == RANKS[rank_in(usual, slots[key])] == MATRIX):
                plainer = plainer & ~(3 << 2 * slots[key]) | RANKS.index(MATRIX) << 2 * slots[key]
        doubts = [key for key in self.own_keys if rank_in(usual, slots[key]) != rank_in(plainer, slots[key])]
        found = self._sized(plainer if Doubt.SHAPE in self.habits.otherwise else usual)
        found.guesses += tuple(Guess(Doubt.SHAPE, key.partition("(")[0]) for key in doubts)
        return found

    def _custom(self, key: str) -> rules.Shape:
        if key == "I" or key == PRIMES:
            return MATRIX if key == "I" else VECTOR
        if "()" in key:
            return NUMBER if key.endswith(")") else VECTOR
        if key in self.sketch.bold | self.sketch.uses.marked or key == "e_{i}":
            return MATRIX if letters.is_capital(key) else VECTOR
        return NUMBER if letters.subscript_of(key) == "ij" else custom_of(key)

    def _sized(self, assignment: int) -> Found:
        sketch, sizes, overruled = self.sketch, Unifier(assignment), []
        for form in self.stated:
            sizes.shape(form)
        for text, forms in reversed(self.declared.items()):
            clashes = sizes.clashes
            for form in forms:
                sizes.shape(form)
            if sizes.clashes > clashes or any(outcome(form, assignment)[1] for form in forms):
                overruled.append(text)
        for form in (*self.given, *(size for entry, size in self.indexed if sizes.shape(entry) == NUMBER)):
            sizes.shape(form)
        for form in self.kin:  # X₁ and X₂ need not have as many columns
            if all(not sizes.of_slot(part.slot)[1] for part in form.parts):
                sizes.shape(form)
        shapes = {key: shape for key in sketch.spelled if (shape := sizes.of_slot(sketch.slots[key])) != NUMBER}
        for key, shape in shapes.items():
            is_square = (key, "square matrix") in self.habits.kinds or letters.letter_of(key) == r"\Sigma"
            if is_square and not letters.subscript_of(key):
                sizes.join(*shape)
        found = Found(lines=dict(self._lines(shapes, sizes)), overruled=tuple(overruled))
        found.guesses = tuple(self._name_sizes(shapes, sizes))
        found.ends = sizes.ends()
        found.primes_transpose, found.gradients_are_rows = (
            key in sketch.slots and bool(rank_in(assignment, sketch.slots[key])) for key in (PRIMES, LAYOUT)
        )
        parts = {(spelling, sizes.sort(sizes.of_forms.get(form))) for spelling, form in sketch.factors}
        counts = Counter(spelling for spelling, _ in parts)  # I may have another size in each place
        found.parts = {spelling: sort for spelling, sort in parts if sort and counts[spelling] == 1}
        self._hand_over(found, {key: sort for key, shape in shapes.items() if (sort := sizes.sort(shape))})
        return found

    def _lines(self, shapes: dict[str, rules.Shape], sizes: Unifier) -> Iterator[tuple[str, tuple[str, int]]]:
        """Beside a matrix X, the vector xᵢ is its row or its column, whichever fits. A design has rows."""
        for key, (length, width) in shapes.items():
            letter = letters.without_subscript(key)
            matrix = letter.title()
            if width or key != letter + "_{i}" or not shapes.get(matrix, NUMBER)[1]:
                continue
            if not self.defined.isdisjoint(self.sketch.spelled[key]):
                continue
            ends = {self.sketch.uses.end_of(letters.subscript_of(name)) for name in self.sketch.spelled[key]} - {None}
            count = sizes.root(sizes.new(min(ends, key=lambda end: (str(end)[0] == rules.UNSTATED, end), default=None)))
            rows, columns = map(sizes.root, shapes[matrix])
            for_rows = (sizes.root(length) == columns) + (count == rows)
            for_columns = (sizes.root(length) == rows) + (count == columns)
            is_design = matrix in ("X", "Z", r"\Phi") and f"{matrix}_{{j}}" not in self.sketch.spelled[key]
            axis = int(for_columns > for_rows or (for_columns == for_rows and not is_design))
            clashes = sizes.clashes
            sizes.join(length, shapes[matrix][1 - axis])
            sizes.join(count, shapes[matrix][axis])
            if sizes.clashes == clashes:
                yield key, (matrix, axis)

    def _name_sizes(self, shapes: dict[str, rules.Shape], sizes: Unifier) -> Iterator[Guess]:
        """A trace counts dimensions, so in tr(H) = p, (2π)^{d/2} |Σ| and ‖x‖₁ ≤ √d ‖x‖₂ the letters are sizes."""
        everything = [node for row in self.rows for node in nodes(row, subscripts=True)]
        counts = any(x.text in _COUNTING or (x.is_bracket and texts(x.sub) in (["1"], [r"\infty"])) for x in everything)
        used = {x.name for x in names(self.statement) if not x.call and x.name not in shapes}
        used |= {y.name for x in names(self.statement) if x.text == "I" for y in x.sub}
        taken = (
            sizes.names.get(sizes.root(size)) for shape in shapes.values() for size in shape
        )  # not the p of I_p alone
        used -= {*taken, *self.sketch.uses.ends, *self.sketch.uses.ends.values(), *self.defined}
        everywhere = [*shapes.values(), *(shape for form, shape in sizes.of_forms.items() if shape and form.rule)]
        ordered = sorted(everywhere, key=lambda shape: len(sizes.unnamed([shape])), reverse=True)
        for letter in (x for x in "nNmpdDk" if x in used and counts):
            if unnamed := sizes.unnamed(ordered[:1]) or sizes.unnamed(ordered):
                sizes.names[unnamed[0 if letter in "nNm" else -1]] = letter
                yield Guess(Doubt.SORT, letter)
        declared = {size for _, named in self.declarations.values() for size in named if size}
        sizes.name_afresh(ordered, {x.name for x in everything} | declared | set(shapes))

    def _hand_over(self, found: Found, sorts: dict[str, Matrix]) -> None:
        kept = (
            subjects
            for text, (subjects, _) in self.declarations.items()
            if text in self.givens and text not in found.overruled
        )
        known = self.defined | {x.name for subjects in kept for x in subjects}
        for key, sort in sorts.items():
            spelled = self.sketch.spelled[key]
            if key.endswith("()"):
                found.results |= {x: sort for name in spelled for x in (name, letters.without_subscript(name))}
            elif not (found.primes_transpose and key.endswith("'")):
                found.arrays[key] = sort
                is_member = letters.subscript_of(key) in ("i", "ij") or "^{(i)}" in key
                found.undeclared |= dict.fromkeys(() if is_member else sorted(spelled - known), sort)
        for sort in (*sorts.values(), *found.parts.values()):
            found.undeclared |= {size: INTEGER for size in (sort.rows, sort.columns) if isinstance(size, str)}
