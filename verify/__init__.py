"""Prove, refute, print and grade claims written in ordinary notation."""

from verify.language.errors import InputError

__all__ = ["InputError"]
