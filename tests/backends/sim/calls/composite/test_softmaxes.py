import numpy as np
import pytest
from numpy.testing import assert_array_equal

from tests.backends.sim.calls.composite.stage import Stage, assert_near, normal, padded

pytestmark = pytest.mark.slow
PADDING = 9
REALS = [np.float32, np.float16]
SHAPES = [(1, 200), (3, 5), (21, 70), (13, 130), (4, 600)]
BASIC_SHAPES = [(16, 64), (16, 128), (8, 320)]
NZ_SHAPES = [(16, 40), (32, 64), (16, 5), (16, 16), (13, 24)]


def host(family, sizes, tiling):
    helper = f"GetSoftMax{family}{{}}TmpSize(shape(p[0], p[1]), {sizes})"
    return (
        f"most = {helper.format('Max')}, least = {helper.format('Min')}; SoftMaxTiling tiling;"
        f"SoftMax{family}TilingFunc(shape(p[0], p[1]), {tiling}); save(tiling)"
    )


def flash_v2(sum_type, options, basic="false", packed="false", operands="0, 2, 3, 1, 4, 2, 3"):
    sum_size, slot = ("4", "f") if sum_type == "float" else ("size", "t")
    tensors = ", ".join(f"{slot if i in '23' else 't'}[{i}]" for i in operands.split(", "))
    return (
        host(
            "FlashV2",
            f"size, {sum_size}, true, {basic}, {packed}",
            f"size, {sum_size}, bytes(), tiling, true, {basic}, {packed}",
        ),
        f"if (p[3]) SoftmaxFlashV2<T, true, false, {options}>({tensors}, {REST});"
        f"else SoftmaxFlashV2<T, false, false, {options}>({tensors}, {REST})",
    )


SHAPE = "{p[0], p[1], p[0], p[2]}"
REST = f"tmp, load(SoftMaxTiling()), {SHAPE}"
PLAIN = host("", "size, false", "size, bytes(), tiling")
GRADIENT = host("Grad", "size, p[3], false", "size, bytes(), tiling, p[3]")
STAGE = Stage(
    {
        "SoftMax": (PLAIN, f"SoftMax<T>(t[0], t[2], t[3], t[1], {REST})"),
        "SoftMax basic": (PLAIN, f"SoftMax<T, false, true>(t[0], t[2], t[3], t[1], {REST})"),
        "SoftMax NZ": (PLAIN, f"SoftMax<T, false, false, true>(t[0], t[2], t[3], t[1], {REST})"),
        "SoftMax by ShapeInfo": (
            PLAIN,
            "uint32_t padded[] = {1, p[0], p[1]}, original[] = {1, p[0], p[2]};"
            "t[1].SetShapeInfo(ShapeInfo(3, padded, 3, original, DataFormat::ND));"
            "SoftMax<T>(t[0], t[2], t[3], t[1], tmp, SoftMaxTiling())",
        ),
        "LogSoftMax": (PLAIN, f"LogSoftMax<T>(t[0], t[2], t[3], t[1], tmp, LogSoftMaxTiling(), {SHAPE})"),
        "LogSoftMax NZ": (
            PLAIN,
            f"LogSoftMax<T, false, true>(t[0], t[2], t[3], t[1], tmp, LogSoftMaxTiling(), {SHAPE})",
        ),
        "SimpleSoftMax": (PLAIN, f"SimpleSoftMax<T>(t[0], t[2], t[3], t[1], {REST})"),
        "SimpleSoftMax NZ": (PLAIN, f"SimpleSoftMax<T, false, false, true>(t[0], t[2], t[3], t[1], {REST})"),
        "SoftmaxGrad": (GRADIENT, f"SoftmaxGrad<T>(t[0], t[2], t[1], tmp, load(SoftMaxTiling()), p[3], {SHAPE})"),
        "SoftmaxGrad NZ": (
            GRADIENT,
            f"SoftmaxGrad<T, false, true>(t[0], t[2], t[1], tmp, SoftMaxTiling(), p[3], {SHAPE})",
        ),
        "SoftmaxGradFront": (GRADIENT, f"SoftmaxGradFront<T, true>(t[0], t[2], t[1], {REST})"),
        "SoftmaxFlash": (
            host("Flash", "size, p[3], false", "size, bytes(), tiling, p[3]"),
            f"SoftmaxFlash<T>(t[0], t[2], t[3], t[1], t[4], t[2], t[3], tmp, load(SoftMaxTiling()), p[3], {SHAPE})",
        ),
        "SoftmaxFlash basic": (
            host("Flash", "size, true, false", "size, bytes(), tiling, true"),
            "SoftmaxFlash<T, false, true>(t[p[3]], t[2], t[3], t[1], t[4], t[2], t[3], tmp, load(SoftMaxTiling()), "
            f"true, {SHAPE})",
        ),
        "V2": flash_v2("T", "false"),
        "V2 float sums": flash_v2("float", "false"),
        "V2 basic": flash_v2("T", "true", basic="true"),
        "V2 basic float sums": flash_v2("float", "true", basic="true"),
        "V2 NZ": flash_v2("T", "false, true"),
        "V2 NZ float sums": flash_v2("float", "false, true"),
        "V2 packed": flash_v2("T", "false, false, kPacked", packed="true", operands="0, 5, 2, 3, 1, 4, 2, 3"),
        "V3": (
            "GetSoftMaxFlashV3MaxMinTmpSize(shape(p[0], p[1]), 2, 4, most, least, true); SoftMaxTiling tiling;"
            "SoftMaxFlashV3TilingFunc(shape(p[0], p[1]), 2, 4, bytes(), tiling, true); save(tiling)",
            "auto y = as(half(), 0), x = as(half(), 1), e = as(half(), 4); auto tiling = load(SoftMaxTiling());"
            "SoftMaxParams params{p[0], p[1], p[0], p[1], p[3] + 1, 8, 0.5f};"
            "if (p[3]) SoftmaxFlashV3<half, float, true>(y, f[5], f[2], f[3], x, e, f[6], f[7], f[8], tmp, tiling, "
            "params);"
            "else SoftmaxFlashV3<half, float>(y, f[5], f[2], f[3], x, e, f[6], f[7], f[8], tmp, tiling, params)",
        ),
        "Adjust": ("", f"t[2].SetValue(0, AdjustSoftMaxRes(t[0], f[3], 0xFF7FFFFF, T(7), {SHAPE}))"),
    },
    "constexpr SoftmaxConfig kPacked{true, 0, 0, SoftmaxMode::SOFTMAX_OUTPUT_WITHOUT_BRC};",
)


