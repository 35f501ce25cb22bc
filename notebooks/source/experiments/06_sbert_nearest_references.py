# %%
import numpy as np
from scipy import stats
from sklearn.feature_extraction.text import TfidfVectorizer

from fsaes.course import agrees, check
from fsaes.data import load

# %% [markdown] tags=["assignment"]
# ## An experiment
#
# Is AVG better than MAX when the encoder is only a count? The data are 100 short answers of the
# practice set, which are model-written and model-labelled. `similarity` holds the cosine of every
# two answers' character n-grams.

# %% tags=["assignment"]
answers = load("practice", prompt="cold-glass")
vectors = TfidfVectorizer(analyzer="char_wb", ngram_range=(3, 5)).fit_transform(answers["text"])
similarity, marks = (vectors @ vectors.T).toarray(), answers["score"].to_numpy()

# %% [markdown]
# ## The task
#
# ### Exercise: AVG against MAX (harder, 20 minutes)
#
# For each seed:
#
# 1. Take `np.random.default_rng(seed).permutation(len(marks))`. Its first 40 answers are marked,
#    and the rest are tested.
# 2. Score the tested answers by MAX and by AVG. You may call your own functions.
# 3. The gain is the accuracy of AVG, less that of MAX.
#
# Return the mean gain over the seeds, and the two ends of its 95% confidence interval. That is the
# mean, minus and plus `stats.t.ppf(0.975, len(seeds) - 1)` standard errors, as in lesson 02.
#
# <details><summary>Hint 1: the idea</summary>
#
# Collect one gain for each seed. Both conditions must use that seed's own permutation, which is
# what makes the comparison paired.
# </details>
# <details><summary>Hint 2: some code</summary>
#
# `similarity[np.ix_(tested, marked)]` takes those rows and columns, and `stats.sem(gains)` is the
# standard error.
# </details>


# %% nbgrader={"grade_id": "gain_from_avg", "solution": true}
def gain_from_avg(similarity, marks, seeds):
    """Return the mean gain, and the low and the high end of its interval."""
    ### BEGIN SOLUTION
    gains = []
    for seed in seeds:
        marked, tested = np.split(np.random.default_rng(seed).permutation(len(marks)), [40])
        own, levels = similarity[np.ix_(tested, marked)], np.unique(marks[marked])
        means = [own[:, marks[marked] == level].mean(axis=1) for level in levels]
        by_avg, by_max = levels[np.argmax(means, axis=0)], marks[marked][own.argmax(axis=1)]
        gains.append(np.mean(by_avg == marks[tested]) - np.mean(by_max == marks[tested]))
    mean, reach = np.mean(gains), stats.t.ppf(0.975, len(gains) - 1) * stats.sem(gains)
    return mean, mean - reach, mean + reach
    ### END SOLUTION


# %% nbgrader={"grade_id": "gain_from_avg_test", "points": 4}
check(
    gain_from_avg,
    *(similarity, marks, [0, 1, 2, 3]),
    expect=[-0.0125, -0.0459, 0.0209],
    mistakes={
        "With four draws, use Student's t in place of 1.96.": [-0.0125, -0.0331, 0.0081],
        "The gain has the other sign.": [0.0125, -0.0209, 0.0459],
    },
    also={"Use the seeds that you are given, however many.": (similarity, marks, [11, 7, 30])},
)
### BEGIN HIDDEN TESTS
### PART 2: the mean gain
assert agrees(
    gain_from_avg, lambda f, rng: f(similarity, marks, rng.integers(999, size=5).tolist())[0]
)
### PART 1: its interval
assert agrees(
    gain_from_avg, lambda f, rng: f(similarity, marks, rng.integers(999, size=8).tolist())
)
### END HIDDEN TESTS

# %% tags=["assignment"]
gain, low, high = gain_from_avg(similarity, marks, list(range(30)))
print(f"The gain over 30 draws is {gain:.3f} (95% interval: {low:.3f} to {high:.3f}).")

# %% [markdown]
# ### Written question (10 minutes)
#
# Report your gain with its interval. Which strategy would you use here, and why
# might a tuned encoder, or real pupils' answers, give another result?

# %% [markdown] nbgrader={"grade_id": "gain_from_avg_shown", "solution": true, "points": 3}
# One point for the gain with its interval: -0.016, from -0.035 to 0.004, over 30 draws. One point
# for reading it: the interval holds 0, so neither is shown to be better, but any useful lead for
# AVG is ruled out. One point for a reason: tuning gathers each mark's references, which AVG needs,
# and these answers are model-written, to one question.
