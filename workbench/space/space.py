"""A search space, and running one of its configs."""

import os
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from pathlib import Path
from typing import Any

from workbench import bundled, chips
from workbench.chips import Chip
from workbench.errors import MachineFault, WorkbenchError, unknown_name
from workbench.hosts.config import Config
from workbench.hosts.native import UNTOUCHED, HostFailed, NativeHost
from workbench.hosts.operator import Infeasible, Operator, explain
from workbench.hosts.program.operator import ProgramOperator
from workbench.hosts.program.session import Surroundings
from workbench.hosts.workload import MissingParameter, Workload
from workbench.launch import backends
from workbench.launch.findings import Spot, Waiver, check_waivers, finding
from workbench.launch.kernel import run_plan
from workbench.launch.plan import Launch
from workbench.launch.run import Run, Status
from workbench.space.accepted import Accepted, accepted_file, spots
from workbench.space.cases import Case, case_for
from workbench.space.expressions import Expression, SpaceError
from workbench.space.file import SpaceFile, read_space_file
from workbench.space.grid import Grid
from workbench.space.hosts import as_in_source, host_path, open_host, workloads_of
from workbench.space.knobs import Knob
from workbench.space.objective import Objective
from workbench.space.untouched import Untouched
from workbench.space.validation import validated


def space_files(folder: Path) -> list[Path]:
    files = set(folder.glob("*.toml"))
    return sorted(files - set(map(accepted_file, files)))


def bundled_names() -> list[str]:
    return [path.stem for path in space_files(bundled.folder("search_spaces"))]


