"""What every scorer promises."""

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.metrics import make_scorer
from sklearn.model_selection import cross_val_score

from fsaes import (
    BertScorer,
    ChanceScorer,
    ComparingScorer,
    FewShotScorer,
    LengthScorer,
    NgramScorer,
    SBertKNN,
    SiameseScorer,
    data,
    metrics,
)
from fsaes.models.hub import MINILM

pytestmark = pytest.mark.filterwarnings("ignore::fsaes.models.CutShortWarning")

NETWORKS = [
    SiameseScorer(encoder=MINILM, epochs=4, learning_rate=1e-3, batch_size=8, max_tokens=32),
    SBertKNN(epochs=1),
    BertScorer(encoder=MINILM, epochs=2, learning_rate=3e-4, batch_size=8),
]
SCORERS = [FewShotScorer(), LengthScorer(), NgramScorer(), ChanceScorer()]
SCORERS += [pytest.param(network, marks=pytest.mark.slow) for network in NETWORKS]


@pytest.fixture(params=SCORERS, ids=lambda scorer: type(scorer).__name__)
def scorer(request):
    return clone(request.param)


@pytest.fixture(params=[*SCORERS, "ComparingScorer"], ids=lambda it: str(it).partition("(")[0])
def any_scorer(request):
    """ComparingScorer needs a source of essays, so it cannot take the tests on short answers."""
    if isinstance(request.param, str):
        return ComparingScorer(data.load("practice", prompt="place"), encoder=MINILM, max_tokens=32)
    return clone(request.param)


def test_is_a_scikit_learn_estimator(scorer, answers):
    with pytest.raises(NotFittedError):
        scorer.predict(["Too early."])
    texts, scores = answers["text"], answers["score"]
    kappas = cross_val_score(scorer, texts, scores, cv=2, scoring=make_scorer(metrics.qwk))
    assert abs(kappas.mean()) < 0.2 if isinstance(scorer, ChanceScorer) else kappas.mean() > 0.1
    assert clone(scorer).fit(texts[:12], scores[:12]).transform(texts[:7]).shape[0] == 7


def test_scores_keep_half_points_and_stay_on_the_scale(scorer, answers):
    marks = (answers["score"] / 2).where(answers.index < 30)
    scores = scorer.fit(answers["text"], marks).predict([*answers["text"], "water " * 900])
    assert set(scores) <= {0, 0.5, 1, 1.5} and 0.5 in scores


def test_marks_as_text_blanks_and_a_shuffled_index(scorer, answers):
    answers = answers.head(20)
    texts, marks = answers["text"], answers["score"].where(answers.index < 10)
    as_text = pd.Series(["" if np.isnan(m) else f"{m:g}" for m in marks], index=texts.index[::-1])
    expected = clone(scorer).fit(list(texts), list(marks)).predict(texts)
    assert (scorer.fit(texts, as_text).predict(texts) == expected).all()


def test_one_example_of_each_score_fits(scorer, answers):
    shots = answers.groupby("score").head(1)
    assert set(scorer.fit(shots["text"], shots["score"]).predict(answers["text"])) <= {0, 1, 2, 3}


def test_an_answer_scores_the_same_alone_and_beside_a_long_one(scorer, answers):
    scorer.fit(answers["text"][:12], answers["score"][:12])
    texts = [f"{text} Truly." for text in answers["text"][30:40]]
    alone = [scorer.predict([text])[0] for text in texts]
    assert scorer.predict([*texts, "The glass is cold. " * 300])[:-1].tolist() == alone


@pytest.mark.parametrize(("scale", "worst"), [(None, 1), (range(5), 0), ([4, 3, 2, 1], 4)])
def test_an_empty_answer_gets_the_worst_score_and_half_an_emoji_is_read(any_scorer, scale, worst):
    texts = ["It leaks \ud83d", "Vapour condenses.", "The air cools.", "It is wet."]
    any_scorer.set_params(scale=scale).fit(texts, [1, 4, 3, 2])
    assert any_scorer.predict(["", " \n", "-", None, np.nan]).tolist() == [worst] * 5
    assert any_scorer.predict(["Dew \ude00"]) == any_scorer.predict(["Dew \ufffd"])


def test_a_mark_off_the_scale_is_refused(any_scorer):
    with pytest.raises(ValueError, match="every possible score"):
        any_scorer.set_params(scale=[0, 1]).fit(["It leaks.", "It condenses."], [0, 2])


@pytest.mark.parametrize(
    ("texts", "marks", "message"),
    [
        (list("abcde"), [2] * 5, "marks that differ"),
        (["a", "b", ""], [2, 2, 0], "marks that differ"),
        (["a", "b"], [np.nan, None], "No written answer has a mark"),
        (["a", "b", "c"], [0, 1, "EX"], "position 2 is 'EX'"),
        (["a", "b"], [0, np.inf], "position 1"),
        ([], [], "no texts"),
        (["a", "b"], [1], "2 texts and 1 scores"),
        ("ab", [0, 1], "list or one column"),
        (pd.DataFrame({"a": ["x", "y"], "b": ["x", "y"]}), [0, 1], "list or one column"),
        (["a", 7], [0, 1], "position 1 is 7"),
    ],
)
def test_bad_input_is_explained(scorer, texts, marks, message):
    with pytest.raises(ValueError, match=message):
        scorer.fit(texts, marks)


def fitted_attributes(scorer):
    return {name for name in vars(scorer) if name.endswith("_")}


def test_a_class_without_marks_is_never_scored_by_the_last_ones(any_scorer, essays):
    texts = essays["text"].str[:150]
    any_scorer.fit(texts[:6], [1, 2, 3] * 2)
    with pytest.raises(ValueError, match="No written answer has a mark"):
        any_scorer.fit(texts[6:9], [np.nan] * 3)
    assert fitted_attributes(any_scorer) <= {"learnt_", "texts_"}  # its source, and the new class
    with pytest.raises(NotFittedError):
        any_scorer.predict(texts[6:9])


@pytest.mark.parametrize("is_new_class", [True, False])
def test_a_fit_by_the_model_answer_alone_keeps_nothing_of_earlier_marks(is_new_class):
    texts, none = ["It leaks.", "Vapour condenses on it.", "It sweats."], [np.nan] * 3
    scorer = FewShotScorer(reference="Vapour condenses.").fit(texts, [0, 1, 0])
    if is_new_class:
        scorer.fit(texts[::-1], none)
    else:
        scorer.remark(none)
    assert fitted_attributes(scorer) == {"cohort_", "marks_"}
    assert scorer.rank().argmin() == 1
