# %% [markdown]
# # 09 · Score your own class
#
# So far every class came as a clean table, with its true marks. A teacher has an export from a quiz
# platform, no marks at all, and a free half hour. This lesson goes from that file to scores for
# practice work: first on a sample, and then on a file of your own.
#
# **You will be able to** read a real export, mark with the app and decide when to stop, hand the
# scores back, and score late work by the same standard.
#
# **Builds on:** [lesson 00](00_score_a_class.ipynb), and the warnings of
# [lesson 08](08_can_you_trust_it.ipynb). **Time:** 60 minutes to work through, under 2 to run.
# **Look up:** the [glossary](glossary.md) and the [formulas](formulas.md).
#
# *On Binder, shut the last lesson's kernel down first (Kernel ▸ Shut Down All Kernels), or you will
# run out of memory. Binder keeps nothing, so save your work with File ▸ Download.*
#
# > **Never put pupils' work on Binder**, or on any server that your school has not approved. The
# > samples are safe anywhere. For your own class, run this lesson on your own computer: there,
# > nothing leaves the machine.

# %% tags=["parameters"]
CORPUS = "ellipse"  # or "practice", "asap-aes" if you have its file, or a marked file of your own
QUICK = False  # True takes fewer draws

# %%
from html import escape
from pathlib import Path

import ipywidgets as widgets
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import seaborn as sns

import fsaes
from fsaes import metrics, plots
from fsaes.classroom import MarkingApp, read_class, score_file
from fsaes.classroom.agreement import Agreement
from fsaes.course import check, lesson_data, matches, yours

plots.use_style()

# %% [markdown]
# ## 1. What an export looks like
#
# We dress real answers up as a Google Forms quiz would export them, after a teacher has marked 30
# picked answers. One pupil wrote nothing, one was excused, and five have not handed in yet. The
# table shows each answer's length in place of its text.

# %%
everyone = lesson_data(CORPUS, short_answers=True)
late, pupils = everyone.tail(5), everyone.iloc[:-5].copy()
pupils.loc[1, "text"] = ""
top = everyone["score"].max()
picked = pupils.index.isin(fsaes.pick(pupils["text"], 30))

export = pd.DataFrame({"Username": [f"{n:04}" for n in pupils.index], "Why?": pupils["text"]})
export["Why? [Score]"] = pupils["score"].map("{:.2f}".format).where(picked, "--") + f" / {top:g}"
export.loc[export.index[~picked][3], "Why? [Score]"] = "EX"

folder = Path("lesson09")
folder.mkdir(exist_ok=True)
export.to_csv(folder / "quiz.csv", index=False, sep=";", encoding="utf-8-sig")
export.assign(**{"Why?": export["Why?"].str.split().str.len().map("({} words)".format)}).head(8)

# %% [markdown]
# Nothing here is called `text` or `score`, and no mark is a plain number. The costliest mistakes
# are the silent ones:
#
# | cell | a careless reader makes it | it means |
# |---|---|---|
# | `-- / 2`, or blank | 0, and learns that most answers are wrong | not marked |
# | `0.00 / 2` | missing, and never sees a wrong answer | a mark |
# | `1,5` | 15, or an error | one and a half |
# | `0042` | the number 42, which matches no pupil | an id |
# | `EX` | 0, or an error | excused, so no mark |
#
# ### Exercise 1: read a mark (easy, 6 minutes)
#
# <details><summary>Hint</summary>
#
# Keep what stands before the `/`, turn a comma into a point, and try `float`. It raises
# `ValueError` for anything that is not a number.
# </details>


# %% nbgrader={"grade_id": "read_marks", "solution": true}
def read_marks(cells):
    """Return the mark in each cell as a number, or np.nan where the cell holds none."""
    ### BEGIN SOLUTION
    marks = []
    for cell in cells:
        try:
            marks.append(float(cell.split("/")[0].replace(",", ".")))
        except ValueError:
            marks.append(np.nan)
    return marks
    ### END SOLUTION


