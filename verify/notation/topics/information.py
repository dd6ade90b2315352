"""Entropies of families and of functions of variables; densities, differential entropy and Fisher's information."""

import re
from collections.abc import Iterator
from itertools import accumulate

from verify.language.claims import Prose
from verify.language.sorts import (
    INTEGER,
    REAL,
    SIGMA_ALGEBRA,
    Function,
    Law,
    Letter,
    Matrix,
    RandomVariable,
    Sort,
    is_scalar,
)
from verify.language.terms import Symbol, Term, fresh, has, walk
from verify.notation import build, families, letters
from verify.notation.any_law import read_sigma, variables_in
from verify.notation.entropies import in_units
from verify.notation.givens import SPECIAL_GIVENS, Givens
from verify.notation.names import SPECIAL_NAMES
from verify.notation.parser import Parser
from verify.notation.samples import need_several
from verify.notation.scope import Inferred
from verify.notation.spaces import space
from verify.notation.subjects import kind
from verify.notation.tokens import Kind, Style
from verify.notation.whole import IMPLIED_GIVENS, Whole
from verify.operators import densities, entropies
from verify.operators.any_law import OMEGA, has_law, is_random
from verify.operators.arithmetic import weighted_log
from verify.operators.collections import tuple_
from verify.operators.functions import call
from verify.operators.information import entropy_of
from verify.operators.laws import FAMILIES, bare
from verify.operators.logic import RELATIONS, conjuncts
from verify.operators.matrices import matrix
from verify.operators.sigma_algebras import sigma

_NUMBERS = (r"\mathbb{P}", r"\mathbb{E}", r"\Var")  # what opens with one is no variable
_FUNCTIONS = ("f", "g", r"\phi", r"\varphi", r"\psi")
_QUANTISERS = ("floor", "ceil", "sign", "indicator", "cases", *RELATIONS)
_PLAIN = ("(", ")", "[", "]", ",", ";", ":", "|", r"\mid", r"\dots", "=")


def _inside(p: Parser) -> Iterator[tuple[str, bool]]:
    """The names and signs in the bracket that opens here, outside subscripts; and whether a bracket follows each."""
    depths = accumulate((t.text in ("(", "[")) - (t.text in (")", "]")) for t in p.tokens[p.index : -1])
    last = p.index + next((i for i, depth in enumerate(depths) if not depth), 0)
    ahead = p.ahead(p.index + 1)
    while ahead.index < last:
        if ahead.take("_"):
            ahead.raw_script()
            continue
        text = ahead.name() if ahead.at_name else ahead.advance().text
        yield text, ahead.at("(")


def _is_a_variable(p: Parser, name: str) -> bool:
    scope = p.scope
    family = scope.families.get(letters.without_subscript(name))
    sort = scope.sort_of(name) or (family.sort if family is not None else None)
    if name in scope.definitions and name not in scope.expanding and not scope.definitions[name].parameters:
        texts = {token.text for token in scope.definitions[name].body} - {name}
        return texts.isdisjoint(_NUMBERS) and any(not scope.definitions.get(x) and _is_a_variable(p, x) for x in texts)
    is_known = isinstance(sort, Function) and sort.value == SIGMA_ALGEBRA
    return (
        families.is_random(sort)
        or is_known
        or sort == SIGMA_ALGEBRA
        or isinstance(sort, RandomVariable)
        or name in scope.draws
    )


def _is_undeclared(p: Parser, name: str) -> bool:
    """True for a capital of which only its use can tell that it is random."""
    is_capital = re.fullmatch("[A-Z]", letters.letter_of(name) or "") is not None and name[0] not in "PQ"
    return is_capital and not p.scope.knows(name) and r"\mathcal" not in name


def _holds_variables(p: Parser) -> bool:
    inside = list(_inside(p))
    if not inside or inside[0][0] in _NUMBERS:
        return False
    return any(
        _is_a_variable(p, text) or (text == r"\sigma" and called) or text in (r"\run", r"\bigvee")
        for text, called in inside
    )


