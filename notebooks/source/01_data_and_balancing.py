# %% [markdown]
# # 01 · Data and balancing
#
# **What makes a few-shot test fair?**
#
# A scorer that never reads a word can be right most of the time. Another can look nearly perfect
# because it has seen the test. Both illusions come from how the data were arranged, before any
# model was trained. This lesson arranges them properly.
#
# **You will be able to** compare scales, group marks into percentile classes, draw balanced k-shot
# splits, and recognise what imbalance and leakage do to a result.
#
# **Builds on:** [lesson 00](00_score_a_class.ipynb). **Time:** 55 minutes to work through, under 1
# to run.
# **Look up:** the [glossary](glossary.md) and the [formulas](formulas.md).
#
# *On Binder, shut the last lesson's kernel down first (Kernel ▸ Shut Down All Kernels), or you will
# run out of memory. Binder keeps nothing, so save your work with File ▸ Download.*

# %% tags=["parameters"]
CORPUS = "ellipse"  # or "practice", "asap-aes" if you have its file, or a marked file of your own
QUICK = False  # True takes fewer draws
# With QUICK or another CORPUS, expect other results: the text describes the full, default run.

# %%
import ipywidgets as widgets
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import seaborn as sns

import fsaes
from fsaes import metrics, plots
from fsaes.course import agrees, check, lesson_data, live, matches, yours
from fsaes.data import balanced_split, class_cuts, percentile_classes

plots.use_style()

# %% [markdown]
# ## 1. Every corpus has its own scale
#
# A **corpus** is a collection of answers that people have marked. `fsaes.data.load` gives each of
# these as the same table, with the columns `id`, `prompt`, `text` and `score`.
#
# | corpus | writing | scale | how you get it |
# |---|---|---|---|
# | ELLIPSE | essays by learners of English | 1 to 5, in halves | downloaded for you |
# | SAF | short answers on computer networks | differs by question | downloaded for you |
# | ASAP-AES | school essays | from 0-3 to 0-60, by prompt | from Kaggle |
# | ASAP-SAS | short answers in science and English | 0-2 or 0-3 | from Kaggle |
# | TOEFL11 | examination essays | low, medium, high | under licence |
# | practice | model-written and model-labelled | 1-5, or 0-3 | comes with the course |
#
# ASAP is the Automated Student Assessment Prize. Kadaba and John call it the *Hewlett Foundation
# dataset*, and TOEFL11 the *ETS corpus*. An *annotator* is a marker, and the *ground truth* is the
# mark.
#
# **Predict before you run:** sketch how you expect the marks to be spread, for a set of essays and
# for a short factual question.

# %%
essays = lesson_data(CORPUS)
answers = lesson_data(CORPUS, short_answers=True)
n_draws = 3 if QUICK else 20

_, axes = plt.subplots(1, 2, figsize=(9, 3))
for ax, table, kind in zip(axes, [essays, answers], ["essays", "short answers"], strict=True):
    counts = table["score"].value_counts().sort_index()
    ax.bar(counts.index.map("{:g}".format), counts)
    ax.set(title=f"Marks of {len(table)} {kind}", xlabel="mark", ylabel="answers")

# %% [markdown]
# Real essay marks tend to pile up in the middle, and marks for a factual question at "right" or
# "wrong". (The practice set was written to be even, which real classes are not.) Either way, a mark
# means something only beside its own prompt's scale: 2 can be full credit or a failure. So we train
# and test on one prompt at a time, which is **prompt-specific** scoring. Training on some prompts
# and testing on another is **cross-prompt** scoring, which lessons 03, 05 and 10 try. Judging how
# an essay is written is *essay scoring*, and judging what a short answer says is **content
# scoring**, or *automatic short answer grading* (ASAG).
#
# ## 2. From marks to percentile classes
#
# Kadaba and John put all prompts on one footing by ranking. They split the pupils into 2, 3 or 5
# **classes** (groups of marks, not classrooms) of about equal size, and ask a scorer for the class.
# That makes scoring a **classification** task. Predicting the mark as a number is **regression**.
#
# The obvious way is to cut at quantiles, but marks have many ties. Take these eight:
#
# $$1 \quad 2 \quad 2 \quad 2 \quad 2 \quad 2 \quad 3 \quad 4$$
#
# A third of the way along, the mark is 2. Two thirds of the way along, it is still 2.

