"""Definite integrals that have no antiderivative in closed form, each where it converges."""

from verify.library.entries import axiom

axiom(
    "gaussian_moment",
    r"\int_{-\infty}^\infty (x - m)^n e^{-q (x - m)^2} dx"
    r" = \frac{1 + (-1)^n}{2} \cdot \frac{\Gamma((n + 1)/2)}{q^{(n + 1)/2}}",
    ["q > 0", "n: integer", r"n \ge 0"],
    known_as="the Gaussian integral and its moments",
)
axiom(
    "gaussian_fourier_transform",
    r"\int_{-\infty}^\infty e^{-q (x - m)^2} \cos(a x + b) dx = \sqrt{\pi/q} \cdot e^{-a^2/(4 q)} \cos(a m + b)",
    ["q > 0"],
    known_as="the Fourier transform of a Gaussian",
)
axiom(
    "gaussian_integral_erfc",
    r"\int_{-\infty}^\infty e^{-q (x - m)^2} \operatorname{erfc}(a x + b) dx"
    r" = \sqrt{\pi/q} \cdot \operatorname{erfc}((a m + b)/\sqrt{1 + a^2/q})",
    ["q > 0"],
    known_as="the Gaussian integral of a Gaussian tail",
)
axiom(
    "gamma_integral",
    r"\int_0^\infty x^{s - 1} e^{-r x^p} dx = \frac{\Gamma(s/p)}{p \cdot r^{s/p}}",
    ["s, r, p > 0"],
    known_as="Euler's integral for the gamma function",
)
axiom(
    "gamma_integral_log",
    r"\int_0^\infty x^{s - 1} e^{-r x^p} \log(x) dx"
    r" = \frac{\Gamma(s/p)}{p^2 r^{s/p}} \cdot (\operatorname{digamma}(s/p) - \log r)",
    ["s, r, p > 0"],
    known_as="the derivative of Euler's integral for the gamma function",
)
axiom(
    "beta_integral",
    r"\int_0^1 x^{a - 1} (1 - x)^{b - 1} dx = \frac{\Gamma(a) \Gamma(b)}{\Gamma(a + b)}",
    ["a, b > 0"],
    known_as="Euler's integral for the beta function",
)
axiom(
    "beta_integral_log",
    r"\int_0^1 x^{a - 1} (1 - x)^{b - 1} \log(x) dx"
    r" = \frac{\Gamma(a) \Gamma(b)}{\Gamma(a + b)} \cdot (\operatorname{digamma}(a) - \operatorname{digamma}(a + b))",
    ["a, b > 0"],
    known_as="the derivative of Euler's integral for the beta function",
)
axiom(
    "frullani_integral",
    r"\int_0^\infty \frac{e^{-a x} - e^{-b x}}{x} dx = \log(b/a)",
    ["a, b > 0"],
    known_as="Frullani's integral",
)
