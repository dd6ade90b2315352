"""From the surface of a formula to a form: all that bears on shapes, and nothing else."""

import re
from collections.abc import Iterable, Sequence
from itertools import pairwise

from verify.notation import letters
from verify.notation.shapes import calculus as rules
from verify.notation.shapes import grids
from verify.notation.shapes.calculus import CLASH, MATRIX, NUMBER, ODD, UNSTATED, UNUSUAL, VECTOR, Form, Rule, Shape
from verify.notation.shapes.found import key_of
from verify.notation.spellings import FUNCTIONS
from verify.notation.surface import SEPARATORS, Node, Row, has_sign, names, nodes, split
from verify.notation.tokens import Kind

PRIMES, LAYOUT = "'", r"\partial"  # two conventions, which are chosen as ranks are
ENTRYWISE = (r"\exp", r"\log", r"\ln", r"\tanh", r"\sigmoid", r"\relu", r"\sign", r"\sgn")
EVERY_INDEX = (":", r"\cdot", "*")
_VECTORS = letters.VECTORS | {*"ghr", r"\epsilon", r"\phi", r"\xi"}
_MATRICES = {*"ABHPQSUVWX", r"\Sigma", r"\Lambda", r"\Omega", r"\Phi", r"\Psi", r"\Gamma", r"\Theta"}
_NUMBERS = {*"ijklmntN", r"\eta", r"\gamma", r"\lambda", r"\rho", r"\sigma", r"\tau", r"\pi"}
_CLAUSES = (",", ";", ":", r"\mid", "|", r"\|", r"\implies", r"\iff", r"\land", r"\lor", r"\forall", r"\if")
_CLAUSES += ("&", "\\\\")
_CLAUSES += (r"\in", r"\notin", r"\perp", r"\to", r"\subseteq", r"\where", r"\exists", r"\mapsto", r"\at")
_EQUALS = ("=", ":=", r"\ne", r"\approx", r"\sim", r"\equiv", r"\leftarrow", r"\gets")
_ORDERS = ("<", ">", r"\le", r"\ge")
_LOEWNER = (r"\succ", r"\succeq", r"\prec", r"\preceq")
_SIGNS = ("+", "-", r"\pm", r"\mp")
_OF_SQUARES = (r"\tr", r"\Tr", r"\trace", r"\Trace", r"\det", r"\logdet")
_MEANS = (r"\mathbb{E}", "E")
_NORMAL = ("N", r"\mathcal{N}", r"\Normal", r"\Gaussian")
_OPERATORS = (*FUNCTIONS, r"\logdet", r"\Var", r"\Cov", r"\mathbb{P}", r"\KL", r"\sup", r"\inf", r"\norm")
_CALLED = (*letters.FUNCTIONS, *"hFLJpqO", r"\ell", r"\psi", r"\phi", r"\sigma", r"\mathcal{L}")
_DIFFERENTIALS = ("d", r"\dd", r"\partial")
_ARRAY, _SQUARE = (CLASH, 0, 1), (2 * ODD, CLASH, 0)


def texts(row: Row) -> list[str]:
    return [node.text for node in row]


def custom_of(name: str) -> Shape:
    letter = letters.letter_of(name)
    return VECTOR if letter in _VECTORS else MATRIX if letter in _MATRICES else NUMBER


def made(rule: Rule, *parts: Form, costs: tuple[int, ...] = (0, 0, 0), sizes: Iterable[str | None] = ()) -> Form:
    return Form(rule, parts, costs=costs, sizes=tuple(sizes))


