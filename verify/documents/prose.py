"""Reading a sentence for what it assumes: "let", "if", "for all", "where", and the descriptions of its symbols."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from enum import Enum, auto

from verify.documents.assertions import facts_of, is_range, subjects_of, value_of
from verify.documents.displays import Chain, chains
from verify.documents.facts import ALL_RANDOM, Fact, Reach, Role
from verify.documents.located import Located, Place
from verify.documents.outline import SLOT, Formula, Sentence
from verify.documents.relations import Kind
from verify.documents.tidying import tidy
from verify.documents.vocabulary import Description, restricts
from verify.notation.mentions import stems_in, symbol_list
from verify.notation.surface import Node


class Mood(Enum):
    """How the words before a formula present it."""

    LET = auto()
    DEFINE = auto()
    CHOOSE = auto()
    SUPPOSE = auto()
    FOR = auto()
    IF = auto()
    SOME = auto()
    WANT = auto()
    CLAIM = auto()
    DISOWN = auto()
    # The case of equality, which is no hypothesis of the inequality.
    ASIDE = auto()


_CUES = {
    Mood.ASIDE: r"equality|attained|achieved|tight|sharp|unless|except",
    Mood.WANT: r"if and only if|iff|only if|subject to|suffices|enough|solv(?:e|es|ing)|requires?|needs?(?! the)"
    r"|equivalent to",
    Mood.SOME: r"for some|for a (?:suitable|certain)|there (?:exists?|is|are)",
    Mood.DEFINE: r"defin(?:e|es|ed|ing)|denot(?:e|ed|ing)|writ(?:e|ing)|where|here|introduce",
    Mood.CHOOSE: r"cho(?:ose|osing|ice)|pick(?:ing)?|tak(?:e|ing)|set(?:ting)?(?= ⟦)|put(?:ting)?|substitut\w+"
    r"|plug\w*|letting|at(?= ⟦)",
    Mood.LET: r"let(?! us|'s)|fix|consider",
    Mood.SUPPOSE: r"suppos(?:e|ing)|assum(?:e|es|ing|ption)",
    Mood.IF: r"if|when|whenever|provided|as long as|in (?:the )?case",
    Mood.FOR: r"for|^given",
    Mood.CLAIM: r"then|hence|thus|therefore|so(?! that)|we (?:have|get|obtain|find|see|know)|gives?|yields?|implies"
    r"|show|prove|follows that|holds|note|recall|since|because|by(?! ⟦)|using",
}
_CUE = re.compile("|".join(rf"\b(?P<{mood.name}>{words})\b" for mood, words in _CUES.items()))
_REACH = {
    **dict.fromkeys([Mood.LET, Mood.DEFINE, Mood.SUPPOSE], Reach.BLOCK),
    **dict.fromkeys([Mood.CHOOSE, Mood.FOR], Reach.PARAGRAPH),
    Mood.IF: Reach.SENTENCE,
}
_LEADS_TO_HYPOTHESIS = re.compile(
    rf"(?:{_CUE.pattern}|\b(?:and|with|such that|s\.t\.|satisf\w+|that|all|any|every|each|also|further))\W*$"
)
_LEADS_TO_CONDITION = re.compile(
    r"\b(?:(?P<assumed>if(?! and)|when|whenever|provided|as long as|suppos\w+|assum\w+)(?: \w+){0,2}"
    r"|(?P<restricted>such that|s\.t\.)|iff|subject to"
    r"|(?:suffices|enough|require[sd]?|needs?(?! the| to show| to prove)|ensures?|choose|pick)(?: \w+){0,3}"
    r"|(?:to )?(?:zero|⟦\d+⟧ ?= ?0)"
    r"|(?:solv\w+|solutions?|roots?|conditions?|constraints?|hypothes[ie]s|equilibrium|market clearing"
    r"|(?<!this )(?<!of the )(?<!for the )model)(?: \w+){0,3})[\s:]*$"
)
_INTRODUCES = re.compile(
    r"\b(?:defin\w+|denot\w+)\b[^,]*$|\b(?:let|set|put|take|choose|where|and|as|by|consider)[\s:]*$"
)
_EXPLAINS = re.compile(r"\W*(?:with|where) the(?: (?!we|fact|last|first|second|follows)[a-z-]+){1,6}\W*")
_PREDICATES = re.compile(r"\b(?:is|are|equals|becomes)(?: given by)?[\s:]*$")
_ZERO_SETTING = re.compile(r"\b(?:set\w*|equat\w+)\b.*\bto (?:zero|0|⟦)|first.order condition|stationary point")
_VERB = re.compile(
    r"\s*,?\s*(?:(?:to|each|both|all|also|which) )?(?:be|is|are|being|denotes?|forms?|follows?|(?=ha(?:s|ve) )"
    r"|represents?|(?=an? |the (?:mean|variance|standard|cov|corr)|independent|i\.?i\.?d|with (?:mean|variance)))\b"
)
_DASH = re.compile(r"\\text\s*\{\s*-+\s*\}|(?:-|\\!)+(?![^{]*\})")
_OTHER_VERB = re.compile(
    r"\s*(?:both |only |always )?(?=(?:takes?|commutes?|satisf\w+|lies?|depends?|sums?|equals?|ranges?|vanish\w*"
    r"|stands? for|counts?|m(?:in|ax)imi[sz]es?|solves?|agrees?|determines?|contains?|obeys?)\b)"
)
_DESCRIPTION_ENDS = re.compile(
    r"[;:]|,(?! *(?:independent|positive|symmetric|identically|with|real|and (?:variance|standard|sd)))"
    r"|\b(?:let|then|such that|where|if|so|(?<!stands )for|satisfying|we|whose|which|that(?! order)|since|because)\b"
    r"|\band ⟦\d+⟧ (?:be|is|are|an?|the)\b|\bwith an? [a-z -]*⟦"
)
_DESCRIPTION_STARTS = re.compile(
    r".*(?:[,;:(⟧]|\b(?:an?|any|all|every|each|the|of|and|to|on|in|is|are|that|its|with|let|if|for"
    r"|consider|given|fix))(?= |$)",
    re.DOTALL,
)
_DEPENDENCE = re.compile(
    r"independen|i\.?i\.?d|markov(?:ian|ity| chain| prop| proc| cond| rel)|memoryless"
    r"|identically|uncorrelated|determin(?=istic|ed by)"
    r"|function of|uniform|symmetr(?:y|ic c)|stationar|sufficient stat|exchangeable|fano|data.processing"
    r"|disjoint|exclusive|partition(?!ed| of (?:the )?(?:var|sum))|noiseless|unbiased"
    r"|mean.zero|zero.mean|cent(?:e?red)|indicator"
    r"|orthogonal|orthonormal|idempotent|commut|sums? (?:up )?to (?:one|1)|kraft|prefix|conditioning on"
    r"|jensen|convex|concav|one.hot"
)

_WITH_PROBABILITY = re.compile(r"(?:with probability|w\.p\.?)(?: of)?(?: at least| greater than| exceeding)? ⟦(\d+)⟧")
_SHAPE = re.compile(r"\w+ ?\\times ?\w+")
_ARRAY = re.compile(r"(?: (?!an?\b|and|of|with)[a-z-]+){1,3} ⟦")
_COUNT = re.compile(r"(?:[^,(]+,)+\s*(?:\\[lc]?dots|\.\.\.)")
_OF_MATRICES = re.compile(
    r"\bfor (?:(?:any|all|two|real|square) )*(?P<kind>(?:[a-z-]+ ){0,3})matrices\b(?! ⟦\d+⟧,? (?:and )?⟦)"
)
_OTHER_ARITHMETIC = re.compile(r"\bmodulo\b|\bmod\b|\bxor\b|binary (?:field|addition|expansion)|finite field|\bparity")


@dataclass(frozen=True)
class Framing:
    """How a sentence presents one of its displays."""

    mood: Mood
    is_condition: bool
    # Whether the word that set the mood is about the display: "define [display]", not "taking logs, [display]".
    adjacent: bool = False
    # The 1 - δ of "with probability at least 1 - δ".
    chance: str = ""


@dataclass(frozen=True)
class Understanding:
    facts: list[Fact]
    displays: dict[int, Framing]


def understand(sentence: Sentence, place: Place, last_words: str = "") -> Understanding:
    """A display that opens its sentence is presented by the `last_words` before it."""
    reader = _SentenceReader(sentence, place, last_words.lower() * sentence.words.lstrip().startswith("⟦"))
    return Understanding(list(reader.facts()), reader.framings)


class _SentenceReader:
    def __init__(self, sentence: Sentence, place: Place, lead: str) -> None:
        self.lead = lead
        self.words = sentence.words.lower()
        self.place = place
        self.formulas = sentence.formulas
        self.slots = list(SLOT.finditer(self.words))
        self.texts = [" ".join(tidy(f.text).text.split()).rstrip(".,;") for f in self.formulas]
        self.chains = [[] if formula.displayed else chains(self._with_arrows(formula)) for formula in self.formulas]
        self.framings: dict[int, Framing] = {}

    def _with_arrows(self, formula: Formula) -> Located:
        """In a sentence about a Markov chain, X - Y - Z is one."""
        dashed = "markov" in self.words and len(parts := _DASH.split(formula.text.text)) > 2
        return formula.text.sub(_DASH, r" \to ") if dashed and all(map(symbol_list, parts)) else formula.text

    def facts(self) -> Iterator[Fact]:
        mood = Mood.CLAIM
        group: list[int] = []
        for index in range(len(self.slots)):
            before = self._before(index)
            mood = _mood_after(before, mood)
            if self.formulas[index].displayed:
                self.framings[index] = replace(self._framing(index, mood), chance=self._chance())
                mood = mood if self.framings[index].is_condition or mood is Mood.DEFINE else Mood.CLAIM
                continue
            group.append(index)
            if not self._group_continues(index):
                yield from self._with_reach(self._group_facts(group, mood), mood)
                group = []
        for word in dict.fromkeys(_DEPENDENCE.findall(re.split(_CUES[Mood.ASIDE], self.words)[0])):
            yield Fact(Role.TIE, word, (), frozenset([ALL_RANDOM]), self.place, self._dependence_reach())

        if matrices := _OF_MATRICES.search(self.words):
            shown = (text for text, formula in zip(self.texts, self.formulas, strict=True) if formula.displayed)
            for name in sorted(stems_in(" ".join(shown)) & set("ABCM")):
                yield Fact(Role.SORT, "matrix", (name,), frozenset([name]), self.place, Reach.SENTENCE)
                if kind := matrices["kind"].strip():
                    yield Fact(Role.TIE, kind, (name,), frozenset([name]), self.place, Reach.SENTENCE, restricts=True)
        if arithmetic := _OTHER_ARITHMETIC.search(self.words):
            yield Fact(Role.TIE, arithmetic[0], (), frozenset([ALL_RANDOM]), self.place, restricts=True)

    def _chance(self) -> str:
        found = _WITH_PROBABILITY.search(self.words)
        return re.sub(r"^\\geq?\b|^>", "", self.texts[int(found[1])]) if found else ""

    def _dependence_reach(self) -> Reach:
        cue = _CUE.search(self.words)
        return Reach.SENTENCE if cue and cue.lastgroup == "IF" else Reach.PARAGRAPH

    def _with_reach(self, facts: Iterator[Fact], mood: Mood) -> Iterator[Fact]:
        throughout = re.search(r"\bthroughout\b|in these notes|from now on|\balways (?:assume|denote)", self.words)
        for fact in facts if mood is not Mood.ASIDE else ():
            yield replace(fact, reach=Reach.DOCUMENT) if throughout and fact.reach > Reach.NOWHERE else fact

    def _before(self, index: int) -> str:
        return self.words[self.slots[index - 1].end() if index else 0 : self.slots[index].start() + 1]

    def _after(self, index: int, words: str) -> bool:
        return self.words.startswith(words, self.slots[index].end())

    def _framing(self, index: int, mood: Mood) -> Framing:
        before = self._before(index)[:-1]
        joined = index > 0 and mood in (Mood.IF, Mood.SUPPOSE, Mood.WANT) and before.strip(" ,") in ("and", "or")
        lead = _LEADS_TO_CONDITION.search(before)
        if lead and lead["assumed"] and mood is not Mood.WANT:
            return Framing(mood, True)
        if _ZERO_SETTING.search(self.lead + self.words[: self.slots[index].start()]):
            return Framing(Mood.WANT, True)
        if lead and ((lead["restricted"] and mood in _REACH) or (lead[0].startswith("model") and mood is Mood.CLAIM)):
            return Framing(Mood.SUPPOSE, True)
        if index and self.formulas[index - 1].displayed and _EXPLAINS.fullmatch(before):
            return Framing(Mood.DEFINE, False, adjacent=True)
        if mood is Mood.FOR and _PREDICATES.search(before):  # the estimate for μ is given by
            mood = Mood.CLAIM
        return Framing(
            mood if joined or not lead else Mood.WANT, bool(joined or lead), bool(_INTRODUCES.search(before))
        )

    def _subjects(self, index: int) -> tuple[Node, ...]:
        if self.chains[index]:
            function = re.match(r"([^:=]+)(?::|\\colon)[^=]*\\(?:to|rightarrow|mapsto)\b", self.texts[index])
            return symbol_list(function[1]) if function else subjects_of(self.chains[index][0])
        squared = re.fullmatch(r"(.*)\^\{?2\}?", self.texts[index])  # σ² is described as σ is
        roots = symbol_list(squared[1])[:1] if squared else ()
        return tuple(replace(x, name=f"{x.name}^{{2}}") for x in roots) or symbol_list(self.texts[index])

    def _group_continues(self, index: int) -> bool:
        """Whether the next formula belongs to the same list, as in "$X$, $Y$ and $Z$"."""
        following = index + 1
        if following == len(self.slots) or self.formulas[following].displayed:
            return False
        if self.chains[index]:  # as in "let $X \sim P$ and $Y \sim Q$ be independent"
            are_laws = all(r"\sim" in self.texts[k] for k in (index, following))
            are_laws |= all(r"\in" in self.texts[k] for k in (index, following)) and self._after(following, " are ")
            return are_laws and self._before(following)[:-1].strip(" ,") in ("", "and")
        in_description = re.search(r"\b(?:mean|variance|of|parameters?|on|over|given|rate) ⟦$", self._before(index))
        joined = self._before(following)[:-1].strip(" ,") in ("", "and")
        return joined and not in_description and bool(self._subjects(index) and self._subjects(following))

    def _group_facts(self, group: list[int], mood: Mood) -> Iterator[Fact]:
        first, last = group[0], group[-1]
        reach = _REACH.get(mood, Reach.NOWHERE)
        place = self.formulas[first].text.place()
        subjects = [subject for index in group for subject in self._subjects(index)]
        names, stems = tuple(s.name for s in subjects), frozenset(s.text for s in subjects)
        named_after = re.search(r"\b(?:of|on|over|in|to|from|than|given|by|at) ⟦$", self._before(first))
        if subjects and mood in (Mood.LET, Mood.FOR) and not named_after and self._is_quantified(first, last, mood):
            narrows = mood is Mood.FOR and bool(self.chains[last])
            every = bool(re.search(r"\b(?:all|any|every) +⟦$", self._before(first))) or self._counts(last)
            every &= narrows or not self.chains[last]
            yield Fact(Role.INTRODUCTION, self.texts[last] * narrows, names, stems, place, reach, restricts=every)
        if mood is Mood.SOME and subjects:
            yield Fact(Role.TIE, "for some", names, stems, place, Reach.PARAGRAPH, restricts=True)
        for index in group:
            for chain in self.chains[index]:
                yield from self._relation_facts(chain, index, mood)
        if subjects:
            dotted = any(re.search(r"dots|\.\.\.|_\W*[ijkn]\b", self.texts[index]) for index in group)
            listed = [f"{subjects[0].text}_{{i}}"] if dotted and len(stems) == 1 else list(names)
            yield from self._descriptions(
                first, last, listed, max(reach, Reach.PARAGRAPH if mood is Mood.CLAIM else reach)
            )

    def _is_quantified(self, first: int, last: int, mood: Mood) -> bool:
        """ "For $x > 0$" and "for any $X$" introduce a symbol; "a bound for $X$" does not."""
        plain_for = mood is Mood.FOR and not self.chains[last] and self._before(first).endswith("for ⟦")
        ranged = not self.chains[last] or is_range(self.chains[last][0]) or self._counts(last)
        return not plain_for and (ranged or mood is not Mood.FOR)

    def _counts(self, index: int) -> bool:
        """Whether the formula is like t = 1, …, T."""
        chain = next(iter(self.chains[index]), None)
        return chain is not None and chain.relations[0].sign == "=" and bool(_COUNT.match(chain.sides[1]))

    def _relation_facts(self, chain: Chain, index: int, mood: Mood) -> Iterator[Fact]:
        text = self.texts[index]
        if re.match(r"[^:=]+(?::|\\colon)[^=]*\\(?:to|rightarrow|mapsto)\b", text):
            for subject in self._subjects(index):
                yield Fact(Role.SORT, "function", (subject.name,), frozenset([subject.text]), chain.relations[0].place)
            return
        assumed = mood in _REACH and (is_range(chain) or bool(_LEADS_TO_HYPOTHESIS.search(self._before(index)[:-1])))
        if not symbol_list(chain.sides[0]):
            yield from value_of(chain, displayed=False)
        describes = chain.relations[0].kind is Kind.DESCRIBES and (len(chain.sides) > 2 or r"\to" not in str(chain))
        for fact in facts_of(chain, _REACH[mood] if assumed else Reach.NOWHERE):
            is_function = "(" in chain.sides[0]
            named = fact.role is Role.DEFINITION and (len(fact.stems) > 1 or is_function)
            if chain.relations[0].kind in (Kind.DEFINES_LEFT, Kind.DEFINES_RIGHT):
                fact = replace(fact, reach=Reach.BLOCK)
            elif not assumed and mood is not Mood.WANT and (describes or (named and (mood in _REACH or is_function))):
                fact = replace(fact, reach=_REACH.get(mood, Reach.BLOCK))
            yield fact

    def _descriptions(self, first: int, last: int, names: list[str], reach: Reach) -> Iterator[Fact]:
        """What the words just before the group ("any positive integer n") and after it ("be ...") say of it."""
        leading = _DESCRIPTION_STARTS.sub("", self._before(first)[:-1], count=1)
        if first and _SHAPE.fullmatch(self.texts[first - 1]) and _ARRAY.fullmatch(self._before(first)):
            leading = f"⟦{first - 1}⟧ {self._before(first)[:-1]}"  # the n × p design matrix X
        rest = self.words[self.slots[last].end() :]
        verb = _VERB.match(rest) or (re.match(r" *(?=with )", rest) if leading.strip() else None)
        verb = verb or _OTHER_VERB.match(rest)
        trailing = _DESCRIPTION_ENDS.split(rest[verb.end() :], maxsplit=1)[0] if verb else ""
        trailing = SLOT.sub(lambda slot: "\n" if self.formulas[int(slot[1])].displayed else slot[0], trailing)
        trailing = trailing.partition("\n")[0]
        description = Description(f"{_CUE.sub('', leading)} {trailing}".strip(), names, self._parameter)
        place = self.formulas[first].text.place()
        for role, text, subjects in description.meanings():
            stems = stems_in(text.partition(":")[0] if role is Role.HYPOTHESIS else subjects[0])
            yield Fact(role, text, subjects, stems, place, Reach.BLOCK if role is Role.SORT else reach, in_words=True)
        unread = description.unread()
        if restricts(unread) or (trailing and any(word in trailing for word in unread.split())):
            others = [self.texts[int(slot)] for slot in SLOT.findall(trailing)]
            stems = stems_in(", ".join([*names, *others]))
            yield Fact(Role.TIE, unread, tuple(names), stems, place, max(reach, Reach.SENTENCE), restricts(unread))

    def _parameter(self, slot: str) -> str:
        """A formula as the parameter of a law: "with mean $\\mu > 0$" gives μ."""
        index = int(slot)
        subjects = self._subjects(index) if self.chains[index] else []
        return subjects[0].name if len(subjects) == 1 else self.texts[index]


def _mood_after(words: str, mood: Mood) -> Mood:
    for cue in _CUE.finditer(words):
        new = Mood[cue.lastgroup or ""]
        if mood is Mood.ASIDE or (mood is Mood.WANT and new in (Mood.IF, Mood.FOR) and cue[0] != "for"):
            continue
        # "Let X be ... for ..." and "let f be defined by ..." go on letting.
        mood = (
            mood
            if (mood is Mood.LET and new in (Mood.DEFINE, Mood.CHOOSE))
            or (cue[0] == "by" and mood in (Mood.LET, Mood.DEFINE))
            else new
        )
    return mood
