import numpy as np
import pandas as pd
import pytest
import torch
from sentence_transformers import SentenceTransformer
from sklearn.neighbors import KNeighborsClassifier

from fsaes import BertScorer, SBertKNN, data, metrics
from fsaes.models import CutShortWarning
from fsaes.models.runtime import sentences
from fsaes.models.sbert import pairs, tuning
from fsaes.models.sbert.scorer import hold_out

ANSWERS = data.load("practice", prompt="cold-glass")
MARKED = ANSWERS.groupby("score").head(10)
TEST = ANSWERS.drop(MARKED.index)


def fit(**settings):
    return SBertKNN(**settings).fit(MARKED["text"], MARKED["score"])


@pytest.fixture(scope="module")
def tuned():
    return fit(strategy="avg", epochs=6)


def test_max_is_one_nearest_neighbour_and_avg_the_best_mean():
    scorer = fit(finetune=False)
    references, vectors = scorer.transform(MARKED["text"]), scorer.transform(TEST["text"])
    neighbour = KNeighborsClassifier(1, metric="cosine").fit(references, MARKED["score"])
    assert (scorer.predict(TEST["text"]) == neighbour.predict(vectors)).all()
    means = pd.DataFrame(references @ vectors.T).groupby(MARKED["score"].to_numpy()).mean()
    assert (scorer.set_params(strategy="avg").predict(TEST["text"]) == means.idxmax()).all()


@pytest.mark.slow
def test_tuning_improves_agreement_and_leaves_the_pretrained_model_alone(tuned):
    untuned = fit(strategy="avg", finetune=False)
    before, after = (metrics.qwk(TEST["score"], s.predict(TEST["text"])) for s in [untuned, tuned])
    assert after > before + 0.05
    assert tuned.history_["loss"].iloc[-1] < tuned.history_["loss"].iloc[0]
    assert not np.allclose(untuned.embeddings_, tuned.embeddings_, atol=0.01)


def test_the_best_epoch_is_kept_and_validation_answers_are_references():
    train = MARKED.groupby("score").head(4)
    # The same answers with marks that training contradicts, so that later epochs do worse.
    held_out = train.assign(score=train.groupby("score").cumcount())
    scorer = SBertKNN(epochs=4).fit(
        train["text"], train["score"], (held_out["text"], held_out["score"])
    )
    precision = scorer.history_["average_precision"]
    kept = pairs.average_precision(
        torch.tensor(scorer.transform(held_out["text"])), held_out["score"].to_numpy()
    )
    assert kept == pytest.approx(precision.max(), abs=1e-4) and kept > precision.iloc[-1] + 1e-3
    assert scorer.references_.index.tolist() == list(range(32))


@pytest.mark.parametrize(
    ("sizes", "held"), [([15] * 4, [3] * 4), ([900, 500, 100], [60, 33, 7]), ([2, 1], [0, 0])]
)
def test_the_hold_out_is_the_papers(sizes, held):
    table = pd.DataFrame({"text": "x", "score": np.repeat(range(len(sizes)), sizes)})
    train, validation = hold_out(table, np.random.default_rng(0))
    assert np.bincount(validation["score"], minlength=len(sizes)).tolist() == held
    assert sorted([*train.index, *validation.index]) == list(table.index)


@pytest.mark.parametrize("strategy", ["max", "avg"])
def test_the_references_behind_a_score(tuned, strategy):
    scorer = tuned.with_references(MARKED["text"], MARKED["score"]).set_params(strategy=strategy)
    for text in TEST["text"][:5]:
        behind = scorer.references_behind(text)
        deciding = behind[behind["decides"]]
        assert set(deciding["score"]) == set(scorer.predict([text]))
        assert len(deciding) == {"max": 1, "avg": 10}[strategy]
        assert behind["similarity"].is_monotonic_decreasing
        assert behind["text"].tolist() == MARKED["text"].iloc[behind.index].tolist()
    assert scorer.references_behind(MARKED["text"].iloc[7])["similarity"][7] == pytest.approx(1)
    assert not scorer.references_behind("")["decides"].any()


def test_a_subset_of_references_is_balanced_and_is_what_scores():
    scorer = fit(finetune=False, n_references=8)
    subset = scorer.references_behind("It condenses.")
    assert subset["score"].value_counts().tolist() == [2] * 4
    alone = SBertKNN(finetune=False).fit(subset["text"], subset["score"])
    assert (scorer.predict(TEST["text"]) == alone.predict(TEST["text"])).all()


def test_another_questions_references_leave_the_first_scorer_whole(tuned):
    before = tuned.predict(TEST["text"])
    other = data.load("practice", prompt="fair-test").head(20)
    moved = tuned.with_references(other["text"], other["score"] + 10).set_params(strategy="max")
    assert (moved.predict(other["text"]) == other["score"] + 10).all()
    assert (tuned.predict(TEST["text"]) == before).all()


def test_the_encoder_saves_as_an_ordinary_model(tuned, tmp_path):
    tuned.save_encoder(tmp_path)
    texts = TEST["text"][:5].tolist()
    loaded = SentenceTransformer(str(tmp_path), device="cpu")
    np.testing.assert_allclose(loaded.encode(texts), tuned.transform(texts), atol=1e-5)
    again = fit(strategy="avg", finetune=False, encoder=tmp_path)
    assert (again.predict(TEST["text"]) == tuned.predict(TEST["text"])).all()
    with pytest.raises(FileExistsError, match="in use"):
        tuned.save_encoder(tmp_path)


def test_a_half_downloaded_model_is_not_guessed_at(monkeypatch):
    monkeypatch.setattr(sentences, "try_to_load_from_cache", lambda *_, **__: None)
    with pytest.raises(OSError, match="not been downloaded"):
        tuning.load_model(SBertKNN().encoder, local_files_only=True)


@pytest.mark.slow
def test_a_seed_repeats_and_keeps_the_callers_random_state():
    state = torch.get_rng_state()
    few = MARKED["text"][:12], MARKED["score"][:12]
    first, again, other = (
        SBertKNN(epochs=1, random_state=seed).fit(*few).embeddings_ for seed in [0, 0, 1]
    )
    assert np.allclose(first, again, atol=1e-5) and not np.allclose(first, other, atol=1e-3)
    assert torch.equal(state, torch.get_rng_state())


def test_a_long_answer_is_reported(tuned):
    with pytest.warns(CutShortWarning, match="1 of 2 texts are longer than 256"):
        tuned.predict(["Short.", "water " * 300])


@pytest.mark.parametrize(
    ("settings", "validation", "message"),
    [
        ({"strategy": "mean"}, None, "'max' or 'avg'"),
        ({"n_references": 3}, None, "at least 4"),
        ({"epochs": 0}, None, "at least 1"),
        ({"learning_rate": 0}, None, "above 0"),
        ({}, (["a", "b"], [0, 1]), "two marks must match"),
        ({}, (["a", "b"], [0, 7]), "no training answer does"),
    ],
)
def test_what_cannot_work_is_explained(settings, validation, message):
    with pytest.raises(ValueError, match=message):
        SBertKNN(**settings).fit(MARKED["text"], MARKED["score"], validation)


@pytest.mark.slow
def test_the_bert_baseline_learns_with_the_papers_model():
    texts, marks = ["Vapour condenses.", "It leaks.", "The vapour cools.", "A leak."], [2, 0, 2, 0]
    scorer = BertScorer(batch_size=2).fit(texts, marks)
    assert scorer.predict(texts).tolist() == marks and scorer.transform(texts).shape == (4, 768)
