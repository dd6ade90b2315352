r"""The LASSO

We observe $y = A x_0 + w$. The matrix $A$ is $n \times d$, with independent $\mathcal{N}(0, 1/n)$ entries and
$n / d \to \delta$; the noise $w$ has variance $\sigma^2$; and the entries of $x_0$ are independent copies of $X_0$. In
the limit, a coordinate of the LASSO estimate behaves like $X_0$ seen in Gaussian noise and then shrunk by the soft
threshold $\eta$. Two equations fix the size of that noise and the threshold. Numbers refer to $\delta = 0.64$ and
$\sigma^2 = 0.2$, with $X_0$ equal to each of $\pm 1$ with probability $\varepsilon = 0.064$, and otherwise 0.
"""

from collections.abc import Iterator
from itertools import pairwise
from math import isclose

from verify import Prediction, computed, from_library, part, simulated, simulation, step, theorem

OBJECTIVE = [
    r"A \in \mathbb{R}^{n \times d}",
    r"y \in \mathbb{R}^n",
    r"\hat x \in \mathbb{R}^d",
    r"\lambda > 0",
    r"L(x) := \frac{1}{2} \|y - A x\|_2^2 + \lambda \|x\|_1",
    r"c := A^\top (y - A \hat x)",
]
ANY_POINT = [*OBJECTIVE, r"x \in \mathbb{R}^d"]
EACH_COORDINATE = r"\forall j \in \{1, \dots, d\} :"
SMALL = r"|c_j| \le \lambda"
CONDITIONS = rf"{EACH_COORDINATE} {SMALL} \land (\hat x_j \ne 0 \implies c_j = \lambda \, \mathrm{{sign}}(\hat x_j))"
MINIMISES = r"\forall x \in \mathbb{R}^d : L(\hat x) \le L(x)"
SOFT_THRESHOLD = r"\eta(x, \theta) := \mathrm{sign}(x) \max(|x| - \theta, 0)"

optimal_of_subgradient = theorem(
    r"L(x) \ge L(\hat x)",
    [*ANY_POINT, CONDITIONS],
    id="lasso.objective",
    known_as="Optimality conditions",
    says=r"A point $\hat x$ minimises the objective if the correlations $c$ of its residual are at most $\lambda$ in"
    r" size, and equal $\lambda \, \mathrm{sign}(\hat x_j)$ on its support.",
    steps=[
        (r"\|c\|_\infty \le \lambda", "Each correlation is small"),
        (r"\langle c, \hat x \rangle = \lambda \|\hat x\|_1", "Sum the condition over the support"),
        (r"\langle c, x \rangle \le \lambda \|x\|_1", "Hölder's inequality"),
        (
            r"\|y - A x\|_2^2 \ge \|y - A \hat x\|_2^2 - 2 \langle c, x - \hat x \rangle",
            r"Expand about $\hat x$, and drop the square $\|A (x - \hat x)\|^2$",
        ),
        (r"L(x) \ge L(\hat x)", "The loss can fall by no more than the penalty rises"),
    ],
    also=[
        part(
            rf"({MINIMISES}) \implies ({CONDITIONS})",
            OBJECTIVE,
            says="Conversely, every minimiser meets these conditions.",
        ),
        part(
            r"\frac{1}{2 n} \|y - A x\|_2^2 + \frac{\lambda}{n} \|x\|_1 = \frac{L(x)}{n}",
            ANY_POINT,
            says=r"A solver that divides the loss by $2 n$ must be given the penalty $\lambda / n$.",
        ),
    ],
    false_variants=[
        part(
            r"\frac{1}{2 n} \|y - A x\|_2^2 + \lambda \|x\|_1 = \frac{L(x)}{n}",
            ANY_POINT,
            says=r"Given $\lambda$ itself, it minimises another function.",
        ),
        part(
            r"L(x) \ge L(\hat x)", [*ANY_POINT, f"{EACH_COORDINATE} {SMALL}"], says="Small correlations are not enough."
        ),
    ],
    timeout=30,
)

SURVIVAL = r"k(m, \alpha) := \Phi(m - \alpha) + \Phi(-m - \alpha)"
UNIT_RISK = (
    r"r(m, \alpha) := (1 + \alpha^2) k(m, \alpha) + m^2 (1 - k(m, \alpha))"
    r" - (\alpha - m) \phi(\alpha + m) - (\alpha + m) \phi(\alpha - m)"
)
CLOSED_FORMS = [SURVIVAL, UNIT_RISK]
SCALAR = [r"Z \sim \mathcal{N}(0, 1)", r"\alpha, \tau > 0", SOFT_THRESHOLD, *CLOSED_FORMS]
SHRUNK = r"\eta(x + \tau Z, \alpha \tau)"

