"""What must change in the source for it to build, with no overrides, as the verified launches were built."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Literal

from workbench.export.patch.values import definitions, has_value
from workbench.export.verifier import NotVerified, Plan, Verifier
from workbench.hosts.native import NativeHost
from workbench.hosts.workload import Workload
from workbench.launch.program import Program
from workbench.source import SourceTree, override
from workbench.toolchain.cache import cache_folder
from workbench.tuning.trial import Trial

_HEADER = "Export a header, which holds a build for each range of shapes."


@dataclass(frozen=True, order=True)
class Setting:
    """A constant that a kernel is given, or a `-D` flag."""

    kernel: Path
    kind: Literal["constants", "defines"]
    name: str


@dataclass
class Edits:
    files: dict[Path, bytes] = field(default_factory=dict)
    """The new contents of each file that changes, by its real path."""
    written: set[Setting] = field(default_factory=set)
    """Those that the patched source holds."""
    flags: set[str] = field(default_factory=set)
    """The compiler flags that the config changes."""
    has_unwritten_flags: bool = False
    left_to_build: set[str] = field(default_factory=set)
    """What the user's own build has to give, as it did before."""

    def applied_to(self, tree: SourceTree) -> SourceTree:
        return replace(tree, files={path: self.files.get(path.resolve(), data) for path, data in tree.files.items()})


def edits_for(verifier: Verifier, trial: Trial, workloads: Sequence[Workload]) -> Edits:
    host = verifier.space.operator
    if not isinstance(host, NativeHost):
        return _kernel_edits(verifier, trial, workloads)
    edited = host.edited(verifier.space.grid.config(trial.knobs))
    return Edits({path.resolve(): data for path, data in edited.items() if data != path.read_bytes()})


def _kernel_edits(verifier: Verifier, trial: Trial, workloads: Sequence[Workload]) -> Edits:
    """For an operator in Python, whose launches say how each kernel is built."""
    plans = {name: check.plan for name, check in verifier.passed(trial, workloads).items()}
    untuned = {one.name: verifier.plan(verifier.default, one) or Plan() for one in workloads}
    kernels = {kernel.path: kernel for plan in plans.values() for kernel in plan.kernels}
    for path in kernels:
        if path.is_relative_to(cache_folder("sources")):
            raise NotVerified(f"{path.name} is generated text, so there is no file to patch. Export JSON.")

    edits, wanted = Edits(), dict[Setting, object]()
    for setting in sorted(_settings(plan for name in plans for plan in (plans[name], untuned[name]))):
        if setting.kernel not in kernels:
            continue
        tree, name = kernels[setting.kernel].sources, setting.name
        by_workload = {workload: _values(plan, setting) for workload, plan in plans.items()}
        before = {workload: _values(untuned[workload], setting) for workload in plans}
        is_tuned = not any(before.values()) or any(before[one] not in ([], by_workload[one]) for one in plans)
        places = {value: workload for workload, values in reversed(by_workload.items()) for value in values}
        if setting.kind == "constants" and len(places) == 2 and None in places:
            # Launches that leave it alone agree with those that set it to what the source has.
            places = {one: places[one] for one in places if one is None or not has_value(tree, name, one)}
        if not is_tuned and (len(places) > 1 or setting.kind == "defines"):
            edits.left_to_build.add(f"-D{name}" if setting.kind == "defines" else name)
        elif len(places) > 1:
            first, second, *_ = (f"{'unset' if one is None else one} on {place}" for one, place in places.items())
            raise NotVerified(f"{name} is {first} and {second}, and {tree.main.name} can hold only one. {_HEADER}")
        elif setting.kind == "constants":
            edits.written.add(setting)
            if None not in places:
                (wanted[setting],) = places
        else:
            (value,) = places
            edits.flags.add(f"-U{name}" if value is None else f"-D{name}={value}")
            if value is not None and [one.kind for one in definitions(tree, name)] == ["define"]:
                edits.written.add(setting)
                wanted[setting] = value
            else:
                edits.has_unwritten_flags = True
    _write(edits, {path: kernel.sources for path, kernel in kernels.items()}, wanted)
    return edits


def _settings(plans: Iterable[Plan]) -> set[Setting]:
    kernels = [kernel for plan in plans for kernel in plan.kernels]
    return {Setting(one.path, "constants", name) for one in kernels for name in one.constants} | {
        Setting(one.path, "defines", name) for one in kernels for name in one.defines
    }


def _values(plan: Plan, setting: Setting) -> list[object]:
    """In each launch of the kernel. None where it is not set."""
    launched: list[Program] = [kernel for kernel in plan.kernels if kernel.path == setting.kernel]
    return list(dict.fromkeys(getattr(kernel, setting.kind).get(setting.name) for kernel in launched))


def _write(edits: Edits, trees: Mapping[Path, SourceTree], wanted: Mapping[Setting, object]) -> None:
    """A constant that the source derives from another is written only if it does not follow by itself."""

    def rests_on(setting: Setting) -> int:
        """How many constants its definition reaches."""
        tree, reached, pending = trees[setting.kernel], set[str](), [setting.name]
        while pending:
            spelt = " ".join(one.value for one in definitions(tree, pending.pop()))
            pending += (new := set(re.findall(r"\b[A-Za-z_]\w*", spelt)) - reached)
            reached |= new
        return len(reached)

    done = set()
    while True:
        patched = {path: edits.applied_to(tree) for path, tree in trees.items()}
        pending = [one for one, value in wanted.items() if not has_value(patched[one.kernel], one.name, value)]
        if not pending:
            return
        setting = min(pending, key=rests_on)
        tree = patched[setting.kernel]
        if setting in done:
            users = ", ".join(
                f"{value} in {one.kernel.name}" for one, value in wanted.items() if one.name == setting.name
            )
            raise NotVerified(f"{setting.name} is {users}, and the source that they share can hold only one. {_HEADER}")
        done.add(setting)
        changed = override(tree, {setting.name: wanted[setting]}).files
        edits.files |= {path.resolve(): data for path, data in changed.items() if data != tree.files[path]}
