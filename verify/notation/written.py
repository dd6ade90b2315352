"""Reading a step of a document: the one reader, with the author's habits, and as many givens as can be read."""

from collections.abc import Sequence

from verify.language.errors import InputError, LimitError
from verify.notation.habits import Habits, Reading
from verify.notation.reader import LogBase, base_of, read_with_inference, whole_statement
from verify.notation.scope import Hints, Scope
from verify.notation.shapes.inference import shapes_of

_MOST_UNREAD = 12


def read_as_written(statement: str, given: Sequence[str], log_base: LogBase, habits: Habits) -> Reading:
    """Raises InputError if not even the outline of the statement can be read."""
    givens, unread = list(given), set[tuple[str, ...]]()
    while True:
        scopes: list[Scope] = []
        shapes = shapes_of(statement, tuple(givens), habits)
        givens = [text for text in givens if text not in shapes.overruled]
        try:
            hints = Hints(habits=habits, unread=frozenset(unread), shapes=shapes, results=dict(shapes.results))
            (claim,) = read_with_inference([statement], givens, base_of(log_base), [whole_statement], hints, scopes)
        except LimitError:
            raise
        except InputError as error:
            if error.part and error.part not in unread and len(unread) < _MOST_UNREAD and error.source == statement:
                unread.add(error.part)
            elif givens:
                givens.remove(error.source if error.source in givens else givens[0])
            else:
                raise
            continue
        scope = scopes[-1]
        unused = tuple(text for text in given if text not in givens)
        return Reading(claim, (*shapes.guesses, *scope.guesses), tuple(scope.functions), tuple(scope.unread), unused)
