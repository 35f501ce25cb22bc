# %% [markdown]
# # 00 · Score a class
#
# **Can twenty marks score a whole class?**
#
# A teacher has a tall pile of essays and time to mark twenty. Can a laptop learn *this teacher's*
# standard from those twenty, and score the rest? The field is **automated essay scoring** (AES),
# and learning from so few examples is **few-shot learning**. In this lesson you do the whole job
# once. The rest of the course takes it apart.
#
# **You will be able to** pick the essays worth marking, score a class from their marks, see what
# stands behind a score, and tell a good result from a lucky one.
#
# **Builds on:** Python, NumPy and a little pandas. **Time:** 45 minutes to work through, under 2
# to run. Run each cell with Shift+Enter. The first run downloads a 90 MB model.
# **Look up:** the [glossary](glossary.md) and the [formulas](formulas.md).
#
# *On Binder, shut the last lesson's kernel down first (Kernel ▸ Shut Down All Kernels), or you will
# run out of memory. Binder keeps nothing, so save your work with File ▸ Download.*

# %% tags=["parameters"]
CORPUS = "ellipse"  # or "practice", "asap-aes" if you have its file, or a marked file of your own
QUICK = False  # True takes a smaller class and fewer draws
# With QUICK or another CORPUS, expect other results: the text describes the full, default run.

# %%
import ipywidgets as widgets
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd

import fsaes
from fsaes import metrics, plots
from fsaes.course import agrees, answer_card, check, lesson_data, live, matches, toys, yours
from fsaes.evaluation.protocols import compare
from fsaes.models import features

plots.use_style()

# %% [markdown]
# ## 1. Pick: which twenty?
#
# Here is our class. Every essay is already marked, which lets us play both parts: we reveal twenty
# marks, and hide the others to test on. Throughout the course a **mark** comes from a person and a
# **score** from a machine. Papers call the mark the **gold label** or *human score*, and the score
# the **prediction**. One exception: in a loaded corpus, the column `score` holds the person's
# marks. The twenty marked essays are the **training set**, and the others the **test set**.

# %%
essays = lesson_data(CORPUS)
if QUICK:
    essays = essays.head(50)
texts, truth = essays["text"], essays["score"].to_numpy()
SCALE = np.unique(truth)  # a teacher knows the scale before marking anything
print(f"{len(essays)} essays, marked on the scale {SCALE.tolist()}")

# %% [markdown]
# Twenty essays from the top of the pile might all be middling. `fsaes.pick` reads the class,
# without any marks, and chooses like a pollster: each new pick is typical of the class, yet unlike
# the picks so far. Letting the machine choose what a person labels is called **active learning**.
#
# **Predict before you run:** will the picks sit in the crowd, out at the edges, or both?

# %%
picked = fsaes.pick(texts, 20)

measures = pd.DataFrame([features.writing_measures(text, "en") for text in texts])
length, misspelt = features.word_counts(texts), 100 * measures["misspelling rate"]

_, ax = plt.subplots()
ax.scatter(length, misspelt, color="0.75", s=18, label="the class")
ax.scatter(length[picked], misspelt[picked], marker="D", label="picked for marking")
ax.set(xlabel="length (words)", ylabel="misspelt or very rare words (%)")
ax.set_title("The picks, by two of the many things that pick looks at")
ax.legend()
plt.show()


# %% [markdown]
# Most picks are where most essays are, and a few reach into the thinner parts. An oddity is a poor
# use of a mark, because it teaches us about nobody else.
#
# Now be the teacher. A marker works from a **rubric**, which describes each level. This one is
# **holistic**: it gives one mark for the whole essay, where an *analytic* rubric gives one for each
# trait. Our class is from ELLIPSE, a collection of essays by learners of English. This is our own
# short guide to its scale, and not the rubric that its raters used. They marked command of English,
# and not the strength of the argument.
#
# | mark | the English |
# |---|---|
# | 5 | is fluent and varied. Errors are rare, and ideas are linked with ease |
# | 4 | is mostly accurate, with some complex sentences. Errors do not get in the way |
# | 3 | is clear in simple sentences, and often goes wrong in longer ones |
# | 2 | has errors in most sentences, and few words to choose from. You must reread |
# | 1 | is hard to understand, with hardly a whole sentence |
#
# Halves lie between. Read two or three of the picks, decide on a mark, then tick the box.


