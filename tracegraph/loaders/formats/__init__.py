"""File formats that several kinds of source share: text, markup, archives and tables."""
