"""MyST, Obsidian, Pandoc and MkDocs: every formula that the page shows is a step, and no other."""

import json

import pytest

from verify import InputError
from verify.documents.steps import steps_of

PROOF_DIRECTIVES = ("prf:proposition", "prf:corollary", "prf:definition", "prf:example", "prf:algorithm", "prf:proof")
OTHER_DIRECTIVES = ("exercise", "solution", "admonition", "tip", "dropdown", "margin", "tab-item", "figure", "our-own")


@pytest.mark.parametrize("fence", ["```", "~~~~", ":::"])
@pytest.mark.parametrize("name", PROOF_DIRECTIVES + OTHER_DIRECTIVES)
def test_a_formula_in_any_directive_is_read(statements, fence, name):
    text = f"Before.\n{fence}{{{name}}} A title\n:label: one\n\n$$a = b$$\n{fence}\n\n$$c = d$$"
    assert statements(text, "notes.md") == ["a=b", "c=d"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("```{math}\na = b\n\nc = d\n```", ["a=b", "c=d"]),
        ("```{math}\na &= b\n\n&= c\n\n-d &= e\n```", ["a=b", "b=c", "-d=e"]),
        ("```{math}\na = b\n\n+ c\n```", ["a=b+c"]),
        ("```{math}\n\\begin{aligned}\n\na &= b \\\\\n\n&= c\n\n\\end{aligned}\n```", ["a=b", "b=c"]),
        ("```{math}\n:label: eq:one\n:class: wide\n\na = b\n```", ["a=b"]),
        ("```{math}\n:label: one\n    a = b\n```", ["a=b"]),
        ("```{math}\n---\nlabel: one\n---\na = b\n```", ["a=b"]),
        ("```{math}\na = b % why\n\nc = d\n```", ["a=b", "c=d"]),
        ("```{math #one .wide}\na = b\n```", ["a=b"]),
        (
            "$$a = \\begin{cases} 1 & x > 0 \\\\\n\n0 & x < 0 \\end{cases}$$",
            [r"a=\begin{cases}1&x>0\\0&x<0\end{cases}"],
        ),
        ("```{math} a = b\n```", ["a=b"]),
        ("```{math}\na = b", ["a=b"]),
        (":::{math}\n:label: one\na = b\n\nc = d\n:::", ["a=b", "c=d"]),
        ("::: {math}\na = b\n:::", ["a=b"]),
        ("- Item\n\n  ```{math}\n  :label: one\n  a = b\n  ```", ["a=b"]),
        ("1. ```{math}\n   a = b\n   ```", ["a=b"]),
        ("> ```{math}\n> a = b\n>\n> c = d\n> ```", ["a=b", "c=d"]),
        ("$$\na = b\n\nc = d\n$$ (label)", ["a=b", "c=d"]),
        ("$$\na = b\n\n\\sum_{i=1}^n c\n$$", [r"a=b\sum_{i=1}^nc"]),
        ("````{exercise}\n```{math}\na = b\n```\n```{code-cell} python\n$$1 = 2$$\n```\n````", ["a=b"]),
        ("::::{grid}\n:::{card}\n```{math}\na = b\n```\n:::\n::::\n$$c = d$$", ["a=b", "c=d"]),
        ("```{note} It is\n$$a = b$$\n```", ["a=b"]),
        ("```{eval-rst}\n.. math::\n   :label: one\n\n   a = b\n\n   c = d\n\nText.\n```", ["a=b", "c=d"]),
        ("::: {.theorem #one}\n::: inner\n$$a = b$$\n:::\n$$c = d$$\n:::\n\n$$e = f$$", ["a=b", "c=d", "e=f"]),
        ("$$\na = b\n\n    + c\n$$", ["a=b+c"]),
        ("\\begin{align}\n\n    a &= b\n\\end{align}\n\n$$c = d$$", ["a=b", "c=d"]),
        ("1. Item\n\n    $$a = b$$", ["a=b"]),
        ("Thus\n    $$a + b + c + d + e + f = g + h$$", ["a+b+c+d+e+f=g+h"]),
        ('!!! note "Title"\n    Text.\n\n    $$a = b$$\n\n    ```\n    $$1 = 2$$\n    ```', ["a=b"]),
        ("[^note]: Text.\n\n    $$a = b$$", ["a=b"]),
        ("Half, or 50%.\n\n$$a = b$$\n\nAll, or 100%.", ["a=b"]),
        ("%% One comment\n\n$$a = b$$\n\n%% Another comment", ["a=b"]),
        ("%%\nNever closed.\n\n$$a = b$$", ["a=b"]),
        ("Up 5%% here.\n\n$$a = b$$\n\n%%\n\n$$c = d$$", ["a=b", "c=d"]),
        ("%% A comment\n\n$$a = b$$\n\nUse `%%time`.\n\n$$c = d$$", ["a=b", "c=d"]),
        ("%%\n\n$$a = b$$\n\n$$c = d %% why\n$$", ["a=b", "c=d"]),
        ("%%%%%%\n\n$$a = b$$\n\n%%%%%%", ["a=b"]),
        ("`%%time`\n\n$$a = b$$\n\n`%%time`", ["a=b"]),
        ("$$\na = b %% why\n$$\n\n$$\nc = d %% why\n$$", ["a=b", "c=d"]),
    ],
)
def test_what_is_shown_is_read(statements, text, expected):
    assert statements(text, "notes.md") == expected


