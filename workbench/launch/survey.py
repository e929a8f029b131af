"""How to launch a kernel, worked out from its source alone, with a note of everything that had to be guessed."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from workbench import chips
from workbench.launch.arguments import CPP_TYPES, Argument, Tiling
from workbench.launch.plan import Launch
from workbench.launch.program import Program
from workbench.launch.reader import KernelSource, before_arguments, open_dtype_macros, read_kernel
from workbench.source import SourceTree, find_constants
from workbench.source.device import device_only, without_other_entries
from workbench.source.entries import Entry, Parameter, entry_named, find_entries, find_entry, typed
from workbench.source.keys import key_for, tested_keys
from workbench.source.outline import declarations
from workbench.source.reading import Reading
from workbench.source.roles import PointerUse, pointer_uses
from workbench.source.structs import numpy_dtype
from workbench.source.text import NAME, squeeze
from workbench.source.tiling import TilingUse, infer_tiling

Role = Literal["input", "output", "workspace", "tiling", "scalar"]
_DTYPES = {cpp_type: dtype for dtype, cpp_type in CPP_TYPES.items()}
_DEEPEST_CONSTANT = 4  # how far one host constant is followed to others
_INDEX = re.compile("idx|index|indices|offset|shape|argmax|rank", re.IGNORECASE)
_OUTPUT = re.compile("^(y|z|dst|res|result)(_?gm)?$|^out", re.IGNORECASE)


@dataclass(frozen=True)
class Operand:
    name: str
    role: Role
    dtype: np.dtype[Any]


@dataclass(frozen=True)
class Survey:
    sources: SourceTree
    reading: Reading
    entry: Entry
    entry_name: str
    """What to give `wb.Kernel` as its entry."""
    tiling_key: int | None
    defines: Mapping[str, str]
    operands: tuple[Operand, ...]
    tiling: TilingUse | None
    guesses: tuple[str, ...]
    """What decides how the kernel is compiled. The guesses about tiling fields are in `tiling`."""

    def empty_launch(self, constants: Mapping[str, Any] | None = None) -> Launch:
        """Arguments of the right types and no meaning: enough to compile the kernel, not to run it."""
        kernel = Program(
            self.sources.main,
            self.entry_name,
            constants=constants,
            defines=self.defines,
            include_dirs=self.sources.include_dirs,
            tiling_key=self.tiling_key,
        )
        return Launch(kernel, *map(self._empty, self.operands))

    def _empty(self, operand: Operand) -> Argument:
        if operand.role != "tiling" or self.tiling is None:
            return np.zeros(1, operand.dtype)[0 if operand.role == "scalar" else slice(None)]
        fields = {
            field.name: Tiling(field.type)
            if (dtype := numpy_dtype(field.type)) is None
            else np.zeros(field.length or (), dtype)
            for field in (self.tiling.struct.fields if self.tiling.is_inferred else ())
        }
        return Tiling(self.tiling.struct.name, **fields)


def entry_names(
    sources: SourceTree, defines: Mapping[str, str] | None = None, chip: chips.ChipLike = chips.DEFAULT_CHIP
) -> list[str | None]:
    """Every entry's name. With none, one `None`, which `survey` refuses with the reason."""
    return [entry.expression for entry in find_entries(_read(sources, defines or {}, chip).reading)] or [None]


def _read(sources: SourceTree, defines: Mapping[str, str], chip: chips.ChipLike) -> KernelSource:
    return read_kernel(sources, chips.chip(chip), defines, prelude=before_arguments(sources, defines))


