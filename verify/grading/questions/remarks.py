"""Whether the words round a derivation leave its steps as they stand.

Words can set a case, fix a value, name a symbol or take a step back, and then a step that is false as written may be
fair. No list of such words would be complete. So the list here is of words that can do none of that.
"""

import re

_IDLE = """
    a again algebra all also an and another applied applies apply applying are argument as back be because becomes
    begin both bound bounded by calculation can cancel cancels chain claim claimed clear clearly collect collecting
    combine combining comes complete completes completing compute computing concave concavity conclude conditioning
    convex convexity definition definitions derivative derive desired differentiate differentiating direct directly
    divergence does done each easy entropy equality exactly expand expanding expansion expectation expression fact
    factor factoring finally finishes first follow following follows formula from function get gets give gives giving
    goes have hence here hint holds identity immediate indeed inequalities inequality information inside integral
    integrate integrating into is it its just know known last lecture left lemma line linear linearity log logarithm
    logs lower means middle multiply multiplying mutual need next notes now obtain obvious obviously of once our out
    outside proof property prove proved proves pull pulling qed quotient rearrange rearranging recall reduces required
    result rewrite rewriting right rule second see series show shown shows side sides simplify simplifying since so
    solution split splitting square standard start starting step steps sum summing sums term terms termwise that the
    then theorem therefore these this through thus to together twice upper use used uses using via want wanted way
    ways we which write writing written yields
    am bayes cauchy chebyshev gibbs gm hölder jensen kl markov pinsker schwarz shannon taylor triangle
"""
_IDLE_WORDS = frozenset(_IDLE.split())
_DOUBTING = re.compile(
    r"~~|\\(?:sout|st)\b|\b(?:false|wrong|incorrect|mistake|error|ignore|oops|guess|unsure|stuck|no idea|not sure"
    r"|(?:can|could)(?:not| not|n?['’]t) (?:prove|show|justify)|assum\w+|independent)\b",
    re.IGNORECASE,
)


def raise_doubt(words: str) -> bool:
    """Whether they may take back sound steps, or rest them on an assumption."""
    return bool(_DOUBTING.search(words))


def are_idle(words: str) -> bool:
    words = re.sub(r"['’]s\b|⟦\d+⟧|\\(?:text\w*|emph|mathrm|square|blacksquare|quad)\b", " ", words.lower())
    return all(word in _IDLE_WORDS for word in re.findall(r"[^\W_]+|[=<>≤≥?]", words))
