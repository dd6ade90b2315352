"""Densities and masses that go by the names of their arguments: p(x, y), q_φ(z | x), p(y; η) and f_{X|Y}(x | y).

Each is read as a placeholder, since what it is depends on all the claim: see joint_laws.py. A parameter is one more
variable that is given.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import accumulate, pairwise
from typing import NamedTuple

from verify.language.claims import Prose
from verify.language.sorts import INTEGER, PROPOSITION, REAL, Function, Law, Matrix, RandomVariable, is_scalar
from verify.language.terms import Number, Symbol, Term, apply
from verify.notation import build, calls, families, letters
from verify.notation.cursor import join_tokens, nesting_change
from verify.notation.habits import Doubt
from verify.notation.parser import RELATION_SIGNS, Parser
from verify.notation.scope import Scope
from verify.notation.surface import Node, Row, has_sign, names, nodes, split, surface_of
from verify.notation.tokens import Kind
from verify.operators import arithmetic, collections, elementary, laws, logic, matrices
from verify.operators.functions import call

BARS = ("|", r"\mid")
PLACEHOLDER = "#density"
_HEADS = ("p", "q", "P")
_CONDITIONED = (*"fgrbmQ", r"\pi", r"\mu", r"\nu", r"\rho")  # densities where they have a bar
_PARAMETERS = (r"\theta", r"\phi", r"\psi", r"\omega", r"\eta", r"\lambda", r"\beta", r"\alpha", r"\vartheta", "w")
_OF_EVENTS = (r"\cup", r"\cap", r"\neg", r"\land", r"\lor", r"\setminus", *RELATION_SIGNS)
_ORDERS = ("<", ">", r"\le", r"\ge")
_AND = (",", r"\land")
_RUN = re.compile(r"[:<]|^le")


class Slot(NamedTuple):
    """A variable and its value. Members x_a, …, x_b of a sequence are the variable `x:` with the value (a, b)."""

    variable: str
    value: Term


class Density(NamedTuple):
    head: str
    outcome: list[Slot]
    given: list[Slot]

    @property
    def slots(self) -> list[Slot]:
        return [*self.outcome, *self.given]


def is_parameter(slot: Slot) -> bool:
    return letters.letter_of(slot.variable) in (*_PARAMETERS, r"\mu", r"\sigma", r"\pi")


def variable_of(name: str) -> str:
    """X and x are one variable."""
    letter = letters.letter_of(name)
    return name.replace(letter, letter.lower(), 1) if "math" not in letter else name


def placeholder(head: str, outcome: Sequence[Slot], given: Sequence[Slot] = ()) -> Term:
    slots = (*outcome, *given)
    description = logic.label(Symbol("#".join([head, str(len(outcome)), *(slot.variable for slot in slots)])))
    sorts = tuple(REAL if slot.value.sort == INTEGER else slot.value.sort for slot in slots)
    return call(Symbol(PLACEHOLDER, Function((REAL, *sorts))), description, *(slot.value for slot in slots))


def density_in(term: Term) -> Density | None:
    if term.op == "defined":
        return density_in(term.args[0])
    if term.op != "call" or repr(term.args[0]) != PLACEHOLDER:
        return None
    head, count, *variables = repr(term.args[1].args[0]).split("#")
    slots = list(map(Slot, variables, term.args[2:]))
    return Density(head, slots[: int(count)], slots[int(count) :])


def shown_as(name: str, body: Term, outcome: Sequence[Slot], given: Sequence[Slot] = ()) -> Term:
    signs = [*"," * (len(outcome) - 1), *("|" + "," * len(given))[: len(given)]]
    label = logic.label(Symbol(":".join([name.replace(":", ";"), *signs])))
    return logic.defined(body, label, *(_shown(slot, ()) for slot in (*outcome, *given)))


def of_slots(head: str, outcome: Sequence[Slot], given: Sequence[Slot] = ()) -> Term:
    return shown_as(head, placeholder(head, outcome, given), outcome, given)


def has_placeholders(term: Term) -> bool:
    return any(x.name.startswith(PLACEHOLDER) for x in term.free)


def claim_surface(scope: Scope) -> Row:
    """That of the claim, and of the definitions that it names."""
    used = (x.source for name, x in scope.definitions.items() if letters.letter_of(name) in scope.usage.signs)
    return tuple(node for text in (*scope.usage.texts, *used) for node in surface_of(text))


def has_entropies(scope: Scope) -> bool:
    """Whether the claim has an entropy or an information of variables."""
    quantities = (x for x in names(claim_surface(scope)) if x.name in ("H", "I", r"\mathbb{H}"))
    return any(letters.is_capital(x.name) and not x.call for h in quantities for x in h.argument if x.name)


def needs_alphabets(scope: Scope) -> bool:
    """Entropies do. So does an inequality between masses P(x, y), which are at most 1 and fall as letters are added."""
    signs, masses = scope.usage.signs, list(uses(scope))
    is_ordered = not signs.isdisjoint(_ORDERS) and signs.isdisjoint(("E", r"\mathbb{E}"))
    are_plain = all(x.name == "P" and all(len(y.name) == 1 for y in names(x.argument)) for x in masses)
    return r"\int" not in signs and (has_entropies(scope) or (is_ordered and are_plain and "=" not in signs))


def is_shadowed(scope: Scope, name: str) -> bool:
    """Whether a head is bound; but not the q of a definition L(q) that is only used at q."""
    calls_ = (x for x in names(claim_surface(scope)) if x.name in scope.expanding)
    is_its_own = bool(scope.expanding) and all(name in (y.name for y in x.argument) for x in calls_)
    return name in scope.bound and not (scope.habits and is_its_own)


def may_be_a_head(name: str) -> bool:
    return letters.letter_of(name) in (*_HEADS, *_CONDITIONED)


def items(row: Row) -> tuple[list[Row], list[Row]]:
    """What stands between commas, before the first bar or semicolon and after it."""
    first, *others = split(row, (*BARS, ";"))
    return split(first, _AND), [item for part in others for item in split(part, _AND)]


def _is_a_sample(item: Row) -> bool:
    """{yᵢ}, with the ends of i as its scripts."""
    return len(item) == 1 and item[0].text == r"\{" and len(item[0].body) == 1 and has_sign(item[0].sub[1:2], "=")


def is_variable(item: Row) -> bool:
    """A name, a run of them, or z = k."""
    if _is_a_sample(item):
        return True
    if not item or not (item[0].name or item[0].text == r"\run") or item[0].call:
        return False
    if item[0].text == r"\run":
        return len(item) <= 2
    is_raised = bool(item[0].sup) and (item[0].sup[0].token.kind is Kind.NUMBER or item[0].sup[0].text in ("c", "C"))
    is_raised &= item[0].text not in (r"\sigma", r"\tau")
    rest = item[2:]
    is_a_value = all(x.text not in letters.RANDOM for x in names(rest)) and not has_sign(rest, _OF_EVENTS)
    return not is_raised and (len(item) == 1 or (item[1].text == "=" and bool(rest) and is_a_value))


def subscript_variables(node: Node) -> list[list[Node]]:
    """X and Y of f_{X|Y}, in groups. Nothing, if the subscript is a parameter or a label."""
    groups = [[x for x in part if x.text != ","] for part in split(node.sub, BARS)]
    fits = all(group and all(x.is_plain and re.fullmatch(r"[A-Z]|\\Theta", x.text) for x in group) for group in groups)
    return groups if fits and len(groups) <= 2 else []


def parameters_of(node: Node) -> list[Node]:
    parts = [x for x in node.sub if x.text != ","]
    return parts if all(x.name and letters.letter_of(x.text) in _PARAMETERS for x in parts) else []


def head_of(node: Node) -> str:
    """The letter that all marginals and conditionals of one joint law share."""
    if not node.name or (node.text == "f" and subscript_variables(node)):
        return "p"
    head = letters.without_subscript(node.name) if parameters_of(node) or subscript_variables(node) else node.name
    return "p" if head == "P" else head


def uses(scope: Scope) -> Iterator[Node]:
    """The names in the claim that are written like densities."""
    return (node for node in names(claim_surface(scope), subscripts=True) if is_written_so(scope, node))


def is_written_so(scope: Scope, node: Node) -> bool:
    letter, (outcome, given) = letters.letter_of(node.text), items(node.argument)
    if node.call is None or node.sup or letter not in (*_HEADS, *_CONDITIONED) or not all([*outcome, *given]):
        return False
    if letter in (*_HEADS, "Q", "f") and subscript_variables(node):
        return True
    if not all(is_variable(item) or item[0].text in (r"\cdot", r"\dots") for item in outcome):
        return False
    if has_sign(node.argument, BARS):
        return letter != "Q" or outcome[0][0].text not in _PARAMETERS
    is_hinted = scope.habits is not None and "distribution" in scope.habits.kind_of.get(node.name, "")
    if letter in "fg" and scope.habits and _is_a_joint_law(scope, node.name):
        return True
    if letter == "f" and len(outcome) == 1:
        return is_hinted or _is_the_density_of_a_mean(scope, outcome[0][0].name)
    return letter in _HEADS or is_hinted or (letter in ("Q", r"\pi") and len(outcome) == 1)


def _is_a_joint_law(scope: Scope, name: str) -> bool:
    """No function is called both as f(x, y) and as f(x), or as f(x | y)."""
    calls_ = [x for x in names(claim_surface(scope)) if x.name == name and x.call]
    counts = {len(items(x.argument)[0]) for x in calls_}
    return name not in scope.definitions and (len(counts) > 1 or any(has_sign(x.argument, BARS) for x in calls_))


def _is_the_density_of_a_mean(scope: Scope, x: str) -> bool:
    """The f of E[g(X)] = ∫ g(x) f(x) dx, and of a claim about X ∼ a law; if no other letter is called so."""
    everything = list(nodes(claim_surface(scope)))
    calls_ = {(node.text, node.argument[0].text) for node in everything if node.argument and node.text in "fpq"}
    if any(head != "f" or argument in letters.RANDOM for head, argument in calls_) or x == x.upper():
        return False
    signs = {node.text for node in everything}
    is_drawn = any(re.match(rf"{re.escape(x.upper())}\s*\\sim", given) for given in scope.usage.givens)
    is_averaged = x.upper() in signs and not signs.isdisjoint((r"\int", r"\sum"))
    return (
        scope.habits is not None
        and "f" not in scope.definitions
        and (is_averaged or (is_drawn and x.upper() not in signs))
    )


def holds_events(scope: Scope, node: Node) -> bool:
    """True for P(A | B) and P(rain)."""
    outcome, _ = items(node.argument)
    is_named = all(len(x) == 1 and (x[0].text in (*"ABCDEFGH",) or r"\mathrm" in x[0].text) for x in outcome)
    are_known = any(scope.value_sort(x.name) == PROPOSITION for x in names(node.argument))
    return are_known or (is_named and node.text == "P" and not subscript_variables(node) and not _sums_a_capital(scope))


def _sums_a_capital(scope: Scope) -> bool:
    """In Σ_B P(A, B), the capitals are variables."""
    sums = (x for x in nodes(claim_surface(scope)) if x.text == r"\sum" and len(x.sub) == 1)
    return scope.habits is not None and any(x.sub[0].text in tuple("ABCDEFGH") for x in sums)


def are_masses(scope: Scope, bracket: Node) -> bool:
    """Whether a document's ℙ(X = x | y) is a mass function. It is not beside an inequality, or a law of X."""
    outcome, given = items(bracket.body)
    if scope.habits is None or not all(map(is_variable, (*outcome, *given))):
        return False
    if any(len(item) > 2 for item in outcome):
        is_ordered = any(x.text in _ORDERS for x in nodes(claim_surface(scope)))
        is_known = any(item[0].name in scope.draws or scope.declares(item[0].name) for item in outcome)
        is_known &= not scope.hints.any_law or r"\sim" in "".join(scope.usage.givens)
        has_tables = any(isinstance(scope.sort_of(item[0].name), RandomVariable) for item in outcome)
        is_listed = not given and (scope.reading_givens or all(not names(item[2:]) for item in outcome))
        return not (is_ordered or is_known or is_listed or (has_tables and has_entropies(scope)))
    if _sums_a_capital(scope):
        return True
    has_events = any(x.text in tuple("ABCDEFGH") and x.call is None for x in names(claim_surface(scope)))
    variables = () if has_events else letters.RANDOM
    return all(not letters.is_capital(item[0].text) or item[0].text in variables for item in outcome)


