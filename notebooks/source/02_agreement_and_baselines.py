# %% [markdown]
# # 02 · Agreement and baselines
#
# **How good is good?**
#
# "The scorer agrees with the teacher 45% of the time." Is that good? It depends on how far off the
# other scores are, on what guessing would get, and on whether the next draw says the same. This
# lesson builds the measures that the rest of the course relies on.
#
# **You will be able to** read a confusion matrix, compute macro F1 and QWK by hand, set a result
# beside chance and length alone, and say how far one few-shot draw can mislead.
#
# **Builds on:** [lesson 01](01_data_and_balancing.ipynb). **Time:** 60 minutes to work through,
# under 2 to run.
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
from scipy import stats

import fsaes
from fsaes import metrics, plots
from fsaes.course import agrees, check, lesson_data, live, matches, toys, yours
from fsaes.evaluation.protocols import compare, draw_classes, fit_and_test
from fsaes.models.scale import snap

plots.use_style()

# %% [markdown]
# ## 1. The confusion matrix holds everything
#
# Every measure of agreement summarises one table. The **confusion matrix** $O$ has a row for each
# mark and a column for each score, and $O_{ij}$ counts the essays marked $i$ and scored $j$.
# Four essays will serve us all lesson:
#
# | essay | A | B | C | D |
# |---|---|---|---|---|
# | human | 1 | 2 | 4 | 4 |
# | machine | 2 | 1 | 4 | 2 |
#
# Essay A adds one to row 1, column 2. Only essay C lands on the diagonal, so **accuracy** (also
# called exact agreement) is 1/4. **Adjacent agreement** forgives a miss of one point, and is 3/4.
#
# ### Exercise 1: count the pairs (easy, 5 minutes)
#
# <details><summary>Hint</summary>
#
# Start from zeros, and loop over `zip(human, machine)`. `scale.index(mark)` gives a mark's row.
# </details>


# %% nbgrader={"grade_id": "confusion_matrix", "solution": true}
def confusion_matrix(human, machine, scale):
    """Return the counts, with the human's marks as rows. scale is a list of the scores."""
    ### BEGIN SOLUTION
    counts = np.zeros((len(scale), len(scale)), dtype=int)
    for mark, score in zip(human, machine, strict=True):
        counts[scale.index(mark), scale.index(score)] += 1
    return counts
    ### END SOLUTION


# %% nbgrader={"grade_id": "confusion_matrix_test", "points": 1}
check(
    confusion_matrix,
    [1, 2, 4, 4],
    [2, 1, 4, 2],
    [1, 2, 4],
    expect=[[0, 1, 0], [1, 0, 0], [0, 1, 1]],
    mistakes={
        "It is transposed. The human's marks are the rows.": [[0, 1, 0], [1, 0, 1], [0, 0, 1]]
    },
    also={
        "A pair can occur twice. Add 1 to its cell each time.": ([1, 1, 2], [1, 1, 2], [1, 2]),
        "A mark's row is its place in the scale, and every score of the scale has one.": (
            *([0.5, 8, 8, 0.5, 8], [8, 8, 0.5, 8, 8], [0, 0.5, 3, 8]),
        ),
    },
)
### BEGIN HIDDEN TESTS
assert matches(confusion_matrix([0, 0, 5], [5, 5, 5], [0, 5]), [[0, 2], [0, 1]])
assert agrees(
    confusion_matrix, lambda f, rng: f(*rng.choice([1, 2, 4], (2, 9)).tolist(), [1, 2, 4])
)
### END HIDDEN TESTS

# %% [markdown]
# Now four scorers, on twenty marks drawn at random. Three of them are baselines: methods so
# simple that any other must beat them to earn its place. *Chance* deals out the teacher's marks at
# random, *length alone* fits a line to the root of the word count, and *n-grams* is logistic
# regression on counts of words and phrases.
#
# **Predict before you run:** what will the matrix of chance look like? Will its diagonal be empty?

# %%
essays = lesson_data(CORPUS)
if QUICK:
    essays = essays.head(50)
scorers = {
    "chance": fsaes.ChanceScorer(),
    "length alone": fsaes.LengthScorer(),
    "n-grams": fsaes.NgramScorer(),
    "FewShotScorer": fsaes.FewShotScorer(),
}
pupils = next(draw_classes(essays, n_marks=20))
tested = {name: fit_and_test(scorer, pupils)[1] for name, scorer in scorers.items()}

