"""What a name stands for: what it was declared or defined to be; or else its usual meaning; or else a number."""

import re

from verify.language.errors import SortError
from verify.language.sorts import INTEGER, REAL, Letter, Matrix, RandomVariable, Table
from verify.language.terms import Number, Symbol, Term
from verify.notation import calls, chance
from verify.notation.derivatives import plain_derivative
from verify.notation.parser import RELATION_SIGNS, Parser, prefix
from verify.notation.scope import Inferred
from verify.notation.spellings import ACCENTS
from verify.notation.tokens import Kind, Token
from verify.operators import arithmetic, collections, elementary, laws, matrices, tables

_DOUBLE_BAR = (r"\|", "|", r"\mid")
_CONSTANTS = {"e": elementary.E, r"\pi": elementary.PI}
_ONE_ARGUMENT = {r"\Phi": "normal_cdf", r"\phi": "normal_pdf", r"\Gamma": "gamma"}
_DIVERGENCES = {"KL": "kl", "kl": "kl", "TV": "tv", "JS": "jensen_shannon"}
# Letters that name functions so often that a product would be a misreading.
FUNCTION_LETTERS = ("f", "g")
_SPECTRAL = {r"\lambda_{\max}": "lambda_max", r"\lambda_{\min}": "lambda_min", r"\sigma_{\max}": "operator_norm"}
_USUAL_FUNCTIONS = {*_ONE_ARGUMENT, *_SPECTRAL, *FUNCTION_LETTERS, "H_{b}", "h_{b}", "D_{KL}", "d_{TV}", "D_{TV}"}
_AROUND_A_SLOT = ("(", ")", ",", ";", "|", r"\mid")


@prefix(Kind.NAME, *ACCENTS)
def _named(p: Parser) -> Term:
    if (derivative := plain_derivative(p)) is not None:
        return derivative
    first, start = p.token, p.index
    stem = p.stem()
    after_stem = p.index
    name = stem + p.decorations()
    if (call := _unusual_call(p, name, start)) is not None:
        return call
    variable = isinstance(p.scope.sort_of(name), RandomVariable)
    if p.scope.knows(name) and not (variable and name in ("H", "I") and p.at("(") and not p.token.gap):
        return _known(p, name)
    unprimed = name.rstrip("'")
    barred = p.scope.sort_of(name.removeprefix(r"\bar{").removesuffix("}"))
    if isinstance(barred, Table) and barred.kind == "event":
        return tables.complement(Symbol(name[5:-1], barred))
    if (order := re.fullmatch(r"(.*)\^\{\((\d)\)\}", name)) and order[1] in p.scope.definitions and p.at("("):
        return calls.defined_name(p, order[1], int(order[2]))
    if unprimed in p.scope.definitions and p.scope.definitions[unprimed].parameters:
        return calls.defined_name(p, unprimed, len(name) - len(unprimed))
    after_name, p.index = p.index, after_stem
    if (term := _decorated(p, stem, name)) is not None:
        return term
    p.index = after_stem
    unclaimed = variable or not p.scope.knows(stem) or name.startswith(("P_", "p_"))
    if unclaimed and (term := _customary(p, stem, name)) is not None:
        return term
    p.index = after_name
    if stem.startswith(r"\mathrm{") and (p.at("(") or not p.scope.reading_givens):
        p.fail(f'"{stem[8:-1]}" is not a name that we know. Declare it in the givens, or define it with :=.', first)
    if stem.startswith(r"\mathrm{"):
        raise Inferred(name, REAL)
    _check_no_bound_index(p, stem, p.tokens[after_stem:after_name], start)
    _check_not_called(p, name, start)
    return Symbol(name)


def _unusual_call(p: Parser, name: str, start: int) -> Term | None:
    """Φ²(x), which is Φ(x)²; and K(· | x), which is a function of the open slot."""
    sort, end = p.scope.sort_of(name), p.index
    defined = sort is None and name in p.scope.definitions and bool(p.scope.definitions[name].parameters)
    is_function = defined or isinstance(sort, Table) or (not p.scope.knows(name) and name in _USUAL_FUNCTIONS)
    if is_function and p.at("^") and (p.peek().kind is not Kind.SIGN or p.peek().text in ("{", "-")):
        script = p.part(end + 1, len(p.tokens) - 1)
        script.take("-")
        script.raw_script()
        if script.at("(") and script.token.gap < 2 and (not isinstance(sort, Table) or _holds_letters(script)):
            return _raised_call(p, start, end + 1 + script.index)
    slots = [
        i
        for i, token in (p.level(end + 1) if p.at("(") and p.scope.alphabets else ())
        if token.text == r"\cdot" and p.tokens[i - 1].text in _AROUND_A_SLOT and p.tokens[i + 1].text in _AROUND_A_SLOT
    ]
    if not slots:
        return None

    def read(alphabet: str) -> Term:
        x = tables.letters([alphabet], *map(Symbol, [*p.scope.sorts, *p.scope.bound, *_names_in(p, start)]))[0]
        letter = p.tokens[slots[0]]._replace(kind=Kind.NAME, text=x.name)
        with p.scope.binding(x):
            return tables.tabulate(collections.tuple_(x), p.spliced(slots[0], slots[0] + 1, [letter], Parser.primary))

    p.index = start
    return p.first_that_reads(p.scope.alphabets, read)


