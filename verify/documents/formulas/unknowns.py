"""Parts of a step that the text does not write out, such as f(x), P(rain) or dy/dx.

Each becomes a number of which nothing is assumed: what is true for every such number is true of the step. That cannot
be done under a sum, an integral or a derivative in its variable. There a fixed function with no symmetry stands in.
"""

from dataclasses import replace

from verify.documents.formulas.definitions import derivative_variables, is_leibniz
from verify.documents.formulas.drafts import ARRAYS, DISTRIBUTIONS, DRAWN, EVENT, RANDOM, Draft
from verify.documents.formulas.grouping import PROBABILITY
from verify.documents.formulas.laws import law_of
from verify.documents.formulas.masses import is_divergence
from verify.documents.formulas.syntax import parse
from verify.documents.formulas.trees import (
    AT,
    RELATIONS,
    SEPARATORS,
    UNKNOWN,
    Is,
    Node,
    Row,
    free_letters,
    group,
    has_sign,
    letter,
    letters,
    nodes,
    raised,
    rewritten,
    show,
    sign,
    split,
    substituted,
)
from verify.documents.formulas.variables import is_chance
from verify.notation.spellings import ACCENTS

_ORDERS = ("O", "o", r"\mathcal{O}", r"\Theta", r"\Omega")
_Z = letter(r"\zeta")


class Unknowns:
    """With `opaque`, expectations, probabilities, entropies and divergences are unknown too.

    With `always`, every function gets a stand-in, so that f(a + b) and f(b + a) are seen to be equal.
    """

    def __init__(self, draft: Draft, opaque: bool, always: bool) -> None:
        self.always = always
        self.draft = draft
        self.opaque = opaque
        self.varying = frozenset(derivative_variables(draft.sides))
        # For each function that needs a stand-in, the rows that use it.
        self.stand_ins: dict[str, set[int]] = {}
        self._row = 0

    def replace_all(self) -> None:
        """The first round finds the functions that need a stand-in, and the second uses it at each of their calls."""
        for _ in range(2):
            rows = []
            for position, row in enumerate(self.draft.rows):
                self._row = position
                rows.append(self._replaced(row, self.varying))
            if not self.stand_ins:
                break
        self.draft.rows = rows

    @property
    def are_testable(self) -> bool:
        """A stand-in says something only of a rearrangement, in which it occurs on both sides."""
        limits = any(node.text == r"\lim" for node in nodes(self.draft.sides))
        return not self.stand_ins or (not limits and all(rows == {0, 1} for rows in self.stand_ins.values()))

    def _replaced(self, row: Row, varying: frozenset[str]) -> Row:
        def change(node: Node) -> Row | None:
            if self._is_unknown(node, varying):
                quantity = node.body[0] if node.text == UNKNOWN else node
                power = () if quantity.call or quantity.bound else quantity.sup
                value = self._value(replace(quantity, sup=()) if power else quantity, varying)
                return (raised((value,), self._replaced(power, varying)),)
            if node.bound:
                if node.text == r"\int" and not node.sub:
                    self.draft.guesses.append("an integral has no limits")
                    node = replace(node, sub=parse(r"\mathbb{R}"))
                return (node.mapped(lambda inner: self._replaced(inner, varying | set(node.bound))),)
            if is_leibniz(node):
                return (replace(node, args=(self._replaced(node.body, varying), node.args[1])),)
            if node.call and node.text in (r"\phi", r"\Phi") and not node.sub:
                self.draft.guesses += [f"{node.text} was taken for the normal law's"] * (node.text == r"\phi")
            return (node,) if node.text == "P" and node.call and node.sub else None

        return rewritten(row, change)

    def _is_unknown(self, node: Node, varying: frozenset[str]) -> bool:
        sorts = self.draft.sorts
        if node.text == UNKNOWN or node.kind is Is.WORDS or (node.args and node.text in (*ACCENTS, r"\arg")):
            return True
        if is_chance(node) or is_divergence(node):
            return self.opaque or (node.text == "D" and [x.text for x in node.sub] == ["f"])
        if node.text == r"\langle":
            return not has_sign(node.body, [","])
        if is_leibniz(node):
            top = [part for part in node.body[1:] if part.text != node.body[0].text]
            dependent = len(top) == 1 and top[0].is_plain and top[0].name not in self.varying
            return dependent or any(part.call or part.kind is not Is.LETTER for part in node.args[1][1:2])
        if node.kind is Is.BINDER:
            over_set = node.text == r"\int" and node.sub and not node.sup and node.sub != parse(r"\mathbb{R}")
            unranged = node.text in (r"\sum", r"\prod", r"\bigcup", r"\bigcap") and not node.sup
            return (
                bool(over_set)
                or (node.text == r"\lim" and len(node.bound) > 1)
                or (self.opaque and unranged and bool(node.bound))
            )
        if node.kind is not Is.LETTER:
            return node.call is not None and has_sign(node.argument, [";"]) and node.text != PROBABILITY
        if not node.call:
            indexed = {x.name for x in letters(node.sub)} & varying
            return bool(indexed) and node.name not in varying and not self._has_entries(node)
        is_table = sorts.get(node.name) not in (None, RANDOM, DRAWN, EVENT, *ARRAYS)
        return not (is_table or _is_known_call(node, self.draft))

    def _has_entries(self, node: Node) -> bool:
        """Whether x_i is an entry of a vector or a table. The reader infers one under a sum from 1 to n."""
        if self.draft.sorts.get(node.text) in (*ARRAYS, *DISTRIBUTIONS):
            return True
        sums = [b for b in nodes(self.draft.sides) if {x.name for x in node.sub} & set(b.bound)]
        finite = all(b.text in (r"\sum", r"\prod") and not any(p.text == r"\infty" for p in b.sup) for b in sums)
        return bool(sums) and finite and not self.opaque

    def _value(self, node: Node, varying: frozenset[str]) -> Node:
        moving = list(dict.fromkeys(x for x in free_letters([node], subscripts=True) if x.name in varying))
        function = node.kind in (Is.LETTER, Is.WORDS) and not is_chance(node) and not has_sign(node.argument, RELATIONS)
        arguments = [part for part in split(node.argument, SEPARATORS) if part] if function else []
        if function and {x.name for x in letters(node.sub)} & varying:
            arguments, node = [*split(node.sub, [","]), *arguments], replace(node, sub=())
        primes = node.marks.count("'") if function and len(arguments) == 1 else 0
        name = show([replace(node, call=None, marks="" if primes else node.marks)] if arguments else [node])
        if not (moving or name in self.stand_ins or (self.always and arguments and node.text not in _ORDERS)):
            order = node.text in _ORDERS and bool(node.call)
            return self.draft.name_for(show([node]) + " " * self._row * order)
        self.stand_ins.setdefault(name, set()).add(self._row)
        self.draft.unknowns.append(name)
        points = [self._replaced(row, varying) for row in arguments] or [(replace(x, sup=()),) for x in moving]
        position = list(self.stand_ins).index(name)
        if not primes:
            return _stand_in(position, points)
        body = (*parse(r"\frac{d}{d \zeta}") * primes, _stand_in(position, [(_Z,)]))
        return Node(Is.BINDER, AT, (body,), sub=(_Z, sign("="), *points[0]), bound=(_Z.name,))


