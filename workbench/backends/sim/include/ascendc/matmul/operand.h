// Which parts of one input L1 holds.
//
// MDL has one or two packets of stepM x stepKa base blocks, each filled by one copy. The other configs copy a base
// block at a time. They keep as many as the depth allows for as long as the band of C lasts, and if those are not
// all, the last two places take the rest in turn.
#pragma once

#include "ascendc/matmul/tile.h"

namespace wbsim::matmul {

template <class Spec, bool kIsA>
class Operand {
    using Mover = TileMover<Spec, kIsA>;
    using Type = typename Mover::Type;
    using T = typename Spec::T;
    using Tiling = AscendC::tiling::TCubeTiling;
    static constexpr bool kLoadsPackets = Spec::kLoadsPackets;
    static constexpr auto kCallback = kIsA ? Spec::Callbacks::CopyA1Ptr : Spec::Callbacks::CopyB1Ptr;
    static constexpr uint32_t kThinning = Type::wb_is_sparse ? 2 : 1;

  public:
    WB_INLINE static uint32_t bytes_for(const Tiling& t) {
        return kIsInL1<Type> ? 0 : bytes_in<T>(elements_for(t)) + Type::wb_is_sparse * elements_for(t) / 4;
    }

    inline void place(const Tiling& t, uint32_t address) {
        base_side_ = kIsA ? t.baseM : t.baseN, base_k_ = t.baseK / kThinning;
        depth_ = kIsA ? t.depthA1 : t.depthB1;
        sides_ = kLoadsPackets ? (kIsA ? t.stepM : t.stepN) : 1;
        steps_ = kLoadsPackets ? (kIsA ? t.stepKa : t.stepKb) : 1;
        slots_ = least(2, depth_ / (sides_ * steps_)), kept_ = current_ = 0;
        mover_.k_unit = base_k_ % 16 ? Mover::kLine : Mover::kSquare;
        if constexpr (kIsInL1<Type>) return;
        mover_.l1 = {AscendC::TPosition::A1, address, elements_for(t)};
        if (Type::wb_is_sparse)
            mover_.l1_index = {AscendC::TPosition::A1, address + elements_for(t), elements_for(t) / 4};
    }

    inline void begin(Problem& problem, Site site) {
        const Tiling& t = problem.tiling;
        Input& input = kIsA ? problem.a : problem.b;
        const bool is_k_inner = mover_.is_k_inner = input.is_transposed != kIsA;
        const uint32_t whole_side = kIsA ? t.M : t.N, whole_k = (kIsA ? t.Ka : t.Kb) / kThinning;
        side_ = kIsA ? t.singleCoreM : t.singleCoreN, k_ = t.singleCoreK / kThinning;
        user_info_ = problem.user_info, user_data_ = problem.user_data;
        mover_.gm = tensor_of<T>(input.gm), mover_.gm_index = tensor_of<uint8_t>(problem.sparse_index);
        mover_.whole_rows = is_k_inner ? whole_side : whole_k;
        mover_.pitch = input.pitch ? input.pitch : is_k_inner ? whole_k : whole_side;
        if (!std::exchange(input.is_new, false) && is_begun_) return;
        forget(), is_begun_ = true;
        if constexpr (kIsInL1<Type>) {
            tile_ = {{0, side_}, {0, k_}, 0};
            mover_.l1 = {AscendC::TPosition::A1, input.l1_address,
                         mover_.height_of(tile_) * padded(is_k_inner ? k_ : side_, Mover::kLine)};
        } else if constexpr (!kLoadsPackets) {
            divide_depth(problem, site);
        }
    }
    // What the side is padded to in L0.
    WB_INLINE uint32_t side_unit() const { return mover_.is_k_inner ? 16 : Mover::kSquare; }
    WB_INLINE bool is_k_inner() const { return mover_.is_k_inner; }
    // Equal for the same base block of the same input.
    WB_INLINE uint64_t name_of(Range side, Range k) const {
        return inputs_ << 40 | uint64_t(side.first) << 12 | k.first / 8;
    }

    // Has a base block in L1, or on its way. Returns whether there is a copy to wait for.
    inline bool fetch(Range side, Range k, Site site) {
        if constexpr (kIsInL1<Type>) return false;
        const uint32_t across = side.first / (sides_ * base_side_), along = k.first / kThinning / (steps_ * base_k_);
        if constexpr (!kLoadsPackets) {
            const uint32_t place = across % band_ * count_of(k_, base_k_) + along;
            if (place < kept_) return keep(place, across, along, site);
        }
        if (!kLoadsPackets || !packets_[current_].holds(across, along)) {
            packets_[current_].guard.release(site);
            current_ = (current_ + 1) % slots_;
            packets_[current_].guard.acquire(site);
            if (!kLoadsPackets || !packets_[current_].holds(across, along)) fill(current_, across, along, site);
        }
        tile_ = packets_[current_].tile;
        return std::exchange(packets_[current_].is_arriving, false);
    }

