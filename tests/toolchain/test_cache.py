import os
import shutil
import signal
import subprocess
import sys
import time

import pytest

import workbench as wb
from workbench.errors import MachineFault
from workbench.toolchain import cache, faults
from workbench.toolchain.cache import CONTENTS, built, key_of


@pytest.fixture(autouse=True)
def root(tmp_path, monkeypatch):
    monkeypatch.setenv("WORKBENCH_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(cache, "TRIM_EVERY_S", 0)
    monkeypatch.setattr(faults, "PAUSES_S", (0, 0))
    return tmp_path / "cache"


def entry(name, size=100):
    def build(folder):
        (folder / "deep").mkdir()
        (folder / "deep" / "file").write_bytes(b"x" * size)
        (folder / "deep" / "file").chmod(0o755)

    return built("things", key_of(name), build)


def age(folder, hours):
    os.utime(folder / CONTENTS, (time.time() - 3600 * hours,) * 2)


def zero(file):
    time.sleep(0.02)  # The clock that dates files is coarse.
    file.write_bytes(bytes(file.stat().st_size))


DAMAGE = {
    "truncated": lambda file: os.truncate(file, 10),
    "emptied": lambda file: os.truncate(file, 0),
    "missing": os.unlink,
    "zeroed": zero,
}


@pytest.mark.parametrize("damage", DAMAGE)
@pytest.mark.parametrize("name", ["deep/file", CONTENTS])
def test_a_damaged_entry_is_built_again(damage, name):
    DAMAGE[damage](entry("a") / name)
    assert (entry("a", size=7) / "deep" / "file").read_bytes() == b"x" * 7
    assert (entry("a", size=9) / "deep" / "file").read_bytes() == b"x" * 7


@pytest.mark.parametrize("fault", [MachineFault("killed"), MemoryError()])
def test_a_build_gets_three_attempts_however_deeply_it_is_nested(root, fault):
    attempts = []

    def build(folder):
        attempts.append(list(folder.iterdir()))
        (folder / "half").touch()
        raise fault

    with pytest.raises(MachineFault):
        faults.retried(lambda: built("things", key_of("a"), build))
    assert attempts == [[]] * 3
    assert not [path for path in (root / "things").iterdir() if path.is_dir()]


def test_a_disk_that_is_full_for_a_moment_fails_nothing():
    full = [OSError(28, "No space left on device")]

    def build(folder):
        if full:
            raise full.pop()

    assert cache.is_whole(built("things", key_of("a"), build))


@pytest.mark.parametrize("loses", ["an input", "the whole cache"])
def test_damage_during_a_build_is_not_the_builds_fault(root, loses):
    mishaps = [lambda file: os.truncate(file, 0) if loses == "an input" else shutil.rmtree(root)]

    def build(folder):
        file = entry("input") / "deep" / "file"
        if mishaps:
            mishaps.pop()(file)
        (folder / "first").write_text(file.read_text()[0])

    assert (built("products", key_of("a"), build) / "first").read_text() == "x"


def test_the_least_recently_used_go_first_and_those_in_use_stay(monkeypatch):
    monkeypatch.setenv("WORKBENCH_CACHE_MB", "1")
    folders = {name: entry(name, 400_000) for name in "abcd"}
    assert all(folder.exists() for folder in folders.values())
    for hours, name in enumerate("dcba", 1):
        age(folders[name], hours)
    entry("a")
    entry("e")
    assert [name for name, folder in folders.items() if folder.exists()] == ["a", "d"]


def test_other_files_in_the_folder_are_left_alone(root, monkeypatch):
    monkeypatch.setenv("WORKBENCH_CACHE_MB", "0")
    others = [root / "notes" / "partial-draft", root / "notes" / key_of("mine")]
    for folder in others:
        folder.mkdir(parents=True)
        os.utime(folder, (0, 0))
    age(old := entry("a"), 1)
    entry("b")
    assert [folder.exists() for folder in (old, *others)] == [False, True, True]


def test_a_limit_that_is_no_number_is_refused(monkeypatch):
    monkeypatch.setenv("WORKBENCH_CACHE_MB", "2 GB")
    with pytest.raises(wb.WorkbenchError, match="whole number of megabytes"):
        entry("a")


def test_a_running_build_is_left_alone_and_a_killed_one_is_swept(root):
    code = "from workbench.toolchain.cache import *; built('things', key_of('slow'), lambda _: input('building\\n'))"
    with subprocess.Popen([sys.executable, "-uc", code], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as other:
        assert other.stdout.readline() == b"building\n"
        entry("a")
        assert len(list(root.glob("*/partial-*"))) == 1
        other.send_signal(signal.SIGKILL)
        other.wait()
    entry("b")
    assert not list(root.glob("*/partial-*"))


@pytest.mark.parametrize("damage", DAMAGE)
def test_a_kernel_made_from_text_outlives_its_entry(damage):
    text = b'extern "C" __global__ __aicore__ void k() {}\n'
    kernel = wb.Kernel.from_source(text)
    DAMAGE[damage](kernel.path)
    assert kernel.sources.files[kernel.path] == text
