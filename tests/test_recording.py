"""The benchmarks' runner."""

import os

import pytest
import recording


@pytest.fixture(autouse=True)
def results(tmp_path, monkeypatch):
    monkeypatch.setattr(recording, "RESULTS", tmp_path)


def run(measure, *arguments, epochs=3):
    cells = [
        {"prompt": p, "epochs": epochs, "draw": draw} for p in ["1", "1.10"] for draw in [0, 1]
    ]
    options = recording.command_line("", asap=False).parse_args(arguments)
    recording.run("trial", cells, measure, options)
    return recording.read("trial")


def test_a_stopped_run_loses_nothing_and_repeats_nothing():
    measured = []

    def measure(prompt, epochs, draw):
        measured.append((prompt, draw))
        if len(measured) == 3:
            raise KeyboardInterrupt
        yield from [{"part": "a"}, {"part": "b"}]

    with pytest.raises(KeyboardInterrupt):
        run(measure)
    assert len(recording.read("trial")) == 4
    assert len(run(measure)) == 8 and measured[2:] == [("1.10", 0), ("1.10", 0), ("1.10", 1)]
    assert len(run(measure)) == 8 and len(measured) == 5
    assert len(run(measure, epochs=4)) == 16


def test_only_chooses_cells():
    table = run(lambda **_: [{}], "--only", "prompt=1.10,7", "draw=1")
    assert table.pop("device").isin(["cpu", "cuda"]).all()
    assert table.to_dict("records") == [{"prompt": "1.10", "epochs": 3, "draw": 1}]
    with pytest.raises(SystemExit, match="No cell has promt=1"):
        run(lambda **_: [{}], "--only", "promt=1")


def test_cells_run_in_other_processes():
    table = run(lambda **_: [{"process": os.getpid()}], "--jobs", "2")
    assert len(table) == 4 and os.getpid() not in table["process"].tolist()


@pytest.mark.slow
def test_cells_run_on_a_dask_cluster():
    from distributed import LocalCluster, get_worker

    settings = {
        "host": "127.0.0.1",
        "dashboard_address": None,
        "processes": False,
        "protocol": "tcp",
    }
    with LocalCluster(n_workers=2, threads_per_worker=1, **settings) as cluster:
        table = run(
            lambda **_: [{"worker": get_worker().name}], "--dask", cluster.scheduler_address
        )
    assert len(table) == 4 and set(table["worker"]) <= {0, 1}
