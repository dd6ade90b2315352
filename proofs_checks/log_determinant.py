r"""The log-determinant

Let $X$ be an $n \times d$ matrix of independent $\mathcal{N}(0, 1/d)$ entries, with $n / d \to \gamma$, and for
$\lambda > 0$ let $G(\lambda) = \frac{1}{n} \log\det(\lambda I + X X^\top)$. This is a smooth function of $n d$
Gaussians, so it fluctuates by only about $1/n$. A grid in $1/\lambda$ makes the concentration uniform in $\lambda$.
"""

from math import exp, log

from verify import Prediction, from_library, part, simulated, simulation, step, theorem

LOG_DET = [
    r"X \in \mathbb{R}^{n \times d}",
    r"\lambda > 0",
    r"G := \frac{1}{n} \log\det(\lambda I + X X^\top)",
]
SOLVED = r"(\lambda I + X X^\top)^{-1} X"

log_det_lipschitz = theorem(
    r"\lambda n^2 \|\nabla_X G\|_F^2 \le n \land \lambda n^2 \|\nabla_X G\|_F^2 \le d",
    LOG_DET,
    id="logdet.lipschitz",
    known_as="The Lipschitz constant",
    says=r"Whatever the matrix, the gradient in $X$ has norm at most $\sqrt{\min(n, d) / \lambda} / n$.",
    steps=[
        (rf"\nabla_X G = \frac{{2}}{{n}} {SOLVED}", r"The differential of $\log\det M$ is $\mathrm{Tr}(M^{-1} dM)$"),
        (rf"\lambda n^2 \|\nabla_X G\|_F^2 = 4 \lambda \|{SOLVED}\|_F^2", "Take norms"),
        (r"\le n", r"Each of the $n$ eigenvalues $s$ of $X X^\top$ has $4 \lambda s \le (\lambda + s)^2$"),
        (
            r"\lambda n^2 \|\nabla_X G\|_F^2 = 4 \lambda \|X (\lambda I + X^\top X)^{-1}\|_F^2",
            "Push $X$ through the inverse",
        ),
        (r"\le d", r"The same bound, on the $d$ eigenvalues of $X^\top X$"),
    ],
    also=[
        part(
            r"\|\nabla_X G\|_F^2 = \frac{1}{\lambda n}",
            [*LOG_DET, r"X X^\top = \lambda I"],
            says=r"The bound is met when every singular value is $\sqrt{\lambda}$.",
            steps=[
                (
                    r"= \frac{4}{n^2} \left\|\frac{X}{2 \lambda}\right\|_F^2",
                    r"The matrix that is inverted is $2 \lambda I$",
                ),
                (r"= \frac{1}{\lambda n}", r"$\|X\|_F^2 = \lambda n$"),
            ],
        ),
        part(
            r"\frac{1}{d} \cdot \frac{\min(n, d)}{\lambda n^2} = \frac{1}{\lambda n \max(n, d)}",
            [r"n, d \in \mathbb{N}", r"\lambda > 0"],
            says=r"So in the standard normal entries of $\sqrt{d} X$, the squared Lipschitz constant is as follows.",
        ),
    ],
    false_variants=[
        part(r"4 \lambda n^2 \|\nabla_X G\|_F^2 \le \min(n, d)", says="The constant cannot be halved."),
        part(
            r"\lambda^2 n^2 \|\nabla_X G\|_F^2 \le \min(n, d)",
            says=r"The norm falls like $1 / \sqrt{\lambda}$, not like $1 / \lambda$.",
        ),
    ],
    timeout=30,
)

# With γ = λ = 1, the squared Lipschitz constant is 1/n².
TAIL = Prediction(
    "logdet", theory=lambda n, t: 2 * exp(-(n**2) * t**2 / 2), deviation=0.06, n=20, lam=1, gamma=1, samples=3000
)
VARIANCE = TAIL.but(deviation=None, statistic="variance", n=[10, 30, 100, 300], samples=400)

