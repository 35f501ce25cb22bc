# %% [markdown]
# ## A worked answer
#
# We work with the triplet loss, whose margin is set against *squared* distances. We measure those
# on the validation essays, in the cross-entropy network, which no margin has shaped.

# %%
vectors = torch.from_numpy(scorers["cross_entropy"].transform(validation["text"]))
typical = torch.pdist(vectors).median().item()
print(f"A typical distance is {typical:.1f}, and its square {typical**2:.0f}. The margin is 1.")

# %% [markdown]
# We try three margins around that square, and choose by validation accuracy. The loss would not
# do, because the margin is part of it. `SiameseScorer("triplet")` has the same loss as
# `whole_loss`, and `SMALL` keeps the lesson's short training.


# %%
def accuracy_on(part, scorer):
    return metrics.accuracy(part["label"], scorer.predict(part["text"]))


on_validation = {}
for margin in [0.1 * typical**2, typical**2, 10 * typical**2]:
    scorer = fsaes.SiameseScorer("triplet", margin=margin, **SMALL)
    on_validation[margin] = accuracy_on(validation, scorer.fit(train["text"], train["label"]))
chosen = max(on_validation, key=on_validation.get)
validation_gain = on_validation[chosen] - accuracy_on(validation, scorers["triplet"])
print(f"The best new margin is {chosen:.0f}. It gains {validation_gain:+.2f} on validation.")

# %% [markdown]
# That gain is the best of three on a few essays, so it may be luck. The five new draws leave out
# the essays that chose the margin, and every scorer gets the same draws. With the pair loss alone
# the classifier learns nothing, so an essay gets the class of the nearest prototype.

# %%
SETTINGS = {
    "margin 1": {"margin": 1.0},
    "chosen margin": {"margin": chosen},
    "pair loss alone": {"margin": chosen, "cross_entropy_weight": 0, "entropy_weight": 0},
}
unused = essays.drop(train.index).drop(validation.index)
rows = []
for draw in range(1, 6):
    shots, _, queries = balanced_split(
        unused, 2, by="label", validation_share=0, max_held_out=21, random_state=draw
    )
    rivals = {
        name: fsaes.SiameseScorer("triplet", random_state=draw, **settings, **SMALL)
        for name, settings in SETTINGS.items()
    }
    rivals["length alone"] = fsaes.LengthScorer()
    for name in list(rivals):
        scorer = rivals.pop(name).fit(shots["text"], shots["label"])  # pop, to save memory
        rows.append({"draw": draw, "scorer": name, "accuracy": accuracy_on(queries, scorer)})
new_draws = pd.DataFrame(rows)
ax = plots.draws(new_draws, "Five new draws (the dotted line is chance)", "accuracy")
ax.axvline(1 / 3, color="0.4", linestyle=":")
plt.show()

# %% [markdown]
# A gain survives if its 95% interval lies above 0. With five draws, that interval reaches 2.78
# standard errors (`sem`) to each side of the mean.

# %%
by_draw = new_draws.pivot(index="draw", columns="scorer", values="accuracy")
default, wider, alone = (by_draw[name] for name in SETTINGS)
findings = {
    "median squared distance between two essays' embeddings": typical**2,
    "margin chosen by validation accuracy": chosen,
    "gain in validation accuracy of the chosen margin over 1": validation_gain,
    "accuracy of length alone, new draws": by_draw["length alone"],
    "accuracy with a margin of 1, new draws": default,
    "gain in accuracy of the chosen margin over 1, new draws": wider - default,
    "gain in accuracy of the pair loss alone over the whole loss, chosen margin": alone - wider,
    "gain in accuracy of the pair loss alone over the whole loss with margin 1": alone - default,
}
pd.DataFrame({n: pd.Series(v).agg(["mean", "std", "sem"]) for n, v in findings.items()}).T.round(3)
