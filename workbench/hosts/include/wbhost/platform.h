// What host code can ask about the chip. Every answer comes from `wbhost::chip`.
#pragma once

#include "wbhost/standard.h"

enum class NpuArch : uint32_t {
    DAV_1001 = 1001,
    DAV_1002 = 1002,
    DAV_2002 = 2002,
    DAV_2102 = 2102,
    DAV_2201 = 2201,
    DAV_3002 = 3002,
    DAV_3003 = 3003,
    DAV_3004 = 3004,
    DAV_3102 = 3102,
    DAV_3113 = 3113,
    DAV_3505 = 3505,
    DAV_3510 = 3510,
    DAV_5102 = 5102,
    DAV_RESV = 0xFFFF,
};

namespace wbhost {

struct Chip {
    std::string soc_name, short_soc_name;
    uint32_t arch = 0, vector_cores = 0, cube_cores = 0;
    uint64_t system_workspace_bytes = 0;
    std::array<uint64_t, 9> memory_bytes = {};  // by CoreMemType, as PlatformAscendC reports them

    // A2 and A3 keep the last 256 B of UB and of L1, which only the older interface counts (platform_ascendc.cpp).
    uint64_t reserved_bytes() const { return arch == 2201 ? 256 : 0; }
};
inline Chip chip;

// Ends the run, saying that host code called something that we lack.
[[noreturn]] void refuse(const std::string& what);

}  // namespace wbhost

namespace fe {

enum class LocalMemType { L0_A, L0_B, L0_C, L1, L2, UB, HBM, RESERVED };

class PlatFormInfos {
  public:
    uint32_t GetCoreNum() const { return wbhost::chip.vector_cores; }
    uint32_t GetCoreNumByType(const std::string& type) const {
        return type == "VectorCore" ? wbhost::chip.vector_cores : wbhost::chip.cube_cores;
    }
    void GetLocalMemSize(const LocalMemType& memory, uint64_t& bytes) const {
        const bool is_reserved = memory == LocalMemType::UB || memory == LocalMemType::L1;
        bytes = wbhost::chip.memory_bytes.at(size_t(memory)) + (is_reserved ? wbhost::chip.reserved_bytes() : 0);
    }
    bool GetPlatformRes(const std::string& section, const std::string& key, std::string& value) const;
    bool GetPlatformResWithLock(const std::string& section, const std::string& key, std::string& value) const {
        return GetPlatformRes(section, key, value);
    }
};

// The oldest way to ask, which inference still uses, since its context has no platform.
struct OptionalInfo {};
struct PlatformInfo {
    struct {
        std::string short_soc_version;
    } str_info;
};
struct PlatformInfoManager {
    static PlatformInfoManager Instance() { return {}; }
    uint32_t GetPlatformInfoWithOutSocVersion(PlatformInfo& info, OptionalInfo&) const {
        info.str_info.short_soc_version = wbhost::chip.short_soc_name;
        return 0;
    }
};

}  // namespace fe

namespace platform_ascendc {

enum class CoreMemType { L0_A, L0_B, L0_C, L1, L2, UB, HBM, FB, BT, RESERVED };
enum class ReservedSize { RESERVED_SIZE_8K, RESERVED_SIZE_16K, RESERVED_SIZE_32K };
enum class SocVersion {
    ASCEND910,
    ASCEND910B,
    ASCEND310P,
    ASCEND310B,
    ASCEND950,
    ASCEND910_95 = ASCEND950,
    ASCEND910_55,
    AS31XM1,
    ASCEND031,
    ASCEND035,
    ASCEND310,
    ASCEND610,
    ASCEND610Lite,
    ASCEND910_93,
    BS9SX1A,
    BS9SX2A,
    MC61AM21A,
    MC62,
    MC62CM12A = MC62,
    SD3403,
    KIRINX90,
    KIRIN9030,
    MC32DM11A,
    ASCEND350,
    RESERVED_VERSION = 99999,
};

class PlatformAscendC {
  public:
    explicit PlatformAscendC(fe::PlatFormInfos*) {}