class Tile:
    """A matrix with its padding, laid out as the call called `name` wants it."""

    def __init__(self, name, dtype, shape, seed=0):
        self.name, self.dtype, (self.rows, self.columns), self.is_nz = name, dtype, shape, "NZ" in name
        self.sum_type = np.float32 if "float sums" in name else dtype
        self.x = normal(seed, dtype, *shape, scale=2).astype(float)
        self.pitch = padded(self.x, np.float16 if self.is_nz else dtype).shape[1]

    def run(self, scratch, option=0, **inputs):
        p = self.rows, self.pitch, self.columns, option
        if "V2" not in self.name and ("basic" in self.name or "Front" in self.name):
            scratch = max(scratch, 7 / (self.rows - 1))  # their helpers' least is one row, and they need eight
        self.result = STAGE(self.name, self.dtype, p, scratch, **{"t1": self.laid_out(self.x), **inputs})

    def laid_out(self, values):
        full = np.pad(values, ((0, 0), (0, self.pitch - self.columns)), constant_values=PADDING).astype(self.dtype)
        return full.reshape(self.rows, -1, 16).swapaxes(0, 1) if self.is_nz else full

    def blocks(self, values, dtype=None):
        dtype = dtype or self.sum_type
        return values.astype(dtype).repeat(1 if "packed" in self.name else 32 // np.dtype(dtype).itemsize, axis=1)

    def assert_matrix(self, expected):
        matrix = self.result(0, self.rows, self.pitch)
        if self.is_nz:
            matrix = matrix.reshape(-1, self.rows, 16).swapaxes(0, 1).reshape(self.rows, -1)
        assert_near(matrix[:, : self.columns], expected, 8)

    def assert_blocks(self, slot, expected, dtype=None):
        blocks = self.blocks(expected, dtype)
        assert_near(self.result(slot, *blocks.shape, dtype=blocks.dtype), blocks.astype(float), 8)


def statistics(x, floor=-np.inf):
    largest = np.maximum(x.max(1, keepdims=True), floor)
    return np.exp(x - largest), np.exp(x - largest).sum(1, keepdims=True), largest


def cases(*names):
    return [
        (name, shape)
        for name in names
        for shape in (BASIC_SHAPES if "basic" in name or "Front" in name else NZ_SHAPES if "NZ" in name else SHAPES)
    ]


@pytest.mark.parametrize("scratch", [0, 1])
@pytest.mark.parametrize("dtype", REALS)
@pytest.mark.parametrize(
    ("name", "shape"),
    cases("SoftMax", "SoftMax basic", "SoftMax NZ", "SoftMax by ShapeInfo", "LogSoftMax", "LogSoftMax NZ"),
)
def test_softmax_with_its_sums_and_maxima(name, shape, dtype, scratch):
    tile = Tile(name, dtype, shape)
    tile.run(scratch)
    e, sums, maxima = statistics(tile.x)
    tile.assert_matrix(np.log10(e / sums) if "Log" in name else e / sums)
    tile.assert_blocks(2, sums)
    tile.assert_blocks(3, maxima)


@pytest.mark.parametrize("dtype", REALS)
@pytest.mark.parametrize(("name", "shape"), cases("SimpleSoftMax", "SimpleSoftMax NZ"))
def test_simple_softmax_takes_the_statistics_that_it_is_given(name, shape, dtype):
    tile = Tile(name, dtype, shape)
    sums, maxima = 1 + np.arange(tile.rows)[:, None], np.full((tile.rows, 1), 8)
    tile.run(0.5, t2=tile.blocks(sums), t3=tile.blocks(maxima))
    tile.assert_matrix(np.exp(tile.x - maxima) / sums)


@pytest.mark.parametrize("scratch", [0, 1])
@pytest.mark.parametrize("dtype", REALS)
@pytest.mark.parametrize(("name", "shape"), cases("SoftmaxGrad", "SoftmaxGrad NZ", "SoftmaxGradFront"))
def test_gradients(name, shape, dtype, scratch):
    tile, grad = Tile(name, dtype, shape), Tile(name, dtype, shape, seed=1).x / 64
    sums = (grad * tile.x).sum(1, keepdims=True) + tile.is_nz * (tile.pitch - tile.columns) * PADDING**2
    tile.run(scratch, True, t2=tile.laid_out(grad))
    tile.assert_blocks(0, sums)
    if "Front" not in name:
        tile.run(scratch, False, t2=tile.laid_out(grad))
        tile.assert_matrix((grad - sums) * tile.x)


@pytest.mark.parametrize("scratch", [0, 1])
@pytest.mark.parametrize("dtype", REALS)
@pytest.mark.parametrize(("name", "shape"), cases("SoftmaxFlash", *(name for name in STAGE.calls if "V2" in name)))
def test_flash_softmax_on_a_first_tile_and_a_later_one(name, shape, dtype, scratch):
    tile, divides = Tile(name, dtype, shape), name == "SoftmaxFlash"
    tile.run(scratch)
    e, sums, maxima = statistics(tile.x)
    tile.assert_matrix(e / sums if divides else e)
    tile.assert_blocks(2, sums)
    tile.assert_blocks(3, maxima)

    old_sums, old_maxima = 1.0 + np.arange(tile.rows)[:, None], np.arange(tile.rows)[:, None] % 9.0
    tile.run(scratch, True, t2=tile.blocks(old_sums), t3=tile.blocks(old_maxima))
    e, sums, largest = statistics(tile.x, old_maxima)
    factors = np.exp(old_maxima - largest)
    sums += factors * old_sums
    tile.assert_matrix(e / sums if divides else e)
    tile.assert_blocks(2, sums)
    tile.assert_blocks(3, largest)
    tile.assert_blocks(4, factors * old_sums / sums if divides else factors, dtype)
    if "packed" in name:
        tile.assert_blocks(5, maxima)


@pytest.mark.parametrize(("dtype", "columns"), [(np.float32, 64), (np.float32, 192), (np.float16, 128)])
def test_the_first_flash_softmax_takes_a_step_for_each_column_of_a_basic_block(dtype, columns):
    tile = Tile("SoftmaxFlash basic", dtype, (16, columns))
    old_sums, old_maxima = np.full((16, 1), 3), np.eye(16, 1) * 9
    tile.run(1, 1, t2=tile.blocks(old_sums), t3=tile.blocks(old_maxima))
    e, sums, largest = statistics(tile.x, old_maxima)
    past = np.exp(old_maxima - largest) * old_sums
    assert_near(tile.result(1, 16, columns), e / (sums + past), 8)
    tile.assert_blocks(2, sums + past)
    tile.assert_blocks(3, largest)
    tile.assert_blocks(4, past / (sums + past))
    counts, repeats = dict(tile.result.run.breakdown.instructions), columns // 64
    steps = dict.fromkeys(["Sub", "Div", "Mul"], repeats + 2) | {"Max": repeats, "Add": repeats, "Exp": 3}
    assert {name: counts[name] for name in steps} == steps


@pytest.mark.parametrize(("dtype", "words"), [(np.float32, "dst must be src"), (np.float16, "128 halves")])
def test_basic_blocks_that_the_first_flash_softmax_gets_wrong_are_reported(dtype, words):
    [finding] = STAGE("SoftmaxFlash basic", dtype, [8, 64, 64, 0], 1).run.findings
    assert (finding.kind, words in finding.message) == ("parameter_range", True)


@pytest.mark.parametrize("shape", [(8, 512), (8, 576)])
def test_long_basic_blocks_of_halves(shape):
    tile = Tile("V2 basic float sums", np.float16, shape)
    tile.run(1)
    tile.assert_blocks(2, statistics(tile.x)[1])


def test_a_first_basic_block_of_floats_is_shifted_in_its_source():
    tile = Tile("V2 basic", np.float32, (8, 64))
    tile.run(1)
    assert_near(tile.result(1, 8, 64), tile.x - statistics(tile.x)[2])


@pytest.mark.parametrize("scratch", [0, 1])
@pytest.mark.parametrize("is_update", [False, True])
def test_the_third_flash_softmax_follows_its_documented_formula(is_update, scratch):
    tile = Tile("V3", np.float16, (8, 512))
    tile.sum_type = np.float32
    old_mean, old_sum, old_max = np.linspace([-1, 1, 0], [1, 9, 9], 8).T[:, :, None]
    tile.run(scratch, is_update, t6=tile.blocks(old_mean), t7=tile.blocks(old_sum), t8=tile.blocks(old_max))
    mean = tile.x.mean(1, keepdims=True)
    shifted = tile.x - (mean - tile.x.reshape(8, 8, 64).mean(2)).repeat(64, axis=1)
    running = (mean + old_mean) / 2 if is_update else mean
    carried = old_max + old_mean - running if is_update else -np.inf
    e, sums, largest = statistics(shifted + mean - running, carried)
    tile.assert_matrix(e)
    tile.assert_blocks(2, sums + np.exp(carried - largest) * old_sum)
    tile.assert_blocks(3, largest)
    tile.assert_blocks(5, running)
    if is_update:
        tile.assert_blocks(4, np.exp(carried - largest), np.float16)


@pytest.mark.parametrize(("short_by", "kinds"), [(0, []), (32, ["scratch_too_small"])])
def test_the_third_flash_softmax_needs_one_row_of_offsets_where_its_helper_asks_for_all(short_by, kinds):
    assert STAGE("V3", np.float16, [8, 512, 512, 1], 1, short_by=4 * 7 * 512 + short_by).kinds == kinds


@pytest.mark.parametrize("name", ["SoftMax basic", "SoftmaxGradFront"])
def test_a_basic_block_in_passes_of_fewer_than_eight_rows_is_reported(name):
    [finding] = STAGE(name, np.float16, [16, 64, 64, 1], 0).run.findings
    assert (finding.kind, "splitM in eights" in finding.message) == ("parameter_range", True)


@pytest.mark.parametrize(
    ("rows", "spreading"), [(32, {"Muls": 10, "TransDataTo5HD": 2}), (12, {"Muls": 2, "Duplicate": 24})]
)
def test_softmax_on_nz_data_takes_a_step_for_each_column_and_spreads_odd_rows_by_scalars(rows, spreading):
    counts = dict(STAGE("SoftMax NZ", np.float16, [rows, 64, 64], 1).run.breakdown.instructions)
    steps = dict.fromkeys(["Max", "Sub", "Exp", "Add", "Div"], 4) | {
        "Cast": 10,
        "BlockReduceMax": 1,
        "BlockReduceSum": 1,
    }
    assert counts == steps | spreading | {"Load": 9, "Store": 9}


def test_adjusting_fills_the_rows_whose_maximum_is_marked():
    maxima = np.array([0, np.finfo(np.float32).min, 3], np.float32).repeat(8)
    result = STAGE("Adjust", np.float16, [3, 32, 32], t0=np.ones(96, np.float16), t3=maxima)
    assert_array_equal(result(0, 3, 32), np.array([[1], [7], [1]]).repeat(32, axis=1))
    assert (result(2, 1), STAGE("Adjust", np.float16, [3, 32, 32])(2, 1)) == (1, 0)


@pytest.mark.parametrize(
    ("name", "p"), [("SoftMax basic", [8, 72, 72]), ("SoftMax", [8, 64, 65]), ("V3", [8, 256, 256])]
)
def test_shapes_that_the_docs_forbid(name, p):
    assert STAGE(name, np.float32, p, 1).kinds == ["parameter_range"]
