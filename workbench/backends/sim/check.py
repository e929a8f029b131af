"""Compiling a kernel without arguments, to learn whether the simulator and bisheng would take it."""

import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from workbench.backends.sim.parts import build_parts, missing_cores
from workbench.build.diagnostics import compile_findings
from workbench.build.strict import strict_findings
from workbench.chips import Chip
from workbench.launch.binding import bind
from workbench.launch.plan import Launch
from workbench.launch.run import Finding
from workbench.launch.survey import Survey
from workbench.toolchain.compiler import CompileFailed


def check(survey: Survey, chip: Chip, is_strict: bool, constants: Mapping[str, Any] | None = None) -> list[Finding]:
    return check_launch(survey.empty_launch(constants), chip, is_strict)


def check_launch(launch: Launch, chip: Chip, is_strict: bool) -> list[Finding]:
    """The simulator's own build and then, if that passes, the strict pass."""
    binding, key = bind(launch, chip), launch.kernel.tiling_key
    if refused := missing_cores(binding, chip):
        return refused
    try:
        parts = build_parts(binding, key, chip)
    except CompileFailed as failure:
        return compile_findings(str(failure), binding.tree)
    if not is_strict:
        return []
    found = []
    for part in parts:
        with tempfile.TemporaryDirectory() as folder:
            found += strict_findings(binding, key, chip, Path(folder), part.flags)
    return list(dict.fromkeys(found))
