"""Reads the code as it is today or as it was, and parses a file only when a doc's claim leads to it."""
