// Loads and stores through raw pointers. build/raw_pointers.py makes a kernel call these first.
#include "checks/local_access.h"
#include "machine/call.h"
#include "memory/global_memory.h"
#include "wbsim/engine.h"
#include "wbsim/reg.h"

namespace wbsim {
namespace {

constexpr const char* kCall = "A raw pointer";

// The compiler's automatic synchronisation does not see raw pointers.
class WithoutAutoSync {
  public:
    explicit WithoutAutoSync(Core& core) : task_(core.task), was_on_(std::exchange(core.task.auto_sync, false)) {}
    ~WithoutAutoSync() { task_.auto_sync = was_on_; }

  private:
    Task& task_;
    const bool was_on_;
};

// Where the bytes really are: GM's are in the scalar cache.
uint8_t* reach(uint8_t* pointer, uint8_t* base, uint32_t bytes, bool writes, Site site) {
    if (running->is_in_vector_function && running->is_near_ub(base))
        return reg::scalar_access({pointer, base}, bytes, writes, site), pointer;
    Core& core = at(site);
    const WithoutAutoSync unseen(core);
    if (!core.is_near_ub(base)) return cached_bytes(core, kCall, {pointer, base}, bytes, writes);
    const uint32_t address = uint32_t(std::min<uint64_t>(uintptr_t(pointer - core.ub().data()), UINT32_MAX - bytes));
    scalar_access(core, kCall, {address, span_at(uintptr_t(base)).ref.buffer}, bytes, writes);
    return pointer;
}

// A word at a time, and no word crosses a cache line.
template <class Visit>
void for_each_word(const uint8_t* first, uint64_t bytes, Visit visit) {
    for (uint64_t done = 0; done < bytes;) {
        const uint64_t room = 8 - uintptr_t(first + done) % 8;
        const uint32_t length = uint32_t(std::min(room, bytes - done));
        visit(done, length);
        done += length;
    }
}

bool is_watched(const uint8_t* base) { return running && (running->is_near_ub(base) || running->gm.is_near(base)); }

}  // namespace
}  // namespace wbsim

#pragma GCC visibility push(default)
extern "C" {

uint8_t* wb_raw_access(uint8_t* pointer, uint8_t* base, uint32_t bytes, uint32_t writes, const char* file, int line) {
    return wbsim::is_watched(base) ? wbsim::reach(pointer, base, bytes, writes, wbsim::Site(file, line)) : pointer;
}

void wb_raw_move(uint8_t* to, uint8_t* to_base, uint8_t* from, uint8_t* from_base, uint64_t bytes, const char* file,
                 int line) {
    if (!wbsim::is_watched(to_base) && !wbsim::is_watched(from_base)) return void(std::memmove(to, from, bytes));
    std::vector<uint8_t> held;
    wbsim::for_each_word(from, bytes, [&](uint64_t done, uint32_t length) {
        const uint8_t* word = wb_raw_access(from + done, from_base, length, false, file, line);
        held.insert(held.end(), word, word + length);
    });
    wbsim::for_each_word(to, bytes, [&](uint64_t done, uint32_t length) {
        std::memcpy(wb_raw_access(to + done, to_base, length, true, file, line), &held[done], length);
    });
}

void wb_raw_fill(uint8_t* to, uint8_t* base, uint8_t byte, uint64_t bytes, const char* file, int line) {
    if (!wbsim::is_watched(base)) return void(std::memset(to, byte, bytes));
    wbsim::for_each_word(to, bytes, [&](uint64_t done, uint32_t length) {
        std::memset(wb_raw_access(to + done, base, length, true, file, line), byte, length);
    });
}
}
#pragma GCC visibility pop
