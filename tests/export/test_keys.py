"""A range gives the key, constants and flags that its verified launches were built with."""

import subprocess

import pytest

import workbench as wb
from workbench.export.writing import prepare

TEMPLATE = """ASCENDC_TPL_ARGS_DECL(Twice, ASCENDC_TPL_DATATYPE_DECL(T, C_DT_FLOAT16, C_DT_FLOAT),
    ASCENDC_TPL_UINT_DECL(N, ASCENDC_TPL_4_BW, ASCENDC_TPL_UI_LIST, 8, 16, 64), ASCENDC_TPL_BOOL_DECL(B, 0, 1));
template <typename T, int N, bool B = true> __global__"""


def study_with(toy, kernel, **keys):
    toy.edit("host.py", "constants=config.constants", f"**{{'constants': config.constants}} | dict({kernel})")
    toy.edit("host.py", 'return {"x"', 'return {**workload, "x"')
    toy.space(**{"knobs": {"tile": {"values": [256, 1024], "constant": "TILE"}}, "constraints": [], **keys})
    return toy.tune(2)


def spans(config):
    return [(one.low["size"], one.high["size"], one.tiling_key) for one in config.ranges]


def printed(toy, study, body):
    study.export(toy.folder / "tuned.h", "header")
    program = f'#include "tuned.h"\n#include <stdio.h>\nusing namespace double_tuned;\nint main() {{ {body} }}'
    flags = ["-std=c++11", "-Wall", "-Wextra", "-Werror", "-pedantic", "-x", "c++", "-", "-o", "main"]
    subprocess.run(["c++", *flags], input=program, text=True, cwd=toy.folder, check=True)
    return subprocess.check_output([toy.folder / "main"], text=True).splitlines()


@pytest.mark.slow
def test_ranges_are_cut_exactly_where_the_key_changes(toy, script):
    study = study_with(toy, "tiling_key=27 if x.size <= 3000 else 1 if x.size < 50_001 else 2 ** 63")
    assert spans(prepare(study).config) == [(1032, 3000, 27), (3001, 50_000, 1), (50_001, 65536, 2**63)]
    body = """const int sizes[] = {3000, 3001}; static_assert(kConstants[0].tile == 1024, "");
        for (int size : sizes) { const auto c = Lookup("910B3", size); uint64_t key = c.tiling_key;
            printf("%lu %ld %s\\n", c.tiling_key, kConstants[key].tile, c.kernels[0].constants); }"""
    assert printed(toy, study, body) == ["27 1024 TILE=1024", "1 1024 TILE=1024"]


@pytest.mark.slow
def test_a_key_that_holds_only_between_two_tuned_shapes_is_found(toy, script):
    study = study_with(toy, "tiling_key=2 if 40_000 < x.size < 45_000 else 1")
    assert spans(prepare(study).config) == [(1032, 40_000, 1), (40_001, 44_999, 2), (45_000, 65536, 1)]


@pytest.mark.slow
def test_one_key_for_two_builds_is_noted_and_its_bare_number_finds_no_constants(toy, script, caplog, capfd):
    script.latency_us = lambda call: 1 + ((call.tile == 256) != (call.size < 16385))
    study = study_with(toy, "tiling_key=7", objective={"stop_early": False})
    body = """const auto c = Lookup("910B3", 65536); const uint64_t key = c.tiling_key;
        printf("%lu %ld", key, kConstants[INDEX].tile);"""
    assert printed(toy, study, body.replace("INDEX", "c.tiling_key")) == ["7 1024"]
    assert "tiling key 7 were verified with different constants" in caplog.text
    with pytest.raises(subprocess.CalledProcessError):
        printed(toy, study, body.replace("INDEX", "key"))
    assert "deleted" in capfd.readouterr().err


@pytest.mark.slow
def test_each_key_finds_its_own_constants(toy, script):
    script.latency_us = lambda call: 1 + ((call.tile == 256) != (call.size < 16385))
    study = study_with(toy, 'tiling_key=5000 // config["tile"]', objective={"stop_early": False})
    body = 'printf("%ld %ld", kConstants[Lookup("910B3", 4096).tiling_key].tile, kConstants[4].tile);'
    assert printed(toy, study, body) == ["256 1024"]


