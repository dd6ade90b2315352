"""How the kernel says no."""


class Rejected(Exception):
    """A rule does not apply to this goal with this data."""


def require(condition: bool, reason: str) -> None:
    if condition is not True:
        raise Rejected(reason)
