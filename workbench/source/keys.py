"""Tiling keys: those that an entry tests, and those that pack its template arguments as template_argument.h does."""

import re
from dataclasses import dataclass
from functools import lru_cache

from workbench.errors import WorkbenchError
from workbench.source.constants import constants_in
from workbench.source.reading import Reading
from workbench.source.text import calls, closing

# CANN's data type ids (ge::DataType), by the type that each stands for in a kernel.
DATA_TYPE_IDS = {"float": 0, "half": 1, "int8_t": 2, "int32_t": 3, "uint8_t": 4, "int16_t": 6, "uint16_t": 7}
DATA_TYPE_IDS |= {"uint32_t": 8, "int64_t": 9, "uint64_t": 10, "double": 11, "bool": 12, "bfloat16_t": 27}
DATA_TYPE_IDS |= {"complex64": 16, "complex32": 33, "hifloat8_t": 34, "fp8_e5m2_t": 35, "fp8_e4m3fn_t": 36}
DATA_TYPE_IDS |= {"fp8_e8m0_t": 37, "fp4x2_e2m1_t": 40, "fp4x2_e1m2_t": 41}
_LIST, _OF_AN_OPERAND = 1, 100_000_000  # ASCENDC_TPL_UI_LIST, and ASCENDC_TPL_INPUT(0)


@dataclass(frozen=True)
class _Slot:
    """The key packs these from bit 0 up. A UINT holds an index into its values, the others their value."""

    name: str
    kind: str
    bits: int
    values: list[int]  # empty where any is allowed
    start: int  # in the expanded text


@lru_cache(maxsize=256)
def tested_keys(reading: Reading, code: str, is_alone: bool) -> tuple[tuple[int, ...], bool]:
    """The keys that an entry's `code` tests with TILING_KEY_IS, and whether it is sure to do nothing with any other."""
    if not reading.tree.tested_words.isdisjoint(("TILING_KEY_VAR", "TILING_KEY_IS")):  # The key picks the live branch.
        code = "\n".join(text.masked for _, text in reading.tree.texts()) + "TILING_KEY_IS()"
    elif is_alone and "TILING_KEY_" not in code:
        code = reading.expanded.text.code
    tests = list(calls(code, "TILING_KEY_(?:IS|LIST)"))
    keys = _numbers(reading, [word for _, words in tests for word in words])
    is_closed = bool(tests) and None not in keys and not any(_has_fallback(code, test.start()) for test, _ in tests)
    return tuple(sorted({key for key in keys if key is not None})), is_closed


def decoded(reading: Reading, key: int, parameters: tuple[str, ...]) -> list[str]:
    """The template arguments that a key stands for. None without ASCENDC_TPL_ARGS_DECL."""
    arguments, rest = [], key
    for slot, parameter in zip(_slots(reading, "DECL"), parameters, strict=False):
        rest, field = divmod(rest, 1 << slot.bits)
        allowed = dict(enumerate(slot.values)) if slot.kind == "UINT" else {one: one for one in slot.values or [field]}
        names = (
            {number: name for name, number in DATA_TYPE_IDS.items()} if re.match(r"typename|class", parameter) else {}
        )
        if field not in allowed or (names and allowed[field] not in names):
            raise WorkbenchError(
                f"The tiling key {key} gives {slot.name} the code {field}, which is not listed or supported."
            )
        arguments.append(names.get(allowed[field], str(bool(field) if slot.kind == "BOOL" else allowed[field]).lower()))
    if arguments and rest:
        raise WorkbenchError(f"The tiling key {key} has more bits than ASCENDC_TPL_ARGS_DECL declares.")
    return arguments


def key_for(reading: Reading, arguments: list[str] | None = None) -> int | None:
    """The key that stands for these template arguments, if any. Without them, the first that ASCENDC_TPL_SEL allows."""
    key, slots = 0, _slots(reading, "DECL")
    if arguments is None:
        first = {slot.name: slot.values for slot in reversed(_slots(reading, "SEL"))}
        arguments = [str([*first.get(slot.name, ()), *slot.values, 0][0]) for slot in slots]
    numbers = _numbers(reading, [str(DATA_TYPE_IDS.get(argument, argument)) for argument in arguments])
    for slot, number in reversed(list(zip(slots, numbers, strict=False))):
        if number is None or (slot.values and number not in slot.values):
            return None
        key = key << slot.bits | (slot.values.index(number) if slot.kind == "UINT" else number)
    return key if 0 < len(slots) <= len(arguments) else None


