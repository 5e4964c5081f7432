"""Implements TransR as a PyTorch Geometric model. This module runs in the worker process."""

from collections.abc import Iterator

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn.functional import normalize
from torch_geometric.nn.kge import KGEModel

from tracegraph.embeddings.devices import best_device
from tracegraph.embeddings.neighbours import smoothed

_BATCH = 512
_NEGATIVES = 64
_NODE_RATE = 1.5
_RELATION_RATE = 0.001
_SHARPNESS = 4.0


class TransR(KGEModel):  # type: ignore[misc]
    """TransR's distance is d(h, l, t) = |M_l h + l - M_l t|. The paper's equation 2 misprints the second M_l as M_t."""

    def __init__(self, num_nodes: int, num_relations: int, hidden_channels: int) -> None:
        super().__init__(num_nodes, num_relations, hidden_channels, sparse=True)
        self.projections = torch.nn.ParameterList(torch.eye(hidden_channels) for _ in range(num_relations))
        with torch.no_grad():
            self.node_emb.weight.copy_(normalize(self.node_emb.weight))
            self.rel_emb.weight.zero_()

    def forward(self, head_index: Tensor, rel_type: Tensor, tail_index: Tensor) -> Tensor:
        """Return minus the distance of each triple. The triples may have different relations."""
        differences = self.node_emb(head_index) - self.node_emb(tail_index)
        scores: Tensor = differences.new_zeros(len(differences))
        for relation in rel_type.unique().tolist():
            rows = rel_type == relation
            scores[rows] = -(differences[rows] @ self.projections[relation] + self.rel_emb.weight[relation]).norm(
                dim=-1
            )
        return scores

    def contrast(self, heads: Tensor, relation: int, tails: Tensor, others: Tensor) -> Tensor:
        """Compute the loss of equation 3, sigmoid(d(true) - d(false)), for triples of one relation.

        The false triples replace the head, and then the tail, with each of `others`, which costs one matrix product.
        The false triples that come closest weigh most.
        """
        projected = torch.cat([heads, tails, others]) @ self.projections[relation]
        heads, tails, others = projected.split([len(heads), len(tails), len(others)])
        shift = self.rel_emb.weight[relation]
        true = (heads + shift - tails).norm(dim=-1, keepdim=True)
        false = torch.cat([torch.cdist(heads + shift, others), torch.cdist(tails - shift, others)], dim=1)
        weights = torch.softmax(-_SHARPNESS * false.detach(), dim=1)
        return (weights * torch.sigmoid(_SHARPNESS * (true - false))).sum()


def fit(model: TransR, triples: NDArray[np.int64], epochs: int) -> Iterator[None]:
    """Train the model, yielding after each epoch.

    A batch holds one relation, and updates only the rows that it read.
    """
    nodes = model.node_emb.weight.requires_grad_(False)
    nodes.copy_(torch.from_numpy(smoothed(nodes.cpu().numpy(), triples)))
    squares = nodes.new_full((len(nodes), 1), 1e-6)
    optimizer = torch.optim.Adam([model.rel_emb.weight, *model.projections], lr=_RELATION_RATE, fused=True)
    groups = {int(r): torch.from_numpy(triples[triples[:, 1] == r]) for r in np.unique(triples[:, 1])}
    for rate in np.linspace(_NODE_RATE, _NODE_RATE / 3, epochs).tolist():
        batches = [(r, part) for r, rows in groups.items() for part in rows[torch.randperm(len(rows))].split(_BATCH)]
        for index in torch.randperm(len(batches)).tolist():
            relation, batch = batches[index]
            read = torch.cat([batch[:, 0], batch[:, 2], torch.randint(len(nodes), (_NEGATIVES,))]).to(nodes.device)
            rows, places = read.unique(return_inverse=True)
            vectors = nodes.index_select(0, read).requires_grad_()
            heads, tails, others = vectors.split([len(batch), len(batch), _NEGATIVES])
            optimizer.zero_grad()
            model.contrast(heads, relation, tails, others).backward()
            optimizer.step()
            assert vectors.grad is not None
            # This is Adagrad with one accumulator per element, followed by a projection onto the unit sphere.
            gradient = nodes.new_zeros(len(rows), nodes.shape[1]).index_add_(0, places, vectors.grad)
            squares[rows] += gradient.norm(dim=1, keepdim=True).square()
            moved = nodes.index_select(0, rows).addcdiv_(gradient, squares[rows].sqrt(), value=-rate)
            nodes.index_copy_(0, rows, normalize(moved))
        yield


def train(count: int, triples: NDArray[np.int64], dimensions: int, epochs: int) -> Iterator[NDArray[np.float32] | None]:
    """Yield None after each epoch but the last, and the elements' vectors after that one."""
    torch.manual_seed(0)
    # The caller is busy with its own work meanwhile, and batches this small gain little from more threads.
    torch.set_num_threads(1)
    model = TransR(count, int(triples[:, 1].max()) + 1, dimensions).to(best_device())
    for epoch, _ in enumerate(fit(model, triples, epochs), 1):
        yield model.node_emb.weight.cpu().numpy() if epoch == epochs else None
