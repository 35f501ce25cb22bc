# %% [markdown]
# # 04 · Saliency augmentation
#
# **Can we make more essays from a few?**
#
# Swap some of an essay's words for synonyms, and you have a second essay that deserves the same
# mark, at no cost to the teacher. Training on such copies is **data augmentation**, and Kadaba and
# John call their kind *semantic substitution*. They swap the words that the network depends on
# most. This lesson finds those words and makes their copies. It also makes copies that are *worse*
# on purpose, and asks which kind teaches more.
#
# **You will be able to** compute gradient saliency, sample in proportion to it, make copies that
# keep or spoil an essay, rank a class with no marks at all, and test an augmentation against a
# control.
#
# **Builds on:** [lesson 03](03_siamese_losses.ipynb). **Time:** 80 minutes to work through, under 3
# to run.
# **Look up:** the [glossary](glossary.md) and the [formulas](formulas.md).
#
# *On Binder, shut the last lesson's kernel down first (Kernel ▸ Shut Down All Kernels), or you will
# run out of memory. Binder keeps nothing, so save your work with File ▸ Download.*

# %% tags=["parameters"]
CORPUS = "ellipse"  # or "practice", "asap-aes" if you have its file, or a marked file of your own
QUICK = False  # True trains too little to learn, to check that everything runs
# With QUICK or another CORPUS, expect other results: the text describes the full, default run.

# %%
import re
import warnings
from itertools import pairwise
from math import ceil

import ipywidgets as widgets
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import seaborn as sns
import torch

import fsaes
from fsaes import metrics, plots
from fsaes.course import (
    agrees,
    check,
    lesson_data,
    live,
    matches,
    middle_states,
    recorded,
    tiny,
    toys,
    whose,
    yours,
)
from fsaes.data import balanced_split, percentile_classes
from fsaes.evaluation.protocols import gain_interval
from fsaes.models import CutShortWarning
from fsaes.models.features import WORD, word_counts
from fsaes.models.hub import DISTILBERT
from fsaes.models.siamese.augment import apply_swaps
from fsaes.models.siamese.backbone import get_backbone
from fsaes.models.siamese.meaning import safe_swaps
from fsaes.models.siamese.saliency import read_words
from fsaes.models.siamese.synonyms import wordnet_swaps

plots.use_style()

# %% [markdown]
# ## 1. Which words matter?
#
# Training asks how the loss would change if a *weight* moved a little. Ask the same of the *input*:
# how would the winning logit $z$ change if the vector $e_t$ of token $t$ moved a little? The answer
# is a gradient. Here $e_t$ is the vector that enters the first layer. The gradient's length, or
# **norm**, is the token's **saliency**. This is the simplest of the **attribution** methods, which
# try to say what an output depends on:
#
# $$s_t = \left\lVert \frac{\partial z}{\partial e_t} \right\rVert$$
#
# Take a toy network with two tokens of two numbers each, and $z = 3 e_{11} - 4 e_{12} + e_{21}$,
# where $e_{12}$ is the first token's second number. The gradients are (3, -4) and (1, 0), so the
# saliencies are 5 and 1.
#
# ### Exercise 1: token saliency (medium, 8 minutes)
#
# `vectors` has a row for each token, and `network(vectors)` gives one logit for each class. PyTorch
# tracks only the tensors that ask for it, which weights do by default. So call
# `vectors.requires_grad_()` before you run the network. After `z.backward()`, the gradient is in
# `vectors.grad`.
#
# <details><summary>Hint 1: the idea</summary>
#
# Ask PyTorch to track the *input*, as it usually tracks weights. Run the network, and go backward
# from the greatest logit.
# </details>
# <details><summary>Hint 2: some code</summary>
#
# `network(vectors).max()` is $z$. The gradient has a row for each token, and `.norm(dim=1)` gives
# the rows' lengths.
# </details>


# %% nbgrader={"grade_id": "token_saliency", "solution": true}
def token_saliency(network, vectors):
    """Return each token's saliency for the greatest of the logits network(vectors)."""
    ### BEGIN SOLUTION
    vectors = vectors.clone().requires_grad_()
    network(vectors).max().backward()
    return vectors.grad.norm(dim=1)
    ### END SOLUTION


# %% nbgrader={"grade_id": "token_saliency_test", "points": 2}
check(
    token_saliency,
    lambda e: torch.stack([-2 * e[1, 0], 3 * e[0, 0] - 4 * e[0, 1] + e[1, 0]]),
    torch.tensor([[2.0, 1.0], [1.0, 1.0]]),
    expect=[5, 1],
    mistakes={
        "Opposite signs cancel in a sum. Take each gradient's length.": [-1, 1],
        "That adds up absolute values. Take the root of the sum of squares.": [7, 1],
        "One length for each token: take the norm along dim=1.": [3.162, 4],
        "Differentiate the greatest logit, not the first.": [0, 2],
    },
    also={
        "It must work for any number of tokens and columns.": (
            lambda e: torch.stack([e.sin().sum(), 9 + (e[0] * e).sum(), e.sum()]),
            tiny.tensor(4, 3).detach(),
        ),
        "The greatest logit, not the greatest in size.": (
            *(lambda e: torch.stack([e[0, 0], -5 * e[1, 0]]), torch.ones(2, 1)),
        ),
    },
)
### BEGIN HIDDEN TESTS
given = torch.tensor([[3.0, 4], [0, 0], [0, 1]])
assert matches(token_saliency(lambda e: torch.stack([-e.sum(), (e**2).sum()]), given), [10, 0, 2])
assert agrees(
    token_saliency,
    lambda f, rng: f(lambda e: torch.stack([e.sin().sum(), e.cos().sum()]), tiny.drawn(rng, 4, 3)),
)
### END HIDDEN TESTS

