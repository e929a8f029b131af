#include "units/simt/stack.h"

#include <vector>

// Pushes the registers that a call preserves, and pops them from the other stack.
extern "C" __attribute__((visibility("hidden"))) void wb_switch_stacks(void** save, void* other);

#if defined(__x86_64__)
asm(R"(
    .pushsection .text
    .hidden wb_switch_stacks
    .globl wb_switch_stacks
wb_switch_stacks:
    .irp r, rbp, rbx, r12, r13, r14, r15
    push %\r
    .endr
    mov %rsp, (%rdi)
    mov %rsi, %rsp
    .irp r, r15, r14, r13, r12, rbx, rbp
    pop %\r
    .endr
    ret
    .popsection
)");
#elif defined(__aarch64__)
asm(R"(
    .pushsection .text
    .balign 4
    .hidden wb_switch_stacks
    .globl wb_switch_stacks
wb_switch_stacks:
    .irp pair, "x19, x20", "x21, x22", "x23, x24", "x25, x26", "x27, x28", "d8, d9", "d10, d11", "d12, d13", "d14, d15"
    stp \pair, [sp, #-16]!
    .endr
    stp x29, x30, [sp, #-16]!
    mov x2, sp
    str x2, [x0]
    mov sp, x1
    ldp x29, x30, [sp], #16
    .irp pair, "d14, d15", "d12, d13", "d10, d11", "d8, d9", "x27, x28", "x25, x26", "x23, x24", "x21, x22", "x19, x20"
    ldp \pair, [sp], #16
    .endr
    ret
    .popsection
)");
#else
#error "SIMT threads switch stacks on x86-64 and AArch64"
#endif

namespace wbsim::simt {
namespace {

// The words that a new stack holds, and which of them is the address to return to.
#if defined(__x86_64__)
constexpr size_t kFirstWords = 8, kReturnWord = 6;
#else
constexpr size_t kFirstWords = 20, kReturnWord = 1;
#endif
constexpr size_t kStackBytes = 256 << 10, kGuardBytes = 64 << 10;
// Each guard splits a mapping, and a process may have only 65,530 of those.
constexpr size_t kGuardedStacks = 4096;

std::vector<std::unique_ptr<Stack>> idle_stacks;
size_t stacks_made = 0;

}  // namespace

Stack::Stack(void (*body)(), size_t number) : bytes_(kStackBytes) {
    if (number < kGuardedStacks) mprotect(bytes_.data(), kGuardBytes, PROT_NONE);
    // Staggered, so that the tops of many stacks do not share a few sets of the host's cache.
    void** words = reinterpret_cast<void**>(bytes_.data() + kStackBytes - number % 48 * 64) - kFirstWords;
    words[kReturnWord] = reinterpret_cast<void*>(body);
    own_ = words;
}

std::unique_ptr<Stack> Stack::take(void (*body)()) {
    if (idle_stacks.empty()) return std::make_unique<Stack>(body, stacks_made++);
    std::unique_ptr<Stack> stack = std::move(idle_stacks.back());
    idle_stacks.pop_back();
    return stack;
}

void Stack::give_back(std::unique_ptr<Stack> stack) { idle_stacks.push_back(std::move(stack)); }

void Stack::resume() { wb_switch_stacks(&caller_, own_); }
void Stack::yield(Stack& running) { wb_switch_stacks(&running.own_, running.caller_); }

}  // namespace wbsim::simt
