"""The kernels of mx-driving that use the cube core. Five run against NumPy, with a tiling worked out from each."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

import workbench as wb
from tests.corpus.launching import floats, integers, launch_kernel, outputs_of

pytestmark = pytest.mark.slow
BLOCKS, VECTOR_CORES = 2, 4
CLOSE = {"rtol": 1e-4, "atol": 1e-4}


def cube(m, n, k):
    sizes = {"M": m, "N": n, "Ka": k, "Kb": k, "singleCoreM": m, "singleCoreN": n, "singleCoreK": k}
    twos = dict.fromkeys(("depthA1", "depthB1", "dbL0A", "dbL0B"), 2)
    ones = dict.fromkeys(("usedCoreNum", "stepM", "stepN", "stepKa", "stepKb", "dbL0C"), 1)
    return {"baseM": 32, "baseN": 32, "baseK": 64} | sizes | twos | ones


def zeros_like(array):
    return wb.InOut(np.zeros_like(array))


def neighbours(places, points, inputs):
    """For each place of the filter and each output point, an input point or -1. Every point has the centre."""
    table = integers(4 * inputs, places, points)
    table[table >= inputs] = -1
    table[places // 2] = np.arange(points) % inputs
    return table


def as_lists(table):
    """Each output point's pairs of an input and a place, and where each point's pairs start."""
    point, place = np.nonzero(table.T >= 0)
    starts = np.searchsorted(point, np.arange(table.shape[1] + 1))
    return np.int32(table[place, point] * len(table) + place), np.int32(starts)


def gathered(features, table):
    return np.where(table[..., None] >= 0, features[table], 0)


def gradients(features, weight, gradient, table):
    of_features = np.zeros_like(features)
    np.add.at(of_features, table[table >= 0], np.einsum("po,kio->kpi", gradient, weight)[table >= 0])
    return of_features, np.einsum("kpi,po->kio", gathered(features, table), gradient)


def test_sparse_matmul():
    features, weight, table = floats(30, 16), floats(27, 16, 40), neighbours(27, 50, 30)
    pairs, starts = as_lists(table)
    tiling = {"k0": 3, "k1": 3, "k2": 3, "inChannels": 16, "outChannels": 40, "availableUBSize": 1 << 16}
    tiling |= {"featureBufLen": 27, "outputCoreTaskCount": 12, "outputBigCoreCount": 2, "outputSingleLoopTask": 7}
    tiling |= {"matmulTaskPerIter": 5, "mm0TilingData": cube(5, 40, 27 * 16)}
    tensors = features, weight, starts, pairs, None, wb.Out((50, 40), np.float32), None
    more = {"workspace_bytes": VECTOR_CORES * 5 * weight[..., 0].nbytes, "defines": {"DTYPE_FEATURES": "float"}}
    run = launch_kernel("sparse_matmul", *tensors, blocks=BLOCKS, **more, **tiling)
    # A true race: no flag keeps a load off a row of UB that is still being stored.
    (output,) = outputs_of(run, ("pipe_race", 137))
    assert_allclose(output, np.einsum("kpi,kio->po", gathered(features, table), weight), **CLOSE)


def test_subm_sparse_conv3d_grad_v2():
    features, weight, gradient, table = floats(50, 16), floats(27, 16, 40), floats(50, 40), neighbours(27, 50, 50)
    tiling = {"k0": 3, "k1": 3, "k2": 3, "inChannels": 16, "outChannels": 40}
    tiling |= {"totalTaskCount": 50, "coreTaskCount": 12, "bigCoreCount": 2, "singleLoopTask": 8}
    tiling |= {"featureMatmulTilingData": cube(13, 16, 40), "weightMatmulTilingData": cube(16, 40, 13)}
    tensors = features, weight, gradient, table, zeros_like(features), zeros_like(weight)
    more = {"workspace_bytes": 50 * (2 * 16 + 40 + 1) * 4, "defines": {"DTYPE_FEATURES": "float"}}
    run = launch_kernel("subm_sparse_conv3d_grad_v2", *tensors, blocks=BLOCKS, **more, **tiling)
    for output, expected in zip(outputs_of(run), gradients(features, weight, gradient, table), strict=True):
        assert_allclose(output, expected, **CLOSE)


def test_sparse_conv3d_grad():
    features, weight, gradient, table = floats(30, 16), floats(27, 16, 40), floats(60, 40), neighbours(27, 60, 30)
    tiling = {"usedVectorNum": VECTOR_CORES, "kernelSize": 27, "inChannels": 16, "outChannels": 40}
    tiling |= {"mainCoreTask": 16, "lastCoreTask": 12, "sparseRatio": 1, "ubMaxTaskNum": 16}
    tiling |= {"tmpSortSize": 1024, "kernelSizeAlign32": 64}  # With its host's 32, a Div of 64 overruns its buffer.
    tiling |= {"featureMatmulTilingData": cube(16, 16, 40), "weightMatmulTilingData": cube(16, 40, 16)}
    parts = ["features", "tmpGradFeatures", "startIndices", "endIndices", "inputIndicesPtr", "inputIndices"]
    tiling |= {f"{name}WorkSpaceOffset": 4096 * part for part, name in enumerate([*parts, "kernelIndices"], 1)}
    tensors = features, weight, gradient, *as_lists(table), zeros_like(features), zeros_like(weight)
    more = {"workspace_bytes": 8 * 4096 * 4, "defines": {"DTYPE_FEATURES": "float", "DTYPE_INDICES_OFFSET": "int32_t"}}
    run = launch_kernel("sparse_conv3d_grad", *tensors, blocks=BLOCKS, **more, **tiling)
    for output, expected in zip(outputs_of(run), gradients(features, weight, gradient, table), strict=True):
        assert_allclose(output, expected, **CLOSE)


def deformable(mask):
    """A 3 x 3 filter on an image of 6 x 8 x 64: the inputs, the tiling's shapes, and the result by rows and columns."""
    x, weight, offset = floats(6, 8, 64), floats(40, 9, 64), floats(6, 8, 9, 2)
    grid = np.moveaxis(np.indices((6, 8)), 0, -1)[:, :, None] + np.indices((3, 3)).reshape(2, 9).T - 1
    down, across = (np.maximum(1 - abs((grid + offset)[..., [axis]] - np.arange(x.shape[axis])), 0) for axis in (0, 1))
    samples = np.einsum("hwky,hwkx,yxc->hwkc", down, across, x) * mask[..., None]
    shapes = {"n": 1, "cIn": 64, "hIn": 6, "wIn": 8, "cOut": 40, "hOut": 6, "wOut": 8, "kH": 3, "kW": 3, "groups": 1}
    shapes |= {name + axis: 1 for name in ("pad", "stride", "dilation") for axis in "HW"}
    return x, weight, offset, shapes, np.einsum("hwkc,okc->hwo", samples, weight)


