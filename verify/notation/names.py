"""What a name stands for: what it was declared or defined to be; or else its usual meaning; or else a number."""

import re
import string
from collections.abc import Callable

from verify.language.claims import Customary, Defining
from verify.language.errors import SortError
from verify.language.sorts import INTEGER, REAL, Function, Letter, Matrix, RandomVariable, Sort, Table
from verify.language.terms import Number, Symbol, Term, fresh
from verify.notation import (
    any_law,
    build,
    calls,
    chance,
    customs,
    entropies,
    families,
    indicators,
    letters,
    masses,
    members,
)
from verify.notation.derivatives import plain_derivative
from verify.notation.habits import Doubt
from verify.notation.parser import RELATION_SIGNS, RELATIONS, Parser, prefix
from verify.notation.scope import Inferred
from verify.notation.spellings import ACCENTS
from verify.notation.surface import node_at
from verify.notation.tokens import Kind
from verify.notation.undeclared import holds_arguments, real_number
from verify.operators import arithmetic, calculus, collections, elementary, laws, logic, matrices, tables

_DOUBLE_BAR = (r"\|", "|", r"\mid")
_CONSTANTS = {"e": elementary.E, r"\pi": elementary.PI}
_ONE_ARGUMENT = {r"\Phi": "normal_cdf", r"\phi": "normal_pdf", r"\Gamma": "gamma"}
_OF_THE_NORMAL_LAW = {r"\Phi": "distribution function", r"\phi": "density"}
_DIVERGENCES = {"KL": "kl", "kl": "kl", "TV": "tv", "JS": "jensen_shannon", r"\chi ^2": "chi2"}
_SPECTRAL = {r"\lambda_{\max}": "lambda_max", r"\lambda_{\min}": "lambda_min", r"\sigma_{\max}": "operator_norm"}
_USUAL_FUNCTIONS = {*_ONE_ARGUMENT, *_SPECTRAL, *letters.FUNCTIONS, "H_{b}", "h_{b}", "D_{KL}", "d_{TV}", "D_{TV}"}
_INDEX_LETTERS = frozenset((*string.ascii_lowercase, r"\ell", *letters.COUNTS))
_OF_MATRICES = (r"\det", r"\Tr", r"\tr", r"\nabla", r"\top", r"\preceq", r"\succeq", r"\prec", r"\succ")
_AROUND_A_SLOT = ("(", ")", ",", ";", "|", r"\mid")

# Each is tried on a name, with the parser just past it, and its first token. One that gives None moves nothing.
SPECIAL_NAMES: list[Callable[[Parser, str, int], Term | None]] = []


@prefix(Kind.NAME, *ACCENTS)
def _named(p: Parser) -> Term:
    if (derivative := plain_derivative(p)) is not None:
        return derivative
    if (mean := customs.mean_of_a_formula(p)) is not None:
        return mean
    first, start = p.token, p.index
    stem = p.stem()
    after_stem = p.index
    name = stem + p.decorations()
    p.scope.usage.note(name, p.source, first)
    if p.scope.habits and (term := members.defined(p, start)) is not None:
        return term
    for read in (customs.special_function, customs.drawn_capital, *SPECIAL_NAMES, _unusual_call, _adjoint):
        if (call := read(p, name, start)) is not None:
            return call
    if (term := families.member(p, name, start)) is not None:
        is_entry = isinstance(term.sort, Table) and p.at("(") and _holds_letters(p)
        return masses.entry_of_table(p, term) if is_entry else _not_called(p, term, name)
    variable = isinstance(p.scope.sort_of(name), RandomVariable) or families.is_random(p.scope.sort_of(name))
    is_operator = (variable and name in ("H", "I") and p.at("(")) or (name == "N" and _holds_parameters(p))
    if p.scope.knows(name) and not is_operator:
        return _known(p, name)
    if customs.lacks_its_usual_meaning(p, name, start):
        return real_number(p, name, start, [])
    unprimed = name.rstrip("'")
    barred = p.scope.sort_of(name[5:-1]) if name.startswith(r"\bar{") else None
    if isinstance(barred, Table) and barred.kind == "event":
        return tables.complement(Symbol(name[5:-1], barred))
    if isinstance(barred, Matrix) and barred.columns == 1 and name[5:-1] not in p.scope.draws:
        return _mean_of_entries(p, name, Symbol(name[5:-1], barred))
    if (order := re.fullmatch(r"(.*)\^\{\((\d)\)\}", name)) and order[1] in p.scope.definitions and p.at("("):
        return calls.defined_name(p, order[1], int(order[2]))
    if unprimed in p.scope.definitions and p.scope.definitions[unprimed].parameters:
        return calls.defined_name(p, unprimed, len(name) - len(unprimed))
    after_name, p.index = p.index, after_stem
    if (term := _decorated(p, start, name, after_name)) is not None:
        return term
    p.index = after_stem
    unclaimed = variable or is_operator or not p.scope.knows(stem) or name.startswith(("P_", "p_"))
    if unclaimed and (term := _customary(p, stem, name)) is not None:
        return term
    p.index = after_name
    if p.scope.habits:
        return real_number(p, name, start, p.tokens[start + 1 : after_name])
    if stem.startswith(r"\mathrm{") and (p.at("(") or not p.scope.reading_givens):
        p.fail(
            f'"{stem[8:-1]}" is not a name that we know.',
            first,
            advice="Declare it in the givens, or define it with :=.",
        )
    if stem.startswith(r"\mathrm{"):
        raise Inferred(name, REAL)
    return real_number(p, name, start, p.tokens[start + 1 : after_name])


