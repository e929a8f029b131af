import json
import os
import shutil
import sys
import sysconfig
from pathlib import Path
from typing import Annotated

import typer

from workbench import bundled


def command(
    arguments: Annotated[list[str] | None, typer.Argument(metavar="[DIR] [-- JUPYTER_OPTIONS]")] = None,
) -> None:
    """Open JupyterLab on the first notebook.

    The notebooks are copied to DIR/notebooks and their example to DIR/examples, never over a file that is there.
    DIR is the current folder, or the checkout when run from one.
    Options after -- go to JupyterLab: workbench lab -- --no-browser --port 8890
    """
    options = list(arguments or ())
    if options and not options[0].startswith("-"):
        home = Path(options.pop(0))
    else:
        home = bundled.folder("notebooks").parent if bundled.in_checkout() else Path.cwd()
    first = place_notebooks(home)[0]
    # Jupyter refuses root without this, and root is the usual user in the containers that CANN ships in.
    as_root = ["--allow-root"] if os.geteuid() == 0 else []
    opening = f"--LabApp.default_url=/lab/tree/{first.relative_to(home).as_posix()}"
    # So that `workbench` is found in terminals and `!` cells, though this environment was never activated.
    os.environ["PATH"] = os.pathsep.join([sysconfig.get_path("scripts"), *os.get_exec_path()])
    os.chdir(home)
    os.execv(
        sys.executable, [sys.executable, "-P", "-m", "jupyterlab", opening, *as_root, *_same_shell(options), *options]
    )


def _same_shell(options: list[str]) -> list[str]:
    """Without a terminal of its own, Jupyter opens login shells, and Debian's /etc/profile then replaces the PATH."""
    if sys.stdout.isatty() or any("terminado_settings" in option for option in options):
        return []
    return [f"--ServerApp.terminado_settings={json.dumps({'shell_command': [os.environ.get('SHELL') or 'sh']})}"]


def place_notebooks(home: Path) -> list[Path]:
    """Copy the notebooks and their example, as far as `home` lacks them, and return the former in reading order."""
    notebooks = bundled.folder("notebooks")
    for source in (notebooks, bundled.folder("examples") / "scaled_add_rms_norm"):
        for file in source.rglob("*"):
            relative = file.relative_to(notebooks.parent)
            private = any(part.startswith((".", "__")) or part == "studies" for part in relative.parts)
            if file.is_file() and not private and not os.path.lexists(home / relative):
                (home / relative).parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(file, home / relative)
    return [home / "notebooks" / notebook.name for notebook in sorted(notebooks.glob("[0-9]*.ipynb"))]
