"""The search attacks the library's theorems of calculus. `tests/calculus/schemas.toml` gives them damaged formulas."""

import pytest
from refuting import doubt_about, fault_in

from verify.language.claims import Claim
from verify.language.terms import Symbol, substitute
from verify.library.schemas import SCHEMAS
from verify.operators import conditions, expand
from verify.operators.arithmetic import abs_
from verify.operators.functions import function_of

# A sample of points cannot tell that a given holds at all of them, and floats take a limit only roughly. So what fails
# only in floats does not count for these.
SAMPLED = ("termwise", "no_minimum", "telescoping_infinite", "as_limit", "_at_most", "_at_least", "diverges")


def stated(name):
    """The schema, with what its last given leaves in the place of v."""
    claim, v = SCHEMAS[name].claim, Symbol("v")
    assert not claim.presumed
    if claim.hypotheses[-1].args[1] != v:
        return claim
    *givens, last = claim.hypotheses
    claim = Claim(substitute(claim.statement, {v: last.args[0]}), (*givens, *conditions(last.args[0])))
    if "diverges" not in name:
        return claim
    # None of the search's own functions has a pole or a tail that is heavy enough.
    x, *_, body = claim.statement.args[0].args
    formula = function_of(x, 1 / abs_(x - Symbol("p")) if name.endswith("end") else 1 / (1 + abs_(x)))
    statement, *givens = (expand(substitute(part, {body.args[0]: formula})) for part in claim.parts)
    return Claim(statement, tuple(givens))


@pytest.mark.slow
@pytest.mark.parametrize("name", SCHEMAS)
def test_a_schema_is_defined_and_true_wherever_the_search_looks(name):
    is_sampled = any(word in name for word in SAMPLED)
    assert (fault_in if is_sampled else doubt_about)(stated(name)) is None


@pytest.mark.parametrize(("name", "given"), [("split_sum", 1), ("shifted_sum", 0), ("rises_weakly_above_point", 4)])
def test_a_missing_given_would_be_found(name, given):
    statement, *givens = stated(name).parts
    assert doubt_about(stated(name)) is None
    assert doubt_about(Claim(statement, (*givens[:given], *givens[given + 1 :])))
