import json

import pytest

import workbench as wb
from workbench.export.writing import prepare


def spans(config):
    return [(one.low["size"], one.high["size"], one.knobs["blocks"]) for one in config.ranges]


@pytest.fixture
def two_regimes(toy, script):
    """Many blocks cost time to launch, so they suit only the large workload."""
    script.latency_us = lambda call: call.blocks + call.size / call.blocks / 100 * (call.size > 20_000) + 1 / call.tile
    toy.space(
        knobs={"tile": {"values": [1024], "constant": "TILE"}, "blocks": [2, 1, 32]},
        constraints=[],
        objective={"stop_early": False},
    )
    return toy.tune(3)


def test_json_says_what_won_where_and_how_it_was_timed(toy, script):
    study = toy.tune(6)
    config = json.loads(study.export(toy.folder / "results/double.json").read_text())
    assert (config["knobs"], config["constants"]) == (study.best.knobs, {"TILE": study.best.knobs["tile"]})
    assert [config[key] for key in ("chip", "backend", "measured", "timing")] == ["910B3", "sim", False, "simulated"]
    assert (config["latency_us"], config["speedup"]) == pytest.approx((study.best.latency_us, study.speedup))
    assert config["source_hash"] == study.manifest.sources.digest
    assert [(one["low"], one["high"]) for one in config["ranges"]] == [({"size": 1032}, {"size": 65536})]


def test_shapes_are_split_and_each_range_runs_at_its_edges_and_between(two_regimes, script):
    script.calls.clear()
    assert spans(prepare(two_regimes).config) == [(1032, 16384, 1), (16385, 65536, 32)]
    ran = {(call.size, call.blocks) for call in script.calls}
    assert ran >= {(1032, 1), (2055, 1), (4096, 1), (16384, 1), (16385, 32), (65536, 32)}
    assert spans(prepare(two_regimes, trial=0).config) == [(1032, 65536, 2)]


def test_a_range_whose_config_fails_between_shapes_falls_back(two_regimes, script):
    script.status = lambda call: "ub_overflow" if (call.size, call.blocks) == (16385, 32) else "ok"
    config = prepare(two_regimes).config
    assert spans(config) == [(1032, 16384, 1), (16385, 65536, 1)]
    assert "ub_overflow on large with size=16385" in config.notes[0]


@pytest.mark.slow
def test_where_no_config_passes_between_shapes_only_the_tuned_ones_match(toy):
    """The real kernel copies whole 32 B blocks, so it is wrong at odd sizes."""
    config = prepare(toy.tune(1)).config
    assert spans(config) == [(size, size, 2) for size in (1032, 4096, 65536)]
    assert "only the tuned shapes" in config.notes[0]
    assert config.select(size=2055) is None


def test_an_operator_that_takes_only_aligned_sizes_is_verified_between_shapes_too(toy, script):
    toy.edit(
        "host.py",
        '        x = inputs["x"]',
        '        x = inputs["x"]\n        if x.size % 8: raise wb.WorkbenchError("odd")',
    )
    config = prepare(toy.tune(2)).config
    sizes = {shape["size"] for shape in config.ranges[0].verified}
    assert (sizes > {1032, 2056, 4096, 16392, 65536}, {size % 8 for size in sizes}, config.notes) == (True, {0}, [])


def test_an_edited_space_or_chip_profile_stops_an_export(toy, script):
    (toy.folder / "own.toml").write_text('extends = "910B3"\n[parameters]\nclock_mhz = 1700\n')
    toy.space(chip="own.toml")
    study = toy.tune(2)
    toy.edit("double.toml", "operator", "# A comment changes nothing.\noperator")
    assert prepare(study).config.chip == "own"
    for name, old, new, message in [
        ("double.toml", "65536", "32768", "space's workloads.large.size was 65536"),
        ("own.toml", "1700", "1600", "clock_mhz was 1700"),
    ]:
        toy.edit(name, old, new)
        with pytest.raises(wb.WorkbenchError, match=message):
            prepare(wb.Study.open(toy.out))
        toy.edit(name, new, old)


@pytest.mark.parametrize("format", ["json", "header", "patch"])
def test_nothing_is_written_if_the_winner_no_longer_passes_or_the_source_changed(toy, script, format):
    study, target = toy.tune(2), toy.folder / "exported"
    script.status = lambda call: "wrong_result"
    with pytest.raises(wb.WorkbenchError, match="wrong_result on small"):
        study.export(target, format)
    toy.edit("double.h", "2.0f", "2.5f")
    with pytest.raises(wb.WorkbenchError, match=r"double.h was edited"):
        study.export(target, format)
    assert not target.exists()


def test_an_export_never_overwrites_the_study_or_its_sources(toy, script):
    study = toy.tune(1)
    for target in (toy.folder / "double.h", toy.file, toy.out / "study.json"):
        with pytest.raises(wb.WorkbenchError, match="own files or sources"):
            study.export(target, "header")


def test_types_get_ranges_of_their_own_once_every_workload_has_one(toy, script):
    toy.edit("double.toml", "size = 1032", 'size = 1032\ndtype = "float16"')
    assert "ignore `dtype`" in prepare(toy.tune(1)).config.notes[0]
    toy.space(parameters={"dtype": "float32"})
    config = prepare(toy.tune(1, fresh=True)).config
    assert [(one.exact["dtype"], one.low["size"]) for one in config.ranges] == [("float32", 4096), ("float16", 1032)]


def test_a_selector_that_a_workload_lacks_is_named(toy, script):
    toy.space(export={"shape": ["rows"]})
    with pytest.raises(wb.WorkbenchError, match="selects by 'rows', and the workload 'small' has None"):
        prepare(toy.tune(1))
