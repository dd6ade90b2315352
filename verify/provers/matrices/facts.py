"""Instances of the principles that bear on a goal. Only those that a proof turns out to use are put to the kernel."""

from collections.abc import Hashable, Iterator
from dataclasses import dataclass
from itertools import combinations, permutations
from itertools import product as choices

from verify.kernel import logic
from verify.kernel.rejection import Rejected
from verify.kernel.theorem import Rule
from verify.language.claims import Claim
from verify.language.errors import SortError
from verify.language.sorts import REAL, Matrix, is_scalar
from verify.language.terms import Term, fresh, walk
from verify.operators import conditions
from verify.operators.arithmetic import ONE, product_of, rational, sum_of
from verify.operators.elementary import log
from verify.operators.logic import le
from verify.operators.matrices import det, identity_like, inverse, shape, size_term, trace, transpose
from verify.provers.matrices import functions, principles
from verify.provers.matrices.algebra import Sign, factors, is_square, product
from verify.provers.matrices.reasons import Law, law
from verify.provers.matrices.setting import NORMS, ORDERS, Setting, gap, relations
from verify.provers.matrices.tactics import by_principle, on_each_eigenvalue
from verify.provers.sketches import Tactic

_UNINFORMATIVE = ("mul", "div", "neg", "pow", "transpose", "identity", "zeros")
_MOST_FACTORS = 4
Step = tuple[Rule | Tactic, tuple[Hashable, ...]]  # a rule whose last goal is the old one with more hypotheses


@dataclass(frozen=True)
class Fact:
    """A number or a matrix that is not negative, and the step that shows it, unless it is evident."""

    term: Term
    step: Step | None = None


def instance(setting: Setting, principle: Law) -> list[Fact]:
    try:
        premises, conclusions = principles.stated(principle)
        needs = (need for _, value in principle.values for need in conditions(value))
        if not all(map(setting.holds, (*needs, *premises))):
            return []
    except (SortError, Rejected):
        return []
    found = (relation for conclusion in conclusions for relation in relations(conclusion))
    return [Fact(gap(relation), (by_principle, (principle,))) for relation in found if relation.op in ORDERS]


def evident_facts(claim: Claim, setting: Setting) -> list[Fact]:
    """The hypotheses, and the parts of the statement whose signs are evident."""
    parts = [t for t in walk(claim.statement) if is_scalar(t.sort)]
    parts += [t for part in (*claim.parts, *setting.letters) for t in walk(part) if is_square(t)]
    parts = [t for t in dict.fromkeys(parts) if t.op not in _UNINFORMATIVE and t.free and setting.sign(t)]
    return [Fact(term) for term in dict.fromkeys([*setting.facts, *parts]) if setting.has_value(term)]


def summands(term: Term) -> list[Term]:
    """The terms of a sum, with signs and numerical factors multiplied in."""
    weight, core = scaled(term)
    if core.op != "add":
        return [term]
    return [part if weight == ONE else weight * part for arg in core.args for part in summands(arg)]


def scaled(term: Term) -> tuple[Term, Term]:
    """A number and a matrix whose product is the term."""
    weights: list[Term] = []
    while term.op in ("neg", "mul", "div"):
        numbers = [arg for arg in term.args if is_scalar(arg.sort)]
        weights += {"neg": [-ONE], "mul": numbers}.get(term.op, [1 / number for number in numbers])
        term = next(arg for arg in term.args if not is_scalar(arg.sort))
    return product_of(weights), term


def matrix_symbols(term: Term) -> list[Term]:
    """The free matrices that are not vectors."""
    return [
        a for a in sorted(term.free, key=repr) if isinstance(a.sort, Matrix) and 1 not in (a.sort.rows, a.sort.columns)
    ]


def measured(claim: Claim) -> list[tuple[str, Term]]:
    """Each norm, rank and extreme eigenvalue in the claim, with its argument."""
    found = []
    for term in (term for part in claim.parts for term in walk(part)):
        if term.op in (*NORMS, "rank", "lambda_max"):
            found.append((term.op, term.args[0]))
        elif term.op == "lambda_min":
            found.append(("lambda_max", -term.args[0]))
        elif term.op == "vector_norm" and rational(term.args[1]) == 2:
            found.append(("frobenius_norm", term.args[0]))
    return list(dict.fromkeys(found))


