"""Proofs in words, made from certificates. Nothing here is trusted: no verdict depends on it."""
