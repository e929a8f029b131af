// One allocation in global memory.
#pragma once

#include <functional>
#include <memory>

#include "checks/unknown_bytes.h"

namespace wbsim {

class Rendezvous;

// What SIMT threads have done to a buffer. They keep a shadow of their own.
class ThreadAccesses {
  public:
    using Visit = std::function<void(GmStamp, bool wrote, uint64_t offset)>;

    virtual ~ThreadAccesses() = default;
    // For the accesses to these bytes since the last SyncAll or launch.
    virtual void for_each(const Rendezvous& rendezvous, uint64_t begin, uint64_t end, bool with_reads,
                          const Visit& visit) = 0;
    virtual uint64_t host_bytes() const = 0;
};

struct GmBuffer {
    int index;
    uint8_t* data;
    uint64_t bytes;
    uint64_t address;  // where timing places it, on a line boundary
    bool is_input;
    bool is_poisoned;  // it starts as garbage
    // An input has neither.
    std::unique_ptr<Writes> writes;
    std::unique_ptr<SharedRuns> reads;
    std::unique_ptr<UnknownInGm> unknown = nullptr;  // only in a run without values
    bool is_tiling = false;
    std::unique_ptr<ThreadAccesses> threads = nullptr;

    struct Range {
        uint64_t begin = UINT64_MAX, end = 0;
    };
    Range stored[size_t(Type::kOther) + 1] = {};  // by the running launch, for each element type

    void note_store(Type type, uint64_t begin, uint64_t end) {
        Range& range = stored[size_t(type)];
        range = {std::min(range.begin, begin), std::max(range.end, end)};
    }
    uint64_t address_of(const uint8_t* pointer) const { return address + uint64_t(pointer - data); }
};

}  // namespace wbsim
