// LocalTensor and GlobalTensor: handles on a core's own memory and on GM.
#pragma once

#include "ascendc/types.h"

namespace AscendC {
template <class T>
class LocalTensor;
}

namespace wbsim {

// `a + b` and the like, waiting for the tensor that it is assigned to.
template <class T>
struct Expression {
    Op op;
    uint8_t mode;
    LocalSpan a, b;
    Site site;
};

// The right-hand side of an operator, which has no other way to learn its caller's line.
template <class Value>
struct Located {
    Value value;
    Site site;

    template <class Given, class = std::enable_if_t<std::is_convertible_v<Given, Value>>>
    WB_INLINE Located(const Given& given, Site where = Site::here()) : value(given), site(where) {}
};

// What `tensor(index)` gives: an element to read or assign.
template <class Tensor, class T>
struct Element {
    Tensor tensor;
    Located<uint64_t> index;

    WB_INLINE operator T() const { return tensor.GetValue(index.value, index.site); }
    // Through half would be two conversions, and C++ makes only one unasked.
    template <class U, class = std::enable_if_t<std::is_class_v<T> && std::is_arithmetic_v<U>>>
    WB_INLINE operator U() const {
        return U(float(tensor.GetValue(index.value, index.site)));
    }
    WB_INLINE void operator=(T value) { tensor.SetValue(index.value, value, index.site); }
    WB_INLINE void operator=(const Element& other) { *this = T(other); }
    WB_INLINE void operator+=(T value) { *this = T(*this) + value; }
    WB_INLINE void operator-=(T value) { *this = T(*this) - value; }
    WB_INLINE void operator*=(T value) { *this = T(*this) * value; }
    WB_INLINE void operator/=(T value) { *this = T(*this) / value; }
};

}  // namespace wbsim

namespace AscendC {

template <class T>
class LocalTensor {
    using Expression = wbsim::Expression<T>;
    using Other = wbsim::Located<wbsim::LocalSpan>;

  public:
    using PrimType = T;

    WB_INLINE LocalTensor() : span{} {}
    WB_INLINE explicit LocalTensor(wbsim::LocalSpan whole) : span(whole) {}
    WB_INLINE LocalTensor(TPosition position, uint32_t address, uint32_t elements, WB_SITE) {
        const wbsim::Memory memory = wbsim::memory_at(position);
        if (memory == wbsim::kMemories) wbsim::trap("only positions in UB are supported", site);
        span = wbsim::static_buffer(memory, address, elements * sizeof(T), site);
    }

    WB_INLINE LocalTensor operator[](uint32_t offset) const {
        const uint32_t bytes = offset * sizeof(T);
        return LocalTensor({{span.ref.address + bytes, span.ref.buffer}, span.bytes - bytes});
    }
    WB_INLINE T GetValue(uint32_t index, WB_SITE) const {
        return wbsim::from_bits<T>(wbsim::ub_read((*this)[index].span.ref, sizeof(T), site));
    }
    template <class Value>
    WB_INLINE void SetValue(uint32_t index, Value value, WB_SITE) const {
        wbsim::ub_write((*this)[index].span.ref, sizeof(T), wbsim::bits_of(static_cast<T>(value)), site);
    }
    WB_INLINE wbsim::Element<LocalTensor, T> operator()(wbsim::Located<uint64_t> index) const { return {*this, index}; }

    template <class U>
    WB_INLINE LocalTensor<U> ReinterpretCast() const {
        return LocalTensor<U>(span);
    }
    WB_INLINE uint32_t GetSize() const { return span.bytes / sizeof(T); }
    WB_INLINE uint32_t GetLength() const { return span.bytes; }
    WB_INLINE void SetSize(uint32_t elements) { span.bytes = elements * sizeof(T); }
    WB_INLINE void SetBufferLen(uint32_t bytes) { span.bytes = bytes; }
    WB_INLINE uint64_t GetPhyAddr(uint32_t offset = 0) const {
        return reinterpret_cast<uint64_t>(wbsim::local_pointer((*this)[offset].span));
    }

