"""The card: device memory, the host-side task queue, L2, a clock and faults. The simulator's engine runs kernels.

Keys of the script, beside `soc`, `cann` and `devices`:
  chip      overrides of the profile, which is the truth about this card
  faults    by a launch's block count: exception, brick, hang, late_hang, segfault, killed, refuse, flaky, zero, nan
            or instant
  scales    by block count, a factor on its time
  noise     each time is up to this share longer
  ramp      launches until the clock is at full speed, after the card has been idle
  outliers  every n-th launch takes ten times as long
  profiler  false where it cannot parse, or "raises" where it cannot start
  drops     a part of a kernel's name: a session with several runs loses the last row that has it
"""

import ctypes
import itertools
import json
import os
import random
import resource
import signal
import time
import traceback
import weakref
import zlib
from functools import cache
from pathlib import Path
from types import SimpleNamespace

import numpy as np

from workbench import chips
from workbench.backends.sim.engine_build import engine
from workbench.backends.sim.job import EngineDied, Job
from workbench.backends.sim.parts import Part
from workbench.launch.arguments import InOut
from workbench.launch.plan import Options
from workbench.toolchain.compiler import compiler

FILE = Path(os.environ["STAND_IN_CARD"])
BRICKED = FILE.with_name("bricked")
DEFAULTS = {"soc": "Ascend910B3", "cann": "9.0.0", "devices": 1, "chip": {}, "faults": {}, "scales": {}, "noise": 0}
LAUNCH_GAP_US = 4.0
SYSTEM_WORKSPACE_BYTES = 16 << 20
_int, _text = ctypes.c_int, ctypes.c_char_p
_CALLBACK = ctypes.CFUNCTYPE(
    None, _text, _text, _int, _int, _int, ctypes.c_uint32, ctypes.POINTER(ctypes.c_uint64), _int
)


@cache
def _chip(soc, overrides):
    return chips.chip(soc, **dict(overrides))


