r"""The theorems of calculus in one variable. They are axioms, and hold for more than the sorts of their symbols say.

- A function is any formula, in x or in the integer k. It need be defined only where a given says that it is.
- A function with a capital name is finite wherever it is defined.
- The lower ends a and c may be −∞, the upper ends b and d may be ∞, and v is any value. Other numbers are finite.
- Where a given writes a derivative, it also asks that the function is smooth there. "G′ is finite" says just that.
  The points at which a formula is smooth form an open set.
- A given lim G = G(p) asks that the formula G is continuous at p. It stands only where G is smooth on that side of p.

The last given of an equation is what is left of it, once the theorem is applied.
"""

from collections.abc import Sequence
from itertools import product

from verify.library.entries import Entry
from verify.operators.arithmetic import INFINITY

SCHEMAS: dict[str, Entry] = {}
WHERE_DEFINED: set[str] = set()  # those whose givens do not show the conditions of their left side, which must hold
ENDS = {"a": -INFINITY, "b": INFINITY, "c": -INFINITY, "d": INFINITY}


def schema(name: str, statement: str, given: Sequence[str], known_as: str, where_defined: bool = False) -> None:
    SCHEMAS[name] = Entry(name, statement, tuple(given), known_as, None)
    if where_defined:
        WHERE_DEFINED.add(name)


def _real(functions: str) -> str:
    return rf"{functions}: \mathbb{{R}} \to \mathbb{{R}}"


def _sequences(names: str) -> str:
    return rf"{names}: \mathbb{{Z}} \to \mathbb{{R}}"


def _inside(low: str, high: str, statement: str) -> str:
    return rf"\forall x : {low} < x < {high} \implies {statement}"


def _each(low: str, high: str, statement: str) -> str:
    return rf"\forall k : {low} \le k \le {high} \implies {statement}"


def _slope(body: str, point: str = "x") -> str:
    slope = rf"\frac{{\partial}}{{\partial x}} {body}"
    return f"({slope})" if point == "x" else rf"(\left.{slope}\right|_{{x = {point}}})"


def _smooth(body: str, point: str = "x") -> str:
    return rf"{_slope(body, point)} \text{{ is finite}}"


def _limit(point: str, body: str = "G(x)") -> str:
    return rf"(\lim_{{x \to {point}}} {body})"


# Ranges

RANGES = "linearity of integrals and sums"
INTEGRAL = r"\int_a^b f(x) dx"
schema("reversed_integral", r"\int_b^a f(x) dx = v", [_real("f"), f"-{INTEGRAL} = v"], RANGES)
schema("empty_integral", r"\int_p^q f(x) dx = v", [_real("f"), "p = q", "0 = v"], RANGES)
schema(
    "split_integral",
    f"{INTEGRAL} = v",
    [_real("f"), r"a \le p", r"p \le b", r"\int_a^p f(x) dx + \int_p^b f(x) dx = v"],
    RANGES,
    where_defined=True,
)
schema(
    "split_sum",
    r"\sum_{k=a}^b f(k) = v",
    [
        _sequences("f"),
        "a, b, m, n: integer",
        *("n = m + 1", r"a \le n", r"m \le b"),
        r"(\sum_{k=a}^m f(k)) + (\sum_{k=n}^b f(k)) = v",
    ],
    RANGES,
)
schema(
    "split_product",
    r"\prod_{k=l}^b F(k) = v",
    [
        _sequences("F"),
        "b, l, m, n: integer",
        *("n = m + 1", r"l \le n", r"m \le b"),
        r"(\prod_{k=l}^m F(k)) (\prod_{k=n}^b F(k)) = v",
    ],
    RANGES,
    where_defined=True,
)
schema(
    "earlier_start",
    r"\sum_{k=m}^b F(k) = v",
    [
        _sequences("F"),
        "b, l, m: integer",
        *(r"l \le m", r"m - 1 \le b"),
        r"(\sum_{k=l}^b F(k)) - (\sum_{k=l}^{m-1} F(k)) = v",
    ],
    RANGES,
)

# Sums and products

for _kind, _all, _with, _without in (("sum", r"\sum", "+", "-"), ("product", r"\prod", r"\cdot", "/")):
    schema(
        f"shifted_{_kind}",
        f"{_all}_{{k=a}}^b f(k) = v",
        [_sequences("f"), "a, b, c, d, s: integer", "c + s = a", "d + s = b", f"{_all}_{{k=c}}^d f(k + s) = v"],
        "substitution",
        where_defined=_kind == "product",
    )
    _STEP = f"P(k) = P(k - 1) {_with} f(k)"
    schema(
        f"telescoping_{_kind}",
        f"{_all}_{{k=m}}^n f(k) = v",
        [
            _sequences("f, P"),
            "k, m, n: integer",
            *(r"m - 1 \le n", _each("m", "n", _STEP)),
            f"P(n) {_without} P(m - 1) = v",
        ],
        "telescoping",
        where_defined=_kind == "product",
    )
    schema(
        f"telescoping_infinite_{_kind}",
        rf"{_all}_{{k=m}}^\infty f(k) = v",
        [
            _sequences("f, P"),
            "k, m: integer",
            rf"\forall k : m \le k \implies {_STEP}",
            rf"(\lim_{{k \to \infty}} P(k)) {_without} P(m - 1) = v",
        ],
        "telescoping",
        where_defined=_kind == "product",
    )

