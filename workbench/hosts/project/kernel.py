"""A project's kernel, with what the operator build would put before its source."""

from collections.abc import Mapping
from typing import Any

from workbench.chips import Chip
from workbench.errors import BackendError, WorkbenchError
from workbench.hosts.operator import Infeasible
from workbench.hosts.project.build_files import BuildSettings
from workbench.hosts.project.definition import Definition
from workbench.hosts.project.staging import KernelSources
from workbench.launch.kernel import Kernel
from workbench.source.entries import Entry, entry_named, find_entry
from workbench.source.keys import key_for, tested_keys
from workbench.source.reading import Reading

# The simulator defines __CCE_KT_TEST__, to hide launchers. In a project it marks code that no card runs.
# __tiling_data_ptr__ qualifies what GET_TILING_DATA_PTR_WITH_STRUCT gives, which here points to a copy.
_OPERATOR_BUILD = "#undef __CCE_KT_TEST__\n#define __tiling_data_ptr__ const\n"


class ProjectKernel(Kernel):
    has_all_macros = True

    def __init__(
        self,
        sources: KernelSources,
        settings: BuildSettings,
        structs: str,
        macros: Mapping[str, str],
        constants: Mapping[str, Any],
        key: int | None,
    ) -> None:
        self.prelude = _OPERATOR_BUILD + structs
        super().__init__(
            sources.main,
            sources.entry,
            constants=constants,
            defines={**macros, **settings.defines},
            include_dirs=sources.include_dirs(),
            tiling_key=key,
            auto_sync=settings.auto_sync,
        )

    def _check(self) -> None:
        """A project is for one chip, so its kernel need not be read for the others. See `require_fit`."""

    def first_key(self, chip: Chip) -> int:
        reading, entry = self._entry(chip)
        if entry.template_parameters and (key := key_for(reading)) is not None:
            return key
        return next(iter(tested_keys(reading, entry.body, True)[0]), 0)

    def require_fit(self, definition: Definition, arguments: int, chip: Chip) -> None:
        """That the entry takes what the OpDef gives it, and has code for the key that the tiling chose."""
        reading, entry = self._entry(chip)
        if len(entry.parameters) != arguments:
            given = ", ".join(port.name for port in definition.inputs + definition.outputs)
            raise WorkbenchError(
                f"{entry.file}:{entry.line}: {entry.name} has {len(entry.parameters)} parameters, and the operator "
                f"framework would pass {arguments}: {given}, and then the workspace and the tiling."
            )
        keys, is_closed = tested_keys(reading, entry.body, True)
        if is_closed and self.key_number not in keys:
            listed = ", ".join(map(str, keys))
            raise Infeasible(f"The tiling function chose the key {self.key_number}, and the kernel has only {listed}.")
        try:
            find_entry(reading, self.entry, self.tiling_key)
        except BackendError:
            raise
        except WorkbenchError as error:
            raise Infeasible(str(error)) from None

    def _entry(self, chip: Chip) -> tuple[Reading, Entry]:
        # With the arguments that a launch's binding asks with, so that the compiler's answers are shared.
        reading = self.read(chip, self.defines).reading
        return reading, entry_named(reading, self.entry)
