"""Theorems, axioms and lemmas at other terms, sizes, alphabets and functions."""

import pytest
from proving import proof_of

from verify.kernel.instances import by_lemma, use_theorem
from verify.kernel.rejection import Rejected
from verify.kernel.scope import positive_sizes
from verify.language.claims import Claim
from verify.library import ENTRIES, Entry
from verify.notation import read_claim, read_together, to_text
from verify.operators.logic import TRUE

LAWS = ["P, Q: distribution", "K: channel", "f, g: function"]
KL = r"D(P \| Q)"


def needs(reduction):
    return [to_text(goal.statement) for goal in (*reduction.needs, *reduction.goals)]


def use(statement, givens, goal=LAWS, **values):
    claim = read_claim(statement, givens)
    symbols = {symbol.name: symbol for symbol in claim.symbols}
    terms = read_together(list(values.values()), goal)
    chosen = tuple((symbols[name], term.statement) for name, term in zip(values, terms, strict=True))
    return use_theorem(read_claim(r"\mathbb{E}_P[f] \ge 0", goal), claim, chosen)


def test_an_instance_must_meet_the_theorems_hypotheses_and_sorts():
    assert "t - 1 > 0" in needs(use(r"\log x \le x", ["x > 0"], x="t - 1"))
    assert "∑_x f(x) = 1" in needs(use(r"D(P \| Q) \ge 0", LAWS, Q="f"))
    assert "D(P ‖ Q) is finite" in needs(use("x < x + 1", [], x=r"D(P \| Q)"))


def test_an_instance_on_another_alphabet_has_that_alphabets_size():
    instance = use(r"H(P) \le \log |\mathcal{X}|", LAWS, P=r"K \circ P").goals[-1].hypotheses[-1]
    assert instance == read_claim(r"H(K \circ P) \le \log |\mathcal{Y}|", LAWS).statement


@pytest.mark.parametrize(
    ("statement", "givens", "values"),
    [
        (r"n^2 \ge n", [r"n \in \mathbb{Z}"], {"n": "1/2"}),
        (r"D(P \| Q) \ge 0", LAWS, {"P": r"K \circ P", "Q": "Q"}),
        (r"H(P) \le \log |\mathcal{X}| + H(Q)", LAWS, {"P": r"P \otimes P", "Q": r"Q \otimes Q"}),
    ],
)
def test_an_instance_of_the_wrong_sort_or_alphabet_is_rejected(statement, givens, values):
    with pytest.raises(Rejected):
        use(statement, givens, **values)


def test_only_a_theorem_without_sums_carries_over_to_integrals():
    measure = ["P: measure", "f: function"]
    use(r"x \le |x|", [], measure, x="t")
    with pytest.raises(Rejected):
        use(r"\sum_x f(x)^2 \ge 0", LAWS, measure, f="f")


def applies(statement, givens, goal, **values):
    """Whether the provers show all that an instance asks for, at a goal that names each value."""
    claim, terms = read_claim(statement, givens), read_together(list(values.values()), goal)
    symbols = {symbol.name: symbol for symbol in claim.symbols}
    chosen = tuple((symbols[name], term.statement) for name, term in zip(values, terms, strict=True))
    place = Claim(TRUE, (*terms[0].hypotheses, *(size for term in terms for size in positive_sizes(term))))
    try:
        step = use_theorem(place, claim, chosen)
    except Rejected:
        return None
    shown = all(proof_of(need, 300) for need in (*use_theorem.open_needs(place, step), *step.goals[1:-1]))
    return to_text(step.goals[-1].hypotheses[-1]) if shown else None


def test_a_real_symbol_takes_only_a_finite_value():
    for value in (r"\max_{x : f(x) > 0} f(x)", r"\max_x \sqrt{f(x)}", rf"e^{{{KL}}}", "1/t"):
        assert not applies("a < a + 1", [], LAWS, a=value)
    assert applies("a < a + 1", [], LAWS, a=r"\max_x f(x)")
    assert applies("a < a + 1", [], [*LAWS, r"P \ll Q"], a=rf"e^{{{KL}}}")
    assert not applies("a < a + 1", [], [*LAWS, r"\nu: measure", r"\int 1 d\nu = 1"], a=r"\sup_x f(x)")


