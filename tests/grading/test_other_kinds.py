import pytest

COSH = r"""
kind = 'bound'
quantity = '\log\cosh\lambda'
answer = '\lambda^2/2'
"""
LOWER = r"""
kind = 'bound'
direction = 'lower'
given = ['x > 0']
quantity = 'x^2 + 1'
answer = '2x'
trivial = '0'
weaker_credit = 0.25
"""
GIBBS = r"""
kind = 'derivation'
given = ['P, Q: positive distribution']
answer = '''D(P \| Q) = \sum_x P(x) \log\frac{P(x)}{Q(x)} \ge \sum_x P(x) (1 - Q(x)/P(x))
  = \sum_x P(x) - \sum_x Q(x) = 0'''
"""
SQUARES = r"""
kind = 'derivation'
answer = 'x^2 + y^2 = (x - y)^2 + 2xy \ge 2xy'
"""
BARE = "kind = 'derivation'\nanswer = 'x^2 + y^2 \\ge 2xy'"
EXPANSION = r"""
kind = 'derivation'
answer = '(a + b)^2 = (a + b)(a + b) = a(a + b) + b(a + b) = a^2 + 2ab + b^2'
mistake = [{ answer = 'a^2 + b^2', credit = 0.1, message = 'Where is the cross term?' }]
"""
SOLVING = r"""
kind = 'derivation'
answer = '''3x + 2 = x + 8
2x + 2 = 8
2x = 6
x = 3'''
"""
NUMERIC = "kind = 'derivation'\nanswer = '\\log 8 - \\log 4 = \\log(8/4) = \\log 2'"
PROCESSING = r"""
kind = 'derivation'
given = ['X, Y, Z: random variable', 'X \to Y \to Z']
answer = 'I(X;Z) \le I(X;Z) + I(X;Y|Z) = I(X;Y,Z) = I(X;Y) + I(X;Z|Y) = I(X;Y)'
"""
CONDITIONING = r"""
kind = 'derivation'
given = ['X, Y: random variable']
answer = 'H(X|Y) = H(X) - I(X;Y) \le H(X)'
"""
PAIR = r"""
kind = 'object'
find = ['p', 'q']
property = ['p + q = 1', '0 < p < q']
answer = 'p = 1/3, q = 2/3'
mistake = [{ answer = 'p = 1/2, q = 1/2', credit = 0.5 }]
"""
LAWS = r"""
kind = 'object'
find = ['P', 'Q']
property = ['D(P \| Q) > D(Q \| P)']
answer = 'P = (1/2, 1/2), Q = (1/10, 9/10)'
"""
MATRICES = r"""
kind = 'object'
find = ['A', 'B']
property = ['A B \ne B A']
answer = 'A = [[0, 1], [0, 0]], B = [[0, 0], [1, 0]]'
"""
OPTIMISER = r"""
kind = 'object'
given = ['c > 0']
find = 't'
property = 'c t^2 - 2 a t \le c x^2 - 2 a x'
answer = 'a / c'
"""

MASSES = "kind = 'object'\nfind = 'P'\nproperty = 'H(P) = (7/4) \\log 2'\nanswer = 'P = (1/2, 1/4, 1/8, 1/8)'"
VECTOR = "kind = 'object'\nfind = 'v'\nproperty = 'v^\\top v = 9'\nanswer = '[1, 2, 2]'"
CAPACITY = r"""
kind = 'bound'
given = ['s > 0']
quantity = '\frac12 \log_2(1 + s)'
answer = '\frac{s}{2 \ln 2}'
"""

