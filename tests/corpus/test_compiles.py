"""Every kernel of mx-driving, unmodified, with its tiling struct inferred. The full builds are a benchmark."""

import pytest

import workbench as wb
from benchmarks.corpus import variants
from workbench.backends.sim.parts import core_flags
from workbench.backends.sim.unit import unit_text
from workbench.build.library import write_unit
from workbench.launch.binding import bind
from workbench.toolchain.clang import clang
from workbench.toolchain.compiler import CompileFailed

pytestmark = pytest.mark.slow
SHARDS = 4


@pytest.fixture(scope="module")
def kernels():
    """One variant of each, in half where there is one: that type is a class here, and so the likeliest to fail."""
    return [max(some, key=lambda one: "half" in one.defines.values()) for some in variants().values()]


def errors_in(kernels, folder, flags=()):
    errors = []
    for kernel in kernels:
        survey = kernel.survey()
        binding = bind(survey.empty_launch(), wb.chip("910B3"))
        arguments = write_unit(binding.tree, unit_text(binding, survey.tiling_key), folder)
        try:
            clang().run(["-std=c++17", "-Wno-everything", "-fsyntax-only", *flags, *arguments], folder)
        except CompileFailed as failure:
            errors += [f"{kernel.name}: {line}" for line in str(failure).splitlines() if "error" in line][:3]
    return "\n".join(errors)


@pytest.mark.parametrize("shard", range(SHARDS))
def test_all_84_vector_kernels_compile(kernels, shard, tmp_path):
    vector = [kernel for kernel in kernels if not kernel.uses_cube]
    assert len(vector) == 84
    assert not errors_in(vector[shard::SHARDS], tmp_path)


@pytest.mark.parametrize("core", [("cube", 1), ("vector", 2)])
def test_all_11_mixed_kernels_compile(kernels, core, tmp_path):
    mixed = [kernel for kernel in kernels if kernel.uses_cube]
    assert len(mixed) == 11
    assert not errors_in(mixed, tmp_path, core_flags(*core))