schema(
    "termwise_derivative",
    r"\sum_{k=m}^b f(k) = v",
    [
        *(_sequences("f, g"), r"h: \mathbb{Z} \to \mathbb{Z}", _real("G"), "b, k, m: integer"),
        *("c < p", "p < d"),
        *(_each("m", "b", fact) for fact in (r"0 \le h(k)", "h(k) < h(k + 1)", "f(k) = h(k) g(k) p^{h(k)}")),
        _inside("c", "d", r"\sum_{k=m}^b g(k) x^{h(k)} = G(x)"),
        rf"p \cdot {_slope('G(x)', 'p')} = v",
    ],
    "termwise differentiation",
)

# Terms that are not negative, and fall no faster than 1/x

for _name, _integral, _givens, _size in (
    ("at_infinity", r"\int_a^\infty", [r"\forall x : a < x \implies 0 \le f(x)"], _limit(r"\infty", "f(x) |x|")),
    (
        "at_minus_infinity",
        r"\int_{-\infty}^b",
        [r"\forall x : x < b \implies 0 \le f(x)"],
        _limit(r"-\infty", "f(x) |x|"),
    ),
    ("at_upper_end", r"\int_a^p", ["a < p", _inside("a", "p", r"0 \le f(x)")], _limit("p^-", "f(x) (p - x)")),
    ("at_lower_end", r"\int_p^b", ["p < b", _inside("p", "b", r"0 \le f(x)")], _limit("p^+", "f(x) (x - p)")),
):
    schema(
        f"integral_diverges_{_name}",
        f"{_integral} f(x) dx = v",
        [_real("f"), *_givens, f"{_size} > 0", r"\infty = v"],
        "divergence",
    )
for _name, _sum, _integers, _range, _far in (
    ("at_infinity", r"\sum_{k=a}^\infty", "a, k: integer", r"a \le k", "f(k)"),
    ("at_minus_infinity", r"\sum_{k=-\infty}^b", "b, k: integer", r"k \le b", "f(-k)"),
):
    schema(
        f"sum_diverges_{_name}",
        f"{_sum} f(k) = v",
        [
            *(_sequences("f"), _integers, rf"\forall k : {_range} \implies 0 \le f(k)"),
            *(rf"(\lim_{{k \to \infty}} {_far} |k|) > 0", r"\infty = v"),
        ],
        "divergence",
    )

# Integrals and derivatives

FUNDAMENTAL = "the fundamental theorem of calculus"
SLOPE = _slope("G(x)")
for _name, _functions, _rest, _open, _closed in (
    ("antiderivative", "f, G", "", "", ""),
    ("by_parts", "f, g, G", " + g(x)", r" + \int_a^b g(x) dx", r" + \int_p^q g(x) dx"),
):
    schema(
        _name,
        f"{INTEGRAL} = v",
        [
            *(_real(_functions), "a < b", _inside("a", "b", f"f(x) = {SLOPE}{_rest}")),
            f"({_limit('b^-')} - {_limit('a^+')}){_open} = v",
        ],
        FUNDAMENTAL,
    )
    schema(
        f"{_name}_to_ends",
        r"\int_p^q f(x) dx = v",
        [
            *(_real(_functions), r"p \le q", _inside("p", "q", f"f(x) = {SLOPE}{_rest}")),
            *(_smooth("G(x)", "p"), _smooth("G(x)", "q")),
            f"(G(q) - G(p)){_closed} = v",
        ],
        FUNDAMENTAL,
    )
schema(
    "moving_ends",
    _slope(r"\int_{G(x)}^{H(x)} F(x) dx", "p") + " = v",
    [
        _real("F, G, H"),
        rf"\forall x : (G(p) \le x \le H(p) \lor H(p) \le x \le G(p)) \implies {_smooth('F(x)')}",
        rf"F(H(p)) \cdot {_slope('H(x)', 'p')} - F(G(p)) \cdot {_slope('G(x)', 'p')} = v",
    ],
    FUNDAMENTAL,
)
for _name, _stretch, _first, _last in (("rising", SLOPE, "a", "b"), ("falling", f"(-{SLOPE})", "b", "a")):
    schema(
        f"{_name}_substitution",
        f"{INTEGRAL} = v",
        [
            *(_real("f, g, G"), "c < d", f"{_limit('c^+')} = {_first}", f"{_limit('d^-')} = {_last}"),
            *(_inside("c", "d", fact) for fact in (f"0 < {_stretch}", rf"f(G(x)) \cdot {_stretch} = g(x)")),
            r"\int_c^d g(x) dx = v",
        ],
        "substitution",
    )

# The derivative at p, from what holds near it: that is, wherever W is smooth