CASES = {
    MASSES: {
        "correct": [
            "P = 1/2, 1/4, 1/8, 1/8",
            "P = [0.5, 0.25, 0.125, 0.125]",
            r"$\left\{\frac18, \frac18, \frac14, \frac12\right\}$",
            "0,1/2,1/4,1/8,1/8.",
            "1/2, 1/4, 1/8, 1/8\n\nthanks!",
        ],
        "wrong": ["P = 1/4, 1/4, 1/4, 1/4", "[0.5, 0.5]"],
        "review": ["P = 0,5; 0,25; 0,125; 0,125"],
    },
    VECTOR: {"correct": ["v = 2, 2, 1", "[0, 3]", "[[2], [1], [2]]"], "wrong": ["1, 1, 1"]},
    CAPACITY: {
        "correct": [r"C \le s/(2 \ln 2)"],
        "partial": ["0.73 s + 0.5", "0.8 s", "C(s) <= s"],
        "wrong": ["0.71 s", "0.7211 s"],
        "review": ["0.72135 s", "0.7213 s", "0.722 s", "s/1.386", r"\log_2(1 + s) \le s/\ln 2"],
    },
    COSH: {
        "correct": [r"0.5\lambda^2", r"\log\cosh\lambda \le \lambda^2/2"],
        "partial": [r"\lambda^2", r"|\lambda|"],
        "wrong": [
            r"\lambda^2/2.01",
            r"\lambda",
            r"\infty",
            r"\log\cosh\lambda",
            r"\log\cosh\lambda + 1",
            r"\log((e^\lambda + e^{-\lambda})/2)",
            r"\lambda^2/2 + 0\sqrt{\lambda}",
        ],
        "review": [r"\log\cosh\lambda \ge \lambda^2/2", r"\lambda^2 + 10^9"],
    },
    LOWER: {"correct": ["x + x", "2x + (x - 1)^2/2"], "partial": ["x"], "wrong": ["3x", "0", "-1"]},
    GIBBS: {
        "correct": [
            r"D(P\|Q) = -\sum_x P(x)\log(Q(x)/P(x)) \ge -\log\sum_x P(x) Q(x)/P(x) = -\log 1 = 0",
            r"0 = \sum_x P(x)(1 - Q(x)/P(x)) \le \sum_x P(x)\log(P(x)/Q(x)) = D(P\|Q)",
            r"D(P\|Q) \ge \sum_x P(x)(1 - Q(x)/P(x)) = 0",
            r"-D(P\|Q) = \sum_x P(x) \log(Q(x)/P(x)) \le \log\sum_x Q(x) = \log 1 = 0",
        ],
        "partial": [r"D(P\|Q) = \sum_x P(x)\log(P(x)/Q(x)) \ge \sum_x P(x)(P(x)/Q(x) - 1) \ge 0"],
        "wrong": [r"D(P\|Q) = D(Q\|P) \ge 0"],
        "review": [
            r"D(P\|Q) \ge 0",
            r"D(P\|Q) = D(P\|Q) + 0 \ge 0",
            r"D(P\|Q) = \sum_x P(x)\log(P(x)/Q(x)) \ge 0",
            r"D(P\|Q) = \sum_x P(x)\log(P(x)/Q(x))",
            r"D(P\|Q) = -\sum_x P(x)\log(Q(x)/P(x)) \ge 0",
            r"D(P\|Q) = \log e^{D(P\|Q)} \ge \log 1 = 0",
            r"D(P\|Q) \ge D(P\|Q)/2 \ge 0",
            "By Jensen's inequality.",
        ],
    },
    SQUARES: {
        "correct": [
            "x^2 + y^2 - 2xy = (x - y)^2 >= 0",
            "x^2 + y^2 = 2xy + (y - x)^2 >= 2xy",
            "x^2 + y^2\n= (x-y)^2 + 2xy\n>= 2xy",
            "x^2 + y^2 = (x-y)^2 + 2xy >= 2xy\n\nthanks!",
        ],
        "wrong": ["x^2 + y^2 = (x + y)^2 >= 2xy", "By expanding, $$x^2 + y^2 = (x + y)^2 >= 2xy$$"],
        "review": [
            "x^2 + y^2 - 2xy >= 0",
            "x^2 + y^2 <= 2x^2 + 2y^2 >= 2xy",
            "On the axes, $$x^2 + y^2 = (x + y)^2 >= 2xy$$",
            "Since $xy = 0$, $$x^2 + y^2 = (x + y)^2 >= 2xy$$",
            "x^2 + y^2 = x x + y y >= 2xy",
            "x^2 + y^2 >= (x + y)^2/2 >= 2xy",
            "x^2 + y^2 = u^2 + 2xy >= 2xy",
            r"If $x = y$ then $$x^2 + y^2 = 2x^2 \ge 2xy$$",
        ],
    },
    BARE: {"correct": ["x^2 + y^2 = (x-y)^2 + 2xy >= 2xy"], "review": ["x^2 + y^2 >= 2xy"]},
    EXPANSION: {
        "correct": [
            "(a+b)^2 = a(a+b) + b(a+b) = a^2 + 2ab + b^2",
            "(a+b)^2 = a^2 + ab + ba + b^2 = a^2 + 2ab + b^2",
            "We have $$(a+b)^2 = (a+b)(a+b)$$ and so $$(a+b)(a+b) = a^2 + ab + ab + b^2 = a^2 + 2ab + b^2.$$",
        ],
        "partial": ["(a+b)^2 = (a+b)(a+b) = a^2 + ab + b^2", "(a+b)^2 = a^2 + b^2"],
        "review": [
            "(a+b)^2 = (a+b)(a+b)",
            "(a+b)^2 = a^2 + 2ab + b^2",
            "(a+b)^2 = (b+a)^2 = b^2 + 2ab + a^2",
            "(a+b)^2 = (a+b)^2 + a - a = a^2 + 2ab + b^2",
        ],
    },
    SOLVING: {
        "correct": ["3x + 2 = x + 8\n2x = 6\nx = 3", r"3x + 2 = x + 8 \iff 3x - x = 8 - 2 \iff x = 3"],
        "partial": ["3x + 2 = x + 8\n2x + 2 = 8\n2x = 10\nx = 5"],
        "review": ["3x + 2 = x + 8\nx = 3"],
    },
    NUMERIC: {
        "correct": [r"\log 8 - \log 4 = 3\log 2 - 2\log 2 = \log 2"],
        "review": [r"\log 8 - \log 4 = 0.693 = \log 2"],
    },
    CONDITIONING: {"review": ["H(X|Y) = H(X,Y|Y) <= H(X)", "H(X|Y) = H(X|Y) + H(X) - H(X) <= H(X)"]},
    PAIR: {
        "correct": [
            "p = 0.1, q = 0.9",
            "q = 3/4 and p = 1/4",
            "(0.2, 0.8)",
            r"Since $p < q$, take $\boxed{p = 0.2, q = 0.8}$.",
            "$p = 0.4$, $q = 0.6$",
            "(p, q) = (0.3, 0.7)",
        ],
        "partial": ["p = 0.5, q = 0.5"],
        "wrong": ["p = 0.9, q = 0.1", "p = 0, q = 1"],
        "review": ["p = 0.1", "p = t, q = 1 - t", "p = 0.1, q = 0.9, p = 0.3"],
    },
    LAWS: {
        "correct": ["P = (1/3, 1/3, 1/3), Q = (0.01, 0.49, 0.5)", "P = 1/2, 1/2, Q = [0.1, 0.9]\n\nThank you"],
        "wrong": ["P = (1/2, 1/2), Q = (1/2, 1/2)", "P = (5, 5), Q = (1/10, 9/10)"],
    },
    MATRICES: {
        "correct": [
            r"A = \begin{pmatrix} 1 & 1 \\ 0 & 1 \end{pmatrix}, B = \begin{pmatrix} 1 & 0 \\ 1 & 1 \end{pmatrix}"
        ],
        "wrong": ["A = [[1, 0], [0, 2]], B = [[3, 0], [0, 4]]"],
    },
    OPTIMISER: {
        "correct": ["t = 2a/(2c)", "t^* = a/c"],
        "wrong": ["a/(2c)", r"\frac{d}{da} a^2/(2c)"],
        "review": ["x"],
    },
}