def _holds_parameters(p: Parser) -> bool:
    """N(0, 1) is a law even where N is also a count or a noise."""
    is_function = "N" in p.scope.definitions or isinstance(p.scope.sort_of("N"), Table | Matrix)
    return p.bracket_holds(",") and not is_function


def _mean_of_entries(p: Parser, name: str, vector: Symbol) -> Term:
    length = matrices.size_term(matrices.shape(vector).rows)
    i = fresh("i", INTEGER, vector, length)
    mean = logic.defined(calculus.sum_(i, 1, length, matrices.entry(vector, i)) / length, logic.label(Symbol(name)))
    p.scope.implied[Defining("{0} := {1}", mean, mean.args[0])] = None
    return mean


def _unusual_call(p: Parser, name: str, start: int) -> Term | None:
    """Φ²(x), which is Φ(x)²; and K(· | x), which is a function of the open slot."""
    sort, end = p.scope.sort_of(name), p.index
    defined = sort is None and name in p.scope.definitions and bool(p.scope.definitions[name].parameters)
    is_usual = name in _USUAL_FUNCTIONS and not (p.scope.habits and (name in "fg" or p.looking_at("^", "{", "-")))
    is_function = defined or isinstance(sort, Table) or (not p.scope.knows(name) and is_usual)
    if is_function and p.at("^") and (p.peek().kind is not Kind.SIGN or p.peek().text in ("{", "-")):
        script = p.ahead(end + 1)
        script.take("-")
        script.raw_script()
        if script.at("(") and script.token.gap < 2 and (not isinstance(sort, Table) or _holds_letters(script)):
            return _raised_call(p, start, script.index)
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


def _adjoint(p: Parser, name: str, start: int) -> Term | None:
    """In A* A and A A* the star of a real matrix transposes it. Elsewhere A* may be an optimum."""
    stem = name.removesuffix("^{*}")
    sort = p.scope.sort_of(stem)
    if stem == name or p.scope.knows(name) or not isinstance(sort, Matrix) or sort.columns == 1:
        return None
    follows = start > 0 and p.tokens[start - 1].text == stem
    precedes = p.at(stem) and p.peek().text not in ("^", "_", "'")
    return matrices.transpose(Symbol(stem, sort)) if follows or precedes else None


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
    if call.op == "at":
        build.power(call.args[0], exponent)  # refuses Pⁿ(x)
    return call**exponent


