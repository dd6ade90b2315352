"""The steps of the search, each of which is spelled out in the rules of the kernel once a proof is complete."""
