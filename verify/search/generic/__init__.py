"""Ordinary points of a generic model, at which many statements are evaluated in floats. Nothing here is a verdict."""

from verify.search.generic.points import Points
from verify.search.generic.showings import Showing

__all__ = ["Points", "Showing"]
