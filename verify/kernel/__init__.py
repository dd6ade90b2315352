"""The trusted part: verdicts, the rules that check certificates, and the check of a counterexample."""
