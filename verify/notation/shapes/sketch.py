"""From the surface of a formula to a form: all that bears on shapes, and nothing else."""

from collections.abc import Iterable, Sequence

from verify.notation import letters
from verify.notation.shapes import calculus as rules
from verify.notation.shapes import grids
from verify.notation.shapes.calculus import CLASH, MATRIX, NUMBER, ODD, UNUSUAL, Form, Rule
from verify.notation.shapes.found import key_of
from verify.notation.shapes.uses import MEANS, SIGNS, Uses, custom_of, is_marked, texts, variables_of
from verify.notation.spellings import FUNCTIONS
from verify.notation.surface import SEPARATORS, Node, Row, has_sign, names, split

PRIMES, LAYOUT = "'", r"\partial"  # two conventions, which are chosen as ranks are
ENTRYWISE = (r"\exp", r"\log", r"\ln", r"\tanh", r"\sigmoid", r"\relu", r"\sign", r"\sgn")
EVERY_INDEX = (":", r"\cdot", "*")
_CLAUSES: tuple[str, ...] = (
    ",",
    ";",
    ":",
    r"\mid",
    "|",
    r"\|",
    r"\implies",
    r"\iff",
    r"\land",
    r"\lor",
    r"\forall",
    r"\if",
)
_CLAUSES += (r"\in", r"\notin", r"\perp", r"\to", r"\subseteq", r"\where", r"\exists", r"\mapsto", r"\at", "&", "\\\\")
_EQUALS = ("=", ":=", r"\ne", r"\approx", r"\sim", r"\equiv", r"\leftarrow", r"\gets")
_ORDERS = ("<", ">", r"\le", r"\ge")
_LOEWNER = (r"\succ", r"\succeq", r"\prec", r"\preceq")
_OF_EVENTS = (r"\cap", r"\cup", r"\setminus")
_OF_SQUARES = (r"\tr", r"\Tr", r"\trace", r"\Trace", r"\det", r"\logdet")
_NORMAL = ("N", r"\mathcal{N}", r"\Normal", r"\Gaussian")
_OPERATORS = (*FUNCTIONS, r"\logdet", r"\Var", r"\Cov", r"\mathbb{P}", r"\KL", r"\sup", r"\inf", r"\norm")
_ARRAY, _SQUARE = (CLASH, 0, 1), (2 * ODD, CLASH, 0)


def made(rule: Rule, *parts: Form, costs: tuple[int, ...] = (0, 0, 0), sizes: Iterable[str | None] = ()) -> Form:
    return Form(rule, parts, costs=costs, sizes=tuple(sizes))


