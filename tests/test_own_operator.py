"""docs/own-operator.md, followed step by step, and the same project on a cluster and on the stand-in card."""

import re
import shlex
import subprocess
from contextlib import chdir
from pathlib import Path

import pytest

import workbench as wb
from tests.hosts.projects import copy_of_example
from tests.stand_in.fixtures import *  # noqa: F403
from tests.toy.fixtures import cli  # noqa: F401
from tests.tuning.test_cluster import cluster  # noqa: F401

pytestmark = pytest.mark.slow
DOCS = Path(__file__).parents[1] / "docs"


def block(language, page="own-operator.md"):
    return re.findall(rf"```{language}\n(.*?)```", (DOCS / page).read_text(), re.DOTALL)[0]


@pytest.fixture
def home(tmp_path):
    copy_of_example(tmp_path / "examples")
    subprocess.run(["git", "init", "-q"], cwd=tmp_path, check=True)
    with chdir(tmp_path):
        yield tmp_path


@pytest.fixture
def space_file(home):
    (home / "tuning").mkdir()
    (home / "tuning" / "edited.toml").write_text(block("toml"))
    return home / "tuning" / "edited.toml"


def test_three_commands_lead_from_a_folder_to_a_patch(home, cli):  # noqa: F811
    assert block("sh") == block("sh", "own-operator.zh-CN.md")
    new, tune, export = block("sh").replace("\\\n", "").splitlines()
    export, apply = export.split("&&")
    made = cli(*shlex.split(new)[1:], "--json").json
    assert list(made["knobs"]) == ["ub_budget", "cores", "buffer_num", "max_tile_rows", "min_core_elements"]
    assert made["knobs"]["buffer_num"]["constant"] == ["host:BUFFER_NUM", "kernel:BUFFER_NUM"]
    tuned = cli(*shlex.split(tune)[1:], "--trials", 8, "--json").json
    assert cli(*shlex.split(export)[1:]).code == 0
    subprocess.run(shlex.split(apply), check=True)
    (patched,) = cli("run", made["space"], "--json").json["runs"]
    assert patched["latency_us"] < tuned["default"]["latency_us"] / 1.2
    assert patched["latency_us"] < tuned["best"]["latency_us"] * 1.05  # Each knob that is left out may cost 1%.


def test_a_project_on_a_cluster(space_file, cluster):  # noqa: F811
    space = wb.Space.load(space_file).narrow({"ub_budget": 1, "cores": 40})

    def on_trial(trial):
        if trial.number == 0:
            Path("examples").rename("away")

    study = wb.tune(space, 2, out="study", scheduler=cluster.scheduler_address, on_trial=on_trial)
    assert [(trial.knobs["buffers"], trial.status) for trial in study.trials] == [(1, "ok"), (2, "ok")]


def test_a_project_on_the_card(space_file, card):
    space_file.write_text(re.sub("reference = .*", "", space_file.read_text()))
    run = wb.Space.load(space_file, backend="npu").run("decode", buffers=2)
    assert (run.status, run.measured) == ("ok", True), run.findings
    assert card.launches("scaled_add_rms_norm")
