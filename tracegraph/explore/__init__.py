"""A project's graph in memory, arranged for browsing: search, neighbourhoods, paths and what there is to read."""
