"""From hypotheses to a plan: each fact is met by the first construction that fits it."""

from collections.abc import Iterable, Iterator

from verify.language.claims import Claim
from verify.language.errors import SortError
from verify.language.sorts import INTEGER, OUTCOME, REAL, Function, Kind, Matrix, Table, is_scalar
from verify.language.terms import Number, Symbol, Term, apply, rebuild, substitute, walk
from verify.operators import conditions
from verify.operators.any_law import OMEGA, is_mean, mean, variance_of
from verify.operators.arithmetic import ONE, ZERO, sqrt
from verify.operators.functions import call
from verify.operators.laws import FAMILIES, bare
from verify.operators.logic import TRUE, all_of, eq, forall, indicator, le, lt, not_, or_
from verify.operators.matrices import transpose
from verify.operators.sigma_algebras import join
from verify.search.generic.facts import (
    LAWS,
    SHAPES,
    STRICTNESS,
    Fact,
    facts_in,
    head,
    indices,
    is_random,
    lowered,
    value_sort,
)
from verify.search.generic.plan import Plan, Rule, member_name

_LAST_STEP = 9  # of a recursion that no hypothesis ends


class _Planner(Plan):
    def _check(self, fact: Fact, core: Term | None = None) -> None:
        self.checks.setdefault(lowered(fact.saying(fact.core if core is None else core)), fact.source)

    # Definitions

    def _below(self, atom: Term) -> Term:
        """The same call of the symbol as it is before its next rule."""
        f = head(atom)
        assert f is not None
        below = Symbol(f"{f.name}°{len(self.bases)}", f.sort)
        return below if atom == f else call(below, *atom.args[1:])

    def _define(self, atom: Term, body: Term, bound: tuple[Term, ...] = (), guard: Term = TRUE) -> bool:
        """Make the atom equal to the body, if its arguments are bound symbols, their shifts or fixed indices."""
        f = head(atom)
        if f is None or f in bound:
            return False
        formals: list[Term] = []
        sorts = f.sort.arguments if isinstance(f.sort, Function) else ()
        guards, shifts = [guard], {}
        for x in atom.args[1:]:
            moving, formal = x.free.intersection(bound), Symbol(f"#{len(formals)}", INTEGER)
            if x in bound and x not in formals and x not in shifts:
                formals.append(x)
                continue
            if x.sort != INTEGER or sorts[len(formals)] != INTEGER:
                return False
            formals.append(formal)
            if x.op == "add" and moving == {x.args[0]} and len(x.args) == 2 and not x.args[1].free:
                shifts[x.args[0]] = formal - x.args[1]
            else:
                guards.append(eq(formal, x))
        guard, body = (lowered(substitute(part, shifts)) for part in (all_of(*guards), body))
        others = (body.free | guard.free) - {f, *formals}
        if not others.isdisjoint(bound) or f in self.reach(*others) or f in guard.free:
            return False
        if f in body.free:
            steps = [x for x in formals if x.sort == INTEGER]
            if not steps or any(lowered(substitute(atom, shifts)) == part for part in walk(body)):
                return False
            if bound and not all(_goes_back(part, formals) for part in _calls_of(f, body, formals)):
                return False  # xᵢ = Σⱼ pᵢⱼ xⱼ is a system of equations, and no recursion
            guard = all_of(guard, *(all_of(le(1, i), le(i, _LAST_STEP)) for i in steps if bound))
        below = self._below(f)
        if f in self.rules:
            self.rules[below] = self.rules[f]
        self.bases[below] = f
        self.rules[f] = Rule(tuple(formals), guard, body, call(below, *formals) if formals else below)
        self.needs[f] |= others
        return True

    def _equation(self, fact: Fact, fixed: frozenset[Symbol]) -> bool:
        """A symbol or a call that stands alone on one side is the other side."""
        for atom, body in (fact.core.args, fact.core.args[::-1]):
            f = head(atom)
            if f is None or f in fixed or (f in self.rules and not indices(atom)) or f in self.slopes:
                continue
            if isinstance(f.sort, Table) and f.sort.kind is not Kind.FUNCTION:
                continue
            if body == (transpose(atom) if isinstance(atom.sort, Matrix) else None):
                self.symmetric.add(f)
                return True
            if head(body) == f and atom != body and set(atom.args) == set(body.args):  # K(x, y) = K(y, x)
                if self._define(atom, (self._below(atom) + self._below(body)) / 2, fact.bound):
                    return True
            elif (atom.sort != INTEGER or body.sort == INTEGER) and self._define(atom, body, fact.bound, fact.guard):
                self.formulas.add(f)
                self.definitions[fact] = f
                return True
        return False

    def _event(self, fact: Fact) -> None:
        """An event is enlarged to hold another, or cut down to be apart from it."""
        if fact.core.op == "call" and fact.guard != TRUE:
            self._define(fact.core, or_(self._below(fact.core), fact.guard), fact.bound)
        elif fact.core.op == "not" and fact.core.args[0].op == "and" and fact.guard == TRUE:
            *others, event = fact.core.args[0].args
            if event.op == "call":
                self._define(event, all_of(self._below(event), not_(all_of(*others))), fact.bound)

    def _moment(self, fact: Fact) -> bool:
        """A mean is met by a shift, and a variance or a total by a scale."""
        for total, target in (fact.core.args, fact.core.args[::-1]):
            atom = total.args[-1] if total.args else total
            while atom.op == total.op and total.op in ("sum", "integral", "volume_integral"):
                atom = atom.args[-1]
            f = head(atom) if atom.op == "call" else None
            if f is None or f in self.laws or f in self.formulas or f in self.slopes or value_sort(f) == INTEGER:
                continue
            if f in self.choices or f in self.shapes or ((f, 1) in self.bounds and target != ONE):
                continue
            binders = [t.args[0] for t in walk(total) if t.op == total.op]
            bound, guard = (*fact.bound, *binders), fact.guard
            kin = [g for g in self.alike if self.alike[g] == self.alike.get(f)]
            if kin and (total.op == "mean_given" or not target.free.isdisjoint(bound)):
                continue
            atoms = [_general_call(g) for g in kin] or [atom]
            done = False
            for member in atoms:
                old = self._below(member)
                whole = _with_body(total, atom, old)
                if (f, 0) in self.bounds or total.op in ("sum", "integral", "volume_integral"):
                    fits = (is_mean(total) or total.op != "variance_of") and total.op != "mean_given"
                    body = old * target / whole if fits and atom.sort == REAL and target != ZERO else None
                elif total.op == "variance_of" and atom.sort == REAL:
                    body = mean(old) + (old - mean(old)) * sqrt(target / variance_of(OMEGA, old))
                else:
                    body = old - whole + target if is_mean(total) or total.op == "mean_given" else None
                scope = (member.args[1:], TRUE) if kin else (bound, guard)
                done = body is not None and self._define(member, body, *scope)
            if done:
                return True
        return False

    # Ranges and shapes

    def _range(self, fact: Fact, fixed: frozenset[Symbol]) -> bool:
        small, large = fact.core.args
        options = [(large, small, 0), (small, large, 1)]
        if small.op == "abs":
            options = [(small.args[0], large, 1), (small.args[0], -large, 0)]
        for atom, end, side in options:
            f = head(atom)
            if f is None or f in fixed or f in self.formulas or f in fact.bound or f in self.reach(end):
                continue
            if not set(atom.args[1:]) <= set(fact.bound) or not end.free.isdisjoint(fact.bound):
                continue
            if fact.core.op in ("prec", "preceq"):
                self.definite |= {f} if side == 0 and end.op == "zeros" else set()
                continue
            if atom.sort == INTEGER and fact.core.op == "lt":
                end = end + (1 - 2 * side) if end.sort == INTEGER else end
            self.bounds.setdefault((self.alike.get(f, f), side), []).append(lowered(end))
            self.needs[f] |= end.free
            if small.op != "abs" or side == 0:
                return True
        return False

    def _choice(self, fact: Fact) -> None:
        options = fact.core.args
        atom = options[0].args[0] if options[0].op == "eq" else fact.core
        f = head(atom)
        if f is not None and all(o.op == "eq" and o.args[0] == atom and not o.args[1].free for o in options):
            self.choices[f] = tuple(lowered(option.args[1]) for option in options)

    def _shape(self, fact: Fact) -> Iterator[Term]:
        """Yields what the constants must meet."""
        op, (function, *constants, _) = fact.core.op, fact.core.args
        f = head(function.args[1] if function.op == "function" else function)
        owner = self.slopes.get(f, f) if op == "lipschitz" and f is not None else f
        if owner is None or owner in self.rules or any(not c.free.isdisjoint(fact.bound) for c in constants):
            self.unmet.append(fact.source)
            return
        shape = self.shapes[owner]
        if op == "lipschitz":
            setattr(shape, "steepest" if owner == f else "smoothness", lowered(constants[0]))
        elif op in ("increasing", "decreasing"):
            shape.trend = 1 if op == "increasing" else -1
        else:
            shape.bend = -1 if op == "concave" else 1
            shape.modulus = lowered(constants[0]) if constants else shape.modulus
        for constant in constants:
            self.needs[owner] |= constant.free
            yield lt(0, constant)
        if shape.smoothness is not None and shape.modulus != ZERO:
            yield lt(shape.modulus, shape.smoothness)

    def _gradient(self, fact: Fact) -> bool:
        f, slope, _ = fact.core.args
        assert isinstance(f.sort, Function)
        x, y = (Symbol(name, f.sort.arguments[0]) for name in ("#x", "#y"))
        value, atom = (lowered(call(g, point)) for g, point in ((f, y), (slope, x)))
        if value.sort == REAL:
            body = apply("derivative" if x.sort == REAL else "gradient", y, value, x)
        else:  # the Hessian, of the function whose gradient this is
            owner = self.slopes.get(value.args[0]) if value.op == "call" else None
            if owner is None:
                return False
            body = apply("hessian", y, call(owner, *value.args[1:]), x)
        if atom.op != "call" or atom.args[0] in self.rules or not self._define(atom, body, (*fact.bound, x)):
            return False
        self.slopes[atom.args[0]] = value.args[0] if value.op == "call" else value
        return True

    def _optimum(self, fact: Fact) -> None:
        """A point that beats every other has no slope."""
        z = fact.bound[-1] if fact.bound else ZERO
        if fact.guard != TRUE or not (z.sort == REAL or isinstance(z.sort, Matrix)):
            return
        for best, rival in (fact.core.args, fact.core.args[::-1]):
            for point in (t for t in walk(best) if t.sort == z.sort and z in rival.free - best.free):
                if substitute(rival, {z: point}) == best:
                    slope = apply("derivative" if z.sort == REAL else "gradient", z, rival, point)
                    self._check(fact._replace(bound=fact.bound[:-1]), eq(slope, 0 * point))
                    return

    # Laws

    def _law(self, fact: Fact) -> bool:
        _, law, atom = fact.core.args
        f, law = head(atom), bare(law)
        is_known = fact.core.op == "has_density" or law.op in (*FAMILIES, "vector_normal")
        if f is None or f in self.formulas or not is_known or any(map(is_random, law.free)):
            return False
        self.laws.setdefault(f, []).append(
            (tuple(i if i in fact.bound or not i.free else OMEGA for i in indices(atom)), law)
        )
        return True

    def _mass(self, fact: Fact) -> Term | None:
        """P(X = v) = p gives X an atom. Returns p."""
        total, chance = map(lowered, fact.core.args)
        event = total.args[2].args[1] if is_mean(total) and total.args[2].op == "cases" else TRUE
        if event.op != "eq" or total.args[2] != lowered(indicator(event)):
            return None
        (atom, value), f = event.args, head(event.args[0])
        others = value.free | chance.free
        if f is None or not is_random(f) or not is_scalar(atom.sort) or not set(indices(atom)) <= set(fact.bound):
            return None
        if any(map(is_random, others)) or not others.isdisjoint(fact.bound):
            return None
        self.masses.setdefault(f, {})[value] = chance
        self.choices[f] = (*self.masses[f], Symbol(f"#other value of {f}", atom.sort))
        self.needs[f] |= others
        return chance

    def _same_law(self, fact: Fact) -> bool:
        sides = [lowered(side) for side in fact.core.args[1:]]
        columns = (side.args[1:] if side.op == "matrix" else (side,) for side in sides)
        for first, second in zip(*columns, strict=False):
            f, g = head(first), head(second)
            if f is None or g is None or {f, g} & self.formulas:
                return False
            old, new = self.alike.get(f, f), self.alike.get(g, g)
            self.alike = {h: new if kin == old else kin for h, kin in self.alike.items()} | {f: new, g: new}
        return True

    def _sources(self, known: Term) -> set[Term]:
        """The variables that generate a σ-algebra: members with numerals as indices, and otherwise whole families."""
        calls = [t for t in walk(lowered(known)) if t.op == "call" and is_random(t.args[0])]
        named = {t for t in calls if indices(t) and all(isinstance(i, Number) for i in indices(t))}
        whole = {t.args[0] for t in calls if t not in named} | (known.free - {t.args[0] for t in calls})
        whole |= {x for f in known.free & self.formulas for x in self.reach(f)}
        return {member_name(t.args[0], indices(t)) for t in named} | set(filter(is_random, whole))

    def _coarser(self, fact: Fact) -> bool:
        part, whole = fact.core.args
        if head(part) == head(whole) and len(indices(whole)) == 1:  # a filtration
            whole = _general_call(whole.args[0])
            return self._define(whole, join(self._below(whole), call(whole.args[0], whole.args[1] - 1)), whole.args[1:])
        return head(whole) is not None and self._define(whole, join(self._below(whole), part), fact.bound, fact.guard)

    def _structure(self, fact: Fact) -> bool:
        match fact.core.op, fact.core.args:
            case "has_law" | "has_density", _:
                return self._law(fact)
            case "same_law", _:
                return self._same_law(fact)
            case "is_coarser", _:
                return self._coarser(fact)
            case "independent_family", (_, _, member):
                self.rows_apart |= _pairs(self._sources(member), self._sources(member))
            case "are_independent", (first, second):
                self.apart |= _pairs(self._sources(first), self._sources(second))
            case op, _:
                return op in STRICTNESS
        return True