# %%
tiny = np.array([1, 2, 2, 2, 2, 2, 3, 4])
print("cuts at quantiles:", np.quantile(tiny, [1 / 3, 2 / 3]))
print("class_cuts:       ", class_cuts(tiny, 3))

# %% [markdown]
# Two cuts in one place leave a class empty, and a "three-class" experiment quietly has two. Equal
# marks must share a class, so `class_cuts` searches the gaps *between* marks for the most even
# sizes $n_c$: those with the least $\sum_c n_c^2$. Here that is {1}, {2}, {3, 4}, with
# $1 + 25 + 4 = 30$. Each cut is the lowest mark of the class above it.
#
# ### Exercise 1: assign the classes (easy, 5 minutes)
#
# A mark's class is the number of cuts that it reaches. Number the classes from 0.
#
# <details><summary>Hint</summary>
#
# `marks[:, None] >= cuts` has a row for each mark and a column for each cut.
# </details>


# %% nbgrader={"grade_id": "to_classes", "solution": true}
def to_classes(marks, cuts):
    """Return each mark's class, given the lowest mark of every class but the first."""
    ### BEGIN SOLUTION
    return (marks[:, None] >= cuts).sum(axis=1)
    ### END SOLUTION


# %% nbgrader={"grade_id": "to_classes_test", "points": 1}
check(
    to_classes,
    np.array([1, 2, 2.5, 3, 4]),
    np.array([2, 3]),
    expect=[0, 1, 1, 2, 2],
    mistakes={
        "A mark equal to a cut belongs to the class above it.": [0, 0, 1, 1, 2],
        "Number the classes from 0.": [1, 2, 2, 3, 3],
    },
    also={
        "There can be any number of cuts.": (
            np.array([7, 0, 30, 12, 11]),
            np.array([1, 7, 12, 20]),
        ),
        "Even one, and the marks come in any order.": (np.array([3.5, 1.0, 3.0]), np.array([3.5])),
    },
)
### BEGIN HIDDEN TESTS
assert matches(to_classes(np.array([12, 2, 8, 9]), np.array([8, 9, 10])), [3, 0, 1, 2])
assert agrees(to_classes, lambda f, rng: f(rng.integers(0, 9, 12), np.sort(rng.permutation(9)[:3])))
### END HIDDEN TESTS

# %%
counts = essays["score"].value_counts().sort_index()
sizes = {n: np.bincount(percentile_classes(essays["score"], n)) for n in [2, 3, 5]}
my_to_classes = yours(to_classes)

_, axes = plt.subplots(1, 3, figsize=(10, 3), sharey=True)
for ax, n in zip(axes, sizes, strict=True):
    cuts = class_cuts(essays["score"], n)
    classes = my_to_classes(counts.index.to_numpy(), cuts)
    ax.bar(counts.index.map("{:g}".format), counts, color=[f"C{c:.0f}" for c in classes])
    for at in counts.index.searchsorted(cuts):
        ax.axvline(at - 0.5, color="0.2", linestyle=":")
    ax.set(title=f"{n} classes, of sizes {', '.join(map(str, sizes[n]))}", xlabel="mark")
axes[0].set_ylabel("essays")
plt.show()


# %% [markdown]
# Even the best cuts cannot always give equal classes, because a popular mark cannot be divided.
# The **class imbalance** that remains matters, as we see next.
#
# ## 3. What imbalance does to accuracy
#
# Suppose that we want to find the strongest essays. Call the top one of five classes "strong", and
# the rest "ordinary". That leaves $C = 2$ classes. A class's **recall** $r_c$ is the share of its
# essays that a scorer gets right. Accuracy weights the recalls by each class's share $p_c$ of the
# test set, while **balanced accuracy** weights them equally:
#
# $$\text{accuracy} = \sum_c p_c \, r_c \qquad\qquad
# \text{balanced accuracy} = \frac{1}{C} \sum_c r_c$$
#
# Among nine ordinary essays and one strong one, always answering "ordinary" has recalls of 1 and 0.
# Its accuracy is 0.9. Its balanced accuracy is 0.5, the same as a tossed coin's.
#
# ### Exercise 2: balanced accuracy (medium, 7 minutes)
#
# Average the recalls of the classes in `human`. A class can be any number, not only 0, 1, 2.
#
# <details><summary>Hint</summary>
#
# For each `c` in `np.unique(human)`, look at `machine[human == c]`. What share of it equals `c`?
# </details>


