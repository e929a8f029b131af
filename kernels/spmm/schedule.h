// The workspace that preprocessing leaves (schedule.py writes it), and a way to read its long arrays.
#pragma once

#include "kernel_operator.h"

namespace sparse {

// The tiling, which follows the workspace's 64 B header.
struct Schedule {
    uint32_t buckets;
    uint32_t pieces;     // the long rows, cut up; they come first in the list of work
    uint32_t splitRows;  // how many rows that was; they come first in `reorder`
    uint32_t rows, entries;
    uint32_t tile;     // scalars of a row of B at a time
    uint32_t lanes;    // rows of sums in UB
    uint32_t batch;    // non-zeros gathered at a time
    uint32_t buffers;  // batches in flight
    // Where each array starts, in words from the start of the workspace.
    uint32_t reorder;    // [rows]: the rows, longest first
    uint32_t binEdge;    // [buckets + 1]: where each bucket starts in the list of work
    uint32_t entryEdge;  // [buckets + 1]: the same in `columns` and `values`
    uint32_t runEdge;    // [buckets + 1]: the same in `runs`
    uint32_t runs;       // pairs: a count of neighbouring rows, and the length that they share
    uint32_t pieceEdge;  // [splitRows + 1]: the pieces of each split row
    uint32_t columns;    // [entries], in the order that the kernel takes them
    uint32_t values;     // [entries]
};

// The cube's part, which follows that. The arrays are those of panels.py.
struct Panels {
    uint32_t slots;  // [rows], in the order of `reorder`
    uint32_t edges;  // [count + 1][3]
    uint32_t columns, values;
    uint32_t count;
};

constexpr uint32_t HEADER_WORDS = 16, NO_SLOT = 0xFFFFFFFF;

template <typename Fields>
__aicore__ inline Fields ReadFields(const AscendC::GlobalTensor<uint32_t>& words, uint32_t first) {
    Fields fields;
    for (uint32_t i = 0; i < sizeof(Fields) / sizeof(uint32_t); ++i) {
        reinterpret_cast<uint32_t*>(&fields)[i] = words.GetValue(first + i);
    }
    return fields;
}

__aicore__ inline Schedule ReadSchedule(const AscendC::GlobalTensor<uint32_t>& words) {
    return ReadFields<Schedule>(words, HEADER_WORDS);
}

__aicore__ inline Panels ReadPanels(const AscendC::GlobalTensor<uint32_t>& words) {
    return ReadFields<Panels>(words, HEADER_WORDS + sizeof(Schedule) / sizeof(uint32_t));
}

// For SIMT threads, one offset follows instead: that of the first entry of each item in the list of work, and the end.
__aicore__ inline uint32_t ReadStarts(const AscendC::GlobalTensor<uint32_t>& words) {
    return words.GetValue(HEADER_WORDS + sizeof(Schedule) / sizeof(uint32_t));
}

// A moving view of a long array in GM. The scalar pipe reads UB several times faster than GM.
class Window {
  public:
    static constexpr uint32_t WORDS = 1024;

    __aicore__ inline void Init(AscendC::TPipe& pipe, const AscendC::GlobalTensor<uint32_t>& array, uint32_t length) {
        pipe.InitBuffer(buffer_, WORDS * sizeof(uint32_t));
        array_ = array;
        length_ = length;
    }

    __aicore__ inline AscendC::LocalTensor<uint32_t> At(uint32_t first, uint32_t count) {
        using AscendC::HardEvent;
        const AscendC::LocalTensor<uint32_t> held = buffer_.Get<uint32_t>();
        if (first < begin_ || first + count > end_) {
            begin_ = first;
            end_ = min(length_, first + WORDS);
            const auto read = GetTPipePtr()->FetchEventID(HardEvent::S_MTE2);
            AscendC::SetFlag<HardEvent::S_MTE2>(read);
            AscendC::WaitFlag<HardEvent::S_MTE2>(read);
            const AscendC::DataCopyExtParams words{1, (end_ - begin_) * uint32_t(sizeof(uint32_t)), 0, 0, 0};
            AscendC::DataCopyPad(held, array_[first], words, {false, 0, 0, 0});
            const auto loaded = GetTPipePtr()->FetchEventID(HardEvent::MTE2_S);
            AscendC::SetFlag<HardEvent::MTE2_S>(loaded);
            AscendC::WaitFlag<HardEvent::MTE2_S>(loaded);
        }
        return held[first - begin_];
    }

  private:
    AscendC::TBuf<AscendC::TPosition::VECCALC> buffer_;
    AscendC::GlobalTensor<uint32_t> array_;
    uint32_t length_ = 0, begin_ = 0, end_ = 0;
};

}  // namespace sparse
