#include "machine/chip.h"

#include <algorithm>
#include <stdexcept>

namespace wbsim {
namespace {

const Architecture& architecture_of(int arch) {
    for (const Architecture& known : kArchitectures) {
        if (known.arch == arch) return known;
    }
    throw std::runtime_error("unknown architecture");
}

}  // namespace

Chip::Chip(const Parameters& figures, int arch) : Parameters(figures), architecture(architecture_of(arch)) {}

const CoreKind& Chip::kind_named(const std::string& name) const {
    for (const CoreKind& kind : architecture.cores) {
        if (kind.name && name == kind.name) return kind;
    }
    throw std::runtime_error("this chip has no " + name + " cores");
}

unsigned Chip::count_of(const CoreKind& kind) const {
    return unsigned(vector_cores) * kind.in_group / architecture.cores[0].in_group;
}

uint32_t Chip::spill_bytes_of(Memory memory) const {
    const int64_t left = int64_t(architecture.physical_ub_bytes) - int64_t(round_up(uint64_t(ub_bytes), 1024));
    return memory == kUb ? uint32_t(std::clamp<int64_t>(left, 0, architecture.spill_bytes)) : 0;
}

uint32_t Chip::capacity_of(const CoreKind& kind, Memory memory) const {
    const CoreKind::Size& size = kind.memories[memory];
    return size.parameter ? uint32_t(this->*size.parameter) : size.bytes;
}

}  // namespace wbsim
