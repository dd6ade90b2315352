"""A term with a value put in, against the term evaluated at that value."""

from functools import partial
from itertools import islice
from random import Random

import pytest
from field_statements import CASES
from generated_statements import generated
from substitutions import disagreement, in_the_kernel, trials

from verify.language.terms import Number, Symbol, rebuild, substitute
from verify.notation import read_claim, read_expression
from verify.operators import necessary_conditions


def stated():
    return (read_claim(case.true, case.given) for case in CASES)


@pytest.mark.parametrize("way", [substitute, in_the_kernel])
@pytest.mark.parametrize("claims", [stated, lambda: islice(generated(0), 100)], ids=["stated", "generated"])
def test_substitution_preserves_meaning(claims, way):
    rng = Random(0)
    chosen = [trial for claim in claims() for trial in trials(claim, rng, 3)]
    assert len(chosen) > 200
    assert list(filter(None, (disagreement(*trial, way) for trial in chosen))) == []


@pytest.mark.parametrize("term", [r"\mathbb{E}[X^{2k}]", r"\int_{-1}^1 x^k \, dx", r"\int_{-1}^1 |x|^a \, dx"])
def test_the_domain_of_a_power_under_an_integral_does_not_go_by_the_look_of_its_exponent(term):
    """Else a theorem could draw k ≥ 0 from a hypothesis that is true of k = -1."""
    claim = read_claim(rf"{term} \ge 0", [r"X \sim \mathcal{N}(0, 1)", "k: integer"])
    assert not any(disagreement(*trial) for trial in trials(claim, Random(0), 100))
    assert not necessary_conditions(claim.statement)


def capturing(term, values):
    return values.get(term) if term in values else rebuild(term, map(partial(capturing, values=values), term.args))


def test_a_capture_would_be_found():
    term = read_expression(r"\int_0^1 t x \, dt").statement
    assert "its value there" in disagreement(term, Symbol("x"), Symbol("t"), capturing)


def test_a_change_of_domain_would_be_found():
    def cancelling(_term, _values):
        return Number(1)

    assert "domain" in disagreement(read_expression("x / x").statement, Symbol("x"), Number(0), cancelling)
