"""Printing terms as LaTeX that reads back as the same term, and as Unicode text for a terminal."""

import re
import unicodedata
from collections.abc import Callable
from contextlib import suppress
from decimal import Decimal
from enum import IntEnum
from fractions import Fraction
from itertools import pairwise

from verify.language.claims import Prose
from verify.language.sorts import ALPHABET, INTEGER, OUTCOME, PROPOSITION, SIGMA_ALGEBRA, Function, Kind, Table
from verify.language.terms import Number, Symbol, Term, apply, substitute, walk
from verify.notation import family_layouts
from verify.notation.letters import looks_called
from verify.notation.spellings import ACCENTS, LETTERS, SIGNS
from verify.operators import OPERATORS
from verify.operators.any_law import OMEGA, is_mean
from verify.operators.arithmetic import ONE
from verify.operators.functions import SLOT, call, is_general, with_slots_filled
from verify.operators.logic import RELATIONS, TRUE, all_of, conjuncts
from verify.operators.measures import has_mass_one, law_places


class Level(IntEnum):
    """How tightly printed text holds together."""

    QUANTIFIER, IMPLICATION, DISJUNCTION, CONJUNCTION, RELATION, SUM, BINDER, PRODUCT, FUNCTION, POWER, ATOM = range(11)


Printed = tuple[str, Level]
_SLOT = re.compile(r"([#%@&~?])(\d+|\*|\+)")
_CONNECTIVES = {
    "and": (r"\text{ and }", Level.CONJUNCTION),
    "or": (r"\text{ or }", Level.DISJUNCTION),
    "implies": (r"\implies", Level.IMPLICATION),
    "iff": (r"\iff", Level.IMPLICATION),
}
_AVERAGES = {
    "mean_under": (r"\mathbb{E}", "[", "]"),
    "variance_under": (r"\mathrm{Var}", "(", ")"),
    "covariance_under": (r"\mathrm{Cov}", "(", ")"),
}
_OPEN_ENDED = ("sum", "product", "sum_over", "sup", "inf", "limit")  # they would take in later terms
_OF_FAMILIES = ("forall", "exists", "sup", "inf", "vector", "independent_family", "join", "call", "not")
_ON_SIGMA_ALGEBRAS = ("is_coarser", "agree", "join_over", "independent_family")  # the others name variables
# Before a bracket, these letters would be read as functions.
_CALLABLE = {"E", "I", "N", "U", "P", "D", r"\Gamma"}


def to_latex(term: Term) -> str:
    return _Printer(flat=False).show(term)


def to_text(term: Term) -> str:
    return _unicode(_Printer(flat=True).show(term))


def prose_to_text(prose: Prose) -> str:
    return fill(prose, str, to_text)


def prose_to_markdown(prose: Prose) -> str:
    return fill(
        prose,
        lambda words: re.sub(r"[\\`*_$<>\[\]&#|]", lambda c: f"&#{ord(c[0])};", words),
        lambda term: f"${to_latex(term)}$",
    )


def fill(prose: Prose, words: Callable[[str], str], formula: Callable[[Term], str]) -> str:
    """Set a sentence, with one function for its words and another for its formulas."""
    pieces = re.split(r"\{(\d+)\}", prose.template) if prose.terms else [prose.template]
    return "".join(formula(prose.terms[int(piece)]) if i % 2 else words(piece) for i, piece in enumerate(pieces))


def _bracketed(text: str) -> str:
    tall = re.search(r"\\(frac|sum|int|prod|begin|binom|left)|\^\{[^}]*\^", text)
    return rf"\left({text}\right)" if tall else f"({text})"


def _is_callable(name: str) -> bool:
    return name in _CALLABLE or looks_called(name)


def _is_long_trace(term: Term) -> bool:
    return term.op == "trace" and bool(term.args[0].args)


def _is_average(term: Term) -> bool:
    return term.op in _AVERAGES and getattr(term.args[0].sort, "kind", None) is not Kind.MEASURE


def _is_event(term: Term) -> bool:
    """A named event, or one that is made of such."""
    if term.op in ("and", "or", "not"):
        return all(map(_is_event, term.args))
    return term.op == "call" and term.sort == PROPOSITION and term.args[-1] == OMEGA


def _is_negative(term: Term) -> bool:
    return term.op == "neg" or (isinstance(term, Number) and term.value < 0)