def is_density(p: Parser, node: Node) -> bool:
    """Without habits the claim must show it, by a parameter, a bar or a draw."""
    scope = p.scope
    if not is_written_so(scope, node) or is_shadowed(scope, node.text) or holds_events(scope, node):
        return False
    for name in {node.name, letters.without_subscript(node.name)}:
        sort = scope.sort_of(name)
        if name in scope.families or (sort is not None and not (scope.habits and is_scalar(sort))):
            return False
    variables = [x.name for x in names((*node.argument, *node.sub))]
    if any(scope.variable_for(x) is not None or isinstance(scope.sort_of(x), RandomVariable) for x in variables):
        if scope.habits and not needs_alphabets(scope):
            scope.need_any_law()
        return False
    if node.name in scope.definitions:
        own = [_key(name) for name in scope.definitions[node.name].parameters]
        return scope.habits is not None and own != [_key(x) for x in variables] and node.text != "f"
    if scope.habits is not None:
        return node.call is not None and (node.text != "P" or bool(node.sub) or are_masses(scope, node.call))
    if has_sign(node.argument, RELATION_SIGNS) or node.text == "P":  # masses are at most 1, and need an alphabet
        return False
    shown = (x for x in uses(scope) if x.text in _HEADS and (parameters_of(x) or has_sign(x.argument, (";", *BARS))))
    return next(shown, None) is not None or any(x.text == r"\sim" for x in nodes(claim_surface(scope), subscripts=True))


