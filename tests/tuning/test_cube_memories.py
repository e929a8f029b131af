"""Caps, fronts and figures for memories other than UB, on a small real product."""

import pytest

import workbench as wb
from tests.backends.sim.cube.mixed import mixed_launch
from tests.toy.fixtures import *  # noqa: F403
from workbench import bundled
from workbench.launch.kernel import run_plan
from workbench.space.objective import Objective

SMALL = wb.Workload("small", {"m": 128, "n": 256, "k": 512})
KIB = 1024


@pytest.fixture(scope="module")
def space():
    return wb.Space.load("matmul")


@pytest.mark.slow
def test_the_winner_keeps_under_a_cap_on_l1_and_the_front_is_of_l1(space, tmp_path, cli):
    pins = [f"--set={name}={value}" for name, value in space.config().active.items() if name != "l1_k"]
    options = ["--workload", "heads", "--workload", "ragged", "--cap", "l1=200000", "--pareto", "--jobs", 1]
    done = cli("tune", "matmul", *pins, *options, "--out", tmp_path)
    study = wb.Study.open(tmp_path)
    assert {t.knobs["l1_k"]: t.used_bytes("l1") // KIB for t in study.trials} == {64: 96, 128: 192, 256: 384}
    assert "393,216 B of L1 is above the cap of 200,000 B" in study.default.reason
    assert study.best.knobs["l1_k"] < 256
    assert (study.memory, study.pareto_front[-1].knobs["l1_k"]) == ("L1", 64)
    assert f"with {study.best.used_bytes('L1'):,} B of L1" in done.out
    assert set(study.table()["l0c_bytes"]) == {128 * KIB}

    figure = wb.views.latency_vs_memory(study)
    assert figure.layout.xaxis.title.text == "L1 use (KiB)"
    assert {note.text for note in figure.layout.annotations} == {"L1 capacity", "L1 cap"}
    assert set(wb.views.latency_vs_memory(study, "l0b").data[0].x) == {64}


def test_a_cap_on_ub_has_one_place_however_it_is_given(space):
    objective = space.narrow(ub_cap_bytes=1).narrow(caps_bytes={"ub": 5, " l0a": 7}, memory="l0c").objective
    assert objective == Objective(ub_cap_bytes=5, caps_bytes={"L0A": 7}, memory="L0C")
    assert objective.caps == {"UB": 5, "L0A": 7}


@pytest.mark.parametrize(
    ("objective", "message"),
    [
        ({"caps_bytes": {"LOC": 1}}, "Did you mean 'L0C'"),
        ({"caps_bytes": {"L1": 0}}, "greater than 0"),
        ({"memory": "L2"}, "Unknown memory"),
        ({"caps_bytes": {"L1": 1}}, "L1, which is not simulated on 310P"),
    ],
)
def test_a_cap_that_cannot_hold_is_refused(objective, message):
    with pytest.raises(wb.WorkbenchError, match=message):
        wb.Space.load(bundled.folder("search_spaces") / "softmax.toml", "310P").narrow(**objective)


def test_the_map_shows_every_memory_that_was_used_or_the_one_asked_for(space):
    run = space.evaluate(SMALL, space.config(), advice=False)
    whole, one = wb.views.memory_map(run), wb.views.memory_map(run, "l0a")
    assert whole.layout.title.text == "Memory map: L1 75%, L0A 50%, L0B 100%, L0C 100%"
    assert whole.layout.yaxis.ticktext[1] == "L1: bL1_  (2 x 131,072 B)"
    assert (one.data[0].base, one.data[0].x) == ((0, 16), (16, 16))
    assert not wb.views.ub_map(run).data


def test_the_timeline_of_a_mixed_kernel_has_a_core_of_each_kind():
    run = run_plan(mixed_launch(2, 3)[0], explain=True, advice=False)
    figure = wb.views.pipe_timeline(run)
    drawn = [
        label.partition("  ")[0]
        for label, bars in zip(figure.layout.yaxis.ticktext, figure.data, strict=True)
        if bars.x
    ]
    assert {"cube Cube (Mmad)", "cube Fixpipe", "vector Vector", "vector MTE3 (store)"} <= set(drawn)
