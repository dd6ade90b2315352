"""Proofs from earlier lines, from users' theorems and from the library, which are all used in one way."""
