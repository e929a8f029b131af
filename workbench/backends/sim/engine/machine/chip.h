// The chip that a job runs on: the figures of its profile, and its architecture.
#pragma once

#include <string>

#include "machine/architectures.h"

namespace wbsim {

struct Chip : Parameters {
    Chip(const Parameters& figures, int arch);

    const CoreKind& kind_named(const std::string& name) const;
    unsigned count_of(const CoreKind& kind) const;
    // What a kernel may use of a memory. 0 where such a core has none.
    uint32_t capacity_of(const CoreKind& kind, Memory memory) const;
    uint32_t spill_bytes_of(Memory memory) const;

    const Architecture architecture;
};

}  // namespace wbsim
