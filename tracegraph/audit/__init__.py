"""The reports on links: coverage, suspect links, impact, the trace matrix and the check."""