_, axes = plt.subplots(2, 2, figsize=(8, 7))
for ax, (name, table) in zip(axes.flat, tested.items(), strict=True):
    accuracy = metrics.accuracy(table["score"], table["predicted"])
    plots.confusion(table["score"], table["predicted"], f"{name}: accuracy {accuracy:.2f}", ax)

# %% [markdown]
# Chance gets a fair share right, simply because it gives marks that pupils often get. What sets a
# good scorer apart is where its *misses* fall: close to the diagonal. Accuracy cannot see that. Nor
# can it see an empty column, which is a score that the machine never gives.
#
# ## 2. Macro F1: every score counts equally
#
# For one score $c$, **precision** asks how many essays scored $c$ deserved it, and **recall** asks
# how many that deserved it got it. F1 is their harmonic mean, which comes to
#
# $$F_c = \frac{2\,O_{cc}}{\text{row total}_c + \text{column total}_c}$$
#
# **Macro F1** is the plain mean of these, so a rare score weighs as much as a common one. Among our
# four essays, scores 1 and 2 are never right, and score 4 has $2 \cdot 1 / (2 + 1)$. The mean of 0,
# 0 and 2/3 is 0.222.
#
# ### Exercise 2: macro F1 (easy, 5 minutes)
#
# Use the formula above. A row or a column may be all zeros, but never both for one score.
#
# <details><summary>Hint</summary>
#
# You need `counts.diagonal()`, `counts.sum(axis=0)` and `counts.sum(axis=1)`. No loop.
# </details>


# %% nbgrader={"grade_id": "macro_f1", "solution": true}
def macro_f1(counts):
    """Return the mean F1 of the scores in a confusion matrix."""
    ### BEGIN SOLUTION
    return np.mean(2 * counts.diagonal() / (counts.sum(axis=0) + counts.sum(axis=1)))
    ### END SOLUTION


# %% nbgrader={"grade_id": "macro_f1_test", "points": 1}
check(
    macro_f1,
    np.array([[0, 1, 0], [1, 0, 0], [0, 1, 1]]),
    expect=0.222,
    mistakes={
        "That is accuracy. Work out each score's F1 first, then take the mean.": 0.25,
        "The factor of 2 is missing.": 0.111,
        "That is mean recall. Use the column totals too.": 0.167,
    },
    also={
        "A score that the machine never gives has an F1 of 0.": (np.array([[0, 3], [0, 6]]),),
        "There can be any number of scores.": (np.arange(16.0).reshape(4, 4) % 7,),
    },
)
### BEGIN HIDDEN TESTS
assert matches(macro_f1(np.array([[8, 0], [2, 0]])), 4 / 9) and matches(macro_f1(np.eye(4)), 1)
assert agrees(macro_f1, lambda f, rng: f(rng.integers(1, 9, (4, 4))))
### END HIDDEN TESTS

# %% [markdown]
# ## 3. QWK by hand
#
# Macro F1 still treats scoring a 4 as 1 like scoring it as 3. A pupil would not. **Quadratic
# weighted kappa** charges each miss its squared distance, and compares the bill with chance's. It
# is a form of **Cohen's kappa**, the usual measure of **inter-rater agreement**, and it suits
# **ordinal** labels, which have an order.
#
# 1. $O$ is the confusion matrix: what happened.
# 2. $E$ is what chance would give if both sides kept their habits:
#    $E_{ij} = \text{row total}_i \times \text{column total}_j \,/\, n$, for $n$ essays.
# 3. $W_{ij} = (s_i - s_j)^2$ is the cost of giving the score $s_j$ for the mark $s_i$.
#
# $$\text{QWK} = 1 - \frac{\sum_{ij} W_{ij}\,O_{ij}}{\sum_{ij} W_{ij}\,E_{ij}}$$

# %%
observed = metrics.confusion([1, 2, 4, 4], [2, 1, 4, 2])
levels = observed.index.to_numpy()
by_chance = pd.DataFrame(np.outer(observed.sum(axis=1), observed.sum(axis=0)) / 4, levels, levels)
cost = pd.DataFrame((levels[:, None] - levels) ** 2, levels, levels)

_, axes = plt.subplots(1, 3, figsize=(9, 3))
plots.grid(observed, "O: what happened", axes[0])
plots.grid(by_chance, "E: what chance would give", axes[1], digits=2)
plots.grid(cost, "W: the cost of each miss", axes[2])
plt.show()


