# %% [markdown]
# # 03b · Train your own Siamese network
#
# **Lab: can you train a Siamese network yourself?**
#
# In lesson 03 you wrote the losses, and `SiameseScorer` did the rest. Now you write the rest: you
# freeze DistilBERT, build a Siamese network, and write its training loop. It first learns a metric
# on other prompts, and then has only six essays, much as in the paper. Last, you diagnose four runs
# that went wrong.
#
# ```
#              read once                      read at every update
# essay ──▶ layers 0 to 3 ──▶ states ──▶ layers 4 and 5 ──▶ embedding ──▶ classifier ──▶ logits
#            frozen (1)                   your network (2)      │                          │
#                                                           pair loss ──── step (3) ── class loss
# ```
#
# **You will be able to** freeze layers, write an `nn.Module`, write a training step and a loop with
# validation, and read a fault from a run's curves.
#
# **Builds on:** [lesson 03](03_siamese_losses.ipynb), and the training loop of
# [lab 02b](02b_inside_the_encoder.ipynb). **Time:** 90 minutes to work through, under 3 to run.
# **Look up:** the [glossary](glossary.md) and the [formulas](formulas.md).
#
# *On Binder, shut the last lesson's kernel down first (Kernel ▸ Shut Down All Kernels), or you will
# run out of memory. Binder keeps nothing, so save your work with File ▸ Download.*

# %% tags=["parameters"]
CORPUS = "ellipse"  # or "practice", "asap-aes" if you have its file, or a marked file of your own
QUICK = False  # True trains too little to learn, to check that everything runs
# With QUICK or another CORPUS, expect other results: the text describes the full, default run.

# %%
from copy import deepcopy
from functools import cache, partial

import ipywidgets as widgets
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import torch
from torch import nn
from torch.nn.functional import cross_entropy
from transformers import AutoModel

from fsaes import metrics, plots
from fsaes.course import (
    agrees,
    check,
    faults,
    lesson_data,
    lesson_source,
    live,
    matches,
    middle_states,
    solution,
    tiny,
    whose,
    yours,
)
from fsaes.data import balanced_split, percentile_classes
from fsaes.evaluation.protocols import gain_interval
from fsaes.evaluation.prototypes import prototype_draws
from fsaes.models.hub import DISTILBERT, load_tokenizer, pretrained

plots.use_style()

# %% [markdown]
# ## 1. Freeze what you will not train
#
# Every part of a PyTorch network is an `nn.Module`, and modules hold other modules. DistilBERT has
# two: `embeddings`, which looks up the tokens' vectors, and `transformer.layer`, a list of six
# layers. A network's weights are also called its **parameters**, and `module.parameters()` goes
# through all of those inside a module.
#
# Six essays cannot teach 66 million weights, so we train only the last layers. To **freeze** the
# others takes two switches, which are easily confused:
#
# | switch | on | off |
# |---|---|---|
# | Do its weights get gradients? | `module.requires_grad_(True)` | `module.requires_grad_(False)` |
# | Does **dropout** silence random signals? | `module.train()` | `module.eval()` |
#
# Each applies to everything inside the module. With both off, a part gives the same output for an
# essay every time. So we can run it once, and keep the result.
#
# ### Exercise 1: freeze (easy, 7 minutes)
#
# Switch both off for the whole encoder, and both on again for its last `n_trained` layers.
#
# <details><summary>Hint 1: the idea</summary>
#
# Freeze everything, so that you cannot forget the embeddings. Then split
# the list of layers in two, and thaw the second part.
# </details>
# <details><summary>Hint 2: some code</summary>
#
# `layers = list(encoder.transformer.layer)` can be sliced: `layers[:-n_trained]` and
# `layers[-n_trained:]`.
# </details>


# %% nbgrader={"grade_id": "freeze", "solution": true}
def freeze(encoder, n_trained):
    """Change the encoder in place. Return two lists: the frozen layers, and the trained ones."""
    ### BEGIN SOLUTION
    layers = list(encoder.transformer.layer)
    encoder.requires_grad_(False)
    encoder.eval()
    frozen, trained = layers[:-n_trained], layers[-n_trained:]
    for layer in trained:
        layer.requires_grad_(True)
        layer.train()
    return frozen, trained
    ### END SOLUTION


# %% nbgrader={"grade_id": "freeze_test", "points": 3}
def switches(freeze, start, n_trained):
    """Start all parts of a small encoder on or off. Return both switches of each, once frozen."""
    encoder = tiny.encoder(4).requires_grad_(start).train(start)
    freeze(encoder, n_trained)
    parts = [encoder.embeddings, *encoder.transformer.layer]
    return [[part.weight.requires_grad, part.training] for part in parts]


