# %% [markdown]
# # 02b · Inside the encoder
#
# **Lab: what happens inside the encoder?**
#
# In lesson 00, a transformer turned each essay into 384 numbers, and we did not ask how. The next
# lessons train such a network. So in this lab you build its parts, test each against the real
# model, and train a first classifier on what comes out.
#
# ```
#  text ──▶ tokens ──▶ six blocks ──▶ a state for ──▶ their mean ──▶ class
#            (1)          (2)         each token         (3)          (4)
# ```
#
# **You will be able to** say how words become tokens, write self-attention and a whole transformer
# block, pool a padded batch, and write a training loop.
#
# **Builds on:** [lesson 02](02_agreement_and_baselines.ipynb), and the idea of gradient descent.
# **Time:** 90 minutes to work through without the optional last part, under 2 to run.
# **Look up:** the [glossary](glossary.md) and the [formulas](formulas.md).
#
# *On Binder, shut the last lesson's kernel down first (Kernel ▸ Shut Down All Kernels), or you will
# run out of memory. Binder keeps nothing, so save your work with File ▸ Download.*

# %% tags=["parameters"]
CORPUS = "ellipse"  # or "practice", "asap-aes" if you have its file, or a marked file of your own
QUICK = False  # True takes fewer essays and draws
# With QUICK or another CORPUS, expect other results: the text describes the full, default run.

# %%
import re

import ipywidgets as widgets
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import seaborn as sns
import torch
from torch import nn
from torch.nn.functional import cross_entropy, gelu, normalize
from transformers import AutoModel

import fsaes
from fsaes import metrics, plots
from fsaes.course import agrees, answer_card, check, lesson_data, live, matches, tiny, yours
from fsaes.data import balanced_split, percentile_classes
from fsaes.evaluation.protocols import gain_interval
from fsaes.models.hub import MINILM, load_tokenizer, pretrained

plots.use_style()

# %% [markdown]
# ## 1. From words to tokens
#
# The **encoder**, MiniLM, is a small **transformer** of the BERT family. It was **pretrained**:
# trained on a great deal of text before it met our task. Its **vocabulary** has about 30,000
# **tokens**: common words, and pieces of words, called **subword tokens**. One that continues a
# word starts with `##`. To cut a word up, **WordPiece** takes the *longest* token that fits at its
# start, and repeats that on what is left. With the tokens `un`, `unfa`, `##fair`, `##ir` and
# `##ly`:
#
# | what is left | tokens that fit | the longest |
# |---|---|---|
# | unfairly | `un`, `unfa` | `unfa` |
# | irly | `##ir` | `##ir` |
# | ly | `##ly` | `##ly` |
#
# It never goes back, though `un ##fair ##ly` would make more sense. If at any point nothing fits,
# the whole word becomes the one token `[UNK]`, for unknown.


# %%
def word_pieces(word, vocabulary):
    pieces, start = [], 0
    while start < len(word):
        prefix = "##" if start else ""
        ends = [e for e in range(start + 1, len(word) + 1) if prefix + word[start:e] in vocabulary]
        if not ends:
            return ["[UNK]"]
        pieces.append(prefix + word[start : max(ends)])
        start = max(ends)
    return pieces


word_pieces("unfairly", {"un", "unfa", "##fair", "##ir", "##ly"})

# %% [markdown]
# Now real essays, with MiniLM's real vocabulary. We lower the case, split the text into words and
# punctuation marks, and cut each up. `pretrained` loads a model or a tokeniser, and
# downloads it the first time.
#
# **Predict before you run:** whose words get cut into pieces more often, a weak writer's or a
# strong one's?

# %%
essays = lesson_data(CORPUS)
essays["label"] = percentile_classes(essays["score"], 3)  # weak 0, middle 1, strong 2
if QUICK:
    essays = essays.groupby("label").head(12).reset_index(drop=True)
tokenizer = pretrained(load_tokenizer, MINILM)
vocabulary = tokenizer.get_vocab()  # from each token to its number, the token's id


def tokenise(text):
    words = re.findall(r"[^\W_]+|\S", text.lower())
    return [piece for word in words for piece in word_pieces(word, vocabulary)]


essays["tokens"] = essays["text"].map(tokenise)
real_tokens = [tokenizer.tokenize(text, verbose=False) for text in essays["text"]]
alike = sum(ours == real for ours, real in zip(essays["tokens"], real_tokens, strict=True))
print(f"{alike} of {len(essays)} essays get exactly the real tokeniser's tokens.")

# %%
essays["length"] = essays["tokens"].map(len)
essays["pieces"] = [100 * np.mean([t.startswith("##") for t in own]) for own in essays["tokens"]]

_, (left, right) = plt.subplots(1, 2, figsize=(10, 3.2))
sns.histplot(essays["length"], bins=25, ax=left)
left.axvline(128, color="black", linestyle=":", label="one window: 128 tokens")
left.set(title="The essays' lengths", xlabel="tokens", ylabel="essays", xlim=(0, None))
left.legend()
sns.stripplot(essays, x="score", y="pieces", alpha=0.6, jitter=False, ax=right)
right.set(title="Subword tokens, by mark", xlabel="mark", ylabel="tokens that start with ## (%)")
plt.show()


