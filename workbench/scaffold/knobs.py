"""Which of a source's constants could be knobs, and over what values."""

import keyword
import re
from contextlib import suppress
from dataclasses import dataclass

from workbench.errors import WorkbenchError
from workbench.source import Constant, SourceTree, find_constants, override
from workbench.source.overrides import named, require_one
from workbench.source.reading import Reading
from workbench.space.expressions import RESERVED_NAMES

Value = int | float | bool | str
_BUFFER_COUNT = re.compile(r"BUF(FER)?_?(NUM|COUNT)|NUM_?BUF|BUFFERS|STAGES|DEPTH", re.IGNORECASE)
_SIZE = re.compile(r"TILE|CHUNK|UNROLL|THRESHOLD|ROWS|_PER_(LOOP|TASK|ITER)", re.IGNORECASE)


@dataclass(frozen=True)
class Suggestion:
    name: str
    constant: str
    values: list[Value]
    default: Value
    is_active: bool
    """The rest are written as comments: most constants are facts about the data or the chip."""


def suggest_knobs(sources: SourceTree, reading: Reading) -> list[Suggestion]:
    """Lines marked `// tunable` are active. Where there are none, names such as TILE and BUFFER_NUM are."""
    live = set(reading.expanded.places)
    constants = [one for one in find_constants(reading.tree) if (one.file, one.line) in live]
    # A value that is worked out from other constants follows them.
    plain = [one.value for one in constants if not re.search(r"(?<![\w.])[A-Za-z_]", one.value)]
    wholes = dict(zip(plain, reading.values(plain), strict=True))
    has_marks = any(constant.kind == "tunable" for constant in constants)
    suggestions: dict[str, Suggestion] = {}
    names = {"blocks", *RESERVED_NAMES, *keyword.kwlist}
    for constant in constants:
        target, default = _target(sources, reading, constant), _default(constant, wholes.get(constant.value))
        if default is None or target is None or target in suggestions:
            continue
        values = [value for value in _around(constant.name, default) if _accepts(sources, target, value)]
        name = constant.name.lower().replace("[", "_").strip("_]")
        while name in names or not name.isidentifier():
            name = f"the_{name}"
        names.add(name)
        looks_tunable = bool(_BUFFER_COUNT.search(constant.name) or _SIZE.search(constant.name)) and len(values) > 1
        # A shape's sides often have to change together with another's.
        is_active = constant.kind == "tunable" if has_marks else looks_tunable and constant.kind != "argument"
        suggestions[target] = Suggestion(name, target, values, default, is_active)
    return sorted(suggestions.values(), key=lambda suggestion: not suggestion.is_active)


def _target(sources: SourceTree, reading: Reading, constant: Constant) -> str | None:
    """The shortest name that means it alone, if any."""
    for name in (constant.name, constant.qualified_name, f"::{constant.qualified_name}"):
        with suppress(WorkbenchError):
            require_one(reading, sources, name)
            return name if constant in named(find_constants(sources), name) else None
    return None


def _accepts(sources: SourceTree, name: str, value: Value) -> bool:
    try:
        override(sources, {name: value})
    except WorkbenchError:
        return False
    return True


def _default(constant: Constant, whole: int | None) -> Value | None:
    """Anything but a number or a bool is no knob unless it is marked."""
    is_marked = constant.kind == "tunable"
    if constant.value in ("true", "false"):
        return constant.value == "true"
    if whole is not None and whole < 1 << 62:
        return whole
    if real := re.fullmatch(r"(-?(?:\d+\.\d*|\.\d+|\d+(?=e))(?:e[-+]?\d\d?)?)f?", constant.value, re.IGNORECASE):
        return float(real[1])
    return constant.value if is_marked else None


def _around(name: str, default: Value) -> list[Value]:
    if isinstance(default, bool):
        return [False, True]
    if not isinstance(default, int):
        return [default]
    if _BUFFER_COUNT.search(name):
        return [*sorted({1, 2, default})]
    return [*sorted({default, 2 * default, 4 * default, *(default // part for part in (2, 4) if default % part == 0)})]
