import os
import shutil
import sys

import pytest

from workbench import bundled
from workbench.cli import main

FIRST = "notebooks/01_first_sweep.ipynb"


@pytest.fixture
def lab(monkeypatch, tmp_path):
    """Runs `workbench lab` as an installed copy would, and returns JupyterLab's command line."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(bundled, "in_checkout", lambda: False)
    monkeypatch.setenv("PATH", os.environ["PATH"])
    started = []
    monkeypatch.setattr(os, "execv", lambda _program, arguments: started.extend(arguments))

    def run(*arguments):
        with pytest.raises(SystemExit) as exited:
            main(["lab", *arguments])
        assert exited.value.code == 0
        return started[started.index("jupyterlab") + 1 :]

    return run


def test_notebooks_are_copied_but_never_over_edits(lab, tmp_path):
    lab()
    assert (tmp_path / FIRST).read_bytes() == (bundled.folder("notebooks").parent / FIRST).read_bytes()
    (tmp_path / FIRST).write_text("my edits")
    lab()
    assert (tmp_path / FIRST).read_text() == "my edits"


@pytest.mark.parametrize(("user", "extra"), [(1000, []), (0, ["--allow-root"])])
def test_token_and_address_keep_jupyters_defaults(lab, monkeypatch, user, extra):
    monkeypatch.setattr(os, "geteuid", lambda: user)
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    assert lab() == [f"--LabApp.default_url=/lab/tree/{FIRST}", *extra]


def test_the_command_is_on_jupyters_path(lab):
    os.environ["PATH"] = "/nowhere"
    assert any("shell_command" in option for option in lab())
    assert shutil.which("workbench")


def test_a_folder_and_jupyter_options(lab, tmp_path):
    assert lab("my work", "--", "--port", "8890")[-2:] == ["--port", "8890"]
    assert (tmp_path / "my work" / FIRST).is_file()
    assert (tmp_path / "my work").samefile(".")


def test_a_file_in_place_of_the_folder_is_bad_input(tmp_path, capsys):
    (tmp_path / "taken").write_text("")
    with pytest.raises(SystemExit) as exited:
        main(["lab", str(tmp_path / "taken")])
    assert exited.value.code == 2
    assert "taken" in capsys.readouterr().err