def read(p: Parser, node: Node, bracket: Node | None) -> Term:
    """The density with this head. With no bracket it is taken at the letters that its subscript names."""
    named = [x.name for group in subscript_variables(node) for x in group]
    written = items(bracket.body) if bracket else ([], [])
    outcome, given = ([_slot(p, item) for item in group if item] for group in written)
    shown = list(map(_shown, (*outcome, *given), (*written[0], *written[1])))
    signs = [x.text.replace(r"\mid", "|") for x in bracket.body if x.text in (*BARS, ",", ";")] if bracket else []
    if named:
        values = [slot.value for slot in (*outcome, *given)] if bracket else [value_of(p, x) for x in named]
        if len(values) < len(named):
            p.fail("this density has fewer arguments than variables.", node.token)
        slots, count = list(map(Slot, map(variable_of, named), values)), len(subscript_variables(node)[0])
        outcome, given = slots[:count], [*slots[count:], *[*outcome, *given][len(named) :]]
    given += [_slot(p, (x,)) for x in parameters_of(node)]
    if p.scope.habits:
        p.guess(Doubt.SORT, f"{node.text} may be no density.", node.token)
    p.index = end_of(p, bracket) if bracket else node.stop
    body = at_slots(p, _shared_head(p.scope, node), outcome, given)
    if len(signs) + 1 != len(shown):
        signs = [","] * (len(shown) - 1)
    name = (node.name or node.text).replace(":", ";")
    return logic.defined(body, logic.label(Symbol(":".join([name, *signs]))), *shown)