class Sketch:
    """The forms of several formulas, in which each name has one slot."""

    def __init__(self, rows: Sequence[Row], arrays: Iterable[str], numbers: Iterable[str]) -> None:
        everything = [node for row in rows for node in nodes(row)]
        named = [node for node in everything if node.name]
        self.slots: dict[str, int] = {}
        self.spelled: dict[str, set[str]] = {}  # the names under each key
        self.factors: list[tuple[tuple[str, ...], Form]] = []  # each with its spelling
        self.asides: list[Form] = []  # what indices and arguments show
        self.bold: set[str] = set()
        self.marked = {key_of(x.name) for x in named if _is_marked(x.sup, "T", r"\top") and x.text not in _NUMBERS}
        self.bare = {node.name for node in named if node.call is None} - _differentiated(rows, everything)
        self.bare |= set(arrays)
        self.called = {node.name for node in named if node.call and len(node.argument) == 1} - self.bare
        self.numbers = set(numbers)
        self.ends = _ends_of_sums(everything)
        self.raised = {node.name for node in named if names(node.sup) and not _is_marked(node.sup, "T")}
        marks = {id(node.sup[-1]) for node in everything if node.sup and node.token.kind is not Kind.SIGN}
        marks |= {id(node.sup[-1]) for node in everything if node.sup and node.is_bracket and not node.sub}
        self.counts = {x.name for row in rows for x in names(row, subscripts=True) if id(x) not in marks}

    def name(self, key: str, costs: tuple[int, ...] = (0, 0, 0)) -> Form:
        slot = self.slots.setdefault(key, len(self.slots))
        return Form(None, slot=slot, costs=costs, custom=custom_of(key), mask=3 << 2 * slot)

    def row(self, row: Row) -> Form:
        clauses = [self._relation(clause) for clause in split(row, _CLAUSES)]
        return clauses[0] if len(clauses) == 1 else made(rules.anything, *clauses)

    def _relation(self, row: Row) -> Form:
        sides = [self._sum(side) for side in split(row, (*_EQUALS, *_ORDERS, *_LOEWNER))]
        if len(sides) == 1:
            return sides[0]
        if has_sign(row, _LOEWNER):
            return made(rules.of_a_square, *sides, costs=_SQUARE)
        return made(rules.ordered, *sides) if has_sign(row, _ORDERS) else made(rules.number, made(rules.alike, *sides))

    def _sum(self, row: Row) -> Form:
        terms = [self._product(term) for term in split(row, _SIGNS) if term]
        return terms[0] if len(terms) == 1 else made(rules.alike, *terms)

    def _product(self, row: Row) -> Form:
        factors: list[Form] = []
        rest = list(row)
        while rest:
            if rest[0].text == "/" and rest[1:]:
                del rest[0]
                factors.append(made(rules.of_numbers, self._factor(rest)))
            elif rest[0].text == r"\cdot" and factors and rest[1:]:
                del rest[0]
                factors[-1] = made(rules.dot, factors[-1], self._factor(rest))
            elif rest[0].text in (r"\odot", r"\circ") and factors and rest[1:]:
                costs = (ODD * (rest.pop(0).text == r"\odot"), 0, 0)
                both = made(rules.alike, made(rules.product, *factors), self._factor(rest))
                factors = [made(rules.kept, both, costs=costs)]
            elif rest[0].text in (r"\dd", "d") and rest[1:] and (rest[0].text != "d" or r"\int" in texts(row)):
                del rest[:2]
            else:
                factors.append(self._factor(rest))
        return factors[0] if len(factors) == 1 else made(rules.product, *factors)

    def _factor(self, rest: list[Node]) -> Form:
        """The form of the factor that these nodes start with, which are taken off the list."""
        node = rest.pop(0)
        if node.text == r"\nabla" or (node.text == r"\partial" and node.sub):
            return self._gradient(node, rest)
        if node.text == r"\frac" and (below := variables_of(node)):
            above = node.args[0][1:]
            for whole in (letters.without_subscript(x.name) for x in below if len(x.sub) == 1):
                self.asides += [self.name(whole, (2 * UNUSUAL, 0, 0))] if whole in self.bare else []  # of ∂/∂θⱼ
            body = self._differentiand(list(above) or rest, whole=bool(above))
            return self._derivative(body, [self._letter(x) for x in below])
        if node.text == r"\mathbb{E}" and rest and rest[0].is_bracket:
            return self._factor(rest)
        if node.text in _OPERATORS and not node.args:
            return self._operator(node, rest)
        if node.name and node.call and not self._is_call(node):
            rest.insert(0, node.call)
            return self._raised(node, self._letter(node, rest), rest)
        form = self._raised(node, self._core(node, rest), rest)
        form = self._raised(node.call, form, rest) if node.call else form
        self.factors.append((node.spelling, form))
        return form

    def _core(self, node: Node, rest: list[Node]) -> Form:
        if node.name:
            return self._call(node) if node.call else self._letter(node, rest)
        if node.is_bracket:
            return self._bracket(node)
        if node.text == r"\frac":
            return made(rules.first, self.row(node.args[0]), made(rules.of_numbers, self.row(node.args[1])))
        if node.text == r"\sqrt":
            return made(rules.square, self.row(node.body), costs=(0, CLASH, UNUSUAL))
        if node.text == r"\mathbf{1}" or (node.text == "1" and (node.sub or _is_marked(node.sup, "T", r"\top"))):
            return self._ones(node, rest)
        if node.text in ("0", r"\dots", r"\infty") or node.args:
            return Form(rules.anything, tuple(map(self.row, node.args)), is_zero=node.text == "0")
        return made(rules.number)

    def _ones(self, node: Node, rest: list[Node]) -> Form:
        size = texts(node.sub)
        if rest and rest[0].is_bracket and has_sign(rest[0].body, (*_EQUALS, *_ORDERS, r"\in")):
            return made(rules.number, self.row(rest.pop(0).body))
        if size and (len(size) > 1 or size[0] not in letters.SIZES):
            return made(rules.number)
        self.factors.append(((node.text, *size), form := made(rules.column, sizes=size)))
        return form

    def _letter(self, node: Node, rest: Sequence[Node] = (), is_argument: bool = False) -> Form:
        if node.text == "I" and len(node.sub) <= 1 and not (node.primes or node.name in self.numbers):
            is_sized = bool(node.sub) and node.sub[0].text in letters.SIZES
            own = self.name("I", (ODD if is_sized or node.is_bold else 0, CLASH, 0))
            form = Form(rules.identity, (own,), sizes=tuple(texts(node.sub)), custom=MATRIX)
            self.factors.append(((node.name,), form))
            return form
        places = [text in EVERY_INDEX for text in texts(node.sub) if text != ","]
        if sorted(places) == [False, True]:  # A_{:,j} and A_{i,:}
            whole = self.named(letters.without_subscript(node.name))
            return made(rules.a_column if places[0] else rules.a_row, whole)
        if node.is_bold and not is_argument:
            self.bold.add(key_of(node.name))
        own = self.named(node.name)
        if node.primes != 1:
            return own
        after = rest[0] if rest else None
        leads = after is not None and (after.text == node.text or (own.custom == MATRIX and bool(after.name)))
        leads |= after is not None and node.text in ("x", "w") and after.text in (r"\beta", r"\theta", *_MATRICES)
        parts = self.name(PRIMES), self.named(node.name[:-1]), own
        return made(rules.primed, *parts, costs=(ODD if node.is_bold and after else 3 * UNUSUAL * leads,))

    def named(self, name: str) -> Form:
        self.spelled.setdefault(key_of(name), set()).add(name)
        return self.name(key_of(name))

    def _is_call(self, node: Node) -> bool:
        if has_sign(node.argument, SEPARATORS) or node.text in _MEANS or node.text.startswith(r"\mathrm{"):
            return True
        if node.name in self.called or node.text in (*letters.FUNCTIONS, r"\mathcal{N}"):
            return True
        if node.name in self.bare or node.text == "I" or (node.call and node.call.sup and len(node.argument) > 1):
            return False
        if _is_marked(node.sup, "T", r"\top") or texts(node.sup) == ["-", "1"]:
            return False
        return node.text in _CALLED or not has_sign(node.argument[1:], _SIGNS)

    def _call(self, node: Node) -> Form:
        arguments = split(node.argument, SEPARATORS)
        if node.text in _MEANS:
            return self._conditioned(node.argument)
        if node.text in _NORMAL and len(arguments) in (2, 3):
            return self._normal(arguments)
        forms = self.arguments(node)
        if node.text in ("p", "q", "P", "Q", "H", "I", "D", r"\pi") and not node.is_bold:
            return made(rules.number, *forms)
        key = key_of(node.name.rstrip("'")) + "()"
        self.spelled.setdefault(key, set()).add(node.name)
        for place, form in enumerate(forms):
            self.asides.append(made(rules.related, form, self.name(f"{key}{place}/{len(forms)}"), costs=(ODD,)))
        value = self.name(key, (ODD * node.is_bold, 0, 0 if node.is_bold else UNUSUAL))
        return self._derivative(value, forms * node.primes) if len(forms) == 1 and node.primes else value

    def arguments(self, node: Node) -> list[Form]:
        return [
            self._letter(row[0], is_argument=True) if len(row) == 1 and row[0].is_plain else self.row(row)
            for row in split(node.argument, SEPARATORS)
        ]

    def _conditioned(self, row: Row) -> Form:
        return made(rules.first, *map(self.row, split(row, SEPARATORS)))

    def _normal(self, arguments: list[Row]) -> Form:
        *points, spread = map(self.row, arguments)
        law = made(rules.weighted, made(rules.alike, *points), spread, costs=(0, CLASH, 0))
        return law if len(points) == 1 else made(rules.number, law)

    def _bracket(self, node: Node) -> Form:
        body = node.body
        doubled = node.text in ("|", r"\lvert") and texts(body) == [node.text] and body[0].is_bracket
        if doubled or node.text in (r"\|", r"\lVert") or (node.text == "|" and len(node.sub) == 1):
            return self._norm(self.row(body[0].body if doubled else body), node.sub)
        if node.text in ("|", r"\lvert"):
            is_named = any(x.text in (r"\Sigma", r"\Lambda") or (x.is_bold and x.text.isupper()) for x in body)
            return made(rules.of_a_square, self.row(body), costs=(ODD * is_named, UNUSUAL, 0))
        if node.text == r"\langle" and len(sides := split(body, ",")) == 2:
            return made(rules.inner, *map(self.row, sides), costs=_ARRAY)
        if node.text in grids.ENVIRONMENTS and body:
            return self._grid(node)
        if has_sign(body, ",") and _is_marked(node.sup, "T", r"\top"):
            *items, last = split(body, ",")
            if r"\dots" in texts(body):
                ends = [x.name for item in last for x in item.sub if x.name]
                return made(rules.repeated, self.row(last), sizes=(None, ends[-1] if ends else "n"))
            return Form(rules.blocks, tuple(map(self.row, (*items, last))), slot=len(items) + 1)
        if node.text.startswith(r"\begin") or has_sign(body, ","):
            return made(rules.anything, self.row(body))
        inside = self.row(body)
        if node.sub and (indices := self.indices(node.sub)) is not None:
            return made(rules.number, made(rules.sized, inside, costs=(ODD,), sizes=indices))
        return inside

    def _grid(self, node: Node) -> Form:
        grid = grids.cells(node) or [[()]]
        if not grids.has_dots(grid):
            form = Form(rules.blocks, tuple(self.row(cell) for row in grid for cell in row), slot=len(grid[0]))
        elif found := grids.dotted(grid):
            form = made(rules.repeated, self.row(found.last), sizes=found.ends)
        else:
            form = made(rules.anything, self.row(node.body))
        self.factors.append((grids.spelling(node), form))
        return made(rules.of_a_square, form) if "vmatrix" in node.text else form

    def indices(self, subscript: Row) -> list[str | None] | None:
        """The sizes that the one or two indices of an entry run to."""
        indices = [x.text for x in subscript if x.text != ","]
        is_entry = 1 <= len(indices) <= 2 and all(x in letters.INDICES or x in self.ends for x in indices)
        return [self.end_of(x) for x in indices] if is_entry else None

    def end_of(self, index: str) -> str | None:
        """Where no sum says it, the end is known by the index's own letter."""
        return self.ends.get(index, UNSTATED + index if len(index) == 1 else None)

    def _norm(self, inside: Form, subscript: Row) -> Form:
        kind = subscript[0].text if subscript else ""
        if kind in ("L", r"\psi", r"\mathrm{TV}", r"\TV") or kind.startswith(r"\mathcal"):
            return made(rules.number, inside)
        if kind in ("F", "*", r"\mathrm{op}", r"\mathrm{F}") or texts(subscript) == ["o", "p"]:
            return made(rules.inner, inside, costs=(CLASH, UNUSUAL, 0))
        if subscript and subscript[0].name and letters.is_capital(kind):
            inside = made(rules.weighted, inside, self.row(subscript))
        return made(rules.inner, inside, costs=_ARRAY)

    def _raised(self, node: Node, base: Form, rest: Sequence[Node]) -> Form:
        script = texts(node.sup)
        if node.primes and not node.name:
            leads = bool(rest) and (rest[0].is_bracket or custom_of(rest[0].name or "1") == MATRIX)
            base = made(rules.primed, self.name(PRIMES), base, base, costs=(3 * UNUSUAL * leads,))
        if (
            (node.is_sign and node.text != r"\mathbf{1}")
            or not script
            or (node.is_bracket and node.sub and node.text in ("[", r"\{"))
        ):
            return base
        if script[-1] in (r"\top", "T") and script[:-1] in ([], ["-"]):
            base = made(rules.square, base, costs=(0, CLASH, 0)) if script[0] == "-" else base
            return made(rules.transposed, base, costs=(self._as_a_power(node, rest), 0, 0))
        if script == ["t"] and "t" not in self.counts:
            return made(rules.transposed, base, costs=(3 * UNUSUAL * self._is_multiplied(node, rest), 0, 0))
        if script[0] == "-" and len(script) > 1 and not names(node.sup):
            inside = [node] if node.name else names(node.body)
            odds = sum(custom_of(x.name) == MATRIX or x.text == "I" for x in inside)
            return made(rules.square, base, costs=(UNUSUAL * odds, CLASH, 0))
        if not names(node.sup) and script not in (["+"], ["0"], ["*"]):
            form = made(rules.square, base, costs=(0, ODD if script == ["2"] else CLASH, 1))
        else:  # a power, or the number of an iterate
            form = made(rules.kept, made(rules.first, base, self.row(node.sup)), costs=(0, 2, 2))
        form.custom = base.custom
        return form

    def _as_a_power(self, node: Node, rest: Sequence[Node]) -> int:
        """What it costs that a number has this mark. T may be a horizon, as in γ^T beside γ^t."""
        inside = [node] if node.name else names(node.body)
        if not node.name and any(_is_marked(x.sup, "T", r"\top") for x in nodes(node.body)):
            return UNUSUAL
        if node.sup[-1].text != "T":
            return CLASH
        if node.name in self.raised or all(x.text in _NUMBERS or x.name in self.numbers for x in inside):
            return 0
        if "T" in self.counts and node.sup[0].text == "-" and custom_of(node.name or "1") != MATRIX:
            return 0
        if "T" not in self.counts:
            return ODD if texts(node.body)[:1] != ["1"] else 0
        return ODD if self._is_multiplied(node, rest) or any(custom_of(x.name) == MATRIX for x in inside) else 1

    def _is_multiplied(self, node: Node, rest: Sequence[Node]) -> bool:
        after = [rest[0], *names(rest[0].body)] if rest else []
        before = node.tokens[node.start - 1].text if node.start else ""
        is_latin = len(node.text) == 1 and texts(node.body)[:1] != ["1"]
        return is_latin and (before == node.text or any(x.name and custom_of(x.name) != NUMBER for x in after))

    def _operator(self, node: Node, rest: list[Node]) -> Form:
        bracket = rest.pop(0) if rest and rest[0].is_bracket and rest[0].text in ("(", "[", r"\{", "{") else None
        if bracket is None:
            stop = next((i for i, x in enumerate(rest) if i and (x.text in (*_OPERATORS, "/", r"\cdot"))), len(rest))
        row, rest[:] = (bracket.body, rest) if bracket else (tuple(rest[:stop]), rest[stop:])
        if node.sub and node.text in (r"\max", r"\min", r"\sup", r"\inf"):
            self.asides.append(made(rules.anything, *(self.row(x.body) for x in node.sub if x.is_bracket)))
        arguments = split(split(row, (r"\mid", "|"))[0], ",")
        if node.text in _NORMAL and len(arguments) == 2:
            return self._normal(arguments)
        forms = list(map(self.row, arguments))
        if node.text in _OF_SQUARES:
            is_quadratic = node.text != r"\det" and any(_is_marked(x.sup, "T", r"\top") for x in row)
            return made(rules.of_a_square, forms[0], costs=(UNUSUAL, CLASH, 0) if is_quadratic else _SQUARE)
        if node.text in (r"\Var", r"\Cov"):
            form = made(rules.outer, *forms, costs=(ODD * (node.text == r"\Cov" and len(forms) == 1), 0, 0))
        elif node.text in (r"\diag", r"\rank", r"\norm"):
            form = made(rules.diagonal if node.text == r"\diag" else rules.inner, forms[0], costs=_ARRAY)
            form = form if len(forms) == 1 else made(rules.anything, *forms)
        elif node.text in ENTRYWISE:
            form = made(rules.entrywise, forms[0])
        else:
            form = made(rules.number if node.text in (r"\mathbb{P}", r"\KL") else rules.of_numbers, *forms)
        return self._raised(bracket, form, rest) if bracket else form

    def _differentiand(self, rest: list[Node], whole: bool = False) -> Form:
        if len(rest) == 1 and rest[0].is_plain and rest[0].name not in self.bare:  # the L of ∂L/∂w
            return self.name(key_of(rest.pop().name) + "()")
        if not rest:
            return made(rules.anything)
        if rest[0].call and not whole and self._is_call(rest[0]):
            return self._factor(rest)
        row, rest[:] = tuple(rest), []
        return self._sum(row)

    def _derivative(self, body: Form, variables: list[Form]) -> Form:
        if len(variables) == 2:
            return made(rules.product, body, made(rules.outer, *variables))
        return made(rules.derivative, body, variables[0], self.name(LAYOUT, (0, 2 * UNUSUAL, ODD)))

    def _gradient(self, node: Node, rest: list[Node]) -> Form:
        """∇f(x) is shaped like x, and is transposed as a whole."""
        f = rest[0] if rest and rest[0].call and self._is_call(rest[0]) else None
        variables = [self._letter(x) for x in node.sub if x.name]
        if f is not None and f.call is not None:
            rest.pop(0)
            body = self._call(f)
            variables = variables or self.arguments(f)[-1 if has_sign(f.argument, ";") else 0 :]
        else:
            body = self._differentiand(rest)
        if len(variables) != 1:
            form = made(rules.anything, body, *variables)
        else:
            x = made(rules.kept, variables[0], costs=(UNUSUAL * (node.text == r"\nabla"), 0, 0))
            form = self._derivative(body, [x, x] if texts(node.sup) == ["2"] else [x])
        return self._raised(f.call, form, rest) if f and f.call else form