check(
    freeze,
    *(tiny.encoder(4), 2),
    then=lambda lists: [[layer.number for layer in layers] for layers in lists],
    expect=[[0, 1], [2, 3]],
    mistakes={"The frozen layers come first, and the last ones are trained.": [[2, 3], [0, 1]]},
    also={
        "The second list has the last n_trained layers, and the first has the rest.": (
            lambda freeze: [len(layers) for layers in freeze(tiny.encoder(5), 1)]
        ),
        "Switch both off elsewhere, in the embeddings too. Each row is (gradient, dropout).": (
            lambda freeze: switches(freeze, True, 1)
        ),
        "Switch both on for the trained layers. Each row is (gradient, dropout).": (
            lambda freeze: switches(freeze, False, 3)
        ),
    },
)
### BEGIN HIDDEN TESTS
given = tiny.encoder(6)
lower, upper = freeze(given, 2)
### PART 1: the two lists, and the gradients
assert [layer.number for layer in [*lower, *upper]] == list(range(6)) and len(upper) == 2
assert sum(weight.requires_grad for weight in given.parameters()) == 4
assert agrees(
    freeze, lambda f, rng: [len(own) for own in f(tiny.encoder(9), int(rng.integers(1, 8)))]
)
### PART 1: dropout
assert upper[0].training and not lower[3].training and not given.embeddings.training
### END HIDDEN TESTS

# %% [markdown]
# Now the real DistilBERT. To save time, **we read 96 tokens for 10 epochs**. `read` takes an essay
# through the frozen part, and `@cache` keeps what comes out.
#
# **Predict before you run:** what share of the weights is left to train?

# %%
TOKENS, EPOCHS, RATE = (32, 2, 1e-4) if QUICK else (96, 10, 2e-4)
essays = lesson_data(CORPUS)
essays["label"] = percentile_classes(essays["score"], 3)

tokenizer = pretrained(load_tokenizer, DISTILBERT)
encoder = pretrained(AutoModel.from_pretrained, DISTILBERT)
frozen, trained = yours(freeze)(encoder, 2)


@cache
def read(text):
    ids = tokenizer(text, truncation=True, max_length=TOKENS, return_tensors="pt")["input_ids"]
    states = encoder.embeddings(ids)
    for layer in frozen:
        states = layer(states)
    return states[0]  # (tokens, 768)


sizes = pd.DataFrame(
    [(w.numel(), w.requires_grad) for w in encoder.parameters()], columns=["n", "on"]
)
share = sizes["n"][sizes["on"]].sum() / sizes["n"].sum()
print(f"{share:.0%} of {sizes['n'].sum() / 1e6:.0f} million weights will be trained.")
print(f"An essay's frozen states have the shape {tuple(read(essays['text'][0]).shape)}.")

# %% [markdown]
# ## 2. The network
#
# A module of your own is a class with two methods. `__init__` makes its parts, and `forward` says
# what they do. Calling the module, as in `network(essays)`, runs `forward`.
#
# ```python
# class Twice(nn.Module):
#     def __init__(self, width):
#         super().__init__()                      # always first
#         self.linear = nn.Linear(width, width)   # found by parameters(), train() and eval()
#
#     def forward(self, x):
#         return self.linear(self.linear(x))      # the same weights, used twice
# ```
#
# Using the same weights on several essays is all that makes a network Siamese. Yours has three
# parts:
#
# | attribute | what it is |
# |---|---|
# | `layers` | `nn.ModuleList(deepcopy(layers))`: copies, in a list that PyTorch can look inside |
# | `classifier` | an `nn.Linear` from the embedding to one logit for each class |
# | `dropout` | `nn.Dropout(0.1)`, which the paper applies to the logits |
#
# An essay's states go through the layers in turn, and its embedding is then the state of its
# **first token**. A layer expects a batch, of the shape (essays, tokens, width). Give it one essay
# at a time, and you need no padding. Add the batch axis once, before the first layer:
# `states = essay[None]`. Each layer returns a batch again. A width can be 1, so don't `squeeze()`.
# `torch.stack(rows)` then joins the essays' embeddings into a table.
#
# By hand: an essay's two tokens have the states 1 and 5. One layer doubles them, and the next adds
# 1. The embedding is 3.
#
# ### Exercise 2: the module (harder, 20 minutes)
#
# <details><summary>Hint 1: the idea</summary>
#
# `__init__` is the table's three rows. In `forward`, collect one embedding for each essay, stack
# those into a table, and classify them all at once.
# </details>
# <details><summary>Hint 2: some code</summary>
#
# `for layer in self.layers: states = layer(states)`. After the layers, `states[0, 0]` is the first
# token of the batch's only essay. `torch.stack(rows)` keeps the gradient, which
# `torch.tensor(rows)` would lose.
# </details>


