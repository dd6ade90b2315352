"""The typed tree that every claim is read into: sorts, terms, claims and errors."""
