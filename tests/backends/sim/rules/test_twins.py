"""Each rule has a faulty kernel that gives exactly the marked findings, and a corrected twin that gives none."""

import re
import shlex
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import workbench as wb
from workbench.backends import sim
from workbench.launch.findings import KINDS
from workbench.toolchain.clang import clang

# Stated apart from KINDS, so that a change of status there has to be meant. Any other kind is `illegal`.
STATUSES = {
    "ok": {
        "uninitialised_read",
        "mode_left_on",
        "leaked_tensor",
        "leaked_flag",
        "reserved_event_id",
        "not_promised",
        "division_by_zero",
        "operand_layout",
        "unsized_tensor",
        "unfinished_copy",
        "missing_scheduler",
        "wrong_mem_bar",
        "repeated_store",
    },
    "ub_overflow": {"ub_overflow", "reserved_ub", "cube_overflow", "simt_cache"},
    "compile_error": {"unsupported_call"},
    "race": {"pipe_race", "core_race", "cache_line_conflict", "stale_cache", "register_race", "thread_race"},
    "deadlock": {
        "unmatched_wait",
        "no_free_buffer",
        "too_many_queue_buffers",
        "event_ids_exhausted",
        "barrier_deadlock",
        "unit_flag_hang",
        "flag_overflow",
        "thread_deadlock",
    },
    "crash": {"crash"},
}


def status_of(kind):
    return next((status for status, kinds in STATUSES.items() if kind in kinds), "illegal")


def place(kind, line, buffer, other_line):
    """Between cores, which of two lines comes second is up to the schedule."""
    return (
        kind,
        buffer,
        frozenset((line, other_line)) if kind in ("core_race", "repeated_store") else (line, other_line),
    )


def check(case, run):
    shown = "\n".join([case.name, *map(str, run.findings)])
    assert {item.file for item in run.findings} <= {str(case.file)}, shown
    found = {place(item.kind, item.line, item.buffer, item.other_line) for item in run.findings}
    assert found == {place(*mark, case.other_line) for mark in case.marks}, shown


def test_the_fault_is_named(each_case):
    run = each_case.run(faulty=True)
    check(each_case, run)
    statuses = [status_of(kind) for kind, _, _ in each_case.marks]
    assert run.status == next((status for status in statuses if status != "ok"), "ok")
    for item in run.findings:
        assert item.severity == ("warning" if status_of(item.kind) == "ok" else "error")
        assert item.fix
        assert not re.search(r"[{}]|None", item.message)
        assert item.other_line is None or (item.other_file == item.file and f"line {item.other_line}" in item.message)
    if run.status in ("ub_overflow", "deadlock", "crash"):
        assert run.latency_us is None
    if run.status in ("ok", "race"):
        assert run.latency_us > 0


def test_buffers_declared_on_one_line_have_their_own_names(cases):
    buffers = cases["second_buffer_of_a_line"].run(faulty=False).buffers
    assert [buffer.name for buffer in buffers[-2:]] == ["leftBuf", "rightBuf"]


def test_the_twin_is_clean(each_case):
    run = each_case.run(faulty=False)
    assert [str(item) for item in run.findings] == []
    assert run.status == "ok"


@pytest.mark.parametrize("seed", [1, 2, 3])
def test_verdicts_between_cores_do_not_depend_on_the_schedule(cases, seed):
    for case in cases.values():
        if case.options.get("blocks", 1) > 1:
            check(case, case.run(faulty=True, schedule_seed=seed))
            assert case.run(faulty=False, schedule_seed=seed).findings == (), case.name


def test_every_kind_that_the_engine_reports_has_a_twin(cases):
    source = "".join(file.read_text() for file in (Path(sim.__file__).parent / "engine").rglob("*.cpp"))
    reported = {word for word in re.findall(r'"(\w+)"', source) if word in KINDS}
    assert set(re.findall(r'report\(\s*\{"(\w+)"', source)) <= set(KINDS)
    covered = {kind for case in cases.values() for kind, _, _ in case.marks}
    # These need a deadline, an entry of their own, values=False, or a waiver.
    assert reported - covered == {"timeout", "missing_scheduler", "computed_value", "reserved_ub"}
    before_or_after_the_run = {"infeasible", "compile_error", "tiling_field_unset", "wrong_result", "missing_file"}
    before_or_after_the_run |= {"unused_constant"}
    assert {name for name, kind in KINDS.items() if kind.severity != "advice"} - reported - {
        "aborted"
    } == before_or_after_the_run


