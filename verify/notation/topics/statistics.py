"""The spellings of statistics: other names of means, entropies and laws, densities, and their definitions."""

import re

from verify.language.sorts import OUTCOME, PROPOSITION, REAL, Function, Law, RandomVariable
from verify.language.terms import OPERATORS, Symbol, Term
from verify.notation import build, calls, densities, divergences, families, letters, masses
from verify.notation.densities import BARS
from verify.notation.givens import SPECIAL_GIVENS, Givens
from verify.notation.habits import Doubt
from verify.notation.mean_subscripts import MEAN_SIGNS
from verify.notation.names import SPECIAL_NAMES
from verify.notation.parser import PREFIXES, Parser
from verify.notation.relations import SPECIAL_RELATIONS
from verify.notation.scope import Definition, Inferred
from verify.notation.spellings import FUNCTIONS
from verify.notation.surface import SEPARATORS, Node, Row, has_sign, names, node_at, nodes, split
from verify.notation.tokens import tokenize
from verify.operators import logic
from verify.operators.any_law import OMEGA
from verify.operators.functions import call
from verify.operators.laws import FAMILIES

_OTHER_SPELLINGS = {
    "H": r"\mathbb{H}",
    r"\Var": r"\mathbb{V} \mathrm{VAR} \mathrm{variance}",
    r"\Cov": r"\mathbb{C} \mathrm{COV}",
    r"\Beta": r"\mathrm{Bet}",
    r"\Gamma": r"\mathrm{Gam} \mathrm{Ga}",
    r"\Poi": r"\mathrm{Po} \mathrm{Poiss}",
    r"\Exp": r"\mathrm{Expo}",
    r"\Normal": r"\mathrm{MVN} \mathrm{Norm} \mathrm{Gauss}",
    r"\Unif": r"\mathrm{Uni}",
    "D": r"\mathbb{D}",
}
_RESPELT = {other: usual for usual, others in _OTHER_SPELLINGS.items() for other in others.split()}
_FORMULAS = {  # of one variable A, or of A and B
    "sd SD std Std": r"\sqrt{\Var(A)}",
    "corr Corr cor Cor": r"\frac{\Cov(A, B)}{\sqrt{\Var(A) \Var(B)}}",
    "bias Bias": r"(\mathbb{E}[A] - B)",
}
_LETTERED = ("N", r"\mathcal{N}", r"\mathcal{U}", r"\Gamma")
_PROBABILITIES = (*"pqD", r"\alpha", r"\delta", r"\epsilon", r"\lambda")
_ESTIMATOR = re.compile(r"\\(?:hat|tilde)\{(.*)\}")
_DERIVED = {rf"\mathrm{{{word}}}": formula for words, formula in _FORMULAS.items() for word in words.split()}


def _as_if(p: Parser, start: int, stop: int, formula: str, *rows: Row) -> Term:
    """Read from `start` with a formula in the place of the tokens up to `stop`. Its A and B stand for the rows."""
    values = {letter: p.tokens[row[0].start : row[-1].stop] for letter, row in zip("AB", rows, strict=False)}
    own = (token._replace(position=p.tokens[start].position) for token in tokenize(formula)[:-1])
    p.index = start
    return p.spliced(start, stop, [x for token in own for x in values.get(token.text, [token])], Parser.primary)


