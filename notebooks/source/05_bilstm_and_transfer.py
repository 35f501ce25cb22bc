# %% [markdown]
# # 05 · BiLSTM and transfer
#
# **What carries over from other prompts?**
#
# Our network judges an essay by the vector of its first token, and it has never seen a marked essay
# except our six. Kadaba and John tackle both limits. They let a **recurrent neural network** (RNN),
# which reads one token after another, read *every* token's vector, and they first train on essays
# that other teachers marked, on other prompts.
#
# **You will be able to** write an LSTM, train a BiLSTM head that never reads padding, show what it
# can do that mean pooling cannot, transfer trained layers, and measure what each adds.
#
# **Builds on:** the modules of [lab 03b](03b_train_a_siamese_network.ipynb), and the prototypes of
# [lesson 03](03_siamese_losses.ipynb). **Time:** 75 minutes to work through, under 3 to run.
# **Look up:** the [glossary](glossary.md) and the [formulas](formulas.md).
#
# *On Binder, shut the last lesson's kernel down first (Kernel ▸ Shut Down All Kernels), or you will
# run out of memory. Binder keeps nothing, so save your work with File ▸ Download.*

# %% tags=["parameters"]
CORPUS = "ellipse"  # or "practice", "asap-aes" if you have its file, or a marked file of your own
QUICK = False  # True trains too little to learn, to check that everything runs
# With QUICK or another CORPUS, expect other results: the text describes the full, default run.

# %%
import warnings
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import ipywidgets as widgets
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import torch
from safetensors.torch import load_file
from torch import nn
from torch.nn.functional import cross_entropy, layer_norm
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
    whose,
    yours,
)
from fsaes.course.diagrams import lstm_step
from fsaes.data import balanced_split, percentile_classes
from fsaes.evaluation.protocols import gain_interval
from fsaes.evaluation.prototypes import prototype_draws
from fsaes.evaluation.stress import sentences
from fsaes.models import CutShortWarning
from fsaes.models.features import words
from fsaes.models.hub import DISTILBERT, pretrained
from fsaes.models.siamese.backbone import get_backbone

plots.use_style()

# %% [markdown]
# ## 1. The LSTM
#
# An **LSTM** (long short-term memory) reads one token at a time, and carries two vectors along: the
# **cell state** $c$, which is its private memory, and the **hidden state** $h$, which is its
# output. Both start at 0. At each step, one linear layer looks at the new token $e_t$ and the last
# hidden state, and gives four vectors, each as wide as the cell state:
#
# $$[\,a_i\ ;\ a_f\ ;\ a_g\ ;\ a_o\,] = W\,[\,e_t\ ;\ h_{t-1}\,] + b$$
#
# Three of them become **gates**. The sigmoid, $\sigma(a) = 1 / (1 + e^{-a})$, squeezes each number
# between 0 (shut) and 1 (open). The fourth is the **candidate**, which tanh keeps between -1 and 1.
#
# | | formula | it decides |
# |---|---|---|
# | input gate | $i = \sigma(a_i)$ | how much of the candidate to write down |
# | forget gate | $f = \sigma(a_f)$ | how much of the old cell state to *keep* |
# | candidate | $g = \tanh(a_g)$ | what could be written |
# | output gate | $o = \sigma(a_o)$ | how much of the cell state to show |
#
# $$c_t = f \odot c_{t-1} + i \odot g \qquad\qquad h_t = o \odot \tanh(c_t)$$
#
# The sign $\odot$ multiplies number by number, so each slot of the cell state has gates of its own.
# A plain RNN has no gates, and its gradient fades over a long text. That is the **vanishing
# gradient**, which the cell state was made to cure.

# %%
lstm_step()
plt.show()

