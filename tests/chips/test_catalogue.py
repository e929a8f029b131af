from pathlib import Path

import pytest

import workbench as wb
from workbench.chips import names
from workbench.chips.catalogue import write_profile
from workbench.chips.profile import PARAMETERS

SAMPLE = Path(__file__).parent / "samples/format1.toml"


@pytest.mark.parametrize(
    ("written", "name", "cores", "clock_mhz", "l2_mib"),
    [
        ("910B1", "910B1", 48, 1850, 192),
        ("Ascend910B2", "910B2", 48, 1800, 192),
        ("ascend910b2c", "910B2C", 48, 1800, 192),
        (" Ascend 910B3 ", "910B3", 40, 1800, 192),
        ("910b4", "910B4", 40, 1500, 96),
        ("Ascend910B4-1", "910B4-1", 40, 1500, 168),
        ("ascend910_93", "910_93", 48, 1850, 192),
        ("Ascend910_9382", "910_9381", 48, 1800, 192),
        ("950PR", "950PR", 56, 1650, 128),
        ("Ascend950PR_9589", "950PR_9589", 64, 1650, 128),
        ("Ascend310P3", "310P", 8, 1060, 16),
        ("Ascend310B1", "310B", 1, 1224, 4),
    ],
)
def test_chips_go_by_their_soc_names(written, name, cores, clock_mhz, l2_mib):
    chip = wb.chip(written)
    assert (chip.name, chip.vector_cores, chip.clock_mhz, chip.l2_bytes >> 20) == (name, cores, clock_mhz, l2_mib)


@pytest.mark.parametrize("name", names())
def test_every_parameter_has_a_basis_and_a_source_and_survives_a_file(name, tmp_path):
    chip = wb.chip(name)
    assert all(chip.origins[parameter].source for parameter in PARAMETERS)
    assert chip.is_assumed("atomic_ns")
    write_profile(chip, tmp_path / "chip.toml")
    assert wb.chip(tmp_path / "chip.toml") == chip


def test_what_is_borrowed_from_a2_counts_as_assumed():
    a2, borrower = wb.chip("910B3"), wb.chip("310P")
    assert a2.origins["launch_ns"].basis == "fitted"
    assert borrower.launch_ns == a2.launch_ns
    assert {name for name in PARAMETERS if not borrower.is_assumed(name)} == {
        *("vector_cores", "clock_mhz", "l2_bytes", "ub_bytes", "ub_bytes_with_select")
    }


def test_overrides_make_a_copy():
    chip = wb.chip("910B4", clock_mhz=1650, ub_bytes=100_000)
    assert (chip.clock_mhz, chip.ub_bytes - chip.ub_bytes_with_select) == (1650, 196_352 - 188_416)
    assert wb.chip("910B4").clock_mhz == 1500


def test_scaling_touches_only_what_is_assumed():
    chip = wb.chip("910B3")
    slow = chip.with_assumed_scaled(2)
    assert (slow.atomic_ns, slow.hbm_gb_s, slow.launch_ns) == (2 * chip.atomic_ns, chip.hbm_gb_s, chip.launch_ns)
    assert wb.chip("310P").with_assumed_scaled(2).hbm_gb_s == wb.chip("310P").hbm_gb_s / 2


@pytest.mark.parametrize("factor", [0.5, 2])
@pytest.mark.parametrize("name", ["910B3", "950PR", "310P"])
def test_scaling_moves_every_assumed_figure_and_no_other(name, factor):
    chip = wb.chip(name)
    before, after = (
        chip.parameters(),
        wb.Chip.model_validate(chip.with_assumed_scaled(factor).model_dump()).parameters(),
    )
    assumed = {key for key, value in before.items() if chip.is_assumed(key) and value}
    assert {key for key in before if after[key] != before[key]} == assumed
    assert after["queue_depth"] == before["queue_depth"] / factor


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: text,
        lambda text: "\ufeff" + text.replace("\n", "\r\n"),
        lambda text: text.replace("[parameters]", "[Parameters]").replace("clock_mhz", "Clock_MHz"),
    ],
    ids=["clean", "from Windows", "capitals"],
)
def test_a_format_1_file_opens(saved, tmp_path):
    path = tmp_path / "card.toml"
    path.write_bytes(saved(SAMPLE.read_text()).encode())
    chip = wb.chip(str(path))
    assert (chip.name, chip.family, chip.vector_cores) == ("lab-card", "A2", 40)
    assert (chip.clock_mhz, chip.hbm_gb_s, chip.atomic_ns) == (1650, 712.5, 25)
    assert [chip.origins[key].basis for key in ("clock_mhz", "hbm_gb_s", "atomic_ns")] == [
        "documented",
        "fitted",
        "assumed",
    ]


def test_a_whole_format_1_profile_opens():
    chip = wb.chip(SAMPLE.with_name("format1_whole.toml"))
    assert (chip.name, chip.vector_cores, chip.origins["hbm_gb_s"].basis) == ("910B3", 40, "fitted")


@pytest.mark.parametrize(
    ("name", "overrides", "message"),
    [
        ("910B5", {}, "910B4"),
        (None, {}, "chip"),
        ("missing.toml", {}, "Cannot read"),
        ("910B3", {"clock_hmz": 1}, "clock_mhz"),
        ("910B3", {"clock_mhz": 0}, "clock_mhz.*greater than 0"),
        ("910B3", {"hbm_gb_s": float("nan")}, "hbm_gb_s"),
        ("910B3", {"vector_cores": 2.5}, "vector_cores"),
        ("910B3", {"vector_cores": True}, "vector_cores"),
        ("910B3", {"ub_bytes_with_select": 1 << 20}, "more than ub_bytes"),
    ],
)
def test_bad_names_and_overrides_are_refused(name, overrides, message):
    with pytest.raises(wb.WorkbenchError, match=message):
        wb.chip(name, **overrides)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "extends"),
        ("format = 2", "format 2"),
        ('format = "1"', "without quotes"),
        ('extends = "910B3"\nname = ""', "name"),
        ("extends = 910B3", "not valid TOML"),
        ('extends = "910B3"\nclock_mhz = 1650', r"under \[parameters\]"),
        ('extends = "910B3"\nparameters = 3', "must be a table"),
        ('extends = "910B3"\n[parameters]\nclock_mhz = "fast"', "clock_mhz"),
        ('extends = "910B3"\n[parameters]\nclock_mhz = { basis = "fitted" }', "clock_mhz"),
        ('extends = "910B3"\n[parameters]\nclock_mhz = { value = 1, basis = "guess" }', "basis"),
        ('extends = "910B3"\n[parameters]\nclock_mhz = 1\nCLOCK_MHZ = 2', "twice"),
    ],
)
def test_a_bad_file_is_refused_with_its_cause(text, message, tmp_path):
    (tmp_path / "card.toml").write_text(text)
    with pytest.raises(wb.WorkbenchError, match=message):
        wb.chip(tmp_path / "card.toml")
