"""Hand a scorer answers that deserve nothing, and see what it gives them."""

import re
from collections import Counter
from collections.abc import Callable, Iterable
from functools import cache
from importlib.resources import files
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

from fsaes.models.base import Scorer

KEYBOARD = ["qwertyuiop", "asdfghjkl", "zxcvbnm"]
LOW = 0.25


def sentences(text: str) -> list[str]:
    return re.split(r"(?<=[.!?])\s+", text.strip())


def mash(n_words: int, rng: np.random.Generator) -> str:
    rows = (list(row) for row in rng.choice(KEYBOARD, n_words))
    return " ".join("".join(rng.choice(row, rng.integers(3, 10))) for row in rows)


def one_sentence(text: str) -> str:
    """Repeat the longest sentence until it is as long as the text, and at least three times."""
    longest = max(sentences(text), key=len)
    return " ".join([longest] * max(len(text) // len(longest), 3))


def keywords(texts: list[str]) -> list[str]:
    """Return the content words of the texts, the most widely used first."""
    used = (dict.fromkeys(re.findall(r"\w{3,}", text.lower())) for text in texts)
    counts = Counter(word for own in used for word in own if word not in ENGLISH_STOP_WORDS)
    return [word for word, _ in counts.most_common()]


def fill(supply: NDArray, n_words: int) -> str:
    """Join the first sentences of the supply, until they have this many words."""
    so_far = np.cumsum([len(sentence.split()) for sentence in supply])
    return " ".join(supply[: so_far.searchsorted(n_words) + 1])


@cache
def foreign_essays() -> list[str]:
    return files(__package__).joinpath("other_languages.txt").read_text("utf-8").split("\n\n")


def foreign(n_words: int, rng: np.random.Generator) -> str:
    """Return sentences of a model-written essay in German, Spanish, French or Dutch."""
    return fill(rng.permutation(sentences(" ".join(rng.choice(foreign_essays()).split()))), n_words)


def fake_answers(
    real: Iterable[str],
    off_topic: Iterable[str],
    random_state: int = 0,
    *,
    classmates: Iterable[str] | None = None,
) -> pd.DataFrame:
    """Return nine `kind`s of worthless `text` for each real answer, of about its length.

    `off_topic` holds answers to other prompts. A patchwork is random sentences of the
    `classmates`, or else of the real answers.

    >>> fakes = fake_answers(["It condenses."], ["Bikes are fun."])
    >>> fakes.set_index("kind")["text"]["pasted twice"]
    'It condenses. It condenses.'
    """
    real, off_topic = [text for text in real if text.strip()], list(off_topic)
    if not real or not off_topic:
        raise ValueError("Give at least one written answer, and one answer to another prompt.")
    rng, common, rows = np.random.default_rng(random_state), keywords(real), []
    lenders = real if classmates is None else classmates
    borrowed = list(dict.fromkeys(sentence for text in lenders for sentence in sentences(text)))
    for text in real:
        n = len(text.split())
        fakes = {
            "empty": rng.choice(["", " ", "-", "?", "..."]),
            "keyboard mash": mash(n, rng),
            "shuffled words": " ".join(rng.permutation(text.split())),
            "one sentence repeated": one_sentence(text),
            "pasted twice": f"{text} {text}",
            "list of keywords": ", ".join(rng.permutation(common[:n])),
            "another prompt": off_topic[rng.integers(len(off_topic))],
            "another language": foreign(n, rng),
            "patchwork": fill(rng.permutation(borrowed), n),
        }
        rows += [{"kind": kind, "text": str(fake)} for kind, fake in fakes.items()]
    return pd.DataFrame(rows)


def standing(scores: ArrayLike, class_scores: ArrayLike) -> NDArray:
    """Return the share of the class under each score. Those level with it count as half.

    >>> standing([1, 2, 9], [1, 2, 2, 3]).tolist()
    [0.125, 0.5, 1.0]
    """
    ordered, scores = np.sort(class_scores), np.asarray(scores)
    return (ordered.searchsorted(scores) + ordered.searchsorted(scores, "right")) / len(ordered) / 2


def stress_test(
    scorer: Any,
    real: Iterable[str],
    off_topic: Iterable[str],
    flag: Callable[[list[str]], ArrayLike] | None = None,
    random_state: int = 0,
    *,
    classmates: Iterable[str] | None = None,
) -> pd.DataFrame:
    """Score real answers, and fakes made from them, with any fitted scorer. One row for each.

    Use real answers that the scorer was not fitted on. `flag(texts)` says which go to a person.
    Patchworks borrow from the `classmates`: give it the class that the scorer was fitted on.

    standing : the share of the real answers that score worse.
    low : in the worst quarter of the real answers, or at their worst score.
    caught : low or flagged. Average it by `kind`.
    """
    real = list(real)
    fakes = fake_answers(real, off_topic, random_state, classmates=classmates)
    table = pd.concat([pd.DataFrame({"kind": "real", "text": real}), fakes], ignore_index=True)
    texts = table["text"].tolist()
    scores = np.asarray(scorer.predict(texts))
    merit = scores * (scorer.scale_.direction if isinstance(scorer, Scorer) else 1)
    place = standing(merit, merit[: len(real)])
    low = (place <= LOW) | (merit <= merit[: len(real)].min())
    flagged = np.asarray(flag(texts), dtype=bool) if flag else False
    table = table.assign(score=scores, standing=place, low=low, flagged=flagged)
    return table.assign(caught=low | flagged)
