"""Rules that settle a relation by normal forms and evident signs, or turn it into one between real numbers."""

from contextlib import suppress

from verify.kernel.rejection import Rejected, require
from verify.kernel.rules.common import size, substituted
from verify.kernel.rules.derivations import granted
from verify.kernel.rules.instances import same_ranges
from verify.kernel.rules.matrices.principles import ALGEBRA, CONE, DETERMINANT, require_plain
from verify.kernel.rules.matrices.setting import ORDERS, Setting, gap, relations, showing
from verify.kernel.theorem import Axiom, Reduction, old_rule
from verify.language.claims import Claim, Prose
from verify.language.sorts import INTEGER, Matrix, is_scalar
from verify.language.terms import Term, apply, fresh, walk
from verify.operators import conditions, expand_claim
from verify.operators.arithmetic import ONE
from verify.operators.logic import all_of, eq, ge, gt, ne
from verify.operators.matrices import matmul, shape, transpose, zeros_like

_LONG = 18  # parts of a relation that is not worth repeating


def sole_relation(goal: Claim, *ops: str) -> Term:
    relation, *others = relations(goal.statement)
    require(not others and relation.op in ops, "the statement is not of the right form")
    return relation


def _axioms(setting: Setting, *others: Axiom) -> tuple[Axiom, ...]:
    return (ALGEBRA, *others, *[DETERMINANT] * any(isinstance(t, Term) and t.op == "det" for t in setting.memo))


@old_rule(Claim)
def evident(goal: Claim, aloud: bool = True) -> Reduction:
    """The sides have one normal form, or the sign of their difference shows in how it is written."""
    setting, relation = Setting(goal), sole_relation(goal, "eq", "ne", *ORDERS)
    require(setting.holds(relation), "this is not evident")
    axioms = _axioms(setting, *[CONE] * (relation.op != "eq"))
    if not aloud:
        return Reduction(axioms=axioms)
    if relation.op != "eq":
        return Reduction((), lambda: Prose("From its form, {0}.", goal.statement), axioms)
    side = relation.args[1]
    value = setting.value(side)
    shown = setting.scalar_term(value) if is_scalar(side.sort) else setting.matrix_term(value, side)
    text = "Both sides of {0} reduce to {1}." if size(relation) < _LONG else "Both sides reduce to {1}."
    return Reduction((), lambda: Prose(text, relation, shown), axioms)


@old_rule(Claim)
def decompose(goal: Claim, multiplier: Term, total: Term) -> Reduction:
    """A positive multiple of the gap equals a sum whose sign is evident."""
    relation, setting = sole_relation(goal, "le", "lt"), Setting(goal)
    require_plain(multiplier, total)
    scaled = gap(relation) if multiplier == ONE else multiplier * gap(relation)
    require(setting.is_zero(scaled - total), "the sum is not the gap")
    require(setting.sign(total) >= ORDERS[relation.op], "the sign of the sum is not evident")
    text = Prose("{0} equals {1}, in which no term is negative.", scaled, total)
    if setting.facts.get(total):
        text = Prose("Rearranged, this is {0}.", goal.statement)
    return Reduction(
        showing(goal, *[gt(multiplier, 0)] * (multiplier != ONE), defining=[total]),
        lambda: text,
        _axioms(setting, CONE),
    )


@old_rule(Claim, CONE)
def quadratic_form(goal: Claim) -> Reduction:
    relation = sole_relation(goal, "preceq", "prec")
    a = gap(relation)
    x = fresh("x", Matrix(shape(a).rows), *goal.symbols)
    form = (gt if relation.op == "prec" else ge)(matmul(transpose(x), a, x), 0)
    goals = (*showing(goal, eq(a, transpose(a))), granted(goal).showing(form).assuming(ne(x, zeros_like(x))))
    return Reduction(goals, lambda: Prose("We check symmetry, and that {0} for any vector {1} but zero.", form, x))


@old_rule(Claim)
def spell_out(goal: Claim, keep: frozenset[str]) -> Reduction:
    """Unfold definitions, and remember the domains that they had."""
    return Reduction((expand_claim(granted(goal), keep),))


@old_rule(Claim)
def replace(goal: Claim, old: Term, new: Term) -> Reduction:
    """Put an equal term in the place of another."""
    require_plain(new)
    # A whole exponent takes a negative base, and any other does not.
    require(bool(old.free) and (old.sort != INTEGER or new.sort == INTEGER), "this could narrow the domain")
    require(is_scalar(old.sort) or isinstance(old.sort, Matrix), "only a number or a matrix is replaced")
    rest = substituted(granted(goal), {old: new})
    ranges = [need for part in goal.parts for need in same_ranges(part, {old: new})]
    return Reduction((*showing(goal, *ranges, defining=[new]), granted(goal).showing(eq(old, new)), rest))


@old_rule(Claim, ALGEBRA)
def as_real_numbers(goal: Claim, signed: tuple[Term, ...]) -> Reduction:
    """Name the atoms of the normal forms. What is kept of them are the hypotheses and the signs of some terms."""
    require_plain(*signed)
    setting, relation = Setting(goal), sole_relation(goal, "eq", "ne", "le", "lt")
    require(is_scalar(relation.args[0].sort), "the statement is not about numbers")
    signs = {term: setting.sign(term) for term in signed}
    require(all(signs.values()), "a sign is not evident")
    known = [*setting.known, *(apply(("le", "lt")[sign - 1], 0, term) for term, sign in signs.items())]
    normal = []
    for fact in (r for r in known if r.op in ("eq", "ne", "le", "lt") and is_scalar(r.args[0].sort)):
        with suppress(Rejected):
            setting.value(gap(fact))
            normal.append(fact)
    setting.value(gap(relation))
    values = [(r.op, list(map(setting.value, r.args))) for r in (relation, *normal)]
    used = set().union(*(side.free_symbols for _, sides in values for side in sides))
    atoms = {term: atom for term, atom in setting.atoms.items() if atom in used}
    hidden = (term for term in atoms if term.op != "symbol")
    names: dict[Term, Term] = {t: fresh(f"t_{{{i}}}", t.sort, *goal.symbols) for i, t in enumerate(hidden, start=1)}
    # A normal form may be undefined where its term is not, and the real claim would pass over such points.
    plain, *others = (apply(op, *map(setting.scalar_term, sides)) for op, sides in values)
    statement, *named = (apply(op, *(setting.scalar_term(x, names) for x in sides)) for op, sides in values)
    facts = [fact for fact, other in zip(named, others, strict=True) if _is_defined(other, setting)]
    facts += [(gt if atom.is_positive else ge)(names.get(t, t), 0) for t, atom in atoms.items() if atom.is_nonnegative]
    real = (r for r in setting.known if not any(isinstance(part.sort, Matrix) for part in walk(r)))
    rest = Claim(statement).assuming(*real, *(fact for fact in facts if fact.free))
    shown = all_of(*(eq(name, term) for term, name in names.items() if name in statement.free))
    text = Prose("With {0}, it remains to show that {1}.", shown, statement)
    explain = (lambda: text) if statement.free & set(names.values()) else None
    return Reduction((*showing(goal, defining=(*signed, plain)), rest), explain, _axioms(setting, CONE))


def _is_defined(term: Term, setting: Setting) -> bool:
    try:
        return all(map(setting.holds, conditions(term)))
    except Rejected:
        return False
