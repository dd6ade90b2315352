"""Scores the labelled statements and answer pairs through `verify.check` and `verify.compare`, with default settings.

Usage: python tests/benchmarks/cases.py [FILE ...]. With no file, it scores every .jsonl file in tests/cases/.
It lists each case that is not decided as labelled, and exits with 1 if a verdict contradicts a label.
"""

import json
import statistics
import sys
import time
from collections import Counter
from pathlib import Path

import verify

CASES = Path(__file__).parents[1] / "cases"


def outcome(case):
    """The label, the status, and whether that is "right", "wrong" or "open"."""
    label = case["truth"] if "statement" in case else case["equal"]
    try:
        if "statement" in case:
            status = verify.check(case["statement"], case["given"]).status
        else:
            status = verify.compare(case["answer"], case["reference"], case["given"]).status
    except verify.InputError:
        return label, "refused", "open"
    # A true statement that is only tested is still open; an answer that is tested is accepted.
    if status == "undecided" or (status == "tested" and label and "statement" in case):
        return label, status, "open"
    return label, status, "right" if (status != "refuted") == label else "wrong"


def score(path):
    counts, seconds = Counter(), []
    for line in path.read_text("utf-8").splitlines():
        case, start = json.loads(line), time.perf_counter()
        label, status, result = outcome(case)
        seconds.append(time.perf_counter() - start)
        counts.update([label, (label, result), result])
        if result != "right":
            print(f"  {result}: {case['id']} is {status}", flush=True)
    true, false = (f"{counts[label, 'right']} of {counts[label]}" for label in (True, False))
    times = f"total {sum(seconds):.1f} s, median {statistics.median(seconds):.3f} s, worst {max(seconds):.1f} s"
    print(f"{path.name}: true {true}, false {false}, wrong {counts['wrong']}; {times}", flush=True)
    return counts["wrong"]


if __name__ == "__main__":
    sys.exit(bool(sum(map(score, map(Path, sys.argv[1:] or sorted(CASES.glob("*.jsonl")))))))
