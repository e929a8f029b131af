"""Operators in a repository, laid out in the ways of the ops-* family and of msopgen."""

import re
import shutil
from pathlib import Path

import numpy as np
import pytest

import workbench as wb
from tests.hosts.projects import write
from workbench.hosts.project import Project, TensorSpec
from workbench.launch.kernel import run_plan

pytestmark = pytest.mark.slow

REPOSITORY = Path(__file__).with_name("repository")
GROUPS = {"groups": [[1], [8, 9]]}
FIELDS = {"fields": TensorSpec([4], np.int32)}


@pytest.fixture(scope="module")
def list_scale():
    return Project.open(REPOSITORY / "index" / "list_scale")


@pytest.fixture(scope="module")
def pair():
    return Project.open(REPOSITORY / "math" / "pair", name="pair_forward")


def lists(dtype=np.float32, **more):
    x = [np.arange(length, dtype=dtype) for length in (16, 64, 32)]
    return {"x": x, "factor": np.int64([3]), "lengths": np.int32([100, 200, 300]), **more}


def test_sources_are_found_as_the_build_finds_them(list_scale):
    sources = {str(file.relative_to(REPOSITORY)) for file in list_scale.files if file.suffix == ".cpp"}
    assert sources == {
        "index/list_scale/op_host/list_scale_def.cpp",
        "index/list_scale/op_host/arch22/list_scale_tiling.cpp",
        "index/list_scale/op_host/arch35/list_scale_tiling_arch35.cpp",  # It is tried, and does not compile.
        "index/list_scale/op_kernel/arch22/scale_each.cpp",
        "shared/scale_utils/op_host/scale_infershape.cpp",
        "common/src/shares.cpp",
    }
    assert list_scale.root == REPOSITORY


def test_a_copy_of_its_files_is_the_same_project(list_scale, tmp_path):
    for file in list_scale.files:
        (tmp_path / file.relative_to(REPOSITORY)).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(file, tmp_path / file.relative_to(REPOSITORY))
    copy = Project.open(tmp_path / "index" / "list_scale")
    assert copy.tile(lists(), GROUPS) == list_scale.tile(lists(), GROUPS)
    assert [file.relative_to(tmp_path) for file in copy.files] == [
        file.relative_to(REPOSITORY) for file in list_scale.files
    ]


def test_a_chips_config_replaces_the_opdefs_types(list_scale):
    x, bias, factor, _ = list_scale.definition.inputs
    assert (x.dtypes, x.dynamic, bias.optional, factor.value_dependent) == (("float32", "float16"), True, True, True)
    assert [port.in_place for port in list_scale.definition.outputs] == [False, True, False]


@pytest.mark.parametrize("backend", ["sim", "npu"])
def test_lists_and_optional_in_place_and_initialised_tensors(list_scale, backend, request):
    if backend == "npu":
        request.getfixturevalue("card")
    inputs = lists(bias=np.float32([0.5]))
    launch = list_scale.launch(inputs, GROUPS)
    run = run_plan(launch, backend=backend, advice=False)
    assert (run.status, launch.blocks, launch.kernel.auto_sync) == ("ok", 3, False), run.findings
    *scaled, lengths, flags = run.outputs
    assert [one.tolist() for one in scaled] == [(3 * one - 0.5).tolist() for one in inputs["x"]]
    assert (lengths.tolist(), flags.tolist()) == ([116, 264, 332], [2, 8, 7])
    assert [one.nbytes for one in launch.args if isinstance(one, wb.Workspace)] == [96]


def test_an_absent_input_gives_another_template_key(list_scale):
    launch = list_scale.launch(lists(np.float16), GROUPS | {"pads": [5]})
    assert (launch.kernel.tiling_key, list_scale.tile(lists(bias=np.float32([1])), GROUPS).key) == (3, 3 + 16)
    run = run_plan(launch, advice=False)
    assert (run.outputs[0].dtype, run.outputs[0][5], run.outputs[-1][0]) == (np.float16, 15, 5)


def test_a_fault_names_the_member_of_a_list_and_the_siblings_own_file(list_scale):
    outputs = {"y": [TensorSpec([length], np.float32) for length in (16, 8, 32)]}
    (fault,) = run_plan(list_scale.launch(lists(), GROUPS, outputs=outputs), advice=False).findings
    assert (fault.kind, fault.buffer) == ("gm_write_out_of_bounds", "y[1]")
    assert fault.file == str(REPOSITORY / "shared" / "scale_utils" / "op_kernel" / "scale.h")


def test_a_shared_header_is_one_constant_and_another_chips_is_none(list_scale):
    assert [(one.side, one.value) for one in list_scale.constants("TILE")] == [("both", 64)]
    with pytest.raises(wb.Infeasible, match="invalid tiling key: ASCENDC_TPL_ARGS_DECL has no code for tile = 100"):
        list_scale.tile(lists(), GROUPS, constants={"TILE": 100})


