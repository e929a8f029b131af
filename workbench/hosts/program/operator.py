"""A direct-launch program as a space's host."""

from collections import defaultdict
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from workbench.chips import Chip
from workbench.errors import WorkbenchError
from workbench.hosts.config import Config
from workbench.hosts.native import HostConstant, HostFailed, NativeHost
from workbench.hosts.precision import Rule
from workbench.hosts.program.build import ProgramSources, build
from workbench.hosts.program.invocation import Invocation
from workbench.hosts.program.kernels import Kernels
from workbench.hosts.program.session import Session, Surroundings
from workbench.hosts.project import platform_edits
from workbench.hosts.project.constants import Constants
from workbench.hosts.project.failures import BuildFailed
from workbench.hosts.project.matmul_tilings import constants_in
from workbench.hosts.workload import Workload
from workbench.launch.findings import WAIVABLE_ERRORS, status_of
from workbench.launch.kernel import run_plan
from workbench.launch.plan import Launch
from workbench.launch.run import Run

_inputs_read: defaultdict[Hashable, set[Path]] = defaultdict(set)
"""Only a run shows which files a program reads. This holds those of every run in this process, by program."""


class ProgramOperator(NativeHost):
    """What it launches may depend on what earlier launches gave, so a space calls `execute` and not `plan`."""

    def __init__(
        self,
        sources: ProgramSources,
        folder: Path,
        workloads: Sequence[Workload],
        chip: Chip,
        rule: Rule,
        timeout_s: float,
    ) -> None:
        """The workloads' working folders are named from `folder`."""
        self._named, self._folder, self._chip, self._rule, self._timeout_s = sources, folder, chip, rule, timeout_s
        self.path = sources.units[0]
        for unit in (unit for unit in sources.units if not unit.is_file()):
            raise WorkbenchError(f"`sources` names {unit}, which is not a file.")
        for missing in (one for one in sources.include_dirs if not one.is_dir()):
            raise WorkbenchError(f"The include folder {missing} does not exist.")
        self._invocations = [Invocation.of(workload, folder, self.path) for workload in workloads]

    @property
    def identity(self) -> Hashable:
        return repr((self._named, self._folder, self._rule, self._invocations))

    @property
    def sources(self) -> ProgramSources:
        """As they are on disk now."""
        return replace(self._named)

    @property
    def files(self) -> Sequence[Path]:
        read = sorted(_inputs_read[self.identity].copy())
        return [*filter(Path.is_file, read), *self.sources.files]

    def inputs(self, workload: Workload, rng: np.random.Generator) -> dict[str, Any]:
        return {"invocation": Invocation.of(workload, self._folder, self.path)}

    def execute(self, inputs: dict[str, Any], config: Config, around: Surroundings) -> Run:
        """Builds the program with this config, and runs it to its end."""
        invocation: Invocation = inputs["invocation"]
        sources, constants = self.sources, self.changed_constants(config)
        known = _constants(sources)
        try:
            executable = build(sources, known.edited(constants, with_proofs=True), invocation.macros, around.chip)
        except BuildFailed as failure:
            return replace(around.blank, status=status_of(failure.findings), findings=failure.findings)
        session = Session(invocation, Kernels(sources, known, constants, invocation.macros), sources.files, around)
        try:
            return session.run(executable, self.path.stem, config.told_of(around.chip))
        finally:
            _inputs_read[self.identity] |= session.inputs

    def plan(self, inputs: dict[str, Any], config: Config, chip: Chip) -> list[Launch]:
        """The launches that it makes on the simulator."""
        made: list[Launch] = []

        def simulate(launches: Sequence[Launch]) -> Run:
            made.extend(launches)
            return run_plan(launches, chip=self._chip, timeout_s=self._timeout_s, waive=WAIVABLE_ERRORS, advice=False)

        run = self.execute(inputs, config, Surroundings(simulate, "sim", self._chip, "cold", self._timeout_s))
        if not made:
            raise HostFailed(next(one.message for one in run.findings if one.severity == "error"), run.status)
        return made

    def precision(self, inputs: dict[str, Any]) -> Rule:
        return self._rule

    def constants(self) -> Sequence[HostConstant]:
        return _constants(self.sources).all

    def edited(self, config: Config) -> Mapping[Path, bytes]:
        sources = self.sources
        edits = _constants(sources).edited(self.changed_constants(config))
        return edits | platform_edits.for_config(sources.files | edits, config, self._chip)


def _constants(sources: ProgramSources) -> Constants:
    """A file with device code counts as the kernel's, whatever else it holds."""
    kernel = [file for unit in sources.device_units for file in sources.by_unit[unit]]
    host = [file for unit in sources.units if unit not in sources.device_units for file in sources.by_unit[unit]]
    return constants_in(sources.units[0].name, host, kernel)
