import subprocess

import pytest

import workbench as wb
from workbench.export.patch.values import has_value
from workbench.export.writing import prepare
from workbench.source import SourceTree


def git(folder, *arguments):
    subprocess.run(["git", *arguments], cwd=folder, check=True, capture_output=True)


@pytest.mark.slow
@pytest.mark.parametrize("in_repository", [False, True])
def test_git_applies_it_and_only_the_constant_changes(toy, script, in_repository):
    toy.folder = toy.folder.rename(toy.folder.with_name("my 算子"))
    kernel, root = toy.folder / "double.cpp", toy.folder.parent if in_repository else toy.folder
    original = kernel.read_text().replace("TILE = 256;", "TILE = 256;  // 分块").replace("\n", "\r\n").encode("gbk")
    kernel.write_bytes(original)
    if in_repository:
        git(root, "init")
    study = toy.tune(22)
    patch = study.export(toy.folder / "tuned.patch", "patch")
    assert kernel.read_bytes() == original
    for fact in ('"910B3"', '"sim"', '"simulated"', study.manifest.sources.digest, '"blocks": '):
        assert fact.encode() in patch.read_bytes()
    git(root, "apply", patch)
    assert kernel.read_bytes() == original.replace(b"TILE = 256", b"TILE = 1024")


@pytest.mark.parametrize("ending", ["", "\n"])
def test_with_nothing_to_change_it_says_so_and_still_applies(toy, script, cli, ending):
    toy.edit("double.cpp", "TILE = 256", "TILE = 1 << 8")
    original = (toy.folder / "double.cpp").read_text().rstrip() + ending
    (toy.folder / "double.cpp").write_text(original)
    toy.tune(1)
    said = cli("export", toy.out, "--format", "patch", "--out", toy.folder / "tuned.patch").out
    git(toy.folder, "apply", "tuned.patch")
    assert (toy.folder / "double.cpp").read_text() == original
    assert all("nothing to change" in text for text in (said, (toy.folder / "tuned.patch").read_text()))


def test_a_constant_that_breaks_a_shape_between_the_tuned_ones_is_not_patched_in(toy, script):
    script.status = lambda call: "ub_overflow" if call.tile == 1024 and call.size % 2 else "ok"
    with pytest.raises(wb.WorkbenchError, match=r"ub_overflow on .* which the default passes"):
        toy.tune(22).export(toy.folder / "tuned.patch", "patch")


def tuned(toy, kernel="constants=config.constants"):
    """The large tile wins. `kernel` is what the host passes to wb.Kernel."""
    toy.edit("host.py", "constants=config.constants", kernel)
    toy.edit("host.py", 'config.get("blocks", 4)', "32")
    toy.space(knobs={"tile": {"values": [256, 1024], "constant": "TILE"}}, constraints=[])
    return toy.tune(2)


def patched(toy, study):
    git(toy.folder, "apply", study.export(toy.folder / "tuned.patch", "patch"))
    return "".join((toy.folder / name).read_text() for name in ("double.cpp", "double.h"))


def with_line(toy, line):
    toy.edit("double.cpp", "static_assert", f"{line}\nstatic_assert")


@pytest.mark.parametrize(
    ("spelling", "value", "same"),
    [
        *((text, 256, True) for text in ("2 * 128", "0x100U", "1 << 8", "UB / 4", "UB / sizeof(float)", "(256)")),
        *((text, 256, True) for text in ("static_cast<uint32_t>(256)", "1'024 / 4", "513 / 2", "UB - 768")),
        *((text, 256, False) for text in ("255", "UB", "Half(512)", "X", "1 / 0", "1 << 99999999999", "0400 + 1")),
        ("UB/4", "UB / 4", True),
    ],
)
def test_a_value_is_known_however_it_is_spelt(tmp_path, spelling, value, same):
    (tmp_path / "k.cpp").write_text(f"#define UB 1024\nconstexpr uint32_t X = {spelling};\n")
    assert has_value(SourceTree.load(tmp_path / "k.cpp"), "X", value) == same


@pytest.mark.slow
def test_derived_constants_are_written_unless_they_follow_by_themselves(toy, script):
    with_line(toy, "constexpr int BYTES = 1024, FOLLOWS = 2 * BYTES, HELD = TILE / 2;\nconstexpr float SAME = 0.50f;")
    derived = '"FOLLOWS": 8 * config["tile"], "BYTES": 4 * config["tile"], "HELD": 128, "SAME": 0.5'
    source = patched(toy, tuned(toy, f"constants={{**config.constants, {derived}}}"))
    assert "BYTES = 4096, FOLLOWS = 2 * BYTES, HELD = 128;\nconstexpr float SAME = 0.50f;" in source


@pytest.mark.slow
def test_a_derived_define_is_written_where_the_source_has_it_and_listed_where_not(toy, script):
    with_line(toy, "#ifndef BYTES\n#define BYTES 1024\n#endif")
    defines = '{"BYTES": 4 * config["tile"], "LINES": config["tile"] // 128, "DTYPE_X": "float"}'
    study = tuned(toy, f"constants=config.constants, defines={defines}")
    export = prepare(study, "patch")
    assert "Build with: -DBYTES=4096 -DLINES=8." in export.advice
    assert 'set by your build, as before: ["-DDTYPE_X"]' in export.text
    assert "#define BYTES 4096\n" in patched(toy, study)