# %%
def show_tokens(essay, add_your_own_words):
    row = essays.iloc[essay]
    tokens = tokenise(add_your_own_words) + row["tokens"][:80]
    return answer_card(
        f"The opening tokens of an essay marked {row['score']:g}", " · ".join(tokens)
    )


live(
    show_tokens,
    essay=widgets.IntSlider(0, 0, 20),
    add_your_own_words=widgets.Text(placeholder="then press Enter", layout={"width": "30em"}),
)

# %% [markdown]
# Weaker essays have more subword tokens. A rare word is cut up, but a misspelt one is too, and
# misspellings are commoner here. So the network never sees "a spelling mistake". It sees odd
# subwords. (If a few essays differ from the real tokeniser's, that is because it also strips
# accents and odd symbols.)
#
# ## 2. Self-attention, and the block around it
#
# Each token's id looks up a vector of 384 numbers, its **word embedding**, and adds a **position
# embedding**: a learnt vector for its place in the text, without which attention would ignore word
# order. The sum is its first **hidden state**, or *state* for short. Six layers then rewrite every
# state in the light of the others, so that *bank* can differ between a river and a loan: the states
# become **contextual**. The step that moves information between tokens is **self-attention**, so
# called because a text attends to itself.
#
# Three linear maps turn each state into a **query** $q$ (what I look for), a **key** $k$ (what I
# offer) and a **value** $v$ (what I hand over). A token takes a weighted mean of all the values,
# with the most weight where its query fits the key. For vectors of $d$ numbers:
#
# $$\text{score}_{ij} = \frac{q_i \cdot k_j}{\sqrt d} \qquad
# w_{ij} = \frac{e^{\text{score}_{ij}}}{\sum_{j'} e^{\text{score}_{ij'}}} \qquad
# \text{output}_i = \sum_j w_{ij}\, v_j$$
#
# This is **scaled dot-product attention**, and the middle step is **softmax**. By hand, with $d =
# 1$: a query of 1 meets the keys 0 and 1.099. Those give $e^0 = 1$ and $e^{1.099} = 3$, so the
# weights are 1/4 and 3/4. If the values are 4 and 8, the output is 7.
#
# Two details complete it:
#
# - **Multi-head attention.** MiniLM cuts the 384 columns into 12 blocks of $d = 32$ neighbouring
#   columns. Each block, or *head*, attends on its own, and their outputs are joined side by side.
# - **The mask.** Texts in a batch are filled up to one length with **padding**, and the **mask** is
#   1 for a real token and 0 for padding. A padding *key* gets the score $-\infty$, so its weight is
#   0. Leave the padding *queries* alone. A row of
#   nothing but $-\infty$ would give NaN, and the next layer would spread that to every token.
#
# We now use PyTorch, whose **tensors** work like NumPy's arrays, with `dim=` for `axis=`. They also
# remember how they were computed, so that PyTorch can work out gradients. So keep every step a
# tensor, and use no NumPy function on one:
#
# | to | write |
# |---|---|
# | multiply tables, or turn one over | `a @ b`, `a.T` |
# | take the root of a plain number | `d**0.5` |
# | take the softmax of each row | `scores.softmax(dim=1)` |
# | fill the columns where a mask is 0 | `scores = scores.masked_fill(mask == 0, -torch.inf)` |
# | join tables side by side | `torch.cat(tables, dim=1)` |
# | make rows into a table | `torch.stack(rows)` |
# | add an axis of length 1 | `mask[:, :, None]`, or `sum(dim=1, keepdim=True)` |
# | make a tensor from lists of numbers | `torch.tensor(lists)` |
# | get a plain number out, which loses the gradient | `loss.item()` |
#
# ### Exercise 1: attention (harder, 20 minutes)
#
# Write it for one text. `heads` is the number of heads. A vector's length, or *width*, can be 1. So
# avoid `squeeze()`, which drops every axis of length 1.
#
# <details><summary>Hint 1: the idea</summary>
#
# Loop over the heads. Take that head's columns of all three inputs, make the table of scores with a
# row for each query, mask its columns, take the softmax of each row, and multiply by the values.
# </details>
# <details><summary>Hint 2: some code</summary>
#
# With `size = width // heads`, a head's columns are `[:, head * size : (head + 1) * size]`. Its
# scores are `q @ k.T / size**0.5`, and the table above has the rest.
# </details>


# %% nbgrader={"grade_id": "attention", "solution": true}
def attention(queries, keys, values, mask, heads):
    """Return (tokens, width). queries, keys and values have that shape, and mask is (tokens,)."""
    ### BEGIN SOLUTION
    size = queries.shape[1] // heads
    outputs = []
    for head in range(heads):
        own = slice(head * size, (head + 1) * size)
        scores = queries[:, own] @ keys[:, own].T / size**0.5  # (tokens, tokens)
        scores = scores.masked_fill(mask == 0, -torch.inf)
        outputs.append(scores.softmax(dim=1) @ values[:, own])
    return torch.cat(outputs, dim=1)
    ### END SOLUTION


