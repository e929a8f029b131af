// TPipe, and the buffers and queues that it carves out of a core's memories.
#pragma once

#include "ascendc/data_copy.h"
#include "ascendc/sync.h"

namespace wbsim {

// The flag that EnQue sets and DeQue waits for. FreeTensor and AllocTensor use its reverse.
constexpr PipePair pair_between(AscendC::TPosition from, AscendC::TPosition to) {
    switch (memory_at(to) != kMemories ? memory_at(to) : memory_at(from)) {
        case kL1:
            return {kMte2, to == AscendC::TPosition::GM ? kMte3 : kMte1};
        case kL0a:
        case kL0b:
        case kBias:
            return {from == AscendC::TPosition::GM ? kMte2 : kMte1, kM};
        case kL0c:
            return {kM, kFix};
        case kFixbuf:
            return {kMte1, kFix};
        default:
            break;
    }
    if (from == AscendC::TPosition::GM) return {kMte2, kV};
    return to == AscendC::TPosition::GM ? PipePair{kV, kMte3} : PipePair{kMte2, kMte3};
}

// The same for positions that EnQue and DeQue are given. Between two in UB, only the 950 tells them apart.
constexpr PipePair pair_named(AscendC::TPosition from, AscendC::TPosition to) {
    using AscendC::TPosition;
    const auto pipe_of = [](TPosition at) {
        return at == TPosition::VECIN ? kMte2 : at == TPosition::VECOUT ? kMte3 : kV;
    };
    return kIs950 && from != TPosition::GM && to != TPosition::GM ? PipePair{pipe_of(from), pipe_of(to)}
                                                                  : pair_between(from, to);
}

// What a kernel's own pool knows of one of its buffers.
struct BufferRecord {
    uint8_t slots;
    uint32_t address;
};

}  // namespace wbsim

namespace AscendC {

using TBufHandle = wbsim::BufferRecord*;

// Hints for the device's compiler. The queue behaves the same with any of them.
struct TQueConfig {
    bool nd2nz = false, nz2nd = false, scmBlockGroup = false;
    uint32_t bufferLen = 0, bufferNumber = 0, consumerSize = 0;
    TPosition consumer[8] = {};
    bool enableStaticEvtId = false, enableLoopQueue = false;
};

template <TPosition kPosition = TPosition::LCM>
class TBuf {
  public:
    template <class T>
    WB_INLINE LocalTensor<T> Get() const {
        return LocalTensor<T>(span);
    }
    template <class T>
    WB_INLINE LocalTensor<T> Get(uint32_t elements, WB_SITE) const {
        return GetWithOffset<T>(elements, 0, site);
    }
    template <class T>
    WB_INLINE LocalTensor<T> GetWithOffset(uint32_t elements, uint32_t offset_bytes, WB_SITE) const {
        return LocalTensor<T>(wbsim::view_buffer(span, offset_bytes, wbsim::bytes_in<T>(elements), site));
    }
    // TBuf inherits these from the queue class on the device, where they do no synchronisation worth the name.
    template <class T>
    WB_INLINE LocalTensor<T> AllocTensor() const {
        return Get<T>();
    }
    template <class T>
    WB_INLINE void FreeTensor(const LocalTensor<T>&) const {}
    template <class T>
    WB_INLINE void EnQue(const LocalTensor<T>&) const {}
    template <class T>
    WB_INLINE LocalTensor<T> DeQue() const {
        return Get<T>();
    }

    // For a kernel's own pool.
    WB_INLINE void InitStartBufHandle(TBufHandle first, uint8_t slots, uint32_t) const { first->slots = slots; }
    template <class Pool>
    WB_INLINE void InitBufHandle(Pool* pool, uint32_t, TBufHandle, uint32_t address, uint32_t bytes, WB_SITE) {
        pool->wb_pool.place(address, [&] { pool->wb_pool.InitBuffer(*this, bytes, site); });
    }

    wbsim::LocalSpan span{};
};

// Depth 0 goes with the calls that take the tensor as an argument, and other depths with those that return it.
template <TPosition kFrom, TPosition kTo, int32_t kDepth, auto kConfig = 0>
class TQueBind {
  public:
    static constexpr wbsim::PipePair kPair = wbsim::pair_between(kFrom, kTo);

