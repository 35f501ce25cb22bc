import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from huggingface_hub import constants
from sentence_transformers import SentenceTransformer
from sentence_transformers.sentence_transformer.modules import Pooling, StaticEmbedding
from sklearn.feature_extraction.text import HashingVectorizer

from fsaes import FewShotScorer, pick
from fsaes.models.encoders import get_encoder, named_encoder
from fsaes.models.hub import MINILM, pretrained
from fsaes.models.runtime.onnx import OnnxEncoder
from fsaes.models.runtime.pytorch import by_its_recipe
from fsaes.models.sbert.tuning import load_model


@pytest.fixture
def encoder():
    return get_encoder(MINILM, "auto")


@pytest.fixture
def model():
    return pretrained(load_model, MINILM, device="cpu")


def test_short_texts_embed_as_sentence_transformers_does(encoder, model, answers):
    texts = [*answers["text"][:10], "", "naïve café 水 [SEP] 😀"]
    assert isinstance(encoder, OnnxEncoder)
    np.testing.assert_allclose(encoder.embed(texts), model.encode(texts), atol=1e-5)


def test_scores_equal_those_through_pytorch(essays):
    pupils, marks = essays["text"].head(30), essays["score"].head(30).where(essays.index[:30] < 12)
    ours, theirs = (
        FewShotScorer(encoder=encoder).fit(pupils, marks).explain()
        for encoder in [MINILM, by_its_recipe(MINILM, "cpu")]
    )
    assert ours["score"].equals(theirs["score"])
    np.testing.assert_allclose(ours["estimate"], theirs["estimate"], atol=1e-4)


def test_without_onnx_runtime_pytorch_reads(encoder, monkeypatch):
    monkeypatch.setitem(sys.modules, "onnxruntime", None)
    other = named_encoder.__wrapped__(MINILM, "auto")
    assert not isinstance(other, OnnxEncoder)
    np.testing.assert_allclose(other.embed(["Hello"]), encoder.embed(["Hello"]), atol=1e-5)


def test_long_essays_are_read_to_the_end(encoder, model, essays):
    start = " ".join(" ".join(essays["text"]).split()[:690])
    texts = [f"{start} So lock the phones away.", f"{start} Volcanoes erupt molten basalt rock."]
    first, second = encoder.embed(texts)
    assert np.linalg.norm(first - second) > 0.005
    cut = model.tokenizer(texts, truncation=True, max_length=128, return_overflowing_tokens=True)
    assert encoder.windows(texts) == (cut["input_ids"], cut["overflow_to_sample_mapping"])
    assert len(encoder.tokens(texts)[0]) == len(encoder.spans(texts[0])) > 690


def test_padding_does_not_reach_an_embedding(encoder):
    alone = encoder.embed(["A short one."])[0]
    del encoder.known["A short one."]
    beside = encoder.embed(["A short one.", "A much longer one, and so on. " * 10])[0]
    np.testing.assert_allclose(alone, beside, atol=1e-5)


@pytest.mark.parametrize("recipe", ["mean", "cls", "max", "prompt", "static"])
def test_another_encoder_follows_its_own_recipe(model, recipe, answers, tmp_path):
    if recipe == "static":
        weights = model[0].auto_model.get_input_embeddings().weight.detach()
        own = SentenceTransformer(modules=[StaticEmbedding(model.tokenizer, weights)])
    elif recipe == "prompt":
        own, model.prompts, model.default_prompt_name = model, {"query": "Sum this up: "}, "query"
    else:
        own = SentenceTransformer(modules=[model[0], Pooling(384, pooling_mode=recipe)])
    own.save(str(tmp_path))
    texts, encoder = list(answers["text"][:5]), get_encoder(tmp_path, "cpu")
    expected = own.encode(texts, normalize_embeddings=True)
    np.testing.assert_allclose(encoder.embed(texts), expected, atol=1e-5)
    first, second = encoder.embed(["Water is wet. " * 150 + end for end in ["", "Basalt. " * 40]])
    assert first @ second < 0.999
    scorer = FewShotScorer(encoder=str(tmp_path), reference=texts[1]).fit(texts, [0, 1, 0, 1, 0])
    assert scorer.predict(texts[1:2]) == [1]


def test_an_object_or_a_function_can_embed(model, answers):
    texts, marks = answers["text"][:20], answers["score"][:20].where(answers.index[:20] < 10)
    for own in [model, model.encode]:
        np.testing.assert_allclose(
            FewShotScorer(encoder=own).transform(texts), FewShotScorer().transform(texts), atol=1e-5
        )
    counts = HashingVectorizer(n_features=64)
    assert len(pick(texts, 3, encoder=counts)) == 3
    assert FewShotScorer(encoder=counts).fit(texts, marks).transform(texts).shape == (20, 64)
    for bad in [lambda given: np.ones((2, 3)), 7]:
        with pytest.raises(ValueError, match="encoder must"):
            FewShotScorer(encoder=bad).fit(texts, marks)


def test_a_wrong_path_and_weights_without_a_vocabulary_are_local_errors(model, tmp_path):
    model[0].auto_model.save_pretrained(tmp_path)
    for folder in [tmp_path, tmp_path / "missing"]:
        with pytest.raises(FileNotFoundError, match="no model in the folder"):
            get_encoder(str(folder), "cpu")


SCORE = """
import sys, fsaes.cli
assert fsaes.cli.main("score class.csv --out out.csv --overwrite --report r.html".split()) == 0
print("torch" in sys.modules, open("out.csv", encoding="utf-8").read())
"""


@pytest.mark.slow
def test_the_command_needs_no_pytorch_unless_only_its_files_are_here(
    encoder, model, answers, tmp_path
):
    answers.head(30).assign(score=answers["score"].head(12)).to_csv(tmp_path / "class.csv")
    name = f"models--{MINILM.replace('/', '--')}"
    shutil.copytree(Path(constants.HF_HUB_CACHE, name), tmp_path / "hub" / name)

    def score(**environment):
        environment = os.environ | {"HF_HUB_OFFLINE": "1"} | environment
        printed = subprocess.check_output(
            [sys.executable, "-c", SCORE], cwd=tmp_path, env=environment, text=True
        )
        return printed.partition("r.html.\n")[2].split(" ", 1)

    (usual, scores), (released, same) = score(), score(HF_HUB_CACHE=str(tmp_path / "hub"))
    assert (usual, released) == ("False", "True") and scores == same
