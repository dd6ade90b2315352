"""`derive`: read an expression here, and work out and check its closed form in a worker."""

from collections.abc import Sequence
from dataclasses import replace

from verify.engine.checking import in_worker, validate
from verify.engine.derive import questions
from verify.engine.derive.questions import Question
from verify.engine.derive.results import Derived, Family
from verify.language.claims import Prose
from verify.notation import LogBase
from verify.runtime import workers
from verify.runtime.budget import DEFAULT_TIMEOUT

__all__ = ["Derived", "Family", "derive", "derive_family"]


def derive(
    expression: str,
    given: Sequence[str] | str = (),
    *,
    fisher: str | None = None,
    timeout: float = DEFAULT_TIMEOUT,
    seed: int = 0,
    log_base: LogBase = None,
) -> Derived:
    r"""Work out a closed form, with its steps, and check it.

    >>> derive(r"\int_0^1 x e^x dx").result
    '1'

    With `fisher`, the expression is a named law, and the result is its Fisher information in those parameters.
    The result is None if no closed form was found. Raises InputError if the input cannot be read.
    """
    validate(timeout, seed)
    if fisher is None:
        return _answer(questions.expression(expression, given, log_base), timeout, seed)
    return _answer(questions.fisher_information(expression, fisher, given), timeout, seed)


def derive_family(
    partition: str, parameters: str, given: Sequence[str] | str = (), *, timeout: float = DEFAULT_TIMEOUT, seed: int = 0
) -> Family:
    r"""Work out an exponential family from its partition function, a sum or integral in the natural parameters.

    >>> derive_family(r"\sum_{k=0}^\infty \frac{e^{\theta k}}{k!}", r"\theta").mean.result
    'e^{\\theta}'

    Each of the five quantities has the whole timeout.
    """
    validate(timeout, seed)
    question, theta = questions.log_partition(partition, parameters, given)
    first = _answer(question, timeout, seed)
    if first.value is None:
        return Family(first)
    rest = questions.of_family(first.claim, first.value, theta)
    answers = {name: _answer(each, timeout, seed) for name, each in rest.items()}
    # Nothing is surer than the log-partition function that it comes from.
    return Family(first, **{name: replace(each, rests_on=first) for name, each in answers.items()})


def _answer(question: Question, timeout: float, seed: int) -> Derived:
    try:
        derived: Derived = in_worker("derive.working.answer", question, timeout, seed, seconds=timeout)
    except workers.WorkerStopped as stopped:
        return stopped.checkpoint or Derived(question, reason=Prose(f"no closed form was found: {stopped}"))
    return derived
