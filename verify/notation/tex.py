"""Plain text and sentences as LaTeX. Text stays text: nothing in it can become a command."""

from pylatexenc.latexencode import UnicodeToLatexEncoder

from verify.language.claims import Prose
from verify.notation.printer import fill, to_latex

_ENCODER = UnicodeToLatexEncoder(unknown_char_policy="unihex", unknown_char_warning=False)


def escape(text: str) -> str:
    return str(_ENCODER.unicode_to_latex(text)).replace("|", r"\textbar{}")


def prose_to_latex(prose: Prose) -> str:
    return fill(prose, escape, lambda term: f"${to_latex(term)}$")
