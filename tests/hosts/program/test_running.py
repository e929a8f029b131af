"""What a program can do, and how each way of going wrong is reported."""

import numpy as np
import pytest

import workbench as wb
from tests.hosts.program.programs import STEPS, error_of, line_of, space_of

X = np.arange(64, dtype=np.float32)
KNOBS = {
    "step": {"values": [1.0, 1.000001, 2.0], "constant": "STEP"},
    "copies": {"values": [1, 0], "constant": "COPIES_BACK"},
    "cores": {"values": [40, 8], "platform": "cores"},
}


@pytest.fixture
def run(tmp_path):
    def run_task(task, workload=None, timeout_s=60, backend="sim", **knobs):
        workload = {"args": task, **(workload or {})}
        return space_of(tmp_path, STEPS, workload, knobs=KNOBS, timeout_s=timeout_s, backend=backend).run("w0", **knobs)

    return run_task


@pytest.mark.slow
def test_host_code_between_launches_sees_the_first_ones_result(run):
    one, two = run("once"), run("dependent")
    assert (two.status, two.findings) == ("ok", ())
    np.testing.assert_array_equal(two.outputs, [X + 1, X + 11])
    assert two.latency_us == pytest.approx(2 * one.latency_us)
    assert two.breakdown.instructions["Load"] == 2
    assert two.breakdown.cores[0].end_us > one.latency_us


def check_pool(run):
    assert (run.status, [one.dtype for one in run.outputs]) == ("ok", [np.int32, np.float32])
    np.testing.assert_array_equal(run.outputs[0][:64], 0x01010101 + 7)
    np.testing.assert_array_equal(run.outputs[0][64:].view(np.float32), X)
    np.testing.assert_array_equal(run.outputs[1], X + 0.5)


def test_pointers_into_one_allocation_and_the_types_that_were_stored_there(run):
    check_pool(run("pool"))


def test_pointers_in_a_struct_and_in_device_memory(run):
    done = run("indirect")
    assert done.status == "ok"
    np.testing.assert_array_equal(done.outputs[0], X + 3)


@pytest.mark.slow
def test_pointers_reach_a_card_too(run, card):
    check_pool(run("pool", backend="npu"))
    done = run("indirect", backend="npu")
    assert (done.status, done.measured) == ("ok", True)
    np.testing.assert_array_equal(done.outputs[0], X + 3)


def test_a_captured_graph_runs_only_when_executed_and_events_time_it(run):
    done = run("graph")
    np.testing.assert_array_equal(done.outputs[0], X + 3)
    assert float(done.log) == pytest.approx(done.latency_us, rel=1e-4)


def test_new_memory_holds_zeros(run):
    assert run("unset").outputs[0].tobytes() == bytes(8)


def test_inputs_that_are_seeded_by_the_clock_repeat(run):
    assert run("random").status == "ok"


def test_it_is_told_of_the_chip_or_of_less(run):
    assert [run("chip", cores=cores).log for cores in (40, 8)] == ["Ascend910B3 40", "Ascend910B3 8"]


@pytest.mark.parametrize(
    ("task", "status", "message", "marker"),
    [
        ("overrun", "illegal", "reads bytes 128 to 384 of `from`, which holds 256 B", "the load"),
        ("long_copy", "crash", "a copy from the device reaches bytes 0 to 512 of an allocation of 256 B", "the copy"),
        ("freed", "crash", "argument 1 of the launch is given a pointer that was freed", "void step("),
        ("follow", "crash", "SIGSEGV (it dereferences a device pointer", "a device pointer"),
        ("no_blocks", "infeasible", "a launch asks for 0 blocks", "void step("),
        pytest.param("endless", "infeasible", "more than 1,000 launches", "void step(", marks=pytest.mark.slow),
        ("shell", "compile_error", "the program calls system", '"shell"'),
        ("nothing", "infeasible", "launches no kernel, and exits with status 2: usage: steps TASK", None),
        ("status", "wrong_result", "exits with status 3: y is wrong", None),
    ],
)
def test_what_goes_wrong_is_said_at_its_line(run, task, status, message, marker):
    done = run(task)
    assert done.status == status
    assert message in error_of(done).message
    assert error_of(done).line == (line_of(STEPS, marker) if marker else 0)


def test_a_hang_is_stopped(run):
    done = run("hang", timeout_s=1.5)
    assert (done.status, error_of(done).line, done.latency_us) == ("timeout", line_of(STEPS, '"hang"'), None)


@pytest.mark.slow
def test_a_candidate_is_held_to_what_the_untouched_program_copies_back(run):
    assert run("once", step=1.000001).status == "ok"
    assert "The reference is the untouched source's output" in error_of(run("once", step=2.0)).message
    assert "It has 0 outputs, and the untouched source has 1" in error_of(run("once", copies=0)).message
    assert run("verdict", {"expect": "test pass"}).status == "ok"
    assert (
        "does not print 'test pass': test failed"
        in error_of(run("verdict", {"expect": "test pass"}, step=1.000001)).message
    )


@pytest.mark.slow
def test_it_reads_the_users_files_and_changes_none(tmp_path):
    (tmp_path / "data" / "input").mkdir(parents=True)
    (X * 2).tofile(given := tmp_path / "data" / "input" / "x.bin")
    (tmp_path / "data" / "input" / "other.bin").write_text("unread")
    (notes := tmp_path / "notes.txt").write_text("some")
    space = space_of(tmp_path, STEPS, {"args": ["files", str(notes)], "cwd": "data"})
    before = {path: path.is_file() and path.read_bytes() for path in tmp_path.rglob("*")}
    done = space.run("w0")
    assert (done.status, done.findings, done.log) == ("ok", (), "0 input/other.bin")
    assert done.files == {"output/deep/y.bin": (X * 2 + 1).tobytes(), "../notes.txt": b"somemore"}
    assert {path: path.is_file() and path.read_bytes() for path in tmp_path.rglob("*")} == before
    assert set(space.data_files) == {given, notes, STEPS}

    (X * 3).tofile(given)
    again = space.run("w0")
    assert (again.status, again.outputs[0][1]) == ("ok", 4)
    given.rename(given.with_name("gone.bin"))
    assert space.run("w0").outputs[0][1] == 2


@pytest.mark.parametrize(
    ("workload", "head", "message"),
    [
        ({"arg": "x"}, {}, "Unknown key 'arg'. Did you mean 'args'"),
        ({"args": {"a": 1}}, {}, "In the workload 'w0', `args`"),
        ({"args": "'open"}, {}, "No closing quotation"),
        ({"defines": {"A B": 1}}, {}, "Cannot define 'A B'"),
        ({}, {"sources": ["lost.cpp"]}, "lost.cpp, which is not a file"),
        ({}, {"include": ["lost"]}, "lost does not exist"),
        ({}, {"reference": "golden.py:f"}, "`reference` is for an operator project"),
    ],
)
def test_a_mistake_in_the_space_is_named(tmp_path, workload, head, message):
    with pytest.raises(wb.WorkbenchError, match=message):
        space_of(tmp_path, STEPS, workload, **head)
