// The usual style of an operator: queues of two buffers, padded copies, and tiling read from GM.
#pragma once

#include "stream.h"

struct QueuedTiling {
    uint32_t total, tile, tilesPerBlock, columns;
};

namespace probe {

using InQueue = TQue<TPosition::VECIN, 2>;
using OutQueue = TQue<TPosition::VECOUT, 2>;

__aicore__ inline Walk OwnTiles(const QueuedTiling& tiling) {
    const uint32_t share = tiling.tile * tiling.tilesPerBlock, first = uint32_t(GetBlockIdx()) * share;
    return {first, first + share < tiling.total ? first + share : tiling.total, tiling.tile, tiling.tile};
}

template <class T>
__aicore__ inline void CopyIn(InQueue& queue, const GlobalTensor<T>& from, uint32_t count) {
    LocalTensor<T> tile = queue.AllocTensor<T>();
    LoadTile(tile, from, count);
    queue.EnQue(tile);
}

__aicore__ inline void CopyInBoth(InQueue& xQueue, const GlobalTensor<half>& x, uint32_t xCount, InQueue& yQueue,
                                  const GlobalTensor<half>& y, uint32_t yCount) {
    LocalTensor<half> xTile = xQueue.AllocTensor<half>(), yTile = yQueue.AllocTensor<half>();
    LoadTile(xTile, x, xCount);
    LoadTile(yTile, y, yCount);
    xQueue.EnQue(xTile);
    yQueue.EnQue(yTile);
}

template <class T>
__aicore__ inline void CopyOut(OutQueue& queue, const GlobalTensor<T>& to, uint32_t count) {
    LocalTensor<T> tile = queue.DeQue<T>();
    StoreTile(to, tile, count);
    queue.FreeTensor(tile);
}

}  // namespace probe