scalar_risk = theorem(
    rf"\mathbb{{E}}[({SHRUNK} - x)^2] = \tau^2 r(x / \tau, \alpha)",
    SCALAR,
    id="lasso.scalar_risk",
    known_as="The risk of soft thresholding",
    steps=[
        (
            r"= \tau^2 \left(\int_{-\infty}^{-\alpha - x / \tau} (z + \alpha)^2 \phi(z) dz"
            r" + \int_{-\alpha - x / \tau}^{\alpha - x / \tau} \frac{x^2}{\tau^2} \phi(z) dz"
            r" + \int_{\alpha - x / \tau}^\infty (z - \alpha)^2 \phi(z) dz\right)",
            "The threshold has three linear pieces",
        ),
        (r"= \tau^2 r(x / \tau, \alpha)", r"Integrate by parts, with $\phi'(z) = -z \phi(z)$"),
    ],
    also=[
        part(
            rf"\mathbb{{P}}({SHRUNK} \ne 0) = k(x / \tau, \alpha)",
            says=r"The chance of surviving the threshold is $k$.",
            steps=[
                (r"= \mathbb{P}(Z > \alpha - x / \tau) + \mathbb{P}(Z < -\alpha - x / \tau)", "The two tails"),
                (r"= k(x / \tau, \alpha)", "The normal law is symmetric"),
            ],
        ),
        part(
            r"\partial_u \eta(u, \theta) = \mathbf{1}\{|u| > \theta\}",
            [r"\theta > 0", r"|u| \ne \theta", SOFT_THRESHOLD],
            says="Away from its two corners, the slope of the threshold is an indicator.",
        ),
        part(
            r"\mathbb{E}[\mathbf{1}\{|x + \tau Z| > \alpha \tau\}] = k(x / \tau, \alpha)",
            says="So $k$ is also the mean of that slope.",
        ),
    ],
    false_variants=[
        part(rf"\mathbb{{P}}({SHRUNK} \ne 0) = \Phi(x / \tau - \alpha)", says="There are two tails."),
        part(
            r"\mathbb{E}[(\eta(x + \tau Z, \alpha) - x)^2] = \tau^2 r(x / \tau, \alpha)",
            says=r"The threshold is $\alpha \tau$, not $\alpha$.",
        ),
    ],
    timeout=30,
)

BAYATI_MONTANARI = "Bayati and Montanari"
RISK = r"R(\tau, \alpha) := \tau^2 (0.128 \, r(1 / \tau, \alpha) + 0.872 \, r(0, \alpha))"
SUPPORT = r"S(\tau, \alpha) := 0.128 \, k(1 / \tau, \alpha) + 0.872 \, k(0, \alpha)"
STATE_EVOLUTION = [*CLOSED_FORMS, RISK, SUPPORT]
AT_LAMBDA_ONE = [*STATE_EVOLUTION, r"\alpha_* := 1.945845809", r"\tau_* := 0.603046528"]
NOISE_LEVEL = [r"\alpha, s > 0", *CLOSED_FORMS]

SIGNAL = [
    r"X_0: real random variable",
    r"\mathbb{E}[X_0^2] \text{ is finite}",
    r"\sigma, \delta > 0",
    r"\phi(z) := e^{-z^2 / 2} / \sqrt{2 \pi}",
    *CLOSED_FORMS,
]
LEAST_THRESHOLD = r"r(0, a) = \delta \lor (a = 0 \land \delta \ge 1)"


def evolves(tau: str) -> str:
    return rf"{tau}^2 = \sigma^2 + \mathbb{{E}}[{tau}^2 r(X_0 / {tau}, \alpha)] / \delta"