# %% nbgrader={"grade_id": "balanced_accuracy", "solution": true}
def balanced_accuracy(human, machine):
    """Return the mean recall over the classes that the human gave."""
    ### BEGIN SOLUTION
    return np.mean([np.mean(machine[human == c] == c) for c in np.unique(human)])
    ### END SOLUTION


# %% nbgrader={"grade_id": "balanced_accuracy_test", "points": 2}
check(
    balanced_accuracy,
    np.array([0, 0, 0, 0, 0, 0, 1, 1]),
    np.array([0, 0, 0, 0, 0, 0, 0, 1]),
    expect=0.75,
    mistakes={
        "That is plain accuracy. Work out each class's recall first.": 0.875,
        "That is precision. Group the essays by the human's class, not the machine's.": 0.929,
        "Divide the sum of the recalls by the number of classes.": 1.5,
    },
    also={
        "A class can be any number. Loop over np.unique(human), not over a range.": (
            *(np.array([2, 2, 2, 4.5, 4.5, 9]), np.array([2, 4.5, 2, 4.5, 2, 9])),
        ),
        "Only the classes that the human gave have a recall.": (
            *(np.array([4, 4, 4, 7, 7]), np.array([4, 6, 7, 7, 7])),
        ),
    },
)
### BEGIN HIDDEN TESTS
assert matches(balanced_accuracy(np.array([1, 1, 3, 5]), np.array([1, 3, 3, 2])), 0.5)
assert agrees(balanced_accuracy, lambda f, rng: f(*rng.integers(1, 5, (2, 12))))
### END HIDDEN TESTS

# %%
strong = (percentile_classes(essays["score"], 5) == 4).astype(int)
lazy = np.zeros_like(strong)
lazy_balanced = yours(balanced_accuracy)(np.asarray(strong), lazy)
print(
    f'On our essays, always answering "ordinary" has an accuracy of {np.mean(lazy == strong):.2f}.'
)
print(f"Its balanced accuracy is {lazy_balanced:.2f}.")

# %% [markdown]
# Imbalance also acts on *training*. We give a simple classifier (**logistic regression** on a **bag
# of words**: counts of **n-grams**, or runs of n words, in no order) twelve marks in two ways: ten
# ordinary and two strong, as a pile might fall, or six of each.
#
# **Predict before you run:** which will have the higher accuracy when few essays are strong?
# Which would you want for finding them?

# %%
essays["strong"] = strong
rows = []
for draw in range(n_draws):
    pool, _, test = balanced_split(essays, 10, by="strong", validation_share=0, random_state=draw)
    ordinary, strong = pool[pool["strong"] == 0], pool[pool["strong"] == 1]
    for n_strong in [2, 6]:
        train = pd.concat([ordinary.head(12 - n_strong), strong.head(n_strong)])
        scorer = fsaes.NgramScorer(class_weight=None).fit(train["text"], train["strong"])
        recall = (scorer.predict(test["text"]) == test["strong"]).groupby(test["strong"]).mean()
        rows.append([f"{12 - n_strong} ordinary, {n_strong} strong", *recall])

recalls = pd.DataFrame(rows, columns=["trained on", "recall: ordinary", "recall: strong"])
recalls.groupby("trained on").agg(["mean", "std"]).round(2)

