"""The `workbench` command. Each module of `commands` defines one function, `command`, and lends it its name."""

import importlib
import pkgutil
import sys
from collections.abc import Sequence

import typer

from workbench.cli import commands
from workbench.errors import WorkbenchError

BAD_INPUT = 2


def build_app() -> typer.Typer:
    app = typer.Typer(
        help="Tune Ascend C kernels, on a simulator or on a Huawei NPU.",
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    app.callback()(lambda: None)
    for module in pkgutil.iter_modules(commands.__path__):
        app.command(module.name)(importlib.import_module(f"{commands.__name__}.{module.name}").command)
    return app


def main(arguments: Sequence[str] | None = None) -> None:
    """Exits with 0, with 1 when the kernel or search failed, or with 2 for bad input."""
    try:
        build_app()(arguments, prog_name="workbench")
    except (WorkbenchError, OSError) as error:
        print(f"Error: {error}", file=sys.stderr)
        sys.exit(BAD_INPUT)
