import re

import pandas as pd
import pytest
import torch
from safetensors.torch import load_file, save_file
from transformers import AutoModel

from fsaes import SiameseScorer, data
from fsaes.models.hub import DISTILBERT, MINILM, pretrained
from fsaes.models.runtime.devices import seeded
from fsaes.models.siamese.backbone import get_backbone
from fsaes.models.siamese.network import Network
from fsaes.models.siamese.transfer import load_layers, trained_layers

TEXTS, MARKS = ["me no like scool", "School nurtures curiosity."], [0, 1]


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    path = tmp_path_factory.mktemp("transfer") / "layers.safetensors"
    SiameseScorer(head="bilstm", epochs=2).fit(TEXTS, MARKS).save_layers(path)
    return path


def test_the_file_holds_distilberts_layers_4_and_5_and_nothing_else(saved):
    original = pretrained(AutoModel.from_pretrained, DISTILBERT).state_dict()
    wanted = {name for name in original if ".layer.4." in name or ".layer.5." in name}
    exported = load_file(saved)
    assert set(exported) == wanted and len(wanted) == 32
    for name in wanted:  # trained, and from the layer of that name
        assert 0 < (exported[name] - original[name]).abs().max() < 1e-3


def test_loading_changes_exactly_those_weights(saved):
    backbone = get_backbone(DISTILBERT, "cpu")
    with seeded(0):
        network = Network(backbone, "bilstm", 3)
    parts = torch.nn.ModuleDict({"own": network, "lower": backbone.lower, "upper": backbone.upper})
    before = {name: weight.clone() for name, weight in parts.state_dict().items()}
    load_layers(network, saved, DISTILBERT)
    changed = {name for name, now in parts.state_dict().items() if not now.equal(before[name])}
    assert changed == {name for name in before if name.startswith("own.upper.transformer.layer.")}
    torch.testing.assert_close(trained_layers(network), load_file(saved), rtol=0, atol=0)


def test_a_scorer_starts_from_them_and_goes_on_training_them(saved):
    name = "transformer.layer.4.ffn.lin1.weight"

    def moved(rate):
        scorer = SiameseScorer(transfer=str(saved), epochs=1, learning_rate=rate).fit(TEXTS, MARKS)
        return (trained_layers(scorer.network_)[name].cpu() - load_file(saved)[name]).abs().max()

    assert moved(1e-9) < 1e-6 < moved(1e-4)


def test_an_encoders_weights_transfer_as_their_file_does(saved):
    weights = load_file(saved) | {"embeddings.LayerNorm.bias": torch.ones(768)}
    first, second = (SiameseScorer(transfer=given, epochs=1) for given in [saved, weights])
    assert first.fit(TEXTS, MARKS).history_.equals(second.fit(TEXTS, MARKS).history_)
    del weights["transformer.layer.5.ffn.lin1.bias"]
    with pytest.raises(ValueError, match=r"lack transformer\.layer\.5\.ffn\.lin1\.bias"):
        second.fit(TEXTS, MARKS)


def test_a_file_in_the_first_format_opens(tmp_path):
    model = pretrained(AutoModel.from_pretrained, DISTILBERT).state_dict()
    layers = {name: w + 1 for name, w in model.items() if re.search(r"layer\.[45]\.", name)}
    save_file(layers, tmp_path / "old", {"fsaes": "fsaes-layers-1", "encoder": DISTILBERT})
    network = Network(get_backbone(DISTILBERT, "cpu"), "cls", 2)
    load_layers(network, tmp_path / "old", DISTILBERT)
    torch.testing.assert_close(trained_layers(network), layers, rtol=0, atol=0)


def test_a_wrong_file_is_explained(saved, tmp_path):
    (tmp_path / "cut").write_bytes(saved.read_bytes()[:5000])
    save_file({"weight": torch.ones(1)}, tmp_path / "foreign")
    for settings, message in [
        ({"transfer": tmp_path / "missing"}, "There is no file"),
        ({"transfer": tmp_path / "cut"}, "is damaged"),
        ({"transfer": tmp_path / "foreign"}, "not written by save_layers"),
        ({"transfer": saved, "encoder": MINILM}, "do not fit"),
    ]:
        with pytest.raises((ValueError, FileNotFoundError), match=message):
            SiameseScorer(epochs=1, **settings).fit(TEXTS, MARKS)


def test_no_target_essay_is_in_the_source(real):
    corpus, target = real("ellipse"), real("ellipse", prompt="Distance learning")
    source = data.transfer_source(corpus, target, 600)
    assert source["score"].value_counts().to_dict() == {0: 200, 1: 200, 2: 200}
    for column in ["id", "prompt", "text"]:
        assert not set(source[column]) & set(target[column])
    marks = corpus.loc[source.index, "score"].groupby(source["score"])
    assert (marks.max().to_numpy()[:-1] < marks.min().to_numpy()[1:]).all()


def test_a_target_essay_filed_under_another_prompt_is_left_out(essays):
    misfiled = essays.assign(prompt="other", text=essays["text"].str.upper() + "\n")
    corpus = pd.concat([data.load("practice", prompt="place"), misfiled], ignore_index=True)
    assert set(data.transfer_source(corpus, essays, 9)["prompt"]) == {"place"}
    with pytest.raises(ValueError, match="hold 3 to 9 essays, not 60"):
        data.transfer_source(corpus, essays, 60)
    with pytest.raises(ValueError, match="Every essay in the corpus is in the target"):
        data.transfer_source(essays, essays, 3)
