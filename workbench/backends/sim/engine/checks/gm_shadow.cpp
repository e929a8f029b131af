#include "checks/gm_shadow.h"

#include <cstdlib>

namespace wbsim {

RunMap::~RunMap() {
    for (uint64_t i = 0; run_bytes_ && i < count_; ++i) {
        if (pages_[i].capacity) std::free(pages_[i].many);
    }
}

void RunMap::assign(uint64_t begin, uint64_t end, GmStamp stamp) {
    is_empty_ = false;
    for_each_page(begin, end,
                  [&](Page& page, uint64_t, uint32_t from, uint32_t to) { assign_in(page, from, to, stamp.pack()); });
}

void RunMap::assign_in(Page& page, uint32_t from, uint32_t to, uint64_t stamp) {
    uint64_t* runs = page.runs();
    const uint32_t size = page.size(), first = page.find(from);
    uint32_t last = first;  // the run that holds byte `to`, or the page's last
    while (last + 1 < size && start_of(runs[last + 1]) <= to) ++last;

    // Runs before `kept` and after `last` stay. Neighbours with one stamp merge.
    const uint32_t kept = first + (start_of(runs[first]) < from);
    uint64_t added[2];
    uint32_t count = 0;
    if (kept == 0 || stamp_of(runs[kept - 1]) != stamp) added[count++] = run_of(from, stamp);
    if (to < kPageBytes && stamp_of(runs[last]) != stamp) added[count++] = run_of(to, stamp_of(runs[last]));

    const uint32_t after = size - last - 1, new_size = kept + count + after;
    if (new_size > std::max(page.capacity, 1u)) {
        const uint32_t capacity = std::max(4u, 2 * page.capacity);
        const uint64_t only = page.only;
        runs = static_cast<uint64_t*>(std::realloc(page.capacity ? page.many : nullptr, capacity * sizeof *runs));
        if (!runs) throw std::bad_alloc();
        if (!page.capacity) runs[0] = only;
        run_bytes_ += (capacity - page.capacity) * sizeof *runs;
        page.many = runs;
        page.capacity = capacity;
    }
    if (after && kept + count != last + 1) std::memmove(runs + kept + count, runs + last + 1, after * sizeof *runs);
    for (uint32_t i = 0; i < count; ++i) runs[kept + i] = added[i];
    page.extra = new_size - 1;
}

}  // namespace wbsim
