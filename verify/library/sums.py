"""Functions on finite alphabets."""

from verify.library.entries import axiom

_X = r"\exists x \in \mathcal{X} : "
max_attained = axiom("max_attained", _X + r"\max_y f(y) = f(x)", ["f: function"], known_as="attainment")
min_attained = axiom("min_attained", _X + r"\min_y f(y) = f(x)", ["f: function"], known_as="attainment")
