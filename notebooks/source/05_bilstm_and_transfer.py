# %% [markdown]
# # 05 · What carries over from other prompts?
#
# Our network judges an essay by the vector of its first token, and it has never seen a marked essay
# except our six. Kadaba and John tackle both limits. They let a recurrent network read *every*
# token's vector, and they first train on essays that other teachers marked, on other prompts.
#
# **You will be able to** pool a BiLSTM's states without reading padding, see which part of an essay
# a network is sensitive to, transplant trained layers, and measure what each of these adds.
#
# **Builds on:** [lesson 03](03_siamese_losses.ipynb), and saliency from
# [lesson 04](04_saliency_augmentation.ipynb). **Time:** 55 minutes to work through, under 3 to run.
# **Look up:** the [glossary](glossary.md) and the [formulas](formulas.md).
#
# *On Binder, shut the last lesson's kernel down first (Kernel ▸ Shut Down All Kernels), or you will
# run out of memory. Binder keeps nothing, so save your work with File ▸ Download.*

# %% tags=["parameters"]
CORPUS = "ellipse"  # or "practice", "asap-aes" if you have its file, or a marked file of your own
QUICK = False  # True trains too little to learn, to check that everything runs

# %%
import warnings
from pathlib import Path
from tempfile import TemporaryDirectory

import ipywidgets as widgets
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import seaborn as sns
import torch
from safetensors.torch import load_file
from torch.nn.utils.rnn import pack_padded_sequence

import fsaes
from fsaes import metrics, plots
from fsaes.course import check, lesson_data, lesson_source, live, recorded
from fsaes.data import balanced_split, percentile_classes
from fsaes.evaluation.protocols import paired_gain
from fsaes.models import CutShortWarning

plots.use_style()

# %% [markdown]
# ## 1. Reading in both directions
#
# An **LSTM** reads a sequence one step at a time, and keeps a running summary $h$. At each step,
# learnt *gates* decide how much of the old summary to keep and how much of the new token to let in.
# A **BiLSTM** is two of them, reading in opposite directions. The essay's embedding joins the
# summary that each has when it finishes:
#
# $$x = [\,\overrightarrow{h}_{\text{last token}}\ ;\ \overleftarrow{h}_{\text{first token}}\,]$$
#
# Essays in a batch differ in length, so the short ones are **padded** at the end:
#
# ```
# position        0        1        2        3
# token         phones   help    (pad)    (pad)
# onward  ──▶     1       [2]       ·        ·
# back    ◀──   [10]      20        ·        ·          x = [2, 10]
# ```
#
# PyTorch returns both directions' summaries at every position, side by side: first the onward half,
# then the backward half.
#
# ### Exercise 1: the two final states (medium, 8 minutes)
#
# <details><summary>Hint</summary>
#
# `onward, back = outputs.chunk(2, dim=2)` splits the halves. `onward[range(n), lengths - 1]` takes
# each of the `n` essays' last real position, and `torch.cat([...], dim=1)` joins.
# </details>


# %% nbgrader={"grade_id": "final_states", "solution": true}
def final_states(outputs, lengths):
    """Turn (essays, positions, 2 * width) into (essays, 2 * width). lengths counts real tokens."""
    ### BEGIN SOLUTION
    onward, back = outputs.chunk(2, dim=2)
    return torch.cat([onward[range(len(lengths)), lengths - 1], back[:, 0]], dim=1)
    ### END SOLUTION


# %% nbgrader={"grade_id": "final_states_test", "points": 2}
check(
    final_states,
    torch.tensor([[[1.0, 10], [2, 20], [0, 0]], [[3, 30], [4, 40], [5, 50]]]),
    torch.tensor([2, 3]),
    expect=[[2, 10], [5, 30]],
    mistakes={
        "The last position of a short essay is padding. Use its length.": [[0, 10], [5, 30]],
        "The backward reader finishes at position 0.": [[2, 20], [5, 50]],
    },
)
### BEGIN HIDDEN TESTS
given = torch.arange(16.0).view(2, 2, 4)
np.testing.assert_array_equal(
    final_states(given, torch.tensor([2, 1])), [[4, 5, 2, 3], [8, 9, 10, 11]]
)
### END HIDDEN TESTS

