import json
import os
import pickle
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

from fsaes import FewShotScorer, LengthScorer, metrics, pick
from fsaes.evaluation.protocols import compare, draw_classes, fit_and_test
from fsaes.models.fewshot.posterior import TUNED_SHARE


def fit_twenty(table, **options):
    return FewShotScorer(**options).fit(table["text"], table["score"].where(table.index < 20))


@pytest.mark.slow
def test_beats_length_on_real_essays(real):
    essays = real("ellipse", prompt="Success and failure").head(90)
    scorers = {"ours": FewShotScorer(), "length": LengthScorer()}
    means = compare(scorers, essays, 20, class_size=75, choose=pick).groupby("scorer")["qwk"].mean()
    assert means["ours"] > max(0.4, means["length"] + 0.1)


def test_ranges_and_left_out_scores_tell_the_truth(answers):
    rows = []
    for pupils in draw_classes(answers, 30, draws=10):
        scorer, tested = fit_and_test(FewShotScorer(), pupils)
        told = scorer.explain(tested["text"]).set_index(tested.index)
        assert told["score"].between(told["low"], told["high"]).all()
        expected = metrics.qwk(scorer.left_out_["mark"], scorer.left_out_["score"])
        covered = tested["score"].between(told["low"], told["high"]).mean()
        rows.append([metrics.qwk(tested["score"], told["score"]), expected, covered])
    held_out, expected, covered = np.mean(rows, axis=0)
    assert held_out > 0.45 and abs(expected - held_out) < 0.1 and 0.7 < covered < 0.9


def test_random_marks_promise_no_agreement(answers):
    kappas = []
    for seed in range(10):
        scorer = fit_twenty(answers.assign(score=np.random.default_rng(seed).integers(4, size=100)))
        kappas.append(metrics.qwk(scorer.left_out_["mark"], scorer.left_out_["score"]))
    assert abs(np.mean(kappas)) < 0.15


def test_the_marks_can_overrule_the_prior_that_length_suggests(answers, essays):
    assert (fit_twenty(answers).posterior_.kind, fit_twenty(essays).posterior_.kind) == (
        "short answers",
        "essays",
    )
    by_topic = essays.assign(score=essays["text"].str.contains("emergenc").astype(float))
    assert (
        FewShotScorer().fit(by_topic["text"], by_topic["score"]).posterior_.kind == "short answers"
    )


@pytest.mark.parametrize("kind", ["essays", "answers"])
def test_a_scale_on_which_one_is_best_works_as_well(kind, request):
    table = request.getfixturevalue(kind)
    upward, downward = fit_twenty(table), fit_twenty(table.assign(score=6 - table["score"]))
    assert sum(upward.slopes_.values()) > 0.2 > 0 >= sum(downward.slopes_.values())
    up, down = (
        metrics.qwk(table["score"][20:], scores[20:])
        for scores in [upward.predict(table["text"]), 6 - downward.predict(table["text"])]
    )
    assert down > up - 0.1


@pytest.mark.slow
def test_finetuning_averages_in_an_encoder_that_has_learnt_the_marks(answers):
    train, test = answers.head(70), answers.tail(30)
    plain, tuned = (
        FewShotScorer(finetune=finetune).fit(train["text"], train["score"])
        for finetune in [False, True]
    )
    own = tuned.posterior_.tuned.predict(test["text"].tolist())
    assert np.corrcoef(own, test["score"])[0, 1] > 0.4
    moved = tuned.explain(test["text"])["estimate"] - plain.explain(test["text"])["estimate"]
    toward = (
        tuned.posterior_.mean
        + tuned.posterior_.spread * own
        - plain.explain(test["text"])["estimate"]
    )
    np.testing.assert_allclose(moved, TUNED_SHARE * toward, atol=1e-4)


def test_three_essays_alone_do_not_make_every_newcomer_look_strong(essays):
    gaps = []
    for seed in range(10):
        three = essays[essays["score"].isin([1, 3, 5])].groupby("score").sample(random_state=seed)
        predicted = FewShotScorer().fit(three["text"], three["score"]).predict(essays["text"])
        gaps.append(predicted.mean() - essays["score"].mean())
    assert abs(np.mean(gaps)) < 0.4


def test_new_marks_on_a_class_that_was_read_equal_a_fresh_fit(answers):
    answers.loc[[0, 50], "text"] = ""
    marks = answers["score"].where(answers.index > 70)
    fresh = FewShotScorer().fit(answers["text"], marks).explain(answers["text"])
    pd.testing.assert_frame_equal(fit_twenty(answers).remark(marks).explain(), fresh)


