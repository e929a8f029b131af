"""Reading the engine's report into the records of a run."""

import itertools
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from workbench.chips import Chip
from workbench.launch.findings import KINDS, finding
from workbench.launch.run import PIPES, Breakdown, Buffer, CoreTime, Finding, LineTime, Span
from workbench.source import SourceTree, buffer_name

_HIDDEN_SCRATCH = -2  # BufferName::kHiddenScratch


class Site(NamedTuple):
    """One source line, summed over all blocks."""

    file: str
    line: int
    calls: int
    full_barriers: int
    needed_edges: int
    conflict_cycles: float
    transfers: int
    transfer_bytes: int
    busy_ns: Sequence[float]


class EngineReport:
    def __init__(
        self, report: Mapping[str, Any], chip: Chip, trees: Sequence[SourceTree], gm_names: Mapping[int, str]
    ) -> None:
        self._report, self._chip, self._trees, self._gm_names = report, chip, trees, gm_names
        self.sites = [Site._make([*row[:8], row[8:]]) for row in report["sites"]]
        self.is_finished = bool(report["finished"])
        self.latency_us: float = report["latency_ns"] / 1e3
        self.ub_bytes: int = report["ub_bytes"]
        self.scratch_bytes: int = report["scratch_bytes"]
        self.ub_capacity_bytes = chip.ub_bytes_with_select if report["uses_select_scratch"] else chip.ub_bytes
        self.log: str = report["log"]
        declared: defaultdict[int, Iterator[int]] = defaultdict(itertools.count)
        self.buffers = tuple(
            Buffer(self._ub_name(site, next(declared[site])), offset, slot_bytes, count, *self.sites[site][:2])
            for site, offset, slot_bytes, count in report["allocations"]
        )

    def findings(self) -> list[Finding]:
        return [
            self._overflow() if row[0] == "ub_overflow" else self._finding(*row) for row in self._report["findings"]
        ]

    def breakdown(self) -> Breakdown:
        report = self._report
        cores = tuple(
            CoreTime(core, start_ns / 1e3, end_ns / 1e3, _by_pipe(busy_ns, 1))
            for core, (start_ns, end_ns, *busy_ns) in enumerate(report["cores"])
        )
        lines = [
            LineTime(site.file, site.line, site.calls, _by_pipe(site.busy_ns, len(cores)))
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
                Span(core, PIPES[pipe], name, start_ns / 1e3, end_ns / 1e3, *self.sites[site][:2])
                for core, pipe, name, start_ns, end_ns, site in report["timeline"]
            ),
            timeline_truncated=bool(report["timeline_truncated"]),
        )

    def _assumed_share(self) -> float:
        """The mean core's time under assumed parameters, over the latency. Each pipe goes by its leading parameter."""
        report, chip = self._report, self._chip
        scalar_ns, vector_ns, load_ns, store_ns = (sum(pipe) for pipe in list(zip(*report["cores"], strict=True))[2:])
        spent_ns = {
            "atomic_ns": report["atomic_ns"],
            "gm_miss_ns": report["gm_miss_ns"],
            "sync_all_ns": report["sync_all_ns"],
            "call_cycles": scalar_ns - report["gm_miss_ns"] - report["sync_all_ns"],
            "vector_repeat_cycles": vector_ns,
            "hbm_gb_s": load_ns + store_ns - report["atomic_ns"],
            "launch_ns": chip.launch_ns * len(report["cores"]),
        }
        assumed = [time_ns for name, time_ns in spent_ns.items() if chip.is_assumed(name)]
        if len(assumed) == len(spent_ns):
            return 1.0
        return min(1.0, float(sum(assumed) / len(report["cores"]) / (report["latency_ns"] or 1)))

    def _finding(
        self, kind: str, message: str, count: int, at: int, other_at: int, ub_site: int, nth: int, gm: int
    ) -> Finding:
        site, other = self.sites[at], self.sites[other_at]
        buffer = self._gm_names.get(gm) if gm >= 0 else self._ub_name(ub_site, nth) if ub_site else None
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

    def _overflow(self) -> Finding:
        ranked = sorted(self.buffers, key=lambda buffer: -buffer.total_bytes)
        parts = [(buffer.total_bytes, f"`{buffer.name}` {buffer.count} x {buffer.slot_bytes} B") for buffer in ranked]
        if self.scratch_bytes:
            parts.append((self.scratch_bytes, f"hidden scratch {self.scratch_bytes} B"))
        needed = self.ub_bytes + self.scratch_bytes
        select = " where Select uses the top" if self.ub_capacity_bytes < self._chip.ub_bytes else ""
        message = (
            f"the kernel needs {needed} B of UB, and {self._chip.name} has {self.ub_capacity_bytes} B{select}: "
            f"{needed - self.ub_capacity_bytes} B too many. Largest first: "
        ) + ", ".join(text for _, text in sorted(parts, key=lambda part: -part[0]))
        site = next(self.sites[row[3]] for row in self._report["findings"] if row[0] == "ub_overflow")
        fix = KINDS["ub_overflow"].fix
        physical_bytes = -(-self._chip.ub_bytes // 1024) * 1024
        if needed <= physical_bytes and not select:
            fix += (
                f" The last {physical_bytes - self._chip.ub_bytes} B exist, but the host query does not report them:"
                f' to use them, pass chip=wb.chip("{self._chip.name}", ub_bytes={physical_bytes}).'
            )
        largest = ranked[0].name if ranked else None
        return finding("ub_overflow", message, file=site.file, line=site.line, buffer=largest, fix=fix)

    def _ub_name(self, index: int, nth: int) -> str:
        path, line = Path(self.sites[index].file), self.sites[index].line
        tree = next((tree for tree in self._trees if path in tree.files), None)
        return buffer_name(tree, path, line, nth) if tree else f"{path.name}:{line}"


def _by_pipe(busy_ns: Sequence[float], cores: int) -> dict[str, float]:
    return {pipe: time_ns / cores / 1e3 for pipe, time_ns in zip(PIPES, busy_ns, strict=True)}