# %%
def show_pick(pick, reveal_the_mark):
    position = picked[pick - 1]
    mark = f"marked {truth[position]:g}" if reveal_the_mark else "what would you give it?"
    return answer_card(f"Pick {pick}: {mark}", texts[position])


which, reveal = widgets.IntSlider(1, 1, len(picked)), widgets.Checkbox()
which.observe(lambda _: reveal.set_trait("value", False), "value")  # hide the next pick's mark
live(show_pick, pick=which, reveal_the_mark=reveal)

# %% [markdown]
# ### Exercise 1: hide the other marks (easy, 4 minutes)
#
# A scorer takes the *whole* class, with NaN ("not a number") for every essay that has no mark.
# Write `keep_marks`, which returns a new array: the marks at the picked positions, and NaN
# elsewhere. NaN needs an array of floats, and `truth` may hold integers. Replace the `raise` line
# with your code, then run the check below it.
#
# Later cells call `yours(keep_marks)`. That gives your function once it has passed its check, and
# the course's until then, and it says which. So a lesson runs whether or not you solve an exercise.
#
# <details><summary>Hint</summary>
#
# Start from `np.full(len(truth), np.nan)`. An array can be indexed with a list of positions.
# </details>


# %% nbgrader={"grade_id": "keep_marks", "solution": true}
def keep_marks(truth, picked):
    """Return truth at the picked positions, and NaN elsewhere."""
    ### BEGIN SOLUTION
    marks = np.full(len(truth), np.nan)
    marks[picked] = truth[picked]
    return marks
    ### END SOLUTION


# %% nbgrader={"grade_id": "keep_marks_test", "points": 1}
check(
    keep_marks,
    np.array([3.0, 0.0, 2.5, 4.0]),
    [2, 1],
    expect=[np.nan, 0, 2.5, np.nan],
    mistakes={
        "Zero is a mark that a pupil can earn. Use NaN for 'not marked'.": [0, 0, 2.5, 0],
        "You hid the picked marks. Hide the others.": [3, np.nan, np.nan, 4],
        "Keep one entry for every essay in the class.": [2.5, 0],
    },
    also={
        "truth may hold integers, and an array of integers has no NaN.": (np.arange(5), [3, 0]),
        "Many essays share a mark. Keep the picked positions, not the picked marks.": (
            *(np.array([3.0, 2.5, 3, 3, 2.5]), [2]),
        ),
    },
)
### BEGIN HIDDEN TESTS
given = np.array([1, 5, 2])
assert matches(keep_marks(given, [0]), [1, np.nan, np.nan]) and matches(given, [1, 5, 2])
assert agrees(keep_marks, lambda f, rng: f(rng.integers(0, 4, 9), rng.permutation(9)[:3].tolist()))
### END HIDDEN TESTS

# %% [markdown]
# ## 2. Score: resemblance to the marked essays
#
# Twenty marks are too few to learn what good writing is. They are enough for an easier question:
# *which marked essays is this one like?* Start an essay $x$ at the average mark $\bar y$, and let
# each marked essay $x_i$ move it up or down:
#
# $$\text{estimate}(x) = \bar y + \sum_i \alpha_i \, k(x, x_i)$$
#
# The similarity $k$, called a **kernel**, is positive when two essays differ from the class in the
# same way, and negative when they differ in opposite ways. Each marked essay's **dual coefficient**
# $\alpha_i$ is its weight in the sum. It is positive for an essay marked higher than the others
# would suggest, and negative for one marked lower.
#
# A case to check by hand, with two marked essays and an average mark of 3:
#
# | marked essay | its coefficient $\alpha_i$ | the new essay's similarity $k$ | effect |
# |---|---|---|---|
# | a strong one | +1.0 | +0.6 | +0.6 |
# | a weak one | -0.5 | -0.4 | +0.2 |
#
# Being like the strong essay helps, and so does being *unlike* the weak one: 3 + 0.6 + 0.2 = 3.8.
#
# ### Exercise 2: estimate (easy, 5 minutes)
#
# Write the formula for many essays at once. `similarity` has a row for each new essay and a column
# for each marked one. `alpha` holds the coefficients.
#
# <details><summary>Hint</summary>
#
# Multiplying each row by `alpha` and adding it up is a matrix product, `@`.
# </details>