def _names_in(p: Parser, start: int) -> list[str]:
    """Every letter from here on, bare and primed."""
    return [token.text + primes for token in p.tokens[start:] if token.kind is Kind.NAME for primes in ("", "'")]


def _raised_call(p: Parser, start: int, opening: int) -> Term:
    mark, script = p.index, p.part(p.index + 1, opening)
    p.index = start
    call = p.spliced(mark, opening, [], Parser.primary)
    if isinstance(call.sort, Matrix) or getattr(call.args[0].sort if call.args else None, "kind", None) == "event":
        p.fail("put this superscript after the arguments.", p.tokens[mark])
    exponent = script.whole(script.exponent)
    if arithmetic.rational(exponent) == -1:
        p.index = opening
        calls.refuse_inverse(p)
    return call**exponent


def _known(p: Parser, name: str) -> Term:
    scope = p.scope
    if name in scope.bound:
        symbol: Term = scope.bound[name]
    elif name in scope.definitions:
        symbol = calls.defined_name(p, name)
    else:
        symbol = scope.draws[name] if name in scope.draws else Symbol(name, scope.sorts[name])
    if isinstance(symbol.sort, Table) and p.at("(") and _holds_letters(p):
        return chance.entry_of_table(p, symbol)
    at_letter = p.at("(") and not p.token.gap and isinstance(scope.sort_of(p.peek().text), Letter)
    if (symbol.sort == REAL or isinstance(symbol.sort, Letter)) and at_letter and p.peek(2).text in (")", ","):
        raise SortError(f'{name} is {symbol.sort}, but it is called. Add "{name}: function" to given.')
    if name in ("D", "d") and isinstance(symbol, Symbol) and p.bracket_holds(r"\|"):
        return chance.divergence(p, "kl" if name == "D" else "binary")
    return symbol


def _holds_letters(p: Parser) -> bool:
    """Tell P(x) from the product P(f - 1)."""
    arithmetical = p.bracket_holds("+", "-", "/", r"\frac") or p.peek().kind is Kind.NUMBER
    return not arithmetical or p.bracket_holds(*RELATION_SIGNS)


def _decorated(p: Parser, stem: str, name: str) -> Term | None:
    """A declared name with a subscript or a prime that is not part of any name: an entry, or a transpose."""
    sort = p.scope.sort_of(stem)
    if stem in p.scope.definitions and not p.scope.definitions[stem].parameters and p.at("_"):
        term = calls.defined_name(p, stem)
        return term if isinstance(term.sort, Matrix) else None
    if isinstance(sort, Matrix) and p.at("'"):
        return Symbol(stem, sort)
    if not p.take("_"):
        return None
    if any(p.at(sign) or p.looking_at("{", sign, "}") for sign in "+-"):
        p.index -= 1
        return _known(p, stem) if p.scope.knows(stem) else Symbol(stem)
    if isinstance(sort, Matrix):
        digits = name.removeprefix(stem).strip("_{}")
        if sort.columns != 1 and len(digits) == 2 and digits.isdigit():
            p.raw_script()
            return matrices.entry(Symbol(stem, sort), *(Number(int(digit)) for digit in digits))
        indices = p.indices()
        for index in indices:
            p.infer(index, INTEGER)
        return matrices.entry(Symbol(stem, sort), *indices)
    if isinstance(sort, Table):
        start = p.index
        texts = p.raw_script()
        if all(isinstance(p.scope.sort_of(text), Letter) for text in texts if text != ","):
            p.index = start
            return tables.at(Symbol(stem, sort), *p.indices())
    return None


def _customary(p: Parser, stem: str, name: str) -> Term | None:
    """The usual meaning of an undeclared letter, if what follows it fits."""
    subscript = name.removeprefix(stem).removeprefix("_{").removesuffix("}")
    opens = p.at("(", "[")
    if stem.startswith(r"\mathcal{") and stem != r"\mathcal{N}":
        alphabet = stem[9:-1] + p.decorations()
        return tables.alphabet_symbol(alphabet) if alphabet in p.scope.alphabets else None
    if not subscript and stem in _CONSTANTS:
        return _CONSTANTS[stem]
    if stem in ("D", "d") and subscript in _DIVERGENCES:
        p.decorations()
        return chance.divergence(p, _DIVERGENCES[subscript])
    if name in _SPECTRAL:
        p.decorations()
        return calls.applied(_SPECTRAL[name], p.arguments()) if p.at("(", "[") else None
    if name == "C" and p.at("(") and p.bracket_holds(","):
        return calls.applied("binomial", p.arguments())
    if stem in ("H", "h") and subscript == "b":
        p.decorations()
        return chance.binary_entropy(p)
    if stem in _ONE_ARGUMENT and p.at("("):
        args = p.arguments()
        return calls.applied("gamma_law" if stem == r"\Gamma" and len(args) == 2 else _ONE_ARGUMENT[stem], args)
    if stem in ("N", r"\mathcal{N}", "U", r"\mathcal{U}") and p.bracket_holds(","):
        return calls.law(p, "normal" if "N" in stem else "uniform")
    if stem == r"\chi" and p.take_script("^", "2"):
        return _chi_squared(p)
    if stem == "H" and p.take_script("^", "2"):
        return chance.divergence(p, "hellinger2") if p.bracket_holds(",", *_DOUBLE_BAR) else None
    if (stem == "H" and opens) or (stem == "h" and opens and p.peek().text in p.scope.draws):
        return chance.entropy(p)
    if stem == "D" and p.take("_"):
        order = p.script_parser()
        return chance.divergence(p, "renyi", order.whole(order.expression)) if p.bracket_holds(*_DOUBLE_BAR) else None
    if stem in ("D", "d") and _bars_between(p):
        return chance.divergence(p, "kl" if stem == "D" else "binary")
    if stem == "I":
        return _letter_i(p)
    if stem == "E" and (
        p.at("[") or ((opens or p.at("_")) and (p.scope.draws or p.scope.alphabets or r"\sim" in p.source))
    ):
        return chance.expectation(p)
    if stem in ("P", "p"):
        return _letter_p(p, subscript)
    return None