def _stand_in(position: int, points: list[Row]) -> Node:
    """A Gaussian bump, so that its sums and integrals converge, off centre and different for each function."""
    squares = [rf"- \frac{{{{(x_{k} - \frac{{{position + k + 1}}}{{7}})}}^2}}{{{k + 3}}}" for k in range(len(points))]
    bump = parse(rf"\frac{{{position + 2}}}{{11}} e^{{{' '.join(squares)}}}")
    return group(substituted(bump, {f"x_{{{k}}}": point for k, point in enumerate(points)}))


def _is_known_call(node: Node, draft: Draft) -> bool:
    if node.marks or node.sup:
        return False
    if node.text == "P" and node.sub:
        return all(draft.sorts.get(x.name) == RANDOM for x in letters(node.sub)) and bool(letters(node.sub))
    one_argument = not has_sign(node.argument, SEPARATORS)
    if node.name in ("H", "h"):
        numbers = all(x.text in ("p", "q", r"\alpha", r"\epsilon", r"\delta") for x in letters(node.argument))
        laws = all(x.name in draft.sorts or x.sub for x in letters(node.argument)) and bool(letters(node.argument))
        drawn = [draft.sorts.get(x.name) for x in node.argument] == [DRAWN]
        return drawn or (node.name == "H" and (laws or (numbers and one_argument)))
    names = (r"\Gamma", r"\Phi", r"\phi", "H_{b}", r"\lambda_{\max}", r"\lambda_{\min}")
    return (node.name in names and one_argument) or (law_of((node,)) is not None and node.text not in "BU")
