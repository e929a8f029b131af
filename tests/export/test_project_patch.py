"""A patch for an operator project spans its host and its kernel."""

import subprocess

import pytest

import workbench as wb
from tests.hosts.projects import copy_of_example
from workbench.export.writing import prepare

SPACE = """operator = "../repository/ops/scaled_add_rms_norm"
workloads = [{ name = "w", inputs = { x1 = "float16[640,256]", x2 = "float16[640,256]", gamma = "float16[256]" } }]
[knobs]
buffers = { values = [1, 2], constant = "BUFFER_NUM" }
"""


@pytest.mark.slow
def test_one_git_apply_at_the_root_gives_the_tuned_operator(tmp_path):
    root, file = tmp_path / "repository", tmp_path / "tuning/norm.toml"
    copy_of_example(root / "ops")
    subprocess.run(["git", "init", "-q"], cwd=root, check=True)
    file.parent.mkdir()
    file.write_text(SPACE)
    study = wb.tune(file, 2, jobs=1, out=tmp_path / "study")
    export = prepare(study, "patch", trial=1)
    assert {path.parent.name for path in export.changed_files} == {"op_host", "op_kernel"}
    assert "There is no `reference`" in export.text

    subprocess.run(["git", "apply", study.export(tmp_path / "tuned.patch", "patch", 1)], cwd=root, check=True)
    file.write_text(SPACE.partition("[knobs]")[0])
    assert wb.Space.load(file).run("w").latency_us == study.trials[1].latency_us != study.default.latency_us


@pytest.mark.slow
def test_platform_knobs_are_written_and_a_limit_on_cores_has_a_warning(tmp_path):
    root, file = tmp_path / "repository", tmp_path / "tuning/norm.toml"
    copy_of_example(root / "ops", tiling=("MIN_CORE_ELEMENTS = 32768", "MIN_CORE_ELEMENTS = 1"))
    subprocess.run(["git", "init", "-q"], cwd=root, check=True)
    file.parent.mkdir()
    plain = SPACE.partition("[knobs]")[0].replace("640,", "16,").replace("256", "64")
    knobs = 'cores = { values = [4], platform = "cores" }\nub = { values = [0.02], platform = "ub" }'
    file.write_text(f"constraints = ['(cores == 4) == (ub < 1)']\n{plain}[knobs]\n{knobs}")
    study = wb.tune(file, 2, jobs=1, out=tmp_path / "study")
    tuned = wb.Space.load(file).run("w", cores=4, ub=0.02)
    patch = study.export(tmp_path / "tuned.patch", "patch", 1)
    assert "The patch limits every shape to 4 of the 40 cores." in patch.read_text()

    subprocess.run(["git", "apply", patch], cwd=root, check=True)
    file.write_text(plain)
    patched = wb.Space.load(file).run("w")
    assert (patched.latency_us, patched.ub_bytes) == (tuned.latency_us, tuned.ub_bytes)
    assert patched.latency_us != study.default.latency_us
