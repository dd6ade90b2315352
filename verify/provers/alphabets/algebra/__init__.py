"""The normal form of terms with sums, on which the search relies. The kernel checks each use that a proof makes."""
