"""A place in a list of tokens: looking ahead, reading names, and pointing at errors."""

import difflib
import re
from collections.abc import Iterator
from typing import NoReturn

from verify.language.errors import InputError
from verify.notation.letters import INDICES
from verify.notation.lexemes import CLOSERS as CLOSERS
from verify.notation.lexemes import OPENERS as OPENERS
from verify.notation.lexemes import end_of_group
from verify.notation.lexemes import nesting_change as nesting_change
from verify.notation.spellings import ACCENTS, LETTERS, SYNONYMS, WORDS
from verify.notation.tokens import Kind, Style, Token

COMMANDS = {*SYNONYMS.values(), *WORDS.values(), *OPENERS, *CLOSERS, *ACCENTS, r"\dd", r"\rnull", r"\over", r"\choose"}
COMMANDS |= {r"\at", r"\limsup", r"\liminf"}
_BEFORE_A_TOKEN = re.compile(
    r"(?:\\(?:math[a-z]+|text[a-z]*|boldsymbol|bm|pmb|vec|left|right|[bB]igg?[lr]?|[,;! ])\s*\{?\s*)+$"
)
_SIBLINGS = ("ijkl", "xyz", "XYZ")
_LONGEST_RUN = 30  # of names that dots stand for


def is_unknown_command(token: Token) -> bool:
    return token.kind is Kind.SIGN and token.text[1:].isalpha() and token.text[0] == "\\" and token.text not in COMMANDS