def test_outcome(mark, table, answer, outcome):
    found = mark(table, answer)
    assert found.outcome == outcome, found


def test_the_first_bad_step_is_named_and_earlier_ones_earn_credit(mark):
    early = mark(EXPANSION, "(a+b)^2 = (a+b)(a+b) = a(a+b) + b = a^2 + 2ab + b^2")
    late = mark(EXPANSION, "(a+b)^2 = (a+b)(a+b) = a(a+b) + b(a+b) = a^2 + 3ab + b^2")
    assert early.message.startswith("Step 2,") and late.message.startswith("Step 3,")
    assert (early.credit, late.credit) == (0.25, 0.5)


def test_a_weaker_bound_earns_the_stated_credit(mark):
    assert mark(LOWER, "x").credit == 0.25


@pytest.mark.parametrize("log_base", [None, 2])
@pytest.mark.parametrize(
    ("working", "expected"),
    [
        ("I(X;Z) <= I(X;Y,Z) = I(X;Y) + I(X;Z|Y) = I(X;Y)", "correct"),
        ("I(X;Y) = I(X;Y,Z) >= I(X;Z)", "correct"),
        (r"I(X;Z)/\log 2 <= I(X;Y,Z)/\log 2 = I(X;Y)/\log 2", "correct"),
        (r"I(X;Z)/\log 2 <= I(X;Y)/\log 2", "review"),
        (r"I(X;Z) = I(X;Z)/\log_2 2 <= I(X;Y)/\log_2 2 = I(X;Y)", "review"),
        ("-2 I(X;Z) <= -2 I(X;Y,Z) = -2 I(X;Y)", "review"),
    ],
)
def test_neither_the_unit_nor_a_common_factor_changes_a_derivations_mark(mark, working, expected, log_base):
    assert mark(PROCESSING, working, log_base).outcome == expected


def test_a_student_sees_the_values_of_both_sides_unless_one_is_the_keys(mark):
    for found in (mark(LOWER, "3x"), mark(SQUARES, "x^2 + y^2 = (x + y)^2 >= 2xy"), mark(SQUARES, "x^2 + y^2 >= 3xy")):
        assert " at x = " in found.message and "Here " in found.message and not found.detail
    weak = mark(LOWER, "x")
    assert " at x = " in weak.message and "Here " not in weak.message
    assert weak.detail.startswith("Here ") and "x = " not in weak.detail
