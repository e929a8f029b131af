#include "units/simt/block.h"

#include "checks/values.h"
#include "machine/call.h"
#include "memory/budget.h"
#include "memory/global_memory.h"
#include "units/vector/instruction.h"
#include "wbsim/engine.h"

wbsim::simt::Dims wb_thread_index, wb_block_dims;
uint32_t* wb_thread_counts;
uint32_t wb_thread_position;

namespace wbsim::simt {

Block* block = nullptr;

namespace {

constexpr uint32_t kLeastCacheBytes = 32 << 10, kMostCacheBytes = 128 << 10;
// A thread lets others run after this many polls among addresses that it has read before, or a few of one address.
constexpr uint32_t kPollsAtOnce = 1024, kPollsOfOneAddress = 4;
// A loop that reads one volatile value this often, while nothing is stored, is taken to wait for it.
constexpr uint32_t kPatientRounds = 1 << 14, kLeastPatientRounds = 64;

Dims dims_of(const uint32_t (&given)[3]) { return {given[0], given[1], given[2]}; }

Dims place_in(Dims dims, uint32_t number) {
    if (number < dims.x) return {number, 0, 0};
    return {number % dims.x, number / dims.x % dims.y, number / dims.x / dims.y};
}

// What UB has left caches GM for the threads (the programming guide, on the memory of mixed kernels).
uint32_t cache_bytes_of(Core& core) {
    account_doubted(core);
    const uint64_t used = std::max<uint64_t>(core.ub().buffers.declared_bytes(), core.task.shape.dynamic_ub_bytes);
    const uint64_t left = core.ub().capacity() - std::min<uint64_t>(used, core.ub().capacity());
    if (left < kLeastCacheBytes && !core.ub().buffers.overflowed) {
        report({"simt_cache"}, "buffers take %lu B of UB, which leaves the threads' cache %lu B, and it needs %u B",
               used, left, kLeastCacheBytes);
    }
    return uint32_t(std::clamp<uint64_t>(left, kLeastCacheBytes, kMostCacheBytes));
}

void check_count(Dims dims, const Code* code) {
    const double count = double(dims.x) * dims.y * dims.z;
    if (count < 1 || count > kMostThreads) {
        report({"thread_count"}, "a block is given %.0f threads, and may have from 1 to %u", count, kMostThreads);
        stop();
    }
    if (code && count > code->launch_bound)
        report({"thread_count"}, "a block is given %.0f threads, and the launch bound is %u", count,
               code->launch_bound);
}

}  // namespace

Block::Block(Core& on) : core(on), cost(on), races(on), ub_use(on) {}

void Block::activate() {
    block = this;
    wb_block_dims = dims_;
    races.resume();
    // Other cores may have made copies meanwhile.
    std::fill(targets.begin(), targets.end(), Target{});
}

void Block::enter(uint32_t next) {
    number = next;
    wb_thread_index = place_in(dims_, next);
    wb_thread_counts = cost.counts_of(next % kLanes);
    threads_[next].state = Thread::kReady;
}

// The plain loop over threads. It goes on with whichever block next takes its stack.
void Block::work() {
    for (;;) {
        block->body_(block->closure_);
        Block& in = *block;
        in.thread().state = Thread::kEnded;
        in.has_progressed = true;
        if (const uint32_t next = in.number + 1; next < in.warp_end_ && in.threads_[next].state == Thread::kNew) {
            in.enter(next);
        } else {
            Stack::yield(*in.stack_);
        }
    }
}

void Block::resume(uint32_t next) {
    std::unique_ptr<Stack> stack = threads_[next].stack ? std::move(threads_[next].stack) : Stack::take(work);
    enter(next);
    (stack_ = stack.get())->resume();
    races.settle_store();
    thread().state == Thread::kEnded ? Stack::give_back(std::move(stack)) : void(thread().stack = std::move(stack));
}

void Block::wait(Thread::State state) {
    thread().state = state;
    thread().site = core.site;
    Stack::yield(*stack_);
}

uint64_t Block::meet(Meeting meeting) {
    thread().meeting = &meeting;
    wait(Thread::kInWarpCall);
    return meeting.result;
}

void Block::note_poll(const uint8_t* pointer) {
    Thread& own = thread();
    if (!own.lowest_polled || pointer < own.lowest_polled || pointer > own.highest_polled) {
        own.lowest_polled = own.lowest_polled ? std::min(own.lowest_polled, pointer) : pointer;
        own.highest_polled = std::max(own.highest_polled, pointer);
        own.polls = 0;
        has_worked = true;
    }
    own.polls += std::exchange(own.last_polled, pointer) == pointer ? kPollsAtOnce / kPollsOfOneAddress : 1;
    if (own.polls < kPollsAtOnce) return;
    own.polls = 0;
    wait(Thread::kPolling);
}

bool Block::hold_meeting(uint32_t first, uint32_t end) {
    uint64_t earliest = UINT64_MAX;
    uint32_t lanes = 0;
    for (uint32_t one = first; one < end; ++one) {
        const Thread& lane = threads_[one];
        if (lane.state == Thread::kPolling) return false;
        if (lane.state != Thread::kInWarpCall || lane.meeting->order > earliest) continue;
        if (lane.meeting->order < earliest) earliest = lane.meeting->order, lanes = 0;
        lanes |= 1u << (one - first);
    }
    if (!lanes) return false;
    exchange_values(*this, &threads_[first], lanes);
    for (; lanes; lanes &= lanes - 1) threads_[first + uint32_t(__builtin_ctz(lanes))].state = Thread::kReady;
    return true;
}

void Block::run_warp(uint32_t first, uint32_t end) {
    warp_end_ = end;
    bool has_run = false;
    do {
        for (uint32_t one = first; one < end; ++one) {
            const Thread::State state = threads_[one].state;
            if (state > Thread::kPolling) continue;
            resume(one);
            one = number, has_run = true;
        }
    } while (hold_meeting(first, end));
    if (has_run) cost.fold(first / kLanes);
}

// Every thread must reach it (the page of asc_syncthreads).
void Block::pass_barrier() {
    const auto waits = [](const Thread& one) { return one.state == Thread::kAtBarrier; };
    const size_t waiting = size_t(std::count_if(threads_.begin(), threads_.end(), waits));
    core.site = std::find_if(threads_.begin(), threads_.end(), waits)->site;
    if (waiting < threads_.size()) {
        report({"thread_deadlock"},
               "%zu of the %zu threads of block %u wait at this barrier, and the others have ended", waiting,
               threads_.size(), core.task.block);
        stop();
    }
    for (uint32_t one = 0; one < threads_.size(); ++one) {
        threads_[one].state = Thread::kReady;
        if (const SiteId other = threads_[one - one % kLanes].site; threads_[one].site != other) {
            core.site = threads_[one].site;
            report({"thread_deadlock", {}, other},
                   "thread %u of block %u waits at this barrier, and another lane of its warp at {other}", one,
                   core.task.block);
            stop();
        }
    }
    races.pass_barrier();
    cost.end_phase(core.chip.simt_barrier_cycles);
}

void Block::hand_over_traffic() {
    block = nullptr;
    core.is_in_vector_function = false;
    core.site = site_;
    for (std::unique_ptr<ThreadWork>& work : cost.take_work()) {
        make_room(core);
        Record& record = emit(core, Record::kTransfer, kV);
        record.threads = work.release();
    }
}

// Every thread that could go on polls.
void Block::await_other_blocks(uint32_t& idle_rounds) {
    const auto polls = [](const Thread& one) { return one.state == Thread::kPolling; };
    if (std::exchange(has_progressed, false)) {
        core.rendezvous.note_progress();
        idle_rounds = 0;
        return;
    }
    if (std::exchange(has_worked, false)) idle_rounds = 0;
    const uint32_t pollers = uint32_t(std::count_if(threads_.begin(), threads_.end(), polls));
    const bool is_patient = ++idle_rounds < std::max(kPatientRounds / pollers, kLeastPatientRounds);
    if (!core.rendezvous.note_poll(core, is_patient)) {
        const auto first = std::find_if(threads_.begin(), threads_.end(), polls);
        core.site = first->site;
        report({"thread_deadlock"}, "thread %td of block %u polls here for ever: no thread is left to change the value",
               first - threads_.begin(), core.task.block);
        stop();
    }
    cost.end_phase(0);
    hand_over_traffic();
    drain(core, kV);
    core.fibre.yield();
    core.is_in_vector_function = true;
    activate();
}

void Block::run(Body body, void* closure, const Code* code, Dims dims) {
    body_ = body, closure_ = closure, dims_ = dims, site_ = core.site;
    const uint32_t count = dims.x * dims.y * dims.z;
    threads_.clear(), threads_.resize(count);
    targets.resize(code ? code->accesses : 0);
    cost.begin(code, count, cache_bytes_of(core));
    races.begin(count);
    core.late_loads.land();  // Threads may reach UB by addresses for which no pointer was taken.
    core.is_in_vector_function = true;
    activate();
    for (uint32_t idle_rounds = 0;;) {
        unsigned states = 0;
        for (uint32_t first = 0; first < count; first += kLanes) run_warp(first, std::min(first + kLanes, count));
        for (const Thread& one : threads_) states |= 1u << one.state;
        if (states == 1u << Thread::kEnded) break;
        states >> Thread::kPolling & 1 ? await_other_blocks(idle_rounds) : pass_barrier();
    }
    core.rendezvous.note_progress();
    core.failed_poll_at = 0;
    cost.end_phase(0);

    Instruction job(core, Op::kFunction);
    ub_use.end(job);
    core.site = site_;
    core.scalar_cycles += core.chip.call_cycles;
    job.charge_cycles(core.chip.simt_start_cycles);
    hand_over_traffic();
}

Block& block_at(Site site) {
    if (!block) {
        at(site);
        report({"thread_scope"}, "this is for SIMT threads, and no thread runs it");
        stop();
    }
    block->core.site = block->core.sites.intern(site);
    return *block;
}

void run(Body body, void* closure, const Code* code, const Dims* threads, Site site) {
    Core& core = at(site);
    if (core.is_in_vector_function) {
        report({"thread_scope"}, "threads are started inside a vector function");
        stop();
    }
    if (core.cube) return skip_call(core, "A SIMT function");
    if (!core.has_values) refuse_computed("A SIMT function", "the values that its threads load");
    const Dims dims = threads ? *threads : dims_of(core.task.shape.threads);
    check_count(dims, code);
    if (!core.threads) core.threads = std::make_shared<Block>(core);
    core.threads->run(body, closure, code, dims);
    *core.task.scalar_work = {};
}

void barrier(Site site) { block_at(site).wait(Thread::kAtBarrier); }

void fence(bool is_for_all_blocks) {
    if (block) block->races.fence(block->number, is_for_all_blocks), block->cost.wait_for_stores(is_for_all_blocks);
}

void drop_cached_lines(const void* pointer) {
    uint8_t* byte = static_cast<uint8_t*>(const_cast<void*>(pointer));
    if (!block) return flush_scalar_cache({byte, byte}, !pointer, Site("", 0));
    if (!pointer) return block->cost.empty_cache();
    block->cost.drop_line(running->gm.buffer_of({byte, byte}, "asc_dcci_single").address_of(byte));
}

}  // namespace wbsim::simt

#pragma GCC visibility push(default)
extern "C" {

// A debug build keeps this one.
const wbsim::simt::Code* wb_thread_code(wbsim::simt::Body) { return nullptr; }

// blockIdx, and then gridDim.
const wbsim::simt::Dims* wb_block_place() {
    using namespace wbsim;
    // One for each core, since a kernel keeps the address while other cores run.
    static simt::Dims places[GmStamp::kMostCores][2];
    simt::Dims* place = places[running->index];
    const Task& task = running->task;
    place[1] = task.shape.grid[0] ? simt::dims_of(task.shape.grid) : simt::Dims{task.blocks * task.sub_blocks, 1, 1};
    place[0] = simt::place_in(place[1], uint32_t(block_index()));
    return place;
}

void wb_needs_thread(const char* file, int line) { wbsim::simt::block_at(wbsim::Site(file, line)); }

void wb_not_for_threads(const char* file, int line) {
    wbsim::simt::block_at(wbsim::Site(file, line));
    wbsim::report({"thread_scope"}, "a SIMT thread makes a call that only the kernel's own scalar code can make");
    wbsim::stop();
}
}
#pragma GCC visibility pop
