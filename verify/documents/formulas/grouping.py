"""What a reader takes for granted, made explicit: what is a call, and how far a logarithm, sum or slash reaches."""

import re
from dataclasses import dataclass, replace
from enum import Enum, auto
from itertools import pairwise

from verify.documents.formulas.syntax import BIG_OPERATORS, NAMED_FUNCTIONS, parse
from verify.documents.formulas.trees import (
    AT,
    RELATIONS,
    SEPARATORS,
    Is,
    Node,
    Row,
    fraction,
    group,
    has_sign,
    joined,
    letter,
    letters,
    nodes,
    raised,
    sign,
    split,
    unwrapped,
    within_limits,
)

EXPECTATION, PROBABILITY, VARIANCE, COVARIANCE = r"\mathbb{E}", r"\mathbb{P}", r"\Var", r"\Cov"
INDICATOR = r"\mathbf{1}"
_TIMES = (r"\cdot", r"\times", "*")
_TERM_ENDS = {"+", "-", r"\pm", "&", "\\\\", r"\if", r"\land", r"\lor", *RELATIONS, *SEPARATORS}
_EVENT_SIGNS = {r"\cap", r"\cup", *RELATIONS}
_BRACKETS = ("(", "[", r"\{", "{")
_INFINITY = Node(Is.COMMAND, r"\infty")


class Reach(Enum):
    """Authors differ on log 2πe, 1/2σ², E(X - μ)² and Σ a + b. A step that fails as usual is tried the other ways."""

    USUAL = auto()
    NARROW = auto()
    WIDE = auto()


