"""One file as located TeX, whatever its format."""

import re
from pathlib import Path

from verify.documents.located import Located, Source
from verify.documents.markdown import markdown_as_tex, notebook_as_tex
from verify.documents.tex import RESERVED, strip_comments
from verify.language.errors import InputError, LimitError

MARKDOWN_SUFFIXES = (".md", ".markdown", ".rmd", ".qmd")
SUFFIXES = (".tex", *MARKDOWN_SUFFIXES, ".ipynb")
MAX_FILE_BYTES = 50_000_000
_LINK = re.compile(r"[\w./-]{1,200}\.(?:tex|sty|cls)")


def read_source(path: Path, follows_link: bool = True) -> Source:
    if path.stat().st_size > MAX_FILE_BYTES:
        raise LimitError(f"{path} is larger than {MAX_FILE_BYTES // 10**6} MB. Split it, or clear its outputs.")
    # A byte of another encoding becomes U+FFFD: harmless in prose, and refused by the reader in a formula.
    content = path.read_text(encoding="utf-8-sig", errors="replace")
    if "\0" in content:
        raise InputError(f'{path} is not UTF-8 text. If it was saved as UTF-16 ("Unicode"), save it as UTF-8.')
    # Git, where it cannot make a symbolic link, writes a file that holds only the path to the target.
    if follows_link and _LINK.fullmatch(content) and (target := path.parent / content).is_file():
        return read_source(target, follows_link=False)
    return Source(path, RESERVED.sub(" ", content))


def as_tex(source: Source, hide_indented: bool = False) -> Located:
    """The text without comments or code, and with macros not yet expanded. An unknown suffix is read as TeX.

    Markdown shows indented text as code. It is kept unless `hide_indented`, since a student may indent an answer.
    """
    suffix = source.path.suffix.lower()
    if suffix == ".ipynb":
        return notebook_as_tex(source, hide_indented)
    if suffix in MARKDOWN_SUFFIXES:
        return markdown_as_tex(Located.of(source), hide_indented)
    return strip_comments(Located.of(source))
