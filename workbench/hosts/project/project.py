"""An operator project, opened for one chip."""

import os
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from workbench import chips
from workbench.errors import WorkbenchError
from workbench.hosts.native import HostFailed
from workbench.hosts.operator import Infeasible
from workbench.hosts.project import launching, linking, process
from workbench.hosts.project.call import Given, OperatorCall, Outputs, Tensor, TensorSpec
from workbench.hosts.project.constants import Constants, ProjectConstant
from workbench.hosts.project.definition import Definition, Port, read_definition
from workbench.hosts.project.failures import BuildFailed
from workbench.hosts.project.kernel import ProjectKernel
from workbench.hosts.project.layout import Layout
from workbench.hosts.project.live import is_live
from workbench.hosts.project.matmul_tilings import constants_in
from workbench.hosts.project.socs import SOC_NAME, platform_words, require_listed
from workbench.hosts.project.staging import KernelSources, find_kernel
from workbench.hosts.project.structs import TilingStructs
from workbench.hosts.project.texts import code_of, reached
from workbench.launch.plan import MOST_BLOCKS, Launch

_INVALID_KEY = 2**64 - 1


@dataclass(frozen=True)
class Tiled:
    """What the project's host code made of one call."""

    outputs: Mapping[str, TensorSpec | tuple[TensorSpec, ...] | None]
    """In the OpDef's order. A list of tensors is a tuple, and an output that was left out is None."""
    key: int
    blocks: int
    workspace_bytes: int
    """As the tiling asks for it, with the system's part."""
    data: bytes = field(repr=False)
    fields: Mapping[str, Any] = field(compare=False)
    """The data by name, for a struct that is defined with BEGIN_TILING_DATA_DEF."""
    log: str = field(compare=False, repr=False)


