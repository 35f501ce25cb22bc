"""Embed whole texts with a pretrained transformer."""

from functools import cache

import numpy as np
from numpy.typing import NDArray
from tqdm.auto import tqdm

from fsaes.models.hub import choose_device, load_tokenizer, pretrained

WINDOW = 128  # tokens: the length that MiniLM was trained on
BATCH_TOKENS = 2048
CHUNK = 256  # texts tokenised at a time, which bounds memory in a large class
MEMORY = 100_000  # embeddings kept, so that pick, fit and predict read each text once


class Encoder:
    """The mean token vector of a text of any length, read in windows of 128 tokens."""

    def __init__(self, name: str, device: str) -> None:
        from transformers import AutoModel  # here, because importing it takes seconds

        self.model = pretrained(AutoModel.from_pretrained, name).to(choose_device(device)).eval()
        self.tokenizer = pretrained(load_tokenizer, name)
        self.known: dict[str, NDArray] = {}

    def embed(self, texts: list[str], progress: bool = False) -> NDArray:
        """Return one unit-length vector for each text."""
        if len(self.known) > MEMORY:
            self.known.clear()
        new = [text for text in dict.fromkeys(texts) if text not in self.known]
        with tqdm(desc="Reading", total=len(new), unit=" answers", leave=False,
                  disable=not (progress and new)) as bar:  # fmt: skip
            for start in range(0, len(new), CHUNK):
                chunk = new[start : start + CHUNK]
                self.known.update(zip(chunk, self._encode(chunk, bar), strict=True))
        vectors = np.array([self.known[text] for text in texts], dtype=float)
        return vectors.reshape(len(texts), self.model.config.hidden_size)

    def windows(self, texts: list[str]) -> tuple[list[list[int]], NDArray]:
        """Return the token ids of every window, and the position of the text that each is from."""
        cut = self.tokenizer(
            texts, truncation=True, max_length=WINDOW, return_overflowing_tokens=True
        )
        return cut["input_ids"], np.array(cut["overflow_to_sample_mapping"])

    def _encode(self, texts: list[str], bar: tqdm) -> NDArray:
        import torch

        windows, owners = self.windows(texts)
        sums = np.zeros((len(texts), self.model.config.hidden_size))
        done = bar.n
        # Longest first: windows of like length share a batch, so little of it is padding.
        queue = sorted(range(len(windows)), key=lambda i: -len(windows[i]))
        while queue:
            size = BATCH_TOKENS // len(windows[queue[0]])
            batch, queue = queue[:size], queue[size:]
            inputs = self.tokenizer.pad(
                {"input_ids": [windows[i] for i in batch]}, return_tensors="pt"
            ).to(self.model.device)
            with torch.inference_mode():
                tokens = self.model(**inputs).last_hidden_state  # (windows, tokens, hidden)
                totals = (tokens * inputs["attention_mask"][..., None]).sum(dim=1)
            np.add.at(sums, owners[batch], totals.float().cpu().numpy())
            bar.update(done + len(texts) - len(texts) * len(queue) // len(windows) - bar.n)
        return (sums / np.linalg.norm(sums, axis=1, keepdims=True)).astype(np.float32)


@cache
def get_encoder(name: str, device: str) -> Encoder:
    """Return the encoder that all scorers in this process share."""
    return Encoder(name, device)