# %% nbgrader={"grade_id": "attention_test", "points": 4}
def random_qkv(tokens, width):
    return [tiny.tensor(tokens, width, seed=seed) for seed in range(3)]


check(
    attention,
    torch.tensor([[1.0], [0.0]]),  # the example's query, and one that likes both keys equally
    torch.tensor([[1.0], [3.0]]).log(),
    *(torch.tensor([[4.0], [8.0]]), torch.tensor([1, 1]), 1),
    expect=[[7], [6]],
    mistakes={
        "Each query's weights must add up to 1. Take the softmax along dim=1.": [[8], [4]],
        "The scores need a row for each query: queries @ keys.T.": [[6], [5]],
        "Turn the scores into weights with softmax.": [[8.789], [0]],
    },
    also={
        "Divide the scores by the root of d.": (*random_qkv(3, 4), torch.ones(3).long(), 1),
        "A padding key's score is -inf, before the softmax. It is a column of the scores.": (
            lambda f: f(*random_qkv(4, 2), torch.tensor([1, 1, 1, 0]), 1)[:3]
        ),
        "Every output must be finite, the padding's too. Mask only the columns.": (
            lambda f: f(*random_qkv(4, 2), torch.tensor([1, 1, 0, 0]), 1).isfinite().all()
        ),
        "Each head has its own block of neighbouring columns, and d is that block's width.": (
            *(*random_qkv(5, 6), torch.ones(5).long(), 3),
        ),
    },
)
### BEGIN HIDDEN TESTS
given = [tiny.tensor(6, 8, seed=seed) for seed in [5, 6, 7]]


def attends(n_real, heads):
    real, by_head = torch.arange(6) < n_real, [x.view(6, heads, -1).transpose(0, 1) for x in given]
    wanted = torch.nn.functional.scaled_dot_product_attention(*by_head, real[None])
    found = attention(*given, real.long(), heads)
    return matches(found[real], wanted.transpose(0, 1).flatten(1)[real]) and found.requires_grad


### PART 1: one head, with no padding
assert attends(6, 1)
assert agrees(attention, lambda f, rng: f(*tiny.drawn(rng, 3, 5, 4), torch.ones(5).long(), 1))
### PART 1: padding
assert attends(4, 1)
assert agrees(
    attention, lambda f, rng: f(*tiny.drawn(rng, 3, 5, 4), (torch.arange(5) < 3).long(), 1)[:3]
)
### PART 1: several heads
assert attends(6, 2)
assert agrees(attention, lambda f, rng: f(*tiny.drawn(rng, 3, 5, 4), torch.ones(5).long(), 2))
### END HIDDEN TESTS

# %% [markdown]
# A layer, or **transformer block**, wraps three more ideas around the attention.
#
# - A **residual connection** adds a step's output to its input, so a step need only learn a change.
#   It also gives the gradient a short way back through many layers.
# - **Layer normalisation**, or *layer norm*, then standardises each token's state on its own: less
#   its mean, and over its standard deviation. (1, 3) becomes (-1, 1). A learnt scale and shift
#   follow.
# - The **feed-forward layer** treats each token alone. It widens the state to 1,536 numbers,
#   applies the **activation function** GELU, a smooth form of $\max(0, x)$, and narrows it again.
#
# $$x' = \text{LN}_1\big(x + W_o\,\text{attention}(W_q x,\ W_k x,\ W_v x)\big) \qquad
# \text{output} = \text{LN}_2\big(x' + W_\text{down}\,\text{GELU}(W_\text{up}\,x')\big)$$
#
# ### Exercise 2: the whole block (medium, 12 minutes)
#
# Write the formula. `parts` is a dictionary of functions, each from states to states:
#
# | in the formula | in the code |
# |---|---|
# | $W_q$, $W_k$, $W_v$ | `parts["query"]`, `parts["key"]`, `parts["value"]` |
# | $W_o$ | `parts["out"]` |
# | $W_\text{up}$, $W_\text{down}$ | `parts["up"]`, `parts["down"]` |
# | $\text{LN}_1$, $\text{LN}_2$ | `parts["norm1"]`, `parts["norm2"]` |
# | attention, GELU | `attend(queries, keys, values)`, `gelu(x)` |
#
# In the check's first example, every part leaves its input as it is, and `attend` returns the
# values. Then 5 becomes $x' = 10$, and the output is 20, since GELU leaves a large number alone.
#
# <details><summary>Hint 1: the idea</summary>
#
# There are two halves of the same shape: a step, plus that step's own input, and then a layer norm.
# </details>
# <details><summary>Hint 2: some code</summary>
#
# The first half is `parts["norm1"](states + parts["out"](attended))`.
# </details>