NORMAL = [r"X: random matrix in \mathbb{R}^{n \times d}", r"X_{ij} \overset{iid}{\sim} \mathcal{N}(0, 1/d)"]
RANDOM = [*NORMAL, *LOG_DET[1:]]
PROXY = r"\frac{1}{\lambda n \max(n, d)}"
POINTWISE_TAIL = r"2 \exp(-\lambda n \max(n, d) t^2 / 2)"
INTEGRABLE = from_library("integrable_log_det", Z="X", v="1/d", lam=r"\lambda")
FINITE_MEAN = step(r"\mathbb{E}[G] \text{ is finite}", "It is a Lipschitz function of normal entries", using=INTEGRABLE)
SUB_GAUSSIAN = step(
    f"G: sub-Gaussian({PROXY})",
    "Gaussian concentration, with the Lipschitz constant in the standard normal entries",
    using=from_library("sub_gaussian_ridge", Z="X", v="1/d", Y="G", c="1/n", k="0", q=PROXY),
)

log_det_concentrates = theorem(
    rf"\mathbb{{P}}(|G - \mathbb{{E}}[G]| \ge t) \le {POINTWISE_TAIL}",
    [*RANDOM, "t > 0"],
    id="logdet.pointwise",
    known_as="Concentration at one penalty",
    steps=[FINITE_MEAN, SUB_GAUSSIAN],
    using=from_library("sub_gaussian_deviation", X="G", v=PROXY, p=POINTWISE_TAIL),
    also=[
        part(
            rf"\mathrm{{Var}}(G) \le {PROXY}",
            RANDOM,
            says="A sub-Gaussian variable has a variance of at most its proxy.",
            steps=[FINITE_MEAN, SUB_GAUSSIAN],
            using=from_library("sub_gaussian_variance", X="G", v=PROXY),
        ),
    ],
    rests_on=[log_det_lipschitz],
    require="proved",
    false_variants=[
        simulated(
            TAIL.but(theory=lambda n, t: 2 * exp(-(n**4) * t**2 / 2)),
            r"The exponent is not $\lambda n^2 d^2 t^2 / 2$.",
        ),
        simulated(
            VARIANCE.but(theory=lambda n: 0.0315 / n, relation="="),
            "The variance is not of order $1/n$: a constant that fits at $n = 10$ fails at larger sizes.",
        ),
    ],
)

log_det_le_log_mean = theorem(
    r"\frac{1}{n} \log\det A \le \log \frac{\mathrm{Tr}(A)}{n}",
    [r"A \in \mathbb{R}^{n \times n}", r"A \succ 0"],
    id="lemma.log_det_mean",
    kind="lemma",
    known_as="Concavity over the eigenvalues",
    says="The mean logarithm of the eigenvalues is at most the logarithm of their mean.",
    steps=[
        (
            r"\log\det A \le n \log \frac{\mathrm{Tr}(A)}{n}",
            "Add up the logarithm's tangent at the mean, over the eigenvalues",
        ),
    ],
    false_variants=[
        part(r"\frac{1}{n} \log\det A \ge \log \frac{\mathrm{Tr}(A)}{n}", says="The logarithm is not convex."),
    ],
)

MEAN_EIGENVALUE = [*LOG_DET, r"T := \frac{1}{n} \|X\|_F^2"]
RIDGE = r"\log\det(I + X X^\top / \lambda)"
GAUSSIAN = [*NORMAL, MEAN_EIGENVALUE[-1]]