fixed_point_unique = theorem(
    r"\exists \tau : 0 < \tau \land (0 < \tau \implies " + evolves(r"\tau") + ")",
    [*SIGNAL, r"\alpha > a \ge 0", LEAST_THRESHOLD],
    id="lasso.fixed_point",
    known_as="State evolution",
    says=r"Write $a$ for $\alpha_{\min}$. Above it, the equation"
    r" $\tau^2 = \sigma^2 + \mathbb{E}(\eta(X_0 + \tau Z, \alpha \tau) - X_0)^2 / \delta$ has a positive solution"
    r" $\tau(\alpha)$. The mean over $Z$ is the risk above.",
    steps=[
        step(r"r(0, \alpha) < r(0, a)", "Mills' inequality", using=from_library("null_risk_falls", a="a", b=r"\alpha")),
        ("r(0, 0) = 1", "No threshold leaves the noise as it is"),
        (r"r(0, \alpha) < \delta", r"By the choice of $a$"),
        step(
            r"\forall \tau : 0 < \tau \implies \mathbb{E}[\tau^2 r(X_0 / \tau, \alpha)] \text{ is finite}",
            r"The risk $r(m, \alpha)$ grows no faster than $m^2$",
            using=from_library("integrable_threshold_risk", X="X_0", tau=r"\tau"),
        ),
    ],
    using=from_library("state_evolution_exists", X="X_0"),
    also=[
        part(
            r"\tau = \tau'",
            [*SIGNAL, r"\alpha \ge 0", r"\tau, \tau' > 0", evolves(r"\tau"), evolves(r"(\tau')")],
            says=r"There is only one, since the right side divided by $\tau^2$ falls strictly.",
            using=from_library("state_evolution_unique", X="X_0", p=r"\tau", q=r"\tau'"),
        ),
        part(
            r"\partial_s^2 (s \, r(x / \sqrt{s}, \alpha)) \le 0",
            NOISE_LEVEL,
            says=r"The right side is concave in $s = \tau^2$.",
            steps=[
                (
                    r"= -\frac{x^3}{2 s^{5/2}} (\phi(\alpha - x / \sqrt{s}) - \phi(\alpha + x / \sqrt{s}))",
                    "Differentiate twice",
                ),
                (r"\le 0", "The bracket has the sign of $x$"),
            ],
        ),
        part(
            r"\partial_s (s \, r(x / \sqrt{s}, \alpha)) \ge 0",
            NOISE_LEVEL,
            says="It also increases.",
            steps=[
                (
                    r"\partial_s (s \, r(x / \sqrt{s}, \alpha))"
                    r" = r(x / \sqrt{s}, \alpha) - \frac{x^2}{s} (1 - k(x / \sqrt{s}, \alpha))",
                    "The slope of $r$ in $m$ is $2 m (1 - k)$",
                ),
                (r"\ge 0", "What is left is the squared error on the two tails"),
            ],
        ),
        part(
            r"\lim_{s \to \infty} \partial_s (s \, r(x / \sqrt{s}, \alpha)) = r(0, \alpha)"
            r" = 2 ((1 + \alpha^2) \Phi(-\alpha) - \alpha \phi(\alpha))",
            [r"\alpha > 0", *CLOSED_FORMS],
            says=r"Its slope tends to $r(0, \alpha) / \delta$, and there is a solution just when that is below 1.",
        ),
        part(
            r"\partial_\alpha r(0, \alpha) < 0",
            [r"\alpha \ge 0", *CLOSED_FORMS],
            says=r"This slope falls from $1 / \delta$, so $\alpha_{\min}$ is 0 for $\delta \ge 1$, and otherwise it"
            r" solves $r(0, \alpha) = \delta$.",
            steps=[
                (r"= 4 (\alpha \Phi(-\alpha) - \phi(\alpha))", "Differentiate"),
                ("< 0", "Mills' inequality"),
            ],
        ),
        part(
            "r(0, 0.267155825) > 0.64 > r(0, 0.267155826)",
            CLOSED_FORMS,
            says=r"Here that is near $0.267$.",
        ),
    ],
    rests_on=[scalar_risk],
    require="proved",
    false_variants=[
        part(
            r"0.2 + R(2, 0) / 0.64 \le 2^2",
            STATE_EVOLUTION[:-1],
            says=r"At $\alpha = 0$ the right side is $0.2 + \tau^2 / 0.64$, which never comes down to $\tau^2$.",
        ),
        part(
            r"|0.2 + R(\tau_*, \alpha_*) - \tau_*^2| < 10^{-3}",
            AT_LAMBDA_ONE,
            says=r"Without the factor $1 / \delta$ the solution is another.",
        ),
    ],
    timeout=30,
)


def calibration_is_monotone_and_inverts(_rng: object) -> Iterator[bool]:
    for delta in (0.3, 0.64, 2):
        states = [simulation.lasso_state(k / 5, delta) for k in range(1, 16)]
        yield from (low.alpha < high.alpha for low, high in pairwise(states))
        yield from (isclose(simulation.lasso_calibration(state.alpha, delta).lam, state.lam) for state in states)