# %% [markdown]
# Picking the right positions is not enough if the LSTM has *read* the padding. Below is an LSTM cut
# down to its memory: at each step it keeps a share of its summary, and takes the rest from the new
# token.
#
# **Predict before you run:** an essay of 20 tokens is padded to 30, and each step keeps 80%. How
# much of the final summary comes from the essay?


# %%
def shares(keep, steps):
    """Return how much of the final summary comes from each step."""
    weights = keep ** np.arange(steps)[::-1]
    return weights / weights.sum()


def show_memory(keep=0.8, padding=10):
    share = shares(keep, 20 + padding)
    figure, ax = plt.subplots(figsize=(7.5, 2.6))
    ax.bar(range(20), share[:20], label="the essay")
    ax.bar(range(20, 20 + padding), share[20:], color="0.7", label="padding")
    title = f"Keeping {keep:.0%} at each step, {share[:20].sum():.0%} of the summary is the essay"
    ax.set(title=title, xlabel="position", ylabel="share of the summary")
    ax.legend(loc="upper left")
    return figure


show_memory()
plt.show()

# %%
live(
    show_memory,
    keep=widgets.FloatSlider(0.5, min=0.3, max=1, step=0.01),
    padding=widgets.IntSlider(0, 0, 30),
)

# %% [markdown]
# Unless we **mask** the padding, and so keep the network from reading it, it washes the essay out,
# and makes its score depend on which other essays share its batch. Notice too that even with no
# padding, the last few tokens dominate unless the gate keeps nearly everything.
#
# ### Exercise 2: a masked BiLSTM (harder, 10 minutes)
#
# `pack_padded_sequence(states, lengths, batch_first=True, enforce_sorted=False)` tells an LSTM
# where each essay ends. Use it, so that an essay gets the same embedding in a batch as alone.
#
# <details><summary>Hint</summary>
#
# `_, (final, _) = lstm(packed)` gives the final states at once, as (direction, essay, width).
# </details>


# %% nbgrader={"grade_id": "masked_bilstm", "solution": true}
def masked_bilstm(lstm, states, lengths):
    """Return (essays, 2 * width) from padded states of shape (essays, positions, features)."""
    ### BEGIN SOLUTION
    packed = pack_padded_sequence(states, lengths, batch_first=True, enforce_sorted=False)
    _, (final, _) = lstm(packed)
    return torch.cat([final[0], final[1]], dim=1)
    ### END SOLUTION


# %% nbgrader={"grade_id": "masked_bilstm_test", "points": 3}
lstm = torch.nn.LSTM(1, 1, batch_first=True, bidirectional=True).requires_grad_(False)
for weight in lstm.parameters():
    weight.fill_(0.3)
batch = torch.tensor([[[1.0], [-2], [0], [0]], [[-1], [2], [3], [-3]]])
alone = torch.stack([lstm(essay)[1][0].flatten() for essay in [batch[0, :2], batch[1]]])
check(
    masked_bilstm,
    *(lstm, batch, torch.tensor([2, 4])),
    expect=alone,
    mistakes={
        "The LSTM read the padding. Give it the packed batch.": lstm(batch)[1][0][:, :, 0].T,
        "Put the onward state first.": alone.flip(1),
    },
)
### BEGIN HIDDEN TESTS
lstm, batch = torch.nn.LSTM(2, 3, batch_first=True, bidirectional=True), torch.randn(3, 5, 2)
found = masked_bilstm(lstm, batch, torch.tensor([1, 5, 3]))
torch.testing.assert_close(found[2], lstm(batch[2, :3])[1][0].flatten())
### END HIDDEN TESTS