log_det_near_log = theorem(
    r"G - \log \lambda \le \frac{T}{\lambda}",
    MEAN_EIGENVALUE,
    id="logdet.large_lambda",
    known_as="Large penalties",
    says=r"The mean eigenvalue $T$ of $X X^\top$ controls the distance from $\log \lambda$.",
    steps=[
        (r"= \frac{1}{n} \log\det(I + X X^\top / \lambda)", r"Take $\lambda$ out of each row"),
        step(
            r"\le \log \frac{\mathrm{Tr}(I + X X^\top / \lambda)}{n}",
            "Concavity of the logarithm",
            using=log_det_le_log_mean.at(A=r"I + X X^\top / \lambda"),
        ),
        (r"= \log\left(1 + \frac{T}{\lambda}\right)", r"The trace of $X X^\top$ is $n T$"),
        (r"\le \frac{T}{\lambda}", "The tangent at 1"),
    ],
    also=[
        part(r"G \ge \log \lambda", LOG_DET, says="The distance is not negative."),
        part(r"\mathbb{E}[T] = 1", GAUSSIAN, says="For Gaussian entries the mean of $T$ is 1."),
        part(
            r"\mathbb{P}(T \ge 2) \le e^{-n d / 8}",
            GAUSSIAN,
            says="It is rarely above 2.",
            steps=[
                (r"= \mathbb{P}\left(\sum_{i=1}^n \sum_{j=1}^d X_{ij}^2 \ge 2 n\right)", "Write it by its entries"),
                (r"\le e^{-n d / 8}", r"Chernoff's bound for a $\chi^2$ variable"),
            ],
        ),
        part(
            r"\mathbb{E}[\max(G - \log \lambda, 0)] \le \frac{\mathbb{E}[T]}{\lambda}",
            [GAUSSIAN[0], *MEAN_EIGENVALUE[1:]],
            says=r"The maximum changes nothing, since $G \ge \log \lambda$."
            r" So for $\lambda \ge 2 / \varepsilon$, both $\mathbb{E} G$ and, when $T < 2$, $G$ itself lie within"
            r" $\varepsilon$ of $\log \lambda$.",
            steps=[
                (rf"G - \log \lambda = \frac{{1}}{{n}} {RIDGE}", r"Take $\lambda$ out of each row"),
                (rf"{RIDGE} \le \|X\|_F^2 / \lambda", "The tangent at 1, for each eigenvalue"),
                (r"\max(G - \log \lambda, 0) \le T / \lambda", "Put these together"),
            ],
        ),
    ],
    false_variants=[
        part(r"G - \log \lambda \le \frac{T}{\lambda^2}", says=r"The distance falls only like $1 / \lambda$."),
        part(r"G \le \log \lambda", says=r"$\log \lambda$ is the lower bound."),
    ],
    timeout=30,
)

SUPREMUM = Prediction(
    "logdet_uniform",
    "deviation",
    lambda t, n, lam, gamma: simulation.logdet_uniform_bound(t, n, lam, gamma),
    above=lambda n: 8 / n,
    n=[80, 160],
    lam=0.5,
    gamma=0.5,
    samples=300,
)
RESCALED = [r"X \in \mathbb{R}^{n \times d}", "u > 0", r"L(u) := \frac{1}{n} \log\det(I + u X X^\top)"]

CELLS = r"\lceil 2 / (\varepsilon \lambda_0) \rceil"
LARGEST_DEVIATION = r"\sup_{\lambda : \lambda \ge \lambda_0} |G(\lambda) - \mathbb{E}[G(\lambda)]|"
UNIFORM_CHANCE = rf"\mathbb{{P}}\left({LARGEST_DEVIATION} \ge \varepsilon\right)"
UNIFORM_TAIL = rf"2 {CELLS} \exp(-\lambda_0 n d \varepsilon^2 / 8)"

log_det_concentrates_uniformly = theorem(
    rf"{UNIFORM_CHANCE} \le {UNIFORM_TAIL} + e^{{-n d / 8}}",
    [*NORMAL, r"\lambda_0, \varepsilon > 0", r"G(\lambda) := \frac{1}{n} \log\det(\lambda I + X X^\top)"],
    id="logdet.uniform",
    known_as="Uniform concentration",
    says="The bound tends to 0 as the matrix grows.",
    steps=[
        step(
            r"\forall \lambda : \lambda \ge \lambda_0 \implies \forall \omega : \det(\lambda I + X X^\top) > 0",
            "The matrix is positive definite",
            using=INTEGRABLE,
        ),
        step(
            r"\forall \lambda : \lambda \ge \lambda_0 \implies \mathbb{E}[G(\lambda)] \text{ is finite}",
            "As at one penalty",
            using=INTEGRABLE,
        ),
        step(
            r"\mathbb{P}(\|X\|_F^2 \ge 2 n) \le e^{-n d / 8}",
            r"Chernoff's bound for a $\chi^2$ variable",
            using=from_library("normal_matrix_is_short", Z="X", v="1/d", t="2 n"),
        ),
        step(
            rf"{UNIFORM_CHANCE} \le {UNIFORM_TAIL} + \mathbb{{P}}(\|X\|_F^2 \ge 2 n)",
            r"On the event $T < 2$, cover $0 < 1 / \lambda \le 1 / \lambda_0$ by cells of width $\varepsilon / 2$, and"
            r" apply the pointwise bound at level $\varepsilon / 2$ to their centres",
            using=from_library("ridge_concentrates_uniformly", Z="X", v="1/d", K="2", epsilon=r"\varepsilon"),
        ),
    ],
    also=[
        part(
            r"0 \le L'(u) \le \frac{1}{n} \|X\|_F^2",
            RESCALED,
            says=r"As a function of $u = 1 / \lambda$, the difference $G - \log \lambda$ has a slope between 0 and"
            " $T$.",
            steps=[
                (r"L'(u) = \frac{1}{n} \mathrm{Tr}((I + u X X^\top)^{-1} X X^\top)", "Differentiate"),
                (r"\le \frac{1}{n} \|X\|_F^2", "The inverse is at most the identity"),
            ],
        ),
    ],
    rests_on=[log_det_concentrates],
    require="proved",
    false_variants=[
        simulated(
            SUPREMUM.but(quantity="distance_from_log", n=80, samples=30),
            r"The centre is $\mathbb{E} G$; it cannot be replaced by $\log \lambda$.",
        ),
    ],
    timeout=30,
)

