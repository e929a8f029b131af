"""The example project, from its folder to a run."""

import numpy as np
import pytest

import workbench as wb
from examples.scaled_add_rms_norm.golden import scaled_add_rms_norm
from tests.hosts.projects import EXAMPLE, TILING, example_inputs
from workbench.hosts.project import Attribute, NotForChip, Project, TensorSpec
from workbench.launch.kernel import run_plan


@pytest.fixture(scope="module")
def project():
    return Project.open(EXAMPLE)


def specs(rows, columns, dtype="float16"):
    x = TensorSpec((rows, columns), dtype)
    return {"x1": x, "x2": x, "gamma": TensorSpec([columns], dtype)}


def test_the_definition_is_the_opdefs(project):
    definition = project.definition
    assert [port.name for port in definition.inputs + definition.outputs] == ["x1", "x2", "gamma", "y"]
    assert definition.inputs[0].dtypes == ("float16", "float32")
    assert definition.attrs == (Attribute("alpha", "float", False, 1.0), Attribute("epsilon", "float", False, 1e-6))
    assert set(definition.families) == {"A2", "A3"}


def test_the_tiling_function_decides_everything(project):
    tiled = project.tile(specs(4000, 512), {"alpha": 0.5})
    assert tiled.outputs == {"y": TensorSpec((4000, 512), np.float16)}
    assert (tiled.key, tiled.blocks, tiled.workspace_bytes) == (1, 40, 16 << 20)
    assert tiled.data == np.uint32([4000, 512, 100, 4]).tobytes() + np.float32([0.5, 1e-6, 1 / 512, 0]).tobytes()
    assert tiled.fields["coreRows"] == 100
    assert project.tile(specs(4000, 512, "float32")).key == 2


def test_the_tiling_is_told_of_the_chip_or_of_less(project):
    assert project.on("910B1").tile(specs(4800, 512)).blocks == 48
    less = project.tile(specs(4800, 512), cores=8, ub_bytes=20_000)
    assert (less.blocks, less.fields["tileRows"]) == (8, 2)
    with pytest.raises(wb.WorkbenchError, match="cores must be from 1 to 40"):
        project.tile(specs(4800, 512), cores=41)


def test_a_refusal_gives_the_projects_own_log_line(project):
    with pytest.raises(wb.Infeasible, match=r"tiling\.cpp:\d+: A row takes 14 B, which is no multiple of 32\.$"):
        project.tile(specs(4, 7))


@pytest.mark.parametrize(("dtype", "tolerance"), [(np.float16, 4e-3), (np.float32, 1e-5)])
def test_a_launch_gives_the_reference(project, dtype, tolerance):
    inputs = example_inputs(70, 1024, dtype)
    run = run_plan(project.launch(inputs, {"alpha": 0.25}), advice=False)
    assert (run.status, run.findings) == ("ok", ())
    np.testing.assert_allclose(run.outputs[0], scaled_add_rms_norm(**inputs, alpha=0.25), atol=tolerance)


def test_one_name_sets_a_constant_and_its_twin(project):
    inputs = example_inputs(8, 4096)
    one, two = (project.launch(inputs, constants={"BUFFER_NUM": depth}) for depth in (1, 2))
    rows = [project.tile(inputs, constants={"BUFFER_NUM": depth}).fields["tileRows"] for depth in (1, 2)]
    assert rows == [2, 1]
    assert [run_plan(launch, advice=False).buffers[0].count for launch in (one, two)] == [1, 2]


def test_edits_change_one_value_on_the_side_that_is_named(project):
    edits = project.edited({"host:BUFFER_NUM": 2, "MAX_TILE_ROWS": 4})
    assert edits == {EXAMPLE / TILING: (EXAMPLE / TILING).read_bytes().replace(b"BUFFER_NUM = 1", b"BUFFER_NUM = 2")}
    twins = {one.spelling: one.value for one in project.constants("BUFFER_NUM")}
    assert twins == {"host:BUFFER_NUM": 1, "kernel:BUFFER_NUM": 1}


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (
            {"inputs": {"gama": TensorSpec([64], "float16")}},
            "Unknown input of ScaledAddRmsNorm 'gama'. Did you mean 'gamma'",
        ),
        ({"inputs": {"x2": None}}, "The input x2 of ScaledAddRmsNorm is not optional"),
        (
            {"inputs": {"x1": TensorSpec([4, 64], "int8")}},
            "does not allow int8 for the input x1. It allows: float16, float32",
        ),
        (
            {"inputs": {"x2": TensorSpec([4, 64], "float32")}},
            "float32 for the input x2 with x1 as float16. It allows: float16",
        ),
        ({"inputs": {"x1": [TensorSpec([4, 64], "float16")]}}, "is one tensor, and was given a list"),
        ({"attrs": {"eps": 1e-5}}, "Unknown attribute of ScaledAddRmsNorm 'eps'. Did you mean 'epsilon'"),
        ({"attrs": {"alpha": "two"}}, "alpha of ScaledAddRmsNorm takes a number, not 'two'"),
        ({"outputs": {"z": TensorSpec([4, 64], "float16")}}, "Unknown output of ScaledAddRmsNorm 'z'"),
        ({"constants": {"BUFER_NUM": 2}}, "Did you mean 'BUFFER_NUM'"),
        (
            {"constants": {"kernel:MAX_TILE_ROWS": 2}},
            "has no constant kernel:MAX_TILE_ROWS. Give one of: MAX_TILE_ROWS",
        ),
    ],
)
def test_misuse_is_named_and_is_not_infeasible(project, change, message):
    with pytest.raises(wb.WorkbenchError, match=message) as raised:
        project.tile(**{**change, "inputs": specs(4, 64) | change.get("inputs", {})})
    assert not isinstance(raised.value, wb.Infeasible)


def test_a_chip_that_the_opdef_does_not_list():
    with pytest.raises(NotForChip, match=r"lists ascend910_93, ascend910b, and not the 310P. Choose .* A2 or A3"):
        Project.open(EXAMPLE, chip="310P")
