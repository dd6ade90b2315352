"""Rules for sums over finite alphabets of any size: expectations, entropies, divergences and coordinates."""
