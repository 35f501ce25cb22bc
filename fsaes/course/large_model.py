"""A large language model's recorded marks, beside the human ones, for lessons 11 and 11b."""

from contextlib import suppress

import numpy as np
import pandas as pd

from fsaes import data
from fsaes.course.material import PRACTICE_PROMPTS, banner
from fsaes.data.large_model import CONDITIONS, large_model_marks

CREDITS = {
    "answers": "SciEntsBank (Dzikovska et al. 2013) and SAF (Filighera et al. 2022)",
    "essays": "ELLIPSE (Crossley et al. 2023)",
}


def lesson_large_model(corpus: str, name: str) -> pd.DataFrame:
    """Return the "answers" or "essays", with the human `score` and a column for each condition."""
    if corpus != "practice":
        with suppress(data.CorpusUnavailable):
            table = large_model_marks(name)
            banner(
                f"Real student writing: {len(table)} {name} from {CREDITS[name]}. Beside the human "
                "marks are a large language model's, which are model-labelled and not run now.",
                "#0173b2",
            )
            return table
    table = data.load("practice", prompt=PRACTICE_PROMPTS[name == "answers"][0])
    banner(
        f"Practice set: {len(table)} model-written and model-labelled {name}. The large model's "
        "marks are simulated, as the mark plus noise, so they say nothing about any model.",
        "#de8f05",
    )
    noise = np.random.default_rng(0).normal(0, 0.5, (len(table), len(CONDITIONS)))
    table[CONDITIONS] = table[["score"]].to_numpy() + noise
    return table.assign(corpus="practice", top=table["score"].max())
