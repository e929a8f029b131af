"""Host code that does not build, crashes or hangs gets one clear message."""

import pytest
import tomli_w

import workbench as wb
from tests.hosts.projects import EXAMPLE, copy_of_example, example_inputs, write
from workbench.hosts.native import HostFailed
from workbench.hosts.project import BuildFailed, Project, process

START = "static ge::graphStatus TilingFunc(gert::TilingContext* context) {"
# One build serves every case: alpha chooses the fault. It is all on the function's first line.
FAULTS = (
    "volatile int fault = *context->GetAttrs()->GetFloat(0), zero = 0;"
    "if (fault == 2) return context->GetInputShape(7)->GetStorageShape().GetDimNum();"
    "if (fault == 3) return std::vector<int>().at(5);"
    "while (fault == 4) {}"
    "if (fault == 5) return ge::GRAPH_FAILED;"
    'if (fault == 6) { printf("too wide\\n"); return ge::GRAPH_FAILED; }'
    "if (fault == 7) exit(3);"
    "if (fault == 8) return ge::GRAPH_SUCCESS;"
    "if (fault == 9) return TilingFunc(context);"
    "if (fault == 10) { uint64_t rate; platform_ascendc::PlatformAscendC(nullptr).GetCoreMemBw({}, rate); }"
)


@pytest.fixture(scope="module")
def faulty(tmp_path_factory):
    return Project.open(copy_of_example(tmp_path_factory.mktemp("faulty"), tiling=(START, START + FAULTS)))


@pytest.fixture(scope="module")
def place(faulty):
    (file,) = faulty.folder.rglob("*_tiling.cpp")
    return f"{file}:{1 + file.read_text().partition(START)[0].count(chr(10))}"


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        (2, "The tiling function crashed at {place} with SIGSEGV (a bad pointer"),
        (3, "The tiling function crashed at {place} with SIGABRT (an assertion or an uncaught exception). Its last"),
        (7, "The host code ended its process, with status 3."),
        (9, "with SIGSEGV (a bad pointer or index, or a stack overflow)"),
    ],
)
def test_a_crash_is_placed_at_the_projects_line(faulty, place, fault, message):
    with pytest.raises(HostFailed) as raised:
        faulty.tile(example_inputs(), {"alpha": fault})
    assert raised.value.status == "crash"
    assert message.format(place=place) in str(raised.value)


def test_a_hang_is_stopped_and_placed(faulty, place, monkeypatch):
    monkeypatch.setattr(process, "DEADLINE_S", 1.5)
    with pytest.raises(HostFailed) as raised:
        faulty.tile(example_inputs(), {"alpha": 4})
    assert raised.value.status == "timeout"
    assert str(raised.value) == f"The tiling function did not finish in 1.5 s, and was stopped at {place}."


@pytest.mark.parametrize(("fault", "status"), [(2, "crash"), (4, "timeout")])
def test_a_run_gives_advice_for_host_code(faulty, tmp_path, monkeypatch, fault, status):
    monkeypatch.setattr(process, "DEADLINE_S", 1.5)
    inputs = {"x1": "float16[8,64]", "x2": "float16[8,64]", "gamma": "float16[64]"}
    workloads = [{"name": "w", "inputs": inputs, "attrs": {"alpha": fault}}]
    (tmp_path / "s.toml").write_text(tomli_w.dumps({"operator": str(faulty.folder), "workloads": workloads}))
    run = wb.Space.load(tmp_path / "s.toml").run("w")
    assert run.status == status
    assert run.findings[0].fix.startswith("It is host code, and not a kernel.")


@pytest.mark.parametrize(
    ("fault", "message"), [(5, "failed, and logged no reason"), (6, "failed: too wide$"), (8, "asked for 0 blocks")]
)
def test_a_refusal_without_an_error_line(faulty, fault, message):
    with pytest.raises(wb.Infeasible, match=message) as raised:
        faulty.tile(example_inputs(), {"alpha": fault})
    assert not isinstance(raised.value, HostFailed)