def spectral_bounds(claim: Claim, setting: Setting) -> Iterator[Fact]:
    """Loewner bounds by multiples of the identity."""
    has_eigenvalues = any(op == "lambda_max" for op, _ in measured(claim))
    for op, a in measured(claim):
        if op == "lambda_max":
            yield from instance(setting, law("preceq_lambda_max", A=a))
        if op == "operator_norm":
            for side in (a, transpose(a)):
                yield from instance(setting, law("gram_preceq_operator_norm", A=side))
        if is_square(a) and (op == "operator_norm" or (op in NORMS and has_eigenvalues)):
            for side in (a, -a):
                yield from instance(setting, law("form_preceq_operator_norm", A=side))
    for p, q in combinations([fact for fact in setting.facts if is_square(fact) and setting.has_value(fact)], 2):
        if p.sort == q.sort and setting.value(p + q).keys() == {()}:  # aI ⪯ A ⪯ bI shows that a ≤ b
            yield from instance(setting, law("trace_nonneg", A=p + q))
    for term in walk(claim.statement):
        if term.op == "trace":
            yield from instance(setting, law("preceq_trace", A=term.args[0]))
        elif term.op == "frobenius_norm":
            for a in (term.args[0], transpose(term.args[0])):
                yield from instance(setting, law("preceq_trace", A=transpose(a) @ a)) if shape(a).columns != 1 else ()


def norm_facts(claim: Claim, setting: Setting, wide: bool) -> Iterator[Fact]:
    norms = [(op, a) for op, a in measured(claim) if op != "lambda_max"]
    kinds = {op for op, _ in measured(claim)}
    for (op, a), (other, b) in combinations(norms, 2):
        for c in (b, -b) if op == other and a.sort == b.sort else ():
            if any(
                o == op and x.sort == a.sort and (setting.is_zero(a + c - x) or setting.is_zero(a + c + x))
                for o, x in norms
            ):
                for first, second in ((a, c), (a + c, -c), (a + c, -a)):
                    yield from instance(setting, law(f"{op}_add_le", A=first, B=second))
    for op, a in norms:
        yield from _taken_apart(op, a, setting, products=op != "frobenius_norm" or "operator_norm" in kinds)
        pool = [b for _, b in norms] if wide and op != "rank" and len(norms) <= _MOST_FACTORS else []
        for rewritten in _factorings(a, pool, setting):
            yield from _taken_apart(op, rewritten, setting, products=True)
    for a in dict.fromkeys(a for _, a in norms if shape(a).columns != 1):
        if len(kinds) > 1 or "nuclear_norm" in kinds:
            yield from instance(setting, law("norms_ordered", A=a))
        if kinds & {"rank", "nuclear_norm"}:
            yield from instance(setting, law("norms_le_rank", A=a))
    for vector in (f for op, a in norms if op == "rank" for f in factors(a) if shape(f).columns == 1):
        yield from instance(setting, law("rank_of_vector_le", A=vector))
    for a in (a for op, a in norms if op == "nuclear_norm"):
        partners = [b for op, b in norms if op == "operator_norm"] + [identity_like(a)] * is_square(a)
        for b in (side for partner in partners for side in (partner, transpose(partner))):
            yield from instance(setting, law("norm_duality", A=b, B=a))


def _factorings(a: Term, others: list[Term], setting: Setting) -> Iterator[Term]:
    """Ways to write A, or I, as a product of the others or as a sum of two: A⁻¹ − B⁻¹ is A⁻¹(B − A)B⁻¹."""
    if not is_square(a):
        return
    pool = [b for b in dict.fromkeys(others) if b.sort == a.sort and setting.has_value(b)]
    chains = [[], *map(list, (*choices(pool, repeat=1), *choices(pool, repeat=2), *permutations(pool, 3)))]
    products = [product(chain, shape(a).rows) for chain in chains]
    signed = {frozenset(setting.value(term).items()): term for p in reversed(products) for term in (-p, p)}
    for p in (p for p in products if p.op == "matmul"):
        for term in (p, -p):
            if setting.is_zero(term - a) or setting.is_zero(term - identity_like(a)):
                yield p
            elif len(p.args) == 2 and (rest := signed.get(frozenset(setting.value(a - term).items()))) is not None:
                yield term + rest


