import pickle
import shutil

import pytest

from workbench.errors import WorkbenchError
from workbench.source import SourceTree


def test_follows_live_includes_once(load):
    main = '#include "a.h"\n// #include "c.h"\n#if 0\n#include "c.h"\n#endif\n#include "kernel_operator.h"\n'
    tree = load(main, a=' # include "b.h" // b\n', b='#include "a.h"\n', c="")
    assert [file.name for file in tree.files] == ["kernel.asc", "a.h", "b.h"]


def test_the_including_folder_comes_before_include_dirs_only_for_quotes(load, tmp_path):
    main = load('#include "a.h"\n#include <b.h>\n', a="// near", b="// near").main
    for name in ("a.h", "b.h"):
        (tmp_path / name).write_text("// far")
    files = SourceTree.load(main, [tmp_path]).files
    assert {file.name: data for file, data in files.items() if file != main} == {"a.h": b"// near", "b.h": b"// far"}


def test_digest_follows_content_and_not_location(load, tmp_path):
    tree = load('#include "a.h"\n', a="int a = 1;")
    moved = SourceTree.load(shutil.copytree(tree.main.parent, tmp_path / "moved") / "kernel.asc")
    assert moved.digest == tree.digest
    assert moved != tree
    assert pickle.loads(pickle.dumps(tree)) == tree
    assert load('#include "a.h"\n', a="int a = 2;").digest != tree.digest


def test_unreadable_sources_are_named(load, tmp_path):
    with pytest.raises(WorkbenchError, match=r"absent\.cpp: No such file"):
        SourceTree.load(tmp_path / "absent.cpp")
    with pytest.raises(WorkbenchError, match="Is a directory"):
        SourceTree.load(tmp_path)
    with pytest.raises(WorkbenchError, match="UTF-16"):
        load("int a;".encode("utf-16"))
    with pytest.raises(WorkbenchError, match="bare CR"):
        load("// a\rint a;\r")
    with pytest.raises(WorkbenchError, match="include folder"):
        SourceTree.load(load("").main, [tmp_path / "absent"])
