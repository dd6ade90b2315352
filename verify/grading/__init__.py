"""Marking a class: assignments, submissions, and the gradebooks and feedback that come of them.

A run goes `assignment` and `submissions` → `marking`, which asks each of the `questions` → `results` → `publishing`.
"""

from verify.grading.course import grade
from verify.grading.handout import preview, write_handout
from verify.grading.keys import check_key, key_readings
from verify.grading.publishing import override

__all__ = ["check_key", "grade", "key_readings", "override", "preview", "write_handout"]
