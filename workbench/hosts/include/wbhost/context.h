// The contexts of tiling and inference. Each is a view of one node, which the runner fills in.
//
// An `index` counts the tensors that are present, so an absent optional input or a tensor list shifts those after it.
// A `port` is a position in the OpDef.
#pragma once

#include "wbhost/platform.h"
#include "wbhost/tensor.h"

namespace gert {

struct AnchorInstanceInfo {
    size_t GetInstanceStart() const { return wb_start; }
    size_t GetInstanceNum() const { return wb_count; }

    size_t wb_start = 0, wb_count = 0;
};

}  // namespace gert

namespace wbhost {

// A node's inputs, or its outputs.
struct Tensors {
    const gert::Tensor* at(size_t index) const { return index < present.size() ? &present[index] : nullptr; }
    const gert::AnchorInstanceInfo* port(size_t port) const { return port < ports.size() ? &ports[port] : nullptr; }
    const gert::Tensor* at(size_t port, size_t member) const {
        return port < ports.size() && member < ports[port].wb_count ? at(ports[port].wb_start + member) : nullptr;
    }

    std::vector<gert::Tensor> present;
    std::vector<gert::AnchorInstanceInfo> ports;
};

inline const gert::StorageShape* shapes_of(const gert::Tensor* tensor) { return tensor ? &tensor->wb_shape : nullptr; }
inline const gert::Shape* shape_of(const gert::Tensor* tensor) { return tensor ? &tensor->GetOriginShape() : nullptr; }
inline ge::DataType type_of(const gert::Tensor* tensor) { return tensor ? tensor->wb_type : ge::DT_UNDEFINED; }

inline fe::PlatFormInfos platform_infos;

}  // namespace wbhost

namespace gert {

struct ComputeNodeInfo {
    const char* GetNodeType() const { return wb_name.c_str(); }
    const char* GetNodeName() const { return wb_name.c_str(); }
    const RuntimeAttrs* GetAttrs() const { return &wb_attrs; }
    size_t GetInputsNum() const { return wb_inputs.present.size(); }
    size_t GetOutputsNum() const { return wb_outputs.present.size(); }
    size_t GetIrInputsNum() const { return wb_inputs.ports.size(); }
    size_t GetIrOutputsNum() const { return wb_outputs.ports.size(); }
    const AnchorInstanceInfo* GetInputInstanceInfo(size_t port) const { return wb_inputs.port(port); }
    const AnchorInstanceInfo* GetOutputInstanceInfo(size_t port) const { return wb_outputs.port(port); }
    const CompileTimeTensorDesc* GetInputTdInfo(size_t index) const { return wb_inputs.at(index); }
    const CompileTimeTensorDesc* GetOutputTdInfo(size_t index) const { return wb_outputs.at(index); }
    // Inference reaches the node only as const, and sets an output's type through this.
    CompileTimeTensorDesc* MutableOutputTdInfo(size_t index) const { return const_cast<Tensor*>(wb_outputs.at(index)); }

    std::string wb_name;
    wbhost::Tensors wb_inputs, wb_outputs;
    RuntimeAttrs wb_attrs;
};

struct KernelContext {
    ComputeNodeInfo* wb_node = nullptr;
};

struct ExtendedKernelContext : KernelContext {
    const ComputeNodeInfo* GetComputeNodeInfo() const { return wb_node; }
    const char* GetNodeType() const { return wb_node->GetNodeType(); }
    const char* GetNodeName() const { return wb_node->GetNodeName(); }
    const RuntimeAttrs* GetAttrs() const { return wb_node->GetAttrs(); }
    size_t GetComputeNodeInputNum() const { return wb_node->GetInputsNum(); }
    size_t GetComputeNodeOutputNum() const { return wb_node->GetOutputsNum(); }
    const AnchorInstanceInfo* GetIrInputInstanceInfo(size_t port) const { return wb_node->wb_inputs.port(port); }
    const AnchorInstanceInfo* GetIrOutputInstanceInfo(size_t port) const { return wb_node->wb_outputs.port(port); }

    const Tensor* GetInputTensor(size_t index) const { return wb_node->wb_inputs.at(index); }
    const Tensor* GetDynamicInputTensor(size_t port, size_t member) const {
        return wb_node->wb_inputs.at(port, member);
    }
    const Tensor* GetOptionalInputTensor(size_t port) const { return GetDynamicInputTensor(port, 0); }
    const Tensor* GetRequiredInputTensor(size_t port) const { return GetDynamicInputTensor(port, 0); }

