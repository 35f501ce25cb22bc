"""For every exercise: the solution passes, the blank fails, and a typical slip gets its hint."""

from pathlib import Path

import pytest

from fsaes.teaching.build import solved_notebook, student_notebook
from fsaes.teaching.catalogue import find_lessons

SOURCES = find_lessons(Path(__file__).parents[2] / "notebooks" / "source", ".py")
EXERCISES = {
    cell.id: notebook
    for notebook in map(solved_notebook, SOURCES)
    for cell in notebook.cells
    if cell.metadata.get("nbgrader", {}).get("solution")
}

# The exercise, a part of its solution, what a student writes instead, and words of the hint.
SLIPS = [
    ("keep_marks", "np.full(len(truth), np.nan)", "np.zeros(len(truth))", "Zero is a mark"),
    ("estimate", "average + ", "", "Start from the average"),
    ("estimate", "similarity @ pull", "pull @ similarity", "down the columns"),
    ("estimate", "@ pull", "@ pull / len(pull)", "don't average"),
    ("to_scale", "estimates.mean() + factor * (estimates - estimates.mean())",
     "factor * estimates", "not about zero"),
    ("to_scale", "factor * (", "(", "Stretch before you snap"),
    ("to_scale", "scale[np.abs(stretched[:, None] - scale).argmin(axis=1)]",
     "np.round(stretched * 2) / 2", "leave the scale"),
    ("to_classes", ">=", ">", "equal to a cut"),
    ("balanced_accuracy", "machine[human == c]", "human[machine == c]", "precision"),
    ("first_k", "np.sort(", "(", "sort the positions"),
    ("closest_overlap", ".lower()", "", "Lower the case"),
    ("closest_overlap", "len(a | b)", "len(a)", "union"),
    ("confusion_matrix", "return counts", "return counts.T", "transposed"),
    ("confusion_matrix", "+= 1", "= 1", "occur twice"),
    ("macro_f1", "counts.sum(axis=0)", "counts.sum(axis=1)", "mean recall"),
    ("qwk", "cost = ", "scale = np.arange(len(scale)); cost = ", "between positions"),
    ("qwk", " / counts.sum()", "", "Divide it by n"),
    ("qwk", " / counts.sum()", " / 4", "not always 4"),
    ("qwk", "(scale[:, None] - scale) ** 2", "abs(scale[:, None] - scale)", "linear kappa"),
    ("paired_gain", "ddof=1", "", "ddof=1"),
    ("paired_gain", "gains.std(ddof=1)", "np.hypot(ours.std(ddof=1), baseline.std(ddof=1))",
     "unrelated"),
    ("class_loss", "- 0.1", "+ 0.1", "subtract the entropy"),
    ("class_loss", ".mean()", ".sum()", "not the sum"),
    ("all_pairs", "i + 1", "i", "with itself"),
    ("contrastive_loss", ".relu()", "", "beyond the margin"),
    ("contrastive_loss", "==", "!=", "swapped"),
    ("all_triplets", "a != p", "a < p", "turn as the anchor"),
    ("all_triplets", "a != p and ", "", "its own positive"),
    ("triplet_loss", " ** 2", "", "Square the distances"),
    ("triplet_loss", ".relu()", "", "already right"),
    ("token_saliency", ".norm(", ".sum(", "signs cancel"),
    ("token_saliency", "dim=1", "dim=0", "for each token"),
    ("token_saliency", ".max()", "[0]", "not the first"),
    ("merge_pieces", "np.sqrt(", "(", "square root"),
    ("draw_words", "weights[drawn[-1]] = 0", "", "drawn twice"),
    ("draw_words", " / weights.sum()", "", "Scale the ruler"),
    ("final_states", "lengths - 1", "-1", "is padding"),
    ("final_states", "back[:, 0]", "back[range(len(lengths)), lengths - 1]", "at position 0"),
    ("masked_bilstm", "lstm(packed)", "lstm(states)", "read the padding"),
    ("masked_bilstm", "final[0], final[1]", "final[1], final[0]", "onward state first"),
    ("transplant", "{number}.", "{number}", "Layer 10"),
    ("labelled_pairs", " if i != j", "", "with itself"),
    ("labelled_pairs", "i != j", "i < j", "both orders"),
    ("labelled_pairs", "==", "!=", "same mark"),
    ("cosine_loss", "normalize(embeddings, dim=1)", "embeddings", "length 1"),
    ("cosine_loss", ".mean()", ".sum()", "not the sum"),
    ("cosine_loss", "** 2", ".abs()", "Square"),
    ("nearest_score", "scores[similarity.argmax(axis=1)]", "similarity.argmax(axis=1)",
     "positions"),
    ("nearest_score", "argmax", "argmin", "highest"),
    ("average_score", ".mean(", ".sum(", "most references"),
    ("average_score", ".mean(", ".max(", "That is MAX"),
    ("average_score", "levels[np.argmax(means, axis=0)]", "np.argmax(means, axis=0)", "positions"),
    ("kernel_regression", "marks - average", "marks", "from the average"),
    ("kernel_regression", "noise * np.eye(len(marks))", "noise", "only on the diagonal"),
    ("kernel_regression", " + noise * np.eye(len(marks))", "", "Add the noise"),
    ("after_marking", " + noise", "", "noisy"),
    ("after_marking", "np.outer(learnt, learnt)", "learnt * learnt", "outer product"),
    ("herd", " / (len(taken) + 1)", "", "Divide"),
    ("herd", "gain[taken] = -np.inf", "", "picked twice"),
    ("herd", "typical - ", "typical + ", "Subtract"),
    ("deviations_away", "ddof=1", "", "ddof=1"),
    ("deviations_away", "ddof=1)", "ddof=1) * len(draws) ** 0.5", "standard errors"),
    ("repeated_share", " - n + 1", " - n", "last run"),
    ("repeated_share", "/ len(words)", "/ len(runs)", "not of runs"),
    ("group_difference", "(z_machine - z_human)", "(machine - human)", "Standardise both"),
    ("group_difference", "[in_group]", "", "the group alone"),
    ("hand_over", "-doubt", "doubt", "least doubtful"),
    ("read_marks", "np.nan)", "0)", "Zero is a mark"),
    ("read_marks", '.replace(",", ".")', "", "decimal comma"),
    ("stopping_point", "else 0", "else run", "starts the count again"),
    ("stopping_point", ">=", ">", "exactly on the bar"),
    ("fill_blanks", ":g", "", "not 2.0"),
    ("fill_blanks", 'cell.replace("--", f"{score:g}")', 'f"{score:g}"', "Keep the total"),
]  # fmt: skip