# %% nbgrader={"grade_id": "read_marks_test", "points": 2}
check(
    read_marks,
    ["2.00 / 2", "-- / 2", "0", "1,5", "EX"],
    expect=[2, np.nan, 0, 1.5, np.nan],
    mistakes={
        "A cell without a mark is NaN. Zero is a mark.": [2, 0, 0, 1.5, 0],
        "Turn the decimal comma into a point first.": [2, np.nan, 0, np.nan, np.nan],
        "The mark stands before the slash.": [2, 2, 0, 1.5, np.nan],
    },
    also={
        "An empty cell, or any word, holds no mark.": (["", "absent", "0 / 4"],),
        "A comma and a slash can come in one cell, with or without spaces.": (["12,75/20", " 3 "],),
    },
)
### BEGIN HIDDEN TESTS
assert matches(read_marks(["7,25/10", "", "0.00 / 5"]), [7.25, np.nan, 0])
### END HIDDEN TESTS

# %% [markdown]
# `read_class` does this for CSV and Excel files, and for folders of documents. It finds the columns
# by their shape, and says what it assumed. **Always read that line.** Where two columns could be
# meant, it lists them and asks.

# %%
answers = read_class(folder / "quiz.csv")
print(answers.columns_used(), *answers.warnings(), sep="\n")
agree = matches(yours(read_marks)(export["Why? [Score]"].tolist()), answers.marks)
print(f"read_marks and read_class find {'the same' if agree else 'different'} marks.")

seen = pd.DataFrame({"words": [len(text.split()) for text in answers.texts], "mark": answers.marks})
seen["mark"] = seen["mark"].map("{:g}".format).replace("nan", "not marked")
_, ax = plt.subplots()
sns.stripplot(seen.sort_values("mark"), x="words", y="mark", alpha=0.6, jitter=False, ax=ax)
ax.set(title="A first look: do the marked answers span the class?", xlabel="words in the answer")
plt.show()

# %% [markdown]
# ## 2. Marking, and when to stop
#
# Now be the teacher. These answers are from the course's model-written practice set, since anyone
# can mark them: *why does the outside of a cold glass get wet?* Give a point for each of these:
#
# - the water comes from vapour in the air;
# - the glass cools that air;
# - the vapour condenses.
#
# Mark twenty. After ten, a dot shows the QWK to expect, with a band for its likely range. Try
# **Undo**, and look at the **Flagged answers**. Every click is saved at once: restart the kernel,
# and your marks are still there. The app itself lives only as long as the kernel. So if you reopen
# this lesson and see "model not found" in its place, run the lesson again.

# %%
to_mark = fsaes.data.load("practice", prompt="cold-glass")[["id", "text"]]
to_mark.to_csv(folder / "cold_glass.csv", index=False)
MarkingApp(folder / "cold_glass.csv", scale="0,1,2,3")

# %% [markdown]
# The dot is the leave-one-out agreement: each mark is hidden in turn, and scored from the others.
# The band shows how much that depends on which answers you happened to mark. A teacher never sees
# the true agreement on the rest. We can, so we go back to the real answers of part 1, and replay
# their marking on several draws of the pupils. The plots call the dot `expected`. `remark` fits new
# marks without reading the answers again, as the app does.
#
# **Predict before you run:** after twenty marks, how far is the dot from the truth in one class?

# %%
rows = []
for draw in range(2 if QUICK else 10):
    group = everyone.sample(frac=0.8, random_state=draw, ignore_index=True)
    texts, truth, order = group["text"], group["score"], fsaes.pick(group["text"], 50)
    scorer = fsaes.FewShotScorer().fit(texts, truth.where(truth.index.isin(order)))
    for n in range(15, 51, 5):
        marks = truth.where(truth.index.isin(order[:n]))
        rest = marks.isna()
        shown = Agreement.of(scorer.remark(marks).left_out_)
        by_length = fsaes.LengthScorer().fit(texts, marks).predict(texts[rest])
        rows.append({
            "draw": draw, "marks": n, "low": shown.low, "high": shown.high, "expected": shown.qwk,
            "true": metrics.qwk(truth[rest], scorer.explain()["score"][rest]),
            "length alone": metrics.qwk(truth[rest], by_length),
        })  # fmt: skip
