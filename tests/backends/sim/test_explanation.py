import json
from itertools import pairwise
from pathlib import Path

import numpy as np
import pytest

import workbench as wb
from workbench.backends.sim import job

SOURCE = Path(__file__).with_name("slow_ways.cpp")
TILES, TILE = 16, 8192
CONFLICT, WIDE, TINY, UNBALANCED, NEEDLESS = (1 << bit for bit in range(5))


def run(faults=0, **options):
    x = np.arange(TILES * TILE, dtype=np.float32)
    result = wb.Kernel(SOURCE).run(x, wb.Out(x.shape, np.float32), TILES, faults, blocks=2, **options)
    assert result.status == "ok"
    assert np.array_equal(result.outputs[0], x + 1)
    return result


def line_of(mark):
    return next(number for number, text in enumerate(SOURCE.read_text().splitlines(), 1) if f"@{mark}" in text)


def test_a_sound_kernel_gets_no_advice():
    assert run().findings == ()


@pytest.mark.parametrize(
    ("fault", "kind", "mark"),
    [(CONFLICT, "bank_conflict", "conflict"), (NEEDLESS, "needless_barrier", "needless")],
)
def test_advice_names_the_line_and_the_saving_that_mending_it_gives(fault, kind, mark):
    slow = run(fault)
    (advice,) = slow.findings
    assert (advice.severity, advice.kind, advice.file, advice.line) == ("advice", kind, str(SOURCE), line_of(mark))
    assert advice.saving_us == pytest.approx(slow.latency_us - run().latency_us, rel=0.05)
    assert "simulated" in advice.message


def test_a_barrier_that_one_flag_could_replace():
    slow = run(WIDE, chip=(chip := wb.chip("910B3", core_store_gb_s=50)))
    (advice,) = slow.findings
    assert (advice.kind, advice.line) == ("barrier_could_be_flag", line_of("wide"))
    assert "a MTE2_V flag" in advice.message
    assert advice.saving_us == pytest.approx(slow.latency_us - run(chip=chip).latency_us, rel=0.05)


@pytest.mark.parametrize(("fault", "kind"), [(TINY, "tiny_transfers"), (UNBALANCED, "unbalanced_cores")])
def test_advice_that_estimates_its_saving(fault, kind):
    slow = run(fault)
    (advice,) = slow.findings
    assert (advice.kind, advice.line) == (kind, line_of("tiny") if fault == TINY else 0)
    assert advice.saving_us == pytest.approx(slow.latency_us - run().latency_us, rel=0.4)


def test_breakdown_adds_up():
    result = run()
    breakdown = result.breakdown
    assert breakdown.instructions == {"Load": TILES, "Add": TILES, "Store": TILES, "Duplicate": 2}
    assert breakdown.read_bytes == breakdown.written_bytes == TILES * TILE * 4
    assert result.bandwidth_gb_s == pytest.approx(2 * TILES * TILE * 4 / result.latency_us / 1e3)
    assert result.over_lower_bound > 1
    assert breakdown.lines[0].line == line_of("tiny")
    for pipe, busy_us in breakdown.busy_us.items():
        assert 0 < busy_us < result.latency_us
        assert sum(line.busy_us[pipe] for line in breakdown.lines) == pytest.approx(busy_us)


def test_the_trace_holds_every_pipes_busy_time(tmp_path):
    with pytest.raises(wb.WorkbenchError, match="explain=True"):
        run().write_trace(tmp_path / "trace.json")
    result = run(explain=True)
    trace = json.loads(result.write_trace(tmp_path / "trace.json").read_text())
    adds = [event for event in trace["traceEvents"] if event["name"] == "Add"]
    assert len(adds) == TILES
    assert {event["args"]["source"] for event in adds} == {f"{SOURCE}:{line_of('conflict')}"}
    loads_us = sum(event["dur"] for event in trace["traceEvents"] if event["name"] == "Load" and event["pid"] == 1)
    assert loads_us == pytest.approx(result.breakdown.cores[1].busy_us["MTE2"], abs=TILES * 1e-3)
    assert trace["otherData"]["timing"] == "simulated"


def test_no_slices_overlap_once_perfetto_has_rounded_them(tmp_path):
    trace = json.loads(run(explain=True).write_trace(tmp_path / "trace.json").read_text())
    slices = sorted(
        ((event["pid"], event["tid"]), round(event["ts"] * 1e3), round(event["dur"] * 1e3))
        for event in trace["traceEvents"]
        if event["ph"] == "X"
    )
    gaps_ns = [after[1] - start - length for (pipe, start, length), after in pairwise(slices) if after[0] == pipe]
    assert min(gaps_ns) == 0


def test_the_timeline_is_bounded(monkeypatch):
    monkeypatch.setattr(job, "MOST_TIMELINE_SPANS", 50)
    breakdown = run(explain=True).breakdown
    assert (len(breakdown.timeline), breakdown.timeline_truncated) == (50, True)
