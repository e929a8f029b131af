// LocalTensor and GlobalTensor: handles on a core's own memory and on GM.
#pragma once

#include "ascendc/shape_info.h"

namespace AscendC {
template <class T>
class LocalTensor;
using TTagType = int32_t;
}  // namespace AscendC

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
class LocalTensor : public wbsim::Shaped {
    using Expression = wbsim::Expression<T>;
    using Other = wbsim::Located<wbsim::LocalSpan>;

  public:
    using PrimType = T;

    WB_INLINE LocalTensor() : span{} {}
    WB_INLINE explicit LocalTensor(wbsim::LocalSpan whole) : span(whole) {}
    WB_INLINE LocalTensor(TPosition position, uint32_t address, uint32_t elements, WB_SITE) {
        const wbsim::Memory memory = wbsim::memory_at(position);
        if (memory == wbsim::kMemories) wbsim::trap("this position is not simulated", site);
        span = wbsim::static_buffer(memory, address, wbsim::bytes_in<T>(elements), site);
        if (position != TPosition::VECCALC) wbsim::set_position(span.ref.buffer, false, int32_t(position));
    }

    WB_INLINE LocalTensor operator[](uint32_t offset) const {
        const uint32_t bytes = wbsim::bytes_in<T>(offset);
        LocalTensor rest = *this;
        rest.span.ref.address += bytes;
        rest.span.bytes -= bytes;
        return rest;
    }
    WB_INLINE T GetValue(uint32_t index, WB_SITE) const {
        const uint64_t bits = wbsim::ub_read((*this)[index].span.ref, sizeof(T), site);
        return wbsim::from_bits<T>(wbsim::kType<T> == wbsim::Type::kI4 ? bits >> index % 2 * 4 & 15 : bits);
    }
    template <class Value>
    WB_INLINE void SetValue(uint32_t index, Value value, WB_SITE) const {
        uint64_t bits = wbsim::bits_of(static_cast<T>(value));
        if constexpr (wbsim::kType<T> == wbsim::Type::kI4)
            bits = bits << index % 2 * 4 | wbsim::bits_of(GetValue(index ^ 1, site)) << (index ^ 1) % 2 * 4;
        wbsim::ub_write((*this)[index].span.ref, sizeof(T), bits, site);
    }
    WB_INLINE wbsim::Element<LocalTensor, T> operator()(wbsim::Located<uint64_t> index) const { return {*this, index}; }

    template <class U>
    WB_INLINE LocalTensor<U> ReinterpretCast() const {
        return LocalTensor<U>(span);
    }
    WB_INLINE uint32_t GetSize() const { return wbsim::elements_in<T>(span.bytes); }
    WB_INLINE uint32_t GetLength() const { return span.bytes; }
    WB_INLINE void SetSize(uint32_t elements) { span.bytes = wbsim::bytes_in<T>(elements); }
    WB_INLINE void SetBufferLen(uint32_t bytes) {
        if (bytes < span.bytes) wbsim::doubt_size(span.ref);
        span.bytes = bytes;
    }
    WB_INLINE void SetAddr(wbsim::LocalSpan other) { span = other; }
    template <class U>
    WB_INLINE void SetAddrWithOffset(const LocalTensor<U>& other, uint32_t offset) {
        span = {other[offset].span.ref, other.span.bytes};
    }
    WB_INLINE int32_t GetPosition() const { return wbsim::notes_of(span.ref).position; }
    // The tag belongs to the buffer, so it outlives EnQue and DeQue.
    WB_INLINE void SetUserTag(TTagType tag) const { wbsim::notes_of(span.ref).tag = tag; }
    WB_INLINE TTagType GetUserTag() const { return wbsim::notes_of(span.ref).tag; }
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

    union {
        wbsim::LocalSpan span, address_;  // CATLASS hands the vendor's member from one tensor to another.
    };

  private:
    WB_INLINE Expression combine(wbsim::Op op, Other b, CMPMODE mode = {}) const {
        return {op, uint8_t(mode), span, b.value, b.site};
    }
};

template <class T>
class GlobalTensor : public wbsim::Shaped {
  public:
    using PrimType = T;

    // The size protects nothing on the device, so accesses are checked against the real allocation.
    WB_INLINE void SetGlobalBuffer(__gm__ T* buffer, uint64_t elements = kUnsized) {
        ref.pointer = ref.base = (uint8_t*)buffer;
        size_ = elements;
    }
    WB_INLINE GlobalTensor operator[](uint64_t offset) const {
        GlobalTensor rest = *this;
        rest.ref.pointer += wbsim::bytes_in<T>(offset);
        return rest;
    }
    WB_INLINE T GetValue(uint64_t index, WB_SITE) const {
        return wbsim::from_bits<T>(wbsim::gm_read((*this)[index].ref, sizeof(T), site));
    }
    WB_INLINE void SetValue(uint64_t index, T value, WB_SITE) const {
        wbsim::gm_write((*this)[index].ref, wbsim::kType<T>, sizeof(T), wbsim::bits_of(value), site);
    }
    WB_INLINE wbsim::Element<GlobalTensor, T> operator()(wbsim::Located<uint64_t> index) const {
        return {*this, index};
    }

    template <class U>
    WB_INLINE GlobalTensor<U> ReinterpretCast() const {
        GlobalTensor<U> same;
        same.SetGlobalBuffer(nullptr, size_ == kUnsized ? size_ : wbsim::elements_in<U>(wbsim::bytes_in<T>(size_)));
        same.ref = ref;
        same.bypass = bypass;
        return same;
    }
    // A slice keeps the size of the whole, as on the device.
    WB_INLINE uint64_t GetSize(WB_SITE) const {
        if (size_ != kUnsized) return size_;
        wbsim::report_unsized(ref, site);
        return 0;
    }
    WB_INLINE __gm__ T* GetPhyAddr(uint64_t offset = 0) const { return (__gm__ T*)ref.pointer + offset; }

    template <CacheRwMode kDirections = CacheRwMode::RW>
    WB_INLINE void SetL2CacheHint(CacheMode mode) {
        bypass = uint8_t((bypass & ~uint8_t(kDirections)) |
                         (mode == CacheMode::CACHE_MODE_DISABLE ? uint8_t(kDirections) : 0));
    }

    union {
        wbsim::GmRef ref{}, address_;
    };
    uint8_t bypass = 0;  // the CacheRwMode bits for which L2 is disabled

  private:
    static constexpr uint64_t kUnsized = ~uint64_t(0);

    uint64_t size_ = kUnsized;
};

}  // namespace AscendC
