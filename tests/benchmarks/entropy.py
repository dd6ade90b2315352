"""`verify.check` beside PSITIP, on Han's inequality and on Markov chains, with shuffled labels.

Usage: python tests/benchmarks/entropy.py PYTHON [SECONDS], where PYTHON is an interpreter that has psitip installed.
Each side runs in a fresh process, warmed on a small case. The figures are seconds on the clock from the statement to
the answer; ours include the reading, the search and the kernel's replay. PSITIP has its default solver, and is stopped
after SECONDS of CPU (default 60).

PSITIP needs only some of its requirements here:
    pip install --no-deps psitip && pip install numpy scipy matplotlib pulp pyomo ortools lark-parser
"""

import json
import random
import subprocess
import sys

OURS = r"""
import verify

def proves(kind, order):
    x = [f"X_{{{i}}}" for i in order]
    given, n = [", ".join(sorted(x)) + ": random variable"], len(x)
    if kind == "han":
        statement = f"{n - 1} H({','.join(x)}) <= " + " + ".join(f"H({','.join(x[:i] + x[i + 1:])})" for i in range(n))
    else:
        given.append(r" \to ".join(x))
        statement = f"I({x[0]}; {x[-1]}) <= I({x[n // 2 - 1]}; {x[n // 2]})"
    return verify.check(statement, given).status == "proved"
"""
PEER = r"""
from psitip import H, I, markov, rv

def proves(kind, order):
    x, n = [rv(f"X{i}") for i in order], len(order)
    if kind == "han":
        return bool((n - 1) * H(sum(x)) <= sum(H(sum(x[:i] + x[i + 1:])) for i in range(n)))
    return bool(markov(*x) >> (I(x[0] & x[-1]) <= I(x[n // 2 - 1] & x[n // 2])))
"""
RUN = """
import json, resource, sys, time
kind, order, limit = json.load(sys.stdin)
assert proves(kind, [2, 0, 3, 1])
resource.setrlimit(resource.RLIMIT_CPU, (int(time.process_time()) + limit + 1,) * 2)
start = time.perf_counter()
assert proves(kind, order)
print(time.perf_counter() - start)
"""


def seconds(python: str, prover: str, kind: str, order: list[int], limit: int) -> float | None:
    """None if it is stopped at the limit."""
    case = json.dumps([kind, order, limit])
    done = subprocess.run([python, "-c", prover + RUN], input=case, stdout=subprocess.PIPE, text=True)
    if done.returncode < 0:
        return None
    done.check_returncode()
    return float(done.stdout.split()[-1])


def main() -> None:
    if len(sys.argv) not in (2, 3):
        sys.exit(__doc__)
    limit, shuffler = int(sys.argv[2]) if sys.argv[2:] else 60, random.Random(0)
    print(f"{'case':12}{'verify':>10}{'PSITIP':>10}{'ratio':>10}")
    for kind in ("han", "markov"):
        for size in (10, 12):
            order = shuffler.sample(range(1, size + 1), size)
            ours = seconds(sys.executable, OURS, kind, order, limit)
            if ours is None:
                sys.exit(f"verify did not prove {kind} in {size} variables within the limit")
            theirs = seconds(sys.argv[1], PEER, kind, order, limit)
            over, theirs = "> " * (theirs is None), theirs or limit
            peer, ratio = f"{over}{theirs:.2f}", f"{over}{theirs / ours:.0f}"
            print(f"{kind:8}{size:<4}{ours:10.3f}{peer:>10}{ratio:>10}", flush=True)


if __name__ == "__main__":
    main()