class Project:
    """Its files are found once, and read again for every call, so that an edit to one takes effect at once."""

    def __init__(self, layout: Layout, chip: chips.Chip) -> None:
        self.chip = chip
        self.layout = layout
        _refuse_other_chips(layout, chip)
        program = linking.discover(layout)
        self._recipe = program.recipe
        self.host_files: tuple[Path, ...] = tuple(program.files)
        self.definition = self._definition(program)
        require_listed(layout.name, self.definition.socs, chip)

    @classmethod
    def open(
        cls,
        folder: str | os.PathLike[str],
        include_dirs: Iterable[str | os.PathLike[str]] = (),
        chip: chips.ChipLike = chips.DEFAULT_CHIP,
        name: str | None = None,
    ) -> "Project":
        """Builds the host code, unless it is cached. `name` picks one of several operators in the folder."""
        profile = chips.chip(chip)
        return cls(Layout.find(folder, include_dirs, profile, name), profile)

    def on(self, chip: chips.ChipLike) -> "Project":
        profile = chips.chip(chip)
        return self if profile == self.chip else self.open(self.folder, self.include_dirs, profile, self.layout.name)

    @property
    def folder(self) -> Path:
        return self.layout.folder

    @property
    def root(self) -> Path:
        """The top of the repository."""
        return self.layout.root

    @property
    def include_dirs(self) -> tuple[Path, ...]:
        return self.layout.libraries

    @cached_property
    def kernel_sources(self) -> KernelSources:
        return find_kernel(self.layout, self.definition)

    @property
    def kernel_files(self) -> tuple[Path, ...]:
        return tuple(self.kernel_sources.files)

    @property
    def files(self) -> tuple[Path, ...]:
        """All that results rest on. Copied to the same places under another root, they open as the same project."""
        return tuple(
            dict.fromkeys([*self.host_files, *self.kernel_files, *self._recipe.tried, *self.layout.build_files()])
        )

    def constants(self, name: str | None = None) -> tuple[ProjectConstant, ...]:
        """Every constant in the project's files for this chip, or the definitions that `name` would set."""
        return self._constants().all if name is None else self._constants().find(name)

    def edited(self, constants: Mapping[str, Any]) -> dict[Path, bytes]:
        """The files that these constants change, with their new contents. Nothing is written."""
        return self._constants().edited(constants) if constants else {}

    def tile(
        self,
        inputs: Given,
        attrs: Mapping[str, Any] | None = None,
        *,
        constants: Mapping[str, Any] | None = None,
        outputs: Outputs | None = None,
        formats: Mapping[str, object] | None = None,
        ub_bytes: int | None = None,
        cores: int | None = None,
    ) -> Tiled:
        """Run the project's inference and tiling. Raises `Infeasible` if either fails.

        `outputs` take the place of inference. `ub_bytes` and `cores` tell the tiling of less than the chip has.
        """
        program = self._program(constants or {})
        call = OperatorCall.of(self._definition(program), inputs, attrs or {}, outputs or {}, formats=formats)
        return self._tile(program, call, ub_bytes, cores)[1]

    def launch(
        self,
        inputs: Given,
        attrs: Mapping[str, Any] | None = None,
        *,
        constants: Mapping[str, Any] | None = None,
        outputs: Outputs | None = None,
        formats: Mapping[str, object] | None = None,
        ub_bytes: int | None = None,
        cores: int | None = None,
        written: Iterable[str] = (),
        defines: Mapping[str, Any] | None = None,
    ) -> Launch:
        """Tile, and give the launch. Its run's outputs follow the OpDef's order.

        `written` names inputs that the kernel writes although no output is their memory. They come after the outputs.
        `defines` are macros for the kernel, over those that its CMake files set.
        """
        program = self._program(constants or {})
        call = OperatorCall.of(self._definition(program), inputs, attrs or {}, outputs or {}, written, formats)
        call, tiled = self._tile(program, call, ub_bytes, cores)
        # The entry is given the workspace from where the system's part ends.
        user_bytes = max(0, tiled.workspace_bytes - self.layout.soc.system_workspace_bytes)
        return self._launch(program, call, constants or {}, tiled.key, tiled.blocks, user_bytes, tiled.data, defines)

    def empty_launch(self, constants: Mapping[str, Any] | None = None) -> Launch:
        """The OpDef's first column of types and the kernel's first key: enough to build the kernel, not to run it."""
        program = self._program(constants or {})
        call = OperatorCall.empty(self._definition(program))
        key = self._kernel(program, call, constants or {}, None).first_key(self.chip)
        return self._launch(program, call, constants or {}, key, 1, 0, b"")

    def _launch(
        self,
        program: linking.HostProgram,
        call: OperatorCall,
        constants: Mapping[str, Any],
        key: int,
        blocks: int,
        workspace_bytes: int,
        data: bytes,
        defines: Mapping[str, Any] | None = None,
    ) -> Launch:
        kernel = self._kernel(program, call, constants, key, defines)
        arguments, outputs = launching.arguments(call, workspace_bytes)
        kernel.require_fit(call.definition, len(arguments) + 1, self.chip)
        return Launch(kernel, *arguments, self._structs(program).argument(key, data), blocks=blocks, outputs=outputs)

    def _kernel(
        self,
        program: linking.HostProgram,
        call: OperatorCall,
        constants: Mapping[str, Any],
        key: int | None,
        defines: Mapping[str, Any] | None = None,
    ) -> ProjectKernel:
        own = self._constants().of_kernel(constants) if constants else {}
        structs = self._structs(program).declarations(without=self.kernel_sources.own_tiling_structs())
        settings = replace(self.layout.settings, defines={**self.layout.settings.defines, **(defines or {})})
        macros = launching.type_macros(call, self.kernel_sources.tested_macros)
        return ProjectKernel(self.kernel_sources, settings, structs, macros, own, key)

    def _constants(self) -> Constants:
        """Neither a library's files nor those for another chip are for a patch to change."""

        def own(files: Iterable[Path]) -> list[Path]:
            return [
                file for file in files if not (self.layout.is_in_library(file) or self.layout.is_for_another_chip(file))
            ]

        return constants_in(self.layout.name, own(self.host_files), own(self.kernel_files))

    def _program(self, constants: Mapping[str, Any]) -> linking.HostProgram:
        edits = self._constants().edited(constants, with_proofs=True) if constants else {}
        for name in constants:
            self._require_live(name)
        try:
            return linking.completed(self.layout, self._recipe, edits)
        except BuildFailed as failure:
            raise HostFailed(str(failure), "compile_error") if edits else failure from None

    def _require_live(self, name: str) -> None:
        """A host constant that an #if leaves out would change nothing. The kernel's build sees to its own."""
        places = {(one.file, one.line) for one in self.constants(name)}
        if all(one.side == "host" for one in self.constants(name)) and not is_live(
            self.layout, self._recipe.sources, places
        ):
            file, line = min(places)
            raise WorkbenchError(
                f"{name} is defined only where an #if leaves it out ({file.name}:{line}), so it changes nothing."
            )

    def _structs(self, program: linking.HostProgram) -> TilingStructs:
        return TilingStructs(self.layout.name, program.description()["structs"])

    def _definition(self, program: linking.HostProgram) -> Definition:
        return read_definition(self.layout.name, program.description()["operators"][self.layout.name], self.chip.family)

    def _tile(
        self, program: linking.HostProgram, call: OperatorCall, ub_bytes: int | None, cores: int | None
    ) -> tuple[OperatorCall, Tiled]:
        platform = platform_words(self.chip, ub_bytes, cores)

        def ask(task: str, words: Iterable[object]) -> tuple[Mapping[str, Any], str]:
            return process.ask(program.path, [task, *platform, *words], program.files)

        call = call.with_outputs(lambda words: ask("infer", words)[0]["outputs"])
        answer, log = ask("tile", call.words())
        key, blocks, data = answer["key"], answer["blocks"], bytes(answer["data"])
        if key == _INVALID_KEY:
            raise Infeasible(f"The tiling function set an invalid tiling key{process.reason(log) or '.'}")
        if not 1 <= blocks <= MOST_BLOCKS:
            raise Infeasible(f"The tiling function asked for {blocks} blocks, and a launch has 1 to {MOST_BLOCKS}.")
        outputs = {port.name: _specs(port, call.outputs[port.name]) for port in call.definition.outputs}
        fields = self._structs(program).fields(key, data)
        return call, Tiled(outputs, key, blocks, sum(answer["workspaces"]), data, fields, log)

    def __repr__(self) -> str:
        return f"Project({str(self.folder)!r}, name={self.layout.name!r}, chip={self.chip.name!r})"


def _refuse_other_chips(layout: Layout, chip: chips.Chip) -> None:
    """Before any build, since host code for another chip may well not compile. The OpDef has the last word."""
    code = "".join(map(code_of, reached([layout.definition_file], layout.host_dirs).values()))
    if named := re.findall(f'"({SOC_NAME.pattern})"', code):
        require_listed(layout.name, named, chip)


def _specs(port: Port, members: tuple[Tensor, ...]) -> TensorSpec | tuple[TensorSpec, ...] | None:
    specs = tuple(TensorSpec(member.shape, member.dtype) for member in members)
    return specs if port.dynamic else next(iter(specs), None)
