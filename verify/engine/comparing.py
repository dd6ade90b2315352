"""`compare`. The reader is loaded on first use, while a worker starts, since the two take about as long."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from verify.runtime import workers
from verify.runtime.budget import DEFAULT_TIMEOUT

if TYPE_CHECKING:
    from verify.engine.verdict import Verdict
    from verify.notation import LogBase


def compare(
    answer: str,
    reference: str,
    given: Sequence[str] | str = (),
    *,
    timeout: float = DEFAULT_TIMEOUT,
    seed: int = 0,
    log_base: "LogBase" = None,
    rounding: bool = True,
) -> "Verdict":
    r"""`proved` or `tested` means equal; `refuted` means different, with a counterexample and perhaps a diagnosis.

    >>> compare(r"2 \log x", r"\log x^2").status
    <Status.REFUTED: 'refuted'>

    With `rounding`, a lone decimal of three or more significant digits is equal if it is the correctly rounded value.
    """
    workers.prepare("verify.engine.agreement")
    from verify.engine.pairs import compare_texts

    return compare_texts(answer, reference, given, timeout, seed, log_base, rounding)
