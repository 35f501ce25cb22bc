"""Numbers are read with their language's signs."""

import numpy as np
import pytest
from babel.numbers import format_decimal
from wordfreq import available_languages

from fsaes import FewShotScorer
from fsaes.classroom import load_scorer, save_scorer
from fsaes.models.features import UNSPACED
from fsaes.models.fewshot.numbers import numbers_in

WEIGHTS = ["1,25 kg", "1250 kg", "1.250 kg", "1 250 kg"]


def values(text, language):
    return [float(number) for number in numbers_in(text, language)[0]]


@pytest.mark.parametrize(
    ("text", "english", "german"),
    [
        ("1,250", [1250], [1.25]),
        ("1.250", [1.25], [1250]),
        ("-12,500 m", [-12500], [-12.5]),
        ("1 250", [1250], [1250]),
        ("1'250.5", [1250.5], [1250.5]),
        ("1,25", [1.25], [1.25]),
        ("3,5", [3.5], [3.5]),
        ("3.5", [3.5], [3.5]),
        (",125", [0.125], [0.125]),
        ("0.125 or 0,125", [0.125, 0.125], [0.125, 0.125]),
        ("1250,125", [1250.125], [1250.125]),
        ("3,1416", [3.1416], [3.1416]),
        ("1,250.125", [1250.125], [1250.125]),
        ("1.250,125", [1250.125], [1250.125]),
        ("1.250.000", [1250000], [1250000]),
        ("1,25,000", [125000], [125000]),
        ("1, 250", [1, 250], [1, 250]),
        ("12 2500", [12, 2500], [12, 2500]),
        ("3 125/250", [3.5], [3.5]),
        ("\u0661\u066c\u0662\u0665\u0660\u066b\u0665", [1250.5], [1250.5]),
    ],
)
def test_the_language_decides_only_where_the_signs_cannot(text, english, german):
    assert (values(text, "en"), values(text, "de")) == (english, german)


@pytest.mark.parametrize("language", sorted(set(available_languages()) - UNSPACED))
def test_every_language_reads_numbers_as_unicodes_locale_data_writes_them(language):
    locale = "hr" if language == "sh" else language
    for number in [1.125, 12500, 1234567.125]:
        written = format_decimal(number, locale=locale, numbering_system="default")
        assert values(written, language) == [number]


@pytest.mark.parametrize(("language", "scores"), [("de", [1, 0, 0, 0]), ("en", [0, 1, 0, 1])])
def test_a_marked_number_vouches_for_its_equals_also_once_saved(tmp_path, language, scores):
    scorer = FewShotScorer(language=language)
    scorer.fit(["1,250 kg", "3 kg", "7 kg", "12 kg"], [1, 0, 0, 0])
    save_scorer(scorer, tmp_path / "scorer.json")
    assert scorer.predict(WEIGHTS).tolist() == scores
    assert load_scorer(tmp_path / "scorer.json").predict(WEIGHTS).tolist() == scores


def test_the_model_answer_is_read_in_the_language_too():
    scorer = FewShotScorer(language="de", reference="1,250 kg", scale=[0, 1])
    assert scorer.fit(WEIGHTS, [np.nan] * 4).rank().argmin() == 0
    scorer.fit(["3 kg", "7 kg", "12 kg"], [0, 0, 1])
    assert scorer.explain(WEIGHTS)["rule"].tolist() == ["model answer", *["new number"] * 3]
