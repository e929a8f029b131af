// The shadows of local memories and of GM, against a plain array with an entry for each byte.
#include <random>
#include <vector>

#include "check.h"
#include "checks/gm_shadow.cpp"
#include "memory/local_memory.h"

// Ranges that are often tiny, and often whole blocks.
std::pair<uint32_t, uint32_t> some_range(std::mt19937& random, uint32_t bytes) {
    const uint32_t unit = random() % 2 ? kBlockBytes : 1, units = bytes / unit, begin = random() % units;
    const uint32_t length = 1 + random() % (random() % 4 ? 8 : units / 3);
    return {begin * unit, std::min(units, begin + length) * unit};
}

TEST(a_local_shadow_knows_the_newest_stamp_of_any_range) {
    constexpr uint32_t kBytes = 4096;
    std::mt19937 random(1);
    StampMap map(kBytes);
    std::vector<uint64_t> model(kBytes);
    for (uint32_t epoch = 1; epoch < 3000; ++epoch) {
        const auto [begin, end] = some_range(random, kBytes);
        const uint64_t stamp = StampMap::stamp(epoch, SiteId(random() % 4096));
        map.mark(begin, end, stamp);
        std::fill(model.begin() + begin, model.begin() + end, stamp);

        const auto [from, to] = some_range(random, kBytes);
        const uint32_t floor = epoch - std::min<uint32_t>(epoch, random() % 40);
        const uint64_t newest = *std::max_element(model.begin() + from, model.begin() + to);
        if (StampMap::epoch_of(newest) > floor) {
            CHECK(map.may_be_newer(floor, from, to) && map.newest_on(floor, from, to) == newest);
        } else {
            CHECK(StampMap::epoch_of(map.newest_on(floor, from, to)) <= floor);
        }
    }
}

// Asking for a stamp empties the recent marks, so here they get many steps to replace, join and push out each other.
TEST(marks_that_wait_give_the_same_stamps_as_marks_made_at_once) {
    constexpr uint32_t kBytes = 4096;
    std::mt19937 random(3);
    StampMap waiting(kBytes), at_once(kBytes);
    std::pair<uint32_t, uint32_t> usual[20], range;
    for (auto& one : usual) one = some_range(random, kBytes);
    uint64_t stamp = StampMap::stamp(1, 0);
    for (int step = 1; step < 20000; ++step) {
        if (random() % 2) stamp = StampMap::stamp(StampMap::epoch_of(stamp) + random() % 2, SiteId(random() % 4));
        const bool goes_on = random() % 3 == 0 && range.second + 64 <= kBytes;
        range = goes_on        ? std::pair(range.second, range.second + 16 * uint32_t(1 + random() % 4))
                : random() % 4 ? usual[random() % 20]
                               : some_range(random, kBytes);
        const auto only_this = [&](auto mark) { mark(range.first, range.second); };
        random() % 50 ? waiting.mark(range.first, range.second, stamp) : waiting.mark_many(stamp, only_this);
        at_once.mark_many(stamp, only_this);

        const auto [from, to] = some_range(random, kBytes);
        const uint32_t floor = StampMap::epoch_of(stamp) - std::min<uint32_t>(StampMap::epoch_of(stamp), random() % 9);
        if (StampMap::epoch_of(at_once.newest_on(floor, from, to)) > floor)
            CHECK(waiting.may_be_newer(floor, from, to));
        for (uint32_t byte = 0; step % 100 == 0 && byte < kBytes; ++byte)
            CHECK(waiting.newest_on(0, byte, byte + 1) == at_once.newest_on(0, byte, byte + 1));
    }
}

TEST(each_path_to_each_memory_has_a_shadow_of_its_own) {
    auto memories = array_of<kMemories>([](size_t id) { return LocalMemory(Memory(id), 1024); });
    const auto for_each_path = [&](auto visit) {
        uint32_t number = 0;
        for (LocalMemory& memory : memories) {
            for (int path = 0; path < 2 * kPipes; ++path) {
                if (kMemoryPaths[memory.id].allows(Pipe(path / 2), path % 2))
                    visit(memory.shadow.of(Pipe(path / 2), path % 2), ++number);
            }
        }
        CHECK(number >= 2 * kMemories);
    };
    for_each_path([](StampMap& map, uint32_t number) { map.mark(0, 1024, StampMap::stamp(number, 0)); });
    for_each_path(
        [](StampMap& map, uint32_t number) { CHECK(StampMap::epoch_of(map.newest_on(0, 0, 1024)) == number); });
}

TEST(a_new_block_finds_its_memory_poisoned_and_unwritten) {
    LocalMemory memory(Memory(kMemories - 1), 8192);
    memory.reach(5000);
    memory.data()[4999] = 1;
    memory.shadow.note_written(4990, 5000);
    CHECK(memory.shadow.is_written(4999) && !memory.shadow.is_any_written(0, 4960));
    memory.reset();
    memory.reach(5000);
    CHECK(memory.data()[4999] == kPoison && !memory.shadow.is_any_written(0, 8192));
}

TEST(a_handle_names_its_memory) {
    for (int memory = 0; memory < kMemories; ++memory) {
        const uint32_t handle = handle_in(Memory(memory), 0xabcdef);
        CHECK(memory_in(handle) == memory && number_in(handle) == 0xabcdef);
    }
}

TEST(a_gm_stamp_holds_the_largest_value_of_each_field) {
    const GmStamp stamps[] = {{GmStamp::kLastEpoch, 0, 0, kS},
                              {1, GmStamp::kMostCores - 1, 0, kS},
                              {1, 0, 4095, kS},
                              {1, 0, 0, kLastPipe},
                              {1, 0, 0, kS, true},
                              {1, 0, 0, kS, false, true}};
    for (const GmStamp& stamp : stamps) {
        const GmStamp same = GmStamp::unpack(stamp.pack());
        CHECK(stamp.pack() >> GmStamp::kBits == 0);
        CHECK(same.epoch == stamp.epoch && same.core == stamp.core && same.site == stamp.site);
        CHECK(same.pipe == stamp.pipe && same.is_atomic == stamp.is_atomic && same.has_rival == stamp.has_rival);
    }
}

TEST(a_gm_shadow_gives_back_the_stamp_of_each_byte) {
    constexpr uint32_t kBytes = 3 * 4096 + 320;
    std::mt19937 random(2);
    RunMap map(kBytes);
    std::vector<uint64_t> model(kBytes);
    for (int step = 0; step < 1000; ++step) {
        const auto [begin, end] = some_range(random, kBytes);
        const GmStamp stamp{uint32_t(1 + random() % 2), 0, 0, Pipe(random() % kPipes)};
        map.assign(begin, end, stamp);
        std::fill(model.begin() + begin, model.begin() + end, stamp.pack());

        const auto range = some_range(random, kBytes);
        std::vector<uint64_t> seen(range.second - range.first);
        map.for_each(range.first, range.second, [&](GmStamp held, uint64_t from, uint64_t to) {
            for (; from < to; ++from) seen.at(from - range.first) += held.pack();
        });
        CHECK(std::equal(seen.begin(), seen.end(), model.begin() + range.first));
    }
}

TEST(neighbours_with_one_stamp_take_no_more_room) {
    RunMap pieces(4096), two(4096);
    for (uint32_t begin = 0; begin < 4096; begin += 32) pieces.assign(begin, begin + 32, {1, 0, 0, kMte3});
    two.assign(0, 32, {1, 0, 0, kMte3});
    CHECK(pieces.host_bytes() == two.host_bytes());
}
