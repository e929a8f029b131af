// GM: the job's buffers, in memory that the Python side shares, and which of them the running launch was given.
#pragma once

#include <vector>

#include "checks/findings.h"
#include "memory/gm_buffer.h"

namespace wbsim {
namespace simt {
class History;
}

// A file that holds every buffer, with at least 4 KiB of poison between any two.
struct Arena {
    struct Buffer {
        size_t offset, bytes;
        bool writable, poisoned;
        bool filled = true;  // a run without values may leave it out of the file
    };
    // An address that one buffer holds, as a tensor list does. It is written when a launch reaches the holder.
    struct Link {
        size_t holder, at, target, target_offset;
    };

    int fd = -1;
    size_t bytes = 0;
    bool has_values = true;
    std::vector<Buffer> buffers;
    std::vector<Link> links;
};

// Where one launch stored elements of one type.
struct Stored {
    int launch, buffer;
    Type type;
    GmBuffer::Range range;
};

class GlobalMemory {
  public:
    // Writes to a private one do not reach the file.
    GlobalMemory(const Arena& arena, bool is_private);

    // Starts a launch with these buffers, where -1 is a null pointer. Returns where they lie in the arena.
    std::vector<uint8_t*> bind(const std::vector<int>& buffers, const std::vector<size_t>& offsets);
    void end_launch();
    const std::vector<Stored>& stores() const { return stores_; }
    // Makes a kernel's filled tiling struct the buffer behind an argument.
    void adopt(size_t argument, uint8_t* data, uint64_t bytes);
    uint8_t* const* arguments() const { return pointers_.data(); }

    // The allocation that a tensor points into, or lies nearest to. Stops the run for a null or foreign pointer.
    GmBuffer& buffer_of(GmRef ref, const char* call) const;
    // Whether a pointer is into the buffers or between them, and not into the kernel's own variables.
    bool is_near(const uint8_t* pointer) const {
        return uintptr_t(pointer - start_) < arena_.bytes ||
               std::any_of(adopted_.begin(), adopted_.end(),
                           [&](const GmBuffer* tiling) { return uintptr_t(pointer - tiling->data) < tiling->bytes; });
    }
    // Whether the range lies inside the buffer. Reports it if not, and any write to an input.
    bool check_range(const GmBuffer& buffer, const char* call, const uint8_t* pointer, uint64_t bytes, bool writes);
    // Checked calls never touch the poison between buffers, so a change there comes from a raw pointer that was
    // not seen, as in a debug build.
    void check_guards(Findings& findings) const;

    // Inputs are mapped read-only until the first write to one. This is the input whose protection covers an address.
    const GmBuffer* protected_input_at(const uint8_t* address) const;
    void unprotect_inputs();

    // Timing sees all buffers in one space of this size.
    uint64_t address_space_bytes() const { return address_space_bytes_; }
    uint64_t shadow_bytes() const;

    std::shared_ptr<simt::History> thread_history;  // null until SIMT code runs

  private:
    void write_address(const Arena::Link& link);

    std::vector<GmBuffer*> given_;  // the launch's arguments that are not null, and what they link to
    std::vector<const GmBuffer*> adopted_;
    std::vector<int> indices_;
    std::vector<Stored> stores_;
    int launches_ = 0;
    std::vector<uint8_t*> pointers_;
    const Arena arena_;
    Pages<uint8_t> room_;  // the addresses into which the arena is mapped
    uint8_t* start_;
    std::vector<GmBuffer> buffers_;
    uint64_t address_space_bytes_ = 0;
    bool inputs_are_protected_ = true;
};

}  // namespace wbsim
