"""Which letters of a document's step are vectors and matrices, and of what sizes.

`sketch` reduces the surface of each formula to a form of the `calculus`. `ranks` finds the numbers, vectors and
matrices under which the forms cost least, and `sizes` gives them the most general sizes that fit. `inference` joins
these, and hands the reader what it has `found`.
"""
