"""Matching a launch's arguments to its entry's parameters, and laying out the bytes of scalars and tiling structs."""

import re
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np

from workbench.chips import Chip
from workbench.errors import WorkbenchError
from workbench.launch.arguments import CPP_TYPES, Argument, Out, Tiling, TilingBytes, Workspace
from workbench.launch.fields import Value, declarations_for, flattened, typed_value
from workbench.launch.findings import finding
from workbench.launch.plan import Dims, Launch
from workbench.launch.reader import defined_in, open_dtype_macros
from workbench.launch.run import Finding
from workbench.launch.tensor_list import TensorList
from workbench.source import SourceTree, override
from workbench.source.device import without_other_entries
from workbench.source.entries import Entry, Parameter, find_entries, find_entry, typed
from workbench.source.kernel_type import KernelType, kernel_type
from workbench.source.keys import DATA_TYPE_IDS, registered_struct, tested_keys
from workbench.source.outline import declarations
from workbench.source.overrides import is_for_elsewhere, require_one
from workbench.source.reading import Reading
from workbench.source.structs import described, find_struct, numpy_dtype, own_types
from workbench.source.tiling import infer_tiling

MOST_TILING_BYTES = 64 << 10


@dataclass(frozen=True)
class Member:
    """A value at `offset` in an argument's bytes. `path` leads to it from the struct, and is empty for the whole."""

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
    """The device code, with its constants overridden."""
    proved: SourceTree
    """The same, with code that fails the build unless each override holds."""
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
    kernel_type: KernelType
    threads: Dims | None = None
    """Those of a block, if each of them runs the entry."""
    grid_y_z: tuple[int, int] = (1, 1)
    dynamic_ub_bytes: int = 0


def bind(launch: Launch, chip: Chip) -> Binding:
    kernel, tilings = launch.kernel, [argument for argument in launch.args if isinstance(argument, Tiling)]
    if (launch.threads or launch.dynamic_ub_bytes) and "threads" not in chip.architecture.features:
        raise WorkbenchError(f"{chip.name} has no SIMT threads and no dynamic UB. Choose a 950, such as chip='950PR'.")
    about = ";".join(tiling.name for tiling in tilings)
    # The parameters' names give the DTYPE_ macros, and only with those is it known which branches are live.
    source = kernel.read(chip, None, about)
    wanted = kernel.entry, kernel.tiling_key, len(launch.args)
    dtypes = _dtype_macros(source.device, find_entry(source.reading, *wanted), launch)
    source = kernel.read(chip, dtypes, about)
    unused = [
        finding("unused_constant", note)
        for name in kernel.constants
        if (note := require_one(source.reading, source.written, name, is_for_elsewhere(source.reading, name)))
    ]
    entry = find_entry(source.reading, *wanted)
    if len(launch.args) != len(entry.parameters):
        names = ", ".join(parameter.name for parameter in entry.parameters)
        raise WorkbenchError(
            f"{entry.name} takes {len(entry.parameters)} arguments ({names}), and was given {len(launch.args)}."
        )
    declared = (*_host_struct_aliases(source.reading), *declarations_for(source.reading, tilings))
    reading = replace(source.reading, declared="\n".join(declared))
    entry = typed(reading, entry)
    binder = _Binder(reading, entry)
    bound = [binder.bind(*pair) for pair in zip(entry.parameters, launch.args, strict=True)]
    _require_a_branch(source.reading, entry, kernel.key_number)

    # GET_TILING_DATA reads through a pointer, so a struct that is passed by value is only a last resort.
    structs = [slot.struct for slot, _ in sorted(bound, key=lambda pair: pair[0].is_pointer) if slot.struct]
    if as_bytes := [tiling.name for tiling in tilings if isinstance(tiling, TilingBytes)]:
        registered = registered_struct(source.reading, entry.body, kernel.key_number)
        structs = [registered or [*own_types(reading, as_bytes[-1]), as_bytes[-1]][0]]
    elif not structs and "GET_TILING_DATA" in source.reading.expanded.text.code:
        use = infer_tiling(source.reading, entry)  # its bytes come as a plain array
        structs = [use.struct.name] if use and not use.is_inferred else []

    kept = tuple(name.rpartition("::")[2] for name in (*structs, *(tiling.name for tiling in tilings)))
    tree = without_other_entries(source.device, entry.file, entry.line, kept)
    constants = defined_in(tree, kernel.constants)
    return Binding(
        override(tree, constants),
        override(tree, constants, with_proofs=True),
        entry,
        tuple(slot for slot, _ in bound),
        tuple(value for _, value in bound),
        (*declared, *filter(None, [kernel.prelude]), *binder.holders.values()),
        "".join(structs[-1:]),
        dtypes,
        (*unused, *binder.findings),
        kernel_type(source.reading, entry, tree, kernel.key_number),
        launch.threads,
        launch.grid[1:],
        launch.dynamic_ub_bytes,
    )


