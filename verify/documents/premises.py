"""Relations that by their form may lay something down, and so are not wrong if they do not follow."""

import re

from verify.documents.displays import Chain
from verify.notation.mentions import is_operator, key_of, labelled, symbol_list
from verify.notation.surface import SEPARATORS, Node, names, split, surface_of

NULL_HYPOTHESIS = re.compile(r"(?:\\[a-z]+\s*)?\{?H\}?\s*_\s*(?:\w|\{[^:]*\})\s*\}?\s*(?::|\\colon)")
DEDUCES = re.compile(r"hence|thus|therefore|\bso\b|follows|rule|we (?:get|obtain|find)|gives|yields|implies", re.I)
_IN_WORDS = re.compile(r"(?:\\(?:text\w*|mbox)\s*\{[^{}\d]{5,}\}|\\times|\\cdot|\\frac|[-+/{}\s])+")
_DERIVATIVE = re.compile(r"\\frac\s*\{\s*(?:\\partial|d\b|\\mathrm\{d)|\\nabla")
_CUSTOMARY = re.compile(r"\\(?:mu|sigma|pi)|[a-z]$")  # as a result, these are seldom new names
_LOG = r"\\l(?:og|n)"
_FACTORS = re.compile(rf"(?!.*(?:frac|/|int|exp|sum(?!.*{_LOG})))(?:\\prod|\\sum|{_LOG}|[pPq]).*[pPq|].*")
_DENSITIES = (*"pPq", r"\pi", r"\mathbb{P}")


def is_stationary(chain: Chain, index: int) -> bool:
    """A derivative is set to zero."""
    return chain.sides[index + 1 :] == ["0"] and bool(_DERIVATIVE.match(chain.sides[0]))


def gives_a_name(chain: Chain, index: int, strays: set[str]) -> bool:
    """One side is in words, or the last is a letter that has not been met."""
    last = symbol_list(chain.sides[-1]) if index + 2 == len(chain.sides) else ()
    is_new = len(last) == 1 and not last[0].call and last[0].text in strays and not _CUSTOMARY.match(last[0].text)
    return is_new or any(map(_IN_WORDS.fullmatch, chain.sides[index : index + 2]))


def described_function(left: str) -> str | None:
    """The name of a function that stands alone, with letters as its arguments: v(x) or L(W, Yⁱ)."""
    head, *rest = surface_of(left) or [None]
    if head is None or rest or not head.call or head.call.sup or is_operator(head) or head.text in (*_DENSITIES, *"fF"):
        return None
    return labelled(head) if all(len(x) == 1 and x[0].name for x in split(head.argument, SEPARATORS)) else None


def is_a_model(left: str, sign: str, right: str) -> bool:
    """A joint law is a product, or a probability is given by weights."""
    row = [node for node in surface_of(left) if not re.fullmatch(_LOG, node.text)]
    if len(row) != 1 + (bool(row) and not row[0].name) or row[0].text not in _DENSITIES:
        return False
    if not any(_is_a_density(x) for x in names(surface_of(right))) and r"\mathbb{P}" not in right:
        return sign == r"\propto" or bool(
            re.search(r"\\exp|e\^|\\sigma\s*(?:\\left)?\(|softmax|\{N\}", right)
            or (symbol_list(right) and row[0].text in "pq")
        )
    return sign == "=" and bool(_FACTORS.fullmatch(key_of(right)))


def _is_a_density(name: Node) -> bool:
    return name.text in _DENSITIES and name.call is not None
