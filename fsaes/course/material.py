"""The writing that a lesson runs on: real where possible, and labelled either way."""

from html import escape

import pandas as pd
from IPython.display import display

from fsaes import data

MAX_ANSWERS = 300  # keeps a lesson on ASAP within its minutes

# For each corpus: the prompt that lessons use, and its credit.
PROMPTS = {
    "ellipse": ("Distance learning", "essays from ELLIPSE (Crossley et al. 2023, CC BY-NC-SA 4.0)"),
    "saf": ("1.2", "short answers from SAF (Filighera et al. 2022, MIT licence)"),
    "asap-aes": ("1", "essays from ASAP-AES (the Hewlett Foundation)"),
    "asap-sas": ("1", "short answers from ASAP-SAS (the Hewlett Foundation)"),
}
SHORT_ANSWERS = {"ellipse": "saf", "asap-aes": "asap-sas"}


def lesson_data(corpus: str = "ellipse", short_answers: bool = False) -> pd.DataFrame:
    """Return one prompt's essays, or the short answers that go with them, under a banner.

    The practice set stands in when the corpus is not at hand, and the banner says so.
    """
    if corpus not in (*SHORT_ANSWERS, "practice"):
        raise ValueError(f'CORPUS must be "ellipse", "asap-aes" or "practice", not {corpus!r}.')
    reason = ""
    if corpus != "practice":
        name = SHORT_ANSWERS[corpus] if short_answers else corpus
        prompt, credit = PROMPTS[name]
        try:
            table = data.load(name, prompt=prompt)
        except data.CorpusUnavailable as error:
            reason = f" {error}"
        else:
            if len(table) > MAX_ANSWERS:
                table = table.sample(MAX_ANSWERS, random_state=0, ignore_index=True)
            banner(f"Real student writing: {len(table)} {credit}, prompt '{prompt}'.", "#0173b2")
            return table

    table = data.load("practice", prompt="cold-glass" if short_answers else "phones")
    banner(
        f"Practice set: these {len(table)} answers are model-written and model-labelled, so the "
        f"results below say nothing about real pupils.{reason}",
        "#de8f05",
    )
    return table


def banner(text: str, colour: str) -> None:
    style = f"border-left: 5px solid {colour}; background: {colour}1a; padding: 0.6em 1em"
    html = f'<div style="{style}">{escape(text)}</div>'
    display({"text/html": html, "text/plain": text}, metadata={"banner": True}, raw=True)
