"""Like the real profiler, it parses as its block ends, and when it cannot it logs that and writes nothing."""

import multiprocessing
import os
import random
from pathlib import Path
from types import SimpleNamespace

from torch_npu.card import card

ProfilerActivity = SimpleNamespace(CPU="CPU", NPU="NPU")
ProfilerLevel = SimpleNamespace(Level0="Level0", Level1="Level1", Level2="Level2")
AiCMetrics = SimpleNamespace(PipeUtilization="ACL_AICORE_PIPE_UTILIZATION")


class _ExperimentalConfig:
    def __init__(self, profiler_level="Level0", aic_metrics=None, l2_cache=False, data_simplification=True):
        pass


def tensorboard_trace_handler(dir_name):
    def analyse(session):
        if multiprocessing.current_process().daemon or not card.script.get("profiler", True):
            print("[ERROR] profiler.py: the data cannot be parsed here.", flush=True)
            return
        folder = Path(dir_name, f"host_{os.getpid()}_20260101_ascend_pt", "ASCEND_PROFILER_OUTPUT")
        folder.mkdir(parents=True)
        lines = ["Device_id,Name,Type,Accelerator Core,Start Time(us),Duration(us),Wait Time(us),Block Num"]
        lines += [
            f"{card.number},{name},{name},AI_VECTOR_CORE,{start_us:.3f}\t,{duration_us:.3f},0,{blocks}"
            for name, start_us, duration_us, blocks in session.rows
        ]
        (folder / "kernel_details.csv").write_text("\r\n".join(lines).replace("nan", "N/A") + "\r\n")

    return analyse


class profile:
    is_open = False

    def __init__(self, *, activities, on_trace_ready, experimental_config=None):
        self._is_on, self._on_trace_ready = ProfilerActivity.NPU in activities, on_trace_ready

    def __enter__(self):
        if card.script.get("profiler") == "raises":
            raise RuntimeError("The profiler is in use.")
        if profile.is_open:
            raise RuntimeError("A session is already open.")
        profile.is_open = True
        card.rows.clear()
        card.log(name="profiler session")
        return self

    def __exit__(self, *_):
        profile.is_open = False
        self.rows = list(card.rows) if self._is_on else []
        if "drops" in card.script and sum("wb_marker" in row[0] for row in self.rows) > 2:
            self.rows.remove([row for row in self.rows if card.script["drops"] in row[0]][-1])
        random.Random(0).shuffle(self.rows)  # Nothing promises their order.
        self._on_trace_ready(self)
