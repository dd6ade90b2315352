"""What a token is by its neighbours, and what only lays a formula out."""

import re
from itertools import accumulate, takewhile

from verify.notation.lexemes import Kind, Token, end_of_group, nesting_change
from verify.notation.spellings import ACCENTS, FUNCTIONS

_LAYOUT = re.compile(r"\\(?:begin|end)\{(?:equation|align|aligned|split|gather|gathered|multline|displaymath)\}")
_CONTINUATIONS = ("=", "<", ">", r"\le", r"\ge", r"\preceq", r"\succeq", "+", "-", r"\cdot", r"\times")
_TAKES_GROUPS = {"^": 1, "_": 1, r"\frac": 2, r"\binom": 2, r"\sqrt": 1, r"\substack": 1} | dict.fromkeys(ACCENTS, 1)
_BEFORE_AN_OPERAND = (*_CONTINUATIONS, ",", "/")
_COMPARISONS = {"=", "<", ">", r"\le", r"\ge", r"\ne", r"\in"}
_ESTIMATED = (r"\Var", r"\Cov")


def tidied(tokens: list[Token], typeset: bool) -> list[Token]:
    tokens = _on_one_line(tokens)
    while tokens and tokens[-1].text in (".", ",", ";", "\\\\"):
        tokens.pop()
    if typeset:
        tokens = _with_transposes_apart(_with_double_bars(_without_idle_braces(_without_empty_subscripts(tokens))))
        tokens = _with_means(_with_indices(tokens))
    return _subscripts_first(_in_context(_without_dimensions(tokens)))


def _with_means(tokens: list[Token]) -> list[Token]:
    """⟨f⟩_q, with no comma or bar in it, is E_q[f]."""
    for start in reversed([i for i, token in enumerate(tokens) if token.text == r"\langle"]):
        end = end_of_group(tokens, start)
        depths = accumulate(map(nesting_change, tokens[start:end]))
        level = {token.text for token, depth in zip(tokens[start:end], depths, strict=True) if depth == 1}
        if tokens[end - 1].text == r"\rangle" and level.isdisjoint((",", "|", r"\mid")):
            stop = end_of_group(tokens, end + 1) if end < len(tokens) and tokens[end].text == "_" else end
            mean, opener = (tokens[start]._replace(text=text) for text in (r"\mathbb{E}", "["))
            closer = tokens[end - 1]._replace(text="]")
            tokens[start:stop] = mean, *tokens[end:stop], opener, *tokens[start + 1 : end - 1], closer
    return tokens


def _with_indices(tokens: list[Token]) -> list[Token]:
    """Σ(x - x̄)y, with no index, is Σ(xᵢ - x̄)yᵢ. In Σ x p(x) the x runs through values."""
    texts = ["", "", *(token.text for token in tokens), ""]
    places: list[int] = []
    for start in (i for i, text in enumerate(texts[2:-1]) if text == r"\sum" and texts[i + 3] not in ("_", "^")):
        depth, earlier = 0, len(places)
        for i in range(start + 1, len(tokens)):
            depth += nesting_change(tokens[i])
            if depth < 0 or (depth == 0 and tokens[i].text in (*_CONTINUATIONS[:-2], r"\sum", "/")):
                break
            is_accented = texts[i + 1] in ACCENTS or (texts[i + 1] == "{" and texts[i] in ACCENTS)
            is_called = tokens[i].text == "(" and tokens[i - 1].text in tuple("fgpqPQ")
            if tokens[i].text == "_" or is_called:
                del places[earlier:]
                break
            is_weight = tokens[i].text in ("f", "w") and texts[i + 3] not in ("^", "'")
            places += [i] if (is_weight or tokens[i].text in tuple("xyXY")) and not is_accented else []
            if tokens[i].text in tuple("xyXY") and r"\hat" in texts[i : i + 2]:
                places.append(i + (texts[i + 1] == "{"))
    for i in sorted(set(places), reverse=True):
        letter = Token(Kind.NAME, "i", tokens[i].position)
        tokens[i + 1 : i + 1] = letter._replace(kind=Kind.SIGN, text="_"), letter
    return tokens


