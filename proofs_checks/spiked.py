r"""The spiked matrix

We observe $Y = \lambda v v^\top + W$, where $v$ is a unit vector in $\mathbb{R}^n$, the signal strength $\lambda \ge 0$
is fixed, and $W$ is symmetric Gaussian noise. The natural estimate of $v$ is a top unit eigenvector $\hat v$ of $Y$,
and $u = \langle \hat v, v \rangle^2$ measures its quality. As $n$ grows there is a sharp transition at $\lambda = 1$:
below it the spike is lost in the spectrum of the noise, and above it an eigenvalue breaks away.
"""

from math import exp, sqrt

from verify import Prediction, part, simulated, theorem

TWO_ENTRIES = [r"n \in \mathbb{N}", r"g, h \sim \mathcal{N}(0, 1)", r"g \perp h"]
SYMMETRISED = r"S(A) := \frac{A + A^\top}{\sqrt{2 n}}"

goe = theorem(
    r"\mathbb{E}\left[e^{t (g + h) / \sqrt{2 n}}\right] = e^{t^2 / (2 n)}",
    TWO_ENTRIES,
    id="spiked.goe",
    known_as="The Gaussian orthogonal ensemble",
    says=r"Let $W = (G + G^\top) / \sqrt{2n}$, where $G$ has independent standard normal entries. An entry above the"
    " diagonal is made of two of them, so it is centred Gaussian with variance $1/n$.",
    steps=[
        (
            r"= \mathbb{E}\left[e^{t g / \sqrt{2 n}}\right] \mathbb{E}\left[e^{t h / \sqrt{2 n}}\right]",
            "Independence",
        ),
        (r"= e^{t^2 / (2 n)}", "The generating function of a standard normal"),
    ],
    also=[
        part(
            r"\mathbb{E}\left[e^{t (g + g) / \sqrt{2 n}}\right] = e^{t^2 / n}",
            says="An entry on the diagonal takes one of them twice, so its variance is $2/n$.",
            steps=[
                (r"= \mathbb{E}\left[e^{t \sqrt{2 / n} \, g}\right]", "Collect the two terms"),
                ("= e^{t^2 / n}", "The generating function of a standard normal"),
            ],
        ),
        part(
            r"\langle A, U S(G) U^\top \rangle = \langle S(U^\top A U), G \rangle",
            [r"A, G, U \in \mathbb{R}^{n \times n}", SYMMETRISED],
            says=r"A linear statistic of $U W U^\top$ is linear in $G$. So it is centred Gaussian, and its variance is"
            " the squared norm of its coefficients.",
            steps=[
                (r"= \langle U^\top A U, S(G) \rangle", "A trace is unchanged by a cyclic shift"),
                (r"= \langle S(U^\top A U), G \rangle", "Symmetrising is self-adjoint"),
            ],
        ),
        part(
            r"\|S(U^\top A U)\|_F^2 = \|S(A)\|_F^2",
            [r"A, U \in \mathbb{R}^{n \times n}", r"U^\top U = I", r"U U^\top = I", SYMMETRISED],
            says="That variance is the same for every rotation $U$.",
            steps=[
                (r"= \|U^\top S(A) U\|_F^2", "Symmetrising commutes with a rotation"),
                (r"= \|S(A)\|_F^2", "A rotation keeps the norm"),
            ],
        ),
    ],
    note=r"Linear statistics determine a law, so $U W U^\top$ has the law of $W$, and taking $v = e_1$ loses nothing."
    " Different entries on and above the diagonal share no entry of $G$, so they are independent.",
    false_variants=[
        part(r"\mathrm{Var}((g + g) / \sqrt{2 n}) = 1 / n", says="The diagonal has twice the variance of the rest."),
        part(
            r"\mathrm{Var}((g + h) / (2 \sqrt{n})) = 1 / n",
            says=r"Dividing by $2 \sqrt{n}$ halves the variance, and the spectrum then ends at $\sqrt{2}$.",
        ),
    ],
    timeout=30,
)

OBSERVED = [r"Y \in \mathbb{R}^{n \times n}", r"Y = Y^\top"]
LOG_LIKELIHOOD = r"\ell(x) := -\frac{n}{4} \|Y - \lambda x x^\top\|_F^2"
CANDIDATE = [*OBSERVED, r"x \in \mathbb{R}^n", r"\|x\|_2 = 1", LOG_LIKELIHOOD]
BEST_LIKELIHOOD = r"\frac{n \lambda}{2} \lambda_{\max}(Y) - \frac{n}{4} (\lambda^2 + \|Y\|_F^2)"

