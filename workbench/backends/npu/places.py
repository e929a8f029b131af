"""Keeping `#line` from bisheng, and still reporting its errors at the user's own files and lines.

CANN 8.5 finds an entry's task type by file, line and column, and reads them as they are on disk (asc-devkit 8.5.0,
asc_ast_device_consumer.cpp). Whether the other side of that lookup obeys `#line` is not public. If the two differed,
the entry would silently get the wrong task type.
"""

import os
import re
from pathlib import Path

from workbench.build.unit import LAUNCHER
from workbench.source import SourceTree
from workbench.toolchain.copies import COPIES, UNIT


def at_origins(output: str, tree: SourceTree, folder: Path) -> str:
    """What a compiler printed of the copies in `folder`, with each named as the file that it was copied from."""
    within = rf"(?:(?:{re.escape(str(folder))}|{re.escape(str(folder.resolve()))}|\.)/)?"

    def origin(place: re.Match[str]) -> str:
        path = os.path.normpath(place[1])
        return path if Path(path) in tree.files else place[0]

    output = re.sub(rf"(?<!\S){within}{COPIES}(/.+?)(?=:\d|: )", origin, output)
    return re.sub(rf"^{within}{re.escape(UNIT)}(?=:)", LAUNCHER, output, flags=re.MULTILINE)
