#include "units/simt/races.h"

#include "checks/gm_races.h"
#include "checks/local_access.h"
#include "memory/global_memory.h"

namespace wbsim::simt {
namespace {

History& history_of(GlobalMemory& gm) {
    if (!gm.thread_history) gm.thread_history = std::make_shared<History>();
    return *gm.thread_history;
}

bool may_overlap(Stamp a, Stamp b) {
    return a.manner() != Stamp::kPlain && b.manner() != Stamp::kPlain &&
           std::max(a.manner(), b.manner()) >= Stamp::kVolatile;
}

const char* verb_of(Stamp stamp, bool writes) {
    return stamp.manner() == Stamp::kAtomic ? "atomically updates" : writes ? "writes" : "reads";
}

}  // namespace

Stamp* Shadow::make(Layer layer) {
    pages_[layer] = std::make_unique<Pages<Stamp>>(cells());
    if (const uint64_t bytes = cells() * sizeof(Stamp); bytes >= 2 * kHugePageBytes)
        madvise(pages_[layer]->data(), bytes, MADV_HUGEPAGE);
    return layers[layer] = pages_[layer]->data();
}

void Shadow::refine(unsigned to) {
    const uint64_t count = cells();
    const unsigned steps = std::exchange(shift, to) - to;
    for (int layer = 0; layer < kLayers; ++layer) {
        const std::unique_ptr<Pages<Stamp>> coarse = std::move(pages_[layer]);
        if (!coarse) continue;
        Stamp* fine = make(Layer(layer));
        for (uint64_t cell = 0; cell < count; ++cell) {
            if ((*coarse)[cell].bits)
                std::fill(fine + (cell << steps), fine + std::min((cell + 1) << steps, cells()), (*coarse)[cell]);
        }
    }
}

uint64_t Shadow::host_bytes() const {
    return uint64_t(kLayers - std::count(layers, layers + kLayers, nullptr)) * cells() * sizeof(Stamp);
}

void History::catch_up(const Rendezvous& rendezvous) {
    if (std::exchange(phase_, rendezvous.phase()) == rendezvous.phase()) return;
    settled_tick = ++tick;
    turns.clear();
}

const Call& History::call_at(uint64_t when) const {
    const auto is_earlier = [](uint64_t given, const Turn& turn) { return given < turn.first_tick; };
    return *std::upper_bound(turns.begin(), turns.end(), when, is_earlier)[-1].call;
}

void GmThreads::for_each(const Rendezvous& rendezvous, uint64_t begin, uint64_t end, bool with_reads,
                         const Visit& visit) {
    history_.catch_up(rendezvous);
    if (last_turn_tick < history_.settled_tick || begin == end) return;
    for (int layer = 0; layer < (with_reads ? Shadow::kLayers : Shadow::kRead); ++layer) {
        Stamp last{0};
        for (uint64_t cell = begin >> shadow.shift; shadow.layers[layer] && cell <= (end - 1) >> shadow.shift; ++cell) {
            const Stamp one = shadow.layers[layer][cell];
            if (one.tick() < history_.settled_tick || (one.tick() == last.tick() && one.site() == last.site()))
                continue;
            GmStamp stamp = history_.call_at((last = one).tick()).stamp;
            stamp.site = one.site(), stamp.is_atomic = one.manner() == Stamp::kAtomic;
            visit(stamp, layer < Shadow::kRead, std::max(begin, cell << shadow.shift));
        }
    }
}

Races::Races(Core& core) : ub(core.ub().size), core_(core), history_(history_of(core.gm)) {}

void Races::begin(uint32_t threads) {
    history_.catch_up(core_.rendezvous);
    call_ = std::make_shared<Call>();
    call_->stamp = {core_.order.epoch(), uint8_t(core_.index), core_.site, kV};
    call_->block = core_.task.block;
    first_tick_ = barrier_tick_ = history_.tick + 1;
    acquired_.assign(threads, 0);
    all_acquired_ = 0, has_acquired_ = false;
}

void Races::resume() { history_.turns.push_back({turn_tick_ = ++history_.tick, call_}); }

Shadow& Races::shadow_of(GmBuffer& buffer) {
    if (!buffer.threads) buffer.threads = std::make_unique<GmThreads>(history_, buffer.bytes);
    GmThreads& threads = static_cast<GmThreads&>(*buffer.threads);
    threads.last_turn_tick = turn_tick_;
    return threads.shadow;
}

void Races::pass_barrier() {
    barrier_tick_ = ++history_.tick;
    if (has_acquired_) all_acquired_ = *std::max_element(acquired_.begin(), acquired_.end());
}

void Races::meet(uint32_t warp, uint32_t lanes) {
    met_[warp] = ++history_.tick;
    if (!has_acquired_) return;
    uint64_t* first = &acquired_[warp * kLanes];
    uint64_t latest = 0;
    for (uint32_t left = lanes; left; left &= left - 1) latest = std::max(latest, first[__builtin_ctz(left)]);
    for (uint32_t left = lanes; left; left &= left - 1) first[__builtin_ctz(left)] = latest;
}

// It covers the thread's own accesses, and those that are ordered before them.
void Races::fence(uint32_t thread, bool is_for_all_blocks) {
    const uint32_t first = thread - thread % kLanes, end = std::min(first + kLanes, uint32_t(acquired_.size()));
    ++history_.tick;
    for (int scope = 0; scope <= is_for_all_blocks; ++scope) {
        std::vector<uint64_t>& fenced = call_->fenced[scope];
        fenced.resize(acquired_.size());
        if (const uint64_t met = met_[thread / kLanes]; met > barrier_tick_) {
            for (uint32_t lane = first; lane < end; ++lane) fenced[lane] = std::max(fenced[lane], met);
        }
        fenced[thread] = history_.tick;
        call_->all_fenced[scope] = barrier_tick_;
    }
}

inline Stamp Races::stamp_for(const Touch& touch, Stamp::Manner manner) const {
    return {history_.tick << Stamp::kTickShift | uint64_t(touch.thread) << Stamp::kThreadShift |
            uint64_t(touch.site) << Stamp::kSiteShift | manner};
}

inline bool Races::is_plainly_before(Stamp earlier, const Touch& touch) const {
    const uint64_t tick = earlier.tick();
    if (tick < (touch.buffer ? history_.settled_tick : barrier_tick_)) return true;
    return tick >= turn_tick_ && (earlier.thread() == touch.thread || tick < barrier_tick_);
}

bool Races::is_before(Stamp earlier, const Touch& touch) const {
    const uint64_t tick = earlier.tick();
    const uint32_t thread = earlier.thread();
    const Call& call = tick >= turn_tick_ ? *call_ : history_.call_at(tick);
    const bool is_other = &call != call_.get();
    if (is_other ? !is_concurrent(core_, call.stamp)
                 : thread == touch.thread || tick < barrier_tick_ ||
                       (thread / kLanes == touch.thread / kLanes && tick < met_[thread / kLanes]))
        return true;
    const std::vector<uint64_t>& fenced = call.fenced[is_other];
    return !fenced.empty() && tick < std::max(fenced[thread], call.all_fenced[is_other]) &&
           tick < std::max(acquired_[touch.thread], all_acquired_);
}

void Races::report_race(const Doubt& race, bool wrote, bool writes) {
    const Call& call = history_.call_at(race.earlier.tick());
    const char *verb = verb_of(race.later, writes), *other_verb = verb_of(race.earlier, wrote);
    if (&call == call_.get()) {
        return core_.findings.add(race.later.site(), {"thread_race", race.name, race.earlier.site()},
                                  "thread %u of block %u %s byte %ld of {buffer}, which its thread %u %s at {other}, "
                                  "with no barrier between",
                                  race.later.thread(), call.block, verb, race.offset, race.earlier.thread(),
                                  other_verb);
    }
    core_.findings.add(race.later.site(), {"core_race", race.name, race.earlier.site()},
                       "thread %u of block %u %s byte %ld of {buffer}, which thread %u of block %u %s at {other}, with "
                       "nothing to order the blocks",
                       race.later.thread(), call_->block, verb, race.offset, race.earlier.thread(), call.block,
                       other_verb);
}

void Races::judge_store() {
    if (std::memcmp(doubt_.pointer, doubt_.before, std::exchange(doubt_.bytes, 0)))
        return report_race(doubt_, true, true);
    const Call& call = history_.call_at(doubt_.earlier.tick());
    if (&call == call_.get()) return;
    core_.findings.add(doubt_.later.site(), {"repeated_store", doubt_.name, doubt_.earlier.site()},
                       "block %u stores the value that block %u stores at {other} to byte %ld of {buffer} again",
                       call_->block, call.block, doubt_.offset);
}

void Races::require_order(Stamp earlier, bool wrote, Stamp own, bool writes, const Touch& touch) {
    if (may_overlap(earlier, own) || is_before(earlier, touch)) return;
    const LocalBuffer& local = core_.ub().buffers.list[touch.ub_buffer];
    Doubt race{0, touch.pointer, {}, earlier, own, local.name, int64_t(touch.offset) - local.begin};
    if (touch.buffer) race.name = {0, touch.buffer->index};
    if (!wrote || !writes || earlier.manner() == Stamp::kAtomic || own.manner() == Stamp::kAtomic)
        return report_race(race, wrote, writes);
    std::memcpy(race.before, touch.pointer, race.bytes = std::min<uint32_t>(touch.bytes, sizeof race.before));
    doubt_ = race;
}

inline void Races::check_covered(uint64_t cell, Stamp own, bool writes, const Touch& touch) {
    const Stamp* covered = touch.shadow.layers[Shadow::kCoveredWrite];
    if (covered && !is_plainly_before(covered[cell], touch)) require_order(covered[cell], true, own, writes, touch);
}

bool Races::has_written(const Touch& touch) const {
    const Stamp* writes = touch.shadow.layers[Shadow::kWrite];
    return writes && writes[touch.offset >> touch.shadow.shift].tick() >= (touch.buffer ? 1 : first_tick_);
}

void Races::read(const Touch& touch, Stamp::Manner manner) {
    Shadow& shadow = touch.shadow;
    shadow.fit(touch.offset, touch.bytes);
    const Stamp own = stamp_for(touch, manner), *writes = shadow.layers[Shadow::kWrite];
    Stamp* reads = shadow.layers[Shadow::kRead] ?: shadow.make(Shadow::kRead);
    for (uint64_t cell = touch.offset >> shadow.shift; cell < (touch.offset + touch.bytes) >> shadow.shift; ++cell) {
        if (manner == Stamp::kVolatile) check_covered(cell, own, false, touch);
        if (writes && !is_plainly_before(writes[cell], touch)) {
            require_order(writes[cell], true, own, false, touch);
            if (manner >= Stamp::kVolatile) acquired_[touch.thread] = ++history_.tick, has_acquired_ = true;
        }
        // An atomic leaves its stamp as a write.
        if (manner == Stamp::kAtomic) continue;
        if (is_plainly_before(reads[cell], touch)) {
            reads[cell] = own;
        } else {
            (shadow.layers[Shadow::kRivalRead] ?: shadow.make(Shadow::kRivalRead))[cell] = own;
        }
    }
}

void Races::write(const Touch& touch, Stamp::Manner manner) {
    Shadow& shadow = touch.shadow;
    shadow.fit(touch.offset, touch.bytes);
    if (const auto& fenced = call_->fenced[0]; manner == Stamp::kPlain && !fenced.empty() && fenced[touch.thread])
        manner = Stamp::kSignal;
    const Stamp own = stamp_for(touch, manner);
    Stamp* writes = shadow.layers[Shadow::kWrite] ?: shadow.make(Shadow::kWrite);
    for (uint64_t cell = touch.offset >> shadow.shift; cell < (touch.offset + touch.bytes) >> shadow.shift; ++cell) {
        for (const Shadow::Layer layer : {Shadow::kRead, Shadow::kRivalRead}) {
            if (const Stamp* reads = shadow.layers[layer]; reads && !is_plainly_before(reads[cell], touch))
                require_order(reads[cell], false, own, true, touch);
        }
        if (Stamp* covered = shadow.layers[Shadow::kCoveredWrite]; manner >= Stamp::kVolatile) {
            check_covered(cell, own, true, touch);
            const Stamp last = writes[cell];
            if (last.manner() == Stamp::kPlain && last.tick() >= (touch.buffer ? history_.settled_tick : barrier_tick_))
                (covered ?: shadow.make(Shadow::kCoveredWrite))[cell] = last;
        } else if (covered) {
            covered[cell] = {};
        }
        if (const Stamp earlier = writes[cell]; !is_plainly_before(earlier, touch)) {
            // Of many atomics the first is kept, since the thread of the last may go on to read the total.
            if (manner == Stamp::kAtomic && earlier.manner() == Stamp::kAtomic) continue;
            require_order(earlier, true, own, true, touch);
        }
        writes[cell] = own;
    }
}

}  // namespace wbsim::simt