# %% [markdown]
# DistilBERT cuts a rare or misspelt word into subword tokens, and we want to swap whole words. A
# word's saliency is the norm of all its tokens' gradients together, $\sqrt{\sum_t s_t^2}$. Tokens
# with saliencies 3 and 4 make a word with 5.
#
# ### Exercise 2: merge the subwords (easy, 5 minutes)
#
# Both arguments are NumPy arrays. `word_of_piece = [0, 1, 1, 2]` says that the second word has two
# subword tokens.
#
# <details><summary>Hint 1: the idea</summary>
#
# Square, add up within each word, and take the root.
# </details>
# <details><summary>Hint 2: some code</summary>
#
# `np.bincount(word_of_piece, weights=...)` adds the weights up for each word.
# </details>


# %% nbgrader={"grade_id": "merge_pieces", "solution": true}
def merge_pieces(saliency, word_of_piece):
    """Return each word's saliency. word_of_piece numbers the words from 0."""
    ### BEGIN SOLUTION
    return np.sqrt(np.bincount(word_of_piece, weights=saliency**2))
    ### END SOLUTION


# %% nbgrader={"grade_id": "merge_pieces_test", "points": 1}
check(
    merge_pieces,
    np.array([2.0, 3.0, 4.0, 1.0]),
    np.array([0, 1, 1, 2]),
    expect=[2, 5, 1],
    mistakes={
        "Lengths in different directions don't add. Add their squares.": [2, 7, 1],
        "Now take the square root.": [4, 25, 1],
    },
    also={
        "A word can have any number of pieces.": (
            abs(toys.numbers(7)),
            np.array([0, 0, 0, 0, 1, 2, 2]),
        ),
    },
)
### BEGIN HIDDEN TESTS
assert matches(merge_pieces(np.array([1.0, 2, 2, 6]), np.array([0, 0, 0, 1])), [3, 6])
assert agrees(
    merge_pieces,
    lambda f, rng: f(rng.random(7), np.repeat(range(4), rng.permutation([1, 1, 2, 3]))),
)
### END HIDDEN TESTS

# %% [markdown]
# Now your two functions go back through all six layers of the real network. A **backbone** is the
# pretrained encoder under a classifier, and our `backbone` object runs its frozen layers. Saliency
# needs a trained classifier, so we first train one briefly. As in lesson 03, **we read 128 tokens
# for at most 15 epochs**, where the paper has 512 and 40.

# %%
my_token_saliency, my_merge_pieces = yours(token_saliency), yours(merge_pieces)
TOKENS, EPOCHS = (32, 3) if QUICK else (128, 15)
warnings.simplefilter("ignore", CutShortWarning)
backbone = get_backbone(DISTILBERT, "cpu")


def train_briefly(texts, marks, max_tokens=TOKENS):
    return fsaes.SiameseScorer(epochs=5, max_tokens=max_tokens, device="cpu").fit(texts, marks)


def salient_words(classifier, text):
    """Return a table with each word's `start` and `end` in the text, and its `saliency`."""

    def logits(vectors):
        embedding = classifier.network_([backbone.frozen_states(vectors)])
        return classifier.network_.classifier(embedding)[0]

    ids, words = read_words(backbone, text, classifier.max_tokens)
    of_token = np.array(my_token_saliency(logits, backbone.word_vectors(ids)).tolist())
    pieces = np.concatenate(words["pieces"].tolist())  # the positions of each word's tokens
    word_of_piece = np.repeat(np.arange(len(words)), words["pieces"].map(len))
    return words.assign(saliency=my_merge_pieces(of_token[pieces], word_of_piece))


# %% [markdown]
# One classifier learns from two weak and two strong arguments, and another from stories. We shade a
# fifth essay of each kind. These essays are from the model-written practice set, so that we may
# print them.
#
# **Predict before you run:** will the darkest words be the topic's words, the mistakes, or "the"?

# %%
examples = {}
_, axes = plt.subplots(1, 2, figsize=(10.5, 3.2))
SHOWN = {"An argument": ("phones", 32), "A story": ("mistake", 0)}  # two with many synonyms
for ax, (kind, (prompt, position)) in zip(axes, SHOWN.items(), strict=True):
    table = fsaes.data.load("practice", prompt=prompt)
    ends = table[table["score"].isin([1, 5])].groupby("score").head(2)
    text = table["text"][position]
    words = salient_words(train_briefly(ends["text"], ends["score"], 128), text)
    examples[kind] = text[: words["end"].max()], words
    words["shade"] = words["saliency"] / words["saliency"].max()
    plots.shaded_text(*examples[kind], f"{kind}: darker words are more salient", ax)
