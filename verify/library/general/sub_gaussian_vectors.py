"""Linear forms in sub-Gaussian and normal vectors."""

from verify.library.entries import axiom, lemma
from verify.library.general.generating_functions import below, mgf
from verify.library.steps import at, by, have, obtain, suffices, use

_VECTOR = r"X: random vector in \mathbb{R}^n"
_FORM = ["Y: real random variable", r"u \in \mathbb{R}^n", r"Y = \langle u, X \rangle"]
_ALONG = r"\langle u, X \rangle"
_DEFINITION = "the definition of its class"
_ISOTROPIC = [_VECTOR, r"m \in \mathbb{R}^n", "v > 0", r"X \sim \mathcal{N}(m, v I_n)"]
_ALONG_U = rf"{_ALONG}: sub-Gaussian(v \langle u, u \rangle)"

lemma(
    "sub_gaussian_direction",
    below(r"\lambda m + w \cdot \frac{\lambda^2}{2}", r"\lambda Y"),
    [_VECTOR, "X: sub-Gaussian(v)", *_FORM, r"m = \langle u, \mathbb{E}[X] \rangle", r"w = v \langle u, u \rangle"],
    known_as=_DEFINITION,
    steps=[
        r"\mathbb{E}[X] \text{ is finite}",
        rf"\forall u \in \mathbb{{R}}^n : ({_ALONG_U})",
        at(u="u"),
        use("sub_gaussian_generating", X=_ALONG, v=r"v \langle u, u \rangle"),
        rf"\mathbb{{E}}[{_ALONG}] = m",
        use(
            "generating_shift",
            X=rf"\lambda {_ALONG}",
            Y=r"\lambda Y",
            c="0",
            p=rf"\lambda \mathbb{{E}}[{_ALONG}] + v \langle u, u \rangle \cdot \frac{{\lambda^2}}{{2}}",
            q=r"\lambda m + w \cdot \frac{\lambda^2}{2}",
        ),
    ],
)
_EXPONENT = r"\lambda \langle u, \mu \rangle + \langle u, S u \rangle \lambda^2 / 2"
lemma(
    "normal_direction",
    below(r"\lambda m + w \cdot \frac{\lambda^2}{2}", r"\lambda Y"),
    [
        _VECTOR,
        r"\mu \in \mathbb{R}^n",
        r"S \in \mathbb{R}^{n \times n}",
        r"S \succ 0",
        r"X \sim \mathcal{N}(\mu, S)",
        *_FORM,
        r"m = \langle u, \mu \rangle",
        r"w = \langle u, S u \rangle",
    ],
    known_as="the generating function of its law",
    steps=[
        mgf(rf"\lambda {_ALONG}") + rf" = \exp({_EXPONENT})",
        use(
            "generating_shift",
            X=rf"\lambda {_ALONG}",
            Y=r"\lambda Y",
            c="0",
            p=_EXPONENT,
            q=r"\lambda m + w \cdot \frac{\lambda^2}{2}",
        ),
    ],
)
axiom(
    "normal_entries_independent",
    r"\forall i \in \{1, \dots, n\} : \sigma(X_i) \perp \bigvee_{j : 1 \le j \le n \land j \ne i} \sigma(X_j)",
    _ISOTROPIC,
    known_as="the definition of an isotropic normal law",
)
lemma(
    "inner_with_a_unit_vector",
    r"\langle u, x \rangle = x_j \land \langle u, u \rangle = 1",
    [r"u, x \in \mathbb{R}^n", r"j \in \{1, \dots, n\}", r"u_i = \mathbb{1}\{i = j\}"],
    known_as="taking entries",
    steps=[
        r"\langle u, x \rangle = \sum_{i=1}^n u_i x_i",
        r"= \sum_{i=1}^n \mathbb{1}\{i = j\} x_i",
        r"\langle u, u \rangle = \sum_{i=1}^n u_i u_i",
        r"= \sum_{i=1}^n \mathbb{1}\{i = j\}",
    ],
)
_PLACE = r"j \in \{1, \dots, n\}"
lemma(
    "sub_gaussian_entry",
    below(r"\lambda m + v \cdot \frac{\lambda^2}{2}", r"\lambda X_j"),
    [_VECTOR, "X: sub-Gaussian(v)", _PLACE, r"m = (\mathbb{E}[X])_j"],
    known_as=_DEFINITION,
    steps=[
        r"\mathbb{E}[X] \text{ is finite}",
        use("exists_vector", a=r"\mathbb{1}\{i = j\}", n="n"),
        obtain("u"),
        use("inner_with_a_unit_vector", u="u", x=r"\mathbb{E}[X]"),
        have(r"\forall \omega : X_j = \langle u, X \rangle", use("inner_with_a_unit_vector", u="u", x="X")),
        use("sub_gaussian_direction", u="u", Y="X_j", w="v"),
    ],
)
_SQUARES = r"\sum_{i=1}^n X_i^2"
lemma(
    "sub_gaussian_length",
    r"\mathbb{E}[\|X\|_2^2] \le n v \land \mathbb{E}[\|X\|_2] \le \sqrt{n v}",
    [_VECTOR, "X: sub-Gaussian(v)", r"\mathbb{E}[X] = 0"],
    known_as="summing the variances of the entries",
    steps=[
        r"0 \le v",
        have(
            r"\forall i \in \{1, \dots, n\} : \mathbb{E}[X_i^2] \le v",
            have(
                r"\forall \lambda : " + below(r"\lambda \cdot 0 + v \lambda^2 / 2", r"\lambda X_i"),
                use("sub_gaussian_entry", j="i", m="0"),
            ),
            use("sub_gaussian_of_generating", X="X_i", m="0"),
            use("second_moment_le_proxy", X="X_i"),
        ),
        have(rf"\forall \omega : \|X\|_2^2 = {_SQUARES}", use("norm_sq_eq_sum", x="X")),
        have(rf"\mathbb{{E}}[\|X\|_2^2] = \mathbb{{E}}[{_SQUARES}]", by("equal_operands")),
        use("mean_sum_nonneg", X="X_i^2"),
        have(r"\sum_{i=1}^n \mathbb{E}[X_i^2] \le \sum_{i=1}^n v", by("term_by_term")),
        r"\sum_{i=1}^n v = n v",
        r"\mathbb{E}[\|X\|_2^2] \le n v",
        use("integrable_of_dominated", X=r"1 + \|X\|_2^2", Y=r"\|X\|_2"),
        use("square_of_mean_le", X=r"\|X\|_2"),
    ],
)
lemma(
    "isotropic_normal_entry",
    r"X_j \sim \mathcal{N}(c, v)",
    [*_ISOTROPIC, _PLACE, "c = m_j"],
    known_as="the marginals of a normal vector",
    steps=[
        use("normal_vector_entry", S="v I_n", k="j", Y="X_j"),
        "(v I_n)_{jj} = v",
        suffices(r"X_j \sim \mathcal{N}(m_j, (v I_n)_{jj})"),
    ],
)
