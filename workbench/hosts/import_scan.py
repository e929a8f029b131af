"""What a Python file imports, read from its text, so that an import inside a function counts before it has run."""

import ast
import sys
import sysconfig
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from pathlib import Path

_NOT_USERS = (Path(sysconfig.get_path("stdlib")), Path(__file__).parents[1])


def is_users(path: str | Path) -> bool:
    """False for Python's own files, an installed package's and the workbench's."""
    place = Path(path).absolute()
    return {"site-packages", "dist-packages"}.isdisjoint(place.parts) and not any(map(place.is_relative_to, _NOT_USERS))


@lru_cache(maxsize=1024)
def imported_names(source: bytes, package: str) -> tuple[str, ...]:
    """Each name that may be a module, after its parents. A relative one is taken to start at `package`."""
    try:
        nodes = list(ast.walk(ast.parse(source)))
    except (SyntaxError, ValueError):
        return ()
    dotted = (name.split(".") for node in nodes for name in _names(node, package))
    return tuple(dict.fromkeys(".".join(parts[: end + 1]) for parts in dotted for end in range(len(parts))))


def importable_files(files: Iterable[Path], folders: Sequence[Path]) -> set[Path]:
    """These files, and all that they could import from beside them or from the folders, without importing any."""
    found: set[Path] = set()
    pending = list(files)
    while pending:
        if (file := pending.pop()) in found:
            continue
        found.add(file)
        # With its folders for a package's name, a relative import comes out as a path.
        beside = ".".join(f"<{index}>" for index in range(len(file.parts) - 1))
        for name in imported_names(file.read_bytes(), beside):
            parts = [file.parts[int(part[1:-1])] if part.startswith("<") else part for part in name.split(".")]
            if parts[0] not in sys.stdlib_module_names and not name.endswith(">"):
                stems = (folder.joinpath(*parts) for folder in ([Path()] if name.startswith("<") else folders))
                places = (place for stem in stems for place in (stem / "__init__.py", Path(f"{stem}.py")))
                pending += [place for place in places if place.is_file()][:1]
    return found


def _names(node: ast.AST, package: str) -> Iterator[str]:
    match node:
        case ast.Import(names=names):
            yield from (alias.name for alias in names)
        case ast.ImportFrom(module=module, names=names, level=level):
            parents = package.rsplit(".", level - 1)[:1] if level else []
            yield from (".".join(filter(None, [*parents, module, alias.name])) for alias in names)
        case ast.Call(
            func=ast.Name(id="import_module" | "__import__") | ast.Attribute(attr="import_module"),
            args=[ast.Constant(value=str(name)), *_],
        ) if name.replace(".", "_").isidentifier() and not name.startswith("."):
            yield name