# %% nbgrader={"grade_id": "SiameseNetwork", "solution": true}
class SiameseNetwork(nn.Module):
    def __init__(self, layers, width, n_classes):
        super().__init__()
        ### BEGIN SOLUTION
        self.layers = nn.ModuleList(deepcopy(layers))
        self.classifier = nn.Linear(width, n_classes)
        self.dropout = nn.Dropout(0.1)
        ### END SOLUTION

    def forward(self, essays):
        """Turn a list of (tokens, width) into embeddings (essays, width), and logits."""
        ### BEGIN SOLUTION
        rows = []
        for essay in essays:
            states = essay[None]  # (1, tokens, width)
            for layer in self.layers:
                states = layer(states)
            rows.append(states[0, 0])
        embeddings = torch.stack(rows)
        return embeddings, self.dropout(self.classifier(embeddings))
        ### END SOLUTION


# %% nbgrader={"grade_id": "SiameseNetwork_test", "points": 4}
def toy_layers():
    return [nn.TransformerEncoderLayer(4, 1, 3, dropout=0, batch_first=True) for _ in range(2)]


def outputs(network_class):
    network = tiny.fixed(network_class(toy_layers(), 4, 5)).eval()
    return network, *network([tiny.tensor(3, 4), tiny.tensor(6, 4), tiny.tensor(2, 4)])


def shares_weights(network_class):
    given = toy_layers()
    own = {id(weight) for weight in network_class(given, 4, 2).parameters()}
    return id(given[0].linear1.weight) in own


def gradients(network_class):
    network, embeddings, logits = outputs(network_class)
    (embeddings[:, 0].sum() + logits.sin().sum()).backward()
    return [layer.linear1.weight.grad for layer in network.layers]


def share_silenced(network_class):
    embeddings = network_class([], 3000, 1)([torch.ones(1, 3000)])[0]
    logits = network_class([], 1, 30_000)([torch.ones(1, 1)])[1]
    return [(part == 0).float().mean().round(decimals=1) for part in [embeddings, logits]]


check(
    SiameseNetwork,
    *([tiny.layer(2, 0), tiny.layer(1, 1)], 1, 3),  # 2x + 0, and then 1x + 1
    then=lambda network: network([torch.tensor([[1.0], [5.0]])])[0],
    expect=[[3]],
    mistakes={
        "The embedding is the first token's state, not the last's.": [[11]],
        "The embedding is the first token's state, not the mean.": [[7]],
        "Each layer reads what the one before it gave.": [[2]],
        "Take the first token of the batch's only essay: states[0, 0].": [[[3], [11]]],
    },
    also={
        "Put the layers in an nn.ModuleList, and make no other weights than the classifier's.": (
            lambda network_class: len(list(network_class(toy_layers(), 4, 5).parameters()))
        ),
        "Copy the layers with deepcopy, or training would change the originals.": shares_weights,
        "Embed each essay on its own, from all of its tokens.": lambda n: outputs(n)[1],
        "The logits have no softmax, and self.dropout is off after eval().": lambda n: outputs(n)[
            2
        ],
        "The gradient must reach the layers. Use torch.stack, and no detach.": gradients,
        "Dropout of 0.1 goes on the logits, and not on the embeddings.": share_silenced,
    },
)
### BEGIN HIDDEN TESTS
given = [tiny.linear(3, 1), tiny.linear(-1, 2)]
network = SiameseNetwork(given, 1, 2).eval()
found, logits = network([torch.tensor([[2.0], [9]]), torch.tensor([[-1.0]])])
### PART 1: the embeddings
assert matches(found, [[-5], [4]])
assert agrees(
    SiameseNetwork,
    lambda f, rng: f([tiny.linear(*rng.random(2))], 1, 2).eval()(list(tiny.drawn(rng, 3, 4, 1)))[0],
)
### PART 1: the logits
assert logits.shape == (2, 2) and matches(logits, network.classifier(found))
### PART 1: its own copies of the layers, which can be trained
found.sum().backward()
assert matches(network.layers[0].weight.grad, [[-1]])
assert given[0].weight.grad is None and len(list(network.parameters())) == 6
### END HIDDEN TESTS

# %% [markdown]
# ## 3. One step, over all pairs
#
# The network embeds each essay once, and the losses of lesson 03 then look at every pair. The class
# loss counts twice, once for each essay of a pair:
#
# $$L = 2\,L_\text{class} + 0.1\,L_\text{pair} \qquad \text{with a margin of } 1$$
#
# With a class loss of 0.6 and a pair loss of 3, that is 1.5. An update is then lab 02b's four
# steps: compute the loss, `zero_grad`, `backward`, `step`.
#
# ### Exercise 3: the step (medium, 12 minutes)
#
# Switch dropout on first, because validating will have switched it off. The two losses are given to
# you as arguments, and you call them as in lesson 03: `class_loss(logits, labels)` and
# `pair_loss(embeddings, labels, pairs, margin)`, where `pairs` is a list, which you build here, of
# every (i, j) with i < j.
#
# <details><summary>Hint 1: the idea</summary>
#
# Call the network once, on all the essays. It gives you the inputs of both losses. Return the loss
# that you made the update from.
# </details>
# <details><summary>Hint 2: some code</summary>
#
# Start with `network.train()` and `embeddings, logits = network(essays)`. End with
# `return loss.item()`: a tensor would keep the whole computation in memory.
# </details>


