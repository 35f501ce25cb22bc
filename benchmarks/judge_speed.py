"""Time a local judge on a class, beside one prompt at a time: python benchmarks/judge_speed.py"""

from collections.abc import Iterator
from time import perf_counter

from recording import Row, record_timing

from fsaes import Judge
from fsaes.data.large_model import large_model_marks
from fsaes.models.hub import FLAN
from fsaes.models.judge import local_model

MODELS = [FLAN, "HuggingFaceTB/SmolLM2-135M-Instruct"]


def measure() -> Iterator[Row]:
    answers = large_model_marks("answers")
    pupils = answers[answers["prompt"] == answers["prompt"][0]]
    for name in MODELS:
        judge = Judge(pupils["question"][0], pupils["reference"][0], name, device="cpu")
        (model := local_model(name, "cpu")).logits("The first run is slower.")
        start = perf_counter()
        for text in pupils["text"]:
            model.logits(judge.prompt_for(text))
        middle = perf_counter()
        judge(pupils["text"])
        yield {"model": name, "one_by_one": middle - start, "judge": perf_counter() - middle}


if __name__ == "__main__":
    record_timing("judge_speed", lambda: list(measure()))