# %% nbgrader={"grade_id": "transformer_block", "solution": true}
def transformer_block(states, parts, attend):
    """Return the states after one block. Both are (tokens, width)."""
    ### BEGIN SOLUTION
    attended = attend(parts["query"](states), parts["key"](states), parts["value"](states))
    mixed = parts["norm1"](states + parts["out"](attended))
    fed = parts["down"](gelu(parts["up"](mixed)))
    return parts["norm2"](mixed + fed)
    ### END SOLUTION


# %% nbgrader={"grade_id": "transformer_block_test", "points": 3}
def toy_attend(queries, keys, values):
    return (queries @ keys.T).softmax(dim=1) @ values


check(
    transformer_block,
    *(torch.tensor([[5.0]]), dict.fromkeys(tiny.block(), nn.Identity()), toy_attend),
    expect=[[20]],
    mistakes={
        "One of the two residual connections is missing.": [[10]],
        "Add each step's output to its input.": [[5]],
        "The second residual connection adds x', and not the block's input.": [[15]],
    },
    also={
        "Each part has its own place, and each layer norm comes after its sum.": (
            *(tiny.tensor(4, 3), tiny.block(), toy_attend),
        ),
    },
)
### BEGIN HIDDEN TESTS
assert agrees(transformer_block, lambda f, rng: f(tiny.drawn(rng, 5, 3), tiny.block(), toy_attend))
### END HIDDEN TESTS

# %% [markdown]
# Now your block and your attention get the real model's weights. The text is an essay's opening
# between the two **special tokens** `[CLS]` and `[SEP]`, with padding after it.
#
# **Predict before you run:** how far apart will the two be after six layers?

# %%
model = pretrained(AutoModel.from_pretrained, MINILM, attn_implementation="eager")
model.eval().requires_grad_(False)  # we only read with it
my_attention, my_block = yours(attention), yours(transformer_block)


def my_layer(layer, states, mask):
    maps, first, second = layer.attention.self, layer.attention.output, layer.output
    parts = {"query": maps.query, "key": maps.key, "value": maps.value, "out": first.dense}
    parts |= {"up": layer.intermediate.dense, "down": second.dense}
    parts |= {"norm1": first.LayerNorm, "norm2": second.LayerNorm}
    return my_block(states, parts, lambda q, k, v: my_attention(q, k, v, mask, 12))


opening = ["[CLS]", *essays["tokens"][0][:30], "[SEP]", *["[PAD]"] * 8]
ids = torch.tensor([vocabulary[token] for token in opening])
mask = (ids != 0).long()
real_states = model(ids[None], mask[None], output_hidden_states=True).hidden_states  # a batch of 1

states = real_states[0][0]  # what enters the first layer: (tokens, 384)
for number, layer in enumerate(model.encoder.layer):
    states = my_layer(layer, states, mask)
    gap = (states - real_states[number + 1][0]).abs().max()
    print(f"After layer {number}, the largest difference from the real model is {gap:.0e}.")

# %% [markdown]
# Only rounding separates them: **that is the real model**. Here are its attention weights $w$ for a
# sentence. Each row is a query, and adds up to 1. In this first head, see where *they* looks. Then
# use the controls to find a head that looks at the token before, and one that looks mostly at
# `[CLS]` or `[SEP]`.


# %%
def show_weights(layer=0, head=0, sentence="Pupils learn more when they sleep well."):
    tokens = ["[CLS]", *tokenise(sentence)[:20], "[SEP]"]
    ids = torch.tensor([[vocabulary[token] for token in tokens]])
    weights = model(ids, output_attentions=True).attentions[layer][0, head]
    figure, ax = plt.subplots(figsize=(5.6, 4.4))
    sns.heatmap(weights, xticklabels=tokens, yticklabels=tokens, vmin=0, vmax=1, cmap="Blues",
                cbar_kws={"label": "weight"}, ax=ax)  # fmt: skip
    ax.set(title=f"Attention in layer {layer}, head {head}", xlabel="key", ylabel="query")
    ax.tick_params("x", rotation=90)
    ax.tick_params("y", rotation=0)
    return figure


show_weights()
plt.show()

# %%
live(
    show_weights,
    layer=widgets.IntSlider(1, 0, 5),
    head=widgets.IntSlider(0, 0, 11),
    sentence=widgets.Text("Pupils learn more when they sleep well.", layout={"width": "95%"}),
)

# %% [markdown]
# ## 3. One vector for a text
#
# The last layer gives a state $h_t$ for each token. **Mean pooling** averages them into the text's
# **embedding**. Padding has states too, so the mask $m$ must keep them out:
#
# $$x = \frac{\sum_t m_t\, h_t}{\sum_t m_t}$$
#
# The states 2, 4 and 90 with the mask 1, 1, 0 give 3.
#
# ### Exercise 3: masked mean pooling (easy, 7 minutes)
#
# A width can be 1, so don't `squeeze()`.
#
# <details><summary>Hint 1: the idea</summary>
#
# Multiply, add up over the tokens, and divide by each text's own number of real tokens.
# </details>
# <details><summary>Hint 2: some code</summary>
#
# `mask[:, :, None]` has the shape (texts, tokens, 1), so it multiplies every column of `states`.
# </details>