# %% [markdown]
# Multiply cell by cell, and add up. What happened costs 1 + 1 + 4 = 6. Chance costs 12.5 (check
# it). So QWK is 1 - 6/12.5 = 0.52: the machine avoids about half of the cost of guessing.
#
# Nobody got a 3 here, and that is a trap. Code that numbers the scores 0, 1, 2 puts 4 next to 2,
# and gets 0.40. scikit-learn's `cohen_kappa_score` does so unless you give it the full list of
# labels. In a small test set, some score is often missing.
#
# ### Exercise 3: QWK (harder, 10 minutes)
#
# Try it without looking back at the cell above. It must work for any number of essays.
#
# <details><summary>Hint</summary>
#
# `np.outer` multiplies every row total by every column total. `scale[:, None] - scale` gives every
# difference of two scores.
# </details>


# %% nbgrader={"grade_id": "qwk", "solution": true}
def qwk(counts, scale):
    """Return the QWK of a confusion matrix whose rows and columns stand for the scores in scale."""
    ### BEGIN SOLUTION
    by_chance = np.outer(counts.sum(axis=1), counts.sum(axis=0)) / counts.sum()
    cost = (scale[:, None] - scale) ** 2
    return 1 - (cost * counts).sum() / (cost * by_chance).sum()
    ### END SOLUTION


# %% nbgrader={"grade_id": "qwk_test", "points": 3}
check(
    qwk,
    np.array([[0, 1, 0], [1, 0, 0], [0, 1, 1]]),
    np.array([1, 2, 4]),
    expect=0.52,
    mistakes={
        "You measured between positions. Use the scores themselves: 4 is two points from 2.": 0.4,
        "That is the share of chance's cost that remains. Subtract it from 1.": 0.48,
        "E must add up to the number of essays, as O does. Divide it by n.": 0.88,
        "That is linear kappa. Square the distances.": 0.273,
    },
    also={
        "Take n from the matrix. It is not always 4.": (np.array([[2, 1], [1, 2]]), np.arange(2)),
        "Worse than chance is below 0.": (np.array([[1, 4], [5, 0]]), np.array([2, 7])),
        "E needs the row totals and the column totals, and the scores need not be whole.": (
            *(np.arange(16).reshape(4, 4) % 7, np.array([1, 1.5, 2, 6])),
        ),
    },
)
### BEGIN HIDDEN TESTS
assert matches(qwk(np.array([[0, 3], [3, 0]]), np.array([0, 1])), -1)
assert matches(qwk(np.array([[3, 1, 0], [0, 2, 1], [0, 0, 1]]), np.array([0, 0.5, 3])), 217 / 321)
assert agrees(qwk, lambda f, rng: f(rng.integers(1, 9, (3, 3)), np.sort(rng.uniform(0, 5, 3))))
### END HIDDEN TESTS

# %% [markdown]
# Your three functions now make a report of their own. Here it is for the four scorers of part 1.

# %%
my_counts, my_f1, my_qwk = yours(confusion_matrix), yours(macro_f1), yours(qwk)
report = {}
for name, table in tested.items():
    seen = np.union1d(table["score"], table["predicted"])
    counts = np.array(my_counts(list(table["score"]), list(table["predicted"]), seen.tolist()))
    report[name] = {"macro F1": my_f1(counts), "QWK": my_qwk(counts, seen)}
pd.DataFrame(report).T.round(2)

# %% [markdown]
# Each measure is blind to something. Below, an artificial scorer starts from the true marks and is
# spoilt in three ways: it is *generous* (adds points to everyone), *timid* (pulls everyone toward
# the mean) or *noisy*. One more measure joins in. The **standardised mean difference** (SMD) is the
# machine's mean less the human's, in standard deviations of the marks.
#
# **Predict before you run:** which measure tells generosity from noise? What QWK does a
# wholly timid scorer get?

# %%
human = essays["score"].to_numpy()
scale = np.unique(human)
step = np.diff(scale).min()
jitter = np.random.default_rng(0).normal(size=len(human))


def spoil(generous=0.0, timid=0.0, noisy=0.0):
    """generous and noisy are in steps of the scale; timid runs from 0 to 1."""
    scores = human + timid * (human.mean() - human) + step * (generous + noisy * jitter)
    return snap(scores, scale)


spoilt = {"generous": spoil(generous=1), "timid": spoil(timid=1), "noisy": spoil(noisy=1)}
faults = pd.DataFrame({name: metrics.agreement(human, scores) for name, scores in spoilt.items()}).T
faults.drop(columns="adjacent").round(2) + 0.0  # the sum turns -0.00 into 0.00


