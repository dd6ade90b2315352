"""A binder must reach what it is meant to: no derivative of a constant by mistake, and no family read as one member."""

from verify.language.sorts import INTEGER, Matrix, sizes_in
from verify.language.terms import OPERATORS, Symbol, Term
from verify.notation import letters
from verify.notation.joint_laws import is_log_density
from verify.notation.printer import to_text
from verify.notation.whole import Whole, name_of, named_parts

DERIVATIVES = ("derivative", "gradient", "hessian")
_WORDS = {"sup": "extremum", "inf": "extremum", "limit": "limit", "integral": "integral", "sum_over": "sum"}
_WORDS |= dict.fromkeys(DERIVATIVES, "derivative")
# Written without its argument, each of these is likelier a function than a constant.
_UNKNOWN_FUNCTIONS = frozenset(("f", "g", "h", "p", "q", "u", "v", "y", "F", "G", r"\phi", r"\psi"))
_COORDINATES = frozenset("txyz")


def check_binders(whole: Whole) -> None:
    for binder, x in whole.binders():
        body = binder.args[OPERATORS[binder.op].scope[-1]]
        _check_no_hidden_index(whole, binder, x, body)
        _check_no_size_is_bound(whole, x, body)
        if binder.op in _WORDS:
            _check_varies(whole, binder, x, body)
        if binder.op in ("sup", "inf", "forall", "exists") and x.name in whole.scope.usage.unranged:
            _check_no_given_is_a_range(whole, x)
        if binder.op in (*DERIVATIVES, "integral", "limit", "sup", "inf", "sum"):
            _check_no_given_ties(whole, binder, x, body)


def _check_no_hidden_index(whole: Whole, binder: Term, x: Symbol, body: Term) -> None:
    """X_i under a sum over i, and P_θ under a derivative in θ, are one object each. So is v, to a bound v_1."""
    for part in named_parts(body):
        name = name_of(part)
        is_bound = part.op != "draw" and part not in binder.free
        if x.name in letters.script_letters(name) and not is_bound:
            if x.sort == INTEGER and letters.subscript_of(name) == x.name:
                whole.scope.need_family(letters.without_subscript(name))
            advice = r"Define it as a function with :=, or declare a family, as in X_1, \dots, X_n."
            whole.refuse(name, f"{name} depends on {x.name} in a way that is not known. {advice}")
        is_entry = name != x.name and name == letters.without_subscript(x.name) and not whole.scope.knows(x.name)
        if is_entry and isinstance(part.sort, Matrix) and not isinstance(x.sort, Matrix):
            whole.refuse(name, f"{x.name} is an entry of {name}, and only a derivative can be taken in an entry.")


def _check_no_size_is_bound(whole: Whole, x: Symbol, body: Term) -> None:
    """A limit in n of a formula in v ∈ ℝⁿ is about a family of vectors."""
    for sized in sorted((y for y in body.free if x.name in sizes_in(y.sort)), key=repr):
        problem = f"{x.name} is the size of {sized.name}, which cannot vary with it."
        whole.refuse(x.name, problem, advice="Use another letter for the index.")


def _check_varies(whole: Whole, binder: Term, x: Symbol, body: Term) -> None:
    undeclared = [y for y in whole.undeclared(body) if y in binder.free and y != x]
    functions = [y for y in undeclared if letters.letter_of(y.name) in _UNKNOWN_FUNCTIONS]
    if binder.args[0].free & body.free:
        suspects = [y for y in functions if y.name == "f"]
        if binder.op in DERIVATIVES:  # as in (x y)' = y + x y'
            suspects += [y for y in undeclared if Symbol(y.name + "'") in whole.free]
    elif binder.op in ("sup", "inf"):
        advice = "Define what depends on it with :=, or leave it out."
        whole.refuse(x.name, f"{x.name} does not occur in what this extremum is taken of.", advice=advice)
    elif binder.op in ("sum_over", "integral"):
        suspects = functions
    elif binder.op in DERIVATIVES and any(is_log_density(y.name) for y in body.free):
        advice = f"Write it as a parameter, as in p(y; {x})."
        whole.refuse(x.name, f"the density in this derivative may depend on {x}.", advice=advice)
    elif binder.op in DERIVATIVES and body.op == "defined":  # constant because its definition says so
        suspects = []
    else:
        is_partial = binder.op in DERIVATIVES and x.name not in whole.scope.usage.total
        fixed = letters.CONSTANTS | _COORDINATES if is_partial else letters.CONSTANTS
        suspects = [y for y in undeclared if y.name not in fixed]
    if suspects:
        name = suspects[0].name
        _define_by_its_given(whole, binder, x, suspects[0])
        advice = f'Write its argument or define it with :=; or add "{name}: real" to given if it is constant.'
        whole.refuse(name, f"{name} is read as constant in this {_WORDS[binder.op]}, but may depend on {x}. {advice}")


def _define_by_its_given(whole: Whole, binder: Term, x: Symbol, y: Symbol) -> None:
    """Under d/dx, the one given about y, if it is y = x², says what y is."""
    about = [given for given in whole.hypotheses if y in given.free]
    if binder.op not in DERIVATIVES or x.name not in whole.scope.usage.total or len(about) != 1:
        return
    if about[0].op == "eq" and about[0].args[0] == y and about[0].args[1].free & {x, y} == {x}:
        whole.scope.need_definition(y.name)


def _is_also_free(whole: Whole, x: Symbol) -> bool:
    return any(y.name == x.name for y in whole.free_in_terms)


def _check_no_given_is_a_range(whole: Whole, x: Symbol) -> None:
    """The given x > 0 says nothing to inf_x, unless it is meant as the range."""
    if _is_also_free(whole, x) or x.name in whole.scope.inferred:
        return
    for hypothesis in whole.hypotheses:
        if any(y.name == x.name for y in hypothesis.free):
            advice = rf"Put it in the range, as in \inf_{{{x.name} : …}}, or use another letter."
            whole.refuse(x.name, f"the given {to_text(hypothesis)} does not reach {x.name} where it is bound. {advice}")


def _check_no_given_ties(whole: Whole, binder: Term, x: Symbol, body: Term) -> None:
    """The given y = x² is about one value of x. It does not make y vary with a bound x."""
    if binder.op in DERIVATIVES:
        may_vary = x.name in whole.scope.usage.total or not binder.args[0].free & body.free
    else:
        may_vary = not _is_also_free(whole, x)
    for y in sorted(_tied_to(whole, x) & body.free & binder.free, key=repr) if may_vary else ():
        _define_by_its_given(whole, binder, x, y)
        advice = rf"Define {y.name} with :=; or, if it is held fixed, use \partial or another letter for {x.name}."
        whole.refuse(y.name, f"a given ties {y.name} to {x.name}, but it does not vary with it here.", advice=advice)


def _tied_to(whole: Whole, x: Symbol) -> set[Symbol]:
    """The letters that equations among the givens may make functions of x. But x = a only says where x is."""
    equations = [h for h in whole.hypotheses if h.op == "eq"]
    own = {y for y in whole.free if y.name == x.name and not (y.sort == INTEGER and y.name in whole.scope.inferred)}
    tied = set(own)
    for _ in equations:
        for equation in equations:
            left, right = equation.args
            if isinstance(left, Symbol):
                tied |= {left} if right.free & tied else set()
            elif equation.free & tied:
                tied |= equation.free
    return tied - own
