# %% [markdown]
# # 05 · What carries over from other prompts?
#
# Our network judges an essay by the vector of its first token, and it has never seen a marked essay
# except our six. Kadaba and John tackle both limits. They let a recurrent network read *every*
# token's vector, and they first train on essays that other teachers marked, on other prompts.
#
# **You will be able to** write an LSTM, train a BiLSTM head that never reads padding, transplant
# trained layers, measure what each adds, and say why more marks can make a classifier worse.
#
# **Builds on:** the modules of [lab 03b](03b_train_a_siamese_network.ipynb), and saliency from
# [lesson 04](04_saliency_augmentation.ipynb). **Time:** 85 minutes to work through, under 3 to run.
# **Look up:** the [glossary](glossary.md) and the [formulas](formulas.md).
#
# *On Binder, shut the last lesson's kernel down first (Kernel ▸ Shut Down All Kernels), or you will
# run out of memory. Binder keeps nothing, so save your work with File ▸ Download.*

# %% tags=["parameters"]
CORPUS = "ellipse"  # or "practice", "asap-aes" if you have its file, or a marked file of your own
QUICK = False  # True trains too little to learn, to check that everything runs

# %%
import warnings
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import ipywidgets as widgets
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import seaborn as sns
import torch
from safetensors.torch import load_file
from torch import nn
from torch.nn.utils.rnn import pack_padded_sequence, pad_sequence
from transformers import AutoModel

import fsaes
from fsaes import metrics, plots
from fsaes.course import (
    agrees,
    check,
    lesson_data,
    lesson_source,
    live,
    matches,
    recorded,
    tiny,
    yours,
)
from fsaes.course.diagrams import lstm_step
from fsaes.data import balanced_split, percentile_classes
from fsaes.evaluation.protocols import paired_gain
from fsaes.models import CutShortWarning
from fsaes.models.hub import DISTILBERT, pretrained
from fsaes.models.siamese.backbone import get_backbone

plots.use_style()

# %% [markdown]
# ## 1. A reader with a memory
#
# An **LSTM** (long short-term memory) reads one token at a time, and carries two vectors along: a
# private **memory** $c$, and a **summary** $h$, which is its output. Both start at 0. At each step,
# one linear layer looks at the new token $e_t$ and the last summary, and gives four vectors, each
# as wide as the memory:
#
# $$[\,a_i\ ;\ a_f\ ;\ a_g\ ;\ a_o\,] = W\,[\,e_t\ ;\ h_{t-1}\,] + b$$
#
# Three of them become **gates**. The sigmoid, $\sigma(a) = 1 / (1 + e^{-a})$, squeezes each number
# between 0 (shut) and 1 (open). The fourth is the news, which tanh keeps between -1 and 1.
#
# | | formula | it decides |
# |---|---|---|
# | input gate | $i = \sigma(a_i)$ | how much of the news to write down |
# | forget gate | $f = \sigma(a_f)$ | how much of the old memory to *keep* |
# | candidate | $g = \tanh(a_g)$ | what the news is |
# | output gate | $o = \sigma(a_o)$ | how much of the memory to show |
#
# $$c_t = f \odot c_{t-1} + i \odot g \qquad\qquad h_t = o \odot \tanh(c_t)$$
#
# The sign $\odot$ multiplies number by number, so each slot of the memory has gates of its own.

# %%
lstm_step()
plt.show()

