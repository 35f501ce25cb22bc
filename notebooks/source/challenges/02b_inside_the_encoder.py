# %% [markdown]
# ## A worked answer to the challenge
#
# `hidden_states` has seven entries. Entry 0 is what enters the first layer, and entry $n$ is what
# comes out after $n$ layers. We pool each over the essay's opening, as part 3 did for the last.

# %%
pooled_essays = []
for tokens in essays["tokens"]:
    ids = torch.tensor([[vocabulary[token] for token in ["[CLS]", *tokens[:126], "[SEP]"]]])
    states = torch.cat(model(ids, output_hidden_states=True).hidden_states)  # (7, tokens, 384)
    pooled_essays.append(my_mean_pool(states, torch.ones(states.shape[:2])))
by_depth = normalize(torch.stack(pooled_essays, dim=1), dim=2)  # (7, essays, 384)
LAST = len(by_depth) - 1

# %% [markdown]
# In each of the lesson's draws, we train the same probe at every depth, and measure it on that
# draw's validation essays.


# %%
def probe_qwk(depth, train, held_out):
    return metrics.qwk(held_out["label"], train_and_test(by_depth[depth], train, held_out)[1])


splits = [balanced_split(essays, SHOTS, by="label", random_state=d) for d in by_opening["draw"]]
validated = pd.DataFrame(
    [[probe_qwk(depth, own.train, own.validation) for depth in range(LAST + 1)] for own in splits]
)  # (draws, depths)

_, ax = plt.subplots()
ax.errorbar(validated.columns, validated.mean(), validated.std(), marker="o", capsize=3)
ax.set(title="A probe at each depth: mean and spread over the draws")
ax.set(xlabel="layers passed", ylabel="QWK on the validation essays")
plt.show()

# %% [markdown]
# It is tempting to take the peak of that curve. But one draw's validation essays are other draws'
# test essays, so that choice would have seen test marks. Each draw therefore chooses its own
# depth, from its own validation essays, and only then meets its test essays.

# %%
chosen = validated.idxmax(axis=1)
by_chosen = over_draws(
    "chosen layer", lambda train, test, draw: train_and_test(by_depth[chosen[draw]], train, test)[1]
)
plots.draws(pd.concat([draws, by_chosen]), "The chosen layer, beside the last layer's probe")
plt.show()
gain_interval(by_chosen, by_opening, "qwk").round(3).to_frame("chosen layer against the last").T

# %% [markdown]
# The choice used the validation marks, which the last layer's probe did without. The spread of the
# chosen depth shows how firmly so few essays can choose.

# %%
findings = {
    "QWK of the probe on the last layer": by_opening["qwk"],
    "QWK of the probe on the layer chosen by validation": by_chosen["qwk"],
    "gain in QWK of the chosen layer over the last": by_chosen["qwk"] - by_opening["qwk"],
    "gain in QWK of the chosen layer over length alone": by_chosen["qwk"] - length["qwk"],
    "depth chosen, from 0 (before any layer) to 6 (the last)": chosen,
    "share of draws that choose an earlier layer than the last": (chosen < LAST).mean(),
}
pd.DataFrame({name: pd.Series(own).agg(["mean", "std"]) for name, own in findings.items()}).T
