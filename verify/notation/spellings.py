"""The many ways to write one thing. Each is mapped to a single LaTeX spelling, which is all that the parser knows."""

import unicodedata

from verify.operators import OPERATORS

_GREEK_NAMES = (
    "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi pi rho sigma tau upsilon phi chi psi "
    "omega Gamma Delta Theta Lambda Xi Pi Sigma Upsilon Phi Psi Omega"
)
GREEK = {
    f"\\{name}": unicodedata.lookup(
        f"GREEK {'CAPITAL' if name[0].isupper() else 'SMALL'} LETTER {name.upper().replace('LAMBDA', 'LAMDA')}"
    )
    for name in _GREEK_NAMES.split()
}
LETTERS = GREEK | {r"\ell": "ℓ", r"\vartheta": "ϑ", r"\varrho": "ϱ", r"\varsigma": "ς", r"\hbar": "ℏ"}
ACCENTS = {r"\bar": "\u0304", r"\hat": "\u0302", r"\tilde": "\u0303", r"\dot": "\u0307", r"\check": "\u030c"}
ACCENTS |= {r"\ddot": "\u0308", r"\breve": "\u0306", r"\underline": "\u0332"}

# A command, and the character that stands for it in Unicode input and in terminal output.
SIGNS = {
    r"\le": "≤", r"\ge": "≥", r"\ne": "≠", r"\approx": "≈", r"\in": "∈", r"\notin": "∉", r"\sim": "∼", r"\ll": "≪",
    r"\preceq": "⪯", r"\succeq": "⪰", r"\prec": "≺", r"\succ": "≻", r"\perp": "⊥", r"\to": "→", r"\mapsto": "↦",
    r"\implies": "⇒", r"\iff": "⇔", r"\land": "∧", r"\lor": "∨", r"\neg": "¬", r"\forall": "∀", r"\exists": "∃",
    r"\cdot": "·", r"\times": "×", r"\circ": "∘", r"\otimes": "⊗", r"\bigotimes": "⨂",
    r"\pm": "±", r"\mp": "∓", r"\sqrt": "√",
    r"\cup": "∪", r"\cap": "∩", r"\setminus": "∖", r"\emptyset": "∅", r"\infty": "∞", r"\dots": "…", r"\top": "⊤",
    r"\sum": "∑", r"\prod": "∏", r"\int": "∫", r"\partial": "∂", r"\nabla": "∇", r"\|": "‖",
    r"\langle": "⟨", r"\rangle": "⟩", r"\lfloor": "⌊", r"\rfloor": "⌋", r"\lceil": "⌈", r"\rceil": "⌉",
    r"\mathbb{E}": "𝔼", r"\mathbb{P}": "ℙ", r"\mathbb{R}": "ℝ", r"\mathbb{Z}": "ℤ", r"\mathbb{N}": "ℕ",
    r"\mathbf{1}": "𝟙", r"\lesssim": "≲", r"\gtrsim": "≳", r"\asymp": "≍",
}  # fmt: skip

