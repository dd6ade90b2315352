"""Telling a product of letters, such as `xy` or `npq`, from prose and from a misspelt name."""

import difflib
import re

from verify.notation.spellings import ACCENTS, FUNCTIONS, LETTERS, SYNONYMS, WORDS

_NAMES = sorted(word for word, command in WORDS.items() if command in FUNCTIONS or command in LETTERS)
_GLUED = sorted((name for name in _NAMES if len(name) > 2 or name in ("ln", "pi")), key=len, reverse=True)
_GLUED_NAME = re.compile("|".join(_GLUED) + "|.")
_COMMANDS = {command[1:] for command in (*SYNONYMS, *SYNONYMS.values(), *ACCENTS) if command.startswith("\\")}
# Words that the test of vowels lets through: they are short, in alphabetical order, or hold the name of a function.
_ENGLISH = re.compile(
    "yes|no|dne|the|are|was|has|but|its|our|use|see|get|let|now|any|via|per|too|qed|ans|why|how|you|one|two|bit|nat"
    "|odd|only|whp|iid|hint|know|first|most|almost|below|begin|best|since|using|minus|sine|cosine|second|limit",
    re.IGNORECASE,
)
_GLUED_FUNCTION = re.compile("(?P<before>[a-zA-Z]?)(?P<function>log|exp|sin|cos|ln)(?P<after>[a-zA-Z]?)")
_ABBREVIATION = re.compile(
    "R?M[SA]P?[A-Z]|[TREWB]SS|SS(?:Re[gs]|Tot|Err|[A-Z]{0,2})|S[ED]|MLE|MAP|[OGW]LS|[ABD]IC|ELBO|SNR|VIF|AUC|[TF][PN]R?"
    "|FDR|FWER|EPE|N?PV|NLL|GDP|CDF|PDF"
    "|[cp]df|pmf|[Ee]rr|[Oo]bj|[Rr]eg|OPT|opt|[Ll]oss|Cost|cost|ReLU|[Mm]se|obs|old|new|[Vv]ol|std"
)
_SPACE = r"(?:\s|~|\\[ ,;])+"
# Two letters are a word only by what follows them: `ax + by` and `at e^t` are products; `by AM` and `at x = 0` are not.
_PHRASE = re.compile(
    rf"(?:[Aa][nt]|[Bb][ey]|my){_SPACE}(?P<run>[A-Za-z]{{2,}}|[a-z](?=\s*=)|\d)"
    rf"|(?:[Aa]s|[Ii][st]|[Oo][fn]|[Ss]o|[Ww]e|to|up|us){_SPACE}(?P<any>[A-Za-z]+|\d)"
)


def parts_of(letters: str) -> list[str]:
    """The names and the single letters in a run: `2pir` holds pi and r."""
    return [letters] if letters in WORDS else _GLUED_NAME.findall(letters)


def typeset_parts(letters: str) -> list[str]:
    """In TeX source, `log` and `MSE` are words that lack their font, while `npq`, `pi` and `XAX` are products."""
    if len(letters) > 2 or letters in ("ln", "tr", "Tr", "Pr", "KL", "TV"):
        if letters in WORDS and WORDS[letters] not in LETTERS and letters not in ("lam", "eps", "dot"):
            return [letters]
        glued = _GLUED_FUNCTION.fullmatch(letters)
        if glued:
            return [*glued["before"], glued["function"], *glued["after"]]
    is_word = _ABBREVIATION.fullmatch(letters) or (_reads_as_a_word(letters, False) and "dx" not in letters)
    return [letters] if is_word else list(letters)


def objection(letters: str, source: str, start: int) -> str | None:
    """Why the run of letters at this place is not to be read as a product, with a way forward."""
    if letters in WORDS or len(letters) == 1:
        return None
    parts, unknown = parts_of(letters), f'"{letters}" is not a word that we know.'
    called = source.startswith("(", start + len(letters)) and len(parts[-1]) == 1
    spaced = "write a product with spaces between the letters."
    if not source.endswith("_{", 0, start):  # a subscript is only a label
        if _is_prose(letters, source, start):
            return f"{unknown} Leave prose out of the formula, or {spaced}"
        if meant := _meant(letters, parts, called):
            return f"{unknown} Did you mean {meant}?"
    loose = "".join(part for part in parts if len(part) == 1)
    return f"{unknown} Check its spelling, or {spaced}" if _reads_as_a_word(loose, called) else None


def _is_prose(letters: str, source: str, start: int) -> bool:
    if _ENGLISH.fullmatch(letters) and letters[1:].islower():
        return True
    phrase = _PHRASE.match(source, start)
    following = (phrase["run"] or phrase["any"]) if phrase else ""
    differential = following.startswith("d") and len(parts_of(following)) == 2
    return bool(following) and not differential and following not in WORDS and not _is_call(following)


def _is_call(letters: str) -> bool:
    """A function with its argument run on, as in `sinx`."""
    parts = parts_of(letters)
    return len(parts) == 2 and any(WORDS.get(part) in FUNCTIONS for part in parts)


def _meant(letters: str, parts: list[str], called: bool) -> str | None:
    """The command that lacks its backslash here, or the name that this narrowly misses."""
    if len(letters) < 3:
        return None
    if letters in _COMMANDS:
        return "\\" + letters
    if letters.lower() in _NAMES and (letters.istitle() or len(letters) > 3 or called):
        return letters.lower()
    if _is_call(letters) or not letters[1:].islower() or (not called and (len(letters) == 3 or _in_order(letters))):
        return None
    close = difflib.get_close_matches(letters, [name for name in _NAMES if len(name) > 3], cutoff=0.75)
    close += [name for name in _NAMES if called and sorted(name) == sorted(letters)]
    return close[0] if close and not set(close) & set(parts) else None


def _in_order(letters: str) -> bool:
    return letters == "".join(sorted(letters))


def _reads_as_a_word(letters: str, called: bool) -> bool:
    """Tell `entropy` from the products `abc`, `npq` and `XAXB`: it has a vowel and is not in alphabetical order."""
    has_vowel = re.search("[aeiou]", letters[1:]) is not None
    return len(letters) >= (3 if called else 4) and letters[1:].islower() and has_vowel and not _in_order(letters)
