"""Template tiling keys: the arguments of a templated entry, from ASCENDC_TPL_ARGS_DECL and a key."""

import re
from dataclasses import dataclass

from workbench.errors import WorkbenchError, unknown_name
from workbench.source.constants import whole_value
from workbench.source.text import NAME, closing, split_commas
from workbench.source.tree import SourceTree

# CANN's data type ids (ge::DataType), and the type that each stands for in a kernel.
_DATA_TYPES = {
    "FLOAT": (0, "float"),
    "FLOAT16": (1, "half"),
    "INT8": (2, "int8_t"),
    "INT32": (3, "int32_t"),
    "UINT8": (4, "uint8_t"),
    "INT16": (6, "int16_t"),
    "UINT16": (7, "uint16_t"),
    "UINT32": (8, "uint32_t"),
    "INT64": (9, "int64_t"),
    "UINT64": (10, "uint64_t"),
    "BOOL": (12, "bool"),
    "BF16": (27, "bfloat16_t"),
}
_TYPE_OF_ID = dict(_DATA_TYPES.values())
DATA_TYPE_IDS = {cpp_type: number for number, cpp_type in _DATA_TYPES.values()}
_BUILT_IN = {
    **{f"{prefix}DT_{name}": number for prefix in ("", "C_") for name, (number, _) in _DATA_TYPES.items()},
    **{f"ASCENDC_TPL_{bits}_BW": bits for bits in (1, 2, 4, 8)},
    "ASCENDC_TPL_UI_RANGE": 0,
    "ASCENDC_TPL_UI_LIST": 1,
    "ASCENDC_TPL_UI_MIX": 2,
    "false": 0,
    "true": 1,
}


@dataclass(frozen=True)
class _Slot:
    name: str
    kind: str
    bits: int
    values: list[int] | None  # None where the source names values that only CANN's headers define


def template_arguments(
    tree: SourceTree, entry: str, parameters: tuple[str, ...], key: int | tuple[tuple[str, str], ...] | None
) -> list[str]:
    """One argument for each template parameter, up to the last that has no default or is given."""
    names = [NAME.findall(parameter.partition("=")[0])[-1] for parameter in parameters]
    defaults = [parameter.partition("=")[2].strip() for parameter in parameters]
    if isinstance(key, int) and (slots := _slots(tree)):
        return _decode(key, slots, parameters)
    given = dict(key) if isinstance(key, tuple) else {}
    for name in given.keys() - set(names):
        raise unknown_name(f"template parameter of {entry}", name, names)
    if missing := [name for name, default in zip(names, defaults, strict=True) if not default and name not in given]:
        raise WorkbenchError(
            f"{entry} is a template<{', '.join(parameters)}> and has no value for {', '.join(missing)}. "
            f'Give entry="{entry}<...>", or tiling_key={{"{missing[0]}": ...}}.'
        )
    count = max((names.index(name) + 1 for name in given), default=0)
    return [given.get(name, default) for name, default in zip(names[:count], defaults, strict=False)]


def first_key(tree: SourceTree) -> int | None:
    """The key that gives every template parameter the first of its declared values."""
    key, slots = 0, _slots(tree)
    for slot in reversed(slots):
        key = key << slot.bits | (slot.values[0] if slot.values and slot.kind != "UINT" else 0)
    return key if slots else None


def key_for(tree: SourceTree, arguments: list[str]) -> int | None:
    """The key that stands for these template arguments. None where ASCENDC_TPL_ARGS_DECL gives them none."""
    key, slots = 0, _slots(tree)
    for slot, argument in reversed(list(zip(slots, arguments, strict=False))):
        field = (_BUILT_IN | DATA_TYPE_IDS).get(argument, whole_value(tree, argument))
        if field is None or (slot.values is not None and field not in slot.values):
            return None
        key = key << slot.bits | (slot.values.index(field) if slot.kind == "UINT" and slot.values else field)
    return key if 0 < len(slots) <= len(arguments) else None


def _decode(key: int, slots: list[_Slot], parameters: tuple[str, ...]) -> list[str]:
    """The key packs the parameters from bit 0 up. A UINT holds an index into its values, the others their value."""
    arguments, rest = [], key
    for slot, parameter in zip(slots, parameters, strict=False):
        rest, field = divmod(rest, 1 << slot.bits)
        if slot.values is not None and field not in (range(len(slot.values)) if slot.kind == "UINT" else slot.values):
            raise WorkbenchError(
                f"The tiling key {key} gives {slot.name} the code {field}, which ASCENDC_TPL_ARGS_DECL does not list."
            )
        value = slot.values[field] if slot.kind == "UINT" and slot.values else field
        is_type = parameter.startswith(("typename", "class"))
        if is_type and value not in _TYPE_OF_ID:
            raise WorkbenchError(f"The tiling key {key} gives {slot.name} the unsupported data type {value}.")
        arguments.append(
            _TYPE_OF_ID[value] if is_type else str(bool(value)).lower() if slot.kind == "BOOL" else str(value)
        )
    if rest:
        raise WorkbenchError(f"The tiling key {key} has more bits than ASCENDC_TPL_ARGS_DECL declares.")
    return arguments


def _slots(tree: SourceTree) -> list[_Slot]:
    def number(word: str) -> int | None:
        return _BUILT_IN.get(word.removeprefix("ge::"), whole_value(tree, word))

    slots = []
    for _, text in tree.texts():
        for match in re.finditer(r"\bASCENDC_TPL_(?!ARGS)(\w+)_DECL\s*\(", text.code):
            name, *words = split_commas(text.code[match.end() : closing(text.code, match.end() - 1)])
            values = [value for value in map(number, words) if value is not None]
            if match[1] != "UINT":
                bits = 1 if match[1] == "BOOL" else 8
                slots.append(_Slot(name, match[1], bits, values if len(values) == len(words) else None))
            elif len(values) == len(words) > 2:
                slots.append(_Slot(name, "UINT", values[0], _listed(values[1], values[2:])))
            else:
                raise WorkbenchError(f"Cannot work out the values of {name}. Give tiling_key as a dict of arguments.")
    return slots


def _listed(mode: int, numbers: list[int]) -> list[int]:
    """UI_LIST is plain values. UI_RANGE is a count, then inclusive pairs; UI_MIX adds plain values after those."""
    if mode == _BUILT_IN["ASCENDC_TPL_UI_LIST"]:
        return numbers
    end = 1 + 2 * numbers[0]
    pairs = zip(numbers[1:end:2], numbers[2:end:2], strict=False)
    return [value for low, high in pairs for value in range(low, high + 1)] + numbers[end:]
