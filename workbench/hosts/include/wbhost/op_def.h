// An operator's definition: its tensors, attributes and chips. It is recorded, and the runner prints it.
#pragma once

#include "wbhost/graph.h"
#include "wbhost/registry.h"

namespace ops {

enum Option { IGNORE, OPTIONAL, REQUIRED, DYNAMIC, VIRTUAL };
enum class DependScope { ALL, TILING };
enum class FollowType { ALL, DTYPE, FORMAT, SHAPE };
enum class FormatCheckOption { DEFAULT, STRICT };
enum class HcclServerType { AICPU, AICORE, CCU };
enum class CommentSection { CATEGORY, BRIEF, CONSTRAINTS, RESTRICTIONS, SEE, THIRDPARTYFWKCOMPAT };
enum class ScalarType { UINT64, INT64, UINT32, INT32, UINT16, INT16, UINT8, INT8, FLOAT32, FLOAT16 };

struct ScalarVar {
    template <class Number>
    ScalarVar(ScalarType, Number value) : wb_value(double(value)) {}

    double wb_value;
};

// What has been said about one thing, as JSON values by name.
using WbRecord = std::map<std::string, std::string>;

struct OpParamDef {
    OpParamDef& ParamType(Option option);
    OpParamDef& DataType(std::vector<ge::DataType> types);
    OpParamDef& DataTypeList(std::vector<ge::DataType> types);
    OpParamDef& Format(std::vector<ge::Format> formats);
    OpParamDef& FormatList(std::vector<ge::Format> formats);
    OpParamDef& ValueDepend(Option option, DependScope scope = DependScope::ALL);
    OpParamDef& Follow(const char* input, FollowType what = FollowType::ALL);
    OpParamDef& OutputShapeDependOnCompute();
    OpParamDef& InitValue(uint64_t value);
    OpParamDef& InitValue(const ScalarVar& value);
    OpParamDef& InitValue(const std::vector<ScalarVar>& value_by_column);

    // These shape the generated aclnn call, which hands the kernel contiguous tensors whatever they say.
    OpParamDef& UnknownShapeFormat(std::vector<ge::Format>) { return *this; }
    OpParamDef& DataTypeForBinQuery(std::vector<ge::DataType>) { return *this; }
    OpParamDef& FormatForBinQuery(std::vector<ge::Format>) { return *this; }
    OpParamDef& AutoContiguous() { return *this; }
    OpParamDef& IgnoreContiguous() { return *this; }
    OpParamDef& Scalar() { return *this; }
    OpParamDef& ScalarList() { return *this; }
    OpParamDef& To(ge::DataType) { return *this; }
    OpParamDef& To(const char*) { return *this; }
    OpParamDef& Version(uint32_t) { return *this; }
    OpParamDef& Comment(const char*) { return *this; }

    WbRecord wb_record;
};

struct OpAttrDef {
    OpAttrDef& AttrType(Option option);
    OpAttrDef& Bool(std::optional<bool> value = {});
    OpAttrDef& Float(std::optional<float> value = {});
    OpAttrDef& Int(std::optional<int64_t> value = {});
    OpAttrDef& String(const char* value = nullptr);
    OpAttrDef& ListBool(std::vector<bool> values = {});
    OpAttrDef& ListFloat(std::vector<float> values = {});
    OpAttrDef& ListInt(std::vector<int64_t> values = {});
    OpAttrDef& ListListInt(std::vector<std::vector<int64_t>> values = {});
    OpAttrDef& Version(uint32_t) { return *this; }
    OpAttrDef& Comment(const char*) { return *this; }

    WbRecord wb_record;
};

struct WbPorts {
    OpParamDef& Input(const char* name);
    OpParamDef& Output(const char* name);

    std::list<OpParamDef> wb_inputs, wb_outputs;
};

// One chip's own types and kernel file.
struct OpAICoreConfig : WbPorts {
    OpAICoreConfig(const char* soc = nullptr);
    ~OpAICoreConfig();
    OpAICoreConfig& ExtendCfgInfo(const char* key, const char* value);

    OpAICoreConfig& DynamicCompileStaticFlag(bool) { return *this; }
    OpAICoreConfig& DynamicFormatFlag(bool) { return *this; }
    OpAICoreConfig& DynamicRankSupportFlag(bool) { return *this; }
    OpAICoreConfig& DynamicShapeSupportFlag(bool) { return *this; }
    OpAICoreConfig& NeedCheckSupportFlag(bool) { return *this; }
    OpAICoreConfig& PrecisionReduceFlag(bool) { return *this; }

    WbRecord wb_settings;
};

struct OpAICoreDef {
    OpAICoreDef& SetTiling(wbhost::TilingFunction function);
    OpAICoreDef& AddConfig(const char* soc);
    OpAICoreDef& AddConfig(const char* soc, const OpAICoreConfig& config);

    OpAICoreDef& SetCheckSupport(optiling::OP_CHECK_FUNC) { return *this; }
    optiling::OP_CHECK_FUNC GetCheckSupport() const { return nullptr; }
    OpAICoreDef& SetOpSelectFormat(optiling::OP_CHECK_FUNC) { return *this; }
    OpAICoreDef& SetOpSupportInfo(optiling::OP_CHECK_FUNC) { return *this; }
    OpAICoreDef& SetOpSpecInfo(optiling::OP_CHECK_FUNC) { return *this; }
    OpAICoreDef& LaunchWithZeroEleOutputTensors(bool) { return *this; }

    std::string wb_op;
    std::map<std::string, OpAICoreConfig> wb_configs;
};

struct OpMC2Def {
    OpMC2Def& HcclGroup(const char*) { return *this; }
    OpMC2Def& HcclGroup(std::vector<const char*>) { return *this; }
    void HcclServerType(ops::HcclServerType, const char* = nullptr) {}
};

class OpDef : public WbPorts {
  public:
    explicit OpDef(const char* op);
    ~OpDef();
    OpAttrDef& Attr(const char* name);
    OpAICoreDef& AICore() { return wb_core; }
    OpMC2Def& MC2() { return communication_; }
    OpDef& SetInferShape(wbhost::ShapeFunction function);
    OpDef& SetInferDataType(wbhost::TypeFunction function);

    OpDef& SetInferShapeRange(wbhost::RangeFunction) { return *this; }
    OpDef& Comment(CommentSection, const char*) { return *this; }
    OpDef& FormatMatchMode(FormatCheckOption) { return *this; }
    OpDef& EnableFallBack() { return *this; }

    std::list<OpAttrDef> wb_attrs;
    OpAICoreDef wb_core;

  private:
    OpMC2Def communication_;
};

}  // namespace ops

namespace wbhost {
bool register_definition(const char* op, ops::OpDef* (*make)());
bool register_config(const char* op, const char* soc, ops::OpAICoreConfig (*make)());
}  // namespace wbhost

#define OP_ADD(op, ...)                                \
    [[maybe_unused]] static const bool wb_added_##op = \
        ::wbhost::register_definition(#op, []() -> ::ops::OpDef* { return new op(#op); })
#define REGISTER_OP_AICORE_CONFIG(op, soc, make) \
    [[maybe_unused]] static const bool wb_added_##op##soc = ::wbhost::register_config(#op, #soc, make)
