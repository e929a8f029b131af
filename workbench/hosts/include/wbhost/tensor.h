// Shapes, tensors and attributes, as a context hands them to host code.
#pragma once

#include "wbhost/types.h"

namespace gert {

class Shape {
  public:
    static constexpr size_t kMaxDimNum = 25;
    static constexpr int64_t kInvalidDimValue = std::numeric_limits<int64_t>::min();

    Shape() = default;
    Shape(const std::initializer_list<int64_t>& dims) {
        for (int64_t size : dims) AppendDim(size);
    }
    size_t GetDimNum() const { return rank_; }
    void SetDimNum(size_t rank) { rank_ = rank; }
    bool IsScalar() const { return rank_ == 0; }
    void SetScalar() { rank_ = 0; }
    int64_t GetDim(size_t index) const { return index < kMaxDimNum ? dims_[index] : kInvalidDimValue; }
    // Past the last dimension, CANN raises the rank to `index`, which leaves the new one out. This takes it in.
    void SetDim(size_t index, int64_t size) {
        if (index >= kMaxDimNum) return;
        dims_[index] = size;
        rank_ = std::max(rank_, index + 1);
    }
    Shape& AppendDim(int64_t size) {
        SetDim(rank_, size);
        return *this;
    }
    int64_t GetShapeSize() const {
        int64_t elements = 1;
        for (size_t index = 0; index < rank_; ++index) {
            if (__builtin_mul_overflow(elements, dims_[index], &elements)) return kInvalidDimValue;
        }
        return elements;
    }
    const int64_t& operator[](size_t index) const { return dims_[index]; }
    int64_t& operator[](size_t index) { return dims_[index]; }
    bool operator==(const Shape& other) const {
        return rank_ == other.rank_ && std::equal(dims_, dims_ + rank_, other.dims_);
    }
    bool operator!=(const Shape& other) const { return !(*this == other); }

  private:
    size_t rank_ = 0;
    int64_t dims_[kMaxDimNum] = {};
};

struct Stride : Shape {
    using Shape::Shape;
    int64_t GetStride(size_t index) const { return GetDim(index); }
    void SetStride(size_t index, int64_t stride) { SetDim(index, stride); }
    void AppendStride(int64_t stride) { AppendDim(stride); }
};

class StorageShape {
  public:
    StorageShape() = default;
    StorageShape(const std::initializer_list<int64_t>& origin, const std::initializer_list<int64_t>& storage)
        : origin_(origin), storage_(storage) {}
    const Shape& GetShape() const { return origin_; }
    const Shape& GetOriginShape() const { return origin_; }
    const Shape& GetStorageShape() const { return storage_; }
    Shape& MutableShape() { return origin_; }
    Shape& MutableOriginShape() { return origin_; }
    Shape& MutableStorageShape() { return storage_; }
    bool operator==(const StorageShape& other) const { return origin_ == other.origin_ && storage_ == other.storage_; }
    bool operator!=(const StorageShape& other) const { return !(*this == other); }

  private:
    Shape origin_, storage_;
};

struct StorageFormat {
    ge::Format GetOriginFormat() const { return wb_format; }
    ge::Format GetStorageFormat() const { return wb_format; }

    ge::Format wb_format = ge::FORMAT_ND;
};

struct CompileTimeTensorDesc : StorageFormat {
    ge::DataType GetDataType() const { return wb_type; }
    void SetDataType(ge::DataType type) { wb_type = type; }
    const StorageFormat& GetFormat() const { return *this; }

    ge::DataType wb_type = ge::DT_UNDEFINED;
};

enum TensorPlacement { kOnDeviceHbm, kOnHost, kFollowing, kOnDeviceP2p, kTensorPlacementEnd };

// Only an input that the operator declares value-dependent has data. On a card, the others are in device memory.
struct Tensor : CompileTimeTensorDesc {
    const StorageShape& GetShape() const { return wb_shape; }
    const Shape& GetOriginShape() const { return wb_shape.GetOriginShape(); }
    const Shape& GetStorageShape() const { return wb_shape.GetStorageShape(); }
    int64_t GetShapeSize() const { return GetStorageShape().GetShapeSize(); }
    size_t GetSize() const { return ge::GetSizeInBytes(GetShapeSize(), wb_type); }
    TensorPlacement GetPlacement() const { return wb_data ? kOnHost : kOnDeviceHbm; }
    const void* GetAddr() const { return wb_data; }
    template <class T>
    const T* GetData() const {
        return static_cast<const T*>(wb_data);
    }

    StorageShape wb_shape;
    const void* wb_data = nullptr;
};

struct ContinuousVector {
    size_t GetSize() const { return wb_size; }
    size_t GetCapacity() const { return wb_size; }
    const void* GetData() const { return wb_data; }

    size_t wb_size = 0;
    const void* wb_data = nullptr;
};

template <class T>
struct TypedContinuousVector : ContinuousVector {
    const T* GetData() const { return static_cast<const T*>(wb_data); }
};

struct ContinuousVectorVector : ContinuousVector {
    const ContinuousVector* Get(size_t index) const {
        return index < wb_size ? static_cast<const ContinuousVector*>(wb_data) + index : nullptr;
    }
};

// As in CANN, nothing checks the type that is asked for: an integer is 64 bits, and a float 32.
struct RuntimeAttrs {
    template <class T>
    const T* GetAttrPointer(size_t index) const {
        if (index >= wb_values.size()) return nullptr;
        // An aclnn layer that is written by hand may pass a double where the OpDef says float.
        if constexpr (std::is_same_v<T, double>) return new double(*static_cast<const float*>(wb_values[index]));
        return static_cast<const T*>(wb_values[index]);
    }
    size_t GetAttrNum() const { return wb_values.size(); }
    const int64_t* GetInt(size_t index) const { return GetAttrPointer<int64_t>(index); }
    const float* GetFloat(size_t index) const { return GetAttrPointer<float>(index); }
    const bool* GetBool(size_t index) const { return GetAttrPointer<bool>(index); }
    const char* GetStr(size_t index) const { return GetAttrPointer<char>(index); }
    auto GetListInt(size_t index) const { return GetAttrPointer<TypedContinuousVector<int64_t>>(index); }
    auto GetListFloat(size_t index) const { return GetAttrPointer<TypedContinuousVector<float>>(index); }
    auto GetListListInt(size_t index) const { return GetAttrPointer<ContinuousVectorVector>(index); }

    std::vector<const void*> wb_values;
};

template <class T>
class Range {
  public:
    Range(T* both = nullptr) : min_(both), max_(both) {}
    Range(T* min, T* max) : min_(min), max_(max) {}
    T* GetMin() const { return min_; }
    T* GetMax() const { return max_; }
    void SetMin(T* min) { min_ = min; }
    void SetMax(T* max) { max_ = max; }

  private:
    T *min_, *max_;
};
using TensorRange = Range<Tensor>;

}  // namespace gert
