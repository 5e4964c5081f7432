"""Chooses the device that torch runs on. This module runs in the worker process."""

import torch

from tracegraph.embeddings.models import device
from tracegraph.errors import TracegraphError


def best_device() -> torch.device:
    if device() == "cuda" and not torch.cuda.is_available():
        raise TracegraphError("torch finds no CUDA GPU. Install a torch that has CUDA, or use --device auto.")
    return torch.device("cuda" if device() != "cpu" and torch.cuda.is_available() else "cpu")
