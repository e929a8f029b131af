"""The simulator as a backend: build, run, and read the result."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from workbench.backends.sim.advice import advise
from workbench.backends.sim.bounds import bound_of, cores_of, with_multiply_adds
from workbench.backends.sim.engine_build import engine, engine_version
from workbench.backends.sim.job import EngineDied, Job
from workbench.backends.sim.parts import build_parts, missing_cores
from workbench.backends.sim.report import EngineReport
from workbench.build.diagnostics import compile_findings
from workbench.chips import Chip
from workbench.chips.accuracy import past_error
from workbench.errors import MachineFault
from workbench.launch.binding import bind
from workbench.launch.findings import finding, status_of, with_waivers
from workbench.launch.plan import Launch, Options, lower_bound_us
from workbench.launch.run import Finding, Run
from workbench.toolchain.cache import is_whole
from workbench.toolchain.clang import clang
from workbench.toolchain.compiler import CompileFailed, compiler
from workbench.toolchain.faults import check_exit, retried

# Advice simulates a run several times more, so it comes unasked only below these sizes.
QUICK_CALLS = 100_000
QUICK_BYTES = 16 << 20


class Simulator:
    name = "sim"
    measured = False

    def versions(self) -> dict[str, str]:
        return {"engine": engine_version(), "compiler": clang().version}

    def chip_for(self, asked: Chip) -> Chip:
        return asked

    def run(self, launches: Sequence[Launch], options: Options) -> Run:
        """Raises `MachineFault` if the machine lets no attempt finish."""
        return retried(lambda: self._attempt(launches, options))

    def _attempt(self, launches: Sequence[Launch], options: Options) -> Run:
        blank = Run("ok", options.chip.name, self.name, self.measured, lower_bound_us=lower_bound_us(launches, options))
        blank = replace(blank, has_values=bool(options.values))
        bindings = [bind(launch, options.chip) for launch in launches]

        def with_findings(run: Run, findings: Iterable[Finding]) -> Run:
            kept = with_waivers(
                [*findings, *(item for binding in bindings for item in binding.findings)], options.waive
            )
            return replace(run, status=status_of(kept), findings=kept)

        parts = []
        for launch, binding in zip(launches, bindings, strict=True):
            if refused := missing_cores(binding, options.chip):
                return with_findings(blank, refused)
            try:
                parts.append(build_parts(binding, launch.kernel.tiling_key, options.chip, options.debug))
            except CompileFailed as failure:
                return with_findings(replace(blank, log=str(failure)), compile_findings(str(failure), binding.tree))

        libraries = [part.library for some in parts for part in some]
        job, built = Job(launches, bindings, parts, options), engine(compiler())
        try:
            report = EngineReport(
                job.run(built), options.chip, [binding.tree for binding in bindings], job.buffer_names
            )
        except EngineDied as death:
            _require_whole(built.runner, *libraries)
            return with_findings(blank, [finding(*death.args)])
        except OSError:
            _require_whole(built.runner, *libraries)
            raise
        if not report.is_finished:
            _require_whole(built.runner, *libraries)
            check_exit("the simulator", 1, report.log.partition("terminate called")[2])
        job.arena.drop_inputs()
        findings = report.findings()
        run = replace(
            with_findings(blank, findings),
            ub_bytes=report.ub.declared_bytes,
            scratch_bytes=report.ub.scratch_bytes,
            ub_capacity_bytes=report.ub.capacity_bytes,
            memories=report.memories,
            buffers=report.buffers,
            outputs=job.arena.outputs(),
            stores=report.stores(job.arena.buffers),
            log=report.log,
        )
        if not report.is_finished:
            # A waiver lets a run go on, but cannot stand in for one that did not.
            return run if run.status != "ok" else replace(run, status="crash")
        if run.status in ("ub_overflow", "deadlock"):
            return run
        breakdown = report.breakdown()
        bound = bound_of(breakdown, options.chip, launches)
        error = past_error(options.chip.family, bound, cores_of(run))
        run = replace(run, latency_us=report.latency_us, breakdown=breakdown, bound=bound, past_error=error)
        run = replace(run, lower_bound_us=with_multiply_adds(blank.lower_bound_us or 0, breakdown, options.chip))

        is_quick = sum(site.calls for site in report.sites) <= QUICK_CALLS and job.arena.size <= QUICK_BYTES
        wants_advice = options.explain or is_quick if options.advice is None else options.advice
        if wants_advice and run.status == "ok" and not options.debug:
            try:
                advice = advise(
                    run, report.sites, options.chip, lambda change: job.run(built, change)["latency_ns"] / 1e3
                )
            except (EngineDied, MachineFault):
                return run
            run = with_findings(run, [*findings, *advice])
        return run


def _require_whole(*built: Path) -> None:
    """A failure is not the kernel's if a file was damaged or removed after the cache handed it out."""
    for file in built:
        if not is_whole(file.parent):
            raise MachineFault(f"{file.parent} was damaged while it was in use")
