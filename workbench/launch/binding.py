"""Matching a launch's arguments to its entry's parameters, and laying out the bytes of scalars and tiling structs."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from workbench.errors import WorkbenchError, unknown_name
from workbench.launch.arguments import CPP_TYPES, Argument, Out, Tiling, Workspace
from workbench.launch.findings import finding
from workbench.launch.plan import Launch
from workbench.launch.run import Finding
from workbench.source import Entry, Parameter, SourceTree, Struct, find_entries, find_struct, infer_tiling
from workbench.source.device import without_other_entries
from workbench.source.outline import declarations
from workbench.source.scalars import numpy_dtype
from workbench.source.template_keys import DATA_TYPE_IDS
from workbench.source.tiling import LIBRARY_STRUCTS

MOST_TILING_BYTES = 64 << 10


@dataclass(frozen=True)
class Member:
    """A value at `offset` in an argument's bytes. `path` leads to it from the struct, and is empty for a scalar."""

    path: str
    type: str
    offset: int
    length: int | None = None


@dataclass(frozen=True)
class Slot:
    """What the generated launcher has to know of one argument. It holds no values, so changing one rebuilds nothing."""

    name: str
    kind: str
    """"pointer", "scalar" or "tiling"."""
    is_pointer: bool
    struct: str = ""
    members: tuple[Member, ...] = ()


@dataclass(frozen=True)
class Binding:
    tree: SourceTree
    entry: Entry
    slots: tuple[Slot, ...]
    values: tuple[bytes | None, ...]
    """The packed bytes of each scalar and tiling argument."""
    declarations: tuple[str, ...]
    """C++ for the tiling structs that the source does not define."""
    tiling_struct: str
    """What GET_TILING_DATA declares, or nothing."""
    defines: dict[str, str]
    findings: tuple[Finding, ...]


def bind(launch: Launch) -> Binding:
    tree, entry = launch.kernel.prepared()
    if len(launch.args) != len(entry.parameters):
        names = ", ".join(parameter.name for parameter in entry.parameters)
        raise WorkbenchError(
            f"{entry.name} takes {len(entry.parameters)} arguments ({names}), and was given {len(launch.args)}."
        )
    if len(find_entries(tree)) > 1:
        structs = [argument.name.rpartition("::")[2] for argument in launch.args if isinstance(argument, Tiling)]
        tree = without_other_entries(tree, entry.file, entry.line, tuple(structs))
    binder = _Binder(tree, entry)
    pairs = list(zip(entry.parameters, launch.args, strict=True))
    bound = [binder.bind(parameter, argument) for parameter, argument in pairs]
    # The operator build defines DTYPE_<PARAMETER> for each tensor.
    dtypes = {
        macro: CPP_TYPES[argument.dtype]
        for parameter, argument in pairs
        if isinstance(argument, np.ndarray | Out) and argument.dtype in CPP_TYPES
        if (macro := f"DTYPE_{parameter.name.upper()}") in open_dtype_macros(tree)
    }
    dtypes |= launch.kernel.defines
    for macro, cpp_type in list(dtypes.items()):
        if f"ORIG_{macro}" in open_dtype_macros(tree) and cpp_type in DATA_TYPE_IDS:
            dtypes.setdefault(f"ORIG_{macro}", str(DATA_TYPE_IDS[cpp_type]))
    # GET_TILING_DATA reads through a pointer, so a struct that is passed by value is only a last resort.
    structs = [slot.struct for slot, _ in sorted(bound, key=lambda pair: pair[0].is_pointer) if slot.struct]
    if not structs and (use := infer_tiling(tree, entry)) and not use.is_inferred:
        structs = [use.struct.name]  # its bytes come as a plain array
    return Binding(
        tree,
        entry,
        tuple(slot for slot, _ in bound),
        tuple(value for _, value in bound),
        (*_host_struct_aliases(tree), *binder.declarations.values()),
        "".join(structs[-1:]),
        dtypes,
        tuple(binder.findings),
    )


@lru_cache(maxsize=256)
def open_dtype_macros(tree: SourceTree) -> frozenset[str]:
    """The DTYPE_ and ORIG_DTYPE_ macros that the source leaves to its build."""
    code = "\n".join(text.masked for _, text in tree.texts())
    fallbacks = re.findall(r"(?:ifndef|defined)[\s(]+(DTYPE_\w+)", code)
    declared = re.findall(r"(?:define|typename|class|using)\s+(DTYPE_\w+)", code)
    used = re.findall(r"\b(?:ORIG_)?(DTYPE_\w+)", code) + re.findall(r"\bORIG_DTYPE_\w+", code)
    return frozenset(used) - frozenset(declared) | frozenset(fallbacks)


@lru_cache(maxsize=256)
def _host_struct_aliases(tree: SourceTree) -> list[str]:
    """The operator build gives a kernel each BEGIN_TILING_DATA_DEF struct outside the host's namespace."""
    return [
        f"namespace {'::'.join(call.scope)} {{ struct {name}; }} using {'::'.join(call.scope)}::{name};"
        for _, text in tree.texts()
        for call in declarations(text)
        for name in re.findall(r"^BEGIN_TILING_DATA_DEF\s*\(\s*(\w+)", call.code)
        if call.scope
    ]


