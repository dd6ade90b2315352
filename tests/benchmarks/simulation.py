"""The samplers beside dense simulation, on one thread and counting the drawing of the data; then memory and workers.

Needs scikit-learn, celer and skglm. Our side is the whole of `simulate`, with its predictions and its tests.
"""

import json
import subprocess
import sys
import time
import warnings
from functools import partial

import numpy as np
from scipy.sparse.linalg import eigsh
from threadpoolctl import threadpool_limits

from verify import simulate
from verify.simulation.samplers.lasso import GAP_TOLERANCE, duality_gap  # only to stop the peers where we stop

SIZES = (50, 200, 800)
TENTHS = [k / 10 for k in range(31)]
RNG = np.random.default_rng(0)
OURS = """
import json, sys, time, threadpoolctl, verify
name, options = json.loads(sys.argv[1])
verify.simulate(name, lam=0.55, **({"d": 20, "delta": 0.5} if name == "lasso" else {"n": 10}))  # loads the libraries
with threadpoolctl.threadpool_limits(1):
    start = time.process_time()
    verify.simulate(name, **options)
    print(time.process_time() - start)
"""


def timed(work, clock=time.process_time):
    start = clock()
    result = work()
    return clock() - start, result


def ours(name, **options):
    """The median of three runs, each in a process of its own so that none finds its predictions already computed."""
    runs = ([sys.executable, "-c", OURS, json.dumps([name, options | {"seed": seed}])] for seed in range(3))
    return np.median([float(subprocess.check_output(run)) for run in runs])


def report(task, our_seconds, peers):
    listed = ", ".join(f"{name} {seconds:.2f} s" for name, seconds in peers.items())
    print(f"{task}: {our_seconds:.3f} s against {listed}: {min(peers.values()) / our_seconds:.1f}x", flush=True)


def dense_spiked():
    for n in SIZES:
        for lam in TENTHS * 20:
            noise = RNG.standard_normal((n, n))
            matrix = noise + noise.T
            matrix[0, 0] += lam * np.sqrt(2 * n)
            eigsh(matrix, k=1, which="LA")


def dense_logdet(samples):
    for _ in range(samples):
        x = RNG.standard_normal((800, 800))
        np.log(np.linalg.eigvalsh(x @ x.T)[:, None] / 800 + TENTHS[1:]).mean(axis=0)


def lasso_instance(d):
    n = round(0.64 * d)
    matrix = RNG.normal(scale=n**-0.5, size=(d, n)).T  # in the column order that the peers want
    signal = RNG.choice([-1.0, 0.0, 1.0], d, p=[0.064, 0.872, 0.064])
    return matrix, matrix @ signal + RNG.normal(scale=0.2**0.5, size=n)


def peer_seconds(name, solver, matrix, y, lam):
    """Two peers stop on our gap. skglm stops on its gradient, so it is timed at the first tolerance that reaches it."""
    if name != "skglm":
        return timed(partial(solver(lam / len(y), tol=GAP_TOLERANCE).fit, matrix, y))[0]
    for exponent in range(7, 16):
        seconds, fit = timed(partial(solver(lam / len(y), tol=10.0**-exponent).fit, matrix, y))
        residual = y - matrix @ fit.coef_
        if duality_gap(fit.coef_, residual, residual @ matrix, lam) <= GAP_TOLERANCE * (y @ y):
            return seconds
    raise AssertionError("a peer did not reach the gap")


def lasso_peers():
    import celer
    import skglm
    from sklearn.linear_model import Lasso

    peers = {
        "scikit-learn": partial(Lasso, fit_intercept=False, copy_X=False, max_iter=10**5),
        "celer": partial(celer.Lasso, fit_intercept=False),
        "skglm": partial(skglm.Lasso, fit_intercept=False),
    }
    for name, solver in peers.items():
        peer_seconds(name, solver, *lasso_instance(50), 1.0)  # skglm compiles on first use
    return peers


def dense_lasso(peers, sizes, samples):
    totals = dict.fromkeys(peers, 0.0)
    for d in sizes:
        for lam in TENTHS[1:] * samples:
            drawing, instance = timed(partial(lasso_instance, d))
            for name, solver in peers.items():
                totals[name] += drawing + peer_seconds(name, solver, *instance, lam)
    return totals


def speeds():
    report("spiked, homework sweep", ours("spiked"), {"ARPACK": timed(dense_spiked)[0]})
    per_sample = timed(partial(dense_logdet, 20))[0] / 20
    for samples in (20, 200):
        seconds = ours("logdet", n=800, samples=samples)
        report(f"logdet, n = 800, {samples} samples", seconds, {"one eigh shared by all 30 λ": samples * per_sample})
    peers = lasso_peers()
    report("LASSO, homework sweep", ours("lasso", lam=TENTHS[1:]), dense_lasso(peers, SIZES, 10))
    seconds = ours("lasso", d=4000, lam=TENTHS[1:], samples=10) / 10
    report("LASSO, d = 4000, one sample at each λ", seconds, dense_lasso(peers, [4000], 1))


def memory():
    # The peak that getrusage reports would be inherited from this process.
    peak = "print(next(line.split()[1] for line in open('/proc/self/status') if line.startswith('VmHWM')))"
    for call in ('"spiked", n=10**6, lam=2', '"lasso", d=10**6, lam=1'):
        script = f"from verify import simulate; simulate({call}, samples=1); {peak}"
        seconds, output = timed(partial(subprocess.check_output, [sys.executable, "-c", script]), time.perf_counter)
        print(f"{call}: {int(output) / 1024:.0f} MB, {seconds:.1f} s with the imports", flush=True)


def workers():
    long_sweep = partial(simulate, "lasso", d=4000, lam=TENTHS[1:], samples=120)
    (one, alone), (two, shared) = (timed(partial(long_sweep, jobs=jobs), time.perf_counter) for jobs in (1, 2))
    assert alone.rows == shared.rows
    print(f"one worker {one:.1f} s, two {two:.1f} s with their start: {one / two:.2f}x")


def main():
    warnings.simplefilter("ignore")
    with threadpool_limits(1):
        for part in (workers, memory, speeds):
            if part.__name__ in sys.argv or len(sys.argv) == 1:
                part()


if __name__ == "__main__":
    main()
