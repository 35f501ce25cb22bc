import numpy as np
import pytest

from fsaes import data, pick
from fsaes.models import picking


def test_herding_samples_groups_in_proportion_and_passes_over_an_outlier():
    rng = np.random.default_rng(0)
    points = np.r_[rng.normal(0, 1, (60, 2)), rng.normal(10, 1, (30, 2)), [[-40, 40]]]
    group = np.repeat([0, 1, 2], [60, 30, 1])
    chosen = picking.herd(picking.closeness(points @ points.T), 9)
    assert np.bincount(group[chosen], minlength=3).tolist() == [6, 3, 0]


def test_picks_are_distinct_written_answers(answers):
    texts = ["", "?", *answers["text"][:10], *answers["text"][:10]]
    assert sorted(pick(texts, 10)) == list(range(2, 12))
    with pytest.raises(ValueError, match="Cannot pick 11 of the 10"):
        pick(texts, 11)


def test_a_second_round_goes_on_from_the_first(answers):
    at_once = pick(answers["text"], 15).tolist()
    assert pick(answers["text"], 10).tolist() == at_once[:10]
    assert pick(answers["text"], 5, marked=at_once[:10]).tolist() == at_once[10:]


def test_a_large_class_is_sampled_by_its_seed(monkeypatch):
    monkeypatch.setattr(picking, "MAX_CANDIDATES", 30)
    texts = data.load("practice", prompt="fair-test")["text"]
    first, again, other = (pick(texts, 5, random_state=seed).tolist() for seed in [0, 0, 1])
    assert first == again != other


@pytest.mark.parametrize(("n", "marked"), [(0, []), (-1, []), (1, [100])])
def test_impossible_requests_are_refused(answers, n, marked):
    with pytest.raises(ValueError, match=r"at least 1|positions from 0 to 99"):
        pick(answers["text"], n, marked=marked)


def test_an_answer_that_many_gave_is_picked_first(answers):
    texts = [*answers["text"][:20], *["The glass is sweating."] * 15]
    assert pick(texts, 1).tolist() == [20] != pick(texts[:21], 1).tolist()


def test_maximum_variance_follows_the_posterior_and_starts_with_the_outlier():
    points = np.r_[np.random.default_rng(0).normal(size=(20, 5)), [[9, 0, 0, 0, 0]]]
    k = points @ points.T
    chosen = picking.most_uncertain(k, 4, noise=0.3)
    assert chosen[0] == 20
    for turn in range(1, 4):
        seen = chosen[:turn]
        left = k - k[:, seen] @ np.linalg.solve(k[np.ix_(seen, seen)] + 0.3 * np.eye(turn), k[seen])
        assert left.diagonal().argmax() == chosen[turn]
