"""Record the default judge's probability of each mark: python benchmarks/local_marks.py

The marks are model-labelled. Each answer has a request of its own. The classes are those of
data/large_model and sixteen more, all on held-out questions.
"""

from collections.abc import Iterator

import pandas as pd
from local_classes import class_of, every_class, judge_for
from recording import Row, command_line, run


def measure(corpus: str, prompt: str, group: int, condition: str) -> Iterator[Row]:
    pupils = class_of(prompt, group)
    judge = judge_for(pupils, condition)
    judge.verdicts(pupils["text"])
    for id, text in zip(pupils["id"], pupils["text"], strict=True):
        reply = judge.replies.get(judge.name_of(judge.prompt_for(text)))
        if reply is not None:  # a judge keeps only the replies that give a mark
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
