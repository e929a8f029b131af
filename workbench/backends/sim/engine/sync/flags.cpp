#include "sync/flags.h"

#include "machine/call.h"
#include "wbsim/engine.h"

namespace wbsim {
namespace {

constexpr int kFirstReservedId = 6;

uint64_t time_set(Core& core, Pipe pipe) {
    core.scalar_cycles += core.chip.flag_cycles;
    emit(core, Record::kSet, pipe).flags = pipe > kMte3 ? Record::kCube : 0;
    if (pipe == kV) core.vectors_finished = core.vectors_issued;
    return core.events.sets[pipe]++;
}

void time_wait(Core& core, PipePair pair, uint64_t ordinal) {
    core.scalar_cycles += core.chip.flag_cycles;
    Record& record = emit(core, Record::kWait, pair.to);
    record.other = pair.from;
    record.ordinal = ordinal;
    if (pair.from == kV && pair.to == kS) core.vectors_seen_by_scalar = core.vectors_issued;
}

bool has_pipes(const Core& core, PipePair pair) {
    return core.kind.pipes >> pair.from & core.kind.pipes >> pair.to & 1;
}

int lowest_free_event(Core& core, PipePair pair) {
    const int id = __builtin_ctz(~unsigned(core.events.reserved[pair.from][pair.to]));
    if (id < kEventIds) return id;
    report({"event_ids_exhausted"}, "all %d event ids of %s_%s are taken", kEventIds, kPipeNames[pair.from],
           kPipeNames[pair.to]);
    stop();
}

int checked_id(Core& core, PipePair pair, int id) {
    if (!core.chip.architecture.documents_flags && !core.composite_depth)
        report({"not_promised"}, "the docs list SetFlag and WaitFlag as unsupported on this chip");
    if (id < 0 || id >= kEventIds) {
        report({"event_misuse"}, "event id %d is outside 0 to %d", id, kEventIds - 1);
    } else if (id >= kFirstReservedId && !(core.events.reserved[pair.from][pair.to] >> id & 1)) {
        report({"reserved_event_id"}, "event id %d is reserved for the system", id);
    }
    return id & (kEventIds - 1);
}

__attribute__((cold, noinline)) void raise_again(Core& core, PipePair pair, int id, Events::Flag& flag) {
    report({"double_set", {}, flag.first.site}, "%s_%s id %d is set again, with no wait since it was set at {other}",
           kPipeNames[pair.from], kPipeNames[pair.to], id);
    const Events::Raised raised{core.order.signal(pair.from), time_set(core, pair.from), core.site};
    if (flag.sets == kEventIds) return;
    core.events.extras.push_back({&flag, raised});
    ++flag.sets;
}

__attribute__((cold, noinline)) void take_next_set(Core& core, Events::Flag& flag) {
    auto& extras = core.events.extras;
    const auto next =
        std::find_if(extras.begin(), extras.end(), [&](const Events::Extra& extra) { return extra.flag == &flag; });
    flag.first = next->raised;
    extras.erase(next);
}

void time_flags_instead(Core& core) {
    core.what_if.flags.for_each([&](PipePair pair) {
        if (pair.from == pair.to) {
            emit(core, Record::kBarrier, pair.to);
        } else {
            time_wait(core, pair, time_set(core, pair.from));
        }
    });
}

Events::Mutex& mutex_of(Core& core, uint8_t id) {
    if (id >= kMutexIds) {
        report({"event_misuse"}, "mutex id %d is outside 0 to %d", id, kMutexIds - 1);
        stop();
    }
    if (core.events.mutexes.size() < kMutexIds) core.events.mutexes.resize(kMutexIds);
    return core.events.mutexes[id];
}

}  // namespace

bool has_free_event(const Core& core, PipePair pair) {
    return core.events.reserved[pair.from][pair.to] != low_bits(kEventIds);
}

int reserve_event(Core& core, PipePair pair) {
    const int id = lowest_free_event(core, pair);
    core.events.reserved[pair.from][pair.to] |= uint8_t(1 << id);
    return id;
}

void release_all_events(Core& core) { std::memset(core.events.reserved, 0, sizeof core.events.reserved); }

void raise_flag(Core& core, PipePair pair, int id) {
    Events::Flag& flag = core.events.flags[pair.from][pair.to][id];
    if (flag.sets) return raise_again(core, pair, id, flag);
    flag.first.clock = core.order.signal(pair.from);
    flag.first.ordinal = time_set(core, pair.from);
    flag.first.site = core.site;
    flag.sets = 1;
}

void consume_flag(Core& core, PipePair pair, int id) {
    Events::Flag& flag = core.events.flags[pair.from][pair.to][id];
    if (!flag.sets) {
        report({"unmatched_wait"}, "block %u waits for %s_%s id %d, which no earlier SetFlag has set", core.task.block,
               kPipeNames[pair.from], kPipeNames[pair.to], id);
        stop();
    }
    core.order.learn(pair.to, flag.first.clock);
    time_wait(core, pair, flag.first.ordinal);
    if (--flag.sets) take_next_set(core, flag);
}

uint8_t take_mutex(Core& core) {
    auto& all = core.events.mutexes;
    const auto id =
        size_t(std::find_if(all.begin(), all.end(), [](auto& one) { return !one.is_reserved; }) - all.begin());
    if (id == all.size()) all.emplace_back();
    all[id].is_reserved = true;
    return uint8_t(std::min<size_t>(id, UINT8_MAX));
}

void await_mutex(Core& core, const Events::Mutex& mutex, Pipe pipe) {
    if (mutex.is_held) {
        report({"unmatched_wait", {}, mutex.released.site}, "%s waits for mutex %d, which is still locked from {other}",
               kPipeNames[pipe], int(&mutex - core.events.mutexes.data()));
        stop();
    }
    if (!mutex.was_released) return;
    core.order.learn(pipe, mutex.released.clock);
    time_wait(core, {mutex.pipe, pipe}, mutex.released.ordinal);
}

void pass_on_mutex(Core& core, Events::Mutex& mutex, Pipe pipe) {
    if (mutex.is_held) await_mutex(core, mutex, pipe);
    mutex.released.clock.merge(core.order.signal(pipe));
    mutex.released.ordinal = time_set(core, pipe), mutex.released.site = core.site;
    mutex.pipe = pipe, mutex.was_released = true;
}

void order_pipe(Core& core, Pipe pipe) {
    core.order.learn(pipe, core.order.signal(pipe));
    emit(core, Record::kBarrier, pipe);
    if (pipe == kV) core.vectors_finished = core.vectors_issued;
}

void settle(Core& core) {
    core.order.settle();
    drain(core, kPipes);
}

void take_pipe_flags(Core& core) {
    if (std::exchange(core.cube->holds_pipe_flags, true)) return;
    for (int id = 0; id < kPipeFlags; ++id) raise_flag(core, {kM, kMte1}, id);
}

void return_pipe_flags(Core& core) {
    if (!std::exchange(core.cube->holds_pipe_flags, false)) return;
    for (int id = 0; id < kPipeFlags; ++id) consume_flag(core, {kM, kMte1}, id);
}

void report_leaked_flags(Core& core) {
    core.events.extras.clear(), core.events.mutexes.clear();
    for (int from = 0; from < kPipes; ++from) {
        if (core.events.sets[from] == 0) continue;
        for (int to = 0; to < kPipes; ++to) {
            for (int id = 0; id < kEventIds; ++id) {
                Events::Flag& flag = core.events.flags[from][to][id];
                if (!flag.sets) continue;
                core.site = flag.first.site;
                report({"leaked_flag"}, "%s_%s id %d is never waited for, and stays set for the next kernel",
                       kPipeNames[from], kPipeNames[to], id);
                flag.sets = 0;
            }
        }
    }
}

WB_HOT void set_flag(PipePair pair, int id, Site site) {
    Core& core = at(site);
    if (!has_pipes(core, pair)) return skip_call(core, "This SetFlag");
    raise_flag(core, pair, checked_id(core, pair, id));
}

WB_HOT void wait_flag(PipePair pair, int id, Site site) {
    Core& core = at(site);
    if (!has_pipes(core, pair)) return skip_call(core, "This WaitFlag");
    consume_flag(core, pair, checked_id(core, pair, id));
}

WB_HOT void order(PipePair pair, Site site) {
    Core& core = at(site);
    core.order.learn(pair.to, core.order.signal(pair.from));
    if (pair.from != kS && pair.to != kS) return time_wait(core, pair, time_set(core, pair.from));
    // The scalar pipe issues the waiter's work after its own anyway, and waits for a pipe by draining it.
    core.scalar_cycles += 2 * core.chip.flag_cycles;
    if (pair.to == kS) drain(core, pair.from);
}

void scalar_barrier(Site site) {
    Core& core = at(site);
    core.scalar_cycles += core.chip.flag_cycles;
    const Clock done = core.order.signal(kS);
    for (const Pipe pipe : {kV, kMte2, kMte3}) core.order.learn(pipe, done);
}

void barrier(Pipe pipe, Site site) {
    Core& core = at(site);
    core.scalar_cycles += core.chip.flag_cycles;
    if (pipe == kS) {
        report({"event_misuse"}, "PipeBarrier<PIPE_S> is not allowed");
    } else if (pipe != kPipes) {
        if (core.kind.pipes & bit(pipe)) order_pipe(core, pipe);
    } else if (core.composite_depth) {
        settle(core);
    } else {
        core.order.full_barrier(core.site);
        ++core.sites[core.site].full_barriers;
        if (is_supposed(core, WhatIf::kFlagsForBarrier)) return time_flags_instead(core);
        drain(core, kPipes);
    }
}

void lock_mutex(Pipe pipe, uint8_t id, Site site) {
    Core& core = at(site);
    if (!has_pipes(core, {pipe, pipe})) return skip_call(core, "This Lock");
    Events::Mutex& mutex = mutex_of(core, id);
    await_mutex(core, mutex, pipe);
    mutex.pipe = pipe, mutex.is_held = true, mutex.released.site = core.site;
}

void unlock_mutex(Pipe pipe, uint8_t id, Site site) {
    Core& core = at(site);
    if (!has_pipes(core, {pipe, pipe})) return skip_call(core, "This Unlock");
    Events::Mutex& mutex = mutex_of(core, id);
    if (!mutex.is_held || mutex.pipe != pipe)
        return report({"event_misuse"}, "%s unlocks mutex %d, which it does not hold", kPipeNames[pipe], id);
    mutex.is_held = false;
    pass_on_mutex(core, mutex, pipe);
}

uint8_t reserve_mutex(Site site) {
    Core& core = at(site);
    if (const uint8_t id = take_mutex(core); id < kMutexIds) return id;
    report({"event_ids_exhausted"}, "all %d mutex ids are taken", kMutexIds);
    stop();
}

void release_mutex(uint8_t id) { mutex_of(*running, id).is_reserved = false; }

int free_event(PipePair pair, bool reserve, Site site) {
    Core& core = at(site);
    return reserve ? reserve_event(core, pair) : lowest_free_event(core, pair);
}

void release_event(PipePair pair, int id) {
    running->events.reserved[pair.from][pair.to] &= uint8_t(~(1 << (id & (kEventIds - 1))));
}

}  // namespace wbsim
