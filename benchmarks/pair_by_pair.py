"""The obvious way to train a Siamese network: run the whole model on each pair or triplet in turn.

It shares no code with fsaes.models.siamese, whose results and speed are measured against it.
"""

from collections.abc import Callable, Iterator
from itertools import combinations, permutations

import torch
from torch import Tensor


def groups(labels: list[int], loss: str) -> list[tuple[int, ...]]:
    essays = range(len(labels))
    if loss == "triplet":
        triplets = permutations(essays, 3)
        return [(a, p, n) for a, p, n in triplets if labels[a] == labels[p] != labels[n]]
    return list(combinations(essays, 2 if loss == "contrastive" else 1))


def shares_of_loss(
    embed: Callable[[int], Tensor],
    classify: Callable[[Tensor], Tensor],
    labels: list[int],
    loss: str,
    margin: float = 1.0,
) -> Iterator[Tensor]:
    """Yield each group's share of an epoch's loss, with the paper's weights."""

    def classification(embedding: Tensor, essay: int) -> Tensor:
        p = classify(embedding).softmax(dim=0)
        return -p[labels[essay]].log() + 0.1 * (p * p.log()).sum()

    every_group = groups(labels, loss)
    for group in every_group:
        x = [embed(essay) for essay in group]
        total = classification(x[0], group[0])
        if loss == "contrastive":
            distance = torch.dist(x[0], x[1])
            same = labels[group[0]] == labels[group[1]]
            pair = distance**2 if same else (margin - distance).clamp(min=0) ** 2
            total = total + classification(x[1], group[1]) + 0.1 * pair
        if loss == "triplet":
            gap = torch.dist(x[0], x[1]) ** 2 - torch.dist(x[0], x[2]) ** 2
            total = total + 0.1 * (gap + margin).clamp(min=0)
        yield total / len(every_group)