NEAR = rf"\forall x : ({_smooth('W(x)')}) \implies"
schema(
    "derivative_of_formula",
    f"{_slope('g(x)', 'p')} = v",
    [_real("g, G, W"), _smooth("W(x)", "p"), f"{NEAR} g(x) = G(x)", f"{_slope('G(x)', 'p')} = v"],
    "rules of differentiation",
)
QUOTIENT = r"\frac{G(p + x) - G(p)}{x}"
schema(
    "derivative_as_limit",
    f"{_slope('G(x)', 'p')} = v",
    [
        *(_real("G, W"), _smooth("W(x)", "p"), rf"{NEAR} G(x) \text{{ is defined}}"),
        *(f"{_limit('0^+', QUOTIENT)} = s", f"{_limit('0^-', QUOTIENT)} = s", "s = v"),
    ],
    "the definition of a derivative",
)

# Limits

LIMITS = "the laws of limits"
for _name, _end, _point in (("above", "a^+", "p^+"), ("below", "b^-", "p^-")):
    schema(f"continuous_from_{_name}", f"{_limit(_point)} = v", [_real("G"), _smooth("G(x)", "p"), "G(p) = v"], LIMITS)
    schema(
        f"linear_from_{_name}",
        f"{_limit(_end, '(s G(x) + H(x))')} = v",
        [
            *(_real("G, H"), "a < b", _inside("a", "b", _smooth("G(x)")), _inside("a", "b", _smooth("H(x)"))),
            rf"s \cdot {_limit(_end)} + {_limit(_end, 'H(x)')} = v",
        ],
        LIMITS,
    )

for _side, _point in (("above", "c^+"), ("below", "d^-")):
    for _name, _end, _order in (("at_most", "b", r"\le"), ("at_least", "a", r"\ge")):
        _bounded = rf"\forall x : g(x) {_order} v"
        _givens = [_real("g"), f"{_limit(_point, 'g(x)')} = {_end}", _bounded]
        schema(f"limit_from_{_side}_{_name}", f"{_end} {_order} v", _givens, LIMITS)

# The sign of G at q, from its derivatives. An end is a point at which G is continuous, or one at which it has a limit.
# Each of ①, ② and ③ is either < or ≤.


def _continuous(interval: str, point: str, side: str) -> str:
    return rf"{interval} \implies {_limit(f'{point}^{side}')} = G({point})"


def _ordered(formulas: Sequence[str], orders: str) -> list[str]:
    signs = {ord(mark): order.replace("≤", r"\le") for mark, order in zip("①②③", orders, strict=False)}
    return [formula.translate(signs) for formula in formulas]


RISES = {
    "above_point": [
        *("p ① q", r"q \le b", _continuous("p < q", "q", "-"), _continuous("p < q", "p", "+")),
        *("0 ② G(p)", _inside("p", "b", f"0 ① {SLOPE}")),
    ],
    "below_point": [
        *("q ① p", r"a \le q", _continuous("q < p", "q", "+"), _continuous("q < p", "p", "-")),
        *("0 ② G(p)", _inside("a", "p", f"{SLOPE} ① 0")),
    ],
    "above_limit": [
        *("a < q", r"q \le b", _continuous("a < q", "q", "-")),
        *(f"0 ② {_limit('a^+')}", _inside("a", "b", f"0 ① {SLOPE}")),
    ],
    "below_limit": [
        *("q < b", r"a \le q", _continuous("q < b", "q", "+")),
        *(f"0 ② {_limit('b^-')}", _inside("a", "b", f"{SLOPE} ① 0")),
    ],
}
for _name, _givens in RISES.items():
    for _how, _orders in (("weakly", "≤≤≤"), ("steeply", "<≤<"), ("from_positive", "≤<<")):
        _statement, *_facts = _ordered(["0 ③ G(q)", *_givens], _orders)
        schema(f"rises_{_how}_{_name}", _statement, [_real("G"), *_facts], "monotonicity")

BEND = _slope(SLOPE)
SHAPES = {"concave": f"{BEND} ① 0", "no_minimum": rf"({SLOPE} \ne 0 \lor {BEND} < 0 \lor 0 ① G(x))"}
LOWER_ENDS = {
    "point": ("p", ["p ① q", _continuous("p < q", "p", "+"), r"0 \le G(p)"]),
    "limit": ("a", ["a < q", rf"0 \le {_limit('a^+')}"]),
}
UPPER_ENDS = {
    "point": ("r", ["q ① r", _continuous("q < r", "r", "-"), r"0 \le G(r)"]),
    "limit": ("b", ["q < b", rf"0 \le {_limit('b^-')}"]),
}
for _shape, _from, _to in product(SHAPES, LOWER_ENDS, UPPER_ENDS):
    (_low, _below), (_high, _above) = LOWER_ENDS[_from], UPPER_ENDS[_to]
    for _how, _orders in (("weakly", "≤"), ("strictly", "<")):
        _statement, *_facts = _ordered(["0 ① G(q)", *_below, *_above, _inside(_low, _high, SHAPES[_shape])], _orders)
        schema(f"{_how}_{_shape}_from_{_from}_to_{_to}", _statement, [_real("G"), *_facts], "interior minimum")
