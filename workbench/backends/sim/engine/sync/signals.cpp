#include "sync/signals.h"

#include "machine/call.h"
#include "wbsim/engine.h"

namespace wbsim {
namespace {

// A flag that answers one of this core's own also says that the pipe which set that one has finished.
void learn_own_work(Core& core, const CoreClock& clock) {
    if (clock.size() < place_in_clock(core.index + 1, kS)) return;
    Clock own;
    for (int pipe = 0; pipe < kPipes; ++pipe)
        own.done[pipe] = own.needed[pipe] = clock[place_in_clock(core.index, Pipe(pipe))];
    core.order.learn(kS, own);
}

uint32_t id_in_range(uint32_t id, Site site) {
    if (id >= Signals::kIds) report_wrapped(id, id % Signals::kIds, 4, site);
    return id % Signals::kIds;
}

}  // namespace

void Signals::begin_launch(std::vector<std::vector<Core*>> groups) {
    groups_ = std::move(groups);
    ends_.clear();
    rounds_.clear();
}

void Signals::begin_block(const Core& core) { ends_.erase(core.index); }

Signals::Round Signals::round_for(const Core& core, Mode mode, uint32_t id) const {
    const unsigned sets = mode == kRequest ? 1 : core.task.sub_blocks * (mode == kAllOfKind ? core.task.blocks : 1);
    Round round{sets, sets, id, {}};
    for (size_t group = 0; group < groups_.size(); ++group) {
        if (mode != kAllOfKind && group != core.task.group) continue;
        for (const Core* other : groups_[group]) {
            if ((&other->kind == &core.kind) != (mode >= kAcrossKinds)) round.targets.push_back(other->index);
        }
    }
    return round;
}

uint64_t Signals::set(const Core& core, Mode mode, uint32_t id, const CoreClock& finished, std::string request) {
    const uint64_t nth = ends_[core.index].sets[mode][id]++;
    const uint64_t scope = mode == kAllOfKind ? 0 : 2 * core.task.block + (mode == kRequest ? core.task.sub_block : 0);
    const uint64_t ticket = nth << 25 | scope << 8 | id << 3 | unsigned(mode) << 1 | bool(core.cube);
    auto round = rounds_.find(ticket);
    if (round == rounds_.end()) round = rounds_.emplace(ticket, round_for(core, mode, id)).first;
    --round->second.unset;
    round->second.request = std::move(request);
    merge(*round->second.clock, finished);
    return ticket;
}

void Signals::arrive(uint64_t ticket, double at_ns) {
    Round& round = rounds_.at(ticket);
    round.at_ns = std::max(round.at_ns, at_ns);
    if (--round.missing) return;
    for (const unsigned target : round.targets) {
        std::deque<Arrival>& arrivals = counter(target, round.id);
        auto place = arrivals.end();
        while (round.id == kRequests && place != arrivals.begin() && place[-1].at_ns > round.at_ns) --place;
        arrivals.insert(place, {round.clock, round.at_ns, round.request});
    }
    rounds_.erase(ticket);
}

bool Signals::may_wake(unsigned core, uint32_t id) {
    return !counter(core, id).empty() ||
           std::any_of(rounds_.begin(), rounds_.end(), [](const auto& round) { return round.second.unset == 0; });
}

void signal_cores(Core& core, Signals::Mode mode, Pipe pipe, uint32_t id, std::string request) {
    core.scalar_cycles += core.chip.flag_cycles;
    Release release;
    release.take(core, pipe);
    const uint64_t ticket = core.signals.set(core, mode, id, release.clock(core.sites), std::move(request));
    emit(core, Record::kSignal, pipe).ordinal = ticket;
    core.rendezvous.note_progress();
}

std::string await_cores(Core& core, uint32_t id) {
    core.scalar_cycles += core.chip.flag_cycles;
    emit(core, Record::kAwait, kS).ordinal = id;
    core.state = Core::kAtFlag;
    core.awaited_flag = id;
    core.fibre.yield();
    core.state = Core::kRunning;
    core.rendezvous.note_progress();
    auto& counter = core.signals.counter(core.index, id);
    if (id != Signals::kRequests && counter.size() > Signals::kMostPending &&
        counter[Signals::kMostPending].at_ns <= core.ring.scalar_ns) {
        report({"flag_overflow"},
               "flag %u has been set %zu times more than block %u has waited, and its counter holds %u", id,
               counter.size(), core.task.block, Signals::kMostPending);
    }
    merge(core.acquired, *counter.front().clock);
    learn_own_work(core, *counter.front().clock);
    std::string request = std::move(counter.front().request);
    counter.pop_front();
    return request;
}

void set_cross_flag(uint32_t mode, Pipe pipe, uint32_t id, Site site) {
    Core& core = at(site);
    require_scheduler(core, "CrossCoreSetFlag");
    if (mode == 4 && core.chip.architecture.newer_cube) {
        report({"unsupported_call"}, "CrossCoreSetFlag in mode 4 is not simulated");
        stop();
    }
    if (mode > Signals::kAcrossKinds)
        return report({"parameter_range"}, "CrossCoreSetFlag has no mode %u on this chip", mode);
    if (pipe == kS || pipe == kPipes) {
        report({"parameter_range"}, "CrossCoreSetFlag takes neither PIPE_S nor PIPE_ALL");
        pipe = kMte3;
    }
    if (!(core.kind.pipes & bit(pipe))) {
        report({"wrong_core"}, "CrossCoreSetFlag names PIPE_%s, which a %s core does not have", kPipeNames[pipe],
               core.kind.name);
    }
    signal_cores(core, Signals::Mode(mode), pipe, id_in_range(id, site));
}

void wait_cross_flag(uint32_t id, Site site) {
    Core& core = at(site);
    await_cores(core, id_in_range(id, site));
}

}  // namespace wbsim
