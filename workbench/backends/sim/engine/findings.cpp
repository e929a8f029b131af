#include "findings.h"

#include <cstdarg>
#include <cstdio>

#include "machine.h"
#include "ub_access.h"
#include "wbsim/engine.h"

namespace wbsim {
namespace {

__attribute__((format(printf, 3, 0))) void record_fault(SiteId site, Fault fault, const char* format,
                                                        va_list arguments) {
    machine->last_fault = fault.kind;
    for (Finding& known : machine->findings) {
        if (known.site == site && known.other_site == fault.other_site &&
            known.buffer.ub_site == fault.buffer.ub_site && known.buffer.gm_index == fault.buffer.gm_index &&
            std::strcmp(known.kind, fault.kind) == 0) {
            ++known.count;
            return;
        }
    }
    char message[600];
    std::vsnprintf(message, sizeof message, format, arguments);
    machine->findings.push_back({fault.kind, site, fault.other_site, fault.buffer, message, 1});
}

}  // namespace

void report(Fault fault, const char* format, ...) {
    if (running && !fault.buffer.ub_site && fault.buffer.gm_index == BufferName::kNotInGm)
        fault.buffer = name_of(*running, {0, running->destination});
    va_list arguments;
    va_start(arguments, format);
    record_fault(running ? running->site : 0, fault, format, arguments);
    va_end(arguments);
}

void report_at(SiteId site, Fault fault, const char* format, ...) {
    va_list arguments;
    va_start(arguments, format);
    record_fault(site, fault, format, arguments);
    va_end(arguments);
}

bool is_waived(const char* kind) {
    for (const std::string& waived : machine->job.waived) {
        if (waived == kind) return true;
    }
    return false;
}

void stop() {
    if (is_waived(machine->last_fault))
        report({"crash"}, "the run cannot go on after this %s, waived or not", machine->last_fault);
    machine->stopped = true;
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
