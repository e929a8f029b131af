"""Asking clang what one translation unit means. Its answers are kept in the cache."""

import codecs
import json
import os
import re
import tempfile
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path
from typing import Any

from workbench.source.text import Text, scan
from workbench.source.tree import SourceTree
from workbench.toolchain.cache import built, key_of
from workbench.toolchain.clang import clang
from workbench.toolchain.compiler import CompileFailed
from workbench.toolchain.copies import MAIN, UNIT, copy_sources, identity

_FLAGS = (
    "-std=c++17",
    "-fsigned-char",
    "-Wno-everything",
    "-ferror-limit=0",
    "-fno-spell-checking",
    "-fno-access-control",
)
_PROBES = """template <auto> struct wb_value {};
template <class T, class = void> struct wb_inside { using type = T; };
template <class T> using wb_element = typename wb_inside<__remove_cv(__remove_all_extents(T))>::type;
template <class T> struct wb_inside<T, decltype(void(sizeof(char[__is_enum(T) ? 1 : -1])))> {
    using type = __underlying_type(T); };
template <template <class, auto> class A, class T, auto n> struct wb_inside<A<T, n>, decltype(void(&A<T, n>::fill))> {
    using type = wb_element<T>; };
"""
_RECIPE = key_of(Path(__file__).read_bytes())


@dataclass(frozen=True)
class Expanded:
    """The live lines of the user's files, with their macros expanded and their #defines kept."""

    text: Text
    places: list[tuple[Path, int]]  # of each line
    errors: str


@dataclass(frozen=True)
class Reading:
    """Sources with all that decides how they compile. Errors in them spoil only the answers that they bear on."""

    tree: SourceTree
    flags: tuple[str, ...] = ()
    headers: str = ""  # #includes of our own, which come first
    digest: str = ""  # of the headers that `flags` lead to
    head: str = ""  # C++ between those and the main file
    unexpanded: tuple[str, ...] = ()  # macros of the headers that are to stay as they are written
    declared: str = ""  # C++ before `head` that layouts may need, and that is not the source's own
    include_flags: Callable[[], Sequence[str]] = tuple  # called only where clang runs; `digest` stands for them

    @property
    def expanded(self) -> Expanded:
        return _expanded(replace(self, declared=""))

    def layouts(self, types: Sequence[str]) -> list[list[str]]:
        """For each type, clang's lines: its canonical name, then its members, indented. None for a faulty type."""
        return _layouts(self, tuple(types)) if types else []

    def values(self, expressions: Sequence[str]) -> list[int | None]:
        """Each as a whole number, or None where it is no such constant at the global scope."""
        asked = sorted({one for one in expressions if not re.fullmatch(r"0|[1-9]\d*", one)})
        found = self.layouts([f"wb_value<static_cast<unsigned long long>(({one}) | 0)>" for one in asked])
        known = {one: int(re.findall(r"\d+", lines[0])[0]) for one, lines in zip(asked, found, strict=True) if lines}
        return [known.get(one) if one in asked else int(one) for one in expressions]

    def _ask(self, unit: str, options: Callable[[], list[str]], read: Callable[[str, str], object]) -> Any:
        def build(folder: Path) -> None:
            with tempfile.TemporaryDirectory(dir=folder) as scratch:
                arguments = [
                    *_FLAGS,
                    *self.flags,
                    *self.include_flags(),
                    *options(),
                    *copy_sources(self.tree.without_line_marks(), unit, Path(scratch), True),
                ]
                try:
                    answer = read(clang().run(arguments, Path(scratch)), "")
                except CompileFailed as failure:
                    answer = read(failure.output, str(failure))
            (folder / "answer.json").write_text(json.dumps(answer))

        key = key_of(_RECIPE, *clang().identity, *self.flags, self.digest, unit, *identity(self.tree))
        return json.loads((built("readings", key, build) / "answer.json").read_bytes())


@lru_cache(maxsize=128)
def _expanded(reading: Reading) -> Expanded:
    def own_lines(output: str, errors: str) -> object:
        own, lines, file, number = {UNIT, *map(str, reading.tree.files)}, [], "", 0
        # Clang does not count the lines of a raw string, and makes up for them after it.
        output = re.sub(r'(?s)R"([^\s("]{0,16})\(.*?\)\1"', lambda raw: raw[0].replace("\n", " "), output)
        for line in output.split("\n"):
            if mark := re.match(r'# (\d+) "(.*)"[ \d]*$', line):
                file, number = os.fsdecode(codecs.escape_decode(os.fsencode(mark[2]))[0]), int(mark[1]) - 1
            elif file in own and line.strip():
                lines.append((file, number, line))
            number += 1
        return lines, errors

    kept = "".join(f"#undef {name}\n#define {name} {name}\n" for name in reading.unexpanded)
    unit = f"{reading.headers}\n{kept}{reading.head}\n#include {MAIN}\n"
    lines, errors = reading._ask(unit, lambda: ["-E", "-dD"], own_lines)
    text = scan(os.fsencode("\n".join(line for _, _, line in lines)))
    return Expanded(text, [(Path(file), number) for file, number, _ in lines], errors)


@lru_cache(maxsize=512)
def _layouts(reading: Reading, types: tuple[str, ...]) -> list[list[str]]:
    def options() -> list[str]:
        flags = [*_FLAGS, *reading.flags, *reading.include_flags()]
        headers = clang().precompiled(reading.headers, flags, reading.digest)
        return [
            *headers,
            "-fsyntax-only",
            "-Xclang",
            "-fdump-record-layouts",
            "-Xclang",
            "-fdump-record-layouts-canonical",
        ]

    def members(output: str, _: str) -> object:
        found = dict(re.findall(r"(?m)^ +0 \| struct wb_probe_(\d+).*\n((?: *\d.*\n)*)", output))
        return [
            re.findall(r"(?m)^ *\d+(\S* )\|   (.*?)(?: \(empty\))?$", found.get(str(n), "")) for n in range(len(types))
        ]

    probes = [
        f"struct wb_probe_{n} {{ {one} value; }}; static_assert(sizeof(wb_probe_{n}));" for n, one in enumerate(types)
    ]
    stop = "#include <wb_stop>\n"  # A missing file ends the compile before the kernel is instantiated.
    unit = "\n".join([reading.headers, reading.declared, reading.head, f"#include {MAIN}", _PROBES, *probes, stop])
    return [[line + bits.strip() for bits, line in lines] for lines in reading._ask(unit, options, members)]