plt.show()

# %% [markdown]
# Saliency is uneven, and the small, common words mostly get little of it. Be careful what you read
# into the rest. It shows where *this network* is sensitive, which need not be where a teacher
# looks. Nor does it show whether a word counts for or against the essay.
#
# ## 2. Which synonyms are safe?
#
# **WordNet** is a dictionary that groups words by sense. `wordnet_swaps` tags each word's **part of
# speech**, finds its dictionary form, or **lemma**, looks up common synonyms, and inflects them to
# match. That is not enough, because a word has many senses. So DistilBERT gets a veto: the
# synonym's vector must resemble the word's, and the synonym must be a likely guess when the word is
# hidden.

# %%
sentence = "The children began a hard project, and each person had a chance to help."
accepted = safe_swaps(sentence, len(sentence))
verdicts = pd.DataFrame(
    [sentence[swap.start : swap.end], swap.synonym, "kept" if swap in accepted else "vetoed"]
    for swap in wordnet_swaps(sentence)
).set_axis(["word", "synonym", "verdict"], axis=1)
print(apply_swaps(sentence, list({swap.start: swap for swap in accepted}.values())))
verdicts.pivot_table("synonym", "word", "verdict", ", ".join, fill_value="", sort=False)

# %% [markdown]
# Without the veto, children could become fries. It is not perfect either: it loses good swaps and
# passes some bad ones. Misspelt words are never swapped, since mending a pupil's mistakes would
# change the mark that the essay deserves. A swap can still mend a wrong word by accident, so a copy
# only roughly keeps its label. The paper calls training on such copies **adversarial training**,
# though that usually means inputs which are made to fool the network.
#
# ## 3. Drawing the words to swap
#
# Always swapping the most salient words would make every copy alike. So we *draw* words, each with
# probability $s_i / \sum_j s_j$. Picture the saliencies 1, 6 and 3 laid end to end on a ruler from
# 0 to 1, so that the words end at 0.1, 0.7 and 1. A random number $u = 0.65$ lands on the second.
#
# A word can be swapped only once, so take it off the ruler before the next draw. The other two now
# end at 0.25 and 1, and $u = 0.2$ lands on the first.
#
# ### Exercise 3: weighted sampling (harder, 10 minutes)
#
# <details><summary>Hint 1: the idea</summary>
#
# For each random number: lay out the ruler from the weights that are left, find the word, and take
# that word off the ruler.
# </details>
# <details><summary>Hint 2: some code</summary>
#
# `np.cumsum(weights) / weights.sum()` gives the ends, and `np.searchsorted(ends, u, side="right")`
# the word that `u` lands on. Work on a copy, and set a drawn word's weight to 0.
# </details>


# %% nbgrader={"grade_id": "draw_words", "solution": true}
def draw_words(saliency, random_numbers):
    """Return the position of the word that each random number draws, with no word twice."""
    ### BEGIN SOLUTION
    weights, drawn = saliency.copy(), []
    for u in random_numbers:
        drawn.append(np.searchsorted(np.cumsum(weights) / weights.sum(), u, side="right"))
        weights[drawn[-1]] = 0
    return drawn
    ### END SOLUTION


# %% nbgrader={"grade_id": "draw_words_test", "points": 3}
check(
    draw_words,
    np.array([1.0, 6.0, 3.0]),
    [0.65, 0.2],
    expect=[1, 0],
    mistakes={
        "A word was drawn twice. Set its weight to 0 once it is drawn.": [1, 1],
        "Scale the ruler to end at 1 before each draw.": [0, 1],
        "Use the random numbers, on a ruler that you rescale before each draw.": [1, 2],
    },
    also={
        "Positions stay as they are, and a saliency of 0 is never drawn.": (
            np.array([0.0, 3, 0, 2]),
            [0.01, 0.01],
        ),
        "Two words can have the same saliency.": (np.ones(4), [0.6, 0.9, 0.1]),
        "Every word that is drawn leaves the ruler.": (
            abs(toys.numbers(6)),
            [0.5, 0.9, 0.45, 0.3, 0.6],
        ),
    },
)
### BEGIN HIDDEN TESTS
assert matches(draw_words(np.array([2.0, 0, 1, 1]), [0.8, 0.6, 0.1]), [3, 0, 2])
assert agrees(draw_words, lambda f, rng: f(rng.random(8), rng.random(4).tolist()))
### END HIDDEN TESTS

# %% [markdown]
# Your sampling now makes copies. On the left, only the shaded words have a safe synonym, and a
# darker one is likelier to be drawn. On the right, half of them are swapped. Read both. Would you
# give them the same mark? Then use the controls to look for a swap that you would not accept.

# %%
my_draw_words = yours(draw_words)


def swappable(text, words):
    """Return the words that have a safe synonym, each with a list of its `swaps`."""
    safe = safe_swaps(text, words["end"].max())
    swaps = [[swap for swap in safe if swap.start == start] for start in words["start"]]
    return words.assign(swaps=swaps)[[bool(own) for own in swaps]]


