"""Register kernels of mx-driving-a5, against NumPy. The tiling is worked out from each."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.special import expit

import workbench as wb
from tests.corpus.launching import floats, integers, run_950

pytestmark = pytest.mark.slow
ALPHA, GAMMA = 0.25, 2


def test_add_relu():
    x, y = floats(2, 3 * 700 + 333).astype(np.float16)
    tiling = {"core_used": 4, "core_data": 700, "available_ub_size": 256, "copy_loop": 2, "copy_tail": 188}
    [out] = run_950("add_relu", wb.InOut(x), y, None, blocks=4, last_copy_loop=1, last_copy_tail=77, **tiling)
    assert_array_equal(out, np.maximum(x + y, 0))


def focal_loss(logits, targets):
    p = expit(logits)
    return -np.where(targets, ALPHA * (1 - p) ** GAMMA * np.log(p), (1 - ALPHA) * p**GAMMA * np.log1p(-p))


def its_slope(logits, targets):
    return (focal_loss(logits + 1e-6, targets) - focal_loss(logits - 1e-6, targets)) / 2e-6


@pytest.mark.parametrize(
    ("name", "function"), {"sigmoid_focal_loss": focal_loss, "sigmoid_focal_loss_grad": its_slope}.items()
)
def test_focal_loss(name, function):
    (logits, weights), targets = floats(2, 38, 24), integers(2, 38, 24)
    tiling = {"numClasses": 24, "numClassesAlign": 24, "numHeadCores": 2, "numTaskOnHeadCore": 19}
    tiling |= {"numLoopOnHeadCore": 2, "numTaskPerLoopOnHeadCore": 8, "numTaskTailOnHeadCore": 3}
    output = wb.Out(logits.shape, np.float32)
    [out] = run_950(name, logits, targets, weights, output, blocks=2, alpha=ALPHA, gamma=GAMMA, **tiling)
    assert_allclose(out, weights * function(logits.astype(float), targets), rtol=1e-4, atol=1e-7)


def test_select_idx_with_mask():
    line, points, nearest, back = floats(4, 16, 2), floats(4, 50, 2), integers(16, 4, 50), integers(15, 4, 50)
    tiling = {"batchSize": 4, "numPoint": 16, "numIdx": 50, "compBatchNum": 2, "numTaskPerCore": 2}
    [out] = run_950("select_idx_with_mask", line, nearest, points, back, wb.Out((4, 50), np.int32), blocks=2, **tiling)
    front, behind = (line[np.arange(4)[:, None], index] for index in (nearest, back))
    is_behind = ((points - front) * (behind - front)).sum(axis=2) > 0
    assert_array_equal(out, nearest - (is_behind & (nearest > 0) | (nearest == 15)))


def test_voxel_to_point():
    points = integers(256, 3, 2 * 128 + 40)
    voxels = points[0] << 19 | points[1] << 8 | points[2]
    tiling = {"avgTasks": 1, "tailTasks": 1, "totalTasks": 3, "avgPts": 128, "tailPts": 40, "totalPts": voxels.size}
    [out] = run_950("voxel_to_point", voxels, wb.Out(points.shape, np.int32), blocks=2, key=0, **tiling)
    assert_array_equal(out, points)
