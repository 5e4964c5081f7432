"""Languages that a tree-sitter query describes: `reading` applies the query, and `linking` resolves names."""
