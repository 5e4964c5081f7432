"""Finds links between artifacts. Everything here takes tables and returns tables, and never touches a store."""
