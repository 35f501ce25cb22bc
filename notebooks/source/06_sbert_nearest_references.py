# %% [markdown]
# # 06 · Can we score an answer by looking it up?
#
# A short answer is marked for *what it says*. A new marker learns the standard from a sheet of
# example answers, and gives each new answer the mark of the examples that it is most like. Bexte,
# Horbach and Zesch make a machine do the same. Everything then depends on what "like" means.
#
# **You will be able to** score by nearest references in two ways, tune a sentence encoder on pairs
# of answers, show the references behind any score, and say what tuning does not carry over.
#
# **Builds on:** [lesson 02](02_agreement_and_baselines.ipynb) and the pairs of
# [lesson 03](03_siamese_losses.ipynb). **Time:** 60 minutes to work through, under 3 to run.
# **Look up:** the [glossary](glossary.md) and the [formulas](formulas.md).
#
# *On Binder, shut the last lesson's kernel down first (Kernel ▸ Shut Down All Kernels), or you will
# run out of memory. Binder keeps nothing, so save your work with File ▸ Download.*

# %% tags=["parameters"]
CORPUS = "ellipse"  # its short answers come from SAF; or "practice", or "asap-aes" for ASAP-SAS
QUICK = False  # True tunes too little to learn, to check that everything runs

# %%
import warnings

import ipywidgets as widgets
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import seaborn as sns
import torch
from torch.nn.functional import normalize

import fsaes
from fsaes import metrics, plots
from fsaes.course import answer_card, check, lesson_data, live, recorded
from fsaes.data import percentile_classes
from fsaes.models import CutShortWarning
from fsaes.models.sbert.nearest import by_avg, by_max

plots.use_style()

# %% [markdown]
# ## 1. Two ways to look up a score
#
# **S-BERT** is a transformer that turns a text into one vector, so that texts with a like meaning
# point the same way. The **cosine** of the angle between two vectors measures that: 1 for the same
# direction, 0 for unrelated ones. For vectors of length 1, it is just their dot product.
#
# The marked answers are the **references**. We embed them once, and compare each new answer:
#
# | reference | its mark | cosine with the new answer | mean for that mark |
# |---|---|---|---|
# | A | 0 | **0.9** | 0.5 |
# | B | 0 | 0.1 | |
# | C | 2 | 0.7 | **0.7** |
#
# **MAX** trusts the one nearest reference, and says 0. **AVG** asks which mark's references are
# nearest on average, and says 2:
#
# $$\text{MAX}(x) = y_{\arg\max_i \cos(x, r_i)} \qquad
# \text{AVG}(x) = \arg\max_s \ \underset{i:\,y_i = s}{\text{mean}}\ \cos(x, r_i)$$
#
# ### Exercise 1: MAX (easy, 3 minutes)
#
# <details><summary>Hint</summary>
#
# `argmax(axis=1)` gives a position for each row. Use the positions to index `scores`.
# </details>


# %% nbgrader={"grade_id": "nearest_score", "solution": true}
def nearest_score(similarity, scores):
    """Return a score for each row of similarity, which has a column for each reference."""
    ### BEGIN SOLUTION
    return scores[similarity.argmax(axis=1)]
    ### END SOLUTION


# %% nbgrader={"grade_id": "nearest_score_test", "points": 1}
check(
    nearest_score,
    np.array([[0.9, 0.1, 0.7], [0.2, 0.5, 0.1], [0.5, 0.4, 0.6]]),
    np.array([0, 0, 2]),
    expect=[0, 0, 2],
    mistakes={
        "These are the references' positions. Return their scores.": [0, 1, 2],
        "The nearest reference has the highest cosine.": [0, 2, 0],
    },
)
### BEGIN HIDDEN TESTS
np.testing.assert_array_equal(nearest_score(np.array([[0.1, 0.8]]), np.array([3, 0.5])), [0.5])
### END HIDDEN TESTS

# %% [markdown]
# ### Exercise 2: AVG (medium, 7 minutes)
#
# <details><summary>Hint</summary>
#
# For each level in `np.unique(scores)`, take the columns `similarity[:, scores == level]`.
# </details>


