"""A study that an earlier release made still exports, and the export says whose times it gives."""

import json
import shutil

import pytest

import workbench as wb
from workbench import bundled
from workbench.export.writing import prepare

EARLIER = {"engine": "earlier", "compiler": "g++ 12"}


def as_released(toy, change=lambda manifest: None):
    """The study, with its manifest as the first release would have written it."""
    manifest = json.loads((toy.out / "study.json").read_text()) | {"versions": EARLIER}
    manifest.pop("is_bundled")
    manifest["as_written"].pop("the chip file's", None)
    change(manifest)
    (toy.out / "study.json").write_text(json.dumps(manifest))
    return wb.Study.open(toy.out)


def test_the_studys_times_are_given_and_todays_engine_verifies(toy, script):
    before = toy.tune(3)
    script.latency_us = lambda call: 1000.0
    config = prepare(as_released(toy)).config
    assert (config.latency_us, config.speedup) == pytest.approx((before.best.latency_us, before.speedup))
    assert (config.versions, config.verified_with) == (EARLIER, before.manifest.versions)
    assert "The times are the study's own, from engine earlier" in config.notes[0]
    script.status = lambda call: "crash"
    with pytest.raises(wb.WorkbenchError, match="crash on small"):
        prepare(wb.Study.open(toy.out))


@pytest.mark.slow
def test_times_that_may_rest_on_an_unrecorded_file_are_not_given(toy, script):
    today = toy.tune(3).manifest.versions
    script.latency_us = lambda call: 1000.0
    config = prepare(as_released(toy, lambda manifest: manifest["sources"]["files"].pop("host.py"))).config
    assert (config.latency_us, config.speedup, config.versions) == (pytest.approx(1000), pytest.approx(1), today)
    assert "this export's own" in config.notes[0]


@pytest.mark.slow
def test_what_a_chip_file_inherits_may_change_and_what_it_sets_may_not(toy, script):
    def refit(manifest):
        for figures in (manifest["chip"], manifest["as_written"]["the chip profile's"]):
            figures |= {"launch_ns": 1.0, "dropped_since": 2.0}
            del figures["atomic_ns"]

    (toy.folder / "own.toml").write_text('extends = "910B3"\n[parameters]\nclock_mhz = 1700\n')
    toy.space(chip="own.toml")
    toy.tune(1)
    study = as_released(toy, refit)
    assert prepare(study).config.chip == "own"
    toy.edit("own.toml", "clock_mhz = 1700", "")
    with pytest.raises(wb.WorkbenchError, match="clock_mhz was 1700"):
        prepare(study)


@pytest.mark.slow
def test_a_bundled_space_may_have_moved_and_changed(toy, script, monkeypatch, tmp_path):
    old, new = tmp_path / "old", tmp_path / "new"
    shutil.copytree(toy.folder, old / "kernels/double")
    (old / "search_spaces").mkdir()
    (old / "search_spaces/double.toml").write_text(toy.file.read_text().replace("host.py", "../kernels/double/host.py"))
    monkeypatch.setattr(bundled, "_ROOT", old)
    monkeypatch.setattr(bundled, "in_checkout", lambda: True)
    digest = wb.tune("double", 2, jobs=1, out=toy.out).manifest.sources.digest

    (old / "kernels/double/double.h").write_text("// Edited.\n")
    with pytest.raises(wb.WorkbenchError, match=r"double.h was edited"):
        prepare(wb.Study.open(toy.out))
    old.rename(new)
    (new / "kernels/double").rename(new / "kernels/twice")
    (new / "search_spaces/double.toml").write_text(toy.file.read_text().replace("host.py", "../kernels/twice/host.py"))
    monkeypatch.setattr(bundled, "_ROOT", new)
    config = prepare(as_released(toy)).config
    assert "this export's own" in config.notes[0]
    assert config.source_hash != digest
