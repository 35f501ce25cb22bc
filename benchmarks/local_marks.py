"""Record the default judge's probability of each mark: python benchmarks/local_marks.py

The marks are model-labelled. Each answer has a request of its own. The classes are those of
data/large_model and sixteen more, all on held-out questions.
"""

import tomllib
from collections.abc import Iterator
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
from asap import held_out, load
from recording import ROOT, Row, command_line, run

from fsaes import Judge
from fsaes.data.large_model import as_recorded, large_model_marks
from fsaes.models.judge.replies import verdict_of

CLASS, MORE = 30, {"beetle": 10, "scientsbank": 4, "saf": 2}
LARGE_MODELS_PROMPTS = ROOT / "data" / "large_model" / "prompts.toml"


@cache
def every_class() -> pd.DataFrame:
    """No mark decides which questions or answers are taken."""
    shared = pd.concat(map(large_model_marks, ["answers", "essays"]), ignore_index=True)
    parts = [shared.assign(has_examples=True)]
    for corpus, n in MORE.items():
        unused = sorted(set(held_out(Path(), corpus, CLASS + 10)) - set(shared["prompt"]))
        for prompt in np.random.default_rng(0).choice(unused, n, replace=False):
            own = load(Path(), corpus, str(prompt)).drop_duplicates("text")
            own = own.sample(frac=1, random_state=0).head(CLASS)
            parts.append(own.assign(corpus=corpus, has_examples=False))
    table = pd.concat(parts, ignore_index=True)
    return table.assign(group=table.groupby("prompt").cumcount() // CLASS)


def class_of(prompt: str, group: int) -> pd.DataFrame:
    return every_class().query("prompt == @prompt and group == @group").reset_index(drop=True)


def judge_for(pupils: pd.DataFrame, condition: str) -> Judge:
    """Short answers have their model answer, and essays the large model's rubric."""
    first = pupils.iloc[0]
    everyone = load(Path(), first["corpus"], first["prompt"])
    scale, examples = np.unique(everyone["score"]), None
    if condition == "examples":
        shown = everyone[everyone["id"].isin(as_recorded("examples")["id"])]
        examples = list(zip(shown["text"], shown["score"], strict=True))
    if first["corpus"] == "ellipse":
        rubric = tomllib.loads(LARGE_MODELS_PROMPTS.read_text("utf-8"))["essays"]["guide"].strip()
        question = "Write about distance learning."
        return Judge(question, rubric=rubric, scale=scale, examples=examples)
    question, reference = first["question"].strip(), first["reference"].strip()
    return Judge(question, reference, scale=scale, examples=examples)


def measure(corpus: str, prompt: str, group: int, condition: str) -> Iterator[Row]:
    pupils = class_of(prompt, group)
    judge = judge_for(pupils, condition)
    judge.verdicts(pupils["text"])
    for id, text in zip(pupils["id"], pupils["text"], strict=True):
        reply = judge.replies.get(judge.name_of(judge.prompt_for(text)))
        if reply is not None and not np.isnan(verdict_of(reply, judge.labels).mark):
            for label, chance in reply.chances.items():
                yield {"id": id, "reply": label, "probability": chance}


def cells() -> list[Row]:
    classes = every_class().drop_duplicates(["prompt", "group"])
    classes = classes.sort_values("corpus", key=lambda corpus: corpus == "ellipse", kind="stable")
    plain = classes.assign(condition="rubric")
    with_examples = classes[classes["has_examples"]].assign(condition="examples")
    both = pd.concat([plain, with_examples])
    return both[["corpus", "prompt", "group", "condition"]].to_dict("records")


if __name__ == "__main__":
    run("local_marks", cells(), measure, command_line(__doc__, asap=False).parse_args())
