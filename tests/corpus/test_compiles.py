"""Every kernel of mx-driving, unmodified, with its tiling struct inferred. The full builds are a benchmark."""

import pytest

import workbench as wb
from benchmarks.corpus import variants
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


@pytest.mark.parametrize("shard", range(SHARDS))
def test_all_84_vector_kernels_compile(kernels, shard, tmp_path):
    vector, errors = [kernel for kernel in kernels if not kernel.uses_cube], {}
    assert len(vector) == 84
    for kernel in vector[shard::SHARDS]:
        survey = kernel.survey()
        binding = bind(survey.empty_launch(), wb.chip("910B3"))
        arguments = write_unit(binding.tree, unit_text(binding, survey.tiling_key), tmp_path)
        try:
            clang().run(["-std=c++17", "-Wno-everything", "-fsyntax-only", *arguments], tmp_path)
        except CompileFailed as failure:
            errors[kernel.name] = [line for line in str(failure).splitlines() if "error" in line][:3]
    assert not errors, "\n".join(f"{name}: {lines}" for name, lines in errors.items())
