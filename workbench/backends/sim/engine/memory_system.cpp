#include "memory_system.h"

#include <algorithm>

namespace wbsim {
namespace {

// How long after one core's read of a line another's still counts as simultaneous.
constexpr double kSharingWindowNs = 1000;

double take_turn(double& free_ns, double start_ns, double service_ns) {
    if (service_ns == 0) return start_ns;
    return free_ns = std::max(free_ns, start_ns) + service_ns;
}

}  // namespace

MemorySystem::MemorySystem(const Parameters& chip, uint64_t gm_bytes)
    : chip_(chip),
      line_count_(gm_bytes / kLineBytes + 1),
      lines_(line_count_),
      capacity_(std::max<size_t>(1, size_t(chip.l2_bytes) / kLineBytes)),
      visits_(kWatchedLines, {~uint64_t(0), 0, 0}) {}

void MemorySystem::inherit(const MemorySystem& earlier) {
    std::copy_n(earlier.lines_.data(), line_count_, lines_.data());
    resident_ = earlier.resident_;
    hand_ = earlier.hand_;
}

void MemorySystem::admit(uint64_t number, Traffic& traffic) {
    lines_[number].is_resident = true;
    if (resident_.size() < capacity_) return resident_.push_back(uint32_t(number));
    for (;; hand_ = hand_ + 1 == capacity_ ? 0 : hand_ + 1) {
        Line& old = lines_[resident_[hand_]];
        if (!old.is_reused) {
            traffic.written_back_bytes += kSectorBytes * unsigned(__builtin_popcount(old.dirty));
            old = {};
            break;
        }
        old.is_reused = false;
    }
    resident_[hand_] = uint32_t(number);
    hand_ = hand_ + 1 == capacity_ ? 0 : hand_ + 1;
}

void MemorySystem::look_up(uint64_t number, unsigned sectors, unsigned flags, Traffic& traffic) {
    const uint32_t bytes = kSectorBytes * unsigned(__builtin_popcount(sectors));
    const bool stores = flags & Record::kStore, reads = !stores || flags & Record::kAtomic;
    traffic.bytes += bytes;
    if (flags & Record::kBypass) {
        if (reads) traffic.missed_bytes += bytes;
        if (stores) traffic.written_back_bytes += bytes;
        return;
    }
    if (holds_everything_) return;
    Line& line = lines_[number];
    if (!line.is_resident) admit(number, traffic);
    if (reads) traffic.missed_bytes += kSectorBytes * unsigned(__builtin_popcount(sectors & ~line.valid));
    line.is_reused |= (sectors & ~line.valid) == 0;
    line.valid |= sectors & 15;
    if (stores) line.dirty |= sectors & 15;
}

// Requests from different cores to one line are served in turn (the SIMD tuning guide, on memory access).
void MemorySystem::contend(uint64_t number, unsigned core, unsigned flags, bool is_partial, double start_ns,
                           Traffic& traffic) {
    Visit& visit = visits_[number % kWatchedLines];
    const bool is_known = visit.line == number, is_shared = is_known && visit.core != core;
    double busy_until_ns = start_ns;
    if (!(flags & Record::kStore)) {
        traffic.shared_reads += is_shared && start_ns < visit.busy_until_ns + kSharingWindowNs;
        if (is_known) busy_until_ns = std::max(busy_until_ns, visit.busy_until_ns);
    } else if (is_partial || flags & Record::kAtomic) {
        const double turn_ns = is_known ? std::max(start_ns, visit.busy_until_ns) : start_ns;
        busy_until_ns =
            turn_ns + (is_shared ? chip_.shared_line_write_ns : 0) + (flags & Record::kAtomic ? chip_.atomic_ns : 0);
        traffic.line_free_ns = std::max(traffic.line_free_ns, busy_until_ns);
    }
    visit = {number, core, busy_until_ns};
}

MemorySystem::Served MemorySystem::serve(unsigned core, const Record& record, double start_ns) {
    const Record::Transfer& transfer = record.transfer;
    const bool stores = record.flags & Record::kStore, is_coalesced = record.flags & Record::kCoalesced;
    Traffic traffic;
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
            look_up(line, sectors, record.flags, traffic);
            if (!is_coalesced) contend(line, core, record.flags, to - from < kLineBytes, start_ns, traffic);
        }
    }

    // A burst that straddles lines from an odd start is cut into more pieces, each rounded up.
    const double padding =
        traffic.bytes ? 1 + double(misaligned_bursts) * chip_.misaligned_burst_bytes / double(traffic.bytes) : 1;
    const double bytes =
        is_coalesced ? double(transfer.burst_bytes) * transfer.bursts : double(traffic.bytes) * padding;
    const double missed = double(traffic.missed_bytes) * padding, waited_for = stores ? 0 : std::min(missed, bytes);
    const double atomic_ns = record.flags & Record::kAtomic && !is_coalesced ? chip_.atomic_ns * transfer.bursts : 0;
    const double streaming_ns =
        (bytes - waited_for) / (stores ? chip_.core_store_gb_s : chip_.core_l2_gb_s) + waited_for / chip_.core_hbm_gb_s;
    const double hbm_ns = (missed + double(traffic.written_back_bytes) * chip_.hbm_write_cost) / chip_.hbm_gb_s;

    double released_ns = start_ns + std::max(streaming_ns, is_coalesced ? 0 : chip_.transfer_issue_ns) + atomic_ns +
                         double(traffic.shared_reads) * chip_.shared_line_read_ns;
    released_ns = std::max(
        released_ns, take_turn(l2_free_ns_, start_ns, record.flags & Record::kBypass ? 0 : bytes / chip_.l2_gb_s));
    released_ns = std::max(released_ns, take_turn(hbm_free_ns_, start_ns, hbm_ns));
    const double latency_ns =
        (stores ? chip_.store_latency_ns : chip_.load_latency_ns) + (missed > 0 ? chip_.hbm_latency_ns : 0);
    return {released_ns, std::max(released_ns, traffic.line_free_ns) + (is_coalesced ? 0 : latency_ns), atomic_ns};
}

}  // namespace wbsim
