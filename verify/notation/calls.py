"""Calls of functions: the operators' own, and those that the user defines."""

import math
from collections.abc import Callable, Sequence
from inspect import signature
from itertools import zip_longest
from typing import NoReturn

from verify.language.errors import SortError
from verify.language.sorts import INTEGER, REAL, TUPLE, Letter, Matrix, RandomVariable, Sort, Table, is_scalar
from verify.language.terms import Number, Symbol, Term, apply, walk
from verify.notation import build, letters
from verify.notation.arguments import with_arguments
from verify.notation.habits import Doubt
from verify.notation.parser import Parser, prefix
from verify.notation.postfixes import choices, need_whole_numbers, postfix
from verify.notation.scope import Definition
from verify.notation.shapes.sketch import ENTRYWISE
from verify.notation.spaces import space
from verify.notation.spellings import FUNCTIONS
from verify.notation.tokens import Kind
from verify.notation.unknowns import applied_unknown
from verify.notation.vectors import check_not_numpy, need_vector
from verify.operators import OPERATORS, arithmetic, calculus, collections, elementary, logic, matrices, tables
from verify.operators.any_law import is_random
from verify.operators.entrywise import mapped
from verify.operators.laws import FAMILIES, discrete_uniform, vector_normal
from verify.operators.tables import DISTRIBUTIONS

_INVERSES = {name: f"arc{name}" for name in ("sin", "cos", "tan", "cot", "sec", "csc")}
_INVERSES |= {name: f"ar{name}" for name in ("sinh", "cosh", "tanh")}
_INFORMATION = ("entropy", "entropy_of", "binary_entropy", "mutual_information", "kl", "in_base")
_FIXED_BASES = {r"\log2": 2, r"\log10": 10}


def operand_of_function(p: Parser) -> Term:
    r"""What \log or \sin applies to when no bracket follows: log 2πe, log det A, log 1/δ."""
    factors = [p.signed(p.factor)]
    if factors[0] == Number(1) and p.take("/"):
        return 1 / operand_of_function(p)
    while _may_be_a_density(p, factors[-1]) or (
        p.at_factor() and not (p.at_function() or _ends_an_operand(factors[-1]))
    ):
        index, start, factor = p.index, p.token, p.factor()
        if start.gap and not factors[-1].free and factor.op in _INFORMATION:  # log 2 H(X) converts units
            p.index = index
            break
        is_call = isinstance(factors[-1], Number) and p.peek(-1).text == ")"
        in_brackets = start.text in ("(", "[") and not factor.op == factors[-1].op == "pow"  # not log pᵏ(1 - p)ⁿ
        is_apart = start.gap > 1 or in_brackets or is_call or factors[-1].op == "div"
        is_second_call = bool(p.scope.habits) and factors[-1].op == "call" and p.tokens[index - 1].text == ")"
        if is_apart or is_second_call:
            cause = r"it is not clear whether the function takes in this factor. Add brackets, or \cdot."
            is_inside = start.gap <= 1 and (is_second_call or not factors[-1].free)
            if is_inside == p.guess(Doubt.OPERAND, cause, start):
                p.index = index
                break
        factors.append(factor)
    return build.product_of(factors)


def _may_be_a_density(p: Parser, factor: Term) -> bool:
    """A fraction and an exponential, which a document may put under one logarithm."""
    return bool(p.scope.habits) and factor.op == "div" and (p.at(r"\exp") or p.looking_at("e", "^"))


def _ends_an_operand(factor: Term) -> bool:
    """A function or a fraction of letters does. The e of log 2πeσ² and the half of sin ½x do not."""
    return bool(factor.free) if factor.op == "div" else factor.op in _CALLED and factor != elementary.E


_CALLED = tuple(
    name
    for name, record in OPERATORS.items()
    if record.spellings and name not in ("sqrt", "transpose", "pow", "inverse", "matmul")
)


def _operands(p: Parser) -> list[Term]:
    if (p.at("{") and p.peek().text == "(") or p.at("(", "[", r"\{"):
        return p.arguments()
    if p.at("{"):
        return [p.factor()]
    return [operand_of_function(p)]


