"""What the field assumes without saying so, or says in a word: q = 1 - p, σ is positive, "by independence"."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import combinations

from verify.documents.facts import Role
from verify.documents.questions import Question
from verify.language.claims import Claim
from verify.language.sorts import OUTCOME, Function, Letter, Matrix, RandomVariable, is_scalar
from verify.language.terms import Symbol, Term, walk
from verify.notation.letters import is_capital, letter_of, stem_of
from verify.notation.mentions import stems_in
from verify.notation.surface import Node, names, nodes, surface_of
from verify.operators.arithmetic import ONE, ZERO
from verify.operators.logic import lt

_FRACTIONS = {"p", "q", r"\delta", r"\epsilon", r"\gamma", r"\rho", r"\alpha", r"\theta"}
_SIGNED = {*"abfguvwxyzXYZ", r"\mu", r"\beta"}
_SYMMETRIC = {*"CGHKPQSV", r"\Sigma", r"\Lambda", r"\Omega", r"\Gamma", r"\Psi"}
_USUAL_WEIGHTS = {*"pqtwy", r"\alpha", r"\lambda", r"\pi"}
_MEANS = ("E", r"\mathbb{E}", r"\Var", "V", r"\mathbb{V}", r"\Cov")
_CHANCE = (*_MEANS, "P", "H", "I", r"\mathbb{P}")
_VARIABLES, _FUNCTIONS, _GRAM, _WEIGHTS = range(4)
_TRANSPOSED_TWICE = re.compile(r"(\\[a-z]+\{[A-Z]\}|[A-Z])(?:\^\{?(?:\\top|T)\}?|')\1(?![_^])")
_OPENS = r"\s*(?:\\left|\\[bB]igg?l?)?\("
# What a step shows of a standard function, and its definition. The ends of an interval are in order.
_STANDARD = (
    (rf"\\sigma'?{_OPENS}", r"\\sigma(z) := 1/(1 + e^{-z})"),
    (rf"^(?=.*\\Phi).*(\\(?:var)?phi){_OPENS}", r"\1(z) := e^{-z^2/2}/\\sqrt{2\\pi}"),
    (rf"^(?=.*\bF{_OPENS}).*?P.*?\b([TXYZ])\b", r"F(z) := \\mathbb{P}(\1 \\le z)"),
    (rf"\b([Mm]_(?:([A-Z])|\{{([A-Z][^{{}}]*)\}})){_OPENS}", r"\1(z) := \\mathbb{E}[e^{z (\2\3)}]"),
    (r"\bI_\{?([A-E])\b", r"I_\1 := \\mathbf{1}_\1"),
    (r"\(\s*([a-z])\s*(?:<|\\leq?)\s*[A-Z]\s*(?:<|\\leq?)\s*([a-z])\s*(?:\\right)?\)", r"\1 < \2"),
)
# A given that a step may need, the words that would say it, and what it is about.
_SUPPOSITIONS = (
    (r"{all}: independent", r"independen|i\.?i|uncorrelated|memoryless", _VARIABLES),
    (r"{all}: iid", r"i\.?i|identically", _VARIABLES),
    (r"\mathbb{{E}}[{each}] = 0", r"mean.zero|zero.mean|cent", _VARIABLES),
    (r"{each}^\top {each} = I", r"orthogonal|orthonormal", _GRAM),
    (r"\sum_i {each}_i = 1", r"one.hot|sums? (?:up )?to", _WEIGHTS),
    (r"{each}: convex", r"convex|jensen(?!.*concav)", _FUNCTIONS),
    (r"{each}: concave", r"concav", _FUNCTIONS),
    (r"{each}: increasing", r"(?<!non-)(?<!non)increasing|non-?decreasing|monoton", _FUNCTIONS),
)


def symbols_of(claim: Claim) -> list[Symbol]:
    return [s for s in sorted(claim.statement.free - claim.dimensions, key=repr) if not isinstance(s.sort, Letter)]


def is_random(symbol: Symbol) -> bool:
    return isinstance(symbol.sort, RandomVariable) or (
        isinstance(symbol.sort, Function) and OUTCOME in symbol.sort.arguments
    )


def is_all_given(question: Question, claim: Claim) -> bool:
    """Whether `verify: given` comments cover every symbol of the step, so that nothing is left to suppose."""
    covered = {stem for fact in question.knowledge.in_force if fact.exact for stem in fact.stems}
    return bool(covered) and all(stem_of(symbol.name) in covered for symbol in symbols_of(claim))


def are_open(question: Question, claim: Claim, ranges: Sequence[Term]) -> bool:
    """Whether the text leaves room for these ranges: it does not say that their letters are any reals."""
    in_force = question.knowledge.in_force
    said = [f for f in in_force if f.text == "real" or (f.role is Role.INTRODUCTION and f.restricts)]
    said += [f for f in in_force if re.search(r"\\in\s*\\mathbb\W*R\W*$", f.text)]
    any_real = {name for fact in said for name in fact.subjects}
    if any(bound == lt(x, ONE) for bound in ranges for x in bound.free if x.name in ("n", "N") and is_scalar(x.sort)):
        return False  # No count is below 1.
    return not is_all_given(question, claim) and not any(x.name in any_real for bound in ranges for x in bound.free)


def are_usual(question: Question, claim: Claim, ranges: Sequence[Term]) -> bool:
    return are_open(question, claim, ranges) and all(_is_usual(question, r, x) for r in ranges for x in r.free)


def _is_usual(question: Question, bound: Term, symbol: Symbol) -> bool:
    """A covariance is symmetric. The roots and logarithms of an equation take any range that they need for granted."""
    letter = letter_of(symbol.name)
    if any(isinstance(part.sort, Matrix) for part in walk(bound)):
        return letter in _SYMMETRIC
    if question.is_equation or f"(1-{letter})" in question.statement.replace(" ", ""):  # the weights of a mixture
        return True
    return letter in _FRACTIONS or (ZERO in walk(bound) and letter not in _SIGNED)


def customary_givens(question: Question) -> Iterator[str]:
    """Definitions of the usual symbols that the step has and that nothing in force defines."""
    in_force = question.knowledge.in_force
    taken = {name for fact in in_force if fact.role is Role.DEFINITION for name in fact.subjects}
    taken |= {stem for fact in in_force if re.search(r"\\sim|\[|Var", fact.text) for stem in fact.stems}
    symbols = {x.name: x for x in names(surface_of(question.statement)) if x.name not in taken}
    variables = [x.name for x in _variables(question, _MEANS)]
    for name, node in symbols.items():
        subject = [x for x in variables if [y.name for y in node.sub] == [x]] if node.sub else variables[:1]
        if subject and node.text == r"\mu" and not node.call:
            yield rf"{name} := \mathbb{{E}}[{subject[0]}]"
        if subject and node.text == r"\sigma" and not node.call:
            yield rf"{name} := \sqrt{{\Var({subject[0]})}}"
    for pattern, given in _STANDARD:
        found = (match.expand(given) for match in re.finditer(pattern, question.statement))
        yield from (text for text in dict.fromkeys(found) if names(surface_of(text))[0].name not in taken)
    for name in dict.fromkeys(re.findall(r"\b([A-Z])\s*=\s*0\b", question.statement)):  # P(H = 0, …) + P(H = 1, …)
        if {*re.findall(rf"\b{name}\s*=\s*(\w+)", question.statement)} == {"0", "1"} and name not in taken:
            yield rf"{name} \in \{{0, 1\}}"
    yield from _sample_moments(question, symbols, taken)
    if r"\epsilon" in variables and r"\epsilon" not in taken:
        yield r"\mathbb{E}[\epsilon] = 0"
    if "q" in symbols and "p" in stems_in(question.statement) and not symbols["q"].call:
        yield "q := 1 - p"
    for law in sorted({x.text for x in symbols.values() if [y.text for y in x.sub] in (["i"], ["j"], ["k"])}):
        if law in ("p", "q", r"\pi"):
            yield rf"\sum_i {law}_i = 1"


def _sample_moments(question: Question, symbols: Iterable[str], taken: set[str]) -> Iterator[str]:
    """s_x, s_xy and r_xy, with n - 1 unless the step has a bare n and no n - 1."""
    said = " ".join([question.statement, *question.former, *(fact.text for fact in question.knowledge.in_force)])
    count = "n - 1" if re.search(r"n\s*-\s*1", said) or "n" not in symbols else "n"
    found = dict.fromkeys(re.findall(r"(?<![a-zA-Z])([sr])_\{?([x-z]{1,2})\b", said))
    for letter, (x, *other) in found:
        y = other[0] if other else x
        moment = rf"\frac{{1}}{{{count}}} \sum_{{i=1}}^n ({x}_i - \bar{{{x}}}) ({y}_i - \bar{{{y}}})"
        spreads = "".join(rf"\sqrt{{\sum_{{i=1}}^n ({z}_i - \bar{{{z}}})^2}}" for z in (x, y))
        joint = moment if letter == "s" else rf"\frac{{({count}) {moment}}}{{{spreads}}}"
        root = rf"\sqrt{{{moment}}}"
        if (name := f"{letter}_{{{x}{''.join(other)}}}") not in taken and (other or letter == "s"):
            yield f"{name} := {joint if other else root}"


def _variables(question: Question, operators: Sequence[str]) -> list[Node]:
    """The capitals of a step that has one of these operators."""
    everything = list(nodes(surface_of(question.statement)))
    if not any(node.text in operators and (node.call or not node.name) for node in everything):
        return []
    capitals = (x for x in everything if x.name and not x.call and (is_capital(x.name) or x.text == r"\epsilon"))
    return list({x.text if x.sub else x.name: x for x in capitals if x.text not in (*operators, "N", "T")}.values())


def _suppositions(question: Question) -> Iterator[tuple[tuple[str, ...], str]]:
    facts = (*question.knowledge.in_force, *question.knowledge.spare, *question.bridges)
    derived = {name for fact in facts if fact.role is Role.DEFINITION and len(fact.stems) > 2 for name in fact.subjects}
    free = (x for x in _variables(question, _CHANCE) if x.name not in derived)  # X + Y is not independent of X
    variables = [f"{x.text}_i" if any(y.name for y in x.sub) else x.name for x in free]
    called = (x for x in names(surface_of(question.statement)) if x.call and x.text in ("f", "g", r"\phi", r"\ell"))
    functions = list(dict.fromkeys(x.name for x in called))[:1] if question.sign != "=" else []
    left, right = (set(_TRANSPOSED_TWICE.findall(side.replace(" ", ""))) for side in (question.left, question.right))
    matrices = sorted(x for x in left ^ right if x.strip("}")[-1] in "OPQRTUVW")
    weights = [x.text for x in names(surface_of(question.statement)) if x.sub and x.text in _USUAL_WEIGHTS][:1]
    for template, words, about in _SUPPOSITIONS:
        subjects = (variables, functions, matrices, weights)[about]
        if subjects and ("{all}" not in template or len(subjects) > 1 or "_i" in subjects[0]):
            yield tuple(dict.fromkeys(template.format(all=", ".join(subjects), each=x) for x in subjects)), words


def hinted_givens(question: Question) -> Iterator[str]:
    """What words such as "by independence" say of the step's symbols."""
    said = " ".join(f.text for f in (*question.knowledge.spare, *question.knowledge.in_force) if f.role is Role.TIE)
    events = list(dict.fromkeys(x.name for x in _variables(question, ("P", r"\mathbb{P}")) if x.text in "ABCDEF"))
    are_apart = re.search("disjoint|exclusive", said)
    if events and (are_apart or any(re.search(r"\\subset|\\cap", fact.text) for fact in question.knowledge.in_force)):
        yield f"{', '.join(events)}: events"
        yield from (rf"{a} \cap {b} = \emptyset" for a, b in combinations(events, 2) if are_apart)
    for givens, words in _suppositions(question):
        if re.search(words, said):
            yield from givens


def likely_givens(question: Question) -> Iterator[tuple[str, ...]]:
    return (givens for givens, _ in _suppositions(question))
