#include "report.h"

#include <cstdio>
#include <type_traits>

#include "machine.h"
#include "primitives.h"

namespace wbsim {
namespace {

class Json {
  public:
    std::string text;

    void key(const char* name) {
        text += text.empty() ? '{' : ',';
        text += '"' + std::string(name) + "\":";
    }
    void open() {
        separate();
        text += '[';
    }
    void close() { text += ']'; }

    template <class... Values>
    void row(const Values&... values) {
        open();
        (value(values), ...);
        close();
    }

    void value(const std::string& bytes) {
        separate();
        text += '"';
        for (const char byte : bytes) {
            const bool is_plain = static_cast<unsigned char>(byte) >= ' ' && byte != '"' && byte != '\\';
            is_plain ? void(text += byte) : append("\\u%04x", unsigned(byte));
        }
        text += '"';
    }
    template <class Number, class = std::enable_if_t<std::is_arithmetic_v<Number> || std::is_enum_v<Number>>>
    void value(Number number) {
        separate();
        append("%.17g", double(number));
    }

  private:
    void separate() {
        if (text.back() != '[' && text.back() != ':') text += ',';
    }
    template <class Value>
    void append(const char* format, Value value) {
        char piece[32];
        std::snprintf(piece, sizeof piece, format, value);
        text += piece;
    }
};

template <class Items, class Write>
void table(Json& json, const char* name, const Items& items, Write write) {
    json.key(name);
    json.open();
    for (const auto& item : items) write(item);
    json.close();
}

uint64_t shadow_bytes_of(const Machine& finished) {
    uint64_t bytes = 0;
    for (const GmBuffer& buffer : finished.gm) {
        if (!buffer.is_input) bytes += buffer.writes->host_bytes() + buffer.reads->host_bytes();
    }
    return bytes;
}

}  // namespace

std::string report_of(Machine& run) {
    for (const auto& core : run.cores) note_ub_use(*core);
    const Timing& timing = run.timing;
    Json json;
    const auto field = [&](const char* name, const auto& value) {
        json.key(name);
        json.value(value);
    };
    field("finished", run.finished);
    field("latency_ns", timing.now_ns);
    field("ub_bytes", run.ub_use.declared_bytes);
    field("scratch_bytes", run.ub_use.scratch_bytes);
    field("uses_select_scratch", run.uses_select_scratch);
    field("read_bytes", run.read_bytes);
    field("written_bytes", run.written_bytes);
    field("shadow_bytes", shadow_bytes_of(run));
    field("atomic_ns", timing.atomic_ns);
    field("gm_miss_ns", timing.scalar_miss_ns);
    field("sync_all_ns", timing.sync_all_ns);
    field("timeline_truncated", timing.timeline_truncated);
    field("log", run.log);

    table(json, "sites", run.sites.all(), [&](const SiteUse& use) {
        json.row(use.file, use.line, use.calls, use.full_barriers, use.needed_edges, use.conflict_cycles, use.transfers,
                 use.transfer_bytes, use.busy_ns[kS], use.busy_ns[kV], use.busy_ns[kMte2], use.busy_ns[kMte3]);
    });
    table(json, "findings", run.findings, [&](const Finding& finding) {
        json.row(finding.kind, finding.message, finding.count, finding.site, finding.other_site, finding.buffer.ub_site,
                 finding.buffer.nth, finding.buffer.gm_index);
    });
    table(json, "allocations", run.ub_use.allocations,
          [&](const Allocation& made) { json.row(made.site, made.offset, made.slot_bytes, made.slots); });
    table(json, "cores", timing.usage, [&](const Timing::Usage& used) {
        json.row(used.start_ns, used.end_ns, used.busy_ns[kS], used.busy_ns[kV], used.busy_ns[kMte2],
                 used.busy_ns[kMte3]);
    });
    table(json, "timeline", timing.timeline, [&](const Timing::Span& span) {
        json.row(span.core, span.pipe, span.name, span.start_ns, span.end_ns, span.site);
    });

    json.key("instructions");
    json.open();
    for (int op = 0; op < int(Op::kCount); ++op) json.row(primitive_of(Op(op)).name, run.vector_counts[op]);
    json.row("Load", run.loads);
    json.row("Store", run.stores);
    json.row("AtomicStore", run.atomic_stores);
    json.close();
    return json.text + "}";
}

}  // namespace wbsim
