// Recording what a project registers about its operators, and describing it.
#include "runner.h"

namespace json = wbhost::json;

namespace {

struct Registered {
    wbhost::Functions functions;
    ops::OpDef* (*make)() = nullptr;
    std::map<std::string, ops::OpAICoreConfig (*)()> configs;
};

// Made on first use, since the project's static objects register themselves in any order.
std::map<std::string, Registered>& registry() {
    static std::map<std::string, Registered> operators;
    return operators;
}

template <class Def>
Def& named(std::list<Def>& defs, const char* name) {
    for (Def& def : defs) {
        if (def.wb_record["name"] == json::of(name)) return def;
    }
    defs.emplace_back().wb_record["name"] = json::of(name);
    return defs.back();
}

template <class Def, class Value>
Def& note(Def* def, const char* name, const Value& value) {
    def->wb_record[name] = json::of(value);
    return *def;
}

template <class Value>
ops::OpAttrDef& typed(ops::OpAttrDef* attr, const char* type, const Value& value, bool is_stated) {
    note(attr, "type", type);
    note(attr, "states_default", is_stated);
    return note(attr, "default", value);
}

template <class Def>
std::string records(const std::list<Def>& defs) {
    std::vector<std::string> items;
    for (const Def& def : defs) items.push_back(json::of(def.wb_record));
    return json::array(items);
}

json::Object describe_ports(const ops::WbPorts& ports) {
    return {{"inputs", records(ports.wb_inputs)}, {"outputs", records(ports.wb_outputs)}};
}

std::string describe(const Registered& registered) {
    ops::OpDef& def = *registered.make();
    for (const auto& [soc, make] : registered.configs) def.AICore().AddConfig(soc.c_str(), make());
    json::Object whole = describe_ports(def), configs;
    for (const auto& [soc, config] : def.wb_core.wb_configs) {
        json::Object one = describe_ports(config);
        one["settings"] = json::of(config.wb_settings);
        configs[soc] = json::of(one);
    }
    whole["attrs"] = records(def.wb_attrs);
    whole["configs"] = json::of(configs);
    whole["has_tiling"] = json::of(registered.functions.tiling != nullptr);
    whole["value_dependent"] = json::of(registered.functions.value_dependent);
    return json::of(whole);
}

}  // namespace

namespace wbhost {

Functions& functions_of(const std::string& op) { return registry()[op].functions; }

const Functions& all_functions_of(const std::string& op) {
    step = "The OpDef";
    registry().at(op).make();  // Its constructor may name more.
    return functions_of(op);
}

bool register_definition(const char* op, ops::OpDef* (*make)()) { return (registry()[op].make = make); }
bool register_config(const char* op, const char* soc, ops::OpAICoreConfig (*make)()) {
    return (registry()[op].configs[soc] = make);
}

std::string describe_definitions() {
    step = "The OpDef";
    json::Object operators;
    for (const auto& [name, registered] : registry()) {
        if (registered.make) operators[name] = describe(registered);
    }
    return json::of(operators);
}

}  // namespace wbhost

namespace gert {

OpImplRegisterV2::OpImplRegisterV2(const char* op) : functions_(&wbhost::functions_of(op)) {}

OpImplRegisterV2& OpImplRegisterV2::InferOutDataTypeSameWithFirstInput() {
    return InferDataType([](InferDataTypeContext* context) {
        for (size_t index = 0; index < context->GetComputeNodeOutputNum(); ++index) {
            context->SetOutputDataType(index, context->GetInputDataType(0));
        }
        return ge::GRAPH_SUCCESS;
    });
}

OpImplRegisterV2& OpImplRegisterV2::InputsDataDependency(std::initializer_list<int32_t> ports) {
    functions_->value_dependent.insert(functions_->value_dependent.end(), ports);
    return *this;
}

OpImplRegisterV2& OpImplRegisterV2::add_attr(const void* value) {
    functions_->private_attrs.push_back(value);
    return *this;
}

}  // namespace gert