@pytest.mark.parametrize("how", ["constants={**config.constants, %s}", "constants=config.constants, defines={%s}"])
@pytest.mark.slow
def test_a_derived_value_that_differs_by_shape_is_refused(toy, script, how):
    with_line(toy, "#define STEPS 1")
    study = tuned(toy, how % '"STEPS": min(x.size // config["tile"], 8)')
    with pytest.raises(wb.WorkbenchError, match=r"STEPS is \d on .* and \d on .* can hold only one"):
        prepare(study, "patch")


@pytest.mark.parametrize(
    ("blocks", "is_listed"),
    [
        ("32", False),
        ('32 + 0 * config["tile"]', True),
        ('32 + 0 * config.constants["TILE"]', True),
        ('31 + (kernel.constants["TILE"] > 256)', True),
    ],
)
@pytest.mark.slow
def test_a_compile_time_knob_that_the_host_reads_is_listed(toy, script, blocks, is_listed):
    toy.edit("host.py", 'blocks=config.get("blocks", 4)', f'blocks={blocks} + 0 * config.get("blocks", 4)')
    export = prepare(tuned(toy), "patch")
    assert ('knobs for your tiling function: {"tile": 1024}' in export.text) == is_listed
    assert ("Set in your tiling function: tile=1024." in export.advice) == is_listed


@pytest.mark.parametrize(("other", "message"), [('config["tile"]', None), ("8", "share can hold only one")])
@pytest.mark.slow
def test_kernels_that_share_a_header_must_agree_on_it(toy, script, other, message):
    toy.edit("double.h", "#pragma once", "#pragma once\nconstexpr int SHARED = 256;")
    for name in ("first.cpp", "backward.cpp"):
        (toy.folder / name).write_text('#include "double.h"\n__global__ __aicore__ void k() {}\n')
    first = f'wb.Launch(wb.Kernel(Path(__file__).with_name("first.cpp"), constants={{"SHARED": {other}}}))'
    toy.edit("host.py", "return wb.Launch(", f"return {first}, wb.Launch(")
    study = tuned(toy, 'constants={**config.constants, "SHARED": config["tile"]}')
    if message:
        with pytest.raises(wb.WorkbenchError, match=message):
            prepare(study, "patch")
    else:
        assert [note[:34] for note in prepare(study, "patch").config.notes] == ["backward.cpp includes double.h too"]
        assert "SHARED = 1024;" in patched(toy, study)


@pytest.mark.slow
def test_the_patched_copy_is_what_runs_last_with_no_overrides(toy, script, monkeypatch):
    """The host names its kernel by an absolute path, and reads a file that the space does not list."""
    (toy.folder / "unlisted.txt").write_text("1")
    toy.edit("host.py", 'Path(__file__).with_name("double.cpp")', repr(str(toy.folder / "double.cpp")))
    toy.edit("host.py", "KERNEL_FAULTS =", 'Path(__file__).with_name("unlisted.txt").read_text()\nKERNEL_FAULTS =')
    study, last = tuned(toy), []

    def backend(launches, **options):
        kernel = launches[0].kernel
        last[:] = kernel.constants, b"TILE = 1024;" in kernel.path.read_bytes()
        return script(launches, **options)

    monkeypatch.setattr("workbench.space.space.run_plan", backend)
    prepare(study, "patch")
    assert last == [{}, True]


@pytest.mark.slow
def test_a_patch_that_breaks_a_kernel_which_shares_the_header_is_refused(toy):
    toy.edit("double.cpp", "constexpr uint32_t TILE = 256;", "")
    toy.edit("double.h", "#pragma once", "#pragma once\nconstexpr unsigned TILE = 256;")
    (toy.folder / "first.cpp").write_text(
        '#include "double.h"\nstatic_assert(TILE == 256);\nextern "C" __global__ __aicore__ void first() {}\n'
    )
    toy.edit(
        "host.py", "return wb.Launch(", 'return wb.Launch(wb.Kernel(Path(__file__).with_name("first.cpp"))), wb.Launch('
    )
    with pytest.raises(wb.WorkbenchError, match="patched copy of the source is compile_error"):
        prepare(tuned(toy), "patch", trial=1)


@pytest.mark.slow
def test_a_shape_below_the_smallest_tuned_one_must_not_newly_fail(toy, script):
    script.status = lambda call: "crash" if call.tile == 1024 and call.size < 1024 else "ok"
    with pytest.raises(wb.WorkbenchError, match=r"crash on .* which the default passes"):
        prepare(tuned(toy), "patch")


@pytest.mark.slow
def test_a_shape_that_failed_before_the_patch_too_is_noted(toy, script):
    script.status = lambda call: "crash" if call.size == 2055 else "ok"
    (note,) = prepare(tuned(toy), "patch").config.notes
    assert "with the patch and without it: 1. On tail with size=2055 it is crash" in note
