"""What a general search tries, and in which order: shapes of functions, sizes, and layouts of the space."""

from collections.abc import Callable, Iterator
from itertools import product

from verify.backends.evaluation import Sizes
from verify.language.claims import Claim
from verify.language.terms import Symbol, has, size
from verify.search.general import genes as heredity
from verify.search.general import shapes
from verify.search.general.continuous import needs_densities
from verify.search.general.frames import Dependence, Frame, Layout
from verify.search.general.setting import Setting

Trial = tuple[str, Sizes, Layout]
_ALL_PARITIES = {8: 7, 40: 15, 20: 15}  # so many are all equal most often


class Plan:
    def __init__(self, claim: Claim, spend: Callable[[float], None]) -> None:
        self.claim, self.spend = claim, spend
        self._settings: dict[str, tuple[Setting, Dependence]] = {}

    def setting(self, shape: str) -> tuple[Setting, Dependence]:
        if shape not in self._settings:
            setting = Setting(self.claim, shape)
            self._settings[shape] = setting, Dependence(setting)
            self.spend(1 + sum(map(size, setting.whole.parts)) / 50)
        return self._settings[shape]

    def frame(self, trial: Trial) -> Frame:
        """Raises TooLarge."""
        return Frame(*self.setting(trial[0]), *trial[1:])

    def shapes(self) -> list[str]:
        if not any(map(shapes.takes_a_shape, self.claim.symbols)):
            return ["quadratic"]
        if any(has(part, "has_gradient", "derivative", "gradient", "hessian") for part in self.claim.parts):
            return list(shapes.SMOOTH)
        if needs_densities(self.claim):  # the law of an affine function is known
            return ["affine", "quadratic"]
        if any(has(part, "lipschitz") for part in self.claim.parts):
            first = ["affine", "kink", "largest"]
        elif any(has(part, "convex", "concave", "strongly_convex") for part in self.claim.parts):
            first = ["quadratic", "affine", "kink"]
        else:
            first = ["steps", "quadratic", "ramp"]
        return list(dict.fromkeys([*first, *shapes.SHAPES]))

    def layouts(self, setting: Setting, dependence: Dependence) -> list[Layout]:
        if not setting.random:
            return [Layout("close", 2)]
        kinds = [("close", 2), ("close", 3), ("close", 4), ("apart", 2), ("close", 6), ("apart", 3), ("close", 8)]
        if dependence.is_conditional:
            kinds[1:1] = [("apart", 2), ("chain", 2), ("tree", 2)]
            kinds += [("chain", 3)]
        if any(given.relation.op == "are_independent" for given in setting.givens) or dependence.alike:
            kinds[3:3] = [("joint", 4), ("parity", 2)] if setting.integers else [("joint", 4)]
        if dependence.indexed and dependence.alike:
            kinds.insert(0, ("counts", 2))
        if dependence.indexed:  # these serve where the givens ask for many members
            kinds += [("counts", 2), ("close", 1)]
        return [Layout(*kind) for kind in dict.fromkeys(kinds)]

    def trials(self) -> Iterator[Trial]:
        """The simplest first, so that each of the shapes, the sizes and the layouts soon gets a turn."""
        names = self.shapes()
        setting, dependence = self.setting(names[0])
        choices, layouts = setting.nearest_sizes(_patterns(setting)), self.layouts(setting, dependence)
        places = product(range(len(names)), range(len(choices)), range(len(layouts)))
        for shape, sizes, layout in sorted(places, key=lambda p: (1 + p[0]) * (1 + 0.7 * p[1]) * (1 + 0.9 * p[2])):
            yield names[shape], choices[sizes], layouts[layout]

    def smaller(self, trial: Trial) -> Iterator[Trial]:
        """The same shape and layout with the largest size cut down, the smallest first."""
        shape, sizes, layout = trial
        x = max(sizes, key=sizes.__getitem__, default=None)
        wanted = ({**sizes, x: n} for n in (2, 3, 4, 5, 6, 8, 12, 20) if x is not None and n < sizes[x])
        for fewer in self.setting(shape)[0].nearest_sizes(wanted):
            is_few = layout.kind == "counts" and max(fewer.values()) < 5
            yield from [(shape, fewer, Layout("close", 2) if is_few else layout)] * (fewer != sizes)

    def large_trials(self, lengths: tuple[int, ...] = (8, 40, 20, 100, 5)) -> Iterator[Trial]:
        """Each size in turn is large, and the others are small."""
        setting, dependence = self.setting(self.shapes()[0])
        small = dict.fromkeys(setting.integers, 1) | dict.fromkeys(setting.alphabets, 2)
        choices = list(product(self.shapes()[:3], lengths))
        if not dependence.indexed:  # with no sample, the shape of a function matters more than a size
            choices.sort(key=lambda choice: lengths.index(choice[1]))
        for name, large in choices:
            for sizes in setting.nearest_sizes(small | {x: large} for x in small):
                if dependence.indexed and large > 5:
                    yield name, sizes, Layout("counts", 2)
                if any(given.relation.op == "are_independent" for given in setting.givens):
                    full = {x: _ALL_PARITIES.get(n, n) if n == large else n for x, n in sizes.items()}
                    yield from ((name, each, Layout("parity", 2)) for each in setting.nearest_sizes([full]))
                yield from ((name, sizes, Layout("close", atoms)) for atoms in (2, 1, min(large, 8)))


def _patterns(setting: Setting) -> Iterator[dict[Symbol, int]]:
    """Lengths of families vary before the dimensions of vectors do."""
    vectors = Claim(setting.space.statement, tuple(Symbol("x", heredity.value_sort(f)) for f in setting.claim.symbols))
    dimensions = [x for x in setting.integers if x in vectors.dimensions]
    lengths = [x for x in setting.integers if x not in dimensions]
    for length, dimension, letters in ((1, 1, 2), (2, 1, 2), (2, 2, 2), (3, 1, 2), (1, 2, 3), (3, 3, 3), (4, 2, 4)):
        sizes = dict.fromkeys(lengths, length) | dict.fromkeys(dimensions, dimension)
        sizes |= dict.fromkeys(setting.alphabets, letters)
        yield sizes
        for group in (lengths, dimensions):
            yield from (sizes | {x: sizes[x] - 1} for x in group if len(group) > 1 and sizes[x] > 1)
    yield dict.fromkeys(lengths, 0) | dict.fromkeys(dimensions, 1) | dict.fromkeys(setting.alphabets, 1)