# %% nbgrader={"grade_id": "average_score", "solution": true}
def average_score(similarity, scores):
    """Return, for each row, the score whose references have the highest mean similarity."""
    ### BEGIN SOLUTION
    levels = np.unique(scores)
    means = [similarity[:, scores == level].mean(axis=1) for level in levels]
    return levels[np.argmax(means, axis=0)]
    ### END SOLUTION


# %% nbgrader={"grade_id": "average_score_test", "points": 2}
check(
    average_score,
    np.array([[0.9, 0.1, 0.7], [0.2, 0.5, 0.1], [0.5, 0.4, 0.6]]),
    np.array([0, 0, 2]),
    expect=[2, 0, 2],
    mistakes={
        "A sum favours the score with the most references. Take the mean.": [0, 0, 0],
        "That is MAX. Average over all the references with a score.": [0, 0, 2],
        "These are positions in the list of scores. Return the scores.": [1, 0, 1],
    },
)
### BEGIN HIDDEN TESTS
found = average_score(np.array([[0.9, 0.6, 0.1, 0.2]]), np.array([3, 0.5, 3, 1]))
np.testing.assert_array_equal(found, [0.5])
### END HIDDEN TESTS

# %% [markdown]
# Now real answers, by university students, to a question on computer networks. We group their
# marks into three classes (weak 0, middle 1, strong 2), and take equally many references of each,
# as the paper does. From here on, an answer's mark is its class. The **encoder**, the network that
# embeds a text, is the paper's too: all-MiniLM-L6-v2. It is not yet **tuned**, or trained further
# on our marks.
#
# **Predict before you run:** will two answers with the same mark be much more alike than two with
# different marks?

# %%
warnings.simplefilter("ignore", CutShortWarning)
answers = lesson_data(CORPUS, short_answers=True)
answers["label"] = percentile_classes(answers["score"], 3)
EACH = 10 if QUICK else 16
references = answers.groupby("label").sample(EACH, random_state=0)
test = answers.drop(references.index)

untuned = fsaes.SBertKNN(finetune=False).fit(references["text"], references["label"])
embedded = {"untuned": untuned.transform(answers["text"])}
del untuned  # tuning will need the memory


def cosines_by_kind(vectors, table):
    """Return every pair's cosine, and whether its two answers have the same mark."""
    i, j = np.triu_indices(len(table), k=1)
    own, labels = vectors[table.index], table["label"].to_numpy()
    kind = np.where(labels[i] == labels[j], "same mark", "different marks")
    return pd.DataFrame({"cosine": (own @ own.T)[i, j], "pair": kind})


def show_cosines(pairs, title, ax):
    sns.histplot(pairs, x="cosine", hue="pair", hue_order=["same mark", "different marks"], bins=30,
                 stat="density", common_norm=False, element="step", ax=ax)  # fmt: skip
    sns.move_legend(ax, "upper left", title=None)
    ax.set(title=title, xlim=(-0.3, 1), ylabel="density of pairs")


before = cosines_by_kind(embedded["untuned"], test)
show_cosines(before, "Untuned: pairs of test answers", plt.subplots(figsize=(7.5, 3))[1])
plt.show()

# %% [markdown]
# The two heaps overlap almost entirely. S-BERT was trained to tell topics apart, and here
# every answer has the same topic. A right answer and a wrong one can differ in a single word.
#
# ## 2. Teaching it what "alike" means here
#
# The paper makes every pair of training answers, and labels a pair 1 if the marks are equal and 0
# if not. Three answers marked 2, 0 and 2 make six pairs, counting both orders, and two of those are
# labelled 1. The paper trains on 48 of its 60 references, and validates on the rest. Those 48 make
# $48 \times 47 = 2256$.
#
# ### Exercise 3: the pairs (easy, 5 minutes)
#
# <details><summary>Hint</summary>
#
# One list comprehension with two `for`s will do. `int(True)` is 1.
# </details>


