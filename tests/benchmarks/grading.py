"""`verify grade` on a made-up class: time, memory, and whether each mark is the one that the answer was built to get.

Usage: python tests/benchmarks/grading.py [STUDENTS ...]    (500 and 5000 by default)

Each student hands in a .tex or .md file with 20 answers: 16 expressions, a bound, a derivation, an object and a table.
Answers are respelt with random numbers, so that most are met only once and a cache of texts cannot carry the run.
Of the expressions 70% are right, 20% are a common mistake and 10% a mistake of the student's own.
"""

import json
import random
import sys
import tempfile
from pathlib import Path

from measuring import measure

from verify import simulate

VECTORS = [r"X \in \mathbb{R}^{n \times d}", r"y \in \mathbb{R}^n", r"w \in \mathbb{R}^d", r"\lambda > 0"]
# The givens; the key, then other right answers; common mistakes.
EXPRESSIONS = [
    ([r"\sigma > 0"], [r"\frac{\mu^2}{2\sigma^2}", "0.5*(mu/sigma)^2"], [r"\mu^2/\sigma^2", r"\frac{\mu^2}{2\sigma}"]),
    (["a, b > 0"], [r"\log(a/b) + b/a - 1", r"\log a - \log b + (b - a)/a"], [r"\log(b/a) + a/b - 1"]),
    (["0 < p < 1"], [r"-p\log p - (1-p)\log(1-p)", r"p\log\frac{1-p}{p} - \log(1-p)"], [r"-p \log p"]),
    (["0 < p < 1"], [r"\frac{1}{p(1-p)}", "1/p + 1/(1-p)"], ["p(1-p)", "1/p"]),
    ([r"\lambda > 1"], [r"\lambda + 1/\lambda", r"(\lambda^2 + 1)/\lambda"], [r"\lambda - 1/\lambda"]),
    ([r"\lambda > 0"], [r"(1 - 1/\lambda^2)_+", r"\max(0, 1 - \lambda^{-2})"], [r"1 - 1/\lambda^2"]),
    (["t > 0"], [r"\mathrm{sign}(y) \max(|y| - t, 0)", r"(y - t)_+ - (-y - t)_+"], [r"\max(y - t, 0)", "y - t"]),
    ([], [r"\tanh x", r"\frac{e^{2x} - 1}{e^{2x} + 1}"], [r"\sinh x", r"-\tanh x"]),
    (["n, t > 0"], [r"2 e^{-n t^2/4}", "2*exp(-n*t**2/4)"], ["2 e^{-n t^2/2}", "e^{-n t^2/4}"]),
    ([r"\delta, \tau, \sigma > 0"], [r"\delta(\tau^2 - \sigma^2)", "δ(τ − σ)(τ + σ)"], [r"\tau^2 - \sigma^2"]),
    ([], [r"\frac{1}{2}\log\frac{4}{3}", r"\log 2 - \frac{\log 3}{2}"], [r"\frac{1}{2}\log_2\frac{4}{3}"]),
    (["x, y > 0"], ["[[1/x, -1/y], [-1/y, x/y^2]]"], ["[[1/x, 1/y], [1/y, x/y^2]]"]),
    (VECTORS, [r"X^\top (X w - y) + \lambda w", r"(X^\top X + \lambda I) w - X^\top y"], [r"X^\top (y - X w)"]),
    (VECTORS, [r"(X^\top X + \lambda I)^{-1} X^\top y", r"X^\top (X X^\top + \lambda I)^{-1} y"], [r"X^\top y"]),
    (["X, Y: random variable"], ["H(X) + H(Y) - H(X,Y)", "H(X) - H(X|Y)"], ["H(X) - H(Y|X)", "H(X) + H(Y)"]),
    (["P, Q: positive distribution"], [r"H(P) + D(P \| Q)", r"-\sum_x P(x) \log Q(x)"], [r"H(P) + D(Q \| P)"]),
]
OTHERS = r"""
[[question]]
id = "17"
kind = "bound"
quantity = '\log\cosh\lambda'
answer = '\lambda^2/2'

[[question]]
id = "18"
kind = "derivation"
given = ['P, Q: positive distribution']
answer = 'D(P\|Q) = \sum_x P(x) \log(P(x)/Q(x)) \ge \sum_x P(x) (1 - Q(x)/P(x)) = \sum_x P(x) - \sum_x Q(x) = 0'

[[question]]
id = "19"
kind = "object"
find = ['p', 'q']
property = [
  '0 < p < 1',
  '0 < q < 1',
  'D(\mathrm{Bern}(p) \| \mathrm{Bern}(q)) > D(\mathrm{Bern}(q) \| \mathrm{Bern}(p))',
]
answer = 'p = 1/2, q = 1/10'

[[question]]
id = "20"
kind = "simulation"
experiment = "spiked"
quantity = "top_eigenvalue"
grid = { n = [50, 200], lam = [0.5, 1, 2] }
samples = 20
false_alarm = 0.0001
"""


