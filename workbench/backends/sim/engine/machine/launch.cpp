#include "machine/launch.h"

#include <dlfcn.h>

#include <numeric>

#include "memory/global_memory.h"
#include "wbsim/engine.h"

namespace wbsim {
namespace {

GlobalMemory* preparing = nullptr;  // for `adopt_tiling`, which a kernel calls before any core runs

// The same on every host, which std::shuffle is not.
void shuffle(std::vector<unsigned>& items, uint64_t seed) {
    for (size_t left = items.size(); left > 1; --left) {
        seed = seed * 6364136223846793005u + 1442695040888963407u;
        std::swap(items[left - 1], items[(seed >> 33) % left]);
    }
}

template <class Function>
Function symbol_of(void* library, const char* name) {
    void* address = library ? dlsym(library, name) : nullptr;
    if (!address) throw std::runtime_error(dlerror());
    return reinterpret_cast<Function>(address);
}

// Loads a build of the kernel, which fills its tiling structs from the arguments.
Task load_kernel(const std::string& path, GlobalMemory& gm, const std::vector<uint8_t*>& arguments) {
    void* library = dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL);
    Task task{};
    task.entry = symbol_of<decltype(task.entry)>(library, "wb_launch");
    if (const auto* ends = static_cast<char**>(dlsym(library, "wb_block_locals")))
        std::copy_n(ends, 2, task.block_locals);
    preparing = &gm;
    task.scalar_work = symbol_of<ScalarWork* (*)(uint8_t* const*)>(library, "wb_prepare")(arguments.data());
    *task.scalar_work = {};
    return task;
}

}  // namespace

Launch::Launch(const Job::Launch& described, unsigned schedule_seed, const Shared& shared, Cores& cores)
    : shared_(shared), cores_(cores), block_order_(described.blocks) {
    std::iota(block_order_.begin(), block_order_.end(), 0);
    if (schedule_seed) shuffle(block_order_, schedule_seed);

    const Chip& chip = shared.chip;
    unsigned at_once = described.blocks;
    for (const Job::Part& part : described.parts)
        at_once = std::min(at_once, chip.count_of(chip.kind_named(part.kind)) / part.cores);
    if (at_once == 0) throw std::runtime_error("a block needs more cores than the chip has");
    groups_.resize(at_once);

    const std::vector<uint8_t*> arguments = shared.gm.bind(described.arguments, described.offsets);
    for (const Job::Part& part : described.parts) {
        const CoreKind& kind = chip.kind_named(part.kind);
        Task task = load_kernel(part.library, shared.gm, arguments);
        task.auto_sync = described.auto_sync && kind.has_auto_sync;
        task.has_scheduler = true;
        task.last_argument = arguments.empty() ? nullptr : arguments.back();
        task.is_mixed = described.parts.size() > 1;
        task.blocks = described.blocks;
        task.shape = described.shape;
        task.sub_blocks = part.cores;
        for (; task.sub_block < part.cores; ++task.sub_block) {
            tasks_.push_back(task);
            for (unsigned group = 0; group < at_once; ++group)
                groups_[group].push_back(cores.nth(kind, group * part.cores + task.sub_block).index);
        }
    }
    std::vector<std::vector<Core*>> members(at_once);
    for (unsigned group = 0; group < at_once; ++group) {
        for (const unsigned core : groups_[group]) members[group].push_back(&cores[core]);
    }
    shared.signals.begin_launch(std::move(members));
}

bool Launch::start_block(const Group& group) {
    if (next_block_ == blocks()) return false;
    for (size_t place = 0; place < group.size(); ++place) {
        tasks_[place].block = block_order_[next_block_];
        tasks_[place].group = unsigned(&group - groups_.data());
        cores_[group[place]].start(tasks_[place]);
    }
    ++next_block_;
    return true;
}

bool Launch::resume(unsigned core) {
    cores_[core].resume();
    return cores_[core].state != Core::kStopped;
}

bool Launch::await_signal(unsigned core, uint64_t id, double& until_ns) {
    const auto& counter = shared_.signals.counter(core, uint32_t(id));
    if (!counter.empty()) until_ns = std::max(until_ns, counter.front().at_ns);
    return !counter.empty();
}

// One finding for each line at which cores wait.
bool Launch::report_flag_waits() const {
    bool has_any = false;
    const Core* server = nullptr;
    for (const Group& group : groups_) {
        for (const unsigned index : group) {
            const Core& core = cores_[index];
            if (core.state != Core::kAtFlag) continue;
            if (core.awaited_flag == Signals::kRequests) {
                server = &core;
                continue;
            }
            has_any = true;
            shared_.findings.add(
                core.site, {"barrier_deadlock"},
                "a %s core of block %u waits for flag %u, which not every core that must set it sets "
                "as often%s",
                core.kind.name, core.task.block, core.awaited_flag,
                blocks() > groups_.size() ? ": there are more blocks than the chip runs at a time" : "");
        }
    }
    if (server && !has_any) {
        shared_.findings.add(server->site, {"barrier_deadlock"},
                             "the cube core of block %u serves Matmul for ever: a vector core of the block never "
                             "reaches this line, or waits at SyncAll<false>",
                             server->task.block);
    }
    return has_any || server;
}

void Launch::report_deadlock() const {
    if (report_flag_waits()) return;
    unsigned waiting = 0;
    SiteId site = 0;
    for (const Group& group : groups_) {
        const auto waiter = std::find_if(group.begin(), group.end(),
                                         [&](unsigned core) { return cores_[core].state == Core::kAtBarrier; });
        if (waiter != group.end() && !waiting++) site = cores_[*waiter].site;
    }
    Findings& findings = shared_.findings;
    if (blocks() > groups_.size()) {
        findings.add(site, {"barrier_deadlock"},
                     "SyncAll waits for all %u blocks, but the chip runs only %zu at a time", blocks(), groups_.size());
    } else {
        findings.add(site, {"barrier_deadlock"},
                     "%u of %u blocks wait at SyncAll, and the others have ended without calling it as often", waiting,
                     blocks());
    }
}

void adopt_tiling(int index, void* data, uint64_t bytes) {
    preparing->adopt(size_t(index), static_cast<uint8_t*>(data), bytes);
}

}  // namespace wbsim
