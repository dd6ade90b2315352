"""`verify.compare` beside Math-Verify, on the labelled pairs and from a cold start.

Usage: python tests/benchmarks/compare.py PYTHON, where PYTHON is an interpreter that has math-verify installed.
Each side runs in a fresh process; the total leaves out only the first import, which the cold figure has.
"""

import json
import subprocess
import sys
import time
from pathlib import Path

CASES = Path(__file__).parents[1] / "cases"

OURS = """
import verify
def equal(case):
    return verify.compare(case["answer"], case["reference"], case["given"]).status in ("proved", "tested")
"""
PEER = """
from math_verify import parse, verify
def equal(case):
    return verify(parse(f"${case['reference'].strip('$')}$"), parse(f"${case['answer'].strip('$.')}$"))
"""
LOOP = """
import json, sys, time
cases = json.load(sys.stdin)
equal({"answer": "x + x", "reference": "2x", "given": []})
start = time.perf_counter()
right = sum(equal(case) == case["equal"] for case in cases)
print(json.dumps([time.perf_counter() - start, right]))
"""


def run(python, setup, cases):
    done = subprocess.run(
        [python, "-c", setup + LOOP], input=json.dumps(cases), capture_output=True, text=True, check=True
    )
    return json.loads(done.stdout)


def fastest(command):
    times = []
    for _ in range(5):
        start = time.perf_counter()
        subprocess.run(command, input="[]", capture_output=True, text=True, check=True)
        times.append(time.perf_counter() - start)
    return min(times)


def main():
    peer = sys.argv[1]
    files = {
        name: [json.loads(line) for line in (CASES / f"{name}.jsonl").read_text("utf-8").splitlines()]
        for name in ("answers", "pitfalls")
    }
    for name, cases in {"answers": files["answers"], "with pitfalls": files["answers"] + files["pitfalls"]}.items():
        (ours, right), (theirs, peer_right) = run(sys.executable, OURS, cases), run(peer, PEER, cases)
        times = f"{ours:.2f} s ({right}/{len(cases)} right) against {theirs:.2f} s ({peer_right} right)"
        print(f"{name}: {times}: {theirs / ours:.1f}x")
    ours = fastest([str(Path(sys.executable).with_name("verify")), "compare", "x + x", "2x"])
    theirs = fastest([peer, "-c", PEER + LOOP])
    print(f"cold: {ours:.2f} s against {theirs:.2f} s: {theirs / ours:.1f}x")


if __name__ == "__main__":
    main()