def _regrouped(term: Term) -> Term:
    """a (b c) as a b c, and (-a) x as -a x. Substitution leaves such brackets, which nobody would write."""
    if term.op != "mul":
        return term
    first, *rest = (inner for factor in map(_regrouped, term.args) for inner in _factors(factor))
    if not _is_negative(first) or any(map(_is_negative, rest)):
        return apply("mul", first, *rest)
    return -_regrouped(apply("mul", Number(-first.value) if isinstance(first, Number) else first.args[0], *rest))


def _factors(term: Term) -> tuple[Term, ...]:
    return term.args if term.op == "mul" else (term,)


def _as_a_law(density: Term, point: Term) -> Term:
    """Without the point at which it is taken: ρ for ρ(θ), and K(· | x) for a kernel."""
    if OMEGA not in density.free:
        density = substitute(density, {point: OMEGA})
    if density.op == "call" and [part.sort for part in density.args[1:]] == [OUTCOME, OUTCOME]:
        return Symbol(rf"{density.args[0]}(\cdot \mid {density.args[1]})") if density.args[2] == OMEGA else density
    return density


def _over_laws(binder: Term) -> tuple[Term, Term] | None:
    """The range and the body of a binder over measures, without what says that a density is one."""
    x, *place, body = binder.args
    if x.sort != Function((OUTCOME,)) or not (place or body.op in ("implies", "and")):
        return None
    *stated, body = (*place, body) if place else body.args
    facts, own = conjuncts(all_of(*stated)), has_mass_one(OMEGA, call(x, OMEGA))
    others = [fact for fact in facts if fact not in own]
    is_named = bool(others) and others[0].op == "absolutely_continuous" and others[0].args[1] == call(x, OMEGA)
    return (all_of(*others), body) if is_named and set(own) <= set(facts) else None


