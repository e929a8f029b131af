#include "memory/global_memory.h"

#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <stdexcept>

#include "machine/core.h"

namespace wbsim {
namespace {

constexpr uint64_t kFarthestBytes = uint64_t(1) << 36;
constexpr size_t kGuardBytes = 4096;
constexpr uint64_t kLeastRoomBytes = 64 << 10;  // a tiling struct's size is known only once its kernel is loaded

}  // namespace

GlobalMemory::GlobalMemory(const Arena& arena, bool is_private) : arena_(arena), room_(arena.bytes + kHugePageBytes) {
    mprotect(room_.data(), arena.bytes + kHugePageBytes, PROT_NONE);
    // The arena may be in huge pages, which need an aligned address.
    start_ = room_.data() + -reinterpret_cast<uintptr_t>(room_.data()) % kHugePageBytes;
    const int flags = is_private ? MAP_PRIVATE | MAP_NORESERVE : MAP_SHARED | (arena.has_values ? MAP_POPULATE : 0);
    size_t mapped = 0;
    const auto map_up_to = [&](size_t end, int access) {
        if (end <= mapped) return;
        if (mmap(start_ + mapped, end - mapped, access, flags | MAP_FIXED, arena.fd, off_t(mapped)) == MAP_FAILED)
            throw std::runtime_error("cannot map the tensors");
        mapped = end;
    };
    const size_t page = size_t(getpagesize());
    for (const Arena::Buffer& buffer : arena.buffers) {
        // A raw pointer that writes to an input then faults, and is reported.
        if (!buffer.writable && buffer.offset % page == 0) {
            map_up_to(buffer.offset, PROT_READ | PROT_WRITE);
            map_up_to(buffer.offset + round_up(buffer.bytes, page), PROT_READ);
        }
        buffers_.push_back({int(buffers_.size()), start_ + buffer.offset, buffer.bytes, address_space_bytes_,
                            !buffer.writable, buffer.poisoned,
                            buffer.writable ? std::make_unique<Writes>(buffer.bytes) : nullptr,
                            buffer.writable ? std::make_unique<SharedRuns>(buffer.bytes) : nullptr});
        if (!arena.has_values) buffers_.back().unknown = std::make_unique<UnknownInGm>(buffer.bytes, !buffer.filled);
        address_space_bytes_ += round_up(std::max<uint64_t>(buffer.bytes, kLeastRoomBytes), kLineBytes);
    }
    map_up_to(arena.bytes, PROT_READ | PROT_WRITE);
}

std::vector<uint8_t*> GlobalMemory::bind(const std::vector<int>& buffers, const std::vector<size_t>& offsets) {
    indices_ = buffers;
    given_.clear();
    adopted_.clear();
    pointers_.clear();
    for (int index : buffers) {
        if (index >= 0) given_.push_back(&buffers_[size_t(index)]);
        const size_t offset = offsets[pointers_.size()];
        pointers_.push_back(index >= 0 ? start_ + arena_.buffers[size_t(index)].offset + offset : nullptr);
    }
    // The list grows as the links are followed.
    for (size_t place = 0; place < given_.size(); ++place) {
        for (const Arena::Link& link : arena_.links) {
            if (int(link.holder) == given_[place]->index) write_address(link);
        }
    }
    return pointers_;
}

void GlobalMemory::end_launch() {
    for (GmBuffer* buffer : given_) {
        for (size_t type = 0; type < std::size(buffer->stored); ++type) {
            const GmBuffer::Range range = std::exchange(buffer->stored[type], {});
            if (range.end) stores_.push_back({launches_, buffer->index, Type(type), range});
        }
    }
    ++launches_;
}

void GlobalMemory::write_address(const Arena::Link& link) {
    GmBuffer &holder = buffers_[link.holder], &target = buffers_[link.target];
    const uint8_t* address = target.data + link.target_offset;
    const bool is_protected = protected_input_at(holder.data);
    if (is_protected) mprotect(holder.data, holder.bytes, PROT_READ | PROT_WRITE);
    std::memcpy(holder.data + link.at, &address, sizeof address);
    if (is_protected) mprotect(holder.data, holder.bytes, PROT_READ);
    if (!std::count(given_.begin(), given_.end(), &target)) given_.push_back(&target);
}

void GlobalMemory::adopt(size_t argument, uint8_t* data, uint64_t bytes) {
    if (bytes > kLeastRoomBytes) throw std::runtime_error("the tiling struct is larger than 64 KiB");
    GmBuffer& buffer = buffers_[size_t(indices_[argument])];
    pointers_[argument] = buffer.data = data;
    buffer.bytes = bytes;
    buffer.is_tiling = true;
    adopted_.push_back(&buffer);
}

GmBuffer& GlobalMemory::buffer_of(GmRef ref, const char* call) const {
    GmBuffer* nearest = nullptr;
    uint64_t least = kFarthestBytes;
    for (GmBuffer* buffer : given_) {
        const uint64_t past = uint64_t(ref.base - buffer->data);
        if (past <= buffer->bytes) return *buffer;
        const uint64_t distance = ref.base < buffer->data ? -past : past - buffer->bytes;
        if (distance < least) least = distance, nearest = buffer;
    }
    // A base beyond its buffer is usually an offset too large, so the buffer before it is the one that was meant.
    for (GmBuffer* buffer : given_) {
        if (nearest && nearest->data > ref.base && buffer->data < ref.base &&
            uint64_t(nearest->data - ref.base) > kLineBytes &&
            uint64_t(ref.base - buffer->data) < 2 * buffer->bytes + kGuardBytes) {
            return *buffer;
        }
    }
    if (nearest && reinterpret_cast<uintptr_t>(ref.base) > kFarthestBytes / 16) return *nearest;
    report({"unassigned_tensor"}, "%s is given a GlobalTensor that is null or does not point into any argument", call);
    stop();
}

bool GlobalMemory::check_range(const GmBuffer& buffer, const char* call, const uint8_t* pointer, uint64_t bytes,
                               bool writes) {
    const int64_t offset = pointer - buffer.data;
    const bool inside = offset >= 0 && uint64_t(offset) + bytes <= buffer.bytes;
    if (!inside) {
        report({writes ? "gm_write_out_of_bounds" : "gm_read_out_of_bounds", {0, buffer.index}},
               "%s in block %u %s bytes %ld to %ld of {buffer}, which holds %lu B", call, running->task.block,
               writes ? "writes" : "reads", offset, offset + int64_t(bytes), buffer.bytes);
    }
    if (writes && buffer.is_input) {
        report({"input_write", {0, buffer.index}}, "%s writes to {buffer}, which is an input", call);
        running->late_loads.land();
        unprotect_inputs();
    }
    return inside;
}

void GlobalMemory::check_guards(Findings& findings) const {
    for (const GmBuffer& buffer : buffers_) {
        if (buffer.is_input) continue;
        const auto is_touched = [](const uint8_t* guard) {
            return std::any_of(guard, guard + kGuardBytes / 2, [](uint8_t byte) { return byte != kPoison; });
        };
        const bool before = is_touched(buffer.data - kGuardBytes / 2);
        if (before || is_touched(buffer.data + buffer.bytes)) {
            findings.add(0, {"gm_write_out_of_bounds", {0, buffer.index}},
                         "a raw pointer writes %s {buffer}, which holds %lu B",
                         before ? "before the start of" : "past the end of", buffer.bytes);
        }
    }
}

const GmBuffer* GlobalMemory::protected_input_at(const uint8_t* address) const {
    for (const GmBuffer& buffer : buffers_) {
        if (inputs_are_protected_ && buffer.is_input &&
            uint64_t(address - buffer.data) < round_up(buffer.bytes, size_t(getpagesize())))
            return &buffer;
    }
    return nullptr;
}

void GlobalMemory::unprotect_inputs() {
    if (std::exchange(inputs_are_protected_, false)) mprotect(start_, arena_.bytes, PROT_READ | PROT_WRITE);
}

uint64_t GlobalMemory::shadow_bytes() const {
    uint64_t bytes = 0;
    for (const GmBuffer& buffer : buffers_) {
        if (!buffer.is_input) bytes += buffer.writes->host_bytes() + buffer.reads->host_bytes();
        if (buffer.threads) bytes += buffer.threads->host_bytes();
    }
    return bytes;
}

}  // namespace wbsim