NONZERO_FRACTION = Prediction("lasso", "nonzero_fraction", d=2000, lam=1, samples=12)

calibration = theorem(
    r"|\alpha_* \tau_* (1 - S(\tau_*, \alpha_*) / 0.64) - 1| < 10^{-8}",
    AT_LAMBDA_ONE,
    id="lasso.calibration",
    known_as="Calibration",
    says=r"Exactly one $\alpha_* > \alpha_{\min}$ solves $\lambda = \alpha \tau (1 - S / \delta)$, where"
    r" $\tau = \tau(\alpha)$ and $S$ is the chance that a coordinate survives. Write $\tau_* = \tau(\alpha_*)$ and"
    r" $\theta_* = \alpha_* \tau_*$. Here is the solution for $\lambda = 1$.",
    steps=[
        (r"|S(\tau_*, \alpha_*) - 0.0945930| < 10^{-7}", "Interval arithmetic"),
        (r"|\alpha_* \tau_* (1 - S(\tau_*, \alpha_*) / 0.64) - 1| < 10^{-8}", "Likewise, to more places"),
    ],
    also=[
        part(
            r"|0.2 + R(\tau_*, \alpha_*) / 0.64 - \tau_*^2| < 10^{-8}",
            says="It is a fixed point.",
            steps=[
                (r"|R(\tau_*, \alpha_*) - 0.104745674| < 2 \cdot 10^{-9}", "Interval arithmetic"),
                (r"|0.2 + R(\tau_*, \alpha_*) / 0.64 - \tau_*^2| < 10^{-8}", "Substitute"),
            ],
        ),
        computed(
            calibration_is_monotone_and_inverts,
            r"The solution $\alpha_*$ increases with $\lambda$, and the equation gives $\lambda$ back.",
        ),
        simulated(NONZERO_FRACTION, "With this calibration, $S$ is the share of non-zero coordinates of the estimate."),
    ],
    cited=BAYATI_MONTANARI,
    rests_on=[optimal_of_subgradient, fixed_point_unique],
    false_variants=[
        simulated(
            NONZERO_FRACTION.but(theory=0.145),
            r"Without the bracket, $\lambda = \alpha \tau$ would predict a share of $0.145$.",
        ),
    ],
)

RISK_BY_PENALTY = {0.1: 0.172131, 0.5: 0.096214, 1: 0.104746, 2: 0.125387, 3: 0.127971, 10: 0.128}
RISK_CURVE = Prediction("lasso", "risk", d=800, lam=[0.3, 0.5, 0.75, 1, 1.5, 2, 3], samples=25)

risk_limit = theorem(
    RISK_CURVE,
    id="lasso.risk",
    known_as="The risk of the LASSO",
    says=r"Almost surely, $\|\hat x - x_0\|^2 / d$ tends to"
    r" $R = \mathbb{E}(\eta(X_0 + \tau_* Z, \theta_*) - X_0)^2 = \delta (\tau_*^2 - \sigma^2)$.",
    also=[
        computed(
            lambda _: (round(simulation.lasso_state(lam).risk, 6) == risk for lam, risk in RISK_BY_PENALTY.items()),
            r"At $\lambda = 0.1, 0.5, 1, 2, 3$ it is 0.172131, 0.096214, 0.104746, 0.125387 and 0.127971. For large"
            r" $\lambda$ it reaches $2 \varepsilon$, the risk of guessing 0.",
        ),
    ],
    cited=BAYATI_MONTANARI,
    rests_on=[calibration],
    false_variants=[
        simulated(
            RISK_CURVE.but(theory=lambda lam: simulation.lasso_state(lam).tau ** 2 - 0.2, lam=1),
            r"The factor $\delta$ is missing from $\tau_*^2 - \sigma^2$.",
        ),
        simulated(
            RISK_CURVE.but(theory=0.099273, d=20_000, lam=1, samples=20),
            r"The threshold is not $\lambda$, which would give $0.099273$ at $\lambda = 1$.",
        ),
    ],
)