@dataclass(frozen=True)
class Grouper:
    """`functions` are the letters that are called; `variable` is the x of [F]_a^b, if the chain shows which it is."""

    functions: frozenset[str] = frozenset()
    reach: Reach = Reach.USUAL
    variable: str = ""

    def __call__(self, row: Row) -> Row:
        items = _with_factorials([part for node in row for part in self._uncalled(node, row)])
        items = self._with_evaluations(_with_differentials_out(items))
        found, index = [], 0
        while index < len(items):
            node, index = self._factor(items, index)
            found.append(node)
        return self._with_fractions(found)

    def _uncalled(self, node: Node, row: Row) -> list[Node]:
        """An operator under its canonical name, or the two factors of a product such as p(1 - p)."""
        head = replace(node, call=None)
        if operator := _operator_named(node, row):
            head = replace(head, kind=Is.COMMAND, text=operator)
        elif node.call is None or self._is_call(node):
            return [node]
        return [head, node.call] if node.call else [head]

    def _is_call(self, node: Node) -> bool:
        assert node.call is not None
        if node.kind is Is.WORDS or has_sign(node.argument, SEPARATORS | RELATIONS):
            return True
        if node.call.sub and node.call.sup:
            return False
        # Nobody writes the product of f and x as f(x).
        if len(node.argument) == 1 and node.argument[0].is_plain and node.argument[0].text not in ("e", r"\pi"):
            return node.text not in ("d", "e", r"\pi") or node.text in self.functions
        return node.text in self.functions and node.call.text == "("

    def _factor(self, items: list[Node], index: int) -> tuple[Node, int]:
        node = items[index]
        if node.text == r"\arg" and index + 1 < len(items):
            extremum, end = self._factor(items, index + 1)
            return Node(Is.COMMAND, node.text, ((extremum,),)), end
        if node.kind is Is.WORDS and (word := re.fullmatch("arg ?(max|min)", node.text)):
            extremum, end = self._binder([replace(node, text="\\" + word[1]), *items[index + 1 :]], 0)
            return Node(Is.COMMAND, r"\arg", ((extremum,),)), index + end
        if node.kind is Is.BINDER:
            return node, index + 1
        if node.text == r"\nabla" and not node.sub and index + 1 < len(items) and len(items[index + 1].argument) == 1:
            return replace(node, sub=items[index + 1].argument), index + 1
        if node.text == r"\int":
            return self._integral(items, index)
        if node.text in BIG_OPERATORS or (node.text in (r"\max", r"\min") and node.sub):
            return self._binder(items, index)
        if node.kind is Is.COMMAND and node.text in NAMED_FUNCTIONS and not (node.call or node.args):
            return self._function(items, index)
        if node.call and (node.call.sup or (node.sup and _is_power_of_call(node))):
            call = replace(node, sup=() if _is_power_of_call(node) else node.sup, call=replace(node.call, sup=()))
            return raised((call.mapped(self, subscript=False),), self(node.call.sup or node.sup)), index + 1
        return _by_squared_variable(node.mapped(self, subscript=False)), index + 1

    def _function(self, items: list[Node], index: int) -> tuple[Node, int]:
        node, start = items[index], index + 1
        if start == len(items) or _is_bare(node, items[start]):
            return node.mapped(self), start
        first = items[start]
        if first.text in _BRACKETS and first.kind is Is.GROUP and not self._reads_on(node, items, start):
            operand, power, end = first.body, first.sup, start + 1
            if power and self._power_is_inside(node, first):
                operand, power = (first,), ()
            operand = self(operand)
        else:
            (operand, end), power = self._operand(node, items, start), ()
        if node.text in (EXPECTATION, PROBABILITY, VARIANCE) and node.sup:
            node, power = replace(node, sup=()), node.sup
        is_set = node.text == PROBABILITY and len(operand) == 1 and operand[0].text == r"\{"
        return raised((node.calling(operand if is_set else unwrapped(operand)),), self(power)), end

    def _reads_on(self, node: Node, items: list[Node], start: int) -> bool:
        """E (X - a)(Y - b) is the mean of the product, and log (2π) σ² may be the logarithm of one."""
        following = items[start + 1] if start + 1 < len(items) else None
        if items[start].text != "(" or following is None or following.kind not in (Is.GROUP, Is.LETTER):
            return False
        averaged = node.text == EXPECTATION and following.text == "(" and has_sign(items[start].body, ["-"])
        return self.reach is Reach.WIDE or (averaged and self.reach is Reach.USUAL)

    def _power_is_inside(self, node: Node, bracket: Node) -> bool:
        if has_sign(bracket.body, SEPARATORS | RELATIONS) or self.reach is Reach.NARROW:
            return False
        compound = has_sign(bracket.body, ("+", "-")) or any(part.text == r"\frac" for part in bracket.body)
        usually_inside = node.text in (r"\log", r"\ln") or (node.text == EXPECTATION and bracket.text == "(")
        return self.reach is Reach.WIDE or (usually_inside and compound)

    def _operand(self, node: Node, items: list[Node], start: int) -> tuple[Row, int]:
        """The operand in log 2πe, log det A, log 1/δ or E X log X, and where it ends."""
        found: list[Node] = []
        end = start
        while end < len(items):
            if found and found[-1].kind is not Is.SIGN and not self._goes_on(node, found[-1], items[end]):
                break
            factor, end = self._factor(items, end)
            found.append(factor)
        return self._with_fractions(found), end

    def _goes_on(self, node: Node, last: Node, following: Node) -> bool:
        if self.reach is Reach.NARROW:
            return False
        if following.text == "/":
            return last.text == "1" or self.reach is Reach.WIDE
        if following.kind is Is.SIGN or following.text in (node.text, EXPECTATION, *BIG_OPERATORS):
            return False
        if node.text == EXPECTATION or self.reach is Reach.WIDE:
            return (
                following.text not in (VARIANCE, COVARIANCE, PROBABILITY, r"\log", r"\ln") or node.text == EXPECTATION
            )
        simple = last.kind in (Is.NUMBER, Is.LETTER) and not last.call
        return simple and (following.kind is Is.LETTER or (following.text == "(" and last.kind is Is.LETTER))

    def _binder(self, items: list[Node], index: int) -> tuple[Node, int]:
        """The body is the next term, and any later ones that mention a bound symbol: sup_t at - t² takes both."""
        node = items[index]
        sub = node.sub[0].body if node.sub and node.sub[0].text == r"\substack" else node.sub
        sub = joined(split(sub, ["\\\\"]), ",")
        end = _term_end(items, index + 1)
        bound = _range_names(sub) or _likely_index(items[index + 1 : end])
        if sub and not _range_names(sub) and bound and node.sup:
            sub = (letter(bound[0]), sign("="), *sub)
        while end < len(items) and items[end].text in ("+", "-"):
            later = items[end + 1 : (after := _term_end(items, end + 1))]
            mentions = {found.name for found in letters(later, subscripts=True)} & set(bound)
            if any(part.text in BIG_OPERATORS for part in later) or not (mentions or self.reach is Reach.WIDE):
                break
            end = after
        end = _term_end(items, index + 1) if self.reach is Reach.NARROW else end
        body = unwrapped(self(tuple(items[index + 1 : end])))
        return Node(Is.BINDER, node.text, (body,), sub=self(sub), sup=self(node.sup), bound=bound), end

    def _integral(self, items: list[Node], index: int) -> tuple[Node, int]:
        node, rest = items[index], items[index + 1 :]
        depth = 1
        for position, part in enumerate(rest[:-1]):
            depth += part.text == r"\int"
            depth -= part == letter("d") and rest[position + 1].kind is Is.LETTER
            if depth == 0:
                break
        else:
            return node, index + 1
        variable, body, end = rest[position + 1], rest[:position], position + 2
        if variable.call and len(variable.argument) == 1:  # dF(x) is f(x) dx, and dP(x) is p(x) dx
            body, variable = [*body, replace(variable, text=variable.text.lower())], variable.argument[0]
        if not body:
            end = _term_end(rest, 2)
            body = rest[2:end]
        body = body[:-1] if body and body[-1].text in _TIMES else body
        low, high = (split(limit, ["="])[-1] if limit else () for limit in (node.sub, node.sup))
        integrand = self(tuple(body) or parse("1"))
        integral = Node(Is.BINDER, r"\int", (integrand,), sub=self(low), sup=self(high), bound=(variable.name,))
        return integral, index + 1 + end

    def _with_evaluations(self, items: list[Node]) -> list[Node]:
        """[F]_a^b and F |_a^b become F(b) - F(a)."""
        found: list[Node] = []
        for node in items:
            if node.kind is Is.SIGN and node.text == "|" and node.sub:
                ends = RELATIONS if self.reach is Reach.WIDE else _TERM_ENDS
                start = max((i + 1 for i, part in enumerate(found) if part.text in ends), default=0)
                start = len(found) - 1 if self.reach is Reach.NARROW and found else start
                found[start:] = [self._evaluated(tuple(found[start:]), node)]
            elif node.text in ("[", r"\lnull") and node.sub and (node.sup or has_sign(node.sub, ["="])):
                found.append(self._evaluated(node.body, node))
            else:
                found.append(node)
        return found

    def _evaluated(self, body: Row, bar: Node) -> Node:
        named = split(bar.sub, ["="])
        names = [found.name for found in letters(body) if found.text not in ("e", r"\pi") and not found.call]
        candidates = [named[0][0].name] if len(named) == 2 and named[0] else [self.variable, "x", "t", *names]
        x = next((name for name in candidates if name in names), candidates[0] or "x")

        body = within_limits(self(body))

        def at(limit: Row) -> Node:
            value = split(limit, ["="])[-1]
            binder, arrow = (r"\lim", r"\to") if _INFINITY in value else (AT, "=")
            return Node(Is.BINDER, binder, (body,), sub=(*parse(x), sign(arrow), *self(value)), bound=(x,))

        return group([at(bar.sup), sign("-"), at(bar.sub)]) if bar.sup else at(bar.sub)

    def _with_fractions(self, items: list[Node]) -> Row:
        """In t²/2σ² the letters go below the line, but in 1/2 (a + b) and x/2 log x the rest stays above it."""
        found: list[Node] = []
        index = 0
        while index < len(items):
            node, index = items[index], index + 1
            if self.reach is Reach.WIDE and found and _is_mixed_number(found[-1], node):
                node = group([found.pop(), sign("+"), node])
            if node.text != "/" or index == len(items) or items[index].kind is Is.SIGN or not found:
                found.append(node)
                continue
            start = max((i + 1 for i, part in enumerate(found) if _ends_numerator(part)), default=0)
            end = index + 1
            while end < len(items) and self._is_below(found[-1], items[end - 1], items[end]):
                end += 1
            found[start:] = [fraction(unwrapped(tuple(found[start:])), unwrapped(tuple(items[index:end])))]
            index = end
        return tuple(found)

    def _is_below(self, top: Node, last: Node, following: Node) -> bool:
        if self.reach is not Reach.USUAL:
            return self.reach is Reach.WIDE and following.kind is not Is.SIGN
        simple = following.text == r"\sqrt" or (following.kind is Is.LETTER and not following.call)
        differential = top.text in ("d", r"\partial") or last.text in ("d", r"\partial")
        return simple and following.text != "e" and (last.kind in (Is.NUMBER, Is.LETTER) or differential)


