"""The kernel behind each launch of a program."""

import os
import re
from collections.abc import Mapping
from pathlib import Path

from workbench.hosts.config import Value
from workbench.hosts.program.build import ProgramSources, without_macros
from workbench.hosts.project.constants import Constants
from workbench.hosts.project.linking import demangled
from workbench.hosts.project.texts import code_of
from workbench.launch.kernel import Kernel
from workbench.source import find_constants
from workbench.source.device import device_only
from workbench.source.tree import SourceTree

_ENTRY = re.compile(r"\b__global__\b")


class Kernels:
    def __init__(
        self, sources: ProgramSources, known: Constants, constants: Mapping[str, Value], defines: Mapping[str, str]
    ) -> None:
        self._sources, self._defines = sources, defines
        self._set = {one: value for name, value in constants.items() for one in known.find(name)}
        self._made: dict[tuple[str, Path], Kernel] = {}

    def named(self, place: str, unit: Path) -> Kernel:
        """`place` is the mangled name of a type that is local to the entry."""
        if (place, unit) not in self._made:
            kernel = self._made[place, unit] = self._make(entry_of(*demangled([f"_Z{place}"])), unit)
            # Our headers come before the source, which may have given these names meanings of its own by then.
            code = "\n".join(map(code_of, self._sources.by_unit[unit].values()))
            kernel.prelude = without_macros(re.findall(r"\b(DT_\w+)\s*=(?!=)", code))
        return self._made[place, unit]

    def _make(self, entry: str, unit: Path) -> Kernel:
        sources = self._sources
        # ProgramDevice functions that are compiled apart, as with `bisheng -dc`, are in files that have no entry.
        helpers = [one for one in sources.device_units if one != unit and not sources.mentions(one, _ENTRY)]
        helpers = [one for one in helpers if sources.mentions(one, re.compile(r"\b__aicore__\b"))]
        trees = [device_only(SourceTree.load(one, sources.include_dirs)) for one in (*helpers, unit) if self._set]
        on_device = {(one.file.resolve(), one.line, one.name) for tree in trees for one in find_constants(tree)}
        constants = {
            one.whole_name: value for one, value in self._set.items() if (one.file, one.line, one.name) in on_device
        }
        if not helpers:
            return Kernel(unit, entry, constants=constants, defines=self._defines, include_dirs=sources.include_dirs)
        top = Path(os.path.commonpath([one.parent for one in (*helpers, unit)]))
        text = b"".join(b"#include <%b>\n" % bytes(one.relative_to(top)) for one in (*helpers, unit))
        folders = (top, *sources.include_dirs)
        return Kernel.from_source(text, entry, constants=constants, defines=self._defines, include_dirs=folders)


def entry_of(place: str) -> str:
    """`ops::add<half, 8u>` from `ops::add<wbsim::Float16<...>, 8u>(float*)::wb_place`."""
    name = place.removesuffix("::wb_place").replace("(anonymous namespace)::", "")
    name = re.sub(r"wbsim::Float16<[^<>]*>", lambda found: "half" if "half" in found[0] else "bfloat16_t", name)
    depth = 0
    for mark in re.finditer(r"[<>(]", name):
        if mark[0] == "(" and not depth:
            name = name[: mark.start()]
            break
        depth += (mark[0] == "<") - (mark[0] == ">")
    # A function as a template argument comes with its parameters, and a number with its type.
    return re.sub(r"&\((?:void )?([^()]+)\([^()]*\)\)", r"&\1", name)