def make_copy(text, words, share, rng):
    options = swappable(text, words)
    drawn = my_draw_words(
        options["saliency"].to_numpy(copy=True), rng.random(ceil(share * len(options)))
    )
    chosen = [options["swaps"].iloc[int(at)] for at in drawn]
    return apply_swaps(text, [swaps[rng.integers(len(swaps))] for swaps in chosen])


# %%
def show_copy(essay="An argument", share=0.5, swap_by="saliency", seed=0):
    text, words = examples[essay]
    words = words if swap_by == "saliency" else words.assign(saliency=1.0)
    options, copy = (
        swappable(text, words),
        make_copy(text, words, share, np.random.default_rng(seed)),
    )
    figure, (left, right) = plt.subplots(1, 2, figsize=(10.5, 3.2))
    chance = options["saliency"] / options["saliency"].sum()
    title = f"The original: first-draw chances of {chance.min():.0%} to {chance.max():.0%}"
    plots.shaded_text(
        text, options.assign(shade=(0.5 * len(options) * chance).clip(upper=1)), title, left
    )
    changed = np.array(WORD.findall(text)) != WORD.findall(copy)
    spans = pd.DataFrame([word.span() for word in WORD.finditer(copy)], columns=["start", "end"])
    title = f"Its copy: {changed.sum()} of {len(changed)} words differ"
    plots.shaded_text(copy, spans.assign(shade=0.7 * changed), title, right)
    return figure


show_copy()
plt.show()

# %%
live(
    show_copy,
    essay=widgets.Dropdown(options=list(examples)),
    share=widgets.FloatSlider(0.5, min=0.25, max=1, step=0.25),
    swap_by=widgets.Dropdown(options=["saliency", "uniform"]),
    seed=widgets.IntSlider(0, 0, 20),
)

# %% [markdown]
# A copy that keeps its mark is **label-preserving**. It is also very close to its original.
#
# ## 4. Copies that are worse on purpose
#
# Now turn the idea round. Break an essay's grammar, and you do not know the copy's mark. But you do
# know that it is *lower*. A training signal that is made from the data itself, with no labels, is
# called **self-supervised**, and the damage is a **corruption** or *perturbation*.
#
# We spoil a text in two ways that learners' writing shows: words in the wrong order, and words that
# are missing. In *she has two old cats*, swapping at position 2 gives *she has old two cats*.
# Dropping position 1 then gives *she old two cats*. After your function, we will also cut endings
# and punctuation.
#
# ### Exercise 4: spoil a copy (easy, 7 minutes)
#
# For each position in `swaps`, in the order given, exchange that word with the next. None is the
# last position. Then leave out the words that now stand at the positions in `drops`.
#
# <details><summary>Hint 1: the idea</summary>
#
# Work on a copy of the list. Build the result without the dropped positions, in one pass: deleting
# them one at a time would shift the later ones.
# </details>
# <details><summary>Hint 2: some code</summary>
#
# `a[i], a[j] = a[j], a[i]` exchanges two entries, and `enumerate` gives each word with its
# position.
# </details>


# %% nbgrader={"grade_id": "spoil_words", "solution": true}
def spoil_words(words, swaps, drops):
    """Return a new list of words. swaps and drops are lists of positions."""
    ### BEGIN SOLUTION
    copy = list(words)
    for at in swaps:
        copy[at], copy[at + 1] = copy[at + 1], copy[at]
    return [word for at, word in enumerate(copy) if at not in drops]
    ### END SOLUTION


# %% nbgrader={"grade_id": "spoil_words_test", "points": 2}
check(
    spoil_words,
    *(["she", "has", "two", "old", "cats"], [2], [1]),
    expect=["she", "old", "two", "cats"],
    mistakes={
        "Swap first, and then drop.": ["she", "two", "cats", "old"],
        "Exchange a word with the next one, not the one before.": ["she", "has", "old", "cats"],
    },
    also={
        "Drop by position, since a word can come twice.": (
            ["to", "be", "or", "to", "be"],
            [1],
            [0, 4],
        ),
        "Swap in the order given. A dropped word must not shift the other positions.": (
            *(list("abcdefg"), [3, 2], [1, 2, 5]),
        ),
    },
)
### BEGIN HIDDEN TESTS
assert agrees(
    spoil_words, lambda f, rng: f(list("abcabcxyz"), *rng.permutation(8).reshape(4, 2)[:2].tolist())
)
### END HIDDEN TESTS

# %% [markdown]
# Let $f$ be lesson 03's frozen embedding, the mean state in MiniLM's fourth layer. An essay and its
# copy have the same topic, so subtracting cancels that, and leaves what the damage did. The mean of
# those differences is a **direction** in the embedding space, from broken English to sound English.
# An essay's **projection** onto it is its score:
#
# $$w = \underset{\text{essays}}{\text{mean}}\ \big(f(\text{essay}) - f(\text{its copy})\big) \qquad
# \text{score}(x) = \frac{f(x) \cdot w}{\lVert w \rVert}$$
#
# By hand: two essays differ from their copies by (2, 4) and (4, 4). So $w$ is (3, 4), whose norm is
# 5. An essay at (5, 5) scores 35 / 5 = 7.
#
# ### Exercise 5: score along the direction (easy, 6 minutes)
#
# <details><summary>Hint 1: the idea</summary>
#
# Subtract row by row, and average the rows. Then one matrix product scores every essay.
# </details>
# <details><summary>Hint 2: some code</summary>
#
# `.mean(axis=0)` averages the rows, and `np.linalg.norm(w)` is the norm.
# </details>


