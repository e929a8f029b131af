"""A patch changes only what pays, and every summary says what each change bought."""

import pytest

import workbench as wb
from workbench.export.writing import prepare
from workbench.views import cards


def tuned(toy, script, tile=1.0, blocks=1.0, buffers=1.0, both=1.0, **keys):
    """Each argument is what changing that knob buys. `both` is bought by either the tile or the buffers."""
    script.latency_us = lambda call: (
        100
        / (tile if call.tile == 1024 else 1)
        / (blocks if call.blocks == 8 else 1)
        / (buffers if call.buffers == 2 else 1)
        / (both if call.tile == 1024 or call.buffers == 2 else 1)
    )
    knobs = {"tile": {"values": [256, 1024], "constant": "TILE"}, "blocks": [2, 8], "buffers": [1, 2]}
    toy.space(**{"knobs": knobs, "constraints": [], **keys})
    return toy.tune(8)


@pytest.mark.slow
def test_a_change_that_buys_under_one_per_cent_is_left_out_and_both_summaries_say_so(toy, script, cli):
    study = tuned(toy, script, tile=1.005, blocks=2, buffers=1.02)
    export = prepare(study, "patch")
    assert (export.config.knobs, export.changed_files) == ({"tile": 256, "blocks": 8, "buffers": 2}, [])
    assert export.config.speedup == pytest.approx(2.04)
    assert prepare(study, "patch", study.best).config.knobs["tile"] == 1024
    for text in (cli("tune", toy.file, "--trials", 8, "--out", toy.out).out, cards.study_card(wb.Study.open(toy.out))):
        for said in ("2.00x", "2.0%", "0.5%, so a patch leaves it at 256", "Nearly all of the gain is blocks=8"):
            assert said in text
    assert 'change: "blocks 2 to 8: 2.00x"' in export.text


@pytest.mark.slow
def test_of_two_changes_that_stand_in_for_each_other_one_stays(toy, script):
    study = tuned(toy, script, tile=1.002, buffers=1.001, both=1.5)
    assert study.gains.least == {"tile": 1024, "blocks": 2, "buffers": 1}


@pytest.mark.slow
def test_a_change_that_another_needs_stays(toy, script):
    study = tuned(toy, script, blocks=2, constraints=["blocks == 2 or tile == 1024"])
    assert list(map(str, study.gains.changes)) == [
        "blocks 2 to 8: 2.00x",
        "tile 256 to 1024: the other changes need it",
    ]
    assert (study.gains.least, study.gains.headline) == (study.best.knobs, "")


@pytest.mark.slow
def test_the_whole_winner_is_patched_in_where_the_smaller_config_fails(toy, script):
    script.status = lambda call: "crash" if (call.tile, call.blocks, call.size) == (256, 8, 1032) else "ok"
    config = prepare(tuned(toy, script, tile=1.005, blocks=2), "patch").config
    assert (config.knobs["tile"], "under 1% stay" in config.notes[0]) == (1024, True)


@pytest.mark.parametrize(("gain", "is_small"), [(1.03, True), (1.06, False)])
@pytest.mark.slow
def test_a_small_simulated_gain_is_not_to_be_trusted(toy, script, cli, gain, is_small):
    study = tuned(toy, script, tile=gain)
    texts = cli("tune", toy.file, "--trials", 8, "--out", toy.out).out, cards.study_card(study)
    assert {"too small to trust" in text for text in (*texts, prepare(study, "patch").text)} == {is_small}


@pytest.mark.slow
def test_where_the_best_differs_by_shape_the_patch_says_why_it_has_one_config(toy, script):
    script.latency_us = lambda call: {(256, True): 2, (1024, True): 3, (256, False): 9}.get(
        (call.tile, call.size < 9000), 3
    )
    toy.space(knobs={"tile": {"values": [256, 1024], "constant": "TILE"}}, constraints=[])
    config = prepare(toy.tune(2), "patch").config
    assert config.knobs == {"tile": 1024}
    assert "differs by shape: on small, trial 0 (tile=256) is 1.50x as fast" in config.notes[0]
