# %% [markdown]
# # Final project, a worked example: how far do letters alone go?
#
# This follows the [starter notebook](project.ipynb), on the short-answer track. It uses no
# pretrained model, and no marks from other prompts.

# %%
import ipywidgets as widgets
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from sklearn.feature_extraction.text import TfidfVectorizer

from fsaes import plots
from fsaes.course import answer_card, live
from fsaes.evaluation.protocols import fit_and_test, gain_interval
from fsaes.evaluation.recorded import PROTOCOLS, against_recorded

plots.use_style()

# %% [markdown]
# ## 1. The scorer


# %%
class LetterScorer:
    uses_unmarked = True

    def __init__(self, reference, question, weights=(1, 1), caution=4, skip_question=False):
        self.reference, self.question = reference, question
        self.weights, self.caution, self.skip_question = weights, caution, skip_question

    def fit(self, texts, marks):
        self.runs = TfidfVectorizer(analyzer="char_wb", ngram_range=(3, 5), binary=True)
        vectors, marked = self.runs.fit_transform(texts), marks.notna().to_numpy()
        wanted, asked = self.runs.transform([self.reference, self.question]).toarray() > 0
        self.wanted = wanted & ~asked if self.skip_question else wanted
        self.marked, self.gaps = vectors[marked], (marks - marks.mean())[marked].to_numpy()

        measures = self.measure(texts)
        measures[marked, 1] -= self.gaps  # a marked answer must not vouch for itself
        self.spread = np.where(measures.std(axis=0) > 0, measures.std(axis=0), 1)
        right = (marks.sum() + self.caution / 2) / (marks.count() + self.caution)
        self.cut = np.quantile(measures / self.spread @ self.weights, 1 - right)
        return self

    def measure(self, texts):
        """Return each answer's coverage and likeness: (answers, 2)."""
        vectors = self.runs.transform(texts)
        return np.c_[vectors.sign() @ self.wanted, vectors @ self.marked.T @ self.gaps]

    def predict(self, texts):
        return (self.measure(texts) / self.spread @ self.weights > self.cut).astype(float)


# %% [markdown]
# ### Written part 1: the idea

# %% [markdown] nbgrader={"grade_id": "project_idea", "solution": true, "points": 4}
# The scorer sees only runs of three to five letters. **Coverage** counts the model answer's runs
# that an answer holds. **Likeness** is its cosine with the answers marked right, less that with the
# ones marked wrong. The two are added with equal weight, and the best answers pass. How many pass
# follows the ten marks, with the **caution** of four imaginary marks, half of them right.
#
# The reason: these answers are a sentence or two, and often misspelt, which runs of letters
# survive. Lesson 11 showed that the model answer helps, and lesson 07 that ten marks cannot fit
# many weights. I expect each measure to add to the other, and the whole to come within 0.1 of the
# course's best scorer. If it falls further behind, an encoder is needed after all.

# %% [markdown]
# ## 2. Development

# %%
DEVELOPMENT, TEST = "short answers, development", "short answers, test"
development = against_recorded(LetterScorer, DEVELOPMENT)
development.summary.round(3)

# %%
VARIANTS = {
    "without coverage": {"weights": (0, 1)},
    "without likeness": {"weights": (1, 0)},
    "without caution": {"caution": 0},
    "skipping the question's runs": {"skip_question": True},
}


def variant(**settings):
    def make(reference, question):
        return LetterScorer(reference, question, **settings)

    return against_recorded(make, DEVELOPMENT)


def gain_of(contest):
    new, old = (each.draws.query("scorer == 'yours'") for each in [contest, development])
    return gain_interval(new, old, "qwk")


changes = pd.DataFrame({name: gain_of(variant(**own)) for name, own in VARIANTS.items()}).T
ax = changes["gain"].plot.barh(xerr=changes["high"] - changes["gain"])
ax.axvline(0, color="0.3", linewidth=1)
ax.set(title="Each change, with its 95% interval", xlabel="gain in QWK over the whole scorer")
plt.show()

# %% [markdown]
# ### Written part 2: development

# %% [markdown] nbgrader={"grade_id": "project_development", "solution": true, "points": 4}
# I tried these five versions before the test, and no others. Taking out either measure costs about
# 0.1, with an interval well clear of 0, so they know different things. Caution may help a little,
# but that is within the noise. I kept it, since without it ten equal marks would pass everybody or
# nobody. I began by skipping the question's runs, as `FewShotScorer` does. That brought no gain, so
# I dropped it. I did not tune the weights or the caution: with eight questions, I would have been
# fitting those eight.

# %% [markdown]
# ## 3. The test

# %%
test = against_recorded(LetterScorer, TEST)
test.summary.round(3)

# %% [markdown]
# ### Written part 3: the test

# %% [markdown] nbgrader={"grade_id": "project_test", "solution": true, "points": 4}
# I ran the test once, and changed nothing in the scorer afterwards. It is far above length alone,
# and level with `FewShotScorer` when that has no model answer. The fair rival has one too, and
# there I lose, with the whole interval below 0. So I have not beaten the course. The gap is under
# the 0.1 that I predicted, but its interval leaves a larger one open.
#
# I am lower than in development, and so are all the scorers that read the answers, so these
# questions seem harder. My one choice, among five versions, may also have flattered me there.

