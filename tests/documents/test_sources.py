"""From files to steps: macros, includes, Markdown, notebooks and the splitting of displays."""

import json

import pytest

from verify import InputError
from verify.documents.steps import steps_of


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (r"\newcommand{\sq}[1]{#1^2} \[ \sq{x} = y \]", ["x^2=y"]),
        (r"\newcommand{\h}[1][1]{\frac{#1}{2}} \[ \h < \h[3] \]", [r"\frac{1}{2}<\frac{3}{2}"]),
        (r"\def\pair(#1,#2){#1+#2} \[ \pair(a,b) = c \]", ["a+b=c"]),
        (r"\let\e\epsilon \renewcommand{\epsilon}{z} \[ \e > \epsilon \]", [r"\epsilon>z"]),
        (r"\let\ol\left \renewcommand{\left}{\mathclose\bgroup\ol} \[ \left(a\right) = b \]", [r"\left(a\right)=b"]),
        (r"\let\exp\expAlt \[ \skew{2}\hat{a} = \exp b \]", [r"\hat{a}=\expb"]),
        (r"\DeclareMathOperator*{\var}{Var} \[ \var(X) \geq 0 \]", [r"\operatorname{Var}(X)\ge0"]),
        (r"\DeclarePairedDelimiter{\ab}{|}{|} \[ \ab*{x} \ge x \]", [r"\left|x\right|\gex"]),
        (r"\newcommand{\eqs}[1]{\begin{align}#1\end{align}} \eqs{a &= b \\ &= c}", ["a=b", "b=c"]),
        (r"\def\be{\begin{equation}}\def\ee{\end{equation}} \be a < b \ee", ["a<b"]),
        ("% \\[ a = b \\]\n\\iffalse \\[ c = d \\] \\fi \\begin{verbatim} $$e = f$$ \\end{verbatim}", []),
        (r"\[ a = 1, \quad b = 2 \]", ["a=1", "b=2"]),
        (
            r"\begin{align} a &= b + c \\ &\quad + d \\ e &\le f && \text{(by Jensen)} \end{align}",
            ["a=b+c+d", r"e\lef"],
        ),
        (r"\[ a \overset{(i)}{=} b \stackrel{\text{Jensen}}{\le} c. \label{eq} \]", ["a=b", r"b\lec"]),
        (r"\[ a = \underbrace{b c}_{\le 1} + d \]", ["a=bc+d", r"bc\le1"]),
        (r"\[ a = b \] which is \[ = c \]", ["a=b", "b=c"]),
        (r"\[ P(X = 1) = \sum_{i=1}^n a_i \qquad (n \ge 1) \]", [r"P(X=1)=\sum_{i=1}^na_i"]),
        (r"\[ a = [u = x^2] = b \]", ["a=b"]),
        (r"\[ 10^3 = 1,000 \]", ["10^3=1000"]),
    ],
)
def test_tex(statements, text, expected):
    assert statements(text) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("> $$\n> a\n> \\le b\n> $$", [r"a\leb"]),
        ("$$\na\n> b\n$$", ["a>b"]),
        ("$$x\\_i = y \\newline = z$$", ["x_i=y", "y=z"]),
        ("It costs $5 or $3.\n\n```\n$$1 = 2$$\n```\n\n`$$1 = 2$$` <!-- $$1 = 2$$ -->", []),
        ("```math\na = b\n```", ["a=b"]),
        ("Let $$x > 0$$ be small.", []),
        ("<script>MathJax = {tex: {macros: {sq: ['#1^2', 1]}}}</script>\n\n$$\\sq{a} = b$$", ["a^2=b"]),
    ],
)
def test_markdown(statements, text, expected):
    assert statements(text, "notes.md") == expected


def test_a_step_is_placed_at_its_relation_sign(write):
    path = write("\\newcommand{\\eqs}[1]{\\begin{align}#1\\end{align}}\r\n\\eqs{a\r\n  &= b \\\\\r\n &\\le c}")
    assert [(step.place.line, step.place.column) for step in steps_of(path)[0]] == [(3, 4), (4, 3)]


def test_a_notebook_step_has_its_cell_and_its_line_in_the_file(write):
    cells = [
        {"cell_type": "code", "source": ["$$1 = 2$$"]},
        {"cell_type": "markdown", "source": ["π\n", "$$a \\le b$$"]},
    ]
    path = write(json.dumps({"cells": cells}, indent=1), "notes.ipynb")
    ((step,), _) = steps_of(path)
    assert step.place.cell == 2
    assert path.read_text().splitlines()[step.place.line - 1][step.place.column - 1 :].startswith("\\\\le")


def test_a_chapter_takes_its_macros_from_its_parent(write):
    write(r"\documentclass{book}\input{defs}\begin{document}\include{parts/one}\end{document}", "main.tex")
    write(r"\newcommand{\two}{2}", "defs.tex")
    chapter = write(r"\[ \two > 1 \]", "parts/one.tex")
    for path in (chapter, chapter.parents[1] / "main.tex"):
        ((step,), problems) = steps_of(path)
        assert (step.question.left, step.place.file, problems) == ("2", chapter, [])


def test_markdown_takes_macros_from_its_site_and_its_includes(write, statements):
    write("window.MathJax = {tex: {macros: {two: '2'}}};", "mathjax.js")
    write(r"\newcommand{\one}{1}", "macros.qmd")
    assert statements("{{< include macros.qmd >}}\n\n$$\\two > \\one$$", "notes.qmd") == ["2>1"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (r"\input{absent}", "absent was not found"),
        (r"\input{notes}", "includes itself"),
        (r"\def\a{\a\a} $\a$", "within 50 levels"),
        ("$ x\n\n", "never closed"),
        ("% verify: frobnicate\n", "is not understood"),
        ("% verify: given x is nice\n", "cannot be read"),
    ],
)
def test_a_problem_is_reported_and_the_rest_is_read(write, text, message):
    steps, problems = steps_of(write(text + r" \[ a = b \]"))
    assert [step.question.statement for step in steps] == ["a = b"]
    assert message in problems[0].message


@pytest.mark.parametrize(
    "content",
    ["{", "[]", '{"cells": [{"cell_type": "Markdown"}]}', '{"cells": [{"cell_type": "markdown", "source": 3}]}'],
)
def test_a_damaged_notebook_is_refused(write, content):
    with pytest.raises(InputError, match="not a notebook"):
        steps_of(write(content, "notes.ipynb"))