# %%
def show_spoilt(generous, timid, noisy):
    machine = spoil(generous, timid, noisy)
    figure, (left, right) = plt.subplots(1, 2, figsize=(8.5, 3.4))
    plots.confusion(human, machine, "The spoilt scorer", left)
    measured = pd.Series(metrics.agreement(human, machine)).drop("adjacent").round(2) + 0.0
    right.bar_label(right.barh(measured.index, measured), fmt="%.2f", padding=3)
    right.set(title="What each measure says", xlabel="value", ylabel="measure")
    low, high = min(measured.min(), 0), max(measured.max(), 1)
    room = 0.3 * (high - low)  # for the labels at the bars' ends
    right.set_xlim(low - room, high + room)
    return figure


live(
    show_spoilt,
    generous=widgets.FloatSlider(0, min=-2, max=2, step=0.25),
    timid=widgets.FloatSlider(0, min=0, max=1, step=0.1),
    noisy=widgets.FloatSlider(0.5, min=0, max=3, step=0.25),
)

# %% [markdown]
# The generous scorer ranks the class almost perfectly and keeps a high QWK, though most of its
# scores are wrong; SMD exposes it. The timid one gives everybody the same score. Since marks crowd
# in the middle, it is exactly right quite often, and can even beat a real scorer's accuracy. Yet
# its QWK is exactly 0. Any SMD that it has comes from snapping the mean to the scale. So report
# QWK, SMD and the matrix together.
#
# **Never pool prompts.** Here is a "scorer" that reads nothing. It gives each answer the mean mark
# of its prompt, on our essays and on a set of short answers with a lower scale.

# %%
short = lesson_data(CORPUS, short_answers=True, second_prompt=True)
both = pd.concat([essays, short.assign(prompt="short")])
prompt_mean = both.groupby("prompt")["score"].transform("mean")
pooled = metrics.qwk(both["score"], prompt_mean)
separate = metrics.mean_qwk(both["score"], prompt_mean, both["prompt"])
print(f"QWK with the prompts pooled: {pooled:.2f}")
print(f"QWK for each prompt, then averaged: {abs(separate):.2f}")

# %% [markdown]
# Pooling rewards it for knowing which scale is which. `mean_qwk` measures each prompt on its own,
# then takes the **Fisher mean**, $\tanh(\text{mean}(\text{artanh QWK}))$. artanh is also called the
# *Fisher Z-transformation*. This mean is the custom in the field: it counts a gain near 1, where
# gains are hard, for more than the same gain near 0.
#
# ## 4. How far can one draw mislead?
#
# With few marks, much depends on *which* essays were marked. We give all four scorers the same ten
# random marks, test them on the rest, and repeat.
#
# **Predict before you run:** how far apart will the best and the worst draw of one scorer be? Could
# length alone beat `FewShotScorer` in some draw?

# %%
n_draws = 3 if QUICK else 40
draws = compare(scorers, essays, n_marks=10, draws=n_draws)
kappas = draws.pivot(index="draw", columns="scorer", values="qwk")

_, ax = plt.subplots(figsize=(7.5, 4.2))
plots.draws(draws, f"{n_draws} draws of ten marks from the same class", ax=ax)
kappas[list(scorers)].agg(["mean", "std", "min", "max"]).T.round(2)

# %% [markdown]
# Each dot could have been somebody's only experiment. Length alone comes nowhere near
# `FewShotScorer` here. But even chance strays from 0, and the baselines' clouds overlap, so a
# single draw can put those in the wrong order.
#
# The cure has two parts. Compare scorers *on the same draw*, so that a hard draw is hard for both.
# Then average the $D$ differences $d$, and give the **standard error** of that mean:
#
# $$\text{SE} = \frac{\text{sd}(d)}{\sqrt{D}}$$
#
# For the differences 0.1, 0.2 and 0.3, the mean is 0.2, the sample standard deviation is 0.1, and
# the SE is 0.058.
#
# A 95% **confidence interval** is the mean, minus and plus $t$ standard errors. The factor comes
# from **Student's t distribution**, as `stats.t.ppf(0.975, D - 1)`. It is 4.30 for three draws,
# 2.78 for five and 2.02 for forty, because a few draws also leave the SE itself uncertain. So our
# three differences give 0.2 ± 0.25. That interval holds 0, so the gain may be luck. One that does
# not is **statistically significant**, and this check is the **paired t-test**. Later lessons get
# the interval from `gain_interval`.
#
# ### Exercise 4: a paired comparison (medium, 6 minutes)
#
# <details><summary>Hint</summary>
#
# Subtract first. The sample standard deviation is `std(ddof=1)`.
# </details>