# %% nbgrader={"grade_id": "labelled_pairs", "solution": true}
def labelled_pairs(marks):
    """Return a list of tuples (i, j, label), for every two different answers in both orders."""
    ### BEGIN SOLUTION
    positions = range(len(marks))
    return [(i, j, int(marks[i] == marks[j])) for i in positions for j in positions if i != j]
    ### END SOLUTION


# %% nbgrader={"grade_id": "labelled_pairs_test", "points": 1}
right = [(0, 1, 0), (0, 2, 1), (1, 0, 0), (1, 2, 0), (2, 0, 1), (2, 1, 0)]
check(
    labelled_pairs,
    [2, 0, 2],
    then=sorted,
    expect=right,
    mistakes={
        "Don't pair an answer with itself.": sorted([*right, (0, 0, 1), (1, 1, 1), (2, 2, 1)]),
        "The paper uses both orders of each pair.": [(0, 1, 0), (0, 2, 1), (1, 2, 0)],
        "The label is 1 for the same mark.": [(i, j, 1 - label) for i, j, label in right],
    },
)
### BEGIN HIDDEN TESTS
found = [tuple(pair) for pair in labelled_pairs([1, 1, 0.5, 1])]
assert len(set(found)) == len(found) == 12 and (3, 0, 1) in found and (2, 3, 0) in found
### END HIDDEN TESTS

# %% [markdown]
# The **cosine loss** then asks each pair's cosine to equal its label:
#
# $$L = \underset{\text{pairs}}{\text{mean}}\ \big(\cos(x_i, x_j) - \text{label}_{ij}\big)^2$$
#
# A pair with the same mark and a cosine of 0.6 costs 0.16. A pair with different marks and a cosine
# of 0.8 costs 0.64. Their mean is 0.4.
#
# ### Exercise 4: the cosine loss (medium, 7 minutes)
#
# <details><summary>Hint</summary>
#
# `normalize(embeddings, dim=1)` gives every row length 1. Then `unit @ unit.T` holds all cosines,
# and `i, j, label = pairs.T` splits the columns of `pairs`.
# </details>


# %% nbgrader={"grade_id": "cosine_loss", "solution": true}
def cosine_loss(embeddings, pairs):
    """Return the loss as a tensor, with its gradient. The rows of pairs are (i, j, label)."""
    ### BEGIN SOLUTION
    i, j, label = pairs.T
    unit = normalize(embeddings, dim=1)
    return (((unit @ unit.T)[i, j] - label) ** 2).mean()
    ### END SOLUTION


# %% nbgrader={"grade_id": "cosine_loss_test", "points": 2}
check(
    cosine_loss,
    torch.tensor([[1.0, 0], [3, 4], [0, 2]]),
    torch.tensor([[0, 1, 1], [1, 2, 0]]),
    expect=0.4,
    mistakes={
        "These are dot products. Scale each embedding to length 1 first.": 34,
        "Take the mean over the pairs, not the sum.": 0.8,
        "Square each difference.": 0.6,
    },
)
### BEGIN HIDDEN TESTS
given = torch.tensor([[2.0, 0], [-5, 0], [0, 3]], requires_grad=True)
found = cosine_loss(given, torch.tensor([[0, 1, 1], [0, 2, 0], [2, 1, 1], [1, 0, 0]]))
assert found.requires_grad and abs(found.item() - 1.5) < 1e-5
### END HIDDEN TESTS

# %% [markdown]
# Notice that your loss needed each answer's embedding only *once*. The usual recipe runs both
# answers of every pair through the network, so each of 48 answers goes through 94 times an epoch.
# `SBertKNN` embeds them once, and makes one update from all the pairs.
#
# It holds out a fifth of the references, and keeps the epoch at which the cosine best ranks *their*
# same-mark pairs above their other pairs. That measure is the **average precision**.
#
# **Predict before you run:** the loss will fall. Will the test answers sort themselves as neatly as
# the references?

# %%
tuned = fsaes.SBertKNN("avg", epochs=2 if QUICK else 15)
tuned.fit(references["text"], references["label"])
embedded["tuned"] = tuned.transform(answers["text"])
history = tuned.history_.set_index("epoch")