# %% nbgrader={"grade_id": "pair_step", "solution": true}
def pair_step(network, optimizer, essays, labels, class_loss, pair_loss):
    """Make one update from all the pairs of essays. Return the loss, as a plain number."""
    ### BEGIN SOLUTION
    network.train()
    embeddings, logits = network(essays)
    n = len(essays)
    pairs = [(i, j) for i in range(n) for j in range(i + 1, n)]
    loss = 2 * class_loss(logits, labels) + 0.1 * pair_loss(embeddings, labels, pairs, 1.0)
    optimizer.zero_grad()
    loss.backward()
    optimizer.step()
    return loss.item()
    ### END SOLUTION


# %% nbgrader={"grade_id": "pair_step_test", "points": 4}
def toy_steps(step, n):
    """Take n steps on four essays, with lesson 03's losses. Return the network and the losses."""
    network = tiny.Siamese().eval()
    optimizer = torch.optim.SGD(network.parameters(), lr=0.2)
    losses = solution("class_loss"), solution("contrastive_loss")
    return network, [step(network, optimizer, *tiny.essays(4), *losses) for _ in range(n)]


toy = tiny.Siamese()
check(
    pair_step,
    *(toy, torch.optim.SGD(toy.parameters(), lr=0.1), *tiny.essays(3)),
    lambda logits, labels: 0.6 + 0 * logits.sum(),
    lambda embeddings, labels, pairs, margin: margin * len(list(pairs)) + 0 * embeddings.sum(),
    expect=1.5,  # these stand-ins give a class loss of 0.6, and a pair loss that counts the pairs
    mistakes={
        "The class loss counts twice.": 0.9,
        "The pair loss has a weight of 0.1.": 4.2,
        "List each pair once, with i < j. Three essays make three pairs.": 1.8,
    },
    also={
        "Switch dropout on before you run the network.": lambda step: all(
            toy_steps(step, 1)[0].modes
        ),
        "Unpack (embeddings, logits), and return the loss before the update.": lambda step: (
            toy_steps(step, 1)[1]
        ),
        "Return loss.item().": lambda step: torch.is_tensor(toy_steps(step, 1)[1][0]),
        "Both losses must move the weights: loss.backward(), and then optimizer.step().": (
            lambda step: toy_steps(step, 1)[0].embed.weight
        ),
        "The gradients pile up. Call optimizer.zero_grad() before backward.": (
            lambda step: toy_steps(step, 3)[0].embed.weight
        ),
    },
)
### BEGIN HIDDEN TESTS
line = tiny.linear(1, 0).eval()
line.forward = lambda essays: (line.weight * torch.stack(essays), line.bias * torch.ones(1))
given = line, torch.optim.SGD(line.parameters(), lr=0.5), [torch.ones(1)] * 5, torch.zeros(5)
losses = (lambda logits, _: logits.sum(), lambda x, _, pairs, m: m * sum(x[i, 0] for i, _ in pairs))
found = [pair_step(*given, *losses) for _ in range(3)]
### PART 1: the loss over all pairs
assert matches(found[0], 1)
assert agrees(
    pair_step,
    lambda f, rng: f(
        (n := tiny.Siamese()),
        torch.optim.SGD(n.parameters(), 0.1),
        list(tiny.drawn(rng, 4, 2, 3)),
        torch.arange(4) % 2,
        *losses,
    ),
)
### PART 2: three updates in a row
assert matches([line.weight.item(), line.bias.item()], [-0.5, -3])
### END HIDDEN TESTS

# %% [markdown]
# ## 4. The loop, with validation
#
# The loop repeats the step, and adds three things.
#
# - **AdamW** is an optimiser that moves each weight by a running mean of its gradients
#   (**momentum**), scaled by their recent size. That is *Adam*, and the W is for weight decay.
# - A **learning-rate schedule** lowers the rate in a straight line to 0, so that training settles,
#   or **converges**. Call its `step()` after each epoch.
# - **Validation** measures the plain cross-entropy on essays that we do not train on, after each
#   epoch. Dropout must be off for that, and `with torch.no_grad():` saves the memory that a
#   gradient would need.
#
# We run every epoch, and at the end go back to the epoch with the lowest validation loss, which is
# called **early stopping**. For the losses 1.0, 0.8, 0.9 and 1.1, that is the second.
# `network.state_dict()` is a dictionary of the weights, and `network.load_state_dict(saved)` puts
# them back. A saved one is a **checkpoint**. Save a `deepcopy` of it, since the dictionary itself
# goes on changing with the network.
#
# ### Exercise 4: the loop (harder, 17 minutes)
#
# `train` and `validation` are each a pair (essays, labels). An epoch is one call of
# `step(network, optimizer, essays, labels)`, which returns the training loss. Leave the network
# with its best weights, and with dropout off.
#
# <details><summary>Hint 1: the idea</summary>
#
# In each epoch: step, move the schedule on, validate, and record both losses. Whenever the
# validation loss is the lowest so far, save a *copy* of the weights. After the loop, load that
# copy.
# </details>
# <details><summary>Hint 2: some code</summary>
#
# After `network.eval()`, take `_, logits = network(essays)` and
# `cross_entropy(logits, labels).item()`. Start with `lowest = np.inf`, and save whenever you beat
# it.
# </details>


