"""Inferring what kind of object each symbol is from the way a formula uses it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from verify.documents.symbols import (
    Mention,
    bound_stems,
    bracketed_at,
    is_operator,
    mentions,
    symbol_list,
    without_bold,
)
from verify.documents.tex import argument_at, skip_space


def _named(words: str) -> str:
    """A pattern for an operator's name in any upright or blackboard font, or in none."""
    return rf"(?:\\(?:math[a-z]+|operatorname|text[a-z]*)\s*(?:\{{\s*(?:{words})\s*\}}|(?:{words}))|\\?(?:{words})(?![a-z]))"


_ENTROPY = re.compile(rf"(?<![\\_^]){_named('H|I')}")
_AVERAGE = re.compile(rf"(?<![\\_^]){_named('E|Var|var|Cov|cov|V')}")
_CHANCE = re.compile(rf"(?<![\\_^]){_named('Pr|Prob|P')}")
_DIVERGENCE = re.compile(
    rf"(?<![\\_^])(?:{_named('D|KL|TV|JS|JSD')}\}}?|\\chi\s*\^\s*\{{?2\}}?|H\s*\^\s*\{{?2\}}?|d(?=_))"
)
_BARS = re.compile(r"\\\||\|\s*\||\\(?:parallel|Vert)\b|(?:\\(?:vert|mid)\s*){2}")
_RELATES = re.compile(r"[=<>≤≥]|\\(?:[lgn]eq?|in|notin|leqslant|geqslant|lt|gt)(?![a-z])")
_DEPENDENCE = re.compile(r"\\perp|\\to\b|: (?:independent|identically)")
_TRANSPOSE = r"\^\s*\{?\s*-?\s*(?:\\top|\\intercal|T|\\math[a-z]+\s*\{\s*T\s*\})(?![a-z])|ᵀ"
_LINEAR_ALGEBRA = re.compile(
    rf"{_TRANSPOSE}|\\det|{_named('[Tt]r|trace')}|\\succ|\\prec|\\langle[^|]*,|\\lambda_\{{?\\m"
)
_NORM = re.compile(r"(?:\\\||\\lVert|\\Vert)(.+?)(?:\\\||\\rVert|\\Vert)")
_USUALLY_RANDOM = {*"XYZUVWS", r"\xi", r"\epsilon", *(rf"\{a}{{{x}}}" for a in ("bar", "hat", "tilde") for x in "XYZ")}
_USUALLY_SCALAR = {
    *"cdeijkmnpqst",
    *(rf"\{x}" for x in ["alpha", "gamma", "delta", "epsilon", "eta", "lambda", "pi", "rho", "sigma", "tau"]),
}
_MATRIX_LETTERS = re.compile(r"[A-HJ-Z]|\\(?:Sigma|Lambda|Omega|Phi|Psi|Gamma|Theta)")


@dataclass
class Sorts:
    """Names by sort, in order of first use. A name keeps the first sort that it is given."""

    by_name: dict[str, str] = field(default_factory=dict)

    def note(self, found: list[Mention] | Iterator[Mention], sort: str) -> None:
        for mention in found:
            if not is_operator(mention):
                self.by_name.setdefault(mention.name, sort)

    def having(self, *sorts: str) -> list[str]:
        return [name for name, sort in self.by_name.items() if sort in sorts]


def _applications(pattern: re.Pattern[str], text: str) -> Iterator[tuple[str, str, str]]:
    """Each use of an operator: its name, its subscript and its argument."""
    for match in pattern.finditer(text):
        position, subscript = skip_space(text, match.end()), ""
        if text.startswith("_", position) and (script := argument_at(text, position + 1)):
            subscript, position = text[script[0]], script[1]
        argument, _ = bracketed_at(re.sub(r"\\([{}])", lambda m: " (" if m[1] == "{" else " )", text), position)
        if argument is None and "mathbb" in match[0]:
            argument = re.split(r"[-+=<>,]|\\[lg]eq?\b", text[position:], maxsplit=1)[0]
        if argument is not None:
            yield match[0], subscript, argument