law_limit = theorem(
    Prediction("lasso_law", d=4000, lam=1, t=[0, 0.1, 0.2, 0.4, 0.6, 0.9], samples=25),
    id="lasso.distribution",
    known_as="The law of a coordinate",
    says=r"If $\psi$ is pseudo-Lipschitz of order 2, then the average of $\psi(\hat x_i, x_{0,i})$ tends almost surely"
    r" to $\mathbb{E} \psi(\eta(X_0 + \tau_* Z, \theta_*), X_0)$. So the distribution functions agree.",
    also=[
        simulated(
            NONZERO_FRACTION.but(theory=lambda lam, delta: delta * (1 - lam / simulation.lasso_state(lam).theta)),
            r"The share of non-zero coordinates tends to $\delta (1 - \lambda / \theta_*)$, which is $0.094593$ at"
            r" $\lambda = 1$.",
        ),
    ],
    cited=BAYATI_MONTANARI,
    rests_on=[calibration],
    false_variants=[
        simulated(NONZERO_FRACTION.but(theory=0.052), r"With $\sigma$ for $\tau_*$, the share would be $0.052$."),
        simulated(NONZERO_FRACTION.but(theory=lambda eps: 2 * eps), r"Nor is it the true sparsity $2 \varepsilon$."),
    ],
)

INTERPOLANT = Prediction("lasso", "risk", d=100, lam=0, samples=200)
AT_LAMBDA_ZERO = [*STATE_EVOLUTION, r"\alpha_* := 0.499421582", r"\tau_* := 0.864347251"]
LEAST_SQUARES = [r"\delta, \sigma, \tau > 0", r"\tau^2 = \sigma^2 + \tau^2 / \delta"]

small_penalty = theorem(
    INTERPOLANT,
    id="lasso.small_lambda",
    known_as="Vanishing penalty",
    says=r"For $\delta < 1$, as $\lambda$ falls to 0 the estimate tends to the interpolant of least $\ell_1$ norm."
    " Here its risk is $0.350142$.",
    also=[
        part(
            r"|S(\tau_*, \alpha_*) - 0.64| + |R(\tau_*, \alpha_*) - 0.64 (\tau_*^2 - 0.2)|"
            r" + |R(\tau_*, \alpha_*) - 0.350141549| < 10^{-8}",
            AT_LAMBDA_ZERO,
            says=r"It is the bracket of the calibration that vanishes: a share $\delta$ of the coordinates survive.",
            steps=[
                (r"|S(\tau_*, \alpha_*) - 0.64| < 10^{-9}", "Interval arithmetic"),
                (r"|R(\tau_*, \alpha_*) - 0.350141549| < 10^{-9}", "Likewise"),
            ],
        ),
        part(
            "r(m, 0) = 1",
            CLOSED_FORMS,
            says=r"For $\delta \ge 1$ it is $\alpha$ that vanishes, and then the risk is $\tau^2$.",
        ),
        part(
            r"\delta > 1 \land \tau^2 = \frac{\sigma^2 \delta}{\delta - 1}",
            LEAST_SQUARES,
            says=r"The fixed point is then that of least squares. At $\delta = 1$ there is none, and the risk is"
            " unbounded.",
        ),
    ],
    rests_on=[risk_limit],
    false_variants=[
        part(r"\delta \le 1", LEAST_SQUARES, says=r"With $\delta < 1$, the threshold $\alpha$ cannot tend to 0."),
        simulated(
            INTERPOLANT.but(theory=0.273636),
            r"The interpolant of least $\ell_2$ norm has another risk, $0.273636$.",
        ),
    ],
    timeout=30,
)

# δ, then the best penalty and its risk
OPTIMA = [
    (0.1, 3.11068, 0.127460),
    (0.3, 0.862687, 0.115162),
    (0.64, 0.561782, 0.095824),
    (1, 0.529049, 0.086343),
    (2, 0.522509, 0.077278),
    (5, 0.526483, 0.071900),
    (10, 0.528840, 0.070155),
]


def optima_are_as_listed(_rng: object) -> Iterator[bool]:
    for delta, lam, risk in OPTIMA:
        best = simulation.lasso_optimal(delta)
        yield isclose(best.lam, lam, rel_tol=2e-6) and round(best.risk, 6) == risk
        yield from (simulation.lasso_state(lam * ratio, delta).risk > best.risk for ratio in (0.5, 0.99, 1.01, 2))


def best_penalties() -> list[float]:
    return [simulation.lasso_optimal(delta).lam for delta, _, _ in OPTIMA]