# %% nbgrader={"grade_id": "estimate", "solution": true}
def estimate(similarity, alpha, average):
    """Return one estimate for each row of similarity."""
    ### BEGIN SOLUTION
    return average + similarity @ alpha
    ### END SOLUTION


# %% nbgrader={"grade_id": "estimate_test", "points": 1}
check(
    estimate,
    np.array([[0.6, -0.4], [-0.2, 0.8]]),
    np.array([1.0, -0.5]),
    3.0,
    expect=[3.8, 2.4],
    mistakes={
        "These are only the sums. Start from the average mark.": [0.8, -0.6],
        "You summed down the columns. Each essay is a row.": [3.7, 2.2],
        "Add the terms up; don't average them.": [3.4, 2.7],
    },
    also={
        "There can be more essays than marks.": (toys.numbers(4, 3), toys.numbers(3), 1.5),
        "Or fewer.": (toys.numbers(1, 4), toys.numbers(4), 7),
        "Two essays can be equally similar.": (np.full((2, 3), 0.5), np.array([1.0, 1, -0.5]), 2),
    },
)
### BEGIN HIDDEN TESTS
assert matches(estimate(np.array([[1, 2, 3]]), np.array([1, 0, -1]), 10), [8])
assert agrees(estimate, lambda f, rng: f(rng.normal(size=(4, 3)), rng.normal(size=3), rng.random()))
### END HIDDEN TESTS

# %% [markdown]
# `FewShotScorer` solves for the coefficients in one step, by **Gaussian-process regression**
# (lesson 07). It also starts from something better than the average: a **prior mean**, which is
# what it expects of an essay before it has seen any mark. That comes from three **features**, or
# numbers measured on the text, that usually rise with the mark. Its kernel mixes those three with
# the table's other rows:
#
# | feature | what it looks at |
# |---|---|
# | amount (in the prior mean) | how much is said: words, sentences, and different n-grams |
# | language (in the prior mean) | how well: vocabulary, spelling, capitals, grammar |
# | content (in the prior mean) | how much of what the rest of the class says is in it |
# | style | spelling, capitals and the like, each on its own |
# | embedding | meaning, as a small pretrained transformer (MiniLM) reads it |
# | characters, words | character n-grams; words and word pairs |
#
# A **character n-gram** is a run of n letters, here three to five. An **embedding** is a list of
# numbers that stands for a text. Each feature starts with a preset weight, which the marks adjust.
# A longer bar below explains more of how the marks differ.

# %%
marks = pd.Series(yours(keep_marks)(truth, picked))
scorer = fsaes.FewShotScorer(scale=SCALE).fit(texts, marks)

prior = pd.Series(scorer.slopes_) ** 2
weights = prior.add(pd.Series(scorer.weights_), fill_value=0).sort_values()
ax = weights.plot.barh(color=["0.7" if name == "noise" else "C0" for name in weights.index])
ax.set(xlabel="weight (variance, where the marks' own is 1)", ylabel="feature")
ax.set_title("What the scorer relies on after twenty marks")
plt.show()


# %% [markdown]
# *Noise* is the part of a mark that no similarity explains. Notice that language outweighs the
# embedding. The weights stay near those that the scorer starts from, because twenty marks are too
# few to move them far. It is also a warning: this scorer measures how an essay is written far more
# than what it says.
#
# ### Exercise 3: onto the teacher's scale (medium, 6 minutes)
#
# No teacher gives 3.8. Two last steps turn an estimate $e$ into a score. Estimates from few marks
# huddle around their mean $\bar e$, so we **stretch** them, to $\bar e + f\,(e - \bar e)$. Then we
# **snap** each to the nearest score on the scale. Papers call these two steps *scaling* and
# *rounding*.
#
# With $f = 2$, the estimates 2.7, 3.0 and 3.3 become 2.4, 3.0 and 3.6, which snap to 2.5, 3 and
# 3.5 on a scale of halves. Write both steps, for any scale, even one with unequal gaps.
#
# <details><summary>Hint</summary>
#
# `np.abs(stretched[:, None] - scale)` holds the distance from every estimate to every score.
# `argmin(axis=1)` finds the position of the nearest.
# </details>


# %% nbgrader={"grade_id": "to_scale", "solution": true}
def to_scale(estimates, factor, scale):
    """Stretch the estimates about their mean, and return the nearest scores on the scale."""
    ### BEGIN SOLUTION
    stretched = estimates.mean() + factor * (estimates - estimates.mean())
    return scale[np.abs(stretched[:, None] - scale).argmin(axis=1)]
    ### END SOLUTION


