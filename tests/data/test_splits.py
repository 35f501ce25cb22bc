from itertools import combinations

import numpy as np
import pandas as pd
import pytest

from fsaes.data import balanced_split, class_cuts, percentile_classes


@pytest.mark.parametrize("n", [2, 3, 5])
@pytest.mark.parametrize("seed", range(5))
def test_classes_are_the_most_even_that_ties_allow(n, seed):
    scores = np.r_[np.random.default_rng(seed).binomial(10, 0.6, 200), [6] * 150] / 2
    sizes = np.bincount(percentile_classes(scores, n))
    every_way = combinations(np.unique(scores)[1:], n - 1)
    assert len(sizes) == n and sizes.min() > 0
    assert sizes.std() == pytest.approx(
        min(np.bincount(np.digitize(scores, cuts)).std() for cuts in every_way)
    )


def test_impossible_classes_are_refused():
    with pytest.raises(ValueError, match="5 classes from 3 distinct"):
        class_cuts([1, 2, 2, 3], 5)
    with pytest.raises(ValueError, match="missing"):
        class_cuts([1, 2, np.nan], 2)


def test_every_part_is_balanced_and_apart(answers):
    split = balanced_split(answers, k=3)  # the smallest class has 21
    assert [part["score"].value_counts().tolist() for part in split] == [[3] * 4, [5] * 4, [13] * 4]
    assert pd.concat(split)["id"].is_unique


def test_the_held_out_parts_can_be_capped_or_all_test(answers):
    assert [len(part) for part in balanced_split(answers, 1, max_held_out=10)] == [4, 12, 28]
    assert [len(part) for part in balanced_split(answers, 1, validation_share=0)] == [4, 0, 80]


def test_the_seed_decides_the_draw(answers):
    first, again, other = (balanced_split(answers, 2, random_state=s).train for s in [1, 1, 2])
    assert first.equals(again) and not first.equals(other)


def test_a_repeated_text_cannot_leak(answers):
    doubled = pd.concat([answers, answers.assign(text=answers["text"].str.upper() + " ")])
    assert pd.concat(balanced_split(doubled, 5))["id"].is_unique


def test_five_asked_of_a_class_that_has_one(answers):
    answers.loc[0, "score"] = 9
    with pytest.raises(ValueError, match=r"Class 9.0 has 1 distinct answer.*5 to train on"):
        balanced_split(answers, k=5)