# %%
shares = np.linspace(0.5, 0.95, 10)
curves = pd.concat(
    recalls.assign(
        share=p, accuracy=p * recalls["recall: ordinary"] + (1 - p) * recalls["recall: strong"]
    )
    for p in shares
)
ax = sns.lineplot(curves, x="share", y="accuracy", hue="trained on", errorbar="sd")
ax.plot(shares, shares, "k--", label='always "ordinary"')
ax.set(xlabel="share of ordinary essays in the test set", ylabel="accuracy")
ax.set_title(f"The same scorers on different test sets (mean and spread of {n_draws} draws)")
ax.legend()
plt.show()


# %% [markdown]
# Trained on the lopsided marks, the classifier overlooks nearly every strong essay. Yet on a
# lopsided test set it has the higher accuracy of the two, and answering "ordinary" without reading
# does about as well. No scorer changed from left to right; only the test set did. At the left edge
# the classes are equal, accuracy *is* balanced accuracy, and the balanced training comes out ahead,
# if not by much.
#
# ## 4. Balanced k-shot splits
#
# So Kadaba and John balance everything. **k-shot** means $k$ training essays *of each class*, so
# **one-shot** is one of each. Drawing class by class is **stratified sampling**. Of the rest, equal
# numbers of each class are **held out**. The **validation set**, or *development set*, has 30% of
# those. It is for choosing **hyperparameters**: the settings that training does not learn, such as
# how long to train. The **test set** has the other 70%, and is used once, at the end.
#
# The recipe is to shuffle, then deal: the first $k$ of each class go to training. From the shuffled
# classes `[1, 1, 0, 1, 2, 0, 2]`, one shot takes the positions 0, 2 and 4.
#
# ### Exercise 3: deal k shots (medium, 7 minutes)
#
# The essays are already shuffled. Their classes can be any numbers, not only 0, 1, 2.
#
# <details><summary>Hint</summary>
#
# `np.flatnonzero(classes == c)` gives the positions of class `c`. Or walk along the list, counting
# how many of each class you have taken.
# </details>


# %% nbgrader={"grade_id": "first_k", "solution": true}
def first_k(classes, k):
    """Return the positions of the first k essays of each class, in increasing order."""
    ### BEGIN SOLUTION
    shots = [np.flatnonzero(classes == c)[:k] for c in np.unique(classes)]
    return np.sort(np.concatenate(shots))
    ### END SOLUTION


# %% nbgrader={"grade_id": "first_k_test", "points": 2}
check(
    first_k,
    np.array([1, 1, 0, 1, 2, 0, 2]),
    2,
    expect=[0, 1, 2, 4, 5, 6],
    mistakes={
        "These are the right essays. Now sort the positions.": [2, 5, 0, 1, 4, 6],
        "k is the number for each class, not in all.": [0, 1],
        "That is the first six, whatever their class.": [0, 1, 2, 3, 4, 5],
    },
    also={
        "A class can be any number. Loop over np.unique(classes), not over a range.": (
            *(np.array([9, 2.5, 9, 9, 2.5, 4, 9, 4, 2.5, 4, 2.5, 4]), 3),
        ),
        "A class may have fewer than k essays.": (np.array([6, 6, 6, 1, 6]), 2),
        "k can be 1.": (np.array([8, 8, 2, 8, 2]), 1),
    },
)
### BEGIN HIDDEN TESTS
assert matches(first_k(np.array([7, 7, 7, 3, 3, 7, 5]), 1), [0, 3, 6])
assert agrees(first_k, lambda f, rng: f(rng.integers(2, 6, 14), 2))
### END HIDDEN TESTS

# %%
shuffled = essays.sample(frac=1, random_state=0)
my_first_k = yours(first_k)
dealt = my_first_k(np.asarray(percentile_classes(shuffled["score"], 3)), 2)
print("The marks of a 2-shot training set:", shuffled["score"].iloc[list(dealt)].tolist())

piles = (essays["score"].sample(frac=1, random_state=seed) for seed in range(50))
needed = [max(my_first_k(np.asarray(percentile_classes(pile, 3)), 2)) + 1 for pile in piles]
print(f"To find six such essays, a teacher marks {np.mean(needed):.0f} on average.")

