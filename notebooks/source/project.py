# %% [markdown]
# # Final project: build a scorer, and defend it
#
# A teacher has 30 answers, and time to mark ten. Build a scorer for her, test it fairly against the
# course's, and tell her how far to trust it. **You don't have to win.** A good idea that fails,
# with a clear account of why, can earn every point.
#
# **Time:** about ten hours. **Hand in:** this notebook, run from top to bottom, with its outputs.
# Aim for under 15 minutes on a laptop's CPU. It needs the open corpora, which download once.
#
# ## The protocol
#
# Choose one track. Everybody gets the same classes and the same marks.
#
# | track | answers | development prompts | test prompts |
# |---|---|---|---|
# | `"short answers"` | SciEntsBank, right or wrong, with the model answer | 8 | 8 |
# | `"essays"` | ELLIPSE, 1 to 5 in halves | 3 | 3 |
#
# Each of ten draws has a class of 30 for every prompt. Ten random answers are marked, and your
# scores for the other twenty are rounded to the scale. The result is the mean QWK.
#
# 1. Choose your method and its hyperparameters on the development prompts. Don't read or use the
#    test prompts before the test.
# 2. **Once you have seen the test's result, don't change the scorer.** You may rerun it unchanged.
# 3. When it scores a class, it must have been fitted on no mark of that prompt but the ten.
#    You may use `fsaes`, any library or pretrained model, and the marks of prompts that are in
#    neither part. Say which.
#
# ## The rubric
#
# Each of the five written parts earns up to 4 points: one for each thing that it does.
#
# - **Idea.** It says what the scorer does. It gives a reason, from the data or a lesson. It makes a
#   prediction that could prove wrong. The code does what you say, and can be read.
# - **Development.** It reports all that you tried. It tests at least two ablations. It
#   pairs the gains, and gives their confidence intervals. It says what the noise leaves open.
# - **Test.** It keeps the three rules. It sets the result beside length alone and the course's best
#   scorer. It claims no more than the intervals allow. It explains any gap from development.
# - **Trust.** Its error analysis finds a pattern in real mistakes. It runs a perturbation test, and
#   measures the effect. It asks who would be wronged. It tries a remedy, or says why there is none.
# - **Advice.** It names a use that the evidence supports, and one that it does not. It gives a
#   figure in a teacher's terms. It says what evidence is still missing.
#
# Breaking rule 2 costs one point if you say so, and give every result. Hiding it, or breaking
# another rule, costs all four points of the test.

# %% tags=["parameters"]
TRACK = "short answers"  # or "essays"
FINAL = False  # set this to True only when your scorer is finished

# %%
import ipywidgets as widgets
import matplotlib.pyplot as plt
import numpy as np
from IPython.display import display
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import Ridge
from sklearn.pipeline import make_pipeline

from fsaes import data, plots
from fsaes.course import answer_card, live
from fsaes.evaluation.protocols import fit_and_test
from fsaes.evaluation.recorded import PROTOCOLS, against_recorded

plots.use_style()

# %% [markdown]
# ## 1. Your scorer
#
# This one runs, and is weak. Replace it. To be told the `scale`, the `question` or the model answer
# (`reference`), name it as an argument of `__init__`. With `uses_unmarked = True`, `fit` gets the
# whole class, with NaN for "not marked". Texts and marks are pandas Series. A scikit-learn pipeline
# will also do as it is. If your scorer uses chance, ask for `random_state` too, and seed with it.
#
# Some places to start: the challenges at the end of each lesson; a measure of your own as
# `FewShotScorer`'s `judge`; learning from other prompts, as in lesson 10; negation, as in lesson
# 11.
#
# To learn from other prompts, use `others` below, and train once, outside the class. If `fit` tunes
# that model, let it tune a `deepcopy`, or one class's marks will leak into the next.

# %%
plan = PROTOCOLS[f"{TRACK}, development"]
reserved = plan.prompts + PROTOCOLS[f"{TRACK}, test"].prompts
others = data.load(plan.corpus, extras=True).query("prompt not in @reserved")
print(f"You may learn from {len(others)} answers to {others['prompt'].nunique()} other prompts.")


# %%
class MyScorer:
    uses_unmarked = False

    def __init__(self, scale):
        self.scale = scale

    def fit(self, texts, marks):
        words = TfidfVectorizer(analyzer="char_wb", ngram_range=(3, 5))
        self.model = make_pipeline(words, Ridge(alpha=0.1)).fit(texts, marks)
        return self

    def predict(self, texts):
        return np.clip(self.model.predict(texts), min(self.scale), max(self.scale))


