import numpy as np
import pytest

from fsaes import FewShotScorer
from fsaes.models.encoders import get_encoder
from fsaes.models.fewshot import fluency
from fsaes.models.hub import MINILM
from fsaes.models.runtime.pytorch import by_its_recipe


def weight(texts, **options):
    marks = np.r_[1, 2, np.full(len(texts) - 2, np.nan)]
    return FewShotScorer(**options).fit(texts, marks).cohort_.similarities.fluency_weight


def test_the_stored_direction_is_what_the_code_learns():
    np.testing.assert_allclose(fluency.direction(), fluency.learn_direction(), atol=1e-4)


def test_it_follows_real_marks_that_it_never_saw(real):
    essays = real("ellipse", prompt="Being busy").head(40)
    found = get_encoder(MINILM, "cpu").middle(list(essays["text"])) @ fluency.direction()
    assert np.corrcoef(found, essays["score"])[0, 1] > 0.4


def test_it_counts_only_for_english_essays(essays, answers):
    texts = essays["text"].head(30)
    assert weight(texts) > 1
    assert weight(texts, language="de") == weight(answers["text"].head(30)) == 0


@pytest.mark.slow
def test_pytorch_gives_the_same_middle_layer(essays):
    texts = list(essays["text"].head(3) + " Mine.")
    ours, theirs = get_encoder(MINILM, "cpu"), by_its_recipe(MINILM, "cpu")
    assert ours.middle(texts).shape == (3, 384)
    np.testing.assert_allclose(ours.middle(texts), theirs.middle(texts), atol=1e-4)