def survey(
    sources: SourceTree,
    name: str | None = None,
    defines: Mapping[str, str] | None = None,
    key: int | None = None,
    chip: chips.ChipLike = chips.DEFAULT_CHIP,
) -> Survey:
    guesses, given = [], dict(defines or {})
    source = _read(sources, given, chip)
    sources, reading = source.written, source.reading
    found = entry_named(reading, name)
    name = name or found.expression
    if found.template_parameters and "<" not in name and key is None:
        if (key := key_for(reading)) is None:
            name += f"<{_template_arguments(sources, found)}>"
        guesses.append(f"The entry is {find_entry(reading, name, key).expression}.")
    entry = typed(reading, find_entry(reading, name, key))
    tree = without_other_entries(source.device, entry.file, entry.line, ())
    if key is None and (keys := tested_keys(reading, entry.body, len(find_entries(reading)) == 1)[0]):
        key = keys[0]
        guesses += [f"The tiling key is {key}, the lowest of {', '.join(map(str, keys))}."] if keys[1:] else []
    tiling, uses = infer_tiling(reading, entry), pointer_uses(tree, entry)
    operands = tuple(
        _operand(entry, parameter, position, uses, tiling, given)
        for position, parameter in enumerate(entry.parameters, 1)
    )
    dtypes = {f"DTYPE_{one.name.upper()}": one.dtype for one in operands if one.role in ("input", "output")}
    for macro, has_fallback in open_dtype_macros(tree).items():
        if macro not in given and not macro.startswith("ORIG_") and (macro in dtypes or not has_fallback):
            cpp_type = CPP_TYPES[dtypes.get(macro, _dtype_by_name(macro))]
            guesses.append(f"{macro} is {cpp_type}.")
            given |= {} if macro in dtypes else {macro: cpp_type}
    return Survey(sources, reading, entry, name, key, given, operands, tiling, tuple(guesses))


def _template_arguments(sources: SourceTree, entry: Entry) -> str:
    """Those of the file's own launch, where constants settle them; otherwise the plainest that fit."""
    code = "\n".join(text.code for _, text in sources.texts())
    host_constants = {constant.name: constant.value for constant in reversed(find_constants(sources))}
    visible = {constant.name for constant in find_constants(device_only(sources)) if not constant.scope}
    visible |= {one.name for _, text in device_only(sources).texts() for one in declarations(text)}

    def spelt_out(name: re.Match[str]) -> str:
        return name[0] if name[0] in visible or name[0] not in host_constants else f"({host_constants[name[0]]})"

    for arguments in re.findall(rf"\b{entry.name}\s*<([^;{{}}]*?)>\s*<<<", code):
        for _ in range(_DEEPEST_CONSTANT):
            arguments = NAME.sub(spelt_out, arguments)
        if visible.union(_DTYPES, ("true", "false", "int", "sizeof")).issuperset(NAME.findall(arguments)):
            return re.sub(r"(?<!\w)\((\w+)\)", r"\1", squeeze(arguments))
    return ", ".join(
        parameter.partition("=")[2].strip()
        or ("float" if parameter.startswith(("typename", "class")) else "true" if "bool" in parameter else "32")
        for parameter in entry.template_parameters
    )


def _operand(
    entry: Entry,
    parameter: Parameter,
    position: int,
    uses: Mapping[str, PointerUse],
    tiling: TilingUse | None,
    defines: Mapping[str, str],
) -> Operand:
    name = parameter.name or f"argument{position}"
    if tiling and tiling.parameter == parameter.name:
        return Operand(name, "tiling", np.dtype(np.uint8))
    if not parameter.is_pointer:
        dtype = np.dtype(np.int32) if parameter.type.startswith("enum ") else numpy_dtype(parameter.type)
        return Operand(name, "scalar", _type_argument(entry) if dtype is None else dtype)
    if "workspace" in name.lower():
        return Operand(name, "workspace", np.dtype(np.uint8))
    use = uses.get(name, PointerUse("", False))
    is_output = use.is_written if any(one.is_written for one in uses.values()) else bool(_OUTPUT.search(name))
    stated = defines.get(f"DTYPE_{name.upper()}", use.element_type)
    dtype = _DTYPES.get(stated, numpy_dtype(stated))
    if dtype is None:
        dtype = _dtype_by_name(name) if _INDEX.search(name) else _type_argument(entry)
    return Operand(name, "output" if is_output else "input", dtype)


def _type_argument(entry: Entry) -> np.dtype[Any]:
    words = NAME.findall(entry.expression.partition("<")[2])
    return next((_DTYPES[word] for word in words if word in _DTYPES), np.dtype(np.float32))


def _dtype_by_name(name: str) -> np.dtype[Any]:
    return np.dtype(np.int32 if _INDEX.search(name) else np.float32)
