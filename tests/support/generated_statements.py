"""Seeded streams of statements on which the provers and the search might disagree."""

import json
import random
from dataclasses import replace
from fractions import Fraction
from pathlib import Path

from verify import InputError
from verify.language.terms import Number, apply, rebuild, walk
from verify.notation import read_claim

CASES = Path(__file__).parents[1] / "cases"
NUMBERS = ["0", "1", "1", "2", "2", "3", "1/2", "1/4", "1.001", "0.999"]
RELATIONS = [r"\le", r"\le", r"\ge", r"\ge", "<", ">", "=", r"\ne"]
DOMAINS = ["{0} > 0", r"{0} \ge 0", "0 < {0} < 1", r"0 \le {0} \le 1", r"{0} \ge 1", "{0} < 0", r"{0} \in \mathbb{{Z}}"]
LINEAR = ["{0} + {1}", "{0} + {1}", "{0} - ({1})", "2({0})", "({0})/2", r"\max({0}, {1})", r"\min({0}, {1})"]
ALGEBRA = [*LINEAR, "({0})({1})", "({0})^2", r"\frac{{{0}}}{{{1}}}", r"\sqrt{{{0}}}", r"\left|{0}\right|"]
ANALYSIS = [*ALGEBRA, r"\log({0})", r"\log(1 + {0})", r"\exp({0})", r"\exp(-({0}))", r"({0})\log({0})", "({0})^3"]
SPECIAL = [r"\tanh({0})", r"\cosh({0})", r"\Phi({0})", r"\sin({0})", r"\cos({0})", r"\arctan({0})", "({0})^({1})"]
SPECIAL += [r"\mathrm{{sign}}({0})", "({0})_+", r"\lfloor {0} \rfloor"]


def grown(rng, leaves, forms, depth):
    if depth == 0 or rng.random() < 0.2:
        return rng.choice(leaves)
    return rng.choice(forms).format(*(grown(rng, leaves, forms, depth - 1) for _ in range(2)))


def scalar(rng):
    given = [rng.choice(DOMAINS).format(x) for x in "xy" if rng.random() < 0.7] + ["x < y"] * (rng.random() < 0.15)
    return given, ["x"] * 9 + ["y"] * 4 + NUMBERS, ANALYSIS * 2 + SPECIAL


def calculus(rng):
    body = grown(rng, ["t", "t", "t", "x", "1", "2"], ANALYSIS, 2)
    low, high = rng.choice([("0", "1"), ("0", "x"), ("-1", "1"), ("1", r"\infty"), ("0", r"\infty")])
    binders = [rf"\int_{{{low}}}^{{{high}}} ({body}) \, dt", rf"\sup_{{t > 0}} ({body})", rf"\inf_{{t}} ({body})"]
    binders += [rf"\lim_{{t \to {high}}} ({body})", rf"\frac{{d}}{{dx}} ({body.replace('(t', '(x')})"]
    binders += [rf"\sum_{{t=1}}^{{{rng.choice(['3', 'n', chr(92) + 'infty'])}}} ({body})"]
    return [rng.choice(DOMAINS[:6]).format("x")], [f"({rng.choice(binders)})"] * 8 + ["x", *NUMBERS[:5]], LINEAR[:5]


def divergence(rng):
    laws = ["P", "Q", "P", "Q", "(P + Q)/2"]
    leaves = [
        form.format(*rng.sample(laws, 2))
        for form in [r"D({0} \| {1})", "TV({0}, {1})", "H^2({0}, {1})", r"\chi^2({0} \| {1})", "H({0})"] * 2
    ]
    leaves += [r"D(K \circ P \| K \circ Q)", r"TV(K \circ P, K \circ Q)", "P(A)", "Q(A)", r"\mathbb{E}_P[f]"]
    leaves += [r"\mathrm{Var}_P(f)", r"\mathbb{E}_P[f^2]", r"\log \mathbb{E}_Q[e^f]", r"\max_x f(x)", r"\min_x Q(x)"]
    given = [f"P, Q: {rng.choice(['', 'positive '])}distribution", "K: channel", "A: event", "f: function"]
    return given, rng.sample(leaves, 4) * 2 + NUMBERS[:4], [*ALGEBRA, r"\log(1 + {0})", r"\exp(-({0}))"]


def entropy(rng):
    forms = ["H({0})", "H({0}, {1})", r"H({0} \mid {1})", "I({0}; {1})", r"I({0}; {1} \mid {2})", "I({0}; {1}, {2})"]
    facts = [r"{0} \to {1} \to {2}", r"{0} \perp {1}", r"{0} \perp {1} \mid {2}", r"H({0} \mid {1}) = 0"]
    given = [rng.choice(facts).format(*rng.sample("XYZ", 3)) for _ in range(rng.randrange(3))]
    leaves = [form.format(*rng.sample("XYZ", 3)) for form in forms * 2]
    return ["X, Y, Z: random variable", *given], [*leaves, "0", r"\log |\mathcal{X}|"], LINEAR


