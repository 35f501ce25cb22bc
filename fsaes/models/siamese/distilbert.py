"""DistilBERT's layer, rearranged for speed on a CPU. Other encoders run their own code."""

from math import ceil
from typing import Any

import torch
from torch import Tensor


def coin_flips(like: Tensor, p: float) -> Tensor:
    """Return True with probability 1 - p. One 64-bit draw makes four flips, in place of one."""
    draws = like.new_empty(ceil(like.numel() / 4), dtype=torch.int64).random_(-(2**63), None)
    return draws.view(torch.int16)[: like.numel()].view(like.shape) >= round((p - 0.5) * 2**16)


def after_attention(layer: Any, attended: Tensor, states: Tensor) -> Tensor:
    mixed = layer.sa_layer_norm(layer.attention.out_lin(attended) + states)
    return layer.output_layer_norm(layer.ffn(mixed[None])[0] + mixed)


def all_tokens(layer: Any, states: Tensor) -> Tensor:
    """Return the layer's output for one essay. Its own dropout would take a fifth of the time."""
    attention = layer.attention
    query, key, value = (
        linear(states).view(len(states), attention.n_heads, -1).transpose(0, 1)
        for linear in [attention.q_lin, attention.k_lin, attention.v_lin]
    )  # each is (heads, tokens, width / heads)
    weights = ((query * query.shape[2] ** -0.5) @ key.mT).softmax(dim=2)  # (heads, tokens, tokens)
    if layer.training:
        weights = weights * coin_flips(weights, attention.dropout.p).view(torch.uint8)
        value = value / (1 - attention.dropout.p)
    return after_attention(layer, (weights @ value).transpose(0, 1).flatten(1), states)


def first_token_only(layer: Any, states: Tensor) -> Tensor:
    """Return all_tokens(layer, states)[0], without working out the other tokens.

    With one query, it is cheaper to move the query to the states than to make a key for each, and
    to average the states before making a value of them.
    """
    attention = layer.attention
    heads, width = attention.n_heads, states.shape[1]
    query = attention.q_lin(states[0]).view(heads, 1, -1) * (width // heads) ** -0.5
    # The keys' bias would add the same to every score, which softmax ignores.
    probe = (query @ attention.k_lin.weight.view(heads, -1, width))[:, 0]  # (heads, width)
    weights = attention.dropout((probe @ states.T).softmax(dim=1))  # (heads, tokens)
    average = (weights @ states)[:, None]  # (heads, 1, width)
    value = (average @ attention.v_lin.weight.view(heads, -1, width).mT)[:, 0]
    value = value + weights.sum(dim=1, keepdim=True) * attention.v_lin.bias.view(heads, -1)
    return after_attention(layer, value.view(1, width), states[:1])[0]
