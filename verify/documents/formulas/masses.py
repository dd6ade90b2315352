"""Distributions, and the many ways to write their masses: p(x, y), p(y | x), P_X(x), q(x), p_i, E_{x ∼ P}."""

from dataclasses import replace

from verify.documents.formulas.definitions import derivative_variables
from verify.documents.formulas.drafts import DISTRIBUTIONS, DRAWN, RANDOM, TABLE, Draft
from verify.documents.formulas.grouping import EXPECTATION, PROBABILITY, VARIANCE, is_capital
from verify.documents.formulas.laws import law_of
from verify.documents.formulas.sequences import is_whole_range
from verify.documents.formulas.symbols import parameters_of
from verify.documents.formulas.syntax import parse
from verify.documents.formulas.trees import (
    Is,
    Node,
    Row,
    fraction,
    group,
    has_sign,
    joined,
    letter,
    letters,
    nodes,
    rewritten,
    show,
    split,
    substituted,
)

_LAW_LETTERS = (*"PQRpqru", r"\mu", r"\nu", r"\pi", r"\hat{p}", r"\hat{P}")
_MASS_LETTERS = (*"pPqQf", r"\pi", PROBABILITY)
_GREEK_CAPITALS = {r"\theta": r"\Theta", r"\lambda": r"\Lambda", r"\phi": r"\Psi", r"\omega": r"\Omega"}
_WHOLE_LINE = (parse(r"-\infty"), parse(r"\infty")), (parse(r"-\infty"), parse(r"+\infty"))
_LOG = Node(Is.COMMAND, r"\log")


def is_divergence(node: Node) -> bool:
    if not node.call or not has_sign(node.argument, (r"\|", ",", ";")):
        return False
    if node.text in ("D", "d"):
        return has_sign(node.argument, [r"\|"]) or any(part.kind is Is.COMMAND for part in node.sub)
    return node.text in (r"\KL", r"\TV", r"\JS", r"\JSD") or (node.text in (r"\chi", "H") and bool(node.sup))


def variable_of(outcome: Node) -> Node:
    """The random variable whose values go by this letter: X_1 for x_1, and X for x'."""
    if outcome.text.startswith("\\") and outcome.text not in _GREEK_CAPITALS and "{" not in outcome.text:
        return letter("U", (replace(outcome, marks=""),))
    core = outcome.text.rstrip("}").rpartition("{")[2]
    capital = _GREEK_CAPITALS.get(core, core.upper())
    return letter(
        outcome.text.replace(f"{{{core}}}", f"{{{capital}}}") if "{" in outcome.text else capital, outcome.sub
    )


def outcome_of(variable: Node) -> Node:
    lower = {capital: small for small, capital in _GREEK_CAPITALS.items()}
    return letter(lower.get(variable.text, variable.text.lower()), variable.sub)


def find_distributions(draft: Draft) -> None:
    """What a divergence compares is a distribution, and p_i summed from 1 to n then runs over its alphabet."""
    draft.rewrite(_divergence_of_masses)
    for node in letters(draft.sides):
        if draft.stated.get(node.text) in DISTRIBUTIONS and not _is_law_of_variable(node) and len(node.argument) < 2:
            draft.sorts[node.text] = draft.stated[node.text]
    numbers = _used_as_numbers(draft.sides)
    for node in draft.nodes():
        entropy = node.name == "H" and len(node.argument) == 1 and node.argument[0].text in ("P", "Q", "p", "q")
        if is_divergence(node) or (entropy and not node.argument[0].call):
            tabulated = {part.text for part in letters(draft.sides) if part.call or part.sub}
            for law in _laws_in(node.argument):
                a_number = law.name in numbers or draft.stated_sort(law) == "real" or (entropy and law.text.islower())
                if law.name in tabulated or not (a_number or node.name == "d"):
                    draft.sorts.setdefault(law.name, draft.stated.get(law.name, DISTRIBUTIONS[0]))
    draft.rewrite(lambda node: _binary_divergence(node, draft))
    sizes = {node.sup for node in nodes(draft.sides) if _over_entries(node, draft)}
    if len(sizes) == 1 and len(size := sizes.pop()) == 1 and size[0].is_plain:
        draft.rewrite(lambda node: _unranged(node, size))
        draft.rows = [substituted(row, {size[0].name: parse(r"|\mathcal{X}|")}) for row in draft.rows]


def _laws_in(row: Row) -> list[Node]:
    named = [node for node in nodes(row) if law_of((node,))]
    parameters = {inner.name for node in named for inner in letters(node.argument)}
    laws = (node for node in letters(row) if node.text in _LAW_LETTERS and node.name not in parameters)
    return [node for node in laws if not _is_law_of_variable(node) and not node.call]


def _binary_divergence(node: Node, draft: Draft) -> list[Node] | None:
    """D(a ‖ b) of two numbers is that of two coins."""
    if node.text not in ("D", r"\KL") or not is_divergence(node) or any(law_of((part,)) for part in node.argument):
        return None
    laws = (is_capital(x) or x.call or x.name in draft.sorts or _is_law_of_variable(x) for x in letters(node.argument))
    return None if any(laws) else [letter("d").calling(node.argument)]


