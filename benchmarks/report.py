"""Fill the tables of docs/results.md from the recorded runs: python benchmarks/report.py"""

import re
from pathlib import Path

import pandas as pd
from recording import read
from references import THEIRS

from fsaes.evaluation.metrics import fisher_mean

PAGE = Path(__file__).parents[1] / "docs" / "results.md"


def spread(values: pd.Series) -> str:
    return f"{values.mean():.3f} ± {values.std():.3f}"


def references() -> pd.DataFrame:
    by_draw = read("references").groupby(["scorer", "draw"], sort=False)["qwk"].agg(fisher_mean)
    table = by_draw.unstack(sort=False)
    return pd.DataFrame(
        {
            "their references": table[THEIRS].map("{:.3f}".format),
            "other references, 5 draws": table.drop(columns=THEIRS).apply(spread, axis=1),
        }
    )


def classes() -> pd.DataFrame:
    runs = read("classes").query("marks == 'picked' or scorer == 'FewShotScorer'")
    runs["scorer"] += runs["marks"].map({"picked": "", "random": ", random marks"})
    by_draw = runs.groupby(["scorer", "corpus", "draw"], sort=False)["qwk"].mean()
    return by_draw.groupby(["scorer", "corpus"], sort=False).agg(spread).unstack(sort=False)


def essay_prompts() -> pd.DataFrame:
    runs = read("classes").query("corpus == 'asap-aes' and marks == 'picked'")
    table = runs.groupby(["prompt", "scorer"])["qwk"].agg(spread).unstack()
    return table[["FewShotScorer", "length alone"]]


def expectation() -> pd.DataFrame:
    runs = read("classes").query("scorer == 'FewShotScorer' and not refused")
    runs["gap"] = runs["expected_qwk"] - runs["qwk"]
    runs["corpus, marks"] = runs["corpus"] + ", " + runs["marks"]
    picked = runs.query("marks == 'picked'").assign(**{"corpus, marks": "all, picked"})
    groups = pd.concat([picked, runs]).groupby("corpus, marks", sort=False)
    return pd.DataFrame(
        {
            "classes": groups.size(),
            "expected": groups["expected_qwk"].mean().map("{:.3f}".format),
            "held out": groups["qwk"].mean().map("{:.3f}".format),
            "mean gap": groups["gap"].mean().map("{:+.3f}".format),
            "mean size of one class's gap": groups["gap"].agg(lambda g: f"{g.abs().mean():.3f}"),
            "marks in range": groups["coverage"].mean().map("{:.0%}".format),
        }
    )


def speed() -> pd.DataFrame:
    runs = read("speed")
    ratio = runs["fit_and_score"] / runs["bare_encode"]
    row = {
        "fit and score (s)": f"{runs['fit_and_score'].median():.1f}",
        "bare encode (s)": f"{runs['bare_encode'].median():.1f}",
        "ratio": f"{ratio.median():.2f} ({ratio.min():.2f} to {ratio.max():.2f})",
    }
    return pd.DataFrame([row], index=pd.Index([runs["windows"][0]], name="windows"))


def lessons() -> pd.DataFrame:
    runs = read("lessons").set_index("lesson")
    return pd.DataFrame(
        {
            "seconds": runs["seconds"].map("{:.0f}".format),
            "peak memory (GB)": runs["peak_gb"].map("{:.2f}".format),
        }
    )


def siamese_learning() -> pd.DataFrame:
    runs = read("siamese").query("classes == 2")
    runs["scorer"] += runs["variant"].map({"plain": "", "bilstm": ", BiLSTM"})
    return runs.groupby("scorer", sort=False)[["accuracy"]].agg(spread)


def siamese_variants() -> pd.DataFrame:
    runs = read("siamese").query("classes == 3 and shots == 2")
    runs["scorer"] += (", " + runs["variant"]).replace(", plain", "")
    return runs.groupby("scorer", sort=False)[["accuracy", "macro_f1", "qwk"]].agg(spread)


def siamese_copies() -> pd.DataFrame:
    runs = read("siamese").query("shots == 1")
    runs["scorer"] += (", " + runs["variant"]).replace(", plain", "")
    runs["task"] = runs["classes"].astype(str) + " classes, +" + runs["augment"].astype(str)
    return runs.groupby(["scorer", "task"], sort=False)["accuracy"].agg(spread).unstack(sort=False)


def swaps() -> pd.DataFrame:
    labelled = read("swaps")
    others = labelled[~labelled["synonym"].str.lower().str.startswith("pupil")]
    groups = {"all": labelled, 'all but "student" to "pupil"': others}
    kept = {name: group["verdict"] == "keeps the meaning" for name, group in groups.items()}
    counts = {name: f"{k.sum()} of {len(k)} ({k.mean():.0%})" for name, k in kept.items()}
    return pd.Series(counts).rename_axis("swaps").to_frame("keep the meaning")


def siamese_speed() -> pd.DataFrame:
    runs = read("siamese_speed").set_index("loss")
    return pd.DataFrame(
        {
            "pairs or triplets": runs["groups"],
            "plain loop (s)": runs["plain"].map("{:.1f}".format),
            "SiameseScorer (s)": runs["fast"].map("{:.2f}".format),
            "ratio": (runs["plain"] / runs["fast"]).map("{:.0f}".format),
        }
    )


FEW_SHOT = [references, classes, essay_prompts, expectation, speed]
SIAMESE = [siamese_learning, siamese_variants, siamese_copies, swaps, siamese_speed]
TABLES = {table.__name__: table for table in [*FEW_SHOT, *SIAMESE, lessons]}


def markdown(table: pd.DataFrame) -> str:
    table = table.fillna("not run").reset_index()
    rows = [table.columns, ["---"] * table.shape[1], *table.to_numpy()]
    return "".join(f"| {' | '.join(map(str, row))} |\n" for row in rows)


def filled(page: str) -> str:
    """Return the page with a fresh table after each `<!-- table: NAME -->` line."""
    return re.sub(
        r"(<!-- table: (\w+) -->\n)(\|.*\n)*",
        lambda found: found[1] + markdown(TABLES[found[2]]()),
        page,
    )


if __name__ == "__main__":
    PAGE.write_text(filled(PAGE.read_text(encoding="utf-8")), encoding="utf-8", newline="\n")