def _known(p: Parser, name: str) -> Term:
    scope = p.scope
    if name in scope.bound:
        symbol: Term = scope.bound[name]
    elif name in scope.definitions:
        symbol = calls.defined_name(p, name)
    else:
        symbol = scope.draws[name] if name in scope.draws else Symbol(name, scope.sorts[name])
    if isinstance(symbol, Symbol) and isinstance(symbol.sort, Function):
        symbol = families.applied(p, symbol)
    if isinstance(symbol.sort, Table) and p.at("(") and _holds_letters(p):
        return masses.entry_of_table(p, symbol)
    if (mass := masses.at_a_numeral(p, symbol)) is not None:
        return mass
    at_letter = p.at("(") and isinstance(scope.sort_of(p.peek().text), Letter)
    if (symbol.sort == REAL or isinstance(symbol.sort, Letter)) and at_letter and p.peek(2).text in (")", ","):
        raise SortError(f"{name} is {symbol.sort}, but it is called.", advice=f'Add "{name}: function" to given.')
    if name in ("D", "d") and isinstance(symbol, Symbol) and p.bracket_holds(r"\|"):
        return entropies.divergence(p, "kl", binary=name == "d")
    return _not_called(p, symbol, name)


def _not_called(p: Parser, term: Term, name: str) -> Term:
    """Refuse x(t), v[i] and π(a | s), where the name is a number or a vector. A(v) is a product."""
    if not p.at("(", "[") or isinstance(term.sort, Table) or not holds_arguments(p):
        return term
    if p.bracket_holds(","):  # a multiple of a column
        is_product = isinstance(term.sort, Matrix) or p.peek().kind is not Kind.NAME
    else:
        is_product = isinstance(term.sort, Matrix) and isinstance(p.scope.sort_of(p.peek().text), Matrix)
    node = node_at(p.tokens, p.head) if p.scope.habits and not is_product else None
    if node and node.name == name and node.call and node.call.start == p.index:
        if p.bracket_holds(",", ";", "|", r"\mid") or _is_usually_called(p, term, name):
            return members.undeclared(p, name, node.start, is_called=True)
    elif not is_product:
        advice = rf"Define a function with :=, or write {name} \cdot."
        p.fail(f"{name} is {term.sort}, but it is called.", p.peek(-1), advice=advice)
    return term


def _is_usually_called(p: Parser, term: Term, name: str) -> bool:
    """A count before a bracket multiplies it."""
    return (term.sort == INTEGER or p.peek().kind is Kind.NUMBER) == p.guess(Doubt.CALL, f"{name} may be called.")


def _holds_letters(p: Parser) -> bool:
    """Tell P(x) from the product P(f - 1)."""
    arithmetical = p.bracket_holds("+", "-", "/", r"\frac") or p.peek().kind is Kind.NUMBER
    return not arithmetical or p.bracket_holds(*RELATION_SIGNS)


def _decorated(p: Parser, start: int, name: str, end: int) -> Term | None:
    """A known name with a subscript or a prime that is not part of any name: an entry, or a transpose."""
    stem, subscript = letters.stem_of(name), letters.subscript_of(name)
    if not subscript:
        is_matrix = p.at("'") and isinstance(_sort_of(p, stem), Matrix)
        return _known(p, stem) if is_matrix else None
    p.index = next(i for i in range(start, end) if p.tokens[i].text == "_")
    if subscript in ("+", "-"):
        return _known(p, stem) if p.scope.knows(stem) else real_number(p, stem, start, [])
    whole = letters.without_subscript(name)
    sort = _sort_of(p, whole)
    if not isinstance(sort, Matrix | Table) or (isinstance(sort, Matrix) and _is_no_entry(p, name, sort)):
        return None
    base = _known(p, whole)
    p.expect("_")
    if isinstance(sort, Matrix):
        if whole in p.scope.inferred and sort.columns == 1 and re.search(r"^0$|\w[-+]\d", subscript):
            p.scope.need_family(whole)  # a sequence, which may start at 0 or run past n
        term = matrices.entry(base, *_indices(p, sort, subscript))
    elif all(isinstance(p.scope.sort_of(text), Letter) for text in subscript.split(",")):
        term = tables.at(base, *p.indices())
    else:
        return None
    p.index = end
    return _not_called(p, term, name)


def _is_no_entry(p: Parser, name: str, whole: Matrix) -> bool:
    """In a document, the x_t beside a vector x may be a vector too, and β₀ and x_S are other objects."""
    subscript = letters.subscript_of(name)
    is_index = "0" not in subscript[:1] and _INDEX_LETTERS.issuperset(letters.script_letters(name))
    fits = is_index and not re.search("[a-z]{3}", subscript) and (whole.columns == 1 or len(subscript) > 1)
    return p.scope.habits is not None and (not fits or p.scope.hints.shapes.of(name) != REAL)


