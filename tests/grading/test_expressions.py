import json
from pathlib import Path

from verify.grading.marking import mark_answer
from verify.grading.questions import Expression
from verify.grading.setting import Setting

GAUSSIAN = r"""
given = ['\sigma > 0']
answer = '\frac{\mu^2}{2\sigma^2}'
"""
MISTAKEN = GAUSSIAN + r"mistake = [{ answer = '\mu^2/\sigma^2', credit = 0.5, message = 'Halve it.' }]"
THIRD = "answer = '1/3'"
LOG = r"answer = '\log(4/3)/2'" + "\n"
SQUARE = "answer = 'x^2 + 2x + 1'\n"
CONSTANT = "answer = 'a x^2 / 2'\nup_to = 'constant'\nvariables = 'x'\n"
FACTOR = "answer = 'e^{-x^2/2}'\nup_to = 'factor'\n"
ORDER = "given = ['n > 1', 'd > 1']\nanswer = 'n \\log n'\nup_to = 'order'\nvariables = ['n', 'd']\n"

CASES = {
    LOG: {
        "correct": [
            "about 0.144",
            r"$\approx 0.144$",
            "Roughly $0.144$.",
            "It is approximately $0.144$ cm.",
            "0.144\n\nthanks!",
            "0.144\n\nBest wishes,\nChen",
        ],
        "wrong": ["about 0.145\n\nthanks!"],
        "review": [
            "not about $0.144$",
            "0.144\n\nno wait",
            "0.072\n\ntimes two",
            "0.144\n\nsigma",
            "$0.144$ less",
            "$0.144$ s",
        ],
    },
    "prompt = 'Bound the distance.'\ngiven = 'n > 0'\nanswer = '\\sqrt{n/2}'": {
        "correct": [
            "TV <= sqrt(n/2)",
            r"By Pinsker, $d_{TV}(P, Q) \leq \sqrt{2n}/2$",
            r"\|P - Q\|_{TV} \le \sqrt{n/2}",
        ],
        "wrong": ["TV <= n"],
        "review": ["TV >= sqrt(n/2)", "d^2 <= n/2", "2 d <= sqrt(2n)", r"\log(d) \le \log(n/2)/2"],
    },
    "prompt = 'For which t does the bound hold?'\nanswer = 't \\le 3'": {"correct": ["t <= 3"]},
    "answer = '(1/2, 1/4, 1/4)'": {"review": ["1/2, 1/4, 1/4"]},
    GAUSSIAN: {
        "correct": [
            "0.5*(mu/sigma)^2",
            "μ²/(2σ²)",
            r"$D = \frac{\mu^2}{2\sigma^2}$.",
            r"The divergence is $\mu^2 / (2\sigma^2)$.",
            r"From $\mu/\sigma$ we get \[ \boxed{\frac12 \frac{\mu^2}{\sigma^2}} \]",
            r"\begin{align*} D &= \frac{1}{2}(\mu/\sigma)^2 \\ &= \frac{\mu^2}{2\sigma^2} \end{align*}",
            r"D(\mathcal{N}(\mu,\sigma^2) \| \mathcal{N}(0,\sigma^2)) = \frac{\mu^2}{2\sigma^2}",
            "mu^2 /\n(2 sigma^2)",
            r"\abs{\mu}^2 / (2\sigma^2)",
        ],
        "wrong": [
            "mu^2/sigma^2",
            "mu^2/(2 s^2)",
            r"\pm \mu^2/(2\sigma^2)",
            r"\int_0^{\mu/\sigma} t \, dt",
        ],
        "review": [
            r"D(\mathcal{N}(\mu,\sigma^2) \| \mathcal{N}(0,\sigma^2))",
            r"\frac{\mu^2}{2\sigma^2",
            r"It is not $\mu^2/(2\sigma^2)$.",
            r"$\mu^2$ or $\mu^2/(2\sigma^2)$",
            r"$\mu^2$ divided by twice the variance",
            r"$\boxed{z^2/2}$ where $z = \mu/\sigma$",
            "0,5*(mu/sigma)^2",
            "mu^2/sigma^2\n-mu^2/(2 sigma^2)",
            r"\mu^2/\sigma^2 - 1 + 1 = \mu^2/(2\sigma^2)",
            r"\mu > 0",
            r"\text{see pdf}",
            "idk",
            "n/a",
            "?",
            "__import__('os').getcwd()",
        ],
    },
    GAUSSIAN + r"quantity = 'D(\mathcal{N}(\mu,\sigma^2) \| \mathcal{N}(0,\sigma^2))'": {
        "wrong": [r"D(\mathcal{N}(0,\sigma^2) \| \mathcal{N}(\mu,\sigma^2))"],
    },
    "given = ['0 < p < 1', '0 < a < 1']\nanswer = '(1-a)(\\log 2 - H_b(p))'": {
        "correct": [r"(1-a)(\log 2 - H(p,1-p))", r"(1-a)(\log 2 - H(\mathrm{Bern}(p)))"],
        "wrong": [r"\log 2 - H(p,1-p)"],
        "review": [r"(1-a) D(\mathrm{Bern}(p) \| \mathrm{Bern}(1/2))"],
    },
    r"answer = '\Phi(1) - 1/2'": {"review": [r"\int_0^1 e^{-x^2/2}/\sqrt{2\pi} dx"]},
    "given = ['0 < p < 1']\nanswer = '1/(p(1-p))'": {"correct": ["1/p + 1/(1-p)"], "wrong": ["p(1-p)"]},
    # The second and third have the shape of the first, but not its domain.
    "answer = 'x + 1'": {"correct": ["1 + x"], "wrong": [r"1 + x + \log x - \log x", r"1 + x\sqrt{x}/\sqrt{x}"]},
    "given = ['X \\in \\mathbb{R}^{n \\times d}']\nanswer = 'X^\\top X / n + I'": {"wrong": [r"(X^\top X + I) / n"]},
    MISTAKEN: {"partial": ["(mu/sigma)^2"], "wrong": ["mu/sigma"], "correct": ["mu^2/2/sigma^2"]},
    THIRD: {
        "correct": ["0.333", "2/6", "1/3 = 0.333", r"1/3 \approx 0.3", r"\int_0^1 x^2 dx = 1/3", "=1/3"],
        "wrong": ["0.33", "0.334", r"\int_0^1 x^2 dx"],
        "review": ["0,333", "1/3 = 0.5", "one", r"\sum_{k=1}^2 k/9"],
    },
    THIRD + "\nallow = 'sum'": {"correct": [r"\sum_{k=1}^2 k/9"]},
    THIRD + "\nrounding = 'exact'": {"correct": ["1/3"], "wrong": ["0.333333"]},
    LOG + "rounding = { decimals = 2 }": {"correct": ["0.14", "0.1438", r"\log(4/3)/2"], "wrong": ["0.15", "0.1"]},
    LOG + "rounding = { digits = 2 }": {"correct": ["0.14", "1.4e-1"], "wrong": ["0.15", "-0.14", "0"]},
    LOG + "rounding = { absolute = 0.01 }": {"correct": ["0.15"], "wrong": ["0.16"]},
    "answer = 1e-9\nrounding = { relative = 0.01 }": {"correct": ["1.005e-9"], "wrong": ["2e-9", "0"]},
    "answer = 0.996\nrounding = { digits = 3 }": {"correct": ["0.996"], "wrong": ["1.00"]},
    LOG + "rounding = { relative = 0.05 }\nmistake = [{ answer = '0.2', credit = 0.5 }]": {"partial": ["0.205"]},
    "answer = '\\pm\\sqrt{2}'\nrounding = { decimals = 1 }": {"correct": ["1.4, -1.4"], "wrong": ["1.5, -1.4", "1.4"]},
    "answer = '(1/3, 2/3)'\nrounding = { decimals = 2 }": {"correct": ["(0.33, 0.67)"], "wrong": ["(0.67, 0.33)"]},
    "answer = '[0, 1/3)'\nrounding = { decimals = 2 }": {"correct": ["[0, 0.33)"], "wrong": ["[0, 0.33]"]},
    "answer = '\\{2, 3\\}'": {"correct": ["2,3", "x = 3 or x = 2"], "wrong": ["2,4"]},
    "answer = 1000": {"correct": ["1,000", "10^3"], "wrong": ["100"]},
    "answer = '1'\nalso = ['2']": {"correct": ["1", "2"], "wrong": ["3"]},
    SQUARE + "prompt = 'Expand $(x+1)^2$.'": {"correct": ["1 + 2x + x^2"], "wrong": ["(1+x)^2", "1*(x+1)^2 + 0"]},
    SQUARE + "form = 'expanded'\nform_credit = 0.25": {
        "correct": ["1 + x^2 + 2x"],
        "partial": ["x(x+2) + 1", "x^2 + x + x + 1"],
        "wrong": ["x^2 + 1"],
    },
    "answer = 'x(x-1)(x+1)'\nform = 'factored'": {"correct": ["(x+1)(x-1)x"], "wrong": ["x(x^2-1)", "x^3 - x"]},
    "answer = '(x+1)/x'\nform = 'single_fraction'": {"correct": [r"\frac{1+x}{x}"], "wrong": ["1 + 1/x"]},
    "answer = '3/4'\nform = 'number'": {"correct": ["3/4", "0.75"], "wrong": ["6/8", "1 - 1/4"]},
    "answer = '(e^x + e^{-x})/2'\nforbid = 'cosh'": {"correct": ["e^x/2 + e^(-x)/2"], "wrong": [r"\cosh x"]},
    "given = ['p + q = 1']\nanswer = 'p(1-p)'\nsymbols = ['p']": {"correct": ["p - p^2"], "wrong": ["p q"]},
    CONSTANT: {
        "correct": ["a x^2/2 + C", r"a (x^2 - 1)/2"],
        "wrong": ["a x^2", "a x^2/2 + x", "0", r"\infty", "10^{30} + x"],
        "review": [r"x + \infty"],
    },
    FACTOR: {"correct": [r"e^{-x^2/2}/\sqrt{2\pi}"], "wrong": ["e^{-x^2}", "0", "e^{-x^2/2} + 1"]},
    ORDER: {
        "correct": [r"3 n \log n + n", r"O(n \log n)", r"\Theta(n \log_2 n)"],
        "wrong": ["n", "n^2", r"n d \log n"],
    },
    "given = ['v \\in \\mathbb{R}^n']\nanswer = '\\|v\\|_2^2'": {"correct": [r"\sum_{i=1}^n v_i^2", r"v^\top v"]},
    "given = ['A \\in \\mathbb{R}^{n \\times d}']\nanswer = 'A^\\top A'": {"wrong": [r"A A^\top"], "review": ["A A"]},
    "given = ['X, Y: random variable']\nquantity = 'I(X;Y)'\nanswer = 'H(X) - H(X|Y)'": {
        "correct": ["H(Y) - H(Y|X)"],
        "wrong": ["I(X;Y)", "I(Y;X)", "H(X)"],
    },
}


