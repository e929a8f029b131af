"""The pre-check, timing and faults, on the stand-in card. A launch's block count picks its fault."""

import os
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numpy as np
import pytest

import workbench as wb
from tests.backends.launching import expected, launch, ramp
from workbench.errors import BackendError
from workbench.launch import backends
from workbench.launch.kernel import run_plan

run = partial(run_plan, backend="npu")


@pytest.mark.parametrize("fault", ["overflow", "race", "deadlock"])
def test_what_the_precheck_refuses_never_reaches_the_card(card, fault):
    done = run(launch(fault=fault))
    assert "kept from the card" in done.findings[0].message
    assert (done.latency_us, card.launches("contract")) == (None, [])


def test_the_time_is_the_cards_and_the_simulated_one_is_kept_beside_it(card):
    usual_us = run(launch()).latency_us
    card.behave(scales={4: 2})
    done = run(launch())
    assert done.measurement.simulated_us == run_plan(launch()).latency_us
    assert done.latency_us == pytest.approx(2 * usual_us, rel=0.05)
    assert (done.measurement.timer, len(done.measurement.samples_us)) == ("profiler", 7)


@pytest.mark.parametrize("l2", ["cold", "warm"])
def test_no_l2_state_is_carried_from_one_launch_to_the_next(card, l2):
    assert run(launch(), l2=l2).measurement.l2 == l2
    assert {entry["is_warm"] for entry in card.launches("contract")[1:]} == {l2 == "warm"}


def test_a_clock_ramp_and_outliers_leave_the_median_alone(card):
    steady = run(launch())
    card.behave(ramp=6, outliers=4)
    noisy = run(launch())
    assert noisy.latency_us == steady.latency_us == min(noisy.measurement.samples_us)
    assert noisy.measurement.p90_us > 3 * noisy.latency_us


@pytest.mark.parametrize(
    ("fault", "words"), [("zero", "impossible"), ("nan", "impossible"), ("refuse", "0 of 7 launches")]
)
def test_an_impossible_time_is_no_latency(card, fault, words):
    card.behave(faults={3: fault})
    done = run(launch(3))
    assert (done.status, done.latency_us) == ("crash", None)
    assert words in done.findings[0].message


def test_a_time_below_the_bandwidth_bound_is_no_latency(card):
    card.behave(faults={16: "instant"})
    done = run(launch(16))
    assert (done.status, done.latency_us) == ("crash", None)
    assert "the bytes need" in done.findings[0].message


@pytest.mark.parametrize(
    ("fault", "status", "words"),
    [("exception", "crash", "507035): The DDR"), ("hang", "timeout", "deadline of 2 s"), ("segfault", "crash", "-11")],
)
def test_after_a_fault_a_new_worker_is_proven_before_it_is_used(card, fault, status, words):
    card.behave(faults={3: fault})
    done = run(launch(3), timeout_s=2)
    assert (done.status, done.latency_us) == (status, None)
    assert words in done.findings[0].message
    old = card.launches("contract")[0]["pid"]
    card.forget()
    assert run(launch()).status == "ok"
    assert card.launches("wb_probe")[0]["pid"] == card.launches("contract")[0]["pid"] != old
    with pytest.raises(ProcessLookupError):
        os.kill(old, 0)


def test_a_device_that_stays_broken_stops_everything(card):
    card.behave(faults={3: "brick"})
    assert run(launch(3)).status == "crash"
    with pytest.raises(BackendError, match="has not recovered"):
        run(launch())


def test_timers_are_never_mixed(card):
    run(launch())
    card.behave(profiler=False)
    with pytest.raises(BackendError, match="WORKBENCH_NPU_TIMER=events"):
        run(launch())
    card.replace(profiler="raises")
    assert backends.get("npu").versions()["timer"] == "events"
    card.behave(profiler=True)
    done = run(launch())
    assert done.measurement.timer == "events"
    assert done.latency_us == pytest.approx(done.measurement.simulated_us + 4, rel=0.1)


def test_without_the_precheck_the_guards_and_the_compiler_still_speak(card, monkeypatch):
    monkeypatch.setenv("WORKBENCH_NPU_SCOUT", "off")
    assert "32 guard bytes after `y`" in run(launch(fault="past_the_end")).findings[0].message
    assert run(launch(fault="write_input")).findings[0].kind == "input_write"
    refused = run(launch(constants={"COUNT": 3}))
    assert (refused.status, refused.findings[0].line) == ("compile_error", 10)


def test_each_device_has_one_worker_and_the_chip_is_the_cards(card, monkeypatch):
    monkeypatch.setenv("WORKBENCH_NPU_DEVICES", "0, 1")
    card.replace(devices=2, soc="Ascend910B4")
    with ThreadPoolExecutor(4) as threads:
        runs = list(threads.map(lambda blocks: run(launch(blocks)), range(1, 7)))
    for blocks, done in enumerate(runs, 1):
        np.testing.assert_array_equal(done.outputs[0], expected(ramp(blocks)))
    assert {done.chip for done in runs} == {"910B4"}
    assert sorted(device for device, _ in {(one["device"], one["pid"]) for one in card.launches("contract")}) == [0, 1]
    calibrated = wb.chip("910B4", launch_ns=1)
    assert backends.get("npu").chip_for(calibrated) is calibrated
