"""For every exercise: the solution passes, the blank fails, and a typical slip gets its hint."""

import re
import warnings
from contextlib import redirect_stdout
from functools import cache
from io import StringIO
from pathlib import Path

import pytest
from mutation import mutants

from fsaes.course.solutions import exercises
from fsaes.teaching.build import solved_notebook, student_notebook
from fsaes.teaching.catalogue import find_lessons

SOURCES = find_lessons(Path(__file__).parents[2] / "notebooks" / "source", ".py")
LESSONS = {source.stem: solved_notebook(source) for source in SOURCES}
TRAINING = [notebook for name, notebook in LESSONS.items() if "02" < name < "08" or name > "10"]
EXERCISES = {
    cell.id: notebook
    for notebook in LESSONS.values()
    for cell in notebook.cells
    if cell.metadata.get("nbgrader", {}).get("solution") and cell.cell_type == "code"
}

# The exercise, a part of its solution, what a student writes instead, and words of the hint.
SLIPS = [
    ("keep_marks", "np.full(len(truth), np.nan)", "np.zeros(len(truth))", "Zero is a mark"),
    ("keep_marks", "np.full(len(truth), np.nan)",
     "truth.copy(); marks[[n not in picked for n in range(len(truth))]] = np.nan", "integers"),
    ("keep_marks", "np.full(len(truth), np.nan)",
     "truth; marks[[n not in picked for n in range(len(truth))]] = np.nan", "Work on a copy"),
    ("keep_marks", "np.nan)", "None)", "None is not a number"),
    ("to_scale", "estimates.mean()", "scale.mean()", "not of the scale"),
    ("to_scale", "scale[np.abs(stretched[:, None] - scale).argmin(axis=1)]",
     "np.clip(np.round(stretched * 2) / 2, scale.min(), scale.max())", "need not be halves"),
    ("balanced_accuracy", "in np.unique(human)", "in range(len(set(human)))", "not over a range"),
    ("first_k", "in np.unique(classes)", "in range(len(set(classes)))", "not over a range"),
    ("first_k", "in np.unique(classes)", "in range(int(max(classes)) + 1)", "not over a range"),
    ("hand_over", "machine.copy()", "machine", "Work on a copy"),
    ("kernel_regression",
     "np.linalg.solve(among_marked + noise * np.eye(len(marks)), marks - average)",
     "(marks - average) / (1 + noise)", "all of K"),
    ("class_loss", ".mean()", ".mean().item()", "no gradient"),
    ("class_loss", "0.1 * entropy", "0.1 * entropy.detach()", "part of its gradient"),
    ("contrastive_loss", "embeddings[j])", "embeddings[j]).detach()", "no gradient"),
    ("contrastive_loss", "(margin - d).relu()", "max(0, margin - d.item())", "part of its"),
    ("contrastive_loss", "torch.dist(embeddings[i], embeddings[j])",
     "(embeddings[:, None] - embeddings).square().sum(dim=2).sqrt()[i, j]", "root of 0"),
    ("triplet_loss", "sum(each)", "torch.tensor([x.item() for x in each]).sum()", "no gradient"),
    ("read_marks", "np.nan", "None", "None is not a number"),
    ("attention", " / size**0.5", "", "root of d"),
    ("attention", "size**0.5", "queries.shape[1] ** 0.5", "that block's width"),
    ("attention", "softmax(dim=1)", "softmax(dim=0)", "add up to 1"),
    ("attention", "-torch.inf", "0", "-inf"),
    ("mean_pool", "(states * real).sum(dim=1) / real.sum(dim=1)", "states.mean(dim=1)", "padding"),
    ("windows", "max(len(ids), 1)", "len(ids)", "no token"),
    ("windows", "max(len(ids), 1)", "len(ids) + 1", "exactly"),
    ("train_classifier", "optimizer.zero_grad()", "", "pile up"),
    ("train_classifier", "optimizer.step()", "", "never move"),
    ("freeze", "encoder.requires_grad_", "encoder.transformer.requires_grad_", "embeddings too"),
    ("freeze", "encoder.eval()", "", "both off"),
    ("SiameseNetwork", "nn.ModuleList(deepcopy(layers))", "deepcopy(layers)", "nn.ModuleList"),
    ("SiameseNetwork", "deepcopy(layers)", "layers", "deepcopy"),
    ("SiameseNetwork", "states[0, 0]", "states[0, -1]", "not the last's"),
    ("SiameseNetwork", "torch.stack(rows)", "torch.stack(rows).detach()", "reach the layers"),
    ("pair_step", "optimizer.zero_grad()", "", "pile up"),
    ("fit_network", "held_out < lowest", "len(history) < 2 or held_out < history[-2][1]", "best"),
    ("pair_step", "network.train()\n    embeddings, logits = network(essays)",
     "embeddings, logits = network(essays)\n    network.train()", "dropout on"),
    ("all_pairs", "[(i, j) for i in range(n) for j in range(i + 1, n)]",
     "((i, j) for i in range(n) for j in range(i + 1, n))", "a list"),
    ("pair_step", "network.train()", "", "dropout on"),
    ("pair_step", "pair_loss(embeddings,", "pair_loss(embeddings.detach(),", "Both losses"),
    ("fit_network", "deepcopy(network.state_dict())", "network.state_dict()", "deepcopy"),
    ("fit_network", "schedule.step()", "", "never falls"),
    ("fit_network", "network.eval()", "", "dropout off"),
    ("fit_network", "= validation", "= train", "validate on validation"),
    ("swap_words", "reverse=True", "", "from the end"),
    ("swap_words", r"\b(", "(", "whole word"),
    ("run_lstm", "i, f, g, o =", "f, i, g, o =", "order i, f, g, o"),
    ("run_lstm", "c.tanh()", "c", "tanh(c)"),
    ("BiLSTMHead", "self.lstm(packed)", "self.lstm(padded)", "depend on its batch"),
    ("average_precision", "-cosines", "cosines", "highest cosine"),
    ("score_class", "factor * (", "(", "Stretch the estimates"),
    ("score_class", ", 2.5)", ", 99)", "at most 2.5"),
    ("keep_marks", "marks[picked] = truth[picked]",
     "marks = np.where(np.isin(truth, truth[picked]), truth, np.nan)", "share a mark"),
    ("attention", "mask == 0,", "(mask == 0) | (mask[:, None] == 0),", "must be finite"),
    ("class_loss", "log_softmax(dim=1)", "softmax(dim=1).log()", "stay finite"),
    ("repeated_share", "tuple(", "''.join(", "word for word"),
    ("transformer_block", "mixed + fed", "fed", "residual connections"),
    ("transformer_block", "mixed + fed", "states + fed", "not the block's input"),
    ("transformer_block", "gelu(", "(", "its own place"),
    ("semi_hard_triplets", "min(", "max(", "take the nearest"),
    ("spoil_words", "list(words)", "words", "Work on a copy"),
    ("spoil_words", "at not in drops", "word not in [copy[i] for i in drops]", "come twice"),
    ("along_direction", "originals - copies", "copies - originals", "Better is higher"),
    ("estimate", "average + ", "", "Start from the average"),
    ("estimate", "similarity @ alpha", "alpha @ similarity", "down the columns"),
    ("estimate", "@ alpha", "@ alpha / len(alpha)", "don't average"),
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
    ("hardest_triplets", "argmax", "argmin", "is the farthest"),
    ("hardest_triplets", " and p != a", "", "no anchor"),
    ("token_saliency", ".norm(", ".sum(", "signs cancel"),
    ("token_saliency", "dim=1", "dim=0", "for each token"),
    ("token_saliency", ".max()", "[0]", "not the first"),
    ("merge_pieces", "np.sqrt(", "(", "square root"),
    ("draw_words", "weights[drawn[-1]] = 0", "", "drawn twice"),
    ("draw_words", " / weights.sum()", "", "Scale the ruler"),
    ("final_states", "lengths - 1", "-1", "is padding"),
    ("final_states", "back[:, 0]", "back[range(len(lengths)), lengths - 1]", "at position 0"),
    ("masked_bilstm", "lstm(packed)", "lstm(states)", "read the padding"),
    ("masked_bilstm", "final[0], final[1]", "final[1], final[0]", "forward state first"),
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
    ("hand_over", "-uncertainty", "uncertainty", "least uncertain"),
    ("read_marks", "np.nan)", "0)", "Zero is a mark"),
    ("read_marks", '.replace(",", ".")', "", "decimal comma"),
    ("stopping_point", "else 0", "else run", "starts the count again"),
    ("stopping_point", ">=", ">", "exactly on the bar"),
    ("difference_loss", ".fill_diagonal_(False)", "", "no pair"),
    ("difference_loss", "miss[is_pair]", "miss[~torch.eye(len(miss), dtype=bool)]", "one prompt"),
    ("difference_loss", ".mean()", ".sum()", "not the sum"),
    ("train_to_compare", "optimizer.zero_grad()", "", "Clear the gradients"),
    ("train_to_compare", "weight_decay=decay", "weight_decay=0", "weight decay"),
    ("train_to_compare", "network.eval()", "", "leave it off"),
    ("train_to_compare", "loss.item()", "loss.detach()", "plain number"),
    ("by_comparison", "stretch * ", "", "Stretch the lead"),
    ("by_comparison", "marks + ", "marks - ", "A better essay gets more"),
    ("token_recall", "max(axis=1)", "max(axis=0)", "the axis"),
    ("token_recall", ", weights=weights", "", "Weigh each token"),
    ("chance_of_yes", " - logits.max()", "", "overflow"),
    ("chance_of_yes", "np.nan", "0", "no opinion"),
    ("chance_of_yes", "chances / chances.sum()", "chances", "no opinion"),
    ("rubric_prompt", "sorted(rubric)", "rubric", "rising order"),
    ("rubric_prompt", " if text != answer", "", "the answer itself"),
    ("expected_mark", "np.average(marks, weights=chances)", "chances @ marks", "own share"),
    ("expected_mark", "np.nan", "0", "no opinion"),
    ("calibrated", "opinions - errors.mean()", "opinions + errors.mean()", "go down"),
    ("LoRA", "torch.zeros", "torch.randn", "starts at zero"),
    ("LoRA", "alpha / rank", "alpha", "alpha / rank"),
    ("add_adapters", "return network", "return network.requires_grad_(False)", "Freeze first"),
    ("add_adapters", "list(network.modules())", "[network]", "deep"),
    ("distil_epoch", "optimizer.zero_grad()", "", "a gradient of its own"),
    ("merged", "len(a)", "len(b)", "rows of a"),
    ("bradley_terry", " - 0.1 * quality", "", "a penalty"),
    ("bradley_terry", "won - lost", "lost - won", "winner goes up"),
    ("fit_facets", "return quality - severity.mean()", "return quality", "qualities too"),
    ("conformal_radius", "errors[k - 1] if k <= len(errors) else np.inf",
     "np.quantile(errors, coverage)", "between two"),
    ("falsely_accused", "honest / (honest + base_rate * sensitivity)", "honest", "flagged essays"),
    ("best_cut", "~np.isnan(opinions)", "opinions != np.nan", "NaN"),
    ("best_cut", "argmax", "argmin", "most marks right"),
    ("best_cut", "opinions[given], marks[given]", "np.nan_to_num(opinions), marks", "Skip"),
    ("simulate_rater", "levels[np.abs(seen[:, None] - levels).argmin(axis=1)]", "seen.round()",
     "no 6"),
    ("simulate_rater", "true.std()", "true.std(ddof=1) * 0.75", "error's size"),
    ("prmse", "ddof=1", "", "ddof=1"),
    ("prmse", "/ 4", "/ 2", "half as much"),
    ("prmse", "** 2) - noise", "** 2)", "scorer's error too"),
    ("trait_leads", "others / (table.shape[1] - 1)", "table.mean(1)[:, None]", "itself out"),
    ("effect_of", "after - before", "before - after", "A fall is below 0"),
    ("effect_of", "before.std()", "after.std()", "original scores"),
    ("fill_blanks", ":g", "", "not 2.0"),
    ("fill_blanks", 'cell.replace("--", f"{score:g}")', 'f"{score:g}"', "Keep the total"),
]  # fmt: skip