# %% nbgrader={"grade_id": "mean_pool", "solution": true}
def mean_pool(states, mask):
    """Turn (texts, tokens, width) into (texts, width). mask is (texts, tokens)."""
    ### BEGIN SOLUTION
    real = mask[:, :, None]
    return (states * real).sum(dim=1) / real.sum(dim=1)
    ### END SOLUTION


# %% nbgrader={"grade_id": "mean_pool_test", "points": 1}
check(
    mean_pool,
    torch.tensor([[[2.0], [4], [90]], [[1], [2], [6]]]),
    torch.tensor([[1, 1, 0], [1, 1, 1]]),
    expect=[[3], [3]],
    mistakes={
        "The padding is in the mean. Multiply by the mask.": [[32], [3]],
        "Divide by the number of real tokens, not of positions.": [[2], [3]],
        "Divide each text by its own count, not by the batch's.": [[1.2], [1.8]],
    },
    also={
        "Average over the tokens, and keep every column.": (
            *(tiny.tensor(3, 4, 2), torch.tensor([[1, 0, 0, 0], [1, 1, 1, 1], [1, 1, 0, 0]])),
        ),
    },
)
### BEGIN HIDDEN TESTS
given = tiny.tensor(2, 5, 3, seed=5)
found = mean_pool(given, torch.tensor([[1, 1, 1, 1, 0], [1, 1, 0, 0, 0]]))
assert matches(found, [given[0, :4].mean(dim=0), given[1, :2].mean(dim=0)]) and found.requires_grad
assert agrees(
    mean_pool, lambda f, rng: f(tiny.drawn(rng, 2, 3, 4), torch.tensor([[1, 1, 0], [1, 0, 0]]))
)
### END HIDDEN TESTS

# %% [markdown]
# Now an embedding for each real essay. MiniLM was trained on texts of at most 128 tokens, and the
# first figure showed that our essays are much longer. The usual cure is **truncation**: drop the
# rest. We pool the states of what is left, and scale the result to length 1.

# %%
my_mean_pool, openings = yours(mean_pool), []
for tokens in essays["tokens"]:
    ids = torch.tensor([[vocabulary[token] for token in ["[CLS]", *tokens[:126], "[SEP]"]]])
    openings.append(my_mean_pool(model(ids).last_hidden_state, torch.ones_like(ids)))
truncated = normalize(torch.cat(openings))
print(f"{len(truncated)} embeddings, of {truncated.shape[1]} numbers each.")

# %% [markdown]
# ## 4. A classifier, and the loop that trains it
#
# `nn.Linear(384, 3)` turns an embedding into three numbers, the **logits** of weak, middle and
# strong. Softmax makes those probabilities $p$, and the **cross-entropy** loss is $-\log p_y$ for
# the right class $y$. With all weights at 0 and two classes, $p_y$ is 1/2, and the loss is 0.693.
#
# **Gradient descent** moves every weight a little way downhill, by the **learning rate** times its
# gradient. It is *stochastic* (**SGD**) when each update sees only some of the essays. PyTorch
# finds the gradients by **backpropagation**: the chain rule, applied from the loss back through
# each step of the **forward pass**. In PyTorch, one update is always the same four steps:
#
# | step | code |
# |---|---|
# | compute the mean loss of a **batch** of essays | `loss = cross_entropy(classifier(x), y)` |
# | forget the last gradient, since PyTorch adds them up | `optimizer.zero_grad()` |
# | backpropagate, to get every weight's gradient | `loss.backward()` |
# | move the weights | `optimizer.step()` |
#
# The **optimiser** is made once, with `torch.optim.SGD(classifier.parameters(), lr=rate)`. An
# **epoch** is one pass over all the training essays, a batch at a time.
#
# ### Exercise 4: a training loop (harder, 15 minutes)
#
# Take the batches in order, since the essays are shuffled already. The last may be smaller. Record
# each epoch's mean loss *per essay* as a plain number, from the losses that you computed for the
# updates.
#
# <details><summary>Hint 1: the idea</summary>
#
# One loop over the epochs, and inside it one over the batches, with the four steps. A batch's loss
# is a mean, so weigh it by the batch's size when you add up the epoch's.
# </details>
# <details><summary>Hint 2: some code</summary>
#
# `for x, y in zip(embeddings.split(batch_size), labels.split(batch_size))` gives the batches, and
# `classifier(x)` the logits. For the record, `loss.item()` is the loss as a plain number.
# </details>


# %% nbgrader={"grade_id": "train_classifier", "solution": true}
def train_classifier(classifier, embeddings, labels, epochs, batch_size, rate):
    """Train the classifier in place. Return a list with each epoch's mean loss."""
    ### BEGIN SOLUTION
    optimizer = torch.optim.SGD(classifier.parameters(), lr=rate)
    history = []
    for _ in range(epochs):
        total = 0.0
        for x, y in zip(embeddings.split(batch_size), labels.split(batch_size), strict=True):
            loss = cross_entropy(classifier(x), y)
            optimizer.zero_grad()
            loss.backward()
            optimizer.step()
            total += loss.item() * len(y)
        history.append(total / len(labels))
    return history
    ### END SOLUTION


