"""The user's own copies of the ASAP data, in one folder (see docs/results.md)."""

from pathlib import Path

import pandas as pd

SAS_PROMPTS = [str(number) for number in range(1, 11)]
SPLITS = {
    "references": "limited_data_60/{}_60_train_val_raw.csv",
    "train": "gold_train_test_split/{}_GOLD_train.csv",
    "test": "gold_train_test_split/{}_GOLD_test.csv",
}


def bexte_split(folder: Path, prompt: str, split: str) -> pd.DataFrame:
    """Read one of the ASAP-SAS splits of Bexte et al. Their target is the first rater's score."""
    table = pd.read_csv(folder / "bexte" / "data" / SPLITS[split].format(prompt), na_filter=False)
    return table.rename(columns={"EssayText": "text", "Score1": "score", "Score2": "rater2"})
