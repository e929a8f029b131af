"""docs/programs.md, followed step by step, and its program wherever a space goes."""

import re
import shlex
import shutil
import subprocess
from contextlib import chdir
from pathlib import Path

import numpy as np
import pytest

import workbench as wb
from tests.hosts.program.programs import EXAMPLE, STEPS, space_of
from tests.tuning.test_cluster import cluster  # noqa: F401

pytestmark = pytest.mark.slow
SOURCE = Path("examples/rms_scale_program/rms_scale.asc")


def block(language):
    return re.findall(rf"```{language}\n(.*?)```", (EXAMPLE.parents[2] / "docs/programs.md").read_text(), re.DOTALL)[0]


@pytest.fixture
def space_file(tmp_path):
    with chdir(tmp_path):
        shutil.copytree(EXAMPLE.parent, SOURCE.parent)
        for words in ("init", "add .", "-c user.name=test -c user.email=t@example.org commit -ma"):
            subprocess.run(["git", *words.split()], check=True, capture_output=True)
        Path("tuning").mkdir()
        Path("tuning/edited.toml").write_text(block("toml"))
        yield Path("tuning/edited.toml")


def test_three_commands_lead_from_a_program_to_a_patch(space_file, cli):
    new, tune, export = block("sh").splitlines()
    export, apply = export.split("&&")
    made = cli(*shlex.split(new)[1:], "--json").json
    assert (list(made["knobs"]), made["findings"]) == (["tile_length", "buffer_num", "blocks"], [])
    tuned = cli(*shlex.split(tune)[1:], "--trials", 6, "--json").json
    assert cli(*shlex.split(export)[1:]).code == 0
    subprocess.run(shlex.split(apply), check=True)
    (patched,) = cli("run", made["space"], "--json").json["runs"]
    assert patched["latency_us"] < tuned["default"]["latency_us"] / 1.2
    assert patched["log"] == "All 200000 elements are right.\n"


def test_a_sum_that_rounds_otherwise_is_right(space_file):
    space = wb.Space.load(space_file)
    untuned, tuned = space.run("long"), space.run("long", tile=8192)
    assert (tuned.status, tuned.outputs[0].dtype) == ("ok", np.float32)
    assert tuned.outputs[0] != untuned.outputs[0]


def test_explain_covers_both_launches(space_file, cli):
    answer = cli("explain", space_file, "--trace", "trace.json", "--json").json
    code = SOURCE.read_text().splitlines()
    timed = " ".join(code[one["line"] - 1] for one in answer["lines"])
    assert "MulAddDst" in timed
    assert "Muls" in timed
    assert 0 < answer["lower_bound_us"] < answer["latency_us"]


def test_compare_finds_a_new_fault_and_accept_records_it(space_file, cli):
    SOURCE.write_text(SOURCE.read_text().replace("AscendC::SetAtomicAdd<float>();", "AscendC::SetAtomicAdd<int>();"))
    assert cli("compare", space_file, "--base", "HEAD").code == 1
    SOURCE.write_text(
        EXAMPLE.read_text().replace("source[offset], count), ", "source[offset], count + 1 - count / 512), ")
    )
    done = cli("compare", space_file, "--base", "HEAD", "--json")
    assert (done.code, [one["kind"] for one in done.json["new_findings"]]) == (1, ["gm_read_out_of_bounds"])
    assert (cli("run", space_file).code, cli("accept", space_file).code, cli("run", space_file).code) == (1, 0, 0)


def test_on_the_card(space_file, card):
    run = wb.Space.load(space_file, backend="npu").run("short", tile=2048)
    assert (run.status, run.measured, len(run.measurement.samples_us)) == ("ok", True, 7), run.findings
    assert card.launches("sum_squares")
    assert card.launches("scale")


def test_a_cluster_is_sent_every_workloads_files_and_a_study_rests_on_them(tmp_path, cluster, cli):  # noqa: F811
    home = tmp_path / "home"
    for name in ("a", "b"):
        (home / name / "input").mkdir(parents=True)
        np.full(64, ord(name), np.float32).tofile(home / name / "input" / "x.bin")
    shutil.copy(STEPS, home)
    workloads = [{"args": "files log.txt", "cwd": name} for name in ("a", "b")]
    space = space_of(home, STEPS.name, *workloads, knobs={"step": {"values": [1.0, 1.000001], "constant": "STEP"}})
    study = wb.tune(space, 2, out=tmp_path / "study", scheduler=cluster.scheduler_address)
    assert [trial.status for trial in study.trials] == ["ok", "ok"]
    assert not [one for trial in study.trials for result in trial.results.values() for one in result.findings]

    assert cli("run", space.path, "--keep", tmp_path / "kept").code == 0
    assert np.fromfile(tmp_path / "kept/w1/output/deep/y.bin", np.float32)[0] == ord("b") + 1
    (home / "b/input/x.bin").write_bytes(bytes(256))
    assert "x.bin was edited" in cli("export", tmp_path / "study", "--out", tmp_path / "tuned.json").err