def _used_as_numbers(row: Row) -> set[str]:
    """The letters that stand by themselves, outside every bracket of an operator or a function."""
    found = set()
    for node in row:
        if node.kind is Is.LETTER and not node.call:
            found.add(node.name)
        inside = () if node.kind is Is.LETTER or node.text in (PROBABILITY, r"\KL", r"\TV") else node.argument
        if node.text in (EXPECTATION, VARIANCE):
            inside = split(inside, ["|"])[0]
        found |= _used_as_numbers((*node.sup, *(part for arg in node.args for part in arg), *inside))
    return found


def _over_entries(node: Node, draft: Draft) -> bool:
    indexed = (
        part for part in letters(node.args[0] if node.bound else ()) if part.sub and part.sub[0].name in node.bound
    )
    return node.text == r"\sum" and bool(node.sup) and any(draft.sorts.get(p.text) in DISTRIBUTIONS for p in indexed)


def _unranged(node: Node, size: Row) -> list[Node] | None:
    if node.text != r"\sum" or node.sup != size or node.sub[1:] != parse("= 1"):
        return None
    return [replace(node, sub=node.sub[:1], sup=(), args=(rewritten(node.body, lambda inner: _unranged(inner, size)),))]


def _is_law_of_variable(node: Node) -> bool:
    return node.text in ("P", "p", "f") and bool(node.sub) and is_capital(node.sub[0])


def _outcomes(node: Node) -> list[Node]:
    """The x and y of what looks like a mass."""
    listed = parameters_of(node) if node.text in _MASS_LETTERS and not (node.sup or node.marks) else []
    plain = not has_sign(node.argument, (";", r"\|", ":")) and len(split(node.argument, ["|"])) < 3
    return listed if plain and not any(map(is_capital, listed)) else []


def _sum_over(outcomes: list[Node], body: Row) -> Node:
    names = tuple(dict.fromkeys(x.name for x in outcomes))
    return Node(Is.BINDER, r"\sum", (body,), sub=joined(map(parse, names), ","), bound=names)


def _divergence_of_masses(node: Node) -> list[Node] | None:
    """D(p(x, y) ‖ p(x) p(y)) is the sum that defines it."""
    sides = split(node.argument, [r"\|"])
    kl = node.text == r"\KL" or node.name in ("D", r"D_{\KL}")
    if not (kl and len(sides) == 2 and len(sides[0]) == 1 and _outcomes(sides[0][0])):
        return None
    over = parameters_of(sides[0][0].calling(split(sides[0][0].argument, ["|"])[0]))
    return [_sum_over(over, (*sides[0], _LOG.calling([fraction(*sides)])))]


def with_averages_as_sums(draft: Draft) -> None:
    """E_{x ∼ P}[f(x)], E_{q(z)}[…] and E[log p(X)] are sums against a mass."""

    def change(node: Node) -> list[Node] | None:
        if node.text == VARIANCE and len(node.sub) == 1 and node.sub[0].text in ("P", "Q"):
            draft.sorts.setdefault(node.sub[0].name, DISTRIBUTIONS[0])
        if node.text != EXPECTATION or has_sign(node.argument, ["|"]):
            return None
        *drawn, law = split(node.sub, [r"\sim"])
        if law and not (len(law) == 1 and law[0].text in ("p", "q", "P", "Q", r"\pi")):
            return None
        calls = [part for part in letters(node.argument) if part.text in _MASS_LETTERS[:4] and parameters_of(part)]
        if not law and not any(is_capital(x) for call in calls for x in parameters_of(call)):
            return None
        variables = letters(drawn[0] if drawn else split(law[0].argument, ["|"])[0] if law else ())
        variables = variables or [x for x in letters(node.argument) if x.text in "XYZxyz" and not x.call]
        if not variables:
            draft.sorts = dict.fromkeys((part.name for part in law), DISTRIBUTIONS[0]) | draft.sorts
            return None
        outcomes = list({x.name: outcome_of(x) if is_capital(x) else x for x in variables}.values())
        values = {x.name: outcome_of(x) for x in variables if is_capital(x)}
        weight = law[0] if law else letter(calls[0].text if calls[0].text in "pP" else "p")
        weight = weight if weight.call else weight.calling(joined([(x,) for x in outcomes], ","))
        body = rewritten((weight, group(node.argument)), lambda inner: _in_outcomes(inner, values))
        return [_sum_over(outcomes, rewritten(body, change))]

    draft.rewrite(change)


def _in_outcomes(node: Node, values: dict[str, Node]) -> list[Node] | None:
    return [replace(values[node.name], sup=node.sup)] if node.name in values and not node.call else None


