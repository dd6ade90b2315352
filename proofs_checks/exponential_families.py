r"""Exponential families

A statistic $M$ with values in $\mathbb{R}^d$, and with any law, tilts that law into the family with density
$e^{\langle \lambda, M \rangle} / Z(\lambda)$. Write $M_1$ for its mean under the tilted law. Where $Z$ is finite near
$\lambda$, a sum of two weights dominates the slopes of those between them, so we may differentiate under the mean. We
do that along an arbitrary direction $u$.
"""

from verify import from_library, part, step, theorem

WEIGHT = r"e^{\langle \lambda, M \rangle}"
PARTITION = [
    r"M: random vector in \mathbb{R}^d",
    rf"Z(\lambda) := \mathbb{{E}}[{WEIGHT}]",
    r"\Phi(\lambda) := \log Z(\lambda)",
]
NEAR = [
    r"\lambda, u \in \mathbb{R}^d",
    *PARTITION,
    rf"M_1 := \mathbb{{E}}[{WEIGHT} M] / Z(\lambda)",
    "r > 0",
    r"\forall \theta \in \mathbb{R}^d : \|\theta - \lambda\|_2 < r \implies Z(\theta) < \infty",
]
MEANS_EXIST = [r"Z(\lambda) \text{ is finite}", rf"\mathbb{{E}}[{WEIGHT} M] \text{{ is finite}}"]
FAMILY = [*NEAR, *MEANS_EXIST]
TWO_POINTS = [r"\lambda, \theta \in \mathbb{R}^d", *PARTITION, r"Z(\lambda) < \infty", r"Z(\theta) < \infty"]
SLOPE, BEND = (rf"\left.\partial_t{order} \Phi(\lambda + t u)\right|_{{t = 0}}" for order in ("", "^2"))
FIRST, SECOND = (rf"\mathbb{{E}}[\langle u, M \rangle{power} {WEIGHT}] / Z(\lambda)" for power in ("", "^2"))
DERIVATIVES, TILTED_MEAN = from_library("derivatives_of_log_partition", u="u"), from_library("tilted_mean_along", u="u")

log_partition_gradient = theorem(
    rf"{SLOPE} = \langle M_1, u \rangle",
    FAMILY,
    id="expfam.gradient",
    known_as="Gradient of the log-partition function",
    says=r"The gradient of the log-partition function is the mean of the statistic: $\nabla \Phi = M_1$.",
    steps=[
        step(f"{SLOPE} = {FIRST}", "The chain rule, and differentiation under the mean", using=DERIVATIVES),
        step(r"= \langle M_1, u \rangle", "A mean is linear", using=TILTED_MEAN),
    ],
    also=[
        part(
            r" \land ".join(MEANS_EXIST),
            NEAR,
            says=r"The last two givens, which define $M_1$, follow from the others.",
            using=[DERIVATIVES, TILTED_MEAN],
        ),
    ],
    false_variants=[
        part(SLOPE.replace(r"\Phi", "Z") + r" = \langle M_1, u \rangle", says="The logarithm is left out."),
        part(rf"{SLOPE} = \langle \mathbb{{E}}[M], u \rangle", says="The mean is not tilted."),
    ],
    require="proved",
    timeout=30,
)

SCORE = [
    r"\mu: measure",
    r"M: function to \mathbb{R}^d",
    r"\lambda \in \mathbb{R}^d",
    rf"Z(\lambda) := \int {WEIGHT} d\mu",
    r"\Phi(\lambda) := \log Z(\lambda)",
    rf"\langle f \rangle := \frac{{1}}{{Z(\lambda)}} \int f {WEIGHT} d\mu",
    r"S := M - \nabla_\lambda \Phi(\lambda)",
]
VARIANCE = rf"{SECOND} - \langle M_1, u \rangle^2"

log_partition_hessian = theorem(
    f"{BEND} = {VARIANCE}",
    FAMILY,
    id="expfam.hessian",
    known_as="Hessian of the log-partition function",
    says="The Hessian of the log-partition function is the covariance of the statistic: their quadratic forms agree.",
    steps=[
        step(rf"{FIRST} = \langle M_1, u \rangle", "A mean is linear", using=TILTED_MEAN),
        step(f"{BEND} = {SECOND} - ({FIRST})^2", "The quotient rule, and a second differentiation", using=DERIVATIVES),
    ],
    also=[
        part(
            r"\nabla^2_\lambda \Phi(\lambda) = \langle S S^\top \rangle",
            SCORE,
            says=r"It is the Fisher information, the second moment of the score $S$. This form alone, with matrices"
            r" and any reference measure $\mu$, assumes that we may differentiate under the integral.",
            steps=[
                (r"= \langle M M^\top \rangle - \langle M \rangle \langle M \rangle^\top", "It is the covariance"),
                (r"= \langle (M - \langle M \rangle) (M - \langle M \rangle)^\top \rangle", "Centre the statistic"),
                (r"= \langle S S^\top \rangle", "The mean is the gradient"),
            ],
        ),
        part(rf"{BEND} \ge 0", says="It is positive semidefinite.", using=DERIVATIVES),
        part(
            r"\Phi(t \lambda + (1 - t) \theta) \le t \Phi(\lambda) + (1 - t) \Phi(\theta)",
            [*TWO_POINTS, "0 < t < 1"],
            says=r"So $\Phi$ is convex. Hölder's inequality shows that wherever $Z$ is finite.",
        ),
    ],
    false_variants=[
        part(f"{BEND} = {SECOND}", says="The second moment is not centred."),
        part(BEND.replace(r"\Phi", "Z") + f" = {VARIANCE}", says="The Fisher information is not the Hessian of $Z$."),
    ],
    require="proved",
    timeout=30,
)
