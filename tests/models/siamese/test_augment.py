import re
from collections import Counter

import numpy as np
import pandas as pd
import pytest
import recording
import torch
from transformers import AutoModel, AutoModelForMaskedLM

from fsaes import SiameseScorer, data
from fsaes.models.features import WORD
from fsaes.models.hub import DISTILBERT, pretrained
from fsaes.models.runtime.wordnet import wordnet
from fsaes.models.siamese.augment import apply_swaps, draw_swaps
from fsaes.models.siamese.meaning import masked_lm, safe_swaps
from fsaes.models.siamese.synonyms import Swap, wordnet_swaps

pytestmark = pytest.mark.filterwarnings("ignore::fsaes.models.CutShortWarning")


def offered(text, swaps=None):
    swaps = wordnet_swaps(text) if swaps is None else swaps
    return {(text[swap.start : swap.end], swap.synonym) for swap in swaps}


def words_of(text, **saliency):
    rows = [(*word.span(), saliency.get(word[0], 1.0)) for word in WORD.finditer(text)]
    return pd.DataFrame(rows, columns=["start", "end", "saliency"])


def test_saliency_is_the_gradient_through_the_whole_model():
    text = "The freind's unbelievably big dog."
    scorer = SiameseScorer(epochs=2, device="cpu").fit(["me no like", "School is vital."], [0, 1])
    model = pretrained(AutoModel.from_pretrained, DISTILBERT).eval()
    model.transformer.layer[4], model.transformer.layer[5] = scorer.network_.layers
    pieces = scorer._backbone.tokenizer(text)
    vectors = model.get_input_embeddings()(torch.tensor([pieces.input_ids]))
    logits = scorer.network_.linear(model(inputs_embeds=vectors).last_hidden_state[0, 0])
    gradient = torch.autograd.grad(logits.max(), vectors)[0][0]

    words = scorer.saliency(text)
    assert words["word"].tolist() == ["The", "freind's", "unbelievably", "big", "dog"]
    for word in words.itertuples():
        own = sorted({pieces.char_to_token(at) for at in range(word.start, word.end)})
        assert word.saliency == pytest.approx(gradient[own].norm().item(), rel=1e-3)
    assert len(scorer.set_params(max_tokens=3).saliency(text)) == 1
    assert scorer.saliency("").empty


def test_wordnet_reads_at_the_right_offsets():
    assert wordnet().synset("dog.n.01").offset() == 2084071
    assert "fry" in wordnet().synset("child.n.01").lemma_names()


@pytest.mark.parametrize(
    ("text", "swap"),
    [
        ("She purchased two tickets.", ("purchased", "bought")),
        ("It has started to rain.", ("started", "begun")),
        ("Then it started to rain.", ("started", "began")),
        ("He starts at nine.", ("starts", "begins")),
        ("We need a bigger room.", ("bigger", "larger")),
        ("Kids like it.", ("Kids", "Children")),
        ("I saw the MOVIES again.", ("MOVIES", "FILMS")),
    ],
)
def test_a_synonym_keeps_the_form_and_the_capitals(text, swap):
    assert swap in offered(text)


def test_a_synonym_keeps_the_part_of_speech():
    assert ("help", "assistance") in offered("Thanks for your help.")
    assert ("help", "assistance") not in offered("They will help you.")


@pytest.mark.parametrize(
    ("text", "word", "synonym", "expected"),
    [
        ("It is a chance.", "chance", "opportunity", "It is an opportunity."),
        ("An\n opportunity came.", "opportunity", "chance", "A\n chance came."),
        ('A "CHANCE"', "CHANCE", "OPPORTUNITY", 'AN "OPPORTUNITY"'),
        ("a fair man", "fair", "honest", "an honest man"),
        ("an ordinary day", "ordinary", "usual", "a usual day"),
        ("an odd one", "odd", "unusual", "an unusual one"),
        ("an big dog", "big", "large", "an large dog"),
        ("the extra chance", "chance", "opportunity", "the extra opportunity"),
    ],
)
def test_a_and_an_follow_the_sound(text, word, synonym, expected):
    assert Swap(text.index(word), text.index(word) + len(word), synonym).apply(text) == expected