# %% nbgrader={"grade_id": "fit_network", "solution": true}
def fit_network(network, step, train, validation, epochs, rate):
    """Train in place. Return a list with (training loss, validation loss) for each epoch."""
    optimizer = torch.optim.AdamW(network.parameters(), lr=rate, fused=True)  # fused is faster
    schedule = torch.optim.lr_scheduler.LinearLR(optimizer, 1.0, 0.0, epochs)
    ### BEGIN SOLUTION
    essays, labels = validation
    history, lowest, best_weights = [], np.inf, None
    for _ in range(epochs):
        loss = step(network, optimizer, *train)
        schedule.step()
        network.eval()
        with torch.no_grad():
            held_out = cross_entropy(network(essays)[1], labels).item()
        history.append((loss, held_out))
        if held_out < lowest:
            lowest, best_weights = held_out, deepcopy(network.state_dict())
    network.load_state_dict(best_weights)
    return history
    ### END SOLUTION


# %% nbgrader={"grade_id": "fit_network_test", "points": 5}
def scripted_step(network, optimizer, essays, labels):
    """Set the weights so that the validation loss is the next in the network's script."""
    optimizer.step()
    network.train()
    network.classifier.bias.data[1] = np.log(np.expm1(network.script.pop(0)))
    return 10 * optimizer.param_groups[0]["lr"]  # the "loss" shows the rate


def real_step(network, optimizer, essays, labels):
    loss = cross_entropy(network.train()(essays)[1], labels)
    optimizer.zero_grad()
    loss.backward()
    optimizer.step()
    return loss.item()


def toy_fit(fit):
    network = tiny.Siamese()
    return network, fit(network, real_step, tiny.essays(4), tiny.essays(5, seed=3), 6, 0.3)


def scripted(*validation_losses):
    network = tiny.zeroed(tiny.Siamese())
    network.script = list(validation_losses)
    return network


def kept_by(fit):
    network = scripted(1.0, 0.6, 0.9, 0.8, 1.2)
    fit(network, scripted_step, class_0, class_0, 5, 0.1)
    return network.classifier.bias


class_0 = tiny.essays(1)[0], torch.tensor([0])
check(
    fit_network,
    *(scripted(1.0, 0.8, 0.9, 1.1), scripted_step, class_0, class_0, 4, 0.4),
    expect=[[4, 1.0], [3, 0.8], [2, 0.9], [1, 1.1]],
    mistakes={
        "The rate never falls. Call the schedule's step() after each epoch.": [
            *[[4, 1.0], [4, 0.8], [4, 0.9], [4, 1.1]]
        ],
        "Move the schedule on after the epoch's step, not before it.": [
            *[[3, 1.0], [2, 0.8], [1, 0.9], [0, 1.1]]
        ],
        "Run every epoch, and go back to the best afterwards.": [[4, 1.0], [3, 0.8], [2, 0.9]],
        "The training loss comes first.": [[1.0, 4], [0.8, 3], [0.9, 2], [1.1, 1]],
    },
    also={
        "Keep the best epoch of all, as a deepcopy, and load it at the end.": kept_by,
        "Train on train, and validate on validation.": lambda f: toy_fit(f)[1],
        "Save a deepcopy of the best epoch's weights, and load it at the end.": (
            lambda fit: toy_fit(fit)[0].embed.weight
        ),
        "Switch dropout off before each validation.": lambda fit: sum(toy_fit(fit)[0].modes),
        "Record plain numbers, with .item().": lambda fit: torch.is_tensor(toy_fit(fit)[1][0][1]),
        "Leave dropout off.": lambda fit: toy_fit(fit)[0].training,
    },
)
### BEGIN HIDDEN TESTS
plain = nn.Module()
plain.classifier, plain.script = tiny.zeroed(nn.Linear(1, 2)), [0.7, 0.9, 0.3, 0.5, 0.6]
plain.forward = lambda essays: (None, plain.classifier.bias[None])
found = fit_network(plain, scripted_step, class_0, class_0, 5, 1.0)
### PART 1: the schedule
assert matches([pair[0] for pair in found], [10, 8, 6, 4, 2])
### PART 1: validating
assert matches([pair[1] for pair in found], [0.7, 0.9, 0.3, 0.5, 0.6]) and not plain.training
assert agrees(
    fit_network,
    lambda f, rng: [
        held_out
        for _, held_out in f(
            scripted(*rng.uniform(0.2, 2, 4)), scripted_step, class_0, class_0, 4, 0.1
        )
    ],
)
### PART 2: keeping the best epoch
assert matches(plain.classifier.bias[1], np.log(np.expm1(0.3)))
### END HIDDEN TESTS

