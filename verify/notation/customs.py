"""Letters and signs that have a usual meaning in a document, which its other letters show."""

import re

from verify.language.sorts import INTEGER, is_scalar
from verify.language.terms import Symbol, Term, fresh
from verify.notation import build, letters
from verify.notation.calls import binomial
from verify.notation.differentials import value_of
from verify.notation.habits import Doubt
from verify.notation.lexemes import Kind, Style
from verify.notation.members import mean_over
from verify.notation.parser import Parser
from verify.notation.surface import SEPARATORS, Row, has_sign, node_at, split, surface_of
from verify.operators import calculus, elementary, logic

_BETA_PARAMETERS = (r"\alpha", r"\beta", "a", "b")


def special_function(p: Parser, name: str, start: int) -> Term | None:
    """ψ and ψ′ beside Γ, and B(a, b)."""
    habits, stem = p.scope.habits, name.rstrip("'")
    if habits is None or stem not in (r"\psi", r"\Psi", "B", r"\mathcal{B}") or not p.at("(") or p.scope.knows(stem):
        return None
    inside, has_gamma = node_at(p.tokens, start).argument, r"\Gamma" in p.scope.census.letters
    if "si" in stem and not has_sign(inside, SEPARATORS) and (has_gamma or habits.kind_of.get(stem) == "digamma"):
        (value,), x = p.arguments(), Symbol("x")
        body = elementary.digamma(x if name != stem else build.operand(value))
        for order in range(len(name) - len(stem), 0, -1):
            body = calculus.derivative(x, body, x if order > 1 else build.operand(value))
        return body
    is_law = any(token.text == r"\sim" for token in p.tokens[:start])
    is_beta = has_gamma or r"\int" in p.scope.usage.signs or any(x.text in _BETA_PARAMETERS for x in inside)
    if name != "B" or len(split(inside, [","])) != 2 or is_law or not is_beta:
        return None
    if not has_gamma:
        p.guess(Doubt.MEANING, "this may be the beta function.", p.tokens[start])
    a, b = map(build.operand, p.arguments())
    beta = elementary.gamma(a) * elementary.gamma(b) / elementary.gamma(a + b)
    return logic.defined(beta, logic.label(Symbol("B")), a, b)


def drawn_capital(p: Parser, name: str, start: int) -> Term | None:
    """A small x that stands only under means is the X that has a law, as in E[(x - μ)²]."""
    scope, capital = p.scope, name.upper()
    if not scope.habits or name not in tuple("xyz") or name in scope.bound or capital in scope.usage.letters:
        return None
    if scope.reading_givens or not any(re.match(rf"{capital}\s*\\sim", given) for given in scope.usage.givens):
        return None
    if any(_is_outside_means(surface_of(text), name) for text in scope.usage.texts) or not scope.knows(capital):
        return None
    return scope.draws[capital] if capital in scope.draws else value_of(p, capital)


def _is_outside_means(row: Row, name: str) -> bool:
    for before, node in zip((None, *row), row, strict=False):
        is_mean = node.text == "E" or (node.is_bracket and before is not None and before.text == r"\mathbb{E}")
        parts = () if is_mean else (*node.args, node.argument, node.sup)
        if node.name == name or any(_is_outside_means(part, name) for part in parts):
            return True
    return False


def _is_a_parameter(p: Parser, name: str, start: int) -> bool:
    """π is no constant if it is bold or an iterate, or beside 1 - π."""
    texts = " ".join(token.text for token in p.tokens)
    return "^{(" in name or (name == r"\pi" and (p.tokens[start].style is Style.BOLD or r"( 1 - \pi )" in texts))


def lacks_its_usual_meaning(p: Parser, name: str, start: int) -> bool:
    """π(a, s) and φ(x) are a policy and a feature map, unless Φ is there to show the normal law."""
    if p.scope.habits and letters.stem_of(name) == r"\pi" and _is_a_parameter(p, name, start):
        return True
    if not p.scope.habits or not p.at("(") or name not in (r"\pi", r"\phi", r"\Phi", "e"):
        return False
    node = node_at(p.tokens, start)
    if has_sign(node.argument, SEPARATORS) or node.is_bold:
        return True
    if name in (r"\pi", "e"):
        return len(node.argument) == 1 and bool(node.argument[0].name) and not (node.call and node.call.sup)
    of_numbers = all(is_scalar(p.scope.hints.shapes.of(x.name)) and not x.is_bold for x in node.argument if x.name)
    is_normal = name == r"\Phi" or r"\Phi" in p.scope.census.letters
    if not (of_numbers and is_normal and name not in p.scope.hints.results):
        return True
    return p.guess(Doubt.CALL, f"{name} may be any function.", node.token)


def mean_of_a_formula(p: Parser) -> Term | None:
    r"""\overline{xy} and \overline{x^2}, of the families x and y."""
    if not p.scope.habits or not p.looking_at(r"\bar", "{") or (end := p.end_of_group(p.index + 1)) <= p.index + 4:
        return None
    census, inside = p.scope.census, p.tokens[p.index + 2 : end - 1]
    families = [token.text for token in inside if token.text in census.wholes]
    if not families or any(token.text == "_" for token in inside):
        return None
    i = fresh("i", INTEGER, *p.scope.bound.values())
    script = [inside[0]._replace(kind=Kind.SIGN, text="_"), inside[0]._replace(kind=Kind.NAME, text=i.name)]
    tokens = [x for token in inside for x in (token, *script * (token.text in families))]
    general, p.index = Parser([*tokens, p.tokens[-1]], p.source, p.scope), end
    with p.scope.binding(i):
        body = general.whole(general.expression)
    return mean_over(p, census.wholes[families[0]], i, body, "")


def as_a_binomial(p: Parser, rows: list[list[Term]]) -> Term | None:
    """A column of two counts, in a formula with no other arrays."""
    entries = [row[0] for row in rows if len(row) == 1]
    counts = all(letters.letter_of(x.name) in letters.COUNTS | {"x", "y"} for entry in entries for x in entry.free)
    if not p.scope.habits or len(entries) != len(rows) or len(rows) != 2 or not counts:
        return None
    if letters.COUNTS.isdisjoint(x.name for x in entries[0].free) or not all(is_scalar(x.sort) for x in entries):
        return None
    if p.guess(Doubt.SHAPE, "this may be a binomial coefficient."):
        return None
    return binomial(p, entries)
