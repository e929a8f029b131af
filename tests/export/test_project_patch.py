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