def is_capital(node: Node) -> bool:
    """Whether a letter, under any accent, is one that may name a random variable or an event."""
    core = node.text.rstrip("}").rpartition("{")[2].lstrip("\\")
    return node.kind is Is.LETTER and core[0].isupper() and not node.text.startswith(r"\mathbb")


def _operator_named(node: Node, row: Row) -> str | None:
    """The operator that a letter stands for here: E[X], V(X), P(X > 0), I{x > 0}."""
    inside = list(nodes(node.argument))
    random = any(is_capital(part) or part.text.startswith(r"\hat") or part.kind is Is.WORDS for part in inside)
    if node.kind is Is.WORDS:
        return {"VAR": VARIANCE, "COV": COVARIANCE, "Expect": EXPECTATION, "Ind": INDICATOR}.get(node.text)
    if node.kind is not Is.LETTER:
        return None
    if node.text == r"\mathbb{V}":
        return VARIANCE
    if node.text == "E" and not node.call:
        following = next((after for before, after in pairwise(row) if before is node), None)
        return (
            EXPECTATION if following and (following.text in "XYZ|" or is_capital(following)) and not node.sub else None
        )
    if not node.call:
        return None
    if node.text == "E" or (node.text in ("V", r"\mathbb{D}") and (random or node.call.text == "[")):
        return EXPECTATION if node.text == "E" else VARIANCE
    if node.text == "P" and node.call.text != "(":
        return PROBABILITY
    if node.text in ("P", "p") and (has_sign(inside, _EVENT_SIGNS - {r"\sim"}) or (random and not node.sub)):
        outcomes = all(part.text in "XYZUVW" for part in inside if part.kind is Is.LETTER)
        return None if outcomes and inside and not has_sign(inside, _EVENT_SIGNS) and letters(inside) else PROBABILITY
    indicates = node.text == "I" and has_sign(node.argument, RELATIONS) and not has_sign(node.argument, [";"])
    return INDICATOR if indicates else None