def _without_empty_subscripts(tokens: list[Token]) -> list[Token]:
    """A macro with an optional argument leaves them."""
    texts = [token.text for token in tokens]
    empty = {i + k for i in range(len(texts)) if texts[i : i + 3] == ["_", "{", "}"] for k in range(3)}
    return [token for i, token in enumerate(tokens) if i not in empty]


def _without_dimensions(tokens: list[Token]) -> list[Token]:
    """∫ … dⁿx as ∫ … dx."""
    if all(token.text != r"\int" for token in tokens):
        return tokens
    for i in reversed(range(1, len(tokens) - 3)):
        if tokens[i].text == "d" and tokens[i + 1].text == "^" and tokens[i - 1].text not in ("{", "/", "^", "_"):
            end = end_of_group(tokens, i + 2)
            if end < len(tokens) and tokens[end].kind is Kind.NAME and all(t.text != "d" for t in tokens[end:][:2]):
                is_last = [token.text for token in tokens[end + 1 : end + 2]] in ([], ["="], ["+"], ["-"], [")"])
                del tokens[i + 1 : end if is_last else i + 1]
    return tokens


def _evaluates(before: list[Token], bar: Token, after: list[str]) -> bool:
    """Whether this bar has a script and closes nothing."""
    if bar.text == "|" and after[:2] == ["_", "{"] and after[3:] == ["="]:
        return True
    if after[:1] not in (["_"], ["^"]):
        return False
    depth = bars = 0
    for token in reversed(before):
        if (depth := depth + nesting_change(token)) > 0:
            return token.text not in (r"\lvert", r"\lnull") and (bar.text != "|" or bars % 2 == 0)
        bars += depth == 0 and token.text == "|"
    return bar.text != "|" or bars % 2 == 0


def _with_transposes_apart(tokens: list[Token]) -> list[Token]:
    """x^{(i)T} and x^{*T} are the transposes of x^{(i)} and x^*."""
    for i in reversed(range(1, len(tokens) - 4)):
        if tokens[i].text == "^" and tokens[i + 1].text == "{" and tokens[i + 2].text in ("(", "*"):
            mark = end_of_group(tokens, i + 2)
            is_name = mark - i <= 5 and tokens[i - 1].text != "e"
            if is_name and [token.text for token in tokens[mark : mark + 2]] in (["T", "}"], [r"\top", "}"]):
                tokens[mark : mark + 2] = tokens[mark + 1], tokens[i], tokens[mark]
    return tokens


def _without_idle_braces(tokens: list[Token]) -> list[Token]:
    r"""Braces that no command takes, and that group nothing: {x}_i, {\hat\beta}_1, f{(x)}, {\sum} and {}."""
    kept: list[Token] = []
    groups: list[tuple[int, bool, int]] = []  # where each starts, whether it is taken, and how many more are
    awaited = 0
    for i, token in enumerate(tokens):
        if token.text == "{":
            groups.append((len(kept), awaited > 0 or (i > 0 and tokens[i - 1].text == "]"), max(awaited - 1, 0)))
            awaited = 0
        elif token.text == "}" and groups:
            start, is_taken, awaited = groups.pop()
            inside, following = kept[start + 1 :], tokens[i + 1].text if i + 1 < len(tokens) else ""
            if not is_taken and _is_one_piece(inside, following):
                kept[start:] = [inside[0]._replace(gap=kept[start].gap), *inside[1:]] if inside else []
                continue
            accent = kept[start - 1].text if start and kept[start - 1].text in ACCENTS else ""
            is_scripted = len(inside) > 2 and inside[0].kind is Kind.NAME and _is_one_piece(inside, following)
            if accent and is_scripted and (accent != r"\bar" or all(part.text != "^" for part in inside)):
                kept.insert(start + 2, token)  # \hat{y_i} is \hat{y}_i, while \bar{x^2} is a mean of squares
                continue
            if accent and len(inside) == 1 and inside[0].text in _ESTIMATED:
                kept[-1] = inside[0]._replace(kind=Kind.NAME, text=rf"\mathrm{{{inside[0].text[1:]}}}")
        else:
            awaited = _TAKES_GROUPS.get(token.text) or max(awaited - 1, 0)
        kept.append(token)
    return kept


