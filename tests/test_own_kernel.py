"""docs/own-kernel.md, followed step by step."""

import json
import re
import shlex
import subprocess
import sys
from contextlib import chdir
from pathlib import Path

import pytest

import workbench as wb
from tests.toy.fixtures import cli  # noqa: F401

ROOT = Path(__file__).parents[1]
GUIDE = (ROOT / "docs" / "own-kernel.md").read_text()


def blocks(language):
    return re.findall(rf"```{language}\n(.*?)```", GUIDE, re.DOTALL)


@pytest.fixture
def follow(cli, tmp_path):  # noqa: F811
    def follow(commands):
        with chdir(tmp_path):
            results = [cli(*shlex.split(line)[1:], "--json") for line in commands.splitlines()]
        assert [done.code for done in results] == [0] * len(results), results
        return [done.json for done in results]

    return follow


@pytest.fixture
def project(follow, tmp_path):
    """The folder after steps 1 and 2."""
    (tmp_path / "scale.cpp").write_text(blocks("cpp")[0])
    follow(blocks("sh")[0].splitlines()[1])
    host = tmp_path / "scale_host.py"
    edits = [line[1:] for line in blocks("diff")[0].splitlines()]
    for old, new in zip(edits[::2], edits[1::2], strict=True):
        assert old in host.read_text()
        host.write_text(host.read_text().replace(old, new))
    return tmp_path


@pytest.mark.slow
def test_three_lines_of_ones_own_reach_a_first_sweep(project, follow):
    checked, ran, tuned = follow(blocks("sh")[0].splitlines()[0] + "\n" + blocks("sh")[1])
    assert (checked["status"], ran["runs"][0]["status"], tuned["statuses"]) == ("ok", "ok", {"ok": 6})
    assert set(tuned["best"]["knobs"]) == {"blocks", "tile", "buffer_num"}
    assert tuned["speedup"] > 1


@pytest.mark.slow
@pytest.mark.needs_gdb
def test_gdb_steps_through_the_users_own_file(project, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(ROOT))
    with (project / "scale.toml").open("a") as space:
        space.write('[[workloads]]\nname = "second"\nsize = 8\n')
    options, _, program = blocks("sh")[2].partition(" --args python")
    steps = ["print count", "print data.total", "next", "delete", "continue"]
    command = [*shlex.split(options), "-batch", "-nx", *(f"-ex={step}" for step in steps), "--args", sys.executable]
    printed = subprocess.run(
        [*command, *shlex.split(program), "--json"],
        cwd=project,
        capture_output=True,
        text=True,
        timeout=120,
        check=True,
    ).stdout
    assert re.search(r"Muls\(out, in.*\$1 = 256\n\$2 = 262144\n.*inQueue.FreeTensor", printed, re.DOTALL), printed
    runs = json.JSONDecoder().raw_decode(printed, printed.index('{\n  "space"'))[0]["runs"]
    assert [(run["workload"], run["status"]) for run in runs] == [("typical", "ok")]


def test_an_operator_may_generate_its_source(project):
    host, space = project / "scale_host.py", project / "scale.toml"
    emit = f'def emit(tile):\n    return {blocks("cpp")[0]!r}.replace("256", str(tile))\n'
    host.write_text(
        re.sub(r"kernel = wb.Kernel\(.*?\)\n", blocks("python")[0], host.read_text(), flags=re.DOTALL) + emit
    )
    space.write_text(
        re.sub(r"\[knobs\].*?\n\n", "[knobs]\nblocks = [8]\ntile = [512, 2048]\n", space.read_text(), flags=re.DOTALL)
    )
    (project / "scale.cpp").unlink()
    study = wb.tune(wb.Space.load(space), trials=2, jobs=1, out=project / "study")
    assert [(trial.status, trial.ub_bytes) for trial in study.trials] == [("ok", 4096), ("ok", 16384)]
