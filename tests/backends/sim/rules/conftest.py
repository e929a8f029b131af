"""Reads the cases in cases/*.h (bench.h describes their form), and runs them."""

import re
import tomllib
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
import pytest

import workbench as wb
from workbench.launch.kernel import run_plan

FOLDER = Path(__file__).with_name("cases")
N = 256
# The files whose cases need an entry of another kernel type, or build for one chip only.
QUALIFIERS = {
    "cube.h": "__cube__",
    "cube_950.h": "__cube__",
    "mixed.h": "__mix__(1, 2)",
    "registers.h": "__aicore__",
    "threads.h": "__aicore__",
}
ENTRY = """
extern "C" __global__ %s void cases(GM_ADDR x, GM_ADDR large, GM_ADDR y, GM_ADDR shown, GM_ADDR zeros,
                                            GM_ADDR work, GM_ADDR words, uint32_t which, uint32_t faulty) {
    Gm gm;
    gm.x.SetGlobalBuffer((__gm__ float*)x);
    gm.large.SetGlobalBuffer((__gm__ float*)large);
    gm.y.SetGlobalBuffer((__gm__ float*)y);
    gm.shown.SetGlobalBuffer((__gm__ float*)shown);
    gm.zeros.SetGlobalBuffer((__gm__ float*)zeros);
    gm.work.SetGlobalBuffer((__gm__ float*)work);
    gm.words.SetGlobalBuffer((__gm__ int32_t*)words);
    gm.faulty = faulty;
    gm.block = GetBlockIdx();
    %s
}
"""


@dataclass(frozen=True)
class Case:
    name: str
    file: Path
    options: dict
    marks: list
    """The kind, line and buffer of each finding of the faulty form."""
    other_line: int | None

    def run(self, faulty, **overrides):
        options = {**self.options, **({} if faulty else self.options.get("twin", {})), **overrides}
        options.pop("twin", None)
        # Every file is one build on the default chip. The other chips build only what they run.
        is_apart = "chip" in self.options or self.file.name in QUALIFIERS
        names = [
            name
            for name, case in CASES.items()
            if (case.file == self.file if is_apart else case.file.name not in QUALIFIERS)
        ]
        kernel = wb.Kernel(_source(*names), include_dirs=[FOLDER], auto_sync=options.pop("auto_sync", True))
        inputs = [np.arange(1, size + 1, dtype=np.float32) for size in (N, 4 * N)]
        outputs = [wb.Out(N, np.float32), wb.Out(N, np.float32), wb.InOut(np.zeros(N, np.float32))]
        scratch = [wb.Workspace(4 * N), wb.InOut(np.zeros(N, np.int32))]
        choice = [np.uint32(names.index(self.name)), np.uint32(faulty)]
        launch = wb.Launch(kernel, *inputs, *outputs, *scratch, *choice, blocks=options.pop("blocks", 1))
        return run_plan(launch, advice=False, **options)


@cache
def _source(*names):
    includes = dict.fromkeys(f'#include "{CASES[name].file.name}"\n' for name in names)
    calls = "\n    ".join(f"if (which == {number}) Run<{name}>(gm);" for number, name in enumerate(names))
    qualifier = QUALIFIERS.get(CASES[names[0]].file.name, "__aicore__")
    return wb.Kernel.from_source("".join(includes) + ENTRY % (qualifier, calls), include_dirs=[FOLDER]).path


def _read(file):
    """A case is a paragraph, with any helper that stands right above it."""
    text = file.read_text()
    for paragraph in re.finditer(r"(?:.+\n)+", text):
        if not (head := re.search(r"^(?:[A-Z]+_)?CASE\((\w+)\) \{(?: +// (.*))?", paragraph[0], re.MULTILINE)):
            continue
        lines = enumerate(paragraph[0].splitlines(), text.count("\n", 0, paragraph.start()) + 1)
        marks = [
            (kind, number, buffer.strip() or None)
            for number, line in lines
            for kind, buffer in re.findall(r" <- (\w+)((?: [^<\s]+)*)", line)
        ]
        yield Case(
            head[1],
            file,
            tomllib.loads(f"options = {{ {head[2] or ''} }}")["options"],
            [mark for mark in marks if mark[0] != "other"],
            next((number for kind, number, _ in marks if kind == "other"), None),
        )


CASES = {case.name: case for file in sorted(FOLDER.glob("*.h")) for case in _read(file)}


def pytest_generate_tests(metafunc):
    if "each_case" in metafunc.fixturenames:
        metafunc.parametrize("each_case", CASES.values(), ids=list(CASES))


@pytest.fixture
def cases():
    return CASES