# %% [markdown]
# ## 5. First, a task that it can win
#
# Everything is in place. As in lesson 03, we start with metric learning on 300 essays from other
# prompts. Your network takes any layers, so we give it dropout and one linear layer. Each essay
# arrives as a single "token": its mean state in MiniLM's fourth layer.
#
# We train on 240 of the source's essays, and validate on the other 60. Each step takes a
# **mini-batch** of 24, so what the loop calls an epoch is here one update. The two losses are the
# course's answers to lesson 03. To train with your own, paste them in place of the first line.
#
# **Predict before you run:** there is hardly any weight decay this time. What will the validation
# loss do? Guessing among three classes costs 1.10.

# %%
class_loss, contrastive_loss = solution("class_loss"), solution("contrastive_loss")
MyNetwork, my_fit, my_pair_step = yours(SiameseNetwork), yours(fit_network), yours(pair_step)
my_step = partial(my_pair_step, class_loss=class_loss, pair_loss=contrastive_loss)
WHOSE = whose(MyNetwork, my_fit, my_pair_step).capitalize()

source = lesson_source(essays, 27 if QUICK else 300).sample(frac=1, random_state=0)
of_source, of_class = map(torch.from_numpy, middle_states(source, essays))
centre, spread = of_source.mean(dim=0), of_source.std(dim=0)
of_source, of_class = (((x - centre) / spread)[:, None] for x in [of_source, of_class])
tiers, n_train = torch.tensor(source["score"].tolist()).long(), int(0.8 * len(source))


def batch_step(network, optimizer, essays, labels):
    batch = torch.randperm(len(labels))[:24]
    return my_step(network, optimizer, [essays[at] for at in batch], labels[batch])


torch.manual_seed(1)
metric = MyNetwork([nn.Dropout(0.5), nn.Linear(384, 8)], 8, 3)
untrained = metric.eval()(list(of_class))[0].detach()
parts = [(list(of_source[part]), tiers[part]) for part in [slice(n_train), slice(n_train, None)]]
on_source = np.array(my_fit(metric, batch_step, *parts, 5 if QUICK else 200, 5e-3))


# %%
def show_curves(history, title, axes):
    epochs = np.arange(1, len(history) + 1)
    axes[0].plot(epochs, history[:, 0])
    axes[1].plot(epochs, history[:, 1], color="C1")
    axes[1].axhline(np.log(3), color="0.5", linestyle=":", label="guessing")
    for ax, name, losses in zip(axes, ["training", "validation"], history.T, strict=True):
        ax.set(title=f"{title}: {name}", xlabel="epoch", ylabel="loss")
        ax.set_ylim(0, 1.15 * max(losses.max(), 1.3))
        ax.locator_params(axis="x", integer=True)


def show_kept(history, ax):
    ax.axvline(history[:, 1].argmin() + 1, color="black", linewidth=0.8, label="kept")
    ax.legend(loc="lower center", ncols=2)


learnt = metric(list(of_class))[0].detach()
_, axes = plt.subplots(1, 3, figsize=(10, 3))
show_curves(on_source, f"{WHOSE} run", axes[:2])
show_kept(on_source, axes[1])
axes[1].set_ylim(on_source[:, 1].min() - 0.07, max(on_source[:, 1].max(), np.log(3)) + 0.02)
plots.embedding_map(learnt, essays["label"], "Our own class, unseen", axes[2])
axes[2].legend(title="human's class", loc="center left", bbox_to_anchor=(1, 0.5))
plt.show()

# %%
spaces = {
    "MiniLM's states": of_class[:, 0],
    "network, untrained": untrained,
    "network, trained": learnt,
}
one_shot = prototype_draws(spaces, essays["label"], shots=1, draws=60)
ax = plots.draws(one_shot, "The nearest prototype, from one marked essay a class", "accuracy")
ax.axvline(1 / 3, color="0.4", linestyle=":")
ax.set(xlabel="balanced accuracy (the dotted line is chance)", ylabel="embedding")
plt.show()

of = dict(list(one_shot.groupby("scorer")))
gain = gain_interval(of["network, trained"], of["MiniLM's states"], "accuracy")
gain.round(3).to_frame("trained network against MiniLM's states").T

