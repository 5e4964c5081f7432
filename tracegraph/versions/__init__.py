"""The content of artifacts, as it is now and as it was at earlier commits, with a hash for each version."""
