"""Clang's syntax tree, from its text dump. The JSON dump says the same in ten times the space."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field

_NODE = re.compile(r"([ |`-]*)(\w*)(?: (0x\w+))?(?: parent 0x\w+)?(?: prev (0x\w+))?(.*)")
# A place leaves out the file, and then the line, where they are those of the place before it.
_PLACE = re.compile(r"(?: <|, |>? )(?:<invalid sloc>|col:\d+|line:(\d+):\d+|(<[\w -]+>|[^'<].*?):(\d+):\d+(?=[>, ]|$))")
_TYPE = re.compile(r"'([^']*)'(?::'([^']*)')?")


@dataclass(eq=False)
class Node:
    kind: str
    id: str
    earlier_id: str
    """That of the declaration which this one repeats."""
    details: str
    place: tuple[str, int] | None
    """Its file and line, if any part of it is written in the user's files."""
    children: list["Node"] = field(default_factory=list)

    @property
    def type(self) -> str:
        """Through every alias, and without `const`."""
        match = _TYPE.search(self.details)
        return (
            re.sub(r"\b(const|volatile) |__attribute__\(\(.*?\)\)\) |__gm__ ", "", match[2] or match[1])
            if match
            else ""
        )

    @property
    def flags(self) -> list[str]:
        return _TYPE.sub("", self.details).split()

    def descendants(self) -> Iterator["Node"]:
        pending = self.children[::-1]
        while pending:
            yield (node := pending.pop())
            pending += node.children[::-1]


def parse(dump: str, own_files: Collection[str]) -> Node:
    parents, file, line = [Node("", "", "", "", None)], "", 0
    for indent, kind, number, earlier, rest in _NODE.findall(dump):
        position, places = 0, []
        while number and (place := _PLACE.match(rest, position)):
            file, line, position = place[2] or file, int(place[1] or place[3] or line), place.end()
            places += [(file, line)] if file in own_files and "invalid" not in place[0] else []
            if place[0].startswith("> "):
                break
        if kind or indent:
            node = Node(kind, number, earlier, rest[position:], places[0] if places else None)
            del parents[len(indent) // 2 + 1 :]
            parents[-1].children.append(node)
            parents.append(node)
    return parents[0]
