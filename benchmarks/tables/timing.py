"""Time and memory."""

import pandas as pd
from recording import read


def speed() -> pd.DataFrame:
    runs = read("speed")
    ratio = runs["fit_and_score"] / runs["bare_encode"]
    row = {
        "fit and score (s)": f"{runs['fit_and_score'].median():.1f}",
        "bare encode (s)": f"{runs['bare_encode'].median():.1f}",
        "ratio": f"{ratio.median():.2f} ({ratio.min():.2f} to {ratio.max():.2f})",
    }
    return pd.DataFrame([row], index=pd.Index([runs["windows"][0]], name="windows"))


def pair_trainer() -> pd.DataFrame:
    runs = read("pair_trainer").set_index("pairs")
    return pd.DataFrame(
        {
            "trainer, one epoch (s)": runs["trainer_epoch"],
            "trainer, 15 epochs, extrapolated (s)": 15 * runs["trainer_epoch"],
            "SBertKNN, whole fit (s)": runs["fit"],
            "ratio": 15 * runs["trainer_epoch"] / runs["fit"],
        }
    ).map("{:.0f}".format)


def peers_speed() -> pd.DataFrame:
    runs = read("peers").query("device == 'cpu' and draw == 0").set_index(["prompt", "scorer"])
    setfit = runs["seconds"].xs("SetFit", level="scorer")
    ratio = runs["seconds"].rdiv(setfit, level="prompt")
    return pd.DataFrame(
        {
            "QWK": runs["qwk"].map("{:.3f}".format),
            "seconds": runs["seconds"].map("{:.1f}".format),
            "times as fast as SetFit": ratio.map("{:.0f}".format),
        }
    ).sort_index(level="prompt", key=lambda p: p.astype(int), sort_remaining=False, kind="stable")


def lessons() -> pd.DataFrame:
    runs = read("lessons").set_index("lesson").sort_index()
    return pd.DataFrame(
        {
            "seconds": runs["seconds"].map("{:.0f}".format),
            "peak memory (GB)": runs["peak_gb"].map("{:.2f}".format),
        }
    )


TABLES = [speed, pair_trainer, peers_speed, lessons]
