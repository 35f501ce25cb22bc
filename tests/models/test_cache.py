"""What is kept on disk, and what never is."""

import os
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import torch

from fsaes import data
from fsaes.classroom import score_file
from fsaes.data import corpora
from fsaes.models import hub
from fsaes.models.comparing import FrozenEncoder
from fsaes.models.hub import DISTILBERT, MINILM
from fsaes.models.runtime.cache import Cache
from fsaes.models.runtime.onnx import OnnxEncoder
from fsaes.models.siamese.backbone import Backbone

ROW = np.arange(25_000, dtype=np.float32)  # a tenth of a megabyte


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("FSAES_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("FSAES_CACHE_MB", "")
    monkeypatch.setattr(Cache, "free_bytes", 0)
    return tmp_path / "cache" / "encodings"


def sentence_vectors():
    encoder = OnnxEncoder()
    return encoder, "session", lambda text: encoder.embed([text])


def frozen_states():
    backbone = Backbone(MINILM, "cpu")
    return backbone, "lower", lambda text: backbone.read(backbone.tokens(text, 20))


def layer_means():
    encoder = FrozenEncoder(MINILM, 20, "cpu")
    return encoder, "model", lambda text: encoder([text])


@pytest.mark.parametrize("make", [sentence_vectors, frozen_states, layer_means])
def test_a_public_text_is_read_once_and_a_teachers_is_never_kept(make, essays, folder):
    public, private = essays["text"][0], f"{essays['text'][0]} By a pupil of mine."
    make()[2](private)
    assert not folder.exists()
    first = make()[2](public)
    encoder, model, read = make()
    delattr(encoder, model)  # so that it can only remember
    torch.testing.assert_close(read(public), first, rtol=0, atol=0)
    assert len(list(folder.iterdir())) == 1


def test_the_teachers_command_keeps_nothing(answers, tmp_path, folder):
    mine = answers.head(20).assign(text=answers["text"] + " Mine.", score=answers["score"][:9])
    mine.to_csv(tmp_path / "class.csv", index=False)
    score_file(tmp_path / "class.csv", tmp_path / "out.csv", report=tmp_path / "report.html")
    assert not folder.parent.exists()


def test_a_file_that_the_user_brings_is_not_public(tmp_path):
    titles = "Id\tEssaySet\tScore1\tScore2\tEssayText"
    (tmp_path / "train.tsv").write_text(f"{titles}\n1\t1\t2\t2\tA text of my own.\n")
    assert data.load("asap-sas", tmp_path)["text"].item() not in corpora.PUBLIC_TEXTS


def test_an_output_belongs_to_its_model_revision_recipe_and_text(essays, monkeypatch, tmp_path):
    text, other = essays["text"][:2]
    Cache(MINILM, "a").put(text, ROW)
    assert Cache(MINILM, "a").get(text).tolist() == ROW.tolist()
    assert Cache(MINILM, "a").get(other) is Cache(MINILM, "a").get(text, detail=1) is None
    assert Cache(MINILM, "b").get(text) is Cache(DISTILBERT, "a").get(text) is None
    monkeypatch.setitem(hub.REVISIONS, MINILM, "0" * 40)
    assert Cache(MINILM, "a").get(text) is None
    monkeypatch.setattr(hub, "OFF_THEIR_PIN", {MINILM})
    for unpinned in [Cache(MINILM, "a"), Cache(str(tmp_path), "a")]:  # their weights can change
        unpinned.put(text, ROW)
        assert unpinned.get(text) is None


def test_a_damaged_file_is_a_miss_and_is_replaced(essays, folder):
    cache, text = Cache(MINILM, "a"), essays["text"][0]
    cache.put(text, ROW)
    (file,) = folder.iterdir()
    whole = file.read_bytes()
    for damaged in [b"", whole[:5000], whole[:5000] + b"\xff" * 8 + whole[5008:]]:
        file.write_bytes(damaged)
        assert cache.get(text) is None
    np.savez(file, output=np.array([print], dtype=object))  # loading this would unpickle it
    assert cache.get(text) is None
    cache.put(text, ROW)
    assert cache.get(text).tolist() == ROW.tolist()


def test_it_keeps_to_its_room_and_drops_what_was_used_longest_ago(essays, folder, monkeypatch):
    monkeypatch.setenv("FSAES_CACHE_MB", "1")
    cache, (favourite, *texts) = Cache(MINILM, "a"), essays["text"][:30]
    cache.put(favourite, ROW)
    for second, text in enumerate(texts):
        cache.put(text, ROW)
        os.utime(cache.file_of(text, None), (second, second))
        assert sum(file.stat().st_size for file in folder.iterdir()) <= 1e6
    assert [cache.get(text) is None for text in [favourite, texts[0], texts[-1]]] == [0, 1, 0]
    monkeypatch.setenv("FSAES_CACHE_MB", "0")
    assert cache.get(favourite) is None


def test_writers_can_share_it_and_a_folder_that_cannot_be_written_does_no_harm(
    essays, tmp_path, monkeypatch
):
    def use(text):
        cache.put(text, ROW)
        return np.array_equal(cache.get(text), ROW)

    cache = Cache(MINILM, "a")
    with ThreadPoolExecutor(4) as writers:
        assert os.name == "nt" or all(writers.map(use, list(essays["text"][:2]) * 40))
    (tmp_path / "a file").touch()
    monkeypatch.setenv("FSAES_CACHE", str(tmp_path / "a file"))
    assert not use(essays["text"][0])