def matrix(rng):
    facts = [r"{0} \succ 0", r"{0} \succ 0", r"{0} \succeq 0", r"{0} = {0}^\top", r"{0} \succeq I"]
    given = [rng.choice(facts).format(x) for x in "AB" if rng.random() < 0.8] + [r"A \succeq B"] * (rng.random() < 0.2)
    words = ["{0} + {1}", "{0} - ({1})", "({0})({1})", r"({0})^\top", "({0})^{{-1}}", "({0})^2", "{0} + I"]
    forms = [r"\mathrm{{Tr}}({0})", r"\det({0})", r"v^\top ({0}) v", r"\|{0}\|_F", r"\|({0}) v\|_2", r"\log\det({0})"]
    forms += [r"\|{0}\|_{{\mathrm{{op}}}}", r"\lambda_{{\max}}({0})"]
    form = rng.choice(forms)
    leaves = [each.format(grown(rng, ["A", "B"], words, 1)) for each in [form] * 4 + rng.sample(forms, 2)]
    spaces = [r"A, B \in \mathbb{R}^{n \times n}", r"v \in \mathbb{R}^n"]
    return spaces + given, [*leaves, "0", "n"], ALGEBRA[:9]


def probability(rng):
    laws = [r"\mathcal{N}(0, x)", r"\mathcal{N}(x, 1)", r"\mathrm{Exp}(x)", r"\mathrm{Poi}(x)", r"\mathrm{Unif}(0, x)"]
    leaves = [rf"\mathbb{{E}}[{body}]" for body in ["X", "X^2", "X^3", "|X|", "e^{yX}", "(X - y)^2"]]
    leaves += [r"\mathrm{Var}(X)", r"\mathbb{P}(X \ge y)", r"\mathbb{P}(X < y)"]
    law = rng.choice([*laws, r"\mathrm{Bern}(x/(1 + x))"])
    return [rf"X \sim {law}", "x > 0"], rng.sample(leaves, 3) * 2 + ["x", "y", "0", "1"], ALGEBRA[:9]


FIELDS = {scalar: 48, calculus: 1, divergence: 2, entropy: 3, matrix: 2, probability: 1}


def generated(seed):
    """Both sides are grown from the same few leaves, so that many statements are true or nearly so."""
    rng = random.Random(seed)
    while True:
        (field,) = rng.choices(list(FIELDS), list(FIELDS.values()))
        given, leaves, forms = field(rng)
        left, right = (grown(rng, leaves, forms, rng.choice([0, 1, 1, 2]) + (field is scalar)) for _ in range(2))
        try:
            yield read_claim(f"{left} {rng.choice(RELATIONS)} {right}", given)
        except InputError:
            continue


def changed(term, rng):
    """The term with one occurrence of a constant, a relation or a sign changed."""
    swaps = {"le": ["lt", "eq", "ge"], "ge": ["gt", "eq", "le"], "lt": ["le", "gt"], "gt": ["ge", "lt"], "eq": ["lt"]}
    swaps |= {"succ": ["succeq"], "succeq": ["succ", "preceq"], "preceq": ["prec"], "max": ["min"], "min": ["max"]}
    if isinstance(term, Number):
        factor = rng.choice([Fraction(9999, 10000), Fraction(10001, 10000), Fraction(1, 2), 2])
        return Number(term.value * factor or rng.choice([-1, Fraction(-1, 1000), Fraction(1, 1000)]))
    inside = [i for i, arg in enumerate(term.args) if any(isinstance(t, Number) or t.op in swaps for t in walk(arg))]
    if term.op in swaps and (not inside or rng.random() < 0.4):
        if rng.random() < 0.3:
            return rebuild(term, (term.args[0] * Fraction(rng.choice([9999, 10001]), 10000), *term.args[1:]))
        return apply(rng.choice(swaps[term.op]), *term.args)
    chosen = rng.choice(inside) if inside else None
    return rebuild(term, (changed(arg, rng) if i == chosen else arg for i, arg in enumerate(term.args)))


def perturbed(seed):
    """True statements with a constant, a strictness or a domain changed, or a given dropped."""
    rng = random.Random(seed)
    lines = [line for name in ("statements", "textbook") for line in (CASES / f"{name}.jsonl").open(encoding="utf-8")]
    cases = [case for case in map(json.loads, lines) if case["truth"]]
    while True:
        case = rng.choice(cases)
        given = [g.replace("positive ", "") if rng.random() < 0.5 else g for g in case["given"]]
        try:
            claim = read_claim(case["statement"], given)
            hypotheses = list(claim.hypotheses)
            if hypotheses and rng.random() < 0.5:
                weakened = changed(hypotheses.pop(rng.randrange(len(hypotheses))), rng)
                yield replace(claim, hypotheses=(*hypotheses, *[weakened] * (rng.random() < 0.5)))
            else:
                yield claim.showing(changed(claim.statement, rng))
        except InputError:
            continue
