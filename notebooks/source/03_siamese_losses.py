# %% [markdown]
# # 03 · Siamese losses
#
# **Can pairs teach more than single essays?**
#
# Six marked essays are six examples. They are also fifteen *pairs*, and each pair says something
# too: these two deserve the same mark, or they don't. In this lesson you write losses on pairs and
# triplets. First they learn, on other prompts, a space in which a new class sorts itself by mark.
# Then you use them much as Kadaba and John do, on six essays alone, and see why that is harder.
#
# **You will be able to** write the contrastive and triplet losses, mine triplets, learn a metric,
# classify by prototypes, and read a network's loss curves.
#
# **Builds on:** [lesson 02](02_agreement_and_baselines.ipynb), and the tensors and gradients of
# [lab 02b](02b_inside_the_encoder.ipynb). **Time:** 90 minutes to work through, under 3 to run.
# The first run downloads a 270 MB model.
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

import ipywidgets as widgets
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import seaborn as sns
import torch
from torch import nn

import fsaes
from fsaes import metrics, plots
from fsaes.course import (
    agrees,
    check,
    lesson_data,
    lesson_source,
    live,
    matches,
    middle_states,
    recorded,
    tiny,
    whose,
    yours,
)
from fsaes.data import balanced_split, percentile_classes
from fsaes.evaluation.protocols import gain_interval
from fsaes.evaluation.prototypes import prototype_draws
from fsaes.models import CutShortWarning

plots.use_style()

# %% [markdown]
# ## 1. One network, and the usual loss
#
# DistilBERT is a transformer with six layers, pretrained to guess hidden words, which is **masked
# language modelling**. It is a smaller, *distilled* copy of BERT, and turns each token into a
# hidden state of 768 numbers. That of the first token, `[CLS]`, serves as the whole essay's
# embedding $x$. A linear **classification head** turns $x$ into one logit per class.
#
# ```
#      essay A                    essay B
#         │                          │
#   layers 0 to 3 ═══ frozen ═══ layers 0 to 3
#         │                          │
#   layers 4 and 5 ═ trained ═══ layers 4 and 5
#         │                          │
#        x_A ─────── distance ───── x_B
#         │             │            │
#     classifier    pair loss    classifier
#         │                          │
#   cross-entropy              cross-entropy
# ```
#
# **Siamese** means only that every essay goes through the same, **shared weights**, so that their
# embeddings can be compared. The space in which those lie is the **embedding space**, or *latent
# space*. Training a pretrained network further is called **fine-tuning**, and the layers that it
# leaves alone are **frozen**.
#
# Softmax turns the logits into probabilities $p$. **Cross-entropy** punishes a low probability for
# the right class $y$. With so few essays a network soon becomes certain of everything, so the paper
# also rewards **entropy**, which is high when the probabilities are even. A term that is added to a
# loss to limit overfitting is a **regulariser**:
#
# $$L_\text{class} = -\log p_y \;-\; 0.1\,H, \qquad H = -\sum_c p_c \log p_c$$
#
# For $p = (0.5, 0.5)$, both $-\log p_y$ and $H$ are 0.693, and the loss is 0.624.
#
# Your losses will train real networks in parts 4 and 5, so each must return a tensor that still has
# its gradient. `.item()`, `float()` and NumPy would all lose it.
#
# ### Exercise 1: cross-entropy, less the entropy (medium, 7 minutes)
#
# `logits` has a row for each essay, and `labels` is a tensor of their classes. Get $\log p$ from
# `.log_softmax(dim=1)`, and $p$ from that with `.exp()`. Don't take `.softmax().log()`: for the
# logits (120, 0), the second probability rounds to 0, whose logarithm is $-\infty$, and the loss
# becomes NaN.
#
# <details><summary>Hint 1: the idea</summary>
#
# Turn the logits into log probabilities. Work out both terms for each essay, and take the mean
# last.
# </details>
# <details><summary>Hint 2: some code</summary>
#
# `log_p = logits.log_softmax(dim=1)` has a row for each essay. `log_p[range(len(labels)), labels]`
# takes each row's right class.
# </details>


# %% nbgrader={"grade_id": "class_loss", "solution": true}
def class_loss(logits, labels):
    """Return the mean over essays of the cross-entropy less 0.1 times the entropy."""
    ### BEGIN SOLUTION
    log_p = logits.log_softmax(dim=1)
    entropy = -(log_p.exp() * log_p).sum(dim=1)
    return (-log_p[range(len(labels)), labels] - 0.1 * entropy).mean()
    ### END SOLUTION


# %% nbgrader={"grade_id": "class_loss_test", "points": 2}
check(
    class_loss,
    torch.tensor([[1.0, 1.0], [1.0, 4.0]]).log(),  # p is (0.5, 0.5) and (0.2, 0.8)
    torch.tensor([0, 1]),
    expect=0.3985,
    mistakes={
        "Entropy is rewarded, so subtract the entropy.": 0.5178,
        "That is cross-entropy alone.": 0.4581,
        "Take the mean over essays, not the sum.": 0.7969,
    },
    also={
        "There can be any number of classes.": (tiny.tensor(4, 3), torch.tensor([2, 0, 0, 1])),
        "A sure and wrong answer costs much.": (torch.tensor([[0.0, 7]]), torch.tensor([0])),
        "The loss must stay finite. Use log_softmax.": (
            torch.tensor([[120.0, 0]]),
            torch.tensor([1]),
        ),
    },
)
### BEGIN HIDDEN TESTS
assert matches(class_loss(torch.zeros(2, 3), torch.tensor([2, 0])), 0.9 * np.log(3))
found = class_loss(torch.tensor([[9.0, 0]], requires_grad=True), torch.tensor([1]))
assert matches(found, 9) and found.requires_grad
assert agrees(
    class_loss, lambda f, rng: f(tiny.drawn(rng, 5, 3), torch.tensor(rng.integers(0, 3, 5)))
)
### END HIDDEN TESTS

