import re
import sys

import numpy as np
import pytest

import workbench as wb
from tests.backends.launching import SOURCE, launch
from workbench.backends.npu.card import Card, physical_ub_bytes
from workbench.backends.npu.entries import with_named_parameters
from workbench.backends.npu.launcher import launcher_for
from workbench.backends.npu.settings import Settings
from workbench.backends.npu.toolchain import Toolchain
from workbench.launch.binding import bind
from workbench.launch.kernel import run_plan
from workbench.source import SourceTree
from workbench.toolchain.compiler import CompileFailed


def prepared(source, chip="910B3", dialect="asc"):
    tree, _ = launcher_for(bind(wb.Launch(wb.Kernel.from_source(source)), wb.chip(chip)), None, wb.chip(chip), dialect)
    return tree.files[tree.main].decode()


def flags(soc, cann, auto_sync=True):
    return Toolchain(None, Settings.from_environment(), Card(soc, cann, "")).flags(auto_sync)


@pytest.mark.parametrize(
    ("soc", "cann", "wanted"),
    [
        ("Ascend910B2C", "8.3.RC1", ["--npu-arch=dav-2201", "-xasc"]),
        ("Ascend910_9382", "", ["--npu-arch=dav-2201", "-xasc"]),
        ("Ascend950DT_9572", "10.0.0", ["--npu-arch=dav-3510", "-xasc"]),
        ("Ascend310P3", "9.0.0", ["--npu-arch=dav-2002", "-xasc"]),
        ("Ascend310B4", "9.0.0", ["--cce-aicore-arch=dav-m300", "-xcce", "--cce-auto-sync"]),
        ("Ascend910B3", "8.2.RC1", ["--cce-aicore-arch=dav-c220-vec", "-xcce", "--cce-auto-sync"]),
    ],
)
def test_flags_follow_the_soc_and_cann(card, soc, cann, wanted):
    assert flags(soc, cann)[: len(wanted)] == wanted


def test_every_flag_can_be_overridden(card, monkeypatch):
    ours = flags("Ascend910B3", "9.0.0", auto_sync=False)
    assert "--cce-auto-sync=off" in ours
    monkeypatch.setenv("WORKBENCH_BISHENG_FLAGS", "{default} '-DA=b c'")
    assert flags("Ascend910B3", "9.0.0", auto_sync=False) == [*ours, "-DA=b c"]
    monkeypatch.setenv("WORKBENCH_BISHENG_FLAGS", "-O1")
    assert flags("Ascend910B3", "9.0.0") == ["-O1"]
    with pytest.raises(wb.WorkbenchError, match="unknown argument: '-O1'"):
        run_plan(launch(), backend="npu")


@pytest.mark.parametrize(("language", "cann", "like"), [("-xcce", "", "8.2.RC1"), ("-xasc", "8.2.RC1", "9.0.0")])
def test_a_language_among_the_flags_overrides_canns_version(card, monkeypatch, language, cann, like):
    wanted = [*flags("Ascend910B3", like), language]
    monkeypatch.setenv("WORKBENCH_BISHENG_FLAGS", f"{{default}} {language}")
    assert flags("Ascend910B3", cann) == wanted


def test_the_system_workspace_is_found_outside_the_namespace(card, monkeypatch):
    monkeypatch.setenv("WORKBENCH_NPU_SCOUT", "off")
    kernel = wb.Kernel.from_source(
        '#include "kernel_operator.h"\n'
        "__global__ __aicore__ void k(GM_ADDR y) { if (GetSysWorkSpacePtr() == nullptr) return; }"
    )
    assert kernel.run(wb.Out(8, np.float32), backend="npu").status == "ok"


def test_bisheng_sees_no_line_directive_and_its_errors_are_at_the_users_lines(card, monkeypatch, tmp_path):
    monkeypatch.setenv("WORKBENCH_NPU_SCOUT", "off")
    main, header = tmp_path / "my source" / "k.cpp", tmp_path / "source" / "h.h"
    main.parent.mkdir(), header.parent.mkdir()
    header.write_text('# 40 "made.in"\n\n__aicore__ inline void f() { first; }\n')
    main.write_text('#include "../source/h.h"\n#line 90\n\n__global__ __aicore__ void k(GM_ADDR y) { second; }\n')
    done = wb.Kernel(main).run(wb.Out(8, np.float32), backend="npu")
    assert [(item.file, item.line) for item in done.findings] == [(str(header), 3), (str(main), 4)]
    assert f"source{tmp_path}" not in done.log


def test_the_chip_is_the_nearest_profile_with_the_cards_own_sizes():
    assert Card("Ascend910B4-1", "", "").chip == wb.chip("910B4-1")
    assert Card("Ascend310P3", "", "", cube_cores=8, vector_cores=7).chip.vector_cores == 8
    new = Card("Ascend950DT_9572", "", "", vector_cores=16).chip
    assert (new.name, new.family, new.vector_cores) == ("950DT_9572", "950", 16)
    with pytest.raises(wb.WorkbenchError, match="Supported families"):
        Card("Ascend910B", "", "").chip  # noqa: B018