def _sort_of(p: Parser, name: str) -> Sort | None:
    """The sort of a name that is declared, drawn, or defined without parameters."""
    definition = p.scope.definitions.get(name)
    if name not in p.scope.bound and definition is not None and not definition.parameters:
        return None if name in p.scope.expanding else calls.call_definition(p, name, []).sort
    return p.scope.value_sort(name) or (p.scope.draws[name].sort if name in p.scope.draws else None)


def _indices(p: Parser, shape: Matrix, subscript: str) -> list[Term]:
    if shape.columns != 1 and len(subscript) == 2 and subscript.isdigit():
        return [Number(int(digit)) for digit in subscript]
    indices = p.indices()
    for index in indices:
        names = p.scope.undeclared(index)
        if index == arithmetic.ZERO or any(letters.letter_of(x.name) not in _INDEX_LETTERS for x in names):
            limits = "Entries are counted from 1, and a set of indices must be declared."
            advice = "Declare this name, or its index."
            p.fail(f"this may be an entry, or another object. {limits}", p.peek(-1), advice=advice)
        if isinstance(index, Number) and p.scope.hints.guessed_length:
            advice = r"Declare it, as in x \in \mathbb{R}^2."
            p.fail("the length of this vector is not known.", p.peek(-1), advice=advice)
        for x in names:
            p.infer(x, INTEGER)
    return indices


def _customary(p: Parser, stem: str, name: str) -> Term | None:
    """The usual meaning of an undeclared letter, if what follows it fits."""
    subscript = letters.subscript_of(name)
    opens = p.at("(", "[")
    if stem.startswith(r"\mathcal{") and stem != r"\mathcal{N}" and not (stem[9:-1] == "U" and p.bracket_holds(",")):
        alphabet = stem[9:-1] + p.decorations()
        return tables.alphabet_symbol(alphabet) if alphabet in p.scope.alphabets else None
    if name in _CONSTANTS or (stem in _CONSTANTS and p.looking_at("^", "{", "(")):
        return _not_called(p, _CONSTANTS[stem], stem) if p.peek().kind is Kind.NAME else _CONSTANTS[stem]
    if stem in ("D", "d") and subscript in _DIVERGENCES:
        p.decorations()
        return entropies.divergence(p, _DIVERGENCES[subscript])
    if name in _SPECTRAL:
        p.decorations()
        return calls.applied(_SPECTRAL[name], p.arguments()) if p.at("(", "[") else None
    if name == "C" and p.at("(") and p.bracket_holds(","):
        return calls.binomial(p, p.arguments())
    if stem in ("H", "h") and subscript == "b":
        p.decorations()
        return entropies.binary_entropy(p)
    if stem in _ONE_ARGUMENT and p.at("("):
        if stem in _OF_THE_NORMAL_LAW:
            p.scope.implied[Customary(f"{{0}} is the standard normal {_OF_THE_NORMAL_LAW[stem]}", Symbol(stem))] = None
        args = p.arguments()
        return calls.applied("gamma_law" if stem == r"\Gamma" and len(args) == 2 else _ONE_ARGUMENT[stem], args)
    if stem in ("N", r"\mathcal{N}", "U", r"\mathcal{U}") and p.bracket_holds(","):
        return calls.law(p, "normal" if "N" in stem else "uniform")
    if name == r"\sigma" and p.at("(") and p.scope.hints.any_law and any_law.holds_variables(p):
        return any_law.generated(p)
    if stem == r"\chi":
        return _chi_squared(p)
    if stem == "H" and p.take_script("^", "2"):
        return entropies.divergence(p, "hellinger2") if p.bracket_holds(",", *_DOUBLE_BAR) else None
    if (stem == "H" and opens) or (stem == "h" and opens and p.peek().text in p.scope.draws):
        return entropies.entropy(p)
    if stem == "D" and p.take("_"):
        return _by_order(p)
    if stem in ("D", "d") and _bars_between(p):
        return entropies.divergence(p, "kl", binary=stem == "d")
    if stem == "I":
        return _letter_i(p)
    if stem == "E" and name.removeprefix(stem)[:1] in ("", "_") and _averages(p):
        return chance.expectation(p)
    if stem in ("P", "p"):
        return _letter_p(p, subscript)
    return None