# %% [markdown]
# ## 2. Pairs and the contrastive loss
#
# The **contrastive loss** looks at the Euclidean distance $d$ between two embeddings. It pulls
# essays of one class together, and pushes the others apart until they are a **margin** $m$ away:
#
# $$L_\text{pair} = \begin{cases} d^2 & \text{same class} \\
# \max(0,\ m - d)^2 & \text{different classes} \end{cases}$$
#
# Take three essays on a line: A at 0 and B at 3 are weak, and C at 1 is strong. With $m = 2$:
#
# | pair | classes | $d$ | loss |
# |---|---|---|---|
# | A, B | same | 3 | 9 |
# | A, C | different | 1 | $(2 - 1)^2 = 1$ |
# | B, C | different | 2 | 0: far enough |
#
# Their mean is 3.333.
#
# ### Exercise 2: all pairs (easy, 3 minutes)
#
# One essay makes no pair, so its list is empty.
#
# <details><summary>Hint 1: the idea</summary>
#
# Two loops, the second starting after the first's position.
# </details>
# <details><summary>Hint 2: some code</summary>
#
# `for j in range(i + 1, n)`, inside a loop over `i`.
# </details>


# %% nbgrader={"grade_id": "all_pairs", "solution": true}
def all_pairs(n):
    """Return a list of every pair of positions (i, j) among n essays, with i < j."""
    ### BEGIN SOLUTION
    return [(i, j) for i in range(n) for j in range(i + 1, n)]
    ### END SOLUTION


# %% nbgrader={"grade_id": "all_pairs_test", "points": 1}
check(
    all_pairs,
    3,
    then=sorted,
    expect=[(0, 1), (0, 2), (1, 2)],
    mistakes={
        "An essay is no pair with itself.": [(0, 0), (0, 1), (0, 2), (1, 1), (1, 2), (2, 2)],
        "(0, 1) and (1, 0) are one pair.": [(0, 1), (0, 2), (1, 0), (1, 2), (2, 0), (2, 1)],
    },
    also={
        "It must work for any n.": (6,),
        "One essay makes no pair.": (1,),
        "Return a list, which has a length.": lambda f: len(f(4)),
    },
)
### BEGIN HIDDEN TESTS
assert len({tuple(pair) for pair in all_pairs(30)}) == len(all_pairs(30)) == 435
assert agrees(all_pairs, lambda f, rng: sorted(f(int(rng.integers(2, 12)))))
### END HIDDEN TESTS

# %% [markdown]
# ### Exercise 3: the contrastive loss (medium, 7 minutes)
#
# `embeddings` has a row for each essay, `labels` is a list, and `pairs` is a list of (i, j).
# `torch.dist(a, b)` is a distance, and $\max(0, x)$ is `x.relu()`. Average a list with
# `sum(losses) / len(losses)`, because `torch.tensor(losses)` would lose the gradient.
#
# <details><summary>Hint 1: the idea</summary>
#
# Loop over the pairs. Measure the distance, choose the case by the two labels, and add up.
# </details>
# <details><summary>Hint 2: some code</summary>
#
# With `d = torch.dist(embeddings[i], embeddings[j])`, the second case is
# `(margin - d).relu() ** 2`.
# </details>


# %% nbgrader={"grade_id": "contrastive_loss", "solution": true}
def contrastive_loss(embeddings, labels, pairs, margin):
    """Return the mean contrastive loss of the given pairs of rows."""
    ### BEGIN SOLUTION
    total = 0
    for i, j in pairs:
        d = torch.dist(embeddings[i], embeddings[j])
        total += d**2 if labels[i] == labels[j] else (margin - d).relu() ** 2
    return total / len(pairs)
    ### END SOLUTION


# %% nbgrader={"grade_id": "contrastive_loss_test", "points": 2}
line, pairs = torch.tensor([[0.0], [3.0], [1.0]]), [(0, 1), (0, 2), (1, 2)]
check(
    contrastive_loss,
    *(line, [0, 0, 1], pairs, 2),
    expect=3.333,
    mistakes={"The cases are swapped: pull the same class together.": 1.667, "Take the mean.": 10},
    also={
        "A pair beyond the margin costs nothing. Take max(0, ...), then square.": (
            *(line, [0, 0, 1], pairs, 1.5),
        ),
        "Use only the pairs given, and the Euclidean distance over all the columns.": (
            *(tiny.tensor(5, 3), [4, 9, 4, 9, 2], [(0, 2), (0, 1), (1, 3), (2, 4)], 5.0),
        ),
    },
)
### BEGIN HIDDEN TESTS
plane = torch.tensor([[0.0, 0], [3, 4], [0, 1]], requires_grad=True)
found = contrastive_loss(plane, [5, 7, 5], [(0, 1), (0, 2)], 8)
assert matches(found, 5) and matches(contrastive_loss(plane, [5, 7, 5], [(0, 1)], 2), 0)
assert matches(torch.autograd.grad(found, plane)[0], [[1.8, 1.4], [-1.8, -2.4], [0, 1]])
assert agrees(
    contrastive_loss,
    lambda f, rng: f(tiny.drawn(rng, 4, 3), [0, 1, 0, 2], [(0, 1), (0, 2), (1, 3)], 3.0),
)
### END HIDDEN TESTS