_, (left, middle, right) = plt.subplots(1, 3, figsize=(10, 3), width_ratios=[2, 2, 3])
history["loss"].plot(ax=left, title="Training pairs", ylabel="cosine loss")
history["average_precision"].plot(ax=middle, title="Held-out pairs", ylabel="average precision")
middle.axvline(history["average_precision"].idxmax(), color="0.4", linestyle=":", label="kept")
middle.legend(handles=middle.lines[1:], loc="lower right")
after = cosines_by_kind(embedded["tuned"], test)
show_cosines(after, "Tuned: pairs of test answers", right)
plt.show()

# %%
_, axes = plt.subplots(2, 2, figsize=(8, 6))
for row, (state, vectors) in zip(axes, embedded.items(), strict=True):
    for ax, (name, part) in zip(row, {"references": references, "test": test}.items(), strict=True):
        plots.embedding_map(vectors[part.index], part["label"], f"{state}: {name}", ax)
axes[0, 1].legend(title="class", loc="center left", bbox_to_anchor=(1, 0.5))
plt.show()

# %% [markdown]
# Tuning pulls the references into groups. The test answers follow only in part: same-mark pairs now
# lead by more than before, but the classes still mix. Always judge an embedding on answers that it
# was not trained on.
#
# ## 3. The references behind a score
#
# This method can show its reasons. Type an answer of your own and press Enter, or pick a student's.
# Copy a reference of class 2 into the box, then add "not" to it. Does the score notice?


# %%
def show_references(strategy, student, or_type_an_answer):
    text = or_type_an_answer or test["text"].iloc[student]
    score = tuned.set_params(strategy=strategy).predict([text])[0]
    behind = tuned.references_behind(text)
    means = behind.groupby("score")["similarity"].mean()
    summary = ", ".join(f"{mean:.2f} to class {level:g}" for level, mean in means.items())
    cards = [
        answer_card(f"Reference of class {row.score:g}, cosine {row.similarity:.2f}", row.text)
        for row in behind.head(3).itertuples()
    ]
    return answer_card(f"Scored {score:g} (mean cosine {summary})", text) + "".join(cards)


live(
    show_references,
    strategy=widgets.Dropdown(options=["avg", "max"], layout={"width": "10em"}),
    student=widgets.IntSlider(0, 0, len(test) - 1),
    or_type_an_answer=widgets.Text(layout={"width": "95%"}),
)

# %% [markdown]
# Beside it stands the paper's plainest baseline: logistic regression on counts of words, word pairs
# and word triples. It learns a weight for each from the same references.
#
# **Predict before you run:** which is best with so few marks, the transformer or the word counts?


# %%
def look_up(vectors, choose, references, test):
    """Return the QWK of MAX or AVG, from embeddings that we already have."""
    similarity = vectors[test.index] @ vectors[references.index].T
    return metrics.qwk(test["label"], choose(similarity, references["label"].to_numpy()))


STRATEGIES = {"MAX": by_max, "AVG": by_avg}
one_draw = {
    f"{state}, {name}": look_up(vectors, choose, references, test)
    for state, vectors in embedded.items()
    for name, choose in STRATEGIES.items()
}
baselines = {"logistic regression": fsaes.NgramScorer(), "length alone": fsaes.LengthScorer()}
for name, scorer in (baselines | {"chance": fsaes.ChanceScorer()}).items():
    scorer.fit(references["text"], references["label"])
    one_draw[name] = metrics.qwk(test["label"], scorer.predict(test["text"]))
pd.Series(one_draw, name="QWK, one draw").round(2).to_frame()

# %% [markdown]
# One draw on one question settles nothing, and its order may differ from what follows. Here are the
# paper's own ten ASAP-SAS questions and 60 references, with a dot for each question. A tuned dot is
# a mean over seeds.

