"""Load pretrained models, going to the network only for what is not on this computer."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from tqdm import tqdm

MINILM = "sentence-transformers/all-MiniLM-L6-v2"
MULTILINGUAL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
DISTILBERT = "distilbert/distilbert-base-uncased"
BERT = "google-bert/bert-base-uncased"


@contextmanager
def quietly() -> Iterator[None]:
    """Hide the bars and reports that transformers prints when it reads or writes weights."""
    from transformers.utils import logging  # here, because importing it takes seconds

    had_bars, verbosity = logging.is_progress_bar_enabled(), logging.get_verbosity()
    logging.disable_progress_bar()
    logging.set_verbosity_error()
    try:
        yield
    finally:
        logging.set_verbosity(verbosity)
        if had_bars:
            logging.enable_progress_bar()


@contextmanager
def counting_bytes(name: str) -> Iterator[None]:
    """Show a download as one line that then goes. The hub would leave a bar for each file."""
    from unittest.mock import patch

    from huggingface_hub.utils import tqdm as hubs_bar

    where = sys.stdout if "ipykernel" in sys.modules else sys.stderr  # Jupyter keeps a red box
    with (
        tqdm(
            desc=f"Downloading {name}", unit="B", unit_scale=True, leave=False, file=where
        ) as line,
        patch.object(hubs_bar, "update", lambda _, n=1: line.update(n)),
    ):
        yield


def pretrained(load: Callable[..., Any], name: str, **options: Any) -> Any:
    """Return load(name, **options), for a model's name on huggingface.co or its folder."""
    if (
        name in [known.split("/")[1] for known in [MINILM, MULTILINGUAL]]
        and not Path(name).exists()
    ):
        name = f"sentence-transformers/{name}"  # as that library lets one write them
    try:
        with quietly():
            return load(name, local_files_only=True, **options)
    except (OSError, ValueError) as error:
        if Path(name).is_absolute() or name.startswith((".", "~")) or Path(name).exists():
            raise FileNotFoundError(f"There is no model in the folder {name}.") from error
    try:
        with quietly(), counting_bytes(name):
            return load(name, **options)
    except OSError as error:
        raise OSError(
            f"The model {name} is not on this computer and could not be downloaded from "
            "huggingface.co. Check its name and the connection; it is needed only once."
        ) from error


def load_tokenizer(name: str, **options: Any) -> Any:
    from transformers import AutoTokenizer

    tokenizer = AutoTokenizer.from_pretrained(name, **options)
    # Finding only the model's files, transformers makes a tokeniser that knows no word.
    if len(tokenizer) <= len(tokenizer.all_special_ids):
        raise OSError(f"The vocabulary of {name} is missing.")
    return tokenizer


@contextmanager
def seeded(seed: int) -> Iterator[None]:
    """Seed PyTorch for a while, and then put the caller's random state back."""
    import torch

    with torch.random.fork_rng(devices=range(torch.cuda.device_count())):
        torch.manual_seed(seed)
        yield


def choose_device(device: str) -> str:
    import torch

    if device == "auto":
        return "cuda" if torch.cuda.is_available() else "cpu"
    return device
