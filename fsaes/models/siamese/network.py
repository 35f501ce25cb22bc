"""The network whose weights all essays share: two transformer layers, a head and a classifier."""

from collections.abc import Callable
from copy import deepcopy
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence

from fsaes.models.siamese.backbone import Backbone
from fsaes.models.siamese.distilbert import all_tokens, first_token_only

DROPOUT = 0.1
TRACE = 1e-12  # far below what float32 can add to a state


def final_states(lstm: nn.LSTM, essays: list[Tensor]) -> Tensor:
    states, _ = lstm(pad_sequence(essays, batch_first=True))  # (essays, tokens, width)
    # The gradient fades from token to token, down to "subnormal" numbers, which many processors
    # multiply very slowly. A trace of each earlier state keeps it above them.
    states = states + TRACE * states.cumsum(dim=1)
    return states[range(len(essays)), [len(essay) - 1 for essay in essays]]


class BiLSTM(nn.Module):
    """Read each essay's token states in both directions, and join the two final states.

    Each essay is reversed before it is padded, so both directions meet the padding only after
    their last real token. This equals a packed bidirectional LSTM, and is faster on a CPU.
    """

    def __init__(self, width: int) -> None:
        super().__init__()
        self.onward = nn.LSTM(width, width, batch_first=True)
        self.back = nn.LSTM(width, width, batch_first=True)

    def forward(self, essays: list[Tensor]) -> Tensor:
        onward = final_states(self.onward, essays)
        back = final_states(self.back, [states.flip(0) for states in essays])
        return torch.cat([onward, back], dim=1)  # (essays, 2 * width)


class Network(nn.Module):
    """Turn essays' frozen states into embeddings. `classifier` turns those into logits."""

    def __init__(self, backbone: Backbone, head: str | Callable, n_classes: int) -> None:
        super().__init__()
        self.layers_name, self.n_frozen = backbone.layers_name, backbone.n_frozen
        self.upper = deepcopy(backbone.upper)
        self.layers.requires_grad_(True)
        width = self.upper.config.hidden_size
        self.head = head(width) if callable(head) else BiLSTM(width) if head == "bilstm" else None
        if self.head is not None:
            width = self.head([torch.zeros(2, width)] * 2).shape[1]
        self.linear = nn.Linear(width, n_classes)
        self.classifier = nn.Sequential(self.linear, nn.Dropout(DROPOUT))  # in the paper's order
        self.to(backbone.device)

    def __setstate__(self, state: dict[str, Any]) -> None:
        super().__setstate__(state)
        if not hasattr(self, "head"):  # an earlier pickle
            self.head = self.bilstm

    @property
    def layers(self) -> Any:
        return self.upper.get_submodule(self.layers_name)

    def token_states(self, frozen: Tensor) -> Tensor:
        """Run the two trained layers on one essay. Alone, it needs no padding."""
        if self.upper.config.model_type == "distilbert":
            return all_tokens(self.layers[1], all_tokens(self.layers[0], frozen))
        return self.upper(inputs_embeds=frozen[None]).last_hidden_state[0]  # (tokens, hidden)

    def first_state(self, frozen: Tensor) -> Tensor:
        if self.upper.config.model_type == "distilbert":
            return first_token_only(self.layers[1], all_tokens(self.layers[0], frozen))
        return self.token_states(frozen)[0]  # (hidden,)

    def forward(self, essays: list[Tensor]) -> Tensor:
        if self.head is not None:
            return self.head([self.token_states(frozen) for frozen in essays])
        return torch.stack([self.first_state(frozen) for frozen in essays])

    @torch.no_grad()
    def classify_by_nearest_mean(self, embeddings: Tensor, labels: Tensor) -> None:
        """Set the logits to 2 x.m - m.m, which is greatest for the class mean m nearest to x."""
        means = torch.stack([embeddings[labels == label].mean(dim=0) for label in labels.unique()])
        self.linear.weight.copy_(2 * means)
        self.linear.bias.copy_(-means.square().sum(dim=1))
