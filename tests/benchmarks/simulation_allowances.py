"""How much of each finite-size allowance the true bias uses, and how often a true prediction is rejected."""

import numpy as np

from verify import simulate

STRENGTHS = [0, 0.3, 0.6, 0.8, 0.9, 1, 1.1, 1.25, 1.5, 2, 3, 10]
SWEEPS = [
    ("spiked", {"n": [2, 10, 50, 800, 20_000], "lam": STRENGTHS, "samples": 2000}),
    ("logdet", {"n": [2, 10, 51, 400], "lam": [1e-6, 0.01, 1, 100], "gamma": [0.1, 0.7, 1, 3], "samples": 2000}),
    ("overlap", {"n": [3, 20, 200], "lam": STRENGTHS, "beta": [0, 0.1, 0.5, 0.9, 1, 2, 30], "samples": 200}),
    ("lasso", {"d": [20, 80], "lam": [0, 0.02, 0.1, 0.5, 2, 5], "delta": [0.2, 0.64, 3], "samples": 400}),
    ("lasso", {"d": 80, "lam": [0.01, 0.3], "sigma2": [0, 1e-3, 10], "eps": [0, 0.01, 0.15, 0.5], "samples": 400}),
    ("lasso_law", {"d": [50, 200], "lam": 0.7, "t": [-1, -0.3, 0, 0.1], "samples": 400}),
]
LAWS = {
    "normal": (lambda rng, size, point: rng.standard_normal(size), 0),
    "exponential": (lambda rng, size, point: rng.standard_exponential(size), 1),
    "χ² with one degree": (lambda rng, size, point: rng.chisquare(1, size), 1),
}


def allowances():
    """The bias is counted only beyond three standard errors, so that noise is not mistaken for it."""
    for name, options in SWEEPS:
        for quantity, finding in simulate(name, **options).findings.items():
            shares = [
                ((abs(c.mean - c.theory) - 3 * c.std / np.sqrt(options["samples"])) / c.allowance, c.point)
                for c in finding.comparisons
                if c.allowance
            ]
            share, point = max(shares, key=lambda pair: pair[0])
            print(f"{name} {quantity}: bias at most {share:.2f} of the allowance, at {point}; {finding.status}")


def false_alarms():
    for law, (sampler, mean) in LAWS.items():
        for samples in (10, 30, 100):
            runs = (simulate(sampler, theory=mean, samples=samples, seed=seed, point=range(5)) for seed in range(2000))
            alarms = sum(run.status == "inconsistent" for run in runs)
            print(f"{law}, {samples} samples, 5 points: {alarms / 2000:.4f} against the stated 0.01")
    for name, options in (("spiked", {}), ("logdet", {}), ("lasso", {"d": [200, 800], "lam": [0.5, 1, 3]})):
        statuses = [simulate(name, seed=seed, **options).status for seed in range(200)]
        print(f"{name}, 200 seeds:", {str(status): statuses.count(status) for status in set(statuses)})


def main():
    allowances()
    false_alarms()


if __name__ == "__main__":
    main()
