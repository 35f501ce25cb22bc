"""Widgets that also work under papermill, where `interact` can stall and hides errors."""

from base64 import b64encode
from collections.abc import Callable
from html import escape
from io import BytesIO

import ipywidgets
from IPython.display import display
from matplotlib import pyplot as plt
from matplotlib.figure import Figure

RERUN = 'If you see "model not found" below, the lesson was reopened: run it again down to here.'


def live(draw: Callable[..., str | Figure], **controls: ipywidgets.ValueWidget) -> ipywidgets.VBox:
    """Show controls above what `draw` returns for their values: HTML or a figure."""
    view = ipywidgets.HTML()

    def refresh() -> None:
        shown = draw(**{name: control.value for name, control in controls.items()})
        view.value = figure_html(shown) if isinstance(shown, Figure) else shown

    def on_change(_: object) -> None:
        try:
            refresh()
        except Exception as error:  # Jupyter would send it to a log that nobody has open
            view.value = f"<b>{type(error).__name__}:</b> {escape(str(error))}"

    for name, control in controls.items():
        control.description = control.description or name.replace("_", " ")
        control.style.description_width = "initial"
        if control.has_trait("continuous_update"):
            control.continuous_update = False
        if control.has_trait("readout") and not control.layout.width:
            control.layout.width = f"{20 + 0.6 * len(control.description):.0f}em"  # label and track
        control.observe(on_change, names="value")
    refresh()  # called directly, so that an error stops the cell
    note = f'<small style="opacity: 0.7">{escape(RERUN)}</small>'
    display({"text/html": note, "text/plain": RERUN}, raw=True)
    row = ipywidgets.HBox(list(controls.values()), layout={"flex_flow": "row wrap"})
    return ipywidgets.VBox([row, view])


def figure_html(figure: Figure) -> str:
    png = BytesIO()
    figure.savefig(png, format="png")
    plt.close(figure)
    titles = [figure.get_suptitle(), *(ax.get_title() for ax in figure.axes)]
    return image_html(b64encode(png.getvalue()).decode(), "; ".join(filter(None, titles)))


def image_html(png: str, alt: str) -> str:
    return f'<img style="max-width: 100%" alt="{escape(alt)}" src="data:image/png;base64,{png}">'


def answer_card(heading: str, text: str) -> str:
    """Return an answer as a scrolling box of HTML, in which its text stays text."""
    box = "border: 1px solid #8886; border-radius: 4px; padding: 0.5em 1em; margin: 0.3em 0"
    body = "white-space: pre-wrap; line-height: 1.4; max-height: 14em; overflow-y: auto"
    return (
        f'<div style="{box}"><b>{escape(heading)}</b>'
        f'<div style="{body}">{escape(text.strip())}</div></div>'
    )
