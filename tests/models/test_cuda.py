"""A GPU against the CPU. With a GPU, the other tests run on it too, since `device` is "auto"."""

import numpy as np
import pytest
import torch

from fsaes import FewShotScorer, SBertKNN, SiameseScorer

pytestmark = [
    pytest.mark.skipif(not torch.cuda.is_available(), reason="there is no CUDA GPU"),
    pytest.mark.filterwarnings("ignore::fsaes.models.CutShortWarning"),
]


def test_the_default_scorer_gives_the_same_estimates(essays):
    marks = essays["score"].where(essays.index < 20)
    cpu, gpu = (
        FewShotScorer(device=device).fit(essays["text"], marks).explain()
        for device in ["cpu", "cuda"]
    )
    assert np.allclose(cpu["estimate"], gpu["estimate"], atol=1e-3)
    assert cpu["score"].equals(gpu["score"])


def test_the_untuned_encoder_gives_the_same_embeddings(answers):
    cpu, gpu = (
        SBertKNN(finetune=False, device=device).fit(answers["text"], answers["score"])
        for device in ["cpu", "cuda"]
    )
    assert gpu.model_.device.type == "cuda"
    assert np.allclose(cpu.embeddings_, gpu.embeddings_, atol=1e-4)


@pytest.mark.parametrize("head", ["cls", "bilstm"])
def test_layers_trained_on_a_gpu_serve_on_the_cpu(head, essays, tmp_path):
    texts, marks = essays["text"][:4], [0, 1, 0, 1]
    settings = {"epochs": 3, "max_tokens": 64}
    donor = SiameseScorer("triplet", head, augment=1, **settings).fit(texts, marks)
    assert donor.network_.linear.weight.is_cuda
    assert not donor.copies_["text"].isin(texts).all()
    donor.save_layers(tmp_path / "layers")

    heir = SiameseScorer(
        transfer=tmp_path / "layers", learning_rate=1e-12, device="cpu", **settings
    ).fit(texts, marks)
    trained = donor.network_.layers.cpu().state_dict()
    torch.testing.assert_close(heir.network_.layers.state_dict(), trained)