class Sketch:
    """The forms of several formulas, in which each name has one slot."""

    def __init__(self, rows: Sequence[Row], arrays: Iterable[str], numbers: Iterable[str]) -> None:
        self.uses = Uses(rows, arrays, numbers)
        self.slots: dict[str, int] = {}
        self.spelled: dict[str, set[str]] = {}  # the names under each key
        self.factors: list[tuple[tuple[str, ...], Form]] = []  # each with its spelling
        self.asides: list[Form] = []  # what indices and arguments show
        self.bold: set[str] = set()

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
        terms = [self._product(term) for term in split(row, SIGNS) if term]
        if len(terms) == 1:
            return terms[0]
        customs = {term.custom for term in terms}
        return Form(rules.alike, tuple(terms), custom=customs.pop() if len(customs) == 1 else NUMBER)

    def _product(self, row: Row) -> Form:
        if has_sign(row, _OF_EVENTS):
            return made(rules.of_numbers, *map(self._product, split(row, _OF_EVENTS)))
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
                self.asides += [self.name(whole, (2 * UNUSUAL, 0, 0))] if whole in self.uses.bare else []  # of ∂/∂θⱼ
            body = self._differentiand(list(above) or rest, whole=bool(above))
            return self._derivative(body, [self._letter(x) for x in below])
        if node.text == r"\mathbb{E}" and rest and rest[0].is_bracket:
            return self._factor(rest)
        if node.text in _OPERATORS and not node.args:
            return self._operator(node, rest)
        if node.name and node.call and not self.uses.is_call(node):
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
        if node.text == r"\mathbf{1}" or (node.text == "1" and (node.sub or is_marked(node.sup, "T", r"\top"))):
            return self._ones(node, rest)
        if node.text in ("0", r"\dots", r"\infty") or node.args:
            return Form(rules.anything, tuple(map(self.row, node.args)), is_zero=node.text == "0")
        return made(rules.number)

    def _ones(self, node: Node, rest: list[Node]) -> Form:
        size = texts(node.sub)
        if rest and rest[0].is_bracket and not node.sup:  # an indicator
            return made(rules.number, self.row(rest.pop(0).body))
        if size and (len(size) > 1 or size[0] not in letters.SIZES):
            return made(rules.number)
        self.factors.append(((node.text, *size), form := made(rules.column, sizes=size)))
        return form

    def _letter(self, node: Node, rest: Sequence[Node] = (), is_argument: bool = False) -> Form:
        if node.text == "I" and len(node.sub) <= 1 and not (node.primes or node.name in self.uses.numbers):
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
        if node.primes != 1 or not node.name.endswith("'"):
            return own
        after = rest[0] if rest else None
        leads = after is not None and (after.text == node.text or (own.custom == MATRIX and bool(after.name)))
        if after is not None and after.name and node.text in ("x", "w"):
            leads |= after.text in (r"\beta", r"\theta") or custom_of(after.name) == MATRIX
        parts = self.name(PRIMES), self.named(node.name[:-1]), own
        return made(
            rules.primed, *parts, costs=(ODD if node.is_bold and after else 3 * UNUSUAL * leads, int(bool(after)))
        )

    def named(self, name: str) -> Form:
        self.spelled.setdefault(key_of(name), set()).add(name)
        return self.name(key_of(name))

    def _call(self, node: Node) -> Form:
        arguments = split(node.argument, SEPARATORS)
        if node.text in MEANS:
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
            inside = self.row(body[0].body if doubled else body)
            is_of_a_function = any(x.text == "f" and not x.call and not x.is_bold for x in body)
            return made(rules.number, inside) if is_of_a_function else self._norm(inside, node.sub)
        if node.text in ("|", r"\lvert"):
            is_named = any(x.text in (r"\Sigma", r"\Lambda") or (x.is_bold and x.text.isupper()) for x in body)
            return made(rules.of_a_square, self.row(body), costs=(ODD * is_named, UNUSUAL, 0))
        if node.text == r"\langle" and len(sides := split(body, ",")) == 2:
            return made(rules.inner, *map(self.row, sides), costs=_ARRAY)
        if node.text in grids.ENVIRONMENTS and body:
            return self._grid(node)
        if has_sign(body, ",") and is_marked(node.sup, "T", r"\top"):
            *items, last = split(body, ",")
            if r"\dots" in texts(body):
                ends = [x.name for item in last for x in item.sub if x.name]
                return made(rules.repeated, self.row(last), sizes=(None, ends[-1] if ends else "n"))
            return Form(rules.blocks, tuple(map(self.row, (*items, last))), slot=len(items) + 1)
        if node.text.startswith(r"\begin") or has_sign(body, ","):
            return made(rules.anything, self.row(body))
        inside = self.row(body)
        if node.sub and (indices := self.uses.indices(node.sub)) is not None:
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
            base = made(rules.primed, self.name(PRIMES), base, base, costs=(3 * UNUSUAL * leads, 1))
        if (
            (node.is_sign and node.text != r"\mathbf{1}")
            or not script
            or (node.is_bracket and node.sub and node.text in ("[", r"\{"))
        ):
            return base
        if script[-1] in (r"\top", "T") and script[:-1] in ([], ["-"]):
            base = made(rules.square, base, costs=(0, CLASH, 0)) if script[0] == "-" else base
            return made(rules.transposed, base, costs=(self.uses.as_a_power(node, rest), 0, 0))
        if script == ["t"] and "t" not in self.uses.counts:
            return made(rules.transposed, base, costs=(3 * UNUSUAL * self.uses.is_multiplied(node, rest), 0, 0))
        if script[0] == "-" and len(script) > 1 and not names(node.sup):
            inside = [node] if node.name else names(node.body)
            odds = sum(custom_of(x.name) == MATRIX or x.text == "I" for x in inside)
            return made(rules.square, base, costs=(UNUSUAL * odds, CLASH, 0))
        if not names(node.sup) and script not in (["+"], ["0"], ["*"]):
            form = made(rules.square, base, costs=(0, ODD if script == ["2"] else CLASH, 1))
        else:  # a power, or the number of an iterate
            form = made(
                rules.kept, made(rules.first, base, made(rules.of_numbers, self.row(node.sup))), costs=(0, 2, 2)
            )
        form.custom = base.custom
        return form

    def _operator(self, node: Node, rest: list[Node]) -> Form:
        bracket = rest.pop(0) if rest and rest[0].is_bracket and rest[0].text in ("(", "[", r"\{", "{") else None
        if bracket is None:
            stop = next((i for i, x in enumerate(rest) if i and (x.text in (*_OPERATORS, "/", r"\cdot"))), len(rest))
        row, rest[:] = (bracket.body, rest) if bracket else (tuple(rest[:stop]), rest[stop:])
        if node.sub and node.text in (r"\max", r"\min", r"\sup", r"\inf"):
            self.asides.append(self.row(node.sub))
        arguments = split(split(row, (r"\mid", "|"))[0], ",")
        if node.text in _NORMAL and len(arguments) == 2:
            return self._normal(arguments)
        forms = list(map(self.row, arguments))
        if node.text in _OF_SQUARES:
            is_quadratic = node.text != r"\det" and any(is_marked(x.sup, "T", r"\top") for x in row)
            return made(rules.of_a_square, forms[0], costs=(UNUSUAL, CLASH, 0) if is_quadratic else _SQUARE)
        if node.text in (r"\Var", r"\Cov"):
            form = made(rules.outer, *forms, costs=(ODD * (node.text == r"\Cov" and len(forms) == 1), 0, 0))
        elif node.text in (r"\diag", r"\rank", r"\norm"):
            form = made(rules.diagonal if node.text == r"\diag" else rules.inner, forms[0], costs=_ARRAY)
            form = form if len(forms) == 1 else made(rules.anything, *forms)
        elif node.text in ENTRYWISE:
            form = made(rules.entrywise, forms[0])
        else:
            form = made(rules.number if node.text == r"\KL" else rules.of_numbers, *forms)
        return self._raised(bracket, form, rest) if bracket else form

    def _differentiand(self, rest: list[Node], whole: bool = False) -> Form:
        if len(rest) == 1 and rest[0].is_plain and rest[0].name not in self.uses.bare:  # the L of ∂L/∂w
            return self.name(key_of(rest.pop().name) + "()")
        if not rest:
            return made(rules.anything)
        if rest[0].call and not whole and self.uses.is_call(rest[0]):
            return self._factor(rest)
        row, rest[:] = tuple(rest), []
        return self._sum(row)

    def _derivative(self, body: Form, variables: list[Form]) -> Form:
        if len(variables) == 2:
            return made(rules.product, body, made(rules.outer, *variables))
        return made(rules.derivative, body, variables[0], self.name(LAYOUT, (0, 2 * UNUSUAL, ODD)))

    def _gradient(self, node: Node, rest: list[Node]) -> Form:
        """∇f(x) is shaped like x, and is transposed as a whole."""
        f = rest[0] if rest and rest[0].call and self.uses.is_call(rest[0]) else None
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