    template <class T>
    WB_INLINE LocalTensor<T> AllocTensor(WB_SITE) {
        static_assert(kDepth != 0 || !sizeof(T), "a queue of depth 0 needs AllocTensor(tensor)");
        return LocalTensor<T>(wbsim::alloc_tensor(id, site));
    }
    template <class T>
    WB_INLINE void AllocTensor(LocalTensor<T>& tensor, WB_SITE) {
        static_assert(kDepth == 0 || !sizeof(T), "AllocTensor(tensor) needs a queue of depth 0");
        tensor.span = wbsim::alloc_tensor(id, site);
    }
    template <class T>
    WB_INLINE void FreeTensor(const LocalTensor<T>& tensor, WB_SITE) {
        wbsim::free_tensor(id, tensor.span.ref, site);
    }

    template <class T>
    WB_INLINE bool EnQue(const LocalTensor<T>& tensor, WB_SITE) {
        wbsim::enqueue(id, tensor.span.ref, kPair, site);
        return true;
    }
    template <TPosition kUserFrom, TPosition kUserTo, class T>
    WB_INLINE bool EnQue(const LocalTensor<T>& tensor, WB_SITE) {
        wbsim::enqueue(id, tensor.span.ref, wbsim::pair_named(kUserFrom, kUserTo), site);
        return true;
    }
    template <class T = uint8_t>
    WB_INLINE LocalTensor<T> DeQue(WB_SITE) {
        static_assert(kDepth != 0 || !sizeof(T), "a queue of depth 0 needs DeQue(tensor)");
        return LocalTensor<T>(wbsim::dequeue(id, {}, kPair, site));
    }
    template <TPosition kUserFrom, TPosition kUserTo, class T>
    WB_INLINE LocalTensor<T> DeQue(WB_SITE) {
        static_assert(kDepth != 0 || !sizeof(T), "a queue of depth 0 needs DeQue(tensor)");
        return LocalTensor<T>(wbsim::dequeue(id, {}, wbsim::pair_named(kUserFrom, kUserTo), site));
    }
    template <class T>
    WB_INLINE void DeQue(LocalTensor<T>& tensor, WB_SITE) {
        static_assert(kDepth == 0 || !sizeof(T), "DeQue(tensor) needs a queue of depth 0");
        tensor.span = wbsim::dequeue(id, tensor.span.ref, kPair, site);
    }

    WB_INLINE void FreeAllEvent(WB_SITE) { wbsim::wait_for_frees(id, site); }
    WB_INLINE bool HasIdleBuffer() { return wbsim::queue_state(id).idle > 0; }
    WB_INLINE int32_t GetTensorCountInQue() { return int32_t(wbsim::queue_state(id).enqueued); }
    WB_INLINE bool HasTensorInQue() { return GetTensorCountInQue() > 0; }
    WB_INLINE bool VacantInQue() { return GetTensorCountInQue() < kDepth; }

    // For a kernel's own pool.
    WB_INLINE void InitStartBufHandle(TBufHandle first, uint8_t slots, uint32_t) const { first->slots = slots; }
    template <class Pool>
    WB_INLINE void InitBufHandle(Pool* pool, uint32_t slot, TBufHandle first, uint32_t address, uint32_t bytes,
                                 WB_SITE) {
        if (slot == 0)
            pool->wb_pool.place(first->address = address,
                                [&] { pool->wb_pool.InitBuffer(*this, first->slots, bytes, site); });
        if (address != first->address + slot * bytes)
            wbsim::trap("only queues whose buffers follow each other are simulated", site);
    }

    uint32_t id = 0;
};

template <TPosition kPosition, int32_t kDepth, auto kConfig = 0>
class TQue : public TQueBind<kPosition == TPosition::VECIN ? TPosition::GM : kPosition,
                             kPosition == TPosition::VECOUT ? TPosition::GM : kPosition, kDepth, kConfig> {};

template <TPosition kPosition, uint32_t kMostBuffers = 4>
class TBufPool;

}  // namespace AscendC