# %% [markdown]
# The **learning curves** are those of a network that overfits. The training
# loss goes on falling, while the validation loss reaches its lowest point early, and ends higher.
# **Early stopping went back to that point**, and the embedding that it kept sorts a class that it
# has never seen.
#
# ## 6. Close to the paper's setting
#
# Now the same code fine-tunes DistilBERT's last two layers, on two essays from each of three
# classes. We validate on three of each.
#
# **Predict before you run:** will the validation loss get as low as it did with a source?


# %%
def prepared(table):
    return [read(text) for text in table["text"]], torch.tensor(table["label"].tolist())


def train_new(train, validation, rate=RATE, epochs=EPOCHS, seed=0):
    torch.manual_seed(seed)  # for the classifier's first weights, and for dropout
    network = MyNetwork(trained, 768, 3)
    return network, np.array(my_fit(network, my_step, train, validation, epochs, rate))


def classify(network, table):
    with torch.no_grad():
        return network(prepared(table)[0])[1].argmax(dim=1).numpy()


def split(draw):
    held_out = 4 if QUICK else 20
    return balanced_split(essays, 2, by="label", validation_share=0.15, max_held_out=held_out,
                          random_state=draw)  # fmt: skip


# %%
train, validation, test = split(0)
network, history = train_new(prepared(train), prepared(validation))
predicted = classify(network, test)
network = None  # frees its 100 MB


# %%
_, axes = plt.subplots(1, 3, figsize=(10, 3))
show_curves(history, f"{WHOSE} run", axes[:2])
show_kept(history, axes[1])
accuracy = metrics.accuracy(test["label"], predicted)
plots.confusion(test["label"], predicted, f"Test essays: accuracy {accuracy:.2f}", axes[2])
plt.show()

# %% [markdown]
# This is what a **healthy** few-shot run looks like. The training loss falls far, with a jitter
# from dropout. It has more terms than the validation loss, so compare their shapes, and not their
# heights. The validation loss ends only a little under guessing, because most of what six essays
# teach is about those six. Ten updates are too few for it to climb again, so early stopping has
# little to do. This is one draw: lesson 03's recorded draws show how widely they vary.
#
# ## 7. Four broken runs
#
# A faulty training loop seldom raises an error. It just gives a poor network, or one that seems too
# good. Below, the same loop runs four more times, each with one of these faults put in:
#
# - the learning rate is far too high;
# - the weights never change;
# - the training labels are the wrong way round;
# - the validation essays are the training essays.
#
# **Predict before you run:** sketch both curves for each fault. Then match the runs to the faults.
# Mind the scales.

# %%
broken = {}
_, axes = plt.subplots(2, 4, figsize=(11, 4.6))
for letter, column in zip("ABCD", axes.T, strict=True):
    fit = partial(train_new, epochs=2 if QUICK else 7)
    broken[letter] = faults.broken_run(letter, fit, prepared(train), prepared(validation), RATE)[1]
    show_curves(broken[letter], f"Run {letter}", column)
plt.show()

# %%
live(
    faults.diagnose,
    run=widgets.Dropdown(options=list("ABCD"), layout={"width": "8em"}),
    suspect=widgets.Dropdown(
        options=["choose a fault", *faults.SUSPECTS], layout={"width": "36em"}
    ),
)

# %% [markdown]
# Two of the four have a training curve that looks perfectly healthy. **Always plot both.**
#
# ### Written question (5 minutes)
#
# In a run on six essays, both the training and the validation loss fall to almost 0. Would you
# report it? Say what you suspect, and how you would test that.
#
# Double-click the next cell, and answer in a few sentences.

# %% [markdown] nbgrader={"grade_id": "read_the_curves", "solution": true, "points": 2}
# One point for suspecting a leak: six essays cannot teach that much about new ones, so the
# validation essays are probably the training essays, or copies of them. One point for a test:
# compare the two sets' texts, as in lesson 01, or validate on freshly drawn essays.