likelihood_le_top_eigenvalue = theorem(
    rf"\ell(x) \le {BEST_LIKELIHOOD}",
    [*CANDIDATE, r"\lambda > 0"],
    id="spiked.mle",
    known_as="Maximum likelihood",
    says=r"The density of $W$ is proportional to $e^{-n \|W\|_F^2 / 4}$, so up to a constant a unit vector $x$ has the"
    r" log-likelihood $\ell(x)$. The top eigenvalue bounds it.",
    steps=[
        (
            r"= \frac{n \lambda}{2} x^\top Y x - \frac{n}{4} (\lambda^2 + \|Y\|_F^2)",
            r"Expand the square; $\|x x^\top\|_F = 1$",
        ),
        (rf"\le {BEST_LIKELIHOOD}", r"A Rayleigh quotient is at most the top eigenvalue, and $\lambda > 0$"),
    ],
    also=[
        part(
            rf"\ell(x) = {BEST_LIKELIHOOD} \iff x^\top Y x = \lambda_{{\max}}(Y)",
            says=r"The bound is met just where the Rayleigh quotient is largest, that is, at $\pm \hat v$.",
        ),
        part(
            r"\sup_{x \in \mathbb{R}^n : \|x\|_2 = 1} x^\top Y x = \lambda_{\max}(Y)",
            OBSERVED,
            says="And the largest Rayleigh quotient is the top eigenvalue.",
        ),
    ],
    false_variants=[
        part(
            rf"\ell(x) \le {BEST_LIKELIHOOD}",
            [*CANDIDATE, r"\lambda < 0"],
            says="For a negative spike the bottom eigenvector is likelier than the top one.",
        ),
    ],
    timeout=30,
)

EIGENVALUE_TAIL = Prediction(
    "spiked", "top_eigenvalue", lambda n, t: 2 * exp(-n * t**2 / 4), deviation=0.15, n=400, lam=2, samples=2000
)
EIGENVALUE_VARIANCE = EIGENVALUE_TAIL.but(deviation=None, statistic="variance", relation="<=", theory=lambda n: 2 / n)

top_eigenvalue_concentrates = theorem(
    EIGENVALUE_TAIL,
    id="spiked.concentration",
    known_as="Concentration of the top eigenvalue",
    says=r"For $t > 0$, $\mathbb{P}(|\lambda_{\max}(Y) - \mathbb{E} \lambda_{\max}(Y)| \ge t) \le 2 e^{-n t^2 / 4}$.",
    also=[
        simulated(EIGENVALUE_VARIANCE, r"Also $\mathrm{Var}(\lambda_{\max}(Y)) \le 2 / n$."),
        part(
            r"\lambda_{\max}(A + B) \le \lambda_{\max}(A) + \|B\|_F",
            [r"A, B \in \mathbb{R}^{n \times n}", r"A = A^\top", r"B = B^\top"],
            says="Both follow from a Lipschitz bound. The top eigenvalue moves by no more than the matrix does.",
            steps=[
                (r"\lambda_{\max}(B) \le \|B\|_{\mathrm{op}}", "No eigenvalue exceeds the operator norm"),
                (r"\le \|B\|_F", "The squared Frobenius norm is the sum of the squared eigenvalues"),
                (
                    r"\lambda_{\max}(A + B) \le \lambda_{\max}(A) + \lambda_{\max}(B)",
                    "Test $A$ and $B$ on the top eigenvector of their sum",
                ),
            ],
        ),
        part(
            r"\|S(G) - S(G')\|_F^2 \le \frac{2}{n} \|G - G'\|_F^2",
            [r"G, G' \in \mathbb{R}^{n \times n}", SYMMETRISED],
            says=r"And the noise is $\sqrt{2/n}$-Lipschitz in its standard normal entries.",
            steps=[
                (
                    r"= \frac{2}{n} \|G - G'\|_F^2 - \frac{1}{2 n} \|(G - G') - (G - G')^\top\|_F^2",
                    "The parallelogram law",
                ),
                (r"\le \frac{2}{n} \|G - G'\|_F^2", "Drop the antisymmetric part"),
            ],
        ),
        simulated(
            EIGENVALUE_VARIANCE.but(quantity="overlap", theory=lambda n: 1 / n, n=[100, 10**4], samples=300),
            r"The overlap concentrates too: $u - \mathbb{E} u \to 0$ in probability. At $\lambda = 2$ its variance is"
            " below $1/n$.",
        ),
    ],
    cited="the Gaussian concentration and Poincaré inequalities, and for the overlap from Benaych-Georges and"
    " Nadakuditi",
    rests_on=[goe],
    false_variants=[
        simulated(EIGENVALUE_VARIANCE.but(theory=lambda n: 1 / n), "The variance is not at most $1/n$."),
    ],
    timeout=30,
)

