"""What importing the workbench adds to an IPython session: rich displays, and the `%%ascendc` magic.

This module is loaded by `import workbench`, so it imports nothing heavy until something is shown.
"""

import shlex
from pathlib import Path
from typing import Any

from IPython.core import magic_arguments
from IPython.core.error import UsageError
from IPython.core.getipython import get_ipython

from workbench.errors import WorkbenchError

_CARDS = {
    ("workbench.launch.run", "Run"): "run_card",
    ("workbench.space.space", "Space"): "space_card",
    ("workbench.sweep.study", "Study"): "study_card",
    ("workbench.tuning.trial", "Trial"): "trial_card",
}


def register() -> None:
    shell: Any = get_ipython()
    if shell is None:
        return
    for module, name in _CARDS:
        shell.display_formatter.formatters["text/html"].for_type_by_name(module, name, _html)
    shell.register_magic_function(ascendc, "cell")


def _html(shown: object) -> str:
    from workbench.views import cards

    card = getattr(cards, _CARDS[type(shown).__module__, type(shown).__name__])
    return f"<style>{cards.asset('cards.css')}</style>{card(shown)}"


def ascendc(line: str, cell: str) -> None:
    """%%ascendc [NAME] [--entry ENTRY] [--set CONSTANT=VALUE] [-D NAME=VALUE] [-I DIR]

    Make a `wb.Kernel` from the cell, and keep it in the variable NAME, by default `kernel`.
    """
    from workbench.launch.kernel import Kernel

    parser = magic_arguments.MagicArgumentParser(prog="%%ascendc")
    parser.add_argument("name", nargs="?", default="kernel")
    parser.add_argument("--entry")
    parser.add_argument("--set", action="append", default=[], metavar="CONSTANT=VALUE")
    parser.add_argument("-D", action="append", default=[], metavar="NAME=VALUE")
    parser.add_argument("-I", action="append", default=[], metavar="DIR")
    try:
        options = parser.parse_args(shlex.split(line, comments=True))
        if not options.name.isidentifier():
            raise WorkbenchError(f"%%ascendc keeps the kernel in a variable, and {options.name!r} cannot name one.")
        if bare := [item for item in options.set if "=" not in item]:
            raise WorkbenchError(f"--set takes CONSTANT=VALUE, not {bare[0]!r}.")
        kernel = Kernel.from_source(
            "\n" + cell,  # The magic is the cell's first line, and findings count from there.
            name=f"{options.name}.cpp",
            entry=options.entry,
            constants=dict(item.split("=", 1) for item in options.set),
            defines=dict(item.split("=", 1) if "=" in item else (item, "1") for item in options.D),
            include_dirs=[*options.I, Path.cwd()],
        )
    except ValueError as error:
        raise UsageError(str(error)) from None
    shell: Any = get_ipython()
    shell.user_ns[options.name] = kernel
