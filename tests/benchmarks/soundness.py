"""The attacks of tests/soundness at length. Prints each fault that it finds.

Usage: python tests/benchmarks/soundness.py KIND COUNT [SEED [JOBS]]

generated, perturbed   the provers and the search, each run by itself on COUNT statements
certificates           every goal of every certificate is searched, and each step is damaged COUNT times
axioms                 every stage of the search is run on each axiom of the library, with COUNT seeds
substitution           every value is put into the sides of the stated claims, and of COUNT generated ones
"""

import sys
from collections import Counter
from functools import partial
from itertools import islice
from pathlib import Path
from random import Random

sys.path.insert(0, str(Path(__file__).parents[1] / "support"))

import generated_statements
from cross_examination import cross_examine
from field_statements import CASES
from real_certificates import certified, false_goals, of_lemma, steps_of, unsound_steps
from refuting import doubt_about
from substitutions import disagreement, in_the_kernel, trials

from verify.language.terms import substitute
from verify.library import ENTRIES
from verify.notation import read_claim
from verify.search import Depth

SECONDS = {"generated": 0.045, "perturbed": 0.6}  # for the provers; the search has half
BATCH = 1000


def statements(kind, count, seed, jobs):
    stream, totals = getattr(generated_statements, kind)(seed), Counter()
    while totals.total() < count:
        batch = islice(stream, min(BATCH, count - totals.total()))
        counts, faults = cross_examine(batch, SECONDS[kind], kind == "perturbed", jobs)
        totals += counts
        yield from faults
        print(f"{totals.total()} statements: {dict(totals)}", flush=True)


def certificates(count, seed, _jobs):
    rng, total = Random(seed), 0
    lemmas = [of_lemma(entry) for entry in ENTRIES.values() if not entry.is_axiom]
    for pair in filter(None, [*lemmas, *map(certified, CASES)]):
        steps = steps_of(*pair)
        total += len(steps)
        yield from false_goals(steps, seed=seed)
        yield from unsound_steps(steps, count, rng)
    print(f"{total} steps")


def axioms(count, seed, _jobs):
    for entry in ENTRIES.values():
        for turn in range(count if entry.is_axiom else 0):
            yield doubt_about(entry.claim, Depth.COVER_AND_GO_ON, seed + turn)


def substitution(count, seed, _jobs):
    stated = [read_claim(case.true, case.given) for case in CASES]
    for claim in (*stated, *islice(generated_statements.generated(seed), count)):
        for trial in trials(claim, Random(seed), sys.maxsize):
            yield from (disagreement(*trial, way) for way in (substitute, in_the_kernel))


ATTACKS = {kind: partial(statements, kind) for kind in SECONDS}
ATTACKS |= {attack.__name__: attack for attack in (certificates, axioms, substitution)}


def main(kind, count, seed="1", jobs="2"):
    found = False
    for fault in filter(None, ATTACKS[kind](int(count), int(seed), int(jobs))):
        print(fault, flush=True)
        found = True
    return found


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
