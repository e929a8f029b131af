"""A comparison as SARIF 2.1.0, from which a code host marks the lines."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from urllib.parse import quote

from workbench.compare.records import Comparison
from workbench.launch.findings import KINDS
from workbench.launch.run import Finding

_OWN_RULES = {
    "changed_result": ("An output differs from the base's", "Compare the outputs at the elements named."),
    "regression": ("The simulated latency is above the base's", "See which lines take longer."),
}


def sarif_text(comparison: Comparison) -> str:
    """Findings that the base has too are `unchanged`. One that is fixed is left out, which closes its alert."""
    results = list(_results(comparison))
    rules = _OWN_RULES | {name: (kind.meaning, kind.fix) for name, kind in KINDS.items()}
    described = [
        {"id": name, "shortDescription": {"text": rules[name][0]}, "help": {"text": rules[name][1]}}
        for name in sorted({result["ruleId"] for result in results})
    ]
    run = {
        "tool": {"driver": {"name": "Ascend Workbench", "rules": described}},
        "results": results,
        "properties": {"base": comparison.commit, "chip": comparison.chip, "timing": "simulated"},
    }
    schema = "https://json.schemastore.org/sarif-2.1.0.json"
    return json.dumps({"$schema": schema, "version": "2.1.0", "runs": [run]}, indent=2) + "\n"


def _results(comparison: Comparison) -> Iterator[dict[str, Any]]:
    def location(file: str | None, line: int | None) -> dict[str, Any]:
        path = Path(file) if file and line else comparison.source
        is_inside = path.is_relative_to(comparison.repository)
        uri = quote(bytes(path.relative_to(comparison.repository))) if is_inside else path.absolute().as_uri()
        return {"physicalLocation": {"artifactLocation": {"uri": uri}, "region": {"startLine": line or 1}}}

    def result(finding: Finding, state: str) -> dict[str, Any]:
        # Brackets would make a link of the user's text, and braces a placeholder.
        text = f"{finding.message}. Fix: {finding.fix}" if finding.fix else finding.message
        text = re.sub(r"[\\\[\]]", r"\\\g<0>", text)
        return {
            "ruleId": finding.kind,
            "level": finding.severity,
            "baselineState": state,
            "message": {"text": re.sub("[{}]", r"\g<0>\g<0>", text)},
            "locations": [location(finding.file, finding.line)],
            "relatedLocations": [location(finding.other_file, finding.other_line)] if finding.other_line else [],
            **({"suppressions": [{"kind": "external"}]} if finding.waived else {}),
        }

    yield from (result(one, "new") for one in comparison.new_findings)
    yield from (result(one, "unchanged") for one in comparison.old_findings)
    for change in comparison.workloads:
        if change.changed_result:
            yield result(Finding("error", "changed_result", f"{change.changed_result} (on {change.workload})"), "new")
        if change.regression:
            slower = [line for line in change.lines if line.busy_us > line.base_busy_us and line.line]
            file, line = (slower[0].file, slower[0].line) if slower else ("", 0)
            times = f"{change.base.latency_us:.2f} us to {change.now.latency_us:.2f} us (simulated)"
            yield result(Finding("error", "regression", f"{change.workload} went from {times}.", file, line), "new")
