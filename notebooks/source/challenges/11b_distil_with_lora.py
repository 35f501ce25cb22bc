# %% [markdown]
# ## A worked answer
#
# The seed sets both $A$ and the order of the batches. The learning rates are the lab's.


# %%
def standardised(marks):
    return torch.tensor(((marks - marks.mean()) / marks.std()).to_numpy(), dtype=torch.float32)


def train_and_score(rank, seed, marks):
    """Train a new student model on these marks, and return its outputs for the test essays."""
    wanted = standardised(marks).repeat_interleave(WINDOWS)
    student, _, _ = distil(adapted(rank, 2 * rank, seed), 3e-3, wanted, seed)
    with torch.no_grad():
        return [student(ids).mean().item() for ids in test_ids]


# %% [markdown]
# The human marks are tried at rank 1, which we fix before seeing any result. All three settings
# share the same seeds, so their runs can be paired.

# %%
LOW, HIGH, PEOPLE = "rank 1", "rank 32", "rank 1, human marks"
SETTINGS = {LOW: (1, train["rubric"]), HIGH: (32, train["rubric"]), PEOPLE: (1, train["score"])}
predicted = pd.DataFrame({
    (name, seed): train_and_score(rank, seed, marks)
    for name, (rank, marks) in SETTINGS.items()
    for seed in range(3)
})  # fmt: skip
r = predicted.corrwith(human).unstack(0)  # (seeds, settings)
ax = plots.draws(r.melt(var_name="setting"), "Nine runs (a dot is a seed)", "value", "setting")
ax.set(xlabel="r with human marks, on the other prompt", ylabel="")
plt.show()

# %% [markdown]
# Seeds are one source of noise, and the choice of test essays is another. So we also bootstrap each
# gain over the essays, with the same resamples for every run.

# %%
rng, resampled = np.random.default_rng(0), []
for _ in range(300):
    rows = rng.integers(len(human), size=len(human))
    drawn = predicted.iloc[rows].reset_index(drop=True)
    by_run = drawn.corrwith(human.iloc[rows].reset_index(drop=True))
    resampled.append(by_run.unstack(0).mean())
resampled = pd.DataFrame(resampled)
gain_error = resampled.sub(resampled[LOW], axis=0).std()

# %% [markdown]
# The linear probe has no seed, and gives a second view of what the human marks are worth. A gain
# counts only if it is large beside both kinds of noise.

# %%
train_means, test_means = (((each - centre) / width).mean(dim=1) for each in [states, seen])
human_probe = RidgeCV(np.logspace(0, 4, 9)).fit(train_means, standardised(train["score"]))
probe_gain = metrics.correlation(human, human_probe.predict(test_means)) - table["r"][FROZEN]
findings = {
    "r with people at rank 1, from the teacher model's marks": r[LOW],
    "gain in r of rank 32 over rank 1": r[HIGH] - r[LOW],
    "standard error of rank 32's gain in r, over test essays": gain_error[HIGH],
    "standard deviation of r between seeds, pooled over both ranks": (
        r[[LOW, HIGH]].var().mean() ** 0.5
    ),
    "gain in r from human marks over the teacher model's, at rank 1": r[PEOPLE] - r[LOW],
    "standard error of the human marks' gain in r, over test essays": gain_error[PEOPLE],
    "gain in r from human marks over the teacher model's, for the linear probe": probe_gain,
}
pd.Series({name: np.mean(values) for name, values in findings.items()}).round(3)
