# %% [markdown]
# ## A worked answer
#
# Both methods start from the same 60 random pairs, and add 30 a round. The adaptive one takes the
# unused pairs whose fitted qualities are closest. That gap is the same whichever essay won, so the
# choice never sees a verdict. It can only choose among the recorded pairs.

# %%
from scipy.sparse.csgraph import connected_components

SIZES = [*range(60, len(winners), 30), len(winners)]


def linked_share(used):
    """Return the share of the essays that lie in the largest group joined by comparisons."""
    met = np.zeros((n, n))
    met[winners[used], losers[used]] = 1
    _, group = connected_components(met, directed=False)
    return np.bincount(group).max() / n


def judge_in_rounds(method, draw):
    """Return a row for each round. The human marks only measure the fit, and never guide it."""
    order, rounds = np.random.default_rng(draw).permutation(len(winners)), []
    for size in SIZES:
        used, unused = order[:size], order[size:]
        fitted = np.asarray(my_ranking(winners[used], losers[used], n, 300))
        r = metrics.correlation(compared["score"], fitted)
        rounds.append((method, draw, size, r, linked_share(used)))
        if method == "adaptive":  # put the closest pairs next in the queue
            gaps = np.abs(fitted[winners[unused]] - fitted[losers[unused]])
            order = np.concatenate([used, unused[gaps.argsort(kind="stable")]])
    return rounds


# %% [markdown]
# Both curves must meet at the end, where each method has used every verdict.

# %%
rows = []
for method in ["random", "adaptive"]:
    for draw in range(30):
        rows += judge_in_rounds(method, draw)
rounds = pd.DataFrame(rows, columns=["method", "draw", "comparisons", "r", "linked"])

ax = sns.lineplot(rounds, x="comparisons", y="r", hue="method", style="method", errorbar="sd")
ax.set(title="Choosing the pairs (mean and spread of draws)", ylabel="r with the human marks")
plt.show()

# %% [markdown]
# Does it need fewer comparisons? We count how many each method takes to first come within 0.05 of
# the correlation from all the verdicts. We also check that it leaves no essays unlinked. The draws
# share one class and one set of verdicts, so their spread says nothing of another class.

# %%
r, linked = (
    rounds.pivot_table(column, "draw", ["method", "comparisons"]) for column in ["r", "linked"]
)
from_all = r["random", SIZES[-1]].mean()
near_enough = rounds[rounds["r"] >= from_all - 0.05]
needed = near_enough.pivot_table("comparisons", "draw", "method", aggfunc="min")
gain = r["adaptive"] - r["random"]
findings = {
    "r with the human marks from 120 random pairs": r["random", 120],
    "gain in r of adaptive over random pairs, at 120": gain[120],
    "gain in r of adaptive over random pairs, at 240": gain[240],
    "r with the human marks from all the verdicts": from_all,
    "random pairs needed to come within 0.05 of that r": needed["random"],
    "comparisons saved by adaptive pairs in getting there": needed["random"] - needed["adaptive"],
    "share of the essays that are linked after 120 adaptive pairs": linked["adaptive", 120],
}
pd.DataFrame(findings).agg(["mean", "std"]).T.round(3)
