"""The library's formulas as they were read, so that a search through them need not take seconds to read them again.

They only lead the search to an entry. The kernel reads the entry that is used from its formula.
`python -m verify.provers.readings` stores them.
"""

import json
from functools import cache

from verify.language.claims import Claim
from verify.library import ELEMENTARY, GENERAL, Entry
from verify.library.entries import CERTIFICATES
from verify.provers import storage

READINGS = CERTIFICATES.with_name("readings.json")


@cache
def stored_readings() -> dict[str, Claim]:
    return dict(storage.decoded(json.loads(READINGS.read_text("utf-8"))))


def reading_of(entry: Entry) -> Claim:
    return stored_readings().get(entry.formula) or entry.claim


def store_readings() -> None:
    rows = storage.encoded(tuple((entry.formula, entry.claim) for entry in (*ELEMENTARY, *GENERAL)))
    READINGS.write_text(json.dumps(rows, ensure_ascii=False, separators=(",", ":")) + "\n", "utf-8")


if __name__ == "__main__":
    store_readings()
