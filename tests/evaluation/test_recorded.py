"""Cheap recorded cells must repeat exactly. If a method changes, record them with --again."""

import pytest
from scipy.stats import ttest_1samp

from fsaes import ChanceScorer, FewShotScorer, LengthScorer, NgramScorer, pick
from fsaes.evaluation.recorded import PROTOCOLS, against_recorded


@pytest.mark.filterwarnings("ignore:Every mark is the same")
@pytest.mark.parametrize(
    ("protocol", "name", "scorer", "choose"),
    [
        ("ellipse curve", "length alone", LengthScorer(), None),
        ("saf curve", "chance", ChanceScorer(), None),
        ("saf curve", "FewShotScorer", FewShotScorer(), None),
        ("saf curve", "FewShotScorer, picked", FewShotScorer(), pick),
        ("essays, development", "length alone", LengthScorer(), None),
        ("essays, test", "chance", ChanceScorer(), None),
        ("short answers, development", "chance", ChanceScorer(), None),
        pytest.param(
            *("short answers, test", "FewShotScorer, with the model answer", FewShotScorer, None),
            marks=pytest.mark.slow,
        ),
    ],
)
def test_a_recorded_scorer_ties_with_itself_on_every_draw(protocol, name, scorer, choose, real):
    real(PROTOCOLS[protocol].corpus)
    contest = against_recorded(scorer, protocol, choose=choose)
    kappas = contest.draws.pivot(index=["prompt", "draw"], columns="scorer", values="qwk")
    assert kappas["yours"].tolist() == pytest.approx(kappas[name].tolist(), abs=1e-4)
    assert contest.summary.loc[name, "your gain"] == pytest.approx(0, abs=1e-4)


def test_the_summary_pairs_your_draws_with_each_recorded_scorers(real):
    real("saf")
    summary, draws, answers = against_recorded(NgramScorer(), "saf curve", n_marks=20)
    kappas = draws.pivot(index="draw", columns="scorer", values="qwk")
    gains = kappas["yours"] - kappas["BERT"]
    expected = [kappas["BERT"].mean(), kappas["BERT"].std(), gains.mean(), gains.sem()]
    expected += list(ttest_1samp(gains, 0).confidence_interval())
    assert summary.loc["BERT"].tolist() == pytest.approx(expected)
    assert answers.groupby("draw").size().tolist() == [154 - 20] * 5


def test_the_projects_test_prompts_are_not_its_development_prompts():
    for track in ["essays", "short answers"]:
        ours, held_out = (PROTOCOLS[f"{track}, {part}"].prompts for part in ["development", "test"])
        assert not set(ours) & set(held_out)


def test_what_was_not_recorded_is_refused():
    with pytest.raises(ValueError, match=r"Choose from .*saf curve"):
        against_recorded(LengthScorer(), "saf")
    with pytest.raises(ValueError, match=r"\[10, 20, 40, 80\]"):
        against_recorded(LengthScorer(), "saf curve", n_marks=15)
