import numpy as np
import pandas as pd
import pytest
from sklearn.base import BaseEstimator
from sklearn.ensemble import RandomForestRegressor
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

from fsaes import FewShotScorer, LengthScorer, data, metrics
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


def ridge():
    return make_pipeline(TfidfVectorizer(), Ridge(alpha=0.01))


class MeanOfMarks:
    """What a student first writes. It would give NaN if it saw an unmarked answer."""

    def fit(self, texts, marks):
        self.mean = np.mean(list(marks))

    def predict(self, texts):
        return [self.mean] * len(texts)


class WrappedRidge(BaseEstimator):
    def fit(self, texts, marks):
        self.model_ = ridge().fit(texts, marks)
        return self

    def predict(self, texts):
        return self.model_.predict(texts)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    "scorer",
    [ridge(), ridge, WrappedRidge(), GridSearchCV(ridge(), {"ridge__alpha": [0.01]}, cv=2)],
)
def test_a_pipeline_learns_from_the_marked_answers_and_scores_on_the_scale(scorer, answers):
    pupils = next(draw_classes(answers, 20))
    estimates = ridge().fit(pupils["text"][:20], pupils["score"][:20]).predict(pupils["text"][20:])
    by_hand = metrics.qwk(pupils["score"][20:], estimates.round().clip(0, 3))
    assert compare({"it": scorer}, answers, 20, draws=1)["qwk"].item() == pytest.approx(by_hand)


@pytest.mark.filterwarnings("error")
def test_a_classifier_takes_half_points(answers):
    classifier = make_pipeline(TfidfVectorizer(), LogisticRegression(C=100))
    whole = compare({"it": classifier}, answers, 20, draws=2)
    halves = compare({"it": classifier}, answers.assign(score=answers["score"] / 2), 20, draws=2)
    assert halves["qwk"].tolist() == pytest.approx(whole["qwk"].tolist())
    assert whole["qwk"].min() > 0


def test_a_plain_class_sees_unmarked_answers_only_if_it_asks(answers):
    class Curious(MeanOfMarks):
        uses_unmarked = True

        def fit(self, texts, marks):
            self.mean, self.seen = marks.mean(), len(texts)

    pupils, plain = next(draw_classes(answers, 20)), MeanOfMarks()
    _, tested = fit_and_test(plain, pupils)
    assert set(tested["predicted"]) == {round(pupils["mark"].mean())} and vars(plain) == {}
    assert fit_and_test(Curious(), pupils)[0].seen == 100


def test_a_scorer_gets_what_it_asks_for_on_each_prompt():
    given = []

    class Asks(MeanOfMarks):
        def __init__(self, reference, scale):
            self.facts = reference, list(scale)

        def fit(self, texts, marks, question):
            given.append((*self.facts, question))
            super().fit(texts, marks)

    table = data.load("practice").query("prompt in ['phones', 'cold-glass']")
    with pytest.raises(ValueError, match=r"(?s)asks for `reference`.*prompt 'cold-glass'"):
        compare({"asks": Asks}, table, 10)
    table = table.assign(question=table["prompt"] + "?", reference=table["prompt"] + ".")
    compare({"asks": Asks}, table, 10, draws=1)
    assert given == [
        ("cold-glass.", [0, 1, 2, 3], "cold-glass?"),
        ("phones.", [1, 2, 3, 4, 5], "phones?"),
    ]


def test_several_prompts_are_drawn_apart_and_paired(essays, answers):
    scorers = {"length": LengthScorer(), "mean": MeanOfMarks()}
    both = compare(scorers, pd.concat([essays, answers]), 10, draws=3)
    alone = both[both["prompt"] == "cold-glass"].drop(columns="prompt").reset_index(drop=True)
    assert alone.equals(compare(scorers, answers, 10, draws=3))
    length, mean = (own for _, own in both.groupby("scorer"))
    by_draw = length.groupby("draw")["qwk"].mean()
    assert paired_gain(length, mean, "qwk").tolist() == pytest.approx(
        [by_draw.mean(), by_draw.sem()]
    )


def test_equal_marks_count_as_chance_and_a_faulty_scorer_is_told_why(answers):
    first_three = {"draws": 1, "choose": lambda texts, n: np.flatnonzero(texts.isin(zeros))[:n]}
    zeros = answers["text"][answers["score"] == 0]
    kappa = compare({"length": LengthScorer()}, answers, 3, **first_three)["qwk"].item()
    assert kappa == pytest.approx(0)
    short = type("Short", (MeanOfMarks,), {"predict": lambda self, texts: [1]})
    with pytest.raises(ValueError, match="predict must give 90 numbers"):
        compare({"short": short}, answers, 10)
    with pytest.raises(ValueError, match="needs the methods"):
        compare({"no scorer": TfidfVectorizer()}, answers, 10)


def test_texts_can_be_taken_by_position_and_a_pipelines_steps_are_seeded(answers):
    class ByPosition(MeanOfMarks):
        def predict(self, texts):
            return [len(texts[at]) > 100 for at in range(len(texts))]

    _, tested = fit_and_test(ByPosition(), next(draw_classes(answers, 20)))
    assert tested["predicted"].tolist() == (tested["text"].str.len() > 100).tolist()
    forest = {"forest": make_pipeline(TfidfVectorizer(), RandomForestRegressor(3))}
    assert compare(forest, answers, 20, draws=2).equals(compare(forest, answers, 20, draws=2))


def test_ours_get_the_whole_class_also_at_the_end_of_a_pipeline(answers):
    pupils = next(draw_classes(answers, 20))
    alone, tested = fit_and_test(FewShotScorer(), pupils)
    piped, same = fit_and_test(make_pipeline(FunctionTransformer(), FewShotScorer()), pupils)
    assert len(alone.marks_) == len(piped[-1].marks_) == 100 and same.equals(tested)
