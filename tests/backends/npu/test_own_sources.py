"""Our own C++ that goes to a card has to build beside CANN's headers, which declare hundreds of global names."""

import re
from pathlib import Path

import pytest

from workbench.backends.npu.entries import with_named_parameters
from workbench.source import SourceTree
from workbench.source.outline import declarations

ROOT = Path(__file__).parents[3]
FOLDERS = ("kernels", "workbench/calibration", "workbench/backends/npu")
FILES = sorted(file for folder in FOLDERS for file in (ROOT / folder).rglob("*") if file.suffix in (".cpp", ".h"))
# The struct that the host fills is named after its kernel. CANN's own global calls need global replacements.
MAY_BE_GLOBAL = re.compile(r"struct \w+(Tiling|TilingData|Arguments) \{|using namespace AscendC;|[^(]*\bWb[A-Z]\w+\(")


def global_names(tree):
    found = [item for _, text in tree.texts() for item in declarations(text) if not item.scope]
    return [item.name for item in found if "__global__" not in item.code and not MAY_BE_GLOBAL.match(item.code)]


@pytest.mark.parametrize("file", FILES, ids=lambda file: str(file.relative_to(ROOT)))
def test_names_are_in_a_namespace_and_parameters_are_named(file):
    tree = SourceTree.load(file)
    assert global_names(tree) == []
    assert with_named_parameters(tree, "") == tree


def test_both_checks_can_fail(tmp_path):
    (tmp_path / "k.cpp").write_text("void Order() {}\nconstexpr int N = 1;\n__global__ void k(GM_ADDR) {}")
    tree = SourceTree.load(tmp_path / "k.cpp")
    assert global_names(tree) == ["Order", "N"]
    assert with_named_parameters(tree, "") != tree
