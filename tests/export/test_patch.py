import subprocess

import pytest

import workbench as wb


def git(folder, *arguments):
    subprocess.run(["git", *arguments], cwd=folder, check=True, capture_output=True)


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


def test_it_still_applies_when_the_source_already_has_the_tuned_constants(toy, script):
    original = (toy.folder / "double.cpp").read_text().rstrip()
    (toy.folder / "double.cpp").write_text(original)
    git(toy.folder, "apply", toy.tune(1).export(toy.folder / "tuned.patch", "patch"))
    assert (toy.folder / "double.cpp").read_text().startswith(original + "\n// These constants are the tuned ones")


def test_a_constant_that_breaks_a_shape_between_the_tuned_ones_is_not_patched_in(toy, script):
    script.status = lambda call: "ub_overflow" if call.tile == 1024 and call.size % 2 else "ok"
    with pytest.raises(wb.WorkbenchError, match=r"ub_overflow on .* which the default passes"):
        toy.tune(22).export(toy.folder / "tuned.patch", "patch")