@pytest.mark.parametrize("language", ["English", "xx", "zh"])
def test_an_unknown_language_lists_the_known_ones(answers, language):
    with pytest.raises(ValueError, match=r"not known.* de el en es "):
        fit_twenty(answers, language=language)


def test_spacing_at_the_end_changes_no_estimate(answers):
    scorer = fit_twenty(answers)
    plain, spaced = (scorer.explain(answers["text"] + end)["estimate"] for end in ["", " \n"])
    np.testing.assert_allclose(plain, spaced, atol=1e-3)


def test_a_copy_of_a_marked_answer_gets_its_mark(answers):
    answers.loc[0, "text"] = ""  # positions must still count the empty answer
    told = fit_twenty(answers).explain(answers["text"][1:20])
    assert told["score"].tolist() == answers["score"][1:20].tolist()
    assert told["nearest"].tolist() == list(range(1, 20))


def test_every_part_means_the_same_by_a_copy(answers):
    texts = list(answers["text"][:20])
    copies = [f"  {text.upper().rstrip('.')}\n" for text in texts[:10]]
    marks = [*answers["score"][:10], *[None] * 20]
    told = FewShotScorer().fit(texts + copies, marks).explain(copies)
    assert told["score"].tolist() == marks[:10] and set(told["rule"]) == {"copy"}
    assert (told["low"] == told["high"]).all() and (told["doubt"] == 0).all()
    assert sorted(pick(texts + copies, 10, marked=range(20, 30))) == list(range(10, 20))


def test_symbols_and_signs_are_no_copies_and_the_teacher_can_tell_copies_apart():
    texts = ["Bb", "bb", "x > y", "Paris", "paris"]
    scorer = FewShotScorer().fit(texts, [1, 0, 1, 1, 0])
    assert scorer.predict([*texts, " Bb.", "bb "]).tolist() == [1, 0, 1, 1, 0, 1, 0]
    assert scorer.explain(["BB", "x < y"])["rule"].tolist() == ["", ""]


def test_a_number_gets_the_mark_of_its_equal_and_a_new_one_the_commonest():
    scorer = FewShotScorer(scale=[2, 1, 0]).fit(["3.5", "4", "35", "3"], [0, 2, 2, 1])
    told = scorer.explain(["7/2", "-3.5"])
    assert told[["score", "low", "high"]].to_numpy().tolist() == [[0, 0, 0], [2, 0, 2]]
    assert told["rule"].tolist() == ["same number", "new number"] and told["nearest"][0] == 0


def test_empty_answers_change_nobody_elses_score(answers):
    texts, marks = list(answers["text"]), list(answers["score"].where(answers.index < 20))
    padded = FewShotScorer().fit(texts + [""] * 30, marks + [0] * 5 + [63] + [None] * 24)
    assert padded.explain(texts).equals(fit_twenty(answers).explain(texts))


def test_words_that_mean_missing_are_answers(answers):
    assert not fit_twenty(answers).explain(["None", "N/A", "NA", "0"])["empty"].any()


def test_a_given_scale_is_used_and_checked(answers):
    assert 1.5 in fit_twenty(answers, scale=np.arange(0, 3.5, 0.5)).predict(answers["text"])
    with pytest.raises(ValueError, match="every possible score"):
        fit_twenty(answers, scale=[0, 1, 2])


def test_identical_answers_with_different_marks_still_fit():
    scorer = FewShotScorer().fit(["Same."] * 3, [1, 3, 2])
    assert scorer.predict(["Same.", "Other."]).tolist() == [2, 2]


def test_other_fits_change_nothing(answers, essays):
    before = fit_twenty(answers).explain(answers["text"])
    fit_twenty(essays)
    assert fit_twenty(answers).explain(answers["text"]).equals(before)


NEW_PROCESS = """
import json, pickle, random, sys
import numpy, torch, fsaes

def state():
    states = [random.getstate(), numpy.random.get_state(), torch.get_rng_state().tolist()]
    return pickle.dumps(states)

scorer, texts = pickle.load(sys.stdin.buffer)
before = state()
scores = scorer.predict(texts).tolist()
fsaes.pick(texts, 5)
for other in [fsaes.FewShotScorer(), fsaes.ChanceScorer(), fsaes.NgramScorer()]:
    other.fit(texts, scores).predict(texts)
print(json.dumps([scores, state() == before]))
"""


def test_a_new_offline_process_gives_the_same_scores_and_keeps_its_random_state(answers):
    scorer, texts = fit_twenty(answers), list(answers["text"])
    output = subprocess.check_output(
        [sys.executable, "-c", NEW_PROCESS],
        input=pickle.dumps((scorer, texts)),
        env=os.environ | {"HF_HUB_OFFLINE": "1"},
    )
    assert json.loads(output) == [scorer.predict(texts).tolist(), True]