def _bars_between(p: Parser) -> bool:
    bars = [token.text for _, token in p.level(p.index + 1) if token.text in _DOUBLE_BAR] if p.at("(", "[") else []
    adjacent = any(p.tokens[i + 1].text == token.text for i, token in p.level(p.index + 1) if token.text in bars)
    return bars == [r"\|"] or (len(bars) == 2 and adjacent)


def _chi_squared(p: Parser) -> Term | None:
    if p.take("_"):
        return laws.chi_squared_law(p.script())
    if p.bracket_holds(",", *_DOUBLE_BAR):
        return chance.divergence(p, "chi2")
    return calls.law(p, "chi_squared_law") if p.at("(") else None


def _letter_i(p: Parser) -> Term | None:
    if p.bracket_holds(";", ",", ":") and not p.bracket_holds(*RELATION_SIGNS):
        return chance.mutual_information(p)
    if p.bracket_holds(*RELATION_SIGNS):
        return chance.indicator(p)
    if not p.scope.has_matrices and not any(
        token.text in (r"\det", r"\Tr", r"\nabla") or "matrix" in token.text for token in p.tokens
    ):
        return None
    return calls.identity(p, [p.limit_script()] if p.take("_") else [])


def _letter_p(p: Parser, subscript: str) -> Term | None:
    if p.bracket_holds(*RELATION_SIGNS):
        return chance.probability(p)
    if subscript and isinstance(p.scope.sorts.get(p.peek(2 if p.peek().text == "{" else 1).text), RandomVariable):
        return chance.law_by_subscript(p)
    if p.at("(") and p.peek().kind is Kind.NAME and chance.names_an_outcome(p):
        return chance.mass_by_names(p)
    return None


def _check_no_bound_index(p: Parser, stem: str, decorations: list[Token], start: int) -> None:
    """a_i under a sum over i is no constant: it is an entry of a vector, or a function of a letter."""
    bound = [p.scope.bound[token.text] for token in decorations if token.text in p.scope.bound]
    if not bound or (p.scope.expanding and all(x.sort == REAL for x in bound)):
        return
    plain = [token.text for token in decorations if token.text not in ("_", "{", "}", ",")] == [x.name for x in bound]
    if plain and not p.scope.knows(stem):
        if all(x.sort == INTEGER for x in bound) and len(bound) <= 2:
            raise Inferred(stem, Matrix(*(f"#{x.name}" for x in bound)))
        if all(isinstance(x.sort, Letter) for x in bound):
            raise Inferred(stem, Table(tuple(map(tables.alphabet_of, bound))))
    advice = rf'Add "{stem} \in \mathbb{{R}}^n" to given, or define it as a function with :=.'
    p.fail(f"this depends on {bound[0].name} in a way that is not known. {advice}", p.tokens[start])


def _check_not_called(p: Parser, name: str, start: int) -> None:
    """p(1 - p) is a product, but nobody writes the product of f and x as f(x)."""
    if not p.at("(") or p.token.gap > 1:
        return
    reader = p.part(p.index + 1, len(p.tokens) - 1)
    simple = reader.name() if reader.at_name else reader.token.kind is Kind.NUMBER and reader.advance()
    lone = simple and reader.at(")", ",", "|", r"\mid", ";")
    if name in ("h_{2}", "H_{2}") or (name == "h" and not p.token.gap and not p.bracket_holds("+", "-")):
        advice = f'For the binary entropy write H_b(p); or else define it, as in "{name}(x) := x^2".'
        p.fail(f"{name} looks like a function, but it is not declared. {advice}", p.tokens[start])
    if name in FUNCTION_LETTERS or ((lone or p.bracket_holds(",", ";")) and not p.token.gap):
        advice = (
            f'Define it, as in "{name}(x) := x^2", or declare it, as in "{name}: function"; or write {name} \\cdot.'
        )
        p.fail(f"{name} looks like a function, but it is not declared. {advice}", p.tokens[start])
