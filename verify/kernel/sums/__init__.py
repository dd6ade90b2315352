"""Rules for sums over finite alphabets of any size: means, divergences and coordinates."""
