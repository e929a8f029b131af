// Batches of products: where each matrix lies in its layout, and which ones go together.
#pragma once

#include "ascendc/matmul/drain.h"

namespace wbsim::matmul {

struct Batch {
    uint32_t a = 1, b = 1;                // matrices of each input, in one loop
    uint32_t a_stride = 0, b_stride = 0;  // between them, in elements; 0 for that of the layout
    uint32_t loops = 1;
};

// The axes of a tiling's ALayoutInfo, BLayoutInfo or CLayoutInfo.
struct Axes {
    uint32_t b, s, n, g, d;

    // 0 where a matrix's rows follow each other.
    WB_INLINE uint32_t pitch(LayoutMode layout) const {
        return layout == LayoutMode::BSNGD ? n * g * d : layout == LayoutMode::SBNGD ? b * n * g * d : 0;
    }
    WB_INLINE uint64_t offset_of(uint64_t matrix, LayoutMode layout, uint64_t size) const {
        if (layout == LayoutMode::BSNGD) return (matrix / (n * g) * s * n * g + matrix % (n * g)) * d;
        return matrix * (layout == LayoutMode::SBNGD ? d : size);
    }
};

template <class Spec>
class Batches {
    using To = Placing<Spec>;

  public:
    inline Batches(const Problem& whole, const Batch& batch) : whole_(whole), batch_(batch) {
        const auto& t = whole.tiling;
        const auto axes = [](int b, int s, int n, int g, int d) {
            return Axes{uint32_t(b), uint32_t(s), uint32_t(n > 0 ? n : 1), uint32_t(g > 0 ? g : 1), uint32_t(d)};
        };
        a_ = axes(t.ALayoutInfoB, t.ALayoutInfoS, t.ALayoutInfoN, t.ALayoutInfoG, t.ALayoutInfoD);
        b_ = axes(t.BLayoutInfoB, t.BLayoutInfoS, t.BLayoutInfoN, t.BLayoutInfoG, t.BLayoutInfoD);
        c_ = axes(t.CLayoutInfoB, t.CLayoutInfoS1, t.CLayoutInfoN, t.CLayoutInfoG, To::width_of(t.CLayoutInfoS2));
    }

    WB_INLINE uint32_t products() const { return batch_.a > batch_.b ? batch_.a : batch_.b; }
    // Where C has no G axis and an input has, the products along it are summed.
    WB_INLINE uint32_t terms() const { return c_.g != 1 ? 1 : a_.g > b_.g ? a_.g : b_.g; }
    WB_INLINE uint32_t results() const { return products() / terms(); }
    WB_INLINE uint64_t result_size() const {
        return uint64_t(whole_.tiling.singleCoreM) * To::width_of(whole_.tiling.singleCoreN);
    }
    WB_INLINE bool is_legal() const {
        return batch_.a && batch_.b && products() % batch_.a == 0 && products() % batch_.b == 0 &&
               products() % terms() == 0;
    }

    inline Problem product(uint32_t loop, uint32_t index) const {
        Problem one = whole_;
        auto& t = one.tiling;
        t.M = t.singleCoreM, t.N = t.singleCoreN, t.Ka = t.Kb = t.singleCoreK;
        one.c_pitch = c_.pitch(Spec::C::layout);
        select<typename Spec::A>(one.a, a_, batch_.a, batch_.a_stride, loop, index, t.M, !one.a.is_transposed);
        select<typename Spec::B>(one.b, b_, batch_.b, batch_.b_stride, loop, index, t.N, one.b.is_transposed);
        if (one.bias.ref.pointer && Spec::kConfig.isBiasBatch)
            one.bias.ref.pointer += uint64_t(loop * results() + index / terms()) * t.N * sizeof(typename Spec::Bias);
        return one;
    }
    WB_INLINE Output result(Output first, uint32_t loop, uint32_t index) const {
        const uint64_t offset = c_.offset_of(loop * results() + index, Spec::C::layout, result_size());
        first.gm.ref.pointer += offset * sizeof(typename Spec::Out);
        return first;
    }

  private:
    // The smaller batch is broadcast: each of its matrices is repeated along G, and all of them along N or B.
    template <class Type>
    WB_INLINE void select(Input& input, const Axes& axes, uint32_t count, uint32_t stride, uint32_t loop,
                          uint32_t index, uint32_t side, bool is_k_inner) const {
        using T = typename Spec::T;
        const bool repeats_each = Type::layout == LayoutMode::NORMAL || a_.g != b_.g;
        const uint64_t matrix = loop * count + (repeats_each ? index / (products() / count) : index % count);
        const uint32_t k = whole_.tiling.singleCoreK, rows = is_k_inner ? side : k, columns = is_k_inner ? k : side;
        const uint64_t size = Type::format == CubeFormat::NZ || kIsInL1<Type>
                                  ? uint64_t(padded(rows, 16)) * padded(columns, 256 / kBitsOf<T>)
                                  : uint64_t(rows) * columns;
        const uint64_t bytes = bytes_in<T>(stride ? matrix * stride : axes.offset_of(matrix, Type::layout, size));
        input.gm.ref.pointer += bytes, input.l1_address += uint32_t(bytes);
        input.pitch = axes.pitch(Type::layout), input.is_new = true;
    }

    const Problem& whole_;
    Batch batch_;
    Axes a_, b_, c_;
};

}  // namespace wbsim::matmul