@pytest.mark.slow
def test_a_cut_is_found_on_any_axis_and_for_aligned_sizes(toy, script):
    toy.edit("host.py", 'workload["size"], np', 'workload["rows"] * workload["size"], np')
    toy.edit(
        "host.py", "        fault =", '        if inputs["size"] % 32: raise wb.WorkbenchError("odd")\n        fault ='
    )
    workloads = [{"name": "wide", "rows": 2, "size": 4096}, {"name": "tall", "rows": 64, "size": 128}]
    config = prepare(
        study_with(toy, 'tiling_key=(inputs["size"] > 1000) + 2 * (inputs["rows"] > 5)', workloads=workloads)
    ).config
    shapes = [(5, 992), (5, 1024), (6, 992), (6, 1024)]
    assert [config.select(rows=rows, size=size).tiling_key for rows, size in shapes] == [0, 1, 2, 3]


@pytest.mark.parametrize("unit", [2, 256, 4096])
@pytest.mark.slow
def test_a_key_that_follows_alignment_is_never_given_for_the_wrong_size(toy, script, unit):
    config = prepare(study_with(toy, f"tiling_key=int(x.size % {unit} == 0)")).config
    choices = {
        size: choice
        for size in range(1032, 65537, 4)
        if (choice := config.select(size=size + (unit == 2 and size % 8 == 4)))
    }
    assert all(choice.tiling_key == (size % max(unit, 8) == 0) for size, choice in choices.items())
    assert choices.keys() >= {1032, 4096, 65536}
    assert "changes too often" in config.notes[0]


@pytest.mark.slow
def test_a_parameter_that_decides_the_key_becomes_a_selector(toy, script):
    workloads = [{"name": kind, "size": 4096, "kind": kind, "note": kind * 2} for kind in ("half", "float")]
    config = prepare(study_with(toy, 'tiling_key={"half": 1, "float": 27}[inputs["kind"]]', workloads=workloads)).config
    assert [(one.exact, one.tiling_key) for one in config.ranges] == [({"kind": "half"}, 1), ({"kind": "float"}, 27)]


@pytest.mark.slow
def test_a_key_that_no_selector_can_follow_gives_no_header(toy, script):
    workloads = [{"name": "a", "size": 4096}, {"name": "b", "size": 8192, "dtype": "float16"}]
    study = study_with(toy, 'tiling_key=int("dtype" in inputs)', workloads=workloads)
    assert prepare(study).config.select(size=8192) is None
    with pytest.raises(wb.WorkbenchError, match="key depends on `dtype`"):
        prepare(study, "header")


@pytest.mark.slow
def test_each_launch_has_its_key(toy, script):
    first = "wb.Launch(wb.Kernel(kernel.path, tiling_key=3, defines={'STAGE': 'a b'}))"
    toy.edit("host.py", "return wb.Launch(", f"return {first}, wb.Launch(")
    study = study_with(toy, "tiling_key=9")
    assert "different keys" in prepare(study).config.notes[0]
    body = """const auto c = Lookup("910B3", 4096);
        for (size_t n = 0; n < c.kernel_count; ++n) printf("%lu %s\\n", c.kernels[n].tiling_key, c.kernels[n].flags);"""
    assert printed(toy, study, body) == ["3 '-DSTAGE=a b'", "9 "]


@pytest.mark.parametrize(
    "choice", ['tiling_key={"T": "half", "N": 64}', 'entry="twice<half, 64>"', "tiling_key=0x1201"]
)
@pytest.mark.slow
def test_template_arguments_give_the_key_that_encodes_them(toy, script, choice):
    toy.edit("double.cpp", 'extern "C" __global__', TEMPLATE)
    (one,) = prepare(study_with(toy, choice)).config.ranges
    assert (one.tiling_key, one.kernels[0].entry[:14]) == (1 | 2 << 8 | 1 << 12, "twice<half, 64")


@pytest.mark.slow
def test_derived_constants_and_flags_are_given_by_shape(toy, script):
    toy.edit("double.h", "#pragma once", "#pragma once\nconstexpr int BYTES = 0;")
    kernel = 'constants={**config.constants, "BYTES": config["tile"] * (4 if x.size < 9000 else 8)}'
    config = prepare(study_with(toy, kernel + ', defines={"BIG": x.size > 20_000}')).config
    found = [(one.high["size"], one.constants["BYTES"], one.kernels[0].defines["BIG"]) for one in config.ranges]
    assert found == [(8999, 4096, "0"), (20_000, 8192, "0"), (65536, 8192, "1")]
    assert config.constants == {"TILE": 1024}