def _holds_formulas(p: Parser) -> bool:
    """True unless it is a list of single variables on alphabets, which share one table of masses."""
    inside = list(_inside(p))
    if len(inside) > 3 and inside[-2][0] == "=" and inside[-1][0][0].islower():  # the y of H(X | Y = y)
        inside = inside[:-2]
    named = [
        text
        for text, called in inside
        if _is_a_variable(p, text)
        or (letters.letter_of(text) in letters.RANDOM and _is_undeclared(p, text) and not called)
    ]
    is_one_draw = len(inside) == 1 and inside[0][0] in p.scope.draws
    if (
        not named
        or inside[0][0] in _NUMBERS
        or is_one_draw
        or any(text.startswith(("P", "p_")) and text not in named for text, _ in inside)
    ):
        return False
    if any(name in p.scope.draws or name in p.scope.definitions for name in named):
        return True
    return any(text not in (*_PLAIN, *named) and (called or not _is_undeclared(p, text)) for text, called in inside)


def _take_letters(p: Parser) -> None:
    """What has no other values by the givens lies in an alphabet of its own."""
    scope = p.scope
    scope.need_alphabets()
    if any(_is_a_variable(p, text) and scope.value_sort(text) == REAL for text, _ in _inside(p)):
        return
    for name in (text for text, called in _inside(p) if not called and _is_undeclared(p, text)):
        whole = letters.without_subscript(name)
        if scope.habits and whole not in scope.families and families.index_letters(name):
            scope.need_family(whole)
        if whole in scope.families and whole not in scope.hints.values:
            scope.hints.families.setdefault(whole, len(scope.spans[whole]))
            scope.reread_with_values(whole, Letter(whole))
        if whole not in scope.families and name not in scope.hints.values and name == whole:
            scope.reread_with_values(name, Letter(name))


def _take_functions(p: Parser) -> None:
    """In H(g(X, Y)), an undeclared g is any function of letters, into an alphabet of its own."""
    for name in (text for text, called in _inside(p) if called and text in _FUNCTIONS and not p.scope.knows(text)):
        start = next(i for i in range(p.index, len(p.tokens)) if p.tokens[i].text == name)
        inside = [text for text, _ in _inside(p.ahead(start + 1))]
        sorts = tuple(sort for text in inside[::2] if isinstance(sort := p.scope.value_sort(text), Letter))
        if sorts and inside[1::2] == [","] * (len(sorts) - 1) and len(inside) == 2 * len(sorts) - 1:
            raise Inferred(name, Function(sorts, Letter(name)))


def _one_from_others(givens: Givens, p: Parser) -> bool:
    """Beside entropies, the given Z = X + Y says that one variable is a function of others."""
    names = [token.text for token in p.tokens]
    is_on_variables = (
        names[0] in givens.variables and names[1] == "=" and not givens.variables.keys().isdisjoint(names[2:])
    )
    if is_on_variables and set(names).isdisjoint(_NUMBERS) and not p.scope.usage.signs.isdisjoint("HI"):
        p.scope.need_any_law()
    return False


@kind(r"(?:real |finite )?random variables? (?:on|in) (?P<values>\\?\{.+\})")
def _with_listed_values(givens: Givens, _names: Parser, words: re.Match[str]) -> bool:
    r"""X: random variable on \{0, 1\}."""
    names = re.sub(r"(?::|\b(?:is an?|is|are))\s*$", "", words.string[: words.start()].strip())
    givens.take(f"{names}: real random variable")
    givens.take(rf"{names} \in {words['values']}")
    return True


def _given(p: Parser) -> Term:
    known = read_sigma(p) if p.take_bar() else entropies.TRIVIAL
    if p.at("="):
        p.fail("conditioning on one value cannot be read here. Condition on the variable.")
    return known


def _entropy(p: Parser) -> Term:
    _take_letters(p)
    _take_functions(p)
    with p.brackets():
        return entropies.conditional_entropy(read_sigma(p), _given(p))


def _information(p: Parser) -> Term:
    if "h" not in p.scope.usage.signs:
        _take_letters(p)
        _take_functions(p)
    with p.brackets():
        first = read_sigma(p)
        if not p.take(";", ":"):
            p.unexpected("a semicolon parts the two sides, as in I(X; Y, Z).")
        second, given = read_sigma(p), _given(p)
    if all(map(entropies.has_few_atoms, (first, second, given))):
        return entropies.information_in(first, second, given)
    if given == entropies.TRIVIAL:
        return entropies.information_between(first, second)
    return entropies.information_given(first, second, given)