def _taken_apart(op: str, a: Term, setting: Setting, products: bool) -> Iterator[Fact]:
    """Bounds on the norm of a sum or a product by the norms of its parts."""
    parts, chain = summands(a), factors(scaled(a)[1])
    if len(parts) > 1:
        halves = [(parts[0], sum_of(parts[1:]))]
        yield from instance(setting, law(f"{op}_add_le", A=parts[0], B=halves[0][1]))
    else:
        halves = [(product(chain[:i], None), product(chain[i:], None)) for i in range(1, len(chain)) if products]
        for first, second in halves:
            yield from instance(setting, law(f"{op}_mul_le", A=first, B=second))
    for half in (half for pair in halves for half in pair if isinstance(half.sort, Matrix)):
        for inner_op in dict.fromkeys((op, op if len(parts) > 1 or op == "rank" else "operator_norm")):
            yield from _taken_apart(inner_op, half, setting, products)


def determinant_facts(claim: Claim, setting: Setting, lemmas: bool) -> Iterator[Fact]:
    """log s ≤ s - 1 at each eigenvalue of B⁻¹A, for the definite matrices whose determinants occur."""
    parts = list(walk(claim.statement))
    definite = [t.args[0] for t in parts if t.op == "det" and setting.sign(t.args[0]) == Sign.POSITIVE]
    definite += [
        factor for a in definite if a.op == "matmul" for factor in a.args if setting.sign(factor) == Sign.POSITIVE
    ]
    logs = [t for t in parts if t.op == "log" and t.free]
    for a in (a for a in definite if a.op == "add"):
        yield from instance(setting, law("trace_inverse_mul", A=a))
    s = fresh("s", REAL, *claim.symbols)
    for a, base in permutations(dict.fromkeys([*definite, *map(identity_like, definite)]), 2):
        if a.sort != base.sort:
            continue
        size = size_term(shape(a).rows)
        mean = trace(inverse(base) @ a) / size
        if not logs:
            lemma = le((det(a) / det(base)) ** (1 / size), mean)
            yield from [Fact(gap(lemma), (logic.cut, (lemma,)))] if lemmas and lemma != claim.statement else []
            continue
        levelled = any(part.op in ("trace", "frobenius_norm") for t in logs for part in walk(t))
        for at in (base, mean * base)[: 1 + levelled]:
            data = a, at, s, s - 1 - log(s)
            fact = functions.consequence(*data)
            yield Fact(fact.args[0], (on_each_eigenvalue, data))


def determinant_updates(claim: Claim, setting: Setting) -> Iterator[Step]:
    """Ways of writing the argument of a determinant as an invertible matrix plus a product."""
    for a in dict.fromkeys(
        t.args[0] for part in (claim.statement, *setting.known) for t in walk(part) if t.op == "det"
    ):
        for base, u, v in updates(a, setting):
            yield by_principle, (law("det_add_mul", A=base, U=u, V=v),)


def updates(a: Term, setting: Setting) -> Iterator[tuple[Term, Term, Term]]:
    """Triples with A = B + UV and B invertible."""
    parts = summands(a)
    for i, part in enumerate(parts if len(parts) > 1 else ()):
        base, (weight, core) = sum_of(parts[:i] + parts[i + 1 :]), scaled(part)
        chain, size = factors(core), shape(a).rows
        if setting.holds(*conditions(inverse(base))[-1:]):
            for cut in [*range(1, len(chain)), 0, len(chain)]:
                u, v = product(chain[:cut], size), product(chain[cut:], size)
                if isinstance(u.sort, Matrix) and isinstance(v.sort, Matrix):
                    yield base, u if weight == ONE else weight * u, v