def applied(op: str, arguments: Sequence[Term]) -> Term:
    """Apply an operator that is called by name, with the meaning that it has for these arguments."""
    args = [argument if op == "tv" or argument.sort != TUPLE else build.operand(argument) for argument in arguments]
    args = [build.operand(arg) if isinstance(arg.sort, RandomVariable) or is_random(arg) else arg for arg in args]
    first = args[0].sort if args else None
    if op == "normal" and len(args) == 2 and any(isinstance(arg.sort, Matrix) for arg in args):
        size = next((arg.sort.rows for arg in args if isinstance(arg.sort, Matrix) and arg.sort.rows), None)
        mean = matrices.zeros(matrices.size_term(size), 1) if args[0] == arithmetic.ZERO else args[0]
        return vector_normal(mean, build.sized(args[1], size))
    if op in ("trace", "det") and len(args) == 1 and args[0].op == "matmul" and is_scalar(args[0].sort):
        return args[0]  # xᵀAx is a matrix of one entry
    if op == "sqrt" and isinstance(first, Matrix):
        op = "matrix_root"
    if op == "diag" and len(args) > 1:
        args = [matrices.matrix(1, *args)]
    if op == "uniform" and len(args) == 1 and args[0].op == "label":
        op = "uniform_on"
    try:
        return apply(op, *args)
    except TypeError:  # the operator's sort function takes another number of arguments
        raise SortError(f"this function does not take {len(args)} arguments. Check the commas.") from None


@prefix(*FUNCTIONS, *_FIXED_BASES, r"\log1p", r"\logdet", r"\cbrt")
def function(p: Parser) -> Term:
    command = p.advance().text
    op = FUNCTIONS.get(command, "log")
    if op in FAMILIES:
        return law(p, op)
    base = p.scope.log_base if command in (r"\log", r"\logdet") else None
    exponent = None
    for _ in range(2):
        if op == "log" and p.take("_"):
            base = p.limit_script()
        elif exponent is None and p.take("^"):
            if p.looking_at("{", "("):
                p.fail(r"this may be a derivative or an iterate. Write \frac{d}{dx}, or a power without brackets.")
            exponent = p.limit_script()
    if exponent is not None and arithmetic.rational(exponent) == -1:
        if op == "erf" and p.scope.habits:  # any function, so that a step may go on from an earlier one with it
            p.scope.functions[name := r"\mathrm{erf}^{-1}"] = None
            return applied_unknown(name, _operands(p))
        if op not in _INVERSES:
            refuse_inverse(p)
        op, exponent = _INVERSES[op], None
    bare, operand = not p.at("(", "[", "{", r"\{"), p.index
    args = _operands(p)
    if bare and op == "log" and p.at("/") and _is_a_likelihood_ratio(p, args[0]):
        p.advance()
        args = [args[0] / p.factor()]
    if bare and p.at("/") and op not in ("det", "trace", "rank") and not _ends_at_slash(p, operand):
        cause = r"it is not clear whether the function takes in this fraction. Add brackets, or use \frac."
        if not p.guess(Doubt.OPERAND, cause):
            p.advance()
            args = [build.quotient(args[0], operand_of_function(p))]
    if not args:
        p.fail("the argument is missing.", p.peek(-1))
    if op in ("max", "min") and len(args) == 1:
        p.fail(rf"say what this runs over, as in \{op}_i x_i; or list the numbers.", p.peek(-1))
    if op in ("log", "trace") and not bare and _takes_in_what_follows(p, op, args[0]):
        args[0] = postfix(p, args[0])
    if command == r"\cbrt":
        return arithmetic.root(*args, 3)
    if op in ("factorial", "binomial"):
        need_whole_numbers(p, *args)
    if op in ("transpose", "inner"):
        for number in (arg for arg in args if is_scalar(arg.sort)):
            need_vector(p, number, "a transpose" if op == "transpose" else "an inner product")

    def at(*values: Term) -> Term:
        return _logarithm(p, command, list(values), base) if op == "log" else applied(op, values)

    is_entrywise = p.scope.habits and command in ENTRYWISE and len(args) == 1 and matrices.is_vector(args[0])
    term = mapped(at, args[0]) if is_entrywise else at(*args)
    return term if exponent is None else build.power(term, exponent)


def _takes_in_what_follows(p: Parser, op: str, argument: Term) -> bool:
    """log(1 + x)² is a square of a logarithm. In log (2πe)ⁿ and log (n - 1)!, the brackets may be the power's."""
    is_square = p.looking_at("^", "2") or p.looking_at("^", "{", "2", "}")
    is_square &= not (op == "trace" and argument.op == "add")
    if p.peek(-1).text == ")" and argument.args and (p.at("!") or (p.at("^") and not is_square)):
        cause = "it is not clear whether this is inside the function or outside. Add brackets."
        return not p.guess(Doubt.OPERAND, cause)
    is_open = bool(p.scope.habits) and p.peek(-1).text in (")", "]") and p.at("^")
    return is_open and p.guess(Doubt.OPERAND, "this power may be inside the function.") != (not is_square)


