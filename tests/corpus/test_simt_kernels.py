"""SIMT kernels of mx-driving-a5, against NumPy. The tiling is worked out from each."""

import itertools

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import workbench as wb
from benchmarks.corpus import variants
from examples.vendor_graph_softmax import wheel
from tests.corpus.launching import floats, integers, launch_kernel, outputs_of, run_950
from workbench.backends.sim.check import check

pytestmark = pytest.mark.slow


def test_sparse_inverse_conv3d():
    features, counts = floats(300, 16), integers(5, 300)
    offsets = np.r_[0, counts.cumsum()].astype(np.int32)
    targets = np.random.default_rng(0).permutation(offsets[-1]).astype(np.int32)
    sizes = {"totalPairs": len(targets), "totalInputPoints": 300, "inChannel": 16}
    tensors = features, integers(9, 300, 4), offsets, targets, wb.Out((len(targets), 16), np.float32)
    [out] = run_950("sparse_inverse_conv3d", *tensors, blocks=3, workspace_bytes=targets.nbytes, **sizes)
    assert_array_equal(out[targets], features.repeat(counts, axis=0))


def test_hard_voxelize():
    points, voxel_of = floats(900, 4), integers(200, 900)
    by_voxel = voxel_of.argsort(kind="stable").astype(np.int32)
    voxels, starts = (one.astype(np.int32) for one in np.unique(voxel_of[by_voxel], return_index=True))
    order, count = by_voxel[starts].argsort().astype(np.int32), len(voxels)
    tail = count - 128
    sizes = {
        "numPts": 900,
        "featNum": 4,
        "maxPoints": 5,
        "avgPts": 128,
        "tailPts": tail,
        "avgVoxs": 128,
        "tailVoxs": tail,
    }
    split = {
        f"{name}{part}{unit}": value
        for part in ("Diff", "Copy")
        for name, unit, value in (("used", "BlkNum", 2), ("avg", "Tasks", 1), ("total", "Tasks", 2))
    }
    outputs = wb.InOut(np.zeros((count, 5, 4), np.float32)), wb.Out(count, np.int32), wb.Out(count, np.int32)
    # The last task reads one start past the end, and then replaces it.
    tensors = points, voxels, by_voxel, order, np.r_[starts, 0].astype(np.int32), *outputs
    grouped, lengths, names = run_950(
        "hard_voxelize", *tensors, blocks=2, key=0, workspace_bytes=4 * count, **sizes, **split
    )
    assert_array_equal(names, voxels[order])
    for name, length, rows in zip(names, lengths, grouped, strict=True):
        assert_array_equal(rows[:length], points[voxel_of == name][:5])
        assert not rows[length:].any()


def test_sparse_conv3d():
    cells = integers(9, 150, 4)
    split = {"usedCoreNum": 2, "coreTask": 80, "lastCoreTask": 70, "moveLen": 64, "kernelSize": 27}
    split |= {"repeatTimes": 2, "moveTail": 16, "lastRepeatTimes": 2, "lastMoveTail": 6}
    for axis in ("Depth", "Height", "Width"):
        split |= {f"kernel{axis[0]}": 3, f"output{axis}": 5, f"stride{axis}": 2, f"padding{axis}": 1}
    outputs = wb.Out((150, 27), np.int32), wb.Out((150, 27, 4), np.int32)
    offsets, pairs = run_950("sparse_conv3d", cells, *outputs, blocks=2, **split)
    targets, odd = np.divmod(cells[:, None, 1:] + 1 - np.indices((3, 3, 3)).reshape(3, 27).T, 2)
    is_hit = ((odd == 0) & (targets >= 0) & (targets < 5)).all(axis=2)
    expected = np.dstack([cells[:, :1].repeat(27, axis=1), targets])
    assert_array_equal(pairs, expected * is_hit[..., None])
    assert_array_equal(offsets, np.where(is_hit, expected @ [125, 25, 5, 1], -1))


@pytest.mark.parametrize(
    "name",
    [
        "sparse_conv3d_grad",
        "sparse_matmul",
        "subm_sparse_conv3d_grad_v2",
        "subm_sparse_conv3d_v3",
    ],
)
def test_those_that_also_use_the_cube_compile(name):
    assert check(variants(wheel.FOR_950)[name][0].survey(), wb.chip("950PR"), False) == []


