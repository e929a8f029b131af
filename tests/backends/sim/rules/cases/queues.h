// TQue and TQueBind.
#include "bench.h"

CASE(third_tensor_of_two) {
    TQue<TPosition::VECIN, 1> inQueue;
    pipe.InitBuffer(inQueue, 2, 32);
    for (int i = 0; i < 3; ++i) {
        LocalTensor<float> in = inQueue.AllocTensor<float>();  // <- no_free_buffer inQueue <- other
        if (!faulty) inQueue.FreeTensor(in);
    }
}

CASE(five_double_buffered_inputs) {
    TQue<TPosition::VECIN, 1> ins[6];  // idle ones take no event ids
    for (auto& queue : ins) pipe.InitBuffer(queue, 2, 32);
    for (int turn = 0; turn < (faulty ? 9 : 8); ++turn) {
        LocalTensor<float> in = ins[turn / 2].AllocTensor<float>();
        ins[turn / 2].FreeTensor(in);  // <- too_many_queue_buffers queue
    }
}

CASE(nine_buffers_of_depth_0) {
    TQue<TPosition::VECIN, 0> inPlace;
    pipe.InitBuffer(inPlace, faulty ? 9 : 8, 32);  // <- too_many_queue_buffers inPlace
}

CASE(deque_with_no_enque) {
    TQue<TPosition::VECIN, 1> inQueue;
    pipe.InitBuffer(inQueue, 1, 32);
    LocalTensor<float> in = inQueue.AllocTensor<float>();
    if (!faulty) inQueue.EnQue(in);
    inQueue.FreeTensor(inQueue.DeQue<float>());  // <- empty_queue inQueue
}

CASE(second_deque_gives_the_stale_tensor) {
    TQue<TPosition::VECIN, 1> inQueue;
    pipe.InitBuffer(inQueue, 1, 32);
    LocalTensor<float> in = inQueue.AllocTensor<float>();
    DataCopy(in, x, 8);
    inQueue.EnQue(in);
    in = inQueue.DeQue<float>();
    if (faulty) in = inQueue.DeQue<float>();  // <- empty_queue inQueue
    Adds(c, in, 0.0f, 8);
    inQueue.FreeTensor(in);
}

template <int kDepth>
__aicore__ inline void PrefetchTwo(Ub& ub) {
    TQue<TPosition::VECIN, kDepth> aheadQueue;
    ub.pipe.InitBuffer(aheadQueue, 2, 32);
    LocalTensor<float> tiles[2];
    for (int i = 0; i < 2; ++i) {
        tiles[i] = aheadQueue.template AllocTensor<float>();
        DataCopy(tiles[i], ub.x[8 * i], 8);
        aheadQueue.EnQue(tiles[i]);  // <- queue_misuse aheadQueue <- leaked_flag
    }
    for (int i = 0; i < 2; ++i) Adds(ub.c[8 * i], aheadQueue.template DeQue<float>(), 0.0f, 8);
    for (int i = 0; i < 2; ++i) aheadQueue.FreeTensor(tiles[i]);
}
CASE(enque_past_the_depth) { faulty ? PrefetchTwo<1>(*this) : PrefetchTwo<2>(*this); }

CASE(double_free) {
    TQue<TPosition::VECIN, 1> inQueue;
    pipe.InitBuffer(inQueue, 1, 32);
    LocalTensor<float> in = inQueue.AllocTensor<float>();
    inQueue.FreeTensor(in);              // <- other
    if (faulty) inQueue.FreeTensor(in);  // <- queue_misuse inQueue
}

CASE(free_on_another_queue) {
    TQue<TPosition::VECIN, 1> inQueue, idleQueue;
    pipe.InitBuffer(inQueue, 1, 32);
    pipe.InitBuffer(idleQueue, 1, 32);
    LocalTensor<float> in = inQueue.AllocTensor<float>();  // <- leaked_tensor inQueue
    (faulty ? idleQueue : inQueue).FreeTensor(in);         // <- queue_misuse idleQueue
}

CASE(queue_never_initialised) {
    TQue<TPosition::VECIN, 1> inQueue;
    if (!faulty) pipe.InitBuffer(inQueue, 1, 32);
    inQueue.FreeTensor(inQueue.AllocTensor<float>());  // <- queue_misuse
}

CASE(read_after_free) {
    TQue<TPosition::VECOUT, 1> outQueue;
    pipe.InitBuffer(outQueue, 1, 32);
    LocalTensor<float> out = outQueue.AllocTensor<float>();
    Duplicate(out, 3.0f, 8);
    if (faulty) outQueue.FreeTensor(out);  // <- other
    Adds(c, out, 1.0f, 8);                 // <- use_after_free outQueue
    if (!faulty) outQueue.FreeTensor(out);
}