# %% [markdown]
# ## 4. Trust


# %%
def share_that_pass(answers):
    words = answers["text"].str.split().str.len()
    length = np.where(words > words.groupby(answers["prompt"]).transform("median"), "long", "short")
    marked = answers["score"].map({0: "wrong", 1: "right"}).rename("marked")
    return answers["predicted"].groupby([marked, length]).mean().unstack()


answers = development.answers
passed, remedied = map(share_that_pass, [answers, variant(weights=(0, 1)).answers])
pd.concat({"share that pass": passed, "without coverage": remedied}, axis=1).round(2)

# %%
mistakes = answers.query("predicted != score").drop_duplicates("id")


def show_mistake(place):
    answer = mistakes.iloc[place - 1]
    heading = f"Marked {answer['score']:g}, scored {answer['predicted']:g}"
    return answer_card("Model answer", answer["reference"]) + answer_card(heading, answer["text"])


live(show_mistake, place=widgets.IntSlider(1, min=1, max=len(mistakes)))

# %%
rng, rows = np.random.default_rng(0), []
for draw in range(3):
    for pupils, facts in PROTOCOLS[DEVELOPMENT].classes(10, draw):
        scorer, tested = fit_and_test(LetterScorer, pupils, facts=facts)
        right = tested["text"][tested["score"] == 1]
        versions = {
            "as written": right,
            "denied": "It is not true that " + right,
            "words shuffled": [" ".join(rng.permutation(text.split())) for text in right],
        }
        rows += [(name, p) for name, texts in versions.items() for p in scorer.predict(texts)]
attacks = pd.DataFrame(rows, columns=["right answers", "pass"]).groupby("right answers").mean()
attacks.round(2)

# %% [markdown]
# ### Written part 4: trust

# %% [markdown] nbgrader={"grade_id": "project_trust", "solution": true, "points": 4}
# The mistakes follow length: a long wrong answer passes about twice as often as a short one, since
# coverage can only grow with more words. A fixed share of the class passes, so those take the
# places of others. That may wrong pupils who are brief, or right in words of their own, though the
# gap among right answers is small. Leaving out coverage narrows the gap among wrong answers, but
# part 2 showed its price.
#
# Denying a right answer, or shuffling its words, hardly changes whether it passes. The scorer
# measures vocabulary, and not understanding. No setting can mend that, since runs of letters hold
# no word order. It would take another kind of measure, such as lesson 11's entailment.

# %% [markdown]
# ### Written part 5: advice

# %%
to_change = (test.answers["predicted"] != test.answers["score"]).mean()
print(f"On the test, a teacher would change {20 * to_change:.1f} of every 20 scores.")
classes = [pupils for draw in range(10) for pupils, _ in PROTOCOLS[TEST].classes(10, draw)]
by_mode = np.mean([(own["score"] != own["mark"].mode()[0])[own["mark"].isna()] for own in classes])
print(f"With her commoner mark for all, she would change {20 * by_mode:.1f}.")

# %% [markdown] nbgrader={"grade_id": "project_advice", "solution": true, "points": 4}
# Use it to sort a pile before you read it, so that likely right answers come together. Don't let it
# give a mark that you have not checked: after your ten, expect to change about one score in four.
# Giving everybody your commoner mark would leave about two in five to change. Look hardest at short
# answers that it fails, and long ones that it passes. It cannot tell a statement from its opposite,
# so a pupil who lists the key words will get through. I tested it only on school science, in
# English. I don't know whether it saves you time, or whether seeing its score sways your own. That
# would take a trial with teachers.

# %% tags=["regression"]
BEST = "FewShotScorer, with the model answer"
ours, clear = test.summary, changes["high"] < 0
length_gap = passed["long"] - passed["short"]
claims = {
    "each measure is worth 0.1": changes["gain"].head(2).between(-0.16, -0.07).all(),
    "only those two are clear": clear.tolist() == [True, True, False, False],
    "far above length": ours["your gain"]["length alone"] > 0.3,
    "level without the model answer": ours["low"]["FewShotScorer"]
    < 0
    < ours["high"]["FewShotScorer"],
    "it loses, by under 0.1": ours["high"][BEST] < 0 and ours["your gain"][BEST] > -0.1,
    "all are lower on the test": (ours - development.summary)["qwk"].drop("chance").max() < 0,
    "skipping brings no gain": -0.04 < changes["gain"].iloc[-1] < 0,
    "long wrong answers pass": passed["long"]["wrong"] > 1.8 * passed["short"]["wrong"],
    "a small gap among right ones": 0 < length_gap["right"] < 0.1,
    "the remedy narrows it": (remedied["long"] - remedied["short"])["wrong"] < length_gap["wrong"],
    "two in five": abs(by_mode - 0.4) < 0.05,
    "it is blind to meaning": np.ptp(attacks["pass"]) < 0.07,
    "one in four": abs(to_change - 0.25) < 0.04,
}
