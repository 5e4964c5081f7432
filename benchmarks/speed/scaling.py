"""Ten times the input. Both projects span ten years, so the larger also has ten times the commits in any window."""

import json
import keyword
import re
from datetime import UTC, datetime

import numpy as np
from huggingface_hub import hf_hub_download
from measuring import Subject, row, table
from tokenizers import Tokenizer

from tracegraph.embeddings.models import DEFAULT_ENCODER, quantized
from tracegraph.git import git

_START, _SPAN = 1_400_000_000, 10 * 365 * 86_400
_COMMITS_PER_FILE = 50
_FILES_PER_FOLDER = 40


def generate(folder, size):
    """Issue i is fixed by commit i, which names it every other time. The encoder's words, by Zipf's law."""
    chance = np.random.default_rng(0)
    model = quantized(DEFAULT_ENCODER)
    tokens = Tokenizer.from_file(hf_hub_download(model.name, "tokenizer.json", revision=model.revision)).get_vocab()
    english = (word for word in sorted(tokens, key=tokens.get) if re.fullmatch("[a-z]{4,}", word))
    vocabulary = np.array([word for word in english if not keyword.iskeyword(word)])
    odds = 1 / np.arange(10, len(vocabulary) + 10)
    texts = chance.choice(len(vocabulary), (size, 60), p=odds / odds.sum())
    folder.mkdir()
    issues, stream, files = [], [], {}
    for number, words in enumerate(vocabulary[each].tolist() for each in texts):
        opened = _START + _SPAN * number // size
        fixed, author = opened + int(chance.exponential(5 * 86_400)), vocabulary[chance.integers(size // 100 + 1)]
        times = {"created_at": _iso(opened), "closed_at": _iso(fixed + int(chance.exponential(86_400)))}
        issues.append({"id": f"GEN-{number}", "title": " ".join(words[:7]), "body": " ".join(words[7:50])} | times)
        file = int(chance.integers(size // _COMMITS_PER_FILE))
        functions = files.setdefault(file, [])
        functions.append(f"def {words[0]}_{words[50]}({words[51]}):\n    return {'.'.join(words[51:55])}()\n\n")
        del functions[:-10]
        message = f"GEN-{number}: " * (number % 2) + " ".join(words[2:6] + words[55:58])
        stream.append(
            f"commit refs/heads/main\ncommitter {author} <{author}@example.org> {fixed} +0000\ndata <<.\n{message}\n.\n"
            f"M 644 inline part{file // _FILES_PER_FOLDER}/file{file}.py\ndata <<.\n{''.join(functions)}.\n"
        )
    (folder.parent / f"{folder.name}.jsonl").write_text("".join(json.dumps(issue) + "\n" for issue in issues))
    git(folder, "init", "--quiet", "--initial-branch=main")
    git(folder, "fast-import", "--quiet", feed="".join(stream).encode())
    return folder, folder.parent / f"{folder.name}.jsonl"


def run(folder, size):
    costs = []
    for each in (size // 10, size):
        (folder / f"work{each}").mkdir()
        with Subject(folder / f"work{each}", *generate(folder / f"generated{each}", each)) as subject:
            costs.append(subject.run("build", "--issues", subject.issues))
    small, large = ({title: float(s) for title, s in re.findall(r"(.+): ([\d.]+) s", cost.log)} for cost in costs)
    table("generated", f"{size // 10:,} issues and commits", f"{size:,} of each", "times")
    for title in small:
        row(title, f"{small[title]} s", f"{large[title]} s", f"{large[title] / max(small[title], 0.1):.1f}")
    row("`build`", *costs, f"{costs[1].seconds / costs[0].seconds:.1f}")


def _iso(seconds):
    return datetime.fromtimestamp(seconds, UTC).isoformat()
