"""Bounds, alignment, and kernels that crash, hang or do not compile: each costs one run, and says why."""

from pathlib import Path

import numpy as np
import pytest

import workbench as wb

SOURCE = Path(__file__).with_name("failures.cpp")
NONE, ROUNDS_UP, RAW_OVERRUN, NULL_POINTER, ENDLESS = range(5)


def rows(width=8, count=3):
    return np.arange(count * width, dtype=np.float32).reshape(count, width)


def double(x, offset=0, fault=NONE, constants=None, count=None, **options):
    scalars = map(np.uint32, (len(x) if count is None else count, x.shape[1], offset, fault))
    return wb.Kernel(SOURCE, constants=constants).run(x, wb.Out(x.shape, np.float32), *scalars, **options)


def line_of(text):
    return next(number for number, line in enumerate(SOURCE.read_text().splitlines(), 1) if text in line)


def errors(run):
    return [(item.kind, item.line, item.buffer) for item in run.findings if item.severity == "error"]


def test_an_offset_of_one_float_is_refused_and_eight_pass():
    run = double(rows(), offset=1)
    assert (run.status, errors(run)) == ("illegal", [("misaligned", line_of("// load"), "rowBuf")])
    assert "DataCopyPad starts at byte offset 4 of `rowBuf`" in run.findings[0].message
    assert double(rows(), offset=8).status == "ok"


@pytest.mark.parametrize("width", [1, 7, 9, 63, 64])
def test_rows_of_odd_widths_are_written_exactly(width):
    run = double(rows(width))
    assert run.status == "ok"
    np.testing.assert_array_equal(run.outputs[0], 2 * rows(width))


def test_a_tail_rounded_up_to_a_block_passes_the_output():
    run = double(rows(7), fault=ROUNDS_UP)
    assert (run.status, errors(run)) == ("illegal", [("gm_write_out_of_bounds", line_of("rounded up"), "out")])
    assert "bytes 56 to 88 of `out`, which holds 84 B" in run.findings[0].message


def test_one_element_more_than_the_buffer_holds():
    run = double(rows(65))
    assert (run.status, errors(run)[0]) == ("illegal", ("ub_write_out_of_bounds", line_of("// load"), "rowBuf"))


def test_a_raw_pointer_one_element_past_the_output_is_named_with_its_line():
    run = double(rows(7), fault=RAW_OVERRUN)
    assert (run.status, errors(run)) == ("illegal", [("gm_write_out_of_bounds", 27, "out")])


@pytest.mark.parametrize(("fault", "status", "timeout_s"), [(NULL_POINTER, "crash", 60), (ENDLESS, "timeout", 0.5)])
def test_a_crash_or_an_endless_loop_costs_one_run(fault, status, timeout_s):
    run = double(rows(), fault=fault, timeout_s=timeout_s)
    assert (run.status, run.latency_us, errors(run)) == (status, None, [(status, line_of("last call"), None)])
    assert double(rows()).status == "ok"


def test_a_kernel_that_skips_a_row_cannot_borrow_it_from_the_run_before():
    assert not np.isnan(double(rows()).outputs[0]).any()
    assert np.isnan(double(rows(), count=2).outputs[0]).all(axis=1).tolist() == [False, False, True]


def test_a_compile_error_keeps_the_message_and_the_line():
    run = double(rows(), constants={"TILE": 60})
    assert (run.status, run.latency_us) == ("compile_error", None)
    [found] = run.findings
    assert (found.file, found.line) == (str(SOURCE), line_of("static_assert"))
    assert "TILE must be whole blocks" in found.message


def test_a_compiler_killed_by_a_signal_fails_one_run(tmp_path, monkeypatch):
    doomed = tmp_path / "doomed"
    doomed.write_text('#!/bin/sh\n[ "$1" = --version ] && echo "doomed 1.0" && exit\nkill -KILL $$\n')
    doomed.chmod(0o755)
    with monkeypatch.context() as patch:
        patch.setenv("CXX", str(doomed))
        run = double(rows())
    assert run.status == "aborted"
    assert "killed by signal 9" in run.findings[0].message
    assert double(rows()).status == "ok"
