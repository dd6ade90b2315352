"""What the English descriptions of symbols mean: "independent", "a unit vector", "Poisson with mean λ"."""

import re
from collections.abc import Callable, Iterator

from verify.documents.facts import Role
from verify.notation.letters import letter_of

# A description is lower-case words in which formulas stand as ⟦k⟧. Each phrase that is understood is cut out of it.
Meaning = tuple[Role, str]

_F = r"⟦(\d+)⟧"
_WITH = r"(?:\s*(?:random variables?|r\.?v\.?s?|distribution|distributed|law|variables?))*\s*,?\s*(?:with|of|having)\s+"
_LAWS = [
    (r"standard (?:normal|gaussian)s?", r"\mathcal{{N}}(0, 1)"),
    (rf"(?:normal(?:ly)?|gaussian)s?{_WITH}mean {_F} ,? ?and variance {_F}", r"\mathcal{{N}}({}, {})"),
    (rf"(?:normal(?:ly)?|gaussian)s?{_WITH}mean {_F} ,? ?and standard deviation {_F}", r"\mathcal{{N}}({}, ({})^2)"),
    (rf"(?:normal(?:ly)?|gaussian)s?{_WITH}(?:mean zero|zero mean) and variance {_F}", r"\mathcal{{N}}(0, {})"),
    (rf"(?:cent(?:e?red)|zero.mean) (?:normal|gaussian)s?{_WITH}variance {_F}", r"\mathcal{{N}}(0, {})"),
    (
        rf"bernoulli(?:{_WITH}(?:parameter|mean|(?:success )?probability) {_F}|\s*\(\s*{_F}\s*\))",
        r"\mathrm{{Bern}}({})",
    ),
    (rf"binomial(?:ly)?{_WITH}parameters {_F} and {_F}", r"\mathrm{{Bin}}({}, {})"),
    (rf"poisson(?:{_WITH}(?:parameter|mean|rate) {_F}|\s*\(\s*{_F}\s*\))", r"\mathrm{{Poi}}({})"),
    (rf"exponential(?:ly)?{_WITH}(?:rate parameter|rate|parameter) {_F}", r"\mathrm{{Exp}}({})"),
    (rf"exponential(?:ly)?{_WITH}mean {_F}", r"\mathrm{{Exp}}(1/({}))"),
    (rf"geometric(?:ally)?{_WITH}(?:parameter|(?:success )?probability) {_F}", r"\mathrm{{Geom}}({})"),
    (r"standard exponentials?", r"\mathrm{{Exp}}(1)"),
    (r"rademacher|(?:uniform(?:ly)?|random|fair)(?: random)? signs?", r"\mathrm{{Rademacher}}"),
]
_UNIFORM = re.compile(
    rf"uniform(?:ly)?(?: distributed| distribution| random variable)? (?:on|over|in)(?: the interval)? {_F}"
)
_LAW_BY_NAME = re.compile(rf"\b(normal|gamma|beta|binomial|poisson|exponential|geometric|bernoulli|uniform) {_F}")
_INTERVAL = re.compile(r"\s*(?:\\left)?[(\[]([^,]+),([^,]+?)(?:\\right)?[)\]]\s*")
_WRITTEN_LAW = re.compile(r"\W*(?:\\[a-z]+\W*)?(?:N|Ber\w*|Bin\w*|Poi\w*|Exp\w*|Unif\w*|Geo\w*)\W*[(\[].*", re.DOTALL)

