#include "io/report.h"

#include <cstdio>
#include <type_traits>

#include "units/vector/primitives.h"

namespace wbsim {
namespace {

class Json {
  public:
    std::string text;

    void key(const char* name) {
        text += text.empty() ? '{' : ',';
        text += '"' + std::string(name) + "\":";
    }
    // Starts a list with these values.
    template <class... Values>
    void open(const Values&... values) {
        separate();
        text += '[';
        (value(values), ...);
    }
    void close() { text += ']'; }

    template <class... Values>
    void row(const Values&... values) {
        open(values...);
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

// A row of a pipe's name and its time, for each of these pipes.
void write_busy(Json& json, PipeSet pipes, const double* busy_ns) {
    json.open();
    for (int pipe = 0; pipe < kPipes; ++pipe) {
        if (pipes & bit(Pipe(pipe))) json.row(kPipeNames[pipe], busy_ns[pipe]);
    }
    json.close();
}

void write_sites(Json& json, const Outcome& outcome) {
    PipeSet pipes = 0;
    for (const CoreKind* kind : outcome.kinds) pipes |= kind->pipes;
    table(json, "sites", outcome.sites.all(), [&](const SiteUse& use) {
        json.open(use.file, use.line, use.calls, use.orders_cores ? 0 : use.full_barriers, use.conflict_cycles,
                  use.transfers, use.transfer_bytes);
        json.open();
        use.needed_flags.for_each([&](PipePair pair) { json.row(kPipeNames[pair.from], kPipeNames[pair.to]); });
        json.close();
        write_busy(json, pipes, use.busy_ns);
        json.close();
    });
}

void write_memories(Json& json, const Tally& tally) {
    table(json, "memories", tally.memories, [&](const Tally::MemoryPeak& peak) {
        if (!peak.capacity_bytes) return;
        json.open(kMemoryPaths[&peak - tally.memories].name, peak.use.declared_bytes, peak.use.scratch_bytes,
                  peak.capacity_bytes);
        json.open();
        for (const Allocation& made : peak.use.allocations)
            json.row(made.site, made.offset, made.slot_bytes, made.slots);
        json.close();
        json.close();
    });
}

void write_instructions(Json& json, const Tally& tally) {
    json.key("instructions");
    json.open();
    for (int op = 0; op < int(Op::kCount); ++op) json.row(primitive_of(Op(op)).name, tally.instructions[op]);
    for (int work = 0; work < int(cube::Work::kCount); ++work)
        json.row(cube::kWorkNames[work], tally.cube_instructions[work]);
    json.row("Load", tally.loads);
    json.row("Store", tally.stores);
    json.row("AtomicStore", tally.atomic_stores);
    json.close();
}

const char* name_of(const Times::Span& span) {
    return span.name ? span.name : span.pipe == kV ? primitive_of(span.op).name : cube::kWorkNames[int(span.op)];
}

}  // namespace

std::string json_of(const Outcome& outcome) {
    const Times& times = outcome.times;
    Json json;
    const auto field = [&](const char* name, const auto& value) {
        json.key(name);
        json.value(value);
    };
    field("finished", outcome.is_finished);
    field("latency_ns", times.end_ns);
    field("read_bytes", outcome.tally.read_bytes);
    field("written_bytes", outcome.tally.written_bytes);
    field("least_mmad_cycles", outcome.tally.least_mmad_cycles);
    field("shadow_bytes", outcome.shadow_bytes);
    field("atomic_ns", times.atomic_ns);
    field("gm_miss_ns", times.scalar_miss_ns);
    field("cross_flag_ns", times.cross_flag_ns);
    field("sync_all_ns", times.sync_all_ns);
    field("threads_ns", times.threads_ns);
    field("timeline_truncated", times.timeline_truncated);
    field("log", outcome.tally.log);

    write_sites(json, outcome);
    write_memories(json, outcome.tally);
    write_instructions(json, outcome.tally);
    table(json, "findings", outcome.findings.all(), [&](const Finding& finding) {
        json.row(finding.kind, finding.message, finding.count, finding.site, finding.other_site,
                 finding.buffer.local_site, finding.buffer.nth, finding.buffer.gm_index);
    });
    table(json, "stores", outcome.stores, [&](const Stored& stored) {
        json.row(stored.launch, stored.buffer, stored.type, stored.range.begin, stored.range.end);
    });
    table(json, "cores", times.cores, [&](const Times::Usage& used) {
        const CoreKind& kind = *outcome.kinds[size_t(&used - times.cores.data())];
        json.open(kind.name, used.start_ns, used.end_ns);
        write_busy(json, kind.pipes, used.busy_ns);
        json.close();
    });
    table(json, "timeline", times.timeline, [&](const Times::Span& span) {
        json.row(span.core, kPipeNames[span.pipe], name_of(span), span.start_ns, span.end_ns, span.site);
    });
    return json.text + "}";
}

}  // namespace wbsim