# %% [markdown]
# By hand, with one slot, and every gate at 1/2. The first token brings the news $g = 1$, so
# $c = 0.5$ and $h = 0.5 \tanh 0.5 = 0.231$. The second brings $g = 0$, so the memory halves to
# 0.25, and $h = 0.122$.
#
# ### Exercise 1: an LSTM (harder, 15 minutes)
#
# `gates` is the linear layer. It takes the token and then the summary, joined into one vector, and
# gives $a_i$, $a_f$, $a_g$ and $a_o$ in that order. Its `out_features` is four times the width, and
# a tensor's `.chunk(4)` cuts it into quarters. `torch.zeros(n)` makes a vector of zeros,
# `torch.cat([a, b])` joins two vectors, and tensors have `.sigmoid()` and `.tanh()`.
#
# <details><summary>Hint 1: the idea</summary>
#
# Start both vectors at zero. They are a quarter as wide as the layer's output. Then loop over the
# tokens with the formulas, and collect every $h$.
# </details>
# <details><summary>Hint 2: some code</summary>
#
# `torch.zeros(gates.out_features // 4)` starts them. `gates(torch.cat([e, h])).chunk(4)` gives the
# four parts. `torch.stack` turns a list into a table.
# </details>


# %% nbgrader={"grade_id": "run_lstm", "solution": true}
def run_lstm(tokens, gates):
    """Turn (tokens, features) into the summary after each token: (tokens, width)."""
    ### BEGIN SOLUTION
    width = gates.out_features // 4
    h, c = torch.zeros(width), torch.zeros(width)
    summaries = []
    for e in tokens:
        i, f, g, o = gates(torch.cat([e, h])).chunk(4)
        c = f.sigmoid() * c + i.sigmoid() * g.tanh()
        h = o.sigmoid() * c.tanh()
        summaries.append(h)
    return torch.stack(summaries)
    ### END SOLUTION


# %% nbgrader={"grade_id": "run_lstm_test", "points": 3}
halves = tiny.zeroed(nn.Linear(2, 4))
halves.weight.data[2, 0] = 10  # only the candidate looks at the token
check(
    run_lstm,
    *(torch.tensor([[1.0], [0.0]]), halves),
    expect=[[0.231], [0.122]],
    mistakes={
        "That is the memory c. Return the summary h.": [[0.5], [0.25]],
        "The output gate multiplies tanh(c), not c.": [[0.25], [0.125]],
        "Return the summary after every token, not only the last.": [0.122],
        "The memory is lost. Carry c on from step to step.": [[0.231], [0]],
        "Join the token first, and take the parts in the order i, f, g, o.": [[0], [0]],
    },
    also={
        "The parts come in the order i, f, g, o, and each step sees the last summary.": (
            *(tiny.tensor(4, 3), tiny.fixed(nn.Linear(3 + 5, 4 * 5))),
        ),
    },
)
### BEGIN HIDDEN TESTS
real, gates = tiny.fixed(nn.LSTM(2, 3)), nn.Linear(5, 12)
gates.weight.data = torch.cat([real.weight_ih_l0, real.weight_hh_l0], dim=1)
gates.bias.data = real.bias_ih_l0 + real.bias_hh_l0
found = run_lstm(tiny.tensor(5, 2), gates)
wanted = real(tiny.tensor(5, 2))[0]
### PART 1: the first step
assert matches(found[0], wanted[0])
assert agrees(run_lstm, lambda f, rng: f(tiny.drawn(rng, 3, 2), gates)[0])
### PART 1: carrying the memory and the summary along
assert matches(found, wanted) and found.requires_grad
assert agrees(run_lstm, lambda f, rng: f(tiny.drawn(rng, 4, 2), gates))
### END HIDDEN TESTS

# %% [markdown]
# ## 2. Reading in both directions
#
# A **BiLSTM** is two LSTMs, reading in opposite directions. The essay's embedding joins the summary
# that each has when it finishes:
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
# ### Exercise 2: the two final summaries (medium, 8 minutes)
#
# <details><summary>Hint 1: the idea</summary>
#
# The onward reader finishes at an essay's last real token, and the backward one at its first.
# </details>
# <details><summary>Hint 2: some code</summary>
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
    also={
        "Each half can be any width, and each essay any length.": (
            *(tiny.tensor(3, 4, 6), torch.tensor([1, 4, 2])),
        ),
    },
)
### BEGIN HIDDEN TESTS
given = torch.arange(16.0).view(2, 2, 4)
assert matches(final_states(given, torch.tensor([2, 1])), [[4, 5, 2, 3], [8, 9, 10, 11]])
assert agrees(
    final_states, lambda f, rng: f(tiny.drawn(rng, 3, 5, 4), torch.tensor(rng.integers(1, 6, 3)))
)
### END HIDDEN TESTS

