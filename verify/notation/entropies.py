"""Entropies, informations and divergences, whose letters mean these unless they are declared."""

from functools import reduce

from verify.language.errors import InputError, SortError
from verify.language.sorts import REAL, Law, RandomVariable, Table, is_scalar
from verify.language.terms import Number, Term, apply, rebuild
from verify.notation import any_law, build, divergences, letters, marginals, masses, measures
from verify.notation.calls import applied
from verify.notation.habits import Doubt
from verify.notation.parser import Parser, prefix
from verify.notation.spellings import FUNCTIONS
from verify.notation.surface import node_at
from verify.notation.tokens import Kind, Token
from verify.notation.variables import read_condition, read_group
from verify.operators import arithmetic, collections, information, laws, randomness, tables
from verify.operators.any_law import OMEGA
from verify.operators.conditional_laws import kl_beyond


def in_units(p: Parser, quantity: Term) -> Term:
    """In the units that `log_base` sets, unless a subscript names them: H(X)_{bits}, or H(X)_{base 10}."""
    base = p.scope.log_base
    if p.take_script("_", r"\mathrm{bits}"):
        base = Number(2)
    elif p.take_sequence("_", "{", r"\mathrm{base}"):
        base = p.expression()
        if (arithmetic.rational(base) or 0) <= 1:
            p.fail("the base must be a number above 1.", p.peek(-1))
        p.expect("}")
    return quantity if base is None else information.in_base(quantity, base)


def _law_of(term: Term) -> Term:
    """A random variable in a divergence or an entropy stands for its law, and masses may be in square brackets."""
    if term.op == "draw" and randomness.random_parts(term.args[1]):
        raise InputError("only means and chances are read of a variable whose law has a random parameter.")
    if term.op == "draw":
        return term.args[1]
    is_a_power = term.op == "pow" and getattr(term.args[0].sort, "kind", None) in tables.DISTRIBUTIONS
    if is_a_power and (count := arithmetic.rational(term.args[1])) in (2, 3):
        return reduce(tables.tensor, [term.args[0]] * int(count or 0))
    build.check_no_product_law(term)
    if build.has_channel(term):
        raise SortError(r"this is a channel, but a distribution is needed. Take a row, as in K(\cdot \mid x).")
    return (
        randomness.law_of(collections.tuple_(term)) if isinstance(term.sort, RandomVariable) else _listed_masses(term)
    )


def _listed_masses(term: Term) -> Term:
    """Elsewhere [a, b] is an interval, and [a, b, c] a column."""
    if term.op == "defined":
        return rebuild(term, (_listed_masses(term.args[0]), *term.args[1:]))
    if term.op == "interval" and term.args[2:] == (arithmetic.ONE, arithmetic.ONE):
        return collections.tuple_(*term.args[:2])
    return collections.tuple_(*term.args[1:]) if term.op == "matrix" and term.args[0] == arithmetic.ONE else term


def divergence(p: Parser, op: str, *parameters: Term, binary: bool = False) -> Term:
    if parameters == (arithmetic.ONE,):
        return divergence(p, "kl")
    if parameters == (arithmetic.INFINITY,):
        p.fail(r"the order of a Rényi divergence is finite here. Write \log \max_x P(x)/Q(x).", p.peek(-1))
    term = _in_nats(p, op, parameters, binary)
    return in_units(p, term) if op in ("kl", "renyi", "jensen_shannon") else term


def _in_nats(p: Parser, op: str, parameters: tuple[Term, ...], binary: bool) -> Term:
    with p.brackets():
        if op == "kl" and (conditional := marginals.conditional_divergence(p)) is not None:
            return conditional
        if op == "kl" and not binary and (written := divergences.divergence(p)) is not None:
            return written
        pair: list[Term] = []
        for _ in range(2):
            if pair and not (p.take_double_bar() or p.take(",", ";")):
                p.unexpected(r"a divergence compares two distributions, as in D(P \| Q).")
            start = p.token
            law = _law_of(p.expression())
            if not binary:
                divergences.infer_law(p, law, pair[0] if pair else None)
            with p.placing(start):
                pair.append(laws.bernoulli(law) if binary else law)
                if not measures.is_measure(p.scope, pair[0]):
                    information.entropy_of(pair[-1])  # so that a wrong sort is reported at its own place
        if op == "kl" and measures.is_measure(p.scope, pair[0]) and p.take_bar():
            return kl_beyond(OMEGA, any_law.read_sigma(p), *pair)
    return (measures.divergence_between if measures.is_measure(p.scope, pair[0]) else apply)(op, *parameters, *pair)


