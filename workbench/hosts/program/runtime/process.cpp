// Starting and ending: the channel, the chip, crashes, and what would keep a run from repeating.
#include <execinfo.h>
#include <sys/prctl.h>

#include <random>

#include "channel.h"
#include "wbhost/platform.h"
#include "wbhost/signals.h"

namespace wbrt {
namespace {

int channel() {
    static const int descriptor = std::atoi(std::getenv("WORKBENCH_CHANNEL"));
    return descriptor;
}

template <class Move, class Byte>
void move_all(Move move, Byte* bytes, size_t count) {
    while (count) {
        const ssize_t moved = move(channel(), bytes, count);
        if (moved < 0 && errno == EINTR) continue;
        if (moved <= 0) _exit(1);
        bytes += moved, count -= moved;
    }
}

void send(std::string_view bytes) { move_all(write, bytes.data(), bytes.size()); }

void send(const std::string_view* parts, size_t count) {
    send(part(count));
    for (size_t index = 0; index < count; ++index) {
        send(part(parts[index].size()));
        send(parts[index]);
    }
}

// It allocates nothing, since the heap may be what is broken. The workbench sends SIGALRM to learn where a program is.
void on_signal(int number, siginfo_t* about, void*) {
    void* frames[64];
    const int count = backtrace(frames, 64);
    const uint64_t signal = number, address = uint64_t(about->si_addr);
    const std::string_view parts[] = {
        "signal", part(signal), part(address), {reinterpret_cast<char*>(frames + 2), sizeof *frames * (count - 2)}};
    send(parts, std::size(parts));
    _exit(1);
}

// This file is linked first, so this runs before the program's own static objects are made.
const bool is_started = [] {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    setvbuf(stdout, nullptr, _IOLBF, 0);
    wbhost::catch_signals(on_signal);
    wbhost::Chip& chip = wbhost::chip;
    std::istringstream words(ask({"chip"}));
    words >> chip.soc_name >> chip.short_soc_name >> chip.arch >> chip.vector_cores >> chip.cube_cores >>
        chip.system_workspace_bytes;
    for (uint64_t& bytes : chip.memory_bytes) words >> bytes;
    return true;
}();

}  // namespace

std::string ask(const std::vector<std::string_view>& parts) {
    static std::mutex mutex;
    const std::lock_guard<std::mutex> lock(mutex);
    send(parts.data(), parts.size());
    uint64_t size = 0;
    move_all(read, reinterpret_cast<char*>(&size), sizeof size);
    std::string answer(size, '\0');
    move_all(read, answer.data(), size);
    return answer;
}

}  // namespace wbrt

void wbhost::refuse(const std::string& what) {
    wbrt::ask({"refuse", what});
    _exit(1);
}

namespace wbhost {

void print_error(const char* file, int line, const char* format, ...) {
    va_list arguments;
    va_start(arguments, format);
    file ? std::printf("[ERROR] %s:%d: ", file, line) : std::printf("[ERROR] ");
    std::vprintf(format, arguments);
    std::printf("\n");
    va_end(arguments);
}

}  // namespace wbhost

// Programs seed their inputs from these two, and every trial must get the same inputs.
extern "C" time_t time(time_t* copy) noexcept {
    static time_t now = 1'700'000'000;
    return copy ? *copy = ++now : ++now;
}

#ifdef __GLIBCXX__
std::random_device::result_type std::random_device::_M_getval() {
    static std::mt19937 numbers;
    return numbers();
}
#endif