def corners(where, height, width):
    """For each neighbour of points in [0, 1]^2: its pixel, its bilinear weight, and that weight's slopes."""
    x, y = where[..., 0] * width - 0.5, where[..., 1] * height - 0.5
    for dy, dx in itertools.product((0, 1), repeat=2):
        row, column = np.floor(y) + dy, np.floor(x) + dx
        is_inside = (row >= 0) & (row < height) & (column >= 0) & (column < width)
        down, across = (1 - abs(y - row)) * is_inside, (1 - abs(x - column)) * is_inside
        slopes = np.stack([(2 * dx - 1) * width * down, (2 * dy - 1) * height * across], axis=-1)
        yield np.where(is_inside, row * width + column, 0).astype(int), down * across, slopes


class Attention:
    """Two batches, 10 queries, 2 heads, 2 levels and 4 points."""

    def __init__(self, channels):
        # The kernels read whole blocks of the two small tables.
        shapes, starts = np.int32([[6, 5], [3, 4], [0, 0], [0, 0]]), np.int32([0, 30, *[0] * 6])
        self.value, self.weights = floats(2, 42, 2, channels), floats(2, 10, 2, 2, 4)
        self.where = 0.5 + 0.3 * floats(2, 10, 2, 2, 4, 2)
        self.inputs = self.value, shapes, starts, self.where, self.weights
        self.sizes = {"batchSize": 2, "numKeys": 42, "numHeads": 2, "embedDims": channels, "numLevels": 2}
        self.sizes |= {"realLevels": 2, "numQueries": 10, "numPoints": 4, "coreNum": 2, "blocks": 2}
        batch, _, head, _ = np.indices((2, 10, 2, 4))
        self.samples = [
            (level, (batch, starts[level] + pixel, head), weight, slopes)
            for level in range(2)
            for pixel, weight, slopes in corners(self.where[:, :, :, level], *shapes[level])
        ]


@pytest.mark.parametrize("channels", [7, 32])
def test_multi_scale_deformable_attn(channels):
    case = Attention(channels)
    [out] = run_950("multi_scale_deformable_attn", *case.inputs, wb.Out((2, 10, 2, channels), np.float32), **case.sizes)
    terms = (
        case.value[at] * (weight * case.weights[:, :, :, level])[..., None] for level, at, weight, _ in case.samples
    )
    assert_allclose(out, sum(terms).sum(axis=3), atol=1e-5)


@pytest.mark.parametrize("channels", [4, 16, 64])
def test_multi_scale_deformable_attn_grad(channels):
    case, slope = Attention(channels), floats(2, 10, 2, channels, seed=1)
    expected = [np.zeros_like(one) for one in (case.value, case.where, case.weights)]
    outputs = run_950(
        "multi_scale_deformable_attn_grad", *case.inputs, slope, *map(wb.InOut, map(np.copy, expected)), **case.sizes
    )
    for level, at, weight, slopes in case.samples:
        attention, along = case.weights[:, :, :, level], (case.value[at] * slope[:, :, :, None]).sum(axis=-1)
        np.add.at(expected[0], at, (weight * attention)[..., None] * slope[:, :, :, None])
        expected[1][:, :, :, level] += (along * attention)[..., None] * slopes
        expected[2][:, :, :, level] += along * weight
    for output, wanted in zip(outputs, expected, strict=True):
        assert_allclose(output, wanted, atol=2e-4)


def test_deformable_aggregation():
    features, where = floats(1, 84, 64), 0.5 + 0.3 * floats(1, 6, 5, 2, 2)
    shapes, starts = np.int32([[[6, 5], [3, 4]]] * 2), np.int32([[0, 30], [42, 72]])
    weights = floats(1, 6, 5, 2, 2, 8)
    sizes = {"bs": 1, "numFeats": 84, "numEmbeds": 64, "numAnchors": 6, "numPoints": 5, "numCams": 2, "numScales": 2}
    sizes |= {"numGroups": 8, "cAligned": 64, "coreNum": 2}
    # It reads a whole register's worth of these three.
    padded = [np.pad(one.ravel(), (0, 64)) for one in (shapes, starts, weights)]
    tensors = features, *padded[:2], where, padded[2], wb.Out((6, 64), np.float32)
    run = launch_kernel("deformable_aggregation", *tensors, blocks=2, chip="950PR", **sizes)
    # Its vector function clears four rows that it has just loaded, with no LocalMemBar between.
    [out] = outputs_of(run, *(("register_race", line) for line in range(478, 482)))
    expected = np.zeros((6, 5, 64))
    for camera, scale in np.ndindex(2, 2):
        seen = where[0, :, :, camera]
        scaled = weights[0, :, :, camera, scale].repeat(8, axis=-1) * ((seen > 0) & (seen < 1)).all(-1, keepdims=True)
        for pixel, weight, _ in corners(seen, *shapes[camera, scale]):
            expected += features[0, starts[camera, scale] + pixel] * weight[..., None] * scaled
    assert_allclose(out, expected.sum(axis=1), atol=1e-5)