def test_attributes_and_values_that_the_host_needs(list_scale):
    with pytest.raises(wb.Infeasible, match="The value of mode is fancy, and should be plain"):
        list_scale.tile(lists(), GROUPS | {"mode": "fancy"})
    with pytest.raises(wb.WorkbenchError, match=r"needs a value for the attribute groups \(a list of lists"):
        list_scale.tile(lists())
    with pytest.raises(wb.WorkbenchError, match="reads the values of factor"):
        list_scale.tile(lists() | {"factor": TensorSpec([1], np.int32)}, GROUPS)


def test_the_kernel_reads_a_struct_as_the_host_laid_it_out(pair):
    inputs = {"cache": np.zeros(4, np.int32)}
    tiled = pair.tile(inputs, outputs=FIELDS)
    assert tiled.fields == {"first": 1, "inner": {"small": 2}, "after": 3, "three": [4, 5, 6]}
    assert np.frombuffer(tiled.data, np.int32).tolist() == [1, 0, 2, 0, 3, 4, 5, 6]
    assert run_plan(pair.launch(inputs, outputs=FIELDS), advice=False).outputs[0].tolist() == [1, 2, 3, 6]


def test_a_key_with_a_struct_of_its_own_and_an_input_that_is_written(pair):
    inputs = {"cache": np.ones(4, np.int32)}
    shared = run_plan(pair.launch(inputs, {"key": 2}, outputs={"fields": "cache"}), advice=False)
    assert [one.tolist() for one in shared.outputs] == [[1, 1, 1, 9]]
    apart = pair.launch(inputs, {"key": 2}, outputs={"fields": np.zeros(4, np.int32)}, written=["cache"])
    assert [one.tolist() for one in run_plan(apart, advice=False).outputs] == [[0, 0, 0, 0], [1, 1, 1, 9]]


def test_what_a_project_leaves_open_is_asked_for(pair):
    with pytest.raises(wb.WorkbenchError, match="PairForward does not infer the shape of fields"):
        pair.tile({"cache": np.zeros(4, np.int32)})
    with pytest.raises(wb.WorkbenchError, match=r"has several operators. Name one of them: PairBackward, PairForward"):
        Project.open(pair.folder)


def test_check_says_of_each_operator_whether_it_builds(cli):
    result = cli("check", REPOSITORY, "--json")
    operators = result.json["operators"]
    assert [(Path(one["path"]).name, one["name"], one["status"], one["stage"]) for one in operators] == [
        ("list_scale", "ListScale", "ok", None),
        ("newer", "Newer", "other_chip", None),
        ("pair", "PairBackward", "compile_error", "host"),
        ("pair", "PairForward", "ok", None),
        ("product", "Product", "cube", "host"),
    ]
    assert result.code == 1


def test_check_of_one_operator_in_words(cli):
    passed = cli("check", REPOSITORY / "index" / "list_scale")
    assert (passed.code, passed.out.splitlines()[0]) == (
        0,
        "ListScale (list_scale): the host code and the kernel build.",
    )
    refused = cli("check", REPOSITORY / "math" / "newer")
    assert refused.code == 1
    assert "lists ascend950, and not the 910B3" in refused.out
    title, first, *_ = cli("check", REPOSITORY / "math" / "product").out.splitlines()
    assert title == "Product (product): the host code does not build. It uses the Cube unit."
    assert re.search(r"product\.cpp:\d+: error", first)


def test_operators_in_subfolders_with_kernels_that_cmake_names(tmp_path):
    pair = REPOSITORY / "math" / "pair"
    files = {
        f"op_host/forward/{name}": (pair / "op_host" / name).read_text()
        for name in ("pair_forward.cpp", "pair_tiling.h")
    }
    files |= {
        "op_host/backward/def.cpp": "OP_ADD(PairBackward);",
        "op_host/backward/tiling.cpp": "#error Not this one.",
    }
    files |= {"op_kernel/forward/device.cpp": (pair / "op_kernel" / "pair_forward.cpp").read_text()}
    files |= {"op_kernel/pair_forward.cpp": "#error Not this one."}
    named = "OP_TYPE PairForward KERNEL_DIR forward KERNEL_FILE device.cpp"
    files |= {"op_kernel/CMakeLists.txt": f"npu_op_kernel_sources(all {named})"}
    launch = Project.open(write(tmp_path / "pair", files), name="PairForward").launch(
        {"cache": np.zeros(4, np.int32)}, outputs=FIELDS
    )
    assert run_plan(launch, advice=False).outputs[0].tolist() == [1, 2, 3, 6]
