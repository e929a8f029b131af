"""Programs for the tests. `steps.asc` does what its first argument says, so one build serves many tests."""

from pathlib import Path

import workbench as wb
from workbench.scaffold.rendering import render

EXAMPLE = Path(__file__).resolve().parents[3] / "examples" / "rms_scale_program" / "rms_scale.asc"
STEPS = Path(__file__).resolve().with_name("steps.asc")


def space_of(folder, program, *workloads, knobs=None, backend="sim", **head):
    named = [{"name": f"w{number}", **one} for number, one in enumerate(workloads or [{}])]
    values = {"head": {"operator": str(program), **head, "workloads": named}}
    text = render(
        "native.toml.jinja", values | {"new": {"knobs": knobs or {}, "proved": {}, "tilings": {"constraints": []}}}
    )
    (path := folder / "space.toml").write_text(text)
    return wb.Space.load(path, backend=backend)


def line_of(file, text):
    return next(number for number, line in enumerate(file.read_text().splitlines(), 1) if text in line)


def error_of(run):
    return next(one for one in run.findings if one.severity == "error")
