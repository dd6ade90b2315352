"""Tuples, and sets of real numbers."""

from verify.language.sorts import PROPOSITION, SET, TUPLE, Sort
from verify.language.terms import Number, Term, substitute
from verify.operators.arithmetic import INFINITY, floor
from verify.operators.logic import TRUE, all_of, and_, any_of, eq, le, lt, not_, or_
from verify.operators.records import expect, operator, primitive, proposition, real


def _sets(*args: Term) -> Sort:
    for arg in args:
        expect(arg, arg.sort == SET, "a set is needed here", r"Write an interval, such as (0, 1), or \{a, b\}.")
    return SET


def _interval_template(low: Term, high: Term, has_low: Term, has_high: Term) -> str:
    if (low, high, has_low, has_high) == (-INFINITY, INFINITY, Number(0), Number(0)):
        return r"\mathbb{R}"
    return rf"\left{'[' if has_low == Number(1) else '('}#1, #2\right{']' if has_high == Number(1) else ')'}"


tuple_ = primitive("tuple", r"\left(#*\right)", lambda *_: TUPLE)
finite_set = primitive("finite_set", lambda *xs: r"\left\{#*\right\}" if xs else r"\emptyset", lambda *_: SET)
# interval(low, high, 1 or 0, 1 or 0): the last two say whether each end belongs to it.
interval = primitive("interval", _interval_template, lambda *ends: real(*ends) and SET)
INTEGERS = primitive("integers", r"\mathbb{Z}", _sets)()
set_where = primitive("set_where", r"\left\{#1 : #2\right\}", lambda _, test: proposition(test) and SET, scope=(1,))
union = primitive("union", r"%1 \cup %2", _sets)
intersection = primitive("intersection", r"%1 \cap %2", _sets)
difference = primitive("difference", r"%1 \setminus %2", _sets)
REALS = interval(-INFINITY, INFINITY, 0, 0)


@operator(r"#1 \in #2", lambda x, within: real(x) and _sets(within) and PROPOSITION)
def member(x: Term, within: Term) -> Term:
    match within.op, within.args:
        case "interval", (low, high, has_low, has_high):
            above = TRUE if low == -INFINITY else (le if has_low == Number(1) else lt)(low, x)
            return all_of(above, TRUE if high == INFINITY else (le if has_high == Number(1) else lt)(x, high))
        case "finite_set", elements:
            return any_of(*(eq(x, element) for element in elements))
        case "set_where", (variable, test):
            return substitute(test, {variable: x})
        case "union", (a, b):
            return or_(member(x, a), member(x, b))
        case "intersection", (a, b):
            return and_(member(x, a), member(x, b))
        case "difference", (a, b):
            return and_(member(x, a), not_(member(x, b)))
        case "defined", (body, *_):
            return member(x, body)
    expect(within, within == INTEGERS, "its members are not known", "Write the set out.")
    return eq(x, floor(x))


# These only display declarations: `x, y`, 𝒳 × 𝒴, ℝⁿ and `v ∈ ℝⁿ`.
series = primitive("series", "#*", lambda *_: TUPLE)
cartesian = primitive(
    "cartesian", lambda *sets: r" \times ".join(f"#{i + 1}" for i in range(len(sets))), lambda *_: SET
)
real_space = primitive(
    "real_space", lambda *n: r"\mathbb{R}^{#1}" if len(n) == 1 else r"\mathbb{R}^{#1 \times #2}", lambda *_: SET
)
belongs = primitive("belongs", r"#1 \in #2", lambda *_: PROPOSITION)
# And this one only displays what `compare` was asked, where = would not do: sets, relations, objects of two kinds.
same_as = primitive("same_as", r"%1 \equiv %2", lambda *_: PROPOSITION)