def _is_bare(function: Node, following: Node) -> bool:
    """A name with no operand: 1_A, or a law with no parameters."""
    if function.text == INDICATOR:
        return following.text not in _BRACKETS or has_sign(nodes(function.sub), RELATIONS)
    return following.kind is Is.SIGN and following.text != "-"


def _is_power_of_call(node: Node) -> bool:
    """f²(x) is a square, but f⁻¹(x), χ²(P ‖ Q) and H²(P, Q) are other functions."""
    return [part.kind for part in node.sup] == [Is.NUMBER] and not (
        node.text in (r"\chi", "H") and has_sign(node.argument, SEPARATORS)
    )


def _with_factorials(items: list[Node]) -> list[Node]:
    found: list[Node] = []
    for node in items:
        if node.text == "!" and found and found[-1].kind is not Is.SIGN:
            node = Node(Is.COMMAND, "!", ((found.pop(),),), sup=node.sup)
        found.append(node)
    return found


def _ends_numerator(node: Node) -> bool:
    """In d/dx 1/x the derivative is of the whole fraction."""
    bare_derivative = node.text == r"\frac" and [part.text for part in node.body] in (["d"], [r"\partial"])
    return node.kind is Is.SIGN or bare_derivative or (node.text in (r"\partial", r"\nabla") and bool(node.sub))


