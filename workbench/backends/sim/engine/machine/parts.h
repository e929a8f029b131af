// The rows of the table of hardware, which architectures.h fills. chips/hardware.toml describes each.
#pragma once

#include <bitset>

#include "machine/types.h"

namespace wbsim {

using PipeSet = uint64_t;
constexpr PipeSet bit(Pipe pipe) { return PipeSet(1) << pipe; }
static_assert(kPipes <= 64);

class PipePairs {
  public:
    void add(PipePair pair) { bits_[kPipes * pair.from + pair.to] = true; }

    template <class Visit>
    void for_each(Visit visit) const {
        for (size_t index = 0; index < bits_.size(); ++index) {
            if (bits_[index]) visit(PipePair{Pipe(index / kPipes), Pipe(index % kPipes)});
        }
    }

  private:
    std::bitset<kPipes * kPipes> bits_;
};

struct MemoryPaths {
    const char* name;
    PipeSet readers, writers;

    constexpr bool allows(Pipe pipe, bool writes) const { return (writes ? writers : readers) & bit(pipe); }
};

struct Parameters;

struct NamedParameter {
    const char* name;
    double Parameters::*member;
};

struct CoreKind {
    // A number of bytes, or the parameter that gives it. Neither, where the core has no such memory.
    struct Size {
        uint32_t bytes;
        double Parameters::*parameter;
    };

    const char* name;  // null where the architecture has fewer kinds
    unsigned in_group;
    bool has_auto_sync;
    PipeSet pipes;
    Size memories[kMemories];
};

struct OpCycles {
    Op op;
    float narrow, wide;   // for each repeat, by the width of the type
    float extra_latency;  // beyond the chip's vector latency
};

// Whether a table can be indexed by Op.
template <class Row, size_t kRows>
constexpr bool has_every_op(const Row (&rows)[kRows]) {
    for (size_t index = 0; index < kRows; ++index) {
        if (rows[index].op != Op(index)) return false;
    }
    return kRows == size_t(Op::kCount);
}

}  // namespace wbsim
