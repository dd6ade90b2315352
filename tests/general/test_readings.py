import pytest

from verify.library import ELEMENTARY, GENERAL
from verify.provers.readings import stored_readings

ADVICE = "run python -m verify.provers.readings"


def test_each_formula_of_the_library_has_a_stored_reading():
    assert set(stored_readings()) == {entry.formula for entry in (*ELEMENTARY, *GENERAL)}, ADVICE


@pytest.mark.slow
def test_the_stored_readings_are_the_reader_s():
    stale = [
        entry.name for entry in (*ELEMENTARY, *GENERAL) if stored_readings()[entry.formula].parts != entry.claim.parts
    ]
    assert not stale, ADVICE
