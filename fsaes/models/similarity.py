"""Nine ways in which two answers can be alike, each measured against their class."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.preprocessing import StandardScaler
from sklearn.utils.extmath import row_norms, safe_sparse_dot

from fsaes.models import features
from fsaes.models.encoders import get_encoder

# A view is a matrix, dense or sparse, with one row for each text.
Views = dict[str, Any]

# How much of the variance in marks each similarity is expected to explain, before any mark is seen.
# Essays have two priors, because some markers reward how much is said, and some how well.
PRIORS = {
    "essays": [
        {"amount": 0.60, "quality": 0.08, "size": 0.03, "style": 0.01,
         "embedding": 0.05, "characters": 0.08, "noise": 0.28},
        {"polish": 0.10, "quality": 0.40, "size": 0.03, "style": 0.04,
         "embedding": 0.05, "characters": 0.08, "noise": 0.40},
    ],
    "short answers": [
        {"length": 0.08, "embedding": 0.35, "characters": 0.45, "words": 0.10, "noise": 0.15},
    ],
}  # fmt: skip
ESSAY_WORDS = 75
OUTLIER = 3  # standard deviations: one essay with no full stop must not set the class's scale


def likely_kind(texts: list[str]) -> str:
    """Return the key of PRIORS that the length of these texts suggests."""
    return "essays" if np.median(features.word_counts(texts)) >= ESSAY_WORDS else "short answers"


def blend(weights: list[dict[str, float]], shares: NDArray | None = None) -> dict[str, float]:
    """Average several sets of weights. A similarity that a set lacks has the weight 0 there."""
    table = pd.DataFrame(weights).fillna(0)
    return dict(zip(table.columns, np.average(table, axis=0, weights=shares).tolist(), strict=True))


def select(views: Views, rows: NDArray) -> Views:
    return {name: view[rows] for name, view in views.items()}


class Similarities:
    """Dot products of views, centred on one class and scaled to a mean self-similarity of 1.

    Centring removes what all answers share, such as the words of the question. The centre and the
    scale are fixed by `fit_views`, so later texts never affect each other.
    """

    def __init__(self, encoder: str, language: str, device: str, progress: bool) -> None:
        self.encoder, self.language = encoder, language
        self.device, self.progress = device, progress

    def fit_views(self, texts: list[str]) -> Views:
        """Learn the centre and spread of a class, and return its views."""
        counts = self._counts(texts)
        self.scaler = StandardScaler().fit(counts)
        views = self._views(texts, counts)
        self.centre = {name: np.asarray(view.mean(axis=0)).ravel() for name, view in views.items()}
        self.spread = {}
        for name, view in views.items():
            spread = self._squared_distance(name, view).mean()
            self.spread[name] = spread if spread > 1e-9 else np.inf  # all alike: ignore the view
        return views

    def views(self, texts: list[str]) -> Views:
        return self._views(texts, self._counts(texts))

    def between(self, name: str, a: Views, b: Views) -> NDArray:
        """Return one similarity of every text in a to every text in b."""
        x, y, centre = a[name], b[name], self.centre[name]
        # (x - centre) . (y - centre), multiplied out so that sparse matrices stay sparse.
        dots = safe_sparse_dot(x, y.T, dense_output=True)
        return (dots - (x @ centre)[:, None] - y @ centre + centre @ centre) / self.spread[name]

    def mixed(self, weights: dict[str, float], a: Views, b: Views) -> NDArray:
        """Return the weighted sum of the similarities, of shape (a, b)."""
        parts = (weights[name] * self.between(name, a, b) for name in a if name in weights)
        return np.asarray(sum(parts))

    def to_self(self, weights: dict[str, float], a: Views) -> NDArray:
        """Return the diagonal of mixed(weights, a, a) without forming that matrix."""
        parts = (
            weights[name] * self._squared_distance(name, a[name]) / self.spread[name]
            for name in a
            if name in weights
        )
        return np.asarray(sum(parts))

    def _squared_distance(self, name: str, view: Any) -> NDArray:
        centre = self.centre[name]
        return row_norms(view, squared=True) - 2 * (view @ centre) + centre @ centre

    def _counts(self, texts: list[str]) -> NDArray:
        return np.array([features.writing_counts(text, self.language) for text in texts])

    def _views(self, texts: list[str], counts: NDArray) -> Views:
        standard = self.scaler.transform(counts).clip(-OUTLIER, OUTLIER)  # (texts, 12)
        size, style = np.hsplit(standard, [len(features.SIZE)])
        return {
            "embedding": get_encoder(self.encoder, self.device).embed(texts, self.progress),
            "characters": features.character_ngrams(texts),
            "words": features.word_ngrams(texts),
            "length": np.log1p(counts[:, :1] ** 2),  # the first count is the root of the length
            "size": size,
            "style": style,
            "amount": size[:, :4].sum(axis=1, keepdims=True),  # the four counts of words
            "polish": (style @ list(features.STYLE.values()))[:, None],
            "quality": (standard @ features.SIGNS)[:, None],
        }