def _is_capital(mention: Mention) -> bool:
    return bool(re.fullmatch(r"[A-Z]|\\(?:hat|bar|tilde)\{[A-Z]\}|\\Theta", mention.stem))


def _top_level(text: str) -> list[Mention]:
    """The mentions that are not inside another's subscript."""
    found: list[Mention] = []
    for mention in mentions(text):
        if not found or mention.start >= found[-1].end:
            found.append(mention)
    return found


def _random_in(argument: str, sorts: Sorts, fixed: set[str]) -> list[Mention]:
    """What is random under an expectation or a probability. Something must be, or the operator would be idle."""
    bound = bound_stems(argument)
    symbols = [m for m in _top_level(argument) if not is_operator(m) and m.stem not in bound]
    symbols = [
        m for m in symbols if not (m.bracket == "(" and m.stem not in _USUALLY_RANDOM and symbol_list(m.argument or ""))
    ]
    open_ = [m for m in symbols if m.name not in fixed and m.stem not in fixed and m.stem not in ("P", "E")]
    usual = [m for m in open_ if (m.stem in _USUALLY_RANDOM and m.stem != r"\epsilon") or m.stem.startswith(r"\hat")]
    random = set(sorts.having("random variable", "drawn", "random quantity"))
    if usual or any(m.name in random or m.stem in {name.partition("_")[0] for name in random} for m in symbols):
        return usual
    capitals = [m for m in open_ if _is_capital(m)]
    return capitals or [m for m in open_ if m.stem in ("x", "y", "z", r"\epsilon")] or open_


def infer(text: str, stated: dict[str, str], bold: frozenset[str]) -> Sorts:
    """The sorts of the symbols in `text`, given those that the prose has `stated`."""
    text = without_bold(text)
    sorts = Sorts({name: sort for name, sort in stated.items() if sort != "distribution?"})
    _distributions(text, sorts)
    _random_variables(text, sorts)
    _masses(text, sorts, [name for name, sort in stated.items() if sort == "distribution?"])
    _matrices(text, sorts, bold)
    return sorts


def _distributions(text: str, sorts: Sorts) -> None:
    for name, subscript, argument in _applications(_DIVERGENCE, text):
        if name == "d" and "TV" not in subscript:
            continue
        if _BARS.search(argument) or ("," in argument and (name != "D" or subscript)):
            laws = (m for m in _top_level(argument) if m.stem in (*"PQRpqru", r"\mu", r"\nu", r"\pi"))
            named_laws = re.search(r"\\mathcal|\\cal|Ber|Poi|Bin|Exp|N\W*\(", argument)
            sorts.note([m for m in laws if not named_laws and not _is_law_of_variable(m)], "distribution")
    for _, subscript, _ in _applications(_AVERAGE, text):
        law = subscript.rpartition(r"\sim")[2]
        sorts.note([m for m in symbol_list(law) if m.stem in "PQpq" and not _is_law_of_variable(m)], "distribution")


def _is_law_of_variable(mention: Mention) -> bool:
    return mention.stem in ("P", "p") and bool(re.match(r"[A-Z]", mention.subscript))


def _random_variables(text: str, sorts: Sorts) -> None:
    for name, _, argument in _applications(_ENTROPY, text):
        inside = [m for m in _top_level(argument) if _is_capital(m)]
        if name.rstrip("} ").endswith("H") and symbol_list(argument) and all(m.stem in "PQ" for m in inside):
            sorts.note(inside, "distribution")
        elif "H" in name or re.search("[;,:]", argument):
            sorts.note(inside, "random variable")
    for line in text.split("\n"):
        if _DEPENDENCE.search(line) and r"\lim" not in line:
            sorts.note([m for m in _top_level(line.partition(":")[0]) if _is_capital(m)], "random variable")
    for mention in filter(_is_law_of_variable, mentions(text)):
        sorts.note(filter(_is_capital, _top_level(mention.subscript)), "random variable")
    fixed = set(sorts.by_name) - set(sorts.having("random variable", "drawn", "defined"))
    for name, subscript, argument in _applications(_AVERAGE, text):
        if name == "V" or (
            subscript and sorts.having("distribution") and not any(map(_is_capital, mentions(argument)))
        ):
            sorts.note([m for m in _top_level(argument) if m.stem in "fgh" and name != "V"], "function")
        elif r"\sim" not in subscript:
            sorts.note(_random_in(argument, sorts, fixed), "random variable")
    for _, subscript, argument in _applications(_CHANCE, text):
        if _RELATES.search(argument):
            sorts.note(_random_in(argument, sorts, fixed) if r"\sim" not in subscript else [], "random variable")
        elif (events := _top_level(argument)) and all(re.fullmatch(r"[A-HS]|c|\\\w+\{[A-H]\}", m.stem) for m in events):
            sorts.note([m for m in events if m.stem != "c"], "event")


