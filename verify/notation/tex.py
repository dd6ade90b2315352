"""Plain text and sentences as LaTeX. Text stays text: nothing in it can become a command."""

import re
import unicodedata

from pylatexenc import latexencode

from verify.language.claims import Prose
from verify.notation.printer import fill, to_latex

_RAISED_OR_LOWERED = {"<super>": r"\textsuperscript{%s}", "<sub>": r"\textsubscript{%s}"}
# pylatexenc spells many more, but with commands that LaTeX and amssymb do not have.
_IN_THE_FONTS = re.compile(
    "(?![«»ÐÞðþĄąĐđĘęĮįŉŊŋŲų])[ -žΑ-ωϑϕϵ–—‘’“”…•′‖←→↔↑↓⇒⇐⇔↦∀∂∃∅∇∈∉∏∑−∓∗∘√∝∞∣∥∧∨∩∪∫∼≈≃≠≡≤≥≪≫≺≻⪯⪰⊂⊃⊆⊇⊕⊗⊤⊥⋅⋯⌈⌉⌊⌋⟨⟩ℓℝℕℤℚℂ]"
)


def _plainer(character: str) -> str:
    """A variant of a letter, such as ᵀ, 𝒩 or ą, is set as that letter. Any other character shows its code point."""
    kind = unicodedata.decomposition(character).partition(" ")[0]
    plain = "".join(c for c in unicodedata.normalize("NFKD", character) if not unicodedata.combining(c))
    if unicodedata.normalize("NFC", plain) == character or not (character.isalpha() or kind.startswith("<")):
        return f"[U+{ord(character):04X}]"
    return _RAISED_OR_LOWERED.get(kind, "%s") % escape(plain)


_SPELLINGS = {c: latex for c, latex in latexencode.get_builtin_uni2latex_dict().items() if _IN_THE_FONTS.match(chr(c))}
_ENCODER = latexencode.UnicodeToLatexEncoder(
    conversion_rules=[latexencode.UnicodeToLatexConversionRule(latexencode.RULE_DICT, _SPELLINGS)],
    unknown_char_policy=_plainer,
    unknown_char_warning=False,
)


def escape(text: str) -> str:
    return str(_ENCODER.unicode_to_latex(text.replace("\x7f", " "))).replace("|", r"\textbar{}")


def prose_to_latex(prose: Prose) -> str:
    return fill(prose, escape, lambda term: f"${to_latex(term)}$")
