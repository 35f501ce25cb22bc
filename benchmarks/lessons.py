"""Each lesson's time and peak memory on real data (Linux): python benchmarks/lessons.py"""

from pathlib import Path
from time import perf_counter

import nbformat
import pandas as pd
from recording import write

from fsaes import data
from fsaes.course.catalogue import find_lessons
from fsaes.course.execute import execute

PEAK_KILOBYTES = "import resource; print(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss)"


def main() -> None:
    data.load("ellipse")  # stop here, rather than time the practice set
    rows = []
    for lesson in find_lessons(Path(__file__).parents[1] / "notebooks", ".ipynb"):
        notebook = nbformat.read(lesson, as_version=4)
        notebook.cells.append(nbformat.v4.new_code_cell(PEAK_KILOBYTES))
        start = perf_counter()
        peak = int(execute(notebook).cells[-1].outputs[0].text) * 1024 / 1e9
        rows.append({"lesson": lesson.stem, "seconds": perf_counter() - start, "peak_gb": peak})
        print(rows[-1], flush=True)
    write("lessons", pd.DataFrame(rows))


if __name__ == "__main__":
    main()