def _is_one_piece(tokens: list[Token], following: str) -> bool:
    if len(tokens) < 2:
        return not tokens or tokens[0].kind is not Kind.NUMBER
    first, end = tokens[0], end_of_group(tokens, tokens[0].text in ACCENTS)
    has_head = first.kind is Kind.NAME or first.text in (*ACCENTS, *FUNCTIONS, r"\mathbb{E}", r"\mathbb{P}", r"\nabla")
    while has_head and end < len(tokens) and tokens[end].text in ("_", "^") and tokens[end].text != following:
        end = end_of_group(tokens, end + 1)
    return end == len(tokens) and (has_head or nesting_change(first) > 0)


def _with_double_bars(tokens: list[Token]) -> list[Token]:
    """|| is one sign, but not in |a||b| or in ||a| - |b||."""
    kept: list[Token] = []
    opened = [0]  # in each open bracket, how many single bars await their partners
    opens, is_second = True, False
    for i, token in enumerate(tokens):
        if (change := nesting_change(token)) and (change > 0 or len(opened) > 1):
            opened = [*opened, 0] if change > 0 else opened[:-1]
        if is_second:
            is_second = False
            continue
        if token.text in ("|", r"\mid") and [other.text for other in tokens[i + 1 : i + 2]] == [token.text]:
            later = "".join("|" if other.text == "|" else " " for other in tokens[i + 2 :]).split()
            is_single = later[:1] == ["|"] if opens else opened[-1] > 1 or (opened[-1] == 1 and later[:1] != [])
            is_second = token.text != "|" or not is_single
        if is_second:
            token = token._replace(text=r"\|")
        elif token.text == "|":
            opens = opens or not opened[-1]
            opened[-1] += 1 if opens else -1
        opens = opens if token.text == "|" else change > 0 or token.text in _BEFORE_AN_OPERAND
        kept.append(token)
    return kept


def _on_one_line(tokens: list[Token]) -> list[Token]:
    """Drop the alignment of a display, and each line break after which the formula plainly goes on."""
    tokens = [token for token in tokens if not _LAYOUT.fullmatch(token.text)]
    kept, depth = [], 0
    for i, token in enumerate(tokens):
        depth += token.text.startswith(r"\begin{") - token.text.startswith(r"\end{")
        following = next((t.text for t in tokens[i + 1 : i + 4] if t.text != "&"), "")
        if depth or not (token.text == "&" or (token.text == "\\\\" and following in _CONTINUATIONS)):
            kept.append(token)
    return kept


