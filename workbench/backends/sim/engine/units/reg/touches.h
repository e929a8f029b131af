// The last loads, or the last stores, that a vector function has made of each block of UB.
#pragma once

#include <vector>

#include "units/reg/value.h"

namespace wbsim::reg {

// Loads and stores are numbered together.
struct Touch {
    uint64_t number;
    const void* by;  // the register
    uint32_t bytes;  // a bit for each in the block
    SiteId site;
};

// Kept field by field, so that the blocks of a whole register are tested and set at once.
class Touches {
  public:
    static constexpr uint32_t kWhole = ~0u;

    // Accesses up to `number` no longer matter.
    void begin(size_t blocks, uint64_t number) {
        numbers_.resize(blocks), by_.resize(blocks), bytes_.resize(blocks), sites_.resize(blocks);
        earlier_.resize(blocks);
        begun_ = number;
    }

    template <uint32_t kBlocks>
    void set(uint32_t first, Touch touch) {
        std::fill_n(&numbers_[first], kBlocks, touch.number), std::fill_n(&by_[first], kBlocks, touch.by);
        std::fill_n(&bytes_[first], kBlocks, touch.bytes), std::fill_n(&sites_[first], kBlocks, touch.site);
    }
    void add(uint32_t block, Touch touch) {
        if (touch.bytes != kWhole) keep_beside(block, touch.bytes);
        set<1>(block, touch);
    }

    // No two of them share a byte.
    template <class Visit>
    void for_each(uint32_t block, Visit visit) const {
        visit(last(block));
        if (bytes_[block] != kWhole) std::for_each(earlier_[block].begin(), earlier_[block].end(), visit);
    }

    // False if none but `reg` has touched a register's blocks since an access.
    bool may_have_others(uint32_t first, uint64_t since, const void* reg) const {
        uint64_t found = 0;
        for (size_t i = first; i < size_t(first) + kBytes / kBlockBytes; ++i)
            found |= (numbers_[i] > since) & ((by_[i] != reg) | (bytes_[i] != kWhole));
        return found;
    }

  private:
    Touch last(uint32_t block) const { return {numbers_[block], by_[block], bytes_[block], sites_[block]}; }

    // Keeps what is known of a block's other bytes.
    __attribute__((noinline)) void keep_beside(uint32_t block, uint32_t bytes) {
        std::vector<Touch>& kept = earlier_[block];
        if (bytes_[block] == kWhole) kept.clear();
        kept.push_back(last(block));
        for (Touch& one : kept) one.bytes &= ~bytes;
        const auto is_gone = [&](const Touch& one) { return !one.bytes || one.number <= begun_; };
        kept.erase(std::remove_if(kept.begin(), kept.end(), is_gone), kept.end());
    }

    std::vector<uint64_t> numbers_;
    std::vector<const void*> by_;
    std::vector<uint32_t> bytes_;
    std::vector<SiteId> sites_;
    std::vector<std::vector<Touch>> earlier_;  // of a block whose last touch took only part of it
    uint64_t begun_ = 0;
};

}  // namespace wbsim::reg
