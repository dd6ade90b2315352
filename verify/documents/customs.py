"""What the field assumes without saying so: q = 1 - p, μ is the mean, n is a whole number, and σ is positive."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from verify.documents.facts import Fact, Role
from verify.documents.formulas.grouping import is_capital
from verify.documents.formulas.symbols import stem_of, stems_in, tree_of
from verify.documents.formulas.trees import letters, nodes
from verify.documents.located import Place
from verify.documents.questions import Question
from verify.language.claims import Claim
from verify.language.errors import InputError
from verify.language.sorts import INTEGER, REAL, is_scalar
from verify.language.terms import Symbol, Term, substitute, walk
from verify.operators import logic
from verify.operators.arithmetic import INFINITY, between, rational

_NOWHERE = Place(Path(), 0, 0)
_COUNTS = {*"nmkN"}
_FRACTIONS = {"p", "q", r"\delta", r"\epsilon"}
_SCALES = {r"\sigma", r"\lambda", r"\alpha", r"\beta", r"\nu", r"\tau"}
_LARGE = 20


def customary_facts(question: Question) -> list[Fact]:
    """Definitions of the usual symbols that the step has and that nothing in force defines."""
    taken = {name for fact in question.knowledge.in_force if fact.role is Role.DEFINITION for name in fact.subjects}
    taken |= {stem for fact in question.knowledge.in_force if r"\sim" in fact.text for stem in fact.stems}
    facts = []
    for role, text in _conventions(question):
        subject = text.partition(" :=")[0]
        if subject not in taken:
            facts.append(Fact(role, text, (subject,), stems_in(text), _NOWHERE))
    return facts


def _conventions(question: Question) -> Iterator[tuple[Role, str]]:
    row = tree_of(question.statement)
    symbols = {node.name: node for node in letters(row) if not node.call}
    families = {node.text for node in symbols.values() if any(part.text in "ij" for part in node.sub)}
    known = {stem_of(name) for fact in question.knowledge.in_force for name in fact.subjects if "_" in name}
    operators = [node for node in nodes(row) if node.text in ("E", r"\mathbb{E}", r"\Var", "V", r"\mathbb{V}", r"\Cov")]
    variables = [name for name, node in symbols.items() if is_capital(node) and node.text in "XYZ" and operators]
    for name, node in symbols.items():
        averaged = node.text.startswith(r"\bar{") and node.text[5:-1] in families | known
        if averaged and node.name[len(node.text) :] in ("", "_{n}"):
            yield Role.DEFINITION, rf"{name} := \frac{{1}}{{n}} \sum_{{i=1}}^n {node.text[5:-1]}_i"
        subject = [x for x in variables if letters(node.sub) == [symbols[x]]] if node.sub else variables[:1]
        if subject and node.text == r"\mu":
            yield Role.DEFINITION, rf"{name} := \mathbb{{E}}[{subject[0]}]"
        if subject and node.text == r"\sigma":
            yield Role.DEFINITION, rf"{name} := \sqrt{{\Var({subject[0]})}}"
    if "q" in symbols and "p" in symbols:
        yield Role.DEFINITION, "q := 1 - p"
    for law in sorted(families & {"p", "q"}):
        yield Role.HYPOTHESIS, rf"\sum_{{i=1}}^n {law}_i = 1"


def in_usual_ranges(claim: Claim, symbols: list[Symbol]) -> tuple[Claim, list[Term]]:
    """The claim where counts are whole, probabilities lie in (0, 1), scales are positive and sums converge."""
    parts = list(walk(claim.statement))
    improper = any(part.op in ("integral", "expectation", "limit") or INFINITY in part.args for part in parts)
    series = any(part.op == "sum" and INFINITY in part.args for part in parts)
    ranges: list[Term] = []
    for symbol in symbols:
        stem = stem_of(symbol.name)
        if stem in _FRACTIONS or (series and stem in "rsxz"):
            ranges += between(0, symbol, 1, strict=True)
        elif stem in _COUNTS | _SCALES or (improper and stem != r"\mu"):
            ranges.append(logic.gt(symbol, 0))
    below = (part.args[1] for part in parts if part.op == "div" and improper and part.args[1].op == "add")
    ranges += [logic.gt(term, 0) for term in below if term.free and term.free <= claim.statement.free]
    ranges += [logic.le(*part.args[1:3]) for part in parts if _has_open_range(part, claim)]
    ranges += [logic.le(*ends) for part in parts if (ends := _ends(part)) and set(ends) <= claim.statement.free]
    return _with_whole_counts(claim.assuming(*ranges), symbols), list(dict.fromkeys(ranges))


def _ends(term: Term) -> tuple[Term, ...]:
    """The a and b of a ≤ X ≤ b, or of an integral from a to b."""
    if term.op == "and" and len(term.args) == 2 and all(part.op in ("le", "lt") for part in term.args):
        return term.args[0].args[0], term.args[1].args[1]
    return term.args[1:3] if term.op == "integral" else ()


def _has_open_range(term: Term, claim: Claim) -> bool:
    if term.op not in ("sum", "product") or INFINITY in term.args or rational(term.args[1]) in (0, 1):
        return False
    limits = term.args[1].free | term.args[2].free
    return bool(limits) and limits <= claim.statement.free and is_scalar(term.args[1].sort)


def regimes(claim: Claim, symbols: list[Symbol]) -> Iterator[tuple[Claim, str]]:
    """Ranges in which a bound is often meant, with words for each. They excuse a failure, but prove nothing."""
    symbols = [s for s in symbols if not any(s in h.free and h.op == "eq" for h in claim.hypotheses)]
    counts = [s for s in symbols if stem_of(s.name) in _COUNTS]
    others = [s for s in symbols if s not in counts]
    if not symbols:
        return
    for low, high, words in ((0, INFINITY, "positive"), (0, 1, "between 0 and 1"), (1, INFINITY, "above 1")):
        ranges = [part for s in others for part in between(low, s, high, strict=True)]
        names = ", ".join(s.name for s in others)
        for least in (1, _LARGE) if counts and claim.statement.op != "eq" else (1,):
            regime = _with_whole_counts(claim.assuming(*ranges, *(logic.ge(n, least) for n in counts)), counts)
            said = [f"{names} {words}"] * bool(others) + [f"{n.name} ≥ {least}" for n in counts]
            yield regime, " and ".join(said)


def _with_whole_counts(claim: Claim, symbols: list[Symbol]) -> Claim:
    whole = {s: Symbol(s.name, INTEGER) for s in symbols if s.sort == REAL and stem_of(s.name) in _COUNTS}
    with suppress(InputError):  # Nothing can be differentiated in a whole number.
        statement, *hypotheses = (substitute(part, whole) for part in claim.parts)
        return Claim(statement, tuple(hypotheses), claim.setting, claim.presumed)
    return claim
