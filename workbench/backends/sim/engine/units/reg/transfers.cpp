// Aligned and indexed loads and stores between UB and registers.
#include "units/reg/access.h"

namespace wbsim::reg {
namespace {

constexpr uint32_t kBlocks = kBytes / kBlockBytes;

// How many bytes of UB a load or a store covers.
uint32_t extent_of(Spread spread) {
    switch (spread.form) {
        case Spread::kPlain:
            return kBytes << spread.is_pair;
        case Spread::kFirst:
            return spread.unit_bytes;
        case Spread::kTwice:
            return kBytes / 2;
        case Spread::kUnpacked:
            return kBytes * spread.unit_bytes / spread.lane_bytes;
        case Spread::kBlock:
            return kBlockBytes;
        case Spread::kToBlocks:
            return kBlocks * spread.unit_bytes;
        default:
            return 2 * kBytes;
    }
}

// Which unit in UB a unit of the register is, or -1 for a zero.
int unit_for(Spread spread, uint32_t unit) {
    const uint32_t in_block = kBlockBytes / spread.unit_bytes, in_lane = spread.lane_bytes / spread.unit_bytes;
    switch (spread.form) {
        case Spread::kTwice:
            return int(unit / 2);
        case Spread::kUnpacked:
            return unit % in_lane ? -1 : int(unit / in_lane);
        case Spread::kBlock:
            return int(unit % in_block);
        case Spread::kToBlocks:
            return int(unit / in_block);
        default:
            return int(2 * unit);
    }
}

// Each run of lanes that the mask has on, among the given ones.
template <class Visit>
void for_each_run(const Predicate* mask, uint32_t mask_bits, uint32_t lane, uint32_t end, Visit visit) {
    if (is_full(mask, mask_bits)) return visit(lane, end - lane);
    for (; lane < end; ++lane) {
        const uint32_t first = lane;
        while (lane < end && is_set(mask, lane * mask_bits)) ++lane;
        if (lane > first) visit(first, lane - first);
    }
}

Place indexed(Place base, const Value& indices, uint32_t lane, uint32_t unit_bytes) {
    const uint64_t offset = std::min<uint64_t>(uint64_t(indices.integer(lane)), INT32_MAX / 8) * unit_bytes;
    return Accesses::moved(base, offset);
}

WB_HOT void load_any(Spread spread, Vector* dst, Vector* second_dst, Address from, Site site) {
    function.step_at(site);
    const uint32_t bytes = extent_of(spread);
    const Format format = bits_of_size(spread.unit_bytes, spread.is_pair);
    Value loaded(bits_of_size(spread.unit_bytes, bytes > kBytes));
    const Place place = accesses.place_of("LoadAlign", from, std::min(bytes, kBlockBytes));
    uint64_t this_load = 0;
    if (spread.form == Spread::kFirst || spread.form == Spread::kBlock || spread.form == Spread::kToBlocks) {
        accesses.read("LoadAlign", place, bytes, loaded, 0, dst);
    } else {
        this_load = accesses.read_lanes("LoadAlign", place, bytes, loaded, dst);
    }
    if (spread.form == Spread::kPlain) loaded.write_to(dst);
    for (uint32_t part = 0; spread.form != Spread::kPlain && part < (second_dst ? 2 : 1); ++part) {
        Value result(format);
        result.fill(spread.form == Spread::kFirst ? uint64_t(loaded.integer(0)) : 0);
        if (spread.form == Spread::kFirst) {
            if (loaded.has_doubts) std::memset(result.doubts(), loaded.doubt(0), kBytes);
        } else {
            for (uint32_t unit = 0; unit < result.lanes(); ++unit) {
                if (const int source = unit_for(spread, unit); source >= 0)
                    result.copy_lane(unit, loaded, uint32_t(source) + part);
            }
        }
        result.write_to(part ? second_dst : dst);
    }
    Inputs done = accesses.issue_load(bytes > kBytes ? Cost{kUbPort, 2, kWideLoad.latency} : kLoad, {});
    done.loads = this_load;
    done.reach(format, dst), done.reach(second_dst);
}

WB_HOT void store_any(Spread spread, const Vector* source, const Vector* second_source, Address to,
                      const Predicate* mask, Site site) {
    constexpr const char* kCall = "StoreAlign";
    function.step_at(site);
    const uint32_t bytes = extent_of(spread), unit = spread.unit_bytes;
    const Place place = accesses.place_of(kCall, to, std::min(bytes, kBlockBytes));
    const Value value(bits_of_size(unit, spread.is_pair), source);
    const bool is_masked = spread.form == Spread::kPlain || spread.form == Spread::kUnpacked;
    const Inputs inputs =
        function.under(is_masked ? mask : nullptr, is_masked ? spread.lane_bytes >> spread.is_pair : 1,
                       Inputs().with(value.format, source).with(second_source).with(mask));
    if (const uint8_t doubt =
            is_masked ? doubt_among_lanes(mask, spread.lane_bytes >> spread.is_pair, 0, bytes / unit) : 0)
        function.report_doubt(doubt);
    const auto write_runs = [&](const Value& units) {
        for_each_run(mask, spread.lane_bytes >> spread.is_pair, 0, bytes / unit, [&](uint32_t first, uint32_t count) {
            accesses.write(kCall, Accesses::moved(place, first * unit), count * unit, units, first * unit, source,
                           inputs);
        });
    };
    if (spread.form == Spread::kPlain) {
        write_runs(value);
    } else if (spread.form == Spread::kUnpacked) {
        Value packed(value.format);
        for (uint32_t lane = 0; lane < bytes / unit; ++lane)
            packed.copy_lane(lane, value, lane * spread.lane_bytes / unit);
        write_runs(packed);
    } else if (spread.form == Spread::kFirst) {
        accesses.write(kCall, place, bytes, value, 0, source, inputs);
    } else {
        const Value second(value.format, second_source);
        Value both(bits_of_size(unit, true));
        for (uint32_t lane = 0; lane < both.lanes(); ++lane) both.copy_lane(lane, lane % 2 ? second : value, lane / 2);
        accesses.write(kCall, place, bytes, both, 0, source, inputs);
    }
    accesses.issue_store(bytes > kBytes ? kWideStore : kStore, inputs);
}

// The usual transfers are built once more with their form known, which leaves little of the general code.
bool is_plain(Spread spread) { return spread.form == Spread::kPlain && !spread.is_pair; }

WB_HOT void load_plain(Vector* dst, Address from, Site site) {
    load_any({Spread::kPlain, 1}, dst, nullptr, from, site);
}

WB_HOT void store_plain(Spread spread, const Vector* source, Address to, Site site, const Predicate* mask) {
    store_any({Spread::kPlain, spread.unit_bytes, spread.lane_bytes}, source, nullptr, to, mask, site);
}

}  // namespace

void load(Spread spread, Vector* dst, Vector* second_dst, Address from, Site site) {
    is_plain(spread) ? load_plain(dst, from, site) : load_any(spread, dst, second_dst, from, site);
}

void store(Spread spread, const Vector* source, const Vector* second_source, Address to, const Predicate* mask,
           Site site) {
    is_plain(spread) ? store_plain(spread, source, to, site, mask)
                     : store_any(spread, source, second_source, to, mask, site);
}

// A block is loaded if any of its bits in the mask is set.
void load_blocks(Vector* dst, Address from, uint32_t stride, const Vector* offsets, const Predicate* mask, Site site) {
    const char* call = offsets ? "GatherB" : "LoadAlign";
    function.step_at(site);
    const Place base = accesses.place_of(call, from, kBlockBytes);
    const Value indices(bits_of_size(4), offsets ? offsets : dst);
    Value result(bits_of_size(1));
    result.clear();
    for (uint32_t block = 0; block < kBlocks; ++block) {
        if (offsets ? !is_set(mask, 4 * block) : !uint32_t(mask->bits[block / 2] >> 32 * (block % 2))) continue;
        const uint64_t offset = offsets ? uint64_t(indices.integer(block)) : uint64_t(block) * stride * kBlockBytes;
        if (offset % kBlockBytes)
            report({"misaligned_offset"}, "GatherB has the offset %lu, which is not a multiple of 32 B", offset);
        accesses.read(call, Accesses::moved(base, offset), kBlockBytes, result, block * kBlockBytes, dst);
    }
    result.write_to(dst);
    accesses.issue_load(kWideLoad, Inputs().with(offsets).with(mask)).reach(dst);
}

void store_blocks(Format format, const Vector* source, Address to, uint32_t stride, const Predicate* mask, Site site) {
    function.step_at(site);
    const Place base = accesses.place_of("StoreAlign", to, kBlockBytes);
    const Value value(format, source);
    const Inputs inputs = Inputs().with(source).with(mask);
    for (uint32_t block = 0; block < kBlocks; ++block) {
        if (!uint32_t(mask->bits[block / 2] >> 32 * (block % 2))) continue;
        const Place place = Accesses::moved(base, uint64_t(block) * stride * kBlockBytes);
        accesses.write("StoreAlign", place, kBlockBytes, value, block * kBlockBytes, source, inputs);
    }
    accesses.issue_store(kWideStore, inputs);
}

// Bytes are gathered into lanes of 16 bits, with no sign.
void gather(Code code, Vector* dst, Address from, uint32_t element_bytes, const Vector* indices, const Predicate* mask,
            Site site) {
    function.step_at(site);
    const Place base = accesses.place_of("Gather", from, element_bytes);
    const Value index(bits_of_size(bytes_of(code.from.element), code.from.is_pair), indices);
    Value result(code.to);
    result.clear();
    for (uint32_t lane = 0; lane < std::min(result.lanes(), index.lanes()); ++lane) {
        if (!result.is_on(mask, lane)) continue;
        accesses.read("Gather", indexed(base, index, lane, element_bytes), element_bytes, result, lane * result.size,
                      dst);
        result.add_doubt(lane, index.doubt(lane));
    }
    result.write_to(dst);
    const Inputs inputs = Inputs().with(code.from, indices).with(mask);
    accesses.issue_load(emulated(kWideLoad, code.to.element), inputs).reach(code.to, dst);
}

// Bytes are scattered from lanes of 16 bits.
void scatter(Code code, const Vector* source, Address to, const Vector* indices, const Predicate* mask, Site site) {
    function.step_at(site);
    const Value value(code.to, source), index(bits_of_size(bytes_of(code.from.element), code.from.is_pair), indices);
    const Place base = accesses.place_of("Scatter", to, value.size);
    const Inputs inputs = Inputs().with(code.to, source).with(code.from, indices).with(mask);
    const uint32_t step = value.size == 1 ? 2 : 1;
    for (uint32_t lane = 0; lane < std::min(value.lanes() / step, index.lanes()); ++lane) {
        if (const uint8_t doubt = doubt_of(mask, lane * step * value.mask_bits())) function.report_doubt(doubt);
        if (!value.is_on(mask, lane * step)) continue;
        if (index.doubt(lane)) function.report_doubt(index.doubt(lane));
        accesses.write("Scatter", indexed(base, index, lane, value.size), value.size, value, lane * step * value.size,
                       source, inputs);
    }
    accesses.issue_store(emulated(kWideStore, code.to.element), inputs);
}

}  // namespace wbsim::reg