def _is_mixed_number(whole: Node, part: Node) -> bool:
    numerals = [inner.kind for arg in part.args for inner in arg] == [Is.NUMBER] * 2
    return whole.text.isdigit() and part.text == r"\frac" and numerals and not (whole.sup or part.sup)


def _term_end(items: list[Node], start: int) -> int:
    for index in range(start + 1, len(items)):
        if items[index].kind is Is.SIGN and items[index].text in _TERM_ENDS and items[index - 1].text not in _TIMES:
            return index
    return len(items)


def _range_names(sub: Row) -> tuple[str, ...]:
    """The symbols that `i = 1`, `x, y`, `0 < t < 1`, `1 ≤ i < j ≤ n` or `x ∈ A, y ∈ B` ranges over."""
    names: list[str] = []
    for clause in split(split(sub, [":", "|"])[0], [","]):
        sides = split(clause, RELATIONS)
        subjects = sides[1:-1] or (sides[1:] if sides[0] and not letters(sides[0]) else sides[:1])
        if len(sides) == 2 and all(len(side) == 1 and side[0].text in ("i", "j") for side in sides):
            subjects = sides if not has_sign(clause, ["="]) else subjects
        for subject in subjects:
            if not any(part.call or (part.kind is Is.SIGN and part.text != ",") for part in nodes(subject)):
                names += (found.name for found in letters(subject))
    return tuple(dict.fromkeys(names))


def _likely_index(body: list[Node]) -> tuple[str, ...]:
    """The variable of a sum that names none."""
    present = {found.name for found in letters(body, subscripts=True)}
    return tuple([name for name in "ijkrxy" if name in present][:1])


def _with_differentials_out(items: list[Node]) -> list[Node]:
    """∫ dx/x and ∫ {f dx} with their differentials where they usually stand."""
    if not any(node.text in (r"\int", r"\iint") and node.kind is Is.COMMAND for node in items):
        return items
    found: list[Node] = []
    for node in items:
        if node.text == r"\iint":
            node = replace(node, text=r"\int")
            found.append(node)
        inner = node.body if node.text in (r"\frac", "{") and not node.sup else ()
        ends_in_one = len(inner) > 1 and inner[-2] == letter("d") and inner[-1].is_plain
        if ends_in_one and not (node.text == r"\frac" and node.args[1][:1] == (letter("d"),)):
            node = replace(node, args=(inner[:-2] or parse("1"), *node.args[1:]))
            found += [*(node.body if node.text == "{" else [node]), *inner[-2:]]
        else:
            found.append(node)
    return found


def _by_squared_variable(node: Node) -> Node:
    """A first derivative in σ² is 1/(2σ) times that in σ."""
    if node.text != r"\frac" or len(bottom := node.args[1]) != 2 or not node.body or node.body[0] != bottom[0]:
        return node
    variable = unwrapped(bottom[1:])
    if bottom[0].text not in ("d", r"\partial") or len(variable) != 1 or variable[0].sup != parse("2"):
        return node
    root = replace(variable[0], sup=())
    return Node(Is.GROUP, "", ((fraction(parse("1"), (*parse("2"), root)), fraction(node.body, (bottom[0], root))),))
