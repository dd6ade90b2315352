"""Lowerings of expanded terms to NumPy batches, Arb balls, SymPy and z3."""
