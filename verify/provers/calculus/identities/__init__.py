"""The steps of an evaluation. SymPy finds each value, and the kernel's rules check it once a whole proof is found."""
