"""Reading and rewriting Ascend C source as bytes. Nothing here compiles anything, and no line number ever changes."""

from workbench.source.constants import Constant, find_constants
from workbench.source.device import device_only
from workbench.source.entries import Entry, Parameter, find_entries, find_entry
from workbench.source.names import buffer_name, refused_calls
from workbench.source.overrides import override
from workbench.source.structs import Field, Struct, find_struct
from workbench.source.tiling import TilingUse, infer_tiling
from workbench.source.tiling_keys import tiling_keys
from workbench.source.tree import SourceTree

__all__ = [
    "Constant",
    "Entry",
    "Field",
    "Parameter",
    "SourceTree",
    "Struct",
    "TilingUse",
    "buffer_name",
    "device_only",
    "find_constants",
    "find_entries",
    "find_entry",
    "find_struct",
    "infer_tiling",
    "override",
    "refused_calls",
    "tiling_keys",
]