# %% nbgrader={"grade_id": "train_classifier_test", "points": 4}
def five_essays():
    return tiny.fixed(nn.Linear(4, 3)), tiny.tensor(5, 4).detach(), torch.tensor([0, 2, 1, 1, 0])


def weights_after(train):
    classifier, embeddings, labels = five_essays()
    train(classifier, embeddings, labels, 2, 5, 0.3)
    return classifier.weight


check(
    train_classifier,
    *(tiny.zeroed(nn.Linear(1, 2)), torch.tensor([[1.0], [-1.0]]), torch.tensor([0, 1]), 3, 2, 1.0),
    expect=[0.693, 0.313, 0.195],
    mistakes={
        "The weights never move. Call loss.backward(), then optimizer.step().": [0.693] * 3,
        "The gradients pile up. Call optimizer.zero_grad() before each backward.": [
            0.693,
            0.313,
            0.076,
        ],
        "Start each epoch's total from 0.": [0.693, 1.006, 1.202],
        "cross_entropy takes logits. Don't apply softmax first.": [0.693, 0.578, 0.502],
        "Divide each epoch's total by the number of essays.": [1.386, 0.627, 0.39],
    },
    also={
        "Update once for each batch, in order, at the rate given.": (*five_essays(), 2, 1, 0.2),
        "The last batch is smaller. Weigh each loss by its size.": (*five_essays(), 3, 2, 0.5),
        "Train the classifier that you were given, not a copy.": weights_after,
        "Record loss.item(), not the tensor.": lambda train: [
            torch.is_tensor(loss) for loss in train(*five_essays(), 1, 5, 0.1)
        ],
    },
)
### BEGIN HIDDEN TESTS
line, given = tiny.zeroed(nn.Linear(1, 2)), torch.tensor([[2.0], [-2.0], [1.0]])
found = train_classifier(line, given, torch.tensor([1, 0, 1]), 2, 2, 0.5)
### PART 2: the trained weights
assert matches(line.weight, [[-0.789], [0.789]])
### PART 1: the losses that it returns
assert matches(found, [0.5665, 0.1098])
assert agrees(
    train_classifier,
    lambda f, rng: f(
        tiny.zeroed(nn.Linear(3, 2)), tiny.drawn(rng, 5, 3), torch.arange(5) % 2, 2, 2, 0.3
    ),
)
### END HIDDEN TESTS

# %% [markdown]
# Now real training, on twenty essays of each class. A linear classifier on an encoder that stays as
# it is, is called a **linear probe**. Essays on one prompt have very similar embeddings, so we
# first subtract the training essays' mean and divide by their spread.
#
# **Predict before you run:** which learning rate will reach the lowest training loss? Will that
# classifier also be best on new essays?

# %%
my_train = yours(train_classifier)
SHOTS = 5 if QUICK else 20


def train_and_test(embeddings, train, test, rate=0.01):
    """Return the training losses, and the classes that the test essays get."""
    known = embeddings[train.index.tolist()]
    scaled = (embeddings - known.mean(dim=0)) / known.std(dim=0)
    torch.manual_seed(0)  # the first weights are random
    classifier = nn.Linear(384, 3)
    labels = torch.tensor(train["label"].tolist())
    losses = my_train(classifier, scaled[train.index.tolist()], labels, 30, 16, rate)
    return losses, classifier(scaled[test.index.tolist()]).argmax(dim=1).numpy()


train, validation, _ = balanced_split(essays, SHOTS, by="label")
_, ax = plt.subplots()
by_rate = {}
for rate, style in [(0.0001, ":"), (0.001, "-."), (0.01, "--"), (0.1, "-")]:
    losses, predicted = train_and_test(truncated, train, validation, rate)
    by_rate[rate] = losses[-1], metrics.accuracy(validation["label"], predicted)
    ax.plot(
        range(1, 31), losses, style, label=f"{rate:g} (validation accuracy {by_rate[rate][1]:.2f})"
    )
ax.set(title="Training a classifier on the embeddings", xlabel="epoch", ylabel="training loss")
ax.legend(title="learning rate", loc="center left", bbox_to_anchor=(1, 0.5))
plt.show()

# %% [markdown]
# A higher rate gets there sooner, and the loss goes almost to 0: with 384 numbers an essay, a line
# can separate *any* sixty essays. The accuracy on the validation essays stays low, so the
# classifier overfits, and a low training loss proves little. And this is one draw. We repeat it, at
# the rate 0.01.
#
# **Predict before you run:** will it beat length alone?


# %%
def over_draws(name, predict):
    """Return the QWK on each draw, where predict(train, test, draw) gives the test's classes."""
    rows = []
    for draw in range(2 if QUICK else 20):
        train, _, test = balanced_split(essays, SHOTS, by="label", random_state=draw)
        kappa = metrics.qwk(test["label"], predict(train, test, draw))
        rows.append({"draw": draw, "scorer": name, "qwk": kappa})
    return pd.DataFrame(rows)


