"""A formula as an untyped tree. It keeps what the author wrote, so that it can be looked at and rewritten before the
typed reader, which needs every declaration first, is given it.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import Enum, auto
from functools import cached_property
from itertools import chain

from verify.language.errors import LimitError

MAX_NODES = 3_000

Row = tuple["Node", ...]

RELATIONS = frozenset({"=", "<", ">", r"\le", r"\ge", r"\ne", r"\in", r"\notin", r"\sim", r"\perp", r"\to", r"\approx"})
RELATIONS |= {r"\succ", r"\succeq", r"\prec", r"\preceq", ":=", r"\subset", r"\subseteq"}
SEPARATORS = frozenset({",", ";", ":", "|", r"\|"})
DOTS = r"\dots"
# The binder of `F |_{x = a}`.
AT = r"\at"
# The binder of `X_1, \dots, X_n`.
LIST = r"\list"
# Wraps a part that is taken as a number about which nothing is known.
UNKNOWN = r"\unknown"


class Is(Enum):
    NUMBER = auto()
    LETTER = auto()
    # A name of several letters or words, such as \mathrm{MSE} or \text{first card red}.
    WORDS = auto()
    # A named function or operator, a fraction or a root.
    COMMAND = auto()
    SIGN = auto()
    GROUP = auto()
    BINDER = auto()


@dataclass(frozen=True)
class Node:
    """`args` holds the content of a group, the body of a binder or the arguments of a command such as \\frac.

    `call` is the bracket that follows a name, `marks` are its primes or star, and `bound` is what a binder binds.
    """

    kind: Is
    text: str
    args: tuple[Row, ...] = ()
    closer: str = ""
    sub: Row = ()
    sup: Row = ()
    marks: str = ""
    call: "Node | None" = None
    bound: tuple[str, ...] = ()
    bold: bool = field(default=False, compare=False)

    @cached_property
    def name(self) -> str:
        if self.kind not in (Is.LETTER, Is.WORDS):
            return self.text
        return _shown(Node(self.kind, self.text, sub=self.sub, marks=self.marks))

    @property
    def body(self) -> Row:
        return self.args[0]

    @property
    def argument(self) -> Row:
        return self.call.body if self.call else ()

    @property
    def is_plain(self) -> bool:
        """Whether it is a symbol by itself, neither called nor raised."""
        return self.kind is Is.LETTER and not (self.call or self.sup)

    def calling(self, argument: Iterable["Node"]) -> "Node":
        return replace(self, call=group(argument))

    def mapped(self, change: Callable[[Row], Row], subscript: bool = True) -> "Node":
        """The node with `change` applied to each row directly in it."""
        if self.size == 1:
            return self
        sub = change(self.sub) if self.sub and subscript else self.sub
        sup = change(self.sup) if self.sup else ()
        args, call = tuple(map(change, self.args)), self.call and self.call.mapped(change)
        if (args, sub, sup, call) == (self.args, self.sub, self.sup, self.call):
            return self
        return Node(self.kind, self.text, args, self.closer, sub, sup, self.marks, call, self.bound, self.bold)

    @cached_property
    def size(self) -> int:
        inside = chain(self.sub, self.sup, *self.args, [self.call] if self.call else ())
        return 1 + sum(node.size for node in inside)

    @cached_property
    def parts(self) -> Row:
        """Itself and all within it, parents first. The subscript of a name is part of the name, and is left out."""
        inside = chain(self.sub * (self.kind is Is.BINDER), self.sup, *self.args, self.argument)
        return (self, *(part for node in inside for part in node.parts))


def sign(text: str) -> Node:
    return Node(Is.SIGN, text)


def letter(text: str, sub: Row = ()) -> Node:
    return Node(Is.LETTER, text, sub=sub)


def number(value: int) -> Node:
    return Node(Is.NUMBER, str(value))


def group(row: Iterable[Node]) -> Node:
    return Node(Is.GROUP, "(", (tuple(row),), ")")


def fraction(top: Iterable[Node], bottom: Iterable[Node]) -> Node:
    return Node(Is.COMMAND, r"\frac", (tuple(top), tuple(bottom)))


def unknown(node: Node) -> Node:
    return Node(Is.COMMAND, UNKNOWN, ((node,),))


def raised(row: Row, power: Row) -> Node:
    """A row as one factor, bracketed if need be, to a power if one is given."""
    alone = len(row) == 1 and not (power and (row[0].sup or row[0].call or row[0].kind in (Is.COMMAND, Is.BINDER)))
    base = row[0] if alone else group(row)
    return replace(base, sup=power) if power else base


def unwrapped(row: Row) -> Row:
    """A row without the brackets that enclose all of it."""
    while len(row) == 1 and row[0].text in ("(", "[", "{", r"\{") and not (row[0].sub or row[0].sup):
        row = row[0].body
    return row


def split(row: Sequence[Node], signs: Iterable[str]) -> list[Row]:
    parts: list[list[Node]] = [[]]
    for node in row:
        if node.kind is Is.SIGN and node.text in signs:
            parts.append([])
        else:
            parts[-1].append(node)
    return [tuple(part) for part in parts]


def joined(parts: Iterable[Row], separator: str) -> Row:
    return tuple(node for part in parts for node in (sign(separator), *part))[1:]


def has_sign(row: Iterable[Node], signs: Iterable[str]) -> bool:
    return any(node.kind is Is.SIGN and node.text in signs for node in row)


def nodes(row: Iterable[Node], subscripts: bool = False) -> list[Node]:
    found = [part for node in row for part in node.parts]
    if subscripts:
        found += (
            nodes((part for node in found if node.kind is not Is.BINDER for part in node.sub), True) if found else ()
        )
    return found


def within_limits(row: Row) -> Row:
    if sum(node.size for node in row) > MAX_NODES:
        raise LimitError(f"this has more than {MAX_NODES:,} parts, with its definitions and sums written out.")
    return row


def letters(row: Iterable[Node], subscripts: bool = False) -> list[Node]:
    return [node for node in nodes(row, subscripts) if node.kind is Is.LETTER]


def bound_by(node: Node) -> tuple[str, ...]:
    """What a binder binds, or the x of a mean over x ∼ p or p(x)."""
    if node.kind is not Is.COMMAND or not node.call:
        return node.bound
    *drawn, law = split(node.sub, [r"\sim"])
    outcomes = drawn[0] if drawn else split(law[0].argument, ["|", ";"])[0] if law else ()
    return tuple(x.name for x in letters(outcomes))


def free_letters(row: Iterable[Node], subscripts: bool = False) -> list[Node]:
    """The letters that no binder in the row binds."""
    found = []
    for node in row:
        if node.kind is Is.LETTER:
            found.append(node)
        own_subscript = node.sub if subscripts or node.kind is Is.BINDER else ()
        inside = (*own_subscript, *node.sup, *(part for arg in node.args for part in arg), *node.argument)
        found += (inner for inner in free_letters(inside, subscripts) if inner.name not in node.bound)
    return found


def rewritten(row: Row, change: Callable[[Node], Sequence[Node] | None], subscripts: bool = False) -> Row:
    """Apply `change` from the outside in. Where it returns None, the node stays and its inside is rewritten."""
    result: list[Node] = []
    for node in row:
        if (new := change(node)) is None:
            descend = subscripts or node.kind is Is.BINDER
            new = [node.mapped(lambda inner: rewritten(inner, change, subscripts), descend)]
        result += new
    return tuple(result)


def substituted(row: Row, values: Mapping[str, Row]) -> Row:
    """Put rows in place of free symbols, in subscripts too. A bound symbol that would capture one is renamed."""
    incoming = {node.name for value in values.values() for node in free_letters(value, subscripts=True)}

    def change(node: Node) -> list[Node] | None:
        if node.bound and (captured := incoming & set(node.bound) - values.keys()):
            node = renamed(node, min(captured), fresh_index([node, *chain(*values.values())]))
            return list(substituted((node,), values))
        if values.keys() & set(node.bound):
            outer = {name: value for name, value in values.items() if name not in node.bound}
            return [node.mapped(lambda inner: substituted(inner, outer))]
        if node.kind is Is.LETTER and not node.call and node.name in values:
            return [raised(values[node.name], substituted(node.sup, values))]
        return None

    return rewritten(row, change, subscripts=True)


def renamed(binder: Node, old: str, new: str) -> Node:
    inside = binder.mapped(lambda inner: substituted(inner, {old: (letter(new),)}))
    return replace(inside, bound=tuple(new if name == old else name for name in binder.bound))


def fresh_index(row: Iterable[Node]) -> str:
    taken = {node.text for node in letters(row, subscripts=True)}
    return next((name for name in "ijklrsuvw" if name not in taken), r"\iota")


def show(row: Iterable[Node]) -> str:
    """LaTeX in the reader's own spellings, in which the extent of every operator is explicit."""
    row = tuple(row)
    shown = []
    for index, node in enumerate(row):
        text, following = _shown(node), row[index + 1] if index + 1 < len(row) else None
        if node.kind is Is.BINDER and following and following.text not in RELATIONS | SEPARATORS:
            text = f"({text})"
        # Side by side, 2 and 3 or 2 and 1/4 are a product, not a numeral or a mixed number.
        numeral_follows = following and (following.kind is Is.NUMBER or following.text == r"\frac")
        shown.append(text + r" \cdot" * bool(node.kind is Is.NUMBER and numeral_follows))
    return " ".join(shown)