# %% [markdown]
# `balanced_split` does this for all three parts. Balance has a price, which you can find below:
# raise the number of classes, and watch how many essays go unused. What sets the size of the test?


# %%
def show_split(n_classes, k):
    table = essays.assign(label=percentile_classes(essays["score"], n_classes))
    split = balanced_split(table, k, by="label")
    parts = pd.DataFrame({n: part["label"].value_counts() for n, part in split._asdict().items()})
    parts["unused"] = table["label"].value_counts() - parts.sum(axis=1)
    figure, ax = plt.subplots(figsize=(7.5, 2.8))
    parts.sort_index().plot.barh(stacked=True, color=["C0", "C1", "C2", "0.85"], ax=ax)
    title = f"{k}-shot, {n_classes} classes: {len(split.train)} to train, {len(split.test)} to test"
    ax.set(title=title, xlabel="essays", ylabel="class")
    ax.legend(loc="center left", bbox_to_anchor=(1, 0.5))
    return figure


show_split(n_classes=3, k=2)
plt.show()

# %%
live(show_split, n_classes=widgets.IntSlider(2, 2, 5), k=widgets.IntSlider(2, 1, 10))

# %% [markdown]
# Training takes k essays of each class, and what is left of the smallest class sets the size of the
# other two parts. A small test set gives a noisy result, which is one more reason to repeat the
# split with several seeds. With plenty of marks, the usual way is **cross-validation**: cut the
# data into, say, five *folds*, and let each be the test set in turn while the other four train.
# That trains on most of the marks, so few-shot work repeats small draws instead.
#
# ## 5. Leakage
#
# **Data leakage** is any way for the test to reach the scorer before it is tested. Its commonest
# form in few-shot work looks innocent. Short of essays, we make altered copies of them, and *then*
# split. Now an essay can be in training while its near twin is in the test.
#
# Comparing whole texts will not catch a near twin, but comparing their sets of words will. The
# **Jaccard overlap** of two sets is
#
# $$J(A, B) = \frac{|A \cap B|}{|A \cup B|}$$
#
# "phones help us learn" and "phones help us chat" share 3 of their 5 distinct words, so $J = 0.6$.
#
# ### Exercise 4: a leak detector (medium, 7 minutes)
#
# For each test text, return its greatest overlap with any training text. Ignore letter case.
#
# <details><summary>Hint</summary>
#
# `set(text.lower().split())` gives the words. Sets have `&` and `|`.
# </details>


# %% nbgrader={"grade_id": "closest_overlap", "solution": true}
def closest_overlap(test_texts, train_texts):
    """Return, for each test text, its greatest Jaccard overlap with a training text."""
    ### BEGIN SOLUTION
    train = [set(text.lower().split()) for text in train_texts]
    test = [set(text.lower().split()) for text in test_texts]
    return [max(len(a & b) / len(a | b) for b in train) for a in test]
    ### END SOLUTION


# %% nbgrader={"grade_id": "closest_overlap_test", "points": 2}
check(
    closest_overlap,
    ["Phones help us chat", "ban them"],
    ["phones help us learn", "lock them away"],
    expect=[0.6, 0.25],
    mistakes={
        "'Phones' and 'phones' are one word. Lower the case.": [0.333, 0.25],
        "Divide by the size of the union, not of one text.": [0.75, 0.5],
        "Take the greatest overlap, not the mean.": [0.3, 0.125],
    },
    also={
        "Lower the case of the training texts too.": (["no phones"], ["No PHONES here"]),
        "Compare whole words, though one may lie inside another.": (["he sat"], ["the sat at"]),
        "A repeated word counts once. Use sets.": (["so so bad", "good", "so good"], ["so bad"]),
        "Each test text has its own closest one.": (["x y", "z"], ["q", "x y z", "x", "z y"]),
    },
)
### BEGIN HIDDEN TESTS
assert matches(closest_overlap(["a a B", "c", "b d"], ["A b"]), [1, 0, 1 / 3])
assert agrees(
    closest_overlap,
    lambda f, rng: f(
        *([" ".join(rng.choice(list("abcdeAB"), 4)) for _ in range(n)] for n in [3, 2])
    ),
)
### END HIDDEN TESTS

