"""The trusted part: the rules of the logic, and the check of a counterexample. docs/logic.md states it."""
