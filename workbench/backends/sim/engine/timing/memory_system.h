// What the cores share: L2, HBM, and each 512 B line. Transfers must arrive in order of simulated time.
#pragma once

#include <unordered_map>
#include <vector>

#include "machine/architectures.h"
#include "memory/pages.h"
#include "timing/records.h"
#include "timing/thread_work.h"

namespace wbsim {

class MemorySystem {
  public:
    struct Served {
        double released_ns;  // when the pipe can start its next transfer
        double done_ns;      // when the data has arrived
        double atomic_ns;    // the part that atomic_ns added
    };

    MemorySystem(const Parameters& chip, uint64_t gm_bytes);

    Served serve(unsigned core, const Record& record, double start_ns);
    // Has the host fetch what `serve` will look at first.
    void expect(const Record::Transfer& transfer);
    Served serve_threads(const ThreadWork& work, double start_ns);
    // For a warm L2 that holds every buffer: whatever goes through it hits.
    void hold_everything() { holds_everything_ = true; }
    // For a warm L2 that does not: starts from the contents that a discarded launch left.
    void inherit(const MemorySystem& earlier);

  private:
    static constexpr uint32_t kSectorBytes = 128;    // transfers split into pieces of 128, 256 or 512 B
    static constexpr uint32_t kWatchedLines = 8191;  // a prime, so that the rows of a tile keep apart

    struct Way {
        uint32_t line;                 // one more than its number, or 0
        uint8_t valid : 4, dirty : 4;  // a bit for each sector
        bool is_reused;
    };
    // The last request to a line, kept for as long as no other line takes its slot.
    struct Visit {
        uint32_t line, core;
        uint64_t readers;  // a bit for each core that has just read it
        double busy_until_ns, filled_ns;
    };
    struct Traffic {
        uint64_t requests = 0, missed_requests = 0;  // one for each line that a burst touches, or each half of one
        uint64_t bytes = 0, missed_bytes = 0, written_back_bytes = 0, other_readers = 0;
        double line_free_ns = 0;
    };

    // Returns whether it has to read HBM.
    bool look_up(uint64_t number, unsigned sectors, unsigned flags, Traffic& traffic);
    // The way that holds a line, from which another has to leave if none does.
    Way& admit(uint64_t number, Traffic& traffic);
    Visit& contend(uint64_t number, unsigned core, unsigned flags, bool is_partial, double start_ns, Traffic& traffic);
    // Returns when HBM has moved these bytes.
    double use_hbm(double start_ns, double read_bytes, double written_bytes);
    double channel_wait_ns() const;

    const Parameters& chip_;
    bool holds_everything_ = false;
    size_t line_count_;
    Pages<uint8_t> places_;  // the way of its set in which each line was last put
    // Lines leave a set in the order they came, with a second chance for those that were reused.
    uint32_t way_count_, sets_;
    Pages<Way> ways_;
    Pages<uint8_t> hands_;
    std::vector<Visit> visits_;
    std::vector<Visit*> filling_;                        // the lines that the transfer in hand has missed
    std::unordered_map<uint32_t, double> atomic_lines_;  // when each is free of the atomics of threads
    double hbm_free_ns_ = 0, l2_free_ns_ = 0;
    double hbm_load_ = 0, hbm_write_load_ = 0;  // the shares of recent time that HBM was busy, and busy with writes
    double recent_read_bytes_ = 0;
};

}  // namespace wbsim