def test_what_the_headers_lack_is_refused_by_name(faulty):
    with pytest.raises(wb.WorkbenchError, match="uses PlatformAscendC::GetCoreMemBw, which is not supported"):
        faulty.tile(example_inputs(), {"alpha": 10})


def test_a_value_that_does_not_compile_is_the_configs_fault():
    with pytest.raises(HostFailed, match="undeclared identifier 'ROWS'") as raised:
        Project.open(EXAMPLE).tile(example_inputs(), constants={"MAX_TILE_ROWS": "ROWS"})
    assert raised.value.status == "compile_error"


@pytest.mark.slow
def test_a_missing_header_is_named_and_an_include_folder_supplies_it(tmp_path):
    folder = copy_of_example(tmp_path / "repo", tiling=('#include "log/log.h"', '#include "atvoss/util/dag.h"'))
    with pytest.raises(BuildFailed, match=r"(?s)tiling\.cpp:4: .*the header atvoss/util/dag.h is not found.*-I"):
        Project.open(folder)
    library = write(tmp_path / "opbase", {"pkg_inc/op_common/atvoss/util/dag.h": '#include "op_common/log/log.h"\n'})
    assert Project.open(folder, [library]).tile(example_inputs()).blocks == 1


@pytest.mark.slow
def test_the_tiling_of_a_scaled_matmul_is_refused_by_name(tmp_path):
    folder = copy_of_example(
        tmp_path, tiling=(START, START + "matmul_tiling::MatmulApiTiling().SetScaleAType({}, {});")
    )
    with pytest.raises(BuildFailed, match="Matmul's tiling") as raised:
        Project.open(folder)
    assert raised.value.findings[0].kind == "unsupported_call"


@pytest.mark.slow
def test_a_scratch_size_that_only_cann_has_is_not_blamed_on_the_source(tmp_path):
    folder = copy_of_example(tmp_path, tiling=(START, START + "GetHypotMaxMinTmpSize(0);"))
    with pytest.raises(BuildFailed, match="GetHypotMaxMinTmpSize is CANN's, and is not simulated yet"):
        Project.open(folder)


@pytest.mark.parametrize(
    ("path", "message"),
    [
        (EXAMPLE / "op_host", "is part of an operator project. Give the project's folder"),
        (EXAMPLE.parent, "is not an operator project.*such as scaled_add_rms_norm"),
        (EXAMPLE / "absent", "There is no folder"),
    ],
)
def test_a_folder_that_is_no_project(path, message):
    with pytest.raises(wb.WorkbenchError, match=message):
        Project.open(path)


@pytest.mark.slow
def test_a_host_constant_is_proved(tmp_path):
    constants = "using Rows = uint8_t; constexpr Rows FEW = 4; constexpr uint64_t MAX_TILE_ROWS = FEW;\n"
    constants += "#ifdef UNSET\nconstexpr int DEAD = 1;\n#endif\n"
    project = Project.open(copy_of_example(tmp_path, tiling=("constexpr uint64_t MAX_TILE_ROWS = 4;", constants)))
    with pytest.raises(HostFailed, match=r"the type of .*FEW .* cannot hold 256"):
        project.tile(example_inputs(), constants={"FEW": 256})
    with pytest.raises(wb.WorkbenchError, match="DEAD is defined only where an #if leaves it out"):
        project.tile(example_inputs(), constants={"DEAD": 2})


@pytest.mark.slow
def test_a_key_that_the_kernel_lacks_is_infeasible(tmp_path):
    project = Project.open(copy_of_example(tmp_path, kernel=("TILING_KEY_IS(2)", "TILING_KEY_IS(3)")))
    with pytest.raises(wb.Infeasible, match="chose the key 2, and the kernel has only 1, 3"):
        project.launch(example_inputs())
