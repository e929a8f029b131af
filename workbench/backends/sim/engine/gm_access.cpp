#include "gm_access.h"

#include "machine.h"

namespace wbsim {
namespace {

constexpr uint64_t kFarthestBytes = uint64_t(1) << 36;

}  // namespace

GmBuffer& gm_buffer_of(GmRef ref, const char* call) {
    GmBuffer* nearest = nullptr;
    uint64_t least = kFarthestBytes;
    for (GmBuffer* buffer : machine->arguments) {
        const uint64_t past = uint64_t(ref.base - buffer->data);
        if (past <= buffer->bytes) return *buffer;
        const uint64_t distance = ref.base < buffer->data ? -past : past - buffer->bytes;
        if (distance < least) least = distance, nearest = buffer;
    }
    // A base beyond its buffer is usually an offset too large, so the buffer before it is the one that was meant.
    for (GmBuffer* buffer : machine->arguments) {
        if (nearest && nearest->data > ref.base && buffer->data < ref.base &&
            uint64_t(nearest->data - ref.base) > kLineBytes &&
            uint64_t(ref.base - buffer->data) < 2 * buffer->bytes + machine->kGuardBytes) {
            return *buffer;
        }
    }
    if (nearest && reinterpret_cast<uintptr_t>(ref.base) > kFarthestBytes / 16) return *nearest;
    report({"unassigned_tensor"}, "%s is given a GlobalTensor that is null or does not point into any argument", call);
    stop();
}

bool check_gm_range(const GmBuffer& buffer, const char* call, const uint8_t* pointer, uint64_t bytes, bool writes) {
    const int64_t offset = pointer - buffer.data;
    const bool inside = offset >= 0 && uint64_t(offset) + bytes <= buffer.bytes;
    if (!inside) {
        report({writes ? "gm_write_out_of_bounds" : "gm_read_out_of_bounds", {0, buffer.index}},
               "%s in block %u %s bytes %ld to %ld of {buffer}, which holds %lu B", call, running->block,
               writes ? "writes" : "reads", offset, offset + int64_t(bytes), buffer.bytes);
    }
    if (writes && buffer.is_input) {
        report({"input_write", {0, buffer.index}}, "%s writes to {buffer}, which is an input", call);
        machine->unprotect_inputs();
    }
    return inside;
}

}  // namespace wbsim
