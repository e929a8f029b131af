"""What a source means, from the compiler, and byte-exact edits to it. No line number ever changes."""

from workbench.source.constants import Constant, find_constants
from workbench.source.names import buffer_name
from workbench.source.overrides import override
from workbench.source.tree import SourceTree

__all__ = ["Constant", "SourceTree", "buffer_name", "find_constants", "override"]
