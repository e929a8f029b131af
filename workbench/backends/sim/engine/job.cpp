#include "job.h"

#include <iomanip>
#include <sstream>
#include <stdexcept>

namespace wbsim {

Job parse_job(const std::string& text) {
    Job job;
    std::istringstream in(text);
    for (std::string key; in >> key;) {
        if (double* parameter = job.chip.find(key)) {
            in >> *parameter;
        } else if (key == "arena") {
            in >> job.arena_fd >> job.arena_bytes;
        } else if (key == "options") {
            in >> job.warm_l2 >> job.schedule_seed >> job.timeline_limit >> job.timeout_s;
        } else if (key == "waive") {
            in >> job.waived.emplace_back();
        } else if (key == "what_if") {
            int kind = 0;
            in >> kind >> job.what_if.edges >> job.what_if.line >> std::quoted(job.what_if.file);
            job.what_if.kind = WhatIf::Kind(kind);
        } else if (key == "buffer") {
            Job::Buffer& buffer = job.buffers.emplace_back();
            in >> buffer.offset >> buffer.bytes >> buffer.writable >> buffer.poisoned;
        } else if (key == "launch") {
            Job::Launch& launch = job.launches.emplace_back();
            size_t count = 0;
            in >> std::quoted(launch.library) >> launch.blocks >> launch.auto_sync >> count;
            launch.arguments.resize(count);
            for (int& argument : launch.arguments) in >> argument;
        } else {
            throw std::runtime_error("unknown key in job: " + key);
        }
        if (!in) throw std::runtime_error("malformed job at: " + key);
    }
    return job;
}

}  // namespace wbsim
