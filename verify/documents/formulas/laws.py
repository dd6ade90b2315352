"""Named laws under the names that authors give them, and the parametrisations on which authors differ."""

import re

from verify.documents.formulas.trees import Is, Node, Row, show, split

_FAMILIES = {
    r"N|\\mathcal\{N\}|norm(al)?|gauss(ian)?": r"\mathcal{{N}}({}, {})",
    r"ber(n(oulli)?)?": r"\mathrm{{Bern}}({})",
    r"B|\\mathcal\{B\}|bin(om(ial)?)?": r"\mathrm{{Bin}}({}, {})",
    r"poi(s(s(on)?)?)?|po|\\mathcal\{P\}": r"\mathrm{{Poi}}({})",
    r"exp(o(n(ential)?)?)?|\\mathcal\{E\}": r"\mathrm{{Exp}}({})",
    r"geo(m(etric)?)?": r"\mathrm{{Geom}}({})",
    r"U|\\mathcal\{U\}|unif(orm)?": r"\mathrm{{Unif}}({}, {})",
    r"\\Gamma|gam(ma)?": r"\Gamma({}, {})",
    r"beta?": r"\mathrm{{Beta}}({}, {})",
    r"lap(lace)?": r"\mathrm{{Laplace}}({}, {})",
}
_OTHERWISE = {
    r"\mathcal{{N}}({}, {})": r"\mathcal{{N}}({}, ({})^2)",
    r"\mathrm{{Exp}}({})": r"\mathrm{{Exp}}(1/({}))",
    r"\Gamma({}, {})": r"\Gamma({}, 1/({}))",
}


def law_of(row: Row, other_convention: bool = False) -> str | None:
    """The law in the reader's spelling, or None if it has no known name.

    The other convention takes the σ of N(μ, σ) for a standard deviation, and a rate that is not called λ for a scale.
    """
    if len(row) != 1:
        return None
    node = row[0]
    if node.text == r"\chi" or node.text == r"\Rademacher":
        return show(row)
    parameters = split(node.argument, [","])
    if len(parameters) == 1 and [part.text for part in parameters[0]] in (["["], ["("]):
        parameters = split(parameters[0][0].body, [","])
    for names, template in _FAMILIES.items():
        if re.fullmatch(names, _name(node)) and node.call and template.count("{}") == len(parameters):
            settled = any(part.text in (r"\lambda", r"\frac") or part.sup for part in parameters[-1])
            settled |= "{N}" in template.format("", "") and [part.text for part in parameters[-1]] != [r"\sigma"]
            template = _OTHERWISE.get(template, template) if other_convention and not settled else template
            return template.format(*map(show, parameters))
    return None


def _name(node: Node) -> str:
    return node.text if node.kind is Is.LETTER else node.text.lstrip("\\").lower()


def has_full_support(law: str) -> bool:
    return law.startswith(r"\mathcal{N}")
