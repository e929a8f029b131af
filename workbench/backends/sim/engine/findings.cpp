#include "findings.h"

#include <cstdarg>
#include <cstdio>

#include "machine.h"
#include "wbsim/engine.h"

namespace wbsim {

void report(Fault fault, const char* format, ...) {
    const SiteId site = running ? running->site : 0;
    for (Finding& known : machine->findings) {
        if (known.site == site && known.other_site == fault.other_site && std::strcmp(known.kind, fault.kind) == 0) {
            ++known.count;
            return;
        }
    }
    char message[600];
    va_list arguments;
    va_start(arguments, format);
    std::vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    machine->findings.push_back({fault.kind, site, fault.other_site, fault.buffer, message, 1});
}

bool is_waived(const char* kind) {
    for (const std::string& waived : machine->job.waived) {
        if (waived == kind) return true;
    }
    return false;
}

void stop() {
    machine->stopped = true;
    for (;;) running->fibre.yield();
}

void report_wrapped(int64_t value, int64_t becomes, int bits, Site site) {
    at(site);
    report({"parameter_wraps"}, "%ld does not fit its %d-bit parameter, and wraps to %ld", value, bits, becomes);
}

void report_lane_width(uint32_t element_bytes, Site site) {
    at(site);
    report({"wrong_lane_width"},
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