def _respelt(p: Parser, name: str, start: int) -> Term | None:
    scope, first = p.scope, p.tokens[start].text
    is_loose = scope.habits is not None and first in ("V", "F", "N", "D")
    if scope.knows(name) or not (is_loose or first in _RESPELT or first in _DERIVED):
        return None
    node = node_at(p.tokens, start)
    arguments = split(node.argument, ",")
    if node.call is None or not all(arguments):
        return None
    is_random = any(x.text in letters.RANDOM or x.text.startswith(r"\hat") for x in names(node.argument))
    if first in _RESPELT or (name == "V" and len(arguments) == 1 and (is_random or node.call.text == "[")):
        return _as_if(p, start, start + 1, _RESPELT.get(first, r"\Var"))
    if name == "D" and has_sign(node.argument, [r"\|"]) and has_sign(node.argument, BARS):
        return _as_if(p, start, start + 1, r"\KL")
    if first == "N" and letters.subscript_of(name) in letters.SIZES and len(arguments) == 2:
        return _as_if(p, start, node.call.start, r"\Normal")
    is_plain = len(node.sub) == len(arguments) == 1 and not (node.sup or node.primes)  # F⁻¹ and F′ are not F
    if first == "F" and is_plain and node.sub[0].text in letters.RANDOM:
        return _as_if(p, start, densities.end_of(p, node.call), r"\mathbb{P}(A \le B)", node.sub, *arguments)
    if first not in _DERIVED:
        return None
    formula = _DERIVED[first]
    if "ias" in first and len(arguments) == 1 and (estimated := _ESTIMATOR.fullmatch(node.argument[0].text)):
        formula = formula.replace("B", estimated[1])
    fits = len(arguments) == 1 + ("B" in formula)
    return _as_if(p, start, densities.end_of(p, node.call), formula, *arguments) if fits else None


def _subscripted_mean(p: Parser, name: str, start: int) -> Term | None:
    """In a document, E_x is a mean before another one, a call or an estimator; and P_{x ∼ D} is a probability."""
    if p.scope.habits and name.startswith("P_") and r"\sim" in (x.text for x in p.tokens[start : p.index]):
        return _as_if(p, start, start + 1, r"\mathbb{P}")
    if not p.scope.habits or not name.startswith("E_") or p.scope.knows(name) or not p.at_name:
        return None
    if not (p.at("E", r"\hat") or node_at(p.tokens, p.index).call):
        return None
    return _as_if(p, start, start + 1, r"\mathbb{E}")


def _binary_entropy(p: Parser, name: str, start: int) -> Term | None:
    """In a document, h₂(p) and H₂(p); and h(p) beside other entropies."""
    if not p.scope.habits or name not in ("h", "h_{2}", "H_{2}") or p.scope.knows(name) or not p.at("("):
        return None
    inside = node_at(p.tokens, p.index).body
    if has_sign(inside, SEPARATORS) or any(x.text not in _PROBABILITIES for x in names(inside)):
        return None
    if name == "h" and (not densities.has_entropies(p.scope) or r"\int" in p.scope.usage.signs):
        return None
    p.guess(Doubt.MEANING, "this may not be the binary entropy.", p.tokens[start])
    return _as_if(p, start, p.index, "H_b")


def _error_term(p: Parser, name: str, start: int) -> Term | None:
    """The e of Var(y + e) is no constant."""
    is_a_summand = p.tokens[start - 1].text in ("+", "-", "(", "[") and p.at("+", "-", ")", "]", ",", *BARS)
    if p.scope.habits and name == "e" and is_a_summand and not p.scope.usage.signs.isdisjoint(MEAN_SIGNS):
        p.infer(Symbol(name), REAL)
    return None


def _event(p: Parser, name: str, _start: int) -> Term | None:
    """Ā is the complement of an event, and AB its meet with another."""
    barred = re.sub(r"^\\bar\{(.*?)\}", r"\1", name)
    sort = p.scope.sort_of(barred)
    if sort != Function((OUTCOME,), PROPOSITION) or (barred != name and p.scope.knows(name)) or p.at("("):
        return None
    event = call(Symbol(barred, sort), OMEGA)
    is_followed = p.at_name and p.scope.sort_of(p.peek(2 * p.at(r"\bar")).text) == sort
    if barred == name and not is_followed:
        return None
    event = event if barred == name else logic.not_(event)
    return logic.and_(event, p.factor()) if is_followed else event


