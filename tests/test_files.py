"""Every command that writes a file which the user named keeps a differing one, and says where."""

import os
import stat
import threading

import numpy as np
import pytest

import workbench as wb
from tests.toy.fixtures import *  # noqa: F403
from workbench.chips.catalogue import write_profile
from workbench.files import save


def test_each_differing_version_is_kept_once(tmp_path):
    target = tmp_path / "tuned.h"
    kept = [save(target, text) for text in ("a", "a", "b", "c", "a", "d")]
    assert [one and one.name for one in kept] == [None, None, *(f"tuned.h.{n}.bak" for n in (1, 2, 3, 1))]
    assert [file.read_text() for file in sorted(tmp_path.iterdir())] == ["d", "a", "b", "c"]


def test_a_link_and_a_mode_survive(tmp_path):
    real, link = tmp_path / "real", tmp_path / "link"
    real.write_text("mine")
    real.chmod(0o640)
    link.symlink_to(real)
    assert save(link, "new").read_text() == "mine"
    assert (link.is_symlink(), real.read_text(), stat.S_IMODE(real.stat().st_mode)) == (True, "new", 0o640)


def test_a_pipe_is_written_to_and_not_replaced(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    threading.Thread(target=save, args=(pipe, "text"), daemon=True).start()
    assert (pipe.read_text(), pipe.is_fifo()) == ("text", True)


def test_a_missing_folder_is_named(tmp_path):
    with pytest.raises(wb.WorkbenchError, match=r"Cannot write .*nowhere"):
        save(tmp_path / "nowhere/f", "text")


@pytest.mark.parametrize("command", ["export --out", "trials --csv", "report --no-rerun --out"])
def test_commands_keep_what_was_there(toy, script, cli, caplog, command):
    toy.tune(1)
    (target := toy.folder / "mine.html").write_text("mine")
    name, *flags = command.split()
    assert cli(name, toy.out, *flags, target).code == 0
    assert (toy.folder / "mine.html.1.bak").read_text() == "mine" != target.read_text()
    assert f"kept as {target}.1.bak" in caplog.text


@pytest.mark.slow
def test_traces_and_chip_profiles_keep_what_was_there(toy, caplog):
    x = np.ones(256, np.float32)
    run = wb.Kernel(toy.folder / "double.cpp").run(x, wb.Out(256, np.float32), *np.uint32([256, 1, 0]), explain=True)
    for name, write in {"t.json": run.write_trace, "c.toml": lambda path: write_profile(wb.chip(), path)}.items():
        (toy.folder / name).write_text("mine")
        write(toy.folder / name)
        assert (toy.folder / f"{name}.1.bak").read_text() == "mine"
        assert f"{name}.1.bak" in caplog.text