# %%
runs = recorded("bexte").query("setting == 'limited' and scorer != 'BERT'")
runs["scorer"] = runs["scorer"].replace({"S-BERT": "tuned", "LR": "logistic regression"})
runs["scorer"] += (", " + runs["strategy"].str.upper()).fillna("")
simple = recorded("references").query("draw == 0 and scorer in ['length alone', 'chance']")
by_question = pd.concat([runs, simple]).groupby(["scorer", "prompt"], sort=False)["qwk"].mean()

_, ax = plt.subplots(figsize=(7.5, 5))
plots.draws(by_question.reset_index(), "ASAP-SAS from 60 references: ten questions", ax=ax)
plt.show()

# %% [markdown]
# On these questions **tuning helps a lot**, as the paper found, and most of all for AVG. Untuned, a
# class's references are scattered, so their mean says little, while MAX needs only one good match.
# But **logistic regression does about as well**. These marks hang on key words, which counts catch
# at once. S-BERT saves no marking here. What it adds is the references behind each score.
#
# ## 4. How many references, and whose?
#
# Once the encoder is tuned, we may look up in fewer references than we tuned on. That is the
# argument `n_references`. Below we draw the subsets ourselves, many times over.
#
# **Predict before you run:** how few can the tuned encoder get by with? And the untuned one?

# %%
by_class = references.groupby("label")
curve = pd.DataFrame(
    {"encoder": state, "strategy": name, "references of each class": each,
     "QWK": look_up(vectors, choose, by_class.sample(each, random_state=draw), test)}
    for state, vectors in embedded.items()
    for name, choose in STRATEGIES.items()
    for each in [1, 2, 4, 8, EACH]
    for draw in range(20)
)  # fmt: skip
ax = sns.lineplot(curve, x="references of each class", y="QWK", hue="encoder", style="strategy",
                  errorbar="sd")  # fmt: skip
ax.axhline(one_draw["length alone"], color="0.4", linestyle=":", label="length alone")
ax.axhline(0, color="0.4", linewidth=0.8, label="chance")
ax.legend(loc="center left", bbox_to_anchor=(1, 0.5))
ax.set_title("Looking up in a subset (mean and spread of 20 subsets)")
plt.show()

# %% [markdown]
# After tuning, one reference of each class does better than all of them did before, and AVG gains
# little from more. Looking up is faster, but **the teacher marks just as many**, since tuning used
# them.
#
# So could one tuned encoder serve every question, given only a few references for each? We keep
# ours, and give it another question's references. `tuned.with_references(texts, marks)` does this.
#
# **Predict before you run:** better than the untuned encoder, the same, or worse?

# %%
second = lesson_data(CORPUS, short_answers=True, second_prompt=True)
second["label"] = percentile_classes(second["score"], 3)
untuned = fsaes.SBertKNN(finetune=False).fit(references["text"], references["label"])
rows = []
for state, scorer in {"untuned": untuned, "tuned on the first": tuned}.items():
    vectors = scorer.transform(second["text"])
    for draw in range(20):
        own = second.groupby("label").sample(8, random_state=draw)
        for name, choose in STRATEGIES.items():
            kappa = look_up(vectors, choose, own, second.drop(own.index))
            rows.append({"scorer": f"{state}, {name}", "draw": draw, "qwk": kappa})
moved = pd.DataFrame(rows)
plots.draws(moved, "A second question, with eight references of each class of its own")
plt.show()

# %% [markdown]
# The gain does not come along. Tuning taught the encoder which *words* earn marks for the first
# question, and the second question is about other things. Compare lesson 05, where transfer did
# help: good English is the same on any prompt, and a right answer is not.
#
# Would many more marks change that? These recorded runs tune on about 1,700 marks of an ASAP-SAS
# question, and then look up in 60 references.

# %%
far = recorded("bexte").query("epochs <= 3 and scorer != 'LR'")
far = far.query("setting == 'limited' or references == 'sixty'")
far["tuned on"] = np.where(far["prompt"] == far["tested_on"], "this question", "another question")
far.loc[far["scorer"] == "untuned", "tuned on"] = "nothing"
carried = far.pivot_table("qwk", "tuned on", "strategy", metrics.fisher_mean).sort_values("avg")
carried.round(2)

