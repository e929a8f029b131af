"""What every backend owes its callers. With WORKBENCH_TEST_CARD=1, `npu` is the machine's real card."""

import os
from functools import partial

import numpy as np
import pytest

import workbench as wb
from tests.backends.launching import expected, launch, ramp
from tests.stand_in.fixtures import machine  # noqa: F401
from workbench.launch import backends
from workbench.launch.kernel import run_plan

IS_REAL = os.environ.get("WORKBENCH_TEST_CARD") == "1"


@pytest.fixture(scope="module", params=backends.names())
def backend(request):
    if request.param == "npu" and not IS_REAL:
        request.getfixturevalue("machine")
    return request.param


@pytest.fixture
def run(backend):
    return partial(run_plan, backend=backend)


def test_every_kind_of_argument_arrives(run, backend):
    done = run(launch())
    assert (done.status, done.backend, done.measured) == ("ok", backend, backend == "npu"), done.findings
    np.testing.assert_array_equal(done.outputs[0], expected(ramp(4)))
    assert done.latency_us > 0
    assert (done.ub_bytes, done.buffers[0].name) == (256, "buffer")
    assert (done.measurement is not None, done.breakdown is None) == (done.measured, done.measured)


def test_an_optional_input_is_null_only_when_absent(run):
    np.testing.assert_array_equal(run(launch(bias=ramp(1))).outputs[0], expected(ramp(4)) + 100)


def test_a_tiling_key_and_constants_reach_the_build(run):
    done = run(launch(tiling_key=2, constants={"COUNT": 32}, blocks=1))
    np.testing.assert_array_equal(done.outputs[0][:32], expected(ramp(1), np.abs)[:32])
    assert np.isnan(done.outputs[0][32:]).all()


def test_an_in_place_argument_is_updated_once_and_the_callers_array_never(run):
    counts = np.full(256, 5, np.float32)
    np.testing.assert_array_equal(run(launch(counter=wb.InOut(counts))).outputs[1], 6)
    np.testing.assert_array_equal(counts, 5)


def test_a_half_writer_shows_right_after_a_correct_kernel(run):
    run(launch())
    rows = run(launch(fault="write_half")).outputs[0].reshape(4, 64)
    assert np.isnan(rows[:, 32:]).all()
    assert not np.isnan(rows[:, :32]).any()


def test_the_launches_of_a_plan_share_buffers_and_add_their_times(run):
    middle, counter = wb.Out(256, np.float32), wb.InOut(np.zeros(256, np.float32))
    done = run([launch(y=middle, counter=counter), launch(x=middle, counter=counter)], l2="warm")
    np.testing.assert_array_equal(done.outputs[2], expected(expected(ramp(4))))
    np.testing.assert_array_equal(done.outputs[1], 2)
    assert done.latency_us > 1.3 * run(launch(), l2="warm").latency_us


@pytest.mark.parametrize(
    ("fault", "status", "kind"),
    [
        ("past_the_end", "illegal", "gm_write_out_of_bounds"),
        ("write_input", "illegal", "input_write"),
        ("overflow", "ub_overflow", "ub_overflow"),
        ("race", "race", "pipe_race"),
        ("deadlock", "deadlock", "barrier_deadlock"),
    ],
)
def test_a_fault_is_a_value_and_the_next_run_is_unharmed(run, fault, status, kind):
    done = run(launch(fault=fault))
    assert (done.status, done.findings[0].kind) == (status, kind)
    assert run(launch()).status == "ok"


def test_a_compile_error_is_at_the_users_line(run):
    done = run(launch(constants={"COUNT": 3}))
    assert (done.status, done.latency_us, done.findings[0].line) == ("compile_error", None, 10)


def test_misuse_raises(run):
    with pytest.raises(wb.WorkbenchError, match="takes 8 arguments"):
        run(wb.Launch(launch().kernel, ramp(1)))


def test_versions_are_text(backend):
    versions = backends.get(backend).versions()
    assert versions["compiler"]
    assert all(isinstance(value, str) for value in versions.values())


@pytest.mark.parametrize("name", ["graph_softmax", *["activations", "softmax", "fused_bias_softmax", "spmm"] * IS_REAL])
def test_a_bundled_operator_verifies(backend, name):
    space = wb.Space.load(name, backend=backend)
    done = space.run(space.workloads[0].name)
    assert done.status == "ok", done.findings
