"""Refuse, before any training, the settings that cannot work, and say why."""

from math import ceil
from typing import Any

import pandas as pd

from fsaes.models.inputs import check_choices, check_counts
from fsaes.models.siamese.losses import PAIR_LOSSES

WEIGHTS = ["cross_entropy_weight", "pair_weight", "entropy_weight", "margin", "weight_decay"]


def check_settings(scorer: Any, marks: pd.Series) -> None:
    check_choices(scorer, swap_by=["saliency", "uniform"], class_weight=["balanced", None])
    for name, choices in [("loss", list(PAIR_LOSSES)), ("head", ["cls", "bilstm"])]:
        if not callable(getattr(scorer, name)):
            check_choices(scorer, **{name: choices})
    check_counts(
        scorer, augment=0, random_state=0, epochs=1, batch_size=1, validate_every=1, max_tokens=3
    )
    for name in WEIGHTS:
        if not getattr(scorer, name) >= 0:
            raise ValueError(f"{name} must be 0 or more, not {getattr(scorer, name)!r}.")
    if not (0 < scorer.swap_share <= 1 and scorer.learning_rate > 0):
        raise ValueError("swap_share must be above 0 and at most 1, and learning_rate above 0.")

    has_pair_loss = scorer.loss in ["contrastive", "triplet"] and scorer.pair_weight > 0
    if scorer.cross_entropy_weight == 0 and not (has_pair_loss or callable(scorer.loss)):
        raise ValueError(
            "With cross_entropy_weight=0, no term of the loss looks at the marks. "
            'Use loss="contrastive" or "triplet", with a pair_weight above 0.'
        )

    sizes = marks.value_counts() + scorer.augment
    if scorer.loss == "triplet" and sizes.max() < 2:
        raise ValueError(
            "A triplet needs two essays with the same mark, and every mark has only one. "
            "Mark a second essay of each class, or pass augment=1 to make a copy of each."
        )
    n_batches = ceil(sizes.sum() / scorer.batch_size)
    too_small = scorer.batch_size < 2 or (scorer.loss == "triplet" and scorer.batch_size < 3)
    if has_pair_loss and (too_small or (scorer.loss == "triplet" and sizes.max() <= n_batches)):
        raise ValueError(
            f"In batches of {scorer.batch_size}, too few essays meet for the {scorer.loss} loss. "
            "Raise batch_size."
        )
