"""Bad input raises InputError, with a caret under the place, the cause and a way forward."""

import pickle

import pytest

from verify import InputError
from verify.language.errors import LimitError
from verify.notation import read_claim, read_expression

P = ["P, Q: distribution"]
A = [r"A \in \mathbb{R}^{n \times d}"]

# The statement, with ▸ before the place; its givens; words of the cause; and words of the way forward.
CASES = [
    (r"D(P \| ▸q) \ge 0", P, "q is a real number", 'Add "q: distribution"'),
    (r"x ▸\foo 1 > 0", [], r"\foo is not a command", "Did you mean"),
    (r"▸\sqr{x} > 0", [], r"\sqr is not a command", r"Did you mean \sqrt?"),
    ("▸(x + 1 > 0", [], "never closed", "brackets balance"),
    ("x > 0▸)", [], "never opened", "brackets balance"),
    ("▸x + 1", [], "a statement is needed", "Write a relation"),
    ("x + ▸> 1", [], "a term is missing", "Check"),
    ("x > ▸", [], "ends too soon", "Complete it"),
    ("▸f(x) > 0", [], "not declared", "Define it"),
    ("▸F(x, y) > 0", [], "not declared", "Define it"),
    ("▸entropy > 0", [], "not a word", "Check its spelling"),
    ("x ▸☃ 0", [], "not a sign", "Write it in LaTeX"),
    ("a/b ▸c > 0", [], "above or below the line", "Add brackets"),
    (r"p \log p▸/q > 0", [], "takes in this fraction", "Add brackets"),
    (r"▸\zeta(2) > 0", [], "not declared", "Define it"),
    ("1 ▸2 > 0", [], "side by side", r"put \cdot"),
    (r"\Phi^{-1▸}(p) > 0", [], "inverse of this function", "write a fraction"),
    ("H(▸P, Q) > 0", P, "Hellinger distance or the cross-entropy", r"Write \sqrt"),
    (r"▸\int x dx > 0", [], "limits of this integral", r"as in \int_0^1"),
    (r"▸\int_0^1 x > 0", [], "no differential", "End it with dx"),
    (r"\int_0^1 dx ▸x > 0", [], "ends an integral", "Put it last"),
    (r"\int_0^▸12x dx > 0", [], "one digit", "in braces"),
    (r"\sum_{▸k m} k > 0", [], "a statement is needed", "Write a relation"),
    (r"▸A A = A", A, "multiplies a matrix of shape n × d", "transposes"),
    (r"A ▸\le A", A, "compare numbers", r"use \preceq"),
    (r"I(X; ▸Q) \ge 0", [], "Q is a real number", 'Add "Q: random variable"'),
    (r"D(▸P \| Q) \le D(P \| R)", [], "P is a real number", 'Add "P, Q, R: distribution"'),
    (r"▸H(P) \ge I(x; y)", [], "P is a real number", 'Add "P: distribution" and "x, y: random variable"'),
    (r"\begin{cases} 1 & f > ▸0 \end{cases} = 1", ["f: function"], "whole function", "Write its argument"),
]


@pytest.mark.parametrize(("marked", "given", "cause", "advice"), CASES)
def test_place_cause_and_way_forward(marked, given, cause, advice):
    statement = marked.replace("▸", "")
    with pytest.raises(InputError) as raised:
        read_claim(statement, given)
    shown, message = str(raised.value).split("\n")
    assert shown == statement
    assert message.index("^") == marked.index("▸")
    assert cause in message
    assert advice in message


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        (["P: distribution", "P: event"], "declared twice"),
        (["g(x) := x", "g(x) := 2x"], "meaning twice"),
        (["g(x) := g(x) + 1"], "in terms of itself"),
        (["P: thing"], "not a"),
        ([r"X \sim N(0, 1)", r"X \sim N(0, 2)"], "two laws"),
        ([r"X \sim \mathrm{Unif}\{1, 6\}"], "finite set"),
        ([3], "must be a string"),
    ],
)
def test_bad_givens(given, cause):
    with pytest.raises(InputError, match=cause):
        read_claim("x > 0", given)


TOO_MUCH = {
    "length": "x+" * 10_000 + "x",
    "brackets": "(" * 60 + "x" + ")" * 60,
    "signs": "-" * 5000 + "x",
    "quotients": "x" + "/x" * 2000,
    "factorials": "x" + "!" * 2000,
    "tower": "x" + "^x" * 5000,
}


@pytest.mark.parametrize("kind", TOO_MUCH)
def test_limits(kind):
    with pytest.raises(LimitError, match=r"Split it up|Name its parts"):
        read_claim(f"{TOO_MUCH[kind]} > 0")


def test_long_lists_do_not_exhaust_the_stack():
    assert len(read_claim(",".join(f"x>{k % 9}" for k in range(1100))).statement.args) == 1100


def test_a_long_formula_is_shown_around_the_place():
    with pytest.raises(InputError) as raised:
        read_claim("x + " * 200 + r"\foo + y > 0")
    shown, message = str(pickle.loads(pickle.dumps(raised.value))).split("\n")
    assert len(shown) <= 100
    assert shown[message.index("^") :].startswith(r"\foo")


def test_the_root_of_an_identity_of_no_size_is_refused_when_read():
    with pytest.raises(InputError, match="size of I"):
        read_expression("I^{1/2}", [r"M \in \mathbb{R}^{n \times n}"])