class _Printer:
    def __init__(self, flat: bool) -> None:
        self.flat = flat  # fractions and tables on one line

    def show(self, term: Term, least: Level = Level.QUANTIFIER) -> str:
        text, level = self.layout(term)
        return text if level >= least else _bracketed(text)

    def layout(self, term: Term) -> Printed:
        if isinstance(term, Number):
            return self.number(term.value)
        if isinstance(term, Symbol):
            name = re.sub(r"^(\\?[A-Za-z]+)", r"\\mathcal{\1}", term.name) if term.sort == ALPHABET else term.name
            return name.replace("#", ""), Level.POWER if "^" in name or name.endswith("'") else Level.ATOM
        if term.op in _CONNECTIVES:
            return self.connective(term)
        if _is_average(term) and all(f.op == "tabulate" and f.args[0] == term.args[1].args[0] for f in term.args[1:]):
            return self.over_letters(term)
        if is_mean(term) and term.args[0] == OMEGA:
            return self.over_outcomes(term.args[2])
        if term.op in _OF_FAMILIES and is_general(term) and (special := self.of_families(term)):
            return special
        term = _regrouped(term)
        template = OPERATORS[term.op].latex
        if template is None:
            printed: Printed = getattr(self, f"layout_{term.op}")(*term.args)
            return printed
        return self.from_template(term, template if isinstance(template, str) else template(*term.args))

    def of_families(self, term: Term) -> Printed | None:
        if term.op == "vector":
            return _bracketed(family_layouts.entries(self.show, term)), Level.ATOM
        if term.op == "join":
            return rf"\sigma({family_layouts.group(self.show, term) if term.args else ''})", Level.ATOM
        if term.op == "independent_family":
            text = family_layouts.independent_members(self.show, term)
            return (text, Level.RELATION) if text else None
        if term.op == "call":
            is_listed = len(term.args) == 2 and term.args[1].op in ("vector", "matrix")
            if not is_listed or getattr(term.args[1].sort, "columns", None) != 1:
                return None
            inside = family_layouts.entries(self.show, term.args[1])
            return self.show(term.args[0], Level.POWER) + _bracketed(inside), Level.ATOM
        if term.op == "not":
            return (
                (f"{self.show(term.args[0])}^c", Level.POWER)
                if _is_event(term.args[0]) and term.args[0].op == "call"
                else None
            )
        if term.op == "forall" and term.args[0] == OMEGA:
            return self.show(term.args[1], Level.RELATION) + r" \text{ surely}", Level.RELATION
        if term.op in ("sup", "inf", "forall", "exists") and (laws := _over_laws(term)):
            within = ", ".join(map(self.show, conjuncts(laws[0])))
            if term.op in ("forall", "exists"):
                return rf"\{term.op} {within} : {self.show(laws[1])}", Level.QUANTIFIER
            return rf"\{term.op}_{{{within}}} {self.show(laws[1], Level.BINDER)}", Level.BINDER
        if (found := family_layouts.over_a_range(self.show, term)) is None:
            return None
        if found[0].endswith(":"):
            return f"{found[0]} {self.show(found[1])}", Level.QUANTIFIER
        return f"{found[0]} {self.show(found[1], Level.BINDER)}", Level.BINDER

    def over_outcomes(self, body: Term) -> Printed:
        if body.op == "indicator":
            return rf"\mathbb{{P}}\left({self.show(body.args[0])}\right)", Level.ATOM
        return rf"\mathbb{{E}}\left[{self.show(body)}\right]", Level.ATOM

    def over_letters(self, average: Term) -> Printed:
        """E_{x ~ P}[f(x)], and the like."""
        law, point, bodies = average.args[0], average.args[1].args[0], [f.args[1] for f in average.args[1:]]
        under = rf"_{{{self.show(point if len(point.args) > 1 else point.args[0])} \sim {self.show(law)}}}"
        if average.op == "mean_under" and bodies[0].op == "indicator":
            return rf"\mathbb{{P}}{under}\left({self.show(bodies[0].args[0])}\right)", Level.ATOM
        head, opener, closer = _AVERAGES[average.op]
        return rf"{head}{under}\left{opener}{', '.join(map(self.show, bodies))}\right{closer}", Level.ATOM

    def from_template(self, term: Term, template: str) -> Printed:
        if template == "#1":
            return self.layout(term.args[0])
        infix = template.startswith("%")
        text = _SLOT.sub(lambda slot: self.slot(term, slot[1], slot[2], infix), template)
        if term.sort == PROPOSITION and term.op != "call":
            is_quantified = OPERATORS[term.op].scope and (term.args[0] != OMEGA or term.op == "exists")
            return text, Level.QUANTIFIER if is_quantified else Level.RELATION
        if infix or re.search(r"%\d( \\, d#1)?$", template):
            return text, Level.BINDER if term.op != "weighted_log" else Level.PRODUCT
        if template.endswith("&1"):
            return text, Level.FUNCTION
        return text, Level.POWER if re.match(r"@1[\^!_]", template) else Level.ATOM

    def slot(self, term: Term, mark: str, which: str, infix: bool) -> str:
        if not which.isdigit():
            return ", ".join(map(self.show, term.args[which == "+" :]))
        arg = term.args[int(which) - 1]
        if int(which) - 1 in law_places(term):
            arg = _as_a_law(arg, term.args[0])
        if arg.sort == SIGMA_ALGEBRA and term.op not in _ON_SIGMA_ALGEBRAS:
            text = family_layouts.group(self.show, arg)
            return f"({text})" if term.sort == PROPOSITION and ", " in text else text
        if which == "1" and term.op in ("forall", "exists", "sup", "inf") and arg.sort == INTEGER:
            indexes = any(part.op == "entry" and arg in part.args for part in walk(term))
            return self.show(arg) + r" \in \mathbb{Z}" * (not indexes)
        if mark in "~?":
            text = ", ".join(map(self.show, arg.args))
            return f"({text})" if mark == "?" and len(arg.args) > 1 else text
        if mark == "@" and isinstance(arg.sort, Table) and arg.op in ("symbol", "defined") and len(term.args) > 1:
            return self.show(arg)
        if mark == "@" and term.op == "entry" and re.search(r"_\{[^{}]*\}$", self.show(arg)):
            return _bracketed(self.show(arg))
        if mark == "&":
            text, level = self.layout(arg)
            bare = isinstance(arg, Symbol | Number) or arg.op in ("at", "mass", "abs", "cardinality", "pi", "det")
            return text if (bare or (arg.op == "div" and not self.flat)) and level >= Level.POWER else _bracketed(text)
        return self.show(
            arg, {"@": Level.ATOM, "%": Level.PRODUCT if infix else Level.BINDER}.get(mark, Level.QUANTIFIER)
        )

    def number(self, value: Fraction) -> Printed:
        if value < 0:
            return "-" + self.number(-value)[0], Level.SUM
        if max(value.numerator, value.denominator).bit_length() > 10_000:
            return f"{Decimal(value.numerator) / Decimal(value.denominator):.12e}".replace("e+", "e"), Level.PRODUCT
        places = next((k for k in range(len(str(value.denominator)) + 4) if 10**k % value.denominator == 0), None)
        if places is None:
            return self.layout_div(Number(value.numerator), Number(value.denominator))
        digits = str(int(value * 10**places)).rjust(places + 1, "0")
        return f"{digits[:-places]}.{digits[-places:]}" if places else digits, Level.ATOM

    def connective(self, term: Term) -> Printed:
        parts = term.args
        if term.op == "and" and all(
            a.op in RELATIONS and b.op in RELATIONS and a.args[1] == b.args[0] for a, b in pairwise(parts)
        ):
            return self.show(parts[0]) + "".join(
                f" {relation_sign(p.op)} {self.show(p.args[1])}" for p in parts[1:]
            ), Level.RELATION
        if _is_event(term):
            sign = r" \cap " if term.op == "and" else r" \cup "
            return sign.join(self.show(part, Level.POWER) for part in parts), Level.RELATION
        sign, level = _CONNECTIVES[term.op]
        return f" {sign} ".join(self.show(part, Level(level + 1)) for part in parts), level

    def layout_add(self, *terms: Term) -> Printed:
        pieces = []
        for i, term in enumerate(terms):
            text, level = self.layout(term)
            later = {symbol.name for other in terms[i + 1 :] for symbol in other.free} if "_" in text else set()
            negative = _is_negative(_regrouped(term))
            captures = later and any(repr(t.args[0]) in later for t in walk(term) if t.op in _OPEN_ENDED)
            if (level <= Level.SUM and not negative) or (captures and level <= Level.PRODUCT):
                text = "-" + _bracketed(text[1:]) if negative else _bracketed(text)
            pieces.append(text if i == 0 else f"- {text[1:]}" if text.startswith("-") and negative else f"+ {text}")
        return " ".join(pieces), Level.SUM

    def layout_neg(self, term: Term) -> Printed:
        return "-" + self.show(term, Level.BINDER), Level.SUM

    def layout_mul(self, *factors: Term) -> Printed:
        text, level, previous = "", Level.ATOM, None
        for i, factor in enumerate(factors):
            piece, own = self.layout(factor)
            last = i == len(factors) - 1
            chained = factor.op == "matmul"
            if own < Level.BINDER or (own == Level.BINDER and not last) or (own == Level.PRODUCT and not chained):
                piece, own = _bracketed(piece), Level.ATOM
            if previous is not None:
                text += r" \cdot " if self.needs_dot(previous, level, factor, piece, own) else " "
            text, level, previous = text + piece, own, factor
        return text, Level.BINDER if level == Level.BINDER else Level.PRODUCT

    @staticmethod
    def needs_dot(previous: Term, previous_level: Level, factor: Term, piece: str, level: Level) -> bool:
        if piece[0].isdigit() or (previous_level == Level.FUNCTION and level != Level.FUNCTION):
            return True
        if isinstance(previous, Number):
            return re.match(r"\\frac\{[\d.]+\}\{[\d.]+\}", piece) is not None
        if not piece.startswith(("(", r"\left(")):
            return False
        if previous.op == "defined" or isinstance(previous.sort, Table):
            return True
        is_needed = factor.op in ("add", "pow", "factorial", "matmul") or not isinstance(previous, Symbol)
        return not is_needed or (isinstance(previous, Symbol) and _is_callable(previous.name))

    def layout_matmul(self, *factors: Term) -> Printed:
        return " ".join(self.show(factor, Level.POWER) for factor in factors), Level.PRODUCT

    def layout_div(self, top: Term, bottom: Term) -> Printed:
        if self.flat:
            last, level = self.layout(top.args[-1] if top.op == "mul" else top)
            above = self.show(top, Level.PRODUCT)
            above = (
                _bracketed(above) if level == Level.FUNCTION and not re.match(r"[^ (]+ ?(\\left)?\(", last) else above
            )
            return f"{above}/{self.show(bottom, Level.POWER)}", Level.PRODUCT
        return rf"\frac{{{self.show(top)}}}{{{self.show(bottom)}}}", Level.POWER

    def layout_derivative(self, x: Term, body: Term, point: Term) -> Printed:
        order = 1
        while body.op == "derivative" and body.args[0] == body.args[2] == x:
            order, body = order + 1, body.args[1]
        if body.op == "call" and body.args[1:] == (x,) and isinstance(body.args[0], Symbol) and point != x:
            return self.show(body.args[0]) + "'" * order + _bracketed(self.show(point)), Level.ATOM
        if body.op == "defined" and body.args[2:] == (x,) and point != x and repr(body.args[1].args[0]) != r"\langle":
            return repr(body.args[1].args[0]) + "'" * order + _bracketed(self.show(point)), Level.ATOM
        power, name = f"^{{{order}}}" * (order > 1), self.show(x)
        head = rf"\partial_{{{name}}}{power}" if self.flat else rf"\frac{{\partial{power}}}{{\partial {name}{power}}}"
        text, level = self.layout(body)
        text = f"{head} {_bracketed(text) if level in (Level.PRODUCT, Level.SUM) or body.op == 'mul' else text}"
        if self.show(point) == name:
            return text, Level.BINDER
        return rf"\left.{text}\right|_{{{name} = {self.show(point)}}}", Level.ATOM

    def layout_in_base(self, quantity: Term, base: Term) -> Printed:
        unit = r"\mathrm{bits}" if base == Number(2) else rf"\mathrm{{base}} {self.show(base)}"
        return f"{self.show(quantity, Level.ATOM)}_{{{unit}}}", Level.POWER

    def layout_pow(self, base: Term, exponent: Term) -> Printed:
        text = self.show(base, Level.ATOM)
        if text in ("H", r"\chi") or base.op in ("exp", "sqrt", "expectation", "mean_under") or _is_long_trace(base):
            text = _bracketed(self.show(base))
        return f"{text}^{{{self.in_script(exponent)}}}", Level.POWER

    def in_script(self, exponent: Term) -> str:
        """A simple fraction in an exponent is set with a slash."""
        simple = exponent.op == "div" and isinstance(exponent.args[1], Number) and len(self.show(exponent.args[0])) < 12
        return (
            _Printer(flat=True).show(exponent)
            if simple and "frac" not in self.show(exponent.args[0])
            else self.show(exponent)
        )

    def layout_exp(self, exponent: Term) -> Printed:
        if exponent == ONE:
            return "e", Level.ATOM
        text = self.in_script(exponent)
        if len(text) > 32 or r"\frac" in text:
            return r"\exp" + _bracketed(self.show(exponent)), Level.FUNCTION
        return f"e^{{{text}}}", Level.POWER

    def layout_cases(self, *parts: Term) -> Printed:
        tests = [r"\text{otherwise}" if test == TRUE else rf"\text{{if }} {self.show(test)}" for test in parts[1::2]]
        rows = [(self.show(value), test) for value, test in zip(parts[::2], tests, strict=True)]
        if self.flat:
            return r"\{" + "; ".join(map(" ".join, rows)) + r"\}", Level.ATOM
        return r"\begin{cases} " + r" \\ ".join(map(" & ".join, rows)) + r" \end{cases}", Level.POWER

    def layout_matrix(self, width: Number, *entries: Term) -> Printed:
        step = int(width.value)
        rows = [list(map(self.show, entries[i : i + step])) for i in range(0, len(entries), step)]
        if self.flat:
            return "[" + ", ".join(row[0] if step == 1 else f"[{', '.join(row)}]" for row in rows) + "]", Level.ATOM
        return r"\begin{bmatrix} " + r" \\ ".join(map(" & ".join, rows)) + r" \end{bmatrix}", Level.ATOM

    def layout_tabulate(self, point: Term, body: Term) -> Printed:
        """K(· | x) if the letter fills one slot of a call, and x ↦ … otherwise."""
        (x, *others), slots = point.args, body.args[2:] if body.op == "defined" else body.args[1:]
        slots = tuple(letter for slot in slots for letter in (slot.args if slot.op == "tuple" else (slot,)))
        is_call = body.op in ("at", "conditional", "conditional_mass", "defined") and len(slots) > 1
        if is_call and not others and [slot for slot in slots if x in slot.free] == [x]:
            return self.layout(substitute(body, {x: Symbol(r"\cdot", x.sort)}))
        return rf"\left({self.show(point if others else x)} \mapsto {self.show(body)}\right)", Level.ATOM

    def layout_defined(self, _body: Term, label: Term, *args: Term) -> Printed:
        name, *separators = repr(label.args[0]).split(":")
        texts = list(map(self.show, args))
        if places := name.count(SLOT):
            name, texts, args = with_slots_filled(name, texts), texts[places:], args[places:]
        if name == r"\langle":
            return rf"\left\langle {texts[0]} \right\rangle", Level.ATOM
        if separators == ["_"]:
            return f"{name}_{{{texts[0]}}}", Level.ATOM
        if r"\mid" in separators:
            split = len(separators) - separators.index(r"\mid")
            texts = texts[split:] + texts[:split]
        gaps = [", " if s == "," else f" {s} " for s in separators] or [", "] * (len(args) - 1)
        inside = "".join(text + gap for text, gap in zip(texts, [*gaps, ""], strict=False))
        return name + _bracketed(inside) if args else name, Level.POWER if "^" in name and not args else Level.ATOM


