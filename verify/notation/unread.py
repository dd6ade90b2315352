"""A part of a document's formula that cannot be taken apart is any function of all that it may depend on."""

from collections.abc import Iterator

from verify.language.sorts import OUTCOME, Function, Letter, Matrix, is_scalar
from verify.language.terms import Symbol, Term
from verify.notation import letters
from verify.notation.cursor import COMMANDS, is_unknown_command
from verify.notation.habits import Unread
from verify.notation.lexemes import Kind, Token, nesting_change
from verify.notation.parser import PREFIXES, UNREAD, Parser
from verify.notation.scope import Scope
from verify.notation.spellings import ACCENTS, LETTERS, SIGNS
from verify.notation.surface import Node, names, surface
from verify.notation.unknowns import applied_unknown
from verify.operators import logic
from verify.operators.any_law import OMEGA
from verify.operators.functions import call

_AVERAGES = (r"\mathbb{E}", r"\mathbb{P}", r"\Var", r"\Cov")
_IN_LATEX = {r"\dd": r"\,d", r"\at": "|", r"\lnull": "", r"\rnull": "", r"\convolved": r"\ast", ":": r"\colon"}
_IN_LATEX |= {":=": r"\colon=", "&": ",", "\\\\": ";", r"\bullet": r"\cdot", r"\lvert": "|", r"\rvert": "|"}
_OF_LATEX = {*LETTERS, *SIGNS, *ACCENTS, r"\frac", r"\binom", r"\mid", r"\{", r"\}", r"\log", r"\ln", r"\exp"}
_OF_LATEX |= {r"\lim", r"\sup", r"\inf", r"\max", r"\min"}


def _unread(p: Parser) -> Term:
    spelling = p.unread_here()
    assert spelling is not None
    start, scope = p.index, p.scope
    p.index += len(spelling)
    tokens = p.part(start, p.index).tokens
    row = surface(tokens)
    arguments = [value for node in names(row, subscripts=True) for value in _values(scope, node, set())]
    if any(map(is_unknown_command, tokens)):  # it may stand for any letter
        arguments += scope.bound.values()
    if tokens[0].text in _AVERAGES and len(row) <= 2 and {"|", r"\mid", "_"}.isdisjoint(spelling):
        arguments = [x for x in arguments if OMEGA not in x.free]
    shown = _in_latex(tokens[:-1])
    scope.unread[shown] = Unread(p.written(start, p.index), scope.hints.unread[spelling])
    # The same part at another index is the same function.
    name = _in_latex([x._replace(text="i") if _is_an_index(scope, x) else x for x in tokens[:-1]])
    value = applied_unknown(f"[{name}]", arguments, scope.hints.shapes.of_part(spelling))
    return logic.defined(value, logic.label(Symbol(shown)))


def has_unread(term: Term) -> bool:
    return any(symbol.name.startswith("[") for symbol in term.free)


def _is_an_index(scope: Scope, token: Token) -> bool:
    return token.text in ("i", "j", "k", "l") and token.text not in scope.definitions


def _values(scope: Scope, node: Node, seen: set[str]) -> Iterator[Term]:
    """What a name brings in: its own value, that of the vector of which it is an entry, or those in its definition."""
    whole, layout = letters.without_subscript(node.name), scope.census.layout_at(node.tokens, node.start)
    defined = (x for x in (node.name, layout.pattern, f"{node.name}^{{2}}") if x in scope.definitions)
    if (name := next(defined, "")) and name not in seen and name not in scope.bound:
        definition = scope.definitions[name]
        for inner in names(surface(definition.body), subscripts=True):
            if inner.name not in definition.parameters or not node.call:
                yield from _values(scope, inner, seen | {name})
        return
    name = next((name for name in (node.name, whole, node.text) if scope.knows(name)), node.name)
    value = scope.draws.get(name, scope.families.get(whole, scope.variable(name)))
    if isinstance(value.sort, Function):
        if value.sort.arguments[-1] == OUTCOME:
            yield call(value, OMEGA) if len(value.sort.arguments) == 1 else OMEGA
    elif is_scalar(value.sort) or isinstance(value.sort, Matrix | Letter):
        is_constant = name in ("e", r"\pi") or node.call is not None or layout.pattern in scope.census.members
        if scope.knows(name) or not is_constant:
            yield value


def _in_latex(tokens: list[Token]) -> str:
    """Only commands that are harmless and that LaTeX has are kept as commands, since names go into TeX files."""

    def spelled(token: Token) -> str:
        text = token.text
        if text in _IN_LATEX or text in _OF_LATEX or text.startswith(r"\math"):
            return _IN_LATEX.get(text, text)
        if text.endswith("}") and text != "}":
            return "[" if nesting_change(token) > 0 else "]"
        if text.startswith("\\") and (text in COMMANDS or text[1:].isalpha()):
            return rf"\mathrm{{{text[1:]}}}"
        return text if token.kind is not Kind.SIGN or text in tuple("+-*/=<>()[]{}|,;.!'^_") else "?"

    texts = [spelled(token) for token in tokens]
    if texts.count("{") != texts.count("}"):
        texts = [{"{": "(", "}": ")"}.get(text, text) for text in texts]
    return "".join(text + " " * (text[-1:].isalpha() and text.startswith("\\")) for text in texts).strip()


PREFIXES[UNREAD] = _unread
