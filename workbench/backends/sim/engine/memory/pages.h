// Zeroed memory that costs nothing until it is touched.
#pragma once

#include <sys/mman.h>

#include <cstddef>
#include <cstdint>
#include <new>

namespace wbsim {

template <class T>
class Pages {
  public:
    // With an alignment, which may be far larger than a page, its multiples are tried in turn.
    explicit Pages(size_t count, uintptr_t alignment = 0) : bytes_(count * sizeof(T)) {
        for (uintptr_t wanted = alignment; count && !data_; wanted += alignment) {
            void* start = mmap(reinterpret_cast<void*>(wanted), bytes_, PROT_READ | PROT_WRITE,
                               MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
            if (start == MAP_FAILED || wanted > kMostTries * alignment) throw std::bad_alloc();
            if (!alignment || reinterpret_cast<uintptr_t>(start) == wanted) {
                data_ = static_cast<T*>(start);
            } else {
                munmap(start, bytes_);
            }
        }
    }
    ~Pages() {
        if (data_) munmap(data_, bytes_);
    }
    Pages(const Pages&) = delete;
    Pages& operator=(const Pages&) = delete;

    T* data() const { return data_; }
    T& operator[](size_t index) const { return data_[index]; }

  private:
    static constexpr uintptr_t kMostTries = 4096;

    size_t bytes_;
    T* data_ = nullptr;
};

}  // namespace wbsim
