# %% [markdown]
# ## A worked answer
#
# Each question gets two examples, drawn at random: a right answer marked 3, and a wrong one marked
# 1. Both leave the test, with any copies of them. The zero-shot marks are those of part 3.

# %%
examples, tested = {}, answers.copy()
for prompt, own in answers.groupby("prompt"):
    shuffled = own.sample(frac=1, random_state=0)
    right_text, wrong_text = (shuffled["text"][shuffled["score"] == s].iloc[0] for s in [1, 0])
    examples[prompt] = [(right_text, 3), (wrong_text, 1)]
    tested = tested.drop(own.index[own["text"].isin([right_text, wrong_text])])
tested["zero-shot"] = tested["expected mark"]

# %% [markdown]
# We change one thing at a time. First we add the examples. From that prompt we then either swap
# their order, or reword the rubric. The new wording is fixed beforehand, and we choose no winner.

# %%
RUBRIC = ["The answer is wrong.", "It is partly right.", "It says: {}"]
REWORDED = ["Incorrect.", "Partially correct.", "Correct. It means the same as: {}"]


def mark_with(answer, wording, swap=False):
    """Return the expected mark for one row of the table, with its question's two examples."""
    rubric = {k: line.format(answer.reference) for k, line in zip(MARKS, wording, strict=True)}
    shown = examples[answer.prompt][::-1] if swap else examples[answer.prompt]
    logits = flan.logits(my_prompt(answer.question, rubric, answer.text, shown))
    return my_mark(logits, TOKENS, MARKS)


tested["examples"] = [mark_with(a, RUBRIC) for a in tested.itertuples()]
tested["swapped"] = [mark_with(a, RUBRIC, swap=True) for a in tested.itertuples()]
tested["reworded"] = [mark_with(a, REWORDED) for a in tested.itertuples()]

# %% [markdown]
# Examples could improve the order of the marks, or their level, as they cured the large model's
# leniency. So we look at both, on the answers where no prompt made the model abstain.

# %%
PROMPTS = ["zero-shot", "examples", "swapped", "reworded"]
print("Abstentions:", tested[PROMPTS].isna().sum().to_dict())
tested = tested.dropna(subset=PROMPTS)
by_question = tested.groupby("prompt")
r = pd.DataFrame({name: own[PROMPTS].corrwith(own["score"]) for name, own in by_question}).T
leniency = by_question[PROMPTS].mean().sub(1 + 2 * by_question["score"].mean(), axis=0)

_, axes = plt.subplots(1, 2, figsize=(10, 3.6), sharey=True)
plots.draws(r.melt(var_name="prompt"), "Order (a dot is a question)", "value", "prompt", axes[0])
plots.draws(leniency.melt(var_name="prompt"), "Level", "value", "prompt", axes[1])
axes[0].set_xlabel("correlation with the marks")
axes[1].set(xlabel="leniency, in points from 1 to 3", ylabel="")
plt.show()

# %% [markdown]
# Prompt sensitivity is how far an answer's expected mark moves. Read it beside how far the answers
# to one question differ. Each finding has one value for each question, with one pair of examples
# each, so only a large effect can show.

# %%
moves = tested[["swapped", "reworded"]].sub(tested["examples"], axis=0).abs()
moves = moves.groupby(tested["prompt"]).mean()
findings = {
    "r of the zero-shot expected mark, by question": r["zero-shot"],
    "gain in r from two examples": r["examples"] - r["zero-shot"],
    "gain in r from rewording the rubric, with examples": r["reworded"] - r["examples"],
    "zero-shot leniency, in points from 1 to 3": leniency["zero-shot"],
    "change in leniency from two examples": leniency["examples"] - leniency["zero-shot"],
    "mean absolute move of an expected mark when the examples swap": moves["swapped"],
    "mean absolute move of an expected mark when the rubric is reworded": moves["reworded"],
    "standard deviation of a question's expected marks, with examples": (
        by_question["examples"].std()
    ),
}
pd.DataFrame(findings).agg(["mean", "std"]).T.round(3)