class Cursor:
    def __init__(self, tokens: list[Token], source: str) -> None:
        self.tokens, self.source = tokens, source
        self.index = 0
        self.digits_taken = 0  # of the current numeral, by the arguments of \frac12

    @property
    def token(self) -> Token:
        token = self.tokens[self.index]
        return token._replace(text=token.text[self.digits_taken :]) if self.digits_taken else token

    def peek(self, ahead: int = 1) -> Token:
        return self.tokens[min(self.index + ahead, len(self.tokens) - 1)]

    def at(self, *texts: str) -> bool:
        return self.tokens[self.index].text in texts

    def looking_at(self, *sequence: str) -> bool:
        if sequence and self.tokens[self.index].text != sequence[0]:
            return False
        return all(self.peek(i).text == text for i, text in enumerate(sequence))

    def advance(self) -> Token:
        token = self.token
        self.index, self.digits_taken = min(self.index + 1, len(self.tokens) - 1), 0
        return token

    def take(self, *texts: str) -> bool:
        return self.at(*texts) and self.advance() is not None

    def take_sequence(self, *sequence: str) -> bool:
        if found := self.looking_at(*sequence):
            self.index += len(sequence)
        return found

    def take_script(self, mark: str, *texts: str) -> bool:
        """Take ^x or ^{x}, for one of the given x."""
        if not self.at(mark):
            return False
        return any(self.take_sequence(mark, text) or self.take_sequence(mark, "{", text, "}") for text in texts)

    def expect(self, *texts: str) -> Token:
        if not self.at(*texts):
            self.unexpected(f'"{texts[0]}" is missing here. Check that the brackets balance.')
        return self.advance()

    def fail(self, cause: str, token: Token | None = None, *, advice: str = "") -> NoReturn:
        raise InputError(cause, self.source, (token or self.token).position, advice=advice)

    def unexpected(self, cause: str, place: Token | None = None) -> NoReturn:
        """Fail at a token that does not fit; if it is a command that means nothing anywhere, say that instead."""
        text = self.token.text
        if self.token.kind is Kind.SIGN and text[1:2].isalpha() and text.startswith("\\") and text not in COMMANDS:
            close = difflib.get_close_matches(text, sorted(COMMANDS), n=1, cutoff=0.75)
            advice = f"Did you mean {close[0]}?" if close else "Write it out, or define it with :=."
            self.fail(f"{text} is not a command that we know.", advice=advice)
        self.fail(cause, place)

    def level(self, start: int | None = None) -> Iterator[tuple[int, Token]]:
        """The tokens from here to the end of the enclosing bracket, passing over what is nested within."""
        depth = 0
        for i in range(self.index if start is None else start, len(self.tokens)):
            change = nesting_change(self.tokens[i])
            if depth + change < 0:
                return
            if depth == 0:
                yield i, self.tokens[i]
            depth += change

    def end_of_group(self, start: int) -> int:
        return end_of_group(self.tokens, start)

    def written(self, start: int, stop: int) -> str:
        """The source of these tokens. A letter's token starts within its font command, and a bracket after its size."""
        first, last = (self.tokens[min(i, len(self.tokens) - 1)].position for i in (start, stop))
        opening = _BEFORE_A_TOKEN.search(self.source, max(first - 40, 0), first)
        text = _BEFORE_A_TOKEN.sub("", self.source[opening.start() if opening else first : last]).strip()
        while text.endswith("}") and text.count("}") > text.count("{"):
            text = text[:-1].rstrip()
        return "{" * (text.count("}") - text.count("{")) + text + "}" * (text.count("{") - text.count("}"))

    def depth_at(self, index: int) -> int:
        return sum(map(nesting_change, self.tokens[:index]))

    def bracket_holds(self, *texts: str) -> bool:
        """Whether a bracket opens here, with one of these signs directly inside."""
        return self.at("(", "[", r"\{") and any(token.text in texts for _, token in self.level(self.index + 1))

    def raw_script(self) -> list[str]:
        """The tokens of a subscript or superscript, unread."""
        if not self.at("{", "("):
            if self.token.kind is Kind.END:
                self.fail("a subscript is missing here.")
            return [self.advance().text]
        start, depth = self.index, 0
        opener, closer = ("{", "}") if self.at("{") else ("(", ")")
        while (depth := depth + self.at(opener) - self.at(closer)) > 0:
            if self.advance().kind is Kind.END:
                self.fail(f"this bracket is never closed. Add {closer}.", self.tokens[start])
        self.advance()
        return [token.text for token in self.tokens[start + 1 : self.index - 1]]

    @property
    def at_name(self) -> bool:
        return self.token.kind is Kind.NAME or self.at(*ACCENTS) or self._at_braced_name()

    def _at_braced_name(self) -> bool:
        return self.at("{") and self.peek().kind is Kind.NAME and self.peek(2).text == "}"

    def stem(self) -> str:
        """A letter with its accents."""
        if self.at(*ACCENTS):
            accent = self.advance().text
            braced = self.take("{")
            if not self.at_name or self.at(*ACCENTS):
                self.fail(f"{accent} goes over one letter. Give this a name with a definition.")
            stem = f"{accent}{{{self.stem()}}}"
            if braced:
                stem += self.decorations()
                self.expect("}")
            return stem
        if self._at_braced_name():
            self.index += 3
            return self.tokens[self.index - 2].text
        if self.token.kind is not Kind.NAME:
            self.unexpected("a name is needed here.")
        return self.advance().text

    def decorations(self) -> str:
        """Primes, a subscript, a star and a bracketed superscript, in a fixed order."""
        primes = subscript = superscript = ""
        while True:
            if self.take("'") or self.take_script("^", "'"):
                primes += "'"
            elif not subscript and self.take("_"):
                self._check_no_run_of_indices()
                subscript = f"_{{{self._script_of_name()}}}"
            elif not superscript and not primes and self.take_script("^", "*"):
                superscript = "^{*}"
            elif not superscript and self.looking_at("^", "{", "(") and self._one_token_in_brackets():
                self.advance()
                superscript = f"^{{{self._script_of_name()}}}"
            else:
                return subscript + superscript + primes

    def _one_token_in_brackets(self) -> bool:
        """^{(t)}, or the ^{(t+1)} of the next iterate."""
        texts = [self.peek(i).text for i in range(4, 8)]
        shifted = self.peek(3).text in INDICES and texts[0] in ("+", "-") and texts[1:] == ["1", ")", "}"]
        return texts[:2] == [")", "}"] or shifted

    def _check_no_run_of_indices(self) -> None:
        """TeX reads A_ij as A_i j, and plain text as A_{ij}."""
        pair = {self.token.text, self.peek().text}
        if self.peek().style is Style.RUN_ON and self.peek(2).text != "_" and any(pair <= set(s) for s in _SIBLINGS):
            self.fail("it is not clear whether the second letter is in the subscript. Put the subscript in braces.")

    def _script_of_name(self) -> str:
        """In plain text x_(n+1) is x_{n+1}, but X_(1) is an order statistic."""
        kept = self.at("(") and self.peek(2).text == ")"
        script = join_tokens(self.raw_script())
        if not script:
            self.fail("this subscript is empty.", self.peek(-1))
        return f"({script})" if kept else script

    def name(self) -> str:
        return self.stem() + self.decorations()

    def names(self) -> list[str]:
        names = [self.name()]
        while self.take(","):
            names += self.names_after(names[-1])
        return names

    def names_after(self, previous: str, separator: str = ",") -> list[str]:
        r"""The next name; or, after X_1, all that `\dots, X_4` stands for."""
        dots = self.token
        if not self.take(r"\dots"):
            return [self.name()]
        self.take(separator)
        ends = re.fullmatch(r"(.+)_\{(\d{1,4})\} \1_\{(\d{1,4})\}", f"{previous} {self.name()}")
        if ends is None or not 0 < int(ends[3]) - int(ends[2]) <= _LONGEST_RUN:
            self.fail(rf"dots stand for up to {_LONGEST_RUN} numbered names, as in X_1, \dots, X_4. List them.", dots)
        return [f"{ends[1]}_{{{k + 1}}}" for k in range(int(ends[2]), int(ends[3]))]


def join_tokens(texts: list[str]) -> str:
    """The canonical text of a subscript. Only harmless tokens are kept as they are, since names go into TeX files."""

    def spelled(text: str) -> str:
        if text in LETTERS or text in (r"\infty", r"\mid", r"\max", r"\min", *ACCENTS):
            return text + " "
        if text.startswith(r"\mathrm{"):
            return text[8:-1]
        if text.startswith(r"\mathcal{") or text in ("{", "}", r"\{", r"\}", r"\|"):
            return text
        return "".join(c for c in text if c.isalnum() or c in "+-*,.()[]'|_^:;!=<>/") or "?"

    return "".join(map(spelled, texts)).strip()