def _is_a_likelihood_ratio(p: Parser, above: Term) -> bool:
    """In log P/Q and log P(x)/Q(x), where nothing more follows, one law is divided by another."""
    below = p.ahead(p.index + 1)
    if not _is_a_mass(above) or not below.at_name:
        return False
    return _is_a_mass(below.factor()) and not below.at_factor()


def _is_a_mass(term: Term) -> bool:
    law = term.args[0] if term.op in ("at", "at_random") else term
    return term.op == "mass" or getattr(law.sort, "kind", None) in DISTRIBUTIONS


def _ends_at_slash(p: Parser, operand: int) -> bool:
    """log n / n and log a / log b are quotients of logarithms. But log 2/δ and sin π/2 may be functions of one."""
    above = [token.text for token in p.tokens[operand : p.index]]
    below = p.ahead(p.index + 1)
    if below.at_function() and not below.at(r"\frac"):
        return True
    below.take_sequence(r"\sqrt", "{") or below.take(r"\sqrt")
    return below.looking_at(*above) and below.peek(len(above)).text not in ("_", "'")


def is_order(p: Parser, order: Term) -> bool:
    """Whether a subscript is a number, such as the p of a norm, and not the name of another one: ψ₂, L^p, χ² or f."""
    named = (x for x in order.free if not p.scope.declares(x.name) and x.name not in p.scope.bound)
    return is_scalar(order.sort) and all(letters.letter_of(x.name) in letters.ORDERS for x in named)


def refuse_inverse(p: Parser) -> NoReturn:
    p.fail("the inverse of this function is not known. For a reciprocal, write a fraction.", p.peek(-1))


def _logarithm(p: Parser, command: str, args: list[Term], base: Term | None) -> Term:
    if command in _FIXED_BASES:
        base = Number(_FIXED_BASES[command])
    x = applied("det", args) if command == r"\logdet" else 1 + args[0] if command == r"\log1p" else args[0]
    if len(args) > 1:
        return applied("log_base", args)
    if base in (None, elementary.E) and p.scope.log_base is None:
        return applied("log", [x])
    return applied("log_base", [x, elementary.E if base is None else base])


def _consecutive_integers(p: Parser) -> list[Term]:
    r"""The two ends of \{1, \dots, M\} or ([M]), if that is what follows."""
    ahead = p.ahead(p.index)
    bracketed = ahead.take("(")
    found = space(ahead) if ahead.at(r"\{") or (ahead.at("[") and (bracketed or not ahead.bracket_holds(","))) else None
    k = Symbol("k", INTEGER)
    bounds = found[1](k) if found and found[1] else []
    if len(bounds) != 2 or (bracketed and not ahead.take(")")):
        return []
    p.index = ahead.index
    p.infer(bounds[1].args[1], INTEGER)
    return [bounds[0].args[0], bounds[1].args[1]]


def _usual_parameters(p: Parser, op: str, args: list[Term]) -> list[Term]:
    """Books differ on a variance or a deviation, and on a rate or a scale. A bare σ is a deviation."""
    *first, last = args
    letter = letters.letter_of(last.name) if isinstance(last, Symbol) else ""
    if op == "normal" and is_scalar(last.sort) and last.op != "pow" and last != arithmetic.ONE:
        is_deviation = letter == r"\sigma" or last.op == "sqrt" or (last.op == "div" and last.args[1].op == "sqrt")
        is_doubtful = is_deviation or not any(part.op == "pow" for part in walk(last))
        if is_doubtful and is_deviation != p.guess(Doubt.PARAMETER, "this may be a deviation.", p.peek(-1)):
            return [*first, last**2]
    is_rate = op in ("exponential", "gamma_law") and last != arithmetic.ONE
    if is_rate and p.guess(Doubt.PARAMETER, "this may be a scale.", p.peek(-1)):
        return [*first, 1 / last]
    return args


