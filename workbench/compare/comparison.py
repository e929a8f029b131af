"""Running both sides on every workload, and setting the runs side by side."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from workbench.compare.lines import Line, LineMap
from workbench.compare.records import Comparison, LineChange, Side, WorkloadChange
from workbench.compare.revision import Revision
from workbench.errors import MachineFault, WorkbenchError
from workbench.hosts.native import NativeHost
from workbench.hosts.precision import mismatch
from workbench.hosts.workload import Workload
from workbench.launch.findings import KINDS, WAIVABLE_ERRORS, Spot, status_of, with_waivers
from workbench.launch.plan import Launch
from workbench.launch.run import Finding, Run
from workbench.space.space import Space
from workbench.toolchain.cache import cache_folder

MAX_REGRESSION = 0.02
_LEAST_US = 5e-4


@dataclass(frozen=True)
class _Ran:
    run: Run
    """It goes on past every error that it can, so that an old fault hides neither its time nor a new fault."""
    launches: list[Launch]
    findings: tuple[Finding, ...]
    """With only the space's own waivers."""

    @classmethod
    def of(cls, space: Space, workload: Workload) -> "_Ran":
        launches: list[Launch] = []
        run = space.evaluate(
            workload, space.config(), on_plan=launches.extend, waive=WAIVABLE_ERRORS, advice=False, values=True
        )
        if run.status == "aborted":
            raise MachineFault(f"Cannot run {workload.name}: {run.findings[0].message}")
        plain = (replace(one, severity=KINDS[one.kind].severity, waived=False) for one in run.findings)
        return cls(run, launches, with_waivers(plain, space.waivers))

    @property
    def side(self) -> Side:
        key, blocks = (self.launches[0].kernel.tiling_key, self.launches[0].blocks) if self.launches else (None, None)
        return Side(status_of(self.findings), self.run.latency_us, self.run.ub_bytes, key, blocks)


def compare(given: Space, base: str, max_regression: float | None = None) -> Comparison:
    """The source as it stands against the revision `base`, on the simulator."""
    space = _as_it_stands(given)
    allowed = next(one for one in (max_regression, space.objective.max_regression, MAX_REGRESSION) if one is not None)
    source = _source_of(space)
    revision = Revision.of(space, base, source)
    lines, changes = LineMap(revision), []
    new: dict[Spot, Finding] = {}
    old: dict[Spot, Finding] = {}
    gone: dict[Spot, Finding] = {}
    for workload in space.workloads:
        now, before = _Ran.of(space, workload), _ran_at(revision, workload, source)
        known = {_spot_now(one, lines): _at_home(one, revision) for one in before.findings}
        for finding in now.findings:
            (old if Spot.of(finding) in known else new).setdefault(Spot.of(finding), _on(workload, finding))
        # A run that ended early has not shown that the rest is fixed.
        gone = {spot: _on(workload, one) for spot, one in known.items() if now.run.latency_us} | gone
        times = before.run.latency_us, now.run.latency_us
        speedup = times[0] / times[1] if times[0] and times[1] else None
        is_slower = speedup is not None and round(1 / speedup - 1, 9) > allowed
        result, by_line = (
            _changed_result(space, workload, before.run, now.run),
            _by_line(before.run, now.run, lines, revision),
        )
        changes.append(
            WorkloadChange(workload.name, workload.weight, before.side, now.side, result, speedup, is_slower, by_line)
        )
    fixed = tuple(one for spot, one in gone.items() if spot not in old and spot not in new)
    found = tuple(new.values()), fixed, tuple(one for spot, one in old.items() if spot not in new)
    comparison = Comparison(
        revision.commit, revision.repository, source, space.chip.name, allowed, tuple(changes), *found, _notes(space)
    )
    if comparison.speedup is None and not comparison.failures and not fixed:
        first = next((one for one in comparison.old_findings if one.severity == "error"), "")
        raise WorkbenchError(f"Neither side runs any workload to its end, so there is nothing to compare. {first}")
    return comparison


