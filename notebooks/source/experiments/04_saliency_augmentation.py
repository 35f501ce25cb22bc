# %%
import numpy as np
from scipy import stats
from sklearn.feature_extraction.text import TfidfVectorizer

from fsaes.course import agrees, check
from fsaes.data import load

# %% [markdown] tags=["assignment"]
# ## An experiment
#
# Do altered copies help a simple scorer? The data are 100 essays of the practice set, which are
# model-written and model-labelled. Each has a copy with a tenth of its words dropped. `similarity`
# holds the cosine of every two essays' character n-grams, and `to_copies[i, j]` that of essay `i`
# with the copy of essay `j`.

# %% tags=["assignment"]
essays, rng = load("practice", prompt="phones"), np.random.default_rng(0)
copies = [" ".join(w for w in text.split() if rng.random() > 0.1) for text in essays["text"]]
ngrams = TfidfVectorizer(analyzer="char_wb", ngram_range=(3, 5)).fit(essays["text"])
vectors, marks = ngrams.transform(essays["text"]), essays["score"].to_numpy()
similarity = (vectors @ vectors.T).toarray()
to_copies = (vectors @ ngrams.transform(copies).T).toarray()

# %% [markdown]
# ## The task
#
# ### Exercise: the gain from copies (harder, 20 minutes)
#
# For each seed:
#
# 1. Take `np.random.default_rng(seed).permutation(len(marks))`. Its first 10 essays are marked, and
#    the rest are tested.
# 2. *Without copies*, a tested essay gets the mark of the most similar marked essay.
# 3. *With copies*, it gets the mark of the most similar among the marked essays and their copies.
# 4. The gain is the accuracy with copies, less the accuracy without.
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


# %% nbgrader={"grade_id": "gain_from_copies", "solution": true}
def gain_from_copies(similarity, to_copies, marks, seeds):
    """Return the mean gain, and the low and the high end of its interval."""
    ### BEGIN SOLUTION
    gains = []
    for seed in seeds:
        marked, tested = np.split(np.random.default_rng(seed).permutation(len(marks)), [10])
        plain = similarity[np.ix_(tested, marked)]
        either = np.maximum(plain, to_copies[np.ix_(tested, marked)])
        without, with_copies = (marks[marked][own.argmax(axis=1)] for own in [plain, either])
        gains.append(np.mean(with_copies == marks[tested]) - np.mean(without == marks[tested]))
    mean, reach = np.mean(gains), stats.t.ppf(0.975, len(gains) - 1) * stats.sem(gains)
    return mean, mean - reach, mean + reach
    ### END SOLUTION


# %% nbgrader={"grade_id": "gain_from_copies_test", "points": 4}
check(
    gain_from_copies,
    *(similarity, to_copies, marks, [0, 1, 2, 3]),
    expect=[0.025, -0.0192, 0.0692],
    mistakes={
        "With four draws, use Student's t in place of 1.96.": [0.025, -0.0022, 0.0522],
        "The gain has the other sign.": [-0.025, -0.0692, 0.0192],
    },
    also={
        "Use the seeds that you are given, however many.": (
            similarity,
            to_copies,
            marks,
            [11, 7, 30],
        )
    },
)
### BEGIN HIDDEN TESTS
### PART 2: the mean gain
assert agrees(
    gain_from_copies,
    lambda f, rng: f(similarity, to_copies, marks, rng.integers(999, size=5).tolist())[0],
)
### PART 1: its interval
assert agrees(
    gain_from_copies,
    lambda f, rng: f(similarity, to_copies, marks, rng.integers(999, size=8).tolist()),
)
### END HIDDEN TESTS

# %% tags=["assignment"]
gain, low, high = gain_from_copies(similarity, to_copies, marks, list(range(30)))
print(f"The gain over 30 draws is {gain:.3f} (95% interval: {low:.3f} to {high:.3f}).")

# %% [markdown]
# ### Written question (10 minutes)
#
# Report your gain with its interval. What does it show about these copies, and what
# would you need before you said the same of real pupils' essays?

# %% [markdown] nbgrader={"grade_id": "gain_from_copies_shown", "solution": true, "points": 3}
# One point for the gain with its interval: 0.009, from 0.001 to 0.016, over 30 draws. One point for
# reading it: it is statistically significant, and too small to matter, at about one essay in a
# hundred. One point for a limit: the essays are model-written, on one prompt, and shared by the
# draws, so it would take real essays on several prompts.