# %% [markdown]
# ## Take-aways
#
# - Freezing is two switches: no gradient, and no dropout. A frozen part need run only once.
# - A Siamese network is an ordinary module. Only its loss looks at pairs.
# - Validate with dropout off, and keep a *copy* of the best weights. Overfitting shows as a growing
#   gap between the two losses, and at worst as a validation loss that rises.
# - Faults in training are silent. Read the validation curve beside the training curve.
#
# ## Check your understanding
#
# <details><summary>1. What if you had frozen layers 4 and 5, and trained 0 and 1?</summary>
#
# Nothing could be kept between epochs, because every later layer's input would change with each
# update. The gradient would also have to pass back through all six layers.
# </details>
#
# <details><summary>2. Is your network a two-shot method?</summary>
#
# Not quite. It chose its epoch with nine more marked essays, so it used fifteen marks where
# `SiameseScorer`, which keeps its last epoch, uses six. A report must count them.
# </details>
#
# <details><summary>3. Why not keep the epoch with the lowest training loss?</summary>
#
# That is nearly always one of the last, when the network has overfitted most. It says nothing about
# new essays. Run A had a fine training loss, and was worse than guessing.
# </details>
#
# ## Challenge
#
# Were the nine validation marks well spent? Train on all fifteen essays instead, in a loop that
# keeps the last epoch. Then train only one layer: run `frozen, trained = freeze(encoder, 1)`, and
# then `read.cache_clear()`. Compare each on the same five draws, with lesson 02's confidence
# interval. Can five draws settle it? Allow five minutes or more to run.
#
# ## Further reading
#
# - Kadaba, S. and John, A. (n.d.). *Making the Most of Your Data: Few Shot Learning for Automated
#   Essay Scoring*. Stanford CS224N project report. Section 5.3.
# - Bromley, J., Guyon, I., LeCun, Y., Säckinger, E. and Shah, R. (1993). *Signature Verification
#   Using a "Siamese" Time Delay Neural Network*. Advances in Neural Information Processing Systems,
#   6, 737–744.
#   <https://proceedings.neurips.cc/paper/1993/file/288cc0ff022877bd3df94bc9360b9c5d-Paper.pdf>
# - Loshchilov, I. and Hutter, F. (2019). *Decoupled Weight Decay Regularization*. International
#   Conference on Learning Representations. <https://arxiv.org/abs/1711.05101> AdamW.
# - [`fsaes/models/siamese/backbone.py`](../fsaes/models/siamese/backbone.py),
#   [`network.py`](../fsaes/models/siamese/network.py) and
#   [`training.py`](../fsaes/models/siamese/training.py): your four exercises, for any encoder and
#   for batches that do not fit in memory.
#
# Back: [03 Siamese losses](03_siamese_losses.ipynb) ·
# Next: [04 Saliency augmentation](04_saliency_augmentation.ipynb)

# %% tags=["regression"]
from fsaes.models.siamese.backbone import get_backbone
from fsaes.models.siamese.losses import Objective
from fsaes.models.siamese.network import Network
from fsaes.models.siamese.training import Examples
from fsaes.models.siamese.training import train as train_theirs


def without_dropout(network):
    for part in network.modules():
        if isinstance(part, nn.Dropout):
            part.p = 0.0
    return network


backbone = get_backbone(DISTILBERT, "cpu")
ours = without_dropout(MyNetwork(trained, 768, 3))
tiny.fixed(ours.classifier).weight.data /= 20
start = deepcopy(ours.classifier.state_dict())
our_losses = [
    loss for loss, _ in my_fit(ours, my_step, prepared(train), prepared(train[:1]), 3, RATE)
]
del ours
theirs = without_dropout(Network(backbone, "cls", 3))
theirs.linear.load_state_dict(start)
ids = tokenizer(train["text"].tolist(), truncation=True, max_length=TOKENS)["input_ids"]
their_history = train_theirs(
    backbone, theirs, Objective("contrastive", 1.0, 0.1, 0.1, 1.0),
    Examples(list(map(tuple, ids)), prepared(train)[1]), None,
    epochs=3, learning_rate=RATE, weight_decay=0.01, batch_size=32, validate_every=1,
)  # fmt: skip
same = {
    "frozen states": (read(train["text"].iloc[0]), backbone.read(tuple(ids[0]))),
    "the loss after each of three updates": (our_losses, their_history["loss"]),
}
results = {
    "share trained": share,
    "gain in one-shot accuracy": gain["gain"],
    "first loss": history[0, 0],
    "last loss": history[-1, 0],
    "lowest validation loss": history[:, 1].min(),
    **{f"run {letter}: last validation loss": broken[letter][-1, 1] for letter in "ABC"},
}
claims = {
    "the training loss falls far": history[-1, 0] < history[0, 0] / 2,
    "validation ends a little under guessing": 0 < np.log(3) - history[-1, 1] < 0.3,
    "A trains, and is worse than guessing": broken["A"][-1, 0] < broken["A"][0, 0] / 1.5
    and broken["A"][-1, 1] > np.log(3),
    "the metric gains 0.07": gain["gain"] > 0.07 and gain["low"] > 0,
    "early stopping acts": on_source[:, 1].argmin() < 100
    and on_source[-1, 1] > 1.03 * on_source[:, 1].min(),
    "while the training loss falls": on_source[-20:, 0].mean()
    < on_source[on_source[:, 1].argmin() :][:20, 0].mean(),
    "and has little to do on six essays": history[-1, 1] < 1.03 * history[:, 1].min(),
    "B is flat": np.ptp(broken["B"][:, 1]) == 0 < np.ptp(broken["B"][:, 0]),
    "C is too good": broken["C"][-1, 1] < 0.75 * history[:, 1].min(),
    "D leaps": (broken["D"].max(axis=0) > 2 * history[0]).all(),
}
