// The chip's cores. Each is made when a launch first needs it, and they are numbered in that order.
#pragma once

#include <map>
#include <memory>
#include <stdexcept>
#include <vector>

#include "machine/core.h"

namespace wbsim {

class Cores {
  public:
    explicit Cores(const Shared& shared) : shared_(shared) {}

    Core& nth(const CoreKind& kind, unsigned number) {
        std::vector<Core*>& same = by_kind_[&kind];
        while (same.size() <= number) {
            if (all_.size() == GmStamp::kMostCores) throw std::runtime_error("the chip has too many cores");
            same.push_back(all_.emplace_back(std::make_unique<Core>(shared_, unsigned(all_.size()), kind)).get());
            shared_.rendezvous.join(*same.back());
        }
        return *same[number];
    }
    Core& operator[](unsigned index) const { return *all_[index]; }
    unsigned size() const { return unsigned(all_.size()); }

  private:
    const Shared shared_;
    std::vector<std::unique_ptr<Core>> all_;
    std::map<const CoreKind*, std::vector<Core*>> by_kind_;
};

}  // namespace wbsim
