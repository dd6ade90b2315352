"""A formula as an untyped tree, and the passes that rewrite it until the typed reader can take it."""
