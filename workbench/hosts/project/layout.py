"""Where an operator's host sources and include folders are, as the operator repositories lay them out."""

import os
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from workbench.chips import Chip
from workbench.errors import WorkbenchError, unknown_name
from workbench.hosts.project.build_files import BuildSettings, read_settings
from workbench.hosts.project.socs import SOC_NAME, SOCS, Soc
from workbench.hosts.project.texts import code_of, includes_of, read

SOURCE_SUFFIXES = (".cpp", ".cc", ".cxx")
# Under the repository's root, or under any folder between that and the operator.
_SHARED = ("common/inc", "common/inc/op_host", "common/include", "utils/inc", "include", "inc", "common/inc/op_api")
# Under a library that the user names by its top folder.
_IN_LIBRARY = ("", "include", "pkg_inc", "pkg_inc/op_common", "include/op_common")
_NOT_TILING = ("op_api", "config", "framework", "tests", "test", "build", "build_out")
_NOT_OPERATORS = ("third_party", "3rdparty", "tests", "build", "build_out", "scripts")
_DEEPEST = 3
_DEFINITION = re.compile(r"(?<!define )\bOP_ADD\s*\(\s*(\w+)")
_ARCHITECTURE = re.compile(r"arch\d\d|regbase")


def is_operator(folder: Path) -> bool:
    return (folder / "op_host").is_dir() and (folder / "op_kernel").is_dir()


def operator_folders(top: Path) -> list[Path]:
    """`top` if it is an operator's folder, and otherwise each one under it."""
    found = []
    for folder, inner, _ in os.walk(top):
        if is_operator(Path(folder)):
            found.append(Path(folder))
            inner.clear()
        inner[:] = [name for name in inner if name not in _NOT_OPERATORS and not name.startswith(".")]
    return sorted(found)


def operators_in(folder: Path) -> list[str]:
    """The names of the OpDefs that the folder adds."""
    return list(dict.fromkeys(name for file in _sources_under(folder / "op_host") for name in _added_by(file)))


def snake_case(name: str) -> str:
    """The name of an operator's kernel and of its file: AddRmsNorm gives add_rms_norm, and BEVPoolV2 bev_pool_v2."""
    return re.sub(r"(?<=[a-z\d])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])", "_", name).lower()


def squeezed(name: str) -> str:
    """What is left the same by every way of turning an operator's name into a file's."""
    return name.replace("_", "").lower()


@dataclass(frozen=True)
class Layout:
    folder: Path
    root: Path
    name: str
    soc: Soc
    settings: BuildSettings
    libraries: tuple[Path, ...]
    """The include folders that the user gave."""

    @classmethod
    def find(
        cls,
        folder: str | os.PathLike[str],
        include_dirs: Iterable[str | os.PathLike[str]],
        chip: Chip,
        name: str | None,
    ) -> "Layout":
        place = _operator_folder(Path(folder).expanduser().resolve())
        libraries = tuple(Path(library).expanduser().resolve() for library in include_dirs)
        for library in libraries:
            if not library.is_dir():
                raise WorkbenchError(f"The include folder {library} does not exist.")
        name, root, soc = _chosen(place, operators_in(place), name), _root_of(place), SOCS[chip.family]
        return cls(place, root, name, soc, read_settings(place, root, name, soc), libraries)

    @cached_property
    def definition_file(self) -> Path:
        """Where an architecture's folder has an OpDef of its own, that one counts."""
        files = [file for file in _sources_under(self.folder / "op_host") if self.name in _added_by(file)]
        return min(files, key=lambda file: (self.is_for_another_chip(file), -len(file.parts)))

    @cached_property
    def ancestors(self) -> list[Path]:
        """From the operator's own folder up to the root."""
        return [self.folder, *(parent for parent in self.folder.parents if parent.is_relative_to(self.root))]

    @cached_property
    def library_dirs(self) -> list[Path]:
        return _existing(library / part for library in self.libraries for part in _IN_LIBRARY)

    @cached_property
    def host_dirs(self) -> list[Path]:
        """The project's own include folders. They come before our headers, and the libraries after."""
        own = [self.folder / "op_host", *(self.folder / "op_host" / name for name in self._own_subfolders)]
        shared = [ancestor / part for ancestor in self.ancestors for part in ("", *_SHARED)]
        return _existing([*own, *shared, *(folder / "op_host" for folder in self.dependencies)])

    @cached_property
    def dependencies(self) -> list[Path]:
        """The folders that the build files name, and those that theirs do."""
        found: list[Path] = []
        pending = list(self.settings.dependencies)
        while pending:
            if (folder := self.neighbour(pending.pop(0))) and folder not in found and folder != self.folder:
                found.append(folder)
                pending += read_settings(folder, folder, self.name, self.soc).dependencies
        return found

    def build_files(self) -> list[Path]:
        """Those that were read, and those by which the root is known."""
        theirs = [read_settings(folder, folder, self.name, self.soc) for folder in self.dependencies]
        files = [file for settings in (self.settings, *theirs) for file in settings.files]
        if _is_root(self.root):
            files += [self.root / "CMakeLists.txt", *sorted(filter(Path.is_file, (self.root / "cmake").rglob("*")))[:1]]
        return files

    def neighbour(self, name: str) -> Path | None:
        """The nearest operator or shared folder of that name: a sibling, or one in another category."""
        places = [ancestor / name for ancestor in self.ancestors[1:]]
        if _is_root(self.root):
            places += [category / name for ancestor in self.ancestors[2:] for category in sorted(ancestor.iterdir())]
        return next((place for place in places if (place / "op_host").is_dir() or (place / "op_kernel").is_dir()), None)

    def host_sources(self) -> list[Path]:
        """What is always compiled: the operator's own sources, and those of its dependencies that name it."""
        sources = list(_sources_under(self.folder / "op_host"))
        others = {file for file in sources if _added_by(file) and file != self.definition_file}
        # A subfolder with another OpDef is that operator's.
        foreign = {file.parent for file in others} - {self.folder / "op_host", self.definition_file.parent}
        own = [
            file
            for file in sources
            if file == self.definition_file
            or not (file in others or file.parent in foreign or self.is_for_another_chip(file))
        ]
        mention = re.compile(rf"\b{self.name}\b")
        theirs = [file for folder in self.dependencies for file in _sources_under(folder / "op_host")]
        return own + [
            file for file in theirs if not self.is_for_another_chip(file) and mention.search(code_of(read(file)))
        ]

    def spare_sources(self, headers: Iterable[Path]) -> list[Path]:
        """Where a function that the host sources only declare may be defined. The real build links them all."""
        folders = [self.folder / "op_host", *(folder / "op_host" for folder in self.dependencies)]
        folders += [parent for header in headers for parent in header.parents[:2] if parent.name == "op_host"]
        folders += [ancestor / part for ancestor in self.ancestors for part in ("common/src", "utils/src")]
        folders += [top / "src" for library in self.libraries for top in (library, *library.parents[:2])]
        beside = [header.with_suffix(".cpp") for header in headers if "op_kernel" not in header.parts]
        sources = [file for folder in _existing(folders) for file in _sources_under(folder)]
        return list(dict.fromkeys([*sources, *filter(Path.is_file, beside)]))

    def sibling_sources(self) -> list[Path]:
        """The host sources, for this chip, of the other operators in a repository's category."""
        folders = sorted(self.folder.parent.glob("*/op_host")) if _is_root(self.root) and self.ancestors[1:] else []
        return [file for folder in folders for file in _sources_under(folder) if not self.is_for_another_chip(file)]

    def is_in_library(self, file: Path) -> bool:
        return bool(self.libraries) and not file.is_relative_to(self.root)

    def is_for_another_chip(self, file: Path) -> bool:
        """By the names of its folders and by its own, as in arch35/ and add_tiling_arch35.cpp."""
        top = next((parent for parent in file.parents if parent.name in ("op_host", "op_kernel")), file.parent)
        inside = file.relative_to(top)
        marks = [*filter(SOC_NAME.fullmatch, inside.parts[:-1]), *_ARCHITECTURE.findall(str(inside))]
        return any(("arch35" if mark == "regbase" else mark) not in self._own_subfolders for mark in marks)

    @cached_property
    def _own_subfolders(self) -> tuple[str, ...]:
        return *filter(None, [self.settings.tiling_folder]), *self.soc.folders, *self.soc.names


