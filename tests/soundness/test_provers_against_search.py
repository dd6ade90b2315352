"""A quick, seeded share of the comparison that tests/benchmarks/soundness.py runs at length."""

from itertools import islice

import pytest
from cross_examination import cross_examine
from generated_statements import generated, perturbed


@pytest.mark.parametrize(("statements", "count", "seconds"), [(perturbed, 60, 0.4), (generated, 200, 0.1)])
def test_nothing_that_the_search_refutes_is_proved(statements, count, seconds):
    counts, faults = cross_examine(islice(statements(0), count), seconds)
    assert [fault for fault in faults if fault.endswith("conflict")] == []
    assert counts["proved"] and counts["refuted"]
