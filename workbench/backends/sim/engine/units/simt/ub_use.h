// The bytes of UB that a block of threads has touched, for the checks between pipes.
#pragma once

#include "machine/core.h"

namespace wbsim {
class Instruction;
}

namespace wbsim::simt {

class UbUse {
  public:
    explicit UbUse(Core& core) : blocks_(2 * (core.ub().size / kBlockBytes)) {}

    // The bytes lie in one block of 32 B.
    void note(LocalRef ref, uint32_t bytes, bool writes, SiteId site) {
        const uint32_t index = writes * uint32_t(blocks_.size() / 2) + ref.address / kBlockBytes;
        Touch& touch = blocks_[index];
        if (!touch.bytes) touch = {0, ref.buffer, site}, touched_.push_back(index);
        touch.bytes |= uint32_t(low_bits(bytes) << ref.address % kBlockBytes);
    }
    void end(Instruction& job);

  private:
    struct Touch {
        uint32_t bytes;  // a bit for each
        uint32_t buffer;
        SiteId site;  // of the first access
    };

    std::vector<Touch> blocks_;  // those read, and then those written
    std::vector<uint32_t> touched_;
};

}  // namespace wbsim::simt