# %% [markdown]
# ## 2. What does the first token miss?
#
# The paper argues that the first token's vector loses the far parts of a long essay, and that a
# BiLSTM recovers them. Saliency lets us look. A **head** turns the tokens' vectors into one
# embedding: `cls` takes the first, as in lesson 03, and `bilstm` reads them all. We train both on
# two essays from each of three classes, and average the saliency at each position over some test
# essays. As before, **we read 128 tokens for 15 epochs**, where the paper has 512 and 40.
#
# **Predict before you run:** sketch each head's curve from the first word read to the last.

# %%
SMALL = {"max_tokens": 32, "epochs": 3} if QUICK else {"max_tokens": 128, "epochs": 15}
warnings.simplefilter("ignore", CutShortWarning)
essays = lesson_data(CORPUS)
essays["label"] = percentile_classes(essays["score"], 3)
train, _, test = balanced_split(essays, 2, by="label", max_held_out=6 if QUICK else 30)

predicted, last_loss, profiles = {}, {}, []
for head in ["cls", "bilstm"]:
    scorer = fsaes.SiameseScorer(head=head, **SMALL).fit(train["text"], train["label"])
    predicted[head], last_loss[head] = (
        scorer.predict(test["text"]),
        scorer.history_["loss"].iloc[-1],
    )
    for text in test["text"][:10]:
        saliency = scorer.saliency(text)["saliency"]
        tenth = 1 + 10 * saliency.index // len(saliency)
        share = saliency.groupby(tenth).mean().rename_axis("tenth")
        profiles.append((share / share.sum()).reset_index().assign(head=head))
del scorer  # each holds 100 MB

profile = pd.concat(profiles)
ax = sns.lineplot(profile, x="tenth", y="saliency", hue="head", style="head", errorbar="sd")
ax.axhline(0.1, color="0.5", linestyle=":")
ax.set(xlabel="tenth of the words read", ylabel="share of saliency", xticks=range(1, 11))
ax.set(title="Where each head is sensitive (mean and spread of 10 essays)", ylim=(0, None))
plt.show()

# %% [markdown]
# The dotted line is an even spread. The first token responds to every part of what is read, because
# each transformer layer mixes every token with every other. That step is called **attention**. Both
# heads give the middle a little less than the two ends, and the BiLSTM does not even that out. Like
# the toy above, it remembers best what each direction read last.
#
# What the first token misses most is simpler: everything beyond the token limit. No head can
# recover that.
#
# ## 3. Borrowing other teachers' marks
#
# Much of what makes an essay weak is the same on any prompt. **Transfer learning** first trains on
# a **source**, where marks are plentiful, and then goes on training on our **target**. The paper's
# source is TOEFL11, which costs money. Ours is ELLIPSE's other prompts, in three classes.
#
# | part of the network | after training on the source | in the target's network |
# |---|---|---|
# | layers 0 to 3 | frozen, so unchanged | DistilBERT's own |
# | layers 4 and 5 | tuned to essay quality | **transplanted**, then trained further |
# | BiLSTM and classifier | tuned to the source's classes | new |
#
# A network's weights are a dictionary from names to tensors, so a transplant is a matter of names.
# `transformer.layer.4.ffn.lin1.weight` belongs to layer 4.
#
# ### Exercise 3: the transplant (medium, 7 minutes)
#
# <details><summary>Hint</summary>
#
# `name.startswith(prefixes)` takes a tuple. Mind the dot after the number.
# </details>


# %% nbgrader={"grade_id": "transplant", "solution": true}
def transplant(target, source, layers):
    """Return a new dictionary: the target's weights, but the source's in the numbered layers."""
    ### BEGIN SOLUTION
    prefixes = tuple(f"transformer.layer.{number}." for number in layers)
    return {name: source[name] if name.startswith(prefixes) else target[name] for name in target}
    ### END SOLUTION