def _shown(node: Node) -> str:
    sub = f"_{{{show(node.sub)}}}" if node.sub else ""
    sup = f"^{{{show(node.sup)}}}" if node.sup else ""
    if node.kind is Is.BINDER:
        body = f"({show(node.body)})" if has_sign(node.body, ("+", "-")) else show(node.body)
        if node.text == LIST:
            return f"({show(node.body)}){sub}{sup}"
        if node.text == AT:
            return rf"\left. {body} \right|{sub}"
        return f"{node.text}{sub}{sup} {body}" + (rf" \, d {node.bound[0]}" if node.text == r"\int" else "")
    if node.kind is Is.GROUP:
        opener, closer = _SIZED.get((node.text, node.closer), (node.text, node.closer))
        space = " " * (len(opener) > 2)
        return f"{opener}{space}{show(node.body)}{space}{closer}{node.marks}{sub}{sup}"
    if node.text == r"\sqrt" and len(node.args) == 2:
        return rf"\sqrt[{show(node.args[1])}]{{{show(node.body)}}}{sup}"
    if node.text == UNKNOWN:
        return show(node.body)
    if node.text == "!" and node.args:
        return f"{show(node.body)}!{sup}"
    text = node.text
    if node.kind is Is.WORDS:
        text = rf"\mathrm{{{text}}}" if text.isalpha() else rf"\text{{{text}}}"
    elif node.kind is Is.COMMAND and (text[1:2].isupper() or text in (r"\tr", r"\rank", r"\sign", r"\diag", r"\erf")):
        text = rf"\operatorname{{{text[1:]}}}"
    text += "".join(f"{{{show(arg)}}}" for arg in node.args) + sub + node.marks
    if sup and node.marks and not node.call:
        text = f"({text})"
    return text + sup + (_shown(node.call) if node.call else "")


_SIZED = {
    ("|", "|"): (r"\lvert", r"\rvert"),
    (r"\|", r"\|"): (r"\lVert", r"\rVert"),
    (r"\begin{array}", r"\end{array}"): (r"\begin{array}{c}", r"\end{array}"),
}
