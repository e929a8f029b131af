"""`workbench new --program`: a space for a direct-launch program."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from workbench.chips import Chip
from workbench.errors import WorkbenchError
from workbench.hosts.program.build import ProgramSources
from workbench.hosts.program.host_half import called_entries
from workbench.hosts.project.linking import may_define
from workbench.hosts.project.texts import code_of
from workbench.scaffold.native import NewSpace, draft, free_path, named_from, platform_knobs, proved_space
from workbench.source.outline import declarations
from workbench.source.text import scan

_SUFFIXES = (".asc", ".cc", ".cce", ".cpp", ".cxx")
_ASKS = {"ub": re.compile(r"\bGetCoreMemSize\s*\([\w:\s]*\bUB\b"), "cores": re.compile(r"\bGetCoreNum(Aiv)?\s*\(")}


@dataclass(frozen=True)
class ProgramRequest:
    file: Path
    sources: Sequence[Path] = ()
    include_dirs: Sequence[Path] = ()
    defines: Mapping[str, str] = field(default_factory=dict)
    args: str = ""
    cwd: Path | None = None
    expect: str | None = None


def new_program_space(
    request: ProgramRequest, out: Path, chip: Chip, chip_text: str, say: Callable[[str], object]
) -> NewSpace:
    path = free_path(out, request.file.stem)
    if request.cwd and not request.cwd.is_dir():
        raise WorkbenchError(f"There is no folder {request.cwd} to run the program in.")
    given = tuple(dict.fromkeys(one.resolve() for one in (request.file, *request.sources)))
    sources = _completed(ProgramSources(given, tuple(one.resolve() for one in request.include_dirs)))
    head: dict[str, Any] = {"operator": named_from(path, request.file), "chip": chip_text}
    for key, paths in (("sources", sources.units[1:]), ("include", sources.include_dirs)):
        head |= {key: [named_from(path, one) for one in paths]} if paths else {}
    settings = {"args": request.args, "defines": dict(request.defines), "expect": request.expect}
    workload = {"name": "typical", **{key: value for key, value in settings.items() if value}}

    def in_folder(folder: Path) -> dict[str, Any]:
        cwd = {} if folder.resolve() == given[0].parent else {"cwd": named_from(path, folder)}
        return head | {"workloads": [workload | cwd]}

    say("Building the program")
    chosen = in_folder(request.cwd or Path.cwd())
    if not request.cwd and chosen != in_folder(given[0].parent):
        # The current folder is the working folder only if the program reads something from it.
        space = draft(path, chosen, chip)
        space.untouched(space.workloads[0])
        if set(space.data_files) == sources.files.keys():
            chosen = in_folder(given[0].parent)
    code = "\n".join(map(code_of, sources.files.values()))
    knobs = {name: knob for name, knob in platform_knobs(chip).items() if _ASKS[knob["platform"]].search(code)}
    return proved_space(path, chosen, knobs, chip, say).save()


def _completed(sources: ProgramSources) -> ProgramSources:
    """With each file beside the first that alone defines `main`, or a function that is only declared."""
    beside = sorted(one.resolve() for one in sources.units[0].parent.iterdir() if one.suffix in _SUFFIXES)
    while True:
        spare = [one for one in beside if one not in sources.files and one.is_file()]
        homes = ([one for one in spare if may_define(one, f"{name}()")] for name in _undefined(sources))
        if not (more := dict.fromkeys(files[0] for files in homes if len(files) == 1)):
            return sources
        sources = ProgramSources((*sources.units, *more), sources.include_dirs)


def _undefined(sources: ProgramSources) -> Iterator[str]:
    functions = [one for data in sources.files.values() for one in declarations(scan(data)) if one.kind == "function"]
    defined = {one.name for one in functions if "{" in one.code}
    yield from (
        name
        for name in dict.fromkeys(["main", *called_entries(sources.files.values()), *(one.name for one in functions)])
        if name and name not in defined
    )
