// A part of one input in L1, as Nz of the matrix as it is stored: its way there from GM, and on to L0.
#pragma once

#include "ascendc/matmul/problem.h"

namespace wbsim::matmul {

// "Side" is M for A, and N for B. Of a sparse B, ranges of K count the half that is stored.
struct Tile {
    Range side, k;
    uint32_t offset;  // in elements, from the start of the input's part of L1
};

template <class Spec, bool kIsA>
struct TileMover {
    using Type = std::conditional_t<kIsA, typename Spec::A, typename Spec::B>;
    using T = typename Spec::T;
    static constexpr uint32_t kLine = 256 / kBitsOf<T>, kSquare = kLine > 16 ? kLine : 16, kFractal = 16 * kLine;
    // int4 is moved as bytes, wherever it is not transposed.
    static constexpr uint32_t kPacked = kBitsOf<T> == 4 ? 2 : 1;
    using Unit = std::conditional_t<kPacked == 2, int8_t, T>;

    AscendC::GlobalTensor<T> gm;
    AscendC::LocalTensor<T> l1;
    AscendC::GlobalTensor<uint8_t> gm_index;  // of a sparse B: two bits for each element, in the same order
    AscendC::LocalTensor<uint8_t> l1_index;
    bool is_k_inner;
    uint32_t whole_rows, pitch, k_unit;

    WB_INLINE uint32_t height_of(const Tile& tile) const {
        return is_k_inner ? padded(tile.side.count, 16) : padded(tile.k.count, k_unit);
    }

    inline void copy_in(const Tile& tile) const {
        const Range rows = is_k_inner ? tile.side : tile.k, columns = is_k_inner ? tile.k : tile.side;
        const uint32_t height = height_of(tile), strips = count_of(columns.count, kLine);
        const uint32_t whole = padded(whole_rows, 16);
        const uint64_t nz_corner = uint64_t(columns.first) * whole + rows.first * kLine;
        const auto to = l1[tile.offset].template ReinterpretCast<Unit>();
        const auto from = gm.template ReinterpretCast<Unit>();
        if constexpr (Type::format == CubeFormat::NZ) {
            // A gap has 16 bits.
            const uint32_t together = whole - rows.count > UINT16_MAX ? 1 : strips;
            for (uint32_t strip = 0; strip < strips; strip += together) {
                DataCopy(to[strip * height * kLine / kPacked],
                         from[(nz_corner + uint64_t(strip) * whole * kLine) / kPacked],
                         AscendC::DataCopyParams(together, rows.count, together > 1 ? whole - rows.count : 0,
                                                 height - rows.count));
            }
        } else {
            const uint32_t together = Spec::kConfig.intrinsicsCheck && pitch > UINT16_MAX ? 1 : rows.count;
            for (uint32_t row = 0; row < rows.count; row += together) {
                DataCopy(to[row * kLine / kPacked],
                         from[(uint64_t(rows.first + row) * pitch + columns.first) / kPacked],
                         AscendC::Nd2NzParams(1, together, count_of(columns.count, kPacked), 0,
                                              together > 1 ? pitch / kPacked : 0, height, 1, 0));
            }
        }
        if constexpr (Type::wb_is_sparse) {
            DataCopy(l1_index[tile.offset / 4], gm_index[nz_corner / 4],
                     AscendC::DataCopyParams(strips, height / 4, (whole - height) / 4, 0));
        }
    }

    // One base block of the tile.
    inline void load(const AscendC::LocalTensor<T>& l0, const Tile& tile, Range side, Range k) const {
        const Range in_side{side.first - tile.side.first, side.count}, in_k{k.first - tile.k.first, k.count};
        const Range rows = is_k_inner ? in_side : in_k, columns = is_k_inner ? in_k : in_side;
        const uint32_t height = height_of(tile), down = count_of(rows.count, 16),
                       across = count_of(columns.count, kLine);
        const uint32_t first_strip = tile.offset + columns.first * height, corner = first_strip + rows.first * kLine;
        if constexpr (kIs950) {
            static_assert(kPacked == 1 && !Type::wb_is_sparse, "the 950's cube takes neither int4 nor sparse matrices");
            if (height % 16)
                refuse_tiling("on the 950, only a baseK that is a multiple of 16 is simulated", Site::here());
            // A transposing load takes whole squares.
            const uint32_t tall = is_k_inner ? down : padded(down, kSquare / 16),
                           wide = is_k_inner ? across : padded(across, kSquare / kLine);
            LoadData(
                l0, l1[corner],
                AscendC::LoadData2DParamsV2(0, 0, tall, wide, height / 16, count_of(side.count, 16), !is_k_inner, 0));
        } else if (!kIsA && is_k_inner) {
            const uint32_t together = down * 16 == height && down * across < 256 ? across : 1;
            for (uint32_t strip = 0; strip < across; strip += together) {
                const AscendC::LoadData2DParams fractals(0, down * together, 1, 0, 0, false, 0);
                const uint32_t from = corner + strip * height * kLine;
                if constexpr (Type::wb_is_sparse) {
                    LoadDataWithSparse(l0[strip * down * kFractal], l1[from], l1_index[from / 4], fractals);
                } else {
                    LoadData(l0[strip * down * kFractal], l1[from], fractals);
                }
            }
        } else if (sizeof(T) == 1 && !is_k_inner) {
            constexpr uint32_t kPieces = kSquare / 16;
            const uint32_t squares = count_of(rows.count, kSquare);
            for (uint32_t step = 0; step < squares; ++step) {
                LoadDataWithTranspose(
                    l0[step * (kIsA ? 1 : kPieces * across) * kFractal], l1[corner + step * kPieces * kFractal],
                    {0, across, height / kSquare, (kIsA ? squares : 1) * kPieces - 1, kIsA ? squares - 1 : 0});
            }
        } else {
            AscendC::LoadData3DParamsV2<Unit> image;
            image.l1H = 1, image.l1W = height;
            image.channelSize = image.kExtension = across * kLine / kPacked;
            image.mStartPt = rows.first, image.mExtension = kIsA ? down * 16 : padded(rows.count, kLine);
            image.enTranspose = !is_k_inner;
            LoadData(l0.template ReinterpretCast<Unit>(), l1[first_strip].template ReinterpretCast<Unit>(), image);
        }
    }
};

}  // namespace wbsim::matmul
