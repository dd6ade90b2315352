"""What a letter usually stands for in this field. This decides when to infer a sort or to refuse, never a value."""

import re
from functools import lru_cache

from verify.notation.spellings import ACCENTS

RANDOM = frozenset("WXYZ")
EVENTS = "ABCES"
CONSTANT_CAPITALS = frozenset("CDKLMNRT")
CONSTANTS = frozenset("abckC")
MATRIX_CAPITALS = frozenset(("A", "B", r"\Sigma", r"\Lambda"))
VECTORS = frozenset((*"abuvwxyz", r"\beta", r"\theta", r"\mu"))
SPECTRA = (r"\lambda", r"\sigma")
NOISE = frozenset((r"\epsilon", r"\xi"))
COUNTS = frozenset("ijklmnrKMN")
INDICES = frozenset("ijklmnst")
SIZES = frozenset("ndpmkND")
ORDERS = frozenset((*"pqrskt", r"\alpha", r"\beta", r"\lambda", r"\rho"))  # of a norm or a Rényi divergence
GROWTH = frozenset(("O", "o", r"\mathcal{O}", r"\Omega", r"\Theta", r"\omega"))
# Before a bracket the first are always functions. The second are, unless they also stand alone as numbers.
FUNCTIONS = ("f", "g")
LIKELY_FUNCTIONS = frozenset((*"hFGHQ", r"\psi", r"\Psi", r"\phi", r"\Phi", r"\ell", r"\zeta", r"\Lambda", r"\sigma"))
LIKELY_FUNCTIONS |= {r"\gamma", r"\delta"}

_ACCENT = "|".join(map(re.escape, ACCENTS))
_LETTER = re.compile(rf"(?:(?:{_ACCENT})\{{)?(\\math\w+\{{\w+\}}|\\[a-zA-Z]+|.)\}}?")
_SCRIPT_LETTER = re.compile(r"\\[a-zA-Z]+|(?<![a-zA-Z])[a-zA-Z]{1,2}(?![a-zA-Z])")


@lru_cache(maxsize=1 << 12)
def stem_of(name: str) -> str:
    r"""The letter with its accent: \bar{x} of \bar{x}_{n}."""
    found = _LETTER.match(name)
    return found[0] if found else name


@lru_cache(maxsize=1 << 12)
def letter_of(name: str) -> str:
    r"""The letter alone: x of \bar{x}_{n}."""
    found = _LETTER.match(name)
    return found[1] if found else name


@lru_cache(maxsize=1 << 12)
def subscript_of(name: str) -> str:
    found = re.match(r"_\{(.*?)\}(?:\^\{.*\})?'*$", name.removeprefix(stem_of(name)))
    return found[1] if found else ""


@lru_cache(maxsize=1 << 12)
def without_subscript(name: str) -> str:
    """x^{(i)}, of x_{j}^{(i)}."""
    return stem_of(name) + name.removeprefix(stem_of(name)).removeprefix(f"_{{{subscript_of(name)}}}")


def script_letters(name: str) -> list[str]:
    """The letters in a name's scripts: i and t of x_{i}^{(t)}. Three or more in a row are a word, as in x_{min}."""
    runs = _SCRIPT_LETTER.findall(name.removeprefix(stem_of(name)))
    return [letter for run in runs for letter in ([run] if run.startswith("\\") else run)]


@lru_cache(maxsize=1 << 12)
def is_capital(name: str) -> bool:
    return letter_of(name).removeprefix("\\")[0].isupper()


def is_plain_variable(name: str) -> bool:
    """Whether this can name one random variable. X_{1:n}, X_{-i} and X_{(1)} are made of others."""
    return re.fullmatch(r"(?:\w+(?:[-+,]\w+)?)?", subscript_of(name)) is not None and "^{(" not in name


def looks_called(name: str) -> bool:
    """Whether a bracket after this name is likelier to hold arguments than a factor."""
    if any(letter.isupper() for letter in script_letters(name)) or name.endswith(("'", "^{*}")):
        return True
    return letter_of(name) in (*FUNCTIONS, *LIKELY_FUNCTIONS, *GROWTH)
