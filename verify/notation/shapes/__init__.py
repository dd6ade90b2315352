"""Which letters of a document's step are vectors and matrices, and of what sizes.

`sketch` reduces the surface of each formula to a form of the `calculus`. `ranks` finds the numbers, vectors and
matrices under which the forms cost least, `sizes` gives them the most general sizes that fit, and `found` is
the result. `inference` joins them.
"""
