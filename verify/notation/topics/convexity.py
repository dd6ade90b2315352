r"""Unknown functions: their intervals, their properties, f′ and ∇f, the conjugate f^*, and \arg\min."""

import re
from functools import partial

from verify.language.claims import Prose
from verify.language.sorts import PROPOSITION, REAL, Function, Matrix, Sort
from verify.language.terms import Symbol, Term, apply, fresh, substitute
from verify.notation import build, families, letters
from verify.notation.givens import SPECIAL_GIVENS, Givens
from verify.notation.habits import Doubt
from verify.notation.names import SPECIAL_NAMES
from verify.notation.parser import PREFIXES, Parser, prefix
from verify.notation.relations import SPECIAL_RELATIONS
from verify.notation.spaces import space
from verify.notation.subjects import kind
from verify.operators import collections, convexity, logic, unfold
from verify.operators.functions import call, function_of
from verify.operators.tables import for_every

_SHAPES = {"convex": "convex", "concave": "concave", "increasing": "increasing", "decreasing": "decreasing"}
_SHAPES |= {"nondecreasing": "increasing", "nonincreasing": "decreasing", "onetoone": "one_to_one"}
_PROPERTY = re.compile(
    r"(?P<strictly>strictly )?(?P<shape>convex|concave|(?:non-?)?(?:in|de)creasing|one-to-one)"
    r"|(?P<twice>twice )?(?P<differentiable>differentiable)"
    r"|(?P<constant>(?:(?! and )[^,])+?) ?- ?(?P<bounded>Lipschitz(?: continuous)?|smooth|strongly convex)",
    re.IGNORECASE,
)
_AND = re.compile(r",? and |, ")
_ANY = re.sub(r"\?P<\w+>", "?:", _PROPERTY.pattern)


@kind(rf"(?P<list>(?:{_ANY})(?:(?:{_AND.pattern})(?:{_ANY}))*)(?: functions?)?(?: on (?P<set>[A-Z]))?")
def _properties(givens: Givens, p: Parser, words: re.Match[str]) -> bool:
    found = [_PROPERTY.fullmatch(text) for text in _AND.split(words["list"])]
    if not all(found):
        return False
    names = p.whole(p.names)
    for each in filter(None, found):
        order = (
            2 if each["twice"] else 1 if each["differentiable"] or (each["bounded"] or "").lower() == "smooth" else 0
        )
        for key in (_key(name) for name in names):
            givens.scope.slopes[key] = max(order, givens.scope.slopes.get(key, 0))
        givens.state_of_each(names, partial(_facts, givens, p, each, words["set"]))
    return True


def _key(name: str) -> str:
    """What is said of a general member fᵢ is kept under f."""
    return letters.without_subscript(name) if families.index_letters(name) else name


def _facts(givens: Givens, p: Parser, words: re.Match[str], within: str | None, f: Term) -> list[Term]:
    if givens.scope.habits and isinstance(f, Symbol) and not givens.scope.knows(f.name):
        return []  # Its first call will show its sort.
    if not isinstance(f.sort, Function) or convexity.head_of(f) is None:
        advice = rf'Add "{p.tokens[0].text}: \mathbb{{R}}^d \to \mathbb{{R}}" or the like to given.'
        p.fail("this is said of an unknown function.", p.tokens[0], advice=advice)
    with p.placing(p.tokens[0]):
        domain = Symbol(within, givens.scope.sorts.get(within, REAL)) if within else _domain(p, f)
        if words["shape"]:
            shape = _SHAPES[words["shape"].lower().replace("-", "")]
            strictness = convexity.off_its_chords if shape in ("convex", "concave") else convexity.one_to_one
            return [apply(shape, f, domain), *([strictness(f, domain)] if words["strictly"] else [])]
        what = (words["bounded"] or "").lower()
        if what:
            reader = givens.parser(words["constant"])
            constant = reader.whole(reader.expression)
            if what != "smooth":
                return [apply("strongly_convex" if what == "strongly convex" else "lipschitz", f, constant, domain)]
        slope = convexity.slope_of(f)
        facts = [convexity.has_gradient(f, slope, domain)]
        if words["twice"]:
            facts.append(convexity.has_gradient(slope, convexity.slope_of(slope), domain))
        return [*facts, convexity.lipschitz(slope, constant, domain)] if what else facts


def _domain(p: Parser, f: Term) -> Term:
    return p.scope.domains.get(repr(convexity.head_of(f)), convexity.everywhere_for(f))


@kind(r"(?:sub)?set (?:of|in) (?P<space>\\mathbb\{R\}.*?)")
def _set_of_points(givens: Givens, p: Parser, words: re.Match[str]) -> bool:
    """S(x) then says that x lies in it."""
    where = givens.parser(words["space"])
    if (found := where.whole(lambda: space(where))) is None or found[1] is not None:
        return False
    givens.scope.need_any_law()
    givens.declare(p, p.whole(p.names), Function((found[0],), PROPOSITION))
    return True