def _masses(text: str, sorts: Sorts, described: list[str]) -> None:
    """p(x, y) and p(y | x) are masses of X and Y; p(x) and q(x), or p_i and q_i, are of laws on one alphabet."""
    calls = [m for m in mentions(text) if m.stem in "pqPQ" and m.bracket == "(" and not _is_law_of_variable(m)]
    outcomes = {m: symbol_list(re.sub(r"\||\\mid|\\vert", ",", m.argument or "")) for m in calls}
    outcomes = {m: listed for m, listed in outcomes.items() if listed and all(x.stem in "uvwxyzab" for x in listed)}
    joint = sorts.having("random variable") or any(len(listed) > 1 for listed in outcomes.values())
    continuous = r"\int" in text
    for call, listed in outcomes.items():
        if continuous or call.name in sorts.by_name:
            continue
        if joint and call.name in ("p", "P"):
            for outcome in listed:
                sorts.by_name.setdefault(outcome.name[0].upper() + outcome.name[1:].rstrip("'"), "random variable")
        elif len(listed) == 1 and (r"\sum" in text or sorts.having("distribution")):
            sorts.note([call], "distribution")
    for name in described:
        if not continuous and not (joint and name in ("p", "P") and any(m.name == name for m in outcomes)):
            sorts.by_name.setdefault(name, "distribution")
    if sorts.having("distribution", "positive distribution", "random variable") and not continuous:
        letters = {name.lower() for name in sorts.having("random variable")} | bound_stems(text) & set("xyz")
        tables = (m for m in mentions(text) if m.stem in "fg" and m.argument and not m.marks)
        sorts.note([m for m in tables if m.argument.lower() in letters and len(letters) == 1], "function")  # type: ignore[union-attr]


def _matrices(text: str, sorts: Sorts, bold: frozenset[str]) -> None:
    norms = [] if sorts.having("distribution", "positive distribution") else _NORM.findall(text)
    if not (_LINEAR_ALGEBRA.search(text) or norms or sorts.having("matrix", "square matrix", "shaped")):
        return
    symbols = [m for m in _top_level(text) if not is_operator(m) and not (m.bracket == "(" and m.stem in "fgFL")]
    if _LINEAR_ALGEBRA.search(text):
        sorts.note([m for m in symbols if _MATRIX_LETTERS.fullmatch(m.stem)], "square matrix")
    in_brackets = (
        norms + re.findall(r"\\langle(.*?)\\rangle", text) + re.findall(rf"\(([^()]*)\)\s*(?:{_TRANSPOSE})", text)
    )
    vectors = [m for part in in_brackets for m in _top_level(part) if m.stem not in _USUALLY_SCALAR]
    for before, mention in zip([None, *symbols], symbols, strict=False):
        transposed = re.match(rf"\s*(?:{_TRANSPOSE})", text[mention.end :])
        after_transpose = before and re.fullmatch(rf"\s*(?:{_TRANSPOSE})[\s}}]*", text[before.end : mention.start])
        if transposed or mention.stem in bold or (after_transpose and mention.stem not in _USUALLY_SCALAR):
            vectors.append(mention)
    sorts.note([m for m in vectors if _MATRIX_LETTERS.fullmatch(m.stem)], "square matrix")
    sorts.note([m for m in vectors if m.stem != "I" and m.bracket != "(" and m.stem not in bound_stems(text)], "vector")