# %% [markdown]
# ## 3. Triplets
#
# The contrastive loss wants a whole class in one spot, though two weak essays can be weak in very
# different ways. The **triplet loss** asks for less. An **anchor** $a$ need only be *nearer* to a
# **positive** $p$ of its own class than to a **negative** $n$ of another, by the margin $m$:
#
# $$L_\text{triplet} = \max\big(0,\ d(a, p)^2 - d(a, n)^2 + m\big)$$
#
# Our three essays give two triplets. (A, B, C) costs 9 - 1 + 2 = 10, and (B, A, C) costs
# 9 - 4 + 2 = 7. C has no classmate, so it is never an anchor.
#
# ### Exercise 4: all triplets (medium, 5 minutes)
#
# `labels` is a list with each essay's class. If there is no triplet, return an empty list.
#
# <details><summary>Hint 1: the idea</summary>
#
# Three loops over the positions. Keep a triplet if the positive is another essay with the anchor's
# label, and the negative has a different label.
# </details>
# <details><summary>Hint 2: some code</summary>
#
# The condition is `a != p and labels[a] == labels[p] and labels[n] != labels[a]`.
# </details>


# %% nbgrader={"grade_id": "all_triplets", "solution": true}
def all_triplets(labels):
    """Return a list of every (anchor, positive, negative), as positions."""
    ### BEGIN SOLUTION
    essays = range(len(labels))
    positives = [(a, p) for a in essays for p in essays if a != p and labels[a] == labels[p]]
    return [(a, p, n) for a, p in positives for n in essays if labels[n] != labels[a]]
    ### END SOLUTION


# %% nbgrader={"grade_id": "all_triplets_test", "points": 2}
check(
    all_triplets,
    [0, 0, 1],
    then=sorted,
    expect=[(0, 1, 2), (1, 0, 2)],
    mistakes={
        "Order matters here: each essay of a pair gets a turn as the anchor.": [(0, 1, 2)],
        "An essay cannot be its own positive.": [
            *[(0, 0, 2), (0, 1, 2), (1, 0, 2), (1, 1, 2)],
            *[(2, 2, 0), (2, 2, 1)],
        ],
    },
    also={
        "A class can have many essays, in any place.": ([5, 3, 5, 8, 5, 3],),
        "Return a list, which has a length.": lambda f: len(f([0, 0, 1])),
        "With one essay a class there is no triplet.": ([4, 2],),
    },
)
### BEGIN HIDDEN TESTS
assert len({tuple(triplet) for triplet in all_triplets([0, 1, 2, 0, 1, 2])}) == 24
assert len(all_triplets([0, 1, 2])) == 0
assert agrees(all_triplets, lambda f, rng: sorted(f(rng.permutation([0, 0, 1, 1, 1, 2]).tolist())))
### END HIDDEN TESTS

# %% [markdown]
# ### Exercise 5: the triplet loss (medium, 5 minutes)
#
# `embeddings` has a row for each essay, and any number of columns. `triplets` is a list of
# (anchor, positive, negative). Square the Euclidean distances.
#
# <details><summary>Hint 1: the idea</summary>
#
# For each triplet you need two squared distances, both from the anchor.
# </details>
# <details><summary>Hint 2: some code</summary>
#
# `(embeddings[a] - embeddings[p]).square().sum()` is one of them, and `.relu()` is the max.
# </details>


# %% nbgrader={"grade_id": "triplet_loss", "solution": true}
def triplet_loss(embeddings, triplets, margin):
    """Return the mean triplet loss of the given triplets of rows."""
    ### BEGIN SOLUTION
    squared = torch.cdist(embeddings, embeddings) ** 2
    each = [(squared[a, p] - squared[a, n] + margin).relu() for a, p, n in triplets]
    return sum(each) / len(each)
    ### END SOLUTION


# %% nbgrader={"grade_id": "triplet_loss_test", "points": 2}
check(
    triplet_loss,
    *(torch.tensor([[0.0], [3.0], [1.0]]), [(0, 1, 2), (1, 0, 2)], 2),
    expect=8.5,
    mistakes={"Square the distances.": 3.5, "The positive and the negative are swapped.": 0},
    also={
        "A triplet that is already right costs nothing. Take max(0, ...) of each.": (
            *(torch.tensor([[0.0], [1.0], [4.0]]), [(0, 1, 2), (1, 2, 0)], 2),
        ),
        "Use the margin given, and the Euclidean distance over all the columns.": (
            *(tiny.tensor(5, 3), [(0, 1, 2), (0, 2, 1), (3, 4, 0), (4, 1, 3)], 3.5),
        ),
    },
)
### BEGIN HIDDEN TESTS
plane = torch.tensor([[0.0, 0], [3, 4], [0, 1]], requires_grad=True)
found = triplet_loss(plane, [(0, 1, 2), (0, 2, 1)], 1)
assert matches(found, 12.5)
assert matches(torch.autograd.grad(found, plane)[0], [[-3, -3], [3, 4], [0, -1]])
assert agrees(
    triplet_loss, lambda f, rng: f(tiny.drawn(rng, 4, 3), [(0, 1, 2), (2, 3, 0), (1, 0, 3)], 2.0)
)
### END HIDDEN TESTS

# %% [markdown]
# To feel the difference, forget the network and let each of your losses move nine points directly,
# by gradient descent.
#
# **Predict before you run:** which loss shrinks each class to a dot? What happens at a margin of 0?

# %%
my_pairs, my_contrastive = yours(all_pairs), yours(contrastive_loss)
my_triplets, my_triplet = yours(all_triplets), yours(triplet_loss)


def pair_loss(name, embeddings, labels, margin):
    if name == "contrastive":
        return my_contrastive(embeddings, labels.tolist(), my_pairs(len(labels)), margin)
    return my_triplet(embeddings, my_triplets(labels.tolist()), margin)