STIELTJES = r"g(z) := \frac{z - \sqrt{z^2 - 4}}{2}"
OUTLIER = [r"\lambda > 1", STIELTJES]
STRENGTHS = [k / 4 for k in range(13)]
TOP_EIGENVALUE = Prediction("spiked", "top_eigenvalue", n=[50, 200, 800], lam=STRENGTHS)

top_eigenvalue_limit = theorem(
    TOP_EIGENVALUE,
    id="spiked.eigenvalue",
    known_as="The outlier",
    says=r"The top eigenvalue of $Y$, and its mean, tend to 2 for $\lambda \le 1$ and to $\lambda + 1/\lambda$ for"
    r" $\lambda > 1$.",
    also=[
        part(
            r"\lambda g(\lambda + 1 / \lambda) = 1",
            OUTLIER,
            says=r"An eigenvalue $z > 2$ solves $\lambda v^\top (z I - W)^{-1} v = 1$, and the quadratic form tends to"
            " the Stieltjes transform $g(z)$ of the semicircle law. Above the transition there is a root.",
            steps=[
                (
                    r"= \lambda \cdot \frac{(\lambda + 1 / \lambda) - (\lambda - 1 / \lambda)}{2}",
                    r"$z^2 - 4$ is the square of $\lambda - 1/\lambda$, which is positive",
                ),
                ("= 1", "Cancel"),
            ],
        ),
        part(
            r"\lambda g(z) < 1",
            [r"0 \le \lambda \le 1", "z > 2", STIELTJES],
            says="Below the transition there is none.",
            steps=[
                (r"g(z) = \frac{2}{z + \sqrt{z^2 - 4}}", "Rationalise"),
                ("< 1", "The denominator exceeds 2"),
            ],
        ),
    ],
    cited="Féral and Péché",
    rests_on=[goe],
    false_variants=[
        simulated(
            TOP_EIGENVALUE.but(theory=lambda lam: lam + 1 / lam, n=800, lam=0.5),
            r"The formula $\lambda + 1/\lambda$ does not hold below the transition.",
        ),
        simulated(
            TOP_EIGENVALUE.but(theory=lambda lam: max(2, lam), n=800, lam=2),
            r"The limit is not $\max(2, \lambda)$: the noise pushes the spike outwards.",
        ),
    ],
)

OVERLAP = TOP_EIGENVALUE.but(quantity="overlap")

overlap_limit = theorem(
    OVERLAP,
    id="spiked.overlap",
    known_as="The overlap of the top eigenvector",
    says=r"The overlap $u$, and its mean, tend to 0 for $\lambda \le 1$ and to $1 - 1/\lambda^2$ for $\lambda > 1$.",
    also=[
        part(
            r"-\frac{1}{\lambda^2 g'(\lambda + 1 / \lambda)} = 1 - \frac{1}{\lambda^2}",
            OUTLIER,
            says=r"The overlap is the residue of $v^\top (z I - Y)^{-1} v$ at the outlier.",
            steps=[
                (r"g'(\lambda + 1 / \lambda) = -\frac{1}{\lambda^2 - 1}", "Differentiate, and take the root as before"),
                (r"-\frac{1}{\lambda^2 g'(\lambda + 1 / \lambda)} = 1 - \frac{1}{\lambda^2}", "Substitute"),
            ],
        ),
    ],
    cited="Benaych-Georges and Nadakuditi",
    rests_on=[top_eigenvalue_limit],
    false_variants=[
        simulated(OVERLAP.but(theory=lambda lam: 1 - 1 / lam, n=800, lam=2), r"The limit is not $1 - 1/\lambda$."),
        simulated(
            OVERLAP.but(theory=lambda lam: sqrt(1 - 1 / lam**2), n=800, lam=2),
            r"Nor is it $\sqrt{1 - 1/\lambda^2}$, which is the limit of $|\langle \hat v, v \rangle|$.",
        ),
    ],
)
