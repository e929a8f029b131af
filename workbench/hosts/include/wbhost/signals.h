// Catching a crash of the user's host code, so that it can be placed at a line.
#pragma once

#include <execinfo.h>
#include <signal.h>

#include <initializer_list>

namespace wbhost {

// In the handler, the third frame of `backtrace` is the instruction itself.
inline void catch_signals(void (*handler)(int, siginfo_t*, void*)) {
    static char spare_stack[1 << 17];  // for when the stack itself has overflowed
    const stack_t stack = {spare_stack, 0, sizeof spare_stack};
    sigaltstack(&stack, nullptr);
    void* frame;
    backtrace(&frame, 1);  // The first call loads a library.
    struct sigaction action = {};
    action.sa_sigaction = handler;
    action.sa_flags = SA_ONSTACK | SA_SIGINFO;
    for (int number : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGABRT, SIGALRM}) sigaction(number, &action, nullptr);
}

}  // namespace wbhost
