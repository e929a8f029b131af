// The unit flag: a full or empty bit on each part of L0C, which orders Mmad and Fixpipe in place of M_FIX and FIX_M.
#pragma once

#include "units/cube/access.h"

namespace wbsim::cube {

// One instruction's use of the bits. Mmad waits for empty ones and Fixpipe for full ones, and mode 3 turns them.
class UnitFlags {
  public:
    UnitFlags(Core& core, const char* call, Pipe pipe, uint8_t mode);

    // Orders the instruction after whatever last turned the bits under these bytes of L0C.
    void await(LocalRef ref, const Stretches& stretches);
    bool has_to_wait() const { return waits_; }
    bool turns() const { return mode_ == 3; }

    // The two instructions overlap: each starts once the other has begun, and cannot end before it.
    void time_wait_for_start() const;
    void time_wait_for_end() const;
    void note_start();
    // After the instruction's accesses and its work.
    void finish();

  private:
    Core& core_;
    const char* call_;
    const Pipe pipe_, other_;
    const uint8_t mode_;
    std::vector<uint32_t> fractals_;
    bool waits_ = false;
    uint64_t awaited_start_ = 0, awaited_end_ = 0;
    std::optional<uint64_t> started_;
};

// At the end of a block.
void report_full_units(Core& core);

}  // namespace wbsim::cube