# %% [markdown]
# Picking the right positions is not enough if the LSTM has *read* the padding. Below is an LSTM cut
# down to its forget gate: at each step it keeps a fixed share of its memory, and takes the rest
# from the new token.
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
    ax.bar(range(20), share[:20], color="C0", label="the essay")
    if padding:
        ax.bar(range(20, 20 + padding), share[20:], color="0.7", hatch="//", label="padding")
    title = f"Keeping {keep:.0%} at each step, {share[:20].sum():.0%} of the summary is the essay"
    ax.set(title=title, xlabel="position", ylabel="share of the summary")
    ax.legend(loc="center left", bbox_to_anchor=(1, 0.5))
    return figure


show_memory()
plt.show()

# %%
live(
    show_memory,
    keep=widgets.FloatSlider(0.9, min=0.3, max=1, step=0.01),
    padding=widgets.IntSlider(5, 0, 30),
)

# %% [markdown]
# Padding that the LSTM reads washes the essay out, so an essay's score would depend on its batch.
# We must **mask** it, as in lab 02b. Notice too that even with no padding, the last few tokens
# dominate unless the gate keeps nearly everything.
#
# ### Exercise 3: a masked BiLSTM (harder, 10 minutes)
#
# `pack_padded_sequence(states, lengths, batch_first=True, enforce_sorted=False)` tells an LSTM
# where each essay ends. Use it, so that an essay gets the same embedding in a batch as alone.
# `lstm(packed)` returns `outputs, (h, c)`. You need only `h`: the final summaries, as (direction,
# essay, width), with the onward one first.
#
# <details><summary>Hint 1: the idea</summary>
#
# Pack the batch, and give that to the LSTM. Besides its outputs it returns each direction's final
# summary, so you need not look them up.
# </details>
# <details><summary>Hint 2: some code</summary>
#
# After `_, (h, _) = lstm(packed)`, join `h[0]` and `h[1]` with `torch.cat`.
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
lstm = nn.LSTM(1, 1, batch_first=True, bidirectional=True).requires_grad_(False)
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
    also={
        "Each essay's row joins its own two final states, whatever the width.": (
            tiny.fixed(nn.LSTM(3, 2, batch_first=True, bidirectional=True)),
            *(tiny.tensor(4, 3, 3), torch.tensor([2, 3, 1, 3])),
        ),
    },
)
### BEGIN HIDDEN TESTS
lstm = tiny.fixed(nn.LSTM(2, 3, batch_first=True, bidirectional=True))
batch = tiny.tensor(3, 5, 2)
found = masked_bilstm(lstm, batch, torch.tensor([1, 5, 3]))
assert matches(found[2], lstm(batch[2, :3])[1][0].flatten()) and found.requires_grad
assert agrees(
    masked_bilstm,
    lambda f, rng: f(lstm, tiny.drawn(rng, 3, 5, 2), torch.tensor(rng.integers(1, 6, 3))),
)
### END HIDDEN TESTS

# %% [markdown]
# ## 3. Your head on the real network
#
# In this lesson a **head** is not an attention head. It is the part of a network that turns the
# tokens' states into one embedding. Lesson 03's head, `cls`, simply takes the first token. Now wrap
# your BiLSTM up as a module, so that its weights can be trained along with the rest.
#
# ### Exercise 4: a BiLSTM head (easy, 7 minutes)
#
# Keep `nn.LSTM(features, width, batch_first=True, bidirectional=True)` as `self.lstm`. The essays
# arrive as a list, and differ in length. `pad_sequence(essays, batch_first=True)` pads them into
# one batch. You may call your `masked_bilstm`.
#
# <details><summary>Hint 1: the idea</summary>
#
# Note each essay's length. Pad them into one batch, and then do as in exercise 3.
# </details>
# <details><summary>Hint 2: some code</summary>
#
# `lengths = torch.tensor([len(states) for states in essays])`, before you pad.
# </details>