# %% nbgrader={"grade_id": "to_scale_test", "points": 2}
check(
    to_scale,
    np.array([2.2, 2.7, 3.3, 3.8]),
    2,
    np.array([2, 2.5, 3, 3.5, 4]),
    expect=[2, 2.5, 3.5, 4],
    mistakes={
        "Stretch about the mean, not about zero.": [4, 4, 4, 4],
        "Rounding can leave the scale. Choose from the scores in it.": [1.5, 2.5, 3.5, 4.5],
        "These are positions in the scale. Return the scores there.": [0, 1, 3, 4],
        "You stretched them. Now snap them.": [1.4, 2.4, 3.6, 4.6],
    },
    also={
        "Two essays can have the same estimate.": (np.array([2.0, 2, 2, 4.2]), 1.5, np.arange(7)),
        "Stretch before you snap.": (np.array([2.8, 3.0, 3.2]), 2, np.arange(2, 4.5, 0.5)),
        "Stretch about the mean of the estimates, not of the scale, and by the factor given.": (
            *(np.array([3.6, 3.8, 4.6]), 1.5, np.arange(1, 5.5, 0.5)),
        ),
        "Choose from the scale itself. Its scores need not be halves, or evenly spaced.": (
            *(6 + 2 * toys.numbers(9), 3, np.array([0, 1, 4, 5, 9, 15])),
        ),
    },
)
### BEGIN HIDDEN TESTS
assert matches(to_scale(np.array([8.0, 12]), 3, np.array([0, 5, 10, 20])), [5, 20])
assert matches(to_scale(np.array([1.0, 2, 6]), 2, np.array([-1, 1, 9, 30])), [-1, 1, 9])
assert agrees(
    to_scale, lambda f, rng: f(rng.uniform(1, 5, 6), rng.uniform(1, 2), np.arange(0, 7, 0.5))
)
### END HIDDEN TESTS

# %% [markdown]
# Your three functions already make a scorer. Here its kernel is the plainest: the product of two
# essays' standardised misspelling rates. Each coefficient is a mark's gap from the average, divided
# by the number of marks.

# %%
z = ((misspelt - misspelt.mean()) / misspelt.std()).to_numpy()
average, unmarked = truth[picked].mean(), marks.isna().to_numpy()
alpha = (truth[picked] - average) / len(picked)
estimates = np.asarray(yours(estimate)(np.outer(z[unmarked], z[picked]), alpha, average))
by_spelling = np.asarray(yours(to_scale)(estimates, 2, SCALE))
print(f"By spelling alone, {np.mean(by_spelling == truth[unmarked]):.0%} of the scores are right.")
pd.Series(by_spelling).value_counts().sort_index().rename_axis("score").to_frame("essays").T

# %% [markdown]
# ## 3. Inspect: how close did it come?
#
# `scorer.predict` returns the scores. `scorer.explain` adds, for each essay, a range that should
# hold the teacher's mark four times in five, and the most similar marked essay. We test only on
# essays whose marks the scorer has never seen.
#
# **Predict before you run:** what share will get exactly the hidden mark? A quarter? Most?

# %%
tested = scorer.explain(texts).assign(human=truth)[marks.isna()]
step = np.diff(SCALE).min()
exact = metrics.exact_agreement(tested["human"], tested["score"])
near = metrics.adjacent_agreement(tested["human"], tested["score"], within=step)
covered = tested["human"].between(tested["low"], tested["high"]).mean()
kappa = metrics.qwk(tested["human"], tested["score"])

plots.confusion(tested["human"], tested["score"], f"The {len(tested)} unmarked essays")
print(f"Exactly right: {exact:.0%}. Within {step:g}: {near:.0%}. In the range: {covered:.0%}.")
print(f"Quadratic weighted kappa (QWK): {kappa:.2f}")

# %% [markdown]
# The outlined cells are exact agreement. The scorer often misses, and usually by one step. **QWK**
# sums the table up in one number that punishes far misses most: 1 is perfect, and 0 is what
# guessing gets. Testing programmes commonly ask for 0.70 before a machine's score counts. You will
# build QWK yourself in lesson 02.
#
# A number cannot tell you *why* a scorer fails. The essays below run from the one it most
# underrates to the one it most overrates. Read both ends. What did the human notice that counting
# words cannot?