def _space_or_interval(p: Parser) -> tuple[Sort, Term | None] | None:
    """All of a parser's text."""
    found = space(p)
    if found is not None:
        return (found[0], None) if found[1] is None and not p.token.text else None
    if not p.at("(", "[", r"\mathbb{R}") or any(token.text == r"\times" for token in p.tokens):
        return None
    return REAL, build.as_set(p.whole(p.set_expression))


def _function_on_an_interval(givens: Givens, p: Parser) -> bool:
    r"""f: (0, \infty) \to \mathbb{R} is a function on the line that may be called only there."""
    signs = {token.text: i for i, token in p.level() if token.text in (":", r"\to")}
    if list(signs) != [":", r"\to"] or not p.at_name:
        return False
    colon, arrow = signs.values()
    source, target = (_space_or_interval(p.part(a + 1, b)) for a, b in ((colon, arrow), (arrow, len(p.tokens) - 1)))
    if source is None or target is None or (source[1], target[1]) == (None, None):
        return False
    if not all(sort == REAL or isinstance(sort, Matrix) for sort, _ in (source, target)):
        return False
    givens.scope.need_any_law()
    subjects = p.part(0, colon)
    names = subjects.whole(subjects.names)
    givens.declare(p, names, Function((source[0],), target[0]))
    x = fresh("x", source[0], *(part for part in (source[1], target[1]) if part is not None))
    within = logic.TRUE if source[1] is None else _inside(x, source[1])
    if (interval := source[1]) is not None:
        givens.scope.domains |= {_key(name): function_of(x, within) for name in names}
        givens.setting += (Prose("{0} is taken only on {1}", Symbol(name), interval) for name in names)
    if (values := target[1]) is not None:
        givens.state_of_each(names, lambda f: [for_every([x], _supposing(within, _inside(_at(f, x), values)))])
    return True


def _inside(x: Term, interval: Term) -> Term:
    fact = collections.member(x, interval)
    meant = unfold(fact)
    return fact if meant is None else meant


def _supposing(condition: Term, statement: Term) -> Term:
    return statement if condition == logic.TRUE else logic.implies(condition, statement)


def _at(f: Term, x: Term) -> Term:
    return substitute(f.args[1], {f.args[0].args[0]: x}) if f.op == "function" else call(f, x)


def _function_named(p: Parser, name: str, start: int) -> Term | None:
    """An unknown function of one point, or a member of a family of them."""
    scope, whole = p.scope, letters.without_subscript(name)
    if name in scope.bound:
        return None
    if name in scope.sorts:
        f: Term = Symbol(name, scope.sorts[name])
    elif whole in scope.families and whole != name and len(scope.spans[whole]) == 1:
        sort = families.member_sort(scope, whole)
        if not isinstance(sort, Function) or families.is_random(sort):
            return None
        mark = next(i for i in range(start, p.index) if p.tokens[i].text == "_")
        indices = families.read_indices(p.ahead(mark + 1))
        x = fresh("x", sort.arguments[0], *indices)
        f = function_of(x, call(scope.families[whole], *indices, x)) if len(sort.arguments) == 1 else x
    else:
        return None
    arguments = f.sort.arguments if isinstance(f.sort, Function) else ()
    return f if len(arguments) == 1 and (arguments[0] == REAL or isinstance(arguments[0], Matrix)) else None


def _call(p: Parser, f: Term, order: int) -> Term:
    """The derivative of that order, at the point in the brackets that follow."""
    head, domain = repr(convexity.head_of(f)), _domain(p, f)
    if p.scope.slopes.get(head, 0) < order:
        advice = f'Add "{head}: {"twice " * (order > 1)}differentiable" to given.' if order <= 2 else "Two is the most."
        p.fail(f"{head} is not known to have this derivative.", p.peek(-1), advice=advice)
    for _ in range(order):
        f = convexity.slope_of(f)
    point = _point(p, f)
    value = _at(f, point)
    return value if convexity.is_everywhere(domain) else convexity.only_if(value, _at(domain, point))


def _is_presumed_smooth(p: Parser, f: Term, order: int) -> bool:
    """An author who writes a derivative need not say that it exists."""
    return bool(p.scope.habits) and p.scope.slopes.get(repr(convexity.head_of(f)), 0) < order


def _point(p: Parser, f: Term) -> Term:
    if not p.at("(", "["):
        p.fail("the point is missing here. Put it in brackets.")
    return families.applied(p, Symbol("f", f.sort)).args[1]