def _bars_between(p: Parser) -> bool:
    bars = [token.text for _, token in p.level(p.index + 1) if token.text in _DOUBLE_BAR] if p.at("(", "[") else []
    adjacent = any(p.tokens[i + 1].text == token.text for i, token in p.level(p.index + 1) if token.text in bars)
    is_conditional = bool(p.scope.measures) and bars in ([r"\|", "|"], [r"\|", r"\mid"])
    return bars == [r"\|"] or is_conditional or (len(bars) == 2 and adjacent)


def _by_order(p: Parser) -> Term | None:
    """Rényi's divergence, whose subscript is a number."""
    script = p.script_parser()
    if not p.bracket_holds(*_DOUBLE_BAR):
        return None
    order = script.whole(script.expression)
    if not calls.is_order(p, order):
        advice = r"Write its sum out. For Rényi's, call the order \alpha, or declare it."
        script.fail(f"this divergence cannot be read yet. {advice}", script.tokens[0])
    return entropies.divergence(p, "renyi", order)


def _averages(p: Parser) -> bool:
    """Whether an undeclared E is a mean: it is unless nothing follows it, or only a small letter that is not random."""
    ahead = p.ahead(p.index)
    if ahead.take("_"):
        ahead.raw_script()
    elif p.scope.habits and ahead.at("(") and chance.is_an_energy(p):
        return False
    if ahead.take_script("^", "2") and not ahead.at("(", "["):
        return False
    if ahead.at("(", "[", r"\{", "|", r"\|", r"\lvert", r"\lVert", r"\sum") or ahead.at_function():
        return ahead.at_factor()
    name = ahead.name() if ahead.at_name else ""
    random = name in p.scope.draws or isinstance(p.scope.sort_of(name), RandomVariable | Table | Function)
    random |= letters.without_subscript(name) in p.scope.families
    return random or (bool(name) and (letters.letter_of(name) in letters.RANDOM or name in p.scope.definitions))


def _chi_squared(p: Parser) -> Term | None:
    freedom = p.script_parser() if p.take("_") else None
    if not p.take_script("^", "2"):
        return None
    if freedom is not None:
        return laws.chi_squared_law(freedom.whole(freedom.expression))
    if p.bracket_holds(",", *_DOUBLE_BAR):
        return entropies.divergence(p, "chi2")
    return calls.law(p, "chi_squared_law") if p.at("(") else None


def _letter_i(p: Parser) -> Term | None:
    if p.bracket_holds(";", ",", ":") and not p.bracket_holds(*RELATION_SIGNS):
        return entropies.mutual_information(p)
    if p.bracket_holds(*RELATION_SIGNS):
        return indicators.indicator(p)
    if p.looking_at("_", "{") and any(t.text in RELATIONS for t in p.tokens[p.index : p.end_of_group(p.index + 1)]):
        p.advance()
        return build.indicator(p.script())
    about_matrices = p.scope.has_matrices or any(t.text in _OF_MATRICES or "matrix" in t.text for t in p.tokens)
    in_a_law = any(token.text in ("N", r"\mathcal{N}", r"\Normal", r"\Gaussian") for token in p.tokens[: p.index])
    ahead = p.ahead(p.index)
    sized = ahead.take("_") and "".join(ahead.raw_script()) in letters.SIZES
    if not (about_matrices or in_a_law or sized) or (ahead.at("(") and holds_arguments(ahead) and not about_matrices):
        return None
    return calls.identity(p, [p.limit_script()] if p.take("_") else [])


def _letter_p(p: Parser, subscript: str) -> Term | None:
    if p.bracket_holds(*RELATION_SIGNS) or (not subscript and any_law.holds_events(p)):
        return chance.probability(p)
    if subscript and isinstance(p.scope.sorts.get(p.peek(2 if p.peek().text == "{" else 1).text), RandomVariable):
        return masses.law_by_subscript(p)
    if p.at("(") and p.peek().kind is Kind.NAME and masses.names_an_outcome(p):
        return masses.mass_by_names(p)
    if p.scope.habits and not subscript and chance.holds_events(p):
        return chance.probability(p)
    return None