def _random_point(p: Parser) -> Term:
    start = p.token
    x = build.operand(p.expression())
    for name in (repr(y) for y in p.scope.undeclared(x) if _is_undeclared(p, repr(y))):
        if repr(x) == name or letters.letter_of(name) in letters.RANDOM:
            p.scope.reread_with_values(name, REAL)
    if not is_random(x) or entropies.has_few_atoms(sigma(x)):
        p.fail("a random number or vector with a density is needed here.", start, advice="On an alphabet, write H.")
    return x


def _differential_entropy(p: Parser) -> Term:
    with p.brackets():
        xs = [_random_point(p)]
        while p.take(","):
            xs.append(_random_point(p))
        known = _given(p)
    if len(xs) == 1 and is_scalar(xs[0].sort):
        return densities.differential_entropy(OMEGA, known, *xs)
    return densities.joint_differential_entropy(OMEGA, known, tuple_(*xs))


def _entropy_of_a_law(p: Parser) -> Term | None:
    """h(p) for a density, and h(N(0, 1))."""
    ahead = p.ahead(p.index + 1)
    if _is_a_density(p, ahead.token.text) and ahead.peek().text == ")":
        (density,) = p.arguments()
        x = fresh("x", densities.space_of(density), density)
        return -densities.over_space(x, weighted_log(call(density, x), call(density, x)))
    if not ahead.at_function() and not ahead.at(r"\mathcal{N}"):
        return None
    start, laws = p.index, p.arguments()
    if len(laws) == 1 and isinstance(laws[0].sort, Law):
        if bare(laws[0]).op in FAMILIES and FAMILIES[bare(laws[0]).op].discrete:
            p.fail("this law has no density.", p.tokens[start + 1], advice="Write H for its entropy.")
        return entropy_of(*laws)
    p.index = start
    return None


def _quantity(p: Parser, name: str, _start: int) -> Term | None:
    """H(…), I(…; …), h(…) and J(…), unless the letter has another meaning."""
    scope = p.scope
    if name not in ("H", "I", "h", "J") or not p.at("(", "[") or (scope.knows(name) and not _is_a_variable(p, name)):
        return None
    if name in "HI":
        if not scope.hints.any_law and _holds_formulas(p):
            scope.need_any_law()
        if not scope.hints.any_law or not (_holds_variables(p) or _holds_capitals(p)):
            return None
        return in_units(p, _entropy(p) if name == "H" else _information(p))
    if scope.knows(name):
        return None
    if not _holds_variables(p) and not (name == "h" and _holds_capitals(p)):
        law = _entropy_of_a_law(p) if name == "h" else None
        return None if law is None else in_units(p, law)
    scope.need_any_law()
    if name == "h":
        return in_units(p, _differential_entropy(p))
    with p.brackets():
        return densities.fisher_information(OMEGA, _random_point(p))


def _holds_capitals(p: Parser) -> bool:
    inside = list(_inside(p))
    undeclared = (text for text, called in inside if not called and _is_undeclared(p, text))
    return (
        bool(inside)
        and inside[0][0] not in _NUMBERS
        and any(letters.letter_of(text) in letters.RANDOM for text in undeclared)
    )


SPECIAL_NAMES.append(_quantity)


def _is_a_density(p: Parser, name: str) -> bool:
    family = families.family_named(p.scope, name)
    sort = families.member_sort(p.scope, family) if family in p.scope.families else p.scope.sort_of(name)
    is_plain = isinstance(sort, Function) and len(sort.arguments) == 1 and sort.value == REAL
    return is_plain and not families.is_random(sort)


@kind(r"(?:joint |probability )?(?:densit(?:y|ies)|pdfs?)(?: on (?P<space>.+?))?")
def _densities(givens: Givens, p: Parser, words: re.Match[str]) -> bool:
    givens.scope.need_any_law()
    names = p.whole(p.names)
    for name in names:
        where = _space(givens, name, words["space"])
        givens.declare(p, [name], Function((where,)))
        is_long = isinstance(where, Matrix) and isinstance(where.rows, str)  # a few numbers have an integral each
        givens.scope.space_of_densities = where if is_long else REAL
    givens.state_of_each(names, lambda density: conjuncts(densities.is_density(density)))
    givens.setting += (Prose("{0} is a density", Symbol(name)) for name in names)
    return True