# A phrase, the sort that it gives (if any), and what it asserts of each subject {0}.
_PHRASES: list[tuple[str, str, list[str]]] = [
    (r"(?:symmetric,? )?(?:and )?positive[ -]semi-?definite|psd", "square matrix", [r"{0} \succeq 0"]),
    (r"(?:symmetric,? )?(?:and )?positive[ -]definite", "square matrix", [r"{0} \succ 0"]),
    (r"(?:symmetric|hermitian)(?= .*matri|\s*$)", "square matrix", [r"{0} = {0}^\top"]),
    (r"(?:orthogonal )?projections?(?= .*matri)", "square matrix", [r"{0}^\top {0} = {0}"]),
    (r"(?:row.)?stochastic(?= matri)", "square matrix", [r"{0} \mathbf{{1}} = \mathbf{{1}}"]),
    (r"idempotent", "square matrix", ["{0} {0} = {0}"]),
    (r"orthonormal columns", "matrix", [r"{0}^\top {0} = I"]),
    (r"(?:orthogonal|orthonormal|unitary|rotation)(?= .*matri)", "square matrix", [r"{0}^\top {0} = I"]),
    (r"full(?: column| row)?[ -]rank", "matrix", []),
    (r"invertible|non-?singular|square(?= .*matri)", "square matrix", []),
    (r"random variables?|r\.?v\.?'?s?", "random variable", []),
    (r"unit vectors?", "vector", [r"\|{0}\|_2 = 1"]),
    (
        r"(?:(?:strictly )?positive (?:probability )?(?:distributions?|pmfs?)"
        r"|(?:probability )?(?:distributions?|vectors?|pmfs?|mass functions?)[^,]*"
        r" with (?:full support|(?:strictly )?positive (?:entries|masses|probabilities)))",
        "positive distribution",
        [],
    ),
    (
        r"(?:probability )?(?:distributions?|mass functions?)|probability (?:vectors?|measures?)|p\.?m\.?f\.?s?",
        "distribution",
        [],
    ),
    (r"(?:column )?(?<!random )vectors?", "vector", []),
    (r"(?<!random )matri(?:x|ces)", "matrix", []),
    (r"natural numbers?|positive integers?", "integer", [r"{0} \ge 1"]),
    (r"integers?", "integer", []),
    (r"events?", "event", []),
    (r"indicators?(?! of| func| matri| vec)(?: (?:random )?variables?)?", "", [r"{0} \in \{{0, 1\}}"]),
    (r"digamma functions?", "digamma", []),
    (r"functions?(?! of)|densit(?:y|ies)|p\.?d\.?f\.?s?", "function", []),
    (r"(?<!non-)(?<!not )(?:strictly )?convex(?! set| sub| hull| comb| cone| body)", "", ["{0}: convex"]),
    (r"(?<!non-)(?<!not )(?<!log-)(?:strictly )?concave", "", ["{0}: concave"]),
    (r"(?:twice |continuously )*differentiable", "", []),
    (r"(?:strictly )?positive", "", ["{0} > 0"]),
    (r"non-?negative", "", [r"{0} \ge 0"]),
    (r"(?:strictly )?negative", "", ["{0} < 0"]),
    (r"non-?zero(?! mean)", "", [r"{0} \ne 0"]),
    (r"cent(?:e?red)|zero.mean|(?:mean|expectation|expected value).(?:of )?(?:zero|0)", "", [r"\mathbb{{E}}[{0}] = 0"]),
    (r"unit variance", "", [r"\mathrm{{Var}}({0}) = 1"]),
    (r"real[ -]valued", "", []),
    (r"real numbers?|reals?|numbers?|scalars?|constants?", "real", []),
]
# A property with a constant in it, as in "$L$-Lipschitz".
_WITH_A_CONSTANT = [
    (rf"{_F} ?- ?lipschitz(?: continuous)?", "{{0}}: {}-Lipschitz"),
    (rf"{_F} ?- ?smooth", "{{0}}: {}-smooth"),
    (rf"{_F} ?- ?strongly convex", "{{0}}: {}-strongly convex"),
    (rf"sub-?gaussian{_WITH}variance (?:proxy|parameter|factor) {_F}", "{{0}}: sub-Gaussian({})"),
    (rf"(?:drawn|sampled) from (?:an? |the )?(?:fixed )?(?:law |distribution |density )?{_F}", r"{{0}} \sim {}"),
    (rf"eigenvectors? of {_F},? with (?:the )?(?:corresponding )?eigenvalue {_F}", "{} {{0}} = {} {{0}}"),
    (rf"^ *(?:stands? for|(?:short|shorthand) for) {_F}", "{{0}} = {}"),
]
# A name for a quantity of a random variable, in a description such as "the variance of $X$".
_OF = rf"(?:of|between) (?:the )?(?:random )?(?:variables? |vector )?{_F}"
_QUANTITIES = [
    (rf"(?<!sample )(?<!conditional )(?:mean|expectation|expected value) {_OF}", r"\mathbb{E}[{1}] = {0}"),
    (rf"(?<!sample )(?<!conditional )(?:variance|covariance matrix) {_OF}", r"\mathrm{Var}({1}) = {0}"),
    (rf"(?<!sample )(?:standard deviation|sd) {_OF}", r"\mathrm{SD}({1}) = {0}"),
    (rf"(?<!sample )correlation(?: coefficient)? {_OF} and {_F}", r"\mathrm{Corr}({1}, {2}) = {0}"),
    (
        rf"(?<!empirical )(?:c\.?d\.?f\.?|(?:cumulative )?distribution function) {_OF}",
        r"{0}(z) := \mathbb{P}({1} \le z)",
    ),
    (rf"(?:m\.?g\.?f\.?|moment.generating function) {_OF}", r"{0}(z) := \mathbb{E}[e^{z {1}}]"),
]
_FILLER = re.compile(
    r"\b(?:an?|any|all|every|each|two|three|four|pair|of|and|with|on|over|the|same|common|some|arbitrary|fixed|given"
    r"|discrete|finite|joint(?:ly)?|following|distributed|defined|set|alphabets?|space|sample|probability|also|both|in|taking|values"
    r"|possibly|not necessarily \w+|having|as|to|according|variables?|distribution|respectively|now|again"
    r"|length|size|dimension|second|third|another|other|one)\b|\W"
)
_INDEPENDENT = r"(?<!not )(?<!pairwise )(?<!necessarily )(?:mutually |conditionally |statistically )?independent"
_IID = r"i\.? ?i\.? ?d\.?|independent,? (?:and )?identically distributed"
_RESTRICTS = re.compile(
    r"convex|concave|sub-?(?:gaussian|exponential)|bounded|lipschitz|optim|m(?:in|ax)im|solution|root|estimat|eigen|large"
    r"|small|universal|absolute|monoton|creasing|orthon|orthog|project|diagonal|uniform|binary|unbiased|consistent|even|odd"
    r"|continuous|disjoint|conjugate|densit|suitabl|appropriate|stationary|gaussian|normal|indicator"
    r"|solves|takes|lies|vanish|between|less|greater|at (?:le|mo)"
)