SIZED = [r"B \in \mathbb{R}^{m \times n}", r"v \in \mathbb{R}^m"]


@pytest.mark.parametrize(
    ("statement", "value", "instance"),
    [
        (r"\mathrm{Tr}(A^\top A) \ge 0", "B", "Tr(Bᵀ B) ≥ 0"),
        (r"\mathrm{Tr}(A^\top A) \ge 0", "v", "vᵀ v ≥ 0"),
        (r"A^\top A \succeq 0", "v", "vᵀ v ≥ 0"),
        (r"\det(I + A^\top A) \ge 1", "v", "1 + vᵀ v ≥ 1"),
        (r"\mathrm{Tr}(A (I + A^\top A)^{-1} A^\top) \le d", "v", "Tr((1/(1 + vᵀ v)) v vᵀ) ≤ 1"),
        (r"\mathrm{rank}(A) \le n", "B", "rank(B) ≤ m"),
    ],
)
def test_sizes_follow_the_matrices(statement, value, instance):
    assert applies(statement, [r"A \in \mathbb{R}^{n \times d}"], SIZED, A=value) == instance


def test_one_size_is_not_replaced_in_two_ways():
    assert not applies(r"\mathrm{Tr}(A^\top A) \ge 0", [r"A \in \mathbb{R}^{n \times n}"], SIZED, A="B")


def test_a_bound_symbol_does_not_capture_a_value_or_a_size():
    assert applies(r"\sup_t (a - t^2) = a", [], [], a="t") == "sup_(t') (t - (t')²) = t"
    lemma = r"\sum_{m=1}^n u_m^2 \ge 0", [r"u \in \mathbb{R}^n"]
    assert applies(*lemma, SIZED, u="v").startswith("∑_(m' = 1)^m")


def test_an_operator_that_reads_the_look_of_an_operand_keeps_its_meaning():
    lemma = r"\|v\|_\infty \le \|v\|_p", [r"v \in \mathbb{R}^m", r"p \ge 0"]  # the notation takes p = 0 for a count
    assert applies(*lemma, SIZED, p="3", v="v")
    assert not applies(*lemma, SIZED, p="0", v="v")
    lemma = r"\|P \otimes K\|_1 = 1", LAWS
    assert applies(*lemma, [*LAWS, "L: channel"], K="L")
    assert not applies(*lemma, [*LAWS, "L: channel"], K="K/2 + L/2")
    assert applies(r"\log x \cdot a = 0", ["a = 0"], [], a=r"\log 1") == "log 1 log x = 0"


def test_what_holds_surely_of_two_variables_holds_surely_when_they_are_one():
    lemma = read_claim(r"X \ge Y^2", r"X, Y: random variable on \mathcal{X}")
    instance = use_theorem(Claim(TRUE), lemma, (lemma.symbols,)).goals[-1].hypotheses[-1]
    assert to_text(instance) == "Y ≥ Y² a.s."


def test_a_lemma_is_used_by_name_and_reports_the_axioms_behind_it(monkeypatch):
    goal = read_claim(r"D(Q \| P) \ge 0", LAWS)
    p, q = goal.symbols
    step = by_lemma(goal, "kl_nonneg", (("P", q), ("Q", p)))
    assert step.goals[-1].hypotheses == (goal.statement,)
    assert {axiom.name for axiom in step.axioms} == {name for name, _ in ENTRIES["kl_nonneg"].rests_on} != set()
    monkeypatch.setitem(ENTRIES, "unproved", Entry("unproved", "1 = 2", (), "wishing", ()))
    monkeypatch.setitem(ENTRIES, "tv_comm", Entry("tv_comm", "1 = 2", (), "a changed formula", ()))
    for data in (("kl_nonneg", (("R", p),)), ("unheard_of", ()), ("unproved", ()), ("tv_comm", ())):
        with pytest.raises(Rejected):
            by_lemma(goal, *data)
