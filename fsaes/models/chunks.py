"""Embed a batch that is too large for memory, and still get its exact gradient."""

from collections.abc import Callable

import torch
from torch import Tensor
from torch.utils.checkpoint import checkpoint


def in_chunks(embed: Callable[[Tensor], Tensor], lengths: Tensor, max_tokens: int) -> Tensor:
    """Call embed(rows) on a few texts of like length at a time, and return all in their order.

    `lengths` counts each text's tokens. It must be on the model's device, from which checkpoint
    learns whose random state to keep for dropout.
    """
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