def _is_marked(script: Row, *marks: str) -> bool:
    return bool(script) and script[-1].text in marks


def variables_of(fraction: Node) -> list[Node]:
    """The x and y of ∂²f/∂x∂y. Nothing, if the fraction is no derivative."""
    above, below = fraction.args
    if not (above and below and above[0].text in _DIFFERENTIALS and below[0].text in _DIFFERENTIALS):
        return []
    found = [x for d, node in pairwise(below) if d.text in _DIFFERENTIALS for x in names([node])[:1]]
    return found * 2 if len(found) == 1 and texts(above[0].sup) == ["2"] else found


def _differentiated(rows: Sequence[Row], everything: list[Node]) -> set[str]:
    """The functions that stand without their arguments in ∂L/∂w and ∇f."""
    inside = [*rows, *(arg for node in everything for arg in (*node.args, node.argument))]
    marked = {b.name for row in inside for a, b in pairwise(row) if a.text in (r"\nabla", r"\partial")}
    marked |= {x.name for node in everything if node.text == r"\frac" and variables_of(node) for x in node.body[1:2]}
    return marked & {node.name for node in everything if node.call}


def _ends_of_sums(everything: list[Node]) -> dict[str, str | None]:
    """The n of each Σ from i = 1 to n, unless i has two such."""
    ends: dict[str, str | None] = {}
    for node in everything:
        if node.text not in (r"\sum", r"\prod"):
            continue
        signs = texts(node.sub)[-2:]
        last = node.sub[-1].body if signs == [r"\in", "["] else node.sup
        if not last:
            continue
        end = last[0].name or last[0].text
        is_size = len(last) == 1 and (last[0].is_plain or re.fullmatch(r"[2-9]|[1-9]\d", end))
        is_size = is_size and (len(node.sub) <= 1 or signs in (["=", "1"], [r"\in", "["]))
        for index in [x.text for x in split(node.sub, ("=", r"\in"))[0] if x.name] or ["i"]:
            ends[index] = end if is_size and ends.get(index, end) == end else None
    return ends
