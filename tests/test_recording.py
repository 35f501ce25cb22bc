"""The benchmarks' runner."""

import os
import subprocess

import pytest
import recording
import torch
from recording import committed_code

import fsaes


@pytest.fixture(autouse=True)
def results(tmp_path, monkeypatch):
    monkeypatch.setattr(recording, "RESULTS", tmp_path)
    monkeypatch.setattr(recording, "committed_code", lambda: "0012e34")
    monkeypatch.setenv("FSAES_CACHE_MB", "0")  # as a run does, but only until the test ends
    yield
    torch.backends.mkldnn.matmul.fp32_precision = "none"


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


def test_rows_end_in_the_order_of_the_cells():
    def measure(**_):
        yield {}

    run(measure, "--only", "draw=1")
    assert run(measure)["draw"].tolist() == [0, 1, 0, 1]


def test_only_chooses_cells():
    table = run(lambda **_: [{}], "--only", "prompt=1.10,7", "draw=1")
    assert table.pop("device").isin(["cpu", "cuda"]).all()
    assert table.to_dict("records") == [
        {"prompt": "1.10", "epochs": 3, "draw": 1, "commit": "0012e34"}
    ]
    with pytest.raises(SystemExit, match="No cell has promt=1"):
        run(lambda **_: [{}], "--only", "promt=1")


def test_again_replaces_the_rows_of_other_code_and_resumes(monkeypatch, capsys):
    run(lambda **_: [{"qwk": 0.1}, {"qwk": 0.2}])
    monkeypatch.setattr(recording, "committed_code", lambda: "abcdef0")
    assert len(run(lambda **_: 1 / 0)) == 8
    assert "4 cells are from other code" in capsys.readouterr().out
    run(lambda **_: [{"qwk": 0.3}], "--again", "--only", "draw=0")
    table = run(lambda **_: [{"qwk": 0.4}], "--again")
    assert table["qwk"].tolist() == [0.3, 0.4, 0.3, 0.4] and set(table["commit"]) == {"abcdef0"}


def test_a_tenth_is_seeded_and_leaves_the_table_alone():
    def run_many(measure, *arguments):
        options = recording.command_line("", asap=False).parse_args(arguments)
        recording.run("trial", [{"draw": draw} for draw in range(40)], measure, options)

    run_many(lambda draw: [{"qwk": 0.1}], "--only", f"draw={','.join(map(str, range(25)))}")
    run_many(lambda draw: [{"qwk": 0.2}], "--tenth")
    run_many(lambda draw: 1 / 0, "--tenth")
    repeats = recording.read("repeats/trial")
    assert repeats["qwk"].tolist() == [0.2] * 3 and repeats["draw"].max() < 25
    assert recording.read("trial")["qwk"].tolist() == [0.1] * 25


def test_only_committed_code_is_recorded(tmp_path, monkeypatch):
    def commit(name):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text("")
        git = ["git", "-C", tmp_path, "-c", "user.name=Test", "-c", "user.email=test@example.org"]
        for words in [["init", "-q"], ["add", name], ["commit", "-qm", name]]:
            subprocess.run([*git, *words], check=True)
        return subprocess.check_output([*git, "rev-parse", "HEAD"], text=True)[:7]

    monkeypatch.setattr(recording, "ROOT", tmp_path.resolve())
    code = commit("fsaes/__init__.py")
    with pytest.raises(SystemExit, match="not from this checkout"):
        committed_code()
    monkeypatch.setattr(fsaes, "__file__", str(tmp_path / "fsaes" / "__init__.py"))
    assert commit("benchmarks/results/trial.csv") != code == committed_code()
    (tmp_path / "benchmarks" / "driver.py").write_text("")
    with pytest.raises(SystemExit, match=r"(?s)Commit these first.*driver\.py"):
        committed_code()


@pytest.mark.parametrize("has_it", [True, False])
def test_bfloat16_is_recorded_with_the_row_and_needs_a_processor_that_has_it(has_it, monkeypatch):
    def measure(**_):
        yield {"precision": torch.backends.mkldnn.matmul.fp32_precision}

    monkeypatch.setattr(torch.cpu, "get_capabilities", lambda: {"avx512_bf16": has_it})
    if has_it:
        table = run(measure, "--bfloat16")
        assert set(table["precision"]) == {"bf16"} and table["device"][0].endswith(", bfloat16")
    else:
        with pytest.raises(SystemExit, match="no bfloat16"):
            run(measure, "--bfloat16")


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
