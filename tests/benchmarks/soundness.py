"""Runs the provers and the search separately on many statements, and prints each conflict or crash.

Usage: python tests/benchmarks/soundness.py generated|perturbed COUNT [SEED [JOBS]]
"""

import sys
from collections import Counter
from itertools import islice
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "support"))

import generated_statements
from cross_examination import cross_examine

SECONDS = {"generated": 0.045, "perturbed": 0.6}  # for the provers; the search has half
BATCH = 1000


def main(kind, count, seed="1", jobs="2"):
    statements, totals = getattr(generated_statements, kind)(int(seed)), Counter()
    while totals.total() < int(count):
        batch = islice(statements, min(BATCH, int(count) - totals.total()))
        counts, faults = cross_examine(batch, SECONDS[kind], kind == "perturbed", int(jobs))
        totals += counts
        print(*faults, f"{totals.total()} statements: {dict(totals)}", sep="\n", flush=True)
    return bool(totals["conflict"] or totals["crashed"])


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
