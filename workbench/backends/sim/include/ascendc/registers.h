// Special registers: saturation, the clock, and the watch on UB.
#pragma once

#include "ascendc/types.h"

WB_INLINE int64_t get_ctrl(WB_SITE) { return int64_t(wbsim::read_register(wbsim::Register::kControl, site)); }
WB_INLINE void set_ctrl(uint64_t value, WB_SITE) { wbsim::write_register(wbsim::Register::kControl, value, site); }

namespace AscendC {

template <int8_t kFirst, int8_t kLast>
WB_INLINE int64_t GetCtrlSpr(WB_SITE) {
    static_assert(0 <= kFirst && kFirst <= kLast && kLast < 64, "the bits of the register are 0 to 63");
    return int64_t(uint64_t(get_ctrl(site)) << (63 - kLast) >> (63 - kLast + kFirst));
}
template <int8_t kFirst, int8_t kLast>
WB_INLINE void SetCtrlSpr(int64_t value, WB_SITE) {
    set_ctrl(uint64_t(get_ctrl(site) ^ GetCtrlSpr<kFirst, kLast>(site) << kFirst) | uint64_t(value) << kFirst, site);
}

enum class SaturationMode : uint8_t { FLOAT, FLOAT8, INT, CAST };
template <SaturationMode kMode>
constexpr int8_t kSaturationBit = kMode == SaturationMode::FLOAT  ? 48
                                  : kMode == SaturationMode::CAST ? 59
                                                                  : -1;

template <SaturationMode kMode>
WB_INLINE void SetSaturationFlag(bool saturates, WB_SITE) {
    static_assert(kSaturationBit<kMode> > 0, "only the FLOAT and CAST modes are simulated");
    SetCtrlSpr<kSaturationBit<kMode>, kSaturationBit<kMode>>(!saturates, site);
}
template <SaturationMode kMode>
WB_INLINE bool GetSaturationFlag(WB_SITE) {
    static_assert(kSaturationBit<kMode> > 0, "only the FLOAT and CAST modes are simulated");
    return !GetCtrlSpr<kSaturationBit<kMode>, kSaturationBit<kMode>>(site);
}

// It governs the scalar unit's atomic store, which no call of A2 makes.
enum class AtomicDtype { ATOMIC_NONE, ATOMIC_F32, ATOMIC_F16, ATOMIC_S16, ATOMIC_S32, ATOMIC_S8, ATOMIC_BF16 };
enum class AtomicOp { ATOMIC_SUM };
template <AtomicDtype kType, AtomicOp kOp>
WB_INLINE void SetStoreAtomicConfig(WB_SITE) {
    wbsim::write_register(wbsim::Register::kStoreAtomic, uint64_t(kOp) << 3 | uint64_t(kType), site);
}
WB_INLINE void GetStoreAtomicConfig(uint16_t& type, uint16_t& op, WB_SITE) {
    const uint64_t both = wbsim::read_register(wbsim::Register::kStoreAtomic, site);
    type = both & 7, op = both >> 3 & 3;
}

// Simulated time, at the 50 MHz of A2's counter.
WB_INLINE int64_t GetSystemCycle(WB_SITE) { return int64_t(wbsim::nanoseconds(site) / 20); }
// There is no device code here, so this only tells lines apart.
WB_INLINE int64_t GetProgramCounter(WB_SITE) { return 4 * int64_t(site.line); }
// The device's own number is not published.
WB_INLINE void GetArchVersion(uint32_t& version) { version = __CCE_AICORE__; }

// Addresses count 32 B blocks, and both ends are included.
struct CheckLocalMemoryIAParam {
    WB_INLINE CheckLocalMemoryIAParam() {}
    WB_INLINE CheckLocalMemoryIAParam(uint8_t slot, uint32_t first, uint32_t last, bool scalar_read, bool scalar_write,
                                      bool vector_read, bool vector_write, bool copy_read, bool copy_write, bool is_on)
        : enableBit(slot),
          startAddr(first),
          endAddr(last),
          isScalarRead(scalar_read),
          isScalarWrite(scalar_write),
          isVectorRead(vector_read),
          isVectorWrite(vector_write),
          isMteRead(copy_read),
          isMteWrite(copy_write),
          isEnable(is_on) {}

    uint8_t enableBit = 0;
    uint32_t startAddr = 0, endAddr = 0;
    bool isScalarRead = false, isScalarWrite = false, isVectorRead = false, isVectorWrite = false;
    bool isMteRead = false, isMteWrite = false, isEnable = false;
    uint32_t reserved = 0;
};
WB_INLINE void CheckLocalMemoryIA(const CheckLocalMemoryIAParam& p, WB_SITE) {
    const uint32_t readers = p.isScalarRead << wbsim::kS | p.isVectorRead << wbsim::kV | p.isMteRead << wbsim::kMte3;
    const uint32_t writers = p.isScalarWrite << wbsim::kS | p.isVectorWrite << wbsim::kV | p.isMteWrite << wbsim::kMte2;
    wbsim::watch(
        p.enableBit,
        {uint16_t(p.startAddr) * 32u, (uint16_t(p.endAddr) + 1) * 32u, readers * p.isEnable, writers * p.isEnable},
        site);
}

}  // namespace AscendC
