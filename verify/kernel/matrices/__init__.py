"""Real vectors and matrices. What can be said of them in a formula is in the library."""
