"""Elementwise, gathering and scattering kernels of mx-driving, against NumPy. The tiling is worked out from each."""

import ml_dtypes
import numpy as np
from numpy.testing import assert_allclose, assert_array_equal

import workbench as wb
from tests.corpus.launching import WHOLE_UB, floats, integers, outputs_of, run_kernel


def test_hypot():
    x, y = floats(2, 2 * 1000 + 3 * 992)
    former = {"formerNum": 2, "formerLength": 1000, "formerTileLength": 256, "formerTileNum": 4}
    tail = {"tailLength": 992, "tailTileLength": 256, "tailTileNum": 4, "tailRemainTileLength": 224}
    run = run_kernel("hypot", x, y, wb.Out(x.shape, x.dtype), blocks=5, formerRemainTileLength=232, **former, **tail)
    assert_allclose(outputs_of(run)[0], np.hypot(x, y), rtol=1e-6)


def test_add_relu():
    x, y = floats(2, 3 * 700 + 333).astype(np.float16)
    tiling = {"core_used": 4, "core_data": 700, "available_ub_size": 256, "copy_loop": 2, "copy_tail": 188}
    run = run_kernel("add_relu", wb.InOut(x), y, None, blocks=4, last_copy_loop=1, last_copy_tail=77, **tiling)
    # A true race: the next tile is loaded with no V_MTE2 flag after AddRelu has been issued on the last.
    assert_array_equal(outputs_of(run, ("pipe_race", 68), ("pipe_race", 69))[0], np.maximum(x + y, 0))

    one_tile = {"core_used": 1, "available_ub_size": 2560, "last_copy_tail": x.size}
    run = run_kernel("add_relu", wb.InOut(x), y, None, blocks=1, **one_tile)
    assert_array_equal(outputs_of(run)[0], np.maximum(x + y, 0))


def test_adamw_in_bfloat16():
    state = floats(5, 20001).astype(ml_dtypes.bfloat16)
    state[3:] = abs(state[3:])
    tiling = {"lr": 0.1, "beta1": 0.9, "beta2": 0.99, "decay": 0.01, "eps": 1e-3, "amsgrad": True}
    tiling |= {"biasCorrection1": 0.19, "biasCorrection2": 0.02}
    tensors = wb.InOut(state[0]), state[1], *map(wb.InOut, state[2:]), *[None] * 4
    tiling |= {"usedCoreNum": 2, "totalCoreTaskNum": 20001}
    run = run_kernel("adamw_param_update", *tensors, blocks=2, key=2, chip=WHOLE_UB, **tiling)

    weights, gradient, mean, square, peak = state.astype(float)
    mean, square = 0.9 * mean + 0.1 * gradient, 0.99 * square + 0.01 * gradient**2
    peak = np.maximum(peak, square)
    weights = weights * (1 - 0.1 * 0.01) - 0.1 / 0.19 * mean / (np.sqrt(peak / 0.02) + 1e-3)
    assert_allclose(np.array(outputs_of(run), float), [weights, mean, square, peak], rtol=2**-8, atol=1e-6)


def test_fake_tensor_quant():
    x, scale = floats(2 * 600 + 599), np.float32(127) / np.float32(2)
    head = {"headCoreNum": 2, "eachHeadCoreElemNum": 600, "headCoreCopyNum": 3, "headCoreLastCopyElemNum": 88}
    tail = {"eachTailCoreElemNum": 599, "tailCoreCopyNum": 3, "tailCoreLastCopyElemNum": 87}
    tiling = {"normalCopyElemNum": 256, "maxBound": 127, "minBound": -128, **head, **tail}
    run = run_kernel("fake_tensor_quant", x, np.float32([2]), wb.Out(x.shape, x.dtype), blocks=3, key=1, **tiling)
    assert_array_equal(outputs_of(run)[0], np.rint(x * scale).clip(-128, 127) / scale)