def source(notebook, cell_id):
    return next(cell.source for cell in notebook.cells if cell.id == cell_id)


def grade(name, answer):
    """Run an answer and its visible and hidden tests after nothing but the lesson's imports."""
    notebook, namespace = EXERCISES[name], {}
    imports = next(cell.source for cell in notebook.cells if "use_style()" in cell.source)
    for code in [imports, answer, source(notebook, f"{name}_test")]:
        exec(code, namespace)


@pytest.mark.parametrize("name", EXERCISES)
def test_the_solution_passes(name, capsys):
    grade(name, source(EXERCISES[name], name))
    assert {line[0] for line in capsys.readouterr().out.splitlines()} == {"✓"}


@pytest.mark.parametrize("name", EXERCISES)
def test_the_blank_fails(name, capsys):
    with pytest.raises(NotImplementedError):
        grade(name, source(student_notebook(EXERCISES[name]), name))
    assert "Not tried yet" in capsys.readouterr().out


@pytest.mark.parametrize(("name", "right", "wrong", "hint"), SLIPS)
def test_a_slip_fails_with_its_hint(name, right, wrong, hint, capsys):
    with pytest.raises((AssertionError, ValueError, KeyError)):
        grade(name, source(EXERCISES[name], name).replace(right, wrong))
    assert hint in capsys.readouterr().out


@pytest.mark.parametrize("name", EXERCISES)
def test_returning_the_visible_checks_value_fails(name, capsys):
    copies_its_first_result = f"""
first, solution = [], {name}
def {name}(*arguments):
    first.append(first[0] if first else solution(*arguments))
    return first[0]
"""
    with pytest.raises((AssertionError, ValueError, IndexError, KeyError)):
        grade(name, source(EXERCISES[name], name) + copies_its_first_result)
    assert capsys.readouterr().out.startswith("✓")


def test_every_exercise_has_a_slip():
    assert {name for name, *_ in SLIPS} == set(EXERCISES) and len(EXERCISES) >= 30