start = torch.tensor(np.random.default_rng(0).normal(size=(9, 2)), dtype=torch.float32)
groups = torch.arange(3).repeat(3)


def descend(name, margin):
    points = start.clone().requires_grad_()
    for _ in range(50):
        loss = pair_loss(name, points, groups, margin)
        if loss > 0:
            points = points - torch.autograd.grad(loss, points)[0]
    return points.detach()


# %%
def show_margin(margin):
    figure, axes = plt.subplots(1, 2, figsize=(8, 3.6), sharex=True, sharey=True)
    for ax, name in zip(axes, ["contrastive", "triplet"], strict=True):
        end = descend(name, margin)
        ax.plot(*torch.stack([start, end]).permute(2, 0, 1), color="0.85", zorder=0)
        for group, marker in enumerate("voD"):
            ax.scatter(*end[groups == group].T, marker=marker, label=f"class {group}")
        ax.set(title=f"{name}, margin {margin:g}", xlabel="first dimension", aspect="equal")
    axes[0].set(ylabel="second dimension", xlim=(-3, 3), ylim=(-3, 3))
    axes[1].legend(loc="center left", bbox_to_anchor=(1, 0.5))
    return figure


show_margin(2)
plt.show()

# %%
live(show_margin, margin=widgets.FloatSlider(1, min=0, max=4, step=0.25))

# %% [markdown]
# The grey lines lead back to where each point began. The contrastive loss collapses each class to a
# dot, and pushes the dots a margin apart. At a margin of 0 nothing pushes, so the three dots simply
# stay at their classes' means, however close together those lie. A network then has an easy way to
# a loss of 0, which is to give every essay the same embedding. That is called **collapse**. The
# margin is there to forbid that. The triplet loss stops once the order is right by the margin, and
# leaves each class some variety.
#
# ## 4. Metric learning
#
# Training an embedding so that distance means something is **metric learning**. It is what Siamese
# networks were made for: learn the space where labels are plentiful, and then use it on new cases
# with one example each. We learn on a **source** of 300 marked essays on *other* prompts.
#
# A batch of 24 essays holds 2,688 triplets, and many are already in order. Choosing the ones to
# train on is **triplet mining**. An anchor's **hardest** triplet has its farthest positive and its
# nearest negative. FaceNet, the paper behind this loss, warns that those can collapse the
# embedding. It takes every anchor and positive with a **semi-hard** negative instead: one that is
# farther from the anchor than the positive is, but only just.
#
# Put class 0 at 0 and 3, and class 1 at 1, 5 and 11. The anchor at 0 is 3 from its positive. Its
# negative at 1 is too near, so we take the one at 5.
#
# ### Exercise 6: semi-hard triplets (harder, 12 minutes)
#
# For every anchor and each of its positives, take the *nearest* of the negatives that are farther
# from the anchor than that positive. If there is none, leave that pair out, so the list may be
# empty. No two distances are equal. You only choose positions here, so you need no gradient.
#
# <details><summary>Hint 1: the idea</summary>
#
# Work out all the distances once. For each pair of an anchor and a positive, list the negatives
# that are far enough, and choose among them by their distance to the anchor.
# </details>
# <details><summary>Hint 2: some code</summary>
#
# `torch.cdist(embeddings, embeddings).tolist()` is the table of distances, as lists, which are
# quick in a loop. `min(farther, key=lambda n: distance[a][n])` chooses a position by it.
# </details>


# %% nbgrader={"grade_id": "semi_hard_triplets", "solution": true}
def semi_hard_triplets(embeddings, labels):
    """Return a list of (anchor, positive, semi-hard negative). labels is a list."""
    ### BEGIN SOLUTION
    triplets = []
    for a, distance in enumerate(torch.cdist(embeddings, embeddings).tolist()):
        positives = [p for p, label in enumerate(labels) if label == labels[a] and p != a]
        negatives = [n for n, label in enumerate(labels) if label != labels[a]]
        for p in positives:
            farther = [n for n in negatives if distance[n] > distance[p]]
            if farther:
                triplets.append((a, p, min(farther, key=distance.__getitem__)))
    return triplets
    ### END SOLUTION


# %% nbgrader={"grade_id": "semi_hard_triplets_test", "points": 3}
check(
    semi_hard_triplets,
    *(torch.tensor([[0.0], [3], [1], [5], [11]]), [0, 0, 1, 1, 1]),
    then=sorted,
    expect=[(0, 1, 3), (1, 0, 4), (3, 2, 0), (4, 2, 0), (4, 3, 1)],
    mistakes={
        "Of the negatives that are far enough, take the nearest.": [
            *[(0, 1, 4), (1, 0, 4), (3, 2, 0), (4, 2, 0), (4, 3, 0)]
        ],
    },
    also={
        "Distances are Euclidean, over all columns.": (tiny.tensor(9, 4).detach(), [7, 2, 5] * 3),
        "With one class there is no negative.": (tiny.tensor(2, 2).detach(), [1, 1]),
    },
)
### BEGIN HIDDEN TESTS
assert agrees(semi_hard_triplets, lambda f, rng: sorted(f(tiny.drawn(rng, 8, 3), [0, 1] * 4)))
### END HIDDEN TESTS

# %% [markdown]
# To keep this quick, the encoder stays frozen. Each essay is its mean hidden state in the fourth of
# MiniLM's six layers, which knows more of grammar than the last does. Your losses train a linear
# map from those 384 numbers to 8. Two regularisers keep it general. **Dropout** silences a random
# half of the inputs at each step, and **weight decay** shrinks every weight a little, much as *L2
# regularisation*, a penalty on their squares, would. The optimiser, AdamW, is explained in the next
# lab. Reading the essays takes about a minute, the first time.

