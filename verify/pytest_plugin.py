"""A light pytest plugin."""
