"""Compares the code vectors on held-out edges with PyG's TransE, PyKEEN's TransR and a relational GNN.

    python benchmarks/code_vectors.py FOLDER [METHOD ...]

A tenth of the edges is held out. Each is ranked among all elements as its head and as its tail, with the other true
edges filtered out and ties counted by their mean rank. Every method runs on one thread, for the same epochs.
"""

import argparse
import time
from pathlib import Path

import numpy as np
import torch
from torch.nn.functional import cross_entropy, normalize
from torch_geometric.nn import RGCNConv, TransE

from tracegraph.embeddings import transr
from tracegraph.embeddings.code import DIMENSIONS, epochs_for, triples_of
from tracegraph.embeddings.neighbours import placed
from tracegraph.embeddings.text import text_vectors
from tracegraph.graph import Graph
from tracegraph.identifiers import spaced
from tracegraph.loaders.code import load_code
from tracegraph.loaders.files import Folder

RELATIONS = 7
TESTED = 300


def timed(epochs):
    start = time.process_time()
    for _ in epochs:
        pass
    return time.process_time() - start


def ours(elements, training):
    model = transr.TransR(elements.height, RELATIONS, DIMENSIONS)
    return model, timed(transr.fit(model, training, epochs_for(len(training))))


def ours_updated(elements, training):
    """Train without a tenth of the elements, and then place those as `build` places new ones."""
    new = np.random.default_rng(0).random(elements.height) < 0.1
    model, seconds = ours(elements, training[~new[training[:, 0]] & ~new[training[:, 2]]])
    model.node_emb.weight.copy_(torch.from_numpy(placed(model.node_emb.weight.numpy(), new, training)))
    return model, seconds


def pyg_transe(elements, training):
    model = TransE(elements.height, RELATIONS, DIMENSIONS)
    optimizer = torch.optim.Adam(model.parameters(), lr=0.01)

    def epochs():
        for _ in range(epochs_for(len(training))):
            for batch in torch.from_numpy(training)[torch.randperm(len(training))].split(1000):
                optimizer.zero_grad()
                model.loss(*batch.T).backward()
                yield optimizer.step()

    return model, timed(epochs())


def pykeen_transr(elements, training):
    from pykeen.models import TransR
    from pykeen.training import SLCWATrainingLoop
    from pykeen.triples import CoreTriplesFactory

    triples = CoreTriplesFactory(torch.from_numpy(training), elements.height, RELATIONS)
    model = TransR(triples_factory=triples, embedding_dim=DIMENSIONS, relation_dim=DIMENSIONS, random_seed=0)
    loop = SLCWATrainingLoop(model=model, triples_factory=triples, optimizer_kwargs={"lr": 0.01})
    seconds = timed(loop.train(triples, epochs_for(len(training)), batch_size=256, use_tqdm=False) for _ in range(1))
    model.eval()

    def scores(heads, relations, tails):
        first = torch.stack([heads, relations, tails], 1)[:1]
        return (model.score_t(first[:, :2]) if heads[0] == heads[-1] else model.score_h(first[:, 1:]))[0]

    return scores, seconds


def rgcn(elements, training):
    """Train two R-GCN layers over the encoder's vectors of names and doc comments, scored by DistMult."""
    start = time.process_time()
    texts = [f"{spaced(name)}. {(doc or '')[:200]}" for name, doc in elements.select("name", "doc").iter_rows()]
    inputs, edges = torch.from_numpy(text_vectors(texts)), torch.from_numpy(training)
    layers = torch.nn.ModuleList(RGCNConv(size, DIMENSIONS, 2 * RELATIONS) for size in (inputs.shape[1], DIMENSIONS))
    diagonals = torch.nn.Parameter(torch.ones(RELATIONS, DIMENSIONS))
    optimizer = torch.optim.Adam([*layers.parameters(), diagonals], lr=0.005)

    def vectors(seen):
        index, kinds = torch.cat([seen[:, [0, 2]], seen[:, [2, 0]]]).T, torch.cat([seen[:, 1], seen[:, 1] + RELATIONS])
        return normalize(layers[1](layers[0](inputs, index, kinds).relu(), index, kinds))

    for _ in range(epochs_for(len(training))):
        for hidden in torch.randperm(len(edges)).chunk(5):
            nodes = vectors(edges[~torch.isin(torch.arange(len(edges)), hidden)])
            (heads, relations, tails), others = edges[hidden].T, nodes[torch.randint(len(inputs), (256,))]
            loss = 0
            for given, wanted in ((heads, tails), (tails, heads)):
                queries = 10 * nodes[given] * diagonals[relations]
                logits = torch.cat([(queries * nodes[wanted]).sum(1, keepdim=True), queries @ others.T], 1)
                loss += cross_entropy(logits, torch.zeros_like(heads))
            optimizer.zero_grad()
            loss.backward()
            optimizer.step()
    nodes = vectors(edges)
    return lambda h, r, t: (nodes[h] * diagonals[r] * nodes[t]).sum(1), time.process_time() - start


@torch.no_grad()
def ranks(scores, count, tested, triples):
    for triple in tested:
        for end in (0, 2):
            candidates = np.tile(triple, (count, 1))
            candidates[:, end] = np.arange(count)
            values = scores(*torch.from_numpy(candidates).T).numpy()
            true = triples[(triples[:, [1, 2 - end]] == triple[[1, 2 - end]]).all(axis=1), end]
            others, own = np.delete(values, true), values[triple[end]]
            yield 1 + (others > own).sum() + (others == own).sum() / 2


if __name__ == "__main__":
    methods = {each.__name__: each for each in (ours, ours_updated, pyg_transe, rgcn, pykeen_transr)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("methods", nargs="*", help=", ".join(methods))
    arguments = parser.parse_args()
    torch.set_num_threads(1)
    graph = Graph().replacing([load_code(Folder(arguments.folder))])
    elements = graph["CodeElement"]
    triples = np.random.default_rng(0).permutation(triples_of(elements["id"], graph.code_relationships))
    held_out, training = np.split(triples, [len(triples) // 10])
    print(f"{elements.height:,} elements, {len(triples):,} edges\n\n| method | MRR | Hits@10 | triples a second |")
    for name in arguments.methods or methods:
        torch.manual_seed(0)
        scores, seconds = methods[name](elements, training)
        found = np.array(list(ranks(scores, elements.height, held_out[:TESTED], triples)))
        rate = epochs_for(len(training)) * len(training) / seconds
        print(f"| {name} | {np.mean(1 / found):.3f} | {np.mean(found <= 10):.3f} | {rate:,.0f} |", flush=True)