def test_deformable_conv2d():
    x, weight, offset, shapes, expected = deformable(mask := floats(6, 8, 9))
    outputs = wb.Out((6, 40, 8), np.float32), wb.Out((6, 8, 9, 64), np.float32)
    tiling = shapes | {"usedBlkNum": VECTOR_CORES, "mmTilingData": cube(40, 8, 9 * 64)}
    tensors = x, weight, None, offset, mask, *outputs
    run = launch_kernel("deformable_conv2d", *tensors, blocks=BLOCKS, key=1, workspace_bytes=2 * 8 * 9 * 4, **tiling)
    assert_allclose(outputs_of(run)[0], expected.swapaxes(1, 2), **CLOSE)


def test_deformable_conv2d_v2():
    """With no mask: the kernel for one sets the same flag twice."""
    x, weight, offset, shapes, expected = deformable(np.ones((6, 8, 9)))
    offset = np.pad(offset.ravel(), (0, 6))  # It reads 24 values for each 18.
    outputs = wb.Out((6, 8, 40), np.float32), wb.Out((6, 8, 9, 64), np.float32)
    tiling = shapes | {"avgTasks": 12, "cubeTileTaskCount": 5, "mmTilingData": cube(5, 40, 9 * 64)}
    run = launch_kernel("deformable_conv2d_v2", x, offset, None, weight, None, *outputs, blocks=BLOCKS, key=0, **tiling)
    assert_allclose(outputs_of(run)[0], expected, **CLOSE)
