"""Formulas in .tex, .md and .ipynb files: finding them, reading the prose around them, and checking each step."""