CASE(tensor_never_freed) {
    TQue<TPosition::VECIN, 1> inQueue;
    pipe.InitBuffer(inQueue, 1, 32);
    LocalTensor<float> in = inQueue.AllocTensor<float>();  // <- leaked_tensor inQueue
    if (!faulty) inQueue.FreeTensor(in);
}

CASE(write_into_the_other_half_of_a_double_buffer) {
    TQue<TPosition::VECOUT, 1> outQueue;
    pipe.InitBuffer(outQueue, 2, 32);
    LocalTensor<float> out = outQueue.AllocTensor<float>();
    Duplicate(out, 0.0f, faulty ? 9 : 8);  // <- ub_write_out_of_bounds outQueue
    outQueue.FreeTensor(out);
}

template <class Queue>
__aicore__ inline void PassThrough(Ub& ub) {
    Queue passQueue;
    ub.pipe.InitBuffer(passQueue, 2, 32);
    for (int i = 0; i < 2; ++i) {
        LocalTensor<float> tile = passQueue.template AllocTensor<float>();
        DataCopy(tile, ub.x[8 * i], 8);  // <- other
        passQueue.EnQue(tile);
        tile = passQueue.template DeQue<float>();
        DataCopy(ub.y[8 * i], tile, 8);  // <- pipe_race passQueue
        passQueue.FreeTensor(tile);
    }
}
CASE(input_queue_copied_straight_out) {
    using Bound = TQueBind<TPosition::VECIN, TPosition::VECOUT, 1>;
    faulty ? PassThrough<TQue<TPosition::VECIN, 1>>(*this) : PassThrough<Bound>(*this);
}

CASE(compute_without_the_queue) {
    TQue<TPosition::VECIN, 1> inQueue;
    pipe.InitBuffer(inQueue, 2, 32);
    for (int i = 0; i < (faulty ? 2 : 5); ++i) {
        LocalTensor<float> in = inQueue.AllocTensor<float>();
        DataCopy(in, x[8 * i], 8);  // <- other
        if (!faulty) inQueue.EnQue(in), in = inQueue.DeQue<float>();
        Adds(c[8 * i], in, 0.0f, 8);  // <- pipe_race inQueue
        inQueue.FreeTensor(in);
    }
}

CASE(deque_on_another_pair) {
    TQueBind<TPosition::VECIN, TPosition::VECOUT, 1> bothQueue;
    pipe.InitBuffer(bothQueue, 1, 32);
    LocalTensor<float> tile = bothQueue.AllocTensor<float>();
    DataCopy(tile, x, 8);
    bothQueue.EnQue<TPosition::GM, TPosition::VECIN>(tile);
    if (faulty) bothQueue.DeQue<float>();  // <- unmatched_wait bothQueue
    tile = bothQueue.DeQue<TPosition::GM, TPosition::VECIN, float>();
    Muls(tile, tile, 2.0f, 8);
    bothQueue.EnQue<TPosition::VECOUT, TPosition::GM>(tile);
    DataCopy(y, bothQueue.DeQue<TPosition::VECOUT, TPosition::GM, float>(), 8);
    bothQueue.FreeTensor(tile);
}

CASE(in_place_queue_of_depth_zero) {
    TQue<TPosition::VECIN, 0> inQueue;
    pipe.InitBuffer(inQueue, 2, 32);
    LocalTensor<float> tiles[2];
    for (int i = 0; i < 4; ++i) {
        LocalTensor<float>& in = tiles[i % 2];
        inQueue.AllocTensor(in);
        DataCopy(in, x[8 * i], 8);
        if (!faulty) inQueue.EnQue(in);
        inQueue.DeQue(in);  // <- unmatched_wait inQueue
        Adds(c[8 * i], in, 0.0f, 8);
        inQueue.FreeTensor(in);
    }
}

CASE(literal_id_collides_with_a_queue) {
    TQue<TPosition::VECIN, 1> inQueue;
    pipe.InitBuffer(inQueue, 1, 32);
    inQueue.FreeTensor(inQueue.AllocTensor<float>());  // <- other
    const int id = faulty ? 0 : pipe.FetchEventID(HardEvent::V_MTE2);
    SetFlag<HardEvent::V_MTE2>(id);  // <- double_set
    WaitFlag<HardEvent::V_MTE2>(id);
}
