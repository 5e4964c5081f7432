"""Finding links: tables in, tables out."""
