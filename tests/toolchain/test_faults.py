"""Real compilers and engines, killed, starved and given damaged files."""

import shutil
import signal
import subprocess
import uuid

import numpy as np
import pytest

import workbench as wb
from workbench.backends.sim import job
from workbench.errors import MachineFault
from workbench.toolchain import faults
from workbench.toolchain.clang import clang
from workbench.toolchain.compiler import CompileFailed, Compiler

SOURCE = """#include "kernel_operator.h"
extern "C" __global__ __aicore__ void k(GM_ADDR y) { *(__gm__ int*)y = 7; }  // %s
"""


@pytest.fixture(autouse=True)
def _no_pauses(monkeypatch):
    monkeypatch.setattr(faults, "PAUSES_S", (0, 0))


def run(note=""):
    return wb.Kernel.from_source(SOURCE % note).run(wb.Out(1, np.int32))


def build(folder, text, *command):
    (folder / "a.cpp").write_text(text)
    Compiler(command, "any").run(["-pipe", "-shared", "a.cpp"], folder)


def cut_short(file, size_bytes):
    """As a new file, because the engine of the last run may still be ending, and a running program is not writable."""
    kept, mode = file.read_bytes()[:size_bytes], file.stat().st_mode
    file.unlink()
    file.write_bytes(kept)
    file.chmod(mode)


@pytest.mark.parametrize("child", ["cc1plus", "as", "ld"])
@pytest.mark.parametrize("ending", ["KILL", "TERM"])
def test_a_killed_child_of_the_compiler_is_the_machines_fault(tmp_path, child, ending):
    (tmp_path / child).write_text(f"#!/bin/sh\nkill -{ending} $$\n")
    (tmp_path / child).chmod(0o755)
    with pytest.raises(MachineFault):
        build(tmp_path, "int x;", "g++", f"-B{tmp_path}")


@pytest.mark.parametrize("name", ["g++", "clang"])
@pytest.mark.parametrize("limit_mb", [20, 60, 300])
def test_a_compiler_without_memory_is_the_machines_fault(tmp_path, name, limit_mb):
    hungry = "#define A0 1,1,1,1,1,1,1,1,\n" + "".join(f"#define A{n + 1} {f'A{n} ' * 8}\n" for n in range(8))
    command = clang().command if name == "clang" else [name]
    with pytest.raises(MachineFault):
        build(tmp_path, hungry + "int x[] = {A8};", "prlimit", f"--as={limit_mb << 20}", "--core=0", *command, "-S")


def test_a_full_disk_is_an_error_of_its_own(tmp_path):
    (tmp_path / "a.cpp").write_text("int x;")
    with pytest.raises(OSError, match="No space left"):
        Compiler(("g++",), "any").run(["-S", "a.cpp", "-o", "/dev/full"], tmp_path)


@pytest.mark.parametrize("words", ["out of memory", "No space left on device"])
def test_a_kernels_own_words_are_not_taken_for_the_machines(tmp_path, words):
    with pytest.raises(CompileFailed):
        build(tmp_path, f'static_assert(false, "{words}");', "g++")


@pytest.mark.parametrize(("kills", "status"), [(2, "ok"), (3, "aborted")])
def test_a_killed_engine_is_started_again(monkeypatch, kills, status):
    run()
    left = [signal.SIGKILL, signal.SIGTERM, signal.SIGKILL][:kills]

    class Doomed(subprocess.Popen):
        def __init__(self, *arguments, **keywords):
            super().__init__(*arguments, **keywords)
            if left:
                self.send_signal(left.pop())

    monkeypatch.setattr(subprocess, "Popen", Doomed)
    assert (run().status, left) == (status, [])


def test_a_library_that_is_damaged_just_before_it_is_loaded_is_built_again(monkeypatch):
    damaged, real = [], job.Job.__init__

    def damage(self, launches, bindings, parts, options):
        if not damaged:
            damaged.append(parts[0][0].library)
            cut_short(damaged[0], 2000)
        real(self, launches, bindings, parts, options)

    monkeypatch.setattr(job.Job, "__init__", damage)
    assert run(uuid.uuid4()).outputs[0] == 7
    assert damaged[0].stat().st_size > 2000


@pytest.mark.slow
def test_a_cache_in_which_every_file_is_truncated_heals(tmp_path, monkeypatch):
    monkeypatch.setenv("WORKBENCH_CACHE", str(tmp_path))
    run()
    for file in list(tmp_path.glob("*/*/[!.]*")):
        if file.is_file():
            cut_short(file, file.stat().st_size // 2)
    assert run().outputs[0] == 7
    shutil.rmtree(tmp_path)
