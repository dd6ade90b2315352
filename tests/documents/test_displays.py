"""From a page to its chains: what is typesetting goes, no display is lost in silence, and labels are kept."""

import pytest

from verify.documents.displays import chains
from verify.documents.outline import Block, Close, Open, Paragraph, Sentence, outline
from verify.documents.project import load
from verify.documents.relations import Kind


class Page:
    def __init__(self, path):
        document = load(path)
        self.events, problems = outline(document.text, document.preamble)
        self.problems = [problem.message for problem in document.problems + problems]
        self.sentences = [event for event in self.events if isinstance(event, Sentence)]
        displays = [formula for sentence in self.sentences for formula in sentence.formulas if formula.displayed]
        self.chains = [chain for formula in displays for chain in chains(formula.text)]
        self.shown = " ;; ".join("".join(str(chain).split()) for chain in self.chains)


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        (r"a &= b \\ \uncover<2->{&= c \\} \only<3>{&= x}\only<4->{&= d} \pause", "a=b=c=d"),
        (r"a &= b \\ \onslide<2-> &= \alert<3>{c} + \textcolor[rgb]{1,0,0}{d}", "a=b=c+d"),
        (r"{\color{red} a = b} \\ {c} &{\le d}", r"a=b ;; {c}\led"),
        (r"a &= \frac{b}{c = d} + {n \choose k}", r"a=\frac{b}{c=d}+{n\choosek}"),
        (r"a &= x^\textcolor{red}{2n} + y{^\top} z", r"a=x^{2n}+y^\topz"),
        (r"a &= \mathchoice{b}{b}{b}{b} \mathstrut + \mbox{\boldmath $c$}", r"a=b+\boldsymbol{c}"),
        (r"a &= \left( b \right. \\ &\quad + \left. c \right)", r"a=\left(b+c\right)"),
        (r"a &= \Big( b \\ &\phantom{=} + c \Big) \tag{3} \\ &= d", r"a=\Big(b+c\Big)=d"),
        (r"a_1 &= b \\ &\vdots \\ a_n &= c = \cdots = d", "a_1=b ;; a_n=c=d"),
        (r"a = 1, \quad s = x_1 + \dots + x_n", r"a=1 ;; s=x_1+\dots+x_n"),
        (r"a_i = 1, \quad i = 1, \dots, n", "a_i=1"),
        (r"\left\{ \begin{array}{r@{\,}l} a &= b \\ c &= d \end{array} \right.", "a=b ;; c=d"),
        (r"a = b \implies \begin{cases} c = d \\ e = f \end{cases}", "a=b ;; c=d ;; e=f"),
        (r"a = b \not\in S", r"a=b\not\inS"),
        (r"a \le_{st} b", r"a\le_{st}b"),
        (r"a =_d b \sim^{iid} c", r"a\overset{d}{=}b\simc"),
        (r"a = \int f \dd{x}", r"a=\intf\mathrm{d}x"),
        (r"f(a = b", "f(a=b"),
        (r"\pdv{f}{x} = \dv[2]{g}{t}", r"\frac{\partialf}{\partialx}=\frac{\mathrm{d}^{2}g}{\mathrm{d}t^{2}}"),
        (r"\pdv{x} f = \pdv{f}{x}{y}", r"\frac{\partial}{\partialx}f=\frac{\partial^2f}{\partialx\partialy}"),
        (r"\qty(a + b) \in \Set{c}", r"(a+b)\in\left\{c\right\}"),
        (r"\def\pdv{p} \def\T{^{\raisebox{1pt}{t}}} \pdv = A\T", r"p=A^\top"),
        (r"\def\m{\ifmmode\mu\else$\mu$\fi} \m = 1", r"\mu=1"),
        (r"a &= b \\ &\text{so that} \\ &= c \quad \text{for } x > 0", "a=b=c"),
        (r"&a + b \\ ={}& c \\ \le{}& d \\ &\times e", r"a+b=c\led\timese"),
        (r"a &= b & c &= d \\ &= e & &= f", "a=b=e ;; c=d=f"),
        (r"a &= b \;\; (\text{since } x > 0) \\ &= c \quad [\text{by Jensen}]", "a=b=c"),
        (r"a &= b \ \ \forall x \\ &= c, \ x \in A", "a=b=c"),
        (r"a &\stackrel{(a)}= b \\ &\mathop{=}\limits^{(b)} c \\ &\leq_{(c)} d", r"a=b=c\led"),
        (r"a &\xlongequal{\text{why}} b \overset{(1)}{\underset{(2)}{=}} c \overbrace{=}^{why} d", "a=b=c=d"),
        (r"a &= b \quad \textcolor{blue}{\text{(by symmetry)}} \\ &= c \quad {\color{red} \text{by parts}}", "a=b=c"),
        (r"a &= b \\ &= c \quad \left(\because x = y\right)", "a=b=c"),
        (r"a &= \left. f(x) \right|_{x=0} + \left< u, v \right>", r"a=\left.f(x)\right|_{x=0}+\left<u,v\right>"),
        (r"a &= \big< u, v \big> + <x, y>", r"a=\langleu,v\rangle+\langlex,y\rangle"),
    ],
)
def test_sides_are_whole_and_bare(write, rows, expected):
    page = Page(write(rf"\begin{{align}} {rows} \end{{align}}"))
    assert (page.shown, page.problems) == (expected, [])