# %%
essays = lesson_data(CORPUS)
essays["label"] = percentile_classes(essays["score"], 3)
source = lesson_source(essays, 27 if QUICK else 300)  # its scores are three classes too

of_source, of_class = map(torch.from_numpy, middle_states(source, essays))
centre, spread = of_source.mean(dim=0), of_source.std(dim=0)
of_source, of_class = (of_source - centre) / spread, (of_class - centre) / spread
source_labels = torch.tensor(source["score"].tolist()).long()


def learn_metric(loss_of, labels=source_labels, steps=5 if QUICK else 200):
    """Train on the source, in batches of 8 essays a class. Return our own essays' embeddings."""
    torch.manual_seed(1)
    rng = np.random.default_rng(1)
    network = nn.Sequential(nn.Dropout(0.5), nn.Linear(384, 8))
    optimizer = torch.optim.AdamW(network.parameters(), lr=3e-3, weight_decay=10)
    schedule = torch.optim.lr_scheduler.LinearLR(optimizer, 1, 0, steps)  # the rate falls to 0
    for _ in range(steps):
        batch = np.concatenate([rng.permutation(np.flatnonzero(labels == c))[:8] for c in range(3)])
        optimizer.zero_grad()
        loss_of(network(of_source[batch]), labels[batch]).backward()
        optimizer.step()
        schedule.step()
    return network.eval()(of_class).detach()


# %% [markdown]
# **Predict before you run:** the map has never seen our prompt. Will our essays sort themselves?
#
# To see 384 or 8 dimensions, **principal component analysis** (PCA) draws the essays along the two
# directions in which they differ most. Papers say that it *projects* them down.

# %%
my_semi_hard, my_class_loss = yours(semi_hard_triplets), yours(class_loss)


def mined_by(mine):
    return lambda x, labels: my_triplet(x, mine(x.detach(), labels.tolist()), 1.0)


spaces = {
    "no training": of_class,
    "contrastive": learn_metric(partial(pair_loss, "contrastive", margin=2.0)),
    "triplet, semi-hard": learn_metric(mined_by(my_semi_hard)),
}
_, axes = plt.subplots(1, 3, figsize=(10, 3.2))
for ax, (name, vectors) in zip(axes, spaces.items(), strict=True):
    plots.embedding_map(vectors, essays["label"], f"Our essays: {name}", ax)
axes[2].legend(title="human's class", loc="center left", bbox_to_anchor=(1, 0.5))
plt.show()

# %% [markdown]
# Before training, the classes differ along a direction that holds little of the variance, so
# distance mostly measures other things. After it they line up **from weak to strong**, with no mark
# from this prompt. Neighbouring classes still overlap, as two raters' marks would.
#
# Now a teacher marks one essay of each class. Few-shot papers call those the **support set**, and
# the essays to be scored the **queries**. A class's **prototype** is the mean embedding of its
# support essays, and a query gets the class of the nearest prototype. We repeat that over many
# draws, beside two **controls**. One has the source's marks shuffled, to show what seeing the
# essays is worth without their marks. The other uses no pairs: it trains three of the eight numbers
# as logits, with your class loss.
#
# **Predict before you run:** which control will do as well as the pair losses?

# %%
shuffled = source_labels[np.random.default_rng(0).permutation(len(source))]
spaces["control: shuffled marks"] = learn_metric(mined_by(my_semi_hard), shuffled)
spaces["control: cross-entropy"] = learn_metric(lambda x, y: my_class_loss(x[:, :3], y))[:, :3]
one_shot = prototype_draws(spaces, essays["label"], shots=1, draws=60)

_, ax = plt.subplots(figsize=(7.5, 4.4))
trained_with = whose(my_contrastive, my_triplet, my_semi_hard)
plots.draws(one_shot, f"One marked essay a class, with {trained_with} losses", "accuracy", ax=ax)
ax.axvline(1 / 3, color="0.4", linestyle=":")
ax.set(xlabel="balanced accuracy (the dotted line is chance)", ylabel="embedding")
plt.show()

of = dict(list(one_shot.groupby("scorer", sort=False)))
learnt = pd.DataFrame({n: gain_interval(of[n], of["no training"], "accuracy") for n in [*of][1:]}).T
learnt.rename_axis("against no training, with its 95% interval").round(3)

# %% [markdown]
# **Both of your losses work**: from the same three marks, far more essays get the right class.
# Shuffled marks only do harm, so it is the source's marks that teach. But plain cross-entropy does
# at least as well. The gain comes from learning the space elsewhere, and pairs are one way to do
# that. They matter most where, as with faces, the new classes were never seen in training.
#
# ## 5. Close to the paper's setting: six essays, and no source
#
# We call both the contrastive and the triplet loss a **pair loss**. The paper trains on
# $2 L_\text{class} + 0.1 L_\text{pair}$, which counts the class loss of both essays of a pair, or
# on $L_\text{class} + 0.1 L_\text{triplet}$, which counts the anchor's. A loss is also called an
# **objective**. One with several terms is *multi-criterion*, and adding them with weights
# *scalarises* it. The paper writes the margin as $\alpha$, and $\max(0, x)$ as $[x]_+$. Its *loss
# landscape* is the loss as a function of the weights, and a *plateau* is a flat part of that.
#
# The paper has one essay a class, and two for triplets. We give every loss two, from each of three
# classes. The paper reads 512 tokens for 40 epochs, and so does `SiameseScorer` by default. To save
# time **we read 128 tokens, for 15 epochs**, or passes over the training essays.

# %%
SMALL = {"max_tokens": 32, "epochs": 3} if QUICK else {"max_tokens": 128, "epochs": 15}
SMALL["device"] = "cpu"  # so that your code need not move its tensors to a GPU
train, validation, test = balanced_split(essays, 2, by="label", max_held_out=8 if QUICK else 30)

