"""Naming the mistake in a wrong answer: make each usual slip in the reference, and see whether the answer results."""

from collections.abc import Callable, Iterator
from fractions import Fraction
from itertools import combinations, islice, permutations

from verify.engine.verdict import Diagnosis, Verdict
from verify.language.claims import Claim
from verify.language.errors import InputError
from verify.language.sorts import Matrix, Table, is_scalar
from verify.language.statuses import Status
from verify.language.terms import Number, Term, apply, substitute, walk
from verify.notation import to_text
from verify.operators.arithmetic import sum_of
from verify.operators.elementary import E, log

Agreement = Callable[[Term, Term], Verdict]
Slips = Iterator[tuple[Term, str]]
_MOST_OF_A_KIND = 24
_LOGARITHMIC = {"log", "log_base", "kl", "entropy", "entropy_of", "mutual_information", "binary_entropy"}


def diagnose(answer: Term, reference: Term, agree: Agreement) -> Diagnosis | None:
    if not all(is_scalar(term.sort) or isinstance(term.sort, Matrix | Table) for term in (answer, reference)):
        return None
    if answer.sort != reference.sort and Matrix in (type(answer.sort), type(reference.sort)):
        return Diagnosis("shape", f"The answer is {answer.sort}, but {reference.sort} is wanted.")
    kinds: dict[str, Slips] = {
        "sign": _signs(reference),
        "log base": _log_bases(reference),
        "order of a product": _reorderings(reference),
        "swapped arguments": _swaps(reference),
        "one branch": _branches(reference),
        "constant factor": _factors(answer, reference, agree),
        "missing term": _omissions(reference),
    }
    for kind, slips in kinds.items():
        for slipped, text in islice(slips, _MOST_OF_A_KIND):
            if agree(answer, slipped).status is Status.TESTED:
                return Diagnosis(kind, text)
    return None


def _signs(reference: Term) -> Slips:
    yield -reference, "The answer has the opposite sign."
    for part in walk(reference):
        if part.op == "neg" and part != reference:
            yield substitute(reference, {part: part.args[0]}), f"The sign of {to_text(part.args[0])} is wrong."
        for i, term in enumerate(part.args if part.op == "add" else ()):
            if term.op != "neg":
                flipped = sum_of((*part.args[:i], -term, *part.args[i + 1 :]))
                yield substitute(reference, {part: flipped}), f"The sign of {to_text(term)} is wrong."


def _log_bases(reference: Term) -> Slips:
    logs = [part for part in walk(reference) if part.op in _LOGARITHMIC]
    if any(part.op == "log_base" and part.args[1] != E for part in logs):
        natural = {part: log(part.args[0]) for part in logs if part.op == "log_base"}
        yield substitute(reference, natural), "The answer uses natural logarithms."
        yield reference * log(2), "The answer is in nats, not bits."
    for base in (2, 10) if logs else ():
        text = f"The answer uses logarithms to base {base}."
        yield substitute(reference, {part: part / log(base) for part in logs}), text
        yield reference / log(base), text


def _rewritten(reference: Term, part: Term, arguments: tuple[Term, ...], text: str) -> Slips:
    try:
        yield substitute(reference, {part: apply(part.op, *arguments)}), text
    except InputError:  # the shapes or sorts do not fit that way round
        return


def _reorderings(reference: Term) -> Slips:
    for part in walk(reference):
        for order in islice(permutations(part.args if part.op == "matmul" else ()), 1, _MOST_OF_A_KIND):
            yield from _rewritten(reference, part, order, f"The factors of {to_text(part)} are in the wrong order.")


def _swaps(reference: Term) -> Slips:
    for part in walk(reference):
        if part.op in ("kl", "chi2", "entropy", "div") and all(arg.free for arg in part.args):
            yield from _rewritten(reference, part, part.args[::-1], f"The arguments of {to_text(part)} are swapped.")
    # Swapping the sizes of a matrix would leave shapes that do not fit.
    for a, b in combinations(sorted(reference.free - Claim(reference).dimensions, key=repr), 2):
        if a.sort == b.sort:
            yield substitute(reference, {a: b, b: a}), f"{to_text(a)} and {to_text(b)} are swapped."


def _branches(reference: Term) -> Slips:
    for part in walk(reference):
        if part.op in ("abs", "positive_part"):
            options: tuple[Term, ...] = (part.args[0], -part.args[0])
        else:
            options = part.args[::2] if part.op == "cases" else part.args if part.op in ("max", "min") else ()
        for option in options:
            yield substitute(reference, {part: option}), f"The answer takes only one branch of {to_text(part)}."


def _factors(answer: Term, reference: Term, agree: Agreement) -> Slips:
    """Read the ratio at the counterexample, and try the simple number, or root of one, that it is near."""
    witness = agree(answer, reference).counterexample
    if witness is None or not witness.numbers:
        return
    try:
        ratio = Fraction(next(a / b for a, b in zip(*witness.numbers, strict=True) if b))
    except (ValueError, OverflowError, StopIteration):  # past the floats, or known only within a range
        ratio = Fraction(1)
    square = Number((ratio**2).limit_denominator(64))
    simple = ratio.limit_denominator(64)
    for factor in (
        Number(simple),
        Number(2),
        Number(Fraction(1, 2)),
        apply("sqrt", square),
        *sorted(reference.free, key=repr),
    ):
        if is_scalar(factor.sort) and factor != Number(0):
            yield factor * reference, f"The answer is off by a factor of {to_text(factor)}."
            yield reference / factor, f"The answer lacks a factor of {to_text(factor)}."


def _omissions(reference: Term) -> Slips:
    for part in walk(reference):
        for i, term in enumerate(part.args if part.op == "add" else ()):
            rest = sum_of((*part.args[:i], *part.args[i + 1 :]))
            yield substitute(reference, {part: rest}), f"The term {to_text(term)} is missing."
