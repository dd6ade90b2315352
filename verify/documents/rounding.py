"""What a decimal at the end of a calculation claims: that the value is within one unit of its last place."""

import re
from dataclasses import replace

from verify.documents.reading import Attempt

_DECIMAL = re.compile(
    r"""(?P<number>-?\s*\d*(?:\.(?P<places>\d+)|\d(?=\s*\\?%|\s*\\(?:times|cdot)\s*10\s*\^)))
        (?:\s*\\[lc]?dots|\s*\.\.\.)?
        (?P<scale>\s*\\?%|\s*\\(?:times|cdot)\s*10\s*\^\s*(?:\{\s*[-+]?\s*\d+\s*\}|\d))?
        (?:\s*\\[a-z]+\s*\{[^{}]*(?:bit|nat)[^{}]*\}|\s*bits?)?""",
    re.VERBOSE,
)


def to_last_place(attempt: Attempt) -> Attempt | None:
    """If a side is a decimal or a percentage, the claim that the other side rounds or is cut off to it."""
    for decimal, other in ((attempt.right, attempt.left), (attempt.left, attempt.right)):
        if match := _DECIMAL.fullmatch(decimal):
            scale = match["scale"] or ""
            gap = rf"\left| ({other}) - ({match['number']} {scale}) \right|"
            return replace(attempt, left=gap, sign="<", right=f"10^{{-{len(match['places'] or '')}}} \\cdot 1 {scale}")
    return None


def within(attempt: Attempt, percent: int) -> Attempt:
    """The claim that the sides differ by at most so much of the right one."""
    right = re.sub(r"\\[lc]?dots|\.\.\.", "", attempt.right) if _DECIMAL.fullmatch(attempt.right) else attempt.right
    gap = rf"\left| ({attempt.left}) - ({right}) \right|"
    return replace(attempt, left=gap, sign=r"\le", right=rf"\frac{{{percent}}}{{100}} \left| {right} \right|")


def has_decimals(text: str) -> bool:
    return bool(re.search(r"\d*\.\d|%", text))
