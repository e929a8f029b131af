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
from workbench.launch.plan import Launch
from workbench.launch.run import Finding
from workbench.launch.survey import Survey
from workbench.toolchain.compiler import CompileFailed


def check(survey: Survey, chip: Chip, is_strict: bool, constants: Mapping[str, Any] | None = None) -> list[Finding]:
    return check_launch(survey.empty_launch(constants), chip, is_strict)


def check_launch(launch: Launch, chip: Chip, is_strict: bool) -> list[Finding]:
    """The simulator's own build and then, if that passes, the strict pass."""
    binding, key = bind(launch, chip), launch.kernel.tiling_key
    try:
        build_kernel(binding, unit_text(binding, key), chip, debug=False)
    except CompileFailed as failure:
        return compile_findings(str(failure), binding.tree)
    if not is_strict:
        return []
    with tempfile.TemporaryDirectory() as folder:
        return strict_findings(binding, key, chip, Path(folder))
