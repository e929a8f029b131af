#include "units/simt/cost.h"

#include <cmath>

namespace wbsim::simt {
namespace {

// UB serves a warp 8 B from each of 32 subbanks at a time (asc-devkit's example bank_conflict).
constexpr uint32_t kSubbanks = 32, kSubbankBytes = 8;
constexpr uint32_t kCacheWays = 4;
// So that the cores take turns at L2 and HBM.
constexpr size_t kRequestsAtOnce = 512;

// Quick, and never wrongly says no. It spares a gather the sorting of its lanes.
bool may_share_lines(const uint64_t* addresses, uint32_t count) {
    uint64_t seen[128] = {}, twice = 0;
    for (uint32_t lane = 0; lane < count; ++lane) {
        const uint32_t hash = uint32_t(addresses[lane] / ThreadWork::kLineBytes) * 0x9e3779b1u >> 19;
        const uint64_t own = uint64_t(1) << hash % 64;
        twice |= seen[hash / 64] & own, seen[hash / 64] |= own;
    }
    return twice;
}

}  // namespace

void Cost::begin(const Code* code, uint32_t threads, uint32_t cache_bytes) {
    code_ = code ? *code : Code{};
    counts_.resize(std::max<size_t>(counts_.size(), kLanes * code_.blocks));
    logs_.resize(std::max<size_t>(logs_.size(), code_.accesses));
    rounds_.assign(code_.rounds, {});
    chains_.assign(divide_up(threads, kLanes), {});
    const size_t lines = cache_bytes / ThreadWork::kLineBytes / kCacheWays * kCacheWays;
    if (std::exchange(cache_phase_, core_.rendezvous.phase()) != core_.rendezvous.phase() || cache_.size() != lines)
        cache_.assign(lines, 0);
    issue_cycles_ = double(chains_.size()) * chip_.simt_warp_cycles;
    clock_cycles_ = std::max(clock_cycles_, core_.ring.scalar_ns * chip_.clock_mhz / 1e3);
}

uint32_t* Cost::set_of(uint32_t line) {
    return &cache_[(uint64_t(line * 0x9e3779b1u) * (cache_.size() / kCacheWays) >> 32) * kCacheWays];
}

void Cost::drop_line(uint64_t address) {
    const uint32_t line = uint32_t(address / ThreadWork::kLineBytes);
    std::replace(set_of(line), set_of(line) + kCacheWays, line + 1, 0u);
}

// Each set keeps its lines in the order of their last use.
bool Cost::is_cached(uint32_t line) {
    uint32_t* set = set_of(line);
    uint32_t moved = line + 1;
    for (uint32_t way = 0; way < kCacheWays; ++way) {
        if ((moved = std::exchange(set[way], moved)) == line + 1) return true;
    }
    return false;
}

Cost::Chain Cost::use_ub(const Access& access, const uint64_t* addresses, uint32_t count) {
    const bool is_atomic = (access.flags & Access::kReads) && (access.flags & Access::kWrites);
    uint32_t rows[kSubbanks][kLanes], turns = 0;
    uint8_t depth[kSubbanks] = {};
    for (uint32_t lane = 0; lane < count; ++lane) {
        const uint32_t first = uint32_t(addresses[lane]) / kSubbankBytes;
        for (uint32_t word = first; word < first + divide_up(access.bytes, kSubbankBytes); ++word) {
            uint32_t *known = rows[word % kSubbanks], size = depth[word % kSubbanks];
            // Lanes that read or write one word go together.
            if (!is_atomic && std::find(known, known + size, word) != known + size) continue;
            known[size] = word;
            turns = std::max<uint32_t>(turns, ++depth[word % kSubbanks]);
        }
    }
    const double cycles = turns * (is_atomic ? chip_.simt_ub_atomic_cycles : chip_.simt_bank_cycles);
    access_cycles_ += cycles;
    return {cycles + chip_.simt_ub_latency_cycles, 0};
}

Cost::Chain Cost::use_gm(const Log& log, uint64_t* addresses, uint32_t count) {
    using Request = ThreadWork::Request;
    const uint32_t flags = log.access->flags;
    const bool reads = flags & Access::kReads, writes = flags & Access::kWrites;
    (writes ? core_.tally.written_bytes : core_.tally.read_bytes) += count * log.access->bytes;
    if (!std::is_sorted(addresses, addresses + count) && may_share_lines(addresses, count))
        std::sort(addresses, addresses + count);
    uint32_t hits = 0, misses = 0;
    for (uint32_t first = 0, end; first < count; first = end) {
        const uint32_t line = uint32_t(addresses[first] / ThreadWork::kLineBytes);
        uint32_t on_one_address = 1, most = 1;
        for (end = first + 1; end < count && addresses[end] / ThreadWork::kLineBytes == line; ++end)
            most = std::max(most, on_one_address = addresses[end] == addresses[end - 1] ? on_one_address + 1 : 1);
        if (flags == Access::kReads && is_cached(line)) {
            ++hits;
            continue;
        }
        ++misses;
        const Request::Kind atomic = log.is_merged ? Request::kMergedAtomic : Request::kAtomic;
        requests_.push_back({line, uint8_t(log.is_merged ? most : end - first),
                             !writes  ? Request::kLoad
                             : !reads ? Request::kStore
                                      : atomic});
    }
    const double cycles = hits * chip_.simt_bank_cycles + misses * chip_.simt_line_cycles;
    access_cycles_ += cycles;
    return {cycles + (misses ? chip_.simt_gm_latency_cycles : chip_.simt_ub_latency_cycles), double(misses > 0)};
}

double Cost::issue_instructions() {
    uint32_t* most = counts_of(0);
    for (uint32_t lane = 1; lane < kLanes; ++lane) {
        const uint32_t *own = counts_of(lane), blocks = code_.blocks;
        for (uint32_t one = 0; one < blocks; ++one) most[one] = std::max(most[one], own[one]);
    }
    double instructions = 0;
    for (uint32_t one = 0; one < code_.blocks; ++one) instructions += double(most[one]) * code_.instructions[one];
    std::fill_n(most, kLanes * code_.blocks, 0);
    issue_cycles_ += instructions * chip_.simt_issue_cycles;
    return instructions * chip_.simt_step_cycles;
}

void Cost::fold(uint32_t warp) {
    Chain& chain = chains_[warp];
    chain.cycles += issue_instructions() + std::exchange(fence_waits_, false) * chip_.simt_gm_latency_cycles;
    for (const uint32_t number : used_) {
        Log& log = logs_[number];
        const Access& access = *log.access;
        const std::vector<uint64_t>* active[kLanes];
        for (uint32_t lane = 0; lane < kLanes; ++lane) active[lane] = &log.lanes[lane];
        Chain waits;
        size_t turn = 0;
        for (uint32_t lanes = kLanes;; ++turn) {
            uint64_t gm[kLanes], ub[kLanes];
            uint32_t in_gm = 0, in_ub = 0;
            for (uint32_t lane = 0; lane < lanes; ++lane) {
                if (turn == active[lane]->size()) continue;
                const uint64_t address = (*(active[in_gm + in_ub] = active[lane]))[turn];
                (address & kInUb ? ub[in_ub++] : gm[in_gm++]) = address;
            }
            if (!(lanes = in_gm + in_ub)) break;
            const Chain near = in_ub ? use_ub(access, ub, in_ub) : Chain{},
                        far = in_gm ? use_gm(log, gm, in_gm) : Chain{};
            waits.cycles += std::max(near.cycles, far.cycles), waits.l2_waits += far.l2_waits;
        }
        const bool is_awaited = access.flags & Access::kWrites ? access.flags & Access::kResultUsed : true;
        if (Chain& round = rounds_[access.round]; is_awaited && waits.cycles > round.cycles) round = waits;
        for (std::vector<uint64_t>& lane : log.lanes) lane.clear();
    }
    for (const uint32_t number : used_) {
        const Chain round = std::exchange(rounds_[std::exchange(logs_[number].access, nullptr)->round], {});
        chain.cycles += round.cycles, chain.l2_waits += round.l2_waits;
    }
    used_.clear();
}

uint64_t Cost::clock(uint32_t warp) {
    fold(warp);
    return uint64_t(clock_cycles_ + chains_[warp].cycles);
}

void Cost::end_phase(double barrier_cycles) {
    const auto is_shorter = [](const Chain& a, const Chain& b) { return a.cycles < b.cycles; };
    const Chain longest = *std::max_element(chains_.begin(), chains_.end(), is_shorter);
    const double busy = std::max(std::exchange(issue_cycles_, 0), std::exchange(access_cycles_, 0));
    const double alone = longest.cycles + barrier_cycles;
    clock_cycles_ += ThreadWork::overlapped(busy, alone);
    chains_.assign(chains_.size(), {});

    // The same share of the time for each part of the requests.
    const size_t parts = std::max<size_t>(divide_up(requests_.size(), kRequestsAtOnce), 1);
    const double share = 1 / double(parts);
    for (size_t part = 0; part < parts; ++part) {
        const auto at = [&](size_t index) { return requests_.begin() + ptrdiff_t(requests_.size() * index / parts); };
        work_.emplace_back(
            new ThreadWork{busy * share, alone * share, longest.l2_waits * share, {at(part), at(part + 1)}});
    }
    requests_.clear();
}

}  // namespace wbsim::simt