# %% [markdown]
# ### Written part 1: the idea
#
# What does your scorer do, why should that help, and what result do you expect? Write this first.

# %% [markdown] nbgrader={"grade_id": "project_idea", "solution": true, "points": 4}
# One point each. The method is clear enough to rebuild. Its reason rests on the data or on a
# lesson. There is a prediction that could have been wrong. The code matches the account, and can be
# read.

# %% [markdown]
# ## 2. Development
#
# One call runs your scorer on the recorded classes. `your gain` is your lead over each of the
# course's scorers, draw by draw. `low` and `high` are its 95% confidence interval: if that holds 0,
# the gain may be luck. It covers the choice of classes and marks, and not that of the prompts.

# %%
development = against_recorded(MyScorer, f"{TRACK}, development")
development.summary.round(3)

# %%
by_draw = development.draws.groupby(["scorer", "draw"], as_index=False)["qwk"].mean()
_, ax = plt.subplots(figsize=(8.5, 4.5))
plots.draws(by_draw, f"Development: {TRACK}, from ten marks in a class of 30", ax=ax)
plt.show()

# %% [markdown]
# Add cells for your experiments. To compare two versions of your own, take
# `.draws.query("scorer == 'yours'")` of each result, and call `gain_interval(new, old, "qwk")` from
# `fsaes.evaluation.protocols`.
#
# ### Written part 2: development
#
# What did you try? What does each part of your scorer add, and how sure are you?

# %% [markdown] nbgrader={"grade_id": "project_development", "solution": true, "points": 4}
# One point each. Failures are reported too. Two simpler versions are tested. Gains are paired, with
# standard errors. A difference within the noise is called that.

# %% [markdown]
# ## 3. The test
#
# Set `FINAL = True` at the top when you have stopped changing your scorer.

# %%
if FINAL:
    test = against_recorded(MyScorer, f"{TRACK}, test")
    display(test.summary.round(3))
else:
    print("The test has not been run.")

# %% [markdown]
# ### Written part 3: the test
#
# What is your result, what may you conclude, and how does it compare with development?

# %% [markdown] nbgrader={"grade_id": "project_test", "solution": true, "points": 4}
# One point each. The three rules were kept: read the code for marks that leak. The result stands
# beside length alone and the best recorded scorer. The claim fits the standard errors. The gap from
# development is explained, by other prompts or by choices that fitted those.

# %% [markdown]
# ## 4. Trust
#
# Start with the answers that your scorer missed by most, on average over the draws.

# %%
answers = development.answers.assign(miss=lambda own: (own["predicted"] - own["score"]).abs())
answers["miss"] = answers.groupby("id")["miss"].transform("mean")
worst = answers.drop_duplicates("id").sample(frac=1, random_state=0).nlargest(60, "miss")


def show_mistake(place):
    answer = worst.iloc[place - 1]
    heading = f"{answer['prompt']}: marked {answer['score']:g}, scored {answer['predicted']:g}"
    asked = [
        answer_card(name, answer[name]) for name in ["question", "reference"] if name in answer
    ]
    return "".join([*asked, answer_card(heading, answer["text"])])


live(show_mistake, place=widgets.IntSlider(1, min=1, max=60))

# %% [markdown]
# Then change answers on purpose, as in lessons 08 and 12. This fits your scorer to each class of
# one draw, and tries one change. Try better ones, on more draws.

# %%
moves = []
for pupils, facts in plan.classes(n_marks=10, draw=0):
    fitted, tested = fit_and_test(MyScorer, pupils, facts=facts)
    texts = tested["text"].reset_index(drop=True)
    moves.append(np.mean(fitted.predict(texts + " " + texts)) - np.mean(fitted.predict(texts)))
print(f"Saying everything twice moves a score by {np.mean(moves):+.2f} on average.")

# %% [markdown]
# ### Written part 4: trust
#
# Where does it fail, how can it be fooled, and who would suffer? Describe answers in your own
# words.

# %% [markdown] nbgrader={"grade_id": "project_trust", "solution": true, "points": 4}
# One point each. A pattern comes from real mistakes. A deliberate change is measured. A group that
# would be wronged is named, with a reason. A remedy is tried, or its absence is argued.

# %% [markdown]
# ### Written part 5: advice
#
# In about 200 words, and with no jargon, tell the teacher what she may use your scorer for.

# %% [markdown] nbgrader={"grade_id": "project_advice", "solution": true, "points": 4}
# One point each. A use that the evidence supports. A use that it does not. A figure that a teacher
# can act on, such as how many of twenty scores she would change. The evidence still missing.
