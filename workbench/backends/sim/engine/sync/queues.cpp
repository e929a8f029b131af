#include "sync/queues.h"

#include "machine/call.h"
#include "sync/flags.h"
#include "wbsim/engine.h"

namespace wbsim {
namespace {

Queue& queue_at(Core& core, uint32_t id, const char* call) {
    core.scalar_cycles += core.chip.queue_call_cycles;
    auto& queues = core.queues;
    if (id >= queues.size() || !queues[id].is_live || queues[id].slots == 0) {
        report({"queue_misuse"},
               "%s on a queue that has no buffers: InitBuffer has not been called for it, or was given 0", call);
        stop();
    }
    return queues[id];
}

BufferName name_of(Core& core, const Queue& queue) { return core.buffer(queue.first_slot).name; }

// The slot that a tensor was taken from, or null where it belongs to something else.
LocalBuffer* slot_of(Core& core, const Queue& queue, LocalRef tensor, const char* call) {
    if (tensor.buffer - queue.first_slot < queue.slots) return &core.buffer(tensor.buffer);
    report({"queue_misuse", name_of(core, queue)}, "%s on {buffer} is given a tensor that does not come from it", call);
    return nullptr;
}

// Null where the queue works with flags.
Events::Mutex* mutex_for(Core& core, const Queue& queue, uint32_t slot_id) {
    return queue.mutexes.empty() ? nullptr : &core.events.mutexes[queue.mutexes[slot_id - queue.first_slot]];
}

void raise(Core& core, PendingEvent& event, PipePair pair, Events::Mutex* mutex) {
    if (mutex) return event = {pair, 0}, pass_on_mutex(core, *mutex, pair.from);
    event = {pair, reserve_event(core, pair)};
    raise_flag(core, pair, event.id);
}

void consume(Core& core, PendingEvent& event, const Events::Mutex* mutex) {
    if (event.id < 0) return;
    if (mutex) return event.id = -1, await_mutex(core, *mutex, event.pair.to);
    consume_flag(core, event.pair, event.id);
    release_event(event.pair, event.id);
    event.id = -1;
}

LocalSpan hand_out(Core& core, uint32_t id) {
    core.buffer(id).state = LocalBuffer::kHeld;
    return core.span_of(id);
}

// The device checks nothing: at depth 0 it just waits for the flag, and at other depths it reads a stale handle.
__attribute__((cold, noinline)) LocalSpan dequeue_nothing(Core& core, const Queue& queue) {
    if (queue.depth == 0 && queue.mutexes.empty()) {
        report({"unmatched_wait", name_of(core, queue)}, "DeQue on {buffer} waits for a flag that no EnQue has set");
        stop();
    }
    report({"empty_queue", name_of(core, queue)}, "DeQue on {buffer}, which is empty, returns a stale tensor");
    if (queue.depth > 1 || !queue.last_enqueued) stop();
    return core.span_of(queue.last_enqueued);
}

}  // namespace

WB_HOT LocalSpan alloc_tensor(uint32_t id, Site site) {
    Core& core = at(site);
    Queue& queue = queue_at(core, id, "AllocTensor");
    for (uint32_t tried = 0; tried < queue.slots; ++tried) {
        const uint32_t slot_id = queue.first_slot + queue.next_slot;
        if (++queue.next_slot == queue.slots) queue.next_slot = 0;
        LocalBuffer& slot = core.buffer(slot_id);
        if (slot.state != LocalBuffer::kFree) continue;
        consume(core, slot.freed, mutex_for(core, queue, slot_id));
        slot.allocated_at = core.site;
        return hand_out(core, slot_id);
    }
    report({"no_free_buffer", name_of(core, queue), core.buffer(queue.first_slot).allocated_at},
           "AllocTensor never returns: all %u buffers of {buffer} are in use, one since {other}", queue.slots);
    stop();
}

WB_HOT void free_tensor(uint32_t id, LocalRef tensor, Site site) {
    Core& core = at(site);
    Queue& queue = queue_at(core, id, "FreeTensor");
    LocalBuffer* slot = slot_of(core, queue, tensor, "FreeTensor");
    if (!slot) return;
    if (slot->state == LocalBuffer::kFree) {
        return report({"queue_misuse", name_of(core, queue), slot->freed_at},
                      "a tensor of {buffer} is freed twice, first at {other}");
    }
    slot->state = LocalBuffer::kFree;
    slot->freed_at = core.site;
    const PipePair back{queue.pair.to, queue.pair.from};
    Events::Mutex* mutex = mutex_for(core, queue, tensor.buffer);
    if (mutex || has_free_event(core, back)) return raise(core, slot->freed, back, mutex);
    report({"too_many_queue_buffers", name_of(core, queue)},
           "FreeTensor on {buffer} needs an event id of %s_%s, and freed buffers hold all %d", kPipeNames[back.from],
           kPipeNames[back.to], kEventIds);
    order(back, site);
}

WB_HOT void enqueue(uint32_t id, LocalRef tensor, PipePair pair, Site site) {
    Core& core = at(site);
    Queue& queue = queue_at(core, id, "EnQue");
    LocalBuffer* slot = slot_of(core, queue, tensor, "EnQue");
    if (!slot) return;
    if (slot->state != LocalBuffer::kHeld) {
        return report({"queue_misuse", name_of(core, queue)}, "EnQue of a tensor of {buffer} that is already %s",
                      slot->state == LocalBuffer::kFree ? "freed" : "enqueued");
    }
    if (queue.depth && queue.enqueued.size() >= queue.depth) {
        report({"queue_misuse", name_of(core, queue)},
               "EnQue on {buffer} goes past its depth of %u, and takes the place of a tensor that is still waiting",
               queue.depth);
        queue.enqueued.end()[-int(queue.depth)] = tensor.buffer;
    }
    slot->state = LocalBuffer::kEnqueued;
    queue.enqueued.push_back(queue.last_enqueued = tensor.buffer);
    raise(core, slot->ready, pair, mutex_for(core, queue, tensor.buffer));
}

WB_HOT LocalSpan dequeue(uint32_t id, LocalRef in_place, PipePair pair, Site site) {
    Core& core = at(site);
    Queue& queue = queue_at(core, id, "DeQue");
    auto& enqueued = queue.enqueued;
    const auto taken =
        in_place.buffer ? std::find(enqueued.begin(), enqueued.end(), in_place.buffer) : enqueued.begin();
    if (taken == enqueued.end()) return dequeue_nothing(core, queue);
    const uint32_t slot_id = *taken;
    enqueued.erase(taken);
    PendingEvent& ready = core.buffer(slot_id).ready;
    if (ready.id < 0) return core.span_of(slot_id);  // EnQue has gone past the depth
    const Events::Mutex* mutex = mutex_for(core, queue, slot_id);
    if (mutex) ready.pair = pair;  // Any pipe may be the next to take it.
    if (ready.pair.from != pair.from || ready.pair.to != pair.to) {
        report({"unmatched_wait", name_of(core, queue)}, "DeQue on {buffer} waits for %s_%s, but EnQue set %s_%s",
               kPipeNames[pair.from], kPipeNames[pair.to], kPipeNames[ready.pair.from], kPipeNames[ready.pair.to]);
        stop();
    }
    consume(core, ready, mutex);
    return hand_out(core, slot_id);
}

void wait_for_frees(uint32_t id, Site site) {
    Core& core = at(site);
    const Queue& queue = queue_at(core, id, "FreeAllEvent");
    for (uint32_t slot = queue.first_slot; slot < queue.first_slot + queue.slots; ++slot)
        consume(core, core.buffer(slot).freed, mutex_for(core, queue, slot));
}

QueueState queue_state(uint32_t id) {
    Core& core = at_same_site();
    const Queue& queue = queue_at(core, id, "A query");
    QueueState state{0, uint32_t(queue.enqueued.size())};
    for (uint32_t slot = 0; slot < queue.slots; ++slot) {
        state.idle += core.buffer(queue.first_slot + slot).state == LocalBuffer::kFree;
    }
    return state;
}

void retire_queue(Core& core, Queue& queue) {
    for (uint32_t i = 0; i < queue.slots; ++i) {
        LocalBuffer& slot = core.buffer(queue.first_slot + i);
        if (slot.state != LocalBuffer::kFree)
            core.findings.add(slot.allocated_at, {"leaked_tensor", slot.name},
                              "this tensor of {buffer} is never freed");
        make_room(core);
        consume(core, slot.freed, mutex_for(core, queue, queue.first_slot + i));
    }
    for (const uint8_t id : queue.mutexes) core.events.mutexes[id].is_reserved = false;
    queue.is_live = false;
}

}  // namespace wbsim
