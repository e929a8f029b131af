// printf and DumpTensor. They take no simulated time, as in a release build that leaves them out.
#include <cstdio>

#include "checks/local_access.h"
#include "machine/call.h"
#include "memory/global_memory.h"
#include "wbsim/engine.h"

namespace wbsim {
namespace {

constexpr size_t kMostLogBytes = 1 << 20;

void append(const std::string& text) {
    std::string& log = running->tally.log;
    if (log.size() >= kMostLogBytes) return;
    log += text;
    if (log.size() >= kMostLogBytes) log += "\n[the rest is cut: the log holds 1 MiB]\n";
}

// The conversion follows the argument's real type, so a mismatched format cannot crash the run.
std::string convert(const std::string& flags, char conversion, const Printed& argument) {
    char text[256];
    const auto is_one_of = [&](const char* letters) { return std::strchr(letters, conversion) != nullptr; };
    if (argument.kind == Printed::kText) {
        return argument.text ? argument.text : "(null)";
    } else if (argument.kind == Printed::kReal) {
        std::snprintf(text, sizeof text, (flags + (is_one_of("feEgG") ? conversion : 'f')).c_str(), argument.real);
    } else if (conversion == 'c') {
        return std::string(1, char(argument.integer));
    } else {
        const char letter = is_one_of("uxXo") ? conversion : conversion == 'p' ? 'x' : 'd';
        std::snprintf(text, sizeof text, (flags + "l" + letter).c_str(), argument.integer);
    }
    return text;
}

}  // namespace

void print(const char* format, const Printed* arguments, int count) {
    std::string text;
    for (int used = 0; *format; ++format) {
        if (*format != '%' || *++format == '%') {
            text += *format;
            continue;
        }
        const size_t flags = std::strspn(format, "-+ #0123456789.");
        const std::string written = "%" + std::string(format, flags);
        format += flags + std::strspn(format + flags, "hlzjt");
        if (!*format) break;
        text += used < count ? convert(written, *format, arguments[used++]) : "(missing)";
    }
    append(text);
}

void dump(LocalRef local, GmRef gm, Type type, uint32_t tag, uint32_t count, Site site) {
    Core& core = at(site);
    const uint64_t bytes = uint64_t(count) * bytes_of(type);
    if (bytes == 0) return;
    const LocalMemory& memory = core.holder_of(local.buffer);
    if (!gm.pointer) {
        check_operand(core, memory.id, "DumpTensor", local, bytes, 1, false);
    } else if (!core.gm.check_range(core.gm.buffer_of(gm, "DumpTensor"), "DumpTensor", gm.pointer, bytes, false)) {
        return;
    }
    const uint8_t* data = gm.pointer ? gm.pointer : memory.data() + local.address;
    std::string text = "DumpTensor: desc=" + std::to_string(tag) + ", block=" + std::to_string(core.task.block) +
                       ", data_type=" + name_of(type) + ", position=" + (gm.pointer ? "GM" : memory.name()) + "\n[";
    if (!core.has_values) return append(text + "not kept, with values=False]\n");
    for (uint32_t i = 0; i < count && text.size() < kMostLogBytes; ++i, data += bytes_of(type)) {
        const Printed value = is_real(type) ? Printed{Printed::kReal, 0, load_real(type, data), nullptr}
                                            : Printed{Printed::kInteger, load_integer(type, data), 0, nullptr};
        text += (i ? ", " : "") + convert("%", 'g', value);
    }
    append(text + "]\n");
}

}  // namespace wbsim
