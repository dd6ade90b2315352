"""A name that nothing declares is a real number, unless the way it is written shows that it is something else."""

import re
from itertools import islice, pairwise

from verify.language.sorts import INTEGER, Function, Letter, Matrix, RandomVariable, Table
from verify.language.terms import Symbol, Term
from verify.notation import families, letters, members
from verify.notation.parser import Parser
from verify.notation.scope import Inferred
from verify.notation.spellings import FUNCTIONS
from verify.notation.surface import names, node_at, nodes, split, surface
from verify.notation.tokens import Kind, Style, Token
from verify.notation.vectors import as_vector
from verify.operators import tables

# Scripts that pick out or gather other things: x_{1:n}, x_{<t}, x_{-i}, x_{(1)}, x_{[n]}, Σ_{i=1}.
_SELECTS = re.compile(r"[:<>=\[?]|^(?:le|ge|ne)|^-\w|^\(.*\)$")
_KRONECKER = r"Kronecker's delta is not read. Write \mathbf{1}\{i = j\}."


def real_number(p: Parser, name: str, start: int, decorations: list[Token]) -> Term:
    """The undeclared name that starts at this token and ends just behind the parser."""
    stem, first = letters.stem_of(name), p.tokens[start]
    if p.scope.habits:
        return members.undeclared(p, name, start)
    families.infer_family(p, name, [token.text for token in decorations])
    _check_no_bound_index(p, stem, decorations, first)
    _infer_averaged_function(p, name, start)
    _check_not_called(p, name, first)
    if stem == r"\Sigma":
        advice = r'For a sum write \sum; for a matrix add "\Sigma \in \mathbb{S}^n_{++}" or the like to given.'
        p.doubt(rf"\Sigma is not declared, and is seldom a number. {advice}", first)
    if name == r"\Pi" or (
        name == "E" and p.at("^") and p.peek().kind is not Kind.NUMBER and not p.looking_at("^", "{", "2")
    ):
        p.doubt(rf'this may be a constant of mathematics. Write \pi or e, or add "{name}: real" to given.', first)
    if stem == "C" and p.at("^") and re.fullmatch(r"[nmN]|[3-9]|\d\d+", letters.subscript_of(name)):
        p.fail(rf'this may count choices. Write \binom{{n}}{{k}}, or add "{name}: real" to given.', first)
    if _SELECTS.search(letters.subscript_of(name)):
        p.fail(
            f"the subscript of {name} selects from a family, and one number is needed here.",
            first,
            advice="Name the members.",
        )
    if stem == r"\delta" and re.fullmatch("[ijkl],?[ijkl]", letters.subscript_of(name)):
        p.fail(_KRONECKER, first)
    if not letters.subscript_of(name) and any(t.style is Style.BOLD for t in p.tokens[start : p.index]):
        as_vector(p.scope, name, "it is set in bold or under an arrow")
    _note_use(p, name, first)
    return Symbol(name)


def _infer_averaged_function(p: Parser, name: str, start: int) -> None:
    """The f of E_{x ∼ P(x)}[f(x)] is any function of what is drawn."""
    if name not in ("f", "g", "h", r"\ell") or not p.at("(") or p.scope.usage.is_first_to_name(p.source, name):
        return
    scripts = (node.sub for node in nodes(surface(p.tokens)) if node.start < start)
    draws = (parts for parts in (split(script, [r"\sim"]) for script in scripts) if len(parts) == 2)
    drawn = {x.name for point, law in draws if law and law[0].call for x in names(point)} & p.scope.bound.keys()
    arguments = split(node_at(p.tokens, start).argument, ",")
    if not all(len(row) == 1 and row[0].name in drawn and row[0].is_plain for row in arguments):
        return
    point = [p.scope.bound[row[0].name] for row in arguments]
    if all(isinstance(x.sort, Letter) for x in point):
        raise Inferred(name, Table(tuple(map(tables.alphabet_of, point))))
    raise Inferred(name, Function(tuple(x.sort for x in point)))


def _note_use(p: Parser, name: str, first: Token) -> None:
    """Whether the name stands alone here, or may be part of another: the a of asech(t), and the Δ of Δx."""
    if p.token.style is Style.RUN_ON and p.token.text in FUNCTIONS and p.peek().text == "(":
        word = re.search(r"[A-Za-z]*$", p.source[: p.token.position])
        called = f"{word[0] if word else name}{p.token.text[1:]}"
        p.doubt(
            f'"{called}" is not a function that we know. For a product, write {name} \\cdot.', first, unless_alone=name
        )
    elif name == r"\Delta" and p.at_name:
        p.doubt(
            r"an increment such as \Delta x is not read. Give it a letter, or write \Delta \cdot.",
            first,
            unless_alone=name,
        )
    elif name == "d" and p.token.style is Style.RUN_ON and len(_letters_after_d(p)) > 1:
        p.doubt(
            r"a differential is read only in a derivative or an integral. For a product write d \cdot.",
            first,
            unless_alone=name,
        )
    elif (bracket := _bracket_after_a_power(p)) is not None:
        # u²(x) and ψ⁻¹(1 - t) are calls, and σ²(1 - ρ²) is a product.
        is_inverse = p.looking_at("^", "{", "-", "1", "}") and letters.looks_called(name)
        if is_inverse or not _brackets_are_needed(bracket):
            p.doubt(
                f"{name} looks like a function, but it is not declared.",
                first,
                name,
                advice=r"Define it, or write \cdot.",
            )
    elif not p.at("(", "["):
        p.scope.usage.alone.add(name)


def _bracket_after_a_power(p: Parser) -> Parser | None:
    ahead = p.ahead(p.index)
    if not ahead.take("^") or ahead.token.kind is Kind.END or ahead.at("(", "-"):
        return None
    ahead.raw_script()
    return ahead if ahead.at("(") else None


