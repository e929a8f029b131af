// The engine's two ways in: as a process of its own with a deadline, or inside a debugger's process.
#include <signal.h>
#include <sys/prctl.h>
#include <sys/time.h>
#include <unistd.h>

#include <cstdio>
#include <stdexcept>

#include "machine/machine.h"

namespace wbsim {
namespace {

// What the signal handlers need.
Machine* machine = nullptr;
double deadline_s = 0;
int report_fd = -1;

SiteId last_site() { return running ? running->site : 0; }
unsigned last_block() { return running ? running->task.block : 0; }

// Leaves the finished run in `machine`.
template <class Wait>
void simulate(const Job& job, Wait await_tensors) {
    uint64_t bytes = 0;
    for (const Arena::Buffer& buffer : job.arena.buffers) bytes += round_up(buffer.bytes, kLineBytes);
    auto real = std::make_unique<Machine>(job, false);
    await_tensors();
    if (job.warm_l2 && double(bytes) > job.parameters.l2_bytes) {
        Machine rehearsal(job, true);
        machine = &rehearsal;
        rehearsal.run();
        real->memory_system().inherit(rehearsal.memory_system());
        machine = nullptr;
    } else if (job.warm_l2) {
        real->memory_system().hold_everything();
    }
    machine = real.release();
    machine->run();
}

[[noreturn]] void send_report() {
    const std::string text = machine->report();
    FILE* out = fdopen(report_fd, "w");
    const bool sent = out && std::fwrite(text.data(), 1, text.size(), out) == text.size() && std::fclose(out) == 0;
    // The reader need not wait while this process is taken apart.
    close(STDOUT_FILENO), close(STDERR_FILENO);
    _exit(sent ? 0 : 1);
}

// The device does not protect inputs, so the run goes on.
bool recover_from_input_write(const uint8_t* address) {
    const GmBuffer* input = machine->gm().protected_input_at(address);
    if (!input) return false;
    machine->findings().add(last_site(), {"input_write", {0, input->index}},
                            "after this line, a raw pointer writes to {buffer}, which is an input");
    machine->gm().unprotect_inputs();
    return true;
}

void report_fault(int signal) {
    const char* cause = signal == SIGFPE                        ? "an integer division by zero"
                        : signal == SIGSEGV || signal == SIGBUS ? "a bad pointer or a stack overflow"
                                                                : "a trap";
    machine->findings().add(last_site(), {"crash"}, "block %u crashes after this line, from %s (%s)", last_block(),
                            cause, strsignal(signal));
}

// Not safe in a signal handler, strictly. If it hangs or dies, the Python side reports the run without a line.
void on_signal(int signal, siginfo_t* info, void*) {
    if (!machine) _exit(1);
    if (signal == SIGSEGV && recover_from_input_write(static_cast<const uint8_t*>(info->si_addr))) return;
    if (signal == SIGALRM) {
        machine->findings().add(last_site(), {"timeout"},
                                "the run passes its deadline of %g s; block %u was last at this line", deadline_s,
                                last_block());
    } else {
        report_fault(signal);
    }
    send_report();
}

void guard_process(double timeout_s) {
    deadline_s = timeout_s;
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    static char handler_stack[1 << 18];
    stack_t stack{};
    stack.ss_sp = handler_stack;
    stack.ss_size = sizeof handler_stack;
    sigaltstack(&stack, nullptr);
    struct sigaction action {};
    action.sa_sigaction = on_signal;
    action.sa_flags = SA_SIGINFO | SA_ONSTACK;
    sigfillset(&action.sa_mask);
    for (const int signal : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGABRT, SIGALRM})
        sigaction(signal, &action, nullptr);
    itimerval deadline{};
    deadline.it_value.tv_sec = time_t(timeout_s);
    deadline.it_value.tv_usec =
        std::max<suseconds_t>(1, suseconds_t((timeout_s - double(deadline.it_value.tv_sec)) * 1e6));
    setitimer(ITIMER_REAL, &deadline, nullptr);
}

}  // namespace
}  // namespace wbsim

#pragma GCC visibility push(default)

// Reads a job on standard input, up to a zero byte. The input ends once the tensors are in place. Writes the report to
// standard output.
extern "C" int wb_serve() {
    using namespace wbsim;
    std::string text;
    for (int byte; (byte = std::getchar()) > 0;) text += char(byte);
    // Whatever else the kernel prints must not mix with the report.
    report_fd = dup(STDOUT_FILENO);
    dup2(STDERR_FILENO, STDOUT_FILENO);
    try {
        const Job job = parse_job(text);
        simulate(job, [&] {
            std::getchar();
            guard_process(job.timeout_s);
        });
    } catch (const std::exception& error) {
        std::fprintf(stderr, "%s\n", error.what());
        return 1;
    }
    signal(SIGALRM, SIG_IGN);
    std::fflush(stdout);
    send_report();
}

// Returns the report, or a message that does not start with a brace.
extern "C" const char* wb_simulate(const char* text) {
    using namespace wbsim;
    static std::string result;
    try {
        simulate(parse_job(text), [] {});
        result = machine->report();
        delete machine;
    } catch (const std::exception& error) {
        result = error.what();
    }
    machine = nullptr;
    running = nullptr;
    return result.c_str();
}

#pragma GCC visibility pop