def test_every_other_character_is_unchanged():
    text = "U.S. adults  don't, @CAPS1 said,\r\n\tbuy a big-time movie\u2019s  car. "
    text += "It is hard for the  kids!"
    swaps = list({swap.start: swap for swap in wordnet_swaps(text)}.values())
    swapped = {word for word, _ in offered(text, swaps)}
    assert {"hard", "kids"} <= swapped <= {"adults", "said", "buy", "car", "hard", "kids"}
    pattern = re.sub("|".join(swapped), "[A-Za-z]+", re.escape(text))
    copy = apply_swaps(text, swaps)
    assert re.fullmatch(pattern, copy) and "kids" not in copy


def test_the_reader_guesses_as_the_whole_masked_model_does():
    model = pretrained(AutoModelForMaskedLM.from_pretrained, DISTILBERT)
    logits = model(**masked_lm().tokenizer("It is [MASK] to learn.", return_tensors="pt")).logits
    guessed = masked_lm().guess("It is ", " to learn.")
    torch.testing.assert_close(guessed, logits[0, 3].log_softmax(dim=0), atol=1e-3, rtol=0)


def test_meaning_filters_what_wordnet_offers():
    text = "The children go to high school. It is too hard for a person, so they qiut."
    assert {("children", "fries"), ("person", "mortal")} <= offered(text)
    kept = offered(text, safe_swaps(text, len(text)))
    assert {("children", "kids"), ("hard", "difficult")} <= kept
    assert not {synonym for _, synonym in kept} & {"fries", "also", "someone", "mortal"}
    assert not {word for word, _ in offered(text)} & {"high", "school", "qiut"}


@pytest.mark.parametrize(("weight", "share"), [(9.0, 0.9), (1.0, 0.5), (0.0, 0)])
def test_words_are_drawn_in_proportion_to_saliency(weight, share):
    text, rng = "It is hard for the kids.", np.random.default_rng(0)
    words = words_of(text, kids=weight)
    drawn = Counter(
        text[s.start : s.end] for _ in range(600) for s in draw_swaps(text, words, 0.5, rng)
    )
    assert drawn.total() == 600 and drawn["kids"] / 600 == pytest.approx(share, abs=0.06)


@pytest.mark.slow
def test_copies_come_from_the_marked_training_essays_alone(essays):
    stories = data.load("practice", prompt="mistake").query("score in [3, 4]")
    texts, marks = ["Unmarked.", *stories["text"][:4]], [np.nan, 1, 2, 1, np.nan]
    validation = essays["text"][5:7], [1, 2]

    def copies(**settings):
        scorer = SiameseScorer(augment=3, epochs=1, max_tokens=160, **settings)
        return scorer.fit(texts, marks, validation).copies_

    made = copies()
    assert made["source"].tolist() == [1, 3, 1, 2, 2, 2]
    assert made["score"].tolist() == [1, 1, 1, 2, 2, 2]
    for copy in made.itertuples():
        pairs = list(zip(copy.text.split(), texts[copy.source].split(), strict=True))
        assert 0 < sum(new != old for new, old in pairs) < 0.1 * len(pairs)
    assert copies().equals(made)
    assert not copies(swap_by="uniform").equals(made)


def test_an_essay_with_nothing_to_swap_is_reported():
    with pytest.warns(UserWarning, match="position 0 has a safe synonym"):
        scorer = SiameseScorer(augment=1, epochs=1).fit(["Xyzzy.", "Maybe the kids do."], [0, 1])
    assert scorer.copies_["text"][0] == "Xyzzy."


def test_the_labelled_swaps_are_still_the_ones_that_it_makes(real):
    texts = real("ellipse").set_index("id")["text"]
    for row in recording.read("swaps").iloc[::10].itertuples():
        swap = Swap(row.start, row.start + len(row.word), row.synonym)
        assert swap in wordnet_swaps(texts[row.id]) and masked_lm().accepts(texts[row.id], swap)
