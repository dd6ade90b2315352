"""Claims with O, o, Ω, Θ, ∼, ≲ or an absolute constant.

`meaning`, `lasting` and `evidence` are trusted: they say which theorems settle such a claim. The rest searches.
"""
