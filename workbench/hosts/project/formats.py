"""The layouts of tensors, such as NHWC, by CANN's names. Nothing converts an array from one to another."""

from collections.abc import Iterable, Mapping, Sequence

from workbench.errors import WorkbenchError, unknown_name
from workbench.hosts.project.definition import Definition, Port

PLAIN = "ND"
# These only name the axes of a plain array, so a tensor that the OpDef calls ND may have any of them.
_NAMED_AXES = ("NC", "CN", "NCL", "NCHW", "NHWC", "CHWN", "HWCN", "NCDHW", "NDHWC", "DHWCN", "DHWNC")
_RANKS = {name: len(name) for name in _NAMED_AXES} | {"FRACTAL_Z": 4, "NC1HWC0": 5, "NDC1HWC0": 6}


def format_named(text: str) -> str:
    name = text.strip().upper().removeprefix("GE::").removeprefix("ACL_").removeprefix("FORMAT_")
    return "FRACTAL_NZ" if name == "NZ" else name


def checked_formats(definition: Definition, given: Mapping[str, object]) -> dict[str, str]:
    ports, formats = {port.name: port for port in (*definition.outputs, *definition.inputs)}, {}
    for name, text in given.items():
        if name not in ports:
            raise unknown_name(f"tensor of {definition.name}", name, ports)
        formats[name] = format_named(str(text))
        if not fitting_columns(ports[name], formats[name], range(definition.columns)):
            raise not_allowed(definition, ports[name], formats[name], range(definition.columns))
    return formats


def fitting_columns(port: Port, name: str, columns: Sequence[int]) -> list[int]:
    listing = [column for column in columns if name in port.formats_in(column)]
    return listing or [column for column in columns if name in _NAMED_AXES and PLAIN in port.formats_in(column)]


def not_allowed(definition: Definition, port: Port, name: str, columns: Iterable[int], why: str = "") -> WorkbenchError:
    allowed = dict.fromkeys(one for column in columns for one in port.formats_in(column))
    return WorkbenchError(
        f"The OpDef of {definition.name} does not allow the format {name} for {port.name}{why}. "
        f"It allows: {', '.join(allowed)}."
    )


def likeliest(port: Port, column: int, ranks: Sequence[int]) -> str:
    """For tensors of these ranks whose format is not given."""
    return min(port.formats_in(column), key=lambda name: doubt(name, ranks))


def doubt(name: str, ranks: Sequence[int]) -> tuple[bool, bool]:
    """Whether the format has another number of axes, and then whether it is any but the plain one."""
    return any(rank != _RANKS.get(name, rank) for rank in ranks), name != PLAIN
