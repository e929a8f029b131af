"""The launch that the operator framework would make of a tiled call."""

from collections.abc import Container, Sequence
from typing import Any

import numpy as np

from workbench.errors import WorkbenchError
from workbench.hosts.project.call import OperatorCall, Tensor, TensorSpec
from workbench.hosts.project.definition import Port
from workbench.hosts.project.dtypes import DATA_TYPES
from workbench.launch.arguments import Argument, Out, Workspace
from workbench.launch.four_bits import in_out_of, out_of, packed
from workbench.launch.tensor_list import TensorList

_SHAPE_REPORT_BYTES = 9 * 8  # a rank and eight sizes


def type_macros(call: OperatorCall, tested: Container[str]) -> dict[str, str]:
    """DTYPE_X, ORIG_DTYPE_X and FORMAT_X.

    Most kernels are built for a whole column, so an absent tensor has them too. One that tests whether they are defined
    is built for each choice of optional tensors.
    """
    macros: dict[str, str] = {}
    for ports, members in ((call.definition.inputs, call.inputs), (call.definition.outputs, call.outputs)):
        for port in ports:
            dtypes = [member.dtype.name for member in members.get(port.name, ())] or port.dtypes_in(call.columns[0])
            if dtypes and dtypes[0] in DATA_TYPES:
                name, row = port.name.upper() + "_REF" * port.in_place, DATA_TYPES[dtypes[0]]
                own = {
                    f"DTYPE_{name}": row.cpp,
                    f"ORIG_DTYPE_{name}": str(row.number),
                    f"FORMAT_{name}": f"FORMAT_{call.format_of(port)}",
                }
                is_absent = port.optional and not members.get(port.name)
                macros |= {macro: value for macro, value in own.items() if not (is_absent and macro in tested)}
    return macros


def arguments(call: OperatorCall, workspace_bytes: int) -> tuple[list[Argument | TensorList], list[Out]]:
    """All but the tiling, in the entry's order. Then the outputs: the OpDef's, and any other input that is written."""
    definition = call.definition
    inputs = {
        port.name: [_input(call, port, member) for member in call.inputs[port.name]] for port in definition.inputs
    }
    outputs = {
        port.name: inputs[call.shared[port.name]]
        if port.name in call.shared
        else [_output(call, port, member) for member in call.outputs[port.name]]
        for port in definition.outputs
    }
    listed = [_argument(port, inputs[port.name], call.inputs[port.name]) for port in definition.inputs]
    listed += [_argument(port, outputs[port.name], call.outputs[port.name]) for port in definition.outputs]
    if reports := sum(port.reports_shape for port in definition.outputs):
        listed.append(Workspace(-(-reports * _SHAPE_REPORT_BYTES // 32) * 32))  # CANN rounds it up to 32 B.
    written = (
        one for side in (outputs, inputs) for members in side.values() for one in members if isinstance(one, Out)
    )
    return [*listed, Workspace(workspace_bytes)], list(dict.fromkeys(written))


def _input(call: OperatorCall, port: Port, member: Tensor) -> Any:
    if isinstance(member, TensorSpec):
        raise WorkbenchError(f"A launch needs the values of the input {port.name}. Give an array.")
    # A view, so that one array which is given for two inputs is two tensors.
    return in_out_of(member) if port.name in call.written else packed(member).view()


def _output(call: OperatorCall, port: Port, member: Tensor) -> Out:
    if isinstance(member, np.ndarray):
        return in_out_of(member)
    if port.initial:
        value = port.initial[min(call.columns[0], len(port.initial) - 1)]
        return in_out_of(np.full(member.shape, value, member.dtype))
    return out_of(member.shape, member.dtype)


def _argument(port: Port, members: list[Any], tensors: Sequence[Tensor]) -> Argument | TensorList:
    shapes = [tensor.shape for tensor in tensors]
    return TensorList(members, shapes) if port.dynamic and members else next(iter(members), None)