# %%
by_error = (tested["estimate"] - tested["human"]).sort_values().index


def show_essay(underrated_to_overrated):
    position = by_error[underrated_to_overrated]
    row = tested.loc[position]
    nearest = row["nearest"]
    verdict = f"Machine {row['score']:g} (range {row['low']:g} to {row['high']:g})"
    return answer_card(f"{verdict}, human {row['human']:g}", texts[position]) + answer_card(
        f"The most similar marked essay, marked {truth[nearest]:g}", texts[nearest]
    )


rank = widgets.IntSlider(0, 0, len(tested) - 1, layout={"width": "95%"})
live(show_essay, underrated_to_overrated=rank)

# %% [markdown]
# ## 4. Was that luck?
#
# That was one class and one set of picks. So we repeat the job on several **draws**, which papers
# call *runs* or *episodes*: sample most of the class, pick twenty, fit, and test on the rest. Two
# **baselines** get the same marks. One deals them out by chance; the other looks at nothing but
# length. This time no scorer is told the scale, so each must take it from the marks.
#
# **Predict before you run:** how far behind will length alone be?

# %%
scorers = {
    "FewShotScorer": fsaes.FewShotScorer(),
    "length alone": fsaes.LengthScorer(),
    "chance": fsaes.ChanceScorer(),
}
class_size, n_draws = min(150, int(0.8 * len(essays))), 2 if QUICK else 10
draws = compare(scorers, essays, 20, class_size=class_size, draws=n_draws, choose=fsaes.pick)
summary = draws.groupby("scorer", sort=False)["qwk"].agg(["mean", "std", "min", "max"])
summary.round(2)

# %% tags=["readme-figure"]
_, (left, right) = plt.subplots(1, 2, figsize=(10, 3.8), width_ratios=[2, 3])
plots.confusion(tested["human"], tested["score"], f"One class from 20 marks: QWK {kappa:.2f}", left)
plots.draws(draws, f"{n_draws} draws of {class_size} essays, 20 marks each", ax=right)
plt.show()

# %% [markdown]
# On average the scorer beats both baselines. But its own dots spread too: the same method looks
# better or worse depending on the draw. That is why this course always reports several draws beside
# baselines. Note also what this does *not* show. The draws overlap and share one **prompt**, the
# question that the pupils answered, so another class may go differently. On some sets of essays,
# length alone is hard to beat. Nor have we shown that picking beats marking at random: the
# challenge tests that.
#
# To do the same with a class of your own, save it as a CSV file with a column named `text`:
#
# ```
# fsaes pick class.csv -n 20 --out to_mark.csv      (then type your marks into to_mark.csv)
# fsaes score to_mark.csv --out scored.csv
# ```
#
# Do that on your own computer. Pupils' work does not belong on a public service such as Binder.
#
# ## The map of the course
#
# The course follows two papers. Kadaba and John train a network to compare essays; Bexte, Horbach
# and Zesch score short answers by their nearest marked neighbours. A number with a b is a lab.
#
# | part | lesson | its question |
# |---|---|---|
# | Measuring | [01 Data and balancing](01_data_and_balancing.ipynb) | What makes a test fair? |
# | | [02 Agreement and baselines](02_agreement_and_baselines.ipynb) | How good is good? |
# | | [02b Inside the encoder](02b_inside_the_encoder.ipynb) | How does text become numbers? |
# | Kadaba and John | [03 Siamese losses](03_siamese_losses.ipynb) | What do pairs teach? |
# | | [03b Train your own Siamese network](03b_train_a_siamese_network.ipynb) | Does it learn? |
# | | [04 Saliency augmentation](04_saliency_augmentation.ipynb) | Can we make more essays? |
# | | [05 BiLSTM and transfer](05_bilstm_and_transfer.ipynb) | What do other prompts teach? |
# | Bexte et al. | [06 S-BERT and nearest references](06_sbert_nearest_references.ipynb) | Can we score by looking up? |
# | Beyond them | [07 Beyond nearest neighbours](07_beyond_neighbours.ipynb) | Why does this scorer work? |
# | | [08 Can you trust it?](08_can_you_trust_it.ipynb) | How, and whom, does it fail? |
# | | [09 Score your own class](09_score_your_own_class.ipynb) | What does it take in practice? |
# | | [10 A Siamese network that wins](10_a_siamese_network_that_wins.ipynb) | What if it compares? |
# | Language models | [11 Model answers and judges](11_model_answers_and_judges.ipynb) | Can it read what an answer says? |
# | | [11b Distil a grader with LoRA](11b_distil_with_lora.ipynb) | Can a small model copy a large one? |
# | Measurement | [12 Raters, traits and validity](12_raters_traits_and_validity.ipynb) | What does agreement prove? |
# | | [13 Comparing, severity and guarantees](13_comparing_severity_and_guarantees.ipynb) | What can we promise? |
# | The whole | [The final project](project.ipynb) | Can you build a scorer, and defend it? |
#
# ### Written question (5 minutes)
#
# A colleague scores one class from twenty marks, gets a QWK of 0.7, and wants to stop marking. What
# two things would you ask to see first, and why?
#
# Double-click the next cell, and answer in a few sentences.

