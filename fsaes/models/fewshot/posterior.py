"""What the marks say of any answer: its expected mark, and how uncertain that is."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from fsaes.models.fewshot.cohort import Cohort
from fsaes.models.fewshot.marks import scale_prior
from fsaes.models.fewshot.priors import fit_priors
from fsaes.models.fewshot.similarity import INDICES, Views, select
from fsaes.models.gaussian import GaussianProcess
from fsaes.models.inputs import is_written
from fsaes.models.scale import Scale

TUNED_SHARE = 0.5


class Posterior:
    """estimate = mean + spread * (prior mean + the Gaussian process's correction)

    `given` is a table from `given_marks`. `tune(texts, y)` returns a second regressor to average
    in.

    Attributes
    ----------
    marked : the positions of the marked answers, less second copies.
    kind : "essays" or "short answers": the kind of prior that explained the marks best.
    slopes, weights : of each index in the prior mean, and of each similarity in the kernel.
    trend : how the marks correlate with the indices. Below 0, fuller answers get worse marks.
    left_out : each written answer's `estimate` and `std`, by position, as if it were not marked.
    """

    def __init__(
        self,
        cohort: Cohort,
        given: pd.DataFrame,
        scale: Scale,
        tune: Callable[[list[str], NDArray], Any] | None = None,
    ) -> None:
        by_answer = given.groupby("first")["mark"].mean()
        marks, self.marked = by_answer.to_numpy(), by_answer.index.to_numpy()
        self.cohort = cohort
        self.weakest = self.marked[(scale.direction * marks).argmin()]
        self.mean, self.spread = marks.mean(), marks.std() or given["mark"].std()
        if scale.is_stated:  # a few marks say little of a class's spread, and a scale says more
            self.spread = scale_prior(cohort.likely_kind, scale).likely_spread(marks, scale)
        y = (marks - self.mean) / self.spread

        rows = cohort.written.searchsorted(self.marked)
        self.references = select(cohort.views, rows)
        self._fit_process(y, scale)
        self.tuned = tune([cohort.texts[at] for at in self.marked], y) if tune else None

        estimates, std, _ = self._by_process(cohort.views)
        estimates[rows] = self._prior_mean(self.references) + self.process.left_out_mean
        std[rows] = self.process.left_out_std
        self.left_out = self._in_points(estimates, std).set_axis(cohort.written)

    def predict(self, texts: list[str]) -> pd.DataFrame:
        """Return each text's `estimate` and `std` in points, and its `nearest` marked answer."""
        estimates, std, to_marked = self._by_process(self.cohort.views_of(texts))
        if self.tuned is not None:
            estimates += TUNED_SHARE * (self.tuned.predict(texts) - estimates)
        return self._in_points(estimates, std).assign(nearest=self._order(texts, to_marked)[:, 0])

    def nearest(self, texts: list[str], n: int) -> NDArray:
        return self._order(texts, self._by_process(self.cohort.views_of(texts))[2])[:, :n]

    def _fit_process(self, y: NDArray, scale: Scale) -> None:
        similarities, marked = self.cohort.similarities, self.references
        kernels = {name: similarities.between(name, marked, marked) for name in marked}
        indices = {name: similarities.index({name: 1}, marked) for name in INDICES}
        better = scale.direction if scale.is_stated else None
        self.kind, self.slopes, self.weights = fit_priors(
            kernels, indices, y, self.cohort.likely_kind, better
        )
        fullness = np.sum(list(indices.values()), axis=0)
        can_tell = min(y.std(), fullness.std()) > 1e-9
        self.trend = scale.direction * float(np.corrcoef(y, fullness)[0, 1]) if can_tell else 0.0
        self.process = GaussianProcess(kernels, self.weights, y - self._prior_mean(marked))

    def _prior_mean(self, views: Views) -> NDArray:
        index = self.cohort.similarities.index
        return index(self.slopes, views) - index(self.slopes, self.references).mean()

    def _by_process(self, views: Views) -> tuple[NDArray, NDArray, NDArray]:
        """Return each answer's standardised estimate, its uncertainty, and its similarities."""
        similarities = self.cohort.similarities
        to_marked = similarities.mixed(self.weights, views, self.references)
        std = self.process.std(to_marked, similarities.to_self(self.weights, views))
        return self._prior_mean(views) + self.process.mean(to_marked), std, to_marked

    def _in_points(self, estimates: NDArray, std: NDArray) -> pd.DataFrame:
        in_points = {"estimate": self.mean + self.spread * estimates, "std": self.spread * std}
        return pd.DataFrame(in_points)

    def _order(self, texts: list[str], to_marked: NDArray) -> NDArray:
        """Return the marked answers' positions, nearest first. Nothing is near an empty answer."""
        # Squared distance is to_self - 2 to_marked + this, and to_self cannot change the order.
        marked_to_self = self.cohort.similarities.to_self(self.weights, self.references)
        order = (marked_to_self - 2 * to_marked).argsort(axis=1, kind="stable")
        return np.where(is_written(texts)[:, None], self.marked[order], self.weakest)