replay = pd.DataFrame(rows)

# %%
_, (one, every) = plt.subplots(1, 2, figsize=(10, 3.8), sharey=True)
lines = replay.melt(["draw", "marks"], ["expected", "true", "length alone"], "agreement", "QWK")
style = {"x": "marks", "y": "QWK", "hue": "agreement", "style": "agreement", "markers": True}
one.fill_between("marks", "low", "high", data=replay.query("draw == 0"), alpha=0.15)
sns.lineplot(lines.query("draw == 0"), **style, legend=False, ax=one)
sns.lineplot(lines, **style, errorbar="sd", ax=every)
one.set_title("One class, with the band that the app shows")
every.set_title("Mean and spread of all draws")
sns.move_legend(every, "center left", bbox_to_anchor=(1, 0.5))
plt.show()

replay["miss"] = (replay["expected"] - replay["true"]).abs()
replay["band"] = replay["high"] - replay["low"]
replay.groupby("marks")[["expected", "true", "miss", "band"]].mean().loc[[20, 50]].round(2)

# %% [markdown]
# The true agreement rises with more marks, and the band narrows. On this question the dot starts
# out too hopeful, and **in any one class it can be well off**. It also jumps about. A teacher who
# stops the moment that it touches the usual bar of 0.70 will tend to stop on a lucky jump. A
# steadier rule waits until it has *stayed* there for several looks at it.
#
# With a bar of 0.7, and looks of 0.5, 0.7, 0.6, 0.7 and 0.8, a rule of two in a row stops at the
# fifth look, which has the position 4.
#
# ### Exercise 2: a stopping rule (medium, 8 minutes)
#
# <details><summary>Hint</summary>
#
# Walk through the looks, and count how many in a row have reached the bar. One that falls short
# sets the count back to 0.
# </details>


# %% nbgrader={"grade_id": "stopping_point", "solution": true}
def stopping_point(looks, bar, in_a_row):
    """Return the position of the look that completes a run at or above the bar, or -1."""
    ### BEGIN SOLUTION
    run = 0
    for position, look in enumerate(looks):
        run = run + 1 if look >= bar else 0
        if run == in_a_row:
            return position
    return -1
    ### END SOLUTION


# %% nbgrader={"grade_id": "stopping_point_test", "points": 2}
check(
    stopping_point,
    *([0.5, 0.7, 0.6, 0.7, 0.8, 0.9], 0.7, 2),
    expect=4,
    mistakes={
        "A look under the bar starts the count again. And stop at the run's end.": 3,
        "A look exactly on the bar counts.": 5,
        "That is the first lucky jump. Wait for the whole run.": 1,
    },
    also={
        "Return -1 if no run is ever long enough.": ([0.8, 0.8, 0.2, 0.8], 0.4, 3),
        "Use the bar and the length that you are given.": (
            [0.3, 0.1, 0.3, 0.4, 0.3, 0.5, 0.6],
            0.3,
            4,
        ),
        "The first look can be the start of the run.": ([0.9, 0.9, 0.9, 0.9], 0.5, 3),
        "Or the whole of it.": ([0.9, 0.1], 0.5, 1),
    },
)
### BEGIN HIDDEN TESTS
assert stopping_point([0.6, 0.6, 0.1, 0.6, 0.6, 0.6, 0.6], 0.6, 3) == 5
assert stopping_point([0.9, 0.1, 0.9], 0.5, 2) == -1
### END HIDDEN TESTS

# %% [markdown]
# ## 3. Handing the scores back
#
# A platform imports the file that it exported, with only the marks changed. So we fill the cells
# that wait for a mark, and touch nothing else: not a 0, and not a teacher's `EX`.
#
# ### Exercise 3: fill the blanks (easy, 5 minutes)
#
# <details><summary>Hint</summary>
#
# `cell.startswith("--")` finds a waiting cell, and `cell.replace("--", f"{score:g}")` fills it.
# </details>


# %% nbgrader={"grade_id": "fill_blanks", "solution": true}
def fill_blanks(cells, scores):
    """Return the cells, with each like "-- / 2" filled in as "1 / 2". Every cell has a score."""
    ### BEGIN SOLUTION
    return [
        cell.replace("--", f"{score:g}") if cell.startswith("--") else cell
        for cell, score in zip(cells, scores, strict=True)
    ]
    ### END SOLUTION


