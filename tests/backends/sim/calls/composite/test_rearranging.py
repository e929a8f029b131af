"""Reductions by axis, changes of layout, filters and quantisation."""

import ml_dtypes
import numpy as np
import pytest
from numpy.testing import assert_array_equal

from tests.backends.sim.calls.composite.stage import Stage, assert_near, normal, padded

pytestmark = pytest.mark.slow
REALS = [np.float32, np.float16]
BFLOAT = ml_dtypes.bfloat16


def by_axis(name, ctype, enum):
    call = f"Reduce{name}<{ctype}, Pattern::Reduce::{{}}, {{}}>(as({ctype}(), 0), as({ctype}(), 1), tmp, p, true)"
    forms = [call.format(axes, reuses) for axes in ("RA", "AR") for reuses in ("false", "true")]
    return (
        f"GetReduce{name}MaxMinTmpSize(shape(p[0], p[1]), ge::{enum}, p[2] ? ReducePattern::AR : ReducePattern::RA, "
        "true, p[3], most, least)",
        "".join(f"if (2 * p[2] + p[3] == {i}) {form};" for i, form in enumerate(forms)),
    )


REDUCTIONS = {
    "Max": np.max,
    "Min": np.min,
    "Sum": np.sum,
    "Mean": np.mean,
    "Prod": np.prod,
    "Any": np.any,
    "All": np.all,
}
AS_LEFT = "Adds<float, false>(f[2], f[2], 1.f, MASK_PLACEHOLDER, 1, {}); ResetMask()"
MEAN = "GetMeanMaxMinTmpSize(p[2], {}, {}, false, most, least)"
REDUCE = Stage(
    {
        **{name: by_axis(name, "float", "DT_FLOAT") for name in REDUCTIONS},
        **{f"{name} of bytes": by_axis(name, "uint8_t", "DT_UINT8") for name in ("Any", "All")},
        "Max of halves": by_axis("Max", "half", "DT_FLOAT16"),
        "Mean of rows": (MEAN.format(4, 4), "Mean(f[0], f[1], tmp, {p[0], p[1], p[2]});" + AS_LEFT),
        "Mean in float": (
            MEAN.format(2, 4),
            "Mean<half, float>(as(half(), 0), as(half(), 1), tmp, {p[0], p[1], p[2]})",
        ),
        "XorSum": (
            "GetReduceXorSumMaxMinTmpSize(shape(p[0]), 2, false, most, least)",
            "auto y = as(int16_t(), 0); ReduceXorSum(y, as(int16_t(), 1), as(int16_t(), 2), tmp, p[0])",
        ),
    }
)


@pytest.mark.parametrize("reuses", [False, True])
@pytest.mark.parametrize("axis", [0, 1])
@pytest.mark.parametrize("shape", [(1, 5), (19, 8), (8, 45), (13, 128), (5, 300), (1, 2100)])
def test_reducing_along_an_axis(shape, axis, reuses):
    def reduced(name, x):
        result = REDUCE(name, np.float32, [*shape, axis, reuses], t1=padded(x, fill=1 if x.dtype == np.uint8 else 77))
        return result(0, shape[1 - axis], dtype=x.dtype)

    x = 1 + normal(0, np.float32, *shape, scale=0.05)
    for name in "Max", "Min", "Sum", "Mean", "Prod":
        assert_near(reduced(name, x), REDUCTIONS[name](x.astype(float), axis), 64)
    assert_array_equal(reduced("Max of halves", x.astype(np.float16)), x.astype(np.float16).max(axis))
    rare = np.random.default_rng(1).random(shape) < 0.7 / shape[axis]
    for name, truths in ("Any", rare), ("All", ~rare):
        assert_array_equal(reduced(name, truths.astype(np.float32)), REDUCTIONS[name](truths, axis))
        assert_array_equal(reduced(f"{name} of bytes", truths.astype(np.uint8)), REDUCTIONS[name](truths, axis))