# %% nbgrader={"grade_id": "transplant_test", "points": 2}
names = [*(f"transformer.layer.{number}.weight" for number in [0, 1, 2, 10]), "lstm.weight"]
check(
    transplant,
    *(dict.fromkeys(names, 0), dict.fromkeys(names, 1), [1, 2]),  # 1 marks the source's weights
    then=lambda weights: [weights.get(name, -1) for name in names],
    expect=[0, 1, 1, 0, 0],
    mistakes={
        "Layer 10 starts like layer 1. Match the dot after the number too.": [0, 1, 1, 1, 0],
        "Keep the target's other weights as well.": [-1, 1, 1, -1, -1],
        "The source and the target are swapped.": [1, 0, 0, 1, 1],
    },
)
### BEGIN HIDDEN TESTS
ours = {"transformer.layer.4.lin5": 1, "transformer.layer.5.lin4": 2, "transformer.layer.50.b": 3}
found = transplant(ours, {"transformer.layer.5.lin4": 9, "other": 8}, [5])
assert found == ours | {"transformer.layer.5.lin4": 9} and ours["transformer.layer.5.lin4"] == 2
### END HIDDEN TESTS

# %% [markdown]
# Now a small, real transfer. The source must hold no essay of the target, and none on its prompt,
# or we would be testing on what we trained on. `save_layers` writes only the two layers.

# %%
source = lesson_source(essays, 12 if QUICK else 48)
folder = TemporaryDirectory()
layers = Path(folder.name) / "layers.safetensors"

donor = fsaes.SiameseScorer(head="bilstm", batch_size=6, **SMALL | {"epochs": 2})
donor.fit(source["text"], source["score"]).save_layers(layers)
source_loss = donor.history_["loss"]
del donor

saved = sorted({name.split(".")[2] for name in load_file(layers)})
shared = set(source["prompt"]) & set(essays["prompt"])
print(f"Trained on {source['prompt'].nunique()} prompts, {len(shared)} shared with the target.")
print(f"Saved layers {' and '.join(saved)}: {layers.stat().st_size / 1e6:.0f} MB.")

# %% [markdown]
# **Predict before you run:** rank the first token, the BiLSTM, and the BiLSTM with these layers.

# %%
scorer = fsaes.SiameseScorer(head="bilstm", transfer=layers, **SMALL)
predicted["bilstm, transfer"] = scorer.fit(train["text"], train["label"]).predict(test["text"])
folder.cleanup()

_, axes = plt.subplots(1, 3, figsize=(10, 3.2))
for ax, (name, scores) in zip(axes, predicted.items(), strict=True):
    title = f"{name}: accuracy {metrics.accuracy(test['label'], scores):.2f}"
    plots.confusion(test["label"], scores, title, ax)
plt.show()

# %% [markdown]
# ## 4. With and without, over several draws
#
# That was one draw, and a tiny source. The recorded draws use a source of 300 essays, for three
# epochs. All four networks are trained with cross-entropy on the same six essays.

# %%
runs = recorded("siamese").query("classes == 3 and shots == 2")
NETWORKS = {"plain": "cls", "transfer": "cls, transfer", "bilstm": "bilstm"}
NETWORKS["bilstm, transfer"] = "bilstm, transfer"
networks = runs.query("scorer == 'cross_entropy' and variant in @NETWORKS")
baselines = runs.query("scorer in ['chance', 'length alone', 'FewShotScorer']")
shown = pd.concat([baselines, networks.assign(scorer=networks["variant"].map(NETWORKS))])

_, axes = plt.subplots(1, 2, figsize=(10, 5), sharey=True)
plots.draws(shown, "Three classes, from two essays of each", "accuracy", ax=axes[0])
plots.draws(shown, "The same runs, counting far misses more", "qwk", ax=axes[1]).set_ylabel("")
plt.show()

