"""Launches a kernel of mx-driving with its inferred tiling struct."""

import os

import numpy as np

import workbench as wb
from examples.vendor_graph_softmax import wheel
from tests.frozen.figures import hold
from workbench.launch.kernel import run_plan
from workbench.source.entries import find_entry
from workbench.source.structs import numpy_dtype
from workbench.source.tiling import infer_tiling

# Two kernels declare all 192 KiB of UB, which is 256 B more than the host is told that it has.
WHOLE_UB = wb.chip("910B3", ub_bytes=192 << 10)


def run_kernel(name, *tensors, blocks, **more):
    """The run's figures are frozen."""
    test = os.environ["PYTEST_CURRENT_TEST"].partition("::")[2].removesuffix(" (call)")
    return hold(f"mx-driving {name}, {test}, blocks={blocks}", launch_kernel(name, *tensors, blocks=blocks, **more))


def launch_kernel(name, *tensors, blocks, key=None, workspace_bytes=0, chip="910B3", defines=None, **fields):
    """Tiling fields that are left out are 0. A 950 runs the kernel of mx-driving-a5."""
    folder = wheel.sources(wheel.FOR_950 if wb.chip(chip).family == "950" else wheel.FOR_A2)
    kernel = wb.Kernel(folder / f"{name}.cpp", tiling_key=key, defines=defines)
    reading = kernel.read(wb.chip(chip)).reading
    struct, values = infer_tiling(reading, find_entry(reading, None, key)).struct, {}
    for field in struct.fields:
        dtype = numpy_dtype(field.type)
        values[field.name] = (
            wb.Tiling(field.type, **fields.pop(field.name, {}))
            if dtype is None
            else dtype.type(fields.pop(field.name, 0))
        )
    assert not fields, f"{name} reads no such fields"
    arguments = *tensors, wb.Workspace(workspace_bytes), wb.Tiling(struct.name, **values)
    return run_plan(wb.Launch(kernel, *arguments, blocks=blocks), chip=chip, advice=False)


def outputs_of(run, *expected):
    """The outputs of a run whose findings are exactly those expected, each a kind and a line."""
    found = {(finding.kind, finding.line) for finding in run.findings}
    assert found == set(expected), "\n".join(map(str, run.findings))
    return run.outputs


def run_950(name, *tensors, **options):
    return outputs_of(launch_kernel(name, *tensors, chip="950PR", **options))


def floats(*shape, seed=0):
    return np.random.default_rng([seed, *shape]).standard_normal(shape, np.float32)


def integers(limit, *shape, dtype=np.int32):
    return np.random.default_rng([limit, *shape]).integers(0, limit, shape, dtype)
