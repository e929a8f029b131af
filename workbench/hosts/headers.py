"""Our stand-ins for CANN's host headers, and the compiler arguments that use them."""

from functools import cache
from pathlib import Path

from workbench.toolchain.cache import key_of
from workbench.toolchain.compiler import INCLUDE as KERNEL_INCLUDE
from workbench.toolchain.spellings import spelt_out

INCLUDE = Path(__file__).with_name("include")
# The high-level calls' tiling structs, scratch sizes and positions, which ours share with the simulator's headers.
_SHARED = ("ascendc/composite/sizes/*.h", "ascendc/data_format.h", "ascendc/position.h", "ascendc/matmul/planning.h")


@cache
def digest() -> str:
    files = sorted(file for file in INCLUDE.rglob("*") if file.is_file())
    files += sorted(file for pattern in _SHARED for file in KERNEL_INCLUDE.glob(pattern))
    return key_of(*(part for file in files for part in (f"{file.parent.name}/{file.name}", file.read_bytes())))


def include_dirs() -> list[Path]:
    """The headers, and a folder of one-line headers that lead to them from each of CANN's paths."""
    return [INCLUDE, spelt_out(INCLUDE / "spellings.toml")]
