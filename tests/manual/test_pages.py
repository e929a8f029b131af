"""The index, the Chinese pages and the quick start. `make lint` checks the links, by building the manual."""

import re
import shlex
from contextlib import chdir
from pathlib import Path

import pytest

import workbench as wb
from tests.toy.fixtures import cli  # noqa: F401
from workbench.launch.findings import KINDS

ROOT = Path(__file__).parents[2]
DOCS = ROOT / "docs"
TWINS = [ROOT / "README.zh-CN.md", *sorted(DOCS.glob("*.zh-CN.md"))]


def read(path):
    return path.read_text(encoding="utf-8")


def code_lines(text):
    """Without the comments, which are translated."""
    blocks = re.findall(r"^```\w*\n(.*?)^```", text, re.DOTALL | re.MULTILINE)
    return [line.partition("  # ")[0].strip() for block in blocks for line in block.splitlines()]


def test_the_index_has_every_page_in_the_order_of_the_menu():
    menu = re.findall(r"[\w.-]+\.md", read(ROOT / "mkdocs.yml"))
    assert sorted(menu) == sorted(page.name for page in DOCS.glob("*.md"))
    index = re.findall(r"\]\(([\w.-]+\.md)\)", read(DOCS / "index.md").partition("\n## ")[2])
    assert index == [page for page in menu if page != "index.md" and ".zh-CN." not in page]


@pytest.mark.parametrize("twin", TWINS, ids=lambda path: path.name)
def test_a_chinese_page_has_the_same_code_and_sections(twin):
    chinese, english = read(twin), read(twin.with_name(twin.name.replace(".zh-CN", "")))
    assert code_lines(chinese) == code_lines(english)
    assert re.findall(r"(?m)^#+ ", chinese) == re.findall(r"(?m)^#+ ", english)


def test_the_chinese_findings_have_the_same_kinds_statuses_and_fields():
    def rows(name):
        return re.findall(r"(?m)^\| `(\w+)`( †)? \|(?: `(\w+)` \|)?", read(DOCS / name))

    assert rows("findings.zh-CN.md") == rows("findings.md")
    assert KINDS.keys() <= {row[0] for row in rows("findings.zh-CN.md")}


def test_both_readmes_give_the_same_figures():
    def figures(name):
        return sorted(re.findall(r"\d+(?:\.\d+)?", re.sub(r"\]\(.*?\)", "", read(ROOT / name))))

    assert figures("README.zh-CN.md") == figures("README.md")


@pytest.mark.slow
def test_the_quick_start_runs(cli, tmp_path):  # noqa: F811
    commands = [line for line in code_lines(read(DOCS / "quick-start.md")) if line.startswith("workbench ")]
    with chdir(tmp_path):
        assert {line: cli(*shlex.split(line)[1:]).code for line in commands} == dict.fromkeys(commands, 0)
    assert (tmp_path / "study/report.html").is_file()
    assert wb.TunedConfig.load(tmp_path / "tuned.json").speedup > 1