cut = fsaes.SiameseScorer(**SMALL).cut_short(essays["text"])
print(f"{len(train)} essays to train on, {len(validation)} to validate, {len(test)} to test.")
print(f"{cut.mean():.0%} of the essays are cut short: the network sees only their opening.")
warnings.simplefilter("ignore", CutShortWarning)  # now that we know

# %% [markdown]
# Training one network on two losses at once is **multi-task learning**. `SiameseScorer` holds the
# network and its training loop, which you will write yourself in the next lab. Here it takes its
# whole loss from you. Running the network on every pair in turn would read each essay five times an
# epoch. The scorer embeds each essay once and hands you all six, which gives the same gradient. So
# an epoch is a single update.
#
# **Predict before you run:** will the loss on the validation essays fall as the training loss does?


# %%
def whole_loss(name, embeddings, logits, labels):
    each = my_class_loss(logits, labels)
    if name == "cross_entropy":
        return each
    classified = 2 if name == "contrastive" else 1  # both essays of a pair; a triplet's anchor
    return classified * each + 0.1 * pair_loss(name, embeddings, labels, margin=1.0)


NAMES = ["cross_entropy", "contrastive", "triplet"]
scorers = {}
for name in NAMES:
    scorers[name] = fsaes.SiameseScorer(partial(whole_loss, name), validate_every=3, **SMALL)
    scorers[name].fit(train["text"], train["label"], (validation["text"], validation["label"]))

# %%
_, axes = plt.subplots(2, 3, figsize=(10, 5), sharex=True)
for (top, bottom), (name, scorer) in zip(axes.T, scorers.items(), strict=True):
    for ax, term in [(top, "loss"), (bottom, "cross_entropy")]:
        history = scorer.history_
        sns.lineplot(history, x="epoch", y=term, hue="split", style="split", ax=ax, legend=False)
    bottom.axhline(np.log(3), color="0.5", linestyle=":")
    top.set(title=name, ylabel="whole loss")
    bottom.set(ylabel="its cross-entropy term", ylim=(0, 1.7))
axes[1, 0].legend(axes[1, 0].lines, ["training", "validation", "guessing"])
plt.show()

# %% [markdown]
# Every training loss falls: a network with millions of weights can memorise six essays. The lower
# row shows the one term that all three share. On the validation essays it falls far less, and
# levels off. That gap is overfitting: only part of what was learnt carries over. The upper row adds
# different terms for each network, so don't compare its heights. The training curves jitter because
# of dropout, a regulariser that here silences a tenth of the network's signals at each step.
#
# Now the test essays. Their embeddings have 768 dimensions, so we draw them by PCA again. Compare
# the axes' scales too.

# %%
embeddings = {name: scorer.transform(test["text"]) for name, scorer in scorers.items()}
predicted = {name: scorers[name].predict(test["text"], embeddings[name]) for name in NAMES}
accuracy = {name: metrics.accuracy(test["label"], predicted[name]) for name in NAMES}

_, axes = plt.subplots(2, 3, figsize=(10, 6.2))
for (top, bottom), name in zip(axes.T, NAMES, strict=True):
    plots.confusion(test["label"], predicted[name], f"{name}: accuracy {accuracy[name]:.2f}", top)
    plots.embedding_map(embeddings[name], test["label"], f"{name}: test essays", bottom)
axes[1, 2].legend(title="human's class", loc="center left", bbox_to_anchor=(1, 0.5))
plt.show()

# %% [markdown]
# Weak and strong essays move apart, and the middle class overlaps both. But is that the pair loss's
# doing, or cross-entropy's? And this is one draw, which lesson 02 taught us to distrust. Many draws
# would be too slow for a lesson, so we ran them beforehand, and `recorded` loads them. The right
# panel repeats our task. The left one drops the middle class, and trains on three essays of each
# other class.
#
# **Predict before you run:** will either pair loss beat cross-entropy, with an interval above 0?

# %%
runs = recorded("siamese").query("variant == 'plain' and augment == 0")
ends, three = runs.query("classes == 2"), runs.query("classes == 3 and shots == 2")
_, (left, right) = plt.subplots(1, 2, figsize=(10, 4.6), sharey=True)
plots.draws(ends, "Weak or strong, from three of each", "accuracy", ax=left)
plots.draws(three, "Three classes, from two of each", "accuracy", ax=right).set_ylabel("")
plt.show()

by_scorer = dict(list(three.groupby("scorer")))
gains = {n: gain_interval(by_scorer[n], by_scorer["cross_entropy"], "accuracy") for n in NAMES[1:]}
pd.DataFrame(gains).T.rename_axis("three classes, against cross-entropy").round(3)

# %% [markdown]
# All three networks really learn: on average each is above chance. But here **the pairs add nothing
# that we can measure**. Fifteen pairs made from six marks hold no more information than the six
# marks. A pair loss changes *how* the network uses them, by making it ignore whatever differs
# between two essays of one class, and two essays show very little of how a class can vary. **That
# is the difference from part 4**, where each class had a hundred essays on many prompts, and the
# teacher's few marks only placed the prototypes.
#
# The paper found much the same, on another corpus and with whole essays. Its pair losses mostly
# fell short of cross-entropy, which it calls the *baseline*, until they had lesson 04's copies. The
# paper also suggests **clustering** the embeddings, to find groups of pupils who need support. Such
# a use of an embedding is a *downstream task*.
#
# ### Written question (5 minutes)
#
# Six marked essays make fifteen pairs. Why is that not like having fifteen marked essays, and what
# does a pair loss change?
#
# Double-click the next cell, and answer in a few sentences.