def probe(embeddings):
    return lambda train, test, _: train_and_test(embeddings, train, test)[1]


def baseline(make):
    return lambda train, test, draw: (
        make(draw).fit(train["text"], train["label"]).predict(test["text"])
    )


chance = over_draws("chance", baseline(fsaes.ChanceScorer))
length = over_draws("length alone", baseline(lambda _: fsaes.LengthScorer()))
by_opening = over_draws("linear probe", probe(truncated))
draws = pd.concat([chance, length, by_opening])
plots.draws(draws, f"From {SHOTS} essays of each of three classes")
plt.show()

# %% [markdown]
# On average, the probe beats both baselines. But sixty marks buy far less here than lesson 00's
# twenty did. This encoder's last layer was trained to stand for meaning, and never to tell good
# writing from bad. The next lessons look for quality elsewhere in an encoder, and train one.
#
# ### Written question (5 minutes)
#
# An essay's embedding changes when it shares a batch with a longer essay. Name the two places in
# the encoder where the fault could be, and say what each does with the padding.
#
# Double-click the next cell, and answer in a few sentences.

# %% [markdown] nbgrader={"grade_id": "batch_and_mask", "solution": true, "points": 2}
# One point for attention: without the mask, padding keys get weight, so padding leaks into every
# real token's state. One point for pooling: without the mask, the padding's states enter the mean,
# or the sum is divided by the padded length.

# %% [markdown]
# ## 5. Optional: reading a long essay
#
# So far we have dropped all but the first 128 tokens of each essay. `FewShotScorer` reads all of it
# instead, in **windows**. Each
# starts with `[CLS]` (id 101) and ends with `[SEP]` (id 102), and the last is padded with zeros.
# The ids 11 to 15, in windows of size 5:
#
# ```
# ids    101  11  12  13  102        mask   1 1 1 1 1
#        101  14  15  102   0               1 1 1 1 0
# ```
#
# ### Exercise 5: windows (medium, 12 minutes)
#
# A text with no token at all gets one window, which holds only `[CLS]` and `[SEP]`.
#
# <details><summary>Hint 1: the idea</summary>
#
# The markers leave `size - 2` places. Step through the ids by that much. Build each row as a list:
# first the markers, then the padding. Make the tensors at the end.
# </details>
# <details><summary>Hint 2: some code</summary>
#
# `range(0, max(len(ids), 1), room)` gives the starts. A row is
# `[101, *ids[start : start + room], 102]`, and it lacks `size - len(row)` zeros.
# </details>


# %% nbgrader={"grade_id": "windows", "solution": true}
def windows(ids, size):
    """Cut a list of ids up. Return the ids and the mask, as two tensors of (windows, size)."""
    ### BEGIN SOLUTION
    room = size - 2
    rows, masks = [], []
    for start in range(0, max(len(ids), 1), room):
        row = [101, *ids[start : start + room], 102]
        padding = [0] * (size - len(row))
        rows.append(row + padding)
        masks.append([1] * len(row) + padding)
    return torch.tensor(rows), torch.tensor(masks)
    ### END SOLUTION


# %% nbgrader={"grade_id": "windows_test", "points": 3}
check(
    windows,
    *([11, 12, 13, 14, 15], 5),
    expect=[[[101, 11, 12, 13, 102], [101, 14, 15, 102, 0]], [[1, 1, 1, 1, 1], [1, 1, 1, 1, 0]]],
    mistakes={
        "[SEP] comes straight after the last token, and the padding after that.": [
            [[101, 11, 12, 13, 102], [101, 14, 15, 0, 102]],
            [[1, 1, 1, 1, 1], [1, 1, 1, 0, 1]],
        ],
        "The last, shorter window is missing.": [[[101, 11, 12, 13, 102]], [[1, 1, 1, 1, 1]]],
    },
    also={
        "Ids that fill their windows exactly need no further one.": ([7, 8, 9, 6], 4),
        "Pad to the full size, even if there is only one window.": ([7], 6),
        "A text with no token gets one window.": ([], 3),
        "There can be many windows.": (list(range(20, 30)), 5),
        "Return two tensors, with integer ids.": lambda f: [
            torch.is_tensor(part) and not f([7], 4)[0].is_floating_point() for part in f([7], 4)
        ],
    },
)
### BEGIN HIDDEN TESTS
### PART 1: the ids of a long text
found = windows(list(range(1, 10)), 6)[0]
assert matches(found, [[101, 1, 2, 3, 4, 102], [101, 5, 6, 7, 8, 102], [101, 9, 102, 0, 0, 0]])
assert agrees(windows, lambda f, rng: f(rng.integers(200, 999, 11).tolist(), 6)[0])
### PART 1: the mask
assert matches(windows([5, 6, 7, 8], 5)[1], [[1, 1, 1, 1, 1], [1, 1, 1, 0, 0]])
assert agrees(windows, lambda f, rng: f([7] * int(rng.integers(1, 20)), 6)[1])
### END HIDDEN TESTS

