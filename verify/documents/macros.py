"""The author's macros: what a definition says, and how it is read from TeX or from a MathJax configuration."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace

from verify.documents.tex import Cursor, argument_at
from verify.notation.mentions import has_unknown_command


@dataclass(frozen=True)
class Macro:
    """A replacement text with parameters #1 to #9.

    `delimiters` has one entry for each required argument: the text that ends it, or "" for a plain argument.
    `default` is set if an optional argument comes first. A `sized` macro takes a star or `[\\big]`, which mean
    nothing. The body of a `final` macro is not expanded again: it is what `\\let` copied. That of a `derivative`
    is its letter d: the rest depends on how many arguments follow.
    """

    body: str
    delimiters: tuple[str, ...] = ()
    default: str | None = None
    prefix: str = ""
    sized: bool = False
    final: bool = False
    derivative: bool = False


Macros = dict[str, Macro]


def _plain(body: str, arguments: int = 0, default: str | None = None) -> Macro:
    return Macro(body, ("",) * (arguments - (default is not None)), default)


def _paired(left: str, right: str) -> Macro:
    return Macro(rf"\left{left} #1\right{right} ", ("",), sized=True)


# What names mean when nothing defines them (a package does), or when their bodies are typesetting tricks.
_USUAL = {
    "abs": _paired("|", "|"),
    "norm": _paired(r"\|", r"\|"),
    "floor": _paired(r"\lfloor", r"\rfloor"),
    "ceil": _paired(r"\lceil", r"\rceil"),
    "paren pqty": _paired("(", ")"),
    "sbr bqty": _paired("[", "]"),
    "set Set cbr": _paired(r"\{", r"\}"),
    "qty quantity": Macro(""),
    "nicefrac sfrac": _plain(r"\frac{#1}{#2}", 2),
    "dv od odv": Macro(r"\mathrm{d}", derivative=True),
    "pdv pd": Macro(r"\partial", derivative=True),
    "d dd dif diff": Macro(r"\,\mathrm{d}"),
    "indep independent Perp CI ci upmodels": Macro(r"\perp"),
    "defeq eqdef deq coloneqq coloneq": Macro(":="),
    "given cond": Macro(r"\mid"),
    "markov mkv": Macro(r"\to"),
    "transpose T tran": Macro(r"\top"),
    "eps": Macro(r"\varepsilon"),
    "grad": Macro(r"\nabla"),
    "vb": _plain(r"\mathbf{#1}", 1),
    "skew": _plain("", 1),
    "widebar": _plain(r"\bar{#1}", 1),
    "reals Reals": Macro(r"\mathbb{R}"),
    **{letter: Macro(rf"\mathbb{{{letter}}}") for letter in "EPRNZ"},
    **{name.lower(): Macro(rf"\operatorname{{{name}}}") for name in ("Var", "Cov", "argmin", "argmax", "diag", "tr")},
}
CONVENTIONAL: Macros = {rf"\{name}": macro for names, macro in _USUAL.items() for name in names.split()}

_TRICK = re.compile(
    r"\\(?:mathpalette|mathchoice|[rlc]lap|math[rlc]lap|ooalign|[hv]box|vcenter|raisebox|rotatebox|setbox|csname"
    r"|[be]group|expandafter|futurelet|if(?!f\b)[a-z]*|If[A-Z][A-Za-z]*|[A-Za-z]*@[A-Za-z@]*)(?![A-Za-z])"
)
_IN_MATHS_MODE = re.compile(r"\\ifmmode\b((?:(?!\\if).)*?)\\else\b(?:(?!\\if).)*?\\fi\b", re.DOTALL)
# The outline of a document is read from these, however the author has restyled them.
_STRUCTURAL = re.compile(
    r"\\(?:(?:sub)*section|chapter|paragraph|item|label|tag|(?:eq|[cC])?ref|begin|end|input|include|proof|\\)$"
)
_OPENS_MATHS = re.compile(r"\\begin\s*\{(?:equation|align|gather|multline|eqnarray|displaymath)|\\\[|\$\$")
_PARAMETER_TEXT = re.compile(r"[^{}]{0,200}(?=\{)")


def define(macros: Macros, name: str, macro: Macro) -> None:
    if _STRUCTURAL.match(name):
        return
    macro = replace(macro, body=_IN_MATHS_MODE.sub(r"\1", macro.body))
    if not _TRICK.search(macro.body):
        macros[name] = macro
    elif usual := CONVENTIONAL.get(name):
        macros[name] = replace(usual, body="^" + usual.body) if re.match(r"[{\s]*\^", macro.body) else usual
    else:
        macros.pop(name, None)


def _text(cursor: Cursor) -> str:
    span, cursor.position = argument_at(cursor.text.text, cursor.position) or (slice(0), cursor.position)
    return cursor.text.text[span]


def _name(cursor: Cursor) -> str:
    cursor.accept("*")
    return _text(cursor).strip()


def _signature_and_body(cursor: Cursor) -> Macro:
    count, default = cursor.optional(), cursor.optional()
    arguments = int(count.text) if count and re.fullmatch(r"\s*\d\s*", count.text) else 0
    return _plain(_text(cursor), arguments, None if default is None else default.text)


def _newcommand(cursor: Cursor, macros: Macros) -> None:
    define(macros, _name(cursor), _signature_and_body(cursor))


def _providecommand(cursor: Cursor, macros: Macros) -> None:
    name, macro = _name(cursor), _signature_and_body(cursor)
    if name not in macros:
        define(macros, name, macro)


def _newenvironment(cursor: Cursor, macros: Macros) -> None:
    name, opening, closing = _name(cursor), _signature_and_body(cursor), _text(cursor)
    if _OPENS_MATHS.search(opening.body):
        define(macros, rf"\begin{{{name}}}", opening)
        define(macros, rf"\end{{{name}}}", Macro(closing))


def _def(cursor: Cursor, macros: Macros) -> None:
    name = _name(cursor)
    if parameters := cursor.match(_PARAMETER_TEXT):
        prefix, *delimiters = (part.strip() for part in re.split(r"#\d", parameters[0]))
        define(macros, name, Macro(_text(cursor), tuple(delimiters), prefix=prefix))


def _let(cursor: Cursor, macros: Macros) -> None:
    name = _name(cursor)
    cursor.accept("=")
    target = _name(cursor)
    is_restyled = target not in macros | CONVENTIONAL and has_unknown_command(target) and not has_unknown_command(name)
    if target in (r"\relax", r"\undefined") or is_restyled:  # as by a font's own ∀
        macros.pop(name, None)
    else:
        define(macros, name, macros.get(target, Macro(target, final=True)))


def _math_operator(cursor: Cursor, macros: Macros) -> None:
    define(macros, _name(cursor), Macro(rf"\operatorname{{{_text(cursor)}}}"))


def _paired_delimiter(cursor: Cursor, macros: Macros) -> None:
    define(macros, _name(cursor), _paired(_text(cursor), _text(cursor)))


def _paired_delimiter_with_body(cursor: Cursor, macros: Macros) -> None:
    name, count = _name(cursor), cursor.optional()
    left, right, body = _text(cursor), _text(cursor), _text(cursor).replace(r"\delimsize", "")
    arguments = int(count.text) if count and re.fullmatch(r"\d", count.text) else 0
    define(macros, name, Macro(rf"\left{left} {body}\right{right} ", ("",) * arguments, sized=True))


def _document_command(cursor: Cursor, macros: Macros) -> None:
    """Of xparse's argument types, an optional one in front of any number of required ones is understood."""
    name, signature, body = _name(cursor), _text(cursor), _text(cursor)
    if shape := re.fullmatch(r"\s*(?:O\{([^{}]*)\})?([+m\s]*)", signature):
        define(macros, name, Macro(body, ("",) * shape[2].count("m"), shape[1]))
    elif name in CONVENTIONAL:
        macros[name] = CONVENTIONAL[name]