optimal_penalty = theorem(
    r"\partial_\alpha r(m, \alpha) = 2 (\alpha k(m, \alpha) - \phi(\alpha - m) - \phi(\alpha + m))",
    CLOSED_FORMS,
    id="lasso.optimal_lambda",
    known_as="The best penalty",
    says=r"Since $R = \delta (\tau^2 - \sigma^2)$, the best penalty $\lambda^*(\delta)$ minimises $\tau(\alpha)$."
    r" There the mean of this derivative, at $m = X_0 / \tau$, vanishes.",
    steps=[
        (
            r"= 2 \alpha k(m, \alpha) + (1 + \alpha^2 - m^2) \partial_\alpha k(m, \alpha)"
            r" + (\alpha^2 - m^2 - 1) (\phi(\alpha - m) + \phi(\alpha + m))",
            r"The product rule, with $\phi'(z) = -z \phi(z)$",
        ),
        (
            r"= 2 (\alpha k(m, \alpha) - \phi(\alpha - m) - \phi(\alpha + m))",
            r"The slope of $k$ is $-\phi(\alpha - m) - \phi(\alpha + m)$",
        ),
    ],
    also=[
        computed(
            optima_are_as_listed,
            r"For $\delta = 0.1, 0.3, 0.64, 1, 2, 5, 10$ this gives the penalties "
            + ", ".join(f"{lam:g}" for _, lam, _ in OPTIMA)
            + " and the risks "
            + ", ".join(f"{risk:.6f}" for _, _, risk in OPTIMA)
            + ". Other penalties do worse.",
        ),
        simulated(
            Prediction(
                "lasso",
                "risk",
                lambda delta: simulation.lasso_optimal(delta).risk,
                d=2000,
                lam=0.561782,
                samples=12,
            ),
            r"At $\delta = 0.64$ the LASSO attains that risk.",
        ),
    ],
    rests_on=[risk_limit],
    false_variants=[
        computed(
            lambda _: (first > second for first, second in pairwise(best_penalties())),
            r"The best penalty does not fall with $\delta$ throughout: it turns near $\delta = 1.7$.",
        ),
        computed(lambda _: (lam <= 3 for lam in best_penalties()), "Nor does it stay below 3."),
    ],
)

# ε, then the risk at λ = 0.561782 and at the best penalty for that ε
RISKS_BY_SPARSITY = [
    (0, 0.009351, 0),
    (0.016, 0.028782, 0.025516),
    (0.032, 0.049875, 0.048794),
    (0.048, 0.072314, 0.072104),
    (0.064, 0.095824, 0.095824),
]
SPARSITY_CURVE = Prediction(
    "lasso", "risk", d=2000, lam=0.561782, eps=[eps for eps, _, _ in RISKS_BY_SPARSITY], samples=8
)


def risks_are_as_listed(_rng: object) -> Iterator[bool]:
    for eps, held, best in RISKS_BY_SPARSITY:
        yield round(simulation.lasso_state(0.561782, eps=eps).risk, 6) == held
        yield round(simulation.lasso_optimal(eps=eps).risk, 6) == best


def risk_rises_and_tuning_helps(_rng: object) -> Iterator[bool]:
    held = {k / 500: simulation.lasso_state(0.561782, eps=k / 500).risk for k in range(33)}
    yield from (low < high for low, high in pairwise(held.values()))
    yield from (simulation.lasso_optimal(eps=eps).risk <= risk for eps, risk in held.items())


risk_by_sparsity = theorem(
    SPARSITY_CURVE,
    id="lasso.risk_vs_eps",
    known_as="Risk and sparsity",
    says=r"With $\lambda$ held at $0.561782$, the risk increases with $\varepsilon$.",
    also=[
        computed(
            risks_are_as_listed,
            r"At $\varepsilon = 0, 0.016, 0.032, 0.048, 0.064$ it is "
            + ", ".join(f"{held:g}" for _, held, _ in RISKS_BY_SPARSITY)
            + r". With the best $\lambda$ for each $\varepsilon$ it is "
            + ", ".join(f"{best:g}" for _, _, best in RISKS_BY_SPARSITY)
            + ", where the first is an infimum.",
        ),
        computed(risk_rises_and_tuning_helps, "The first curve increases, and the second never exceeds it."),
    ],
    rests_on=[optimal_penalty],
    false_variants=[
        simulated(SPARSITY_CURVE.but(theory=0, eps=0), "With no signal, a fixed penalty still lets noise through."),
        simulated(
            SPARSITY_CURVE.but(theory=lambda lam, eps: simulation.lasso_state(lam, eps=eps / 2).risk, eps=0.064),
            r"The share of non-zero entries is $2 \varepsilon$, not $\varepsilon$.",
        ),
    ],
)