# %% [markdown]
# Let us make the mistake on purpose. We take five essays from each of three classes, and make six
# copies of each with a tenth of the words dropped. The leaky experiment splits the *copies*. The
# honest one tests the very same scorer on essays that it has never met.
#
# **Predict before you run:** how large will the gap be?


# %%
def drop_words(text, rng):
    return " ".join(word for word in text.split() if rng.random() > 0.1)


essays["label"] = percentile_classes(essays["score"], 3)
rows = []
for draw in range(n_draws):
    rng = np.random.default_rng(draw)
    few, _, unseen = balanced_split(essays, 5, by="label", random_state=draw)
    copies = pd.concat([few] * 6, ignore_index=True)
    copies["text"] = [drop_words(text, rng) for text in copies["text"]]
    train, _, twins = balanced_split(copies, 15, by="label", random_state=draw)
    ngram = fsaes.NgramScorer().fit(train["text"], train["label"])
    length = fsaes.LengthScorer().fit(train["text"], train["label"])
    for name, scorer, test in [
        ("n-grams, on near twins", ngram, twins),
        ("n-grams, on new essays", ngram, unseen),
        ("length alone, on new essays", length, unseen),
    ]:
        rows.append([name, metrics.accuracy(test["label"], scorer.predict(test["text"]))])

leak = pd.DataFrame(rows, columns=["tested", "accuracy"])
ax = plots.draws(leak, "One scorer, a leaky test and an honest one", "accuracy", by="tested")
ax.axvline(1 / 3, color="0.4", linestyle="--", label="chance")
ax.legend(loc="lower right")
plt.show()

# %%
my_overlap = yours(closest_overlap)
for name, test in {"near twins": twins, "new essays": unseen}.items():
    overlap = np.mean(my_overlap(test["text"].tolist(), train["text"].tolist()))
    print(f"Mean overlap of the {name} with their closest training essay: {overlap:.2f}")

# %% [markdown]
# The detector tells the two tests apart at once.
# On the near twins the scorer looks almost perfect. It has learnt to recognise fifteen essays, and
# on new ones it is far worse. That is **overfitting**: fitting the training data in ways that do
# not **generalise** to new data. A leak hides it. `balanced_split` drops exact repeats, but it
# cannot know that two different texts have one origin. The rule is yours to keep: **split first,
# and copy only the training essays.**
#
# Leaks take other forms too:
#
# - *Choosing on the test set.* Try ten settings, report the best, and you have fitted the test.
#   That is what the validation set is for.
# - *A column that knows the answer.* SAF's files hold the tutor's feedback, such as that a response
#   is correct. Our loader leaves it out.
# - *The same pupil on both sides*, when a scorer can recognise the writer instead of the quality.
#
# Giving a scorer the test essays *without their marks*, as we did in lesson 00, is no leak of
# marks, and a teacher really has those essays. But it is a different setting from scoring essays
# that arrive later, so a report must say which it used.
#
# ### Written question (5 minutes)
#
# A team makes ten altered copies of each of 20 essays, splits the 200 at random, and reports 97%
# accuracy. What is wrong, and how should they redo the experiment?
#
# Double-click the next cell, and answer in a few sentences.

# %% [markdown] nbgrader={"grade_id": "spot_the_leak", "solution": true, "points": 2}
# One point for the fault: copies of one essay land on both sides, so the scorer only has to
# recognise 20 essays. One point for the cure: split the 20 originals first, copy only the training
# essays, and test on essays that nobody altered or trained on.