# %% [markdown]
# Now some does come along, mostly for AVG. The paper, with longer training, found almost none.
# Either way, **most of the gain stays with the question that was tuned on**.
#
# ## Take-aways
#
# - MAX takes the nearest reference's mark, and AVG the mark that is nearest on average.
# - A general encoder measures topic. Tuning on pairs makes it measure what this question rewards.
# - Embed each answer once, and all its pairs come almost free.
# - With few marks, try logistic regression first. Tune anew for every question.
#
# ## Check your understanding
#
# <details><summary>1. One reference was marked wrongly. Does MAX or AVG suffer more?</summary>
#
# MAX. Every answer that lands next to that reference inherits the mistake, while AVG dilutes it
# among the others with that mark.
# </details>
#
# <details><summary>2. What does a label of 0 or 1 throw away?</summary>
#
# The order of the marks. A pair marked 0 and 1 is pushed as far apart as a pair marked 0 and 2,
# although QWK punishes the second confusion four times as much. Lesson 07 mends that.
# </details>
#
# <details><summary>3. Are 2,256 pairs worth more than the 48 marks behind them?</summary>
#
# No. Every label follows from the 48 marks, so the pairs hold no new information. They only put it
# in a form that shapes the embedding.
# </details>
#
# ## Challenge
#
# Label each pair with 1 minus its gap in marks, divided by the scale's range. Write the training
# loop with `fsaes.models.sbert.tuning.embed`, and compare with the paper's labels over five draws.
#
# ## Further reading
#
# - Bexte, Horbach and Zesch (2022), *Similarity-Based Content Scoring: How to Make S-BERT Keep Up
#   With BERT*.
# - `fsaes/models/sbert/`. `tuned.save_encoder(folder)` writes a model that sentence-transformers
#   can load.
#
# Back: [05 BiLSTM and transfer](05_bilstm_and_transfer.ipynb) ·
# Next: [07 Beyond nearest neighbours](07_beyond_neighbours.ipynb)


# %% tags=["regression"]
def lead(pairs):
    means = pairs.groupby("pair")["cosine"].mean()
    return means["same mark"] - means["different marks"]


recorded_mean = by_question.groupby("scorer").mean()
subsets = curve.groupby(["encoder", "strategy", "references of each class"])["QWK"].mean()
second_mean = moved.groupby("scorer")["qwk"].mean()
results = {
    "untuned lead": lead(before),
    "tuned lead": lead(after),
    "first loss": history["loss"].iloc[0],
    "last loss": history["loss"].iloc[-1],
    "untuned, MAX": one_draw["untuned, MAX"],
    "logistic regression": one_draw["logistic regression"],
    "second question, untuned": second_mean["untuned, AVG"],
}
gain = {s: recorded_mean[f"tuned, {s}"] - recorded_mean[f"untuned, {s}"] for s in STRATEGIES}
claims = {
    "untuned heaps overlap": 0 < lead(before) < 0.5 * before["cosine"].std(),
    "the loss falls": history["loss"].iloc[-1] < history["loss"].iloc[0] / 2,
    "test answers follow in part": lead(before)
    < lead(after)
    < lead(cosines_by_kind(embedded["tuned"], references)),
    "tuning helps, and AVG most": 0.08 < gain["MAX"] < gain["AVG"],
    "as good as logistic regression": np.ptp(recorded_mean[["logistic regression", "tuned, AVG"]])
    < 0.03,
    "one tuned reference beats all": subsets["tuned"].min() > subsets["untuned"].max(),
    "AVG gains little from more": np.ptp(subsets["tuned", "AVG"]) < 0.06,
    "the gain does not come along": all(
        second_mean[f"tuned on the first, {s}"] < second_mean[f"untuned, {s}"] + 0.05
        for s in STRATEGIES
    ),
    "from many marks some does": (carried.diff().iloc[1] > 0).all()
    and carried.diff().iloc[1].idxmax() == "avg"
    and (carried.diff().idxmax() == "this question").all(),
}
