"""How much of a model answer an answer holds. What the question gave away earns nothing."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from fsaes.models import features
from fsaes.models.runtime.encoder import Encoder
from fsaes.models.runtime.windows import WindowEncoder

LEAST_WEIGHT = 0.05  # of a token that the question has, so that the weights never add up to 0
FOUND, TELLING = 0.55, 0.5  # a cosine that counts as the same word, and a share of the mean weight


def unit(vectors: NDArray) -> NDArray:
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True).clip(min=1e-9)


def best_cosines(tokens: NDArray, among: NDArray) -> NDArray:
    """Return each token's cosine with the most similar token of another text."""
    return (unit(tokens) @ unit(among).T).max(axis=1, initial=0)


class ModelAnswers:
    """With several right answers, each answer is measured against the one that suits it best."""

    def __init__(self, texts: list[str], question: str, encoder: Encoder) -> None:
        self.texts = texts
        *self.tokens, asked = encoder.tokens([*texts, question or "?"])
        # An encoder gives longer vectors to words that say more.
        self.weights = [
            np.linalg.norm(tokens, axis=1)
            * (1 - best_cosines(tokens, asked)).clip(min=LEAST_WEIGHT)
            for tokens in self.tokens
        ]
        runs = features.character_ngrams(texts)
        self.runs = runs - runs.multiply(features.character_ngrams([question]))

    def measures(self, texts: list[str], encoder: Encoder) -> pd.DataFrame:
        held = (features.character_ngrams(texts) @ self.runs.T).toarray()  # (texts, model answers)
        share = held / np.asarray(self.runs.sum(axis=1)).ravel().clip(min=1)
        recall = [self.recalls(tokens).max() for tokens in encoder.tokens(texts)]
        return pd.DataFrame({"run recall": share.max(axis=1), "token recall": np.round(recall, 5)})

    def recalls(self, answer: NDArray) -> NDArray:
        """Return, for each model answer, how well its tokens are matched among an answer's."""
        pairs = zip(self.tokens, self.weights, strict=True)
        return np.array(
            [np.average(best_cosines(own, answer), weights=w + 1e-9) for own, w in pairs]
        )

    def lacking(self, text: str, encoder: Encoder) -> list[tuple[str, bool]]:
        """Cut the nearest model answer into pieces, with True for a word that a text lacks."""
        (answer,) = encoder.tokens([text])
        best = int(self.recalls(answer).argmax())
        model, weights, pieces, done = self.texts[best], self.weights[best], [], 0
        if not isinstance(encoder, WindowEncoder):
            return [(model, False)]
        starts = np.array([start for start, _ in encoder.spans(model)])
        cosines, used = best_cosines(self.tokens[best], answer), set(features.words(text))
        for word in features.WORD.finditer(model):
            own = (starts >= word.start() - 1) & (starts < word.end())
            is_telling = own.any() and weights[own].mean() > TELLING * weights.mean()
            if is_telling and word[0].lower() not in used and cosines[own].mean() < FOUND:
                pieces += [(model[done : word.start()], False), (word[0], True)]
                done = word.end()
        return [*pieces, (model[done:], False)]