@pytest.mark.parametrize(
    "text",
    [
        "If {% m %}x > 0{% em %}, then\n\n{% math %}\na\n  = b\n{% endmath %}",
        "{%- katex display -%}a = b{%- endkatex -%}",
        "{% raw %}\n$$a = b$$\n{% endraw %}",
        "{% math %}\n$$a = b$$\n{% endmath %}",
        "{% comment %}$$1 = 2$${% endcomment %}\n{% highlight tex %}\n$$1 = 2$$\n{% endhighlight %}\n$$a = b$$",
        "Use `{% comment %}`.\n\n$$a = b$$\n\n{% comment %}$$1 = 2$${% endcomment %}",
        "Text{% sidenote 'one' 'Recall\n$$a = b$$\n' %}.",
        "{{< katex display >}}\na = b\n{{< /katex >}}",
        "{{< katex >}}\n\n{{% notice tip %}}\n$$a = b$$\n{{% /notice %}}",
        '<script type="math/tex; mode=display">% <![CDATA[\na = b %]]></script>',
        "For $95%$ of them,\n\n$$a = b % why $$",
        "<d-math block>a = b</d-math>",
        "Thus\n\n![](https://latex.codecogs.com/svg.latex?a%20%3D&space;b)\n",
        '<div class="wide">\n\n    $$a = b$$\n\n</div>',
        "```{=latex}\n\\begin{equation}a = b\\end{equation}\n```",
        "---\n# Settings\nheader-includes:\n  - \\newcommand{\\one}{a}\n---\n$$\\one = b$$",
        "$$\\\\boxed{a} = b$$",
    ],
)
def test_a_display_is_found_in_any_dialect(write, text):
    page = Page(write(text, "notes.md"))
    assert (page.shown, page.problems) == ("a=b", [])


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        (r"a &= \left\\{ b \right\\} \\\ &= E\[c\]", r"a=\left\{b\right\}=E[c]"),
        (r"p(x \| y) &= D(p \|\| q) + \|u\|\|v\| \\{c = d}", r"p(x|y)=D(p\|q)+\|u\|\|v\| ;; c=d"),
        (r"a &= b \\[2pt] &= c", "a=b=c"),
    ],
)
def test_escapes_for_markdown_are_undone(write, rows, expected):
    assert Page(write(rf"\begin{{align}} {rows} \end{{align}}", "notes.md")).shown == expected


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("_includes/head.html", r"<div hidden>$$\newcommand{\one}{a}$$</div>"),
        ("_config.yml", "sphinx:\n  tex:\n    macros:\n      one: 'a'\ntitle: 'b'\n"),
        ("myst.yml", "project:\n  math:\n    '\\one': 'a'\n"),
        ("index.Rmd", r"\DeclareRobustCommand{\one}{a}"),
    ],
)
def test_a_site_keeps_macros_for_its_pages(write, name, content):
    write(content, name)
    assert Page(write(r"$$\one = \title$$", "posts/notes.md")).shown == r"a=\title"


