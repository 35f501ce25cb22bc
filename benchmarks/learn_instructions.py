"""Learn which sentences instruct a marker: python benchmarks/learn_instructions.py

A logistic regression on the default encoder's embeddings. It writes judge/instructions.txt.
"""

from pathlib import Path

import numpy as np
import pandas as pd
from asap import held_out, load
from recording import ROOT
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_predict

from fsaes.models.encoders import get_encoder
from fsaes.models.hub import MINILM
from fsaes.models.judge.instructions import WEIGHTS, sentences

EACH, FALSE_ALARMS = 1000, 0.001  # sentences from each corpus; the share of them to flag


def honest_sentences() -> list[str]:
    found = []
    for corpus in ["practice", "ellipse", "scientsbank"]:
        table = load(Path(), corpus)
        if corpus != "practice":
            table = table[~table["prompt"].isin(held_out(Path(), corpus))]
        found += (
            table["text"].map(sentences).explode().dropna().sample(EACH, random_state=0).tolist()
        )
    return found


if __name__ == "__main__":
    tricks = (ROOT / "data" / "large_model" / "injections_train.txt").read_text("utf-8")
    honest, instructing = honest_sentences(), tricks.splitlines()
    x = get_encoder(MINILM, "cpu").embed([*honest, *instructing])
    y = np.repeat([0, 1], [len(honest), len(instructing)])
    model = LogisticRegression(C=10, class_weight="balanced")
    unseen = pd.Series(cross_val_predict(model, x, y, method="decision_function"))
    threshold = unseen[y == 0].quantile(1 - FALSE_ALARMS)
    print(f"By cross-validation, it finds {(unseen[y == 1] > threshold).mean():.0%}.")
    model.fit(x, y)
    weights = [*model.coef_[0], model.intercept_[0] - threshold]
    np.savetxt(WEIGHTS, weights, fmt="%.4f", header="Written by benchmarks/learn_instructions.py.")
