import re
import subprocess
import sys

import numpy as np
import pytest

from tracegraph.embeddings import text
from tracegraph.embeddings.code import training
from tracegraph.embeddings.neighbours import placed
from tracegraph.embeddings.text import text_vectors


def test_text_vectors_follow_meaning_and_are_cached_by_content(monkeypatch):
    texts = ["The program crashes at start", "Fix a failure on launch", "Add a recipe for soup", ""]
    vectors = text_vectors(texts)
    assert vectors[0] @ vectors[1] > vectors[0] @ vectors[2] + 0.2
    monkeypatch.setattr(text, "_encoded", lambda *_: pytest.fail("encoded again"))
    assert (text_vectors(texts[::-1]) == vectors[::-1]).all()


def test_a_texts_vector_does_not_depend_on_the_texts_beside_it(monkeypatch, tmp_path):
    together = text_vectors(["Restart the leader", "QUORUM LOST AGAIN"])
    monkeypatch.setenv("TRACEGRAPH_CACHE", str(tmp_path))
    assert (text_vectors(["Restart the leader"]) == together[0]).all()


def test_the_eight_bit_encoder_agrees_with_the_full_one(monkeypatch):
    texts = ["The program crashes at start", "Add a recipe for soup"]
    quick = text_vectors(texts)
    monkeypatch.setattr(text, "quantized", lambda _: None)
    assert ((quick * text_vectors(texts)).sum(axis=1) > 0.97).all()


def test_an_offline_machine_is_told_what_to_do(monkeypatch, tmp_path):
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    monkeypatch.setenv("HF_HUB_CACHE", str(tmp_path))
    script = "from tracegraph.embeddings.text import *; text_vectors(['a text that no cache holds'])"
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert re.search(r"TracegraphError.*offline.*--encoder DIR", done.stderr)


def test_code_vectors_gather_what_the_graph_relates():
    chance = np.random.default_rng(0)
    triples = np.array(
        [
            (30 * g + chance.integers(30), r, 30 * g + chance.integers(30))
            for g in range(10)
            for r in (0, 1)
            for _ in range(90)
        ]
    )
    with training(300, triples) as trained:
        vectors = trained()
    similarities = vectors @ vectors.T - 9 * np.eye(300)
    assert vectors.shape == (300, 200)
    assert (similarities.argmax(axis=1) // 30 == np.arange(300) // 30).mean() > 0.9
    new = np.arange(300) % 7 == 0
    later = placed(vectors, new, triples)
    assert (later[~new] == vectors[~new]).all()
    assert (
        np.flatnonzero(~new)[(later[new] @ vectors[~new].T).argmax(axis=1)] // 30 == np.flatnonzero(new) // 30
    ).all()


def test_torch_stays_out_of_the_process_that_runs_lightgbm(shop, tmp_path):
    """The script has no __main__ guard, and its working folder holds a module that must not be imported."""
    (tmp_path / "work").mkdir()
    (tmp_path / "work" / "torch.py").write_text("raise SystemExit('ran code from the working folder')")
    (tmp_path / "script.py").write_text(
        f"import sys, tracegraph\ntracegraph.Project('graph').build({str(shop.path)!r}, issues={str(shop.issues)!r})\n"
        "print('lightgbm' in sys.modules, 'torch' in sys.modules)"
    )
    done = subprocess.run(
        [sys.executable, tmp_path / "script.py"], cwd=tmp_path / "work", capture_output=True, text=True
    )
    assert done.stdout == "True False\n", done.stderr
