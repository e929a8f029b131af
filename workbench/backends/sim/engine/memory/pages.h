// Zeroed memory that costs nothing until it is touched.
#pragma once

#include <sys/mman.h>

#include <cstddef>
#include <new>

namespace wbsim {

template <class T>
class Pages {
  public:
    explicit Pages(size_t count) : bytes_(count * sizeof(T)) {
        if (count == 0) return;
        void* start = mmap(nullptr, bytes_, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
        if (start == MAP_FAILED) throw std::bad_alloc();
        data_ = static_cast<T*>(start);
    }
    ~Pages() {
        if (data_) munmap(data_, bytes_);
    }
    Pages(const Pages&) = delete;
    Pages& operator=(const Pages&) = delete;

    T* data() const { return data_; }
    T& operator[](size_t index) const { return data_[index]; }

  private:
    size_t bytes_;
    T* data_ = nullptr;
};

}  // namespace wbsim
