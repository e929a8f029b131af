"""An operator's helper modules are loaded as they are on disk, and a study rests on them."""

import importlib
import pickle
import shutil
import subprocess
import sys

import pytest

import workbench as wb
from workbench.hosts.operator import python_files
from workbench.tuning.workers.project import Shipment, under

ON_PATH = "sys.path.append(str(Path(__file__).parents[1] / 'lib'))"
WAYS = {
    "at the top": (f"{ON_PATH}\nfrom widths import BLOCKS", "blocks = BLOCKS"),
    "lazily": ("", f"{ON_PATH}; import widths; blocks = widths.BLOCKS"),
    "by a computed name": (ON_PATH, "blocks = __import__('wid' + 'ths').BLOCKS"),
    "through a package": (f"{ON_PATH}\nfrom shared.tiling import BLOCKS", "blocks = BLOCKS"),
    "through a folder": (ON_PATH, "from plain.inner import BLOCKS as blocks"),
    "through its own subpackage": (ON_PATH, "from .sub.inner import BLOCKS as blocks"),
}


@pytest.fixture(autouse=True)
def own_imports(monkeypatch):
    monkeypatch.setattr(sys, "path", list(sys.path))
    monkeypatch.setattr(sys, "dont_write_bytecode", False)
    yield
    for name in [name for name in sys.modules if name.partition(".")[0] in ("widths", "shared", "plain")]:
        del sys.modules[name]


def with_helper(toy, way):
    """Returns the file that holds the number of blocks."""
    lib = toy.folder.with_name("lib")
    relay = "from widths import BLOCKS"
    files = {lib / "widths.py": "BLOCKS = 2", lib / "shared/__init__.py": "", lib / "shared/base.py": relay}
    files |= {lib / "shared/tiling.py": "from .base import BLOCKS", lib / "plain/inner.py": relay}
    for path, text in (files | {toy.folder / "sub/inner.py": relay}).items():
        path.parent.mkdir(exist_ok=True)
        path.write_text(text)
    top, inside = WAYS[way]
    toy.edit("host.py", "KERNEL_FAULTS =", f"import sys\n{top}\nKERNEL_FAULTS =")
    toy.edit("host.py", '        x = inputs["x"]', f'        {inside}\n        x = inputs["x"]')
    toy.edit("host.py", 'config.get("blocks", 4)', "blocks")
    return lib / "widths.py"


def blocks_of(file):
    space = wb.Space.load(file)
    return space.plan(space.inputs("small"), space.config())[0].blocks


@pytest.mark.parametrize("way", WAYS)
@pytest.mark.slow
def test_an_edit_makes_the_study_stale_and_is_seen_at_once(toy, script, way):
    helper = with_helper(toy, way)
    study = toy.tune(1)
    helper.write_text("BLOCKS = 3")
    with pytest.raises(wb.WorkbenchError, match=r"widths.py was edited"):
        study.export(toy.folder / "tuned.json")
    with pytest.raises(wb.WorkbenchError, match=r"widths.py was edited"):
        toy.tune(2)
    assert blocks_of(toy.file) == 3


@pytest.mark.parametrize("way", ["at the top", "lazily", "through a package"])
def test_a_notebook_that_imported_the_old_one_gets_the_new_one(toy, way):
    helper = with_helper(toy, way)
    sys.path.insert(0, str(helper.parent))
    held = importlib.import_module("widths")
    importlib.import_module("shared.tiling")
    helper.write_text("BLOCKS = 3")
    assert (blocks_of(toy.file), held.BLOCKS) == (3, 3)
    assert helper in python_files(wb.Space.load(toy.file).operator)
    assert sys.modules["widths"] is held


def test_two_operators_each_get_their_own_helper_of_one_name(toy, tmp_path_factory):
    helper = with_helper(toy, "at the top")
    other = shutil.copytree(toy.folder.parent, tmp_path_factory.mktemp("other") / "copy")
    (other / "lib/widths.py").write_text("BLOCKS = 5")
    assert [blocks_of(file) for file in (toy.file, other / "project/double.toml", toy.file)] == [2, 5, 2]
    assert {file.parent for file in python_files(wb.Space.load(toy.file).operator)} == {toy.folder, helper.parent}


@pytest.mark.slow
def test_a_worker_elsewhere_runs_the_helpers_that_it_was_sent(toy, tmp_path_factory):
    """The operator finds them on this process's path, which the worker does not have. One has not run yet."""
    helper = with_helper(toy, "through a folder")
    toy.edit("host.py", ON_PATH, "")
    toy.edit("host.py", 'if fault == "refuse":', 'if fault == "refuse":\n            import shared.tiling')
    sys.path.append(str(helper.parent))
    spaces = []
    for blocks in (2, 3):
        helper.write_text(f"BLOCKS = {blocks}")
        root = tmp_path_factory.mktemp("worker")
        pickle.loads(pickle.dumps(Shipment.of(wb.Space.load(toy.file)))).unpack(root)
        assert under(root, helper.parent / "shared/base.py").is_file()
        spaces.append(shutil.copy(toy.file, under(root, toy.file)))
    shutil.rmtree(helper.parent)
    program = """if True:
        import sys, workbench as wb
        for space in map(wb.Space.load, sys.argv[1:]):
            print(space.plan(space.inputs("small"), space.config())[0].blocks)"""
    assert subprocess.check_output([sys.executable, "-c", program, *spaces], text=True).split() == ["2", "3"]
