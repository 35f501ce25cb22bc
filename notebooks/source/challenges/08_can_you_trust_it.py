# %% [markdown]
# ## A worked answer
#
# Without `classmates`, a patchwork borrows from the outsiders, which the screen has never seen.

# %%
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

from fsaes.evaluation.stress import fake_answers, sentences
from fsaes.models.features import words

unseen = stress_test(scorer, outsiders["text"], other_prompt, flag=screen.suspects)
patchworks = unseen.query("kind == 'patchwork'")
print(f"{patchworks['caught'].sum()} of {len(patchworks)} patchworks are caught.")

# %% [markdown]
# Two sentences' **overlap** is the share of their content words that both have. We try two checks.
# One is the neighbours' lead in overlap over sentences three or more apart. The other is the mean
# overlap of all pairs, since one writer keeps to their own words. A text of under four sentences
# cannot be measured, and passes.


# %%
def overlaps(text):
    content = [set(words(sentence)) - ENGLISH_STOP_WORDS for sentence in sentences(text)]
    content = [own for own in content if own]
    if len(content) < 4:
        return {"neighbours' lead": np.nan, "mean overlap": np.nan}
    overlap = np.array([[len(a & b) / len(a | b) for b in content] for a in content])
    positions = np.arange(len(content))
    apart = positions[:, None] - positions
    return {
        "neighbours' lead": overlap[apart == 1].mean() - overlap[apart >= 3].mean(),
        "mean overlap": overlap[apart >= 1].mean(),
    }


def measured(texts):
    return pd.DataFrame(map(overlaps, texts))


# %% [markdown]
# Ten fakes are too few, so each draw takes a new class, and tests on all the other essays and on
# patchworks of those. Each threshold flags the lowest twentieth of the class, so no tested text
# helps to set it. `fake_answers` makes the fakes of `stress_test` without scoring them.

# %%
tables = []
for draw in range(10):
    in_class = essays.sample(len(pupils), random_state=draw)
    real = essays.drop(in_class.index)["text"].tolist()
    faked = fake_answers(real, other_prompt, draw).query("kind == 'patchwork'")["text"].tolist()
    own_screen = Screen(scorer).fit(in_class["text"])
    thresholds = measured(in_class["text"]).quantile(0.05)
    for kind, texts in {"real": real, "patchwork": faked}.items():
        values, by_screen = measured(texts), own_screen.suspects(texts)
        table = pd.DataFrame({"draw": draw, "kind": kind, "screen": by_screen})
        for name, threshold in thresholds.items():
            table[f"with {name}"] = by_screen | (values[name] < threshold)
        table["lead"] = values["neighbours' lead"]
        table["short"] = word_counts(texts) < np.median(word_counts(in_class["text"]))
        tables.append(table)
outcomes = pd.concat(tables)

CHECKS = ["screen", "with neighbours' lead", "with mean overlap"]
flagged = outcomes.groupby("kind")[CHECKS].sum()
flagged.assign(out_of=outcomes.groupby("kind").size())

# %% [markdown]
# A check earns its place only if it adds far more catches than false alarms. Neighbours can share
# more words on average, and still tell us little about one essay. We also ask whether short essays
# bear the false alarms, since fewer sentences give a noisier measure.

# %%
honest, fake = outcomes.query("kind == 'real'"), outcomes.query("kind == 'patchwork'")
catches, alarms = (own.groupby("draw")[CHECKS].mean() for own in [fake, honest])
short, long = (
    honest.query(which).groupby("draw")["with neighbours' lead"].mean()
    for which in ["short", "not short"]
)
findings = {
    "share of patchworks from unseen essays that the screen flags": catches["screen"],
    "share of real essays that the screen flags": alarms["screen"],
    "word overlap (Jaccard) of real essays' neighbouring sentences less distant ones": (
        honest.groupby("draw")["lead"].mean()
    ),
}
for name in CHECKS[1:]:
    findings[f"gain in share caught over the screen, {name}"] = catches[name] - catches["screen"]
    findings[f"rise in false alarm rate over the screen, {name}"] = alarms[name] - alarms["screen"]
findings["false alarm rate of short essays less long ones, with neighbours' lead"] = short - long
pd.DataFrame(findings).agg(["mean", "std", "sem"]).T.round(3)