# %% nbgrader={"grade_id": "paired_gain", "solution": true}
def paired_gain(ours, baseline):
    """Return the mean of ours minus baseline over the same draws, and its standard error."""
    ### BEGIN SOLUTION
    gains = ours - baseline
    return gains.mean(), gains.std(ddof=1) / np.sqrt(len(gains))
    ### END SOLUTION


# %% nbgrader={"grade_id": "paired_gain_test", "points": 2}
check(
    paired_gain,
    np.array([0.3, 0.7, 0.5]),
    np.array([0.2, 0.5, 0.2]),
    expect=[0.2, 0.058],
    mistakes={
        "That is the spread of single draws. Divide by the root of their number.": [0.2, 0.1],
        "Use the sample standard deviation, with ddof=1.": [0.2, 0.047],
        "You treated the draws as unrelated. Subtract draw by draw first.": [0.2, 0.153],
    },
    also={
        "Two draws can have the same gain.": (np.array([3.0, 3, 4, 3]), np.array([1.0, 1, 0, 1])),
        "There can be any number of draws, and a loss is a negative gain.": (
            *(toys.numbers(7), 2 + toys.numbers(7, seed=1)),
        ),
    },
)
### BEGIN HIDDEN TESTS
assert matches(paired_gain(np.array([1.0, 2.0]), np.array([2.0, 5.0])), [-2, 1])
assert agrees(paired_gain, lambda f, rng: f(*rng.random((2, 6))))
### END HIDDEN TESTS

# %%
gains = kappas["FewShotScorer"] - kappas["length alone"]
so_far, error = gains.expanding().mean(), gains.expanding().sem()
count = np.arange(1, n_draws + 1)
half_width = stats.t.ppf(0.975, count - 1) * error

_, ax = plt.subplots()
ax.scatter(count, gains, color="0.6", s=16, label="one draw")
ax.plot(count, so_far, label="mean so far")
ax.fill_between(count, so_far - half_width, so_far + half_width, alpha=0.2, label="95% interval")
ax.set_ylim(min(gains.min(), 0) - 0.2, gains.max() + 0.2)
ax.axhline(0, color="black", linewidth=0.8)
ax.set(title="FewShotScorer's lead over length alone", xlabel="draws", ylabel="difference in QWK")
ax.legend(loc="center left", bbox_to_anchor=(1, 0.5))
lead, its_error = yours(paired_gain)(*kappas[["FewShotScorer", "length alone"]].to_numpy().T)
print(f"Mean lead {lead:.2f}, standard error {its_error:.2f}.")
print(f"Single draws gave {gains.min():.2f} to {gains.max():.2f}.")

# %% [markdown]
# The size of the lead varies widely from draw to draw, while its mean settles clearly above zero.
# But all these draws share one class, and a different class would give a different mean. The
# **bootstrap** measures that second kind of luck: resample the test essays with replacement,
# compute QWK again, and keep the middle 95% of the values. Here it is for the twenty-mark scorer
# from the start of the lesson.

# %%
table = tested["FewShotScorer"]
intervals = {}
for n in [20, len(table)]:
    marks, scores = table["score"].head(n), table["predicted"].head(n)
    low, high = intervals[n] = metrics.bootstrap_interval(marks, scores)
    print(f"On {n} essays: QWK {metrics.qwk(marks, scores):.2f}, from {low:.2f} to {high:.2f}")

# %% [markdown]
# A small test set leaves a wider interval. A teacher has only twenty marks to test on, so the
# agreement that lesson 09's app reports comes with a range.
#
# ### Written question (5 minutes)
#
# Two scorers both match the teacher on 45% of the essays. One has a QWK of 0.7, and the other of
# 0.1. How can that be? Describe each one's confusion matrix.
#
# Double-click the next cell, and answer in a few sentences.

# %% [markdown] nbgrader={"grade_id": "same_accuracy", "solution": true, "points": 2}
# One point: accuracy counts only the diagonal, while QWK charges a miss by its squared distance and
# compares with chance. One point for the matrices: the first has its misses beside the diagonal;
# the second misses by far, or gives nearly everyone the commonest mark, which fills one column.

