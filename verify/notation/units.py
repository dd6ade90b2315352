"""Units after an answer, as in `5 \text{ cm}`. The language has none, so they are dropped where that is safe."""

import re

from verify.language.errors import InputError

# Each unit by its symbol, with its names.
_NAMES = {
    "mm": "millimeter millimetre", "cm": "centimeter centimetre", "m": "meter metre", "km": "kilometer kilometre",
    "inch": "inches", "ft": "foot feet", "yd": "yard", "mi": "mile", "mg": "milligram", "g": "gram", "kg": "kilogram",
    "lb": "pound", "oz": "ounce", "ml": "mL milliliter millilitre", "L": "liter litre", "gal": "gallon", "s": "second",
    "minute": "mins", "h": "hr hour", "day": "", "week": "", "month": "", "year": "", "mph": "", "dollar": "",
    "cent": "", "euro": "", "unit": "", "rad": "radian", "deg": "degree", "Hz": "", "kJ": "", "kW": "",
    "bit": "", "nat": "",
}  # fmt: skip
_SYMBOLS = {name: symbol for symbol, names in _NAMES.items() for name in (symbol, *names.split())}
_SYMBOLS |= {f"{name}s": symbol for name, symbol in _SYMBOLS.items() if len(name) > 2 or name in ("lb", "hr")}
_ONE = "|".join(sorted(_SYMBOLS, key=len, reverse=True))
_POWER = r"(?:\^\{?[23]\}?|[²³])?"
UNIT = re.compile(rf"(?:square |sq\.? |cubic )?(?:{_ONE}){_POWER}(?:(?:/| per )(?:{_ONE}){_POWER})?\.?")
_TRAILING = re.compile(
    rf"""(?: \\(?:text|textrm|mathrm|mbox)\s*\{{[\s~]*(?P<set>(?-x:{UNIT.pattern}))\s*\}}(?P<power>{_POWER})
    | (?<=\d)\ (?P<plain>(?=[a-z]{{3}}|[cm]m\b)(?-x:{UNIT.pattern}))
    | (?<=[\d\s)}}])(?P<information>(?:bit|nat)s?)
    | (?P<degrees>°|\^\{{?\\circ\}}?|\\degree) )(?=[\s$}}.]*$)""",
    re.VERBOSE,
)
_PLAIN_NUMBER = re.compile(r"[\s$]*(?:\\boxed\{)?-?[\d.]+\}?[\s$]*")


def without_units(answer: str, reference: str) -> tuple[str, str]:
    """Drop a unit that ends one of the two, or the same unit from both. Degrees stay, as π/180, against an angle."""
    (left, unit), (right, other_unit) = _split(answer), _split(reference)
    if {unit, other_unit} in ({"deg", ""}, {"deg", "rad"}):
        bare = right if unit == "deg" else left
        if "rad" in (unit, other_unit) or not _PLAIN_NUMBER.fullmatch(bare) or len(bare.partition(".")[2].strip()) > 2:
            return _split(answer, "°" * (unit == "deg"))[0], _split(reference, "°" * (other_unit == "deg"))[0]
    elif unit and other_unit and unit != other_unit:
        cause = f"this is in {unit}, and the reference in {other_unit}. Units are not converted: use the reference's."
        raise InputError(cause, answer, len(left))
    return left, right


def _split(text: str, replacement: str = "") -> tuple[str, str]:
    """The text without its last unit, and that unit in one spelling."""
    found = _TRAILING.search(text, max(0, len(text) - 100))
    head = re.sub(r"(?:\s|~|\\[,; ])+$", "", text[: found.start()][-100:]) if found else ""
    if not found or not head or head.endswith(("_", "_{")):  # a subscript is no unit
        return text, ""
    # In sin 30° the degrees belong to the angle.
    if found["degrees"] and not re.fullmatch(r"[^a-z]*(\\boxed\{|\w\s*=)?[^a-z]*", head):
        return text, ""
    written = (
        "deg" if found["degrees"] else (found["set"] or found["plain"] or found["information"]) + (found["power"] or "")
    )
    unit = re.sub(r"[A-Za-z]+", lambda word: _SYMBOLS.get(word[0], word[0]), written.replace(" per ", "/"))
    unit = re.sub(r"[{}^.]", "", unit).translate(str.maketrans("²³", "23"))
    unit = re.sub(r"(?:square|sq) (.*)", r"\g<1>2", re.sub(r"cubic (.*)", r"\g<1>3", unit))
    return text[: max(0, found.start() - 100)] + head + replacement + text[found.end() :], unit
