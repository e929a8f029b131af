// Reading a list of tensors: the offset of their addresses, then each one's rank and shape, then the addresses.
#pragma once

#include "kernel_operator.h"

namespace AscendC {

template <class T>
class TensorDesc {
  public:
    __aicore__ void SetShapeAddr(uint64_t* shape) { shape_ = shape; }
    __aicore__ uint64_t GetDim() const { return rank_; }
    __aicore__ uint64_t GetIndex() const { return index_; }
    __aicore__ uint64_t GetShape(uint32_t axis) const { return shape_[axis]; }
    __aicore__ __gm__ T* GetDataPtr() const { return data_; }
    __aicore__ GlobalTensor<T> GetDataObj() const {
        uint64_t size = sizeof(T);  // CANN gives the size in bytes here.
        for (uint32_t axis = 0; axis < rank_; ++axis) size *= shape_[axis];
        GlobalTensor<T> tensor;
        tensor.SetGlobalBuffer(data_, size);
        return tensor;
    }

  private:
    friend class ListTensorDesc;

    uint32_t rank_ = 0, index_ = 0;
    uint64_t* shape_ = nullptr;
    __gm__ T* data_ = nullptr;
};

// As in CANN, every tensor is taken to have the rank of the first.
class ListTensorDesc {
  public:
    ListTensorDesc() = default;
    WB_INLINE __aicore__ ListTensorDesc(__gm__ void* list, uint32_t length = ~0u, uint32_t count = ~0u, WB_SITE) {
        Init(list, length, count, site);
    }
    WB_INLINE __aicore__ void Init(__gm__ void* list, uint32_t = ~0u, uint32_t = ~0u, WB_SITE) {
        words_.SetGlobalBuffer((__gm__ uint64_t*)list);
        first_address_ = words_.GetValue(0, site) / sizeof(uint64_t);
        const uint64_t first = words_.GetValue(1, site);
        rank_ = uint32_t(first);
        count_ = uint32_t(first >> 32);
    }
    __aicore__ uint32_t GetSize() const { return count_; }

    template <class T>
    WB_INLINE __aicore__ __gm__ T* GetDataPtr(uint32_t index, WB_SITE) const {
        return (__gm__ T*)words_.GetValue(first_address_ + index, site);
    }
    template <class T>
    WB_INLINE __aicore__ void GetDesc(TensorDesc<T>& tensor, uint32_t index, WB_SITE) const {
        tensor.rank_ = rank_;
        tensor.index_ = index;
        tensor.data_ = GetDataPtr<T>(index, site);
        for (uint32_t axis = 0; axis < rank_; ++axis) {
            tensor.shape_[axis] = words_.GetValue(2 + index * (1 + rank_) + axis, site);
        }
    }

  private:
    GlobalTensor<uint64_t> words_;
    uint64_t first_address_ = 0;
    uint32_t rank_ = 0, count_ = 0;
};

}  // namespace AscendC
