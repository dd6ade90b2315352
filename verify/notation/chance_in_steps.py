"""Whether a step speaks of chance. One that does not is plain algebra, whatever laws its letters have."""

import re
from collections.abc import Sequence

from verify.notation import letters
from verify.notation.surface import Node, Row, nodes, surface_of

_SIGNS = (
    r"\mathbb{E}",
    r"\mathbb{P}",
    r"\Var",
    r"\Cov",
    r"\KL",
    r"\sim",
    r"\perp",
    r"\deq",
    r"\confidence",
    r"\langle",
)
_CALLED = (*"EPHIDVpqfFhMQ", r"\mathbb{V}", r"\mathbb{H}", r"\pi")
_IN_WORDS = re.compile(r":\s*(?:(?:mutually|pairwise) )?(?:independent|i\.?i\.?d|(?:real )?random variable)")


def _is_of_chance(node: Node) -> bool:
    has_variables = any(letters.is_capital(x.name) for x in node.sub if x.name)
    is_called = node.call is not None and (node.text in _CALLED or node.text.startswith(r"\mathrm"))
    return node.text in (*_SIGNS, "E") or is_called or (has_variables and node.text in "pPqQf")


def _speaks_of_chance(row: Row) -> bool:
    return any(map(_is_of_chance, nodes(row)))


def bearing_on(statement: str, givens: Sequence[str]) -> list[str]:
    """The givens, but for laws and independences where neither the step nor another given has a use for them."""
    givens = [text for text in givens if not _is_an_idle_model(text, statement, givens)]
    others = [text for text in givens if not _is_a_law(text)]
    if len(others) == len(givens) or _speaks_of_chance(surface_of(statement)):
        return list(givens)
    used = {node.name for node in nodes(surface_of(statement))}
    rows = (row for row in map(surface_of, others) if any(x.name and x.name in used for x in row))
    return list(givens) if any(_is_a_moment(x) for row in rows for x in nodes(row)) else others


def _is_an_idle_model(text: str, statement: str, givens: Sequence[str]) -> bool:
    """Where nothing speaks of ε or of a mean, the y of y := Xβ + ε is data, and does not move with β."""
    row = surface_of(text)
    if len(row) < 5 or row[1].text != ":=" or row[-2].text != "+" or row[-1].text not in letters.NOISE:
        return False
    definitions = (given for given in givens if ":=" in given and given != text)
    said = [x for other in (statement, *definitions) for x in nodes(surface_of(other))]
    return not any(x.text in (row[-1].text, "E", *_SIGNS) for x in said)


def _is_a_moment(node: Node) -> bool:
    return node.text in (r"\mathbb{E}", r"\mathbb{P}", r"\Var", r"\Cov") or (
        node.text in "EP" and node.call is not None
    )


def _is_a_law(text: str) -> bool:
    """Small letters beside ⊥ may be orthogonal vectors."""
    row = surface_of(text)
    signs = (r"\sim", r"\perp") if any(x.name and not x.text.islower() for x in row) else (r"\sim",)
    return bool(_IN_WORDS.search(text)) or any(x.text in signs for x in row)
