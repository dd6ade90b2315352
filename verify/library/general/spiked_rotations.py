"""Under a prior that a rotation keeps, the mean free energy is the same at a spike and at its rotation."""

from verify.library.entries import axiom, lemma
from verify.library.general.largest_forms import NOISE, SQUARE
from verify.library.general.means import everywhere, has_a_mean
from verify.library.general.moments import mean
from verify.library.general.pac_bayes import over_u
from verify.library.general.spiked_models import PRIOR, energy, free_energy, partition
from verify.library.steps import UNFOLD, at, have, use

_ORTHOGONAL = [rf"U \in {SQUARE}", r"U U^\top = I"]
_INVARIANCE = "the invariance of a law under rotations"
axiom(
    "normal_rotation",
    mean(r"f(U^\top Z U)") + f" = {mean('f(Z)')}",
    [*NOISE, *_ORTHOGONAL, rf"f: {SQUARE} \to \mathbb{{R}}", has_a_mean("f(Z)")],
    known_as="the invariance of the standard normal law under rotations",
)


def _turned(text: str) -> str:
    return text.replace("v v^", "w w^")


_SPIKES = [*_ORTHOGONAL, r"w \in \mathbb{R}^n", "w = U v"]
_BACK = r"(U^\top A U)"
lemma(
    "spiked_energy_turned",
    f"{_turned(energy('(U x)', 'A'))} = {energy('x', _BACK)}",
    [r"x, v \in \mathbb{R}^n", rf"A \in {SQUARE}", *_SPIKES],
    known_as="matrix algebra",
    steps=[r"U^\top U = I", r"U^\top w = v"],
)
lemma(
    "mean_of_same_law",
    f"{mean('g(X)')} = {mean('g(Y)')}",
    [
        r"X, Y: random vector in \mathbb{R}^n",
        r"g: \mathbb{R}^n \to \mathbb{R}",
        r"X \overset{d}{=} Y",
        r"\forall x \in \mathbb{R}^n : 0 \le g(x)",
    ],
    known_as="the definition of equal laws",
    steps=[UNFOLD, at(g="x => g(x)")],
)
_TURNING = [*PRIOR, *_SPIKES, r"\|w\|_2 = 1", r"U V \overset{d}{=} V", r"\beta > 0"]
_AT_TURNED = over_u(f"e^{{{_turned(energy('(U V(u))', 'A'))}}}")
lemma(
    "spiked_turned",
    f"{_turned(free_energy('A'))} = {free_energy(_BACK)}",
    [*_TURNING, rf"A \in {SQUARE}"],
    known_as=_INVARIANCE,
    steps=[
        use("spiked_partition", v="w", A="A"),
        use("spiked_partition", v="v", A=_BACK),
        have(
            rf"\forall u \in \Omega : {_turned(energy('(U V(u))', 'A'))} = {energy('V(u)', _BACK)}",
            use("spiked_energy_turned", x="V(u)"),
        ),
        f"{_AT_TURNED} = {partition(_BACK)}",
        use("mean_of_same_law", X="u => U V(u)", Y="u => V(u)", g=f"x => e^{{{_turned(energy('x', 'A'))}}}"),
        use("scaled_log_congr", x=_turned(partition("A")), y=partition(_BACK), n="n", s=r"\beta", t=r"\beta"),
    ],
)
_ROTATED = free_energy(r"(U^\top Z U)")
lemma(
    "spiked_mean_is_invariant",
    f"{mean(_turned(free_energy()))} = {mean(free_energy())}",
    [*_TURNING, *NOISE],
    known_as=_INVARIANCE,
    steps=[
        use("integrable_spiked", v="v"),
        use("integrable_spiked", v="w"),
        *(
            have(rf"\forall x \in {SQUARE} : {fact}", use("spiked_partition", A="x"))
            for fact in (rf"{partition('x')} \text{{ is finite}}", f"0 < {partition('x')}")
        ),
        use("normal_rotation", f="x => " + free_energy("x")),
        everywhere(f"{_ROTATED} = {_turned(free_energy())}", use("spiked_turned", A="Z")),
        f"{mean(_ROTATED)} = {mean(_turned(free_energy()))}",
    ],
)