def _letters_after_d(p: Parser) -> set[str]:
    return {x.text for d, x in pairwise(p.tokens) if d.text == "d" and x.style is Style.RUN_ON and x.text in "tuvwxyz"}


def _check_no_bound_index(p: Parser, stem: str, decorations: list[Token], first: Token) -> None:
    """a_i under a sum over i is no constant: it is an entry of a vector, or a function of a letter."""
    bound = [p.scope.bound[token.text] for token in decorations if token.text in p.scope.bound]
    if not bound or (p.scope.expanding and not any(x.sort == INTEGER or isinstance(x.sort, Letter) for x in bound)):
        return
    plain = [token.text for token in decorations if token.text not in ("_", "{", "}", ",")] == [x.name for x in bound]
    if plain and not p.scope.knows(stem):
        _check_no_relative(p, stem, len(bound), first)
        if all(x.sort == INTEGER for x in bound) and len(bound) <= 2:
            raise Inferred(stem, Matrix(*(f"#{x.name}" for x in bound)))
        if all(isinstance(x.sort, Letter) for x in bound):
            raise Inferred(stem, Table(tuple(map(tables.alphabet_of, bound))))
    advice = rf'Add "{stem} \in \mathbb{{R}}^n" to given, or define it as a function with :=.'
    p.fail(f"this depends on {bound[0].name} in a way that is not known.", first, advice=advice)


def _check_no_relative(p: Parser, stem: str, indices: int, first: Token) -> None:
    """A new vector or function would be unrelated to what its entries are surely meant to be."""
    scope = p.scope
    listed = [name for name in scope.declared_names if letters.stem_of(name) == stem and letters.subscript_of(name)]
    if listed:
        advice = rf'Declare it with dots, as in "{stem}_1, \dots, {stem}_n", or write out its members.'
        p.fail(f"this is one of a family with {listed[0]}, but no family is declared. {advice}", first)
    if stem == r"\delta" and indices == 2:
        p.fail(_KRONECKER, first)
    if stem in letters.SPECTRA and any(isinstance(sort, Matrix) and sort.columns != 1 for sort in scope.sorts.values()):
        p.fail(
            rf"this may be an ordered eigenvalue or singular value, which is written {stem}_k(A).",
            first,
            advice=f"Declare {stem}, if it is a vector.",
        )
    whole = scope.sorts.get(stem.upper()) if stem.islower() else None
    if isinstance(whole, Matrix | Table) and scope.declares(stem.upper()):
        p.fail(f"this may be an entry of {stem.upper()}. Write it with that letter, or declare {stem}.", first)
    if isinstance(whole, RandomVariable) or (stem in ("p", "q") and scope.has_random_variables):
        p.fail(rf"this may belong to a random variable's law. Write \sum_x and P_X(x), or declare {stem}.", first)


def _check_not_called(p: Parser, name: str, first: Token) -> None:
    """p(1 - p) is a product. But nobody brackets a factor that needs no brackets, as in F(x) or u(2x)."""
    if not p.at("(", "["):
        return
    letter = letters.letter_of(name)
    is_entropy = name in ("h_{2}", "H_{2}")
    advice = f'Define it, as in "{name}(x) := x^2", or write {name} \\cdot. On an alphabet, add "{name}: function".'
    cause = f"{name} looks like a function, but it is not declared."
    if is_entropy or name == "h":
        cause += f' For the binary entropy write H_b(p); or else define it, as in "{name}(x) := x^2".'
        advice = ""
    if letter in letters.GROWTH:
        cause = f"{name}(…) cannot be read. The orders of growth are O, o, Ω, ω and Θ, with no marks."
        advice = ""
    is_function = letter in (*letters.FUNCTIONS, "O", "o", r"\mathcal{O}") or name.endswith("'") or is_entropy
    if is_function or holds_arguments(p):
        p.fail(cause, first, advice=advice)
    # V(X + Y) is a call, but C(x + y) and P(1 + r) are products.
    is_operator = letters.is_capital(name) and letter not in letters.CONSTANT_CAPITALS and not _is_growth_factor(p)
    # So is L(θ + h) - L(θ - h), where L is called twice.
    is_operator |= (
        name not in letters.COUNTS and sum(at[0] == p.source for at in p.scope.usage.places.get(name, ())) > 1
    )
    if letters.looks_called(name) or is_operator or first.style is Style.RUN_ON or not _brackets_are_needed(p):
        p.doubt(cause, first, unless_alone=name, advice=advice)


def _is_growth_factor(p: Parser) -> bool:
    return p.peek().text == "1" or [token.text for _, token in islice(p.level(), 1, 2)] == ["^"]


def holds_arguments(p: Parser) -> bool:
    """Whether the bracket that opens here holds a list, or nothing but a name or a numeral."""
    reader = p.ahead(p.index + 1)
    simple = reader.name() if reader.at_name else reader.token.kind is Kind.NUMBER and reader.advance()
    odd_bars = sum(token.text == "|" for _, token in p.level(p.index + 1)) % 2 == 1
    return bool(simple and reader.at(")", "]")) or p.bracket_holds(",", ";", r"\mid") or odd_bars


def _brackets_are_needed(p: Parser) -> bool:
    """They are around a sum, and before a power or a factorial."""
    inside = [(i, token.text) for i, token in p.level(p.index + 1)]
    signs = ("+", "-", r"\pm", r"\mp")
    if any(text in signs and p.tokens[i - 1].text not in ("^", "_") for i, text in inside[1:]):
        return True
    after = [token.text for _, token in islice(p.level(), 1, 2)]
    return after in (["^"], ["!"])
