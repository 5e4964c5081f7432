"""Browsing a project's graph: search, neighbourhoods, paths, and the page of each artifact."""
