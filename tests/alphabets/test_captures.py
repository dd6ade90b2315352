"""Steps applied directly, at poles, bound symbols and sizes: true goals pass, and their false twins do not."""

import pytest
from proving import follows, proof_of, within_domain

from verify.kernel.order import bound_on_all
from verify.kernel.rejection import Rejected
from verify.language.sorts import Letter
from verify.language.terms import Symbol, substitute, walk
from verify.notation import read_claim, read_expression
from verify.operators.arithmetic import INFINITY, ZERO
from verify.operators.calculus import sup
from verify.operators.logic import TRUE, cases, eq, gt, ne
from verify.operators.tables import alphabet_symbol, at, cardinality
from verify.provers.alphabets.derived.convexity import by_jensen
from verify.provers.alphabets.derived.coordinates import entrywise
from verify.provers.alphabets.derived.extrema import at_best_letter, at_optimum
from verify.provers.alphabets.derived.inequalities import instance, somewhere_or_nowhere
from verify.provers.alphabets.derived.limits import by_continuity
from verify.provers.alphabets.derived.rewriting import written_out

TABLES = ["P, Q: distribution", "f: function", "K: channel"]
KL = r"D(P \| Q)"
x, u = Symbol("x", Letter("X")), Symbol("u")


def claim(statement, *given):
    return read_claim(statement, [*TABLES, *given])


def term(text, *given):
    return read_expression(text, [*TABLES, *given]).statement


def first(goal, op):
    return next(part for part in walk(goal.statement) if part.op == op)


def test_a_lemma_about_reals_replaces_only_symbols():
    square = read_claim(r"a^2 \ge 0")
    assert follows(instance, read_claim(r"(b - 1)^2 \ge 0"), square, ((Symbol("a"), term("b - 1")),))
    assert not follows(instance, read_claim(r"b - 1 \ge 0"), square, ((square.statement.args[0], term("b - 1")),))


@pytest.mark.parametrize(("shift", "convex"), [("+ 3", True), ("- 3", False)])
def test_jensens_inequality_does_not_cross_a_pole(shift, convex):
    function = term(rf"1 / (\sqrt{{4 + u}} {shift})^2")
    statement = rf"\frac{{1}}{{(\sqrt{{4 + E_P[f]}} {shift})^2}} \le E_P[\frac{{1}}{{(\sqrt{{4 + f}} {shift})^2}}]"
    goal = written_out(claim(statement, "f > 0")).goals[0]
    points = ((at(term("P"), x), at(term("f"), x)),)
    assert follows(by_jensen, goal, (x,), points, u, function, True, work=2000) == convex


def test_only_a_symbol_is_moved_off_its_bounds():
    assert not follows(by_continuity, claim(r"a \ge 1"), (ZERO / 2,))


def test_a_case_is_not_taken_on_a_letter_that_the_hypotheses_speak_of():
    goal, entry = claim("0 > 1", r"x \in \mathcal{X}", "f(x) = 0"), at(term("f"), x)
    with pytest.raises(Rejected):
        somewhere_or_nowhere(goal, (x,), gt(cases(INFINITY - INFINITY, ne(entry, 0), ZERO, TRUE), 0))


def test_the_variable_of_a_supremum_is_not_taken_for_a_dimension():
    vector = r"v \in \mathbb{R}^n"
    n = next(iter(claim(r"\|v\|_2 \ge 0", vector).dimensions))
    goal = claim(r"\sup_{k \in \mathbb{Z}} (-k) \le \|v\|_2", vector)
    extremum = first(goal, "sup")
    renamed = substitute(extremum.args[2], {extremum.args[0]: n})
    goal = goal.showing(substitute(goal.statement, {extremum: sup(n, TRUE, renamed)}))
    assert not follows(bound_on_all, goal)
    assert follows(bound_on_all, claim(r"\sup_{k \in \mathbb{Z}} (-k^2) \le \|v\|_2", vector))


def test_an_optimum_is_of_the_kind_that_the_supremum_ranges_over():
    goal = claim(r"\sup_g \|P \otimes g\|_1 \ge 0", r"g: function on \mathcal{X} \times \mathcal{Y}")
    at_optimum(goal, first(goal, "sup"), term("2 K"))
    with pytest.raises(Rejected):
        at_optimum(goal, first(goal, "sup"), term("K"))


def test_a_root_is_not_dropped_where_it_sets_the_range_of_a_minimum():
    assert proof_of(within_domain(claim(r"\sum_x \sqrt{f(x)}^2 \le \sum_x f(x)")), 300)
    assert not proof_of(claim(r"\min_x \sqrt{f(x)}^2 \le \min_x f(x)"), 300)


def test_a_best_letter_is_not_chosen_for_every_outcome_at_once():
    goal = claim(r"E[\max_x f(x) Z] \le 0", r"Z \sim N(0, 1)")
    with pytest.raises(Rejected):
        at_best_letter(goal, first(goal, "sup"))


def test_an_alphabet_of_indices_is_not_one_that_the_claim_names():
    goal = read_claim(r"m \le 3 + v^\top v", r"v \in \mathbb{R}^3")
    entrywise(goal.assuming(eq(Symbol("m"), cardinality(alphabet_symbol("Y")))))
    with pytest.raises(Rejected):
        entrywise(goal.assuming(eq(Symbol("m"), cardinality(alphabet_symbol("I_{3}")))))