# %% [markdown] nbgrader={"grade_id": "pairs_and_marks", "solution": true, "points": 2}
# One point: every pair's label follows from the six marks, so the pairs hold no new information,
# and show no new writing. One point: the loss changes how the marks are used, by shaping the
# distances between embeddings, so that the network ignores what differs within a class.

# %% [markdown]
# ## 6. Optional: was FaceNet right about the hardest triplets?
#
# Put class 0 at 0, 1 and 4, and class 1 at 3 and 9. The anchor at 0 has its farthest positive at 4,
# and its nearest negative at 3.
#
# ### Exercise 7: the hardest triplets (harder, 12 minutes)
#
# Give one triplet for each anchor, in the anchors' order. Leave out an essay that has no positive
# or no negative. No two distances are equal. You only choose positions here, so you need no
# gradient.
#
# <details><summary>Hint 1: the idea</summary>
#
# For each anchor, list the positions of its positives and of its negatives. Choose from each list
# by the distance to the anchor.
# </details>
# <details><summary>Hint 2: some code</summary>
#
# `torch.cdist(embeddings, embeddings)` is the table of distances, and
# `max(positives, key=lambda p: distance[a, p])` chooses a position by it.
# </details>


# %% nbgrader={"grade_id": "hardest_triplets", "solution": true}
def hardest_triplets(embeddings, labels):
    """Return a list of (anchor, farthest positive, nearest negative). labels is a list."""
    ### BEGIN SOLUTION
    distance = torch.cdist(embeddings, embeddings)
    triplets = []
    for a, label in enumerate(labels):
        positives = [p for p, other in enumerate(labels) if other == label and p != a]
        negatives = [n for n, other in enumerate(labels) if other != label]
        if positives and negatives:
            farthest = positives[distance[a, positives].argmax()]
            nearest = negatives[distance[a, negatives].argmin()]
            triplets.append((a, farthest, nearest))
    return triplets
    ### END SOLUTION


# %% nbgrader={"grade_id": "hardest_triplets_test", "points": 3}
check(
    hardest_triplets,
    *(torch.tensor([[0.0], [1], [4], [3], [9]]), [0, 0, 0, 1, 1]),
    expect=[(0, 2, 3), (1, 2, 3), (2, 0, 3), (3, 4, 2), (4, 3, 2)],
    mistakes={
        "The hardest positive is the farthest.": [
            *[(0, 1, 3), (1, 0, 3), (2, 1, 3), (3, 4, 2), (4, 3, 2)]
        ],
        "The hardest negative is the nearest.": [
            *[(0, 2, 4), (1, 2, 4), (2, 0, 4), (3, 4, 0), (4, 3, 0)]
        ],
    },
    also={
        "Distances are Euclidean, over all columns.": (tiny.tensor(9, 4).detach(), [7, 2, 5] * 3),
        "An essay alone in its class is no anchor.": (tiny.tensor(4, 2).detach(), [3, 8, 3, 3]),
        "With one class there is no negative.": (tiny.tensor(2, 2).detach(), [1, 1]),
    },
)
### BEGIN HIDDEN TESTS
plane = torch.tensor([[0.0, 0], [3, 3], [0, 5], [1, 0], [6, 0], [9, 9]])
### PART 1: choosing the positive and the negative
found = hardest_triplets(plane[:5], [4, 4, 4, 6, 6])
assert matches(found, [(0, 2, 3), (1, 0, 3), (2, 0, 3), (3, 4, 0), (4, 3, 1)])
assert agrees(hardest_triplets, lambda f, rng: f(tiny.drawn(rng, 8, 3), [0, 1] * 4))
### PART 1: essays that cannot be anchors
assert matches(hardest_triplets(plane[3:], [2, 1, 2]), [(0, 2, 1), (2, 0, 1)])
assert len(hardest_triplets(plane, [5] * 6)) == 0
assert agrees(
    hardest_triplets,
    lambda f, rng: f(tiny.drawn(rng, 5, 3), rng.permutation([0, 0, 0, 1, 2]).tolist()),
)
### END HIDDEN TESTS

# %% [markdown]
# **Predict before you run:** will training on only the hardest triplets teach more, or less?

# %%
mined = {
    "semi-hard": spaces["triplet, semi-hard"],
    "hardest": learn_metric(mined_by(yours(hardest_triplets))),
}
by_mining = prototype_draws(mined, essays["label"], draws=60).groupby("scorer")["accuracy"].mean()
sizes = pd.Series({name: torch.pdist(x).mean().item() for name, x in mined.items()})
pd.DataFrame({"one-shot accuracy": by_mining, "mean distance between essays": sizes}).round(2)

# %% [markdown]
# Less. Neighbouring classes overlap, so an anchor's hardest triplet is nearly always in the wrong
# order, and no map could mend them all. The easiest way to lower that loss is to shrink every
# distance, which is the collapse that FaceNet warns of.

