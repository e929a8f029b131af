"""A verified patch, with a preamble that says what it holds and what it leaves to the user."""

import contextlib
import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from workbench.errors import WorkbenchError
from workbench.export.assembly import tuned_config
from workbench.export.config import TunedConfig
from workbench.export.patch.choice import smallest
from workbench.export.patch.copy import run_patched
from workbench.export.patch.coverage import verified_workloads
from workbench.export.patch.diff import diff, root_of
from workbench.export.patch.edits import Edits, edits_for
from workbench.export.patch.host_knobs import host_knobs
from workbench.export.ranges import Ranges
from workbench.export.verifier import Verifier
from workbench.hosts.config import Value, describe
from workbench.source import SourceTree
from workbench.tuning.judging import scoring
from workbench.tuning.judging.gains import distrust
from workbench.tuning.trial import Result, Trial
from workbench.tuning.workers.project import SOURCE_SUFFIXES

SAME_TIME = 0.01


@dataclass(frozen=True)
class Patch:
    text: str
    config: TunedConfig
    advice: list[str]
    """What it bought, and what the user has to do with it."""
    files: list[Path]
    """Those that it changes."""


def render_patch(verifier: Verifier, trial: Trial, notes: Sequence[str], *, trim: bool) -> Patch:
    """With `trim`, a knob whose change buys under 1% keeps its value."""
    space, bought = verifier.space, []
    if trim:
        trial, gains, more = smallest(verifier, trial)
        notes, bought = [*notes, *more], list(map(str, gains.changes))
    workloads, old_failures = verified_workloads(verifier, trial)
    edits = edits_for(verifier, trial, workloads)
    results = run_patched(verifier, trial, workloads, edits)
    kernels = [kernel for check in verifier.passed(trial, workloads).values() for kernel in check.plan.kernels]
    mains = list(dict.fromkeys(kernel.path.resolve() for kernel in kernels))
    notes = [*notes, *old_failures, *_drift(verifier, trial, results), *_bystanders(verifier, edits, mains)]
    notes += [] if space.file.is_python else _limits(verifier, trial)
    waived = {one.kind for result in results.values() for one in result.findings if one.waived}
    config = tuned_config(verifier, trial, notes, Ranges(waived=waived))
    if warning := distrust(config.speedup, config.measured):
        config = config.model_copy(update={"notes": [*config.notes, warning]})

    own = mains[0] if space.file.is_python else space.data_files[-1].resolve()
    files = dict(sorted(edits.files.items())) or {own: own.read_bytes()}
    root = root_of(files, space.path)
    knobs = host_knobs(space, trial.knobs) if space.file.is_python else {}
    steps = _steps(edits, {name: value for name, value in knobs.items() if value != space.knobs[name].real_default})
    if edits.files:
        title = "Tuned values, written by `workbench export`, and verified on a patched copy of the source."
        steps.insert(0, f"Run `git apply` on it in {root}.")
    else:
        title = f"There is nothing to change{' in the source' if steps else ''}. Applying this patch changes no byte."
        steps.insert(0, title)

    facts = config.model_dump(include={"space", "chip", "backend", "timing", "versions", "source_hash", "waived"})
    facts |= {"constants": config.constants, "speedup": config.speedup and round(config.speedup, 3)}
    facts |= {"knobs for your tiling function": knobs, "run git apply in the folder": root.name}
    extra = {"flags for your build": edits.flags, "set by your build, as before": edits.left_to_build}
    facts |= {name: sorted(values) for name, values in extra.items() if values}
    lines = [title, "", *(f"{name}: {json.dumps(value)}" for name, value in facts.items())]
    lines += [
        f"{name}: {json.dumps(one)}" for name, all_ in (("change", bought), ("note", config.notes)) for one in all_
    ]
    diffs = (diff(path.relative_to(root), path.read_bytes(), after) for path, after in files.items())
    steps += [f"The gain from each change ({config.timing}):", *(f"  {one}" for one in bought)] if bought else []
    return Patch("\n".join([*lines, "", "".join(diffs)]), config, steps, sorted(edits.files))


def _steps(edits: Edits, host_changes: Mapping[str, Value]) -> list[str]:
    """What the patch cannot do for the user."""
    steps = [f"Set in your tiling function: {describe(host_changes)}."] if host_changes else []
    if edits.flags:
        when = "Build with" if edits.has_unwritten_flags else "If your build passes these flags, change them too"
        steps.append(f"{when}: {' '.join(sorted(edits.flags))}.")
    return steps


def _limits(verifier: Verifier, trial: Trial) -> Iterator[str]:
    """What suits a small shape can cost a large one several times over, and no probe is larger than the workloads."""
    space = verifier.space
    told = space.grid.config(trial.knobs).told_of(space.chip)
    if told.vector_cores < space.chip.vector_cores:
        yield (
            f"The patch limits every shape to {told.vector_cores} of the {space.chip.vector_cores} cores. Shapes "
            "larger than the workloads were not timed, and may get much slower. If you run any, add one and tune again."
        )


def _drift(verifier: Verifier, trial: Trial, patched: Mapping[str, Result]) -> Iterator[str]:
    """As when a kernel that was not given a constant shares the header that holds it."""
    space = verifier.space
    runs = (verifier.results(trial, space.workloads), patched)
    tuned_us, patched_us = (scoring.geometric_mean(scoring.latencies(one), scoring.weights(space)) for one in runs)
    if not space.measured and abs(patched_us / tuned_us - 1) > SAME_TIME:
        yield (
            f"The patched source takes {patched_us:,.2f} us (simulated), and not the config's {tuned_us:,.2f} us: "
            "a changed constant reaches code that the config did not set it for."
        )


def _bystanders(verifier: Verifier, edits: Edits, mains: Sequence[Path]) -> Iterator[str]:
    """Other kernels, of the study or beside these, that include a changed file."""
    if not verifier.space.file.is_python:
        own = verifier.space.operator_file
        outside = (path for path in edits.files if not path.is_relative_to(own if own.is_dir() else own.parent))
        yield from (
            f"{path.name} is outside the operator's folder. Its other users are not verified." for path in outside
        )
        return
    root, known = verifier.space.path.parent, verifier.study.manifest.sources.kernels
    others = {(root / main).resolve(): [root / folder for folder in folders] for main, folders in known.items()}
    for folder in {path.parent for path in (*mains, *edits.files)}:
        beside = (path for path in folder.iterdir() if path.suffix in SOURCE_SUFFIXES - {".h", ".hpp"})
        others = {path.resolve(): [] for path in beside} | others
    for path in sorted(others.keys() - {*mains, *edits.files}):
        with contextlib.suppress(WorkbenchError):
            if shared := edits.files.keys() & {file.resolve() for file in SourceTree.load(path, others[path]).files}:
                yield f"{path.name} includes {min(shared).name} too. It was not run, so it is not verified."
