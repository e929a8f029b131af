#include "checks/values.h"

#include "checks/local_access.h"

namespace wbsim {

void refuse_computed(const char* call, const char* what, BufferName buffer) {
    report({"computed_value", buffer}, "%s depends on %s, which a run with values=False does not compute", call, what);
    stop();
}

void require_values(Core& core, const char* call, LocalRef ref, uint32_t begin, uint32_t end) {
    if (core.unknown.has_any(begin, end)) refuse_computed(call, "a result in {buffer}", name_of(core, ref));
}

void require_values(const GmBuffer& buffer, const char* call, const uint8_t* pointer, uint64_t bytes) {
    const uint64_t offset = uint64_t(pointer - buffer.data);
    if (!buffer.is_tiling && buffer.unknown->has_any(offset, offset + bytes))
        refuse_computed(call, "a result in {buffer}", {0, buffer.index});
}

void follow_scalar(Core& core, const char* call, LocalRef ref, uint32_t bytes, bool writes) {
    const uint32_t end = ref.address + bytes;
    if (writes) return core.unknown.set(ref.address, end, core.is_reducing);
    if (!core.is_reducing) return require_values(core, call, ref, ref.address, end);
    // As an index, 0 keeps a reduction inside its scratch.
    if (core.unknown.has_any(ref.address, end)) std::memset(core.ub().data() + ref.address, 0, bytes);
}

void follow_scalar(GmBuffer& buffer, const char* call, const uint8_t* pointer, uint64_t bytes, bool writes) {
    if (!writes) return require_values(buffer, call, pointer, bytes);
    const uint64_t offset = uint64_t(pointer - buffer.data);
    if (!buffer.is_tiling) buffer.unknown->set(offset, offset + bytes, false);
}

void load_known(Core& core, const GmBuffer& buffer, uint64_t begin, uint64_t end, uint8_t* local) {
    if (core.cube) return;
    const uint32_t address = uint32_t(local - core.ub().data());
    const auto move = [&](uint64_t from, uint64_t to) {
        std::memcpy(local + (from - begin), buffer.data + from, to - from);
        core.unknown.set(address + uint32_t(from - begin), address + uint32_t(to - begin), false);
    };
    core.unknown.set(address, address + uint32_t(end - begin), true);
    buffer.is_tiling ? move(begin, end) : buffer.unknown->for_each_known(begin, end, move);
}

void store_known(Core& core, GmBuffer& buffer, uint64_t begin, uint64_t end, const uint8_t* local) {
    if (buffer.is_tiling) return;
    buffer.unknown->set(begin, end, true);
    if (core.cube || core.atomic.mode != Atomic::kNone) return;
    const uint32_t first = uint32_t(local - core.ub().data()), last = first + uint32_t(end - begin);
    for (uint32_t from, to = first; (from = core.unknown.find(to, last, false)) < last;) {
        to = core.unknown.find(from, last, true);
        std::memcpy(buffer.data + begin + (from - first), local + (from - first), to - from);
        buffer.unknown->set(begin + (from - first), begin + (to - first), false);
    }
}

}  // namespace wbsim
