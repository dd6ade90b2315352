"""Turning a step and the facts around it into a claim: declarations, then as many hypotheses as can be read."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from verify.documents.facts import Fact, Role
from verify.documents.sorts import Sorts, infer
from verify.documents.steps import Question
from verify.documents.symbols import bound_stems, has_dots, is_operator, mentions, symbol_list
from verify.language.claims import Claim
from verify.language.errors import InputError
from verify.notation import read_claim

# A sequence X_1, ..., X_n of random variables is checked at this length.
SEQUENCE_LENGTH = 3

_USUAL_FUNCTIONS = {*"fghFGLM", r"\ell", r"\psi"}
_INDICES = "ijk"
_UNITS = re.compile(r"\\(?:text|mathrm|mbox)\s*\{\s*(?:bits?|nats?)\s*\}")
_PROBABILITY = re.compile(r"\\Pr\b|\\math(?:bb|rm|bf|sf)\s*\{?\s*Pr?\s*\}?|\\operatorname\{Pr?\}")
_COUNTED_SUM = re.compile(r"\\sum\s*_\s*\{\s*([ijk])\s*=\s*1\s*\}\s*\^\s*(?:\{\s*([A-Za-z])\s*\}|([A-Za-z]))")


@dataclass(frozen=True)
class Reading:
    """A claim, with the facts that went into it and those that could not."""

    claim: Claim
    givens: tuple[str, ...]
    used: tuple[Fact, ...]
    unread: tuple[Fact, ...]
    # Said of a claim that is one instance of the step, such as "n = 3".
    instance: str = ""


def read_step(question: Question, statement: str, facts: Sequence[Fact], log_base: str) -> Reading:
    """Read the statement under the facts, leaving out those that cannot be read. Raises InputError if it cannot be."""
    wanted = [fact for fact in facts if fact.role in (Role.HYPOTHESIS, Role.DEFINITION)]

    def under(used: list[Fact]) -> Reading:
        text, givens, instance = _formulated(question, statement, used, facts)
        claim = read_claim(text, givens, log_base, open_ended=True)
        return Reading(claim, tuple(givens), tuple(used), tuple(f for f in wanted if f not in used), instance)

    try:
        return under(wanted)
    except InputError as error:
        failure = error
    exact = [fact for fact in wanted if fact.exact]
    kept = list(exact)
    reading = None
    # The nearest facts are likeliest to be meant, and shapes must come before whatever is said of matrices.
    for fact in [None, *sorted(reversed(wanted), key=lambda fact: r"\mathbb{R}" not in fact.text)]:
        if fact in exact:
            continue
        trial = [f for f in wanted if f in kept or f is fact]
        try:
            reading, kept = under(trial), trial
        except InputError as error:
            failure = error if fact is None else failure
    if reading is None:
        raise failure
    return reading


def _formulated(
    question: Question, statement: str, used: list[Fact], facts: Sequence[Fact]
) -> tuple[str, list[str], str]:
    """The statement and the givens as the reader takes them, and the instance that they are, if they are one."""
    texts = [_UNITS.sub("", text) for text in (statement, *(fact.text for fact in used))]
    evidence = "\n".join([*(text for text in texts if not _declares_in_words(text)), question.chain])
    sorts = infer(evidence, _stated_sorts(used, facts), question.bold)
    present = {mention.name for text in texts for mention in mentions(text)}
    stems = {mention.stem for text in texts for mention in mentions(text)}
    for name in list(sorts.by_name):
        implied = sorts.by_name[name] == "random variable" and mentions(name)[0].stem.lower() in stems
        if name not in present and name not in stems and not implied and not _in_sequence(name):
            del sorts.by_name[name]
    if sorts.having("event") and not sorts.having("random variable", "drawn"):
        sorts.by_name.setdefault("P", "distribution")
        texts = [_PROBABILITY.sub(" P", text) for text in texts]
    if sorts.having("distribution", "positive distribution"):
        texts = _over_the_alphabet(texts, sorts)
    texts, instance = _with_sequences(texts, sorts)
    sizes = [size for text in texts[1:] for size in re.findall(r"\\mathbb\s*\{?R\}?\s*\^\s*\{?\s*(\w)", text)]
    size = sizes[0] if sizes else next((size for size in "nd" if size in stems and "^" + size not in texts[0]), "n")
    givens = [*_declarations(sorts, size), *_unspecified(question, texts, sorts), *texts[1:]]
    return texts[0], givens, instance


def _declares_in_words(text: str) -> bool:
    return bool(re.search(r":\s*(?!independent|identically)[a-z]{3}[a-z ]+", text))


def _stated_sorts(used: list[Fact], facts: Sequence[Fact]) -> dict[str, str]:
    """Sorts from the prose. "drawn", "defined", "shaped" and "declared" mark names that a given already explains."""
    stated = {subject: fact.text for fact in facts if fact.role is Role.SORT for subject in fact.subjects}
    # A function is unspecified until its use shows an alphabet; p(x, y) may be "a distribution" and yet the law of X, Y.
    stated = {name: sort + "?" * (sort == "distribution") for name, sort in stated.items() if sort != "function"}
    for fact in used:
        if fact.role is Role.DEFINITION:
            sort = "defined"
        elif r"\sim" in fact.text:
            sort = "random variable" if re.search(r"\\sim\}?\s*[pqPQ](?![a-z])", fact.text) else "drawn"
        elif re.search(r"\\in\s*\\mathbb\s*\{?[RS]\}?\s*\^\s*(?!\+|\{\+)", fact.text):
            sort = "shaped"
        elif _declares_in_words(fact.text):
            sort = "declared"
        else:
            continue
        stated |= dict.fromkeys(fact.subjects, sort)
    return stated


def _declarations(sorts: Sorts, size: str) -> Iterator[str]:
    for name in sorts.having("vector"):
        yield rf"{name} \in \mathbb{{R}}^{size}"
    for name in sorts.having("matrix", "square matrix"):
        yield rf"{name} \in \mathbb{{R}}^{{{size} \times {size}}}"
    variables = sorts.having("random variable")
    alphabet = rf" on \mathcal{{{variables[0]}}}" if variables and re.fullmatch("[A-Z]", variables[0]) else ""
    for sort in ("random variable", "integer", "distribution", "positive distribution", "function", "event"):
        if names := sorts.having(sort):
            yield f"{', '.join(names)}: {sort}{alphabet * (sort not in ('random variable', 'integer'))}"


def _unspecified(question: Question, texts: list[str], sorts: Sorts) -> Iterator[str]:
    """In L(x + 1), L is a function if it is one elsewhere in the document and never stands alone here."""
    found = [mention for text in texts for mention in mentions(text) if not is_operator(mention)]
    for stem in sorted(question.functions | _USUAL_FUNCTIONS):
        uses = [mention for mention in found if mention.stem == stem]
        explained = any(mention.name.rstrip("'") in sorts.by_name or stem in sorts.by_name for mention in uses)
        customary = stem in ("p", "P", r"\Phi", r"\phi") or any(mention.subscript == "b" for mention in uses)
        if uses and all(mention.bracket == "(" for mention in uses) and not explained and not customary:
            yield f"{stem}: unspecified function"


def _over_the_alphabet(texts: list[str], sorts: Sorts) -> list[str]:
    """A sum of p_i from 1 to n, for a distribution p, runs over its alphabet, and n is the size of that."""
    laws = sorts.having("distribution", "positive distribution")
    indexed = any(m.stem in laws and m.subscript in tuple(_INDICES) for m in mentions(texts[0]))
    sizes = {match[2] or match[3] for match in _COUNTED_SUM.finditer(texts[0])}
    if not indexed or len(sizes) != 1:
        return texts
    size = sizes.pop()
    sorts.by_name.pop(size, None)
    return [*(_COUNTED_SUM.sub(r"\\sum_\1 ", text) for text in texts), rf"{size} := |\mathcal{{X}}|"]


def _in_sequence(name: str) -> bool:
    return bool(re.search(rf"_\{{?[{_INDICES}nNm](?:[-+]1)?\}}?$", name))


def _with_sequences(texts: list[str], sorts: Sorts) -> tuple[list[str], str]:
    """Write out X_1, ..., X_n for a fixed n, with whatever is assumed of X_i said of each member."""
    random = sorts.having("random variable", "drawn")
    stems = list(dict.fromkeys(mentions(name)[0].stem for name in random if _in_sequence(name)))
    members = [m for text in texts for m in mentions(text) if m.stem in stems and m.subscript]
    general = any(m.subscript[0] in bound_stems(texts[0]) for m in members) or has_dots(texts[0])
    if not stems or not (general or any(re.search(r"_i|dots|\.\.\.", text) for text in texts[1:])):
        return texts, ""
    for stem in stems:
        names = [name for name in random if mentions(name)[0].stem == stem and name != stem]
        sort = "drawn" if any(sorts.by_name[name] == "drawn" for name in names) else "random variable"
        for name in names:
            del sorts.by_name[name]
        sorts.by_name |= {f"{stem}_{{{k}}}": sort for k in range(1, SEQUENCE_LENGTH + 1)}
    limits = [match[2] or match[3] for text in texts for match in _COUNTED_SUM.finditer(text.replace("prod", "sum"))]
    length = next((name for name in [*limits, *(m.subscript for m in members)] if name in tuple("nNmk")), "n")
    free = sorted({m.subscript for m in mentions(texts[0]) if m in members} & set(_INDICES) - bound_stems(texts[0]))
    values = {length: SEQUENCE_LENGTH} | {index: k for k, index in enumerate(free, start=1) if index != length}
    for name in values:
        sorts.by_name.pop(name, None)
    givens = [member for text in texts[1:] for member in _for_each_member(text, stems)]
    givens = [text for text in givens if not re.match(rf"\s*(?:{'|'.join(values)})\s*(?::=|\\in)", text)]
    instance = ", ".join(f"{name} = {value}" for name, value in values.items())
    return [texts[0], *givens, *(f"{name} := {value}" for name, value in values.items())], instance


def _for_each_member(text: str, stems: list[str]) -> list[str]:
    lead = re.match(r"(.*?)(:(?!=)|\\sim|\\overset)", text)
    listed = symbol_list(lead[1]) if lead else []
    if lead and listed and all(m.stem in stems for m in listed) and (has_dots(lead[1]) or _in_sequence(listed[0].name)):
        everyone = ", ".join(f"{listed[0].stem}_{{{k}}}" for k in range(1, SEQUENCE_LENGTH + 1))
        if not re.search(r"_\{?i", text[lead.end(1) :]):
            return [everyone + text[lead.end(1) :]]
    if "i" in bound_stems(text) or not re.search(r"_\s*(?:i|\{\s*i\s*\})", text):
        return [text]
    return [re.sub(r"_\s*(?:i|\{\s*i\s*\})", f"_{{{k}}}", text) for k in range(1, SEQUENCE_LENGTH + 1)]
