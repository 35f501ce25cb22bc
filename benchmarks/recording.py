"""Write each finished cell of a benchmark at once, so that a stopped run resumes."""

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

import pandas as pd

RESULTS = Path(__file__).parent / "results"

Row = dict[str, Any]


def read(name: str) -> pd.DataFrame:
    return pd.read_csv(RESULTS / f"{name}.csv", dtype={"prompt": str, "lesson": str})


def write(name: str, table: pd.DataFrame) -> None:
    draft = RESULTS / f"{name}.part"
    table.round(4).to_csv(draft, index=False, lineterminator="\n")
    draft.replace(RESULTS / f"{name}.csv")


def record(name: str, cells: Iterable[Row], measure: Callable[..., Iterable[Row]]) -> None:
    """Add the rows of measure(**cell) to results/NAME.csv, for each cell that is not there yet."""
    rows = read(name).to_dict("records") if (RESULTS / f"{name}.csv").exists() else []
    for cell in cells:
        if not any(cell.items() <= row.items() for row in rows):
            print(name, cell, flush=True)
            rows += [cell | row for row in measure(**cell)]
            write(name, pd.DataFrame(rows))