def law(p: Parser, op: str) -> Term:
    if op == "uniform" and (ends := _consecutive_integers(p)):
        return discrete_uniform(*ends)
    listed = p.at(r"\{")
    args = p.arguments() if FAMILIES[op].arity else []
    if op == "uniform" and (listed or [arg.op for arg in args] == ["finite_set"]):
        if set(map(arithmetic.rational, args if listed else args[0].args)) != {-1, 1}:
            p.fail(r"the uniform law on a finite set is known for \{-1, 1\} and \{1, \dots, n\}.", p.peek(-1))
        return applied("rademacher", [])
    if op == "uniform" and [arg.op for arg in args] in (["interval"], ["tuple"]):
        args = list(build.as_set(args[0]).args[:2])
    args = _usual_parameters(p, op, args) if p.scope.habits and args else args
    if op == "binomial_law" and args:
        p.infer(args[0], INTEGER)
    if op == "normal" and len(args) == 2:
        for size in (arg.sort.rows for arg in args if isinstance(arg.sort, Matrix) and arg.sort.rows):
            p.infer(args[0], Matrix(size))
            p.infer(args[1], Matrix(size, size))
    return applied(op, args)


_SHORTHANDS: dict[str, Callable[..., Term]] = {
    r"\expm1": lambda x: elementary.exp(x) - 1,
    r"\exp2": lambda x: Number(2) ** x,
    r"\hypot": lambda x, y: arithmetic.sqrt(x**2 + y**2),
    r"\logaddexp": lambda x, y: elementary.log(elementary.exp(x) + elementary.exp(y)),
    r"\nPr": lambda n, k: elementary.factorial(n) / elementary.factorial(n - k),
}


@prefix(*_SHORTHANDS)
def _shorthand(p: Parser) -> Term:
    """A function of programs and calculators, which is read as the formula that it stands for."""
    name, arguments = p.advance(), p.arguments()
    formula = _SHORTHANDS[name.text]
    if len(arguments) != len(signature(formula).parameters):
        p.fail(f"this function does not take {len(arguments)} arguments. Check the commas.", name)
    if name.text == r"\nPr":
        need_whole_numbers(p, *arguments)
    return formula(*map(build.operand, arguments))


@prefix(r"\sqrt")
def _root(p: Parser) -> Term:
    in_plain_text = p.source[p.advance().position] != "\\"
    if in_plain_text and p.token.kind in (Kind.NUMBER, Kind.NAME) and p.peek().kind is Kind.NAME and not p.peek().gap:
        p.fail("it is not clear how far this root reaches. Add brackets.", p.peek())
    if p.at("["):
        degree = p.arguments()
        return applied("root", [p.script(), *degree])
    operand = p.script() if p.at("{") else p.single()
    check_not_numpy(p, operand)
    return applied("sqrt", [operand])


@prefix(r"\binom")
def _binomial(p: Parser) -> Term:
    p.advance()
    return binomial(p, p.arguments() if p.at("(") else [p.argument(), p.argument()])


def binomial(p: Parser, args: list[Term]) -> Term:
    if p.scope.habits and len(args) == 2 and not is_scalar(args[1].sort):
        return choices(p, *args)
    need_whole_numbers(p, *args)
    return applied("binomial", args)


@prefix(r"\gcd", r"\lcm")
def _common(p: Parser) -> Term:
    """Of numerals only, so that the result is one."""
    name, args = p.advance().text[1:], p.arguments()
    values = [value for value in map(arithmetic.rational, args) if value is not None and value.denominator == 1]
    if len(values) < max(len(args), 2):
        p.fail(f"{name} is read for whole numerals only. Work it out, and write the result.", p.peek(-1))
    return logic.defined(Number(getattr(math, name)(*map(int, values))), _label(rf"\mathrm{{{name}}}"), *args)


@prefix(r"\eye")
def _identity(p: Parser) -> Term:
    p.advance()
    return identity(p, p.arguments())


def identity(p: Parser, sizes: list[Term]) -> Term:
    for size in sizes:
        p.infer(size, INTEGER)
    return matrices.identity(*sizes[:1])


def call_arguments(p: Parser) -> list[Term]:
    """Arguments between commas or bars, as in d(a‖b) and K(y|x). What follows a single bar comes first."""
    with p.brackets():
        found = p.arguments_until(")", "]")
        if p.take_double_bar():
            return found + p.arguments_until(")")
        return p.arguments_until(")") + found if p.take_bar() else found


