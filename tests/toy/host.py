import os
import signal
import time
from pathlib import Path

import numpy as np

import workbench as wb

KERNEL_FAULTS = ["none", "wrong_factor", "write_nothing", "crash", "hang"]


class Double(wb.Operator):
    chips = ("A2", "A3")

    def inputs(self, workload, rng):
        return {"x": rng.standard_normal(workload["size"], np.float32)}

    def tensor_bytes(self, workload):
        return 8 * workload["size"]

    def plan(self, inputs, config, chip):
        fault = config.get("fault", "none")
        if fault == "refuse":
            raise wb.Infeasible("The host does not like it.")
        if fault == "host_bug":
            return 1 / 0
        if fault == "host_dies":
            os.kill(os.getpid(), signal.SIGKILL)
        if fault == "host_hangs":
            time.sleep(600)
        x = inputs["x"]
        kernel = wb.Kernel(Path(__file__).with_name("double.cpp"), constants=config.constants)
        scalars = np.uint32([x.size, config.get("buffers", 1), KERNEL_FAULTS.index(fault)])
        return wb.Launch(kernel, x, wb.Out(x.shape, np.float32), *scalars, blocks=config.get("blocks", 4))

    def reference(self, inputs):
        return 2 * inputs["x"]

    def precision(self, inputs):
        return wb.precision.Exact()
