// Cooperative groups: a block, or some lanes of one warp.
#pragma once

#include "ascendc/simt/bits.h"
#include "ascendc/simt/warp.h"

namespace cooperative_groups {

enum class group_type : unsigned { thread_block_type, tiled_group_type, coalesced_group_type };

class thread_group {
  public:
    WB_INLINE thread_group(group_type type, uint32_t lanes, uint32_t rank, uint32_t siblings)
        : type_(type), lanes_(lanes), rank_(rank), siblings_(siblings) {}

    WB_INLINE group_type get_type() const { return type_; }
    WB_INLINE unsigned long long num_threads() const {
        return is_block() ? blockDim.x * blockDim.y * blockDim.z : __popc(lanes_);
    }
    WB_INLINE unsigned long long size() const { return num_threads(); }
    WB_INLINE unsigned long long thread_rank() const {
        return is_block() ? wbsim::simt::thread_number() : __popc(lanes_ & lanemask_lt());
    }
    WB_INLINE unsigned meta_group_rank() const { return rank_; }
    WB_INLINE unsigned meta_group_size() const { return siblings_; }
    WB_INLINE void sync(WB_SITE) const { is_block() ? asc_syncthreads(site) : void(asc_activemask(site)); }

    // The part of `size` threads in a row that holds this one.
    WB_INLINE thread_group wb_tile(unsigned size) const {
        const unsigned rank = unsigned(thread_rank());
        uint32_t lanes = is_block() ? uint32_t((1ull << size) - 1) << (laneid() - rank % size) : 0;
        for (unsigned place = 0; !is_block() && place < size; ++place) lanes |= bit_of(rank - rank % size + place);
        const group_type type = is_block() ? group_type::tiled_group_type : type_;
        return {type, lanes, rank / size, unsigned(num_threads() + size - 1) / size};
    }

  protected:
    WB_INLINE bool is_block() const { return type_ == group_type::thread_block_type; }
    // Of the lane with this rank, or 0.
    WB_INLINE uint32_t bit_of(unsigned rank) const {
        uint32_t left = lanes_;
        for (; left && rank; --rank) left &= left - 1;
        return left & -left;
    }

    group_type type_;
    uint32_t lanes_, rank_, siblings_;
};

class thread_block : public thread_group {
  public:
    WB_INLINE thread_block() : thread_group(group_type::thread_block_type, 0, 0, 1) {}

    WB_INLINE static void sync(WB_SITE) { asc_syncthreads(site); }
    WB_INLINE static unsigned thread_rank() { return wbsim::simt::thread_number(); }
    WB_INLINE static unsigned num_threads() { return blockDim.x * blockDim.y * blockDim.z; }
    WB_INLINE static unsigned size() { return num_threads(); }
    WB_INLINE static dim3 group_index() { return blockIdx; }
    WB_INLINE static dim3 thread_index() { return threadIdx; }
    WB_INLINE static dim3 dim_threads() { return blockDim; }
    WB_INLINE static dim3 group_dim() { return blockDim; }
};

class coalesced_group : public thread_group {
  public:
    WB_INLINE explicit coalesced_group(const thread_group& lanes) : thread_group(lanes) {}

    template <class T>
    WB_INLINE T shfl(T value, int rank, WB_SITE) const {
        return from(value, unsigned(rank) % unsigned(size()), site);
    }
    template <class T>
    WB_INLINE T shfl_up(T value, unsigned delta, WB_SITE) const {
        return from(value, unsigned(thread_rank()) - delta, site);
    }
    template <class T>
    WB_INLINE T shfl_down(T value, unsigned delta, WB_SITE) const {
        return from(value, unsigned(thread_rank()) + delta, site);
    }
    WB_INLINE int any(int predicate, WB_SITE) const { return (asc_ballot(predicate, site) & lanes_) != 0; }
    WB_INLINE int all(int predicate, WB_SITE) const { return !any(!predicate, site); }
    // A bit for each rank.
    WB_INLINE unsigned ballot(int predicate, WB_SITE) const {
        const uint32_t votes = asc_ballot(predicate, site);
        unsigned packed = 0, rank = 0;
        for (uint32_t left = lanes_; left; left &= left - 1) packed |= unsigned((votes & left & -left) != 0) << rank++;
        return packed;
    }

    WB_INLINE coalesced_group wb_part(bool predicate, wbsim::Site site) const {
        const uint32_t votes = asc_ballot(predicate, site);
        return coalesced_group({group_type::coalesced_group_type, lanes_ & (predicate ? votes : ~votes), predicate, 2});
    }

  protected:
    // A rank outside the group gives the thread its own value.
    template <class T>
    WB_INLINE T from(T value, unsigned rank, wbsim::Site site) const {
        return T(asc_shfl(value, rank < size() ? __ffs(bit_of(rank)) - 1 : laneid(), warpSize, site));
    }
};

template <unsigned kSize, class Parent = void>
class thread_block_tile : public coalesced_group {
    static_assert(kSize && kSize <= 32 && !(kSize & (kSize - 1)), "a tile's size is a power of two up to 32");

  public:
    WB_INLINE explicit thread_block_tile(const thread_group& lanes) : coalesced_group(lanes) {}
    template <class Other>
    WB_INLINE thread_block_tile(const thread_block_tile<kSize, Other>& same) : coalesced_group(same) {}

    WB_INLINE static constexpr unsigned long long num_threads() { return kSize; }
    WB_INLINE static constexpr unsigned long long size() { return kSize; }
    template <class T>
    WB_INLINE T shfl_xor(T value, unsigned mask, WB_SITE) const {
        return T(asc_shfl_xor(value, mask, kSize, site));
    }
};

WB_INLINE thread_block this_thread_block() { return {}; }
WB_INLINE coalesced_group coalesced_threads(WB_SITE) {
    return coalesced_group({group_type::coalesced_group_type, asc_activemask(site), 0, 1});
}
template <unsigned kSize, class Parent>
WB_INLINE thread_block_tile<kSize, Parent> tiled_partition(const Parent& parent) {
    return thread_block_tile<kSize, Parent>(parent.wb_tile(kSize));
}
WB_INLINE thread_group tiled_partition(const thread_group& parent, unsigned size) { return parent.wb_tile(size); }
WB_INLINE coalesced_group tiled_partition(const coalesced_group& parent, unsigned size) {
    return coalesced_group(parent.wb_tile(size));
}
WB_INLINE coalesced_group binary_partition(const coalesced_group& group, bool predicate, WB_SITE) {
    return group.wb_part(predicate, site);
}

}  // namespace cooperative_groups
