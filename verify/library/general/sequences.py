"""Limits of sequences of real numbers."""

from functools import partial

from verify.library.entries import axiom, lemma
from verify.library.steps import EACH_POINT, SUPPOSE_NOT, Step, at, at_point, have, induction, obtain, take, use

_FROM_ONE = r"\forall k \in \{1, \dots\} :"
_EVERY_MARGIN = r"\forall t : 0 < t \implies "


def _sequences(*names: str) -> list[str]:
    return [*(rf"{name}_1, {name}_2, \dots \in \mathbb{{R}}" for name in names), r"k \in \mathbb{Z}"]


def _tends(a: str, limit: str) -> str:
    return rf"\lim_{{k \to \infty}} {a}_k = {limit}"


def _eventually(fact: str) -> str:
    return rf"\exists N \in \mathbb{{Z}} : \forall k \in \mathbb{{Z}} : N \le k \implies {fact}"


def _near(a: str, limit: str, margin: str = "t") -> str:
    return _eventually(rf"|{a}_k - ({limit})| \le {margin}")


definition = partial(axiom, known_as="the definition of a limit")
definition("limit_of_sequence", _tends("a", "L"), [*_sequences("a"), _EVERY_MARGIN + _near("a", "L")])
definition("sequence_near_its_limit", _near("a", "L"), [*_sequences("a"), _tends("a", "L"), "t > 0"])


def _by_margins(a: str, limit: str, *steps: Step) -> list[Step]:
    return [have(_EVERY_MARGIN + _near(a, limit), *steps), use("limit_of_sequence", a=f"{a}_i", L=limit)]


def _from(name: str, a: str, limit: str, margin: str) -> list[Step]:
    return [use("sequence_near_its_limit", a=f"{a}_i", L=limit, t=margin), obtain(name)]


lemma(
    "limit_of_combination",
    _tends("c", "u L + v M + w"),
    [*_sequences("a", "b", "c"), _tends("a", "L"), _tends("b", "M"), f"{_FROM_ONE} c_k = u a_k + v b_k + w"],
    known_as="the linearity of limits",
    steps=_by_margins(
        "c",
        "u L + v M + w",
        *_from("p", "a", "L", "t / (2 |u| + 1)"),
        *_from("q", "b", "M", "t / (2 |v| + 1)"),
        take(r"\max(1, p, q)"),
        at(k="k"),
        r"|u| |a_k - L| \le t / 2",
        r"|v| |b_k - M| \le t / 2",
    ),
)
lemma(
    "squeeze",
    _tends("c", "L"),
    [*_sequences("a", "b", "c"), _tends("a", "L"), _tends("b", "L"), rf"{_FROM_ONE} a_k \le c_k \land c_k \le b_k"],
    known_as="the squeeze theorem",
    steps=_by_margins(
        "c", "L", *_from("p", "a", "L", "t"), *_from("q", "b", "L", "t"), take(r"\max(1, p, q)"), at(k="k")
    ),
)
_SIZE = "(|L| + |M| + t + 1)"
lemma(
    "limit_of_product",
    _tends("c", "L M"),
    [*_sequences("a", "b", "c"), _tends("a", "L"), _tends("b", "M"), f"{_FROM_ONE} c_k = a_k b_k"],
    known_as="the product of limits",
    steps=_by_margins(
        "c",
        "L M",
        *_from("p", "a", "L", f"t / {_SIZE}"),
        *_from("q", "b", "M", f"t / {_SIZE}"),
        take(r"\max(1, p, q)"),
        at(k="k"),
        r"|a_k| \le |L| + 1",
        rf"|a_k| |b_k - M| \le (|L| + 1) (t / {_SIZE})",
        rf"|M| |a_k - L| \le |M| (t / {_SIZE})",
        r"|a_k b_k - L M| \le |a_k| |b_k - M| + |M| |a_k - L|",
    ),
)

_START = r"|F_p - p L|"
lemma(
    "sum_of_near_steps",
    r"\forall j \in \mathbb{Z} : p \le j \implies |F_j - j L| \le |F_p - p L| + (j - p) t",
    [*_sequences("F"), r"p \in \mathbb{N}", r"\forall k \in \mathbb{Z} : p \le k \implies |F_{k+1} - F_k - L| \le t"],
    known_as="the triangle inequality",
    steps=[induction("j", "p", base=[], step=[at(k="j")])],
)
lemma(
    "cesaro",
    _tends("c", "L"),
    [
        *_sequences("a", "c", "F"),
        _tends("a", "L"),
        f"{_FROM_ONE} a_{{k+1}} = F_{{k+1}} - F_k",
        f"{_FROM_ONE} k c_k = F_k",
    ],
    known_as="Cesàro's lemma",
    steps=_by_margins(
        "c",
        "L",
        *_from("q", "a", "L", "t / 2"),
        have(r"\exists p \in \mathbb{Z} : p = \max(1, q)", take(r"\max(1, q)")),
        obtain("p"),
        have(r"\forall j \in \mathbb{Z} : p \le j \implies |F_{j+1} - F_j - L| \le t / 2", at(k="j + 1"), at(k="j")),
        use("sum_of_near_steps", F="F_i", p="p", L="L", t="t / 2"),
        take(rf"\max(p, \lfloor 2 {_START} / t \rfloor + 1)"),
        at(j="k"),
        at(k="k"),
        rf"{_START} \le k t / 2",
        r"|k c_k - k L| \le k t",
    ),
)

_FALLS = rf"{_FROM_ONE} a_{{k+1}} \le a_k"
_CLOSE = r"\exists p \in \mathbb{Z} : 1 \le p \land a_p \le M + t"
_LEAST = r"\inf_{i \in \{1, \dots\}} a_i"
lemma(
    "later_terms_are_smaller",
    r"\forall j \in \mathbb{Z} : p \le j \implies a_j \le a_p",
    [*_sequences("a"), r"p \in \mathbb{N}", _FALLS],
    known_as="induction",
    steps=[induction("j", "p", base=[], step=[at(k="j")])],
)
lemma(
    "monotone_sequence",
    r"\exists L : " + _tends("a", "L"),
    [*_sequences("a"), _FALLS, rf"{_FROM_ONE} b \le a_k"],
    known_as="the convergence of a bounded monotone sequence",
    steps=[
        have(rf"b \le {_LEAST}", EACH_POINT),
        have(rf"\forall j \in \{{1, \dots\}} : {_LEAST} \le a_j", at_point(_LEAST, "j")),
        at(j="1"),
        have(rf"\exists M : M = {_LEAST}", take(_LEAST)),
        obtain("M"),
        *_by_margins(
            "a",
            "M",
            have(
                _CLOSE,
                SUPPOSE_NOT,
                have(rf"M + t \le {_LEAST}", EACH_POINT, SUPPOSE_NOT, have(_CLOSE, take("i"))),
            ),
            obtain("p"),
            use("later_terms_are_smaller", a="a_i", p="p"),
            take("p"),
            at(j="k"),
        ),
        take("M"),
    ],
)
