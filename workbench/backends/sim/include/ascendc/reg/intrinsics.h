// The compiler's own names for a few register instructions, which operators use beside those of Reg.
#pragma once

#include "ascendc/reg/lanes.h"

enum MemoryBarrier { VV_ALL = 0x33, VST_VLD = 0x12, VLD_VST = 0x21, VST_VST = 0x11 };
WB_INLINE void mem_bar(MemoryBarrier kind, WB_SITE) { wbsim::reg::memory_barrier(kind >> 4, kind & 15, site); }

using vector_bool = AscendC::Reg::MaskReg;
enum PostUpdate { POST_UPDATE };
enum LanePattern { PAT_ALL };

#define WB_FOR_WIDTH(bits)                                                   \
    WB_INLINE vector_bool plt_b##bits(uint32_t& left, PostUpdate, WB_SITE) { \
        return AscendC::Reg::UpdateMask<uint##bits##_t>(left, site);         \
    }                                                                        \
    WB_INLINE vector_bool pset_b##bits(LanePattern, WB_SITE) { return AscendC::Reg::CreateMask<uint##bits##_t>(site); }
WB_FOR_WIDTH(8)
WB_FOR_WIDTH(16)
WB_FOR_WIDTH(32)
#undef WB_FOR_WIDTH

WB_INLINE constexpr int32_t get_repeat_ceiling(int32_t count, int32_t in_repeat) {
    return (count + in_repeat - 1) / in_repeat;
}
