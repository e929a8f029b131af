// A stack on which SIMT threads run. Switching makes no system call.
#pragma once

#include <memory>

#include "memory/pages.h"

namespace wbsim::simt {

class Stack {
  public:
    // An idle stack goes on where it last yielded, and a new one starts in `body`, which never returns.
    static std::unique_ptr<Stack> take(void (*body)());
    static void give_back(std::unique_ptr<Stack> stack);

    Stack(void (*body)(), size_t number);
    void resume();
    static void yield(Stack& running);

  private:
    Pages<char> bytes_;
    void *own_, *caller_ = nullptr;  // stack pointers
};

}  // namespace wbsim::simt
