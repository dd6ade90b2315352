"""What a relation that is assumed, or shown, says of its symbols: a definition, a hypothesis or a value."""

import re
from dataclasses import replace

from verify.documents.displays import Chain
from verify.documents.facts import Fact, Reach, Role
from verify.documents.relations import Kind
from verify.notation.mentions import key_of, labelled, parameters_of, stems_in, symbol_list
from verify.notation.surface import Node, names, nodes, surface_of

_NAMED_LAW = re.compile(r"([PQ])\s*:\s*([A-Za-z])")
# Inline code of R Markdown, Quarto and Sweave.
COMPUTED = re.compile(r"`(?:r|\{\w+\})\s|\\Sexpr\b")


def subjects_of(chain: Chain) -> tuple[Node, ...]:
    """The symbols that a relation is about: the `x, y` of `x, y > 0`, the `p` of `0 < p < 1`."""
    if len(chain.sides) > 2 and chain.relations[0].sign == r"\to":
        return tuple(subject for side in chain.sides for subject in symbol_list(side))
    if len(chain.sides) == 3 and not stems_in(chain.sides[0]):
        return symbol_list(chain.sides[1])
    return symbol_list(chain.sides[0]) or (() if stems_in(chain.sides[0]) else symbol_list(chain.sides[-1]))


def is_range(chain: Chain) -> bool:
    simple_sides = all(symbol_list(side) or not stems_in(side) for side in chain.sides)
    return chain.relations[0].kind is Kind.DESCRIBES or (simple_sides and bool(subjects_of(chain)))


def defined_by(chain: Chain) -> tuple[Node, str] | None:
    """If the first relation could define a symbol or a function: its head, and the definition as a given."""
    head, body = chain.sides[:2]
    if chain.relations[0].kind is Kind.DEFINES_RIGHT:
        head, body = body, head
    listed = symbol_list(re.sub(r"\^\s*(?:2|\{\s*2\s*\})\s*$", "", head))  # σ² may be defined, like σ
    listed = listed or tuple(replace(x, name=labelled(x)) for x in surface_of(head) if labelled(x) != x.name)
    if chain.relations[0].sign != "=" or len(listed) != 1 or len(surface_of(head)) != 1 or not surface_of(head)[0].name:
        return None
    recursive = any(listed[0].name in (node.name, labelled(node)) for node in names(surface_of(body)))
    of_event = listed[0].text in ("P", "V", "p", "h") and any(
        x.text[-2:].strip("}").isupper() for x in listed[0].argument
    )
    return None if recursive or of_event or not body else (listed[0], f"{head} := {body}")


def relates_masses(chain: Chain) -> bool:
    """p(x, y) = p(x) p(y | x) and P_X(x) = P(X = x) are true of every law, and do not define p."""
    left, right = (
        [node for node in nodes(surface_of(side)) if node.text in ("p", "P", "f", r"\mathbb{P}")]
        for side in chain.sides[:2]
    )
    general = len(left) == 1 and parameters_of(left[0]) and (left[0].text != "f" or left[0].sub or left[0].argument[1:])
    masses = any(node.call or node.text == r"\mathbb{P}" for node in right)
    return bool(general) and len(surface_of(chain.sides[0])) == 1 and masses


def _is_outcome(chain: Chain) -> bool:
    """X = x and Y = 1 are events, not definitions."""
    left, right = chain.sides[:2]
    variable = re.fullmatch(r"[X-Z](?:_\{?\w\}?)?", left)
    return bool(variable) and chain.relations[0].sign == "=" and (right == left.lower() or right.lstrip("-").isdigit())


def value_of(chain: Chain, displayed: bool) -> list[Fact]:
    """From E[X] = … = 1/p, later steps may use 1/p for E[X]. A numerical value shows that X is a particular one."""
    head, value = chain.sides[0], chain.sides[-1]
    exact = all(r.sign in ("=", r"\approx") and r.kind is not Kind.WANTED for r in chain.relations)
    if not exact or not value or not stems_in(head) or len(surface_of(head)) > 4 or chain.under_brace:
        return []
    stems, place = stems_in(head), chain.relations[0].place
    facts = [Fact(Role.VALUE, f"{head} = {value}", (key_of(head),), stems, place, Reach.NOWHERE, displayed=displayed)]
    if not symbol_list(head) and not (stems_in(value) & stems) and re.search("[1-9]", value) and displayed:
        facts.append(Fact(Role.TIE, f"{head} = {value}", tuple(sorted(stems)), stems, place))
    return facts


def facts_of(chain: Chain, reach: Reach) -> list[Fact]:
    """A relation taken as a definition if it can be one, and otherwise as a hypothesis."""
    relation = chain.relations[0]
    if COMPUTED.search(str(chain)):
        return []
    if any(link.kind is Kind.APPROXIMATE for link in chain.relations) or _is_outcome(chain) or relates_masses(chain):
        return []
    if (definition := defined_by(chain)) and not re.search(r",.*(?:dots|\.\.\.)", chain.sides[1].partition("(")[0]):
        head, text = definition
        stems = stems_in(text) - {x.text for x in parameters_of(head)}
        return [Fact(Role.DEFINITION, text, (head.name,), stems | {head.text}, relation.place, reach)]
    if relation.sign == r"\sim" and (law := _NAMED_LAW.fullmatch(chain.sides[0])):  # P: X ∼ N(0, 1)
        heads, stems = (law[1], f"{law[1].lower()}({law[2].lower()})"), stems_in(chain.sides[1])
        named = {head[0]: f"{head} := {chain.sides[1]}" for head in heads}
        return [Fact(Role.DEFINITION, text, (x,), stems | {x}, relation.place, reach) for x, text in named.items()]
    names = tuple(subject.name for subject in subjects_of(chain))
    texts = [str(chain)]
    if relation.sign == r"\sim" and re.search(r"i\W*i\W*d|ind", relation.label, re.IGNORECASE):
        texts += [f"{chain.sides[0]}: independent"]
    return [Fact(Role.HYPOTHESIS, text, names, stems_in(str(chain)), relation.place, reach) for text in texts]
