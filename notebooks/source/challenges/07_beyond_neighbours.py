# %% [markdown]
# ## A worked answer
#
# The thresholds lie halfway between two scores. They apply after the stretch, so the second round
# takes the stretched estimates that lie closest to one. `score_class` can score from any picks, if
# we give it a picker that returns them.


# %%
def two_rounds(kernel, human):
    first = PICKERS["herding"](kernel, 10, None)
    rest = np.setdiff1d(range(len(kernel)), first)
    among, to_marked = kernel[np.ix_(first, first)], kernel[np.ix_(rest, first)]
    estimates = my_regression(among, to_marked, human[first], 0.3)
    stretched = Stretch.fit(estimates, human[first].std())(estimates)
    thresholds = (LEVELS[1:] + LEVELS[:-1]) / 2
    distance = np.abs(stretched[:, None] - thresholds).min(axis=1)
    return [*first, *rest[distance.argsort()[:10]]]


def scores_from(picks, kernel, human):
    return my_score_class(kernel, human.item, len(picks), LEVELS, lambda *_: picks, my_regression)


def sample_class(draw):
    pupils = np.random.default_rng(draw).permutation(len(texts))[: int(0.8 * len(texts))]
    return pupils, centred(both[np.ix_(pupils, pupils)]), truth[pupils]


# %% [markdown]
# We compare the methods on the answers that none of them picked. Leave-one-out is honest if it
# matches the QWK on the answers that its own method left unmarked. Random picks are the control.

# %%
rows = []
for draw in range(DRAWS):
    _, kernel, human = sample_class(draw)
    picks = {
        "herded": PICKERS["herding"](kernel, 20, None),
        "two-round": two_rounds(kernel, human),
        "random": list(range(20)),  # the class is shuffled already
    }
    hidden = np.setdiff1d(range(len(human)), np.concatenate(list(picks.values())))
    for name, marked in picks.items():
        scores = scores_from(marked, kernel, human)
        left_out = [scores_from(np.setdiff1d(marked, at), kernel, human)[at] for at in marked]
        on_unmarked = metrics.qwk(np.delete(human, marked), np.delete(scores, marked))
        optimism = metrics.qwk(human[marked], left_out) - on_unmarked
        rows.append((draw, name, metrics.qwk(human[hidden], scores[hidden]), optimism))
rounds = pd.DataFrame(rows, columns=["draw", "picks", "qwk", "optimism"])
plots.draws(rounds, "Twenty marks on short answers", by="picks")
plt.show()

# %% [markdown]
# Now the essays. The lesson's functions read `truth`, `LEVELS` and `both`, so we replace those, and
# repeat the first and last steps of part 1 and the comparison of part 4.

# %%
answers = lesson_data(CORPUS, short_answers=False)
texts, truth = answers["text"].tolist(), answers["score"].to_numpy()
vectors, ngrams = fsaes.FewShotScorer().transform(texts), features.character_ngrams(texts)
LEVELS, cosine = np.unique(truth), vectors @ vectors.T
both = (centred(cosine) + centred((ngrams @ ngrams.T).toarray())) / 2

rows = []
for draw in range(DRAWS // 2):
    marked, hidden = np.split(np.random.default_rng(draw).permutation(len(texts)), [MARKS])
    steps = {
        "AVG": by_avg(cosine[:, marked], truth[marked]),
        "last step": stretch_and_snap(regress(both, marked), marked),
    }
    row = {name: metrics.qwk(truth[hidden], given[hidden]) for name, given in steps.items()}

    pupils, kernel, human = sample_class(draw)
    own = answers["text"].iloc[pupils]
    our_picks, their_picks = PICKERS["herding"](kernel, 20, None), fsaes.pick(own, 20)
    marks = np.where(np.isin(range(len(own)), their_picks), human, np.nan)
    scores = {
        "score_class": scores_from(our_picks, kernel, human),
        "FewShotScorer": fsaes.FewShotScorer(scale=LEVELS).fit(own, marks).predict(own),
    }
    hidden = np.setdiff1d(range(len(own)), [*our_picks, *their_picks])
    rows.append(row | {name: metrics.qwk(human[hidden], s[hidden]) for name, s in scores.items()})
on_essays = pd.DataFrame(rows)

# %% [markdown]
# Leave-one-out flatters where its gap is above 0, and is too harsh below. Neither herded nor
# borderline answers are a random sample. Also, a hidden first-round mark has already helped to
# choose the second round. On essays, only `FewShotScorer` has a prior mean for good writing.

# %%
qwk, optimism = (rounds.pivot_table(column, "draw", "picks") for column in ["qwk", "optimism"])
findings = {
    "QWK from twenty herded picks": qwk["herded"],
    "gain in QWK of two rounds over herding": qwk["two-round"] - qwk["herded"],
    **{f"leave-one-out QWK less true QWK, with {name} picks": optimism[name] for name in picks},
    "essays: gain in QWK of part 1's last step over AVG": on_essays["last step"] - on_essays["AVG"],
    "essays: QWK of score_class": on_essays["score_class"],
    "essays: gain in QWK of FewShotScorer over score_class": (
        on_essays["FewShotScorer"] - on_essays["score_class"]
    ),
}
pd.DataFrame(findings).agg(["mean", "std", "sem"]).T.round(3)