# %% [markdown] nbgrader={"grade_id": "trust_twenty", "solution": true, "points": 2}
# One point for each. (1) The same result over several draws of marks, since one draw can be lucky
# by a wide margin. (2) A baseline on the same marks, above all length alone, since a high QWK may
# only mean that long essays get high marks. Also accept: that the marked essays were left out of
# the test.

# %% [markdown]
# ## Take-aways
#
# - Few-shot scoring is pick, mark, score, inspect. The unmarked essays help too, by showing what
#   is ordinary in this class.
# - A score is a prior mean, moved toward similar marked essays, then scaled and rounded.
# - Twenty marks give a useful first sort, with many near misses. They don't replace the teacher.
# - One draw proves little. Ask for the spread, and for length alone.
#
# ## Check your understanding
#
# <details><summary>1. Why leave the twenty marked essays out of the test?</summary>
#
# The scorer has seen their marks and simply gives them back. Counting them would reward memory,
# and we want to know how it does on essays that nobody has marked.
# </details>
#
# <details><summary>2. If every pick is marked 2.5 to 3.5, can any essay score 5?</summary>
#
# Not unless you pass `scale=`, since the scorer otherwise takes its scale from the marks. Even
# then it has no example of a 5, so it helps to mark one outstanding essay as well.
# </details>
#
# <details><summary>3. A pupil learns how the scorer works. How could they cheat?</summary>
#
# By padding the essay with long, well-spelt words and more sentences. The counts go with good
# writing among pupils who are trying to write well, but they are not what makes it good.
# </details>
#
# ## Challenge
#
# Do marks 21 to 40 buy as much, each, as marks 11 to 20? Call `compare` with 10, 20 and 40 marks,
# with and without `choose=fsaes.pick`, over twenty draws. Plot the means with their spread. What
# would you advise a teacher who needs five minutes to mark an essay?
#
# ## Further reading
#
# - Kadaba, S. and John, A. (n.d.). *Making the Most of Your Data: Few Shot Learning for Automated
#   Essay Scoring*. Stanford CS224N project report.
# - Bexte, M., Horbach, A. and Zesch, T. (2022). *Similarity-Based Content Scoring: How to Make
#   S-BERT Keep Up With BERT*. Proceedings of the 17th Workshop on Innovative Use of NLP for
#   Building Educational Applications, 118–123. <https://aclanthology.org/2022.bea-1.16>
# - The scorer itself, in [`fsaes/models/fewshot/scorer.py`](../fsaes/models/fewshot/scorer.py).
#
# Next: [01 Data and balancing](01_data_and_balancing.ipynb)

# %% tags=["regression"]
results = {
    "qwk": kappa,
    "mean by spelling": by_spelling.mean(),
    "exact": exact,
    "covered": covered,
    **{f"weight of {name}": weight for name, weight in weights.items()},
    **{f"mean qwk of {name}": mean for name, mean in summary["mean"].items()},
}
crowd = length[picked].clip(*np.quantile(length, [0.1, 0.9])) == length[picked]
claims = {
    "most picks are in the crowd, and a few are not": 0.5 < crowd.mean() < 1,
    "language outweighs the embedding": weights["language"] > weights["embedding"],
    "it often misses, usually by one step": exact < 0.75 and near - exact > 1 - near,
    "it beats both baselines": summary["mean"].idxmax() == "FewShotScorer",
    "the draws differ": np.ptp(draws.query("scorer == 'FewShotScorer'")["qwk"]) > 0.05,
}