def restricts(words: str) -> bool:
    return bool(_RESTRICTS.search(words))


def _may_be_a_matrix(name: str) -> bool:
    """In "the Hessian of f is positive definite" and "the orthogonal columns z_j", the words are about another."""
    return not letter_of(name).islower() or name.startswith(r"\mathrm")


class Description:
    """Reads what `words` say of `subjects`. `formula(k)` gives the text of formula k, or its subject if it has one."""

    def __init__(self, words: str, subjects: list[str], formula: Callable[[str], str]) -> None:
        self.words = words
        self.subjects = subjects
        self.formula = formula

    def _take(self, pattern: str | re.Pattern[str]) -> list[str] | None:
        """Cut a phrase out of the words, and return its formulas."""
        match = re.search(
            pattern if isinstance(pattern, re.Pattern) else rf"(?<![\w-])(?:{pattern})(?![\w-])", self.words
        )
        if match is None:
            return None
        self.words = f"{self.words[: match.start()]} {self.words[match.end() :]}"
        return [self.formula(slot) for slot in match.groups() if slot]

    def meanings(self) -> Iterator[tuple[Role, str, tuple[str, ...]]]:
        """Each fact's role, text and subjects."""
        for text in self._dependence():
            yield Role.HYPOTHESIS, text, tuple(self.subjects)
        for role, template in [*self._properties(), *self._law(), *self._phrases(), *self._moments()]:
            for subject in self.subjects:
                yield role, template.replace("{0}", subject), (subject,)

    def unread(self) -> str:
        """The words that are left once `meanings` has been read."""
        return " ".join(_FILLER.sub(" ", re.sub(_F, "", self.words)).split())

    def _dependence(self) -> Iterator[str]:
        listed = ", ".join(self.subjects)
        if self._take(r"markov chain(?: in (?:that|this) order)?") is not None and len(self.subjects) > 2:
            yield r" \to ".join(self.subjects)
        if of := self._take(rf"(?:deterministic )?functions? of {_F}"):
            yield rf"H({listed} \mid {of[0]}) = 0"
        if not re.search(rf"{_INDEPENDENT}|{_IID}", self.words):
            return
        given = self._take(rf"(?:given|condition(?:ed|al|ally) on) {_F}")
        condition = rf" \mid {given[0]}" if given else ""
        if other := self._take(rf"{_INDEPENDENT} (?:of|from) {_F}(?: and {_F})?"):
            yield rf"{listed} \perp {', '.join(other)}{condition}"
        elif (len(self.subjects) > 1 or listed.endswith("_{i}")) and not given:
            identical = self._take(_IID) is not None
            self._take(_INDEPENDENT)
            yield f"{listed}: {'iid' if identical else 'independent'}"
        elif len(self.subjects) == 2:
            self._take(_INDEPENDENT)
            yield r" \perp ".join(self.subjects) + condition

    def _properties(self) -> Iterator[Meaning]:
        self._take(rf"(?:(?:their|its) )?(?:sample|empirical) (?:means?|averages?)(?: {_F})?")
        for pattern, template in _QUANTITIES if len(self.subjects) == 1 and "bar" not in self.subjects[0] else ():
            found = re.search(pattern, self.words)
            if found and all(re.fullmatch("[A-Z]", self.formula(slot)) for slot in found.groups()):
                for k, variable in enumerate(self._take(re.compile(pattern)) or (), 1):
                    template = template.replace(f"{{{k}}}", variable)
                yield Role.HYPOTHESIS, template
        if self.subjects and self.subjects[0].endswith("^{2}") and self._take("sample variance(?! of)") is not None:
            x = "X" if self.subjects[0][0].isupper() else "x"
            yield Role.HYPOTHESIS, rf"{{0}} := \frac{{1}}{{n - 1}} \sum_{{i=1}}^n ({x}_i - \bar{{{x}}})^2"
        for pattern, template in _WITH_A_CONSTANT:
            if (constants := self._take(pattern)) is not None:
                yield Role.HYPOTHESIS, template.format(*constants)
        while value := self._take(rf"{_F} with probability {_F}"):
            yield Role.HYPOTHESIS, rf"\mathbb{{P}}({{0}} = {value[0]}) = {value[1]}"

    def _law(self) -> Iterator[Meaning]:
        for pattern, template in _LAWS:
            if (parameters := self._take(pattern)) is not None:
                yield Role.HYPOTHESIS, r"{0} \sim " + template.format(*parameters)
                return
        if (named := _LAW_BY_NAME.search(self.words)) and self.formula(named[2]).startswith("("):
            self.words = self.words.replace(named[0], " ")
            yield Role.HYPOTHESIS, rf"{{0}} \sim \mathrm{{{named[1].title()}}}{self.formula(named[2])}"
        elif (on := _UNIFORM.search(self.words)) and (ends := _INTERVAL.fullmatch(self.formula(on[1]))):
            self._take(_UNIFORM)
            yield Role.HYPOTHESIS, rf"{{0}} \sim \mathrm{{Unif}}({ends[1]}, {ends[2]})"
        elif (slot := re.search(_F, self.words)) and _WRITTEN_LAW.fullmatch(self.formula(slot[1])):
            self._take(slot[0])
            yield Role.HYPOTHESIS, rf"{{0}} \sim {self.formula(slot[1])}"

    def _phrases(self) -> Iterator[Meaning]:
        slot = re.search(_F, self.words)
        if (
            slot
            and re.search("matri|vector", self.words)
            and re.fullmatch(r"\s*\w+\s*\\times\s*\w+\s*", self.formula(slot[1]))
        ):
            self._take(slot[0])
            yield Role.HYPOTHESIS, rf"{{0}} \in \mathbb{{R}}^{{{self.formula(slot[1])}}}"
        sorted_already = False
        for pattern, sort, assertions in _PHRASES:
            if self._take(pattern) is not None:
                if "matri" in sort and not all(map(_may_be_a_matrix, self.subjects)):
                    continue
                if sort.endswith("distribution") and all(subject[0] in "XYZ" for subject in self.subjects):
                    sort = "random variable"
                if sort and not sorted_already:
                    sorted_already = True
                    yield Role.SORT, sort
                yield from ((Role.HYPOTHESIS, assertion.format("{0}")) for assertion in assertions)
        if within := re.search(rf"\bin {_F}", self.words):
            space = self.formula(within[1])
            if _INTERVAL.fullmatch(space) or r"\mathbb" in space:
                self._take(within[0])
                yield Role.HYPOTHESIS, rf"{{0}} \in {space}"

    def _moments(self) -> Iterator[Meaning]:
        for words, operator in [
            ("mean|expectation|expected value", r"\mathbb{E}[{0}]"),
            ("variance", r"\mathrm{Var}({0})"),
            ("standard deviation|sd", r"\mathrm{Var}({0})"),
        ]:
            if re.search(r"\b(?:with|having|has|have)\b", self.words) and (value := self._take(rf"(?:{words}) {_F}")):
                yield Role.HYPOTHESIS, f"{operator} = " + (f"({value[0]})^2" if "deviation" in words else value[0])
