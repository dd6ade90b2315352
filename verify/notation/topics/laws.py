"""Laws as objects: Law(X | A), and the symbols with which the library speaks of any named law."""

import re

from verify.language.sorts import INTEGER, REAL, Law, Matrix
from verify.language.terms import Term
from verify.notation import build
from verify.notation.parser import Parser, prefix
from verify.notation.samples import Samples
from verify.notation.subjects import kind
from verify.operators.any_law import OMEGA, is_random, law_given
from verify.operators.logic import TRUE


@kind(r"named laws? on \\mathbb\{(?:(?P<whole>Z)\}|R\}(?:\^(?P<size>[a-z]))?)")
def _any_named_law(givens: Samples, p: Parser, words: re.Match[str]) -> bool:
    givens.scope.need_any_law()
    givens.scope.raw_densities = True
    value = Matrix(words["size"]) if words["size"] else INTEGER if words["whole"] else REAL
    givens.declare(p, p.whole(p.names), Law(value))
    return True


@prefix(r"\Law")
def _law_of_a_variable(p: Parser) -> Term:
    p.scope.need_any_law()
    sign = p.advance()
    with p.brackets():
        (x, *others), event = p.arguments_until("|"), p.proposition() if p.take_bar() else TRUE
    if others or not is_random(x := build.operand(x)):
        p.fail("one random number or vector is needed here.", sign, advice="Declare it, or give it a law.")
    return law_given(OMEGA, x, event)
