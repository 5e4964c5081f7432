"""People's decisions on links: their file, how they follow renames, and the queue of links to review."""