# %% [markdown]
# By hand, with one slot, and every gate at 1/2. The first token brings the candidate $g = 1$, so
# $c = 0.5$ and $h = 0.5 \tanh 0.5 = 0.231$. The second brings $g = 0$, so the cell state halves to
# 0.25, and $h = 0.122$.
#
# ### Exercise 1: an LSTM (harder, 15 minutes)
#
# `gates` is the linear layer. It takes the token and then the hidden state, joined into one vector,
# and gives $a_i$, $a_f$, $a_g$ and $a_o$ in that order. Its `out_features` is four times the width,
# and a tensor's `.chunk(4)` cuts it into quarters. `torch.zeros(n)` makes a vector of zeros,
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
    """Turn (tokens, features) into the hidden state after each token: (tokens, width)."""
    ### BEGIN SOLUTION
    width = gates.out_features // 4
    h, c = torch.zeros(width), torch.zeros(width)
    hidden_states = []
    for e in tokens:
        i, f, g, o = gates(torch.cat([e, h])).chunk(4)
        c = f.sigmoid() * c + i.sigmoid() * g.tanh()
        h = o.sigmoid() * c.tanh()
        hidden_states.append(h)
    return torch.stack(hidden_states)
    ### END SOLUTION


# %% nbgrader={"grade_id": "run_lstm_test", "points": 3}
halves = tiny.zeroed(nn.Linear(2, 4))
halves.weight.data[2, 0] = 10  # only the candidate looks at the token
check(
    run_lstm,
    *(torch.tensor([[1.0], [0.0]]), halves),
    expect=[[0.231], [0.122]],
    mistakes={
        "That is the cell state c. Return the hidden state h.": [[0.5], [0.25]],
        "The output gate multiplies tanh(c), not c.": [[0.25], [0.125]],
        "Return the hidden state after every token, not only the last.": [0.122],
        "The cell state is lost. Carry c on from step to step.": [[0.231], [0]],
        "Join the token first, and take the parts in the order i, f, g, o.": [[0], [0]],
    },
    also={
        "The parts come in the order i, f, g, o, and each step sees the last hidden state.": (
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
### PART 1: carrying the cell state and the hidden state along
assert matches(found, wanted) and found.requires_grad
assert agrees(run_lstm, lambda f, rng: f(tiny.drawn(rng, 4, 2), gates))
### END HIDDEN TESTS

# %% [markdown]
# ## 2. Reading in both directions
#
# A **bidirectional** LSTM, or **BiLSTM**, is two LSTMs, reading in opposite directions. The essay's
# embedding joins the hidden state that each has when it finishes:
#
# $$x = [\,\overrightarrow{h}_{\text{last token}}\ ;\ \overleftarrow{h}_{\text{first token}}\,]$$
#
# Essays in a batch differ in length, so the short ones are **padded** at the end:
#
# ```
# position        0        1        2        3
# token         phones   help    (pad)    (pad)
# forward ──▶     1       [2]       ·        ·
# back    ◀──   [10]      20        ·        ·          x = [2, 10]
# ```
#
# The forward reader must stop at the last real token, and neither may *read* the padding. Below is
# an LSTM cut down to its forget gate: at each step it keeps a fixed share of its state, and takes
# the rest from the new token. With no output gate, its cell state and its hidden state are the
# same.
#
# **Predict before you run:** an essay of 20 tokens is padded to 30, and each step keeps 80%. How
# much of the final hidden state comes from the essay?


# %%
def shares(keep, steps):
    """Return how much of the final hidden state comes from each step."""
    weights = keep ** np.arange(steps)[::-1]
    return weights / weights.sum()


def show_memory(keep=0.8, padding=10):
    share = shares(keep, 20 + padding)
    figure, ax = plt.subplots(figsize=(7.5, 2.6))
    ax.bar(range(20), share[:20], color="C0", label="the essay")
    if padding:
        ax.bar(range(20, 20 + padding), share[20:], color="0.7", hatch="//", label="padding")
    title = (
        f"Keeping {keep:.0%} at each step, {share[:20].sum():.0%} of the hidden state is the essay"
    )
    ax.set(title=title, xlabel="position", ylabel="share of the hidden state")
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
# In this lesson a **head** is neither an attention head nor a classifier. It is the pooling step,
# which turns the tokens' states into one embedding. Lesson 03's network simply took the first
# token, which the code calls `cls`. Now write a BiLSTM head, as a module whose weights can be
# trained.
#
# ### Exercise 2: a BiLSTM head (harder, 15 minutes)
#
# Keep `nn.LSTM(features, width, batch_first=True, bidirectional=True)` as `self.lstm`. The essays
# arrive as a list, and differ in length. `pad_sequence(essays, batch_first=True)` pads them into
# one batch. Then `pack_padded_sequence(padded, lengths, batch_first=True, enforce_sorted=False)`
# tells the LSTM where each ends. `self.lstm(packed)` returns `outputs, (h, c)`. You need only `h`:
# the final hidden states, as (direction, essay, width), with the forward one first. Join the two
# for each essay.
#
# <details><summary>Hint 1: the idea</summary>
#
# Note each essay's length. Pad, pack, and run the LSTM. Then put its two directions side by side.
# </details>
# <details><summary>Hint 2: some code</summary>
#
# `lengths = torch.tensor([len(states) for states in essays])`, before you pad. At the end,
# `torch.cat([h[0], h[1]], dim=1)`.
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
        "Join the forward reader's last state and the backward one's.": lambda h: embeds(h, 4)[0],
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
# ## 3. A task that only order can solve
#
# What can your BiLSTM do that mean pooling cannot? Take a real sentence, and a copy with its words
# shuffled. Give each token a **static word embedding**: one fixed vector, whatever its context. (We
# use DistilBERT's lookup table, before any layer.) The two sentences then have the same mean, so no
# classifier on that mean can tell them apart. A reader that goes word by word might.
#
# We train on sentences from essays on other prompts, and test on sentences from ours. Punctuation
# is removed, or the full stop would give the answer away.
#
# **Predict before you run:** what accuracy will each head reach?

# %%
TOKENS = 32 if QUICK else 96
warnings.simplefilter("ignore", CutShortWarning)
essays = lesson_data(CORPUS)
essays["label"] = percentile_classes(essays["score"], 3)
source = lesson_source(essays, 12 if QUICK else 180)
backbone, MyHead = get_backbone(DISTILBERT, "cpu"), yours(BiLSTMHead)


def sentences_of(table):
    """Return the token ids of each sentence that has 8 to 25 tokens."""
    plain = [" ".join(words(own)) for text in table["text"] for own in sentences(text)]
    ids = backbone.tokenizer(plain, add_special_tokens=False, truncation=True)["input_ids"]
    return [tuple(own) for own in ids if 8 <= len(own) <= 25]


def real_and_shuffled(some):
    real = [layer_norm(backbone.word_vectors(ids), [768]) for ids in some]
    shuffled = [vectors[torch.randperm(len(vectors))] for vectors in real]
    return real + shuffled, torch.tensor([1] * len(real) + [0] * len(real))


class MeanHead(nn.Module):
    def __init__(self, features, width):
        super().__init__()
        self.hidden = nn.Sequential(nn.Linear(features, 2 * width), nn.Tanh())

    def forward(self, sentences):
        return self.hidden(torch.stack([vectors.mean(dim=0) for vectors in sentences]))


# %%
to_train, to_test, rows = sentences_of(source), sentences_of(essays)[:300], []
for seed in range(1 if QUICK else 3):
    for name, Head in {"mean pooling": MeanHead, f"{whose(MyHead)} BiLSTM": MyHead}.items():
        torch.manual_seed(seed)
        network = nn.Sequential(Head(768, 32), nn.Linear(64, 2))
        optimizer = torch.optim.AdamW(network.parameters(), lr=3e-3)
        for _ in range(3 if QUICK else 100):
            batch, is_real = real_and_shuffled(
                to_train[at] for at in torch.randperm(len(to_train))[:16]
            )
            optimizer.zero_grad()
            cross_entropy(network(batch), is_real).backward()
            optimizer.step()
        batch, is_real = real_and_shuffled(to_test)
        accuracy = metrics.accuracy(is_real, network.requires_grad_(False)(batch).argmax(dim=1))
        rows.append({"draw": seed, "head": name, "accuracy": accuracy})
order = pd.DataFrame(rows)
_, ax = plt.subplots(figsize=(7.5, 2.6))
plots.draws(order, "Real or shuffled? (a dot for each seed)", "accuracy", by="head", ax=ax)
ax.set_xlim(0.4, 1)
plt.show()

# %% [markdown]
# Mean pooling is at chance, as it must be. **The BiLSTM has learnt word order**, from a few seconds
# of training. To see that it is the LSTM that you wrote, your `run_lstm` borrows the weights of its
# forward reader.

# %%
reader, states = network[0].lstm, batch[0]
gates = nn.Linear(768 + 32, 4 * 32).requires_grad_(False)
gates.weight.copy_(torch.cat([reader.weight_ih_l0, reader.weight_hh_l0], dim=1))
gates.bias.copy_(reader.bias_ih_l0 + reader.bias_hh_l0)
hidden_states = yours(run_lstm)(states, gates)
gap = (hidden_states - reader(states)[0][:, :32]).abs().max()
print(f"The largest difference from PyTorch's hidden states is {gap:.0e}.")

# %% [markdown]
# ## 4. Borrowing other teachers' marks
#
# Much of what makes an essay weak is the same on any prompt. **Transfer learning** first trains on
# a **source**, where marks are plentiful, and then goes on training on our **target**. Across
# prompts, it is a kind of cross-prompt scoring, or *domain adaptation*, since the source is *out of
# domain*. One model for all prompts is *prompt-agnostic*. The paper's source is TOEFL11, which
# costs money. Ours is ELLIPSE's other prompts, in three classes.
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
# Now a real transfer. The source must hold no essay of the target, and none on its prompt, or we
# would be testing on what we trained on. To save time, **we read 96 tokens of each essay, and train
# for two epochs** with lesson 03's head. This takes about a minute. `save_layers` writes only the
# two layers.

# %%
folder = TemporaryDirectory(ignore_cleanup_errors=True)  # deleted when the kernel stops
layers = Path(folder.name) / "layers.safetensors"
SMALL = {"max_tokens": TOKENS, "device": "cpu"}
on_source = fsaes.SiameseScorer(epochs=2, learning_rate=2e-4, batch_size=6, **SMALL)
on_source.fit(source["text"], source["score"]).save_layers(layers)
source_loss = on_source.history_["loss"]
del on_source

saved = sorted({name.split(".")[2] for name in load_file(layers)})
shared = set(source["prompt"]) & set(essays["prompt"])
print(f"Trained on {source['prompt'].nunique()} prompts, {len(shared)} shared with the target.")
print(f"Saved layers {' and '.join(saved)}: {layers.stat().st_size / 1e6:.0f} MB.")

# %% [markdown]
# Your `transplant` puts them into a fresh DistilBERT. `load_state_dict` complains if a name or a
# shape does not fit. Before and after, we embed our own essays by mean pooling, and score them by
# lesson 03's nearest prototype, from two marked essays a class.
#
# **Predict before you run:** the layers have never seen our prompt. Will they sort it any better?

# %%
model = pretrained(AutoModel.from_pretrained, DISTILBERT).eval()
pupils = essays.groupby("label").head(6 if QUICK else 35)


@torch.no_grad()
def embed(text):
    states = backbone.read(backbone.tokens(text, TOKENS))[None]  # from the frozen layers 0 to 3
    for layer in model.transformer.layer[4:]:
        states = layer(states)
    return states[0].mean(dim=0).numpy()


spaces = {"DistilBERT's own layers": list(map(embed, pupils["text"]))}
model.load_state_dict(yours(transplant)(model.state_dict(), load_file(layers), [4, 5]))
spaces["the source's layers"] = list(map(embed, pupils["text"]))

two_shots = prototype_draws(spaces, pupils["label"], shots=2, draws=60)
ax = plots.draws(two_shots, "The nearest prototype, from two marked essays a class", "accuracy")
ax.axvline(1 / 3, color="0.4", linestyle=":")
ax.set(xlabel="balanced accuracy (the dotted line is chance)", ylabel="")
plt.show()

own, moved = (two_shots[two_shots["scorer"] == name] for name in spaces)
transfer = gain_interval(moved, own, "accuracy")
transfer.round(3).to_frame("the source's layers against DistilBERT's own").T

# %% [markdown]
# **Transfer helps**, with the same six marks. The interval covers the choice of those marks, and
# not the source's one training run.
#
# ## 5. Close to the paper's setting
#
# Kadaba and John put the BiLSTM on top of DistilBERT, and call its output a *second-order
# embedding*. They argue that `[CLS]` loses the far parts of a long essay, or its *long-term
# dependencies*. They call their mix of techniques an *ensemble*, which usually means several models
# whose predictions are averaged. Here is their whole model, with your head and the transplanted
# layers, fine-tuned on two essays a class.

# %%
train, _, test = balanced_split(pupils, 2, by="label", max_held_out=20)
weights = {name: model.state_dict()[name].clone() for name in load_file(layers)}
model = None  # frees its memory
scorer = fsaes.SiameseScorer(head=partial(MyHead, width=128), transfer=weights, **SMALL)
scorer.set_params(epochs=2 if QUICK else 10).fit(train["text"], train["label"])
predicted = scorer.predict(test["text"])
accuracy = metrics.accuracy(test["label"], predicted)
plots.confusion(test["label"], predicted, f"BiLSTM and transfer: accuracy {accuracy:.2f}")
plt.show()

# %% [markdown]
# That is one draw, and it cannot say which part helped. The recorded draws use `SiameseScorer`'s
# own head, which is 768 wide, and a source of 300 essays, for three epochs. All four networks are
# trained with cross-entropy on the same six essays.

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
gains = pd.DataFrame({f"{a} against {b}": gain_interval(of[a], of[b], "qwk") for a, b in pairs}).T
gains.rename_axis("in QWK").round(3)

# %% [markdown]
# Both heads do better on average with the transplanted layers. With the BiLSTM that gain is
# significant, and with the first token it is less certain. The setting is kind, though. Source and
# target share a rubric and a population, which TOEFL11 and the paper's target did not. Such a
# difference is a **domain shift**. From ELLIPSE to that target, ASAP, the gain is smaller, but it
# remains: see [`docs/results.md`](../docs/results.md).
#
# The BiLSTM's own lead is **within the noise**, and three things separate this from part 3. Its
# inputs are now contextual, so self-attention has already used the word order. It has six examples
# where it had thousands. And what `[CLS]` misses most is everything beyond the token limit, which
# no head can recover. With so few draws we cannot rule out a modest gain, either.
#
# ### Written question (5 minutes)
#
# A BiLSTM tells real sentences from shuffled ones where mean pooling cannot. Yet on top of
# DistilBERT, with six marked essays, it brings no clear gain. Give two reasons.
#
# Double-click the next cell, and answer in a few sentences.

# %% [markdown] nbgrader={"grade_id": "when_order_helps", "solution": true, "points": 2}
# One point: DistilBERT's states are contextual, so they hold the word order already, which static
# embeddings do not. One point: the BiLSTM's weights start untrained, and six essays cannot teach
# them, where the shuffling task had thousands of examples.

# %% [markdown]
# ## 6. Optional: padding, by hand
#
# PyTorch returns both directions' hidden states at every position, side by side: first the forward
# half, then the backward half.
#
# ### Exercise 4: the two final hidden states (medium, 8 minutes)
#
# A half can be 1 wide, so don't `squeeze()`.
#
# <details><summary>Hint 1: the idea</summary>
#
# The forward reader finishes at an essay's last real token, and the backward one at its first.
# </details>
# <details><summary>Hint 2: some code</summary>
#
# `forward, back = outputs.chunk(2, dim=2)` splits the halves. `forward[range(n), lengths - 1]`
# takes each of the `n` essays' last real position, and `torch.cat([...], dim=1)` joins.
# </details>


# %% nbgrader={"grade_id": "final_states", "solution": true}
def final_states(outputs, lengths):
    """Turn (essays, positions, 2 * width) into (essays, 2 * width). lengths counts real tokens."""
    ### BEGIN SOLUTION
    forward, back = outputs.chunk(2, dim=2)
    return torch.cat([forward[range(len(lengths)), lengths - 1], back[:, 0]], dim=1)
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
# ### Exercise 5: a masked BiLSTM (medium, 6 minutes)
#
# This is exercise 2's `forward` once more, for a batch that is already padded.
# `pack_padded_sequence(states, lengths, batch_first=True, enforce_sorted=False)` tells an LSTM
# where each essay ends. Use it, so that an essay gets the same embedding in a batch as alone.
# `lstm(packed)` returns `outputs, (h, c)`. You need only `h`: the final hidden states, as
# (direction, essay, width), with the forward one first. A width can be 1, so don't `squeeze()`.
#
# <details><summary>Hint 1: the idea</summary>
#
# Pack the batch, and give that to the LSTM. Besides its outputs it returns each direction's final
# hidden state, so you need not look them up.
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
        "Put the forward state first.": alone.flip(1),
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
# Here is a real sentence with a little padding, through part 3's trained LSTM.

# %%
my_final_states, my_masked_bilstm = yours(final_states), yours(masked_bilstm)
length, padded = torch.tensor([len(states)]), torch.cat([states, torch.zeros(20, 768)])[None]
alone, outputs = my_final_states(reader(states[None])[0], length), reader(padded)[0]
ways = {
    "packed": my_masked_bilstm(reader, padded, length),
    "not packed, but read off at the sentence's end": my_final_states(outputs, length),
    "not packed, and read off at the padding's end": my_final_states(outputs, length + 20),
}
errors = pd.Series({way: float((x - alone).norm() / alone.norm()) for way, x in ways.items()})
errors.map("{:.1e}".format).to_frame("relative error in the embedding")

# %% [markdown]
# Reading off at the padding's end is ruinous. Reading off at the right position is nearly right,
# because the backward reader has mostly forgotten the padding when it reaches the first token. Only
# packing leaves no more than rounding.

# %% [markdown]
# ## Take-aways
#
# - An LSTM carries a cell state and a hidden state. Its forget gate sets how far back it remembers.
# - A recurrent network sees word order, which a mean of static embeddings cannot.
# - Mask the padding, or an essay's score will depend on its neighbours in the batch.
# - On contextual states and six essays, we could not show that a bigger head helps.
# - Transfer adds what a head cannot: more marked essays. Keep the target's prompt out of the
#   source, and count the source's marks when you compare.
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
# How large must a source be? Train on 30, 99 and 300 essays, and plot the gain of part 4's nearest
# prototype over its sixty draws. As a control, shuffle the source's marks: does the gain need the
# true ones?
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
from fsaes.models.siamese.network import BiLSTM

transfer_loss = scorer.history_["loss"]
torch.manual_seed(0)
ours, theirs = MyHead(128, 128), BiLSTM(128)
back = {f"{name}_reverse": weight for name, weight in theirs.back.state_dict().items()}
ours.lstm.load_state_dict(theirs.onward.state_dict() | back)
two = [states[:5, :128].clone().requires_grad_(), states[:, :128]]
both, watched = [ours(two), theirs(two)], "transformer.layer.5.ffn.lin1.weight"
pretrained_weight = backbone.upper.transformer.layer[1].ffn.lin1.weight
same = {
    "the LSTM": (hidden_states, reader(states)[0][:, :32]),
    "the head": both,
    "its gradient": [torch.autograd.grad(x.square().sum(), two[0])[0] for x in both],
    "the transplant": [(w[watched] - pretrained_weight)[:20] for w in [weights, load_file(layers)]],
}
by_head = order.groupby("head", sort=False)["accuracy"].mean()
results = {
    "word order": by_head.iloc[1],
    "source: last loss": source_loss.iloc[-1],
    "transfer: first loss": transfer_loss.iloc[0],
    **two_shots.groupby("scorer")["accuracy"].mean(),
}
claims = {
    "padding washes the essay out": shares(0.8, 30)[:20].sum() < 0.2,
    "mean pooling is at chance": abs(by_head.iloc[0] - 0.5) < 0.01,
    "the BiLSTM learns word order": order["accuracy"][1::2].min() > 0.7,
    "only packing is exact": errors.iloc[0] < 1e-6 < errors.iloc[1] < 0.05 < 0.3 < errors.iloc[2],
    "transfer helps in this run": transfer["gain"] > 0.04 and transfer["low"] > 0,
    "transfer helps both heads": (gains["gain"].iloc[1:] > 0).all(),
    "significantly with the BiLSTM alone": (gains["low"] > 0).tolist() == [False, False, True],
    "only layers 4 and 5, and no shared prompt": saved == ["4", "5"] and not shared,
}
