import numpy as np
import pandas as pd
import pytest
import torch
from sklearn.base import clone

from fsaes import ComparingScorer, FewShotScorer, data, metrics
from fsaes.models import CutShortWarning
from fsaes.models.comparing import difference_loss

pytestmark = pytest.mark.filterwarnings("ignore::fsaes.models.CutShortWarning")


@pytest.fixture
def source():
    return data.load("practice").query("prompt in ['volunteering', 'mistake', 'place']")


@pytest.fixture
def pupils(essays):
    return essays.head(30).assign(mark=essays["score"].head(6))


def test_the_loss_is_the_mean_over_pairs_on_one_prompt():
    quality, marks, prompts = torch.rand(6), torch.rand(6), [0, 1, 0, 1, 0, 2]
    pairs = [(a, b) for a in range(6) for b in range(a) if prompts[a] == prompts[b]]
    misses = [(quality[a] - quality[b] - (marks[a] - marks[b])) ** 2 for a, b in pairs]
    assert difference_loss(quality, marks, torch.tensor(prompts)) == pytest.approx(np.mean(misses))


def test_six_marks_score_a_new_prompt_on_the_sources_scale(source, pupils):
    before = torch.get_rng_state()
    scorer = clone(ComparingScorer(source, max_tokens=64)).fit(pupils["text"], pupils["mark"])
    with pytest.warns(CutShortWarning):
        scores = scorer.predict([*pupils["text"], ""])
    assert metrics.qwk(pupils["score"], scores[:-1]) > 0.7 and torch.equal(
        before, torch.get_rng_state()
    )
    assert set(scores) == {1, 2, 3, 4, 5} and scores[-1] == 1
    assert scorer.predict(pupils["text"][7:8]) == scores[7]


def test_prompts_and_the_class_may_each_have_their_own_scale(source, pupils):
    mixed = source.assign(score=source["score"] * np.where(source["prompt"] == "place", 12, 1))
    scale, truth = range(100, 0, -1), 100 - 10 * pupils["score"]
    scorer = ComparingScorer(mixed, scale, max_tokens=64).fit(
        pupils["text"], truth.where(truth.index < 8)
    )
    assert metrics.qwk(truth, scorer.predict(pupils["text"])) > 0.7


def test_a_source_is_learnt_once_for_all_classes_until_it_changes(source, pupils):
    def network(table, **settings):
        scorer = ComparingScorer(table, max_tokens=64, **settings)
        return scorer.fit(pupils["text"], pupils["mark"]).learnt_.network

    first = network(source)
    assert network(source.copy()) is first is not network(source, random_state=1)
    upside_down = network(source.assign(score=6 - source["score"]))
    torch.testing.assert_close(upside_down[1].weight, -first[1].weight)


def test_it_serves_as_a_judge_without_being_fitted(source, pupils):
    judge = ComparingScorer(source, max_tokens=64)
    assert FewShotScorer(judge=judge).fit(pupils["text"], pupils["mark"]).judge_trust_ > 0.6


@pytest.mark.parametrize(
    ("table", "message"),
    [
        (None, "source must be a table"),
        (pd.DataFrame({"text": ["a"], "score": [1]}), "columns prompt, text and score"),
        (pd.DataFrame({"prompt": ["p", "q"], "text": ["a", "b"], "score": [1, 2]}), "marks differ"),
    ],
)
def test_a_bad_source_is_explained(table, message):
    with pytest.raises(ValueError, match=message):
        ComparingScorer(table).fit(["a", "b"], [0, 1])
