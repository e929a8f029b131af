#include "timing/memory_system.h"

#include <algorithm>
#include <utility>

namespace wbsim {
namespace {

// The load from which HBM's single queue accounts for all the waiting.
constexpr double kSaturatedLoad = 0.9;
// The other readers of a line for which shared_line_read_ns is given.
constexpr double kManyReaders = 47;

double take_turn(double& free_ns, double start_ns, double service_ns) {
    if (service_ns == 0) return start_ns;
    return free_ns = std::max(free_ns, start_ns) + service_ns;
}

// A prime number of sets stands in for the unpublished hash: no pitch in common use piles its lines into a few.
uint32_t prime_from(uint32_t number) {
    for (uint32_t factor = 2; factor * factor <= number; ++factor) {
        if (number % factor == 0) return prime_from(number + 1);
    }
    return number;
}

}  // namespace

MemorySystem::MemorySystem(const Parameters& chip, uint64_t gm_bytes)
    : chip_(chip),
      line_count_(gm_bytes / kLineBytes + 1),
      places_(line_count_),
      way_count_(uint32_t(chip.l2_ways)),
      sets_(prime_from(uint32_t(divide_up(uint64_t(chip.l2_bytes), way_count_ * kLineBytes)))),
      ways_(Pages<Way>::huge(size_t(sets_) * way_count_)),
      hands_(sets_),
      visits_(kWatchedLines, {~uint32_t(0), 0, 0, 0, 0}) {}

void MemorySystem::inherit(const MemorySystem& earlier) {
    std::copy_n(earlier.places_.data(), line_count_, places_.data());
    std::copy_n(earlier.ways_.data(), size_t(sets_) * way_count_, ways_.data());
    std::copy_n(earlier.hands_.data(), sets_, hands_.data());
}

void MemorySystem::expect(const Record::Transfer& transfer) {
    const uint64_t number = transfer.address / kLineBytes;
    const uint32_t set = uint32_t(number) % sets_;
    __builtin_prefetch(places_.data() + number);
    __builtin_prefetch(&hands_[set]);
    __builtin_prefetch(&ways_[size_t(set) * way_count_]);
    __builtin_prefetch(&ways_[size_t(set) * way_count_ + way_count_ - 1]);
    __builtin_prefetch(&visits_[number % kWatchedLines]);
    asm volatile("");  // Or else g++ drops every call, as that of a function with no effect.
}

MemorySystem::Way& MemorySystem::admit(uint64_t number, Traffic& traffic) {
    const uint32_t set = uint32_t(number) % sets_, line = uint32_t(number) + 1;
    Way* const ways = &ways_[size_t(set) * way_count_];
    uint8_t& place = places_[number];
    if (ways[place].line == line) return ways[place];
    uint32_t hand = hands_[set];
    const auto after = [&](uint32_t way) { return way + 1 == way_count_ ? 0 : way + 1; };
    while (std::exchange(ways[hand].is_reused, false)) hand = after(hand);
    traffic.written_back_bytes += kSectorBytes * unsigned(__builtin_popcount(ways[hand].dirty));
    place = uint8_t(hand);
    hands_[set] = uint8_t(after(hand));
    return ways[hand] = {line, 0, 0, false};
}

bool MemorySystem::look_up(uint64_t number, unsigned sectors, unsigned flags, Traffic& traffic) {
    const uint32_t bytes = kSectorBytes * unsigned(__builtin_popcount(sectors));
    const bool stores = flags & Record::kStore, reads = !stores || flags & Record::kAtomic;
    traffic.bytes += bytes;
    // On its way into fractals, a line goes in two halves.
    const unsigned requests = flags & Record::kToNz && sectors & 3 && sectors & 12 ? 2 : 1;
    traffic.requests += requests;
    if (flags & Record::kBypass) {
        if (reads) traffic.missed_bytes += bytes, traffic.missed_requests += requests;
        if (stores) traffic.written_back_bytes += bytes;
        return false;
    }
    if (holds_everything_) return false;
    Way& line = admit(number, traffic);
    const unsigned absent = sectors & ~line.valid;
    if (!absent) {
        line.is_reused = true;
    } else if (reads) {
        traffic.missed_bytes += kSectorBytes * unsigned(__builtin_popcount(absent));
        traffic.missed_requests += requests;
    }
    line.valid |= sectors & 15;
    if (stores) line.dirty |= sectors & 15;
    return absent && reads;
}

// Requests from different cores to one line are served in turn (the SIMD tuning guide, on memory access).
MemorySystem::Visit& MemorySystem::contend(uint64_t number, unsigned core, unsigned flags, bool is_partial,
                                           double start_ns, Traffic& traffic) {
    Visit& visit = visits_[number % kWatchedLines];
    if (visit.line != number) visit = {uint32_t(number), core, 0, start_ns, 0};
    const bool is_shared = std::exchange(visit.core, core) != core;
    const double turn_ns = std::max(start_ns, visit.busy_until_ns);
    if (!(flags & Record::kStore)) {
        const uint64_t own = uint64_t(1) << core % 64;
        if (start_ns >= visit.busy_until_ns + chip_.shared_line_window_ns) visit.readers = 0;
        if (const uint64_t others = visit.readers & ~own)
            traffic.other_readers += unsigned(__builtin_popcountll(others));
        visit.readers |= own;
        visit.busy_until_ns = turn_ns;
        // A line that another core has missed is no hit until it has arrived.
        if (is_shared) traffic.line_free_ns = std::max(traffic.line_free_ns, visit.filled_ns);
    } else if (is_partial || flags & Record::kAtomic) {
        visit.busy_until_ns =
            turn_ns + (is_shared ? chip_.shared_line_write_ns : 0) + (flags & Record::kAtomic ? chip_.atomic_ns : 0);
        traffic.line_free_ns = std::max(traffic.line_free_ns, visit.busy_until_ns);
    } else {
        visit.busy_until_ns = start_ns;
    }
    return visit;
}

// Reads alone and writes alone reach the same bandwidth. Mixed, they turn the bus round.
double MemorySystem::use_hbm(double start_ns, double read_bytes, double written_bytes) {
    if (read_bytes + written_bytes == 0) return start_ns;
    recent_read_bytes_ = std::min(recent_read_bytes_ + read_bytes, chip_.hbm_mixing_bytes);
    const double mixed_bytes = std::min(recent_read_bytes_, written_bytes);
    recent_read_bytes_ -= mixed_bytes;
    const double writing_ns = (written_bytes + mixed_bytes * (chip_.hbm_write_cost - 1)) / chip_.hbm_gb_s;
    const double service_ns = read_bytes / chip_.hbm_gb_s + writing_ns;
    const double window_ns = chip_.hbm_load_window_ns;
    const double span_ns = window_ns + std::max(0.0, start_ns - hbm_free_ns_) + service_ns;
    hbm_load_ = (hbm_load_ * window_ns + service_ns) / span_ns;
    hbm_write_load_ = (hbm_write_load_ * window_ns + writing_ns) / span_ns;
    return take_turn(hbm_free_ns_, start_ns, service_ns);
}

// Requests meet on one channel while others stand idle, so they wait well before HBM as a whole is full. A channel
// writes in batches, and a read that comes during one waits for its end.
double MemorySystem::channel_wait_ns() const {
    const double load = std::min(hbm_load_, kSaturatedLoad);
    return chip_.hbm_queue_ns * load / (1 - load) + chip_.hbm_write_wait_ns * hbm_write_load_;
}

MemorySystem::Served MemorySystem::serve(unsigned core, const Record& record, double start_ns) {
    const Record::Transfer& transfer = record.transfer;
    const bool stores = record.flags & Record::kStore, is_coalesced = record.flags & Record::kCoalesced;
    Traffic traffic;
    filling_.clear();
    uint64_t misaligned_bursts = 0;
    for (uint32_t burst = 0; burst < transfer.bursts; ++burst) {
        const uint64_t begin = transfer.address + burst * transfer.pitch_bytes, end = begin + transfer.burst_bytes;
        const uint64_t first = begin / kLineBytes, last = (end - 1) / kLineBytes;
        misaligned_bursts += first != last && begin % kLineBytes != 0;
        for (uint64_t line = first; line <= last && line >= first; ++line) {
            const uint32_t from = line == first ? uint32_t(begin % kLineBytes) : 0;
            const uint32_t to = line == last ? uint32_t((end - 1) % kLineBytes) + 1 : kLineBytes;
            const unsigned sectors =
                unsigned(low_bits(uint32_t(divide_up(to, kSectorBytes))) & ~low_bits(from / kSectorBytes));
            const bool misses = look_up(line, sectors, record.flags, traffic);
            if (is_coalesced) continue;
            Visit& visit = contend(line, core, record.flags, to - from < kLineBytes, start_ns, traffic);
            if (misses) filling_.push_back(&visit);
        }
    }

    // A burst that straddles lines from an odd start is cut into more pieces, each rounded up.
    const double padding =
        traffic.bytes ? 1 + double(misaligned_bursts) * chip_.misaligned_burst_bytes / double(traffic.bytes) : 1;
    const double bytes =
        is_coalesced ? double(transfer.burst_bytes) * transfer.bursts : double(traffic.bytes) * padding;
    const double atomic_ns = record.flags & Record::kAtomic && !is_coalesced ? chip_.atomic_ns * transfer.bursts : 0;

    // A core has only so many requests in flight, and one for part of a line takes a slot as a whole line does.
    const double request_bytes = is_coalesced && traffic.requests ? bytes / double(traffic.requests) : kLineBytes;
    const double slow_requests = stores ? 0 : double(traffic.missed_requests);
    const double cost = record.flags & Record::kCube ? chip_.cube_transfer_cost : 1;
    const double streaming_ns =
        cost * request_bytes *
        ((double(traffic.requests) - slow_requests) / (stores ? chip_.core_store_gb_s : chip_.core_l2_gb_s) +
         slow_requests / chip_.core_hbm_gb_s);
    const double least_ns = std::max(is_coalesced ? 0 : chip_.transfer_issue_ns,
                                     record.flags & Record::kPaced ? record.least_cycles * 1e3 / chip_.clock_mhz : 0);
    const double alone_ns = start_ns + std::max(streaming_ns, least_ns) + atomic_ns +
                            double(traffic.other_readers) * chip_.shared_line_read_ns / kManyReaders;
    const double released_ns = std::max(
        {alone_ns, take_turn(l2_free_ns_, start_ns, record.flags & Record::kBypass ? 0 : bytes / chip_.l2_gb_s),
         use_hbm(start_ns, double(traffic.missed_bytes) * padding, double(traffic.written_back_bytes))});

    double done_ns = std::max(released_ns, traffic.line_free_ns);
    if (!is_coalesced) {
        if (traffic.missed_bytes) done_ns = std::max(done_ns, alone_ns + channel_wait_ns()) + chip_.hbm_latency_ns;
        for (Visit* visit : filling_) visit->filled_ns = done_ns;
        done_ns += stores ? chip_.store_latency_ns : chip_.load_latency_ns;
    }
    return {released_ns, done_ns, atomic_ns};
}

}  // namespace wbsim