def _called(p: Parser, name: str, start: int) -> Term | None:
    """f′(x), f″(x) and f^*(y); and f(x) itself, where f has an interval."""
    plain = name.rstrip("'").removesuffix("^{*}")
    if not p.scope.hints.any_law or (plain != name and p.scope.knows(name)):
        return None
    if not p.at("(", "[") or (f := _function_named(p, plain, start)) is None:
        return None
    if name == f"{plain}^{{*}}":
        return convexity.conjugate(f, _point(p, f), _domain(p, f))
    order = len(name) - len(plain)
    if "*" in name.removeprefix(plain) or (order and convexity.point_sort(f) != REAL):
        p.fail(r"a prime differentiates an unknown function of one number. Write \nabla for a vector.", p.peek(-1))
    if order and _is_presumed_smooth(p, f, order):
        return None
    return _call(p, f, order) if order or repr(convexity.head_of(f)) in p.scope.domains else None


_of_a_formula = PREFIXES[r"\nabla"]


@prefix(r"\nabla")
def _gradient(p: Parser) -> Term:
    reader = p.ahead(p.index + 1)
    order = 2 if reader.take_script("^", "2") else 1
    start = reader.index
    if not reader.at_name or (f := _function_named(reader, reader.name(), start)) is None:
        return _of_a_formula(p)
    if _is_presumed_smooth(p, f, order):
        return _of_a_formula(p)
    p.index = reader.index
    return _call(p, f, order)


@prefix(r"\arg", r"\argmin", r"\argmax")
def _optimisers(p: Parser) -> Term:
    sign = p.token
    if sign.text == r"\arg":
        p.advance()
    else:
        p.tokens = [*p.tokens[: p.index], sign._replace(text=sign.text.replace("arg", "")), *p.tokens[p.index + 1 :]]
    extremum = p.primary() if p.at(r"\min", r"\max") else logic.TRUE
    p.tokens = [
        sign if token.position == sign.position and token.text in (r"\min", r"\max") else token for token in p.tokens
    ]
    if extremum.op not in ("inf", "sup") or not isinstance(extremum.args[0], Symbol):
        p.fail(r"write this with one variable, and its function in brackets, as in \arg\min_x (x^2 - x).", sign)
    return apply("argmin" if extremum.op == "inf" else "argmax", *extremum.args)


def _ranked_alike(p: Parser, left: Term, right: Term) -> Term:
    """Two problems have the same optimisers if they rank any two points alike, which is the usual reason."""
    p.guess(Doubt.MEANING, "this is read as more than it says.")
    (point, within, body), (other, other_within, other_body) = map(_problem, (left, right))
    if [x.sort for x in point] != [x.sort for x in other]:
        p.fail("these two problems have different variables.", p.peek(-1))
    renamed = dict(zip(other, point, strict=True))
    if within != substitute(other_within, renamed):
        p.fail("these two problems have different constraints.", p.peek(-1))
    bodies = body, substitute(other_body, renamed)
    rival = {x: fresh(x.name, x.sort, *point, *bodies) for x in point}
    orders = (logic.le if side.op == "argmin" else logic.ge for side in (left, right))
    alike = logic.iff(*(order(f, substitute(f, rival)) for order, f in zip(orders, bodies, strict=True)))
    allowed = [part for both in (within, substitute(within, rival)) for part in logic.conjuncts(both) if part.free]
    return logic.implies(logic.all_of(*dict.fromkeys(allowed)), alike) if allowed else alike


def _problem(optimisers: Term) -> tuple[list[Symbol], Term, Term]:
    x, within, body = optimisers.args
    assert isinstance(x, Symbol)
    if body.op != ("inf" if optimisers.op == "argmin" else "sup"):
        return [x], within, body
    others, their_range, inner = _problem(apply(optimisers.op, *body.args))
    return [x, *others], logic.all_of(within, their_range), inner


def _is_an_optimiser(p: Parser, sign: str, left: Term, right: Term) -> Term | None:
    if p.scope.habits and sign == "=" and {left.op, right.op} <= set(convexity.OPTIMISERS):
        return _ranked_alike(p, left, right)
    point, best = (right, left) if left.op in convexity.OPTIMISERS and sign == "=" else (left, right)
    if best.op not in convexity.OPTIMISERS or sign not in ("=", r"\in"):
        return None
    if best.args[0].sort != REAL:
        p.infer(point, best.args[0].sort)
    return convexity.is_optimiser(build.operand(point), best)


def _named_optimiser(givens: Givens, p: Parser) -> bool:
    r"""`x^* := \arg\min …` names any one of them, so it is a hypothesis."""
    if not p.at_name or not (p.name() and p.at(":=") and p.peek().text in (r"\arg", r"\argmin", r"\argmax")):
        return False
    reader = Parser(
        [token._replace(text="=") if token.text == ":=" else token for token in p.tokens], p.source, p.scope
    )
    givens.pending.append(lambda: logic.conjuncts(reader.whole(reader.statement)))
    return True


SPECIAL_GIVENS += (_function_on_an_interval, _named_optimiser)
SPECIAL_NAMES.append(_called)
SPECIAL_RELATIONS.append(_is_an_optimiser)