def _operator_folder(place: Path) -> Path:
    if is_operator(place):
        return place
    if not place.is_dir():
        raise WorkbenchError(f"There is no folder {place}.")
    if is_operator(place.parent):
        raise WorkbenchError(f"{place} is part of an operator project. Give the project's folder, {place.parent}.")
    inside = [str(folder.relative_to(place)) for folder in operator_folders(place)]
    hint = f" Give one of the {len(inside)} under it, such as {', '.join(inside[:3])}." if inside else ""
    raise WorkbenchError(f"{place} is not an operator project, which has the folders op_host and op_kernel.{hint}")


def _chosen(folder: Path, defined: list[str], name: str | None) -> str:
    if not defined:
        raise WorkbenchError(f"No source in {folder / 'op_host'} adds an OpDef with OP_ADD.")
    if matches := [one for one in defined if squeezed(one) == squeezed(name or folder.name)]:
        return next((one for one in matches if one == name), matches[0])
    if name is not None:
        raise unknown_name(f"operator of {folder.name}", name, defined)
    if len(defined) > 1:
        raise WorkbenchError(f"{folder} has several operators. Name one of them: {', '.join(defined)}.")
    return defined[0]


def _added_by(file: Path) -> list[str]:
    return _DEFINITION.findall(code_of(read(file)))


def _is_root(folder: Path) -> bool:
    return (folder / "CMakeLists.txt").is_file() and (folder / "cmake").is_dir()


def _root_of(folder: Path) -> Path:
    """The top of the CMake project. Without one, the highest folder nearby that has shared headers, or the parent."""
    nearby = list(folder.parents[:_DEEPEST])
    with_shared = [parent for parent in nearby if any((parent / part).is_dir() for part in _SHARED if "/" in part)]
    return next(filter(_is_root, [folder, *folder.parents[: _DEEPEST + 1]]), [folder.parent, *with_shared][-1])


def _sources_under(top: Path) -> Iterator[Path]:
    """Without those of the aclnn layer, which calls operators and has no part in tiling one."""
    for folder, inner, names in os.walk(top):
        inner[:] = sorted(name for name in inner if name not in _NOT_TILING and not name.startswith("."))
        for file in (Path(folder, name) for name in sorted(names) if name.endswith(SOURCE_SUFFIXES)):
            is_aclnn = file.name.startswith(("aclnn_", "fallback_", "."))
            if not is_aclnn and not any("opdev/" in header for header in includes_of(read(file))):
                yield file


def _existing(folders: Iterable[Path]) -> list[Path]:
    return [folder for folder in dict.fromkeys(folders) if folder.is_dir()]