def arguments_of(p: Parser, definition: Definition) -> list[Term]:
    """Where a parameter is written squared, it takes the root of its argument."""

    def root(square: Term) -> Term:
        return square.args[0] if square.op == "pow" and square.args[1] == Number(2) else arithmetic.sqrt(square)

    squared = [i for i, x in enumerate(definition.parameters[len(definition.shifts) :]) if x in definition.squares]
    return [root(x) if i in squared else x for i, x in enumerate(call_arguments(p))]


def call_definition(p: Parser, name: str, args: Sequence[Term]) -> Term:
    definition = p.scope.definitions[name]
    if len(args) != len(definition.parameters):
        p.fail(f"{name} takes {len(definition.parameters)} argument(s), not {len(args)}.", p.peek(-1))
    parameters = [
        Symbol(n, arg.sort if arg.sort != INTEGER or n in p.scope.sorts else REAL)
        for n, arg in zip(definition.parameters, args, strict=True)
    ]

    def read(parameters: list[Symbol]) -> Term:
        return with_arguments(p.scope, _body(p, name, parameters), dict(zip(parameters, args, strict=True)))

    exact = [Symbol(parameter.name, arg.sort) for parameter, arg in zip(parameters, args, strict=True)]
    body = p.first_that_reads([parameters, exact] if exact != parameters else [exact], read)
    args = [x + shift if shift else x for x, shift in zip_longest(args, definition.shifts)]
    args = [x**2 if own in definition.squares else x for x, own in zip(args, definition.parameters, strict=True)]
    return logic.defined(body, _label(name, definition.separators), *args)


def _label(name: str, separators: Sequence[str] = ()) -> Term:
    """The name, followed by what stands between its arguments if that is not always a comma."""
    return logic.label(Symbol(name if set(separators) <= {","} else f"{name}:{':'.join(separators)}"))


def _body(p: Parser, name: str, parameters: Sequence[Symbol]) -> Term:
    scope, definition = p.scope, p.scope.definitions[name]
    if name in scope.expanding:
        p.fail(f"{name} is defined in terms of itself. Write it out.", p.peek(-1))
    reader = Parser(definition.body, definition.source, scope)
    scope.expanding.append(name)
    try:
        with scope.binding(*parameters):
            return reader.whole(reader.statement)
    finally:
        scope.expanding.pop()


def own_parameters(p: Parser, name: str) -> Term:
    """A call of the definition on its own parameters, whose sorts are as declared or else found by trial."""
    names = p.scope.definitions[name].parameters

    def choose(chosen: list[Symbol]) -> Term:
        if len(chosen) == len(names):
            return call_definition(p, name, chosen)
        parameter = names[len(chosen)]
        known = p.scope.sort_of(parameter)
        tables_: list[Sort] = [Table((alphabet,)) for alphabet in p.scope.alphabets]
        options = [known] if known else [REAL, *p.scope.letter_sorts(parameter), *tables_]
        return p.first_that_reads(options, lambda sort: choose([*chosen, Symbol(parameter, sort)]))

    return choose([])


def defined_name(p: Parser, name: str, primes: int = 0) -> Term:
    """A use of a definition: called, differentiated with primes, or bare, when one on letters stands for its table."""
    if not p.scope.definitions[name].parameters:
        return call_definition(p, name, [])
    args = arguments_of(p, p.scope.definitions[name]) if p.at("(") or p.at("[") else None
    if args is None or (len(args) == 1 and isinstance(args[0].sort, Table) and args[0].sort.kind == "event"):
        call = own_parameters(p, name)
        if args is None and p.scope.definitions[name].squares:
            return call
        point = call.args[2:]
        if all(isinstance(x.sort, Letter) for x in point):
            whole = logic.defined(tables.tabulate(collections.tuple_(*point), call.args[0]), _label(name))
            return whole if args is None else tables.mass_of(whole, *args)
        args = list(point) if args is None else args
    if any(isinstance(arg.sort, RandomVariable) for arg in args):
        on_letters = any(isinstance(x.sort, Letter) for x in own_parameters(p, name).args[2:])
        args = args if on_letters else [build.operand(arg) for arg in args]
    if not primes:
        return call_definition(p, name, args)
    if len(args) != 1:
        p.fail(r"a prime differentiates a function of one number. Use \partial_x.", p.peek(-1))
    x = Symbol(p.scope.definitions[name].parameters[0])
    body = call_definition(p, name, [x])
    for _ in range(primes - 1):
        body = calculus.derivative(x, body, x)
    return calculus.derivative(x, body, args[0])
