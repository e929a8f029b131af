// Each block takes one tensor of the list, of up to `tile` elements.
#include "../../scale_utils/scale.h"
#include "../list_scale_tiling.h"
#include "kernel_operator_list_tensor_intf.h"

template <uint32_t tile, bool hasBias>
__global__ __aicore__ void list_scale(GM_ADDR x, GM_ADDR bias, GM_ADDR factor, GM_ADDR lengths, GM_ADDR y,
                                      GM_ADDR lengthsOut, GM_ADDR flags, GM_ADDR workspace, GM_ADDR tiling) {
    using namespace AscendC;
    REGISTER_TILING_DEFAULT(ListScaleTilingData);
    GET_TILING_DATA(data, tiling);
    ListTensorDesc from((__gm__ void*)x), to((__gm__ void*)y);
    uint64_t shape[1];
    TensorDesc<DTYPE_X> source;
    source.SetShapeAddr(shape);
    from.GetDesc(source, GetBlockIdx());
    const float offset = hasBias ? BIAS_SIGN * static_cast<float>(*(__gm__ DTYPE_BIAS*)bias) : 0.0f;
    Scale<tile>(to.GetDataPtr<DTYPE_Y>(GetBlockIdx()), source.GetDataPtr(), shape[0], data.factor, offset);

    if (GetBlockIdx() == 0) {
        for (uint32_t index = 0; index < from.GetSize(); ++index) {
            from.GetDesc(source, index);
            ((__gm__ DTYPE_LENGTHS_REF*)lengthsOut)[index] = ((__gm__ int32_t*)lengths)[index] + shape[0];
        }
        ((__gm__ int32_t*)flags)[0] = data.lastPad;
        ((__gm__ int32_t*)flags)[1] = data.lastGroup;
    }
}
