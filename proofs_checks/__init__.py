"""The catalogue: a lecture on KL divergence and a homework on concentration, one module per topic."""