def test_an_old_cann_refuses_sync_all_and_a_refused_launch_syntax_is_retried(card):
    card.replace(cann="8.2.RC1", middle="0")
    done = run_plan(launch(), backend="npu", timeout_s=2)
    assert (done.status, card.launches("contract")) == ("compile_error", [])
    assert "SyncAll()" in SOURCE.read_text().splitlines()[done.findings[0].line - 1]
    assert "Use CANN 8.3 or later" in done.findings[0].message


@pytest.mark.parametrize(
    "statement",
    [
        "AscendC::SyncAll<false>( );",
        "CrossCoreSetFlag<0, PIPE_MTE3>(1);",
        "CrossCoreWaitFlag(1);",
        "KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_MIX_AIC_1_2);",
    ],
)
def test_whatever_needs_a_mixed_build_is_refused_without_xasc(statement):
    with pytest.raises(CompileFailed, match=r"kernel.cpp:2: error: \w+ needs a (mixed )?task type"):
        prepared(f"__global__ __aicore__ void k() {{\n{statement} }}", dialect="cce")


def test_the_software_barrier_needs_no_mixed_build():
    source = "__global__ __aicore__ void k() { SyncAll(gm, ub); /* SyncAll(); */ }"
    assert prepared(source, dialect="cce") == source


@pytest.mark.parametrize(
    "marked",
    [
        "void k(GM_ADDR@, GM_ADDR y, uint32_t@ /* count */, __gm__ float*@, const __gm__ half* __restrict@) {}",
        "void k(unsigned int@, unsigned n, long long@, const ns::Tiling@, ns::Tiling t, struct T@, GM_ADDR const@) {}",
        "void k(Pair<int, Box<2>>@, Pair<int, int> p, int@ = 3, float@[4], float a[4],\n\tGM_ADDR@\n) {}",
        "void k(GM_ADDR@); template <typename@, int@ = 4, class T, int N> __global__ void other(T@, T t) {}",
        "void k(void) {} __aicore__ inline void helper(GM_ADDR) {}",
        "void k(BOTH, ONE@) {}\n#define BOTH GM_ADDR x, GM_ADDR y\n#define ONE __gm__ float*",
        "void k() {}\n#define ENTRY(name, rest) __global__ void name(GM_ADDR@, \\\n GM_ADDR x, rest) {}",
    ],
)
def test_every_unnamed_parameter_of_an_entry_gets_a_name(marked, tmp_path):
    (tmp_path / "k.cpp").write_text("__global__ " + marked.replace("@", ""))
    tree = SourceTree.load(tmp_path / "k.cpp")
    named = with_named_parameters(tree, "k").files[tree.main].decode()
    assert re.sub(r" wb_unnamed_\d+", "@", named) == "__global__ " + marked


def test_an_entry_with_unnamed_parameters_runs_beside_another(card):
    kernel = wb.Kernel.from_source(
        '#include "kernel_operator.h"\n'
        "__global__ __aicore__ void other(GM_ADDR) {}\n"
        "__global__ __aicore__ void k(GM_ADDR, uint32_t, GM_ADDR y, float value, GM_ADDR /* workspace */) {\n"
        "AscendC::GlobalTensor<float> out; out.SetGlobalBuffer((__gm__ float*)y); out.SetValue(0, value);\n"
        "AscendC::DataCacheCleanAndInvalid<float, AscendC::CacheLine::SINGLE_CACHE_LINE>(out); }",
        "k",
    )
    done = kernel.run(None, np.uint32(1), wb.Out(1, np.float32), np.float32(7), None, backend="npu")
    assert (done.status, done.outputs[0].tolist()) == ("ok", [7])


@pytest.mark.parametrize(
    ("source", "chip", "wanted"),
    [
        ("__global__ __aicore__ void k() {\n}", "910B3", ["AIV_ONLY"]),
        ("__global__ __aicore__ void k() {\n}", "310P", ["AICORE"]),
        ("__global__ __aicore__ void k() { // SyncAll();\n}", "910B3", ["AIV_ONLY"]),
        ("__global__ void k() { KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_MIX_AIC_1_2); }", "910B3", ["MIX_AIC_1_2"]),
        ("__global__ void k() { KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_MIX_AIV_1_0); }", "910B3", ["MIX_AIV_1_0"]),
        ("__global__ __vector__ void k() {\n}", "910B3", []),
        ("__global__ __cube__ void k() {\n}", "910B3", []),
        ("__global__ void k() { KERNEL_TASK_TYPE(0, KERNEL_TYPE_MIX_AIC_1_1); }", "910B3", ["MIX_AIC_1_1"]),
        ("__global__ void k() { Mmad(c, a, b, shape); }", "910B3", ["MIX_AIC_1_2"]),
        ("#define ENTRY(name) __global__ __aicore__ void name() {}\nENTRY(k)", "910B3", ["AIV_ONLY"]),
        (
            "__global__ __aicore__ void k() { KERNEL_TASK_TYPE_DEFAULT(\nKERNEL_TYPE_AIV_ONLY); SyncAll<true>(); }",
            "910B3",
            ["MIX_AIV_1_0"],
        ),
    ],
)
def test_the_entry_gets_one_task_type_and_keeps_its_lines(source, chip, wanted):
    text = prepared(source, chip)
    assert [part.partition(")")[0] for part in text.split("KERNEL_TYPE_")[1:]] == wanted
    assert text.count("\n") == source.count("\n")


