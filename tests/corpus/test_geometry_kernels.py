"""Sorting, searching and geometry kernels of mx-driving, against NumPy. The tiling is worked out from each."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import workbench as wb
from tests.corpus.launching import WHOLE_UB, floats, integers, outputs_of, run_kernel


@pytest.mark.parametrize(
    "selector",
    [{"useTopK": True}, {"useTopK": True, "selectorMode": 1}, {"sourceTileSize": 384}],
    ids=["TopK", "truncated merges", "tiled merges"],
)
def test_knn(selector):
    sources, targets = floats(2, 3, 1000), floats(2, 10, 3)
    outputs = wb.Out((2, 10, 5), np.float32), wb.Out((2, 10, 5), np.int32)
    shape = {"batch": 2, "nPoint": 10, "nSource": 1000, "k": 5, "sourceAligned": 1024, "topkTmpSize": 16 * 1024}
    split = {"targetGroupSize": 4, "groupsPerBatch": 3, "groupsPerCoreBase": 1, "extraCoreGroups": 2}
    distances, index = outputs_of(run_kernel("knn", sources, targets, *outputs, blocks=4, **shape, **split, **selector))
    squares = ((targets[..., None] - sources[:, None]) ** 2).sum(axis=2)
    assert_array_equal(index, squares.argsort()[..., :5])
    assert_allclose(distances, np.sort(squares)[..., :5], rtol=1e-6)


def test_unique():
    x = integers(9000, 5 * 8192 - 1000)
    tiling = {"totalLength": x.size, "tileLength": 8192, "tailLength": 7192, "aivNum": 40, "blockNum": 3}
    tiling |= {"shortBlockNum": 1, "shortBlockTileNum": 1}
    outputs = wb.Out(5 * 8192, np.int32), wb.Out(1, np.int32)
    run = run_kernel("unique_v2", x, *outputs, blocks=3, workspace_bytes=81 * 8192, chip=WHOLE_UB, **tiling)
    # Where equal values straddle two blocks, both store that element.
    values, count = outputs_of(run, ("repeated_store", 657))
    assert_array_equal(values[: count[0]], np.unique(x))


def test_furthest_point_sampling():
    points = floats(3, 200, 1, 3)
    distances, nearest = ((points - points.swapaxes(1, 2)) ** 2).sum(axis=3), np.full((3, 200), 1e10, np.float32)
    tensors = distances, wb.InOut(nearest.copy()), wb.Out((3, 12), np.int32)
    split = {"used_core_num": 2, "task_num": 2, "task_num_tail": 1, "batch_dist_offset": 40000, "batch_idx_offset": 12}
    tiles = {"part_ub": 136, "move_n_times": 2, "n_tail": 64, "id_move_len": 8, "repeat_id_times": 2, "id_tail": 4}
    run = run_kernel("furthest_point_sampling_with_dist", *tensors, blocks=2, n=200, work_size=32, **split, **tiles)
    for chosen in outputs_of(run)[1].T:
        assert_array_equal(chosen, nearest.argmax(axis=1))
        nearest = np.minimum(nearest, distances[np.arange(3), chosen])


def test_gather_nms3d_mask():
    survives = np.tril(np.ones((40, 48), np.int16)) | (integers(10, 40, 48) > 0)
    outputs = wb.Out(40, np.int16), wb.Out(1, np.int16)
    run = run_kernel("gather_nms3d_mask", survives, *outputs, blocks=1, box_num=40, mask_num=48)
    # Its literal V_MTE2 id 0 is the one that FreeTensor has just set, so the wait may pass before Duplicate is done.
    keep, count = outputs_of(run, ("double_set", 68), ("pipe_race", 71))
    expected = []
    for box in range(40):
        expected += [box] * survives[expected, box].all().item()
    assert keep[: count[0]].tolist() == expected


def test_sort_vertices():
    vertices, valid = floats(21, 24, 2), integers(24 * 99, 21, 24).argsort() < 3 + integers(6, 21, 1)
    counts = valid.sum(axis=1, dtype=np.int32)
    tensors = vertices, valid.astype(np.float32), counts, wb.Out((21, 9), np.int32)
    tiling = {"coreTask": 11, "bigCoreCount": 1, "singleLoopTaskCount": 8}
    (result,) = outputs_of(run_kernel("diff_iou_rotated_sort_vertices", *tensors, blocks=2, **tiling))
    x, y = (vertices - vertices.mean(axis=1, where=valid[..., None], keepdims=True)).transpose(2, 0, 1)
    order = np.where(valid, np.arctan2(y, x), np.inf).argsort()[:, :9]
    assert_array_equal(result, np.where(np.arange(9) < counts[:, None], order, order[:, :1]))


def test_anchor_headings():
    anchors, origins = floats(2, 9, 8, 2), floats(2, 2)
    tiling = {"batchSize": 2, "anchorsNum": 9, "seqLength": 8, "coreAnchorNumTask": 9, "bigCoreCount": 2}
    tiling |= {"singleLoopTask": 8, "taskMemAlignedByte": 32, "taskElemCountAligned": 8}
    out = wb.Out((2, 9, 8), np.float32)
    run = run_kernel(
        "cal_anchors_heading", anchors, origins, out, blocks=2, copyInDataBlockElemCountAligned=16, **tiling
    )

    steps = np.diff(anchors, axis=2, prepend=np.broadcast_to(origins[:, None, None], (2, 9, 1, 2)))
    angles, heading, expected = np.arctan2(steps[..., 1], steps[..., 0]), np.zeros((2, 9)), []
    for step in range(8):
        expected.append(heading := np.where((steps[:, :, step] > 0.1).any(axis=2), angles[..., step], heading))
    assert_allclose(outputs_of(run)[0], np.stack(expected, axis=2), atol=1e-5)


def test_points_in_box():
    points, boxes = floats(100, 3), floats(7, 20)
    boxes[3:6] = 0.5 + abs(boxes[3:6])
    tiling = {"core_used": 2, "core_data": 50, "copy_tail": 50, "last_copy_tail": 50, "available_ub_size": 256}
    run = run_kernel("points_in_box", boxes, points, wb.Out(100, np.int32), blocks=2, box_number=20, **tiling)

    x, y, z = points.T[..., None] - boxes[:3, None]
    turned = (x + 1j * y) * np.exp(-1j * boxes[6])
    inside = (abs(np.array([turned.real, turned.imag, z])) <= boxes[3:6, None] / 2).all(axis=0)
    # It frees each of its two inputs on the other's queue.
    swapped = ("queue_misuse", 223), ("queue_misuse", 224), ("leaked_tensor", 182), ("leaked_tensor", 189)
    assert_array_equal(outputs_of(run, *swapped)[0], np.where(inside.any(axis=1), inside.argmax(axis=1), -1))


def test_select_idx_with_mask():
    line, points, nearest, back = floats(4, 16, 2), floats(4, 64, 2), integers(16, 4, 64), integers(15, 4, 64)
    tiling = {"batchSize": 4, "numPoint": 16, "numIdx": 64, "compBatchNum": 2, "numTaskPerCore": 2}
    run = run_kernel("select_idx_with_mask", line, nearest, points, back, wb.Out((4, 64), np.int32), blocks=2, **tiling)
    front, behind = (line[np.arange(4)[:, None], index] for index in (nearest, back))
    is_behind = ((points - front) * (behind - front)).sum(axis=2) > 0
    # And and Or on uint8 count 16-bit lanes, so they run into the next buffer. That one happens to be written later.
    kinds = "wrong_lane_width", "ub_read_out_of_bounds", "ub_write_out_of_bounds", "overlap"
    (result,) = outputs_of(run, *((kind, line) for kind in kinds for line in (90, 92)))
    assert_array_equal(result, nearest - (is_behind & (nearest > 0) | (nearest == 15)))