# %% [markdown]
# ## Take-aways
#
# - A Siamese network is one network, with a loss that compares its outputs.
# - The contrastive loss collapses each class. The triplet loss only orders distances.
# - Metric learning works when many marked essays teach the space, and a few only place prototypes.
# - Mine semi-hard triplets. With noisy marks, the hardest ones collapse the embedding.
# - Pairs multiply the terms in the loss, not the information in the marks.
# - A falling training loss on six essays shows overfitting. Look at held-out essays, over several
#   draws.
#
# ## Check your understanding
#
# <details><summary>1. What does each pair loss do with one essay a class?</summary>
#
# There is no triplet, and `SiameseScorer` refuses. The contrastive loss has only pairs of different
# classes, and once those are a margin apart it is 0. Lesson 04 supplies the missing partners.
# </details>
#
# <details><summary>2. Does the triplet loss know that "strong" is beyond "middle"?</summary>
#
# No. All three losses treat classes as unordered names, so calling a weak essay strong costs no
# more than calling it middling. `FewShotScorer` treats marks as numbers.
# </details>
#
# <details><summary>3. How else could a network lower the triplet loss, once the order is right?
# </summary>
#
# By scaling every embedding up, which widens each gap until it clears the margin. That is why many
# systems fix the embeddings' length at 1, as lesson 06's model does.
# </details>
#
# ## Challenge
#
# Measure the typical squared distance between two essays' embeddings, and compare it with the
# triplet margin of 1. Try three wider margins, and choose by validation accuracy. Then try the pair
# loss alone, with `SiameseScorer("triplet", margin=chosen, cross_entropy_weight=0,
# entropy_weight=0, **SMALL)`. Does either beat a margin of 1, on five new draws that leave out the
# validation essays? Allow five minutes to run.
#
# ## Further reading
#
# - Kadaba, S. and John, A. (n.d.). *Making the Most of Your Data: Few Shot Learning for Automated
#   Essay Scoring*. Stanford CS224N project report. Sections 4.1.1 and 5.4.1, and appendices A.1,
#   A.2 and A.5.
# - Hadsell, R., Chopra, S. and LeCun, Y. (2006). *Dimensionality Reduction by Learning an Invariant
#   Mapping*. IEEE Conference on Computer Vision and Pattern Recognition, 2, 1735–1742.
#   <https://doi.org/10.1109/CVPR.2006.100> The contrastive loss.
# - Schroff, F., Kalenichenko, D. and Philbin, J. (2015). *FaceNet: A Unified Embedding for Face
#   Recognition and Clustering*. IEEE Conference on Computer Vision and Pattern Recognition,
#   815–823. <https://doi.org/10.1109/CVPR.2015.7298682> The triplet loss, and semi-hard mining.
# - Snell, J., Swersky, K. and Zemel, R. (2017). *Prototypical Networks for Few-Shot Learning*.
#   Advances in Neural Information Processing Systems, 30. <https://arxiv.org/abs/1703.05175>
# - [`fsaes/models/siamese/losses.py`](../fsaes/models/siamese/losses.py) and
#   [`training.py`](../fsaes/models/siamese/training.py): your exercises without loops, and the
#   training loop.
#
# Back: [02b Inside the encoder](02b_inside_the_encoder.ipynb) ·
# Next: [03b Train your own Siamese network](03b_train_a_siamese_network.ipynb)

# %% tags=["regression"]
from sklearn.decomposition import PCA

from fsaes.models.siamese.losses import Objective

same = {}
for name, scorer in scorers.items():
    real = torch.tensor(embeddings[name][:12], requires_grad=True)
    given = real, scorer.network_.classifier(real), torch.tensor(test["label"][:12].tolist())
    both = [whole_loss(name, *given), Objective(name, 1.0, 0.1, 0.1, 1.0)(*given)["loss"]]
    same[f"{name}: loss"] = both
    same[f"{name}: gradient"] = [torch.autograd.grad(x, real, retain_graph=True)[0] for x in both]
first = {name: s.history_.groupby("split").first() for name, s in scorers.items()}
last = {name: s.history_.groupby("split").last() for name, s in scorers.items()}
results = {
    **{f"{name}: first loss": first[name].loc["train", "loss"] for name in NAMES},
    **{
        f"{name}: last {s} loss": last[name].loc[s, "loss"]
        for name in NAMES
        for s in last[name].index
    },
    **one_shot.groupby("scorer")["accuracy"].mean().add_prefix("one shot: "),
}
ends_at = {(name, margin): descend(name, margin) for name in NAMES[1:] for margin in [0, 2]}
means = runs.query("shots > 1").pivot_table("accuracy", "scorer", "classes")
claims = {
    "contrastive collapses a class": ends_at["contrastive", 2][groups == 0].std(dim=0).max() < 0.02,
    "triplet leaves variety": ends_at["triplet", 2][groups == 0].std(dim=0).max() > 0.05,
    "with no margin, each stays at its mean": torch.allclose(
        ends_at["contrastive", 0], start.view(3, 3, 2).mean(dim=0).repeat(3, 1), atol=0.02
    ),
    "the dots end a margin apart": torch.pdist(ends_at["contrastive", 2][:3]).min() > 1.95,
    "training losses fall": all(
        last[n].loc["train", "loss"] < first[n].loc["train", "loss"] / 2 for n in NAMES
    ),
    "validation is a little below guessing": all(
        0 < np.log(3) - last[n].loc["validation", "cross_entropy"] < 0.3 for n in NAMES
    ),
    "both losses gain 0.07": learnt["gain"][:2].min() > 0.07 and learnt["low"][:2].min() > 0,
    "shuffled marks do harm": learnt["high"]["control: shuffled marks"] < 0,
    "cross-entropy does as well": learnt["gain"].iloc[-1] > learnt["gain"][:2].max() - 0.03,
    "the classes line up": abs(
        np.corrcoef(PCA(1).fit_transform(spaces["contrastive"])[:, 0], essays["label"])[0, 1]
    )
    > 0.6,
    "the hardest collapse": by_mining["hardest"] < by_mining["semi-hard"] - 0.07
    and sizes["hardest"] < sizes["semi-hard"] / 3,
    "no tidy islands": max(accuracy.values()) < 0.8,
    "each network is above chance": (means.loc[NAMES] > 1 / means.columns + 0.05).all(axis=None),
    "pairs add nothing measurable": all(g["low"] < 0 for g in gains.values()),
}
