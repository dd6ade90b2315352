"""`verify lint` on a document of 300 different steps: from cold, and again after one edit.

Usage: python tests/benchmarks/lint.py. The targets are 60 s and 3 s on two cores. CPU time includes the workers'.
"""

import json
import os
import sys
import tempfile
from pathlib import Path

from measuring import measure

# Fifteen steps of the usual kinds. Each section fills in its own numbers and letters, so that none is a repeat.
SECTION = r"""
\section{Part @K}
For $x > 0$ we have
\[ \log(@Kx) \le @Kx - 1, \qquad \frac{x}{@K + x} = 1 - \frac{@K}{@K + x}. \]
Let $X_{@K}$, $Y$ and $Z$ be random variables. Then
\begin{align*}
  I(X_{@K}; Y, Z) &= I(X_{@K}; Y) + I(X_{@K}; Z \mid Y) \\
                  &\ge H(X_{@K}) - H(X_{@K} \mid Y),
\end{align*}
and for any constant $c$,
\begin{align*}
  E[(@KY - c)^2] &= @K^2 E[Y^2] - 2 \cdot @K c E[Y] + c^2 \\
                 &\ge \mathrm{Var}(@KY).
\end{align*}
Let $P$ and $Q$ be distributions. Then
\[ D(P \| Q) \ge \frac{2}{@K} \mathrm{TV}(P, Q)^2. \]
Let $T \sim \mathrm{Exp}(\lambda)$ with $\lambda > 0$. Its mean, scaled, is
\begin{align*}
  E[@KT] &= \int_0^\infty @K t \lambda e^{-\lambda t} \, dt \\
         &= \frac{@K}{\lambda}.
\end{align*}
For $A \in \mathbb{R}^{n \times n}$ and $v \in \mathbb{R}^n$,
\[ \|@K A v\|^2 = @K^2 v^\top A^\top A v. \]
Counting gives
\[ @K + 2 \cdot @K + \cdots + n \cdot @K = \frac{@K n (n + 1)}{2}, \]
\[ \sum_{i=1}^n (a_i - @K)^2 = \sum_{i=1}^n a_i^2 - 2 \cdot @K \sum_{i=1}^n a_i + @K^2 n, \]
\[ \binom{@K}{2} 2^{-1} = \frac{@K (@K - 1)}{4}. \]
The density $f$ of the noise satisfies
\[ P(\text{error}) \le \int_{@K}^\infty f(t) \, dt. \]
Define
\[ g(u) = @K u \log u. \]
"""


def document(sections):
    return "".join(SECTION.replace("@K", str(k)) for k in range(2, 2 + sections))


def main():
    text = document(20)
    command = [str(Path(sys.executable).with_name("verify")), "lint", "--json", "--jobs", "2", "notes.tex"]
    with tempfile.TemporaryDirectory() as folder:
        for name, content in (("cold", text), ("after one edit", text.replace(r"\le 7x - 1", r"\le 7x"))):
            Path(folder, "notes.tex").write_text(content, encoding="utf-8")
            run = measure(command, folder, environment=os.environ | {"XDG_CACHE_HOME": folder})
            counts = {status: count for status, count in json.loads(run.output)["counts"].items() if count}
            print(f"{name}: {run.seconds:.1f} s, {run.cpu:.1f} s of CPU; {sum(counts.values())} steps: {counts}")


if __name__ == "__main__":
    main()
