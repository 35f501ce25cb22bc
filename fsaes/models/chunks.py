"""Embed a batch that is too large for memory, and still get its exact gradient."""

from collections.abc import Callable, Mapping

import torch
from torch import Tensor
from torch.utils.checkpoint import checkpoint

GPU_FACTOR = 4  # a GPU wants larger chunks, and even a small one has room for these


def in_chunks(embed: Callable[[Tensor], Tensor], lengths: Tensor, max_tokens: int) -> Tensor:
    """Call embed(rows) on a few texts of like length at a time, and return all in their order.

    `lengths` counts each text's tokens. It must be on the model's device, from which checkpoint
    learns whose random state to keep for dropout.
    """
    if lengths.is_cuda:
        max_tokens *= GPU_FACTOR
    order = queue = lengths.argsort(descending=True, stable=True)
    parts = []
    while len(queue):
        size = max(max_tokens // int(lengths[queue[0]]), 1)
        rows, queue = queue[:size], queue[size:]
        if len(queue) and torch.is_grad_enabled():
            # Forget this chunk's activations, and work them out again when its gradient is due.
            parts.append(checkpoint(embed, rows, use_reentrant=False))
        else:
            parts.append(embed(rows))
    return torch.cat(parts)[order.argsort()]


def padded_in_chunks(
    embed: Callable[[dict[str, Tensor]], Tensor], batch: Mapping[str, Tensor], max_tokens: int
) -> Tensor:
    """Like `in_chunks`, for a tokeniser's padded batch. Each chunk drops its spare padding."""
    real = batch["attention_mask"].bool()  # (texts, tokens)

    def run(rows: Tensor) -> Tensor:
        columns = real[rows].any(dim=0)
        return embed({name: values[rows][:, columns] for name, values in batch.items()})

    return in_chunks(run, real.sum(dim=1), max_tokens)
