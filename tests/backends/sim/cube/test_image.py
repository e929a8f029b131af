"""LoadData in 3D against a convolution, and MmadWithSparse against the dense product."""

import numpy as np
import pytest

import workbench as wb

SOURCE = """
#include "kernel_operator.h"
using namespace AscendC;

template <class T>
__aicore__ GlobalTensor<T> Gm(GM_ADDR address) {
    GlobalTensor<T> tensor;
    tensor.SetGlobalBuffer((__gm__ T*)address);
    return tensor;
}

// An image of up to 32 channels, 9 high and 11 wide, and 16 filters of 3 x 2. The padding is 2.
__global__ __cube__ void convolve(GM_ADDR image, GM_ADDR filters, GM_ADDR y, uint32_t stride, uint32_t dilation,
                                  uint32_t places, uint32_t repeats, uint32_t channels) {
    TPipe pipe;
    TQue<TPosition::A1, 1> inL1;
    TQue<TPosition::A2, 1> inL0;
    TQueBind<TPosition::GM, TPosition::B2, 1> weights;
    TQue<TPosition::CO1, 1> sums;
    pipe.InitBuffer(inL1, 1, 32 * 9 * 11 * 2);
    pipe.InitBuffer(inL0, 1, 65536);
    pipe.InitBuffer(weights, 1, 12 * 512);
    pipe.InitBuffer(sums, 1, 16384);
    auto l1 = inL1.AllocTensor<half>(), a = inL0.AllocTensor<half>(), b = weights.AllocTensor<half>();
    DataCopy(l1, Gm<half>(image), 32 * 9 * 11);
    LoadData(b, Gm<half>(filters), {0, 12, 1, 0, 0, false, 0});
    inL1.EnQue(l1), inL1.DeQue<half>();
    const uint8_t pads[4] = {1, 0, 2, 1};
    SetLoadDataRepeat({uint16_t(12 / repeats), uint8_t(repeats), 1});
    LoadData(a, l1, LoadData3DParamsV2<half>(pads, 9, 11, channels, 6 * channels / repeats, places, 0, 0, stride,
                                             stride, 2, 3, dilation, dilation, false, false, 2));
    inL0.EnQue(a), inL0.DeQue<half>(), weights.EnQue(b), weights.DeQue<half>();
    auto c = sums.AllocTensor<float>();
    Mmad(c, a, b, MmadParams(places, 16, 6 * channels, 0, false, true));
    sums.EnQue(c), sums.DeQue<float>();
    Fixpipe(Gm<float>(y), c, FixpipeParamsV220(16, places, AlignUp(places, 16), 16, false));
    inL1.FreeTensor(l1), inL0.FreeTensor(a), weights.FreeTensor(b), sums.FreeTensor(c);
}

__global__ __cube__ void sparse(GM_ADDR left, GM_ADDR kept, GM_ADDR indices, GM_ADDR y) {
    LocalMemAllocator<Hardware::L1> l1;
    auto weights = l1.Alloc<int8_t>(512);
    auto places = l1.Alloc<uint8_t>(128);
    LocalTensor<int8_t> a(TPosition::A2, 0, 1024), b(TPosition::B2, 512, 512);
    LocalTensor<int32_t> c(TPosition::CO1, 0, 256);
    LoadData(a, Gm<int8_t>(left), {0, 2, 1, 0, 0, false, 0});
    DataCopy(weights, Gm<int8_t>(kept), 512);
    DataCopy(places, Gm<uint8_t>(indices), 128);
    PipeBarrier<PIPE_ALL>();
    LoadDataWithSparse(b, weights, places, {0, 1, 0, 0, 0, false, 0});
    PipeBarrier<PIPE_ALL>();
    MmadWithSparse(c, a, b, {16, 16, 64, 3, false, true});
    Fixpipe(Gm<int32_t>(y), c, {16, 16, 16, 16, false, NoQuant, 0, 1, 0, 0, 3});
    PipeBarrier<PIPE_ALL>();
}
"""


def faults(run):
    return [str(item) for item in run.findings if item.severity != "advice"]


@pytest.mark.parametrize(
    ("stride", "dilation", "repeats", "channels"),
    [(1, 1, 1, 32), (2, 1, 3, 32), (1, 2, 2, 32), (1, 1, 1, 4), (2, 1, 1, 24)],
)
def test_the_unrolled_image_gives_a_convolution(stride, dilation, repeats, channels):
    random = np.random.default_rng(0)
    image, filters = random.integers(-4, 4, (9, 11, channels)), random.integers(-4, 4, (3, 2, channels, 16))
    padded = np.pad(image, [(2, 1), (1, 0), (0, 0)], constant_values=2)
    windows = np.lib.stride_tricks.sliding_window_view(padded, (2 * dilation + 1, dilation + 1), axis=(0, 1))
    expected = np.einsum("yxcij,ijcn->yxn", windows[::stride, ::stride, :, ::dilation, ::dilation], filters)
    planes = np.concatenate([image[..., :16], image[..., 16:]], axis=None)
    rows = np.resize(np.concatenate([filters[:, :, :16], filters[:, :, 16:]], axis=None), (12, 16, 16))
    run = wb.Kernel.from_source(SOURCE, "convolve").run(
        np.float16(np.resize(planes, 32 * 9 * 11)),
        np.ascontiguousarray(rows.swapaxes(1, 2), np.float16),
        wb.Out(expected.shape, np.float32),
        *(stride, dilation, expected.size // 16, repeats, channels),
    )
    assert faults(run) == []
    np.testing.assert_array_equal(run.outputs[0], expected)


def test_two_of_four_give_the_dense_product():
    random = np.random.default_rng(0)
    a, kept = random.integers(-8, 8, (16, 64)), random.integers(-8, 8, (16, 16, 2))
    places = np.sort(random.random((16, 16, 4)).argsort()[..., :2])
    dense = np.zeros((16, 16, 4), int)
    np.put_along_axis(dense, places, kept, axis=2)
    indices = ((places - [0, 1]).reshape(-1, 4) << [0, 2, 4, 6]).sum(axis=1)
    fractals = np.ascontiguousarray(a.reshape(16, 2, 32).swapaxes(0, 1), np.int8)
    run = wb.Kernel.from_source(SOURCE, "sparse").run(
        fractals, np.int8(kept), np.uint8(indices), wb.Out((16, 16), np.int32)
    )
    assert faults(run) == []
    np.testing.assert_array_equal(run.outputs[0], a @ dense.reshape(16, 64).T)