def _in_context(tokens: list[Token]) -> list[Token]:
    r"""Signs that their neighbours tell: the d of an integral, the bar of |_{x = 0}, \not =, and a combining accent."""
    result: list[Token] = []
    open_integrals = 0
    for i, token in enumerate(tokens):
        before, after = result[-1].text if result else "", [t.text for t in tokens[i + 1 : i + 5]]
        open_integrals += token.text == r"\int"
        named = i + 1 < len(tokens) and tokens[i + 1].kind is Kind.NAME
        named |= after[:1] != [] and after[0] in ACCENTS
        if token.text == "d" and after[:1] == ["("] and open_integrals:  # d(σu + μ), if nothing else ends the integral
            rest = takewhile(lambda later: later.text not in (r"\int", "="), tokens[i + 1 :])
            named = all(later.text != "d" for later in rest) and _is_last(tokens, end_of_group(tokens, i + 1))
        is_another = token.text == "d" and named and len(result) > 1 and result[-2].text == r"\dd"
        if is_another and not open_integrals:  # one sign for dx dy
            first = max(k for k, earlier in enumerate(result) if earlier.text == r"\int")
            result.insert(first, result[first])
            open_integrals += 1
        if open_integrals and token.text == "d" and named and not _in_derivative(tokens, i):
            open_integrals -= 1
            token = token._replace(kind=Kind.SIGN, text=r"\dd")
        elif token.text in ("|", r"\rvert") and _evaluates(result, token, after):
            token = token._replace(text=r"\at")
        elif token.text == "x" and before[-1:].isdigit() and token.gap and after[:2] == ["10", "^"]:
            token = token._replace(kind=Kind.SIGN, text=r"\times")
        elif token.text == "1" and before not in ("^", "_") and _opens_a_condition(tokens[i + 1 : i + 40]):
            token = token._replace(kind=Kind.SIGN, text=r"\mathbf{1}")
        if before == r"\not" and token.text in ("=", r"\in"):
            result[-1] = result[-1]._replace(text=r"\ne" if token.text == "=" else r"\notin")
        elif token.text.startswith(r"\combining") and result:
            result.insert(-1, token._replace(text="\\" + token.text.removeprefix(r"\combining")))
        else:
            result.append(token)
        if token.text == ")" and len(result) > 4 and [x.text for x in result[-4:-2]] == ["(", r"\dd"]:
            _put_measure_last(result)
    return result


def _is_last(tokens: list[Token], stop: int) -> bool:
    return stop >= len(tokens) or tokens[stop].text in _CONTINUATIONS or nesting_change(tokens[stop]) < 0


def _put_measure_last(tokens: list[Token]) -> None:
    """μ(dx) as dμ(x)."""
    start = len(tokens) - (7 if tokens[-6:-5] and tokens[-6].text == "_" else 5)
    if tokens[start].kind is Kind.NAME:
        tokens.insert(start, tokens.pop(-3))


def _subscripts_first(tokens: list[Token]) -> list[Token]:
    """x^2_j as x_j^2, since TeX sets them alike. In the plain text e^x_1, the subscript is that of x."""
    for i in range(1, len(tokens)):
        accented = tokens[i - 1].text == "}" and i >= 4 and tokens[i - 4].text in ACCENTS
        if tokens[i].text != "^" or not (tokens[i - 1].kind is Kind.NAME or accented):
            continue
        middle = end_of_group(tokens, i + 1)
        if middle >= len(tokens) or tokens[middle].text != "_" or (i >= 2 and tokens[i - 2].text in ("^", "_")):
            continue
        if tokens[i + 1].kind is not Kind.NAME or tokens[i - 1].text != "e":
            end = end_of_group(tokens, middle + 1)
            tokens[i:end] = [*tokens[middle:end], *tokens[i:middle]]
    return tokens


def _opens_a_condition(tokens: list[Token]) -> bool:
    r"""What follows the 1 of an indicator: _A, _{x > 0} or \{x > 0\}."""
    texts = [token.text for token in tokens]
    if texts[:1] == ["_"] and "".join(texts[1:3]).lstrip("{")[:1] in ("A", "B", "E"):
        return True
    inside = texts[: end_of_group(tokens, texts[:1] == ["_"])]
    return (texts[:1] in ([r"\{"], ["("], ["["]) or texts[:2] == ["_", "{"]) and not _COMPARISONS.isdisjoint(inside)


def _in_derivative(tokens: list[Token], i: int) -> bool:
    if tokens[i - 1].text == "{" and tokens[i - 2].text == r"\frac":
        return [token.text for token in tokens[end_of_group(tokens, i - 1) :][:2]] == ["{", "d"]
    if tokens[i - 1].text == "{" and tokens[i - 2].text == "}":
        return True
    return tokens[i - 1].text in ("^", "_", "/")