_SYNONYMS = {
    r"\le": r"\leq \leqslant \leqq <= ⩽ ≦",
    r"\ge": r"\geq \geqslant \geqq >= ⩾ ≧",
    r"\ne": r"\neq",
    "<": r"\lt",
    ">": r"\gt",
    "=": r"==",
    ":=": r"\coloneqq \triangleq \doteq \defeq ≔ ≜",
    ":": r"\colon",
    "-": "− – ‐ ‑",
    "^": "**",
    "/": r"\div ÷ ∕ ⁄",
    "*": r"\ast \star ∗",
    "'": r"\prime ′ ’",
    "%": r"\%",
    "|": r"\vert",
    r"\mid": "∣",
    r"\|": r"\Vert \parallel ∥",
    r"\{": r"\lbrace",
    r"\}": r"\rbrace",
    "[": r"\lbrack",
    "]": r"\rbrack",
    r"\cdot": r"⋅ • ∙ \bullet \cdotp",
    r"\to": r"\rightarrow \longrightarrow \leftrightarrow -> ↔",
    r"\leftarrow": r"\gets \longleftarrow ←",
    r"\subseteq": r"\subset ⊆ ⊂",
    r"\implies": r"\Rightarrow \Longrightarrow => ⟹",
    r"\iff": r"\Leftrightarrow \Longleftrightarrow <=> ⟺",
    r"\land": r"\wedge",
    r"\lor": r"\vee",
    r"\neg": r"\lnot",
    r"\perp": r"\bot \indep \Perp ⟂ ⫫",
    r"\preceq": r"\preccurlyeq ≼",
    r"\succeq": r"\succcurlyeq ≽",
    r"\top": r"\intercal",
    r"\odot": "⊙",
    r"\pm": "+/-",
    r"\dots": r"\ldots \cdots \dotsc \dotsb \dotsm ... ⋯",
    r"\emptyset": r"\varnothing",
    r"\setminus": r"\backslash \smallsetminus",
    r"\frac": r"\dfrac \tfrac \cfrac \nicefrac",
    r"\binom": r"\dbinom \tbinom",
    r"\bar": r"\overline",
    r"\hat": r"\widehat",
    r"\tilde": r"\widetilde",
    r"\check": r"\widecheck",
    r"\epsilon": r"\varepsilon",
    r"\phi": r"\varphi",
    r"\bmod": r"\mod",
    r"\mathbb{P}": r"\Pr",
    r"\mathbb{E}": r"\E",
    r"\mathbb{R}": r"\R",
    r"\mathbb{Z}": r"\Z",
    r"\mathbb{N}": r"\N",
}
SYNONYMS = {other: spelling for spelling, others in _SYNONYMS.items() for other in others.split()}
SYNONYMS |= {sign: command for command, sign in (SIGNS | LETTERS).items()}

# Spellings of the operators that are called like functions, and of those whose reading depends on their arguments.
FUNCTIONS = {f"\\{word}": record.name for record in OPERATORS.values() for word in record.spellings}
_SPECIAL = "sup inf lim sum prod int Var Cov Ent KL norm log2 log10 log1p cbrt diff eye gcd lcm taylor argmin argmax"
_SPECIAL += " expm1 exp2 hypot logaddexp nPr GOE Dir Cat Law med median"
_CONNECTIVES = "if otherwise where"

# Runs of letters that mean something without a backslash, and inside \mathrm, \operatorname or \text.
WORDS = {command[1:]: command for command in (*GREEK, *FUNCTIONS, r"\ell", r"\infty")}
WORDS |= {word: f"\\{word}" for word in f"{_SPECIAL} {_CONNECTIVES}".split()}
WORDS |= {"and": r"\land", "or": r"\lor", "not": r"\neg", "in": r"\in", "forall": r"\forall", "iff": r"\iff"}
WORDS |= {"implies": r"\implies", "else": r"\otherwise", "for": r"\if", "when": r"\if", "all": r"\all"}
WORDS |= {"dot": r"\inner", "with": r"\land", "every": r"\all", "each": r"\all"}
WORDS |= {"oo": r"\infty", "infinity": r"\infty", "Infinity": r"\infty", "var": r"\Var", "cov": r"\Cov", "kl": r"\KL"}
WORDS |= {"lam": r"\lambda", "eps": r"\epsilon", "varepsilon": r"\epsilon", "Pi": r"\Pi", "Pr": r"\mathbb{P}"}
WORDS |= {"Prob": r"\mathbb{P}", "Abs": r"\abs", "Max": r"\max", "Min": r"\min", "Log": r"\log", "Ln": r"\ln"}
WORDS |= {"DKL": r"\KL", "chi2": r"\chisquared", "logdet": r"\logdet", "Sqrt": r"\sqrt", "Id": "I"}
