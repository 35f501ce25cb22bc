"""Does one text follow from another? A model that reads the two together can notice a "not"."""

from functools import cache
from typing import Any

import pandas as pd
import torch
from transformers import AutoModelForSequenceClassification

from fsaes.models.hub import ENTAILMENT, load_tokenizer, pretrained
from fsaes.models.inputs import as_texts
from fsaes.models.runtime.chunks import padded_in_chunks

CHUNK_TOKENS = 512


@cache
def load(name: str) -> tuple[Any, Any]:
    model = pretrained(AutoModelForSequenceClassification.from_pretrained, name, dtype="float32")
    return pretrained(load_tokenizer, name), model.eval()


def entailment(premises: list[str], claims: list[str], model: str = ENTAILMENT) -> pd.DataFrame:
    """Return each pair's probabilities of `entailment`, `contradiction` and `neutral`."""
    tokenizer, network = load(model)
    pairs = tokenizer(
        as_texts(premises), as_texts(claims), truncation=True, max_length=512, padding=True,
        return_tensors="pt",
    )  # fmt: skip
    with torch.inference_mode():
        logits = padded_in_chunks(lambda chunk: network(**chunk).logits, pairs, CHUNK_TOKENS)
    return pd.DataFrame(logits.softmax(dim=1).tolist()).rename(columns=network.config.id2label)
