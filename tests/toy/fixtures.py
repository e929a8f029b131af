"""A small project to tune, and a scripted backend for tests of the search's logic."""

import json
import re
import shutil
import tomllib
from dataclasses import dataclass, field
from pathlib import Path

import pytest
import tomli_w

import workbench as wb
from workbench.cli import main
from workbench.launch.findings import finding
from workbench.launch.run import Run
from workbench.tuning.workers.evaluation import evaluate
from workbench.tuning.workers.local import LocalWorkers

__all__ = ["cli", "script", "toy"]


@dataclass
class Project:
    folder: Path

    @property
    def file(self):
        return self.folder / "double.toml"

    @property
    def out(self):
        return self.folder / "study"

    def space(self, **keys):
        """The space, after writing these top-level keys into its file."""
        self.file.write_text(tomli_w.dumps(tomllib.loads(self.file.read_text()) | keys))
        return wb.Space.load(self.file)

    def edit(self, name, old, new):
        text = (self.folder / name).read_text()
        assert old in text
        (self.folder / name).write_text(text.replace(old, new))

    def tune(self, trials, **settings):
        return wb.tune(wb.Space.load(self.file), trials, **{"jobs": 1, "out": self.out, **settings})


@pytest.fixture
def toy(tmp_path):
    folder = tmp_path / "project"
    shutil.copytree(Path(__file__).parent, folder, ignore=shutil.ignore_patterns("fixtures.py", "__pycache__"))
    return Project(folder)


@dataclass(frozen=True)
class Call:
    tile: int
    blocks: int
    buffers: int
    size: int
    schedule_seed: int
    chip: object = field(repr=False)


def tile_in_source(kernel):
    """As the source has it, which a patch may have changed."""
    written = re.search(rb"TILE = (\d+);", kernel.path.read_bytes())
    return int(written[1]) if written else 256


class Script:
    """Stands in for the backend. `latency_us` and `status` may be replaced by other functions of a `Call`."""

    def __init__(self):
        self.calls = []
        self.latency_us = lambda call: call.size / call.blocks / call.buffers / 100 + 256 / call.tile
        self.status = lambda call: "ok"

    def __call__(self, launches, *, chip, schedule_seed=0, **_):
        launch = launches[-1]
        x, _, size, buffers, _ = launch.args
        tile = launch.kernel.constants.get("TILE") or tile_in_source(launch.kernel)
        call = Call(tile, launch.blocks, int(buffers), int(size), schedule_seed, chip)
        self.calls.append(call)
        status = self.status(call)
        return Run(
            status,
            chip.name,
            "sim",
            measured=False,
            latency_us=self.latency_us(call),
            ub_bytes=8 * tile * call.buffers,
            findings=() if status == "ok" else (finding(status, "As scripted."),),
            outputs=(2 * x,),
        )


class InlineWorkers(LocalWorkers):
    def submit(self, task):
        self._waiting.append(task)

    def collect(self, timeout_s):
        task = self._waiting.popleft()
        return [(task, evaluate(task))]


@pytest.fixture
def script(monkeypatch):
    backend = Script()
    monkeypatch.setattr("workbench.space.space.run_plan", backend)
    monkeypatch.setattr("workbench.sweep.search.LocalWorkers", InlineWorkers)
    return backend


@dataclass
class Exit:
    code: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


@pytest.fixture
def cli(capsys):
    def call(*arguments):
        with pytest.raises(SystemExit) as stop:
            main([str(argument) for argument in arguments])
        return Exit(stop.value.code, *capsys.readouterr())

    return call