# %% nbgrader={"grade_id": "along_direction", "solution": true}
def along_direction(originals, copies, embeddings):
    """Return a score for each row of embeddings. Row i of copies is the copy of original i."""
    ### BEGIN SOLUTION
    direction = (originals - copies).mean(axis=0)
    return embeddings @ direction / np.linalg.norm(direction)
    ### END SOLUTION


# %% nbgrader={"grade_id": "along_direction_test", "points": 2}
check(
    along_direction,
    *(np.array([[3.0, 5], [4, 6]]), np.array([[1.0, 1], [0, 2]]), np.array([[5.0, 5], [0, 5]])),
    expect=[7, 4],
    mistakes={
        "Better is higher: subtract the copy from the essay.": [-7, -4],
        "Divide by the direction's norm.": [35, 20],
    },
    also={"There can be any number of essays.": (*toys.numbers(2, 3, 4), toys.numbers(5, 4))},
)
### BEGIN HIDDEN TESTS
assert agrees(along_direction, lambda f, rng: f(*rng.normal(size=(3, 4, 5))))
### END HIDDEN TESTS

# %% [markdown]
# Each draw takes three real essays, and makes one copy of each in three ways. The words to swap or
# drop are drawn at random, or by your saliency. Both kinds also lose their full stops, their commas
# and endings such as *-ed*. As a control, the third kind is part 3's synonym copy. The saliencies
# come from a classifier that has seen three marks. The random spoiling uses none.
#
# **Predict before you run:** which direction will follow the marks? Will saliency choose better
# words to spoil than chance does?

# %%
essays = lesson_data(CORPUS)
essays["label"] = percentile_classes(essays["score"], 3)
train, _, test = balanced_split(essays, 1, by="label", max_held_out=6 if QUICK else 30)
classifier, my_spoil = train_briefly(train["text"], train["label"]), yours(spoil_words)
pool = {text: salient_words(classifier, text) for text in essays["text"].tail(3 if QUICK else 12)}