@pytest.mark.parametrize(("n", "lanes_left"), [(45, range(64)), (300, [0, 2])])
def test_means_of_rows_and_the_mask_that_long_ones_leave(n, lanes_left):
    x = normal(2, np.float32, 5, n)
    result = REDUCE("Mean of rows", np.float32, [*padded(x).shape, n], t1=padded(x, fill=9))
    assert_near(result(0, 5), x.astype(float).mean(1))
    assert_array_equal(result(2, 64).nonzero()[0], lanes_left)
    x = (x + 3000).astype(np.float16)
    result = REDUCE("Mean in float", np.float32, [*padded(x).shape, n], t1=padded(x, fill=9))
    assert_near(result(0, 5, dtype=np.float16), x.astype(float).mean(1), 1)


@pytest.mark.parametrize("high", [20, 30000])
def test_the_sum_of_xors_saturates(high):
    a, b = np.random.default_rng(3).integers(0, high, (2, 333), np.int16)
    assert REDUCE("XorSum", np.float32, [333], t1=a, t2=b)(0, 1, dtype=np.int16) == min((a ^ b).sum(), 32767)


def trans_data(i, source, target):
    shapes = {"NCDHW": "p[0], p[1], p[2], 1u, p[3]"}
    layouts = [
        f"MakeLayout(MakeShape({shapes.get(name, OTHER_SHAPES.get(name))}), MakeStride())" for name in (source, target)
    ]
    return (
        "auto s = shape(p[0], p[1], p[2], 1, p[3]); GetTransDataMaxMinTmpSize(chip, s, s, ge::DT_FLOAT16, "
        f"{{DataFormat::{source}, DataFormat::{target}}}, most, least)",
        f"auto from = {layouts[0]}; auto to = {layouts[1]};"
        f"TransData<kFormats{i}>(as(half(), 0), as(half(), 1), tmp, TransDataParams<decltype(from), "
        f"decltype(to)>{{from, to}})",
    )


OTHER_SHAPES = {
    "NDC1HWC0": "p[0], p[2], (p[1] + 15) / 16, 1u, p[3], 16u",
    "FRACTAL_Z_3D": "p[2], (p[1] + 15) / 16, 1u, p[3], (p[0] + 15) / 16, 16u, 16u",
}
FORMATS = [pair for other in OTHER_SHAPES for pair in (("NCDHW", other), (other, "NCDHW"))]
MASK_SHAPE = "info; info.firstAxis = p[0], info.srcLastAxis = p[1], info.maskLastAxis = p[2];"
SELECT = "GetSelectMaxMinTmpSize(shape(p[0], p[1]), shape(1), size, shape(p[0], p[2]), {}, {}, most, least)"
SELECTING = f"SelectWithBytesMaskShapeInfo {MASK_SHAPE} auto x = as(T(), 1, p[0] * p[1]);"
LAYOUTS = Stage(
    {
        "Transpose": (
            "auto s = p[0] == 7 ? shape(p[1], p[2]) : shape(p[1], p[2], p[3], p[4]); ConfusionTransposeTiling tiling;"
            "GetTransposeMaxMinTmpSize(s, size, p[0], most, least); GetTransposeTilingInfo(s, bytes(), size, p[0], "
            "tiling); save(tiling)",
            "auto tiling = load(ConfusionTransposeTiling()); Transpose(t[0], t[1], tmp, TransposeType(p[0]), tiling)",
        ),
        "Pad": (
            "GetPadMaxMinTmpSize(shape(p[0], p[1]), size, most, least); PadTiling tiling;"
            "PadTilingFunc(shape(p[0], p[1]), shape(p[0], p[2]), bytes(), size, tiling); save(tiling)",
            "auto tiling = load(PadTiling()); PadParams pad(p[3], p[4], 7); Pad(t[0], t[1], pad, tmp, tiling)",
        ),
        "Sort": (
            "most = least = 1; GetSortMaxMinTmpSize(shape(p[0]), ge::DT_FLOAT, ge::DT_UINT32, false, "
            "{SortType::RADIX_SORT, true}, most, least)",
            "",
        ),
        "Broadcast": (
            "GetBroadCastMaxMinTmpSize(chip, shape(p[2], p[3]), shape(p[0], p[1]), size, false, most, least)",
            "if (p[3] == 1) Broadcast<T, 2, 1>(t[0], t[1], p, p + 2, tmp); else Broadcast<T, 2, 0>(t[0], t[1], p, "
            "p + 2, tmp)",
        ),
        **{pair: trans_data(i, *pair) for i, pair in enumerate(FORMATS)},
        "DropOut": (
            "GetDropOutMaxMinTmpSize(shape(p[0], p[1]), size, false, most, least)",
            f"DropOutShapeInfo {MASK_SHAPE} DropOut(t[0], t[1], as(uint8_t(), 2), tmp, 0.25f, info)",
        ),
        "Select": (SELECT.format(1, "true"), f"{SELECTING} Select(t[0], x, T(7), as(bool(), 2), tmp, info)"),
        "Select scalar": (
            SELECT.format(4, "false"),
            f"{SELECTING} Select<T, int32_t, false>(t[0], T(7), x, as(0, 2), tmp, info)",
        ),
    },
    "".join(
        f"constexpr TransDataConfig kFormats{i}{{DataFormat::{a}, DataFormat::{b}}};"
        for i, (a, b) in enumerate(FORMATS)
    ),
)


