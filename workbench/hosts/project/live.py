"""Whether a line of host code is compiled, or is left out by an #if."""

import re
from collections.abc import Iterable, Set
from pathlib import Path

from workbench.hosts import headers
from workbench.hosts.project.layout import Layout
from workbench.hosts.project.objects import DEFINES
from workbench.hosts.project.texts import code_of, reached, read
from workbench.source import SourceTree
from workbench.source.reading import Reading

_CONDITION = re.compile(r"#\s*(?:if|ifdef|else|elif)\b")


def is_live(layout: Layout, sources: Iterable[Path], places: Set[tuple[Path, int]]) -> bool:
    """Whether any of these lines is. The preprocessor is asked only about files with more than an include guard."""
    files = {file for file, _ in places}
    if not all(_CONDITION.search(code_of(read(file))) for file in files):
        return True
    flags = (*DEFINES, *(f"-I{folder}" for folder in (*headers.include_dirs(), *layout.library_dirs)))
    for source in sources:
        if files & (own := reached([source], layout.host_dirs)).keys():
            reading = Reading(SourceTree(source, tuple(layout.host_dirs), own), flags, digest=headers.digest())
            if reading.expanded.errors or places & set(reading.expanded.places):
                return True
    return False
