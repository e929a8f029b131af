// Sort32 and MrgSort. A record is a score in its low four bytes and an index in its high four; order is descending.
#include <vector>

#include "machine/call.h"
#include "units/vector/instruction.h"
#include "wbsim/engine.h"

namespace wbsim {
namespace {

constexpr uint32_t kRecordBytes = 8, kGroup = 32;

// NaN sorts first, which keeps the order strict.
bool comes_before(float a, float b) { return a > b || (a != a && b == b); }

void check_merge(const MergeCall& call, const uint32_t lengths[4]) {
    constexpr uint32_t kLongest = 4095;
    if (call.valid_bits != 0b11 && call.valid_bits != 0b111 && call.valid_bits != 0b1111)
        report({"parameter_range"}, "MrgSort has a validBit of %u, and takes only 3, 7 and 15", call.valid_bits);
    if (const uint32_t longest = *std::max_element(lengths, lengths + 4); longest > kLongest)
        report({"parameter_range"}, "MrgSort has a list of %u, and the limit is %u", longest, kLongest);
    bool may_repeat = !call.stop_when_exhausted;
    for (uint32_t list = 1; list < 4; ++list) {
        may_repeat &= lengths[list] == lengths[0] &&
                      call.sources[list].address == call.sources[0].address + list * lengths[0] * kRecordBytes;
    }
    if (call.repeats > 1 && !may_repeat)
        report(
            {"parameter_range"},
            "MrgSort repeats only over four lists of one length that follow each other, without ifExhaustedSuspension");
}

}  // namespace

uint64_t execute_sort32(Instruction& instruction, const VectorCall& call) {
    const Type type = call.code.type;
    const uint32_t size = bytes_of(type), repeats = call.lanes.repeats;
    if (repeats == 0) return 0;
    const Footprint scores = Footprint::bytes(call.a.ref, repeats * kGroup * size);
    const Footprint indices = Footprint::bytes(call.b.ref, repeats * kGroup * 4);
    const Footprint dst = Footprint::bytes(call.dst.ref, repeats * kGroup * kRecordBytes);
    instruction.reads(scores);
    instruction.reads(indices);
    instruction.writes(dst);
    check_packed_results(instruction, dst, repeats, Footprint::rows(call.a.ref, repeats, kGroup * size, kGroup * size));
    check_packed_results(instruction, dst, repeats, Footprint::rows(call.b.ref, repeats, kGroup * 4, kGroup * 4));

    uint8_t* ub = instruction.ub;
    for (uint32_t first = 0; first < repeats * kGroup; first += kGroup) {
        float values[kGroup];
        uint64_t records[kGroup];
        widen(type, ub + scores.ref.address + first * size, values, kGroup);
        for (uint32_t i = 0; i < kGroup; ++i) {
            uint32_t rank = 0;
            for (uint32_t j = 0; j < kGroup; ++j)
                rank += j < i ? !comes_before(values[i], values[j]) : comes_before(values[j], values[i]);
            records[rank] = uint64_t(load<uint32_t>(ub + indices.ref.address + (first + i) * 4)) << 32;
            std::memcpy(&records[rank], ub + scores.ref.address + (first + i) * size, size);
        }
        std::memcpy(ub + dst.ref.address + first * kRecordBytes, records, sizeof records);
    }
    instruction.finish(repeats, size);
    return 0;
}

void merge_sort(const MergeCall& call, Site site) {
    Core& core = at(site);
    if (core.cube) return skip_call(core, "MrgSort");
    core.scalar_cycles += core.chip.call_cycles;
    uint32_t lengths[4], total = 0;
    for (int list = 0; list < 4; ++list) total += lengths[list] = call.valid_bits >> list & 1 ? call.lengths[list] : 0;
    if (call.repeats == 0 || total == 0) return;
    check_merge(call, lengths);

    Instruction instruction(core, Op::kMrgSort);
    Footprint sources[4];
    for (int list = 0; list < 4; ++list) {
        sources[list] =
            Footprint::rows(call.sources[list], call.repeats, lengths[list] * kRecordBytes, total * kRecordBytes);
        if (lengths[list]) instruction.reads(sources[list], kRecordBytes);
        if (lengths[list] && call.stop_when_exhausted) instruction.steered_by(sources[list]);
    }
    static std::vector<uint64_t> merged;
    merged.clear();
    for (uint32_t repeat = 0; repeat < call.repeats; ++repeat) {
        uint32_t taken[4] = {};
        const auto head = [&](int list) {
            return instruction.ub + sources[list].address(repeat, taken[list] * kRecordBytes);
        };
        for (uint32_t done = 0; done < total; ++done) {
            int best = -1;
            for (int list = 0; list < 4; ++list) {
                if (taken[list] == lengths[list]) continue;
                if (best < 0 || comes_before(load_real(call.type, head(list)), load_real(call.type, head(best))))
                    best = list;
            }
            merged.push_back(load<uint64_t>(head(best)));
            if (++taken[best] == lengths[best] && call.stop_when_exhausted) break;
        }
        uint64_t& result = core.registers[Register::kMerged] = 0;
        for (int list = 0; list < 4; ++list) result |= uint64_t(taken[list]) << 16 * list;
    }
    const Footprint dst = Footprint::bytes(call.dst, merged.size() * kRecordBytes);
    instruction.writes(dst);
    for (int list = 0; list < 4; ++list) {
        if (lengths[list]) forbid_overlap(instruction, dst, sources[list]);
    }
    std::memcpy(instruction.ub + dst.ref.address, merged.data(), merged.size() * kRecordBytes);
    instruction.finish(double(merged.size()) / kGroup, 4);
}

}  // namespace wbsim
