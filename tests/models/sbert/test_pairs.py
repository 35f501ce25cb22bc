"""Encoding each answer once gives what sentence-transformers gives pair by pair."""

from itertools import permutations

import numpy as np
import pytest
import torch
from sentence_transformers.sentence_transformer.evaluation import BinaryClassificationEvaluator
from sentence_transformers.sentence_transformer.losses import CosineSimilarityLoss

from fsaes.models.hub import MINILM, pretrained
from fsaes.models.runtime import sentences
from fsaes.models.sbert import pairs, tuning

SCORES = np.array([0, 2, 0.5, 2, 0, 2])
FIRST, SECOND = np.array(list(permutations(range(len(SCORES)), 2))).T
LABELS = (SCORES[FIRST] == SCORES[SECOND]).astype(int)


@pytest.fixture
def model():
    return pretrained(tuning.load_model, MINILM, device="cpu").eval()


@pytest.fixture
def texts(answers):
    return answers["text"][: len(SCORES)].to_numpy()


@pytest.mark.parametrize("chunk", [40, 9999])
def test_loss_and_gradients_equal_cosine_similarity_loss(model, texts, chunk, monkeypatch):
    monkeypatch.setattr(sentences, "CHUNK_TOKENS", chunk)

    def with_gradients(loss):
        model.zero_grad()
        loss.backward()
        return loss.item(), {n: w.grad for n, w in model.named_parameters() if w.grad is not None}

    sides = [model.preprocess(list(texts[side])) for side in [FIRST, SECOND]]
    theirs = with_gradients(CosineSimilarityLoss(model)(sides, torch.tensor(LABELS)))
    ours = with_gradients(pairs.cosine_loss(tuning.embed(model, list(texts)), SCORES))
    assert ours[0] == pytest.approx(theirs[0], rel=1e-5) and len(theirs[1]) > 90
    torch.testing.assert_close(ours[1], theirs[1], atol=1e-5, rtol=1e-3)


def test_average_precision_equals_the_binary_evaluators(model, texts):
    evaluator = BinaryClassificationEvaluator(list(texts[FIRST]), list(texts[SECOND]), list(LABELS))
    ours = pairs.average_precision(model.encode(list(texts), convert_to_tensor=True), SCORES)
    assert ours == pytest.approx(evaluator(model)["cosine_ap"], abs=1e-6)


def test_few_answers_make_one_batch():
    (batch,) = pairs.batches(np.arange(48) % 4, np.random.default_rng(0))
    assert batch.tolist() == list(range(48))


def test_many_answers_make_batches_with_ten_of_each_score():
    scores = np.repeat([0, 1, 2, 3], [300, 60, 36, 4])
    epoch = list(pairs.batches(scores, np.random.default_rng(0)))
    assert sum(map(len, epoch)) >= len(scores)
    for batch in epoch:
        assert np.bincount(scores[batch]).tolist() == [10, 10, 10, 4] and len(set(batch)) == 34
    assert set(np.concatenate(epoch)) >= set(range(300, 400))