class Card:
    def __init__(self):
        self.is_queued = os.environ.get("TASK_QUEUE_ENABLE", "1") != "0"
        self.queue, self.rows, self.results, self.allocations = [], [], {}, weakref.WeakValueDictionary()
        self.number, self.now_us, self.error, self.is_warm, self.busy_launches, self.plans = 0, 1e6, None, False, 0, 0
        self.random = random.Random(0)
        self.engine = engine(compiler())
        ctypes.CDLL(str(self.engine.library), ctypes.RTLD_GLOBAL)
        self._callback = _CALLBACK(self._launch_or_die)
        self.stream = ctypes.cast(self._callback, ctypes.c_void_p).value

    @property
    def script(self):
        return DEFAULTS | json.loads(FILE.read_text())

    @property
    def chip(self):
        script = self.script
        return _chip(script["soc"], tuple(script["chip"].items()))

    def log(self, **entry):
        with FILE.with_name("log").open("a") as file:
            print(json.dumps({"pid": os.getpid(), "device": self.number, **entry}), file=file)

    def open(self, number):
        self.number = number

    def allocate(self, shape, dtype):
        memory = np.zeros(int(np.prod(shape)) * dtype.itemsize, np.uint8)
        self.allocations[memory.ctypes.data] = memory
        self.busy_launches *= memory.nbytes < 4096
        return memory.view(dtype).reshape(shape)

    def enqueue(self, name, work, read_bytes=0):
        self.queue.append((name, work, read_bytes))
        if not self.is_queued:
            self.drain()

    def drain(self):
        while self.queue:
            name, work, read_bytes = self.queue.pop(0)
            work()
            if name:
                self.is_warm = read_bytes < self.chip.l2_bytes
                self._spend(name, 20.0, 40)

    def synchronize(self):
        self.drain()
        if self.error == "hang":
            time.sleep(547)
        if self.error:
            raise RuntimeError(
                f"npuSynchronizeDevice: NPU function error: AclrtSynchronizeDeviceWithTimeout, error code is 507035\n"
                f"EZ9999: Inner Error!\n  errorStr: {self.error}\n"
            )

    def _spend(self, name, duration_us, blocks):
        self.rows.append((name, self.now_us + LAUNCH_GAP_US, duration_us, blocks))
        self.now_us += LAUNCH_GAP_US + np.nan_to_num(duration_us)

    def _launch_or_die(self, *arguments):
        try:
            self._launch(*arguments)
        except Exception:
            traceback.print_exc()
            os._exit(70)

    def _launch(self, library, name, arch, auto_sync, hangs, blocks, arguments, count):
        script, name = self.script, name.decode()
        fault = "hang" if hangs else script["faults"].get(str(blocks))
        self.log(name=name, blocks=blocks, is_warm=self.is_warm)
        if name == "wb_marker":  # It touches no memory, so L2 stays as it is.
            self._spend(f"{name}_0", 1.0, blocks)
            return
        is_first = self.busy_launches == 0
        self.busy_launches += 1
        if fault == "flaky" and is_first:
            self.plans += 1
        if fault == "refuse":
            return
        if fault in ("segfault", "killed"):
            resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
            os.kill(os.getpid(), signal.SIGSEGV if fault == "segfault" else signal.SIGKILL)
        if fault == "late_hang" and self.busy_launches > 8:
            fault = "hang"
        if fault == "brick":
            BRICKED.touch()
        if fault in ("exception", "hang") or BRICKED.exists() or arch != self.chip.arch:
            self.error = "hang" if fault == "hang" else "The DDR address of the MTE instruction is out of range."
            return
        does_nothing = fault == "flaky" and is_first and self.plans % 3 == 0
        time_us = 5.0 if does_nothing else self._execute(os.fsdecode(library), auto_sync, blocks, arguments, count)
        time_us *= script["scales"].get(str(blocks), 1) * (1 + script["noise"] * self.random.random())
        time_us *= 1.3 if self.busy_launches <= script.get("ramp", 0) else 1
        time_us *= 10 if self.busy_launches % script.get("outliers", 1 << 60) == 0 else 1
        self._spend(f"{name}_0", {"zero": 0.0, "nan": np.nan, "instant": 0.001}.get(fault, time_us), blocks)
        self.is_warm = True

    def _execute(self, library, auto_sync, blocks, arguments, count):
        """As on a card, a whole allocation can be read and written, and only a fatal finding is an error."""
        places, values, buffers = [], b"", {}
        for address, size in np.ctypeslib.as_array(arguments, (count + 1, 2))[:count].tolist():
            if size:
                places += [0, 16 * count + len(values)]
                values += ctypes.string_at(address, size) + bytes(-size % 8)
            elif address:
                number, offset = self._place(address, buffers)
                places += [2 + number, offset]
            else:
                places += [1, 0]
        for place in json.loads(Path(f"{library}.workspaces").read_text()):
            number, offset = places[2 * place : 2 * place + 2]
            if number < 2 or [*buffers.values()][number - 2].nbytes - offset < SYSTEM_WORKSPACE_BYTES:
                self.error = "The system workspace is too small."
                return 1.0
        table, links = np.frombuffer(np.uint64(places).tobytes() + values, np.uint8), []
        # The table is the engine's buffer 0, and `buffers` follow it. They grow as addresses are found.
        for holder in itertools.count():
            if holder == len(holders := [table, *buffers.values()]):
                break
            for at, address in self._addresses_in(holders[holder]):
                target, offset = self._place(address, buffers)
                links.append((holder, at, 1 + target, offset))
        table, memories = table.tobytes(), list(buffers.values())
        key = (library, blocks, table, self.is_warm, self.chip, *map(zlib.crc32, memories))
        if key not in self.results:
            args = (np.frombuffer(table, np.uint8), None, *map(InOut, memories))
            launch = SimpleNamespace(
                args=args, outputs=(), offsets={}, links=(), blocks=blocks, kernel=SimpleNamespace(auto_sync=auto_sync)
            )
            # The numbers that were written into <<<>>>: those of a grid and of threads if any, and then dynamic UB.
            *dims, launch.dynamic_ub_bytes = json.loads(Path(f"{library}.sizes").read_text()) or [0]
            launch.grid, launch.threads = dims and (blocks // dims[0], *dims[1:3]), dims[3:]
            binding = SimpleNamespace(slots=[SimpleNamespace(name="")] * len(args), values=[None] * len(args))
            builds = json.loads(Path(f"{library}.parts").read_text())
            parts = [Part(kind, cores, Path(library).with_name(name)) for kind, cores, name in builds]
            job = Job([launch], [binding], [parts], Options(self.chip, "warm" if self.is_warm else "cold"))
            job.links += links
            try:
                report = job.run(self.engine)
            except EngineDied:
                report = {"finished": False}
            if not report["finished"]:
                self.error = "The vector core stopped."
                return 1.0
            self.results = dict(list(self.results.items())[-3:])
            self.results[key] = report["latency_ns"] / 1e3, job.arena.outputs()
        time_us, outputs = self.results[key]
        for number, (memory, output) in enumerate(zip(memories, outputs, strict=True), 1):
            addresses = {at: memory[at : at + 8].copy() for holder, at, *_ in links if holder == number}
            memory[:] = output
            for at, address in addresses.items():
                memory[at : at + 8] = address
        return time_us

    def _place(self, address, buffers):
        """The number of the address's allocation among `buffers`, to which it is added, and the offset in it."""
        start = max(start for start in self.allocations if start <= address)
        buffers.setdefault(start, self.allocations[start])
        return list(buffers).index(start), address - start

    def _addresses_in(self, memory):
        """Where it holds an address, as a tensor list does. The engine's memory lies elsewhere."""
        words = memory[: memory.nbytes // 8 * 8].view(np.uint64)
        spans = [range(start, start + one.nbytes + 1) for start, one in self.allocations.items()]
        near = np.flatnonzero((words >= min(self.allocations)) & (words < max(span.stop for span in spans)))
        found = zip((8 * near).tolist(), words[near].tolist(), strict=True)
        return [(at, word) for at, word in found if any(word in span for span in spans)]


card = Card()
