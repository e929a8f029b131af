// Flags and barriers inside one core.
#pragma once

#include <vector>

#include "sync/order.h"

namespace wbsim {

constexpr int kEventIds = 8;
constexpr int kMutexIds = 28;
constexpr int kPipeFlags = 3;  // of M_MTE1, which a TPipe keeps set on a cube core

struct Events {
    struct Raised {
        Clock clock;
        uint64_t ordinal;
        SiteId site;
    };

    // A flag is one bit. Setting it again is a fault, and the extra sets are kept so that the run can go on.
    struct Flag {
        Raised first;
        uint32_t sets;
    };
    struct Extra {
        const Flag* flag;
        Raised raised;
    };

    // Where no pipe holds it, `pipe` is the one that last did.
    struct Mutex {
        Raised released;
        Pipe pipe;
        bool is_held, was_released, is_reserved;
    };

    std::vector<Mutex> mutexes;
    Flag flags[kPipes][kPipes][kEventIds] = {};
    std::vector<Extra> extras;
    uint8_t reserved[kPipes][kPipes] = {};
    uint64_t sets[kPipes] = {};
};

struct Core;
bool has_free_event(const Core& core, PipePair pair);
int reserve_event(Core& core, PipePair pair);
void release_all_events(Core& core);
void raise_flag(Core& core, PipePair pair, int id);
void consume_flag(Core& core, PipePair pair, int id);
// The lowest that is free, which is past kMutexIds if all are taken.
uint8_t take_mutex(Core& core);
// The two halves of a mutex. A release passes on all that earlier ones did.
void await_mutex(Core& core, const Events::Mutex& mutex, Pipe pipe);
void pass_on_mutex(Core& core, Events::Mutex& mutex, Pipe pipe);
// A pipe finishes its work before it starts more.
void order_pipe(Core& core, Pipe pipe);
// The scalar pipe waits for all the others.
void settle(Core& core);
void take_pipe_flags(Core& core);
void return_pipe_flags(Core& core);
void report_leaked_flags(Core& core);

}  // namespace wbsim