def _is_binary(p: Parser, sign: Token) -> bool:
    """kl(p, q) in small letters is that of two coins, unless it holds a law."""
    inside = [token.text for token in p.tokens[p.index : node_at(p.tokens, p.index).stop]]
    has_a_law = any(
        text in "PQN" or text.startswith(r"\mathcal") or FUNCTIONS.get(text) in laws.FAMILIES for text in inside
    )
    has_a_law |= any(not is_scalar(p.scope.sort_of(text) or REAL) for text in inside)
    return p.source.startswith("kl", sign.position) and not has_a_law


@prefix(r"\KL", r"\TV", r"\JS", r"\JSD", r"\chisquared")
def _named_divergence(p: Parser) -> Term:
    ops = {r"\KL": "kl", r"\TV": "tv", r"\chisquared": "chi2"}
    sign = p.advance()
    op = ops.get(sign.text, "jensen_shannon")
    if _is_binary(p, sign):
        return divergence(p, op, binary=True)
    exponent = p.limit_script() if p.take("^") else None
    return divergence(p, op) if exponent is None else divergence(p, op) ** exponent


def entropy(p: Parser) -> Term:
    return in_units(p, _entropy_in_nats(p))


def _entropy_in_nats(p: Parser) -> Term:
    with p.brackets():
        if (written := divergences.entropy(p)) is not None:
            return written
        start = p.index
        first = p.name() if p.at_name else ""
        simple = p.at(")", "]", ",", "|", r"\mid") or p.at_name
        p.index = start
        sort = p.scope.sort_of(first)
        undeclared_variable = simple and first[:1].isupper() and not p.scope.knows(first) and first[0] not in "PQ"
        if (simple and isinstance(sort, RandomVariable)) or undeclared_variable:
            groups = read_group(p), read_condition(p)
            if len(groups[1].args) == 1 and p.take("="):
                return information.entropy_of(masses.law_given_a_letter(p, *groups))
            _check_no_value_is_given(p)
            return information.entropy(*groups)
        args = [_law_of(arg) for arg in p.arguments_until(")")]
    if len(args) == 2 and isinstance(args[0].sort, Table | Law):
        advice = r"Write \sqrt{H^2(P, Q)} for the one, or H(P) + D(P \| Q) for the other."
        p.guess(Doubt.MEANING, f"this may be the Hellinger distance or the cross-entropy. {advice}", p.tokens[start])
        return information.entropy_of(args[0]) + information.kl(*args)
    number = len(args) == 1 and is_scalar(args[0].sort) and not randomness.random_parts(args[0])
    if number and repr(args[0]) not in ("P", "Q"):
        if capitals := [x for x in p.scope.undeclared(args[0]) if letters.is_capital(x.name)]:
            advice = rf"Name it as a variable of its own; or write H_b, if {capitals[0]} is a number."
            p.fail(f"the entropy of a function of {capitals[0]} cannot be read yet. {advice}", p.tokens[start])
        for x in args[0].free:
            if letters.letter_of(x.name) in letters.RANDOM and x.name not in (*p.scope.constants, *p.scope.bound):
                advice = f'Add "{x}: random variable" to given, or write H_b.'
                p.fail(f"{x} may be random.", p.tokens[start], advice=advice)
        p.scope.usage.in_entropy.add(repr(args[0]))
        return information.binary_entropy(*args)
    return information.entropy_of(args[0] if len(args) == 1 else collections.tuple_(*args))


def _check_no_value_is_given(p: Parser) -> None:
    if p.at("="):
        p.fail(r"conditioning on one value cannot be read here yet. Write H(P_{Y \mid X}(\cdot \mid x)).")


def binary_entropy(p: Parser) -> Term:
    if p.peek().kind is Kind.NAME and p.peek(2).text == "*" and p.peek(3).kind is Kind.NAME:
        p.fail(r"this may be a binary convolution. Write it out, or write \cdot for a product.", p.peek(2))
    return in_units(p, applied("binary_entropy", p.arguments()))


def mutual_information(p: Parser) -> Term:
    with p.brackets():
        first = read_group(p)
        if p.take(";", ":"):
            second = read_group(p)
        elif len(first.args) == 2:
            first, second = (collections.tuple_(variable) for variable in first.args)
        else:
            p.unexpected("a semicolon parts the two sides, as in I(X; Y, Z).")
        given = read_condition(p)
        _check_no_value_is_given(p)
    return in_units(p, information.mutual_information(first, second, given))
