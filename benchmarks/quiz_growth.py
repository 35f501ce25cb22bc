"""How a whole quiz's cost grows with its answers (Linux): python benchmarks/quiz_growth.py ASAP

Each question has its own ASAP-SAS answers and 10 marks. The run writes all that `fsaes score` can.
"""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

import pandas as pd
from asap import SAS_PROMPTS, load
from growth import cost_of
from recording import Row, command_line, run

MARKS = 10


def measure(folder: Path, questions: int, pupils: int) -> Iterator[Row]:
    columns = {"Name": [f"Pupil {n}" for n in range(pupils)]}
    for number in range(questions):
        answers = load(folder, "asap-sas", SAS_PROMPTS[number % len(SAS_PROMPTS)])
        own = answers.sample(pupils, random_state=number, ignore_index=True)
        columns[f"Q{number}"] = own["text"] + f" ({number})"  # so that none is read only once
        columns[f"Q{number} mark"] = own["score"].where(own.index < MARKS)
    yield cost_of(pd.DataFrame(columns), "--feedback=pages", "--scale=0:3")


if __name__ == "__main__":
    options = command_line(__doc__).parse_args()
    cells = [{"questions": q, "pupils": p} for q, p in [(5, 30), (10, 150), (50, 300)]]
    run("quiz_growth", cells, partial(measure, options.folder), options)