    const CompileTimeTensorDesc* GetInputDesc(size_t index) const { return GetInputTensor(index); }
    const CompileTimeTensorDesc* GetOutputDesc(size_t index) const { return wb_node->wb_outputs.at(index); }
    const CompileTimeTensorDesc* GetOptionalInputDesc(size_t port) const { return GetOptionalInputTensor(port); }
    const CompileTimeTensorDesc* GetRequiredInputDesc(size_t port) const { return GetOptionalInputTensor(port); }
    const CompileTimeTensorDesc* GetDynamicInputDesc(size_t port, size_t member) const {
        return GetDynamicInputTensor(port, member);
    }
};

struct InferShapeContext : ExtendedKernelContext {
    const Shape* GetInputShape(size_t index) const { return wbhost::shape_of(GetInputTensor(index)); }
    const Shape* GetOptionalInputShape(size_t port) const { return GetDynamicInputShape(port, 0); }
    const Shape* GetRequiredInputShape(size_t port) const { return GetDynamicInputShape(port, 0); }
    const Shape* GetDynamicInputShape(size_t port, size_t member) const {
        return wbhost::shape_of(GetDynamicInputTensor(port, member));
    }
    Shape* GetOutputShape(size_t index) { return index < GetComputeNodeOutputNum() ? &wb_inferred[index] : nullptr; }

    std::map<size_t, Shape> wb_inferred;
};

struct InferDataTypeContext : ExtendedKernelContext {
    ge::DataType GetInputDataType(size_t index) const { return wbhost::type_of(GetInputTensor(index)); }
    ge::DataType GetOptionalInputDataType(size_t port) const { return GetDynamicInputDataType(port, 0); }
    ge::DataType GetRequiredInputDataType(size_t port) const { return GetDynamicInputDataType(port, 0); }
    ge::DataType GetDynamicInputDataType(size_t port, size_t member) const {
        return wbhost::type_of(GetDynamicInputTensor(port, member));
    }
    ge::DataType GetOutputDataType(size_t index) const { return wbhost::type_of(wb_node->wb_outputs.at(index)); }
    ge::graphStatus SetOutputDataType(size_t index, ge::DataType type) {
        if (index >= GetComputeNodeOutputNum()) return ge::GRAPH_FAILED;
        wb_node->wb_outputs.present[index].wb_type = type;
        return ge::GRAPH_SUCCESS;
    }
};

// Ranges are for graphs with unknown shapes. Such functions are compiled, and never called.
struct InferShapeRangeContext : ExtendedKernelContext {
    const Range<Shape>* GetInputShapeRange(size_t) const { refuse(); }
    const Range<Shape>* GetOptionalInputShapeRange(size_t) const { refuse(); }
    const Range<Shape>* GetRequiredInputShapeRange(size_t) const { refuse(); }
    const Range<Shape>* GetDynamicInputShapeRange(size_t, size_t) const { refuse(); }
    const TensorRange* GetInputTensorRange(size_t) const { refuse(); }
    Range<Shape>* GetOutputShapeRange(size_t) { refuse(); }

  private:
    [[noreturn]] static void refuse() { wbhost::refuse("InferShapeRangeContext"); }
};

struct TilingParseContext : ExtendedKernelContext {
    const char* GetCompiledJson() const { return "{}"; }
    fe::PlatFormInfos* GetPlatformInfo() const { return &wbhost::platform_infos; }
    template <class T>
    T* GetCompiledInfo() {
        return static_cast<T*>(wb_compile_info);
    }

    void* wb_compile_info = nullptr;
};

class TilingData {
  public:
    size_t GetCapacity() const { return sizeof bytes_; }
    size_t GetDataSize() const { return size_; }
    void SetDataSize(size_t size) { size_ = size; }
    void* GetData() { return bytes_; }
    const void* GetData() const { return bytes_; }
    void* Expand(size_t bytes) {
        if (size_ + bytes > GetCapacity()) return nullptr;
        return bytes_ + std::exchange(size_, size_ + bytes);
    }
    template <class T>
    ge::graphStatus Append(const T* values, size_t count) {
        void* end = Expand(count * sizeof(T));
        if (end) std::memcpy(end, values, count * sizeof(T));
        return end ? ge::GRAPH_SUCCESS : ge::GRAPH_FAILED;
    }
    template <class T>
    ge::graphStatus Append(const T& value) {
        return Append(&value, 1);
    }