def test_group_points():
    points, index = floats(2, 50, 16), integers(50, 2, 10, 8)
    shape = {"batchSize": 2, "nSize": 50, "cSize": 16, "cAligned": 16, "npoints": 10, "nsample": 8}
    split = {"useCoreNum": 3, "coreTaskNum": 56, "maxUbTaskNum": 16, "mainCoreLoop": 3, "mainCoreTail": 8}
    out = wb.Out((2, 10, 8, 16), np.float32)
    run = run_kernel("group_points", points, index, out, blocks=3, lastCoreLoop=3, **shape, **split)
    assert_array_equal(outputs_of(run)[0], points[np.arange(2)[:, None, None], index])


def test_bev_pool_v3():
    depth, features, ranks = floats(90), floats(40, 24), [integers(limit, 230) for limit in (90, 40, 12)]
    expected = np.zeros((12, 24), np.float32)
    tiling = {"channel": 24, "totalTaskNum": 5, "avgTaskNum": 2, "tailTaskNum": 1, "avgRankNum": 48, "tailRankNum": 38}
    run = run_kernel("bev_pool_v3", depth, features, *ranks, wb.InOut(expected.copy()), blocks=2, key=1, **tiling)
    np.add.at(expected, ranks[2], depth[ranks[0], None] * features[ranks[1]])
    assert_allclose(outputs_of(run)[0], expected, atol=1e-5)


def test_assign_score_withk_grad():
    (points, centers), scores, dy = floats(2, 9, 5, 11), floats(7, 3, 5), floats(7, 3, 11)
    index = integers(9, 7, 3, dtype=np.int64)
    d_points, d_centers = np.zeros((2, *points.shape), np.float32)
    outputs = wb.Out(scores.shape, np.float32), wb.InOut(d_points.copy()), wb.InOut(d_centers.copy())
    shape = {"batchSize": 1, "nsource": 9, "npoint": 7, "numWeights": 5, "numNeighbors": 3, "numFeatures": 11}
    split = {"npointPerCore": 2, "npointRemained": 1, "unpadTilingData": {"srcHeight": 5, "srcWidth": 16}}
    run = run_kernel(
        "assign_score_withk_grad", dy, points, centers, scores, index, *outputs, blocks=3, **shape, **split
    )

    first, outer = index[:, :1].repeat(3, axis=1), scores[..., None] * dy[:, :, None]
    np.add.at(d_points, index, outer)
    np.add.at(d_centers, first, -outer)
    d_scores = np.einsum("nkwf,nkf->nkw", points[index] - centers[first], dy)
    for result, expected in zip(outputs_of(run), (d_scores, d_points, d_centers), strict=True):
        assert_allclose(result, expected, atol=1e-5)


def test_graph_softmax_grad():
    (y, dy), index, sums = floats(2, 640, 8), integers(70, 640), np.zeros((70, 8), np.float32)
    tensors = index, y, dy, wb.InOut(sums.copy()), wb.Out(y.shape, np.float32)
    split = {"taskNumPerCore": 160, "taskNumPerLoop": 64, "taskLoop": 3, "tailCoreNum": 4, "blockDim": 4}
    run = run_kernel("graph_softmax_grad", *tensors, blocks=4, key=1, edgeNum=640, nodeNum=70, **split)
    np.add.at(sums, index, y * dy)
    assert_allclose(outputs_of(run)[1], y * (dy - sums[index]), atol=1e-4)


def test_scatter_max():
    x, index, result = floats(96, 13), integers(9, 96), np.full((9, 13), -np.inf, np.float32)
    tiling = {"idxElemNum": 96, "tailElemNum": 13, "elemNumPerBlock": 8, "idxNumPerCore": 32, "idxBatchNum": 16}
    tensors = x, index, wb.InOut(result.copy()), wb.Out(result.shape, np.int32)
    tiling |= {"tailBatchNum": 5, "leftSrcBatchNum": 8}
    run = run_kernel("scatter_max_v1", *tensors, blocks=3, key=0, defines={"DTYPE_INDEX": "int32_t"}, **tiling)
    np.maximum.at(result, index, x)
    assert_array_equal(outputs_of(run)[0], result)
