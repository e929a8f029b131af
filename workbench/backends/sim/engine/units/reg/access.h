// The checks on a vector function's loads and stores: bounds, other pipes, and their order among themselves.
#pragma once

#include "units/reg/function.h"
#include "units/reg/touches.h"

namespace wbsim::reg {

// Where an access starts in UB, and how many bytes of its buffer lie from there on.
struct Place {
    LocalRef ref;
    uint32_t room_bytes;
    uint8_t* data;
};

class Accesses {
  public:
    void begin();
    // Gives all that the function has touched to the checks between pipes.
    void end(Instruction& job);

    // Stops the run where the device would.
    Place place_of(const char* call, Address address, uint32_t alignment);
    static Place moved(Place place, uint64_t bytes);

    // `first` is where the bytes go in `into`. Those that should not have been read become doubts there.
    void read(const char* call, Place from, uint32_t bytes, Value& into, uint32_t first, const void* by);
    // The same for a load with no mask. Returns its bit for `Inputs::loads`.
    uint64_t read_lanes(const char* call, Place from, uint32_t bytes, Value& into, const void* by);
    // Reports the doubts among these bytes of the source. `inputs` says which loads the store follows in any case.
    void write(const char* call, Place to, uint32_t bytes, const Value& source, uint32_t first, const void* by,
               const Inputs& inputs);

    // These time an instruction, after its reads or writes.
    Inputs issue_load(Cost cost, Inputs inputs);
    Inputs issue_store(Cost cost, Inputs inputs);
    void barrier(unsigned earlier, unsigned later);

    // The bytes that an unaligned store has left in its carry register, short of a whole block.
    struct Tail {
        const Carry* carry;
        SiteId site;
        Place place;
        uint32_t count;
        uint8_t bytes[kBlockBytes];
    };
    std::vector<Tail> tails;

  private:
    struct Load {
        Place place;
        uint32_t bytes;
        SiteId site;
    };
    // By whether the earlier and the later access are stores.
    struct Orders {
        uint64_t number[2][2], ready[2];
    };

    void fetch(const char* call, Place from, uint32_t bytes, Value& into, uint32_t first, const void* by);
    void retire_load();
    void note_stretch(LocalRef ref, uint32_t bytes, SiteId site, bool writes);
    bool is_unordered(const Touch& earlier, bool wrote, bool writes, uint32_t bytes, const void* by) const;
    uint32_t buffer_of(const char* call, const void* origin) const;
    void doubt_race(const char* call, Place from, Touch stored, uint32_t done, uint32_t count, uint8_t* doubts) const;
    void report_race(const char* call, Place to, Touch earlier, bool wrote) const;
    Doubt race_with(const Touch& earlier, bool wrote, bool writes, const char* call, LocalRef ref) const;

    static constexpr unsigned kRecent = 16;

    Touches touches_[2];              // loads and stores
    std::vector<Stretch> stretches_;  // Accesses of one line that join up are checked against other pipes as one.
    Load loads_[LoadUse::kKept] = {};
    uint64_t retired_ = 0;
    size_t recent_stretches_[kRecent] = {};
    struct {
        const void* origin;
        uint32_t buffer;
    } recent_buffers_[kRecent] = {};
    uint64_t number_ = 0, last_barrier_ = 0, finished_[2] = {};
    Orders ordered_ = {};
};

extern Accesses accesses;

}  // namespace wbsim::reg