of = dict(list(shown.groupby("scorer")))
pairs = [("bilstm", "cls"), ("cls, transfer", "cls"), ("bilstm, transfer", "bilstm")]
gains = pd.DataFrame({f"{a} against {b}": paired_gain(of[a], of[b], "qwk") for a, b in pairs}).T
gains.rename_axis("in QWK").round(3)

# %% [markdown]
# **Transfer helps.** Both heads do better on average with the transplanted layers, and with the
# BiLSTM the gain is well beyond two standard errors, and with the first token it is less certain.
# Transfer is the one method of lessons 03 to 05 that brings in new information: hundreds of marks.
# Its setting here is kind, though. Source and target share a rubric and a population, which TOEFL11
# and the paper's target did not. From ELLIPSE to that target, ASAP, the gain is smaller, but it
# remains: see `docs/results.md`.
#
# The BiLSTM's own lead is **within the noise**. It adds nine million untrained weights, and six
# essays cannot teach them much. With so few draws we cannot rule out a modest gain, either.
#
# ## Take-aways
#
# - Mask the padding, or an essay's score will depend on its neighbours in the batch.
# - A bigger head reads the same token vectors. It adds weights, and no knowledge.
# - Transfer adds what pairs, copies and heads cannot: more marked essays.
# - Keep the target's prompt out of the source, and count the source's marks when you compare.
#
# ## Check your understanding
#
# <details><summary>1. Why leave the source's classifier behind?</summary>
#
# It encodes another teacher's cut-offs, and perhaps another number of classes. The layers carry
# what to look at. The new classifier learns where *this* teacher draws the lines.
# </details>
#
# <details><summary>2. Would these layers help to score answers in physics?</summary>
#
# Probably not. They were trained on marks for command of English, and a physics answer is marked
# for what it says. They could even penalise a correct answer in poor English.
# </details>
#
# <details><summary>3. Is a transferred network still a two-shot method?</summary>
#
# For the teacher, yes: they mark two essays a class. But it has seen hundreds of other marks, so a
# report must say so when it sets the network beside one that has not.
# </details>
#
# ## Challenge
#
# How large must a source be? Train on 30, 100 and 300 essays and plot the gain over five draws. As
# a control, shuffle the source's marks: does merely *reading* learners' essays help?
#
# ## Further reading
#
# - Kadaba and John, sections 4.2, 5.4.3 and 5.4.4.
# - `fsaes/models/siamese/network.py`, which masks padding by reversing each essay, and
#   `transfer.py`.
#
# Back: [04 Saliency augmentation](04_saliency_augmentation.ipynb) ·
# Next: [06 S-BERT and nearest references](06_sbert_nearest_references.ipynb)

# %% tags=["regression"]
curve = profile.pivot_table("saliency", "tenth", "head")
results = {
    **{f"{head}: last loss": loss for head, loss in last_loss.items()},
    **{f"{head}: saliency of tenth {t}": curve.loc[t, head] for head in curve for t in [1, 10]},
    "source: last loss": source_loss.iloc[-1],
    "transfer: first loss": scorer.history_["loss"].iloc[0],
    "transfer: last loss": scorer.history_["loss"].iloc[-1],
}
claims = {
    "padding washes the essay out": shares(0.8, 30)[:20].sum() < 0.2,
    "no head is blind": curve.min(axis=None) > 0.02,
    "both favour the two ends": (curve.loc[[1, 10]].min() > curve.loc[3:8].max()).all(),
    "transfer helps both heads": (gains["gain"].iloc[1:] > 0).all(),
    "clearly so with the BiLSTM": gains["gain"].iloc[2] > 2.5 * gains["standard error"].iloc[2],
    "the BiLSTM's lead is noise": 0 < gains["gain"].iloc[0] < 2 * gains["standard error"].iloc[0],
    "only layers 4 and 5, and no shared prompt": saved == ["4", "5"] and not shared,
}