# %% nbgrader={"grade_id": "BiLSTMHead", "solution": true}
class BiLSTMHead(nn.Module):
    def __init__(self, features, width):
        super().__init__()
        ### BEGIN SOLUTION
        self.lstm = nn.LSTM(features, width, batch_first=True, bidirectional=True)
        ### END SOLUTION

    def forward(self, essays):
        """Turn a list of (tokens, features) into (essays, 2 * width)."""
        ### BEGIN SOLUTION
        lengths = torch.tensor([len(states) for states in essays])
        padded = pad_sequence(essays, batch_first=True)  # (essays, positions, features)
        packed = pack_padded_sequence(padded, lengths, batch_first=True, enforce_sorted=False)
        _, (final, _) = self.lstm(packed)
        return torch.cat([final[0], final[1]], dim=1)
        ### END SOLUTION


# %% nbgrader={"grade_id": "BiLSTMHead_test", "points": 3}
def embeds(head_class, *lengths):
    essays = [tiny.tensor(length, 3) for length in lengths]
    embeddings = tiny.fixed(head_class(3, 2))(essays)
    return embeddings, torch.autograd.grad(embeddings.sum(), essays[0])[0]


check(
    BiLSTMHead,
    *(5, 3),
    then=lambda head: head([torch.ones(4, 5), torch.ones(7, 5)]).shape,
    expect=[2, 6],  # the shape of the embeddings of two essays
    mistakes={"Read in both directions, and join the two final states.": [2, 3]},
    also={
        "Name the part self.lstm, and give it batch_first=True.": lambda h: (
            h(2, 2).lstm.batch_first
        ),
        "Join the onward reader's last state and the backward one's.": lambda h: embeds(h, 4)[0],
        "An essay's embedding must not depend on its batch.": lambda h: embeds(h, 2, 6, 1)[0],
        "The gradient must flow back to the tokens.": lambda h: embeds(h, 3, 5)[1],
    },
)
### BEGIN HIDDEN TESTS
head, given = tiny.fixed(BiLSTMHead(2, 4)), [tiny.tensor(n, 2) for n in [3, 1, 7]]
wanted = [head.lstm(essay)[1][0].flatten() for essay in given]
### PART 1: one essay
assert head.lstm.bidirectional and matches(head(given[:1]), wanted[:1])
assert agrees(BiLSTMHead, lambda f, rng: tiny.fixed(f(2, 3))([tiny.drawn(rng, 4, 2)]))
### PART 1: essays of different lengths
assert matches(head(given), wanted) and head(given).requires_grad
assert agrees(
    BiLSTMHead, lambda f, rng: tiny.fixed(f(2, 3))([tiny.drawn(rng, n, 2) for n in [2, 5, 3]])
)
### END HIDDEN TESTS

# %% [markdown]
# The paper argues that the first token's vector loses the far parts of a long essay, and that a
# BiLSTM recovers them. Saliency lets us look. We train both heads on two essays from each of three
# classes, and average the saliency at each position over some test essays. As before, **we read 128
# tokens for 15 epochs**, where the paper has 512 and 40. Your LSTM is 128 wide, and the paper's
# 768.
#
# **Predict before you run:** sketch each head's curve from the first word read to the last.