    // The operator forms run over the whole of the tensor that they are assigned to.
    WB_INLINE Expression operator+(Other b) const { return combine(wbsim::Op::kAdd, b); }
    WB_INLINE Expression operator-(Other b) const { return combine(wbsim::Op::kSub, b); }
    WB_INLINE Expression operator*(Other b) const { return combine(wbsim::Op::kMul, b); }
    WB_INLINE Expression operator/(Other b) const { return combine(wbsim::Op::kDiv, b); }
    WB_INLINE Expression operator&(Other b) const { return combine(wbsim::Op::kAnd, b); }
    WB_INLINE Expression operator|(Other b) const { return combine(wbsim::Op::kOr, b); }
    WB_INLINE Expression operator<(Other b) const { return combine(wbsim::Op::kCompare, b, CMPMODE::LT); }
    WB_INLINE Expression operator>(Other b) const { return combine(wbsim::Op::kCompare, b, CMPMODE::GT); }
    WB_INLINE Expression operator==(Other b) const { return combine(wbsim::Op::kCompare, b, CMPMODE::EQ); }
    WB_INLINE Expression operator<=(Other b) const { return combine(wbsim::Op::kCompare, b, CMPMODE::LE); }
    WB_INLINE Expression operator>=(Other b) const { return combine(wbsim::Op::kCompare, b, CMPMODE::GE); }
    WB_INLINE Expression operator!=(Other b) const { return combine(wbsim::Op::kCompare, b, CMPMODE::NE); }
    template <class U>
    WB_INLINE void operator=(const wbsim::Expression<U>& e) const {
        static_assert(wbsim::is_in<U>(wbsim::kNumbers | wbsim::kIntegers),
                      "tensor operators do not take this type on this chip");
        const uint32_t count = e.op == wbsim::Op::kCompare ? e.a.bytes / sizeof(U) : GetSize();
        wbsim::vector_count({e.op, wbsim::kType<U>, wbsim::kType<U>, e.mode}, span.ref, e.a.ref,
                            wbsim::bits_of(e.b.ref), count, e.site.file, e.site.line);
    }

    WB_INLINE operator wbsim::LocalSpan() const { return span; }

    wbsim::LocalSpan span;

  private:
    WB_INLINE Expression combine(wbsim::Op op, Other b, CMPMODE mode = {}) const {
        return {op, uint8_t(mode), span, b.value, b.site};
    }
};

template <class T>
class GlobalTensor {
  public:
    using PrimType = T;

    // The size protects nothing on the device, so accesses are checked against the real allocation.
    WB_INLINE void SetGlobalBuffer(__gm__ T* buffer, uint64_t elements = 0) {
        ref.pointer = ref.base = (uint8_t*)buffer;
        size_ = elements;
    }
    WB_INLINE GlobalTensor operator[](uint64_t offset) const {
        GlobalTensor rest = *this;
        rest.ref.pointer += offset * sizeof(T);
        rest.size_ -= offset;
        return rest;
    }
    WB_INLINE T GetValue(uint64_t index, WB_SITE) const {
        return wbsim::from_bits<T>(wbsim::gm_read((*this)[index].ref, sizeof(T), site));
    }
    WB_INLINE void SetValue(uint64_t index, T value, WB_SITE) const {
        wbsim::gm_write((*this)[index].ref, sizeof(T), wbsim::bits_of(value), site);
    }
    WB_INLINE wbsim::Element<GlobalTensor, T> operator()(wbsim::Located<uint64_t> index) const {
        return {*this, index};
    }

    template <class U>
    WB_INLINE GlobalTensor<U> ReinterpretCast() const {
        GlobalTensor<U> same;
        same.SetGlobalBuffer(nullptr, size_ * sizeof(T) / sizeof(U));
        same.ref = ref;
        same.bypass = bypass;
        return same;
    }
    WB_INLINE uint64_t GetSize() const { return size_; }
    WB_INLINE __gm__ T* GetPhyAddr(uint64_t offset = 0) const { return (__gm__ T*)ref.pointer + offset; }

    template <CacheRwMode kDirections = CacheRwMode::RW>
    WB_INLINE void SetL2CacheHint(CacheMode mode) {
        bypass = uint8_t((bypass & ~uint8_t(kDirections)) |
                         (mode == CacheMode::CACHE_MODE_DISABLE ? uint8_t(kDirections) : 0));
    }

    wbsim::GmRef ref{};
    uint8_t bypass = 0;  // the CacheRwMode bits for which L2 is disabled

  private:
    uint64_t size_ = 0;
};

}  // namespace AscendC