# %% nbgrader={"grade_id": "fill_blanks_test", "points": 1}
check(
    fill_blanks,
    *(["0.00 / 2", "-- / 2", "EX", "-- / 2"], [1.0, 1.5, 0.5, 2.0]),
    expect=["0.00 / 2", "1.5 / 2", "EX", "2 / 2"],
    mistakes={
        "Keep the total after the score.": ["0.00 / 2", "1.5", "EX", "2"],
        "Write 2, not 2.0: use the format :g.": ["0.00 / 2", "1.5 / 2", "EX", "2.0 / 2"],
        "An excused pupil gets no score.": ["0.00 / 2", "1.5 / 2", "0.5 / 2", "2 / 2"],
    },
    also={
        "Keep each cell's own total, and any word that the teacher wrote.": (
            *(["ill -- retake", "-- / 25", "4 / 25", ""], [3.0, 12.25, 8.0, 1.0]),
        ),
    },
)
### BEGIN HIDDEN TESTS
filled = fill_blanks(["-- / 10", "absent", "3 / 10"], [7.0, 1.0, 9.0])
assert matches(filled, ["7 / 10", "absent", "3 / 10"])
### END HIDDEN TESTS

# %% [markdown]
# `score_file` is the `fsaes score` command. With `fill=True` it does what you just wrote. Without,
# it adds columns for the score, its range, and any reason to look at the answer. Those score the
# excused pupil too, with a flag. Read that version first, because a filled file no longer shows
# which marks are yours.

# %%
scale = np.unique(everyone["score"])
said = score_file(
    folder / "quiz.csv", folder / "scored.csv", scale=scale, overwrite=True,
    report=folder / "report.html", save=folder / "scorer.json",
)  # fmt: skip
print(said)

# %% [markdown]
# The report is one file that needs no network. Scroll to the **groups who may need support**: the
# weaker answers, clustered by what they say, with the words that set each group apart. Does a group
# share a misconception, or only a way of writing?

# %%
report = (folder / "report.html").read_text(encoding="utf-8")
page = escape(report.replace("<head>", '<head><base href="about:srcdoc">'))  # keeps links inside
widgets.HTML(
    f'<iframe srcdoc="{page}" style="width: 100%; height: 32em; background: white"></iframe>'
)

# %% [markdown]
# **Predict before you run:** will the scores of the unmarked answers spread as their true marks do?

# %%
scored = pd.read_csv(folder / "scored.csv", sep=";")
human, machine = pupils["score"][~picked].drop(1), scored["fsaes_score"][~picked].drop(1)
_, ax = plt.subplots(figsize=(4.8, 4))
plots.confusion(human, machine, f"The unmarked answers: QWK {metrics.qwk(human, machine):.2f}", ax)
plt.show()
print(f"Standard deviation of the marks: {human.std():.2f}, and of the scores: {machine.std():.2f}")
print(f"Pupils whose score is not their mark: {(human != machine).mean():.0%}")

# %% [markdown]
# The class as a whole spreads about right, and yet **many single pupils have the wrong score**.
# That is the gap between a useful picture of a class and a fair grade for a pupil.
#
# ## 4. Late work
#
# Five more answers arrive. Fitting again with them would shift everybody's score a little, after
# you have handed those out. The saved scorer judges them by the standard that the class had. It
# **contains the class's text**, so keep it as you would keep their papers.

# %%
late[["text"]].to_csv(folder / "late.csv", index=False)
score_file(folder / "late.csv", folder / "late_scored.csv", model=folder / "scorer.json",
           overwrite=True)  # fmt: skip
late_scores = pd.read_csv(folder / "late_scored.csv", dtype=str, na_filter=False)
late_scores.drop(columns="text").assign(true_mark=late["score"].to_numpy())