namespace ops {

OpParamDef& OpParamDef::ParamType(Option option) { return note(this, "option", option); }
OpParamDef& OpParamDef::DataType(std::vector<ge::DataType> types) { return note(this, "types", types); }
OpParamDef& OpParamDef::DataTypeList(std::vector<ge::DataType> types) { return note(this, "any_types", types); }
OpParamDef& OpParamDef::Format(std::vector<ge::Format> formats) {
    std::vector<std::string> names;
    for (ge::Format format : formats) names.push_back(ge::TypeUtils::FormatToSerialString(format));
    note(this, "has_any_format", false);
    return note(this, "formats", names);
}
OpParamDef& OpParamDef::FormatList(std::vector<ge::Format> formats) {
    return note(&Format(formats), "has_any_format", true);
}
OpParamDef& OpParamDef::ValueDepend(Option option, DependScope) {
    return note(this, "value_dependent", option != IGNORE);
}
OpParamDef& OpParamDef::Follow(const char* input, FollowType what) {
    if (what == FollowType::ALL || what == FollowType::DTYPE) note(this, "type_of", input);
    if (what == FollowType::ALL || what == FollowType::FORMAT) note(this, "format_of", input);
    if (what == FollowType::ALL || what == FollowType::SHAPE) note(this, "shape_of", input);
    return *this;
}
OpParamDef& OpParamDef::OutputShapeDependOnCompute() { return note(this, "reports_shape", true); }
OpParamDef& OpParamDef::InitValue(uint64_t value) { return InitValue(ScalarVar(ScalarType::UINT64, value)); }
OpParamDef& OpParamDef::InitValue(const ScalarVar& value) { return InitValue(std::vector<ScalarVar>{value}); }
OpParamDef& OpParamDef::InitValue(const std::vector<ScalarVar>& value_by_column) {
    std::vector<double> values;
    for (const ScalarVar& value : value_by_column) values.push_back(value.wb_value);
    return note(this, "initial", values);
}

OpAttrDef& OpAttrDef::AttrType(Option option) { return note(this, "option", option); }
OpAttrDef& OpAttrDef::Bool(std::optional<bool> value) {
    return typed(this, "bool", value.value_or(false), bool(value));
}
OpAttrDef& OpAttrDef::Float(std::optional<float> value) { return typed(this, "float", value.value_or(0), bool(value)); }
OpAttrDef& OpAttrDef::Int(std::optional<int64_t> value) { return typed(this, "int", value.value_or(0), bool(value)); }
OpAttrDef& OpAttrDef::String(const char* value) { return typed(this, "str", value ? value : "", value); }
OpAttrDef& OpAttrDef::ListBool(std::vector<bool> values) { return typed(this, "list_bool", values, !values.empty()); }
OpAttrDef& OpAttrDef::ListFloat(std::vector<float> values) {
    return typed(this, "list_float", values, !values.empty());
}
OpAttrDef& OpAttrDef::ListInt(std::vector<int64_t> values) { return typed(this, "list_int", values, !values.empty()); }
OpAttrDef& OpAttrDef::ListListInt(std::vector<std::vector<int64_t>> values) {
    return typed(this, "list_list_int", values, !values.empty());
}

OpParamDef& WbPorts::Input(const char* name) { return named(wb_inputs, name); }
OpParamDef& WbPorts::Output(const char* name) { return named(wb_outputs, name); }

OpAICoreConfig::OpAICoreConfig(const char*) {}
OpAICoreConfig::~OpAICoreConfig() = default;
OpAICoreConfig& OpAICoreConfig::ExtendCfgInfo(const char* key, const char* value) {
    wb_settings[key] = json::of(value);
    return *this;
}

OpAICoreDef& OpAICoreDef::SetTiling(wbhost::TilingFunction function) {
    wbhost::functions_of(wb_op).tiling = function;
    return *this;
}
OpAICoreDef& OpAICoreDef::AddConfig(const char* soc) { return AddConfig(soc, {}); }
OpAICoreDef& OpAICoreDef::AddConfig(const char* soc, const OpAICoreConfig& config) {
    wb_configs[soc] = config;
    return *this;
}

OpDef::OpDef(const char* op) { wb_core.wb_op = op; }
OpDef::~OpDef() = default;
OpAttrDef& OpDef::Attr(const char* name) { return named(wb_attrs, name); }
OpDef& OpDef::SetInferShape(wbhost::ShapeFunction function) {
    wbhost::functions_of(wb_core.wb_op).infer_shape = function;
    return *this;
}
OpDef& OpDef::SetInferDataType(wbhost::TypeFunction function) {
    wbhost::functions_of(wb_core.wb_op).infer_type = function;
    return *this;
}

}  // namespace ops