def source(notebook, cell_id):
    return next(cell.source for cell in notebook.cells if cell.id == cell_id)


@cache
def imported(name):
    namespace = {}
    exec(next(c.source for c in EXERCISES[name].cells if "use_style()" in c.source), namespace)
    return namespace


def grade(name, answer):
    """Run an answer and its test after nothing but the lesson's imports.

    Return what the check said, and whether the hidden tests passed.
    """
    visible, hidden = source(EXERCISES[name], f"{name}_test").split("### BEGIN HIDDEN TESTS")
    namespace = dict(imported(name))
    with redirect_stdout(StringIO()) as said, warnings.catch_warnings(action="ignore"):
        exec(answer, namespace)
        exec(visible, namespace)
        try:
            exec(hidden, namespace)
        except Exception:
            return said.getvalue(), False
    return said.getvalue(), True


@pytest.mark.parametrize("name", EXERCISES)
def test_the_solution_passes_with_one_tick(name):
    said, passed = grade(name, source(EXERCISES[name], name))
    assert passed and re.fullmatch("✓.*further cases too.\n", said)


@pytest.mark.parametrize("name", EXERCISES)
def test_the_blank_fails(name):
    said, passed = grade(name, source(student_notebook(EXERCISES[name]), name))
    assert said.startswith("○ Not tried yet") and not passed


