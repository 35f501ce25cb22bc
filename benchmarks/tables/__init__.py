"""The tables of docs/results, each made from recorded runs. A missing cell stays empty."""

import pandas as pd


def spread(values: pd.Series, digits: int = 3) -> str:
    """Return the mean over draws, and their standard deviation where there are several."""
    mean = f"{values.mean():.{digits}f}"
    return f"{mean} ± {values.std():.{digits}f}" if values.count() > 1 else mean


def with_error(gains: pd.Series) -> str:
    return f"{gains.mean():+.3f} ± {gains.sem():.3f}"


def two_digits(values: pd.Series) -> str:
    return spread(values, digits=2)


def beside(ours: pd.Series, paper: pd.Series) -> pd.Series:
    """Put the paper's figure after ours, in every cell that the paper has."""
    ours = ours.astype(str).reindex(paper.index).fillna("not run")
    return ours + paper.map(" ({:.2f})".format)