# %%
SMALL = {"max_tokens": 32, "epochs": 3} if QUICK else {"max_tokens": 128, "epochs": 15}
SMALL["device"] = "cpu"  # so that your code need not move its tensors to a GPU
warnings.simplefilter("ignore", CutShortWarning)
essays = lesson_data(CORPUS)
essays["label"] = percentile_classes(essays["score"], 3)
train, _, test = balanced_split(essays, 2, by="label", max_held_out=6 if QUICK else 30)
my_head = partial(yours(BiLSTMHead), width=128)

predicted, last_loss, profiles = {}, {}, []
for name, head in {"cls": "cls", "bilstm": my_head}.items():
    scorer = fsaes.SiameseScorer(head=head, **SMALL).fit(train["text"], train["label"])
    predicted[name] = scorer.predict(test["text"])
    last_loss[name] = scorer.history_["loss"].iloc[-1]
    for text in test["text"][:10]:
        saliency = scorer.saliency(text)["saliency"]
        tenth = 1 + 10 * saliency.index // len(saliency)
        share = saliency.groupby(tenth).mean().rename_axis("tenth")
        profiles.append((share / share.sum()).reset_index().assign(head=name))

# %%
profile = pd.concat(profiles)
ax = sns.lineplot(profile, x="tenth", y="saliency", hue="head", style="head", errorbar="sd")
ax.axhline(0.1, color="0.5", linestyle=":")
ax.set(xlabel="tenth of the words read", ylabel="share of saliency", xticks=range(1, 11))
ax.set(title="Where each head is sensitive (mean and spread of 10 essays)", ylim=(0, None))
plt.show()

# %% [markdown]
# The dotted line is an even spread. The first token responds to every part of what is read, because
# attention mixes every token with every other. Both heads give the middle a little less than the
# two ends, and the BiLSTM does not even that out. Like the toy above, it remembers best what each
# direction read last.
#
# What the first token misses most is simpler: everything beyond the token limit. No head can
# recover that.
#
# Let us open the trained head. Your `run_lstm` borrows the weights of its onward reader, and reads
# a real essay's states.
#
# **Predict before you run:** how much of the memory will the trained forget gate keep at each step?

# %%
backbone, lstm = get_backbone(DISTILBERT, "cpu"), scorer.network_.head.lstm.requires_grad_(False)
ids = backbone.tokenizer(test["text"].iloc[0], truncation=True, max_length=SMALL["max_tokens"])
states = scorer.network_.token_states(backbone.read(tuple(ids["input_ids"]))).detach()

gates = nn.Linear(768 + 128, 4 * 128).requires_grad_(False)
gates.weight.copy_(torch.cat([lstm.weight_ih_l0, lstm.weight_hh_l0], dim=1))
gates.bias.copy_(lstm.bias_ih_l0 + lstm.bias_hh_l0)
summaries = yours(run_lstm)(states, gates)
print(
    f"Largest difference from PyTorch's: {(summaries - lstm(states)[0][:, :128]).abs().max():.0e}"
)

kept = gates(torch.cat([states[1:], summaries[:-1]], dim=1)).chunk(4, dim=1)[1].sigmoid().mean()
print(f"The forget gate keeps {kept:.0%} on average, which leaves {kept**10:.2%} after ten tokens.")

# %% [markdown]
# About half, which is where an untrained gate starts. So **this reader remembers only its last few
# tokens**. It can still score an essay, because attention has already mixed the whole text into
# each of them. It also shows why the mask matters. Here is the same essay with a little padding.

# %%
my_final_states, my_masked_bilstm = yours(final_states), yours(masked_bilstm)
length, padded = torch.tensor([len(states)]), torch.cat([states, torch.zeros(20, 768)])[None]
alone, outputs = my_final_states(lstm(states[None])[0], length), lstm(padded)[0]
ways = {
    "packed": my_masked_bilstm(lstm, padded, length),
    "not packed, but read off at the essay's end": my_final_states(outputs, length),
    "not packed, and read off at the padding's end": my_final_states(outputs, length + 20),
}
errors = pd.Series({way: float((x - alone).norm() / alone.norm()) for way, x in ways.items()})
errors.map("{:.0%}".format).to_frame("error in the embedding")

