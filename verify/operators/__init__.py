"""One record per operator: its spellings, LaTeX, sorts, domain, and its definition in simpler operators.

Importing this package registers them all. Back ends evaluate the primitives that `expand` leaves.
"""

from verify.language.terms import OPERATORS
from verify.operators import functions as functions
from verify.operators import information as information
from verify.operators.meaning import conditions, expand, expand_claim, necessary_conditions, unfold

__all__ = ["OPERATORS", "conditions", "expand", "expand_claim", "necessary_conditions", "unfold"]