@pytest.mark.parametrize(("name", "right", "wrong", "hint"), SLIPS)
def test_a_slip_gets_no_tick_and_its_hint(name, right, wrong, hint):
    said, _ = grade(name, source(EXERCISES[name], name).replace(right, wrong))
    assert said.startswith("✗") and "✓" not in said and hint in said


@pytest.mark.parametrize("name", EXERCISES)
def test_returning_the_first_examples_value_fails(name):
    copies_its_first_result = f"""
first, right = [], {name}
def {name}(*arguments):
    first.append(first[0] if first else right(*arguments))
    return first[0]
"""
    said, passed = grade(name, source(EXERCISES[name], name) + copies_its_first_result)
    assert "✗" in said and not passed


@pytest.mark.parametrize("name", EXERCISES)
def test_no_small_change_gets_a_tick_and_then_fails_the_hidden_tests(name):
    verdicts = {code: grade(name, code) for code in mutants(source(EXERCISES[name], name))}
    ticked = {code: passed for code, (said, passed) in verdicts.items() if "✓" in said}
    assert [code for code, passed in ticked.items() if not passed] == []
    assert len(ticked) < len(verdicts) / 2  # those few changed nothing, such as > to >= with no tie


def test_a_network_that_would_break_on_the_real_layers_is_told_why():
    answer = source(EXERCISES["SiameseNetwork"], "SiameseNetwork")
    said, _ = grade("SiameseNetwork", answer.replace("[None]", "").replace("[0, 0]", "[0]"))
    assert said.startswith("✗") and "takes a batch" in said