def in_fractals(x):
    """The last two axes, padded to 16, in NZ."""
    x = np.pad(x, [(0, 0)] * (x.ndim - 1) + [(0, -x.shape[-1] % 16)])
    return x.reshape(*x.shape[:-1], -1, 16).swapaxes(-2, -3)


@pytest.mark.parametrize("scratch", [0, 1])
@pytest.mark.parametrize("dtype", REALS)
@pytest.mark.parametrize(("heads", "depth"), [(2, 16), (3, 5), (1, 21)])
def test_transposes_between_the_layouts_of_heads(heads, depth, dtype, scratch):
    split = normal(4, dtype, 2, heads, 32, depth)
    swapped = split.swapaxes(1, 2)
    joined = swapped.reshape(2, 32, -1)

    def plain(x):
        return np.pad(x, [(0, 0)] * (x.ndim - 1) + [(0, -x.shape[-1] % 16)])

    scenes = [
        (split, plain(swapped)),
        (split, in_fractals(swapped)),
        (joined, in_fractals(split)),
        (joined, plain(split)),
        (split, plain(joined)),
        (split, in_fractals(joined)),
    ]
    for number, (source, expected) in enumerate(scenes, 1):
        result = LAYOUTS("Transpose", dtype, [number, *split.shape], scratch, t1=in_fractals(source))
        assert_array_equal(result(0, *expected.shape)[expected != 0], expected[expected != 0])


@pytest.mark.parametrize("dtype", REALS)
@pytest.mark.parametrize("shape", [(16, 48), (64, 32)])
def test_the_transpose_of_a_matrix(shape, dtype):
    x = normal(5, dtype, *shape)
    assert_array_equal(LAYOUTS("Transpose", dtype, [7, *shape], t1=x)(0, *x.T.shape), x.T)


