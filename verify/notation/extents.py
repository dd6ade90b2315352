"""Where a factor, a product or a sum ends, told from its tokens alone. It is for those that cannot be read."""

from verify.notation.cursor import Cursor, is_unknown_command
from verify.notation.lexemes import Kind, Token, nesting_change
from verify.notation.relations import RELATIONS
from verify.notation.spellings import FUNCTIONS
from verify.notation.surface import node_at

LACKING = {sign: sign for sign in (r"\oplus", r"\ominus", r"\oslash", r"\circledast", r"\diamond")}
LACKING |= {r"\convolved": r"\ast"}
_SIGNS = ("+", "-", r"\pm", r"\mp")
_ENDS_A_SUM = {*RELATIONS, ",", ";", ":", ":=", "&", "\\\\", r"\mid", r"\dd", r"\over", r"\choose", r"\mapsto", ""}
_ENDS_A_SUM |= {r"\in", r"\notin", r"\subseteq", r"\sim", r"\to", r"\pto", r"\deq", r"\equiv", r"\perp", r"\ll"}
_ENDS_A_SUM |= {r"\lesssim", r"\gtrsim", r"\asymp", r"\approx", r"\propto", r"\cup", r"\cap", r"\setminus"}
_ENDS_A_SUM |= {r"\land", r"\lor", r"\implies", r"\iff", r"\if", r"\where", r"\otherwise", r"\forall", r"\surely"}
_ENDS_A_SUM |= {r"\isfinite", r"\isdefined", r"\isbounded", r"\subgaussian", r"\subexponential", r"\leftarrow"}
_ENDS_A_SUM |= {r"\downarrow", r"\uparrow", r"\searrow", r"\nearrow"}
_BINDERS = {r"\sum", r"\prod", r"\lim", r"\sup", r"\inf", r"\max", r"\min", r"\argmin", r"\argmax", r"\limsup"}
_BINDERS |= {r"\liminf", r"\bigcup", r"\bigcap", r"\bigotimes"}
_OPERATORS = (r"\nabla", r"\partial", r"\mathbb{E}", r"\mathbb{P}", r"\Var", r"\Cov", r"\KL", "E", r"\mathbf{1}")


def ends_a_product(token: Token) -> bool:
    return token.text in _ENDS_A_SUM or token.text in (*_SIGNS, "|", r"\|", r"\at", ".") or nesting_change(token) < 0


def of_sum(p: Cursor) -> int:
    return _end(p, ())


def of_product(p: Cursor) -> int:
    return p.index if p.at(*_SIGNS) else _end(p, _SIGNS)


def _end(p: Cursor, signs: tuple[str, ...]) -> int:
    i, integrals = p.index, 0
    while p.tokens[i].kind is not Kind.END and nesting_change(p.tokens[i]) >= 0:
        text, before = p.tokens[i].text, p.tokens[i - 1].text if i > p.index else ""
        has_differential = text == r"\int" and any(token.text == r"\dd" for _, token in p.level(i))
        if text == r"\dd" and integrals:
            integrals -= 1
        elif before not in ("^", "_") and (text in _ENDS_A_SUM or (text in signs and not integrals)):
            if before not in (r"\cdot", r"\times", "/") or text not in signs:
                break
        elif text in ("|", r"\|"):
            partner = _partner(p, i)
            if partner is None:
                break
            i = partner
        integrals += has_differential
        i = min(p.end_of_group(i), len(p.tokens) - 1)
    return i


def _partner(p: Cursor, bar: int) -> int | None:
    """The bar that closes this one, if it opens."""
    later = [i for i, token in p.level(bar + 1) if token.text == p.tokens[bar].text]
    return later[0] if len(later) % 2 and p.tokens[bar + 1].text not in ("^", "_") else None


def of_factor(p: Cursor) -> int:
    """An operator takes in the rest of its product, and a binder also the later terms with a letter of its script."""
    token, last = p.token, len(p.tokens) - 1
    if p.at("|", r"\|"):
        partner = _partner(p, p.index)
        return p.index if partner is None else node_at(p.tokens, partner).stop
    if ends_a_product(token) or (token.kind is Kind.SIGN and token.text in ("^", "_", "/", "!", "'", r"\dots")):
        return p.index
    node = node_at(p.tokens, p.index)
    stop = node.stop
    if p.at(*_BINDERS):
        bound = {x.text for part in node.sub for x in p.tokens[part.start : part.stop] if x.kind is Kind.NAME}
        end, rest = of_product(p), Cursor(p.tokens, p.source)
        while p.tokens[end].text in _SIGNS:
            rest.index = end + 1
            texts = {x.text for x in p.tokens[end : of_product(rest)]}
            if texts.isdisjoint(bound) or not texts.isdisjoint(_BINDERS):
                break
            end = of_product(rest)
        return end
    is_derivative = p.at(r"\frac") and not any(x.name and x.name != "d" for x in node.body)
    is_derivative &= any(x.text in ("d", r"\partial") for x in node.body)
    is_operator = p.at(*_OPERATORS, *FUNCTIONS) and not node.args and not node.call
    if not (is_derivative or is_operator or is_unknown_command(token) or p.at(r"\int")):
        return stop
    if p.at(r"\int", r"\nabla", r"\partial") or is_derivative or p.tokens[stop].text not in ("{", "(", "[", r"\{"):
        return max(of_product(p), stop)
    while stop < last and p.tokens[stop].text == "{" and p.tokens[p.end_of_group(stop) % (last + 1)].text == "{":
        stop = p.end_of_group(stop)
    return node_at(p.tokens, stop).stop
