"""Compiling a kernel without arguments, to learn whether the simulator and bisheng would take it."""

import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from workbench.backends.sim.unit import unit_text
from workbench.build.diagnostics import compile_findings
from workbench.build.library import build_kernel
from workbench.build.strict import strict_findings
from workbench.chips import Chip
from workbench.launch.binding import bind
from workbench.launch.run import Finding
from workbench.launch.survey import Survey
from workbench.toolchain.compiler import CompileFailed


def check(survey: Survey, chip: Chip, is_strict: bool, constants: Mapping[str, Any] | None = None) -> list[Finding]:
    """The simulator's own build and then, if that passes, the strict pass."""
    binding = bind(survey.empty_launch(constants))
    try:
        build_kernel(binding, unit_text(binding, survey.tiling_key), chip, debug=False)
    except CompileFailed as failure:
        return compile_findings(str(failure), binding.tree)
    if not is_strict:
        return []
    with tempfile.TemporaryDirectory() as folder:
        return strict_findings(binding, survey.tiling_key, chip, Path(folder))
