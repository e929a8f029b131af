"""Reading the engine's report into the records of a run."""

import itertools
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import ml_dtypes
import numpy as np

from workbench.chips import Chip
from workbench.launch.arguments import Out
from workbench.launch.findings import KINDS, finding
from workbench.launch.run import Breakdown, Buffer, CoreTime, Finding, LineTime, MemoryUse, Span, Stored
from workbench.source import SourceTree, buffer_name

# In the order of `Type` in wbsim/instructions.h. The last two, int4 and any other type, count as bytes.
_DTYPES = [
    np.dtype(one)
    for one in ("u1", "i1", "u2", "i2", "u4", "i4", "u8", "i8", "f2", ml_dtypes.bfloat16, "f4", "u1", "u1")
]
_HIDDEN_SCRATCH = -2  # BufferName::kHiddenScratch


class Site(NamedTuple):
    """One source line, summed over all blocks."""

    file: str
    line: int
    calls: int
    full_barriers: int
    conflict_cycles: float
    transfers: int
    transfer_bytes: int
    needed_flags: Sequence[tuple[str, str]]
    """The pairs of pipes that only this line's barrier ordered."""
    busy_ns: Mapping[str, float]


class EngineReport:
    def __init__(
        self, report: Mapping[str, Any], chip: Chip, trees: Sequence[SourceTree], gm_names: Mapping[int, str]
    ) -> None:
        self._report, self._chip, self._trees, self._gm_names = report, chip, trees, gm_names
        self.sites = [Site._make([*row, list(map(tuple, flags)), dict(busy)]) for *row, flags, busy in report["sites"]]
        self.is_finished = bool(report["finished"])
        self.latency_us: float = report["latency_ns"] / 1e3
        self.log: str = report["log"]
        self.memories = {name: MemoryUse(*figures) for name, *figures, _ in report["memories"]}
        self.ub = self.memories.get("UB", MemoryUse(0, 0, chip.ub_bytes))
        self.buffers = tuple(self._buffers())

    def findings(self) -> list[Finding]:
        return [
            self._overflow(row[1], self.sites[row[3]])
            if row[0] in ("ub_overflow", "cube_overflow")
            else self._finding(*row)
            for row in self._report["findings"]
        ]

    def stores(self, buffers: Sequence[object]) -> tuple[Stored, ...]:
        """Those to the outputs among the job's buffers."""
        outputs = [index for index, one in enumerate(buffers) if isinstance(one, Out)]
        return tuple(
            Stored(launch, outputs.index(buffer), _DTYPES[kind], begin, end)
            for launch, buffer, kind, begin, end in self._report["stores"]
            if buffer in outputs
        )

    def breakdown(self) -> Breakdown:
        report = self._report
        cores = tuple(
            CoreTime(core, start_ns / 1e3, end_ns / 1e3, {pipe: ns / 1e3 for pipe, ns in busy_ns}, kind)
            for core, (kind, start_ns, end_ns, busy_ns) in enumerate(report["cores"])
        )
        having = Counter(pipe for core in cores for pipe in core.busy_us)
        lines = [
            LineTime(
                site.file, site.line, site.calls, {pipe: ns / having[pipe] / 1e3 for pipe, ns in site.busy_ns.items()}
            )
            for site in self.sites
            if site.line
        ]
        instructions: Counter[str] = Counter()
        for name, count in report["instructions"]:
            instructions[name] += count
        return Breakdown(
            cores=cores,
            lines=tuple(sorted(lines, key=lambda line: -sum(line.busy_us.values()))),
            instructions=dict(+instructions),
            read_bytes=report["read_bytes"],
            written_bytes=report["written_bytes"],
            assumed_share=self._assumed_share(),
            shadow_bytes=report["shadow_bytes"],
            timeline=tuple(
                Span(core, pipe, name, start_ns / 1e3, end_ns / 1e3, *self.sites[site][:2])
                for core, pipe, name, start_ns, end_ns, site in report["timeline"]
            ),
            timeline_truncated=bool(report["timeline_truncated"]),
            least_cube_us=report["least_mmad_cycles"] / self._chip.clock_mhz / max(self._chip.cube_cores, 1),
        )

    def _assumed_share(self) -> float:
        """The mean core's time under assumed parameters, over the latency. Each pipe goes by its leading parameter."""
        report, chip = self._report, self._chip
        busy_ns: defaultdict[str, float] = defaultdict(float)
        for pipe, time_ns in itertools.chain.from_iterable(row[-1] for row in report["cores"]):
            busy_ns[pipe] += time_ns
        spent_ns = {
            "atomic_ns": report["atomic_ns"],
            "gm_miss_ns": report["gm_miss_ns"],
            "sync_all_ns": report["sync_all_ns"],
            "call_cycles": busy_ns["S"] - report["gm_miss_ns"] - report["sync_all_ns"],
            "vector_repeat_cycles": busy_ns["V"] - report["threads_ns"],
            "hbm_gb_s": busy_ns["MTE2"] + busy_ns["MTE3"] - report["atomic_ns"],
            "launch_ns": chip.launch_ns * len(report["cores"]),
        }
        of_some = {
            "simt_step_cycles": report["threads_ns"],
            "cross_flag_ns": report["cross_flag_ns"],
            "mmad_fractal_cycles": busy_ns["M"],
            "l0b_fractal_cycles": busy_ns["MTE1"],
            "cube_transfer_cost": busy_ns["FIX"],
        }
        spent_ns |= {name: time_ns for name, time_ns in of_some.items() if time_ns}
        assumed = [time_ns for name, time_ns in spent_ns.items() if chip.is_assumed(name)]
        if len(assumed) == len(spent_ns):
            return 1.0
        return min(1.0, float(sum(assumed) / len(report["cores"]) / (report["latency_ns"] or 1)))

    def _finding(
        self, kind: str, message: str, count: int, at: int, other_at: int, local_site: int, nth: int, gm: int
    ) -> Finding:
        site, other = self.sites[at], self.sites[other_at]
        buffer = self._gm_names.get(gm) if gm >= 0 else self._local_name(local_site, nth) if local_site else None
        if gm == _HIDDEN_SCRATCH:
            buffer = "hidden scratch"
        words = {
            "buffer": "the hidden scratch above the last buffer" if gm == _HIDDEN_SCRATCH else f"`{buffer}`",
            "other": f"line {other.line}" if other.file == site.file else f"{Path(other.file).name}:{other.line}",
        }
        return finding(
            kind,
            re.sub(r"\{(buffer|other)\}", lambda match: words[match[1]], message),
            file=site.file,
            line=site.line,
            buffer=buffer,
            other_file=other.file if other_at else None,
            other_line=other.line if other_at else None,
            count=count,
        )

    def _overflow(self, memory: str, site: Site) -> Finding:
        use = self.memories[memory]
        ranked = sorted((one for one in self.buffers if one.memory == memory), key=lambda one: -one.total_bytes)
        parts = [(buffer.total_bytes, f"`{buffer.name}` {buffer.count} x {buffer.slot_bytes} B") for buffer in ranked]
        if use.scratch_bytes:
            parts.append((use.scratch_bytes, f"hidden scratch {use.scratch_bytes} B"))
        needed = use.total_bytes
        select = " where Select uses the top" if memory == "UB" and use.capacity_bytes < self._chip.ub_bytes else ""
        message = (
            f"the kernel needs {needed} B of {memory}, and {self._chip.name} has {use.capacity_bytes} B{select}: "
            f"{needed - use.capacity_bytes} B too many. Largest first: "
        ) + ", ".join(text for _, text in sorted(parts, key=lambda part: -part[0]))
        kind = "ub_overflow" if memory == "UB" else "cube_overflow"
        fix = KINDS[kind].fix
        whole_bytes, architecture = -(-self._chip.ub_bytes // 1024) * 1024, self._chip.architecture
        physical_bytes = max(whole_bytes, min(whole_bytes + architecture.spill_bytes, architecture.physical_ub_bytes))
        can_waive = not use.scratch_bytes and (physical_bytes > whole_bytes or self.memories.keys() == {"UB"})
        if memory == "UB" and needed <= physical_bytes and not select:
            fix += (
                f" The last {physical_bytes - self._chip.ub_bytes} B exist, but the host query does not report them:"
                f" to use them, {'waive reserved_ub or ' * can_waive}"
                f'pass chip=wb.chip("{self._chip.name}", ub_bytes={physical_bytes}).'
            )
        largest = ranked[0].name if ranked else None
        return finding(kind, message, file=site.file, line=site.line, buffer=largest, fix=fix)

    def _buffers(self) -> Iterator[Buffer]:
        """The engine lists them memory by memory, which loses their order on a line that declares in several."""
        rows = [(memory, *made) for memory, *_, allocations in self._report["memories"] for made in allocations]
        memories_at = Counter(site for _, site in {row[:2] for row in rows})
        declared: defaultdict[tuple[str, int], Iterator[int]] = defaultdict(itertools.count)
        for memory, site, offset, size, count in rows:
            name = self._local_name(site, next(declared[memory, site]), memory if memories_at[site] > 1 else None)
            yield Buffer(name, offset, size, count, self.sites[site].file, self.sites[site].line, memory)

    def _local_name(self, index: int, nth: int, memory: str | None = None) -> str:
        path, line = Path(self.sites[index].file), self.sites[index].line
        # Each launch's tree has the other entries of its file blanked, so only some of them hold the name.
        names = (buffer_name(tree, path, line, nth, memory) for tree in self._trees if path in tree.files)
        place = f"{path.name}:{line}"
        return next((name for name in names if name != place), place)