@pytest.mark.parametrize(
    "hidden",
    [
        "% $$1 = 2$$",
        "Text.\n% $$\n% 1 = 2\n% $$",
        "% ```{math}\n% 1 = 2\n% ```",
        "%% $$1 = 2$$",
        "%% $$1 = 2$$ %%",
        "Text %% $$1 = 2$$ %% goes on.",
        "%%\nA draft.\n\n$$1 = 2$$\n\n```{math}\n1 = 2\n```\n%%",
        "%% A draft.\n\n$$1 = 2$$\n%%",
        "%%\n$$1 = 2$$\n%% The text goes on.",
        "> %% $$1 = 2$$ %%",
        "Text.\n\n    $$1 = 2$$",
        "Text.\n\n\t$$\n\t1 = 2\n\t$$",
        "Text.\n\n    echo $$",
        "- Item\n\n      $$1 = 2$$",
        ":::{note}\nText.\n\n    $$1 = 2$$\n% $$1 = 2$$\n:::",
        ":::{code-block} md\n$$1 = 2$$\n:::",
        "```{code-cell} ipython3\n%%time\n'$$1 = 2$$'\n```",
        "````md\n```{math}\n1 = 2\n```\n````",
        "```{r, echo=FALSE}\n'$$1 = 2$$'\n```",
        "```{python}\n'$$1 = 2$$'\n```",
        "<!--\n```{math}\n1 = 2\n```\n-->",
    ],
)
def test_comments_and_code_are_not_read(write, hidden):
    steps, problems = steps_of(write(f"{hidden}\n\n$$a = b$$", "notes.md"))
    assert ([step.question.statement for step in steps], problems) == (["a = b"], [])


def test_a_step_in_a_directive_keeps_its_place(write):
    text = "````{exercise}\n:label: one\n\n  ```{math}\n  :label: two\n\n  a = b\n\n  cc = d\n  ```\n````"
    assert [(step.place.line, step.place.column) for step in steps_of(write(text, "a.md"))[0]] == [(7, 5), (9, 6)]


def test_directives_are_read_in_notebooks_and_included_files(write, statements):
    write("$$c = d$$", "part.md")
    cells = [{"cell_type": "markdown", "source": ":::{math}\na = b\n:::\n\n    $$1 = 2$$\n\n```{include} part.md\n```"}]
    assert statements(json.dumps({"cells": cells}), "notes.ipynb") == ["a=b", "c=d"]


def test_fences_that_are_never_closed_are_refused(write):
    with pytest.raises(InputError, match="nested too deeply"):
        steps_of(write(":::{note}\n" * 500, "notes.md"))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("```{math}\n:label: sums\n1 + 1 = 2\n\n2 + 2 = 4\n\n3 + 3 = 7\n```", "holds holds refuted"),
        ("Let {math}`x > 1`. Then\n\n$$x^2 > x$$", "holds"),
        ("% Let $x > 1$.\nFor all real $x$,\n\n$$x^2 \\ge x$$", "refuted"),
        ("% verify: skip\n$$1 = 2$$\n\n%% verify: given x > 1 %%\n$$x^2 > x$$", "skipped holds"),
        ("```{prf:lemma}\nLet $x > 1$.\n```\n```{prf:proof}\n$$x^2 > x$$\n```", "holds"),
        ("```{exercise}\nLet $x > 1$.\n```\n\nFor all real $x$,\n\n$$x^2 \\ge x$$", "refuted"),
        (
            "```{exercise-start}\n```\nLet $x > 1$.\n```{exercise-end}\n```\n:::{solution} one\n$$x^2 > x$$\n:::",
            "holds",
        ),
    ],
)
def test_statuses(statuses, text, expected):
    assert statuses(text, "notes.md") == expected