namespace wbsim {

// What TPipe and TBufPool share.
class Allocator {
  public:
    template <AscendC::TPosition kFrom, AscendC::TPosition kTo, int32_t kDepth, auto kConfig>
    WB_INLINE bool InitBuffer(AscendC::TQueBind<kFrom, kTo, kDepth, kConfig>& queue, Narrow<uint8_t> slots,
                              uint32_t bytes, WB_SITE) {
        constexpr Memory kMemory = memory_at(kTo) != kMemories ? memory_at(kTo) : memory_at(kFrom);
        static_assert(kMemory != kMemories, "this queue's position, such as TSCM or CO2, is not simulated");
        queue.id = init_queue(handle_in(kMemory, pool), queue.kPair, kDepth, slots, bytes, site);
        set_position(queue.id, true, int32_t(memory_at(kTo) != kMemories ? kTo : kFrom));
        return true;
    }
    template <AscendC::TPosition kPosition>
    WB_INLINE bool InitBuffer(AscendC::TBuf<kPosition>& buffer, uint32_t bytes, WB_SITE) {
        // Only a queue in TSCM is shared between cores. A plain buffer there is one in the core's own L1.
        constexpr Memory kMemory = kPosition == AscendC::TPosition::TSCM ? kL1 : memory_at(kPosition);
        static_assert(kMemory != kMemories, "this buffer's position, such as CO2, is not simulated");
        buffer.span = init_buffer(handle_in(kMemory, pool), bytes, site);
        if (int32_t(kPosition) != kDefaultPosition) set_position(buffer.span.ref.buffer, false, int32_t(kPosition));
        return true;
    }
    template <AscendC::TPosition kPosition, uint32_t kMostBuffers>
    WB_INLINE bool InitBufPool(AscendC::TBufPool<kPosition, kMostBuffers>& made, uint32_t bytes, WB_SITE) {
        return InitBufPool(made, bytes, Allocator(), site);
    }
    template <AscendC::TPosition kPosition, uint32_t kMostBuffers>
    WB_INLINE bool InitBufPool(AscendC::TBufPool<kPosition, kMostBuffers>& made, uint32_t bytes,
                               const Allocator& shared, WB_SITE) {
        constexpr Memory kMemory = memory_at(kPosition);
        static_assert(kMemory != kMemories, "this pool's position, such as TSCM or CO2, is not simulated");
        made.pool = init_pool(handle_in(kMemory, pool), bytes, shared.pool, kMostBuffers, site);
        return true;
    }
    template <class Own>
    WB_INLINE auto InitBufPool(Own& made, uint32_t bytes, WB_SITE) -> decltype(made.wb_pool, true) {
        return InitBufPool(made.wb_pool, bytes, site);
    }
    WB_INLINE void Reset(WB_SITE) { reset_pool(pool, site); }

    // Makes a buffer at an address that a kernel's own pool has chosen.
    template <class Make>
    WB_INLINE void place(uint32_t address, Make make) {
        const uint32_t top = pool_top(pool);
        move_pool_top(pool, address);
        make();
        move_pool_top(pool, top);
    }

    uint32_t pool = 0;
};

}  // namespace wbsim

namespace AscendC {

template <TPosition kPosition, uint32_t kMostBuffers>
class TBufPool : public wbsim::Allocator {};

class TPipe : public wbsim::Allocator {
  public:
    WB_INLINE TPipe(WB_SITE) { InitSocState(site), Init(site); }
    WB_INLINE ~TPipe() { Destroy(); }
    // Production code passes a TPipe by value. The copy allocates from the same UB, and leaves closing to the first.
    WB_INLINE TPipe(const TPipe& other) : Allocator(other), spill_(other.spill_) {}

    WB_INLINE void Init(WB_SITE) {
        if (!is_open_) wbsim::open_pipe(this, site), forget_matmul();
        is_open_ = true;
    }
    // It also ends atomic and counter mode, and fills the mask.
    WB_INLINE void Reset(WB_SITE) { Allocator::Reset(site), InitSocState(site), forget_matmul(); }
    WB_INLINE void Destroy() { close(true); }
    WB_INLINE void DestroyWithoutPipeAll() { close(false); }

    // Spilling to GM. Offsets and counts are elements.
    template <class T>
    WB_INLINE void InitSpmBuffer(const GlobalTensor<T>& workspace, int32_t) {
        spill_ = workspace.template ReinterpretCast<uint8_t>();
    }
    template <class T, class Extent>
    inline void WriteSpmBuffer(const LocalTensor<T>& tensor, const Extent& extent, int32_t offset = 0, WB_SITE) {
        wbsim::Composite composite(site);
        wbsim::order({wbsim::kV, wbsim::kMte3}, site);
        wbsim::order({wbsim::kMte2, wbsim::kMte3}, site);
        DataCopy(spill_.ReinterpretCast<T>()[offset], tensor, extent);
        wbsim::order({wbsim::kMte3, wbsim::kMte2}, site);
    }
    template <class T, class Extent>
    inline void ReadSpmBuffer(const LocalTensor<T>& tensor, const Extent& extent, int32_t offset = 0, WB_SITE) {
        wbsim::Composite composite(site);
        wbsim::order({wbsim::kV, wbsim::kMte2}, site);
        DataCopy(tensor, spill_.ReinterpretCast<T>()[offset], extent);
        wbsim::order({wbsim::kMte2, wbsim::kV}, site);
        wbsim::order({wbsim::kMte2, wbsim::kMte3}, site);
    }