DEFINERS: dict[str, Callable[[Cursor, Macros], None]] = {
    **dict.fromkeys([r"\newcommand", r"\renewcommand", r"\DeclareRobustCommand"], _newcommand),
    r"\providecommand": _providecommand,
    **dict.fromkeys([r"\newenvironment", r"\renewenvironment"], _newenvironment),
    **dict.fromkeys([r"\def", r"\gdef", r"\edef", r"\xdef"], _def),
    r"\let": _let,
    r"\DeclareMathOperator": _math_operator,
    r"\DeclarePairedDelimiter": _paired_delimiter,
    r"\DeclarePairedDelimiterX": _paired_delimiter_with_body,
    **dict.fromkeys([r"\NewDocumentCommand", r"\RenewDocumentCommand", r"\DeclareDocumentCommand"], _document_command),
}

_STRING = r""""(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'"""
_MACRO_TABLE = re.compile(r"""\b[mM]acros["']?\s*:\s*\{|^( *)(?:[mM]acros|math):\n(?=((?:\1 .*\n?)+))""", re.M)
_ENTRY = re.compile(
    rf"""(?:[\s,]|//.*)*["']?\\{{0,2}}(?P<name>[A-Za-z]+)["']?\s*:\s*\[?\s*(?P<body>{_STRING})
         (?:\s*,\s*(?P<count>\d)(?:\s*,\s*(?P<default>{_STRING}))?)?(?:\s*\])?""",
    re.VERBOSE,
)


def configured_macros(script: str) -> Macros:
    """The `macros: {...}` tables of a MathJax or KaTeX configuration, or their like in YAML. A script is never run."""
    macros: Macros = {}
    for table in _MACRO_TABLE.finditer(script):
        position, end = table.end(), table.end(2) if table[2] else len(script)
        while entry := _ENTRY.match(script, position, end):
            body = _unquoted(entry["body"])
            # KaTeX gives no count: the highest parameter in the body is the count.
            count = int(entry["count"] or max(re.findall(r"#(\d)", body), default=0))
            default = entry["default"] and _unquoted(entry["default"])
            define(macros, "\\" + entry["name"], _plain(body, count, default))
            position = entry.end()
    return macros


def _unquoted(string: str) -> str:
    return re.sub(r"""\\([\\"'])""", r"\1", string[1:-1])
