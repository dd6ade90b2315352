"""Plain text and sentences as LaTeX. Text stays text: nothing in it can become a command."""

import re
import unicodedata

from pylatexenc import latexencode

from verify.language.claims import Prose
from verify.notation.printer import fill, to_latex

_RAISED_OR_LOWERED = {"<super>": r"\textsuperscript{%s}", "<sub>": r"\textsubscript{%s}"}
# LaTeX's default fonts have no phonetic, Cyrillic or script letters, and lack a few Latin ones.
_NOT_IN_THE_FONTS = re.compile("[«»ÐÞðþĄąĐđĘęĮįŉŊŋŲų\u0180-\u02db\u0390\u03d2\u0400-\u04ff\U0001d400-\U0001d7ff]")


def _plainer(character: str) -> str:
    """A variant of a letter, such as ᵀ, 𝒩 or ą, is set as that letter. Any other character shows its code point."""
    plain = unicodedata.normalize("NFKD", character)[0]
    form = _RAISED_OR_LOWERED.get(unicodedata.decomposition(character).partition(" ")[0], "%s")
    return f"[U+{ord(character):04X}]" if plain == character else form % escape(plain)


_SPELLINGS = {
    code: latex
    for code, latex in latexencode.get_builtin_uni2latex_dict().items()
    if not _NOT_IN_THE_FONTS.match(chr(code)) and "mathscr" not in latex
}
_ENCODER = latexencode.UnicodeToLatexEncoder(
    conversion_rules=[latexencode.UnicodeToLatexConversionRule(latexencode.RULE_DICT, _SPELLINGS)],
    unknown_char_policy=_plainer,
    unknown_char_warning=False,
)


def escape(text: str) -> str:
    return str(_ENCODER.unicode_to_latex(text.replace("\x7f", " "))).replace("|", r"\textbar{}")


def prose_to_latex(prose: Prose) -> str:
    return fill(prose, escape, lambda term: f"${to_latex(term)}$")