  private:
    size_t size_ = 0;
    alignas(64) uint8_t bytes_[64 << 10] = {};
};

class TilingContext : public ExtendedKernelContext {
  public:
    const StorageShape* GetInputShape(size_t index) const { return wbhost::shapes_of(GetInputTensor(index)); }
    const StorageShape* GetOutputShape(size_t index) const { return wbhost::shapes_of(wb_node->wb_outputs.at(index)); }
    const StorageShape* GetOptionalInputShape(size_t port) const { return GetDynamicInputShape(port, 0); }
    const StorageShape* GetRequiredInputShape(size_t port) const { return GetDynamicInputShape(port, 0); }
    const StorageShape* GetDynamicInputShape(size_t port, size_t member) const {
        return wbhost::shapes_of(GetDynamicInputTensor(port, member));
    }

    // Every tensor is contiguous, and a tensor that is no view has no strides.
    bool InputIsView(size_t) const { return false; }
    bool OptionalInputIsView(size_t) const { return false; }
    bool RequiredInputIsView(size_t) const { return false; }
    bool DynamicInputIsView(size_t, size_t) const { return false; }
    bool OutputIsView(size_t) const { return false; }
    const Stride* GetInputStride(size_t) const { return nullptr; }
    const Stride* GetOptionalInputStride(size_t) const { return nullptr; }
    const Stride* GetRequiredInputStride(size_t) const { return nullptr; }
    const Stride* GetDynamicInputStride(size_t, size_t) const { return nullptr; }
    const Stride* GetOutputStride(size_t) const { return nullptr; }

    fe::PlatFormInfos* GetPlatformInfo() const { return &wbhost::platform_infos; }
    int32_t GetDeterministic() const { return 0; }
    int32_t GetDeterministicLevel() const { return 0; }
    template <class T = void>
    const T* GetCompileInfo() const {
        return static_cast<const T*>(wb_compile_info);
    }

    TilingData* GetRawTilingData() { return &data_; }
    template <class T>
    T* GetTilingData() {
        if (sizeof(T) > data_.GetCapacity()) return nullptr;
        data_.SetDataSize(sizeof(T));
        return static_cast<T*>(data_.GetData());
    }
    size_t* GetWorkspaceSizes(size_t count) {
        if (count > std::size(wb_workspaces)) return nullptr;
        workspace_count_ = count;
        return wb_workspaces;
    }
    size_t GetWorkspaceNum() const { return workspace_count_; }

    ge::graphStatus SetTilingKey(uint64_t key) { return set(key_, key); }
    ge::graphStatus SetTilingCond(int32_t condition) { return set(condition_, condition); }
    ge::graphStatus SetBlockDim(uint32_t blocks) { return set(blocks_, blocks); }
    ge::graphStatus SetSimdNumBlocks(uint32_t blocks) { return set(blocks_, blocks); }
    ge::graphStatus SetAicpuBlockDim(uint32_t) { wbhost::refuse("SetAicpuBlockDim"); }
    ge::graphStatus SetScheduleMode(uint32_t mode) { return set(schedule_mode_, mode); }
    ge::graphStatus SetNeedAtomic(bool is_needed) { return set(needs_atomic_, is_needed); }
    ge::graphStatus SetLocalMemorySize(uint32_t bytes) { return set(local_bytes_, bytes); }
    ge::graphStatus SetDynUBufSize(uint32_t bytes) { return set(local_bytes_, bytes); }
    uint64_t GetTilingKey() const { return key_; }
    int32_t GetTilingCond() const { return condition_; }
    uint32_t GetBlockDim() const { return blocks_; }
    uint32_t GetSimdNumBlocks() const { return blocks_; }
    uint32_t GetScheduleMode() const { return schedule_mode_; }
    bool NeedAtomic() const { return needs_atomic_; }
    uint32_t GetLocalMemorySize() const { return local_bytes_; }

    const void* wb_compile_info = nullptr;
    size_t wb_workspaces[16] = {};

  private:
    template <class T>
    static ge::graphStatus set(T& field, T value) {
        field = value;
        return ge::GRAPH_SUCCESS;
    }

    TilingData data_;
    size_t workspace_count_ = 0;
    uint64_t key_ = 0;
    int32_t condition_ = 0;  // picks a branch of a graph, and does not reach the kernel
    uint32_t blocks_ = 0, schedule_mode_ = 0, local_bytes_ = 0;
    bool needs_atomic_ = false;
};

}  // namespace gert
