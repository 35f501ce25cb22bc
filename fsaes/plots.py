"""The figures that several lessons draw."""

import re

import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib import pyplot as plt
from matplotlib.axes import Axes
from numpy.typing import ArrayLike
from sklearn.decomposition import PCA

from fsaes.evaluation import metrics

METRIC_NAMES = {"qwk": "QWK (1 is perfect, 0 is chance)", "macro_f1": "macro F1"}


def use_style() -> None:
    """Set readable sizes, and colours that colour-blind readers can tell apart."""
    look = {
        "figure.figsize": (7.5, 3.6),
        "figure.constrained_layout.use": True,
        "axes.spines.top": False,
        "axes.spines.right": False,
        "legend.edgecolor": "none",
        "legend.framealpha": 0.9,  # it hides a line that would run through its words
    }
    sns.set_theme(style="ticks", palette="colorblind", font_scale=0.9, rc=look)


def grid(table: pd.DataFrame, title: str, ax: Axes | None = None, digits: int = 0) -> Axes:
    """Draw a table with the human's marks as rows and the machine's scores as columns."""
    ax = ax or plt.subplots(figsize=(4.6, 4))[1]
    table = table.rename(index="{:g}".format, columns="{:g}".format)
    sns.heatmap(
        table, annot=True, fmt=f".{digits}f", cmap="Blues", cbar=False, linewidths=1, vmin=0, ax=ax
    )
    for i in range(len(table)):  # outline the cells where the two agree
        ax.add_patch(plt.Rectangle((i, i), 1, 1, fill=False, edgecolor="0.3", clip_on=False))
    ax.set(title=title, xlabel="machine's score", ylabel="human's mark")
    ax.tick_params(rotation=0, length=0)
    return ax


def confusion(human: ArrayLike, machine: ArrayLike, title: str, ax: Axes | None = None) -> Axes:
    """Draw how many answers got each pair of mark and score."""
    return grid(metrics.confusion(human, machine), title, ax)


def draws(
    results: pd.DataFrame,
    title: str,
    metric: str = "qwk",
    by: str = "scorer",
    ax: Axes | None = None,
) -> Axes:
    """Draw a dot for each draw, and a bar at each scorer's mean."""
    ax = ax or plt.subplots()[1]
    groups = results.groupby(by, sort=False)[metric]
    for row, (_, values) in enumerate(groups):
        ax.scatter(values, row + np.linspace(-0.16, 0.16, len(values)), alpha=0.7, linewidths=0)
        ax.vlines(values.mean(), row - 0.26, row + 0.26, color="black")
        backing = {"color": "white", "pad": 0}
        ax.text(values.mean(), row - 0.32, f"mean {values.mean():z.2f}", ha="center", bbox=backing)
    ax.set_yticks(range(groups.ngroups), list(results[by].unique()))
    ax.set(title=title, xlabel=METRIC_NAMES.get(metric, metric), ylabel=by)
    ax.set_ylim(groups.ngroups - 0.5, -0.7)
    ax.grid(axis="x", color="0.92")
    ax.set_axisbelow(True)
    return ax


def embedding_map(embeddings: ArrayLike, labels: ArrayLike, title: str, ax: Axes) -> Axes:
    """Draw embeddings along the two directions in which they differ most (PCA), by class."""
    pca, labels = PCA(2, random_state=0), np.asarray(labels)
    points = pca.fit_transform(embeddings)
    levels = np.unique(labels)
    colours = plt.get_cmap("viridis")
    for at, level in enumerate(levels):
        colour, marker = colours(0.9 * at / max(len(levels) - 1, 1)), "voD^sP*X"[at % 8]
        x, y = points[labels == level].T
        ax.scatter(x, y, s=22, color=colour, marker=marker, label=f"{level:g}")
    first, second = pca.explained_variance_ratio_
    ax.set(title=title, xlabel=f"PC 1 ({first:.0%} of variance)", ylabel=f"PC 2 ({second:.0%})")
    ax.set_aspect("equal", adjustable="datalim")
    return ax


def shaded_text(text: str, words: pd.DataFrame, title: str, ax: Axes, width: int = 62) -> Axes:
    """Write out a text, shading each of `words` (`start`, `end`) by its `shade` from 0 to 1."""
    shade = np.zeros(len(text))
    for start, end, value in words[["start", "end", "shade"]].itertuples(index=False):
        shade[start:end] = value
    row = column = 0
    for chunk in re.finditer(rf"\S{{1,{width}}}", text):
        if column + len(chunk[0]) > width:
            row, column = row + 1, 0
        colour = plt.get_cmap("Oranges")(0.65 * shade[chunk.start() : chunk.end()].max())
        if shade[chunk.start() : chunk.end()].any():
            ax.add_patch(plt.Rectangle((column, row - 0.42), len(chunk[0]), 0.84, color=colour))
        middle = column + len(chunk[0]) / 2
        ax.text(middle, row, chunk[0], size=8.5, family="monospace", ha="center",
                va="center_baseline", parse_math=False, in_layout=False)  # fmt: skip
        column += len(chunk[0]) + 1
    ax.set(title=title, xlim=(-0.5, width + 0.5), ylim=(max(row, 11) + 0.6, -0.6))
    ax.set_axis_off()
    return ax
