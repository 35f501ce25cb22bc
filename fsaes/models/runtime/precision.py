"""Fit a language model into a laptop's memory, with two bytes to a weight if four are too many."""

from contextlib import suppress
from pathlib import Path
from typing import Any

import psutil
import torch
from torch import Tensor, nn

MOST_IN_FLOAT32 = 1_000_000_000  # weights
WORKING_BYTES = 1_200_000_000  # for Python, the scorer and a batch of answers
CONTAINER_LIMIT = Path("/sys/fs/cgroup/memory.max")
WEIGHTS_AT_ONCE = 2**20  # in float32. Larger pieces leave holes in the memory


def count_weights(kind: Any, config: Any) -> int:
    with torch.device("meta"):  # which holds shapes and no numbers
        return kind.from_config(config).num_parameters()


def dtype_for(n_weights: int) -> torch.dtype:
    return torch.float32 if n_weights <= MOST_IN_FLOAT32 else torch.bfloat16


def total_memory() -> int:
    """A container, such as Binder's, may have far less than its computer."""
    total = psutil.virtual_memory().total
    with suppress(OSError, ValueError):  # there is no such file, or it says "max"
        total = min(total, int(CONTAINER_LIMIT.read_text()))
    return total


def check_memory(name: str, n_weights: int) -> None:
    needed = n_weights * dtype_for(n_weights).itemsize + WORKING_BYTES
    if needed > total_memory():
        raise OSError(
            f"{name} needs {needed / 1e9:.1f} GB of memory, and this computer has "
            f"{total_memory() / 1e9:.1f} GB. Use a smaller model, or one on a server."
        )


def has_bfloat16() -> bool:
    features = torch.cpu.get_capabilities()
    return any(features.get(name) for name in ["avx512_bf16", "amx_bf16", "bf16"])


def multiplies_bfloat16(device: str) -> bool:
    """Without instructions of its own for bfloat16, a processor is several times slower at it."""
    if device != "cpu":
        return True
    # oneDNN may have been told not to use them.
    return has_bfloat16() and torch.ops.mkldnn._is_mkldnn_bf16_supported()


class WidenedLinear(nn.Module):
    """A layer whose weights stay in bfloat16, and become float32 a few rows at a time."""

    def __init__(self, layer: nn.Linear) -> None:
        super().__init__()
        self.weight, self.bias = layer.weight, layer.bias

    def forward(self, inputs: Tensor) -> Tensor:
        wide = inputs.float()  # (..., inputs)
        outputs = inputs.new_empty((*inputs.shape[:-1], len(self.weight)))  # (..., outputs)
        n_rows = max(WEIGHTS_AT_ONCE // inputs.shape[-1], 1)
        for first in range(0, len(self.weight), n_rows):
            rows = self.weight[first : first + n_rows].float()
            outputs[..., first : first + n_rows] = wide @ rows.T
        return outputs if self.bias is None else outputs + self.bias


def widen(model: nn.Module) -> None:
    for parent in list(model.modules()):
        for name, layer in parent.named_children():
            if isinstance(layer, nn.Linear):
                setattr(parent, name, WidenedLinear(layer))