def test_a_rule_is_not_blamed_where_several_cases_fail_for_one_cause():
    answer = source(EXERCISES["kernel_regression"], "kernel_regression")
    said, _ = grade("kernel_regression", answer.replace("len(marks)", "2"))
    assert "Hint" not in said and "a cause that they share" in said and "That was for" in said
    answer = source(EXERCISES["pair_step"], "pair_step")
    said, _ = grade("pair_step", answer.replace("optimizer.step()", ""))
    assert "Hint" not in said and re.search("it gives .* but it should give", said)


def test_every_exercise_has_a_slip():
    in_lessons = {name for name, file in exercises().items() if file in SOURCES}
    assert {name for name, *_ in SLIPS} == set(EXERCISES) == in_lessons


def test_twelve_exercises_are_real_pieces_of_work_with_hints_in_steps():
    long = []
    for name, notebook in EXERCISES.items():
        parts = re.findall("BEGIN SOLUTION\n(.*?)\n *### END", source(notebook, name), re.DOTALL)
        if 8 <= len("\n".join(parts).splitlines()) <= 25:
            task = notebook.cells[[cell.id for cell in notebook.cells].index(name) - 1].source
            long += [name] if "Hint 1: the idea" in task and "Hint 2: some code" in task else []
    assert len(long) >= 12


@pytest.mark.parametrize("name", [n for n, book in EXERCISES.items() if book in TRAINING])
def test_the_lesson_goes_on_with_the_students_code(name):
    assert any(f"yours({name})" in cell.source for cell in EXERCISES[name].cells)
