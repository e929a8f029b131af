// One memory inside a core, such as UB: its bytes, its shadow, and how the running block has divided it.
#pragma once

#include "checks/local_shadow.h"
#include "machine/architectures.h"
#include "memory/buffers.h"
#include "memory/pages.h"

namespace wbsim {

class LocalMemory {
  public:
    // Kernels cut a pointer to 32 bits to get its address in the memory.
    static constexpr uintptr_t kAlignment = uintptr_t(1) << 32;

    // The hardware has whole KiB, of which a kernel may use `capacity_bytes`, and may have more above them.
    LocalMemory(Memory which, uint32_t capacity_bytes, uint32_t spill_bytes = 0)
        : id(which),
          whole_bytes(uint32_t(round_up(capacity_bytes, 1024))),
          size(whole_bytes ? whole_bytes + spill_bytes : 0),
          capacity_(capacity_bytes),
          bytes_(size ? size + kRepeatBytes : 0, kAlignment),
          shadow(kMemoryPaths[which], size) {}

    uint32_t capacity() const { return capacity_; }
    const char* name() const { return kMemoryPaths[id].name; }
    // It is padded, so a whole repeat can be read at any address.
    uint8_t* data() const { return bytes_.data(); }

    // The bytes are poisoned as a block reaches into them.
    void reach(uint64_t end) {
        if (end <= poisoned_to_) return;
        end = std::min<uint64_t>(size, round_up(end, 4096));
        std::memset(data() + poisoned_to_, kPoison, end - poisoned_to_);
        poisoned_to_ = uint32_t(end);
    }
    uint32_t reached_bytes() const { return poisoned_to_; }
    // Destroys what lies above an address.
    void poison_from(uint32_t begin) {
        if (poisoned_to_ > begin && capacity_ > begin) std::memset(data() + begin, kPoison, poisoned_to_ - begin);
    }
    // For a kernel that has taken the whole memory as one buffer: how far into it the block has reached.
    MemoryUse touched_use() const {
        MemoryUse use{std::min<uint64_t>(poisoned_to_, buffers.capacity), 0, buffers.peak.allocations};
        for (Allocation& made : use.allocations)
            made.slot_bytes = std::min(made.slot_bytes, use.declared_bytes - std::min(made.offset, use.declared_bytes));
        return use;
    }
    // For a new block.
    void reset() {
        shadow.forget_written(poisoned_to_);
        poisoned_to_ = 0;
        buffers = Buffers(capacity_);
    }

    const Memory id;
    const uint32_t whole_bytes, size;  // without the room for spills, and with it

  private:
    const uint32_t capacity_;
    uint32_t poisoned_to_ = 0;
    Pages<uint8_t> bytes_;

  public:
    Buffers buffers{capacity_};
    LocalShadow shadow;
};

}  // namespace wbsim