# %% [markdown]
# Reading off at the right position nearly saves us, but only because this backward reader has long
# forgotten the padding when it reaches the first token. A reader with a longer memory would still
# carry it. Packing is exact.
#
# ## 4. Borrowing other teachers' marks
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
# ### Exercise 5: the transplant (medium, 7 minutes)
#
# Return exactly the target's names. The source may have more, or lack those of other layers.
#
# <details><summary>Hint 1: the idea</summary>
#
# Go through the target's names. Take a name's weight from the source if the name belongs to one of
# the layers.
# </details>
# <details><summary>Hint 2: some code</summary>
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
    also={
        "Take only the layers asked for, and only names that the target has.": lambda f: sorted(
            f(
                {"transformer.layer.3.lin7": 1, "transformer.layer.7.lin3": 2, "pooler.7.bias": 3},
                {"transformer.layer.7.lin3": 8, "transformer.layer.7.extra": 9, "pooler.7.bias": 6},
                [7],
            ).values()
        ),
    },
)
### BEGIN HIDDEN TESTS
ours = {"transformer.layer.4.lin5": 1, "transformer.layer.5.lin4": 2, "transformer.layer.50.b": 3}
found = transplant(ours, {"transformer.layer.5.lin4": 9, "other": 8}, [5])
assert found == ours | {"transformer.layer.5.lin4": 9} and ours["transformer.layer.5.lin4"] == 2
assert agrees(
    transplant,
    lambda f, rng: sorted(
        f(
            *({f"transformer.layer.{n}.w": rng.random() for n in range(12)} for _ in range(2)),
            rng.permutation(12)[:3].tolist(),
        ).values()
    ),
)
### END HIDDEN TESTS

# %% [markdown]
# Now a small, real transfer. The source must hold no essay of the target, and none on its prompt,
# or we would be testing on what we trained on. `save_layers` writes only the two layers.

# %%
scorer = None  # frees its 100 MB
source = lesson_source(essays, 12 if QUICK else 48)
folder = TemporaryDirectory(ignore_cleanup_errors=True)  # deleted when the kernel stops
layers = Path(folder.name) / "layers.safetensors"

donor = fsaes.SiameseScorer(head=my_head, batch_size=6, **SMALL | {"epochs": 2})
donor.fit(source["text"], source["score"]).save_layers(layers)
source_loss = donor.history_["loss"]
del donor

saved = sorted({name.split(".")[2] for name in load_file(layers)})
shared = set(source["prompt"]) & set(essays["prompt"])
print(f"Trained on {source['prompt'].nunique()} prompts, {len(shared)} shared with the target.")
print(f"Saved layers {' and '.join(saved)}: {layers.stat().st_size / 1e6:.0f} MB.")

# %% [markdown]
# Your `transplant` puts them into a fresh DistilBERT. `load_state_dict` complains if a name or a
# shape does not fit.

# %%
model = pretrained(AutoModel.from_pretrained, DISTILBERT)
watched = [f"transformer.layer.{number}.ffn.lin1.weight" for number in range(6)]
before = [model.state_dict()[name][:100].clone() for name in watched]
model.load_state_dict(yours(transplant)(model.state_dict(), load_file(layers), [4, 5]))

after = [model.state_dict()[name][:100] for name in watched]
moved = pd.Series([float((a - b).norm() / b.norm()) for a, b in zip(after, before, strict=True)])
moved.map("{:.1%}".format).to_frame("change in a sample of its weights").rename_axis("layer").T

# %% [markdown]
# Only the last two layers differ, and those only slightly. A new scorer now starts from that model.
#
# **Predict before you run:** rank the first token, the BiLSTM, and the BiLSTM with these layers.

# %%
scorer = fsaes.SiameseScorer(head=my_head, transfer=model.state_dict(), **SMALL)
predicted["bilstm, transfer"] = scorer.fit(train["text"], train["label"]).predict(test["text"])

