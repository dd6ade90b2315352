"""An operator is named by a string, and a misspelt one would only make a test false. So the source is searched."""

import ast
import importlib
import inspect
import pkgutil
import re
from collections.abc import Iterator
from typing import Any

import pytest

import verify
from verify.language.terms import OPERATORS
from verify.operators.records import primitive, real

KNOWN = {*OPERATORS, "number", "symbol"}
KNOWN |= {"gamma_lower", "gamma_upper", "beta_lower"}  # the back ends call these as they call operators
# Variables, parameters and functions of these names hold or give an operator, or a collection of them.
HOLDERS = re.compile(r"(\w+_)?ops?|keep|operators_in")


class Names:
    """The strings that one module uses as names of operators."""

    def __init__(self, source: str, namespace: dict[str, Any]) -> None:
        self.tree = ast.parse(source)
        self.namespace = namespace

    def misspelt(self) -> set[tuple[int, str]]:
        uses = (use for node in ast.walk(self.tree) for use in self._uses(node))
        names = {(use.lineno, name) for use in uses for name in self._strings(use)}
        return {(line, name) for line, name in names if re.fullmatch(r"\w\w+", name) and name not in KNOWN}

    def _uses(self, node: ast.AST) -> Iterator[Any]:
        """The expressions and patterns directly under a node that must name operators."""
        match node:
            case ast.Compare(left, _, [right]) | ast.BinOp(left, ast.BitAnd() | ast.BitOr() | ast.Sub(), right):
                yield from _facing(left, right)
                yield from _facing(right, left)
                if isinstance(left, ast.Tuple) and isinstance(node, ast.Compare) and isinstance(node.ops[0], ast.In):
                    yield from (use for option in getattr(right, "elts", ()) for use in _facing(left, option))
            case ast.Match(subject, cases):
                yield from (use for case in cases for use in _facing(subject, case.pattern))
            case ast.MatchClass(kwd_attrs=fields, kwd_patterns=patterns):
                yield from (pattern for field, pattern in zip(fields, patterns, strict=True) if field == "op")
            case ast.Subscript(table, key) | ast.Call(ast.Attribute(table, "get"), [key, *_]):
                yield from _facing(key, table)
                if self._value(table) is OPERATORS:
                    yield key
            case ast.Assign([target], value) | ast.For(target, value) | ast.comprehension(target, value):
                if _holds_operators(target):
                    yield value
            case ast.Call():
                yield from self._arguments(node)

    def _arguments(self, call: ast.Call) -> Iterator[ast.expr]:
        yield from (keyword.value for keyword in call.keywords if HOLDERS.fullmatch(keyword.arg or ""))
        function = inspect.unwrap(self._value(call.func))
        if inspect.isfunction(function):
            for i, parameter in enumerate(inspect.signature(function).parameters.values()):
                if HOLDERS.fullmatch(parameter.name):
                    yield from call.args[i:] if parameter.kind is parameter.VAR_POSITIONAL else call.args[i : i + 1]

    def _strings(self, node: ast.AST | None) -> Iterator[str]:
        match node:
            case ast.Constant(str(name)):
                yield name
            case ast.Name() | ast.Attribute() if ast.unparse(node).rpartition(".")[2].isupper():
                value = self._value(node)
                items = value if isinstance(value, tuple | list | set | frozenset | dict) else [value]
                yield from (item for item in items if isinstance(item, str))
            case ast.Tuple(parts) | ast.List(parts) | ast.Set(parts) | ast.Dict(parts) | ast.MatchOr(parts):
                yield from (name for part in parts for name in self._strings(part))
            case ast.BinOp(first, _, second) | ast.IfExp(_, first, second):
                yield from (*self._strings(first), *self._strings(second))
            case ast.Starred(part) | ast.MatchValue(part) | ast.MatchAs(part):
                yield from self._strings(part)
            case ast.Call(ast.Name("frozenset" | "set"), [part]):
                yield from self._strings(part)

    def _value(self, node: ast.expr) -> Any:
        """What a name, or a dotted one, stands for at the top of the module."""
        if isinstance(node, ast.Attribute):
            return getattr(self._value(node.value), node.attr, None)
        return self.namespace.get(node.id) if isinstance(node, ast.Name) else None


def _holds_operators(node: ast.AST) -> bool:
    match node:
        case ast.Name(name) | ast.Attribute(_, name):
            return bool(HOLDERS.fullmatch(name))
        case ast.Call(part) | ast.SetComp(part) | ast.ListComp(part) | ast.GeneratorExp(part):
            return _holds_operators(part)
        case ast.Tuple(parts) | ast.List(parts) | ast.Set(parts):
            return bool(parts) and all(map(_holds_operators, parts))
    return False


def _facing(subject: ast.AST, other: ast.AST) -> Iterator[ast.AST]:
    """The parts of `other` that are set against an operator in `subject`."""
    if isinstance(other, ast.MatchOr):
        yield from (use for option in other.patterns for use in _facing(subject, option))
    elif isinstance(subject, ast.Tuple) and isinstance(other, ast.Tuple | ast.MatchSequence):
        parts = other.elts if isinstance(other, ast.Tuple) else other.patterns
        yield from (use for pair in zip(subject.elts, parts, strict=False) for use in _facing(*pair))
    elif _holds_operators(subject):
        yield other


def test_every_operator_that_the_source_names_is_registered() -> None:
    misspelt = []
    for found in pkgutil.walk_packages(verify.__path__, "verify."):
        if found.name != "verify.__main__":
            module = importlib.import_module(found.name)
            names = Names(inspect.getsource(module), vars(module))
            misspelt += [f"{found.name}:{line}: {name}" for line, name in sorted(names.misspelt())]
    assert not misspelt, "\n".join(misspelt)


@pytest.mark.parametrize(
    "source",
    [
        'term.op == "lgo"',
        'term.args[0].op not in ("exp", "lgo")',
        '(a.op, b.op) == ("exp", "lgo")',
        '(a.op, b.op) in (("exp", "log"), ("exp", "lgo"))',
        'op in (*TABLE, "exp")',
        '"lgo" in {part.op for part in parts}',
        'operators_in(term) & {"lgo"}',
        'match term.op:\n case "exp" | "lgo": pass',
        'match term.op, term.args:\n case "lgo", (x,): pass',
        'has(term, "exp", "lgo")',
        'f(term, keep=frozenset({"lgo"}))',
        "expand(term, TABLE)",
        "TABLE[term.op]",
        '{"lgo": 1}.get(term.op)',
        'OPERATORS["lgo"]',
        'for op in ("exp", "lgo"): pass',
    ],
)
def test_a_misspelling_is_found(source: str) -> None:
    def has(term: object, *ops: str) -> None: ...

    namespace = {"TABLE": {"lgo": 1}, "has": has, "expand": verify.operators.expand, "OPERATORS": OPERATORS}
    assert {name for _, name in Names(source, namespace).misspelt()} == {"lgo"}


def test_an_operator_is_registered_once() -> None:
    with pytest.raises(ValueError, match="already"):
        primitive("log", None, real)
