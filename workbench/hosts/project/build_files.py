"""What an operator's own build files say about it.

CMake is not run. Only the calls by which the operator repositories describe one operator are read, with the variables
that the same file sets.
"""

import json
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from workbench.hosts.project.socs import Soc
from workbench.hosts.project.texts import read

_CALL = re.compile(r"^\s*(\w+)\s*\(([^()]*)\)", re.MULTILINE)
_KEYWORD = re.compile(r"[A-Z_]{3,}")
_KERNEL_TABLE = "scripts/kernel/binary_config/ascendc_config.json"


@dataclass
class BuildSettings:
    files: list[Path] = field(default_factory=list)
    dependencies: list[str] = field(default_factory=list)
    """Other operators' folders, by name."""
    tiling_folder: str | None = None
    kernel_source: str | None = None
    auto_sync: bool = True
    defines: dict[str, str] = field(default_factory=dict)

    def take_options(self, options: list[str]) -> None:
        for option in options:
            if option.startswith("--cce-auto-sync"):
                self.auto_sync = not option.endswith("=off")
            elif macro := re.fullmatch(r"-D(\w+)(?:=([^$]*))?", option):
                self.defines[macro[1]] = "1" if macro[2] is None else macro[2]


def read_settings(folder: Path, root: Path, operator: str, soc: Soc) -> BuildSettings:
    settings = BuildSettings()
    _read_kernel_table(settings, root / _KERNEL_TABLE, operator, soc)
    for file in (folder / part / "CMakeLists.txt" for part in ("", "op_host", "op_kernel")):
        if file.is_file():
            settings.files.append(file)
            for command, arguments in _calls(read(file).decode("utf-8-sig", "replace")):
                _take(settings, command, arguments, operator, soc)
    return settings


def _take(settings: BuildSettings, command: str, arguments: Mapping[str, list[str]], operator: str, soc: Soc) -> None:
    units = arguments.get("COMPUTE_UNIT") or arguments.get("COMPUTE_UNITS") or []
    is_ours = [unit.lower().startswith(soc.names) for unit in units]
    if command in ("add_modules_sources", "add_all_modules_sources"):
        settings.dependencies += arguments.get("DEPENDENCIES", [])
        folders = (name for name, ours in zip(arguments.get("TILING_DIR", []), is_ours, strict=False) if ours)
        settings.tiling_folder = next(folders, settings.tiling_folder)
    elif command == "add_dependent_ops":
        settings.dependencies += arguments[""]
    elif units and not any(is_ours):
        return
    elif command == "add_kernel_sources":
        settings.kernel_source = next(iter(arguments.get("KERNEL_SRC", [])), settings.kernel_source)
        settings.auto_sync = "".join(arguments.get("AUTO_SYNC", [])).lower() not in ("false", "off")
        settings.take_options(arguments.get("OPTIONS", []))
    elif command == "npu_op_kernel_sources" and operator in arguments.get("OP_TYPE", []):
        settings.kernel_source = "/".join([*arguments.get("KERNEL_DIR", []), *arguments.get("KERNEL_FILE", [])])
    elif command in ("add_ops_compile_options", "npu_op_kernel_options") and (
        "ALL" in arguments or operator in arguments.get("OP_NAME", []) + arguments[""]
    ):
        settings.take_options(arguments.get("OPTIONS", []))


def _calls(text: str) -> Iterator[tuple[str, dict[str, list[str]]]]:
    """Each call's arguments by the keyword that they follow. Those before any keyword are under the empty name."""
    variables: dict[str, str] = {}
    for command, inside in _CALL.findall(re.sub(r"#.*", "", text)):
        expanded = re.sub(r"\$\{(\w+)\}", lambda name: variables.get(name[1], name[0]), inside)
        words = re.findall(r'[^\s";]+', expanded)
        if command.lower() == "set" and words:
            variables[words[0]] = " ".join(words[1:])
        arguments: dict[str, list[str]] = {"": []}
        current = arguments[""]
        for word in words:
            if _KEYWORD.fullmatch(word) and word not in ("TRUE", "FALSE", "OFF"):
                current = arguments.setdefault(word, [])
            else:
                current.append(word)
        yield command.lower(), arguments


def _read_kernel_table(settings: BuildSettings, file: Path, operator: str, soc: Soc) -> None:
    """The ops-* repositories keep one row for each operator. A value is for all chips, or is a table by chip."""
    if not file.is_file():
        return
    settings.files.append(file)
    # Their build reads it a line at a time too, so the whole need not be valid JSON.
    for line in re.findall(rf'\{{\s*"name"\s*:\s*"{operator}".*\}}', read(file).decode(errors="replace")):
        try:
            row = json.loads(line)
        except ValueError:
            continue
        if set(row.get("compute_units", soc.names)).intersection(soc.names):
            auto_sync, options = (
                value.get(soc.names[0]) if isinstance(value, dict) else value
                for value in (row.get("auto_sync"), row.get("compile_options"))
            )
            settings.auto_sync = auto_sync is not False
            settings.take_options(options or [])
