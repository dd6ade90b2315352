"""Exponentials, logarithms, trigonometric and special functions of a real number."""

from collections.abc import Callable, Iterable
from typing import Any

from verify.language.sorts import INTEGER
from verify.language.terms import Term
from verify.operators.arithmetic import ONE, between, floor, sqrt, whole
from verify.operators.logic import TRUE, and_, cases, ge, gt, le, ne, or_
from verify.operators.records import Builder, everywhere, operator, primitive, real, real_of

_TEX_NAMES = {"log", "sin", "cos", "tan", "cot", "sec", "csc", "sinh", "cosh", "tanh", "coth"}
_TEX_NAMES |= {"arcsin", "arccos", "arctan"}


def _function(name: str, *aliases: str, means: Callable[[Term], Term] | None = None, **record: Any) -> Builder:
    head = f"\\{name}" if name in _TEX_NAMES else f"\\operatorname{{{name}}}"
    return primitive(
        name, f"{head} &1", real_of(1), spellings=(name, *aliases), definition=means, pointwise=True, **record
    )


PI = primitive("pi", r"\pi", real)()
exp = primitive("exp", None, real_of(1), spellings=("exp",), pointwise=True)
E = exp(ONE)
log = _function("log", "ln", domain=lambda x: [gt(x, 0)])
sin = _function("sin")
cos = _function("cos")
arctan = _function("arctan", "atan", "arctg")
arcsin = _function("arcsin", "asin", domain=lambda x: between(-1, x, 1))
erfc = _function("erfc")


def _off_the_poles(x: Term) -> Iterable[Term]:
    return [gt(x, 0) if x.sort == INTEGER else or_(gt(x, 0), ne(x, floor(x)))]


gamma = primitive("gamma", r"\Gamma\left(#1\right)", real_of(1), domain=_off_the_poles, pointwise=True)
digamma = _function("digamma", domain=_off_the_poles)

tan = _function("tan", "tg", means=lambda x: sin(x) / cos(x))
cot = _function("cot", "ctg", means=lambda x: cos(x) / sin(x))
sec = _function("sec", means=lambda x: 1 / cos(x))
csc = _function("csc", "cosec", means=lambda x: 1 / sin(x))
arccos = _function("arccos", "acos", means=lambda x: PI / 2 - arcsin(x))
arccot = _function("arccot", "acot", means=lambda x: PI / 2 - arctan(x))
arcsec = _function("arcsec", "asec", means=lambda x: arccos(1 / x))
arccsc = _function("arccsc", "acsc", means=lambda x: arcsin(1 / x))
sinh = _function("sinh", means=lambda x: (exp(x) - exp(-x)) / 2, domain=everywhere)
cosh = _function("cosh", means=lambda x: (exp(x) + exp(-x)) / 2, domain=everywhere)
tanh = _function("tanh", means=lambda x: sinh(x) / cosh(x), domain=everywhere)
coth = _function("coth", means=lambda x: cosh(x) / sinh(x), domain=lambda x: [ne(x, 0)])
sech = _function("sech", means=lambda x: 1 / cosh(x), domain=everywhere)
csch = _function("csch", "cosech", means=lambda x: 1 / sinh(x), domain=lambda x: [ne(x, 0)])
arsinh = _function("arsinh", "asinh", "arcsinh", means=lambda x: log(x + sqrt(x**2 + 1)), domain=everywhere)
arcosh = _function("arcosh", "acosh", "arccosh", means=lambda x: log(x + sqrt(x**2 - 1)), domain=lambda x: [ge(x, 1)])
artanh = _function(
    "artanh",
    "atanh",
    "arctanh",
    means=lambda x: log((1 + x) / (1 - x)) / 2,
    domain=lambda x: between(-1, x, 1, strict=True),
)
erf = _function("erf", means=lambda x: 1 - erfc(x))
sigmoid = _function("sigmoid", "expit", means=lambda x: 1 / (1 + exp(-x)), domain=everywhere)
logit = _function("logit", means=lambda p: log(p / (1 - p)), domain=lambda p: between(0, p, 1, strict=True))


def _log_domain(x: Term, base: Term) -> Iterable[Term]:
    return [gt(x, 0)] if base == E else [gt(x, 0), gt(base, 0), ne(base, 1)]


@operator(lambda _, base: r"\ln &1" if base == E else r"\log_{#2} &1", real_of(2), pointwise=True, domain=_log_domain)
def log_base(x: Term, base: Term) -> Term:
    """With base e it is ln, as it must be shown to someone whose bare log has another base."""
    return log(x) if base == E else log(x) / log(base)


@operator(r"\Phi\left(#1\right)", real_of(1), domain=everywhere, pointwise=True)
def normal_cdf(x: Term) -> Term:
    return erfc(-x / sqrt(2)) / 2


@operator(r"\phi\left(#1\right)", real_of(1), domain=everywhere, pointwise=True)
def normal_pdf(x: Term) -> Term:
    return exp(-(x**2) / 2) / sqrt(2 * PI)


@operator("@1!", real_of(1), spellings=("factorial",), domain=lambda n: [ge(n, 0) if n.sort == INTEGER else gt(n, -1)])
def factorial(n: Term) -> Term:
    return gamma(n + 1)


@operator("@1!!", real_of(1), domain=lambda n: [ge(n, -1), le(n, floor(n))])
def double_factorial(n: Term) -> Term:
    """n!! = 2^(n/2) Γ(n/2 + 1), times √(2/π) for odd n."""
    even = exp(n / 2 * log(2)) * gamma(n / 2 + 1)
    return cases(even, le(n, 2 * floor(n / 2)), even * sqrt(2 / PI), TRUE)


def _binomial_domain(n: Term, k: Term) -> Iterable[Term]:
    """0 ≤ k ≤ n; or a whole k, with an n that is natural or above both -1 and k - 1."""
    if k.sort == n.sort == INTEGER:
        return [ge(n, 0)]
    wider = [gt(n, -1), or_(gt(n - k, -1), whole(n))]
    if k.sort == INTEGER:
        return wider
    return [or_(usual, and_(whole(k), *wider)) for usual in (ge(k, 0), le(k, n))]


@operator(r"\binom{#1}{#2}", real_of(2), spellings=("binomial", "comb", "binom"), domain=_binomial_domain)
def binomial(n: Term, k: Term) -> Term:
    """Zero for a whole k below 0 or above n."""
    return cases(factorial(n) / (factorial(k) * factorial(n - k)), and_(ge(k, 0), gt(n - k, -1)), 0, TRUE)