def _space(givens: Givens, name: str, text: str | None) -> Sort:
    """As it is stated; or else the line, unless several numbers together have this density."""
    if text is None:
        joint = re.search(
            rf"\(([^()]*,[^()]*)\)\s*(?:\\sim|~)\s*{re.escape(name)}\s*(?:$|;)", givens.text, re.MULTILINE
        )
        return Matrix(joint[1].count(",") + 1) if joint else REAL
    where = givens.parser(text)
    found = space(where)
    if (
        found is None
        or found[1] is not None
        or not (found[0] == REAL or (isinstance(found[0], Matrix) and found[0].columns == 1))
    ):
        advice = "State where the variable lies as another given."
        where.fail(r"a density is on \mathbb{R} or \mathbb{R}^d here.", where.tokens[0], advice=advice)
    where.whole(lambda: None)
    return found[0]


def _law_of_several(givens: Givens, p: Parser) -> bool:
    """X ∼ p for a density; and (X, Y) or Xⁿ with a density or a normal law."""
    sign = next((i for i, token in p.level() if token.text == r"\sim"), None)
    if sign is None or any(token.text in (":", ":=", r"\forall") for _, token in p.level()):
        return False
    left, right = p.part(0, sign), p.part(sign + 1, len(p.tokens) - 1)
    ahead = right.ahead(0)
    name = ahead.name() if ahead.at_name else ""
    is_a_density = _is_a_density(p, name) and ahead.token.kind is Kind.END
    is_a_pair = left.at("(") and left.bracket_holds(",") and not left.bracket_holds(r"\run")
    if not is_a_density and not (is_a_pair and right.at(r"\mathcal{N}", "N", r"\Normal")):
        return False
    givens.scope.need_any_law()

    def fact(x: Term) -> list[Term]:
        law = _whole_expression(right)
        with p.placing(p.tokens[0]):
            return [(densities.has_density if is_a_density else has_law)(OMEGA, law, x)]

    if is_a_pair:
        with left.brackets():
            names = left.names()
        left.whole(lambda: None)
        givens.declare_random(p, names, REAL)
        if p.tokens[sign].style is Style.INDEPENDENT or any(map(givens.is_member, names)):
            p.fail("a family of pairs with a joint density cannot be read yet.", p.tokens[0])
        givens.pending.append(lambda: fact(matrix(1, *(givens.subject(name).term for name in names))))
    elif any(token.text in ("^", "(", "+", "-") for _, token in left.level()):
        givens.pending.append(lambda: fact(build.operand(_whole_expression(left))))
    else:
        names = left.whole(left.names)
        givens.declare_random(p, names, densities.space_of(Symbol(name, givens.sort_of(name) or REAL)))
        givens.state_of_each(names, fact)
        if p.tokens[sign].style is Style.INDEPENDENT:
            need_several(givens, [[name] for name in names])
            givens.pending.append(lambda: givens.mutually_independent([[name] for name in names]))
    return True


def _whole_expression(p: Parser) -> Term:
    reader = p.ahead(0)
    return reader.whole(reader.expression)


SPECIAL_GIVENS.extend([_law_of_several, _one_from_others])


def _has_a_function(x: Term) -> bool:
    return any(part.op == "call" and OMEGA not in part.args for part in walk(x))


def _no_entropy_of_a_density(whole: Whole) -> list[Term]:
    """H(X + 1) is ∞ if X has a density, and whoever writes it means h."""
    laws = (part for part in whole.subterms if part.op in ("has_density", "has_law"))
    continuous = {
        x
        for fact in laws
        if fact.op == "has_density" or fact.args[1].sort != Law(INTEGER)
        for x in variables_in(fact.args[2])
    }
    for known in (
        arg for part in whole.subterms if part.op in ("entropy_in", "entropy_given") for arg in part.args[:1]
    ):
        for x in (part.args[1] for part in walk(known) if part.op == "generated"):
            if (
                (names := continuous.intersection(variables_in(x)))
                and not has(x, *_QUANTISERS)
                and not _has_a_function(x)
            ):
                name = min(map(repr, names))
                whole.refuse(
                    name,
                    f"{name} has a density, so that this entropy is infinite.",
                    advice="For its differential entropy, write h.",
                )
    return []


IMPLIED_GIVENS.append(_no_entropy_of_a_density)