# %% [markdown]
# We pool over the tokens of all the windows at once.
#
# **Predict before you run:** is it worth reading past the first window?

# %%
my_windows, pooled = yours(windows), []
for tokens in essays["tokens"]:
    ids, mask = my_windows([vocabulary[token] for token in tokens], 128)
    states = model(ids, mask).last_hidden_state  # (windows, 128, 384)
    pooled.append(my_mean_pool(states.reshape(1, -1, 384), mask.reshape(1, -1)))
whole = normalize(torch.cat(pooled))

theirs = fsaes.FewShotScorer().transform(essays["text"][:5])
gap = np.abs(whole[:5].numpy() - theirs).max()
print(f"The largest difference from FewShotScorer's embeddings of five essays is {gap:.0e}.")
by_whole = over_draws("whole essay", probe(whole))
gain = gain_interval(by_whole, by_opening, "qwk")
gain.round(3).to_frame("whole essay against its opening, in QWK").T

# %% [markdown]
# The interval holds 0, so reading the whole essay brings **no gain that we can measure** here. A
# mean over the last layer mostly says what an essay is about, and its opening says that too.

# %% [markdown]
# ## Take-aways
#
# - A transformer reads tokens, not words. Rare and misspelt words arrive as subwords.
# - Self-attention is a weighted mean of values, and the only step in which tokens meet. A block
#   adds a feed-forward layer, with a residual connection and layer norm around each of the two.
# - Wherever there is padding there must be a mask: in attention, and again in pooling.
# - Every training loop is loss, zero, backward, step. Judge it on essays that it has not seen.
#
# ## Check your understanding
#
# <details><summary>1. Why is a padding key's score minus infinity, and not 0?</summary>
#
# Softmax turns a score of 0 into $e^0 = 1$, which is an ordinary weight. Only $e^{-\infty}$ is 0.
# </details>
#
# <details><summary>2. Can this encoder notice that a conclusion contradicts the opening?</summary>
#
# Not if they lie in different windows. Attention works within a window, and the windows meet only
# in the mean, which does not even know their order.
# </details>
#
# <details><summary>3. Why take the mean and spread from the training essays alone?</summary>
#
# So that an essay's score does not depend on which others are tested with it. Using unmarked essays
# is no leak of marks, but it is another setting, as lesson 01 explained.
# </details>
#
# ## Challenge
#
# The last layer stands for meaning. Do earlier ones know more about how well an essay
# is written? Pool each of the seven `hidden_states`. In each of twenty draws, choose one on that
# draw's validation essays, and compare it with the last layer on the test essays. Try it before
# lesson 03 gives the answer away.
#
# ## Further reading
#
# - Vaswani, A., Shazeer, N., Parmar, N., Uszkoreit, J., Jones, L., Gomez, A. N., Kaiser, Ł. and
#   Polosukhin, I. (2017). *Attention Is All You Need*. Advances in Neural Information Processing
#   Systems, 30, 5998–6008. <https://arxiv.org/abs/1706.03762> Section 3.2.
# - Devlin, J., Chang, M.-W., Lee, K. and Toutanova, K. (2019). *BERT: Pre-training of Deep
#   Bidirectional Transformers for Language Understanding*. Proceedings of NAACL-HLT 2019,
#   4171–4186. <https://aclanthology.org/N19-1423>
# - [`runtime/windows.py`](../fsaes/models/runtime/windows.py), which also puts windows of like
#   length in one batch.
#
# Back: [02 Agreement and baselines](02_agreement_and_baselines.ipynb) ·
# Next: [03 Siamese losses](03_siamese_losses.ipynb)

# %% tags=["regression"]
means = draws.groupby("scorer")["qwk"].mean()
results = {
    **means.add_prefix("mean qwk of ").to_dict(),
    **{f"last loss at {rate}": loss for rate, (loss, _) in by_rate.items()},
    "whole essay": by_whole["qwk"].mean(),
    "share of pieces": essays["pieces"].mean(),
}
ids = torch.tensor([vocabulary[token] for token in opening])
same = {
    "a layer": (my_layer(model.encoder.layer[2], real_states[2][0], ids != 0), real_states[3][0]),
    "embeddings": (whole[:5], theirs),
}
claims = {
    "the tokens are the real ones": alike > 0.95 * len(essays),
    "essays are longer than a window": essays["length"].median() > 256,
    "weaker essays have more pieces": essays["pieces"].corr(essays["score"]) < -0.2,
    "a higher rate gets there sooner": np.diff([loss for loss, _ in by_rate.values()]).max() < 0,
    "the loss goes almost to 0": by_rate[0.1][0] < 0.05,
    "it beats both baselines": means["linear probe"] > means.drop("linear probe").max() + 0.1,
    "the whole essay gains nothing measurable": gain["low"] < 0 < gain["high"],
    "far below lesson 00": means.max() < 0.45,
    "validation stays far from 1": max(accuracy for _, accuracy in by_rate.values()) < 0.75,
}
