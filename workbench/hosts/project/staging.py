"""Finding an operator's kernel, and its headers as the repository's build stages them.

The ops-* repositories copy each op_kernel/ to `<stage>/<operator>/`, so their kernels include "../rms_norm/base.h".
DrivingSDK copies them all into one folder. Nothing is copied here: links and include folders have the same effect.
"""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from workbench.errors import WorkbenchError
from workbench.hosts.project.definition import Definition
from workbench.hosts.project.layout import Layout, snake_case, squeezed
from workbench.hosts.project.texts import code_of, reached, read
from workbench.toolchain.cache import built, key_of

_STAGED = re.compile(r"((?:\.\./)+)([^/]+)/(.+)")
# What the builds stage as `common`, and put on the include path.
_COMMON = ("common/include/kernel", "common/op_kernel", "common/inc", "utils/inc/kernel")
# ops-nn stages these there too, for the operators of every category: matmul/common/cmct, conv/common/op_kernel.
_OF_CATEGORY = ("common", "common/op_kernel")
_CONDITION = re.compile(r"#[ \t]*(?:el)?if(?:\\\r?\n|.)*+(?!\s*#[ \t]*error)")


@dataclass(frozen=True)
class KernelSources:
    main: Path
    entry: str | None
    """None leaves the choice to the kernel's file, which then has only one."""
    files: Mapping[Path, bytes]
    folders: tuple[Path, ...]
    links: Mapping[str, Path]
    depth: int
    """The most `../` before a staged name."""

    def own_tiling_structs(self) -> set[str]:
        """Those that the kernel defines, and registers whatever its #ifs choose. The host may have their names too."""
        registered = _always_registered(code_of(self.files[self.main]))
        everything = "\n".join(map(code_of, self.files.values())) if registered else ""
        return {name for name in registered if re.search(rf"\b(?:struct|class)\b[^;{{]*\b{name}\s*\{{", everything)}

    @cached_property
    def tested_macros(self) -> set[str]:
        """Those of which the kernel asks whether they are defined, other than to stop with an #error."""
        conditions = (one for text in self.files.values() for one in _CONDITION.findall(code_of(text)))
        return {name for condition in conditions for name in re.findall(r"(?:defined|ifn?def)[\s(]+(\w+)", condition)}

    def include_dirs(self) -> list[Path]:
        """From an empty folder beside the links, "../name/" leads through the link of that name."""
        if not self.links:
            return list(self.folders)

        def stage(folder: Path) -> None:
            folder.joinpath(*"_" * self.depth).mkdir(parents=True)
            for name, target in self.links.items():
                (folder / name).symlink_to(target, target_is_directory=True)

        key = key_of(str(self.depth), *(f"{name}={target}" for name, target in self.links.items()))
        top = built("stages", key, stage)
        return [*self.folders, *(top.joinpath(*"_" * depth) for depth in range(1, self.depth + 1))]


def find_kernel(layout: Layout, definition: Definition) -> KernelSources:
    own = layout.folder / "op_kernel"
    main = _main_file(layout, definition)
    folders = list(dict.fromkeys([main.parent, own]))
    common = [ancestor / part for ancestor in layout.ancestors for part in _COMMON]
    of_categories = [place for part in _OF_CATEGORY for place in sorted(layout.root.glob(f"*/{part}"))]
    links: dict[str, Path] = {}
    depths = [0]

    def elsewhere(header: str) -> Path | None:
        if staged := _STAGED.fullmatch(header):
            up, name, rest = staged.groups()
            neighbour = layout.folder if name == layout.folder.name else layout.neighbour(name)
            places = [neighbour / "op_kernel"] if neighbour else []
            places += [*common, *layout.library_dirs, *of_categories] if name == "common" else []
            if place := next((place for place in places if (place / rest).is_file()), None):
                links.setdefault(name, place)
                depths.append(up.count("/"))
        else:
            places, rest = [*common, *layout.library_dirs, *layout.ancestors[:2], *of_categories], header
            places += (
                []
                if "/" in header or header.startswith("kernel_")
                else sorted(layout.folder.parent.glob("*/op_kernel"))
            )
            if place := next((place for place in places if (place / rest).is_file()), None):
                folders.append(place)
        return place / rest if place else None

    files = reached([main], folders, elsewhere)
    return KernelSources(main, _entry(files, definition), files, tuple(dict.fromkeys(folders)), links, max(depths))


def _main_file(layout: Layout, definition: Definition) -> Path:
    own = layout.folder / "op_kernel"
    if (named := layout.settings.kernel_source) and (own / named).is_file():
        return own / named
    sources = [file for folder in (*layout.soc.folders, "") for file in sorted((own / folder).glob("*.cpp"))]
    stem = definition.kernel_file or snake_case(definition.name)
    for wanted in (stem, definition.name, layout.folder.name):
        if matches := [file for file in sources if squeezed(file.stem) == squeezed(wanted)]:
            return matches[0]
    anywhere = [file for file in sorted(own.rglob("*.cpp")) if not layout.is_for_another_chip(file)]
    if found := [file for file in anywhere if len(anywhere) == 1 or _entry({file: read(file)}, definition)]:
        return found[0]
    raise WorkbenchError(f"The kernel of {definition.name} should be {own / stem}.cpp, and there is no such file.")


def _entry(files: Mapping[Path, bytes], definition: Definition) -> str | None:
    wanted = squeezed(definition.entry or definition.name)
    names = (name for data in files.values() for name in re.findall(r"\bvoid\s+(\w+)\s*\(", code_of(data)))
    return next((name for name in names if name.islower() and squeezed(name) == wanted), None)


def _always_registered(code: str) -> set[str]:
    names: set[str] = set()
    open_ifs: list[tuple[set[str], list[set[str]], list[str]]] = []  # the names before it, its branches, its directives
    for directive, name in re.findall(r"#\s*(if|elif|else|endif)|\bREGISTER_TILING_DEFAULT\s*\(\s*(\w+)\s*\)", code):
        if name:
            names.add(name)
        elif directive == "if":
            open_ifs.append((names, [], []))
            names = set()
        elif open_ifs:
            before, branches, directives = open_ifs[-1]
            branches.append(names)
            directives.append(directive)
            names = set()
            if directive == "endif":
                open_ifs.pop()
                names = before | set.intersection(*branches) if "else" in directives else before
    return names