_, axes = plt.subplots(1, 3, figsize=(10, 3.2))
for ax, (name, scores) in zip(axes, predicted.items(), strict=True):
    title = f"{name}: accuracy {metrics.accuracy(test['label'], scores):.2f}"
    plots.confusion(test["label"], scores, title, ax)
plt.show()

# %% [markdown]
# ## 5. With and without, over several draws
#
# That was one draw, and a tiny source. The recorded draws use `SiameseScorer`'s own head, which is
# 768 wide, and a source of 300 essays, for three epochs. All four networks are trained with
# cross-entropy on the same six essays.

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
# remains: see [`docs/results.md`](../docs/results.md).
#
# The BiLSTM's own lead is **within the noise**. It adds nine million untrained weights, and six
# essays cannot teach them much. With so few draws we cannot rule out a modest gain, either.
#
# ## 6. When more marks make it worse
#
# Our six essays were *chosen*: two weak, two middling and two strong. A teacher's marks come as
# they fall, mostly in the middle, on a scale with many steps. These recorded runs go from our
# setting to that of lesson 07's learning curve, one change at a time, and each keeps the changes
# above it. All are tested on the rest of the class.
#
# **Predict before you run:** which step will hurt most?

# %%
steps = recorded("imbalance")
_, (left, right) = plt.subplots(1, 2, figsize=(10.5, 4), sharey=True)
plots.draws(steps, "Agreement", by="step", ax=left)
plots.draws(steps, "Essays that get its favourite score", "commonest", by="step", ax=right)
right.set(xlabel="share of the test essays", ylabel="")
plt.show()

# %% [markdown]
# Forty essays in three classes do no harm. The trouble starts with a class for every mark, because
# most marks then have only a few essays, and one or two have most. Naming the commonest mark for
# everybody is the quickest way to lower the loss. The contrastive loss finishes the job: it pulls
# the embeddings so close together that the classifier has little else to go by. A scorer that gives
# **every essay the same score** has a QWK of exactly 0, as lesson 02's timid one did.
#
# The paper never meets this, because its classes are always even. The cure is to make them count as
# if they were. With $n$ essays in $C$ classes, give an essay from a class of size $n_c$ the **class
# weight** $n / (C\, n_c)$ in the cross-entropy. Even classes get the weight 1, so none of our
# earlier results changes. `SiameseScorer` does this unless you pass `class_weight=None`.
#
# ### Written question (5 minutes)
#
# A network does well from six chosen essays. From forty essays taken off the top of the pile, it
# gives everyone the same score. Explain how that can happen, and suggest a cure.
#
# Double-click the next cell, and answer in a few sentences.

# %% [markdown] nbgrader={"grade_id": "more_marks_worse", "solution": true, "points": 2}
# One point for the cause: the forty are mostly middling, so naming the commonest mark lowers an
# unweighted loss fastest, the more so when a pair loss draws the embeddings together. One point for
# a cure: weight the classes equally, balance the sample, or treat the marks as numbers.

# %% [markdown]
# ## Take-aways
#
# - An LSTM's forget gate sets how far back it remembers. Six essays hardly move it.
# - Mask the padding, or an essay's score will depend on its neighbours in the batch.
# - A bigger head reads the same token vectors. It adds weights, and no knowledge.
# - Transfer adds what pairs, copies and heads cannot: more marked essays.
# - Keep the target's prompt out of the source, and count the source's marks when you compare.
# - A loss that was made for even classes needs weights on uneven ones.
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
# - Kadaba, S. and John, A. (n.d.). *Making the Most of Your Data: Few Shot Learning for Automated
#   Essay Scoring*. Stanford CS224N project report. Sections 4.2, 5.4.3 and 5.4.4.
# - Hochreiter, S. and Schmidhuber, J. (1997). *Long Short-Term Memory*. Neural Computation, 9(8),
#   1735–1780. <https://doi.org/10.1162/neco.1997.9.8.1735>
# - Taghipour, K. and Ng, H. T. (2016). *A Neural Approach to Automated Essay Scoring*. Proceedings
#   of EMNLP 2016, 1882–1891. <https://aclanthology.org/D16-1193>
# - [`fsaes/models/siamese/network.py`](../fsaes/models/siamese/network.py), which masks padding by
#   reversing each essay, and [`transfer.py`](../fsaes/models/siamese/transfer.py).
#
# Back: [04 Saliency augmentation](04_saliency_augmentation.ipynb) ·
# Next: [06 S-BERT and nearest references](06_sbert_nearest_references.ipynb)

