"""Run a benchmark's cells through joblib, and write each at once, so that a stopped run resumes."""

import argparse
import re
import warnings
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

import pandas as pd
import torch
from joblib import Parallel, delayed, parallel_config

from fsaes.data.runs import read_runs
from fsaes.models import CutShortWarning
from fsaes.models.hub import choose_device

RESULTS = Path(__file__).parent / "results"

Row = dict[str, Any]
Measure = Callable[..., Iterable[Row]]


def read(name: str) -> pd.DataFrame:
    return read_runs(RESULTS / f"{name}.csv")


def write(name: str, table: pd.DataFrame) -> None:
    draft = RESULTS / f"{name}.part"
    table.round(4).to_csv(draft, index=False, lineterminator="\n")
    draft.replace(RESULTS / f"{name}.csv")


def run_cell(measure: Measure, cell: Row) -> list[Row]:
    torch.backends.cuda.matmul.allow_tf32 = True  # a GPU's faster matrix products
    with warnings.catch_warnings(action="ignore", category=CutShortWarning):
        rows = list(measure(**cell))
    # Dropout draws other random numbers on a GPU, so a seed alone does not repeat a cell.
    return [cell | {"device": choose_device("auto")} | row for row in rows]


def record(name: str, cells: Iterable[Row], measure: Measure) -> None:
    """Add the rows of measure(**cell) to results/NAME.csv, for each cell that is not there yet.

    A cell holds its seed and its settings, so one with other settings counts as not run.
    """
    rows = read(name).to_dict("records") if (RESULTS / f"{name}.csv").exists() else []
    to_do = [cell for cell in cells if not any(cell.items() <= row.items() for row in rows)]
    parallel = Parallel(return_as="generator_unordered", batch_size=1)
    for done, new in enumerate(parallel(delayed(run_cell)(measure, cell) for cell in to_do), 1):
        rows += new
        write(name, pd.DataFrame(rows))
        print(f"{name}: {done} of {len(to_do)} cells", flush=True)


def command_line(description: str | None, asap: bool = True) -> argparse.ArgumentParser:
    """Return a parser with the options that every resumable benchmark has."""
    parser = argparse.ArgumentParser(
        description=description, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    if asap:
        parser.add_argument("folder", type=Path, help="where the ASAP data is")
    parser.add_argument("--jobs", type=int, default=1, help="how many cells to run at once")
    parser.add_argument("--dask", metavar="ADDRESS", help="send the cells to this Dask scheduler")
    parser.add_argument(
        "--only", nargs="+", default=[], metavar="KEY=VALUES", help="such as prompt=5,6 draw=0"
    )
    return parser


def chosen(cells: list[Row], only: list[str]) -> list[Row]:
    for condition in only:
        key, _, values = condition.partition("=")
        cells = [cell for cell in cells if str(cell.get(key)) in re.split(",(?! )", values)]
        if not cells:
            raise SystemExit(f"No cell has {condition}.")
    return cells


def run(name: str, cells: list[Row], measure: Measure, options: argparse.Namespace) -> None:
    """`record` the cells, on the processes or the cluster that the command line names."""
    cells = chosen(cells, options.only)
    if options.dask:
        from distributed import Client  # only a cluster needs it

        with Client(options.dask), parallel_config("dask", n_jobs=-1):
            record(name, cells, measure)
    else:
        with parallel_config(n_jobs=options.jobs):
            record(name, cells, measure)
