"""What must not change a score. The examples are seeded."""

from functools import cache

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fsaes import FewShotScorer, LengthScorer, data

pytestmark = pytest.mark.filterwarnings("ignore:Every mark is the same")
MODEL = "Water vapour in the air condenses on the cold glass."


@cache
def pool():
    texts = data.load("practice", prompt="cold-glass")["text"].head(24).tolist()
    return [*texts, texts[0].upper(), texts[1], "", "-", MODEL]


@st.composite
def classes(draw):
    """Return a scale from 1 up, some answers, and marks for a few. Two of those differ."""
    top = draw(st.sampled_from([2, 4, 5, 20]))
    more = draw(st.lists(st.sampled_from(pool()), min_size=4, max_size=25))
    marks = [1, top, *(draw(st.none() | st.integers(1, top)) for _ in more)]
    texts = ["It is just wet.", "The vapour cools, and turns to drops.", *more]
    return np.arange(1, top + 1), np.array(texts), np.array(marks, dtype=float)


@settings(max_examples=25)
@given(classes(), st.sampled_from([None, MODEL]))
def test_reversing_a_scale_mirrors_the_scores(drawn, reference):
    scale, texts, marks = drawn
    mirror = 1 + scale[-1]
    up = FewShotScorer(scale=scale, reference=reference).fit(texts, marks)
    down = FewShotScorer(scale=scale[::-1], reference=reference).fit(texts, mirror - marks)
    mirrored = mirror - down.explain()[["score", "high", "low"]].to_numpy()
    assert mirrored.tolist() == up.explain()[["score", "low", "high"]].to_numpy().tolist()
    assert down.rank().tolist() == up.rank().tolist()


@pytest.mark.parametrize("kind", [FewShotScorer, LengthScorer])
@settings(max_examples=25)
@given(classes(), st.randoms(use_true_random=False))
def test_the_order_of_the_rows_does_not_matter(kind, drawn, rng):
    scale, texts, marks = drawn
    order = rng.sample(range(len(texts)), len(texts))
    as_given = kind(scale=scale).fit(texts, marks).predict(texts)
    shuffled = kind(scale=scale).fit(texts[order], marks[order]).predict(texts[order])
    assert shuffled.tolist() == as_given[order].tolist()