# %% tags=["regression"]
from fsaes.models.siamese.network import BiLSTM, Network
from fsaes.models.siamese.transfer import load_layers, trained_layers

torch.manual_seed(0)
ours, theirs = my_head(128), BiLSTM(128)
back = {f"{name}_reverse": weight for name, weight in theirs.back.state_dict().items()}
ours.lstm.load_state_dict(theirs.onward.state_dict() | back)
two = [states[:9, :128].clone().requires_grad_(), states[:, :128]]
both, transfer_loss = [ours(two), theirs(two)], scorer.history_["loss"]
del scorer
heir = Network(backbone, "cls", 3)
load_layers(heir, layers, DISTILBERT)
theirs_moved = [
    trained_layers(heir)[name][:100] - was
    for name, was in zip(watched[4:], before[4:], strict=True)
]
same = {
    "the LSTM": (summaries, lstm(states)[0][:, :128]),
    "the head": both,
    "its gradient": [torch.autograd.grad(x.square().sum(), two[0])[0] for x in both],
    "the transplant": (torch.stack(after[4:]) - torch.stack(before[4:]), torch.stack(theirs_moved)),
}
by_step = steps.groupby("step", sort=False)[["qwk", "commonest"]].mean()
curve = profile.pivot_table("saliency", "tenth", "head")
results = {
    **{f"{head}: last loss": loss for head, loss in last_loss.items()},
    **{f"{head}: saliency of tenth {t}": curve.loc[t, head] for head in curve for t in [1, 10]},
    "source: last loss": source_loss.iloc[-1],
    "transfer: first loss": transfer_loss.iloc[0],
    "transfer: last loss": transfer_loss.iloc[-1],
}
claims = {
    "padding washes the essay out": shares(0.8, 30)[:20].sum() < 0.2,
    "the gate keeps about half": 0.45 < kept < 0.55,
    "packing is exact, and the right position nearly": errors.iloc[:2].max()
    < 0.01
    < 0.3
    < errors.iloc[2],
    "only two layers move, and slightly": moved[:4].max() == 0 < moved[4:].min() < 0.05,
    "forty even-ish essays do no harm": by_step["qwk"].iloc[1] > by_step["qwk"].iloc[0],
    "every mark hurts, and the pair loss more": (by_step["qwk"].diff().iloc[2:4] < -0.05).all(),
    "nearly all then get one score": by_step["commonest"].iloc[3] > 0.9,
    "class weights cure it": by_step["qwk"].iloc[4] > by_step["qwk"].iloc[3] + 0.3,
    "no head is blind": curve.min(axis=None) > 0.02,
    "both favour the two ends": (curve.loc[[1, 10]].min() > curve.loc[3:8].max()).all(),
    "transfer helps both heads": (gains["gain"].iloc[1:] > 0).all(),
    "clearly so with the BiLSTM": gains["gain"].iloc[2] > 2.5 * gains["standard error"].iloc[2],
    "the BiLSTM's lead is noise": 0 < gains["gain"].iloc[0] < 2 * gains["standard error"].iloc[0],
    "only layers 4 and 5, and no shared prompt": saved == ["4", "5"] and not shared,
}
