// The 950's Sort and PhiloxRandom. Each gives its whole result at once, and is timed as an assumed number of
// instructions for each register's worth of it.
#include <numeric>

#include "units/reg/access.h"

namespace wbsim::reg {
namespace {

constexpr uint8_t kSortStepsForEachByte = 24, kPhiloxStepsForEachRound = 2;

std::vector<uint8_t> read_all(const char* call, Address from, uint64_t bytes) {
    const Place place = accesses.place_of(call, from, kBlockBytes);
    std::vector<uint8_t> all(std::min<uint64_t>(bytes, place.room_bytes + kBytes));
    for (uint32_t done = 0; done < all.size(); done += kBytes) {
        Value part(bits_of_size(1));
        const auto count = uint32_t(std::min<uint64_t>(kBytes, all.size() - done));
        accesses.read(call, Accesses::moved(place, done), count, part, 0, nullptr);
        if (const uint8_t doubt = part.doubt_in(0, count)) function.report_doubt(doubt);
        std::memcpy(&all[done], part.bytes, count);
        accesses.issue_load(kLoad, {});
    }
    return all;
}

void write_all(const char* call, Address to, const void* data, uint64_t bytes, Cost each) {
    const Place place = accesses.place_of(call, to, kBlockBytes);
    for (uint32_t done = 0; done < bytes; done += kBytes) {
        Value part(bits_of_size(1));
        const auto count = uint32_t(std::min<uint64_t>(kBytes, bytes - done));
        std::memcpy(part.bytes, static_cast<const uint8_t*>(data) + done, count);
        accesses.write(call, Accesses::moved(place, done), count, part, 0, nullptr, {});
        accesses.issue_store(kStore, function.issue(each, {}));
    }
}

// Radix order: floats go by their bits, so -0 is below +0, and a NaN is at the end that its sign gives.
uint64_t key_of(Element element, const uint8_t* at) {
    uint64_t bits = 0;
    std::memcpy(&bits, at, bytes_of(element));
    const uint64_t all = low_bits(8 * bytes_of(element)), top = all / 2 + 1;
    if (is_integer(element)) return is_signed(element) ? bits ^ top : bits;
    return bits ^ (bits & top ? all : top);
}

}  // namespace

void sort(const SortCall& call, Site site) {
    function.step_at(site);
    const uint32_t size = bytes_of(call.element), index_size = call.index_bytes;
    const std::vector<uint8_t> values = read_all("Sort", call.source, uint64_t(call.count) * size);
    const std::vector<uint8_t> given = call.source_indices.pointer
                                           ? read_all("Sort", call.source_indices, uint64_t(call.count) * index_size)
                                           : std::vector<uint8_t>();
    std::vector<uint64_t> order(std::min(values.size() / size, given.empty() ? SIZE_MAX : given.size() / index_size));
    std::iota(order.begin(), order.end(), 0);
    const auto key = [&](uint64_t i) { return key_of(call.element, &values[i * size]) ^ -uint64_t(call.descends); };
    std::stable_sort(order.begin(), order.end(), [&](uint64_t a, uint64_t b) { return key(a) < key(b); });

    std::vector<uint8_t> sorted(order.size() * size), indices(order.size() * index_size);
    for (size_t i = 0; i < order.size(); ++i) {
        std::memcpy(&sorted[i * size], &values[order[i] * size], size);
        const void* index = given.empty() ? static_cast<const void*>(&order[i]) : &given[order[i] * index_size];
        if (index_size) std::memcpy(&indices[i * index_size], index, index_size);
    }
    accesses.barrier(kLoads | kStores, kLoads | kStores);
    write_all("Sort", call.dst, sorted.data(), sorted.size(),
              {kOneAlu, 4, kShuffle.latency, uint8_t(size * kSortStepsForEachByte)});
    if (index_size) write_all("Sort", call.dst_indices, indices.data(), indices.size(), kShuffle);
}

// Philox4x32 (Salmon, Moraes, Dror and Shaw, 2011).
void philox(const PhiloxCall& call, Site site) {
    function.step_at(site);
    std::vector<uint32_t> numbers(std::min<uint64_t>(uint64_t(call.rows) * call.columns, function.core->ub().size));
    for (size_t done = 0; done < numbers.size(); done += 4) {
        const auto counter = wbsim::load<unsigned __int128>(call.counter) +
                             (done / call.columns * call.stride + done % call.columns) / 4;
        uint32_t x[4], key[] = {call.key[0], call.key[1]};
        std::memcpy(x, &counter, sizeof x);
        for (unsigned round = 0; round < call.rounds; ++round, key[0] += 0x9E3779B9, key[1] += 0xBB67AE85) {
            const uint64_t first = uint64_t(0xD2511F53) * x[0], second = uint64_t(0xCD9E8D57) * x[2];
            x[0] = uint32_t(second >> 32) ^ x[1] ^ key[0], x[1] = uint32_t(second);
            x[2] = uint32_t(first >> 32) ^ x[3] ^ key[1], x[3] = uint32_t(first);
        }
        for (size_t i = 0; i < 4 && done + i < numbers.size(); ++i) {
            const float fraction = bit_cast<float>((x[i] & 0x7fffff) | 0x3f800000) - 1;
            numbers[done + i] = call.gives_floats ? bit_cast<uint32_t>(fraction) : x[i];
        }
    }
    write_all("PhiloxRandom", call.dst, numbers.data(), 4 * numbers.size(),
              {kAnyAlu, 2, kIntegerProduct.latency, uint8_t(call.rounds * kPhiloxStepsForEachRound)});
}

}  // namespace wbsim::reg
