"""Derivatives of sums, for `derive`."""

from verify.language.terms import Term


def evaluate_derivatives(term: Term) -> Term:
    return term