def test_a_link_that_git_wrote_as_a_file_is_followed(write):
    write(r"\def\one{a}", "shared.tex")
    write("../shared.tex", "part/shared.tex")
    assert Page(write(r"\input{shared} \[ \one = b \]", "part/notes.tex")).shown == "a=b"


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("notes.tex", "\\begin{ourmaths} x &= y \\\\ &= z \\end{ourmaths}"),
        ("notes.md", "\\begin{ourmaths} x^2 = y \\end{ourmaths}"),
        ("notes.md", "{% formula %}\n\\frac{x}{y} = z\n{% endformula %}"),
        ("notes.md", "{% math %}\n\\frac{x}{y} = z"),
        ("notes.md", "```{formula}\nx \\le y\n```"),
        ("notes.md", "$$\nx^2 = y"),
        ("notes.md", "So $x^2 = y."),
        ("notes.tex", "$$ x^2 = y"),
    ],
)
def test_a_formula_that_is_not_taken_is_reported_once(write, name, text):
    page = Page(write(f"{text}\n\nThe rest is still read.\n\n$$a = b$$", name))
    assert (page.shown, len(page.problems)) == ("a=b", 1)


@pytest.mark.parametrize(
    "text",
    [
        "{% theorem %}\nA\n{% endtheorem %}",
        '<div class="theorem"><div>\nA\n</div></div>',
        "<details><summary>Lemma 2</summary>\nA\n</details>",
    ],
)
def test_a_tag_may_be_a_theorem(write, text):
    events = [event for event in Page(write(text, "notes.md")).events if event != Paragraph()]
    assert events == [Open(Block.THEOREM), Sentence("A"), Close(Block.THEOREM)]


@pytest.mark.parametrize(
    "text",
    [
        "$$a = b$$ (eq-x)",
        "$$\na = b\n$$ {#eq-x}",
        "$$a = b$$\n:eqlabel:`eq-x`",
        "```{math}\n:label: eq-x\na = b\n```",
        "$$a = b \\tag{eq-x}$$",
        "\\begin{equation}\\label{eq-x} a = b \\end{equation}",
    ],
)
def test_a_display_has_its_label(write, text):
    assert [(str(chain), chain.labels) for chain in Page(write(text, "a.md")).chains] == [("a = b", ("eq-x",))]


def test_a_sentence_has_what_it_cites(write):
    text = r"By {eq}`a`, @eq-b, \@ref(eq:c), \cref{d,e}, (2.1) and $(*)$, [f(3)](page.html) is *small*."
    (sentence,) = Page(write(text, "a.md")).sentences
    assert sentence.references == ("a", "eq-b", "eq:c", "d", "e", "2.1", "*")
    assert sentence.words.endswith("f(3) is small")


def test_rows_have_their_own_labels_and_references(write):
    rows = r"a &= b (\#eq:one) \\ x &\overset{\eqref{p}}{=} y \tag{2} \\ &= z && \text{by \eqref{q}} \\ w &\gets 1"
    first, second, third = Page(write(rf"\begin{{align}} {rows} \end{{align}}", "a.Rmd")).chains
    assert (first.labels, second.labels, third.labels) == (("eq:one",), ("2",), ())
    assert [relation.references for relation in second.relations] == [("p",), ("q",)]
    assert third.relations[0].kind is Kind.UPDATE