@pytest.mark.parametrize(("n", "c", "d", "plane"), [(16, 16, 1, 16), (3, 19, 2, 5), (17, 5, 1, 7)])
def test_trans_data_there_and_back(n, c, d, plane):
    x = normal(6, np.float16, n, c, d, plane)
    stored = np.pad(x, [(0, 0)] * 3 + [(0, -plane % 16)])
    blocks = np.pad(x, [(0, -n % 16), (0, -c % 16), (0, 0), (0, 0)]).reshape(-1, -(-c // 16), 16, d, plane)
    packed = {"NDC1HWC0": blocks[:n].transpose(0, 3, 1, 4, 2), "FRACTAL_Z_3D": blocks.transpose(3, 1, 4, 0, 2)}
    for other, expected in packed.items():
        assert_array_equal(LAYOUTS(("NCDHW", other), np.float16, x.shape, t1=stored)(0, *expected.shape), expected)
        assert_array_equal(
            LAYOUTS((other, "NCDHW"), np.float16, x.shape, t1=expected)(0, *stored.shape)[..., :plane], x
        )


@pytest.mark.parametrize("scratch", [0, 0.1])
@pytest.mark.parametrize("dtype", REALS)
def test_padding_rows(dtype, scratch):
    x = normal(7, dtype, 16, 43)
    expected = np.pad(x, ((0, 0), (2, 3)), constant_values=7)
    assert_array_equal(LAYOUTS("Pad", dtype, [16, 43, 43, 2, 3], scratch, t1=x)(0, 16, 48), expected)
    assert_array_equal(LAYOUTS("Pad", dtype, [16, 48, 43, 0, 5], t1=padded(x))(0, 16, 48), padded(x, fill=7))
    assert LAYOUTS("Pad", dtype, [16, 43, 43, 2, 2], scratch).kinds == ["parameter_range"]


@pytest.mark.parametrize("scratch", [0, 1])
@pytest.mark.parametrize("dtype", REALS)
@pytest.mark.parametrize(("given", "shape"), [((21, 1), (21, 48)), ((21, 1), (21, 75)), ((1, 48), (21, 48))])
def test_broadcast_in_the_scratch_that_its_helper_gives(given, shape, dtype, scratch):
    x = normal(8, dtype, *given)
    assert_array_equal(LAYOUTS("Broadcast", dtype, shape + given, scratch, t1=x)(0, *shape), np.broadcast_to(x, shape))


def test_the_helper_of_the_950s_sort_asks_for_nothing():
    assert LAYOUTS.plan("Sort", np.float32, [128])[1:3] == (0, 0)


def test_the_helper_sizes_a_broadcast_of_bytes_as_one_of_halves_with_both_copies():
    shapes, copies = [21, 80, 21, 1], 2 * (32 + 21 * 80)
    _, least, most, _ = LAYOUTS.plan("Broadcast", np.float16, shapes)
    assert LAYOUTS.plan("Broadcast", np.int8, shapes)[1:3] == (least + copies, most + copies)


@pytest.mark.parametrize("scratch", [0, 1])
@pytest.mark.parametrize("dtype", REALS)
@pytest.mark.parametrize("columns", [256, 80])
def test_filters_with_masks_whose_rows_are_padded_or_not(columns, dtype, scratch):
    x, keep = normal(9, dtype, 7, columns), normal(10, float, 7, columns) > 0

    def filtered(name, mask):
        return LAYOUTS(name, dtype, [7, columns, padded(mask).shape[1]], scratch, t1=x, t2=padded(mask))(0, *x.shape)

    assert_array_equal(filtered("DropOut", keep.astype(np.uint8)), 4 * x * keep)
    assert_array_equal(filtered("DropOut", np.packbits(keep, axis=1, bitorder="little")), 4 * x * keep)
    assert_array_equal(filtered("Select", keep), np.where(keep, 7, x))
    assert_array_equal(filtered("Select scalar", keep.astype(np.int32)), np.where(keep, x, 7))


def anti_quant(source, ctype, enum, transposed):
    scales = "p[0], 1" if transposed == "true" else "1, p[1]"
    call = f"AscendAntiQuant<{source}, {ctype}, {transposed}>(as({ctype}(), 0), "
    call += f"as({source}(), 1, p[0] * p[1]), {{}}, tmp, "
    call += f"p[{int(transposed == 'true')}], {{{{{scales}, {scales}}}}});"
    offset, scale = (f"as({ctype}(), {slot}, p[{int(transposed == 'false')}])" for slot in (2, 3))
    operands = f"{offset}, {scale}", scale, f"{ctype}(3.f), {ctype}(0.5f)"
    return (
        f"GetAscendAntiQuantMaxMinTmpSize(shape(p[0], p[1]), p[2] == 2 ? shape(1) : shape({scales}), {transposed}, "
        f"ge::DT_INT8, ge::{enum}, most, least);"
        "most = std::max(most, 1024u)",
        "".join(f"if (p[2] == {i}) {call.format(operand)}" for i, operand in enumerate(operands)),
    )


QUANT = "GetAscendQuantMaxMinTmpSize(shape(p[0], p[1]), size, most, least)"
DEQUANT = "GetAscendDequantMaxMinTmpSize(shape(p[0], p[1]), 4, most, least)"
QUANTISE = Stage(
    {
        "Quant": (QUANT, "AscendQuant(as(int8_t(), 0), t[1], tmp, 20.f, 3.f, p[0] * p[1])"),
        "Quant channels": (QUANT, "AscendQuant(as(int8_t(), 0), t[1], tmp, t[2], t[3], p[1], p[1], p[0] * p[1])"),
        "Dequant": (DEQUANT, "AscendDequant(f[0], as(0, 1), f[2], tmp, DequantParams{p[0], p[1], p[2]})"),
        "Dequant to half": (
            DEQUANT,
            "AscendDequant(as(half(), 0), as(0, 1), as(uint64_t(), 2), tmp, DequantParams{p[0], p[1], p[2]})",
        ),
        "Dequant by scalar": (
            DEQUANT,
            "AscendDequant(as(bfloat16_t(), 0), as(0, 1), 0.5f, tmp, DequantParams{p[0], p[1], p[2]})",
        ),
        **{
            (source, dtype, transposed): anti_quant(source, ctype, enum, transposed)
            for source in ("int8_t", "int4b_t")
            for dtype, ctype, enum in ((np.float16, "half", "DT_FLOAT16"), (BFLOAT, "bfloat16_t", "DT_BF16"))
            for transposed in ("false", "true")
        },
    }
)


@pytest.mark.parametrize("scratch", [0, 1])
@pytest.mark.parametrize("dtype", REALS)
def test_quant_works_in_half_and_saturates(dtype, scratch):
    x, (scale, offset) = normal(11, dtype, 5, 320, scale=3), normal(12, dtype, 2, 320, scale=9)
    h = np.float16

    def expected(scale, offset):
        return np.rint(x.astype(h) * h(scale) + h(offset)).clip(-128, 127)

    assert_array_equal(QUANTISE("Quant", dtype, x.shape, scratch, t1=x)(0, 5, 320, dtype=np.int8), expected(20, 3))
    result = QUANTISE("Quant channels", dtype, x.shape, scratch, t1=x, t2=scale, t3=offset)
    assert_array_equal(result(0, 5, 320, dtype=np.int8), expected(scale, offset))
    assert_array_equal(result(2, 320, dtype=h), scale.astype(h))


@pytest.mark.parametrize("scratch", [0, 1])
@pytest.mark.parametrize(("rows", "n", "used"), [(5, 72, 70), (9, 160, 160)])
def test_dequant_pads_its_rows(rows, n, used, scratch):
    x, scale = np.random.default_rng(13).integers(-999, 999, (rows, n), np.int32), normal(14, np.float32, n)
    forms = ("Dequant", np.float32, scale, scale), ("Dequant by scalar", BFLOAT, scale, 0.5)
    for name, dtype, given, factor in (
        *forms,
        ("Dequant to half", np.float16, scale.view(np.uint32).astype(np.uint64), scale),
    ):
        result = QUANTISE(name, np.float32, [rows, n, used], scratch, t1=x, t2=given)
        assert_near(result(0, *padded(x, dtype).shape, dtype=dtype)[:, :used], (x * factor)[:, :used], 1)


@pytest.mark.parametrize("scratch", [0, 1])
@pytest.mark.parametrize("name", [name for name in QUANTISE.calls if isinstance(name, tuple)], ids=str)
def test_anti_quant_by_channel_and_by_scalar(name, scratch):
    source, dtype, transposed = name
    x = np.random.default_rng(15).integers(-8, 8, (16, 192), np.int8)
    stored = x if source == "int8_t" else x[:, ::2] & 15 | x[:, 1::2] << 4
    offset, scale = normal(16, dtype, 2, *((16, 1) if transposed == "true" else (1, 192)))
    for form, (shift, factor) in enumerate(
        [(offset.astype(float), scale.astype(float)), (0, scale.astype(float)), (3, 0.5)]
    ):
        result = QUANTISE(name, np.float32, [16, 192, form], scratch, t1=stored, t2=offset, t3=scale)
        assert_near(result(0, 16, 192, dtype=dtype), (x + shift) * factor, 1)