def _dtype_macros(tree: SourceTree, entry: Entry, launch: Launch) -> dict[str, str]:
    """The operator build defines DTYPE_<PARAMETER> for each tensor. The kernel's own defines come before those."""
    if launch.kernel.has_all_macros:
        return dict(launch.kernel.defines)
    macros = {
        macro: CPP_TYPES[argument.dtype]
        for parameter, argument in zip(entry.parameters, launch.args, strict=False)
        if isinstance(argument, np.ndarray | Out) and argument.dtype in CPP_TYPES
        if (macro := f"DTYPE_{parameter.name.upper()}") in open_dtype_macros(tree)
    }
    macros |= launch.kernel.defines
    for macro, cpp_type in list(macros.items()):
        if f"ORIG_{macro}" in open_dtype_macros(tree) and cpp_type in DATA_TYPE_IDS:
            macros.setdefault(f"ORIG_{macro}", str(DATA_TYPE_IDS[cpp_type]))
    return macros


def _require_a_branch(reading: Reading, entry: Entry, key: int) -> None:
    """With a key that no branch tests, the kernel would do nothing and say nothing."""
    keys, is_closed = tested_keys(reading, entry.body, len(find_entries(reading)) == 1)
    if is_closed and key not in keys:
        choices = ", ".join(map(str, keys))
        raise WorkbenchError(f"{entry.name} has no branch for tiling key {key}. Give tiling_key= one of: {choices}.")


@lru_cache(maxsize=256)
def _host_struct_aliases(reading: Reading) -> list[str]:
    """The operator build gives a kernel each BEGIN_TILING_DATA_DEF struct outside the host's namespace."""
    return [
        f"namespace {'::'.join(call.scope)} {{ struct {name}; }} using {'::'.join(call.scope)}::{name};"
        for _, text in reading.tree.texts()
        for call in declarations(text)
        for name in re.findall(r"^BEGIN_TILING_DATA_DEF\s*\(\s*(\w+)", call.code)
        if call.scope and own_types(reading, name) == ["::".join([*call.scope, name])]
    ]


class _Binder:
    def __init__(self, reading: Reading, entry: Entry) -> None:
        self.reading, self.entry = reading, entry
        self.holders: dict[str, str] = {}
        self.findings: list[Finding] = []

    def bind(self, parameter: Parameter, argument: Argument | TensorList) -> tuple[Slot, bytes | None]:
        what = f"{self.entry.name}'s parameter `{parameter.type} {parameter.name}`"
        dtype = None if parameter.is_pointer else numpy_dtype(parameter.type)
        if is_enum := parameter.type.startswith("enum ") and not parameter.is_pointer:
            dtype = numpy_dtype(described(self.reading, [f"wb_element<{parameter.type}>"])[0].canonical)
        if not (argument is None or isinstance(argument, np.ndarray | Out | Workspace | Tiling | TensorList)):
            if parameter.is_pointer:
                raise WorkbenchError(f"{what} is a pointer, and was given the scalar {argument!r}. Pass an array.")
            value = typed_value(argument, dtype, what)
            member = Member("", parameter.type if is_enum else CPP_TYPES[value.dtype], 0)
            return Slot(parameter.name, "scalar", False, "", (member,)), value.tobytes()
        if dtype is not None:
            raise WorkbenchError(f"{what} takes a number by value, such as np.{dtype}(1).")
        is_plain = parameter.is_pointer or isinstance(argument, TilingBytes)
        if by_value := None if is_plain else find_struct(self.reading, parameter.type):
            given = find_struct(self.reading, argument.name) if isinstance(argument, Tiling) else None
            if given is None or given.canonical != by_value.canonical:
                raise WorkbenchError(f'{what} takes a struct by value. Pass wb.Tiling("{by_value.name}", ...).')
        if not isinstance(argument, Tiling):
            return Slot(parameter.name, "pointer", True), None

        struct, values = (
            self._bytes(parameter, argument) if isinstance(argument, TilingBytes) else self._fields(argument)
        )
        members, data = [], bytearray()
        for path, value in values:
            members.append(Member(path, CPP_TYPES[value.dtype], len(data), value.size if value.ndim else None))
            data += value.tobytes()
        if len(data) > MOST_TILING_BYTES:
            raise WorkbenchError(f"{struct} takes {len(data):,} B, and the limit is {MOST_TILING_BYTES:,} B.")
        return Slot(parameter.name, "tiling", parameter.is_pointer, struct, tuple(members)), bytes(data)

    def _fields(self, tiling: Tiling) -> tuple[str, list[Value]]:
        own, unset = find_struct(self.reading, tiling.name), list[str]()
        values = list(flattened(self.reading, tiling, own, unset))
        file, line = str(self.entry.file), self.entry.line
        self.findings += [finding("tiling_field_unset", message, file=file, line=line) for message in unset]
        return own.name if own else tiling.name, values

    def _bytes(self, parameter: Parameter, tiling: TilingBytes) -> tuple[str, list[Value]]:
        """Behind a pointer they are just so many bytes, rounded up to 8, so a kernel that reads more is caught."""
        data = np.frombuffer(tiling.data, np.uint8)
        if not parameter.is_pointer:
            return re.sub(r"\bconst\b|&", "", parameter.type), [("", data)]
        name = f"wb_bytes_{data.size}"
        self.holders[name] = f"struct alignas(8) {name} {{ uint8_t bytes[{max(data.size, 1)}]; }};"
        return name, [("", data)]
