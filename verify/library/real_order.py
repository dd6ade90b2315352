"""Ways to compare two real numbers: by a multiple of their gap, or by an increasing function of each."""

from verify.library.entries import lemma

_ORDERS = {"le": r"\le", "lt": "<", "eq": "="}

for _op, _sign in (_ORDERS | {"ne": r"\ne"}).items():
    lemma(
        f"{_op}_of_scaled_gap",
        f"a {_sign} b",
        [r"m \cdot (b - a) = d - c", "0 < m", f"c {_sign} d"],
        known_as="multiplying by a positive number",
    )

for _op, _sign in _ORDERS.items():
    lemma(
        f"{_op}_of_log_{_op}_log",
        f"a {_sign} b",
        ["0 < a", "0 < b", rf"\log a {_sign} \log b"],
        known_as="the monotonicity of the logarithm",
    )
    lemma(
        f"{_op}_of_exp_{_op}_exp",
        f"a {_sign} b",
        [f"e^a {_sign} e^b"],
        known_as="the monotonicity of the exponential",
    )
    lemma(
        f"{_op}_of_sq_{_op}_sq",
        f"a {_sign} b",
        [*([r"0 \le a"] if _op == "eq" else []), r"0 \le b", f"a^2 {_sign} b^2"],
        known_as="the monotonicity of the square",
    )
    lemma(f"{_op}_of_cube_{_op}_cube", f"a {_sign} b", [f"a^3 {_sign} b^3"], known_as="the monotonicity of the cube")