def relation_sign(op: str) -> str:
    template = OPERATORS[op].latex
    assert isinstance(template, str)
    return template.split()[1]


_CHARACTERS = SIGNS | LETTERS | {r"\mid": "|", r"\{": "⦃", r"\}": "⦄", r"\,": "", r"\bmod": "mod"}
_CHARACTERS |= {r"\bigcup": "⋃", r"\bigcap": "⋂", r"\bigvee": "⋁", r"\subseteq": "⊆", r"\equiv": "≡"}
_SUPERSCRIPTS = str.maketrans("0123456789-⊤", "⁰¹²³⁴⁵⁶⁷⁸⁹⁻ᵀ")
_SUBSCRIPTS = str.maketrans("0123456789+", "₀₁₂₃₄₅₆₇₈₉₊")
_INNERMOST = re.compile(r"(\\[a-zA-Z]+|[\^_√])?(?:\[([^\[\]]*)\])?\{([^{}]*)\}")


def _unicode(latex: str) -> str:
    text = re.sub(r"\\(left|right|middle)(?![a-z])\.?", "", latex).replace("^2", "²")
    text = text.replace(r"\overset{d}{=}", "=ᵈ")
    text = re.sub(r"\\frac\{(d(?:[^{}]|\{[^{}]*\})+)\}\{(d(?:[^{}]|\{[^{}]*\})+)\}", r"(\1/\2)", text)
    text = re.sub(
        r"\\math(?:bb|bf)\{\w\}|\\[a-zA-Z]+|\\.", lambda command: _CHARACTERS.get(command[0], command[0]), text
    )
    while (simpler := _INNERMOST.sub(_flatten, text)) != text:
        text = simpler
    text = re.sub(r"\\([a-zA-Z]+)(?: (?=\())?", r"\1", text).replace("_+", "₊").replace("⦃", "{").replace("⦄", "}")
    return (
        re.sub(r" +", " ", text)
        .replace("⟨ ", "⟨")
        .replace(" ⟩", "⟩")
        .replace("⟫⟪", ", ")
        .replace("⟪", "(")
        .replace("⟫", ")")
    )