def find_masses(draft: Draft) -> None:
    """Tell masses from other functions, give each its variables, and let each sum run over an alphabet."""
    blocked = _numeric_letters(draft)
    calls = [node for node in draft.nodes() if _outcomes(node) and not {x.name for x in _outcomes(node)} & blocked]
    calls = [c for c in calls if all(draft.sorts.get(variable_of(x).name) != DRAWN for x in _outcomes(c))]
    summed = {name for node in draft.nodes() if _is_over_alphabet(node) for name in node.bound}
    averaged = any(node.text in (EXPECTATION, VARIANCE, PROBABILITY) for node in draft.nodes())
    evident = {call.text for call in calls if len(call.argument) > 1 and (call.text != "f" or _conditions(call))}
    evident |= {call.text for call in calls if _is_law_of_variable(call) or call.text in draft.sorts}
    if draft.having(RANDOM, *DISTRIBUTIONS) or evident or any(x.name in summed for c in calls for x in _outcomes(c)):
        evident |= {*"pPqQ", PROBABILITY}
    if not evident & {call.text for call in calls} and averaged and summed:
        evident.add("f")
    calls = [call for call in calls if call.text in evident]
    joint = bool(draft.having(RANDOM)) or averaged or any(len(c.argument) > 1 or _is_law_of_variable(c) for c in calls)
    replacements = {call: _mass(call, joint, draft) for call in calls}
    weighed = {x.name for call in calls for x in _outcomes(call)}

    def change(node: Node) -> list[Node] | None:
        if node in replacements:
            return [replacements[node]]
        if not _is_over_alphabet(node) or (node.text == r"\int" and node.bound[0] not in weighed):
            return None
        if node.text == r"\int":
            draft.instance.append("sums in place of integrals")
            draft.guesses.append("a density was read as a mass")
        return [_sum_over([parse(name)[0] for name in node.bound], rewritten(node.body, change))]

    draft.rewrite(change)
    _find_tables(draft, summed - blocked)


def _conditions(call: Node) -> bool:
    return has_sign(call.argument, ["|"])


def _is_over_alphabet(node: Node) -> bool:
    if node.text == r"\int" and node.bound:
        over_a_set = not node.sup and all(part.text.startswith((r"\mathbb", r"\mathcal")) for part in node.sub)
        return over_a_set or (node.sub, node.sup) in _WHOLE_LINE
    return node.text == r"\sum" and bool(node.bound) and is_whole_range(node)


def _numeric_letters(draft: Draft) -> set[str]:
    """Letters that are numbers, not outcomes: counted, integrated between limits, or free in arithmetic."""
    binders = [node for node in nodes(draft.sides) if node.bound]
    summed = {name for node in binders if _is_over_alphabet(node) for name in node.bound}
    counted = {name for node in binders if not _is_over_alphabet(node) and node.sup for name in node.bound}
    limited = {name for node in binders if node.text in (r"\lim", r"\at") for name in node.bound}
    return (_used_as_numbers(draft.sides) - summed) | counted | limited | derivative_variables(draft.sides)


def _mass(call: Node, joint: bool, draft: Draft) -> Node:
    groups = [letters(part) for part in split(call.argument, ["|"])]
    variables = [[variable_of(x) for x in outcomes] for outcomes in groups]
    if _is_law_of_variable(call):
        named = [letters(part) for part in split(call.sub, ["|"])]
        if list(map(len, named)) != list(map(len, variables)):
            return call
        variables = named
    own_law = call.text in ("q", "Q") or (call.sub and not _is_law_of_variable(call))
    table = draft.sorts.get(call.name) in DISTRIBUTIONS and len(call.argument) == 1
    if call.text == r"\pi" or call.text == "f":
        draft.guesses.append(f"{call.text} was taken for a mass")
    if joint and not table:
        draft.sorts |= {x.name: RANDOM for part in variables for x in part}
    if (own_law or table or not joint) and call.text != PROBABILITY:
        draft.sorts.setdefault(call.name, DISTRIBUTIONS[0])
        if joint and not table:
            known = draft.alphabets.get(call.name, "").split(r" \times ")
            names = dict.fromkeys([*filter(None, known), *(x.name for part in variables for x in part)])
            draft.alphabets[call.name] = r" \times ".join(names)
        return call.calling(call.argument)
    draft.sorts |= {x.name: RANDOM for part in variables for x in part}
    sub = joined((joined([(x,) for x in part], ",") for part in variables), "|")
    return letter("P", sub).calling(call.argument)


def _find_tables(draft: Draft, summed: set[str]) -> None:
    """f in E_P[f], g(x) under a sum over x, and P(x) - Q(x) are functions on the alphabet."""
    if not draft.having(RANDOM, *DISTRIBUTIONS):
        return
    for node in letters(draft.sides):
        point = parameters_of(node)
        at_letter = len(point) == 1 and point[0].name in summed and node.text not in (*"HIDPp", r"\Gamma")
        averaged = not node.call and node.name in ("f", "g", "h") and bool(draft.having(*DISTRIBUTIONS))
        if (at_letter or averaged) and node.name not in draft.sorts and not (node.marks or (node.sup and node.call)):
            draft.sorts[node.name] = TABLE
            if draft.stated.get(node.name) != TABLE:
                draft.unknowns.append(node.name)
            if at_letter and draft.sorts.get(variable_of(point[0]).name) == RANDOM:
                draft.alphabets[node.name] = show([variable_of(point[0])])
