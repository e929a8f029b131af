// What ops-nn's matmul and convolution operators declare, and closed libraries of CANN define.
#include "runner.h"

// The knowledge bank holds the tilings that AOE has tuned. Here it is empty, as in a fresh installation, so nothing
// needs what is registered with it. The calls that would read that back stay undefined, and the linker names them.
namespace tuningtiling {

using Key = std::shared_ptr<void>;
using MakeKey = std::function<bool(const gert::TilingContext*, Key&, size_t&)>;
using WriteKey = std::function<bool(const Key&, size_t, ge::AscendString&)>;
using ReadKey = std::function<bool(Key&, size_t&, const ge::AscendString&)>;

#define WB_KEY_REGISTRY(Name)                                           \
    struct Name {                                                       \
        Name(const ge::AscendString&, const MakeKey&);                  \
        Name(const ge::AscendString&, const WriteKey&, const ReadKey&); \
    };                                                                  \
    Name::Name(const ge::AscendString&, const MakeKey&) {}              \
    Name::Name(const ge::AscendString&, const WriteKey&, const ReadKey&) {}
WB_KEY_REGISTRY(OpBankKeyFuncRegistry)
WB_KEY_REGISTRY(OpBankKeyFuncRegistryV2)

class TuningTilingDef;
struct TuningTilingClassFactory {
    static void RegisterTilingData(const ge::AscendString&, std::shared_ptr<TuningTilingDef> (*)());
};
void TuningTilingClassFactory::RegisterTilingData(const ge::AscendString&, std::shared_ptr<TuningTilingDef> (*)()) {}

}  // namespace tuningtiling

namespace RuntimeKb {

uint32_t QueryBank(const void*, size_t, const std::string&, const std::string&, uint32_t,
                   std::shared_ptr<tuningtiling::TuningTilingDef>&) {
    constexpr uint32_t kNoSuchKey = 1;
    return kNoSuchKey;
}

}  // namespace RuntimeKb

// The tilers that TBE's operators had. An operator falls back on them for some shapes, and only those are refused.
namespace optiling {

struct BatchmatmulCompileParas;
struct BatchmatmulRunParas;
class CacheTilingData;
struct QuantBatchMatmulRunParas;
struct WeightQuantBatchMatmulCacheTilingParas;
struct WeightQuantBatchMatmulCacheTilingData;
struct Conv3dBackpropV2TBETilingData;
enum class QbmmType : uint32_t;
enum OpTypeV2 : size_t;

[[noreturn]] static void refuse_closed(const std::string& name) {
    wbhost::refuse(name + " of CANN's closed library libophost_comm_legacy.so");
}

// These two only tell the others about the chip.
bool TilingPrepareForOpCache(gert::TilingContext*) { return true; }
bool TilingPrepareForOpCache(gert::TilingParseContext*) { return true; }

bool GenTiling(const std::string&, const BatchmatmulCompileParas&, BatchmatmulRunParas&, CacheTilingData&,
               gert::TilingContext*) {
    refuse_closed("GenTiling");
}
bool CheckSupportConditionQbmm(QbmmType, QuantBatchMatmulRunParas&, uint64_t, bool) {
    refuse_closed("CheckSupportConditionQbmm");
}
bool GenWqbmmTiling(const std::string&, const WeightQuantBatchMatmulCacheTilingParas&,
                    WeightQuantBatchMatmulCacheTilingData&) {
    refuse_closed("GenWqbmmTiling");
}
bool GetTbeTiling(gert::TilingContext*, Conv3dBackpropV2TBETilingData&, OpTypeV2) { refuse_closed("GetTbeTiling"); }

}  // namespace optiling