    uint32_t GetCoreNum() const { return wbhost::chip.vector_cores; }
    uint32_t GetCoreNumAiv() const { return wbhost::chip.vector_cores; }
    uint32_t GetCoreNumAic() const { return wbhost::chip.cube_cores; }
    // The 310P's separate vector cores, which the chip profiles leave out.
    uint32_t GetCoreNumVector() const { return 0; }
    uint32_t GetVecRegLen() const { return wbhost::chip.arch == 3510 ? 256 : 0; }
    uint32_t GetLibApiWorkSpaceSize() const { return wbhost::chip.system_workspace_bytes; }
    NpuArch GetCurNpuArch() const { return NpuArch(wbhost::chip.arch); }
    // A3 answers as A2 does.
    SocVersion GetSocVersion() const {
        switch (GetCurNpuArch()) {
            case NpuArch::DAV_2002:
                return SocVersion::ASCEND310P;
            case NpuArch::DAV_3002:
                return SocVersion::ASCEND310B;
            case NpuArch::DAV_3510:
                return SocVersion::ASCEND950;
            default:
                return SocVersion::ASCEND910B;
        }
    }
    void GetCoreMemSize(const CoreMemType& memory, uint64_t& bytes) const {
        bytes = wbhost::chip.memory_bytes.at(size_t(memory)) - (memory == CoreMemType::UB ? reserved_bytes_ : 0);
    }
    void GetCoreMemBw(const CoreMemType&, uint64_t&) const { wbhost::refuse("PlatformAscendC::GetCoreMemBw"); }
    void ReserveLocalMemory(ReservedSize size) { reserved_bytes_ = 8192 << int(size); }
    uint32_t CalcTschNumBlocks(uint32_t slices, uint32_t cube_cores, uint32_t vector_cores) const {
        if (cube_cores == 0 || cube_cores > vector_cores) return slices;
        const uint32_t ratio = vector_cores / cube_cores, blocks = (slices + ratio - 1) / ratio;
        return ratio == 2 && blocks > cube_cores ? 0 : blocks;
    }
    uint32_t CalcTschBlockDim(uint32_t slices, uint32_t cube_cores, uint32_t vector_cores) const {
        return CalcTschNumBlocks(slices, cube_cores, vector_cores);
    }

  private:
    uint64_t reserved_bytes_ = 0;
};

struct PlatformAscendCManager {
    static PlatformAscendC* GetInstance(const char* = nullptr) {
        static PlatformAscendC platform(nullptr);
        return &platform;
    }
};

}  // namespace platform_ascendc

inline bool fe::PlatFormInfos::GetPlatformRes(const std::string& section, const std::string& key,
                                              std::string& value) const {
    const wbhost::Chip& chip = wbhost::chip;
    uint64_t ub_bytes = 0;
    GetLocalMemSize(LocalMemType::UB, ub_bytes);
    std::map<std::string, std::string> known = {
        {"version.SoC_version", chip.soc_name},
        {"version.Short_SoC_version", chip.short_soc_name},
        {"version.NpuArch", std::to_string(chip.arch)},
        {"SoCInfo.ai_core_cnt", std::to_string(chip.cube_cores)},
        {"SoCInfo.cube_core_cnt", std::to_string(chip.cube_cores)},
        {"SoCInfo.vector_core_cnt", std::to_string(chip.vector_cores)},
        {"SoCInfo.l2_size", std::to_string(chip.memory_bytes[size_t(LocalMemType::L2)])},
        {"AICoreSpec.ub_size", std::to_string(ub_bytes)},
        {"AICoreSpec.ubblock_size", "32"},
    };
    // Matmul tilings tell chips apart by whether these lists are empty, or have bf16 or s8s4. CANN's own are longer.
    if (chip.arch == 2201 || chip.arch == 3510) {
        const bool is_950 = chip.arch == 3510;
        known.insert({
            {"SoCInfo.cube_vector_combine", "split"},
            {"AICoreintrinsicDtypeMap.Intrinsic_mmad", "f16f16,f32f32,s8s8"},
            {"AICoreintrinsicDtypeMap.Intrinsic_fix_pipe_l0c2out", "f32,s32,f16"},
            {"AICoreintrinsicDtypeMap.Intrinsic_data_move_l12bt", is_950 ? "f32,s32,f16,bf16" : "f32,s32,f16"},
        });
    }
    const auto found = known.find(section + "." + key);
    if (found == known.end()) wbhost::refuse("GetPlatformRes for " + section + "." + key);
    value = found->second;
    return true;
}
