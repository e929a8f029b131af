"""The card as a backend: pre-check on the simulator, build, measure."""

import math
import shlex
import threading
from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np

from workbench.backends.npu.bench import Bench
from workbench.backends.npu.session import Built
from workbench.backends.npu.settings import Settings
from workbench.build.diagnostics import compile_findings
from workbench.chips import Chip
from workbench.errors import WorkbenchError
from workbench.launch import backends
from workbench.launch.arguments import InOut, Out
from workbench.launch.binding import bind
from workbench.launch.findings import finding, status_of, with_waivers
from workbench.launch.plan import Launch, Options, lower_bound_us, tensors_of
from workbench.launch.run import Finding, Measurement, Run
from workbench.toolchain.compiler import CompileFailed

BANDWIDTH_MARGIN = 2
"""A time is impossible when it needs this many times the profile's bandwidth."""
_CARD_FIX = "Look in CANN's log under ~/ascend/log, and run `workbench doctor`."


class Npu:
    """Nothing touches the card until it is needed, so that a measured study opens anywhere."""

    name = "npu"
    measured = True

    def __init__(self) -> None:
        self._bench: Bench | None = None
        self._starting = threading.Lock()

    @property
    def bench(self) -> Bench:
        """Started again when the settings change."""
        settings = Settings.from_environment()
        with self._starting:
            if self._bench is None or self._bench.settings != settings:
                self.close()
                self._bench = Bench(settings)
            return self._bench

    def close(self) -> None:
        """Let go of the devices."""
        if self._bench is not None:
            self._bench.close()
        self._bench = None

    def versions(self) -> dict[str, str]:
        bench = self.bench
        return {
            "soc": bench.card.soc,
            "cann": bench.card.cann,
            "torch_npu": bench.card.torch_npu,
            "compiler": bench.toolchain.bisheng.version,
            "flags": shlex.join(bench.settings.flags),
            "timer": bench.timer,
        }

    def chip_for(self, asked: Chip) -> Chip:
        """The card's own, unless `asked` is a profile of the same SoC, such as a calibrated one."""
        bench = self.bench
        own = bench.toolchain.chip
        return asked if bench.card.soc in asked.soc_names and asked.vector_cores <= own.vector_cores else own

    def run(self, launches: Sequence[Launch], options: Options) -> Run:
        if options.debug:
            raise WorkbenchError("Only the simulator can run a kernel under a debugger. Use the sim backend.")
        bench, options = self.bench, replace(options, chip=self.chip_for(options.chip))
        bindings = [bind(launch, options.chip) for launch in launches]
        if bench.settings.is_prechecked:
            precheck = backends.get("sim").run(launches, replace(options, explain=False, advice=False))
        else:
            precheck = Run("ok", options.chip.name, "sim", False, lower_bound_us=lower_bound_us(launches, options))
            precheck = _with(precheck, (item for binding in bindings for item in binding.findings), options)
        # UB use and findings are the pre-check's. None of its times may pass for the card's.
        run = replace(precheck, backend=self.name, measured=True, latency_us=None, breakdown=None, outputs=())
        run = replace(run, bound=None, past_error=None, has_values=True)
        if precheck.status != "ok":
            return replace(run, findings=tuple(map(_prechecked, precheck.findings)))

        libraries = []
        for launch, binding in zip(launches, bindings, strict=True):
            try:
                libraries.append(bench.toolchain.build(binding, launch.kernel))
            except CompileFailed as failure:
                return _with(replace(run, log=str(failure)), compile_findings(str(failure), binding.tree), options)

        answer = bench.run(Built(launches, bindings, libraries), options.l2, options.timeout_s)
        samples_us = answer.reply.samples_us
        problems = [*answer.reply.problems, *_impossible(samples_us, _least_us(launches, options, precheck))]
        found = [finding(kind, text, **({"fix": _CARD_FIX} if kind == "crash" else {})) for kind, text in problems]
        run = _with(replace(run, outputs=answer.outputs, log=answer.log), found, options)
        if run.status not in ("ok", "illegal") or not samples_us:
            return run
        median_us, p90_us = np.percentile(samples_us, [50, 90]).tolist()
        measurement = Measurement(bench.timer, options.l2, samples_us, p90_us, precheck.latency_us)
        return replace(run, latency_us=median_us, measurement=measurement)


def _with(run: Run, findings: Iterable[Finding], options: Options) -> Run:
    kept = (*with_waivers(findings, options.waive), *run.findings)
    return replace(run, status=status_of(kept), findings=kept)


def _prechecked(item: Finding) -> Finding:
    if item.severity != "error":
        return item
    return replace(item, message=f"{item.message} (found by the simulator, and kept from the card)")


def _least_us(launches: Sequence[Launch], options: Options, precheck: Run) -> float:
    """For the bytes that the kernel is known to move. A gather need not read the whole of its input."""
    tensors, chip = tensors_of(launches), options.chip
    read_bytes, written_bytes = 0, sum(item.nbytes for item in tensors if type(item) is Out)
    if precheck.breakdown is not None:
        input_bytes = sum(item.nbytes for item in tensors if isinstance(item, np.ndarray | InOut))
        read_bytes = min(input_bytes, precheck.breakdown.read_bytes)
        written_bytes = min(written_bytes, precheck.breakdown.written_bytes)
    return (chip.lower_bound_us(read_bytes, written_bytes, options.l2) - chip.lower_bound_us(0, 0)) / BANDWIDTH_MARGIN


def _impossible(samples_us: Sequence[float], least_us: float) -> list[tuple[str, str]]:
    if broken := [sample for sample in samples_us if not 0 < sample < math.inf]:
        return [("crash", f"the card reports an impossible time of {broken[0]} us")]
    if samples_us and (median_us := np.median(samples_us)) < least_us:
        return [("crash", f"the card reports an impossible time of {median_us:.3g} us: the bytes need {least_us:.3g}")]
    return []