def _shared_head(scope: Scope, node: Node) -> str:
    """A prior π(θ) and a likelihood f(x | θ) are parts of one joint law."""
    others = {head_of(x): x for x in uses(scope) if x.name != r"\pi"}
    is_prior = node.name == r"\pi" and len(others) == 1 and scope.habits is not None
    outcomes = {x.name for item in items(node.argument)[0] for x in names(item)}
    if is_prior and all(letters.letter_of(x) in _PARAMETERS for x in outcomes):
        ((head, likelihood),) = others.items()
        if outcomes.isdisjoint(x.name for item in items(likelihood.argument)[0] for x in names(item)):
            return head
    return head_of(node)


def of_variables(p: Parser, node: Node, outcome: list[Slot], given: list[Row]) -> Term:
    """The density that a head such as q_φ gives to these variables."""
    conditions = [_slot(p, item) for item in (*given, *((x,) for x in parameters_of(node)))]
    return shown_as(node.name, at_slots(p, head_of(node), outcome, conditions), outcome, conditions[: len(given)])


def end_of(p: Parser, bracket: Node) -> int:
    """The token after a bracket, and before any power of it."""
    depths = accumulate(map(nesting_change, p.tokens[bracket.start :]))
    return next((bracket.start + i + 1 for i, depth in enumerate(depths) if not depth), len(p.tokens) - 1)


