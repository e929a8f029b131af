"""Where each line of a revision is in the working tree."""

from difflib import SequenceMatcher
from functools import cache
from pathlib import Path

from workbench.compare.revision import Revision
from workbench.source.text import code_lines

Line = tuple[str, int]


class LineMap:
    def __init__(self, revision: Revision) -> None:
        self._revision = revision
        self._of_file = cache(self._match)

    def now(self, file: str, line: int) -> Line | None:
        """None for a line that has been removed."""
        home = self._revision.at_home(file)
        number = self._of_file(file, home).get(line) if home != file else line
        return None if number is None else (home, number)

    @staticmethod
    def _match(before: str, after: str) -> dict[int, int]:
        """Lines that stayed, then lines that moved, then lines that were edited where they stand."""
        old, new = _lines(Path(before)), _lines(Path(after))
        blocks = SequenceMatcher(None, old, new, autojunk=len(new) > 5000).get_opcodes()
        found = {i + k: j + k for tag, i, end, j, _ in blocks if tag == "equal" for k in range(end - i)}
        free: dict[str, list[int]] = {}
        for index in sorted(set(range(len(new))) - set(found.values()), reverse=True):
            free.setdefault(new[index], []).append(index)
        for index, text in enumerate(old):
            if index not in found and free.get(text):
                found[index] = free[text].pop()
        taken = set(found.values())
        for _, start, end, new_start, new_end in blocks:
            for index in (index for index in range(start, end) if index not in found):
                near = [other for other in range(new_start, min(new_end, new_start + 200)) if other not in taken]
                likeness = {other: SequenceMatcher(None, old[index], new[other]).quick_ratio() for other in near}
                if likeness and likeness[best := max(likeness, key=likeness.__getitem__)] > 0.7:
                    found[index] = best
                    taken.add(best)
        return {index + 1: other + 1 for index, other in found.items()}


def _lines(path: Path) -> list[str]:
    """Without their spaces and comments."""
    return ["".join(line.split()) for line in code_lines(path.read_bytes())] if path.is_file() else []