@pytest.mark.parametrize(
    ("qualifier", "kinds"),
    [
        ("__vector__", ["missing_scheduler"]),
        ("__mix__(0, 1)", []),
        ("__cube__", ["missing_scheduler"]),
        ("__mix__(1, 0)", []),
    ],
)
def test_signals_between_cores_need_a_mixed_launch(qualifier, kinds):
    source = f"""#include "kernel_operator.h"
    __global__ {qualifier} void k() {{
        AscendC::SyncAll();
        AscendC::CrossCoreSetFlag<0, PIPE_MTE3>(0);
        AscendC::CrossCoreWaitFlag(0);
    }}"""
    findings = wb.Kernel.from_source(source).run(blocks=2).findings
    assert [(item.kind, item.line) for item in findings] == [(kind, line) for kind in kinds for line in (3, 4)]


def test_the_closing_barrier_of_a_kernel_with_no_pipe_is_not_advised_away():
    source = """#include "kernel_operator.h"
    __global__ __aicore__ void k() {
        AscendC::PipeBarrier<PIPE_ALL>();
        AscendC::PipeBarrier<PIPE_ALL>();
    }"""
    findings = wb.Kernel.from_source(source).run(explain=True).findings
    assert [(item.kind, item.line) for item in findings] == [("needless_barrier", 3)]


def test_a_waived_error_stays_in_sight_and_the_run_ends_ok(cases):
    for case in cases.values():
        kinds = {kind for kind, _, _ in case.marks}
        if not all(KINDS[kind].is_waivable for kind in kinds):
            continue
        run = case.run(faulty=True, waive=kinds)
        if run.latency_us is None:
            assert run.status != "ok", case.name
            assert any(item.severity == "error" for item in run.findings), case.name
        else:
            assert run.status == "ok", case.name
            assert {(item.kind, item.severity, item.waived) for item in run.findings} == {
                (kind, "warning", True) for kind in kinds
            }


def test_a_waiver_covers_only_its_own_kind(cases):
    assert cases["compute_before_the_load_ends"].run(faulty=True, waive="core_race").status == "race"


def test_a_misspelt_waiver_is_refused(cases):
    with pytest.raises(wb.WorkbenchError, match="pipe_race"):
        cases["compute_before_the_load_ends"].run(faulty=True, waive="pipe-race")


def test_the_compiler_orders_what_the_author_must_without_auto_sync(cases):
    by_hand = [case for case in cases.values() if case.options.get("auto_sync") is False]
    assert len(by_hand) >= 3
    assert [case.run(faulty=True, auto_sync=True).findings for case in by_hand] == [()] * len(by_hand)


def test_a_race_between_two_files_names_both(tmp_path):
    header, main = tmp_path / "load.h", tmp_path / "main.cpp"
    header.write_text("\n\n__aicore__ inline void Load(Ub& ub) { DataCopy(ub.c, ub.x, 8); }\n")
    main.write_text(
        """#include "bench.h"
        #include "load.h"
        extern "C" __global__ __aicore__ void race(GM_ADDR x) {
            Gm gm;
            gm.x.SetGlobalBuffer((__gm__ float*)x);
            Ub ub(gm);
            Load(ub);
            for (int i = 0; i < 3; ++i) Adds(ub.a, ub.c, 1.0f, 8);
        }"""
    )
    kernel = wb.Kernel(main, include_dirs=[Path(__file__).with_name("cases")])
    [found] = kernel.run(np.zeros(256, np.float32), blocks=2).findings
    assert (found.file, found.line, found.other_file, found.other_line) == (str(main), 8, str(header), 3)
    assert found.count == 6
    assert found.message == (
        "V reads `cBuf` while MTE2 may still be writing it at load.h:3: nothing orders them (HardEvent::MTE2_V)"
    )


@pytest.mark.slow
def test_an_engine_built_by_clang_gives_the_same_verdicts(cases, monkeypatch):
    built_in = Path(clang().command[0]).parent / "lib" / "include"
    command = [*clang().command, "--driver-mode=g++", "-Qunused-arguments", "-idirafter", str(built_in)]
    monkeypatch.setenv("CXX", shlex.join(command))
    for case in cases.values():
        if "chip" not in case.options:
            check(case, case.run(faulty=True))
            assert case.run(faulty=False).findings == (), case.name


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "chip"),
    [
        ("vector_after_vector_by_hand", "950PR"),
        ("vector_after_vector_by_hand", "310B"),
        ("compare_drops_its_tail", "950PR"),
        ("no_closing_barrier", "950PR"),
    ],
)
def test_some_rules_do_not_hold_on_newer_chips(cases, name, chip):
    run = replace(cases[name], options=cases[name].options | {"chip": chip}).run(faulty=True)
    assert (run.status, run.findings) == ("ok", ())
