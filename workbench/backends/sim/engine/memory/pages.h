// Zeroed memory that costs nothing until it is touched.
#pragma once

#include <sys/mman.h>

#include <cstddef>
#include <cstdint>
#include <new>

namespace wbsim {

constexpr size_t kHugePageBytes = 2 << 20;

template <class T>
class Pages {
  public:
    // With an alignment, which may be far larger than a page, its multiples are tried in turn, from the last one given.
    explicit Pages(size_t count, uintptr_t alignment = 0) : bytes_(count * sizeof(T)) {
        static uintptr_t multiple = 0;
        for (uintptr_t tries = 0; count && !data_; ++tries) {
            if (alignment) multiple = multiple % kMostTries + 1;
            const uintptr_t wanted = multiple * alignment;
            void* start = mmap(reinterpret_cast<void*>(wanted), bytes_, PROT_READ | PROT_WRITE,
                               MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
            if (start == MAP_FAILED || tries > kMostTries) throw std::bad_alloc();
            if (!alignment || reinterpret_cast<uintptr_t>(start) == wanted) {
                data_ = static_cast<T*>(start);
            } else {
                munmap(start, bytes_);
            }
        }
    }
    // For a table that is read all over, which in small pages would miss the host's TLB each time.
    static Pages huge(size_t count) { return Pages(count, Huge()); }
    ~Pages() {
        if (data_) munmap(data_, bytes_);
    }
    Pages(const Pages&) = delete;
    Pages& operator=(const Pages&) = delete;

    T* data() const { return data_; }
    T& operator[](size_t index) const { return data_[index]; }

  private:
    static constexpr uintptr_t kMostTries = 4096;

    struct Huge {};
    Pages(size_t count, Huge) : Pages(((count * sizeof(T) - 1) / kHugePageBytes + 1) * kHugePageBytes / sizeof(T)) {
        madvise(data_, bytes_, MADV_HUGEPAGE);
    }

    size_t bytes_;
    T* data_ = nullptr;
};

}  // namespace wbsim