def _flatten(group: re.Match[str]) -> str:
    command, option, inner = group[1] or "", group[2], group[3].strip() if group[1] != r"\text" else group[3]
    is_word = command == "_" and inner.isalnum() and not re.search("[⁰¹²³⁴-⁹]", inner)
    grouped = inner if len(inner) == 1 or inner.isdigit() or is_word else f"({inner})"
    if command in ("^", "_"):
        small = inner.translate(_SUPERSCRIPTS if command == "^" else _SUBSCRIPTS)
        return small if all(a != b for a, b in zip(small, inner, strict=True)) else command + grouped
    if command == "√":
        return {None: "√", "3": "∛"}[option] + grouped if option in (None, "3") else f"({inner})^(1/({option}))"
    if command in ACCENTS:
        return inner + ACCENTS[command]
    if command == r"\mathcal":
        return _script_letter(inner)
    return {r"\binom": f"binomial⟪{inner}⟫", "": f"{f'[{option}]' if option else ''}⟪{inner}⟫"}.get(command, inner)


def _script_letter(letter: str) -> str:
    for name in (f"MATHEMATICAL SCRIPT CAPITAL {letter}", f"SCRIPT CAPITAL {letter}"):
        with suppress(KeyError):
            return unicodedata.lookup(name)
    return letter
