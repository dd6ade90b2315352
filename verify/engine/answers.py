"""Reading an answer beside its reference: labels dropped, and the two brought to one kind of object."""

import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache, partial
from itertools import pairwise

from verify.language.claims import Claim
from verify.language.errors import InputError
from verify.language.sorts import PROPOSITION, SET, TUPLE, Matrix, is_scalar
from verify.language.terms import Symbol, Term
from verify.notation import LogBase, build, read_together
from verify.notation.imaginary import in_parts
from verify.notation.parser import RELATION_SIGNS, Parser
from verify.notation.reader import whole_expression
from verify.notation.scope import Scope
from verify.notation.tokens import Kind, tokenize
from verify.notation.units import without_units
from verify.operators import collections, logic, matrices

_EQUALS = ("=", r"\approx", ":=")
_DECIMAL = re.compile(r"[-+]?(\d*)\.(\d+)(?:[eE]([-+]?\d{1,4})|(?:\\times|\\cdot|\*)10\^[{(]?([-+]?\d{1,4})[})]?)?")


@dataclass(frozen=True)
class Pair:
    """`frame` holds the givens. A chain, a = b = c, gives several answers, which must all be right."""

    frame: Claim
    answers: tuple[Term, ...]
    reference: Term
    # If the last answer is a lone decimal of three or more significant digits: the value of its last place.
    last_place: Fraction | None = None
    # Whether a letter such as C may be a constant of integration. In a bound or a step of a proof it is not one.
    allows_constant: bool = True


def read_pair(answer: str, reference: str, given: Sequence[str] | str, log_base: LogBase) -> Pair:
    """Two relations are read whole. Otherwise a leading label, such as `n =` or `A'(θ) ≈`, is dropped from either."""
    if not isinstance(answer, str) or not isinstance(reference, str):
        raise InputError("an answer and a reference must be strings.")
    answer, reference = without_units(answer, reference)
    answer_cuts, reference_cuts = _values(answer), _values(reference)
    if reference_cuts and _is_relation(answer):
        try:
            return _read(answer, [None], reference, None, given, log_base)
        except InputError:  # as in f(x) = x², where f is only a label
            pass
    if not reference_cuts and _is_relation(reference):
        answer_cuts = answer_cuts if not _is_relation(answer) else []
    return _read(
        answer, answer_cuts or [None], reference, reference_cuts[-1] if reference_cuts else None, given, log_base
    )


def _unwrapped(p: Parser) -> Parser:
    r"""Without the braces that \boxed leaves around everything."""
    whole = p.at("{") and [token.kind for _, token in p.level()][1:] == [Kind.END]
    listed = whole and any(token.text == "," for _, token in p.level(1))
    return _unwrapped(p.part(1, len(p.tokens) - 2)) if whole and not listed and len(p.tokens) > 3 else p


_tokens = lru_cache(maxsize=16)(tokenize)


def _parser(text: str) -> Parser:
    p = Parser(_tokens(text), text, Scope())
    return p if len(p.tokens) > 200 and p.looking_at("{", "{", "{") else _unwrapped(p)


def _is_relation(text: str) -> bool:
    return any(token.text in RELATION_SIGNS for _, token in _parser(text).level())


def _values(text: str) -> list[slice | None]:
    """The pieces between = and ≈ that state the value: not the label, and not an approximation of an exact piece."""
    p = _parser(text)
    signs = [
        (i, token.text) for i, token in p.level() if token.text in (*RELATION_SIGNS, *_EQUALS, ",", r"\lor", r"\land")
    ]
    if not signs or any(sign not in _EQUALS for _, sign in signs):
        return []
    edges = [-1, *(i for i, _ in signs), len(p.tokens) - 1]
    pieces = [(slice(start + 1, stop), p.tokens[start].text == r"\approx") for start, stop in pairwise(edges)]
    label = p.part(0, edges[1])
    if (
        label.token.kind is not Kind.NUMBER
        and not any(token.text in ("+", "-") for _, token in label.level())
        and not _is_number(label)
    ):
        del pieces[0]
    exact: list[slice | None] = [piece for piece, rounded in pieces if not rounded]
    return exact or [pieces[0][0]]


def _is_number(label: Parser) -> bool:
    r"""\frac{1}{3} and \log 2 are values, not labels."""
    named = any(token.kind is Kind.NAME and token.text not in ("e", r"\pi") for token in label.tokens)
    return not named and any(token.kind is Kind.NUMBER for token in label.tokens)


def _piece(cut: slice | None, p: Parser) -> Term:
    inner = _unwrapped(p) if len(p.tokens) <= 200 or cut else p
    inner = inner if cut is None else inner.part(cut.start, cut.stop)
    term = inner.whole(partial(whole_expression, inner))
    p.index = len(p.tokens) - 1
    return term