def _shown(slot: Slot, item: Row) -> Term:
    if slot.value.op == "tuple":
        low, high = slot.value.args
        return logic.defined(low, logic.label(Symbol(f"{slot.variable}_")), low if low == high else slot.value)
    if len(item) > 2 and item[1].text == "=" and (is_scalar(slot.value.sort) or isinstance(slot.value.sort, Matrix)):
        return logic.eq(logic.label(Symbol(item[0].name, slot.value.sort)), slot.value)
    return slot.value


def value_of(p: Parser, variable: str) -> Term:
    name = variable_of(variable)
    return p.scope.bound.get(name, Symbol(name, p.scope.sort_of(name) or REAL))


def at_slots(p: Parser, head: str, outcome: list[Slot], given: list[Slot]) -> Term:
    """By its definition, if the givens have one for just these variables."""
    name = signature(head, *([slot.variable for slot in group] for group in (outcome, given)))
    if name not in p.scope.definitions or name in p.scope.expanding:
        return placeholder(head, outcome, given)
    values = {_key(slot.variable): slot.value for slot in (*outcome, *given)}
    body = calls.call_definition(p, name, [values[_key(x)] for x in p.scope.definitions[name].parameters]).args[0]
    return on_its_support(p.scope, body, outcome[0].value) if isinstance(body.sort, Law) and len(outcome) == 1 else body


def signature(head: str, outcome: list[str], given: list[str]) -> str:
    return f"{head}({','.join(sorted(map(_key, outcome)))}|{','.join(sorted(map(_key, given)))})"


def _key(name: str) -> str:
    return re.sub(r"_\{[ijn]\}$", "", variable_of(name))


def _slot(p: Parser, item: Row) -> Slot:
    first = item[0]
    part = p.part(first.start, item[-1].stop)
    if first.text == r"\dots":
        p.fail("it is not clear which variables these dots stand for.", first.token)
    if first.text == r"\run":
        _, span, general = families.read_run(part)
        return _run(p, variable_of(general.stem()), *span)
    if _is_a_sample(item):
        return _run(p, variable_of(first.body[0].text), _index(p, first.sub[2:]), _index(p, first.sup))
    if not is_variable(item):
        spelling = [text for node in item for text in node.spelling]
        return Slot(join_tokens(spelling), build.operand(part.whole(part.expression)))
    stem = variable_of(first.text)
    if len(item) > 1:
        part.index = item[2].start - first.start
    elif _is_a_run(first):
        return _run(p, stem, *_ends(p, first))
    elif first.sub and first.name not in p.scope.bound and _has_runs(p.scope, stem):
        index = _index(p, first.sub)
        return _run(p, stem, index, index)
    elif first.sup and first.sup[0].token.kind is not Kind.NUMBER:  # a label, as in θ^{old}
        name = f"{first.name}^{{{join_tokens([text for x in first.sup for text in x.spelling])}}}"
        if p.scope.bound.keys().isdisjoint(x.name for x in names(first.sup)):
            return Slot(variable_of(name), Symbol(name, p.scope.value_sort(first.name) or REAL))
    return Slot(variable_of(first.name), build.operand(part.whole(part.expression)))