def test_outcome(mark, table, answer, outcome):
    found = mark(table, answer)
    assert found.outcome == outcome, found


def test_a_known_mistake_has_its_own_credit_and_message(mark):
    found = mark(MISTAKEN, "mu^2/sigma^2")
    assert (found.credit, found.message) == (0.5, "Halve it.")


def test_the_student_is_told_the_kind_of_slip_and_staff_the_rest(mark):
    found = mark(GAUSSIAN, "3 mu^2/(2 sigma^2)")
    assert "constant factor" in found.message and "factor of 3" not in found.message
    assert "factor of 3" in found.detail


def test_marking_never_contradicts_a_labelled_pair():
    lines = (Path(__file__).parents[1] / "cases" / "answers.jsonl").read_text("utf-8").splitlines()
    for case in map(json.loads, lines[::12]):
        setting = Setting(tuple(case["given"]), None, 0, 20)
        found = mark_answer(Expression(id="1", answer=case["reference"]), case["answer"], setting)
        assert found.outcome in ("review", "correct" if case["equal"] else "wrong"), case


def test_a_short_decimal_is_told_the_rule(mark):
    assert "Give 3 decimal places" in mark(LOG + "rounding = { decimals = 3 }", "0.14").message
    assert "Give 3 significant digits" in mark(LOG + "rounding = { digits = 3 }", "D = 0.14").message
    assert "three significant digits" in mark(LOG, "0.14").message
    assert "digits" not in mark(LOG + "rounding = { decimals = 3 }", "0.145").message


def test_an_answer_in_the_other_unit_of_information_goes_to_review(mark):
    in_bits = {"about 1.46 bits": "correct", "1.01 bits": "wrong", "$1.011$ nats": "review", "1.459 nats": "review"}
    assert {text: mark(r"answer = '2/3 + \log(3)/2'", text, 2).outcome for text in in_bits} == in_bits
    in_nats = {r"$\approx 0.144$ nats": "correct", "0.144 bits": "review", "0.208 bits": "review"}
    assert {text: mark(LOG, text).outcome for text in in_nats} == in_nats
    assert [mark("answer = 3", text).outcome for text in ("3 bits", "2.08 nats")] == ["correct", "review"]