    template <HardEvent kEvent>
    WB_INLINE TEventID AllocEventID(WB_SITE) {
        return TEventID(wbsim::free_event(wbsim::pair_of(kEvent), true, site));
    }
    template <HardEvent kEvent>
    WB_INLINE void ReleaseEventID(TEventID id) {
        wbsim::release_event(wbsim::pair_of(kEvent), id);
    }
    // Only peeks at the lowest free id, so two fetches give the same one.
    WB_INLINE TEventID FetchEventID(HardEvent event, WB_SITE) {
        return TEventID(wbsim::free_event(wbsim::pair_of(event), false, site));
    }
    template <HardEvent kEvent>
    WB_INLINE TEventID FetchEventID(WB_SITE) {
        return FetchEventID(kEvent, site);
    }

#ifdef WB_CUBE_CORE
    uint32_t wb_matmul_starts[2];  // in L1 and L0C
#endif

  private:
    WB_INLINE void forget_matmul() {
#ifdef WB_CUBE_CORE
        wb_matmul_starts[0] = wb_matmul_starts[1] = ~0u;
#endif
    }
    WB_INLINE void close(bool waits) {
        if (is_open_) wbsim::close_pipe(waits);
        is_open_ = false;
    }

    bool is_open_ = false;
    GlobalTensor<uint8_t> spill_;
};

// All UB above the last buffer.
template <class T, TPosition kPosition>
WB_INLINE bool PopStackBuffer(LocalTensor<T>& tensor, WB_SITE) {
    static_assert(wbsim::memory_at(kPosition) == wbsim::kUb, "PopStackBuffer is simulated only for UB");
    tensor.span = wbsim::hidden_scratch(ONE_BLK_SIZE, site);
    return true;
}

template <Hardware kMemory = Hardware::UB>
class LocalMemAllocator {
  public:
    WB_INLINE uint32_t GetCurAddr() const { return top_; }

    template <TPosition kPosition, class T>
    WB_INLINE LocalTensor<T> Alloc(uint32_t elements, WB_SITE) {
        const uint32_t address = top_;
        top_ += (wbsim::bytes_in<T>(elements) + ONE_BLK_SIZE - 1) / ONE_BLK_SIZE * ONE_BLK_SIZE;
        return LocalTensor<T>(kPosition, address, elements, site);
    }
    template <TPosition kPosition, class T, uint32_t kElements>
    WB_INLINE LocalTensor<T> Alloc(WB_SITE) {
        return Alloc<kPosition, T>(kElements, site);
    }
    template <class T>
    WB_INLINE LocalTensor<T> Alloc(uint32_t elements, WB_SITE) {
        return Alloc<kUsual, T>(elements, site);
    }
    template <class T, uint32_t kElements>
    WB_INLINE LocalTensor<T> Alloc(WB_SITE) {
        return Alloc<kUsual, T>(kElements, site);
    }

  private:
    static constexpr TPosition kPositions[] = {TPosition::GM, TPosition::VECCALC, TPosition::A1, TPosition::A2,
                                               TPosition::B2, TPosition::CO1,     TPosition::C2, TPosition::C2PIPE2GM};
    static constexpr TPosition kUsual = kPositions[int(kMemory)];

    uint32_t top_ = 0;
};

}  // namespace AscendC

// The members of a kernel's own pool class.
#define EXTERN_IMPL_BUFPOOL(Class, position, most_buffers)                                                        \
  public:                                                                                                         \
    static constexpr AscendC::TPosition poolPos = position;                                                       \
    __aicore__ inline void Init() { wb_count = 0; }                                                               \
    __aicore__ inline void Reset(WB_SITE) { wb_pool.Reset(site), Init(); }                                        \
    __aicore__ inline AscendC::TBufHandle GetBufHandle(uint8_t nth) { return wb_records + nth % (most_buffers); } \
    __aicore__ inline uint32_t GetCurAddr() { return wbsim::pool_top(wb_pool.pool); }                             \
    __aicore__ inline void SetCurAddr(uint32_t address) { wbsim::move_pool_top(wb_pool.pool, address); }          \
    __aicore__ inline uint8_t GetCurBufSize() { return wb_count; }                                                \
    __aicore__ inline void SetCurBufSize(uint8_t count) { wb_count = count; }                                     \
    AscendC::TBufPool<position, most_buffers> wb_pool;                                                            \
    wbsim::BufferRecord wb_records[most_buffers];                                                                 \
    uint8_t wb_count = 0

WB_INLINE AscendC::TPipe* GetTPipePtr() { return static_cast<AscendC::TPipe*>(wbsim::current_pipe()); }

namespace AscendC {
using ::GetTPipePtr;
}
