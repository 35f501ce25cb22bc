"""The fast path gives the loss and the gradients of a plain loop over the whole model."""

import pytest
import torch
from pair_by_pair import shares_of_loss
from torch import nn
from torch.nn.utils.rnn import pack_sequence
from transformers import AutoModel

from fsaes.models.hub import DISTILBERT, MINILM, pretrained
from fsaes.models.runtime import chunks
from fsaes.models.runtime.devices import seeded
from fsaes.models.runtime.shortcuts import first_states
from fsaes.models.siamese import losses, training
from fsaes.models.siamese.backbone import get_backbone
from fsaes.models.siamese.network import BiLSTM, Network

LABELS = [0, 1, 0, 1]
MARGIN = 6.0  # so wide that pairs of different classes have a loss too


def one_bidirectional_lstm(bilstm):
    width = bilstm.onward.input_size
    lstm = nn.LSTM(width, width, bidirectional=True)
    back = {f"{name}_reverse": weight for name, weight in bilstm.back.state_dict().items()}
    lstm.load_state_dict(bilstm.onward.state_dict() | back)
    return lstm


@pytest.fixture
def batch(essays):
    tokenize = get_backbone(DISTILBERT, "cpu").tokenizer
    cut = zip(essays["text"], [11, 19, 8, 14], strict=False)
    tokens = [tuple(tokenize(text, truncation=True, max_length=n).input_ids) for text, n in cut]
    return training.Examples(tokens, torch.tensor(LABELS))


@pytest.mark.parametrize(
    ("loss", "head", "encoder", "chunk"),
    [
        ("cross_entropy", "cls", DISTILBERT, 999),
        ("contrastive", "cls", DISTILBERT, 999),
        ("triplet", "cls", DISTILBERT, 20),
        ("contrastive", "bilstm", DISTILBERT, 40),
        ("triplet", "cls", MINILM, 999),
    ],
)
def test_loss_and_gradients_equal_the_plain_loops(loss, head, encoder, chunk, batch, monkeypatch):
    monkeypatch.setitem(training.CHUNK_TOKENS, head, chunk)
    backbone = get_backbone(encoder, "cpu")
    with seeded(0):
        network = Network(backbone, head, 2).eval()
    objective = losses.Objective(loss, 1.0, 0.1, 0.1, MARGIN)
    terms = training.measure(backbone, network, objective, batch)
    terms["loss"].backward()
    assert loss == "cross_entropy" or terms["pair"] > 0
    trained = [*network.layers.parameters(), network.linear.weight]
    fast = [torch.zeros_like(w) if w.grad is None else w.grad.clone() for w in trained]
    network.linear.zero_grad()

    model = pretrained(AutoModel.from_pretrained, encoder).eval().requires_grad_(False)
    top = model.get_submodule(backbone.layers_name)[-2:].requires_grad_(True)
    lstm = one_bidirectional_lstm(network.head) if head == "bilstm" else None

    def embed(essay):
        states = model(torch.tensor([batch.tokens[essay]])).last_hidden_state[0]
        return lstm(states)[1][0].flatten() if lstm else states[0]

    total = sum(shares_of_loss(embed, network.linear, LABELS, loss, MARGIN))
    total.backward()
    assert terms["loss"].item() == pytest.approx(total.item(), rel=1e-4)
    plain = [weight.grad for weight in [*top.parameters(), network.linear.weight]]
    if lstm:
        fast += [weight.grad for weight in network.head.parameters()]
        plain += [weight.grad for weight in lstm.parameters()]
    for ours, theirs in zip(fast, plain, strict=True):
        torch.testing.assert_close(ours, theirs, rtol=1e-3, atol=1e-5)


def test_chunks_keep_their_dropout_when_they_are_worked_out_again(batch, monkeypatch):
    monkeypatch.setitem(training.CHUNK_TOKENS, "cls", 20)
    backbone = get_backbone(DISTILBERT, "cpu")

    def gradient():
        with seeded(0):
            network = Network(backbone, "cls", 2).train()
            training.embed(backbone, network, batch.tokens).square().sum().backward()
        return network.layers[0].ffn.lin1.weight.grad

    recomputed = gradient()
    monkeypatch.setattr(chunks, "checkpoint", lambda run, rows, **_: run(rows))
    torch.testing.assert_close(recomputed, gradient(), rtol=1e-4, atol=1e-5)


def test_the_shortcut_keeps_the_attention_dropout(batch):
    backbone = get_backbone(DISTILBERT, "cpu")
    layers = Network(backbone, "cls", 2).layers.eval()
    layers[1].attention.train()
    states = backbone.read(batch.tokens[0]).expand(150, -1, -1)
    with seeded(0), torch.no_grad():
        ours = first_states(layers, states, torch.ones(states.shape[:2]))
        theirs = layers[1](layers[0](states))[:, 0]
    assert 0.9 < ours.std(dim=0).mean() / theirs.std(dim=0).mean() < 1.1
    assert (ours.mean(dim=0) - theirs.mean(dim=0)).abs().mean() < 0.2 * theirs.std(dim=0).mean()


def test_the_bilstm_never_reads_padding():
    with seeded(0):
        bilstm, essays = BiLSTM(5), [torch.randn(n, 5) for n in [3, 9, 1]]
    _, (final, _) = one_bidirectional_lstm(bilstm)(pack_sequence(essays, enforce_sorted=False))
    torch.testing.assert_close(bilstm(essays), torch.cat([final[0], final[1]], dim=1))


def test_the_bilstms_gradient_never_fades_to_subnormal_numbers():
    with seeded(0):
        bilstm, essay = BiLSTM(16), torch.randn(512, 16, requires_grad=True)
    bilstm([essay]).sum().backward()
    assert essay.grad.abs().min() > torch.finfo(torch.float32).smallest_normal


def test_pair_losses_by_hand():
    embeddings, labels = torch.tensor([[0.0, 0], [3, 4], [0, 1]]), torch.tensor([0, 0, 1])
    assert losses.contrastive_loss(embeddings, labels, 3) == pytest.approx((25 + 4 + 0) / 3)
    assert losses.triplet_loss(embeddings, labels, 1) == pytest.approx((25 + 8) / 2)
    assert len(losses.all_pairs(torch.arange(6).repeat(5))) == 435  # the paper's own example


def test_two_copies_with_different_marks_have_a_gradient():
    embeddings = torch.ones(2, 3, requires_grad=True)
    losses.contrastive_loss(embeddings, torch.tensor([0, 1])).backward()
    assert embeddings.grad.isfinite().all()


def test_batches_hold_every_essay_once_and_every_class():
    examples = training.Examples([(n,) for n in range(21)], torch.arange(3).repeat(7))
    batches = list(examples.batches(8, shuffle=True))
    assert sorted(token for batch in batches for (token,) in batch.tokens) == list(range(21))
    for batch in batches:
        assert len(batch.tokens) <= 8 and batch.labels.bincount().min() >= 2
        assert batch.labels.tolist() == [token % 3 for (token,) in batch.tokens]
