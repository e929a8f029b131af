// A heap of things that happen at a time. Those at one time leave in the order they came.
#pragma once

#include <vector>

#include "machine/types.h"

namespace wbsim {

class EarliestFirst {
  public:
    struct Entry {
        double at_ns;
        uint32_t what;
    };

    bool empty() const { return keys_.empty(); }

    // No time is negative, so times sort as their bits do.
    void push(Entry entry) {
        keys_.emplace_back();
        rise(keys_.size() - 1, Key(bit_cast<uint64_t>(entry.at_ns)) << 64 | uint64_t(pushed_++) << 32 | entry.what);
    }

    // Which child is earlier is a coin toss, so the way down takes no branch on it.
    Entry pop() {
        const Key first = keys_.front(), last = keys_.back();
        const size_t size = keys_.size() - 1;
        size_t hole = 0;
        for (size_t child = 1; child < size; hole = child, child = 2 * child + 1) {
            child += keys_[child + 1] < keys_[child];
            if (child == size) break;
            keys_[hole] = keys_[child];
        }
        rise(hole, last);
        keys_.pop_back();
        return {bit_cast<double>(uint64_t(first >> 64)), uint32_t(first)};
    }

  private:
    using Key = __uint128_t;

    void rise(size_t hole, Key key) {
        for (; hole && key < keys_[(hole - 1) / 2]; hole = (hole - 1) / 2) keys_[hole] = keys_[(hole - 1) / 2];
        keys_[hole] = key;
    }

    std::vector<Key> keys_;
    uint32_t pushed_ = 0;
};

}  // namespace wbsim
