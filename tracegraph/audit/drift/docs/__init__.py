"""Reads a doc's own text: its blocks, the names in them, and what its samples say about those names."""