def _as_it_stands(space: Space) -> Space:
    """A project has no knobs here, and gets workloads for the types and keys that the space's own do not reach."""
    if not isinstance(host := space.operator, NativeHost):
        return space
    file = space.file.model_copy(update={"knobs": {}, "constraints": [], "inherit_faults": False})
    bare = Space.of(space.path, file, space.chip, space.backend)
    return replace(bare, workloads=(*space.workloads, *host.further_workloads(space.workloads)))


def _source_of(space: Space) -> Path:
    """The kernel decides which repository is meant: a space and its Python may be kept outside it."""
    for workload in space.workloads:
        try:
            kernels = [launch.kernel.path for launch in space.plan(space.inputs(workload), space.config())]
        except WorkbenchError:
            continue
        if own := [path for path in kernels if not path.is_relative_to(cache_folder())]:
            return own[0]
    return space.operator_file / "op_host" if space.operator_file.is_dir() else space.operator_file


def _ran_at(revision: Revision, workload: Workload, source: Path) -> _Ran:
    try:
        ran = _Ran.of(revision.space, workload)
    except MachineFault:
        raise
    except WorkbenchError as error:  # A type or a shape that it did not take yet.
        run = revision.space.failed_run("infeasible", revision.at_home(str(error)))
        return _Ran(run, [], run.findings)
    if any(launch.kernel.path == source for launch in ran.launches):
        raise WorkbenchError(
            f"The operator finds {source} by an absolute path, so both sides would run the working tree. "
            "Name it relative to the operator's own file, or to the space."
        )
    return ran


def _spot_now(finding: Finding, lines: LineMap) -> Spot:
    spot = Spot.of(finding)
    return replace(spot, places=frozenset(lines.now(*place) or place for place in spot.places))


def _at_home(finding: Finding, revision: Revision) -> Finding:
    file, message, other = revision.at_home(finding.file), revision.at_home(finding.message), finding.other_file
    return replace(finding, file=file, message=message, other_file=other and revision.at_home(other))


def _on(workload: Workload, finding: Finding) -> Finding:
    return replace(finding, message=f"{finding.message} (on {workload.name})")


def _changed_result(space: Space, workload: Workload, before: Run, now: Run) -> str:
    """A base that missed the reference is no yardstick."""
    if before.status != "ok" or now.status not in ("ok", "wrong_result"):
        return ""
    forms = [[f"{output.dtype}{list(output.shape)}" for output in run.outputs] for run in (before, now)]
    if forms[0] != forms[1]:
        return f"The outputs were {', '.join(forms[0])}, and are now {', '.join(forms[1])}."
    rule = space.operator.precision(space.inputs(workload))
    problems = (mismatch(rule, *pair) for pair in zip(now.outputs, before.outputs, strict=True))
    said = (f"Output {number}: {problem}" for number, problem in enumerate(problems) if problem)
    return next(said, "").replace("the reference", "the base's")


def _by_line(before: Run, now: Run, lines: LineMap, revision: Revision) -> tuple[LineChange, ...]:
    if not (before.breakdown and now.breakdown):
        return ()
    figures: dict[tuple[Line, bool], list[float]] = defaultdict(lambda: [0, 0, 0, 0])
    for side, run in enumerate((before, now)):
        for (file, line), column, amount in _costs(run):
            place = (file, line) if side else lines.now(file, line)
            figures[place or (revision.at_home(file), line), place is None][2 * column + side] += amount
    changes = (
        LineChange(file, line, removed, base_us, now_us, int(base_bytes), int(now_bytes))
        for ((file, line), removed), (base_us, now_us, base_bytes, now_bytes) in figures.items()
        if abs(now_us - base_us) > _LEAST_US or now_bytes != base_bytes
    )
    return tuple(sorted(changes, key=lambda change: -abs(change.busy_us - change.base_busy_us)))


def _costs(run: Run) -> Iterator[tuple[Line, int, float]]:
    for line in run.breakdown.lines if run.breakdown else ():
        yield (line.file, line.line), 0, sum(line.busy_us.values())
    for buffer in run.buffers:
        yield (buffer.file, buffer.line), 1, buffer.total_bytes


def _notes(space: Space) -> tuple[str, ...]:
    constants = ", ".join(space.config().constants)
    return (f"The space's defaults set {constants}, so an edit to the value of one in the source is not seen.",) * bool(
        constants
    )
