"""A sentence encoder tuned to predict the mark itself. It needs hundreds of marks."""

from math import ceil

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn.functional import mse_loss, normalize

from fsaes.models.descent import Descent, falling
from fsaes.models.hub import pretrained
from fsaes.models.inputs import longer_than, report_cut
from fsaes.models.runtime.devices import choose_device, seeded
from fsaes.models.runtime.sentences import embed, load_model

EPOCHS, BATCH_SIZE, WARM_UP = 3, 16, 0.1
ENCODER_RATE, HEAD_RATE = 1e-4, 3e-3
LENGTH = 10  # of an embedding, so that the head's small steps can span the marks


class TunedRegressor:
    """Train the whole encoder, and a linear head on it, on standardised marks y."""

    def __init__(self, texts: list[str], y: NDArray, encoder: str, device: str, seed: int) -> None:
        with seeded(seed):
            self.model = pretrained(load_model, encoder, device=choose_device(device))
            self.head = nn.Linear(len(self.model.encode("")), 1).to(self.model.device)
            for weight in self.head.parameters():
                nn.init.zeros_(weight)
            self._train(np.array(texts, dtype=object), torch.tensor(y).to(self.head.weight))

    def predict(self, texts: list[str]) -> NDArray:
        most = self.model.max_seq_length
        report_cut(longer_than(most, self.model.tokenizer, texts), most)
        with torch.no_grad():
            return self._forward(texts).cpu().numpy()

    def _forward(self, texts: list[str]) -> Tensor:
        return self.head(LENGTH * normalize(embed(self.model, texts), dim=1))[:, 0]

    def _train(self, texts: NDArray, y: Tensor) -> None:
        groups = [
            {"params": self.model.parameters(), "lr": ENCODER_RATE},
            {"params": self.head.parameters(), "lr": HEAD_RATE},
        ]
        schedule = falling(EPOCHS * ceil(len(texts) / BATCH_SIZE), WARM_UP)
        descent = Descent(groups, ENCODER_RATE, schedule=schedule, clipped=self.model.parameters())
        self.model.train()
        for _ in range(EPOCHS):
            for rows in torch.randperm(len(texts)).split(BATCH_SIZE):
                descent.step([mse_loss(self._forward(list(texts[rows.numpy()])), y[rows])])
        self.model.eval()
