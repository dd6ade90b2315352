"""A script: it adds the imaginary error function by one record, and prints the status of each given statement."""

import json
import sys

from verify.language.terms import Asymptotic, Interval, Symmetry
from verify.operators.arithmetic import ONE, ZERO
from verify.operators.elementary import PI, exp, function

if __name__ == "__main__":
    function(
        "erfi",
        interval=Interval(),
        slope=lambda u: 2 * exp(u**2) / PI ** (ONE / 2),
        monotone=1,
        values={ZERO: ZERO},
        asymptotic=lambda u: Asymptotic(exp(u**2) / (u * PI ** (ONE / 2)), ONE, u**-2),
        symmetry=Symmetry(-1),
        ball=lambda x: x.erfi(),
        floats="scipy.special:erfi",
        sympy="erfi",
    )

    from verify.engine.settling import verdict_on
    from verify.notation import read_claim

    claims = (read_claim(statement, given) for statement, *given in json.loads(sys.argv[1]))
    print(json.dumps([verdict_on(claim, 60, 0, False).status for claim in claims]))