def spoiled(text, words, weights, rng):
    """Cut endings and punctuation. Then swap or drop a sixth of the words, drawn by weight."""
    parts = [text[a:b].strip() for a, b in pairwise([*words["start"], words["end"].max()])]
    parts = [re.sub(r"(?<=\w{3})(s|ed|ing|ly)\b|[.,]$", "", part) for part in parts]
    drawn = [int(at) for at in my_draw_words(weights[:-1], rng.random(len(words) // 6))]
    return " ".join(my_spoil(parts, drawn[len(drawn) // 3 :], drawn[: len(drawn) // 3]))


rows = []
for draw in range(2 if QUICK else 20):
    rng = np.random.default_rng(draw)
    for text in rng.choice(list(pool), 3, replace=False).tolist():
        words = pool[text]
        opening = text[: words["end"].max()]
        copies = {
            "spoiled at random": spoiled(text, words, np.ones(len(words)), rng),
            "spoiled by saliency": spoiled(text, words, words["saliency"].to_numpy(), rng),
            "control: synonyms": make_copy(opening, words, 0.5, rng),
        }
        rows += [(draw, kind, opening, copy) for kind, copy in copies.items()]
made = pd.DataFrame(rows, columns=["draw", "copies", "original", "text"])
of_class, of_originals, of_copies = middle_states(essays, made.assign(text=made["original"]), made)

# %%
my_along, rows, scores = yours(along_direction), [], {}
for (draw, kind), own in made.groupby(["draw", "copies"], sort=False):
    scores[draw, kind] = my_along(of_originals[own.index], of_copies[own.index], of_class)
    r = metrics.correlation(essays["score"], scores[draw, kind])
    rows.append({"draw": draw, "copies": kind, "r": r})
directions, by_length = (
    pd.DataFrame(rows),
    metrics.correlation(essays["score"], word_counts(essays["text"])),
)

_, (left, right) = plt.subplots(1, 2, figsize=(10.5, 3.8), width_ratios=[2, 3])
left.scatter(
    essays["score"] + 0.03 * toys.numbers(len(essays)), scores[0, "spoiled at random"], alpha=0.6
)
left.set(
    title=f"With {whose(my_spoil, my_along)} code, and no marks",
    xlabel="human's mark",
    ylabel="score",
)
plots.draws(directions, "Directions from three essays each", "r", by="copies", ax=right)
right.axvline(by_length, color="0.4", linestyle=":")
right.set(xlabel="correlation with the marks (dotted: length alone)", ylabel="")
plt.show()

of = dict(list(directions.groupby("copies")))
by_saliency = gain_interval(of["spoiled by saliency"], of["spoiled at random"], "r")
by_saliency.round(3).to_frame("saliency against chance, in r").T

# %% [markdown]
# **Three spoiled copies put the class in order, with no marks at all**, and far better than length
# does. Scoring without any example is called **zero-shot**. `FewShotScorer` has such a direction in
# its prior mean. It measures command of English, which is what these raters marked, and it would
# say nothing of an essay's ideas.
#
# Saliency brings no gain. It is a weak test, though, since both kinds of copy also lose their
# endings and punctuation, whichever words are drawn. Synonym copies give a far weaker direction,
# since they were made not to be worse.
#
# ## 5. The paper's setting: do synonym copies help?
#
# Now the paper's own setting: **one** real essay a class, with and without one copy of each, and
# the contrastive loss. A first classifier learns from the real essays, your code makes the copies,
# and a new network trains on everything. We copy training essays only: recall the leak in lesson
# 01. `SiameseScorer(augment=1)` takes the same steps.
#
# **Predict before you run:** without copies, what does the contrastive term have to work on?

# %%
rng = np.random.default_rng(0)
copies = [make_copy(text, salient_words(classifier, text), 0.5, rng) for text in train["text"]]
classifier = None  # frees its memory
settings = {
    "Without copies": train,
    "With a copy of each": pd.concat([train, train.assign(text=copies)]),
}

_, axes = plt.subplots(1, 2, figsize=(8, 3.3))
histories = []
for ax, (name, seen) in zip(axes, settings.items(), strict=True):
    scorer = fsaes.SiameseScorer("contrastive", epochs=EPOCHS, max_tokens=TOKENS, device="cpu")
    predicted = scorer.fit(seen["text"], seen["label"]).predict(test["text"])
    title = f"{name}: accuracy {metrics.accuracy(test['label'], predicted):.2f}"
    plots.confusion(test["label"], predicted, title, ax)
    histories.append(scorer.history_)
    print(f"{name}, the pair term starts at {scorer.history_['pair'][0]:.2f}.")
plt.show()
scorer = None

# %% [markdown]
# Without copies the pair term is 0 from the start. No pair shares a class, and the others are more
# than the margin apart already, so "contrastive" is plain cross-entropy. The first copy switches
# the pair loss on, and dropout moves even two near-identical essays apart. So a gain from the first
# copy may really come from a change of *loss*.
#
# One draw cannot settle anything. The recorded draws below, made with
# `augment=`, sweep the number of copies for
# all three losses. The triplet loss has no result at 0, since it has no triplet there.
#
# **Predict before you run:** will four copies be better than one?

# %%
runs = recorded("siamese").query("shots == 1")
sweep = runs.query("classes == 3 and variant == 'plain'")
networks = sweep[sweep["scorer"].isin(["cross_entropy", "contrastive", "triplet"])]

ax = sns.pointplot(networks, x="augment", y="accuracy", hue="scorer", errorbar="sd", dodge=0.2,
                   markers=["o", "s", "^"], linewidth=1.5)  # fmt: skip
for name, style in [("FewShotScorer", "-."), ("length alone", "--"), ("chance", ":")]:
    mean = sweep.loc[sweep["scorer"] == name, "accuracy"].mean()
    ax.axhline(mean, color="0.4", linestyle=style, linewidth=1, label=name)
ax.set(xlabel="copies added to each class", ylabel="accuracy")
ax.set_title(f"Three classes, one essay each (mean and spread of {sweep['draw'].nunique()} draws)")
ax.legend(loc="center left", bbox_to_anchor=(1, 0.5))
plt.show()

# %% [markdown]
# Finally, does the *saliency* matter? Taking one part of a method out, to see what it adds, is an
# **ablation**. Here we draw the same number of words uniformly. Each row of the figure compares two
# settings on the same draws.


# %%
def contrastive(classes=3, augment=1, variant="plain"):
    chosen = (runs["classes"] == classes) & (runs["augment"] == augment)
    return runs[chosen & (runs["variant"] == variant) & (runs["scorer"] == "contrastive")]


questions = {
    "one copy against none": (contrastive(), contrastive(augment=0)),
    "the same, for five classes": (contrastive(5), contrastive(5, augment=0)),
    "four copies against one": (contrastive(augment=4), contrastive()),
    "saliency against uniform": (contrastive(), contrastive(variant="uniform")),
}
gains = pd.DataFrame({name: gain_interval(*pair, "accuracy") for name, pair in questions.items()}).T

_, ax = plt.subplots(figsize=(7.5, 2.6))
ax.errorbar(gains["gain"], gains.index, xerr=gains["high"] - gains["gain"], fmt="o", capsize=4)
ax.axvline(0, color="black", linewidth=0.8)
ax.set(title="The contrastive network, on the same draws", ylabel="comparison", ylim=(3.5, -0.5))
ax.set_xlabel("gain in accuracy, with its 95% interval")
plt.show()

# %% [markdown]
# Here **synonym copies do not measurably help**, and drawing by saliency does no better than
# drawing uniformly. **That is the difference from part 4.** A spoiled copy brings a new fact: this
# text is worse than that one. A synonym copy says that a few synonyms don't matter, which
# DistilBERT knew already. What one essay cannot show is how *another pupil* of the same class
# writes, and no copy of it can either. With so few safe words to choose among, the two ways of
# drawing also choose many of the same ones.
#
# The paper reports gains, from a single draw on another corpus. Keep the spread of our draws in
# mind for lesson 08, which reads its Table 1.
#
# ### Written question (5 minutes)
#
# With one essay a class and the contrastive loss, adding saliency-guided copies raises the
# accuracy. Give two explanations other than the saliency, each with a control that would test it.
#
# Double-click the next cell, and answer in a few sentences.

# %% [markdown] nbgrader={"grade_id": "credit_the_copies", "solution": true, "points": 2}
# One point for each explanation with its control. Any swaps would do: draw the words uniformly. The
# copies switch the pair loss on: add exact duplicates, or use cross-entropy alone. It is the luck
# of one draw: repeat both settings on the same several draws.

# %% [markdown]
# ## 6. Optional: applying the swaps
#
# So far `apply_swaps` has done this for you. A swap is a tuple (start, end, synonym): it replaces
# `text[start:end]`. Three things can go wrong when you apply several.
#
# - A synonym of another length shifts everything after it, so later positions no longer hold.
# - A word that starts with a capital needs a synonym that does too.
# - *a* or *an* just before the word must fit the synonym: *an* before a, e, i, o or u.
#   (`SiameseScorer` goes by sound, for *an hour*. Letters will do here.)
#
# In "Big dogs need a big yard.", the swaps (0, 3, "large") and (16, 19, "enormous") give
# "Large dogs need an enormous yard."
#
# ### Exercise 6: apply the swaps (harder, 15 minutes)
#
# The swaps come in any order. An article is the word *a*, *an*, *A* or *An*, followed by one space.
# Change nothing else. With no swap, the text stays as it is.
#
# <details><summary>Hint 1: the idea</summary>
#
# Go from the end of the text to its start, so that the positions still to come stay true. For each
# swap, cut the text into what is before and what is after. Mend the synonym's capital, and the end
# of what is before.
# </details>
# <details><summary>Hint 2: some code</summary>
#
# Loop over `sorted(swaps, reverse=True)`. `re.search(r"\b([Aa])n? $", before)` finds a final
# article, or gives `None`. Its `.end(1)` is the position just after the letter *a*.
# </details>


# %% nbgrader={"grade_id": "swap_words", "solution": true}
def swap_words(text, swaps):
    """Return the text with each (start, end, synonym) applied."""
    ### BEGIN SOLUTION
    for start, end, synonym in sorted(swaps, reverse=True):
        before, word, after = text[:start], text[start:end], text[end:]
        if word[0].isupper():
            synonym = synonym[0].upper() + synonym[1:]
        article = re.search(r"\b([Aa])n? $", before)
        if article:
            ending = "n " if synonym[0].lower() in "aeiou" else " "
            before = before[: article.end(1)] + ending
        text = before + synonym + after
    return text
    ### END SOLUTION


# %% nbgrader={"grade_id": "swap_words_test", "points": 3}
check(
    swap_words,
    *("Big dogs need a big yard.", [(0, 3, "large"), (16, 19, "enormous")]),
    expect="Large dogs need an enormous yard.",
    mistakes={
        "Keep the word's capital.": "large dogs need an enormous yard.",
        "A vowel needs 'an' before it.": "Large dogs need a enormous yard.",
        "The first swap moved the second. Go from the end.": "Large dogs need enormousig yard.",
    },
    also={
        "'An' can become 'A', too.": ("An easy test", [(3, 7, "simple")]),
        "A capital vowel needs 'an' too.": ("a Sad end", [(2, 5, "unhappy")]),
        "Only a whole word is an article.": (
            "Can kids, an area big",
            [(4, 8, "youths"), (18, 21, "ample")],
        ),
        "Swap by position, in any order, and not every copy of the word.": (
            *("sad, sad, a Sad end", [(12, 15, "unhappy"), (0, 3, "blue"), (16, 19, "close")]),
        ),
        "With no swap, the text stays.": ("a egg", []),
    },
)
### BEGIN HIDDEN TESTS
### PART 1: several swaps, in any order
swaps = [(4, 7, "elderly"), (0, 3, "each"), (12, 15, "sprinted")]
assert swap_words("the old man ran", swaps) == "each elderly man sprinted"
assert agrees(
    swap_words,
    lambda f, rng: f(
        "one two six ten",
        [(4 * at, 4 * at + 3, "x" * (at + 1)) for at in rng.permutation(4)[:3].tolist()],
    ),
)
### PART 1: capitals and articles
assert swap_words("A Huge plan", [(2, 6, "immense")]) == "An Immense plan"
assert swap_words("so an odd idea", [(6, 9, "strange")]) == "so a strange idea"
assert swap_words("pizza good", [(6, 10, "excellent")]) == "pizza excellent"
### END HIDDEN TESTS

# %%
my_swap_words, (text, words) = yours(swap_words), examples["An argument"]
every_swap = [swaps[0] for swaps in swappable(text, words)["swaps"]]
print(my_swap_words(text, every_swap))

# %% [markdown]
# ## Take-aways
#
# - Saliency is the length of a gradient with respect to the input. It shows sensitivity, not
#   reasons.
# - A copy helps if it brings new information. A spoiled one is known to be worse, and needs no
#   mark.
# - A synonym must fit the sense, the form and the context. Safe swaps are few.
# - With one essay a class, the first copy also switches the contrastive loss on.
# - Test a clever choice against a random one before you credit the cleverness.
#
# ## Check your understanding
#
# <details><summary>1. Why train a classifier before computing saliency?</summary>
#
# An untrained classifier's weights are random, so its logit has nothing to do with the marks.
# Neither has its gradient.
# </details>
#
# <details><summary>2. Why not swap many more words, to get more varied copies?</summary>
#
# Word choice is part of what is marked. Bad swaps turn a strong essay into a weak
# one that still carries the strong mark. Variety and a trustworthy label pull against each other.
# The paper speaks of a *signal-to-noise ratio*: real essays against altered ones.
# </details>
#
# <details><summary>3. The lower layers are frozen. How can a gradient pass through them?</summary>
#
# Frozen means that their weights are not updated. They are still differentiable functions of their
# input.
# </details>
#
# ## Challenge
#
# We read only each essay's opening, so the rest is real writing going to waste. Make one "copy"
# from a later stretch of each training essay, and pass it to `fit` with the same mark. Over five
# draws, does it help more than a synonym copy, or than an exact repeat? Allow five minutes to run.
#
# ## Further reading
#
# - Kadaba, S. and John, A. (n.d.). *Making the Most of Your Data: Few Shot Learning for Automated
#   Essay Scoring*. Stanford CS224N project report. Sections 4.1.2 and 5.4.2, and appendices A.3.3
#   and A.4.
# - Simonyan, K., Vedaldi, A. and Zisserman, A. (2014). *Deep Inside Convolutional Networks:
#   Visualising Image Classification Models and Saliency Maps*. Workshop at the International
#   Conference on Learning Representations. <https://arxiv.org/abs/1312.6034>
# - `fsaes/models/siamese/`: [`saliency.py`](../fsaes/models/siamese/saliency.py),
#   [`synonyms.py`](../fsaes/models/siamese/synonyms.py),
#   [`meaning.py`](../fsaes/models/siamese/meaning.py) and
#   [`augment.py`](../fsaes/models/siamese/augment.py).
#
# Back: [03b Train your own Siamese network](03b_train_a_siamese_network.ipynb) ·
# Next: [05 BiLSTM and transfer](05_bilstm_and_transfer.ipynb)

# %% tags=["regression"]
from fsaes.models.siamese.augment import draw_swaps

classifier, real = train_briefly(essays["text"][:2], [0, 1]), essays["text"][2]
text, words = examples["An argument"]
options = swappable(text, words)
every_swap = [swaps[0] for swaps in options["swaps"]]
rngs = [np.random.default_rng(seed) for seed in range(30)]
first_drawn = [options["start"].iloc[my_draw_words(options["saliency"].to_numpy(), [u])[0]]
               for u in (np.random.default_rng(seed).random() for seed in range(30))]  # fmt: skip
same = {
    "saliency": (
        salient_words(classifier, real)["saliency"],
        classifier.saliency(real)["saliency"],
    ),
    "draws": (first_drawn, [draw_swaps(text, words, 0.01, rng)[0].start for rng in rngs]),
    "swaps": (my_swap_words(text, every_swap) == apply_swaps(text, every_swap), True),
}
mean_r = directions.groupby("copies")["r"].mean()
both = pd.concat(words for _, words in examples.values())
common = both["word"].str.lower().isin(["the", "a", "to", "and", "of", "in", "it", "is"])
results = {
    **{f"{name}: last loss": history["loss"].iloc[-1] for name, history in enumerate(histories)},
    **{f"{name}: first pair term": history["pair"][0] for name, history in enumerate(histories)},
    **mean_r,
    **{f"{kind}: mean shade": words["shade"].mean() for kind, (_, words) in examples.items()},
    "synonyms kept": len(accepted),
}
claims = {
    "common words get little": both["shade"][common].mean() < 0.8 * both["shade"][~common].mean(),
    "spoiled copies correlate at 0.6": mean_r["spoiled at random"] > max(0.6, by_length + 0.3),
    "saliency brings no gain": by_saliency["low"] < 0,
    "synonyms are far weaker": mean_r["control: synonyms"] < mean_r["spoiled at random"] - 0.3,
    "fries are vetoed": verdicts.set_index("synonym").loc["fries", "verdict"] == "vetoed",
    "safe swaps are few": all(
        0 < len({swap.start for swap in safe_swaps(text, len(text))}) < 0.15 * len(words)
        for text, words in examples.values()
    ),
    "but enough for the widget": min(len(swappable(*shown)) for shown in examples.values()) >= 4,
    "the pair term is 0 without copies": histories[0]["pair"].max() == 0,
    "a copy switches it on": histories[1]["pair"][0] > 0,
    "no measurable gain": (gains["low"] < 0).all(),
}
