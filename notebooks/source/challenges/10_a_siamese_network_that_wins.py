# %% [markdown]
# ## A worked answer to the challenge
#
# The votes average to a straight line through the marked essays' mean quality and mean mark. So
# the least-squares stretch is the slope of their marks on their qualities. `compare` multiplies it
# by `POINTS`, so we divide by that. Both stretches get the same draws, for each number of marks.


# %%
def fitted_stretch(marked):
    return np.polyfit(quality[marked], truth[marked], 1)[0] / POINTS


def tested(quality, n_marks, stretch_of=lambda marked: 1.3):
    rows = []
    for draw in range(DRAWS):
        marked, rest = split(draw, n_marks)
        stretch = stretch_of(marked)
        scores = compare(quality, marked, rest, stretch)
        kappa, error = metrics.qwk(truth[rest], scores), np.mean((truth[rest] - scores) ** 2)
        rows.append({"draw": draw, "stretch": stretch, "qwk": kappa, "squared error": error})
    return pd.DataFrame(rows)


MOST = len(essays) // 2
mark_counts = sorted({3, 6, 10, 20, MOST})
fixed = {n: tested(quality, n) for n in mark_counts}
fitted = {n: tested(quality, n, fitted_stretch) for n in mark_counts}

by_marks = pd.DataFrame({n: gain_interval(fitted[n], fixed[n], "qwk") for n in mark_counts}).T
by_marks["mean stretch"] = [fitted[n]["stretch"].mean() for n in mark_counts]
by_marks["lowest stretch"] = [fitted[n]["stretch"].min() for n in mark_counts]
by_marks.rename_axis("marks").round(3)

# %% [markdown]
# Fitting helps where `low` is above 0. Two things work against it. A slope from a few marks is
# noisy, and a negative one turns the class upside down. And least squares aims at the squared
# error, so it shrinks scores toward the mean, while QWK rewards a spread as wide as the marks'.
#
# Now the inputs. They are four layers of 768 numbers, and then the counts, each repeated twenty
# times. For each part we train a new network on the source, with the lesson's settings.


# %%
def learn_from(columns):
    torch.manual_seed(0)
    seen = source_inputs[:, columns]
    linear = tiny.zeroed(nn.Linear(seen.shape[1], 1, bias=False))
    network = nn.Sequential(nn.Dropout(0.5), linear, nn.Flatten(0))
    my_training(network, lambda own: my_loss(own(seen), source_marks, prompts), 200, 3e-4, 100)
    return network(inputs[:, columns]).detach().numpy()


qualities = {
    "all inputs": quality,
    "the last layer only": learn_from(slice(3 * 768, 4 * 768)),
    "the counts only": learn_from(slice(4 * 768, None)),
}
by_inputs = {name: tested(own, 6)["qwk"] for name, own in qualities.items()}

# %% [markdown]
# The weight decay and the stretch were chosen for all the inputs. So QWK can fall because the order
# is worse, or because the qualities spread less. The correlation shows the order alone.

# %%
pd.DataFrame(
    {
        name: {"QWK": by_inputs[name].mean(), "r": metrics.correlation(truth, own), "sd": own.std()}
        for name, own in qualities.items()
    }
).T.round(2)

# %%
change = {n: fitted[n] - fixed[n] for n in mark_counts}
findings = {
    "QWK with all inputs and a stretch of 1.3, from 6 marks": fixed[6]["qwk"],
    **{
        f"gain in QWK of the fitted stretch over 1.3, from {n} marks": change[n]["qwk"]
        for n in [6, 20, MOST]
    },
    f"fall in mean squared error from fitting it, from {MOST} marks": (
        -change[MOST]["squared error"]
    ),
    f"stretch fitted to {MOST} marks": fitted[MOST]["stretch"],
    **{
        f"gain in QWK of {name} over all inputs, from 6 marks": by_inputs[name] - fixed[6]["qwk"]
        for name in ["the last layer only", "the counts only"]
    },
}
pd.DataFrame(findings).agg(["mean", "std"]).T.round(3)
