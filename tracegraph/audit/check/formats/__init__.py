"""Writes the result of a check for people and for CI servers. Every path starts at the top of the repository."""