class _Binder:
    def __init__(self, tree: SourceTree, entry: Entry) -> None:
        self.tree, self.entry = tree, entry
        self.declarations: dict[str, str] = {}
        self.findings: list[Finding] = []

    def bind(self, parameter: Parameter, argument: Argument) -> tuple[Slot, bytes | None]:
        what = f"{self.entry.name}'s parameter `{parameter.type} {parameter.name}`"
        dtype = None if parameter.is_pointer else numpy_dtype(parameter.type)
        if argument is None or isinstance(argument, np.ndarray | Out | Workspace | Tiling):
            if dtype is not None:
                raise WorkbenchError(f"{what} takes a number by value, such as np.{dtype}(1).")
            by_value = None if parameter.is_pointer else find_struct(self.tree, parameter.type)
            given = find_struct(self.tree, argument.name) if isinstance(argument, Tiling) else None
            if by_value and (given is None or given.fields != by_value.fields):
                raise WorkbenchError(f'{what} takes a struct by value. Pass wb.Tiling("{by_value.name}", ...).')
            if not isinstance(argument, Tiling):
                return Slot(parameter.name, "pointer", True), None
            struct, values = self._flatten(argument)
        elif parameter.is_pointer:
            raise WorkbenchError(f"{what} is a pointer, and was given the scalar {argument!r}. Pass an array.")
        else:
            struct, values = "", [("", _typed(argument, dtype, what))]
        members, data = [], bytearray()
        for path, value in values:
            members.append(Member(path, CPP_TYPES[value.dtype], len(data), value.size if value.ndim else None))
            data += value.tobytes()
        if len(data) > MOST_TILING_BYTES:
            raise WorkbenchError(f"{struct} takes {len(data):,} B, and the limit is {MOST_TILING_BYTES:,} B.")
        kind = "tiling" if struct else "scalar"
        return Slot(parameter.name, kind, parameter.is_pointer, struct, tuple(members)), bytes(data)

    def _flatten(self, tiling: Tiling) -> tuple[str, list[tuple[str, NDArray[Any]]]]:
        """The struct's C++ name, and each value in it by its path."""
        own = find_struct(self.tree, tiling.name)
        types = {field.name: numpy_dtype(field.type) for field in own.fields} if own else {}
        if own:
            self._check_fields(tiling, own)
        is_known = own is not None or tiling.name in LIBRARY_STRUCTS
        values, lines = [], []
        for name, given in tiling.fields.items():
            if isinstance(given, Tiling):
                inner, inner_values = self._flatten(given)
                values += [(f".{name}{path}", value) for path, value in inner_values]
                lines.append(f"{inner} {name};")
            else:
                value = _typed(given, types.get(name), f"Field {name} of {tiling.name}", is_known)
                values.append((f".{name}", value))
                lines.append(f"{CPP_TYPES[value.dtype]} {name}{f'[{value.size}]' if value.ndim else ''};")
        if not is_known:
            *namespaces, plain = tiling.name.split("::")
            opening = "".join(f"namespace {namespace} {{ " for namespace in namespaces)
            self.declarations[tiling.name] = f"{opening}struct {plain} {{ {' '.join(lines)} }};{'}' * len(namespaces)}"
        return own.name if own else tiling.name, values

    def _check_fields(self, tiling: Tiling, struct: Struct) -> None:
        names = {field.name: field for field in struct.fields}
        for name, given in tiling.fields.items():
            if name not in names:
                raise unknown_name(f"field of {tiling.name}", name, names)
            if numpy_dtype(names[name].type) is not None and names[name].is_array != (np.ndim(given) > 0):
                wanted = "an array" if names[name].is_array else "one number"
                raise WorkbenchError(f"Field {name} of {tiling.name} takes {wanted}, not {given!r}.")
        if unset := [name for name in names if name not in tiling.fields]:
            message = f"{tiling.name} is given no value for {', '.join(unset)}"
            self.findings.append(
                finding("tiling_field_unset", message, file=str(self.entry.file), line=self.entry.line)
            )


def _typed(given: Any, dtype: np.dtype[Any] | None, what: str, is_converted: bool = False) -> NDArray[Any]:
    """`given` as an array of `dtype` where the source states one, and otherwise of its own NumPy type."""
    value = np.asarray(given)
    if value.dtype not in CPP_TYPES:
        raise WorkbenchError(f"{what} cannot be {given!r}. Give a number, or an array of numbers.")
    if dtype is None:
        if is_converted or all(isinstance(item, np.generic | np.ndarray | bool) for item in _items(given)):
            return value
        if value.dtype.kind == "f":
            return value.astype(np.float32)
        raise WorkbenchError(f"{what} needs a type. Give a NumPy value, such as np.uint32({given!r}).")
    with np.errstate(invalid="ignore"):
        converted = value.astype(dtype)
    if dtype.kind != "f" and not np.array_equal(converted, value):
        raise WorkbenchError(f"{what} is {dtype}, which cannot hold {given!r}.")
    return converted


def _items(given: Any) -> Iterator[Any]:
    yield from given if isinstance(given, list | tuple) else (given,)
