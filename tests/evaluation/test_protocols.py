import numpy as np
import pandas as pd
import pytest

from fsaes import LengthScorer, data, metrics
from fsaes.evaluation.protocols import compare, draw_classes, fit_and_test, paired_gain


def test_draws_are_seeded_and_differ(essays):
    first, second = draw_classes(essays, 10, class_size=40, draws=2)
    assert (len(first), first["mark"].count()) == (40, 10)
    assert set(first["id"]) != set(second["id"])
    assert first.equals(next(draw_classes(essays, 10, class_size=40)))


def test_the_chooser_decides_what_is_marked(essays):
    pupils = next(draw_classes(essays, 2, choose=lambda texts, n: np.array([5, 7])))
    assert pupils["mark"].dropna().to_dict() == pupils["score"][[5, 7]].to_dict()


def test_hidden_scores_never_reach_the_scorer(essays):
    pupils = next(draw_classes(essays, 20))
    _, tested = fit_and_test(LengthScorer(), pupils)
    _, blinded = fit_and_test(LengthScorer(), pupils.assign(score=-1))
    assert tested["predicted"].equals(blinded["predicted"])
    assert len(tested) == 80 and tested["mark"].isna().all()


def test_every_scorer_gets_the_same_draws(essays):
    results = compare({"a": LengthScorer(), "b": LengthScorer()}, essays, 20, draws=3)
    kappas = results.pivot(index="draw", columns="scorer", values="qwk")
    _, tested = fit_and_test(LengthScorer(), next(draw_classes(essays, 20)))
    assert kappas["a"].equals(kappas["b"]) and kappas["a"].is_unique
    assert kappas["a"][0] == metrics.qwk(tested["score"], tested["predicted"])


def test_impossible_draws_are_refused(essays):
    with pytest.raises(ValueError, match="one prompt at a time"):
        next(draw_classes(data.load("practice"), 20))
    with pytest.raises(ValueError, match="class of 150 drawn from 100"):
        next(draw_classes(essays, 20, class_size=150))


def test_a_gain_is_paired_by_draw():
    ours = pd.DataFrame({"draw": [0, 1, 2], "qwk": [0.3, 0.7, 0.5]})
    baseline = pd.DataFrame({"draw": [2, 1, 0], "qwk": [0.2, 0.5, 0.2]})
    assert paired_gain(ours, baseline, "qwk").tolist() == pytest.approx([0.2, 0.1 / 3**0.5])
    with pytest.raises(ValueError, match="the same draws"):
        paired_gain(ours, baseline.head(2), "qwk")
