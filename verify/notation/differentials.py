"""What a derivative is taken in: a letter, an entry, a family's member, a defined name, or a formula such as σ²."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from verify.language.sorts import INTEGER, REAL, Function, Matrix
from verify.language.terms import Symbol, Term, fresh, rebuild, substitute, walk
from verify.notation import letters
from verify.notation.habits import Doubt
from verify.notation.letters import CONSTANTS
from verify.notation.parser import Parser
from verify.notation.printer import to_latex
from verify.notation.tokens import tokenize
from verify.operators import arithmetic, calculus, collections, logic, matrices
from verify.operators.any_law import OMEGA
from verify.operators.entrywise import jacobian
from verify.operators.functions import call, function_of


class Variable(NamedTuple):
    name: str
    value: Term
    is_transposed: bool = False

    @property
    def symbol(self) -> Symbol:
        return Symbol(self.name, self.value.sort)

    @property
    def is_dependent(self) -> bool:
        """Whether it has a formula, which is put in only when the derivative has been taken."""
        is_unknown = self.value.op == "call" and not _is_member(self.value)
        return bool(self.name) and (self.value.op == "defined" or is_unknown)


def value_of(p: Parser, name: str) -> Term:
    reader = Parser([token._replace(position=p.peek(-1).position) for token in tokenize(name)], p.source, p.scope)
    return reader.whole(reader.primary)


def variable(p: Parser, name: str) -> Variable:
    """The name that the parser has just passed."""
    scope, whole = p.scope, letters.without_subscript(name)
    sort = scope.sort_of(name) or REAL
    if scope.habits or (not scope.knows(name) and (scope.knows(whole) or whole in scope.families)):
        value = value_of(p, name)
        is_entry = value.op == "entry" and isinstance(value.args[0], Symbol)
        found = Variable(name, value if scope.habits or value.op in ("entry", "call") else Symbol(name))
        fits = isinstance(found.value, Symbol) or is_entry or _is_member(value) or found.is_dependent
        sort = found.value.sort
    else:
        found, fits = Variable(name, Symbol(name, sort)), name not in scope.definitions and name not in scope.draws
    if not fits or OMEGA in found.value.free or (sort != REAL and not isinstance(sort, Matrix)):
        p.fail(f"{name} is not a real variable, so nothing can be differentiated in it.", p.peek(-1))
    return found


def _is_member(term: Term) -> bool:
    sort = term.args[0].sort if term.op == "call" and isinstance(term.args[0], Symbol) else None
    return isinstance(sort, Function) and set(sort.arguments) == {INTEGER}


def differentiated(p: Parser, variables: Sequence[Variable], read_body: Callable[[], Term]) -> Term:
    named = {x.symbol: x.value for x in variables if x.is_dependent}
    with p.scope.binding(*named):
        body = read_body()
    variables = [x._replace(value=x.symbol) if x.is_dependent else x for x in variables]
    if p.scope.habits:
        variables = [_reaching(p, x, body) for x in variables]
    if len(variables) == 2 and variables[0].value == variables[1].value and matrices.is_vector(variables[0].value):
        return substitute(_in_an_object(variables[0].value, body, calculus.hessian), named)
    for x in variables:
        _suppose_in_range(p, x.value, body)
        body = _once(p, x, body)
    return substitute(body, named)


def _suppose_in_range(p: Parser, member: Term, body: Term) -> None:
    """The j of ∂/∂wⱼ Σᵢ wᵢxᵢ is one of the indices that the sum runs over."""
    if not (p.scope.habits and _is_member(member)):
        return
    for total in (part for part in walk(body) if part.op in ("sum", "product")):
        calls = (part for part in walk(total.args[3]) if part.op == "call" and part.args[0] == member.args[0])
        for index in {j for part in calls for i, j in zip(part.args, member.args, strict=True) if i == total.args[0]}:
            bounds = arithmetic.between(total.args[1], index, total.args[2])
            is_free = [bound for bound in bounds if bound.free.isdisjoint(p.scope.bound.values())]
            p.scope.supposed |= dict.fromkeys(bound for bound in is_free if bound.free <= body.free | index.free)


def _once(p: Parser, x: Variable, body: Term) -> Term:
    value = x.value
    if value.op == "entry":  # ∂/∂θ_j is an entry of the gradient in θ
        return matrices.entry(_in_an_object(value.args[0], body, calculus.gradient), *value.args[1:])
    if not x.name:  # by the chain rule
        (letter,) = value.free
        return calculus.derivative(letter, body, letter) / calculus.derivative(letter, value, letter)
    if not isinstance(value.sort, Matrix):
        return _in_an_object(value, body, calculus.derivative)
    if matrices.is_vector(body) and matrices.is_vector(value):
        cause = "the rows of this Jacobian may belong to the function's entries or to the variable's."
        flips = not x.is_transposed and p.guess(Doubt.SHAPE, cause, p.peek(-1), advice="Differentiate one entry.")
        found = _in_an_object(value, body, jacobian)
        return matrices.transpose(found) if flips else found
    found = _in_an_object(value, body, calculus.gradient)
    return matrices.transpose(found) if x.is_transposed else as_laid_out(p, found)


def as_laid_out(p: Parser, gradient: Term) -> Term:
    is_row = p.scope.hints.shapes.gradients_are_rows and isinstance(gradient.sort, Matrix)
    return matrices.transpose(gradient) if is_row else gradient


def _in_an_object(value: Term, body: Term, operator: Callable[..., Term]) -> Term:
    """In a symbol; or in the member wⱼ of a family, which moves while the others stay."""
    if isinstance(value, Symbol):
        return operator(value, body, value)
    family, *indices = value.args
    assert isinstance(family, Symbol)
    t = fresh(to_latex(value), value.sort, body, value)
    places = [fresh("k" + "'" * i, INTEGER, body, value) for i in range(len(indices))]
    is_moved, member = logic.all_of(*map(logic.eq, places, indices)), call(family, *places)
    label = logic.label(Symbol(f"{family.name}:_"))
    moved = member + logic.indicator(is_moved) * (t - member)
    moved = function_of(*places, logic.defined(moved, label, *places) if len(places) == 1 else moved)
    return operator(t, _with_calls_made(substitute(body, {family: moved})), value)


def _with_calls_made(term: Term) -> Term:
    if not term.args or term.op == "label":
        return term
    args = [_with_calls_made(arg) for arg in term.args]
    if term.op == "call" and args[0].op == "function":
        return substitute(args[0].args[1], dict(zip(args[0].args[0].args, args[1:], strict=True)))
    return rebuild(term, args)


def _reaching(p: Parser, x: Variable, body: Term) -> Variable:
    """Nobody differentiates letters that do not depend on the variable. In ∂ℓ(θ̂)/∂θ it is θ̂ that moves."""
    moving = x.value.args[0].free if x.value.op in ("entry", "call") else x.value.free
    for y in sorted(body.free - moving, key=repr):
        if {z.name for z in moving} & set(letters.script_letters(y.name)) and not y.name.startswith("#"):
            p.fail(f"{y.name} depends on {x.name} in a way that is not known.", p.peek(-1))
    if not moving.isdisjoint(body.free) or not body.free:
        return x
    arguments = (y for part in walk(body) if part.op in ("call", "defined") for y in part.args[1:])
    points = {y for y in arguments if isinstance(y, Symbol) or _is_member(y)}
    own = [y for y in points if letters.letter_of(repr(y.args[0] if y.args else y)) == letters.letter_of(x.name)]
    is_letter = x.name == letters.letter_of(x.name)
    if is_letter and len(own) == 1 and own[0].sort == x.value.sort and own[0].free <= body.free:
        return x._replace(value=own[0])
    is_other = (y.name in CONSTANTS or (letters.subscript_of(y.name) and y.name[0] == x.name[:1]) for y in body.free)
    if not all(is_other):
        p.fail(f"nothing here is known to depend on {x.name}.", p.peek(-1))
    return x


def in_arguments(value: Term, places: Sequence[int], order: int) -> Term:
    """The gradient or the Hessian of an unknown function in some of its arguments, at this call."""
    args, variables = list(value.args), list[Term]()
    for place in places:
        sort = REAL if args[place].sort == INTEGER else args[place].sort
        args[place] = fresh("u" + "'" * len(variables), sort, value)
        variables.append(args[place])
    body, point = rebuild(value, args), [value.args[place] for place in places]
    if len(places) > 1:
        operator = calculus.gradient if order == 1 else calculus.hessian
        return operator(collections.tuple_(*variables), body, collections.tuple_(*point))
    (x,), (at,) = variables, point
    if isinstance(x.sort, Matrix):
        return (calculus.hessian if order > 1 else jacobian if matrices.is_vector(body) else calculus.gradient)(
            x, body, at
        )
    for _ in range(order - 1):
        body = calculus.derivative(x, body, x)
    return calculus.derivative(x, body, at)