def _pairs(first: set[Term], second: set[Term]) -> set[tuple[Term, Term]]:
    return {pair for a in first for b in second for pair in ((a, b), (b, a))}


def _calls_of(f: Term, term: Term, formals: list[Term]) -> Iterator[Term]:
    """Those that are not under a sum that ends at an index, as in xₙ = Σ_{k<n} xₖ."""
    if f in term.free and not (term.op in ("sum", "product") and term.args[2].free.intersection(formals)):
        yield from [term] if term.op == "call" and term.args[0] == f else ()
        yield from (part for arg in term.args for part in _calls_of(f, arg, formals))


def _goes_back(member: Term, formals: list[Term]) -> bool:
    """Whether its indices are fixed or follow from those of the member that is being defined."""
    return any(not i.free or not i.free.isdisjoint(formals) for i in indices(member))


def _general_call(f: Term) -> Term:
    assert isinstance(f.sort, Function)
    return call(f, *(OMEGA if sort == OUTCOME else Symbol(f"#a{i}", sort) for i, sort in enumerate(f.sort.arguments)))


def _with_body(binder: Term, old: Term, new: Term) -> Term:
    return new if binder == old else rebuild(binder, (*binder.args[:-1], _with_body(binder.args[-1], old, new)))


def _stages(plan: _Planner, facts: list[Fact], fixed: frozenset[Symbol]) -> None:
    def of(*ops: str) -> list[Fact]:
        return [fact for fact in facts if fact.core.op in ops]

    def imply(source: Term, needs: Iterable[Term]) -> None:
        facts.extend(fact for need in needs for fact in facts_in(source, (), TRUE, need))

    parameters = {x for fact in of("has_law", "has_density") for x in fact.core.args[1].free - set(fact.bound)}
    for f in filter(is_random, {x for fact in facts for x in fact.core.free}):
        plan.needs[f] |= parameters - {f}  # every mean needs the weights of the whole space
    formulas = {head(side) for fact in of("eq") if fact.bound for side in fact.core.args[:1]}
    slopes = of("has_gradient")
    met = {fact for fact in slopes if plan._gradient(fact)}
    fixed |= {f for f in (head(fact.core.args[0]) for fact in of(*SHAPES)) if f is not None and f not in formulas}
    equations = []
    for fact in of("eq"):
        if (chance := plan._mass(fact)) is not None:
            imply(fact.source, [lt(0, chance), le(chance, 1)])
        elif not plan._equation(fact, fixed):
            equations.append(fact)
    for fact in of(*SHAPES):
        imply(fact.source, plan._shape(fact))
    for fact in of(*LAWS, *STRICTNESS, "are_independent"):
        if plan._structure(fact):
            met.add(fact)
            if fact.core.op == "has_law":
                facts += facts_in(fact.source, fact.bound, fact.guard, all_of(*conditions(fact.core.args[1])))
    for fact in of("call", "not"):
        if fact.bound[-1:] == (OMEGA,):
            plan._event(fact)
    for fact in of("or"):
        plan._choice(fact)
    for fact in of("le", "lt", "preceq", "prec"):
        if not plan._range(fact, fixed):
            plan.is_probed |= any(x.sort == REAL or isinstance(x.sort, Matrix) for x in fact.bound)
        plan._optimum(fact)
    for fact in equations:
        plan._moment(fact)
    plan.factorings = [fact.core.args for fact in of("independent")]
    ruled = list(plan.bases.values())
    plan.definitions = {fact: f for fact, f in plan.definitions.items() if ruled.count(f) == 1}
    for fact in facts:
        if fact not in met and fact not in plan.definitions and fact.core.op not in SHAPES:
            plan._check(fact)


def plan_for(claim: Claim) -> Plan:
    plan = _Planner()
    closed = (forall(OMEGA, h) if OMEGA in h.free else h for h in claim.hypotheses)
    facts = [fact for h, whole in zip(claim.hypotheses, closed, strict=True) for fact in facts_in(h, (), TRUE, whole)]
    try:
        _stages(plan, facts, claim.dimensions)
    except SortError:  # a construction does not fit these sorts, so every hypothesis is left to the search
        plan = _Planner()
        for fact in facts:
            plan._check(fact)
    return plan