def _index(p: Parser, row: Row) -> Term:
    if not row:
        p.fail("an index is missing here.")
    return families.read_end(p.part(row[0].start, row[-1].stop))


def _ends(p: Parser, node: Node) -> tuple[Term, Term]:
    if node.sup:
        return _index(p, node.sub), _index(p, node.sup)
    if node.sub and node.sub[0].is_sign:
        return Number(1), _index(p, node.sub[1:]) - int(node.sub[0].text == "<")
    return next((_index(p, low), _index(p, high)) for low, high in pairwise([*split(node.sub, ":"), ()]))


def _run(p: Parser, stem: str, low: Term, high: Term) -> Slot:
    scripts = (
        x.sub for x in nodes(claim_surface(p.scope)) if x.text in (r"\sum", r"\max", r"\nabla", r"\mathbb{E}", "E")
    )
    taken = [x.text for script in scripts for x in names(script)] + [
        b.text for a, b in pairwise(p.tokens) if a.text == r"\dd"
    ]
    if stem in taken:
        p.fail("a sum or a mean over the members of a run of variables cannot be read yet.")
    return Slot(f"{stem}:", collections.tuple_(low, high))


def _has_runs(scope: Scope, stem: str) -> bool:
    """Whether the claim has x_{1:t} or x₁, …, xₙ, so that x_t is one of a sequence."""
    for use in uses(scope):
        row = [x for x in use.argument if x.text != ","]
        ends = (b for a, b in pairwise(row) if a.text == r"\dots" and not letters.subscript_of(b.name).isdigit())
        if any(variable_of(x.text) == stem for x in (*ends, *filter(_is_a_run, row))):
            return True
    return False


def _is_a_run(node: Node) -> bool:
    is_spanned = bool(node.sub and node.sup) and node.sup[0].text != "("
    return is_spanned or (_RUN.search(letters.subscript_of(node.name)) is not None and not has_sign(node.sub, ","))


def on_its_support(scope: Scope, law: Term, x: Term) -> Term:
    """The density of a named law. A free x is taken to lie in the support, and a document's integral to run over it."""
    density, within = of_a_law(law, x), laws.in_support(laws.bare(law), x)
    if not within:
        return density
    scope.supports[density] = (x, *laws.support(laws.bare(law)))
    if x.free and (x.free | law.free).isdisjoint(scope.bound.values()):
        scope.supposed |= dict.fromkeys(within)
        scope.presumed.update(dict.fromkeys(Prose("{0}", bound) for bound in within))
    elif not scope.habits:
        return logic.cases(density, logic.all_of(*within), 0, logic.TRUE)
    return density


def of_a_law(law: Term, x: Term) -> Term:
    """The density of a named law, on its support."""
    if law.op == "bernoulli":  # as books write it
        return law.args[0] ** x * (1 - law.args[0]) ** (1 - x)
    if laws.bare(law).op != "vector_normal":
        return laws.density(law, x)
    mean, covariance = laws.bare(law).args
    size = matrices.size_term(matrices.shape(mean).rows)
    distance = matrices.inner(x - mean, apply("inverse", covariance) @ (x - mean))
    return elementary.exp(-distance / 2) / arithmetic.sqrt((2 * elementary.PI) ** size * apply("det", covariance))
