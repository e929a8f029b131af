"""Changed files, as text for `git apply`."""

import difflib
import io
import os
from collections.abc import Iterable, Iterator
from pathlib import Path


def root_of(files: Iterable[Path], space_file: Path) -> Path:
    """The top of the files' git repository, or else the folder that holds both them and the space."""
    common = Path(os.path.commonpath([file.parent for file in files]))
    repository = next((folder for folder in (common, *common.parents) if (folder / ".git").exists()), None)
    return repository or Path(os.path.commonpath([common, space_file.parent]))


def diff(path: Path, before: bytes, after: bytes) -> str:
    """Bytes that are not UTF-8, such as GBK comments, come back as lone surrogates."""
    old, new = (_quoted(b"%b/%b" % (side, bytes(path))) for side in (b"a", b"b"))
    lines, changed = list(io.BytesIO(before)), list(io.BytesIO(after))
    body = difflib.diff_bytes(difflib.unified_diff, lines, changed, old, new)
    if before == after:
        body = iter([b"--- %b\n" % old, b"+++ %b\n" % new, *_idle_hunk(lines)])
    ended = (line if line.endswith(b"\n") else line + b"\n\\ No newline at end of file\n" for line in body)
    return b"".join([b"diff --git %b %b\n" % (old, new), *ended]).decode(errors="surrogateescape")


def _idle_hunk(lines: list[bytes]) -> Iterator[bytes]:
    """`git apply` refuses an empty patch, so this puts the last line in its own place."""
    context = lines[-4:-1]
    span = b"%d,%d" % (len(lines) - len(context), len(context) + 1)
    yield b"@@ -%b +%b @@\n" % (span, span)
    yield from (*(b" " + line for line in context), b"-" + lines[-1], b"+" + lines[-1])


def _quoted(name: bytes) -> bytes:
    """As git writes a name with unusual characters."""
    escaped = b"".join(bytes([byte]) if 32 < byte < 127 and byte not in b'"\\' else b"\\%03o" % byte for byte in name)
    return name if escaped == name else b'"%b"' % escaped
