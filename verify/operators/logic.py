"""Relations, connectives and definitions by cases."""

from verify.language.errors import SortError
from verify.language.sorts import INTEGER, PROPOSITION, REAL, Letter, Matrix, RandomVariable, Sort, is_scalar
from verify.language.terms import Number, Term, apply
from verify.operators.records import everywhere, expect, numeric, operator, primitive, proposition, real


def _order(left: Term, right: Term) -> Sort:
    for side in (left, right):
        expect(side, not isinstance(side.sort, Matrix), "< and ≤ compare numbers", r"For matrices use \preceq.")
    real(left, right)
    return PROPOSITION


def _equality(left: Term, right: Term) -> Sort:
    a, b = left.sort, right.sort
    if isinstance(a, RandomVariable) and isinstance(b, RandomVariable):
        a, b = Letter(a.alphabet), Letter(b.alphabet)
    elif isinstance(a, RandomVariable):
        a = Letter(a.alphabet)
    elif isinstance(b, RandomVariable):
        b = Letter(b.alphabet)
    if a != b and not (is_scalar(a) and is_scalar(b)):
        raise SortError(f"one side is {left.sort} and the other is {right.sort}.", advice="Check the declarations.")
    return PROPOSITION


def _loewner(left: Term, right: Term) -> Sort:
    square = isinstance(left.sort, Matrix) and left.sort.rows == left.sort.columns
    expect(left, square, "this relation compares square matrices", r'Add "{} \in \mathbb{R}^{n \times n}" to given.')
    return _equality(left, right)


true = primitive("true", r"\mathrm{true}", proposition)
TRUE = true()
not_ = primitive("not", r"\neg @1", proposition)
FALSE = not_(TRUE)
and_ = primitive("and", None, proposition)
or_ = primitive("or", None, proposition)
implies = primitive("implies", None, proposition)
# Between tables, = < ≤ hold at every letter, and ≠ at some letter.
eq = primitive("eq", "#1 = #2", _equality, pointwise=True)
ne = primitive("ne", r"#1 \ne #2", _equality, pointwise=True)
lt = primitive("lt", "#1 < #2", _order, pointwise=True)
le = primitive("le", r"#1 \le #2", _order, pointwise=True)
# B - A is symmetric and positive semidefinite, or positive definite.
preceq = primitive("preceq", r"#1 \preceq #2", _loewner)
prec = primitive("prec", r"#1 \prec #2", _loewner)
# The bound symbol may be of any sort, and meets what its sort says of it.
forall = primitive("forall", r"\forall #1 : #2", lambda _, body: proposition(body), scope=(1,))
exists = primitive("exists", r"\exists #1 : #2", lambda _, body: proposition(body), scope=(1,))
gt = primitive("gt", "#1 > #2", _order, pointwise=True, definition=lambda a, b: lt(b, a))
ge = primitive("ge", r"#1 \ge #2", _order, pointwise=True, definition=lambda a, b: le(b, a))
succeq = primitive("succeq", r"#1 \succeq #2", _loewner, definition=lambda a, b: preceq(b, a))
succ = primitive("succ", r"#1 \succ #2", _loewner, definition=lambda a, b: prec(b, a))

RELATIONS = frozenset({"eq", "ne", "lt", "le", "gt", "ge", "preceq", "prec", "succeq", "succ"})


@operator(None, proposition, domain=everywhere)
def iff(left: Term, right: Term) -> Term:
    return and_(implies(left, right), implies(right, left))


def all_of(*parts: Term) -> Term:
    parts = tuple(part for part in parts if part != TRUE)
    return and_(*parts) if len(parts) > 1 else parts[0] if parts else TRUE


def any_of(*options: Term) -> Term:
    return or_(*options) if len(options) > 1 else options[0] if options else not_(TRUE)


def conjuncts(statement: Term) -> list[Term]:
    if statement.op == "and":
        return [part for arg in statement.args for part in conjuncts(arg)]
    return [] if statement == TRUE else [statement]


def _branch_sort(*args: Term) -> Sort:
    proposition(*args[1::2])
    sorts = {numeric(value) for value in args[::2]}
    if len(sorts) > 1:
        raise SortError("the branches have different shapes. Give each the same shape.")
    return INTEGER if all(value.sort == INTEGER for value in args[::2]) else sorts.pop()


# cases(value, condition, value, condition, …): the first value whose condition is true; undefined if there is none.
cases = primitive("cases", None, _branch_sort)


@operator(r"\mathbf{1}\{#1\}", lambda condition: proposition(condition) and REAL, domain=everywhere)
def indicator(condition: Term) -> Term:
    return cases(Number(1), condition, Number(0), TRUE)


# label(symbol) binds its symbol and so is only a name.
label = primitive("label", "#1", lambda name: name.sort, scope=(0,))


# defined(body, label, *arguments): a call of the user's definition, with the arguments already put into the body.
@operator(None, lambda body, *_: body.sort)
def defined(body: Term, *_call: Term) -> Term:
    return body


def negation(statement: Term) -> Term:
    """The opposite of a statement, without a `not` where a relation between numbers can say it."""
    opposite = {"eq": "ne", "ne": "eq", "lt": "ge", "le": "gt", "gt": "le", "ge": "lt"}.get(statement.op)
    if opposite and all(is_scalar(side.sort) for side in statement.args):
        return apply(opposite, *statement.args)
    return not_(statement)
