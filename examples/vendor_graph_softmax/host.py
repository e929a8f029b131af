"""The host side of Huawei's own graph_softmax.cpp. The wheel has no host source, so this follows the kernel."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

import workbench as wb

from .wheel import sources

ROW_BYTES = 32
# It computes what the bundled operator does, so it borrows that one's graphs, reference and precision rule.
BUNDLED = wb.Space.load("graph_softmax").operator


class VendorGraphSoftmax(wb.Operator):
    chips = ("A2", "A3")

    def inputs(self, workload: wb.Workload, rng: np.random.Generator) -> dict[str, Any]:
        return BUNDLED.inputs(workload, rng)

    def plan(self, inputs: dict[str, Any], config: wb.Config, chip: wb.Chip) -> wb.Launch:
        return launch(inputs["src"], inputs["index"], chip.vector_cores, dict(config.constants))

    def reference(self, inputs: dict[str, Any]) -> NDArray[Any] | Sequence[NDArray[Any]]:
        return BUNDLED.reference(inputs)

    def precision(self, inputs: dict[str, Any]) -> wb.precision.Rule:
        return BUNDLED.precision(inputs)


def launch(src: NDArray[np.float32], index: NDArray[np.int32], cores: int, constants: dict[str, Any]) -> wb.Launch:
    """Huawei's host always uses every core, and gives each its whole share at once."""
    edges, groups_per_core = len(index), -(-(int(index.max()) + 1) // cores)
    reduce_rows = constants.get("MAX_REDUCE_ROWS", 255)
    fields = {
        "totalTask": edges,
        "coreTask": -(-edges // cores),
        "bigCoreCount": edges % cores or cores,
        "coreWorkspace": groups_per_core,
        "totalWorkspace": groups_per_core * cores,
        # ReduceMax and ReduceSum need room for the largest power of two below their rows.
        "reduceTmpBytes": ROW_BYTES << max((reduce_rows - 1).bit_length() - 1, 0),
    }
    return wb.Launch(
        wb.Kernel(sources() / "graph_softmax.cpp", constants=constants),
        src,
        index,
        wb.Out(src.shape, np.float32),
        wb.Workspace((2 * fields["totalWorkspace"] + cores) * ROW_BYTES),
        wb.Tiling("GraphSoftmaxTilingData", **{name: np.uint32(value) for name, value in fields.items()}),
        blocks=cores,
    )
