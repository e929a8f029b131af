import pytest

import workbench as wb
from workbench.launch import backends


@pytest.mark.slow
def test_calibrate_recovers_a_profile_planted_in_the_card(card, cli, tmp_path):
    usual = wb.chip("910B3")
    planted = {"launch_ns": usual.launch_ns * 1.5, "atomic_ns": 40, "sync_all_ns": usual.sync_all_ns * 0.6}
    card.behave(chip=planted)
    probes = [f"--probe={name}" for name in ("empty_one", "empty_all", "atomic_own_lines", "sync_all")]
    backends.get("npu").versions()
    card.forget()
    done = cli("calibrate", *probes, "--out", tmp_path / "mine.toml", "--json")
    assert (done.code, done.json["failures"], card.sessions) == (0, [], 1)
    fitted = wb.chip(tmp_path / "mine.toml")
    for name, value in planted.items():
        assert getattr(fitted, name) == pytest.approx(value, rel=0.1)
        assert fitted.origins[name].basis == "fitted"
    assert fitted.hbm_gb_s == usual.hbm_gb_s
    assert "exists" in cli("calibrate", "--out", tmp_path / "mine.toml").err


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["--backend", "sim"], "needs a card"),
        (["--probe", "emty_one"], "empty_one"),
        (["--chip", "910B4"], "The card is a 910B3"),
        (["--out", "absent/a.toml"], "folder that exists"),
    ],
)
def test_bad_input_is_refused_before_any_probe_runs(card, cli, arguments, words):
    done = cli("calibrate", *arguments)
    assert (done.code, card.launches("probe_tiny_store")) == (2, [])
    assert words in done.err
