"""What `workbench check` prints for a folder of operators."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import asdict
from pathlib import Path

from workbench.cli.output import print_json
from workbench.hosts.project.checking import Checker, OperatorCheck

_WORDS = {
    "ok": "build",
    "compile_error": "do not build",
    "cube": "need the Cube unit",
    "other_chip": "are for other chips",
}
_MOST_FINDINGS = 5


def check_folder(checker: Checker, folder: Path, as_json: bool) -> bool:
    """Whether it passes: something builds, and all else is for the Cube unit or for another chip."""
    results = checker.check_all(folder)
    checked = list(results if as_json else _printing(results, folder.expanduser().resolve()))
    counts = Counter[str](result.status for result in checked)
    status = "compile_error" if counts["compile_error"] else "ok" if counts["ok"] else checked[0].status
    if as_json:
        setting = {"path": str(folder.resolve()), "chip": checker.chip.name, "strict": checker.is_strict}
        print_json({**setting, "status": status, "counts": counts, "operators": list(map(asdict, checked))})
        return status == "ok"
    if len(checked) > 1:
        tally = ", ".join(f"{counts[name]} {words}" for name, words in _WORDS.items() if counts[name])
        print(f"Of {len(checked)} operators, for the {checker.chip.name}: {tally}.")
    if counts["ok"]:
        print(
            "Each kernel was built for its first types and tiling key. Faults show only in a run: see `workbench new`."
        )
    return status == "ok"


def _printing(results: Iterable[OperatorCheck], top: Path) -> Iterable[OperatorCheck]:
    for result in results:
        title = f"{result.name} ({result.path.relative_to(top.parent)})"
        if result.status in ("compile_error", "cube"):
            cube = " It uses the Cube unit." * (result.status == "cube")
            print(f"{title}: the {result.stage} {'code ' * (result.stage == 'host')}does not build.{cube}")
            for line in "\n".join(map(str, result.findings[:_MOST_FINDINGS])).splitlines():
                print(f"    {line}")
        else:
            print(f"{title}: {result.message or 'the host code and the kernel build.'}", flush=True)
        yield result
