"""Laws that are read as formulas in simpler ones: on a sphere, Dirichlet's, the GOE; a categorical law; and medians."""

import re
from collections.abc import Iterator

from verify.language.claims import Prose
from verify.language.sorts import Matrix
from verify.language.terms import Symbol, Term
from verify.notation import build, families, letters
from verify.notation.givens import SPECIAL_GIVENS, Givens
from verify.notation.habits import Doubt
from verify.notation.parser import Parser, prefix
from verify.notation.printer import to_latex
from verify.notation.samples import need_several
from verify.notation.tokens import Style
from verify.operators import logic
from verify.operators.any_law import OMEGA, chance, is_random
from verify.operators.arithmetic import ONE

# These match the law's tokens, joined by spaces.
_SPHERE = re.compile(r"\\Unif(?:orm)? \( (?:\\mathbb\{S\}|S) \^ \{ (?P<size>\S+) - 1 \} \)")
_GEOMETRIC = re.compile(r"(?P<name>[A-Z])\s*\\sim\s*(?P<law>\W*(?:[a-z]+\{)?[Gg]eo.*)")  # of its text
_OF_ONE_NAME = re.compile(r"\\(?P<law>GOE|Dir|Cat) \( (?P<parameter>\S+) \)")


def _take(givens: Givens, p: Parser) -> bool:
    sign = next((i for i, token in p.level() if token.text == r"\sim"), None)
    law = " ".join(token.text for token in p.tokens[sign + 1 : -1]) if sign else ""
    found = _SPHERE.fullmatch(law) or _OF_ONE_NAME.fullmatch(law)
    if sign is None or found is None:
        return False
    givens.scope.need_any_law()
    subjects = p.part(0, sign)
    names = subjects.whole(subjects.names)
    if p.tokens[sign].style is Style.INDEPENDENT:
        need_several(givens, [[name] for name in names])
        givens.take(f"{', '.join(names)}: independent")

    def declare() -> None:
        for name in names:
            for given in _meaning(givens, p, name, found):
                givens.take(given)

    givens.late.append(declare)
    return True


def _take_failures(givens: Givens, p: Parser) -> bool:
    """In its second reading, a document's geometric law starts at 0."""
    found = _GEOMETRIC.fullmatch(p.source) if givens.scope.habits and p.token.position == 0 else None
    if found is None or not p.guess(Doubt.PARAMETER, "this may count the failures."):
        return False
    givens.take(rf"\check{{{found['name']}}} \sim {found['law']}")
    givens.take(rf"{found['name']} := \check{{{found['name']}}} - 1")
    return True


def _meaning(givens: Givens, p: Parser, name: str, law: re.Match[str]) -> Iterator[str]:
    stem = letters.stem_of(name)
    raw, is_member = rf"\check{{{stem}}}{name.removeprefix(stem)}", givens.is_member(name)
    if law.re is _SPHERE:
        yield rf"{raw} \sim \mathcal{{N}}(0, I_{{{law['size']}}})"
        if is_member:
            yield rf"{name}: random vector in \mathbb{{R}}^{{{law['size']}}}"
        yield rf"{name} {'=' if is_member else ':='} {raw} / \|{raw}\|_2"
        return
    parameter = law["parameter"]
    shape = givens.scope.sorts.get(parameter)
    if law["law"] != "GOE" and not (isinstance(shape, Matrix) and shape.columns == 1):
        p.fail(rf'the parameter of this law is a vector. Add "{parameter} \in \mathbb{{R}}^k" to given.', p.tokens[0])
    if law["law"] == "Cat":
        j = "l" if "j" in families.index_letters(name) else "j"
        yield f"{name}: real random variable"
        yield rf"\forall {j} : \mathbb{{P}}({name} = {j}) = {parameter}_{j}"
        yield rf"\sum_{j} {parameter}_{j} = 1"
        return
    if name != stem:
        p.fail("this law is read for a variable of one letter, with no subscript.", p.tokens[0])
    givens.with_laws.append(raw)
    if isinstance(shape, Matrix):
        yield rf"{raw}: random vector in \mathbb{{R}}^{{{shape.rows}}}"
        yield rf"{raw}_j \overset{{ind}}{{\sim}} \Gamma({parameter}_j, 1)"
        yield rf"{name} := {raw} / \|{raw}\|_1"
    else:
        yield rf"{raw}: random matrix in \mathbb{{R}}^{{{parameter} \times {parameter}}}"
        yield rf"{raw}_{{ij}} \overset{{iid}}{{\sim}} \mathcal{{N}}(0, 1)"
        yield rf"{name} := ({raw} + {raw}^\top) / \sqrt{{2 {parameter}}}"


SPECIAL_GIVENS.extend([_take, _take_failures])


@prefix(r"\GOE", r"\Dir", r"\Cat")
def _out_of_place(p: Parser) -> Term:
    name = p.token.text[1:]
    p.fail(rf"this law is read only in a given such as X \sim \mathrm{{{name}}}(a), whose parameter is one letter.")


@prefix(r"\med", r"\median")
def _median(p: Parser) -> Term:
    """Any median: a number of its own, of which the two inequalities are given."""
    p.scope.need_any_law()
    sign = p.advance()
    with p.brackets():
        x = build.operand(p.expression())
    for letter in p.scope.undeclared(x):
        if letters.letter_of(letter.name) in letters.RANDOM:
            p.scope.reread_with_values(letter.name, letter.sort)
    if not is_random(x) or not x.free.isdisjoint(set(p.scope.bound.values()) - {OMEGA}):
        p.fail("a median is that of a random variable, in which no letter is bound.", sign)
    median = Symbol(rf"\mathrm{{med}}({to_latex(x)})")
    p.scope.sorts[median.name] = median.sort
    p.scope.constants.add(median.name)
    p.scope.implied[Prose("{0} is any median", median)] = None
    p.scope.explained.add(median.name)
    for half in (logic.le(x, median), logic.ge(x, median)):
        p.scope.supposed[logic.ge(chance(half), ONE / 2)] = None
    return median
