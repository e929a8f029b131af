// One input of a Matmul object on its way from GM through L1 to L0.
#pragma once

#include "ascendc/matmul/problem.h"

namespace wbsim::matmul {

// "Side" is M for A, and N for B. L1 holds one or two packets, each of `sides` x `steps` base blocks, as Nz of the
// matrix as it is stored. MDL fills a packet with one copy, and the other configs a block at a time, as it is needed.
template <class Type, bool kIsA, bool kLoadsPackets, bool kHasLongRows>
class Operand {
    using T = typename Type::T;
    static constexpr uint32_t kLine = 32 / sizeof(T), kSquare = kLine > 16 ? kLine : 16;

  public:
    // Returns where its part of L1 ends.
    inline uint32_t place(const AscendC::tiling::TCubeTiling& t, uint32_t address) {
        const uint32_t depth = kIsA ? t.depthA1 : t.depthB1, all_steps = count_of(t.singleCoreK, t.baseK);
        base_side_ = kIsA ? t.baseM : t.baseN, base_k_ = t.baseK;
        sides_ = kLoadsPackets ? (kIsA ? t.stepM : t.stepN) : 1;
        steps_ = kLoadsPackets                     ? (kIsA ? t.stepKa : t.stepKb)
                 : all_steps && depth >= all_steps ? all_steps
                 : depth > 1                       ? depth / 2
                                                   : 1;
        slots_ = least(2, depth / (sides_ * steps_));
        slot_elements_ = sides_ * base_side_ * steps_ * base_k_;
        l1_ = AscendC::LocalTensor<T>(AscendC::TPosition::A1, address, depth * base_side_ * base_k_);
        forget();
        return address + l1_.GetLength();
    }

    WB_INLINE void forget() { packets_[0].number = packets_[1].number = kNone; }
    inline void begin(Input& input, const AscendC::tiling::TCubeTiling& t) {
        if (input.is_new) forget();
        input.is_new = false;
        gm_ = tensor_of<T>(input.gm);
        is_k_inner_ = input.is_transposed != kIsA;
        side_ = kIsA ? t.singleCoreM : t.singleCoreN, k_ = t.singleCoreK;
        const uint32_t whole_side = kIsA ? t.M : t.N, whole_k = kIsA ? t.Ka : t.Kb;
        whole_rows_ = is_k_inner_ ? whole_side : whole_k, pitch_ = is_k_inner_ ? whole_k : whole_side;
    }
    // What the side is padded to in L0.
    WB_INLINE uint32_t side_unit() const { return is_k_inner_ ? 16 : kSquare; }
    WB_INLINE bool is_k_inner() const { return is_k_inner_; }

    // Has a base block in L1, or on its way. Returns whether it has issued a copy.
    inline bool fetch(Range side, Range k, Site site) {
        const uint32_t side_index = side.first / (sides_ * base_side_), k_index = k.first / (steps_ * base_k_);
        const uint64_t number = uint64_t(side_index) << 32 | k_index;
        if (packets_[current_].number != number) {
            packets_[current_].guard.release(site);
            current_ = (current_ + 1) % slots_;
            Packet& next = packets_[current_];
            next.guard.acquire(site);
            if (next.number != number) {
                next.number = number, next.loaded_k = 0;
                next.side = Range::part(side_index, sides_ * base_side_, side_);
                next.k = Range::part(k_index, steps_ * base_k_, k_);
            }
        }
        Packet& packet = packets_[current_];
        if (k.first - packet.k.first < packet.loaded_k) return false;
        const Range wanted = kLoadsPackets ? packet.k : k;
        copy_in(packet, wanted);
        packet.loaded_k = wanted.first + wanted.count - packet.k.first;
        return true;
    }

