#include "io/job.h"

#include <iomanip>
#include <sstream>
#include <stdexcept>

namespace wbsim {
namespace {

double* parameter_named(Parameters& parameters, const std::string& name) {
    for (const NamedParameter& known : kNamedParameters) {
        if (name == known.name) return &(parameters.*known.member);
    }
    return nullptr;
}

Pipe read_pipe(std::istream& in) {
    std::string name;
    in >> name;
    const auto* found = std::find(kPipeNames, kPipeNames + kPipes, name);
    if (found == kPipeNames + kPipes) throw std::runtime_error("unknown pipe in job: " + name);
    return Pipe(found - kPipeNames);
}

}  // namespace

Job parse_job(const std::string& text) {
    Job job;
    std::istringstream in(text);
    for (std::string key; in >> key;) {
        if (double* parameter = parameter_named(job.parameters, key)) {
            in >> *parameter;
        } else if (key == "arch") {
            in >> job.arch;
        } else if (key == "arena") {
            in >> job.arena.fd >> job.arena.bytes >> job.arena.has_values;
        } else if (key == "options") {
            in >> job.warm_l2 >> job.schedule_seed >> job.timeline_limit >> job.timeout_s;
        } else if (key == "waive") {
            in >> job.waived.emplace_back();
        } else if (key == "what_if") {
            int kind = 0;
            in >> kind >> job.what_if.line >> std::quoted(job.what_if.file);
            job.what_if.kind = WhatIf::Kind(kind);
        } else if (key == "what_if_flag") {
            job.what_if.flags.add({read_pipe(in), read_pipe(in)});
        } else if (key == "buffer") {
            Arena::Buffer& buffer = job.arena.buffers.emplace_back();
            in >> buffer.offset >> buffer.bytes >> buffer.writable >> buffer.poisoned >> buffer.filled;
        } else if (key == "link") {
            Arena::Link& link = job.arena.links.emplace_back();
            in >> link.holder >> link.at >> link.target >> link.target_offset;
        } else if (key == "launch") {
            Job::Launch& launch = job.launches.emplace_back();
            size_t count = 0;
            in >> launch.blocks >> launch.auto_sync >> count;
            launch.arguments.resize(count);
            launch.offsets.resize(count);
            for (int& argument : launch.arguments) in >> argument;
        } else if (key == "offset" && !job.launches.empty()) {
            size_t position = 0;
            in >> position;
            in >> job.launches.back().offsets.at(position);
        } else if (key == "shape" && !job.launches.empty()) {
            LaunchShape& shape = job.launches.back().shape;
            for (uint32_t& size : shape.grid) in >> size;
            for (uint32_t& size : shape.threads) in >> size;
            in >> shape.dynamic_ub_bytes;
        } else if (key == "part" && !job.launches.empty()) {
            Job::Part& part = job.launches.back().parts.emplace_back();
            in >> part.kind >> part.cores >> std::quoted(part.library);
        } else {
            throw std::runtime_error("unknown key in job: " + key);
        }
        if (!in) throw std::runtime_error("malformed job at: " + key);
    }
    return job;
}

}  // namespace wbsim
