"""Printing a book as LaTeX, as PDF and as one offline HTML page."""

import base64
import re
import shutil
import subprocess
import tempfile
from functools import cache, partial
from pathlib import Path

import jinja2
from markupsafe import Markup, escape

from verify.engine.outcomes import HOLDS, REJECTED
from verify.explain.proofs import Proof
from verify.language.claims import Prose
from verify.language.errors import InputError
from verify.notation import tex, to_latex
from verify.reports import html
from verify.reports.authors_text import paragraphs, set_text
from verify.reports.book import Book, Entry
from verify.reports.displays import aligned, display, width
from verify.reports.givens import joined
from verify.runtime.files import replacing

_WIDEST_INLINE = 40
_SMALL = r"\left[\begin{smallmatrix}", r"\end{smallmatrix}\right]"
_NUMERAL = r"-?\d++(?:\.\d++)?+(?:e[-+]?\d++)?+"
_TEX_SECONDS = 300
_SHARED = {"aligned": aligned, "display": display, "paragraphs": paragraphs, "HOLDS": HOLDS, "REJECTED": REJECTED}


def _sentence(prose: Prose) -> str:
    """A wide formula is displayed, and takes the punctuation that follows it."""
    pieces = re.split(r"(?:\{(\d+)\} := )?\{(\d+)\}([.,;:]?)", prose.template) if prose.terms else [prose.template]
    text = _words(pieces[0])
    for name, index, mark, words in zip(*(pieces[i::4] for i in (1, 2, 3, 4)), strict=True):
        term, head = prose.terms[int(index)], f"{to_latex(prose.terms[int(name)])} := " if name else ""
        inline = to_latex(term).replace(r"\begin{bmatrix}", _SMALL[0]).replace(r"\end{bmatrix}", _SMALL[1])
        wide = width(term) > _WIDEST_INLINE or r"\begin{cases}" in inline
        text += rf"\verifydisplay{{{head}{display(term)}{mark}}}" if wide else f"${head}{inline}${mark}"
        text += _words(words)
    return text


def _words(text: str) -> str:
    """The numbers and arrays of numbers among the words are set as mathematics."""
    pieces = re.split(rf"(\[\[(?:{_NUMERAL}|[][, ])+\]\]|(?<![^\s(\[]){_NUMERAL}(?!\w))", text)
    return "".join(f"${_numbers(piece)}$" if i % 2 else tex.escape(piece) for i, piece in enumerate(pieces))


def _numbers(text: str) -> str:
    text = re.sub(r"e\+?(-?\d+)", r" \\times 10^{\1}", text)
    return text[2:-2].replace("], [", r" \\ ").replace(",", " &").join(_SMALL) if text[0] == "[" else text


def _widest(proof: Proof) -> float:
    return max((width(term) for step in proof.steps for term in step.prose.terms), default=0)


@cache
def _tex_environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        "<%", "%>", "<<", ">>", "<#", "#>",
        loader=jinja2.PackageLoader(__package__), undefined=jinja2.StrictUndefined,
        trim_blocks=True, lstrip_blocks=True,
    )  # fmt: skip
    environment.filters |= {"plain": lambda value: tex.escape(str(value)), "prose": _sentence, "joined": joined}
    environment.filters["text"] = lambda text: set_text(text, tex.escape, "${}$".format)
    environment.globals |= _SHARED | {"formula": partial(Prose, "{0}"), "widest": _widest}
    return environment


def _render_tex(template: str, **values: object) -> str:
    r"""The templates end paragraphs with \par, so that an empty line left by a missing part ends none."""
    return re.sub(r"\n\s*\n", "\n", _tex_environment().get_template(template).render(values)) + "\n"


def as_tex(book: Book) -> str:
    return _render_tex("report.tex", book=book)


def as_fragment(book: Book, entry: Entry) -> str:
    r"""One theorem, for \input into a document that loads amsmath, amssymb and graphicx."""
    return _render_tex("fragment.tex", book=book, entry=entry)


def as_html(book: Book, folder: Path) -> str:
    def embedded(figure: Path) -> str:
        return "data:image/png;base64," + base64.b64encode((folder / figure).read_bytes()).decode()

    environment = html.page_environment(__package__).overlay()
    environment.filters |= {"text": lambda text: Markup(set_text(text, escape, html.mathml)), "joined": joined}
    environment.globals |= _SHARED
    return environment.get_template("report.html").render(book=book, embedded=embedded)


def require_tex() -> str:
    if (program := shutil.which("pdflatex")) is None:
        raise InputError("--pdf needs pdflatex, which is not installed. Install TeX (texlive-latex-base is enough).")
    return program


def compile_pdf(source: Path) -> str:
    """Write the PDF beside the source, and return TeX's log. Two runs fill in the table of contents."""
    with tempfile.TemporaryDirectory() as scratch:
        command = [
            require_tex(),
            "-no-shell-escape",
            "-halt-on-error",
            "-interaction=batchmode",
            "-output-directory",
            scratch,
        ]
        for _ in range(2):
            run = subprocess.run([*command, source.name], cwd=source.parent, capture_output=True, timeout=_TEX_SECONDS)
            log = Path(scratch, source.stem + ".log").read_text(encoding="latin-1")
            if run.returncode:
                raise InputError(
                    f"pdflatex could not compile {source}:\n{log[log.find(chr(10) + '!') :][:600].strip()}"
                )
        with replacing(source.with_suffix(".pdf")) as pdf:
            shutil.copyfile(Path(scratch, source.stem + ".pdf"), pdf)
    return log
