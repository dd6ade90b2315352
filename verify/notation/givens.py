"""Givens: each is told apart as a declaration, a law, a definition or a hypothesis, and the declarations are read."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import pairwise

from verify.language.errors import InputError
from verify.language.sorts import (
    INTEGER,
    REAL,
    Function,
    Kind,
    Letter,
    Matrix,
    RandomVariable,
    Sort,
    Table,
    is_scalar,
)
from verify.language.terms import Symbol, Term
from verify.notation import build, definitions, letters
from verify.notation.named_laws import NamedLaws
from verify.notation.parser import RELATION_SIGNS, Parser
from verify.notation.samples import ADJECTIVES, DEPENDENCE, need_several
from verify.notation.spaces import Constraint, alphabet, space, symmetry
from verify.notation.subjects import KINDS
from verify.notation.tokens import Kind as TokenKind
from verify.notation.tokens import Style
from verify.notation.variables import dependence, read_group
from verify.operators import collections, logic, tables

_KINDS = {kind.value: kind for kind in Kind if kind is not Kind.LABELS}
_KINDS |= {
    "pmf": Kind.DISTRIBUTION,
    "probability distribution": Kind.DISTRIBUTION,
    "joint distribution": Kind.DISTRIBUTION,
}
_NUMBERS = {"real": REAL, "real number": REAL, "integer": INTEGER, "positive integer": INTEGER}
_SYMMETRIC = {"symmetric": (), "positive semidefinite": ("+",), "positive definite": ("+", "+")}
_WORDS = sorted(
    (*_KINDS, *_NUMBERS, *_SYMMETRIC, "random variable", "independent random variable", "independent"),
    key=len,
    reverse=True,
)
_IN_WORDS = re.compile(
    rf"(?P<names>[^:]+?)\s*(?::(?!=)|\s(?:is an?\s|is\s|are\s)?)\s*"
    rf"(?P<kind>{'|'.join(_WORDS)})(?:s| matrix)?"
    r"(?:\s+(?:on|from)\s+(?P<source>.+?))?(?:\s+to\s+(?P<target>.+?))?[\s.]*",
    re.IGNORECASE,
)
_BEFORE_WORDS = re.compile(r"\s*:(?!=)\s*|\s(?:is an?|is|are)\s|(?<=[\w})])\s(?=[A-Za-z][a-z.-]{2})")
_FINITE = re.compile(r"\bfinite (?=random variable)", re.I)
_DRAWN = r"(?:~|∼|\\sim\b)"
_NO_NAMES = re.compile(rf":|{_DRAWN}|{DEPENDENCE}|{ADJECTIVES}|\b(?:real|is|are)\b", re.I)
_DEPENDENCE_FIRST = re.compile(
    rf"(?P<names>[^:~∼]+?)(?: ?: ?| are | ){DEPENDENCE},? (?!random|real)(?:{_DRAWN} ?|with law )?(?P<rest>.+)", re.I
)
_DEPENDENCE_LAST = re.compile(rf"(?P<names>[^:]+?) ?{_DRAWN} ?(?P<rest>.+?),? {DEPENDENCE}", re.I)
_OTHER_KINDS = (
    "real random variable",
    "iid",
    "probability measure",
    "density",
    "sub-Gaussian(v)",
    "convex",
    "L-smooth",
)
_UNKNOWN_KIND = f"this is not a kind of object that we know. Some are: {', '.join(sorted((*_WORDS, *_OTHER_KINDS)))}."
_IN_OTHER_WORDS = re.compile(r"(?!\\forall|\\exists|forall|∀|∃)[\w\s,{}\\]+:\s*(?P<kind>[A-Za-z-]{4}.*)")
_ON_THE_LINE = r'On the real line write "f: \mathbb{R} \to \mathbb{R}", "p: density" or "P: probability measure".'
_LONGEST_DECLARATION = 1000
_TEXT = re.compile(r"\\text\w*\{([^{}]*)\}")
_PUNCTUATION = re.compile(r"(?P<opener>[(\[{⟨]|\\begin|\\langle)|(?P<closer>[)\]}⟩]|\\end|\\rangle)|\\?;")
_DASHED_CHAIN = re.compile(r"(?:[A-Z(][\w{}(),']*-+){2,}[A-Z(][\w{}(),']*")

# Each is tried on a given that is a formula, with a parser at its start, and says whether it took the given in.
SPECIAL_GIVENS: list[Callable[["Givens", Parser], bool]] = []


def trailing_quantifier(p: Parser) -> slice | None:
    """The tokens that part a statement from its range in `… for all x > 0`, and the like."""
    i = next((i for i, t in p.level() if i and t.text in (r"\forall", r"\if", r"\where")), None)
    if i is None or p.tokens[i - 1].text in (":", r"\implies", r"\iff", r"\land", r"\lor", r"\neg"):
        return None
    return slice(i - (p.tokens[i - 1].text == ","), i + 1 + (p.tokens[i + 1].text == r"\all"))


def _between_semicolons(text: str) -> list[str]:
    """The givens in one string. A semicolon in brackets, as in I(X; Y), parts none."""
    depth, cuts = 0, [-1]
    for sign in _PUNCTUATION.finditer(text):
        depth += bool(sign["opener"]) - bool(sign["closer"])
        if sign[0] == ";" and depth == 0:
            cuts.append(sign.start())
    return [text[start + 1 : stop].strip() for start, stop in pairwise([*cuts, len(text)])]


def _quantified_first(p: Parser, cut: slice) -> Parser:
    forall, colon = (p.tokens[cut.start]._replace(text=text) for text in (r"\forall", ":"))
    return Parser([forall, *p.tokens[cut.stop : -1], colon, *p.tokens[: cut.start], p.tokens[-1]], p.source, p.scope)


@dataclass
class Givens(NamedLaws):
    """Declarations are taken first, whatever their order, since they decide how everything else is read."""

    def read(self, texts: Sequence[str]) -> list[Term]:
        """Take in every given, and return the hypotheses."""
        self.scope.reading_givens = True
        self.text = "\n".join(texts)
        # Inferred random variables join the family of the declared ones.
        for name, sort in list(self.scope.sorts.items()):
            if isinstance(sort, RandomVariable):
                self.variables[name] = sort.alphabet
                del self.scope.sorts[name]
        formulas = [text for whole in texts for text in _between_semicolons(whole) if not self._take_in_words(text)]
        for text in formulas:
            self._take(self.parser(text))
        for declare in self.late:
            declare()
        if self.scope.hints.any_law:
            self.declare_any_laws()
            self.declare_families()
            laws = [fact for names, parser in self.laws for name in names for fact in self.has_law(name, parser)]
        else:
            self._declare_variables()
            for names, parser in self.laws:
                self._draw(names, parser)
            self._link_laws()
            laws = []
        hypotheses = [*(hypothesis for read in self.pending for hypothesis in read()), *laws]
        for name in () if self.scope.habits else self.scope.definitions:
            self.setting += definitions.described(self.scope, name)
        self.scope.reading_givens = False
        return hypotheses

    def take(self, text: str) -> None:
        """Take in one more given, while the declarations are read."""
        if not self._take_in_words(text):
            self._take(self.parser(text))

    def _take_in_words(self, text: str) -> bool:
        """Take in a declaration in words, and say whether this is one."""
        plain = " ".join(_TEXT.sub(r" \1 ", text).replace("$", "").split())
        plain, finite = _FINITE.subn("", plain)
        self.scope.hints.on_alphabets |= bool(finite)
        if len(plain) >= _LONGEST_DECLARATION:
            return False
        for cut in _BEFORE_WORDS.finditer(plain) if not plain.startswith((r"\forall", r"\exists")) else ():
            for pattern, declare in KINDS if not _NO_NAMES.search(plain, 0, cut.start()) else ():
                words = pattern.fullmatch(plain, cut.end())
                if words and declare(self, self.parser(plain[: cut.start()].replace(" and ", ",")), words):
                    return True
        if both := _DEPENDENCE_FIRST.fullmatch(plain) or _DEPENDENCE_LAST.fullmatch(plain):
            return self._take_in_both(both["names"], both["dependence"], both["rest"])
        if words := _IN_WORDS.fullmatch(plain):
            self._declare_in_words(words)
        elif other := _IN_OTHER_WORDS.fullmatch(plain):
            raise InputError(_UNKNOWN_KIND, plain, other.start("kind"))
        return words is not None

    def _take_in_both(self, names: str, dependence: str, rest: str) -> bool:
        """X₁, …, Xₙ: iid N(0, 1), and X₁, …, Xₙ: independent sub-Gaussian(σ²)."""
        is_taken = self._take_in_words(f"{names}: {dependence}")
        if any(pattern.fullmatch(rest) for pattern, _ in KINDS):
            return self._take_in_words(f"{names}: {rest}")
        self._take(self.parser(rf"{names} \sim {rest}"))
        return is_taken

    def _declare_in_words(self, words: re.Match[str]) -> None:
        p, kind = self.parser(words["names"].replace(" and ", ",")), words["kind"].lower()
        names = p.whole(p.names)
        source = self._alphabets(words["source"]) if words["source"] else None
        takes_target = kind == "function" or _KINDS.get(kind) in tables.CHANNELS
        takes_source = kind in _KINDS or ("random variable" in kind and len(source or ()) == 1)
        if (source and not takes_source) or (words["target"] and not takes_target):
            raise InputError(f'"{kind}" cannot be read with this alphabet or range.', words.string, words.end("kind"))
        if "independent" in kind:
            self.pending.append(lambda: self._independence(p, names))
        if "random variable" in kind:
            self.variables |= {name: source[0] if source else name for name in names}
            self.scope.hints.on_alphabets |= bool(source)
        elif kind in _SYMMETRIC:
            self.state_of_each(names, lambda matrix: self._symmetry(p, matrix, kind))
        elif kind in _NUMBERS:
            self.declare(p, names, _NUMBERS[kind])
            self.scope.constants.update(names, map(letters.without_subscript, filter(self.is_member, names)))
            if kind == "positive integer":
                self.state_of_each(names, lambda n: [logic.ge(n, 1)])
        elif kind == "function" and not source and not self.scope.hints.on_the_reals.isdisjoint(names):
            self.scope.need_any_law()
            self.declare(p, names, Function((REAL,), self._values(words["target"])))
        elif _KINDS.get(kind) in tables.CHANNELS:
            unstated = "X" if self.scope.hints.square_channels else "Y"
            target = self._alphabets(words["target"]) if words["target"] else (unstated,)
            self.declare(p, names, Table((source or ("X",)) + target, _KINDS[kind]))
        elif kind in _KINDS:
            self.declare(p, names, Table(source or ("X",), _KINDS[kind], self._values(words["target"])))

    def _symmetry(self, p: Parser, matrix: Term, kind: str) -> list[Term]:
        p.infer(matrix, Matrix("n", "n"))
        with p.placing(p.tokens[0]):
            return symmetry(_SYMMETRIC[kind], matrix)

    def _alphabets(self, text: str) -> tuple[str, ...]:
        p = self.parser(text)

        def read() -> tuple[str, ...]:
            found = [alphabet(p) or p.name()]
            while p.take(r"\times", "x", ",", "*"):
                found.append(alphabet(p) or p.name())
            if not {"R", "N"}.isdisjoint(found) and r"\mathcal" not in text:
                p.fail("alphabets are finite.", p.tokens[0], advice=_ON_THE_LINE)
            return tuple(found)

        return p.whole(read)

    def _values(self, text: str | None) -> Sort:
        if text is None:
            return REAL
        p = self.parser(text)
        found = p.whole(lambda: space(p))
        if found is None or not (found[0] == REAL or isinstance(found[0], Matrix)):
            p.fail(r"a function takes its values in \mathbb{R} or \mathbb{R}^d.", p.tokens[0])
        return found[0]

    def _take(self, p: Parser) -> None:
        if any(take(self, p.ahead(0)) for take in SPECIAL_GIVENS):
            return
        if self.scope.habits and definitions.lists_a_family(p):
            return
        if updates := definitions.of_the_next_value(p):
            for update in updates:
                self._take(update)
            return
        if p.token.text in self.scope.hints.defined and p.peek().text == "=":
            p = Parser([p.token, p.peek()._replace(text=":="), *p.tokens[2:]], p.source, self.scope)
        if (cut := trailing_quantifier(p)) is not None and p.tokens[cut.stop - 1].text in (r"\all", r"\forall"):
            p = _quantified_first(p, cut)
        signs = [(i, token.text) for i, token in p.level() if token.text in (":=", ":", ",", r"\land", *RELATION_SIGNS)]
        if _DASHED_CHAIN.fullmatch("".join(token.text for token in p.tokens)):
            p.fail(r"this is a difference, not a statement. Write a Markov chain as X \to Y \to Z.")
        if not signs:
            if p.token.kind is not TokenKind.END:
                self.pending.append(lambda: self._hypothesis(p))
            return
        i, sign = next((pair for pair in signs if pair[1] not in (",", r"\land")), signs[0])
        if any(text == ":=" for _, text in signs[:2]) or sign == ":=":
            if not self.scope.habits:
                definitions.define(p)
            elif equation := definitions.define_as_written(p):
                self.pending.append(lambda: self._hypothesis(equation))
        elif sign == ":" and not p.at(r"\forall", r"\exists"):
            self._declare_function(p, i)
        elif (split := self._separator(p, signs, i)) is not None:
            self._take(p.part(0, split))
            self._take(p.part(split + 1, len(p.tokens) - 1))
        elif not (sign in (r"\in", r"\sim") and self._declare_by_sign(p, i)):
            self.pending.append(lambda: self._hypothesis(p))

    def _declare_function(self, p: Parser, colon: int) -> None:
        r"""f: \mathbb{R}^d \to \mathbb{R}, with a product of spaces or alphabets for several arguments."""
        subjects, rest = p.part(0, colon), p.part(colon + 1, len(p.tokens) - 1)

        def sort() -> Sort:
            found = space(rest)
            if found is None or found[1] is not None:
                rest.fail(r"a function is read here between \mathbb{R}, \mathbb{R}^d and alphabets.")
            return found[0]

        if all(token.text != r"\to" for token in rest.tokens):
            p.fail(_UNKNOWN_KIND, p.tokens[colon + 1])
        arguments = [sort()]
        while rest.take(r"\times"):
            arguments.append(sort())
        rest.expect(r"\to")
        value, names = rest.whole(sort), subjects.whole(subjects.names)
        alphabets = tuple(argument.alphabet for argument in arguments if isinstance(argument, Letter))
        if len(alphabets) == len(arguments) and not isinstance(value, Letter):
            self.declare(p, names, Table(alphabets, value=value))
            return
        self.scope.need_any_law()
        if alphabets:
            self.scope.need_alphabets()
        self.declare(p, names, Function(tuple(arguments), value))

    @staticmethod
    def _separator(p: Parser, signs: list[tuple[int, str]], first: int) -> int | None:
        """The comma or `and` between two givens, if there is a declaration among them."""
        if not any(text in (r"\in", r"\sim") for _, text in signs) or p.at(r"\forall", r"\exists"):
            return None
        last = max(i for i, text in signs if text in RELATION_SIGNS)
        return next((i for i, text in signs if first < i < last and text in (",", r"\land")), None)

    def _declare_by_sign(self, p: Parser, sign: int) -> bool:
        subjects = p.part(0, sign)
        if self._declare_conditional_law(p, sign):
            return True
        if p.at("(") and p.tokens[sign].text == r"\in":
            return self._declare_coordinates(p, sign)
        try:
            names = subjects.whole(subjects.names)
        except InputError:
            return False
        rest = p.part(sign + 1, len(p.tokens) - 1)
        if p.tokens[sign].text == r"\sim":
            self.laws.append((names, rest))
            if p.tokens[sign].style is Style.INDEPENDENT:
                need_several(self, [[name] for name in names])
                if len(names) > 1 or self.scope.hints.any_law:
                    self.pending.append(lambda: self._independence(p, names))
            return True
        found = space(rest)
        if found is None:
            return False
        rest.whole(lambda: None)
        small = [name for name in names if not letters.is_capital(name)]
        if small and p.tokens[sign + 1].text == r"\mathbb{S}":
            p.fail(rf"{small[0]} may be on a sphere, which cannot be read yet. Write \|{small[0]}\| = 1.", p.tokens[0])
        sort, constraint = found
        self.declare(p, [name for name in names if not self.is_random(name) or not is_scalar(sort)], sort)
        self.state_of_each(names, lambda subject: self._in_space(subject, sort, constraint))
        return True

    def _in_space(self, subject: Term, sort: Sort, constraint: Constraint | None) -> list[Term]:
        """What `name ∈ space` says beyond a sort. Of a random variable, it gives the values."""
        value = build.operand(subject) if isinstance(subject.sort, RandomVariable) else subject
        facts = constraint(value) if constraint else []
        return [*facts, collections.member(value, collections.INTEGERS)] if value.sort == REAL != sort else facts

    def _declare_coordinates(self, p: Parser, sign: int) -> bool:
        r"""(x, y) \in \mathbb{R}^2 and (p, q) \in (0, 1)^2 say the same of each coordinate."""
        count = str(1 + sum(token.text == "," for _, token in p.level(1)))
        texts = [token.text for token in p.tokens[:-1]]
        power = next((len(end) for end in (["^", count], ["^", "{", count, "}"]) if texts[-len(end) :] == end), 0)
        if power and count != "1" and texts[sign - 1] == ")":
            tokens = [*p.tokens[1 : sign - 1], *p.tokens[sign : -1 - power], p.tokens[-1]]
            self._take(Parser(tokens, p.source, self.scope))
        return bool(power and count != "1" and texts[sign - 1] == ")")

    def _hypothesis(self, p: Parser) -> list[Term]:
        if any(token.text == r"\perp" for token in p.tokens) and p.at_name and not self.scope.hints.any_law:
            left = p.names()
            if len(left) == 1 and self._mentions_a_draw(p) and p.take(r"\perp"):
                p.take(r"\perp")
                return self._independence(p, [*left, p.whole(p.name)])
            if len(left) > 1:
                p.index = 0
                return [p.whole(lambda: dependence(p, read_group(p)))]
            p.index = 0
        if p.peek().text == "=" and p.at("e", r"\pi"):  # e = x - y names an error, and says nothing of Euler's number
            p.infer(Symbol(p.token.text), REAL)
        return logic.conjuncts(p.whole(lambda: build.with_both_signs(*p.both_signs(p.proposition))))