    // doMTE2Preload: where a packet covers K, the next one along the side starts to arrive as this one is first used.
    inline void preload(Site site) {
        const uint32_t next = packets_[current_].across + 1, other = 1 - current_;
        if (kIsInL1<Type> || slots_ < 2 || steps_ * base_k_ < k_ || next * sides_ * base_side_ >= side_) return;
        if (packets_[other].holds(next, 0)) return;
        packets_[other].guard.acquire(site);
        fill(other, next, 0, site);
    }

    WB_INLINE void load(const AscendC::LocalTensor<T>& l0, Range side, Range k) const {
        mover_.load(l0, tile_, side, {k.first / kThinning, k.count / kThinning});
    }

    inline void end(Site site) {
        if constexpr (!kIsInL1<Type>) {
            packets_[current_].guard.release(site);
            for (Packet& packet : packets_) settle(packet), packet.guard.acquire(site);
            clear_kept(site);
        }
        forget(), is_begun_ = false;
    }

  private:
    static constexpr uint32_t kNone = ~0u, kMostKept = 1024;  // as many fractals fill L1

    struct Packet {
        uint32_t across = kNone, along;
        Tile tile;
        bool is_arriving = false;
        Guard<kMte1, kMte2> guard;

        WB_INLINE bool holds(uint32_t side, uint32_t k) const { return across == side && along == k; }
    };

    WB_INLINE static uint32_t elements_for(const Tiling& t) {
        return (kIsA ? t.depthA1 * t.baseM : t.depthB1 * t.baseN) * t.baseK / kThinning;
    }
    WB_INLINE void forget() { packets_[0].across = packets_[1].across = kept_band_ = kNone, ++inputs_; }
    // A preloaded packet that nothing came to use.
    WB_INLINE static void settle(Packet& packet) {
        if (std::exchange(packet.is_arriving, false)) AscendC::PipeBarrier<PIPE_MTE2>();
    }

    inline void divide_depth(const Problem& problem, Site site) {
        const Tiling& t = problem.tiling;
        const uint32_t steps = problem.steps(), step = kIsA ? t.stepM : t.stepN;
        const bool alternates = steps == 1 && depth_ == 2 && !Type::ibShare;
        const uint32_t kept = depth_ >= steps * step && !alternates ? depth_ : depth_ > 2 ? depth_ - 2 : 0;
        if (least(kept, kMostKept) != kept_) end(site), is_begun_ = true, current_ = 0;
        kept_ = least(kept, kMostKept), slots_ = least(2, depth_ - kept_);
        band_ = Type::ibShare && kept_ >= steps ? kept_ / steps : (t.iterateOrder == 0) == kIsA ? 1 : step;
    }

    inline bool keep(uint32_t place, uint32_t across, uint32_t along, Site site) {
        if (slots_) packets_[current_].guard.release(site);
        if (across / band_ != kept_band_) clear_kept(site), kept_band_ = across / band_;
        tile_ = tile_at(across, along, place);
        if (is_kept_[place / 64] >> place % 64 & 1) return false;
        is_kept_[place / 64] |= uint64_t(1) << place % 64, keeps_any_ = true;
        copy_in(tile_, site);
        return true;
    }
    // The kept blocks are one buffer, so the first of the next band waits for the last use of any.
    inline void clear_kept(Site site) {
        if (!std::exchange(keeps_any_, false)) return;
        order({kMte1, kMte2}, site);
        __builtin_memset(is_kept_, 0, sizeof is_kept_);
    }

    inline void fill(uint32_t slot, uint32_t across, uint32_t along, Site site) {
        Packet& packet = packets_[slot];
        settle(packet);
        packet.across = across, packet.along = along, packet.is_arriving = true;
        copy_in(packet.tile = tile_at(across, along, kept_ + slot), site);
    }

    WB_INLINE Tile tile_at(uint32_t across, uint32_t along, uint32_t place) const {
        const uint32_t side = sides_ * base_side_, k = steps_ * base_k_;
        return {Range::part(across, side, side_), Range::part(along, k, k_), place * side * k};
    }

    WB_INLINE void copy_in(const Tile& tile, Site site) const {
        if constexpr (kIsGiven<kCallback>) {
            const int across = tile.side.first / base_side_, along = tile.k.first / base_k_;
            const int side = tile.side.count, k = tile.k.count;
            call_back(site, kCallback, mover_.l1[tile.offset].template ReinterpretCast<int8_t>(),
                      mover_.gm.GetPhyAddr(), kIsA ? across : along, kIsA ? along : across, kIsA ? side : k,
                      kIsA ? k : side, user_info_, user_data_);
        } else {
            mover_.copy_in(tile);
        }
    }

    Mover mover_;
    Tile tile_;  // which holds the block that was fetched last
    uint32_t side_, k_, base_side_, base_k_, depth_;
    uint32_t sides_, steps_, slots_, current_ = 0;  // base blocks in a packet; packets
    Packet packets_[2];
    uint32_t kept_, band_, kept_band_;  // places for kept blocks; base blocks along the side that share them
    uint64_t is_kept_[kLoadsPackets ? 1 : kMostKept / 64] = {};
    uint64_t inputs_ = 1, user_info_, user_data_;
    bool keeps_any_ = false, is_begun_ = false;
};

}  // namespace wbsim::matmul
