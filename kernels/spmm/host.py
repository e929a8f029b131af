"""SpMM's host side. It only validates, reorders and buckets: all the arithmetic is in the kernel."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import ml_dtypes
import numpy as np
from numpy.typing import NDArray

import workbench as wb

from . import accuracy, matrices, tiling
from .layouts import transposing
from .problem import Problem
from .schedule import HEADER_WORDS, Schedule, stamp

Inputs = Mapping[str, Any]


class Spmm(wb.Operator):
    """`out = beta * input + alpha * op(A) @ op(B)`.

    The inputs are `a` (a `wb.ops.Csr`) and `b` (a `wb.ops.Dense`), and optionally `input`, `alpha`, `beta`, `op_a`,
    `op_b`, `out_order`, and a `workspace` that `preprocess` has filled. A column-major result is stored transposed.
    """

    chips = ("950", "A2", "A3")

    def inputs(self, workload: wb.Workload, rng: np.random.Generator) -> dict[str, Any]:
        dtype = _dtype_of(workload)
        if "matrix" in workload:
            a = matrices.read(Path(workload["matrix"]).expanduser(), dtype)
        else:
            shape = workload["rows"], workload.get("inner", workload["rows"])
            offsets, columns = matrices.generate(workload.get("pattern", "uniform"), shape, workload["nnz"], rng)
            # Rows are normalised, as a graph network's are, so that a long row's sum stays in range.
            lengths = np.diff(offsets)
            scales = 1 if dtype.kind == "i" else np.repeat(np.maximum(lengths, 1) ** -0.5, lengths).astype(np.float32)
            a = wb.ops.Csr(offsets, columns, (_random(rng, (len(columns),), dtype) * scales).astype(dtype), shape)
        if "sample_rows" in workload:
            a = matrices.sample_rows(a, workload["sample_rows"])

        op_a, op_b = (str(workload.get(name, "N")).upper() for name in ("op_a", "op_b"))
        (rows, inner), count = a.shape if op_a == "N" else a.shape[::-1], workload["columns"]
        b = _random(rng, (inner, count) if op_b == "N" else (count, inner), dtype)
        if (order := str(workload.get("order", "row")).lower()) not in ("row", "column"):
            raise wb.WorkbenchError(f'A workload\'s order is "row" or "column", not {order!r}.')
        b = np.asfortranarray(b) if order == "column" else b
        inputs = {"a": a, "b": wb.ops.Dense.of(b), "op_a": op_a, "op_b": op_b, "alpha": workload.get("alpha", 1)}
        inputs["beta"] = workload.get("beta", 0)
        if inputs["beta"]:
            inputs["input"] = _random(rng, (rows, count), tiling.result_dtype(dtype))
        return inputs

    def tensor_bytes(self, workload: wb.Workload) -> int:
        rows = workload.get("rows", 0)
        elements = (workload.get("inner", rows) + rows * (1 + bool(workload.get("beta")))) * workload["columns"]
        return int((elements + workload.get("nnz", 0)) * _dtype_of(workload).itemsize + 4 * workload.get("nnz", 0))

    def buffer_size(self, inputs: Inputs, config: wb.Config, chip: wb.Chip) -> int:
        problem, sizes = self._tiled(inputs, config, chip)
        return Schedule(problem.a, problem.op_a != "N", sizes, inputs.get("beta")).workspace_bytes()

    def preprocess(self, inputs: Inputs, config: wb.Config, chip: wb.Chip, workspace: Any = None) -> NDArray[np.uint8]:
        problem, sizes = self._tiled(inputs, config, chip)
        schedule = Schedule(problem.a, problem.op_a != "N", sizes, inputs.get("beta"))
        needed = schedule.workspace_bytes()
        checked = np.zeros(needed, np.uint8) if workspace is None else _checked_workspace(workspace, needed)
        if not checked.flags.writeable:
            raise wb.ops.OperandError("The workspace is read-only, so it cannot be preprocessed into.")
        schedule.write(checked)
        return checked

    def plan(self, inputs: dict[str, Any], config: wb.Config, chip: wb.Chip) -> list[wb.Launch]:
        problem, sizes = self._tiled(inputs, config, chip)
        alpha, beta, addend = self._scaling(problem, inputs)
        if (out_order := inputs.get("out_order", "row")) not in ("row", "column"):
            raise wb.ops.OperandError(f'The order of the result is "row" or "column", not {out_order!r}.')
        given = inputs.get("workspace")
        workspace = (
            self.preprocess(inputs, config, chip) if given is None else _checked_workspace(given, 4 * HEADER_WORDS)
        )
        *found, used_words, pieces, panel_rows = workspace[:24].view(np.uint32).tolist()
        if found != stamp(problem.a, problem.op_a != "N", sizes):
            raise wb.ops.OperandError(
                "The workspace was not preprocessed for this matrix and config. Preprocess it first."
            )
        workspace = _checked_workspace(workspace, 4 * used_words)[: 4 * used_words]

        launches: list[wb.Launch] = []

        def row_major(dense: "wb.ops.Dense") -> tuple[Any, int]:
            if dense.order == "row":
                return dense.memory, dense.ld
            size = dense.dtype.itemsize
            pitch = tiling.copy_pitch(problem.algorithm, dense.shape[1], size)
            copy = wb.Workspace(dense.shape[0] * pitch * size)
            launches.append(transposing(dense.memory, copy, dense.shape[::-1], (dense.ld, pitch), size, sizes.blocks))
            return copy, pitch

        types, (rows, columns) = tiling.TYPES[problem.a.dtype.name], problem.shape
        b, b_pitch = row_major(problem.b)
        addend_memory, addend_pitch = row_major(addend) if addend and beta else (None, 0)
        is_whole = problem.dtype.kind == "i"
        arguments = wb.Tiling(
            "SpmmArguments",
            columns=columns * types.parts,
            bPitch=b_pitch * types.parts,
            inputPitch=addend_pitch * types.parts if addend and addend.shape[0] > 1 else 0,
            readsInput=beta != 0,
            conjugatesA=problem.op_a == "H",
            conjugatesB=problem.op_b == "H",
            alpha=[alpha.real, alpha.imag],
            beta=[beta.real, beta.imag],
            wholeAlpha=int(alpha.real) if is_whole else 0,
            wholeBeta=int(beta.real) if is_whole else 0,
        )
        out = wb.Out((rows, columns) if out_order == "row" else (columns, rows), problem.dtype)
        product = out if out_order == "row" else wb.Workspace(out.nbytes)
        partials = wb.Workspace(4 * pieces * columns * types.parts)
        tensors, source, blocks = [workspace, b, addend_memory, product, partials], "spmm.cpp", sizes.blocks
        if panel_rows:
            tensors, source, blocks = [*tensors, wb.Workspace(4 * panel_rows * columns)], "spmm_mixed.cpp", blocks // 2
        team = [np.uint32(sizes.threads_per_row)] if sizes.threads_per_row else []
        source = "spmm_simt.cpp" if team else source
        kernel = wb.Kernel(Path(__file__).with_name(source), defines=types.defines())
        launches.append(wb.Launch(kernel, *tensors, arguments, *team, blocks=blocks))
        if product is not out:
            launches.append(
                transposing(product, out, (rows, columns), (columns, rows), problem.dtype.itemsize, sizes.blocks)
            )
        return launches

    def reference(self, inputs: dict[str, Any]) -> NDArray[Any]:
        problem = Problem.of(inputs, "DEFAULT")
        alpha, beta, addend = self._scaling(problem, inputs)
        result = accuracy.reference(problem, addend.array if addend else None, alpha, beta)
        return result.T if inputs.get("out_order") == "column" else result

    def precision(self, inputs: dict[str, Any]) -> wb.precision.Rule:
        return accuracy.RULES[inputs["a"].dtype.name]

    def _tiled(self, inputs: Inputs, config: wb.Config, chip: wb.Chip) -> tuple[Problem, tiling.Tiling]:
        problem = Problem.of(inputs, config["algorithm"])
        return problem, tiling.choose(
            tiling.TYPES[problem.a.dtype.name], problem.shape[1], problem.algorithm, config, chip
        )

    def _scaling(self, problem: Problem, inputs: Inputs) -> tuple[complex, complex, "wb.ops.Dense | None"]:
        alpha, beta = problem.scalar("alpha", inputs.get("alpha", 1)), problem.scalar("beta", inputs.get("beta", 0))
        if inputs.get("input") is None:
            if beta:
                raise wb.ops.OperandError("With a beta other than 0, there must be an input.")
            return alpha, beta, None
        return alpha, beta, problem.addend(inputs["input"])


def _checked_workspace(workspace: Any, needed_bytes: int) -> NDArray[np.uint8]:
    if not (isinstance(workspace, np.ndarray) and workspace.dtype == np.uint8 and workspace.strides in ((1,), (0,))):
        raise wb.ops.OperandError("The workspace must be a contiguous 1-D array of uint8: np.empty(size, np.uint8).")
    if workspace.size < needed_bytes:
        raise wb.ops.OperandError(
            f"The workspace is too small: it has {workspace.size:,} B, and needs {needed_bytes:,} B."
        )
    return workspace


def _dtype_of(workload: wb.Workload) -> np.dtype[Any]:
    name = str(workload.get("dtype", "float32")).lower()
    if name not in tiling.TYPES:
        raise wb.WorkbenchError(f"Unknown dtype {name!r}. Choose from: {', '.join(tiling.TYPES)}.")
    return np.dtype(ml_dtypes.bfloat16 if name == "bfloat16" else name)


def _random(rng: np.random.Generator, shape: tuple[int, ...], dtype: np.dtype[Any]) -> NDArray[Any]:
    """Uniform in [-1, 1), or over all of int8."""
    if dtype.kind == "i":
        return rng.integers(-128, 128, shape, np.int8).astype(dtype, copy=False)
    values = rng.random((*shape[:-1], shape[-1] * (2 if dtype.kind == "c" else 1)), np.float32)
    values *= 2
    values -= 1
    return values.view(dtype) if dtype.kind == "c" else values.astype(dtype, copy=False)