def selected_kernel_type(reading: Reading, arguments: list[str]) -> int | None:
    """The number of the kernel type in the first ASCENDC_TPL_ARGS_SEL that allows these template arguments."""
    code = reading.expanded.text.code
    if "KERNEL_TYPE_SEL" not in code:
        return None
    numbers = _numbers(reading, [str(DATA_TYPE_IDS.get(argument, argument)) for argument in arguments])
    given = {slot.name: number for slot, number in zip(_slots(reading, "DECL"), numbers, strict=False)}
    for group, _ in calls(code, "ASCENDC_TPL_ARGS_SEL"):
        end = closing(code, group.end() - 1)
        slots = [slot for slot in _slots(reading, "SEL") if group.start() < slot.start < end]
        if all(given[slot.name] in slot.values for slot in slots if slot.values and slot.name in given):
            # The shared form names a template parameter, and the plain one holds the type itself.
            names = (slot.name for slot in slots if slot.kind.endswith("KERNEL_TYPE"))
            return next((given[name] if name in given else _numbers(reading, [name])[0] for name in names), None)
    return None


def registered_struct(reading: Reading, body: str, key: int) -> str:
    """The tiling struct that an entry registers for this key, or nothing."""
    text = reading.expanded.text
    for call, (*_, struct) in calls(text.code, "REGISTER_TILING_FOR_TILINGKEY"):
        condition = "".join(re.findall(r'"(.*?)"', text.raw[call.end() : closing(text.code, call.end() - 1)]))
        if struct in body and reading.values([f"bool({condition.replace('TILING_KEY_VAR', f'{key}ULL')})"])[0]:
            return struct
    if own := [", ".join(words) for _, words in calls(body, "REGISTER_TILING_DEFAULT")]:
        return own[0]
    # A function that the entry calls may do it. Which one runs is not known, so they must agree.
    others = {", ".join(words) for _, words in calls(text.code, "REGISTER_TILING_DEFAULT")}
    return others.pop() if len(others) == 1 else ""


@lru_cache(maxsize=64)
def _slots(reading: Reading, suffix: str) -> list[_Slot]:
    found = [one for one in calls(reading.expanded.text.code, rf"ASCENDC_TPL_(?!ARGS)(\w+)_{suffix}") if one[1]]
    numbers, slots = iter(_numbers(reading, [word for _, words in found for word in words[1:]])), []
    for call, (name, *words) in found:
        values = [one for one in (next(numbers) for _ in words) if one is not None]
        if call[1] != "UINT":
            is_known = len(values) == len(words) and max(values, default=0) < _OF_AN_OPERAND
            slots.append(_Slot(name, call[1], 1 if call[1] == "BOOL" else 8, values if is_known else [], call.start()))
        elif len(values) == len(words) > 1 + (suffix == "DECL"):
            # After the mode: plain values; or a count, inclusive ranges, and then (for UI_MIX) plain values.
            bits, mode, *rest = values if suffix == "DECL" else [0, *values]
            end = 0 if mode == _LIST else 1 + 2 * rest[0]
            ranges = (range(low, high + 1) for low, high in zip(rest[1:end:2], rest[2:end:2], strict=False))
            listed = [*(one for some in ranges for one in some[: 1 << 16]), *rest[end:]]
            slots.append(_Slot(name, "UINT", bits, listed, call.start()))
        elif suffix == "DECL":
            raise WorkbenchError(f"Cannot compute the values of {name}. Give tiling_key as a dict of arguments.")
    return slots


def _numbers(reading: Reading, words: list[str]) -> list[int | None]:
    """A constant of a function or a namespace has no plain name at the global scope, so its value stands in."""
    inner = {one.name: one.value for one in constants_in(reading.tree.main, reading.expanded.text) if one.scope}
    found = reading.values(
        [re.sub(r"^ge::|^C_(?=DT_)", "", word) for word in words] + [inner.get(word, "0") for word in words]
    )
    return [found[len(words) + n] if found[n] is None and word in inner else found[n] for n, word in enumerate(words)]


def _has_fallback(code: str, test: int) -> bool:
    """Anything but a plain `if (TEST) statement` with no `else` of its own."""
    opening = re.search(r"\bif\s*(?:constexpr\s*)?\((?:[^;{}!]*\|\|)?\s*$", code[max(0, test - 200) : test])
    if not opening or not (body := re.compile(r"[^;{]*([;{])").match(code, test)):
        return True
    end = closing(code, body.start(1)) + 1 if body[1] == "{" else body.end()
    return bool(re.compile(r"\s*else\b(?!\s*if\b[^;{]*TILING_KEY_)").match(code, end))
