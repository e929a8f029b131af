"""The host side of the probes that use cube cores. A product's shape is M x N x K."""

import math
from collections.abc import Mapping
from functools import partial

import numpy as np

from workbench.calibration.problem import Family, Problem, numbers, strided_read
from workbench.launch.arguments import Argument, Out, Tiling
from workbench.launch.plan import Launch

_LAYOUTS = {"b_row_major": 1, "b_nz": 2, "padded": 3}  # as in pipeline.h. Otherwise B is stored N x K


def _sizes(p: Problem) -> tuple[int, int, int]:
    """Scaling shortens K, which keeps each core's tiles. The knob `cut` takes some of it from M and N instead."""
    (m, n, k), cut = p.shape, p.knob("cut", 1)
    return m // cut, n // cut, k * cut**2 // p.scale


def _tiling(p: Problem) -> Tiling:
    m, n, k = _sizes(p)
    packet_b = p.knobs["l1_k"]
    return Tiling(
        "ProductTiling",
        m=m,
        n=n,
        k=k,
        tileM=p.knobs["tile_m"],
        tileN=p.knobs["tile_n"],
        stepK=p.knobs["l0_k"],
        packetA=p.knob("l1_k_of_a", packet_b),
        packetB=packet_b,
        layoutB=sum(number for name, number in _LAYOUTS.items() if p.knob(name)),
        l0aBuffers=p.knob("l0a_buffers", 2),
        shufflesK=p.knob("shuffle_k"),
        preloads=p.knob("preload"),
        band=p.knob("swizzle", 3),
        bandsColumns=p.knob("swizzle_direction"),
        singleM=p.knob("single_m", m),
        singleN=p.knob("single_n", n),
        rounds=p.knob("rounds", 1),
    )


def _object_tiling(p: Problem) -> Tiling:
    product = _tiling(p)
    t = product.fields
    step_a, step_b, buffers = t["packetA"] // t["stepK"], t["packetB"] // t["stepK"], p.knob("l1_buffers", 2)
    sizes = {"M": t["m"], "N": t["n"], "Ka": t["k"], "Kb": t["k"], "singleCoreK": t["k"]}
    sizes |= {"singleCoreM": t["singleM"], "singleCoreN": t["singleN"]}
    blocks = {"baseM": t["tileM"], "baseN": t["tileN"], "baseK": t["stepK"], "dbL0A": 2, "dbL0B": 2, "dbL0C": 1}
    depths = {"stepKa": step_a, "stepKb": step_b, "depthA1": buffers * step_a, "depthB1": buffers * step_b}
    cube = Tiling("TCubeTiling", **sizes, **blocks, **depths, stepM=1, stepN=1)
    return Tiling("ObjectTiling", cube=cube, product=product)


def _tensors(p: Problem, products: int = 1, groups: int = 1) -> tuple[Argument, ...]:
    m, n, k = _sizes(p)
    result = np.float32 if p.knob("float_c") or p.dtype == np.float32 else np.float16
    a, b = numbers(products * m * k, p.dtype), numbers(products * groups * k * n, p.dtype, 1)
    return a, b, Out(products * m * n, result)


def _swizzled(p: Problem) -> Launch:
    return p.launch("cube/by_hand", "swizzled", *_tensors(p), _tiling(p))


def _rectangles(p: Problem) -> Launch:
    file, entry = ("cube/mixed", "product_gelu") if p.knob("gelu") else ("cube/by_hand", "rectangles")
    return p.launch(file, entry, *_tensors(p), _tiling(p))


def _grouped(p: Problem) -> Launch:
    (_, n, k), heights = _sizes(p), [rows for name, rows in p.knobs.items() if name.startswith("rows_")]
    # The structs of by_hand.cpp, as words of 32 bits: how each A, B and C lies, and then each product's shape.
    lists = [(m, k, k, 0, 1, 0) for m in heights] + [(k, n, 1, 0, k, 0) for _ in heights]
    lists += [(m, n, n, 0, 1, 0) for m in heights]
    words = np.concatenate([*lists, *((m, n, k) for m in heights), [0]]).astype(np.uint32)
    return p.launch("cube/by_hand", "grouped", *_tensors(p, groups=len(heights)), words, len(heights), _tiling(p))


def _padded(p: Problem) -> Launch:
    m, n, k = _sizes(p)
    sides = ((m, p.knobs["tile_m"]), (n, p.knobs["tile_n"]))
    tiled = (Out(math.ceil(side / tile) * tile * k, p.dtype) for side, tile in sides)
    return p.launch("cube/mixed", "padded", *_tensors(p), *tiled, _tiling(p))


def _scaling(p: Problem, groups: int) -> tuple[Argument, ...]:
    """The tensors of a product of bytes that vector cores scale, and the ring between the two."""
    (m, n, _), slots = _sizes(p), p.knobs["slots"]
    ring = Out(slots * p.blocks * p.knobs["tile_m"] * p.knobs["tile_n"], np.int32)
    return *_tensors(p, groups=groups), numbers(groups * n, np.float32, 2), numbers(m, np.float32, 3), ring, slots


def _scaled(p: Problem) -> Launch:
    return p.launch("cube/mixed", "scaled", *_scaling(p, 1), _tiling(p))


def _through_object(p: Problem, entry: str, *args: Argument) -> Launch:
    defines = {"PROBE_CONFIG": p.knob("mdl") + p.knob("unit_flag"), "PROBE_VECTOR_CORES": p.knob("vector_cores", 2)}
    if not p.knob("served"):
        defines["ASCENDC_CUBE_ONLY"] = 1
    return p.launch("cube/object", entry, *args, _object_tiling(p), **defines)


def _object(p: Problem) -> Launch:
    return _through_object(p, "object", *_tensors(p))


def _batch(p: Problem) -> Launch:
    return _through_object(p, "batch", *_tensors(p, p.knobs["matrices"]), p.knobs["matrices"])


def _scaled_groups(p: Problem) -> Launch:
    return _through_object(p, "scaled_groups", *_scaling(p, p.knobs["groups"]), p.knobs["groups"])


_LOADS = frozenset({"cube_transfer_cost"})
_NORM = _LOADS | {"matmul_start_cycles", "matmul_norm_step_cycles"}
_family = partial(Family, values=False)

CUBE_FAMILIES: Mapping[str, Family] = {
    # Its loads overwrite one another in L1, on purpose.
    "l1_read": _family(partial(strided_read, "cube/by_hand", "l1_read"), _LOADS, waive=("pipe_race",)),
    "mm_api": _family(_object, _LOADS),
    "mm_guide": _family(_object, _NORM),
    "small_batch": _family(_batch, _NORM),
    "quant_gmm": _family(_scaled_groups, _LOADS),
    **dict.fromkeys(("mm_basic", "mm_gelu", "pto_gemm"), _family(_rectangles, _LOADS)),
    **dict.fromkeys(("catlass_basic", "catlass_preload", "tilelang_gemm"), _family(_swizzled, _LOADS)),
    "catlass_grouped": _family(_grouped, _LOADS),
    "catlass_padded": _family(_padded, _LOADS),
    "catlass_quant": _family(_scaled, _LOADS),
}