# %% [markdown]
# ## Take-aways
#
# - Marks belong to their prompt. Percentile classes make prompts comparable, as far as ties allow.
# - Accuracy on a lopsided test set mostly measures how lopsided it is.
# - A balanced split costs data, and the smallest class sets the price.
# - Split before you copy or choose anything.
#
# ## Check your understanding
#
# <details><summary>1. A paper reports 80% accuracy on two classes. What do you ask?</summary>
#
# How large each class was in the test set. If one held 80% of the essays, a constant answer does as
# well. Then ask over how many draws, and what length alone gets.
# </details>
#
# <details><summary>2. How many marks does a 2-shot, 5-class experiment need?</summary>
#
# Ten for training. But the validation essays are marked too, and a teacher cannot know an essay's
# class before marking it, so finding two of the rarest class takes many more. Balanced splits are
# good for comparing methods; they understate a teacher's work.
# </details>
#
# <details><summary>3. Does balanced accuracy tell a teacher how many scores are right?</summary>
#
# No. That is plain accuracy on their own, lopsided pile. Balanced accuracy answers another
# question: how well the scorer tells the classes apart.
# </details>
#
# ## Challenge
#
# Measure the leak of reporting a result on the essays that chose it. In each draw, fit
# `NgramScorer` on ten different one-shot training sets, and keep the one with the best *validation*
# accuracy. Compare that accuracy with its accuracy on the test set. How much would you have
# overstated it, and does the gap shrink as the validation set grows? `balanced_split(essays, 10,
# by="label")` gives enough for the ten sets.
#
# ## Further reading
#
# - Kadaba, S. and John, A. (n.d.). *Making the Most of Your Data: Few Shot Learning for Automated
#   Essay Scoring*. Stanford CS224N project report. Sections 5.1 and 5.3, on percentile classes and
#   balanced splits.
# - Crossley, S., Tian, Y., Baffour, P., Franklin, A., Kim, Y., Morris, W., Benner, M., Picou, A.
#   and Boser, U. (2023). *The English Language Learner Insight, Proficiency and Skills Evaluation
#   (ELLIPSE) Corpus*. International Journal of Learner Corpus Research, 9(2), 248–269.
#   <https://doi.org/10.1075/ijlcr.22026.cro>
# - Filighera, A., Parihar, S., Steuer, T., Meuser, T. and Ochs, S. (2022). *Your Answer is
#   Incorrect... Would You Like to Know Why? Introducing a Bilingual Short Answer Feedback Dataset*.
#   Proceedings of the 60th Annual Meeting of the Association for Computational Linguistics,
#   8577–8591. <https://aclanthology.org/2022.acl-long.587>
# - The cards in [`data/README.md`](../data/README.md): each corpus's source, scale and licence.
# - [`fsaes/data/bins.py`](../fsaes/data/bins.py) and
#   [`fsaes/data/splits.py`](../fsaes/data/splits.py), which are a page each.
#
# Back: [00 Score a class](00_score_a_class.ipynb) ·
# Next: [02 Agreement and baselines](02_agreement_and_baselines.ipynb)

# %% tags=["regression"]
lopsided, balanced = "10 ordinary, 2 strong", "6 ordinary, 6 strong"
mean_recall = recalls.groupby("trained on").mean()
accuracy = curves.pivot_table("accuracy", "share", "trained on")
leak_means = leak.groupby("tested")["accuracy"].mean()
results = {
    **{f"smallest of {n} classes": size.min() for n, size in sizes.items()},
    **{f"{row}: {column}": value for (row, column), value in mean_recall.stack().items()},
    **leak_means,
    "test essays": len(unseen),
}
claims = {
    "a constant has a balanced accuracy of a half": lazy_balanced == 0.5,
    "quantile cuts coincide": np.ptp(np.quantile(tiny, [1 / 3, 2 / 3])) == 0,
    "class_cuts gives {1} {2} {3, 4}": class_cuts(tiny, 3).tolist() == [2, 3],
    "the classes are not always equal": any(np.ptp(size) > 1 for size in sizes.values()),
    "lopsided training overlooks strong essays": mean_recall.loc[lopsided, "recall: strong"] < 0.5,
    "it wins on a lopsided test": accuracy.iloc[-1].idxmax() == lopsided,
    "a constant does about as well there": accuracy.iloc[-1].max() < shares[-1] + 0.03,
    "balanced training wins on a balanced test": accuracy.iloc[0].idxmax() == balanced,
    "near twins look almost perfect": leak_means["n-grams, on near twins"] > 0.9,
    "new essays are far worse": leak_means["n-grams, on new essays"] < 0.7,
}
