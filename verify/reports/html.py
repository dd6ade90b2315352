"""What every HTML page shares: one offline template with its style, and mathematics as MathML."""

from functools import cache

import jinja2
import math_core
from markupsafe import Markup, escape

from verify.language.claims import Prose
from verify.notation import to_latex
from verify.notation.printer import fill

CONVERTER = math_core.LatexToMathML()


@cache
def page_environment(package: str) -> jinja2.Environment:
    """Templates from a package's `templates` folder. They extend "base.html", and have the filters mathml and prose."""
    loader = jinja2.ChoiceLoader([jinja2.PackageLoader(package), jinja2.PackageLoader(__package__)])
    environment = jinja2.Environment(
        loader=loader, autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    environment.filters |= {"mathml": mathml, "prose": prose}
    return environment


def mathml(latex: str, display: bool = False) -> Markup:
    """LaTeX as MathML, which math-core escapes. What it cannot convert is shown as source."""
    try:
        return Markup(CONVERTER.convert_with_local_state(latex, displaystyle=display))
    except math_core.LatexError:
        return Markup("<code>{}</code>").format(latex)


def prose(sentence: Prose) -> Markup:
    return Markup(fill(sentence, escape, lambda term: mathml(to_latex(term))))
