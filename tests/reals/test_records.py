"""The kernel trusts each entry of a primitive function's record, so each is attacked; and one record is enough."""

import json
import subprocess
import sys
from dataclasses import replace
from fractions import Fraction
from pathlib import Path

import pytest
import sympy
from refuting import doubt_about

from verify.backends.symbolic import to_sympy
from verify.kernel.facts import lemmas_for
from verify.language.claims import Claim
from verify.language.sorts import INTEGER
from verify.language.terms import OPERATORS, Interval, Number, Symbol, Symmetry, apply
from verify.operators import conditions
from verify.operators.elementary import exp, gamma, log
from verify.operators.logic import all_of, eq, lt

x, y, n = Symbol("x"), Symbol("y"), Symbol("n", INTEGER)
FUNCTIONS = [record for record in OPERATORS.values() if record.interval]
each_function = pytest.mark.parametrize("record", FUNCTIONS, ids=lambda record: record.name)


def laws(record):
    """What the record says, as claims that must be defined and true."""

    def f(u):
        return apply(record.name, u)

    def where_defined(statement, *terms):
        return Claim(statement, tuple(condition for term in terms for condition in conditions(term)))

    inside = tuple(record.interval.holds(x))
    yield Claim(all_of(eq(f(x), f(x)), *record.range.holds(f(x))), inside)
    if record.facts:
        yield from (Claim(fact, tuple(record.interval.holds(u))) for u in (x, n) for fact in record.facts(f(u), u))
    if record.monotone:
        yield where_defined(all_of(lt(0, record.monotone * (f(y) - f(x))), *inside), f(x), f(y)).assuming(lt(x, y))
    if record.symmetry:
        yield where_defined(eq(f(-x), record.symmetry.sign * f(x) + record.symmetry.shift), f(x))
    if record.recurrence:
        a, b = record.recurrence(x)
        yield where_defined(eq((f(x + 1) - b) / a, f(x)), f(x))
    if record.duplication:
        yield where_defined(eq(f(2 * x), record.duplication(x)), f(2 * x))


@each_function
def test_the_search_finds_nothing_against_a_record(record):
    assert [doubt for claim in laws(record) if (doubt := doubt_about(claim))] == []


@pytest.mark.parametrize(
    ("name", "fault"),
    [
        ("erfc", {"range": Interval(0, 1)}),
        ("gamma", {"monotone": 1}),
        ("cos", {"symmetry": Symmetry(-1)}),
        ("digamma", {"recurrence": lambda u: (Number(1), 1 / (u + 1))}),
        ("exp", {"facts": lambda y, u: [lt(1 + u, y)]}),
    ],
)
def test_the_search_would_find_a_faulty_record(name, fault):
    assert any(doubt_about(claim) for claim in laws(replace(OPERATORS[name], **fault)))


@pytest.mark.parametrize("atoms", [[log(gamma(x))], [x**y], [x**-100], [apply("floor", x)], [exp(x), log(y)]], ids=str)
def test_the_search_finds_nothing_against_the_other_facts_that_z3_is_told(atoms):
    domain = tuple(condition for atom in atoms for condition in conditions(atom))
    assert [doubt for fact in lemmas_for(atoms) if (doubt := doubt_about(Claim(fact, domain)))] == []


@each_function
def test_sympy_agrees_with_the_values_the_slope_and_the_behaviour_at_infinity(record):
    """Our own back ends read these entries, so they cannot be the judge."""
    f = getattr(sympy, record.sympy)

    def number(term):
        return to_sympy(term).evalf(40)

    for point, value in record.values.items():
        assert abs(f(to_sympy(point)).evalf(40) - number(value)) < 1e-30
    for sign, value in record.at_infinity.items():
        assert f(sign * sympy.oo) == to_sympy(value)
    if record.slope:
        slope = f(to_sympy(x)).diff().subs(to_sympy(x), sympy.Rational(2, 5))
        assert abs(slope.evalf(40) - number(record.slope(Number(Fraction(2, 5))))) < 1e-30
    for far in (Fraction(41, 2), Fraction(401, 2)) if record.asymptotic else ():
        factor, series, error = map(number, record.asymptotic(Number(far)))
        assert abs(f(to_sympy(Number(far))).evalf(40) / factor - series) <= 10 * error + 1e-30


def test_one_record_is_enough_to_prove_and_refute_statements_about_a_new_function():
    f = r"\operatorname{erfi}"
    cases = [
        ("proved", f"{f}(x) > 0", "x > 0"),
        ("proved", f"{f}(x) < {f}(x + 1)"),
        ("proved", f"{f}(x - y) + {f}(y - x) = 0"),
        ("proved", rf"{f}(x) \ge 2x/\sqrt{{\pi}}", r"x \ge 0"),
        ("proved", f"{f}(1) > 1.65"),
        ("proved", f"{f}(x) < 1.66 x + 0.01", "0 < x < 1"),
        ("proved", rf"\frac{{d}}{{dx}} {f}(x^2) = 4 x e^{{x^4}}/\sqrt{{\pi}}"),
        ("proved", rf"\lim_{{x \to 0}} {f}(x)/x = 2/\sqrt{{\pi}}"),
        ("proved", rf"\lim_{{x \to \infty}} x e^{{-x^2}} {f}(x) = 1/\sqrt{{\pi}}"),
        ("proved", rf"\int_0^1 e^{{t^2}} dt = \sqrt{{\pi}} {f}(1)/2"),
        ("refuted", f"{f}(x) > 0"),
        ("refuted", rf"{f}(x) \le 2x", r"x \ge 0"),
        ("refuted", f"{f}(1) > 1.651"),
    ]
    statements = json.dumps([case[1:] for case in cases])
    script = Path(__file__).with_name("new_primitive.py")
    printed = subprocess.run([sys.executable, script, statements], capture_output=True, text=True, check=True).stdout
    assert list(zip(json.loads(printed), cases, strict=True)) == [(case[0], case) for case in cases]
