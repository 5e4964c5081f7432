"""Vectors for texts and for code. torch is imported only by the modules that `worker` runs."""
