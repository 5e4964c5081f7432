import pytest

from tests.torch_process import started


@pytest.fixture(autouse=True)
def _a_worker_process_for_each_call(monkeypatch):
    for module in ("code", "worker"):
        monkeypatch.setattr(f"tracegraph.embeddings.{module}.started", started)
