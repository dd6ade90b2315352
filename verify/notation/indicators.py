"""The sign 1, which is an indicator or a vector of ones."""

from verify.language.sorts import INTEGER, PROPOSITION, Matrix, Table, is_scalar
from verify.language.terms import Term
from verify.notation import any_law, build, letters, sets
from verify.notation.masses import entry_of_table
from verify.notation.parser import RELATION_SIGNS, Parser, prefix
from verify.operators import collections, logic, matrices


@prefix(r"\mathbf{1}")
def _indicator(p: Parser) -> Term:
    own = p.scope.hints.shapes.of_part((p.advance().text,))
    if p.take("_"):
        subject = p.limit_script()
        if subject.sort == PROPOSITION:
            return build.indicator(subject)
        if isinstance(subject.sort, Table):
            return entry_of_table(p, subject) if p.at("(") else subject
        if p.scope.habits and sets.is_named_set(subject) and p.at("("):
            return logic.indicator(sets.is_in(p.scope, list(map(build.operand, p.arguments())), subject))
        if not is_scalar(subject.sort):
            return logic.indicator(collections.member(build.operand(p.primary()), build.as_set(subject)))
        if p.scope.undeclared(subject) and repr(subject) not in letters.SIZES:
            advice = rf'Add "{subject}: event" to given, or write a condition, as in \mathbf{{1}}\{{x > 0\}}.'
            p.fail("this may be an indicator or a vector of ones.", p.peek(-1), advice=advice)
        p.infer(subject, INTEGER)
        return matrices.ones(subject, 1)
    if not p.bracket_holds(*RELATION_SIGNS) and not any_law.holds_events(p):
        if isinstance(own, Matrix):
            return matrices.ones(matrices.size_term(own.rows), 1)
        if len(p.scope.lengths) == 1:
            return matrices.ones(matrices.size_term(p.scope.lengths[0]), 1)
        p.fail(r"give the condition, as in \mathbf{1}\{x > 0\}, or the length, as in \mathbf{1}_n.", p.peek(-1))
    return indicator(p)


def indicator(p: Parser) -> Term:
    with p.brackets():
        return build.indicator(p.proposition())
