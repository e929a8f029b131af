import logging
import sys
from dataclasses import asdict
from typing import Annotated

import typer

from workbench.cli.options import JsonOption
from workbench.cli.output import FAILED, print_json
from workbench.errors import unknown_name


def command(
    backend: Annotated[str, typer.Option("--backend", help="Exit with 1 unless this one works.")] = "sim",
    as_json: JsonOption = False,
) -> None:
    """Check the compilers, CANN, torch_npu and the card, and run tiny kernels on each backend."""
    from workbench.backends.doctor import examine
    from workbench.backends.npu.toolchain import commands
    from workbench.launch import backends

    if backend not in backends.names():
        raise unknown_name("backend", backend, backends.names())
    echo = logging.StreamHandler(sys.stderr if as_json else sys.stdout)
    echo.setFormatter(logging.Formatter("     $ %(message)s"))
    commands.addHandler(echo)
    commands.setLevel(logging.INFO)
    checks = []
    try:
        for check in examine():
            checks.append(check)
            if not as_json:
                mark = "ok" if check.passed else "NO" if check.required else "--"
                print(f"{mark:<4} {check.name}: {check.detail}", flush=True)
    finally:
        commands.removeHandler(echo)
        commands.setLevel(logging.NOTSET)

    required = [check for check in checks if check.required]
    works = {name: all(check.passed for check in required if check.backend == name) for name in backends.names()}
    if as_json:
        print_json({"works": works, "checks": [asdict(check) for check in checks]})
    else:
        simulator = "The simulator works, and needs no card." if works["sim"] else "The simulator cannot run here."
        print(f"\n{simulator} The npu backend {'works' if works['npu'] else 'cannot run here'}.")
    if not works[backend]:
        raise typer.Exit(FAILED)