def _read(
    answer: str,
    cuts: Sequence[slice | None],
    reference: str,
    reference_cut: slice | None,
    given: Sequence[str] | str,
    log_base: LogBase,
) -> Pair:
    readers: list[Callable[[Parser], Term]] = [partial(_piece, cut) for cut in (reference_cut, *cuts)]
    frame, *answers = read_together([reference, *[answer] * len(cuts)], given, log_base, readers)
    if is_scalar(frame.statement.sort):
        _check_is_no_number_in_disguise(answers[-1].statement, answer)
    tokens = _parser(answer).tokens[cuts[-1] or slice(None)]
    last_place = _last_place("".join(token.text for token in tokens))
    return Pair(frame, tuple(other.statement for other in answers), frame.statement, last_place)


def _check_is_no_number_in_disguise(answer: Term, text: str) -> None:
    """Where a number is asked for, 2,5 is no list and Exp(x) no law."""
    comma = re.search(r"\d,\d", text)
    if comma and answer.op in ("finite_set", "tuple") and len(answer.args) == 2:
        raise InputError("this may be a decimal comma. Write a point.", text, comma.start() + 1)
    if answer.op == "exponential":
        raise InputError("Exp is the exponential law. For the function, write exp.", text, max(text.find("Exp"), 0))


def _last_place(text: str) -> Fraction | None:
    decimal = _DECIMAL.fullmatch(text)
    if decimal is None or len((decimal[1] + decimal[2]).lstrip("0")) < 3:
        return None
    return Fraction(10) ** (int(decimal[3] or decimal[4] or 0) - len(decimal[2]))


def of_one_kind(answer: Term, reference: Term, frame: Claim) -> tuple[Term, Term]:
    """Read (a, b) as an interval, a column or a list, and `x = 1 or x = 2` as a set, as the other side requires."""
    if any(lists_relations(term) and not _lists_solutions(term) for term in (answer, reference)):
        return answer, reference
    answer = _like(answer, reference, frame)
    reference = _like(reference, answer, frame)
    if isinstance(answer.sort, Matrix) or isinstance(reference.sort, Matrix):
        with suppress(InputError):
            answer, reference = build.matched([answer, reference])
    return in_parts(answer, reference, frame)


def _like(term: Term, other: Term, frame: Claim) -> Term:
    if term.op == "finite_set" and lists_relations(term):
        term = collections.finite_set(*(item.args[1] if item.op == "eq" else item for item in term.args))
    if term.sort == PROPOSITION and other.sort != PROPOSITION:
        return _as_object(term, other)
    if term.sort == TUPLE and len(term.args) == 2 and _is_range(other):
        return _like(build.as_set(term), other, frame)
    if term.op == "finite_set" and len(term.args) == 1 and other.sort not in (SET, PROPOSITION):
        return term.args[0]
    if term.op == "interval" and isinstance(other.sort, Matrix) and term.args[2] == term.args[3]:
        return matrices.matrix(1, *term.args[:2])
    if term.sort == SET and other.sort == PROPOSITION and (x := _unknown(other, term, frame)) is not None:
        return collections.member(x, term)
    return term


def lists_relations(term: Term) -> bool:
    """Whether a set or a tuple has among its members, at any depth, a relation or a set that stands for one."""
    return term.op in ("finite_set", "tuple") and any(map(_is_or_lists_a_relation, term.args))


def _is_or_lists_a_relation(term: Term) -> bool:
    compound = term.sort == SET and term.op not in ("finite_set", "interval")
    return term.sort == PROPOSITION or compound or lists_relations(term)


def _lists_solutions(term: Term) -> bool:
    """As `x = 1, 2` and `x_1 = 1, x_2 = 2` do, but not `x = 1, y = 2`."""
    relations = [item for item in term.args if _is_or_lists_a_relation(item)]
    if not all(item.op == "eq" and isinstance(item.args[0], Symbol) for item in relations):
        return False
    return len({repr(item.args[0]).partition("_")[0] for item in relations}) == 1


def _is_range(term: Term) -> bool:
    if term.sort == PROPOSITION:
        return any(part.op != "eq" for part in logic.conjuncts(term))
    return term.sort == SET and term.op != "finite_set"


def _as_object(relation: Term, other: Term) -> Term:
    """The set that `x = 1 or x = 2` lists, the tuple that `x = 1, y = 2` does, and the set in `x ∈ S`."""
    parts = relation.args if relation.op in ("and", "or") else (relation,)
    if relation.op == "member" and isinstance(relation.args[0], Symbol) and other.sort in (SET, TUPLE):
        return relation.args[1]
    if not all(part.op == "eq" and isinstance(part.args[0], Symbol) for part in parts):
        return relation
    values = [part.args[1] for part in parts]
    if relation.op == "and" and other.sort == TUPLE:
        return collections.tuple_(*values)
    return collections.finite_set(*values) if relation.op != "and" or other.op == "finite_set" else relation


def _unknown(relation: Term, solutions: Term, frame: Claim) -> Symbol | None:
    """The one symbol that a relation is about, given the set that is meant to hold its solutions."""
    candidates = relation.free - solutions.free
    if len(candidates) > 1:
        candidates -= {symbol for hypothesis in frame.hypotheses for symbol in hypothesis.free}
    return (
        next(iter(candidates)) if len(candidates) == 1 and not isinstance(next(iter(candidates)).sort, Matrix) else None
    )
