"""What the words and the other formulas of a document lend to a step."""

import pytest

CASES = {
    "a convex function": (
        r"Let $f$ be convex. Then \[ f(t x + (1-t) y) \le t f(x) + (1-t) f(y). \]",
        "holds",
    ),
    "a convex function, and the wrong direction": (
        r"Let $f$ be convex. Then \[ f(x) + f(y) \le 2 f(\frac{x+y}{2}). \]",
        "suspect",
    ),
    "a smooth function": (
        r"Let $g$ be $M$-smooth. Then \[ g(u) \le g(v) + \nabla g(v)^\top (u - v) + \frac{M}{2} \|u - v\|^2. \]",
        "holds",
    ),
    "a definition from an earlier section": (
        r"\section{A} The gaps are \[ r_i = u_i - v_i. \] \section{B} Text. \section{C} "
        r"We get \[ \sum_{i=1}^n (u_i - v_i)^3 = \sum_{i=1}^n r_i^3. \]",
        "definition holds",
    ),
    "a plain letter is new in a new section": (
        r"\section{A} Take \[ g(x) = 3 x. \] \section{B} Text. \section{C} We get \[ g(a) + g(b) = g(a + b). \]",
        "definition undecided",
    ),
    "names that are explained afterwards": (
        r"We get \[ \frac{a + b}{a b} + 1 = \frac{T_1 + T_2}{T_2}. \] Here we define "
        r"\[ T_1 = a + b, \quad T_2 = a b \]",
        "holds definition definition",
    ),
    "two names for one formula": (r"\[ \mathrm{TSS} = \mathrm{SST} = \sum_{i=1}^n z_i^2 \]", "definition definition"),
    "a name in words": (r"\[ a^2 + b = \text{total cost} \]", "definition"),
    "set to zero in the sentence before": (
        r"Now set the slope to zero. \[ \sum_{i=1}^n (z_i - c) = 0 \]",
        "definition",
    ),
    "a null hypothesis": (r"We test \[ H_0: \tau_1 = \tau_2 = 0. \]", "definition definition"),
    "a functional equation": (r"The value solves it. \[ w(s) = c(s) + \gamma w(s + 1) \]", "definition"),
    "an operator before the column mark": (
        r"\begin{align*} \nabla_w &(w^\top w) = 2 w \end{align*}",
        "holds",
    ),
    "two declarations with one description": (
        r"Let $P \in \mathbb{R}^{n \times n}$ and $Q \in \mathbb{R}^{n \times n}$ be given, "
        r"where $U \in \mathbb{R}^{n \times n}$ and $V \in \mathbb{R}^{n \times n}$ are orthogonal matrices. "
        r"Then \[ P U^\top U Q = P Q. \]",
        "holds",
    ),
    "a name with a superscript": (
        r"The payoff is \[ U^\pi(s) = 3 s^2, \] so that \[ U^\pi(2 s) = 4 U^\pi(s). \]",
        "definition holds",
    ),
    "a model of a joint law": (r"The words are drawn like this: \[ p(u, v) = p(u) p(v). \]", "definition"),
    "a product that is deduced": (r"Hence \[ p(u, v) = p(u) p(v). \]", "undecided"),
    "one root of several": (
        r"A fixed point solves \[ m = c m^\rho. \] This gives \[ m = c^{1/(1-\rho)}. \]",
        "definition holds",
    ),
    "the logistic function": (r"Note that \[ \sigma(u) + \sigma(-u) = 1. \]", "holds"),
    "a constant recalls a property": (
        r"\begin{lemma} Let $g$ be $M$-Lipschitz. Then it is continuous. \end{lemma} Text. "
        r"\[ g(u) - g(v) \le M \|u - v\| \]",
        "holds",
    ),
    "a function of other arguments": (
        r"Let $W(s) = s^2$. With two states \[ W(s, t) - W(s, t)/2 = W(s, t)/2. \]",
        "holds",
    ),
    "disjoint events": (r"Let $A$ and $B$ be disjoint events. Then \[ P(B) = P(A \cup B) - P(A). \]", "holds"),
    "one event within another": (r"Suppose $C \subseteq D$. Then \[ P(C \cap D) = P(C). \]", "holds"),
    "a law given by weights": (r"We use \[ P(Z = 1 \mid u) = \frac{e^{u}}{1 + e^{u}}. \]", "definition"),
    "arguments with scripts": (r"The cost is \[ C(u^j, v^j) = 2 u^j - v^j. \]", "definition"),
    "moments that are named in words": (
        r"Let $\tau^2$ be the variance of $W$ and $m$ the mean of $W$. Then \[ E[W^2] - m^2 = \tau^2. \]",
        "holds",
    ),
    "a distribution function in words": (r"Let $K$ be the cdf of $W$. Then \[ K(c) + P(W > c) = 1. \]", "holds"),
    "an eigenvector": (
        r"Let $u$ be an eigenvector of $B$ with eigenvalue $\rho$. Then \[ u^\top B u = \rho u^\top u. \]",
        "holds",
    ),
    "a convex function of a multiple": (
        r"Let $f$ be convex. Then \[ 2 f(u + v) \le f(2u) + f(2v). \]",
        "holds",
    ),
    "a sum is not independent of its terms": (
        r"\begin{example} Two draws are independent. If $R = X + 2 Y$, what is its covariance with $X$? "
        r"\[ \mathrm{Cov}(R, X) = \mathrm{Cov}(X + 2 Y, X) \] \end{example}",
        "holds",
    ),
    "an idempotent matrix": (r"Let $M$ be an idempotent matrix. Then \[ (I - M) M x = 0. \]", "holds"),
}


@pytest.mark.parametrize("case", CASES)
def test_prose(statuses, case):
    text, expected = CASES[case]
    assert statuses(text) == expected


def test_a_formula_that_code_fills_in_is_skipped(statuses):
    assert statuses("$$\n2 \\times `r slope` = `r 2 * slope`\n$$\n", "notes.Rmd") == "skipped"