def _density(p: Parser, _name: str, start: int) -> Term | None:
    if not densities.may_be_a_head(p.ahead(start).stem()):
        return None
    node = node_at(p.tokens, start)
    if node.call is None:
        return _at_every_letter(p, node)
    if p.scope.habits and densities.is_written_so(p.scope, node) and node.text in "pP" and not p.scope.knows(node.name):
        _infer_variables(p, node)
        if (mass := masses.at_the_variables(p, node)) is not None:
            return mass
    if not p.scope.habits:
        masses.infer_joint_law(p, node)
    return densities.read(p, node, node.call) if densities.is_density(p, node) else None


def _infer_variables(p: Parser, node: Node) -> None:
    """Beside H(X), the letters of p(x, y) are the values of variables on alphabets."""
    if not p.scope.hints.any_law and not densities.holds_events(p.scope, node) and densities.needs_alphabets(p.scope):
        for name in (x.name.upper() for x in names(node.argument) if len(x.name) == 1):
            if not p.scope.knows(name):
                raise Inferred(name, RandomVariable(name, ()))


def _at_every_letter(p: Parser, node: Node) -> Term | None:
    """P_{Y|X} and P_{UVW}, in a claim that has a conditional or a product of them, and so is read letter by letter."""
    scope, groups = p.scope, densities.subscript_variables(node)
    if not groups or node.text not in "pPqQf" or scope.knows(node.text) or scope.knows(node.name):
        return None
    everything = list(nodes(densities.claim_surface(scope)))
    bare = [x for x in everything if x.text in "pPqQf" and x.call is None and densities.subscript_variables(x)]
    has_tables = any(x.text in ("D", r"\KL", r"\TV", "H", r"\otimes", r"\circ", r"\sim", r"\sum") for x in everything)
    is_mixed = len({len(names(x.sub)) for x in bare}) > 1 or any(has_sign(x.sub, BARS) for x in bare)
    if has_tables or not is_mixed:
        return None
    if scope.hints.any_law or any(x.text not in "pP" for x in bare):
        return densities.read(p, node, None)
    p.index = node.stop
    return masses.at_own_letters(p, [[x.name for x in group] for group in groups])


def _defines_a_density(givens: Givens, p: Parser) -> bool:
    """In a document, p(x | θ) := … says what this one density is, and nothing of p(θ)."""
    node = node_at(p.tokens, 0) if givens.scope.habits and p.at_name else None
    if node is None or p.tokens[node.stop].text not in (":=", r"\sim") or not densities.is_written_so(p.scope, node):
        return False
    outcome, given = densities.items(node.argument)
    after = p.tokens[node.stop + 1].text
    if len(node.argument) == 1 and not node.sub and after not in _LETTERED and FUNCTIONS.get(after) not in FAMILIES:
        return False
    named = densities.subscript_variables(node)
    parameters = [item[0].name for item in (*outcome, *given)] + [x.name for x in densities.parameters_of(node)]
    if any(len(item) > 1 or not item[0].is_plain for item in (*outcome, *given)):
        p.fail("this defines a density at some values only.", p.token)
    if (
        named
        and [densities.variable_of(x.name) for group in named for x in group] != parameters[: len(names(node.sub))]
    ):
        p.fail("the letters of this density are not those of its variables.", p.token)
    name = densities.signature(densities.head_of(node), parameters[: len(outcome)], parameters[len(outcome) :])
    separators = (",",) * (len(parameters) - 1)
    p.scope.definitions[name] = Definition(tuple(parameters), separators, p.tokens[node.stop + 1 :], p.source)
    return True


def _information_or_indicator(p: Parser) -> Term:
    r"""\mathbb{I} is a mutual information where a semicolon follows."""
    event = node_at(p.tokens, p.index).sub
    if (
        p.scope.habits
        and len(event) == 1
        and event[0].text in (*letters.EVENTS, "F", "G")
        and families.has_means(p.scope)
    ):
        name = letters.without_subscript(event[0].name) if families.index_letters(event[0].name) else event[0].name
        if not p.scope.knows(name) and name not in p.scope.hints.values:
            p.scope.hints.any_law = True
            p.scope.reread_with_values(name, PROPOSITION)
    is_information = p.ahead(p.index + 1).bracket_holds(";") and p.source.startswith(r"\mathbb", p.token.position)
    return _as_if(p, p.index, p.index + 1, "I") if is_information else _INDICATOR(p)


