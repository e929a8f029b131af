"""The export as a patch that writes the tuned constants into the user's source."""

import difflib
import io
import json
import os
from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path

from workbench.errors import WorkbenchError
from workbench.export.config import TunedConfig
from workbench.export.shapes import boxes_of
from workbench.export.verifier import NotVerified, Verifier
from workbench.source import override
from workbench.toolchain.cache import cache_folder
from workbench.tuning.trial import Trial


def render_patch(config: TunedConfig, verifier: Verifier, trial: Trial) -> str:
    """Bytes that are not UTF-8, such as GBK comments, come back as lone surrogates."""
    _require_no_new_failure(verifier, trial)
    before, after = _edits(config, verifier, trial)
    if before == after:
        # `git apply` refuses a patch with no change.
        main = next(iter(after))
        ending = b"\r\n" if b"\r\n" in after[main] else b"\n"
        remark = f"// These constants are the tuned ones for {json.dumps(config.chip)} ({config.timing} times)."
        after[main] += (b"" if after[main].endswith(b"\n") else ending) + remark.encode() + ending
    changed = [path for path in after if after[path] != before[path]]
    root = _root([path.resolve() for path in changed], verifier.study.space.path)
    host_knobs = {name: value for name, value in config.knobs.items() if not verifier.study.space.knobs[name].constant}
    facts = config.model_dump(
        include={"space", "chip", "backend", "timing", "source_hash", "waived", "constants", "notes"}
    )
    facts |= {"knobs for your tiling function": host_knobs, "run git apply in the folder": root.name}
    lines = ["Tuned constants, written by `workbench export`.\n\n"]
    lines += [f"{name}: {json.dumps(value)}\n" for name, value in facts.items()]
    diffs = (line for path in changed for line in _diff(path.resolve().relative_to(root), before[path], after[path]))
    return "".join(lines) + "\n" + b"".join(diffs).decode(errors="surrogateescape")


def _require_no_new_failure(verifier: Verifier, trial: Trial) -> None:
    """A constant in the source holds for every shape, so there is no range to fall back in."""
    default = verifier.study.trials[0]
    for probe in (probe for box in boxes_of(verifier.study.space) for probe in verifier.probes(box)):
        tuned = verifier.check(trial, probe)
        if tuned and tuned.result.status != "ok":
            untuned = verifier.check(default, probe)
            if untuned and untuned.result.status == "ok":
                raise NotVerified(
                    f"Trial {trial.number} is {tuned.result.status} on {probe.name}, which the default passes. "
                    f"{tuned.result.reason} Add that workload and tune again, or export a header, which can fall back."
                )


def _edits(config: TunedConfig, verifier: Verifier, trial: Trial) -> tuple[Mapping[Path, bytes], dict[Path, bytes]]:
    before: dict[Path, bytes] = {}
    after: dict[Path, bytes] = {}
    checks = verifier.passed(trial, verifier.study.space.workloads).values()
    for kernel in {(k.path, *k.constants): k for check in checks for k in check.kernels}.values():
        tree = kernel.sources
        if tree.main.is_relative_to(cache_folder("sources")):
            raise WorkbenchError(f"{tree.main.name} is generated text, so there is no file to patch. Export JSON.")
        before |= tree.files
        # Kernels may share a header, which each edits in turn.
        edited = replace(tree, files={path: after.get(path, content) for path, content in tree.files.items()})
        after |= override(
            edited, {name: config.constants[name] for name in kernel.constants if name in config.constants}
        ).files
    return before, after


def _root(files: list[Path], space_file: Path) -> Path:
    """The top of the files' git repository, or else the folder that holds both them and the space."""
    common = Path(os.path.commonpath([file.parent for file in files]))
    repository = next((folder for folder in (common, *common.parents) if (folder / ".git").exists()), None)
    return repository or Path(os.path.commonpath([common, space_file.parent]))


def _diff(path: Path, before: bytes, after: bytes) -> Iterator[bytes]:
    old, new = (_quoted(b"%b/%b" % (side, bytes(path))) for side in (b"a", b"b"))
    yield b"diff --git %b %b\n" % (old, new)
    for line in difflib.diff_bytes(difflib.unified_diff, list(io.BytesIO(before)), list(io.BytesIO(after)), old, new):
        yield line if line.endswith(b"\n") else line + b"\n\\ No newline at end of file\n"


def _quoted(name: bytes) -> bytes:
    """As git writes a name with unusual characters."""
    escaped = b"".join(bytes([byte]) if 32 < byte < 127 and byte not in b'"\\' else b"\\%03o" % byte for byte in name)
    return name if escaped == name else b'"%b"' % escaped
