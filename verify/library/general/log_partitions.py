"""The derivatives of a log-partition function along a line, at a point near which it is finite."""

from functools import partial

from verify.library.entries import lemma
from verify.library.general.means import everywhere, integrable
from verify.library.general.moments import mean
from verify.library.steps import at, by, have, obtain, use

_VECTORS = r"\in \mathbb{R}^d"
_ALONG = r"\langle u, M \rangle"
log_partition = partial(lemma, known_as="the derivatives of a log-partition function")

lemma(
    "integrable_of_directions",
    integrable("Y"),
    [r"Y: random vector in \mathbb{R}^d", rf"\forall v {_VECTORS} : " + integrable(r"\langle v, Y \rangle")],
    known_as="domination",
    steps=[
        have(
            rf"\forall j \in \{{1, \dots, d\}} : {integrable('|Y_j|')}",
            use("exists_vector", a=r"\mathbb{1}\{i = j\}", n="d"),
            obtain("u"),
            everywhere(r"Y_j = \langle u, Y \rangle", use("inner_with_a_unit_vector", u="u", x="Y", j="j")),
            at(v="u"),
            use("integrable_of_le_abs", X=r"\langle u, Y \rangle", Y="|Y_j|"),
        ),
        integrable(r"\sum_{i=1}^d |Y_i|"),
        everywhere(r"\|Y\|_2 \le \sum_{i=1}^d |Y_i|", use("l2_le_l1", x="Y"), r"\|Y\|_1 = \sum_{i=1}^d |Y_i|"),
        use("integrable_of_dominated", X=r"\sum_{i=1}^d |Y_i|", Y=r"\|Y\|_2"),
        use("integrable_of_length", M="Y"),
    ],
)


def _weight(point: str) -> str:
    return rf"e^{{\langle {point}, M \rangle}}"


def _moments(point: str) -> list[str]:
    return [mean(f"{factor} {_weight(point)}") for factor in ("", _ALONG, f"{_ALONG}^2")]


_MOVED = r"\lambda + t u"
_LOG = rf"\log {mean(_weight(_MOVED))}"


def _derivatives(point: str, slope: str, bend: str) -> str:
    total, first, second = _moments(point)
    variance = f"{second} / {total} - ({first} / {total})^2"
    finite = (rf"{moment} \text{{ is finite}}" for moment in (total, first, second))
    facts = [f"0 < {total}", *finite, f"{slope} = {first} / {total}", f"{bend} = {variance}", rf"0 \le {variance}"]
    return r" \land ".join(facts)


def _between(s: str, a: str, b: str) -> str:
    return rf"\forall {s} \in \mathbb{{R}} : {a} < {s} \land {s} < {b} \implies"


_FAMILY = [r"M: random vector in \mathbb{R}^d", rf"\lambda, u {_VECTORS}"]
_AT_Z = mean(_weight(r"\lambda + z u"))
log_partition(
    "log_partition_along_a_line",
    _derivatives(_MOVED, rf"\partial_t ({_LOG})", rf"\partial_t^2 ({_LOG})"),
    [*_FAMILY, "a, b, t: real", "a < t", "t < b", rf"{_between('z', 'a', 'b')} {_AT_Z} < \infty"],
    steps=[
        r"\forall y \in \mathbb{R} : \forall \omega :"
        rf" \langle \lambda + y u, M \rangle = \langle \lambda, M \rangle + y {_ALONG}",
        use(
            "derivatives_of_free_energy",
            U=r"z, \omega => \langle \lambda + z u, M \rangle",
            X=_ALONG,
            Y=r"\langle \lambda, M \rangle",
            c="1",
            k="1",
        ),
        rf"\partial_t ({_LOG}) = \partial_t (1 \cdot {_LOG})",
        rf"\partial_t^2 ({_LOG}) = \partial_t^2 (1 \cdot {_LOG})",
    ],
)

_AT_THETA, _HERE = mean(_weight(r"\theta")), _weight(r"\lambda")
_NEAR = [*_FAMILY, "r > 0", rf"\forall \theta {_VECTORS} : \|\theta - \lambda\|_2 < r \implies {_AT_THETA} < \infty"]
_ROOM = r"r / (\|u\|_2 + 1)"
_SLOPE, _BEND = (rf"\left.\partial_t{order} ({_LOG})\right|_{{t = 0}}" for order in ("", "^2"))
log_partition(
    "derivatives_of_log_partition",
    _derivatives(r"\lambda", _SLOPE, _BEND),
    _NEAR,
    steps=[
        have(
            rf"{_between('z', f'-{_ROOM}', _ROOM)} {_AT_Z} < \infty",
            use("l2_scaled", z=r"\lambda + z u - \lambda", a="z", x="u"),
            r"\|\lambda + z u - \lambda\|_2 < r",
            at(theta=r"\lambda + z u"),
        ),
        use("log_partition_along_a_line", t="0", a=f"-{_ROOM}", b=_ROOM),
        r"\forall \omega : \langle \lambda + 0 u, M \rangle = \langle \lambda, M \rangle",
        *(f"{x} = {y}" for x, y in zip(_moments(r"\lambda"), _moments(r"\lambda + 0 u"), strict=True)),
    ],
)
_TOTAL, _FIRST, _ = _moments(r"\lambda")
_VECTOR = mean(f"{_HERE} M")
_PAIRED = rf"\langle u, {_HERE} M \rangle"
log_partition(
    "tilted_mean_along",
    rf"{integrable(f'{_HERE} M')} \land \langle {_VECTOR} / {_TOTAL}, u \rangle = {_FIRST} / {_TOTAL}",
    _NEAR,
    steps=[
        have(
            rf"\forall v {_VECTORS} : " + integrable(rf"\langle v, {_HERE} M \rangle"),
            use("derivatives_of_log_partition", u="v"),
            everywhere(rf"\langle v, {_HERE} M \rangle = \langle v, M \rangle {_HERE}"),
            use("integrable_of_le_abs", X=rf"\langle v, M \rangle {_HERE}", Y=rf"\langle v, {_HERE} M \rangle"),
        ),
        use("integrable_of_directions", Y=f"{_HERE} M"),
        use("derivatives_of_log_partition", u="u"),
        use("mean_inner", H="u", M=f"{_HERE} M"),
        everywhere(f"{_PAIRED} = {_ALONG} {_HERE}"),
        have(f"{mean(_PAIRED)} = {_FIRST}", by("at_each_outcome")),
        rf"\langle {_VECTOR} / {_TOTAL}, u \rangle = \langle u, {_VECTOR} \rangle / {_TOTAL}",
    ],
)