@dataclass(frozen=True, eq=False)
class Space:
    """An operator with its knobs, constraints and workloads, on one chip and backend."""

    path: Path
    file: SpaceFile = field(repr=False)
    chip: Chip = field(repr=False)
    backend: str
    grid: Grid = field(repr=False)
    workloads: tuple[Workload, ...] = field(repr=False)
    objective: Objective = field(repr=False)
    chip_file: Path | None = field(default=None, repr=False)
    """The profile file that `chip` was read from, if the space was given one."""
    original: "Space | None" = field(default=None, repr=False)
    """The space whose untouched source gives the right answer and the known faults, where that is not this one."""

    @classmethod
    def load(
        cls, name_or_path: str | os.PathLike[str], chip: str | Path | Chip | None = None, backend: str = "sim"
    ) -> "Space":
        """Read a TOML file, or a bundled space by name. `chip` replaces the one that the file names."""
        path = _locate(name_or_path)
        backends.get(backend)
        profile = None if chip is None else backends.chip_on(backend, chips.chip(chip), chips.chip())
        with _blame(str(path)):
            file = read_space_file(path)
            beside = path.parent / file.chip
            named = profile or chips.chip(beside if beside.is_file() else file.chip)
        profile = backends.chip_on(backend, None, named)
        with _blame(str(path)):
            chip_file = beside if chip is None else Path(chip).expanduser() if isinstance(chip, str | Path) else None
            host = None if file.is_python else open_host(path, file, profile)
            space = cls._unchecked(path, file, profile, backend, host if isinstance(host, NativeHost) else None)
            if chip_file and chip_file.is_file():
                space = replace(space, chip_file=chip_file.resolve())
            if missing := [file for file in space.data_files if not file.is_file()]:
                raise WorkbenchError(f"`files` names {missing[0]}, which is not a file.")
            supported = space.operator.chips
        if supported is not None and space.chip.family not in supported:
            raise WorkbenchError(
                f"{space.name} runs on {', '.join(supported)} chips, and {space.chip.name} is of the "
                f"{space.chip.family} family."
            )
        with _blame(str(path)):
            return space._checked()

    @classmethod
    def of(cls, path: Path, file: SpaceFile, chip: Chip, backend: str, source: NativeHost | None = None) -> "Space":
        """The space that a parsed file describes. `source` gives knobs their defaults; no other operator code runs."""
        return cls._unchecked(path, file, chip, backend, source)._checked()

    @classmethod
    def _unchecked(cls, path: Path, file: SpaceFile, chip: Chip, backend: str, source: NativeHost | None) -> "Space":
        figures = chip.figures()
        knobs = {}
        for name, table in file.knobs.items():
            with _blame(f"knob {name!r}"):
                knobs[name] = table.resolve(name, file.knobs, figures)
                if source:
                    knobs[name] = as_in_source(knobs[name], source, table.default is not None)
        grid = Grid(knobs, tuple(Expression.parse(text, knobs, figures) for text in file.constraints))
        _refuse_repeats("workloads are called", [workload.name for workload in file.workloads])
        _refuse_repeats("knobs set the constant", [name for knob in knobs.values() for name in knob.constants])
        _refuse_repeats("knobs set the platform's", [knob.platform for knob in knobs.values() if knob.platform])
        check_waivers([*file.waive, *(one.kind for one in file.accept)])
        return cls(path, file, chip, backend, grid, workloads_of(file), file.objective)

    def narrow(
        self,
        knobs: Mapping[str, object] | None = None,
        workloads: Iterable[str] | None = None,
        *,
        values: bool | None = None,
        **objective: Any,
    ) -> "Space":
        """A smaller space.

        `knobs` gives each named knob a list of its values, or pins it to one. `workloads` names those to search on;
        the others are dropped. `values` replaces that key of the file. Further keywords replace fields of the
        objective, such as `ub_cap_bytes`.
        """
        chosen = self.workloads
        if workloads is not None:
            chosen = tuple(replace(self.workload(name), role="search") for name in dict.fromkeys(workloads))
        goal = validated(Objective, self.objective.model_dump() | objective)
        file = self.file if values is None else self.file.model_copy(update={"values": bool(values)})
        return replace(self, file=file, grid=self.grid.narrow(knobs or {}), workloads=chosen, objective=goal)._checked()

    def for_study(self) -> "Space":
        """A copy that loads its host anew. It tunes against the untouched source's own faults, unless told not to."""
        inherits = None if self.file.is_python else True
        if self.file.inherit_faults is not None:
            inherits = self.file.inherit_faults
        return replace(self, file=self.file.model_copy(update={"inherit_faults": inherits}))

    def against(self, original: "Space") -> "Space":
        """This space, held to the outputs and faults of another copy of its files, such as one before a patch."""
        file = self.file.model_copy(update={"inherit_faults": original.file.inherit_faults})
        return replace(self, file=file, original=original)

    @property
    def name(self) -> str:
        """The name of its file, without `.toml`."""
        return self.path.stem

    @property
    def knobs(self) -> Mapping[str, Knob]:
        """By name. Each has its `values` and its `default`."""
        return self.grid.knobs

    @property
    def measured(self) -> bool:
        """True where its latencies come from a card, False where they are simulated."""
        return bool(backends.get(self.backend).measured)

    @property
    def operator_file(self) -> Path:
        return host_path(self.path, self.file)

    @property
    def data_files(self) -> list[Path]:
        """Those that the space names, and all that a project or a program rests on."""
        named = [Path(os.path.normpath(self.path.parent / name)) for name in self.file.files]
        return (
            [*named, *self.operator.files]
            if not self.file.is_python and isinstance(self.operator, NativeHost)
            else named
        )

    @cached_property
    def operator(self) -> Operator:
        return open_host(self.path, self.file, self.chip)

    def workload(self, name: str) -> Workload:
        """The workload of that name."""
        by_name = {workload.name: workload for workload in self.workloads}
        if name not in by_name:
            raise unknown_name("workload", name, by_name)
        return by_name[name]

    def config(self, /, **knobs: object) -> Config:
        """The default config, with these knobs changed."""
        return self.grid.config(knobs)

    def run(self, workload: str | Workload, /, **knobs: object) -> Run:
        """Plan, run and verify one workload, with these knobs changed from their defaults."""
        return self.evaluate(workload, self.config(**knobs))

    def evaluate(
        self,
        workload: str | Workload,
        config: Config,
        *,
        on_plan: Callable[[Sequence[Launch]], None] | None = None,
        **options: Any,
    ) -> Run:
        """Like `run`, for a whole config. `options`, such as `explain`, `debug` or `schedule_seed`, go to the run."""
        chosen = self.workload(workload) if isinstance(workload, str) else workload
        case, original = self._case(chosen), self.original or self
        try:
            self._check_constraints(config)
            run_on = self._runner(case.inputs, config, self.plan, on_plan)
            run = run_on(**{"waive": [*self.waivers, *self._inherited(chosen)], **options})
            with self._operator_code():
                return case.verified(run, lambda: original.untouched(chosen).answer(chosen.name))
        except HostFailed as failure:
            return self.failed_run(failure.status, str(failure), fix=failure.fix)
        except Infeasible as refusal:
            return self.failed_run("infeasible", str(refusal))
        except MachineFault as fault:
            return self.failed_run("aborted", str(fault))

    def untouched(self, workload: Workload) -> Untouched:
        """What the source does as it stands. For a Python operator, that is with the default config."""
        case, key = self._case(workload), (self.backend, repr((self.chip, self.file.is_python and self.config())))
        if key not in case.untouched:
            try:
                run_on = self._runner(case.inputs, self.config() if self.file.is_python else UNTOUCHED, self._planned)
                case.untouched[key] = Untouched.of(run_on, self.backend)
            except Infeasible as refusal:
                case.untouched[key] = Untouched((), (), f"is {_status_of(refusal)}. {refusal}")
        return case.untouched[key]

    @property
    def waivers(self) -> list[Waiver]:
        """The kinds of finding that it waives, and the single ones that it accepts, at their lines as they are now."""
        return [*self.file.waive, *spots(self.file.accept, self.path.parent)]

    def inputs(self, workload: str | Workload) -> dict[str, Any]:
        """The operator's inputs for a workload. They are cached, so leave them as they are."""
        return self._case(workload).inputs

    def plan(self, inputs: dict[str, Any], config: Config) -> list[Launch]:
        """The operator's launches for these inputs. Raises `Infeasible` for a config that cannot take them."""
        self._check_constraints(config)
        launches = self._planned(inputs, config)
        for name in config.active if self.file.is_python else ():
            for constant in self.knobs[name].constants:
                if all(one.kernel.constants.get(constant) != config.constants[constant] for one in launches):
                    raise SpaceError(
                        f"The compile-time knob {name!r} reaches no launch, so it would change nothing. Pass "
                        f"`constants=config.constants` to wb.Kernel in {self.operator_file}, or give the knob a `when`."
                    )
        return launches

    def launch(self, launches: Sequence[Launch], **options: Any) -> Run:
        """Run a plan on the space's chip and backend, without verifying its outputs."""
        settings = {"l2": self.file.l2, "timeout_s": self.file.timeout_s, "waive": self.waivers}
        settings["values"] = self.file.values or options.get("debug", False)
        return run_plan(launches, **{"backend": self.backend, "chip": self.chip, **settings, **options})

    def failed_run(self, status: Status, message: str, **fields: Any) -> Run:
        """The record of a run that never started. `fields` are those of its finding."""
        findings = (finding(status, message, **fields),)
        return Run(status, self.chip.name, self.backend, self.measured, findings=findings)

    def __getstate__(self) -> dict[str, Any]:
        """Another process loads the operator for itself."""
        return {name: value for name, value in vars(self).copy().items() if name != "operator"}

    def _case(self, workload: str | Workload) -> Case:
        chosen = self.workload(workload) if isinstance(workload, str) else workload
        with self._operator_code(f" to make the workload {chosen.name!r} from {dict(chosen)}"):
            return case_for(self.operator, chosen, self.data_files)

    def _check_constraints(self, config: Config) -> None:
        if broken := self.grid.broken_constraint(config):
            raise Infeasible(f"The config breaks the constraint {broken!r}.")

    def _runner(
        self,
        inputs: dict[str, Any],
        config: Config,
        plan: Callable[[dict[str, Any], Config], list[Launch]],
        on_plan: Callable[[Sequence[Launch]], None] | None = None,
    ) -> Callable[..., Run]:
        """A function from a run's options to the run. A program makes its plans as it goes, and may make several."""

        def launch(launches: Sequence[Launch], **options: Any) -> Run:
            if on_plan:
                on_plan(launches)
            return self.launch(launches, **options)

        if not isinstance(program := self.operator, ProgramOperator):
            return partial(launch, plan(inputs, config))

        def execute(backend: str = self.backend, **options: Any) -> Run:
            if not options.get("values", self.file.values):
                raise SpaceError("A program's host code reads its kernels' results, so it cannot run without values.")
            launcher = partial(launch, backend=backend, **options)
            l2, timeout_s = options.get("l2", self.file.l2), options.get("timeout_s", self.file.timeout_s)
            return program.execute(
                inputs, config, Surroundings(launcher, backend, self.chip, l2, timeout_s, options["waive"])
            )

        return execute

    def _planned(self, inputs: dict[str, Any], config: Config) -> list[Launch]:
        with self._operator_code():
            planned = self.operator.plan(inputs, config, config.told_of(self.chip))
        launches = list(planned) if isinstance(planned, Sequence) else [planned]
        if not launches or not all(isinstance(launch, Launch) for launch in launches):
            raise SpaceError(f"{type(self.operator).__name__}.plan must return a wb.Launch, or a list of them.")
        return launches

    def _inherited(self, workload: Workload) -> set[Spot]:
        """A shape that was not tuned may be one that the operator was never meant for, so it adds no faults."""
        if not self.file.inherit_faults:
            return set()
        original = self.original or self
        own = [one for one in original.workloads if one.name == workload.name] or original.workloads
        faults = [fault for one in own for fault in original.untouched(one).faults]
        if original is self:
            return set(map(Spot.of, faults))
        return spots((Accepted.of(fault, original.path.parent) for fault in faults), self.path.parent)

    def _checked(self) -> "Space":
        if not any(workload.role == "search" for workload in self.workloads):
            raise WorkbenchError("At least one workload must have the role 'search'.")
        for memory in {*self.objective.caps, self.objective.memory or "UB"} - self.chip.memory_bytes.keys():
            raise WorkbenchError(f"The objective names {memory}, which is not simulated on {self.chip.name}.")
        if broken := self.grid.broken_constraint(self.config()):
            raise WorkbenchError(f"On {self.chip.name} the default {self.config()} breaks the constraint {broken!r}.")
        return self

    @contextmanager
    def _operator_code(self, doing: str = "") -> Iterator[None]:
        try:
            yield
        except MissingParameter as error:
            raise SpaceError(str(error)) from None
        except (WorkbenchError, OSError):
            raise
        except Exception as error:
            raise OperatorError(f"The operator failed{doing}: {explain(error, self.operator_file.parent)}") from error


class OperatorError(WorkbenchError):
    """An operator's own code raised an exception."""


def _status_of(refusal: Infeasible) -> Status:
    return refusal.status if isinstance(refusal, HostFailed) else "infeasible"


def _locate(name_or_path: str | os.PathLike[str]) -> Path:
    path = Path(name_or_path).expanduser()
    if path.is_file():
        return path.resolve()
    if path.suffix or len(path.parts) > 1:
        raise WorkbenchError(f"There is no space file {path}.")
    name = path.name.lower().replace("-", "_")
    if name not in bundled_names():
        raise unknown_name("space", path.name, bundled_names())
    return bundled.folder("search_spaces") / f"{name}.toml"


def _refuse_repeats(what: str, names: list[str]) -> None:
    for name, count in Counter(names).items():
        if count > 1:
            raise WorkbenchError(f"{count} {what} {name!r}.")


@contextmanager
def _blame(place: str) -> Iterator[None]:
    try:
        yield
    except WorkbenchError as error:
        raise WorkbenchError(f"{place}: {error}") from error.__cause__
