// Starting, ending and failing: the deadline, crashes, the log, and the answer's JSON.
#include <fcntl.h>
#include <sys/resource.h>
#include <sys/time.h>

#include <fstream>

#include "runner.h"
#include "wbhost/signals.h"
#include "wbhost/system_log.h"

namespace wbhost {
namespace {

constexpr rlim_t kMostMemoryBytes = rlim_t(4) << 30;
constexpr rlim_t kMostLogBytes = 16 << 20;
int answer_file = -1;

[[noreturn]] void finish(const char* answer) { _exit(write(answer_file, answer, std::strlen(answer)) < 0); }

// It allocates nothing, since the heap may be what is broken.
void on_signal(int number, siginfo_t*, void*) {
    static char answer[4096];
    void* frames[64];
    const int count = backtrace(frames, 64);
    int used = std::sprintf(answer, R"({"step": "%s", "signal": %d, "frames": [0)", step, number);
    // The third frame is the instruction itself. Those after it are return addresses, just past their calls.
    for (int index = 2; index < count; ++index) {
        used += std::sprintf(answer + used, ", %ld", reinterpret_cast<long>(frames[index]) - (index > 2));
    }
    std::sprintf(answer + used, "]}");
    finish(answer);
}

void limit(int resource, rlim_t most) {
    const rlimit both = {most, most};
    setrlimit(resource, &both);
}

// Runs before the project's own static objects are made, as those can crash too. glibc passes main's arguments.
__attribute__((constructor(101))) void guard(int, char** arguments) {
    answer_file = open(arguments[2], O_WRONLY | O_CREAT | O_TRUNC, 0600);
    setvbuf(stdout, nullptr, _IONBF, 0);
    limit(RLIMIT_AS, kMostMemoryBytes);
    limit(RLIMIT_FSIZE, kMostLogBytes);
    signal(SIGXFSZ, SIG_IGN);

    catch_signals(on_signal);
    const long deadline_ms = std::atol(arguments[3]);
    const itimerval timer = {{}, {deadline_ms / 1000, deadline_ms % 1000 * 1000}};
    setitimer(ITIMER_REAL, &timer, nullptr);
}

void print_line(const char* file, int line, const char* format, va_list arguments) {
    std::printf("[ERROR] ");
    if (file) std::printf("%s:%d: ", file, line);
    std::vprintf(format, arguments);
    std::printf("\n");
}

}  // namespace

void refuse(const std::string& what) {
    finish(json::of(json::Object{{"step", json::of(step)}, {"refused", json::of(what)}}).c_str());
}

#define WB_PRINT_IF(condition, file, line)                            \
    va_list arguments;                                                \
    va_start(arguments, format);                                      \
    if (condition) wbhost::print_line(file, line, format, arguments); \
    va_end(arguments)

void print_error(const char* file, int line, const char* format, ...) { WB_PRINT_IF(true, file, line); }

std::string json::of(const std::string& text) {
    std::string quoted;
    for (char letter : text) {
        char escaped[8];
        std::sprintf(escaped, "\\u%04x", letter & 0xff);
        quoted += (letter & 0xff) < ' ' || letter == '"' || letter == '\\' ? escaped : std::string(1, letter);
    }
    return '"' + quoted + '"';
}

std::string json::of(double number) {
    if (!std::isfinite(number)) return std::isnan(number) ? "NaN" : number < 0 ? "-Infinity" : "Infinity";
    char text[32];
    std::sprintf(text, "%.17e", number);
    return text;
}

std::string json::array(const std::vector<std::string>& items) {
    std::string text;
    for (const std::string& item : items) text += (text.empty() ? "" : ", ") + item;
    return "[" + text + "]";
}

std::string json::of(const Object& members) {
    std::string text;
    for (const auto& [name, value] : members) text += (text.empty() ? "" : ", ") + of(name) + ": " + value;
    return "{" + text + "}";
}

}  // namespace wbhost

int32_t CheckLogLevel(int32_t, int32_t level) { return level == DLOG_ERROR; }
int32_t AlogCheckDebugLevel(uint32_t, int32_t level) { return level == DLOG_ERROR; }
void DlogRecord(int32_t, int32_t level, const char* format, ...) { WB_PRINT_IF(level == DLOG_ERROR, nullptr, 0); }
int32_t AlogRecord(uint32_t, uint32_t, int32_t level, const char* format, ...) {
    WB_PRINT_IF(level == DLOG_ERROR, nullptr, 0);
    return 0;
}
void aclAppLog(aclLogLevel level, const char*, const char*, uint32_t, const char* format, ...) {
    WB_PRINT_IF(level == ACL_ERROR, nullptr, 0);
}

// The linker puts this in place of each function of a file that is for another chip, and did not compile.
extern "C" void wb_left_out() { wbhost::refuse("code that is written for another chip, and that did not compile"); }

int main(int, char** arguments) {
    using namespace wbhost;
    std::ifstream request(arguments[1]);
    std::string task;
    request >> task;
    if (task == "infer") finish(infer(request).c_str());
    if (task == "tile") finish(tile(request).c_str());
    finish(
        json::of(json::Object{{"operators", describe_definitions()}, {"structs", describe_tiling_structs()}}).c_str());
}
