"""Which of a source's constants could be knobs, and over what values."""

import keyword
import re
from collections import Counter
from dataclasses import dataclass

from workbench.errors import WorkbenchError
from workbench.source import Constant, SourceTree, device_only, find_constants, override
from workbench.source.constants import whole_value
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


def suggest_knobs(sources: SourceTree) -> list[Suggestion]:
    """Lines marked `// tunable` are active. Where there are none, names such as TILE and BUFFER_NUM are."""
    tree = device_only(sources)
    constants = find_constants(tree)
    has_marks = any(constant.kind == "tunable" for constant in constants)
    counts = Counter(constant.name for constant in find_constants(sources))
    suggestions: dict[str, Suggestion] = {}
    names = {"blocks", *RESERVED_NAMES, *keyword.kwlist}
    for constant in constants:
        target, default = _target(sources, constant, counts[constant.name] > 1), _default(tree, constant)
        if default is None or target is None or target in suggestions:
            continue
        values = [value for value in _around(constant.name, default) if _accepts(sources, target, value)]
        name = constant.name.lower().strip("_")
        while name in names or not name.isidentifier():
            name = f"the_{name}"
        names.add(name)
        looks_tunable = bool(_BUFFER_COUNT.search(constant.name) or _SIZE.search(constant.name)) and len(values) > 1
        is_active = constant.kind == "tunable" if has_marks else looks_tunable
        suggestions[target] = Suggestion(name, target, values, default, is_active)
    return sorted(suggestions.values(), key=lambda suggestion: not suggestion.is_active)


def _target(sources: SourceTree, constant: Constant, is_repeated: bool) -> str | None:
    """The shortest name that `override` takes for it, if any."""
    if not is_repeated or (constant.kind == "tunable" and _accepts(sources, constant.name, "0")):
        return constant.name
    return constant.qualified_name if _accepts(sources, constant.qualified_name, "0") else None


def _accepts(sources: SourceTree, name: str, value: Value) -> bool:
    try:
        override(sources, {name: value})
    except WorkbenchError:
        return False
    return True


def _default(tree: SourceTree, constant: Constant) -> Value | None:
    """A value that is worked out from other constants follows them, and is no knob unless it is marked."""
    is_marked = constant.kind == "tunable"
    if constant.value in ("true", "false"):
        return constant.value == "true"
    is_derived = re.search(r"(?<![\w.])[A-Za-z_]", constant.value)
    if not is_derived and (whole := whole_value(tree, constant.value)) is not None and whole < 1 << 62:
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
