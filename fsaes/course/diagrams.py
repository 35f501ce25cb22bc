"""Pictures that explain an idea. Drawing them teaches nothing, so the lessons import them."""

from itertools import pairwise

from matplotlib import pyplot as plt
from matplotlib.axes import Axes

Point = tuple[float, float]
TIMES, PLUS = r"$\odot$", "$+$"


def lstm_step() -> Axes:
    """Draw one step of an LSTM: the cell state runs along the top, and the gates act on it."""
    _, ax = plt.subplots(figsize=(9, 3.6))

    def node(at: Point, label: str, colour: str = "white") -> None:
        shape = "circle" if label in [TIMES, PLUS] else "round"
        box = {"boxstyle": f"{shape},pad=0.4", "facecolor": colour, "edgecolor": "0.3"}
        ax.text(*at, label, ha="center", va="center", bbox=box, zorder=3)

    def arrow(start: Point, end: Point, width: float = 1, gap: float = 12) -> None:
        look = {"arrowstyle": "-|>", "color": "0.3", "lw": width, "shrinkA": 0, "shrinkB": gap}
        ax.annotate("", end, start, arrowprops=look, zorder=1)

    gates = {2.2: "forget gate\n$f$", 4: "input gate\n$i$", 5.6: "candidate\n$g$"}
    for x, label in (gates | {7.4: "output gate\n$o$"}).items():
        node((x, 1), label, "#f6dfb4" if "candidate" in label else "#c6e0f0")
        arrow((x, 0), (x, 1), gap=18)
    ax.plot([0.9, 7.4], [0, 0], color="0.3", linewidth=1)
    node((0.4, 0), "token $e_t$ and\nhidden state $h_{t-1}$")

    node((0.4, 3), "cell state $c_{t-1}$")
    node((10.4, 3), "cell state $c_t$")
    for start, end, gap in [(0.4, 2.2, 12), (2.2, 4.8, 12), (4.8, 10.4, 37)]:
        arrow((start, 3), (end, 3), width=2.5, gap=gap)
    for at, label in [((2.2, 3), TIMES), ((4.8, 2), TIMES), ((4.8, 3), PLUS), ((8.8, 1), TIMES)]:
        node(at, label)
    node((8.8, 2), "tanh")
    node((10.4, 1), "hidden\nstate $h_t$")
    for path in [
        [(2.2, 1), (2.2, 3)],
        [(4, 1), (4.8, 2), (4.8, 3)],
        [(5.6, 1), (4.8, 2)],
        [(8.8, 3), (8.8, 2), (8.8, 1)],
        [(7.4, 1), (8.8, 1)],
    ]:
        for tail, head in pairwise(path):
            arrow(tail, head)
    arrow((8.8, 1), (10.4, 1), gap=28)
    for x, verb in [(2.2, "keep"), (4.8, "write"), (8.8, "show")]:
        ax.text(x, 3.4, verb, ha="center", style="italic")
    ax.set(title="One step of an LSTM", xlim=(-0.6, 11.3), ylim=(-0.5, 3.8))
    ax.set_axis_off()
    return ax