def assignment():
    tables = (
        f'[[question]]\nid = "{number}"\ngiven = {json.dumps(given)}\nanswer = {json.dumps(right[0])}\n'
        for number, (given, right, _) in enumerate(EXPRESSIONS, 1)
    )
    return 'title = "Benchmark"\ninstructions = "Logarithms are natural."\n' + "\n".join(tables) + OTHERS


def respelt(formula, rng):
    k = rng.randint(2, 999)
    return rng.choice([rf"\frac{{1}}{{{k}}} ({k} ({formula}))", f"{k + 1} ({formula}) / {k + 1}", f"({formula}) {k}^0"])


def expression(right, mistakes, rng):
    luck = rng.random()
    if luck < 0.7:
        return respelt(rng.choice(right), rng), "correct"
    if luck < 0.9:
        return respelt(rng.choice(mistakes), rng), "wrong"
    return f"{rng.randint(101, 999) / 100} ({rng.choice(right + mistakes)})", "wrong"


def bound(rng):
    luck = rng.random()
    factor, outcome = (0.5, "correct") if luck < 0.7 else (rng.randint(1, 4), "partial") if luck < 0.85 else (0, "")
    return respelt(rf"{factor or rng.randint(1, 45) / 100} \lambda^2", rng), outcome or "wrong"


def derivation(rng):
    sound = rng.random() < 0.7
    middle = respelt(r"\sum_x P(x) (1 - Q(x)/P(x))" if sound else r"\sum_x P(x) (P(x)/Q(x) - 1)", rng)
    chain = rf"D(P\|Q) = -\sum_x P(x) \log(Q(x)/P(x)) \ge {middle} = \sum_x (P(x) - Q(x)) = 0"
    return chain, "correct" if sound else "partial"


def an_object(rng):
    near_half, far = rng.randint(400, 600) / 1000, rng.randint(1, 300) / 1000
    return (
        (f"p = {near_half}, q = {far}", "correct") if rng.random() < 0.7 else (f"p = {far}, q = {near_half}", "wrong")
    )


def write_class(folder, size):
    rng = random.Random(0)
    drawn = simulate("spiked", n=[50, 200], lam=[0.5, 1, 2], samples=20 * size, seed=1)
    expected, texts = {}, set()
    (folder / "submissions").mkdir()
    for student in range(size):
        answers = [expression(right, mistakes, rng) for _, right, mistakes in EXPRESSIONS]
        answers = [(f"${text}$", outcome) for text, outcome in (*answers, bound(rng), derivation(rng), an_object(rng))]
        own = (values["top_eigenvalue"][20 * student : 20 * student + 20] for values in drawn.samples)
        rows = (f"{p['n']}, {p['lam']}, {x.mean():.4f}, {x.std():.4f}" for p, x in zip(drawn.points, own, strict=True))
        answers.append(("\n".join(["n, lam, mean, std", *rows]), "correct"))
        suffix, form = [("tex", "\\begin{answer}{%d}\n%s\n\\end{answer}\n"), ("md", "Answer %d:\n%s\n\n")][student % 2]
        page = "".join(form % (number, text) for number, (text, _) in enumerate(answers, 1))
        (folder / "submissions" / f"s{student}.{suffix}").write_text(page, encoding="utf-8")
        expected[f"s{student}"] = [outcome for _, outcome in answers]
        texts |= set(enumerate(text for text, _ in answers))
    (folder / "assignment.toml").write_text(assignment(), encoding="utf-8")
    return expected, len(texts)


def run(size):
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        expected, distinct = write_class(folder, size)
        command = [sys.executable, "-m", "verify", "grade", "assignment.toml"]
        cost = measure([*command, "submissions", "-o", "grades", "--jobs", "2"], folder)
        students = json.loads((folder / "grades" / "results.json").read_text("utf-8"))["students"]
    surprises = [
        question
        for student in students
        for question, outcome in zip(student["questions"], expected[student["id"]], strict=True)
        if question["outcome"] != outcome
    ]
    print(
        f"{len(students)} students, {20 * size} answers ({distinct} distinct): {cost.seconds:.1f} s, "
        f"{cost.cpu:.1f} s of CPU, {cost.megabytes:.0f} MB over all processes, {len(surprises)} unexpected marks"
    )
    for question in surprises[:5]:
        print(f"  {question['id']}: {question['answer']} is {question['outcome']}. {question['message']}")


if __name__ == "__main__":
    for size in map(int, sys.argv[1:] or [500, 5000]):
        run(size)