def test_asking_for_the_card_without_torch_npu_is_an_error_and_no_simulation(cli, monkeypatch):
    monkeypatch.setitem(sys.modules, "torch_npu", None)
    monkeypatch.setenv("WORKBENCH_NPU_REPEATS", "2")
    done = cli("run", "softmax", "--backend", "npu")
    assert (done.code, done.out) == (2, "")
    assert "ascend-workbench[npu]" in done.err


@pytest.mark.parametrize(
    ("name", "value"),
    [("NPU_TIMER", "clock"), ("NPU_REPEATS", "0"), ("NPU_DEVICES", "a"), ("NPU_SCOUT", "?"), ("BISHENG_FLAGS", "'")],
)
def test_a_bad_setting_is_named(monkeypatch, name, value):
    monkeypatch.setenv(f"WORKBENCH_{name}", value)
    with pytest.raises(wb.WorkbenchError, match=name):
        Settings.from_environment()


def test_doctor_builds_launches_and_times_and_prints_each_command(card, cli):
    done = cli("doctor", "--backend", "npu")
    assert done.code == 0, done.out
    for words in ("bisheng --npu-arch=dav-2201", "TASK_QUEUE_ENABLE=0", "Ascend910B3", "(measured, with profiler)"):
        assert words in done.out
    assert "ok   SyncAll" in done.out
    assert {entry["blocks"] for name in ("wb_probe_blocks", "wb_probe_sync") for entry in card.launches(name)} == {40}


@pytest.mark.slow
def test_doctor_finds_a_barrier_that_hangs(card, cli, monkeypatch):
    monkeypatch.setattr("workbench.backends.npu.launcher.need_of_mixing", lambda tree: None)
    monkeypatch.setattr("workbench.backends.doctor._lack_of_sync_all", lambda bench: "")
    monkeypatch.setattr("workbench.backends.doctor.BLOCKS_TIMEOUT_S", 5)
    card.replace(cann="8.2.RC1")
    done = cli("doctor", "--backend", "npu")
    assert done.code == 1
    assert "NO   SyncAll: A correct test kernel fails on the card: the card exceeds the run's deadline" in done.out


@pytest.mark.slow
@pytest.mark.parametrize(("script", "words"), [({"cann": "8.2.RC1"}, "CANN 8.3"), ({"soc": "Ascend310P3"}, "310P")])
def test_doctor_says_where_sync_all_is_lacking_and_that_the_rest_works(card, cli, script, words):
    card.replace(**script)
    done = cli("doctor", "--backend", "npu", "--json")
    blocks, barrier = done.json["checks"][-2:]
    assert (done.code, blocks["passed"], barrier["passed"], barrier["required"]) == (0, True, False, False)
    assert words in barrier["detail"]
    assert card.launches("wb_probe_sync") == []


def test_doctor_says_what_is_missing_and_that_the_simulator_works(cli, monkeypatch):
    monkeypatch.setitem(sys.modules, "torch_npu", None)
    monkeypatch.delenv("ASCEND_HOME_PATH", raising=False)
    done = cli("doctor")
    assert done.code == 0
    assert all(words in done.out for words in ("set_env.sh", "needs torch_npu", "The simulator works"))
    asked = cli("doctor", "--backend", "npu", "--json")
    assert (asked.code, asked.json["works"]) == (1, {"sim": True, "npu": False})


def test_doctor_names_a_missing_device(card, cli):
    card.replace(devices=0)
    assert "sees 0 devices" in cli("doctor").out


def test_ub_comes_from_canns_platform_file(tmp_path):
    folder = tmp_path / "aarch64-linux/data/platform_config"
    folder.mkdir(parents=True)
    (folder / "Ascend910B3.ini").write_text(
        "[SoCInfo]\nub_size=1\n[AICoreSpec]\nl1_size=2\nub_size=131072\n[Later]\nub_size=3\n"
    )
    assert (physical_ub_bytes(tmp_path, "Ascend910B3"), physical_ub_bytes(tmp_path, "Ascend910B4")) == (131072, 0)
    assert Card("Ascend910B3", "", "", physical_ub_bytes=131072).chip.ub_bytes == 131072 - 256
    assert Card("Ascend910B3", "", "", physical_ub_bytes=196608).chip == wb.chip("910B3")
