"""Builds every kernel of Huawei's mx-driving, unmodified, for each element type that it ships.

Run it from the root: `python -m benchmarks.corpus [--strict] [--950] [NAME ...]`. With `--strict`, the strict pass
follows. `--950` takes mx-driving-a5.
"""

import argparse
import json
import os
import sys
from dataclasses import dataclass

import workbench as wb
from examples.vendor_graph_softmax import wheel
from workbench.backends.sim.check import check
from workbench.launch.survey import Survey, survey
from workbench.source import SourceTree

_CPP_TYPES = {"float32": "float", "float16": "half", "bool": "bool"}


@dataclass(frozen=True)
class Variant:
    """One binary of the wheel."""

    name: str
    defines: dict[str, str]
    uses_cube: bool
    source: wheel.Wheel

    def survey(self) -> Survey:
        return survey(SourceTree.load(wheel.sources(self.source) / f"{self.name}.cpp"), self.name, self.defines)


def variants(source: wheel.Wheel = wheel.FOR_A2) -> dict[str, list[Variant]]:
    """By kernel. Huawei's build defines DTYPE_NAME for each operand, and DTYPE_NAME_REF for an output in place."""
    found: dict[str, list[Variant]] = {}
    for file in sorted((wheel.descriptions(source) / "config" / source.soc).glob("*.json")):
        for binary in json.loads(file.read_bytes()).get("binList", ()):
            defines: dict[str, str] = {}
            for operand in filter(None, (*binary["inputs"], *binary["outputs"])):
                macro, dtype = f"DTYPE_{operand['name'].upper()}", operand["dtype"]
                defines[macro + "_REF" * (macro in defines)] = _CPP_TYPES.get(dtype, f"{dtype}_t")
            built = json.loads((wheel.descriptions(source) / binary["binInfo"]["jsonFilePath"]).read_bytes())
            uses_cube = built["coreType"] != "VectorCore" and built.get("taskRation") != "0:1"
            found.setdefault(file.stem, []).append(Variant(file.stem, defines, uses_cube, source))
    return found


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*")
    parser.add_argument("--strict", action="store_true")
    parser.add_argument("--950", dest="is_950", action="store_true")
    options = parser.parse_args()
    source, chip = (wheel.FOR_950, wb.chip("950PR")) if options.is_950 else (wheel.FOR_A2, wb.chip("910B3"))
    chosen = [one for name, some in variants(source).items() if name in (options.names or [name]) for one in some]
    chosen, failed = [one for one in chosen if chip.cube_cores or not one.uses_cube], 0
    for variant in chosen:
        findings = check(variant.survey(), chip, options.strict)
        failed += bool(findings)
        for finding in findings:
            print(variant.name, finding)
    kernels, cpu_s = len({variant.name for variant in chosen}), sum(os.times()[:4])
    print(f"{len(chosen) - failed} of {len(chosen)} variants of {kernels} kernels build, in {cpu_s:.0f} s of CPU")
    sys.exit(bool(failed))


if __name__ == "__main__":
    main()
