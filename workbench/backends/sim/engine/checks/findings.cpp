#include "checks/findings.h"

#include <cstdio>

#include "checks/local_access.h"
#include "machine/call.h"
#include "memory/global_memory.h"
#include "wbsim/engine.h"

namespace wbsim {
void Findings::add_list(SiteId site, Fault fault, const char* format, va_list arguments) {
    last_kind_ = fault.kind;
    for (Finding& known : all_) {
        if (known.site == site && known.other_site == fault.other_site &&
            known.buffer.local_site == fault.buffer.local_site && known.buffer.gm_index == fault.buffer.gm_index &&
            std::strcmp(known.kind, fault.kind) == 0) {
            ++known.count;
            return;
        }
    }
    char message[600];
    std::vsnprintf(message, sizeof message, format, arguments);
    all_.push_back({fault.kind, site, fault.other_site, fault.buffer, message, 1});
}

void Findings::add(SiteId site, Fault fault, const char* format, ...) {
    va_list arguments;
    va_start(arguments, format);
    add_list(site, fault, format, arguments);
    va_end(arguments);
}

bool Findings::withdraw(const char* kind, SiteId site) {
    const auto names_it = [&](const Finding& known) {
        return (known.site == site || known.other_site == site) && std::strcmp(known.kind, kind) == 0;
    };
    const size_t before = all_.size();
    all_.erase(std::remove_if(all_.begin(), all_.end(), names_it), all_.end());
    return all_.size() < before;
}

bool Findings::is_waived(const char* kind) const {
    return std::find(waived_.begin(), waived_.end(), kind) != waived_.end();
}

void report(Fault fault, const char* format, ...) {
    if (!fault.buffer.local_site && fault.buffer.gm_index == BufferName::kNotInGm)
        fault.buffer = name_of(*running, {0, running->destination});
    va_list arguments;
    va_start(arguments, format);
    running->findings.add_list(running->site, fault, format, arguments);
    va_end(arguments);
}

void stop() {
    if (const char* kind = running->findings.last_kind(); running->findings.is_waived(kind))
        report({"crash"}, "the run cannot go on after this %s, waived or not", kind);
    running->state = Core::kStopped;
    for (;;) running->fibre.yield();
}

void report_wrapped(int64_t value, int64_t becomes, int bits, Site site) {
    at(site);
    report({"parameter_wraps"}, "%ld does not fit its %d-bit parameter, and wraps to %ld", value, bits, becomes);
}

void report_lane_width(uint32_t element_bytes, LocalRef dst, Site site) {
    report({"wrong_lane_width", name_of(at(site), dst)},
           "the count form of And and Or counts 16-bit lanes, so it covers %s the %u-bit elements asked for",
           element_bytes > 2 ? "only part of" : "twice", 8 * element_bytes);
}

void report_parameter(const char* message, Site site) {
    at(site);
    report({"parameter_range"}, "%s", message);
}

void report_unsized(GmRef tensor, Site site) {
    const Core& core = at(site);
    const int index = tensor.base ? core.gm.buffer_of(tensor, "GetSize").index : BufferName::kNotInGm;
    report({"unsized_tensor", {0, index}}, "GetSize returns 0, as SetGlobalBuffer was given no size");
}

void report_not_promised(const char* message, Site site) {
    at(site);
    report({"not_promised"}, "%s", message);
}

void report_unsupported(const char* call, Site site) {
    at(site);
    report({"unsupported_on_chip"}, "%s does not exist on this chip", call);
}

void trap(const char* message, Site site) {
    at(site);
    report({"crash"}, "%s", message);
    stop();
}

}  // namespace wbsim
