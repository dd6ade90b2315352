"""The search attacks every axiom of the library, and the kernel replays every lemma."""

from graphlib import TopologicalSorter

import numpy as np
import pytest
from real_certificates import of_lemma, with_marks
from refuting import doubt_about

from verify.backends.floats import Floats
from verify.kernel.theorem import check
from verify.language.sorts import INTEGER, Law, Matrix
from verify.language.terms import Symbol, walk
from verify.library import ENTRIES
from verify.library.entries import CERTIFICATES
from verify.notation import read_claim
from verify.operators import expand
from verify.provers.library import used_by

AXIOMS = [name for name, entry in ENTRIES.items() if entry.is_axiom]
OF_NORMAL_VECTORS = (
    "differential_entropy_of_normal_vector",
    "normal_vector_entry",
    "normal_exp_square_mean",
    "normal_exp_form_mean",
    "normal_centred",
    "normal_as_tilt",
    "exists_normal_vector",
    "normal_rotation",
    "normal_sum",
    "normal_sum_of_matrix",
)
LEMMAS = [name for name, entry in ENTRIES.items() if not entry.is_axiom]


@pytest.mark.parametrize("name", with_marks(AXIOMS, one_in=20))
def test_an_axiom_is_defined_and_true_wherever_the_search_looks(name):
    claim = ENTRIES[name].claim
    assert not claim.presumed  # the formula says all that it needs
    quantified = (part.args[0] for whole in claim.parts for part in walk(whole) if part.op in ("forall", "exists"))
    if any(isinstance(variable.sort, Matrix) for variable in quantified):
        pytest.skip("the search cannot range over vectors; tests/matrices tries the eigenvectors")
    if any(isinstance(x.sort, Law) for x in claim.symbols):
        pytest.skip("the search cannot range over named laws; tests/general/test_laws.py tries instances")
    if name in OF_NORMAL_VECTORS:
        pytest.skip("the search cannot evaluate this for a general covariance")
    if name == "central_limit":
        pytest.skip("no model has an endless independent sample")
    if name == "intermediate_value":
        pytest.skip("the search cannot hit a root exactly")
    assert doubt_about(claim) is None


def test_the_mean_of_the_exponential_of_an_indefinite_form_agrees_with_quadrature():
    formula = ENTRIES["normal_exp_form_mean"].claim.statement.args[1]
    form, s = np.array([[1.0, 0.7], [0.7, -2.0]]), 0.1
    nodes, weights = np.polynomial.hermite_e.hermegauss(60)
    points = np.stack(np.meshgrid(nodes, nodes), -1)
    expected = (np.outer(weights, weights) * np.exp(s * (points @ form * points).sum(-1))).sum() / (2 * np.pi)
    values = {x: np.atleast_2d({"A": form, "s": s, "n": 2.0}[x.name])[None] for x in formula.free}
    assert Floats(values, {Symbol("n", INTEGER): 2}).plain(expand(formula)).item() == pytest.approx(expected)


def test_the_mean_of_the_exponential_of_a_squared_length_agrees_with_quadrature():
    mean, formula = ENTRIES["normal_exp_square_mean"].claim.statement.args
    covariance, s = np.array([[1.0, 0.3], [0.3, 0.5]]), 0.1
    nodes, weights = np.polynomial.hermite_e.hermegauss(60)
    points = np.stack(np.meshgrid(nodes, nodes), -1) @ np.linalg.cholesky(covariance).T
    expected = (np.outer(weights, weights) * np.exp(s * (points**2).sum(-1))).sum() / (2 * np.pi)
    values = {x: np.atleast_2d({"S": covariance, "s": s, "n": 2.0}[x.name])[None] for x in formula.free}
    assert mean.op == "average"
    assert Floats(values, {Symbol("n", INTEGER): 2}).plain(expand(formula)).item() == pytest.approx(expected)


@pytest.mark.parametrize(
    ("statement", "given"),
    [
        (r"H(X) < \log |\mathcal{X}|", ["X: random variable"]),
        (r"\mathrm{Tr}(A B) \ge 0", [r"A, B \in \mathbb{R}^{n \times n}", r"A \succeq 0", r"B = B^\top"]),
        (r"\log x \le x - 1", [r"x \ge 0"]),
        (r"\int_0^\infty e^{-a t^2} \, dt = \sqrt{\pi / a}", ["a > 0"]),
    ],
)
def test_a_false_axiom_would_be_found(statement, given):
    assert doubt_about(read_claim(statement, given))


@pytest.mark.parametrize("name", with_marks(LEMMAS, one_in=25))
def test_a_lemma_follows_from_the_axioms_that_it_records(name):
    theorem = check(*of_lemma(ENTRIES[name]))
    assert {(axiom.name, axiom.statement) for axiom in theorem.axioms} == set(ENTRIES[name].rests_on or ())
    assert ENTRIES[name].rests_on is not None


def test_no_lemma_rests_on_itself():
    assert any(used_by(ENTRIES[name]) for name in LEMMAS)
    TopologicalSorter({name: used_by(ENTRIES[name]) for name in LEMMAS}).prepare()  # raises CycleError


def test_every_stored_certificate_is_a_lemmas():
    assert {path.stem for path in CERTIFICATES.glob("*.json")} == set(LEMMAS)