LIMIT = Prediction("logdet", n=400, lam=[0.1, 0.25, 0.5, 1, 2, 3], gamma=[0.5, 1, 2])
BY_TRANSFORM = [
    r"m, \gamma > 0",
    r"L(m) := -\log m + \frac{1}{\gamma} \log(1 + \gamma m) - \frac{m}{1 + \gamma m}",
    r"\lambda(m) := \frac{1}{m} - \frac{1}{1 + \gamma m}",
]

log_det_limit = theorem(
    LIMIT,
    id="logdet.limit",
    known_as="The Marchenko–Pastur limit",
    says=r"$G$ tends to $L(m) = -\log m + \frac{1}{\gamma} \log(1 + \gamma m) - \frac{m}{1 + \gamma m}$, where $m > 0$"
    r" solves $\gamma \lambda m^2 + (\lambda + 1 - \gamma) m = 1$.",
    also=[
        part(
            r"\gamma \lambda(m) m^2 + (\lambda(m) + 1 - \gamma) m = 1",
            BY_TRANSFORM,
            says=r"That equation is the Marchenko–Pastur law's: $m$ is the limit of $\partial G / \partial \lambda$. It"
            r" gives $\lambda$ as a function of $m$.",
        ),
        part(
            r"L'(m) = m \lambda'(m)",
            BY_TRANSFORM,
            says=r"So the slope of $L$ in $\lambda$ is $m$, as it must be.",
            steps=[
                (r"= -\frac{1}{m} + \frac{\gamma m}{(1 + \gamma m)^2}", "Differentiate"),
                (r"= m \lambda'(m)", r"Compare with the derivative of $\lambda$"),
            ],
        ),
        part(
            r"\lim_{m \to 0^+} (L(m) - \log \lambda(m)) = 0",
            [r"\gamma > 0", *BY_TRANSFORM[1:]],
            says=r"And the constant of integration is right, since $G - \log \lambda$ vanishes for large $\lambda$.",
            steps=[
                (
                    r"= \lim_{m \to 0^+} \left(\left(1 + \frac{1}{\gamma}\right) \log(1 + \gamma m)"
                    r" - \frac{m}{1 + \gamma m} - \log(1 + \gamma m - m)\right)",
                    r"The terms in $\log m$ cancel",
                ),
                ("= 0", "What is left is continuous at 0"),
            ],
        ),
        part(
            r"\lambda(m) = 1 \land |L(m) - 0.580457639| < 10^{-9}",
            [r"\gamma := 1", r"m := (\sqrt{5} - 1) / 2", *BY_TRANSFORM[1:]],
            says=r"For a square matrix at $\lambda = 1$, the limit is about $0.58$.",
        ),
    ],
    cited="Marchenko and Pastur",
    rests_on=[log_det_near_log],
    false_variants=[
        simulated(
            LIMIT.but(theory=lambda lam, gamma: simulation.logdet_limit(lam, 1 / gamma), lam=1, gamma=2),
            r"The ratio $\gamma$ is rows over columns.",
        ),
        simulated(
            LIMIT.but(
                theory=lambda lam, gamma: simulation.logdet_limit(lam, gamma) - (1 - 1 / gamma) * log(lam),
                lam=0.1,
                gamma=2,
            ),
            r"For $\gamma > 1$ the spectrum has an atom at 0, which cannot be left out.",
        ),
    ],
)
