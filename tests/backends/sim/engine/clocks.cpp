// Happens-before between pipes. Each test goes over all the pipes that the table has.
#include <vector>

#include "check.h"
#include "sync/order.h"

template <class Visit>
void for_each_pair(Visit visit) {
    for (int from = 0; from < kPipes; ++from) {
        for (int to = 0; to < kPipes; ++to) visit(Pipe(from), Pipe(to));
    }
}

TEST(setting_one_pipe_of_a_clock_leaves_the_others) {
    for_each_pair([](Pipe set, Pipe read) {
        const Clock clock = Clock().with(set, 7);
        CHECK(clock.done[read] == (read == set ? 7 : 0) && clock.needed[read] == clock.done[read]);
    });
}

TEST(merging_clocks_keeps_the_later_of_each_entry) {
    Clock rising, falling;
    for (uint32_t pipe = 0; pipe < kPipes; ++pipe) {
        rising.done[pipe] = falling.needed[pipe] = pipe;
        falling.done[pipe] = rising.needed[pipe] = kPipes - pipe;
    }
    rising.merge(falling);
    for (uint32_t pipe = 0; pipe < kPipes; ++pipe)
        CHECK(rising.done[pipe] == std::max(pipe, kPipes - pipe) && rising.needed[pipe] == rising.done[pipe]);
}

TEST(a_flag_orders_only_its_own_pair_unless_the_scalar_pipe_waits) {
    for_each_pair([](Pipe setter, Pipe waiter) {
        Order order;
        const uint32_t before = order.epoch();
        order.learn(waiter, order.signal(setter));
        CHECK(order.epoch() > before);
        for_each_pair([&](Pipe from, Pipe to) {
            const bool is_ordered = from == setter && (to == waiter || waiter == kS);
            CHECK(order.known_to(to).done[from] == (is_ordered ? before : 0));
        });
    });
}

TEST(order_passes_along_a_chain_of_flags) {
    Order order;
    for (int pipe = 1; pipe + 1 < kPipes; ++pipe) order.learn(Pipe(pipe + 1), order.signal(Pipe(pipe)));
    for_each_pair(
        [&](Pipe from, Pipe to) { CHECK((order.known_to(to).needed[from] != 0) == (kS < from && from < to)); });
}

TEST(a_full_barrier_orders_every_pair_but_is_needed_only_by_those_that_rely_on_it) {
    Order order;
    const uint32_t before = order.epoch();
    order.full_barrier(9);
    order.rely_on_barrier(kLastPipe, kV);
    CHECK(order.last_full_barrier() == 9);
    for_each_pair([&](Pipe from, Pipe to) {
        CHECK(order.known_to(to).done[from] == before);
        CHECK(order.known_to(to).needed[from] == (from == kLastPipe && to == kV ? before : 0));
    });
    order.settle();
    for_each_pair([&](Pipe from, Pipe to) { CHECK(order.known_to(to).needed[from] == before + 1); });
}

TEST(a_set_of_pairs_tells_every_pair_from_the_others) {
    for_each_pair([](Pipe from, Pipe to) {
        PipePairs pairs;
        pairs.add({from, to});
        std::vector<PipePair> held;
        pairs.for_each([&](PipePair pair) { held.push_back(pair); });
        CHECK(held.size() == 1 && held[0].from == from && held[0].to == to);
    });
}
