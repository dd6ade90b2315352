"""What any long job needs: budgets, worker processes, parallel maps and whole-file writes."""
