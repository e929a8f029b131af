// A stack of its own for one simulated core.
#pragma once

#include <setjmp.h>
#include <ucontext.h>

#include <utility>

#include "memory/pages.h"

namespace wbsim {

// _longjmp itself. Under _FORTIFY_SOURCE that name is a version which refuses to change stacks.
[[noreturn]] void jump_to(jmp_buf place, int value) noexcept asm("_longjmp");

// A context only enters the new stack. After that it jumps, because swapcontext makes a system call each time.
class Fibre {
  public:
    Fibre() : stack_(kStackBytes) { mprotect(stack_.data(), kGuardBytes, PROT_NONE); }

    void start(void (*body)()) { body_ = body; }
    __attribute__((noinline)) void resume() {
        if (_setjmp(caller_)) return;
        body_ ? enter() : jump_to(own_, 1);
    }
    __attribute__((noinline)) void yield() {
        if (!_setjmp(own_)) jump_to(caller_, 1);
    }

  private:
    static constexpr size_t kStackBytes = 2 << 20, kGuardBytes = 64 << 10;

    __attribute__((noinline)) void enter() {
        static Fibre* entered;
        entered = this;
        ucontext_t context;
        getcontext(&context);
        context.uc_stack = {};
        context.uc_stack.ss_sp = stack_.data();
        context.uc_stack.ss_size = kStackBytes;
        context.uc_link = nullptr;
        void (*const run)() = [] {
            Fibre& fibre = *entered;
            std::exchange(fibre.body_, nullptr)();
            jump_to(fibre.caller_, 1);
        };
        makecontext(&context, run, 0);
        setcontext(&context);
    }

    Pages<char> stack_;
    void (*body_)() = nullptr;  // until it has begun
    jmp_buf own_, caller_;
};

}  // namespace wbsim
