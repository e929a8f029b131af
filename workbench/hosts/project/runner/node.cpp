// Reading one call of an operator from the request, and running its inference or its tiling.
#include "runner.h"
#include "wbhost/base_tiling_util.h"

const gert::Shape& Ops::Base::EnsureNotScalar(const gert::Shape& shape) {
    static const gert::Shape one = {1};
    return shape.IsScalar() ? one : shape;
}

namespace wbhost {
namespace {

template <class T = int64_t>
T next(std::istream& request) {
    T value = {};
    request >> value;
    return value;
}

// A word of hexadecimal digits after an x, or a dash for none. Zeros follow the bytes, which end a string.
const void* next_bytes(std::istream& request) {
    const auto word = next<std::string>(request);
    if (word[0] != 'x') return nullptr;
    auto* bytes = static_cast<uint8_t*>(std::calloc(word.size() / 2 + 8, 1));
    const auto digit = [&](size_t at) { return word[at] <= '9' ? word[at] - '0' : word[at] - 'a' + 10; };
    for (size_t index = 0; index < word.size() / 2; ++index)
        bytes[index] = digit(2 * index + 1) << 4 | digit(2 * index + 2);
    return bytes;
}

ge::Format next_format(std::istream& request) {
    const std::string name = "FORMAT_" + next<std::string>(request);
#define WB_FORMAT_NAMED(format, number) \
    if (name == #format) return ge::format;
    WB_FORMATS(WB_FORMAT_NAMED)
    return ge::FORMAT_ND;
}

Tensors next_tensors(std::istream& request) {
    Tensors tensors;
    tensors.ports.resize(next(request));
    for (gert::AnchorInstanceInfo& port : tensors.ports) {
        port = {tensors.present.size(), next<size_t>(request)};
        for (size_t member = 0; member < port.wb_count; ++member) {
            gert::Tensor& tensor = tensors.present.emplace_back();
            tensor.wb_type = ge::DataType(next(request));
            tensor.wb_format = next_format(request);
            gert::Shape& shape = tensor.wb_shape.MutableOriginShape();
            for (int64_t axes = next(request); axes > 0; --axes) shape.AppendDim(next(request));
            tensor.wb_shape.MutableStorageShape() = shape;
            tensor.wb_data = next_bytes(request);
        }
    }
    return tensors;
}

// `depth` is 0 for a value, 1 for a list, and 2 for a list of lists.
const void* next_attribute(std::istream& request, int depth) {
    if (depth == 0) return next_bytes(request);
    const auto count = next<size_t>(request);
    if (depth == 1) return new gert::ContinuousVector{count, next_bytes(request)};
    auto* lists = new gert::ContinuousVector[count];
    for (size_t index = 0; index < count; ++index) lists[index] = {next<size_t>(request), next_bytes(request)};
    return new gert::ContinuousVector{count, lists};
}

struct Call {
    explicit Call(std::istream& request) {
        request >> chip.soc_name >> chip.short_soc_name >> chip.arch >> chip.vector_cores >> chip.cube_cores >>
            chip.system_workspace_bytes;
        for (uint64_t& bytes : chip.memory_bytes) request >> bytes;
        request >> node.wb_name;
        functions = all_functions_of(node.wb_name);
        node.wb_inputs = next_tensors(request);
        node.wb_outputs = next_tensors(request);
        auto& attrs = node.wb_attrs.wb_values;
        for (int64_t left = next(request); left > 0; --left) attrs.push_back(next_attribute(request, next(request)));
        attrs.insert(attrs.end(), functions.private_attrs.begin(), functions.private_attrs.end());
    }

    // A function that the project does not have succeeds.
    template <class Context>
    bool run(const char* name, ge::graphStatus (*function)(Context*), Context& context) {
        step = name;
        context.wb_node = &node;
        return !function || function(&context) == ge::GRAPH_SUCCESS;
    }

    gert::ComputeNodeInfo node;
    Functions functions;
};

std::string failure() { return json::of(json::Object{{"step", json::of(step)}, {"failed", "true"}}); }

}  // namespace

// Outputs come with the types that are known, and an undefined type asks for type inference.
std::string infer(std::istream& request) {
    Call call(request);
    const bool wants_shapes = next(request);
    const std::vector<gert::Tensor>& outputs = call.node.wb_outputs.present;
    const auto is_open = [](const gert::Tensor& output) { return output.wb_type == ge::DT_UNDEFINED; };
    gert::InferDataTypeContext typing;
    gert::InferShapeContext shaping;
    if (std::any_of(outputs.begin(), outputs.end(), is_open) &&
        !call.run("InferDataType", call.functions.infer_type, typing))
        return failure();
    if (wants_shapes && !call.run("InferShape", call.functions.infer_shape, shaping)) return failure();

    std::vector<std::string> answers;
    for (size_t index = 0; index < outputs.size(); ++index) {
        std::string dims = "null";
        if (const auto found = shaping.wb_inferred.find(index); found != shaping.wb_inferred.end()) {
            const gert::Shape& shape = found->second;
            dims = json::of(std::vector(&shape[0], &shape[0] + std::min(shape.GetDimNum(), shape.kMaxDimNum)));
        }
        answers.push_back(json::array({json::of(outputs[index].wb_type), dims}));
    }
    return json::of(json::Object{{"outputs", json::array(answers)}});
}

std::string tile(std::istream& request) {
    Call call(request);
    gert::TilingParseContext parsing;
    static gert::TilingContext tiling;
    if (call.functions.parse) tiling.wb_compile_info = parsing.wb_compile_info = call.functions.make_compile_info();
    if (!call.run("TilingParse", call.functions.parse, parsing)) return failure();
    if (!call.run("The tiling function", call.functions.tiling, tiling)) return failure();

    const gert::TilingData& data = *tiling.GetRawTilingData();
    const auto* bytes = static_cast<const uint8_t*>(data.GetData());
    return json::of(json::Object{
        {"key", json::of(tiling.GetTilingKey())},
        {"blocks", json::of(tiling.GetBlockDim())},
        {"workspaces", json::of(std::vector(tiling.wb_workspaces, tiling.wb_workspaces + tiling.GetWorkspaceNum()))},
        {"data", json::of(std::vector(bytes, bytes + std::min(data.GetDataSize(), data.GetCapacity())))},
    });
}

}  // namespace wbhost
