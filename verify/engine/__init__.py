"""check, compare, derive and theorems: what puts the reader, the provers, the search and the kernel together."""
