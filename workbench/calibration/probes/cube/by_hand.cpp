// Products that are written with the basic calls, on cube cores alone.
#include "walks.h"

namespace probe {

// The published kernel keeps four lists on its stack, each with room for 256 groups. Their constructors fill them all.
struct Groups {
    static constexpr uint32_t MOST = 256;
    struct Shape {
        uint32_t m = 0, n = 0, k = 0;
    };
    struct Matrix {
        uint32_t rows = 0, columns = 0;
        int64_t pitch = 0, step = 1;
    };

    const ProductTiling& t;
    const Shape* shapes;
    const Matrix *a, *b, *c;
    uint32_t count, group = 0, number = OwnBlock(), row = 0, bAt = 0;

    // Tiles are dealt across the groups.
    __aicore__ inline Tile Next() {
        for (; group < count; ++group) {
            const uint32_t tiles = CountOf(shapes[group].m, t.tileM) * CountOf(c[group].columns, t.tileN);
            if (number < tiles) {
                Tile tile = SwizzledTile(t, shapes[group].m, number);
                tile.row += row, tile.bAt = bAt, number += GetBlockNum();
                return tile;
            }
            number -= tiles, row += a[group].rows, bAt += b[group].rows * b[group].columns;
        }
        return {};
    }
};

// Copies a list from GM, 8 B at a time, and moves past it.
template <class T>
__aicore__ inline void Unpack(T* list, GlobalTensor<uint64_t>& words, uint32_t count) {
    const uint32_t length = CountOf(count * sizeof(T), 8);
    for (uint32_t i = 0; i < length; ++i) {
        const uint64_t word = words.GetValue(i);
        __builtin_memcpy((uint8_t*)list + 8 * i, &word, 8);
    }
    words = words[length];
}

template <class T, class Out, class Walk>
__aicore__ inline void Product(GM_ADDR a, GM_ADDR b, GM_ADDR c, const ProductTiling& tiling, Walk walk) {
    InPlace<Out> sink{Global<Out>(c), tiling.n};
    Pipeline<T>(tiling, a, b).Run(walk, sink);
}

}  // namespace probe

extern "C" __global__ __cube__ void probe_swizzled(GM_ADDR a, GM_ADDR b, GM_ADDR c, ProductTiling tiling) {
    probe::Product<DTYPE_A, DTYPE_C>(a, b, c, tiling, probe::Swizzled{tiling});
}

extern "C" __global__ __cube__ void probe_rectangles(GM_ADDR a, GM_ADDR b, GM_ADDR c, ProductTiling tiling) {
    probe::Product<DTYPE_A, DTYPE_C>(a, b, c, tiling, probe::Rectangles{tiling});
}

extern "C" __global__ __cube__ void probe_grouped(GM_ADDR a, GM_ADDR b, GM_ADDR c, GM_ADDR lists, uint32_t count,
                                                  ProductTiling tiling) {
    using probe::Groups;
    Groups::Shape shapes[Groups::MOST];
    Groups::Matrix left[Groups::MOST], right[Groups::MOST], result[Groups::MOST];
    GlobalTensor<uint64_t> words = probe::Global<uint64_t>(lists);
    probe::Unpack(left, words, count), probe::Unpack(right, words, count), probe::Unpack(result, words, count);
    probe::Unpack(shapes, words, count);
    probe::Product<half, half>(a, b, c, tiling, Groups{tiling, shapes, left, right, result, count});
}

// The twin of probe_strided_read, into L1.
extern "C" __global__ __cube__ void probe_l1_read(GM_ADDR x, uint32_t rows, uint32_t columns, uint32_t firstRow,
                                                  uint32_t ownRows, uint32_t tileRows, uint32_t tileColumns,
                                                  uint32_t passes, uint32_t slices, uint32_t bypass) {
    const GlobalTensor<half> matrix = probe::Global<half>(x, bypass);
    const LocalTensor<half> l1(TPosition::A1, 0, tileRows * tileColumns);
    const uint32_t sliceColumns = columns / slices;
    for (uint32_t sweep = 0; sweep < slices * passes; ++sweep) {
        const uint32_t left = sweep / passes * sliceColumns;
        const probe::Walk walk{left, left + sliceColumns, tileColumns, tileColumns};
        for (uint32_t row = 0; row < ownRows; row += tileRows) {
            const GlobalTensor<half> band = matrix[(uint32_t(GetBlockIdx()) * firstRow + row) % rows * columns];
            for (uint32_t at = walk.first; at < walk.end; at += walk.step)
                probe::CopyAsNz(l1, band[at], tileRows, walk.CountAt(at), columns, tileRows);
        }
    }
    PipeBarrier<PIPE_ALL>();
}
