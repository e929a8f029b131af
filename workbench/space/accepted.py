"""Single findings that a space accepts. Each is tied to the text of its line, so it survives lines moving."""

import os
import tomllib
from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import Self

import tomli_w
from pydantic import BaseModel, ConfigDict, Field

from workbench.errors import WorkbenchError
from workbench.formats.documents import read_toml
from workbench.launch.findings import Spot, check_waivers
from workbench.launch.run import Finding
from workbench.source.text import code_lines
from workbench.space.validation import validated

FORMAT = 1
CONTEXT_LINES = 3
_HEADING = "# Findings that this space accepts, written by `workbench accept`. Any other still fails a trial.\n\n"


class _Table(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)


class Place(_Table):
    file: str
    """Relative to the space file."""
    line: int = Field(ge=1)
    """Where it was. It only decides between lines that are alike in everything else."""
    text: str
    above: list[str] = []
    below: list[str] = []
    copies: int = Field(default=1, ge=1)
    """How many lines of the file had this text."""

    @classmethod
    def of(cls, file: str | None, line: int | None, root: Path) -> Self | None:
        code = _code(Path(file)) if file else {}
        if line not in code:
            return None
        texts, index = list(code.values()), list(code).index(line)
        above, below = texts[max(index - CONTEXT_LINES, 0) : index], texts[index + 1 : index + 1 + CONTEXT_LINES]
        name, copies = os.path.relpath(str(file), root), list(map(_squeezed, texts)).count(_squeezed(texts[index]))
        return cls(file=name, line=line, text=texts[index], above=above, below=below, copies=copies)

    def now(self, root: Path) -> tuple[str, int] | None:
        """The one line with this text whose neighbours are most alike. None once the line has been edited."""
        path = Path(os.path.normpath(root / self.file.replace("\\", "/")))
        code = _code(path)
        lines, texts = list(code), list(map(_squeezed, code.values()))
        above, below = set(map(_squeezed, self.above)), set(map(_squeezed, self.below))

        def likeness(index: int) -> tuple[int, int]:
            shared = len(above.intersection(texts[max(index - CONTEXT_LINES, 0) : index]))
            shared += len(below.intersection(texts[index + 1 : index + 1 + CONTEXT_LINES]))
            return shared, -abs(lines[index] - self.line)

        alike = [index for index, text in enumerate(texts) if text == _squeezed(self.text)]
        best = max(alike, key=likeness, default=None)
        # When one of several equal lines has gone, it may be this one, and another must not take its place.
        if best is None or (len(alike) < self.copies and 2 * likeness(best)[0] <= len(above) + len(below)):
            return None
        return str(path), lines[best]


class Accepted(_Table):
    kind: str
    buffer: str | None = None
    reason: str = ""
    at: Place | None = None
    other: Place | None = None
    """The second access of a race."""

    @classmethod
    def of(cls, finding: Finding, root: Path, reason: str = "") -> Self:
        at, other = Place.of(finding.file, finding.line, root), Place.of(finding.other_file, finding.other_line, root)
        return cls(kind=finding.kind, buffer=finding.buffer, reason=reason, at=at, other=other)

    def spot(self, root: Path) -> Spot | None:
        """Where it is in the files as they are now, or None if its line is gone."""
        places = [place.now(root) for place in (self.at, self.other) if place]
        return None if None in places else Spot(self.kind, self.buffer, frozenset(filter(None, places)))


class _AcceptedFile(_Table):
    format: int = Field(default=FORMAT, ge=1, le=FORMAT)
    accept: list[Accepted] = []


def spots(accepted: Iterable[Accepted], root: Path) -> set[Spot]:
    return {spot for one in accepted if (spot := one.spot(root))}


def accepted_file(space_file: Path) -> Path:
    return space_file.with_suffix(".accepted.toml")


def read_accepted(space_file: Path) -> list[Accepted]:
    if not (path := accepted_file(space_file)).is_file():
        return []
    try:
        accepted = validated(_AcceptedFile, read_toml(path)).accept
        check_waivers(one.kind for one in accepted)
    except WorkbenchError as error:
        raise WorkbenchError(f"In {path.name}: {error}") from None
    return accepted


def accepted_text(space_file: Path, added: Sequence[Accepted]) -> str:
    """The file with more entries. They go at its end where TOML allows that, so that the user's remarks stay."""
    old, new = ([one.model_dump(exclude_defaults=True) for one in part] for part in (read_accepted(space_file), added))
    if old:
        before = accepted_file(space_file).read_text(encoding="utf-8-sig")
        text = f"{before.rstrip()}\n\n{tomli_w.dumps({'accept': new})}"
        with suppress(tomllib.TOMLDecodeError):
            if len(tomllib.loads(text)["accept"]) == len(old + new):
                return text
    return _HEADING + tomli_w.dumps({"format": FORMAT, "accept": old + new})


def _code(path: Path) -> dict[int, str]:
    """The lines that hold code, by number, without their comments."""
    return _code_in(path.read_bytes()) if path.is_file() else {}


@lru_cache(maxsize=64)
def _code_in(content: bytes) -> dict[int, str]:
    return {number: line for number, line in enumerate(code_lines(content), 1) if line}


def _squeezed(text: str) -> str:
    return "".join(text.split())