# %% [markdown]
# It can score next year's class too, if the question is the same. Mark ten of those first: `fsaes`
# then reports how well the old scorer agrees with them.
#
# ## 5. Your own class
#
# **On your own computer only.** Export the answers to one question, or collect one document for
# each pupil in a folder. Give your scale from the lowest score to the highest. Then upload the
# file, or type its path and press **Open**. If it asks about a column, look under *Columns*.
#
# For another language than English, write
# `MarkingApp(language="de", encoder="paraphrase-multilingual-MiniLM-L12-v2")`.

# %%
MarkingApp()

# %% [markdown]
# Before you use the scores:
#
# 1. Check the line that says which columns were read.
# 2. Mark until the agreement has settled. If it settles low, the scorer has not understood your
#    question, and you should mark the rest yourself.
# 3. Go through the flagged answers, and then read a few of the others at random.
# 4. Tell your pupils that a machine made a first sort, and that you will mark any answer on
#    request.
# 5. Still read their work, and keep the scores for practice. Lesson 08 says why.
#
# ### Written question (5 minutes)
#
# After fifteen marks, the app's expected agreement touches 0.70 for the first time. Should the
# teacher stop and hand the scores out? Say why, and what to do next.
#
# Double-click the next cell, and answer in a few sentences.

# %% [markdown] nbgrader={"grade_id": "when_to_stop", "solution": true, "points": 2}
# One point for why not: with so few marks the estimate jumps about and can be far too hopeful, so
# the first touch tends to be a lucky one. One point for what to do: mark on until it stays up, then
# read the flagged answers and a random few.

# %% [markdown]
# ## Take-aways
#
# - Most harm from files is silent: a blank read as 0, or the wrong column. Check what was read.
# - The expected agreement is a rough guide for one class. Wait until it stays up.
# - Hand back the teacher's own file, with only the blanks filled.
# - A saved scorer keeps the standard fixed for late work, and holds pupils' text.
#
# ## Check your understanding
#
# <details><summary>1. An export shows 0 for most pupils, and no blank. What now?</summary>
#
# Ask. Either the class did badly, or the platform shows 0 for "not marked yet", and the file cannot
# say which. `fsaes` stops, and offers `--zeros marks` and `--zeros unmarked`.
# </details>
#
# <details><summary>2. Why does the app hide the name and the score of a picked answer?</summary>
#
# Either could sway your mark. If you leaned toward the machine's score, the agreement that it
# reports would partly be its agreement with itself.
# </details>
#
# <details><summary>3. You mark flagged answers, and the dot falls. Is the scorer worse?</summary>
#
# Probably not. Flagged answers are the hard ones, so your marks have become a harder test than the
# class as a whole.
# </details>
#
# ## Challenge
#
# Apply your stopping rule to `expected` in each draw of `replay`, with a bar of 0.7 and one, two or
# three looks in a row. How many marks does each rule cost, and how often does it never stop? When
# it stops, how often is `true` under the bar?
#
# ## Further reading
#
# - [`docs/scoring.md`](../docs/scoring.md) for the command and the app, and
#   [`docs/files.md`](../docs/files.md) for each platform's export.
#
# Back: [08 Can you trust it?](08_can_you_trust_it.ipynb)

# %% tags=["regression"]
by_marks = replay.groupby("marks").mean()
results = {
    "true at 20": by_marks["true"][20],
    "expected at 50": by_marks["expected"][50],
    "qwk": metrics.qwk(human, machine),
    "mean late score": late_scores["fsaes_score"].astype(float).mean(),
}
change = by_marks.loc[50] - by_marks.loc[20]
claims = {
    "the two readers agree": agree,
    "the export is read whole": (answers.texts, len(answers.unreadable))
    == (list(pupils["text"]), 1),
    "the truth rises, and the band narrows": change["true"] > 0 > change["band"],
    "the dot starts too hopeful": by_marks["expected"][20] > by_marks["true"][20] + 0.03,
    "one class's dot can be well off": replay.query("marks == 20")["miss"].max() > 0.15,
    "the spread is about right": 0.75 < machine.std() / human.std() < 1.25,
    "many pupils have the wrong score": (human != machine).mean() > 0.3,
    "the app opens the sample": MarkingApp(folder / "cold_glass.csv").current is not None,
}
