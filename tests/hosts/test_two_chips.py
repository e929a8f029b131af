"""An operator project with code for A2 and for the 950, and a program, on the 950."""

from pathlib import Path

import numpy as np
import pytest

import workbench as wb


@pytest.mark.slow
def test_a_950_takes_the_arch35_host_and_kernel(tmp_path):
    x = np.arange(104, dtype=np.float32)
    np.save(tmp_path / "x.npy", x)
    (tmp_path / "negate.toml").write_text(
        f'operator = "{Path(__file__).with_name("two_chips") / "negate"}"\nchip = "950PR"\n[knobs]\n'
        '[[workloads]]\nname = "short"\ninputs = { x = "x.npy" }\n'
    )
    run = wb.Space.load(tmp_path / "negate.toml").run("short")
    assert (run.status, run.findings) == ("ok", ())
    np.testing.assert_array_equal(run.outputs[0], -x)


@pytest.mark.slow
def test_a_program_runs_on_a_950(tmp_path):
    source = Path(__file__).parents[2] / "examples" / "rms_scale_program" / "rms_scale.asc"
    (tmp_path / "program.toml").write_text(
        f'operator = "{source}"\nchip = "950PR"\n[knobs]\n[[workloads]]\nname = "short"\nargs = [4001]\n'
    )
    run = wb.Space.load(tmp_path / "program.toml").run("short")
    assert (run.status, "are right" in run.log) == ("ok", True), run.findings
