"""The LaTeX that other spellings stand for: Unicode's scripts and compatibility characters, and repeating decimals."""

import re
import unicodedata

from verify.notation.spellings import ACCENTS


def script_mark(character: str) -> str | None:
    kind = unicodedata.decomposition(character).partition(" ")[0]
    return {"<super>": "^", "<sub>": "_"}.get(kind)


def in_latex(character: str) -> str | None:
    """What a compatibility character stands for: 𝒳, ½, 𝐀, µ, x̄ or a wide space."""
    marks = {mark: accent for accent, mark in ACCENTS.items()}
    plain = unicodedata.normalize("NFKD", character)
    if unicodedata.category(character) in ("Zs", "Cf"):
        return " "
    if character in marks or plain[1:] in marks:
        return rf"{plain[:-1]}\combining{marks[plain[-1]][1:]} "
    if "SCRIPT CAPITAL" in unicodedata.name(character, ""):
        return rf"\mathcal{{{plain}}}"
    if "⁄" in plain:
        return r"\frac{" + plain.replace("⁄", "}{") + "}"
    return {"°": r"^\circ", "∛": r"\cbrt"}.get(character, plain if plain != character else None)


def as_a_fraction(text: str) -> str:
    r"""0.1\overline{6} is 0.1 + 6/90."""
    head, _, bar = text.partition("\\")
    period = re.sub(r"\D", "", bar)
    return rf"{{{head}0 + \frac{{{period}}}{{{'9' * len(period)}{'0' * len(head.partition('.')[2])}}}}}"
