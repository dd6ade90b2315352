"""Rules for identities and inequalities between real numbers."""
