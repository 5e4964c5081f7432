"""Computes vectors for texts and for code. Only the modules that `worker` runs may import torch."""
