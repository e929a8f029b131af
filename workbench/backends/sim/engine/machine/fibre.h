// A stack of its own for one simulated core.
#pragma once

#include <ucontext.h>

#include "memory/pages.h"

namespace wbsim {

class Fibre {
  public:
    Fibre() : stack_(kStackBytes) { mprotect(stack_.data(), kGuardBytes, PROT_NONE); }

    void start(void (*body)()) {
        getcontext(&own_);
        own_.uc_stack = {};
        own_.uc_stack.ss_sp = stack_.data();
        own_.uc_stack.ss_size = kStackBytes;
        own_.uc_link = &caller_;
        makecontext(&own_, body, 0);
    }
    void resume() { swapcontext(&caller_, &own_); }
    void yield() { swapcontext(&own_, &caller_); }

  private:
    static constexpr size_t kStackBytes = 2 << 20, kGuardBytes = 64 << 10;

    Pages<char> stack_;
    ucontext_t own_, caller_;
};

}  // namespace wbsim
