"""Replacing a part of the statement that is left to show, wherever it stands."""

from collections.abc import Callable, Iterator

from verify.kernel import rewriting
from verify.language.terms import OPERATORS, Term, canonical, rebuild
from verify.provers.general.arguments import Argument
from verify.provers.general.methods import Method, routine
from verify.provers.sketches import Sketch


def rewrite(argument: Argument, old: Term, new: Term, by: Method | Sketch = routine) -> None:
    """Put one number or matrix for another, even under binders of their symbols. `by` shows old = new at each place."""
    wanted = canonical(old)
    rewrite_each(argument, lambda part: new if part.op == old.op and canonical(part) == wanted else None, by)


def rewrite_each(
    argument: Argument, change: Callable[[Term], Term | None], by: Method | Sketch = routine, part: int = 0
) -> None:
    """As `rewrite`, at each of the outermost places at which `change` gives a term. Later parts are hypotheses."""
    for path, new in list(_places(argument.goal.parts[part], change, ())):
        goal = argument.goal
        # The kernel gives new names to the symbols that are bound on the way.
        named, _ = rewriting.locate(_with(goal.parts[part], path, new), path, goal.hypotheses, *goal.symbols)
        argument.step(rewriting.rewrite, part, path, named, by=by)


def _places(
    term: Term, change: Callable[[Term], Term | None], path: rewriting.Path
) -> Iterator[tuple[rewriting.Path, Term]]:
    if (new := change(term)) is not None:
        if new != term:
            yield path, new
    elif term.args and term.op != "label":
        first = 1 if OPERATORS[term.op].scope else 0
        for place in range(first, 1 if term.op == "defined" else len(term.args)):
            yield from _places(term.args[place], change, (*path, place))


def _with(term: Term, path: rewriting.Path, new: Term) -> Term:
    if not path:
        return new
    return rebuild(term, (_with(arg, path[1:], new) if i == path[0] else arg for i, arg in enumerate(term.args)))