# %% [markdown]
# ## Take-aways
#
# - Look at the confusion matrix first. Every measure throws some of it away.
# - Accuracy and macro F1 ignore distance. QWK counts it, and puts chance at 0.
# - Measure QWK for each prompt, on the scores' true values.
# - A few-shot result is a mean over seeded draws, with its spread, beside chance and length alone.
#
# ## Check your understanding
#
# <details><summary>1. Teacher and machine both give every essay a 3. What is the QWK?</summary>
#
# It is undefined: chance would agree perfectly too, so the formula divides 0 by 0. `metrics.qwk`
# returns NaN and warns you. A 1 would claim a skill that has not been tested.
# </details>
#
# <details><summary>2. Why can the same errors give a lower QWK among similar pupils?</summary>
#
# When the pupils are alike, guessing is seldom far off, so chance's cost is small and the same
# errors are a larger share of it. QWKs from different classes are not directly comparable.
# </details>
#
# <details><summary>3. A new method leads by 0.05 in one draw. What do you conclude?</summary>
#
# Very little. Compare that lead with how much the differences varied in the figure above. Ask for
# more draws, the same ones for both methods, and the confidence interval of the difference.
# </details>
#
# ## Challenge
#
# Repeat part 4 on `lesson_data(CORPUS, short_answers=True)`. Does the order of the scorers change?
# Then choose two scorers. From the spread of their differences, work out how many draws you would
# need before the interval around a measured lead of 0.02 left out zero.
#
# ## Further reading
#
# - Bexte, M., Horbach, A. and Zesch, T. (2022). *Similarity-Based Content Scoring: How to Make
#   S-BERT Keep Up With BERT*. Proceedings of the 17th Workshop on Innovative Use of NLP for
#   Building Educational Applications, 118–123. <https://aclanthology.org/2022.bea-1.16> Section 3
#   and Table 1: QWK for each prompt, over several runs.
# - Cohen, J. (1968). *Weighted Kappa: Nominal Scale Agreement with Provision for Scaled
#   Disagreement or Partial Credit*. Psychological Bulletin, 70(4), 213–220.
#   <https://doi.org/10.1037/h0026256>
# - Educational Testing Service (n.d.). *Evaluation Metrics*. In the RSMTool documentation,
#   <https://rsmtool.readthedocs.io>
# - [`fsaes/evaluation/metrics.py`](../fsaes/evaluation/metrics.py), which gets the same QWK from
#   means and variances, with no matrix.
#
# Back: [01 Data and balancing](01_data_and_balancing.ipynb) ·
# Next: [02b Inside the encoder](02b_inside_the_encoder.ipynb)

# %% tags=["regression"]
results = {
    **{f"mean qwk of {name}": mean for name, mean in kappas.mean().items()},
    **{f"{name} scorer's qwk": value for name, value in faults["qwk"].items()},
    "noisy scorer's macro F1": faults.loc["noisy", "macro_f1"],
    "pooled qwk": pooled,
    "first draw's qwk": metrics.qwk(table["score"], table["predicted"]),
    "spread of the lead": gains.std(),
    "width of the interval": np.ptp(intervals[len(table)]),
}
miss = {name: (t["score"] - t["predicted"]).abs() for name, t in tested.items()}
same = {
    "QWK": (report["FewShotScorer"]["QWK"], metrics.qwk(table["score"], table["predicted"])),
    "standard error": (its_error, gains.sem()),
}
claims = {
    "chance gets a fair share right": (miss["chance"] == 0).mean() > 0.1,
    "a real scorer's misses are closer": miss["FewShotScorer"].replace(0, np.nan).mean()
    < miss["chance"].replace(0, np.nan).mean(),
    "the costs are 6 and 12.5": [(cost * m).sum().sum() for m in [observed, by_chance]]
    == [6, 12.5],
    "generous keeps a high QWK": faults.loc["generous", "qwk"] > 0.7,
    "though mostly wrong": faults.loc["generous", "accuracy"] < 0.5,
    "SMD exposes it alone": faults["smd"].abs().gt(0.3).tolist() == [True, False, False],
    "timid has some accuracy": faults.loc["timid", "accuracy"] > 0.1,
    "and a QWK of 0": abs(faults.loc["timid", "qwk"]) < 1e-6,
    "pooling rewards reading nothing": pooled > 0.3 and abs(separate) < 1e-4,
    "chance strays from 0": kappas["chance"].abs().max() > 0.05,
    "one draw can mislead": (kappas.rank(axis=1) != kappas.mean().rank()).any(axis=None),
    "single draws differ widely": np.ptp(gains) > 0.3,
    "the mean lead is clear": gains.mean() > half_width.iloc[-1],
    "a small test set is wider": np.ptp(intervals[20]) > np.ptp(intervals[len(table)]),
}
