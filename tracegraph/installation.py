"""What is installed. The same source is shipped as `tracegraph`, and as `tracegraph-slim` without the models."""

from importlib.util import find_spec

VERSION = "0.1.0.dev0"
"""The version of both distributions, which their builds read from here."""
HOW_TO_COMPLETE = "Install `tracegraph`, which has every library, in place of `tracegraph-slim`."
_MODEL_LIBRARIES = ("lightgbm", "onnxruntime", "sklearn", "torch")


def has_models() -> bool:
    """Say whether the libraries that suggest links are installed, without importing them."""
    return all(map(find_spec, _MODEL_LIBRARIES))
