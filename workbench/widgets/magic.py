"""The `%%ascendc` magic. It is loaded by `import workbench`, so it imports nothing heavy until a cell runs."""

import argparse
import shlex
import zlib
from pathlib import Path
from typing import TYPE_CHECKING, Any

from IPython.core.error import UsageError
from IPython.core.magic import Magics, cell_magic, magics_class
from IPython.core.magic_arguments import MagicArgumentParser

from workbench.errors import WorkbenchError
from workbench.files import save

if TYPE_CHECKING:
    from workbench.launch.kernel import Kernel


@magics_class
class AscendC(Magics):
    def __init__(self, shell: Any) -> None:
        super().__init__(shell)
        self._shell, self._typed = shell, ""
        shell.events.register("pre_run_cell", self._remember)

    @cell_magic
    def ascendc(self, line: str, cell: str) -> None:
        """%%ascendc [NAME] [--entry ENTRY] [--set CONSTANT=VALUE] [-D NAME=VALUE] [-I DIR] [--chip CHIP] [--save FILE]

        Compile the cell, and keep it as a `wb.Kernel` in the variable NAME, by default `kernel`.
        """
        try:
            options = _options(line)
            self._shell.user_ns.pop(options.name, None)  # So that later cells cannot run an older kernel.
            kernel = _kernel(options, "\n" * (self._lines_above(cell) - 1) + cell)
            self._shell.user_ns[options.name] = kernel
            _compile(kernel, options.chip)
        except ValueError as error:
            raise UsageError(str(error)) from None

    def _remember(self, info: Any) -> None:
        self._typed = info.raw_cell or ""

    def _lines_above(self, cell: str) -> int:
        """IPython drops the magic's own line, and any blank ones above it. Findings count from the cell's first."""
        typed, body = self._typed.rstrip(), cell.rstrip()
        return max(typed.count("\n") - body.count("\n"), 1) if "%%ascendc" in typed else 1


def _options(line: str) -> argparse.Namespace:
    parser = MagicArgumentParser(prog="%%ascendc")
    parser.add_argument("name", nargs="?", default="kernel")
    parser.add_argument("--entry")
    parser.add_argument("--set", action="append", default=[], metavar="CONSTANT=VALUE")
    parser.add_argument("-D", action="append", default=[], metavar="NAME=VALUE")
    parser.add_argument("-I", action="append", default=[], metavar="DIR")
    parser.add_argument("--chip")
    parser.add_argument("--save", metavar="FILE")
    options = parser.parse_args(shlex.split(line, comments=True))
    if not options.name.isidentifier():
        raise WorkbenchError(f"%%ascendc keeps the kernel in a variable, and {options.name!r} cannot name one.")
    if bare := [item for item in options.set if "=" not in item]:
        raise WorkbenchError(f"--set takes CONSTANT=VALUE, not {bare[0]!r}.")
    return options


def _kernel(options: argparse.Namespace, body: str) -> "Kernel":
    """`body` starts at the cell's second line."""
    from workbench.launch.kernel import Kernel

    settings: dict[str, Any] = {
        "entry": options.entry,
        "constants": dict(item.split("=", 1) for item in options.set),
        "defines": dict(item.split("=", 1) if "=" in item else (item, "1") for item in options.D),
        "include_dirs": [*options.I, Path.cwd()],
    }
    if options.save is None:
        return Kernel.from_source("\n" + body, name=f"{options.name}.cpp", **settings)
    _save(path := Path(options.save).expanduser(), body.encode())
    return Kernel(path, **settings)


def _save(path: Path, body: bytes) -> None:
    """What the cell wrote before is replaced. A file that anyone else wrote or edited is first copied beside it."""
    first, _, rest = path.read_bytes().partition(b"\n") if path.is_file() else (b"", b"", b"")
    if first == _heading(rest) and rest != body:
        path.unlink()
    save(path, _heading(body) + b"\n" + body)


def _heading(body: bytes) -> bytes:
    return b"// Written by %%%%ascendc from a notebook cell (%08x)." % zlib.crc32(body)


def _compile(kernel: "Kernel", chip_name: str | None) -> None:
    """Errors are shown, not raised: the kernel may be meant for another chip, or for arguments of other types."""
    from IPython.display import HTML, display

    from workbench import chips
    from workbench.backends.sim.check import check
    from workbench.launch.survey import entry_names, survey
    from workbench.views import cards

    chip = chips.chip(chip_name or chips.DEFAULT_CHIP)
    try:
        names = [kernel.entry] if kernel.entry else entry_names(kernel.sources, kernel.defines, chip)
        surveys = [survey(kernel.sources, name, kernel.defines, None, chip) for name in names]
        findings = [one for found in surveys for one in check(found, chip, False, kernel.constants)]
    except WorkbenchError as error:
        card = cards.render("note", f"It was not compiled, and will be at its first run. {error}", "warning")
    else:
        if not findings:
            print(f"It compiles for {chip.name}.")
            return
        card = cards.render("note", f"It does not compile for {chip.name}.", "error")
        card += cards.render("findings", findings, True)
    display(HTML(cards.styled(card)))
