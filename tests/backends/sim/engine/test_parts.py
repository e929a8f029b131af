"""The engine's C++ unit tests, each on the bundled table of hardware and on a larger one."""

import re
import subprocess
from pathlib import Path

import pytest

from tests.backends.sim.engine.larger_chip import flags_for, larger_hardware
from workbench.chips.hardware import HARDWARE
from workbench.toolchain.cache import built, key_of
from workbench.toolchain.compiler import COMMON_FLAGS, FOLDER, INCLUDE, compiler, digest_of

HERE = Path(__file__).parent
SOURCES = [HERE / f"{name}.cpp" for name in ("clocks", "shadows", "memory_system", "timing")]
TESTS = [name for source in SOURCES for name in re.findall(r"^TEST\((\w+)\)", source.read_text(), re.MULTILINE)]


@pytest.fixture(scope="module", params=[HARDWARE, larger_hardware()], ids=["bundled", "larger"])
def program(request):
    host = compiler()
    flags = [*COMMON_FLAGS, "-Wall", "-Werror", "-D_GLIBCXX_ASSERTIONS", *flags_for(request.param)]

    def build(folder):
        (folder / "all.cpp").write_text("".join(f'#include "{source}"\n' for source in SOURCES))
        host.run([*flags, "-I", INCLUDE, "-I", FOLDER / "engine", "all.cpp", "-o", "tests"], folder)

    texts = map(Path.read_bytes, [*SOURCES, HERE / "check.h"])
    key = key_of(host.version, *flags, digest_of("engine", "include/wbsim"), *texts)
    return built("test-programs", key, build) / "tests"


@pytest.mark.parametrize("name", TESTS)
def test_part(program, name):
    done = subprocess.run([program, name], capture_output=True, text=True, timeout=60)
    assert done.returncode == 0, done.stdout + done.stderr