    inline void load(const AscendC::LocalTensor<T>& l0, Range side, Range k) const {
        const Packet& packet = packets_[current_];
        const AscendC::LocalTensor<T> l1 = l1_[current_ * slot_elements_];
        const Range in_side{side.first - packet.side.first, side.count}, in_k{k.first - packet.k.first, k.count};
        const Range rows = is_k_inner_ ? in_side : in_k, columns = is_k_inner_ ? in_k : in_side;
        const uint32_t height = height_of(packet), down = count_of(rows.count, 16),
                       across = count_of(columns.count, kLine);
        const auto corner = l1[columns.first * height + rows.first * kLine];
        if (!kIsA && is_k_inner_) {
            const uint32_t together = down * 16 == height && down * across < 256 ? across : 1;
            for (uint32_t strip = 0; strip < across; strip += together) {
                LoadData(l0[strip * down * 16 * kLine], corner[strip * height * kLine],
                         AscendC::LoadData2DParams(0, down * together, 1, 0, 0, false, 0));
            }
        } else if (sizeof(T) == 1 && !is_k_inner_) {
            const uint32_t squares = count_of(rows.count, kSquare);
            for (uint32_t step = 0; step < squares; ++step) {
                LoadDataWithTranspose(
                    l0[step * (kIsA ? 1 : 2 * across) * 512], corner[step * 1024],
                    {0, across, height / kSquare, kIsA ? 2 * squares - 1 : 1, kIsA ? squares - 1 : 0});
            }
        } else {
            AscendC::LoadData3DParamsV2<T> image;
            image.l1H = 1, image.l1W = height;
            image.channelSize = image.kExtension = across * kLine;
            image.mStartPt = rows.first, image.mExtension = kIsA ? down * 16 : padded(rows.count, kLine);
            image.enTranspose = !is_k_inner_;
            LoadData(l0, l1[columns.first * height], image);
        }
    }

    WB_INLINE void end(Site site) {
        packets_[current_].guard.release(site);
        for (Packet& packet : packets_) packet.guard.acquire(site);
        forget();
    }

  private:
    static constexpr uint64_t kNone = ~uint64_t(0);

    struct Packet {
        uint64_t number = kNone;
        Range side, k;
        uint32_t loaded_k;
        Guard<kMte1, kMte2> guard;
    };

    WB_INLINE uint32_t height_of(const Packet& packet) const {
        return is_k_inner_ ? padded(packet.side.count, 16) : padded(packet.k.count, kLine < 16 ? kLine : kSquare);
    }

    inline void copy_in(const Packet& packet, Range k) const {
        const Range rows = is_k_inner_ ? packet.side : k, columns = is_k_inner_ ? k : packet.side;
        const uint32_t height = height_of(packet), done = k.first - packet.k.first;
        const auto to = l1_[current_ * slot_elements_ + done * (is_k_inner_ ? height : kLine)];
        if constexpr (Type::format == CubeFormat::NZ) {
            const uint32_t whole = padded(whole_rows_, 16);
            DataCopy(to, gm_[uint64_t(columns.first) * whole + rows.first * kLine],
                     AscendC::DataCopyParams(count_of(columns.count, kLine), rows.count, whole - rows.count,
                                             height - rows.count));
        } else {
            const uint32_t together = kHasLongRows && pitch_ > UINT16_MAX ? 1 : rows.count;
            for (uint32_t row = 0; row < rows.count; row += together) {
                DataCopy(to[row * kLine], gm_[uint64_t(rows.first + row) * pitch_ + columns.first],
                         AscendC::Nd2NzParams(1, together, columns.count, 0, together > 1 ? pitch_ : 0, height, 1, 0));
            }
        }
    }

    AscendC::GlobalTensor<T> gm_;
    AscendC::LocalTensor<T> l1_;
    bool is_k_inner_;
    uint32_t side_, k_, whole_rows_, pitch_;
    uint32_t base_side_, base_k_, sides_, steps_, slots_, slot_elements_, current_ = 0;
    Packet packets_[2];
};

}  // namespace wbsim::matmul