def _law(p: Parser, start: int, opening: int) -> Term | None:
    """N(x; μ, σ²) and Beta(θ | a, b) are densities."""
    if p.tokens[opening].text not in ("(", "["):
        return None
    point, *parameters = split(node_at(p.tokens, opening).body, (";", *BARS))
    if len(parameters) != 1 or not point or not parameters[0]:
        return None
    x = p.part(point[0].start, point[-1].stop)
    p.index = start
    law = p.spliced(opening + 1, parameters[0][0].start, [], Parser.primary)
    if not isinstance(law.sort, Law):
        p.fail("a named law is needed here.", p.tokens[start])
    value = build.operand(x.whole(x.expression))
    name = str(OPERATORS[law.op].latex).partition(r"\left")[0]
    head = logic.label(Symbol(":".join([name, ";", *"," * (len(law.args) - 1)])))
    return logic.defined(densities.on_its_support(p.scope, law, value), head, value, *law.args)


def _lettered_law(p: Parser, name: str, start: int) -> Term | None:
    is_a_law = name in _LETTERED and name not in p.scope.definitions
    if p.scope.habits and name[0] == "t" and p.tokens[start - 1].text in (r"\sim", "") and p.scope.reading_givens:
        node = node_at(p.tokens, start)
        if (freedom := node.sub or node.argument) and r"\sim" in p.source and p.tokens[node.stop].text == "":
            return _as_if(p, start, node.stop, r"\Student(A, 0, 1)", freedom)
    return _law(p, start, p.index) if is_a_law and p.bracket_holds(",") else None


def _named_law(p: Parser) -> Term:
    if p.scope.habits and p.at(r"\Exp") and p.peek().text == "[":
        return _as_if(p, p.index, p.index + 1, r"\mathbb{E}")
    density = _law(p, p.index, p.index + 1)
    return calls.function(p) if density is None else density


PREFIXES.update({command: _named_law for command, op in FUNCTIONS.items() if op in FAMILIES})


def _angles(p: Parser) -> Term:
    """⟨x⟩ is a mean in a document, if it holds one thing."""
    node = node_at(p.tokens, p.index)
    if not p.scope.habits or r"\langle" in p.scope.definitions or not node.body or node.sub:
        return _INNER_PRODUCT(p)
    if any(x.text in SEPARATORS for x in node.body):
        return _INNER_PRODUCT(p)
    p.guess(Doubt.MEANING, "this may be no mean.")
    return _as_if(p, p.index, densities.end_of(p, node), r"\mathbb{E}[A]", node.body)


def _density_of_a_law(p: Parser, sign: str, left: Term, right: Term) -> Term | None:
    """p(y | x) = N(μ, σ²) is said of the density at y."""
    if not p.scope.habits or sign not in ("=", r"\sim") or not isinstance(right.sort, Law):
        return None
    density = densities.density_in(left)
    if density is None or len(density.outcome) > 1:
        return None
    return logic.eq(left, densities.of_a_law(right, density.outcome[0].value))


SPECIAL_RELATIONS.append(_density_of_a_law)
_INNER_PRODUCT = PREFIXES[r"\langle"]
PREFIXES[r"\langle"] = _angles
_INDICATOR = PREFIXES[r"\mathbf{1}"]
PREFIXES[r"\mathbf{1}"] = _information_or_indicator
SPECIAL_NAMES[:0] = (
    _respelt,
    _subscripted_mean,
    _binary_entropy,
    _error_term,
    _event,
    _lettered_law,
    _density,
    divergences.beside_integrals,
)
SPECIAL_GIVENS.append(_defines_a_density)
