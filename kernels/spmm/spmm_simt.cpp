// out = beta * input + alpha * A @ B on the 950's SIMT threads, for A in CSR and row-major B.
//
// A team of threads takes a row of A. Its threads take neighbouring columns, so a warp reads a row of B in whole lines.
// Rows come longest first, so the teams of one warp have about equal work and seldom part. Rows past the cutoff are cut
// into pieces, which are summed after a SyncAll in a fixed order. Nothing passes through UB, which leaves the threads
// their largest cache.
#include "arguments.h"
#include "kernel_operator.h"
#include "schedule.h"
#include "simt_api/asc_simt.h"

namespace sparse {

constexpr uint32_t THREADS = 1024;  // With more, each thread would have only 16 registers.
constexpr uint32_t COLUMNS = 4;     // that a thread sums at a time, so that their loads overlap
constexpr uint32_t PARTS = COMPLEX ? 2 : 1;

// A complex number is one float2.
using Element = std::conditional_t<COMPLEX, float2, ELEMENT>;
using Sum = std::conditional_t<COMPLEX, float2, SUM>;
using Result = std::conditional_t<COMPLEX, float2, RESULT>;

template <typename T>
__simt_callee__ __aicore__ inline T Times(T a, T b) {
    if constexpr (COMPLEX) {
        return T{a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x};
    } else {
        return a * b;
    }
}

template <typename T>
__simt_callee__ __aicore__ inline T Conjugated(T value, bool is) {
    if constexpr (COMPLEX) value.y = is ? -value.y : value.y;
    return value;
}

// A real factor scales each part by itself, so an infinity in one does not make the other NaN.
template <typename T>
__simt_callee__ __aicore__ inline T Scaled(T value, float real, float imaginary, int32_t whole) {
    if constexpr (COMPLEX) {
        return imaginary == 0 ? value * real : Times(value, T{real, imaginary});
    } else {
        return std::is_integral_v<T> ? value * T(whole) : value * T(real);
    }
}

// Here columns and pitches count elements.
struct Product {
    __gm__ const uint32_t *reorder, *starts, *pieceEdge, *columnsOfA;
    __gm__ const Element *values, *b;
    __gm__ const Result* input;
    __gm__ Result* out;
    __gm__ Sum* partials;
    uint32_t pieces, splitRows, rows;
    SpmmArguments args;
};

__simt_callee__ __aicore__ inline void Finish(const Product& p, uint64_t row, uint32_t column, Sum sum) {
    const SpmmArguments& args = p.args;
    sum = Scaled(sum, args.alpha[0], args.alpha[1], args.wholeAlpha);
    // With beta = 0 the input is not read, so its NaNs do not spread.
    if (args.readsInput)
        sum += Scaled(Sum(p.input[row * args.inputPitch + column]), args.beta[0], args.beta[1], args.wholeBeta);
    p.out[row * args.columns + column] = Result(sum);
}

// threadIdx.x is a thread's place in its team, and threadIdx.y the team.
__simt_vf__ __aicore__ LAUNCH_BOUND(THREADS) inline void SumRows(const Product p) {
    const uint32_t columns = p.args.columns, items = p.pieces + p.rows - p.splitRows;
    // Whole warps go to the cores in turn, so each core gets its share of the long rows.
    const uint32_t together = max(uint32_t(warpSize) / blockDim.x, 1u);
    const uint32_t team = (threadIdx.y / together * gridDim.x + blockIdx.x) * together + threadIdx.y % together;
    for (uint32_t item = team; item < items; item += gridDim.x * blockDim.y) {
        const uint32_t begin = p.starts[item], end = p.starts[item + 1];
        const uint32_t row = item < p.pieces ? 0 : p.reorder[item - p.pieces + p.splitRows];
        for (uint32_t first = threadIdx.x; first < columns; first += COLUMNS * blockDim.x) {
            Sum sums[COLUMNS] = {};
            for (uint32_t entry = begin; entry < end; ++entry) {
                const Sum a = Conjugated(Sum(p.values[entry]), p.args.conjugatesA);
                __gm__ const Element* b = p.b + uint64_t(p.columnsOfA[entry]) * p.args.bPitch;
                Element loaded[COLUMNS] = {};
#pragma unroll
                for (uint32_t i = 0; i < COLUMNS; ++i) {
                    if (first + i * blockDim.x < columns) loaded[i] = b[first + i * blockDim.x];
                }
#pragma unroll
                for (uint32_t i = 0; i < COLUMNS; ++i)
                    sums[i] += Times(a, Conjugated(Sum(loaded[i]), p.args.conjugatesB));
            }
#pragma unroll
            for (uint32_t i = 0; i < COLUMNS; ++i) {
                const uint32_t column = first + i * blockDim.x;
                if (column >= columns) break;
                if (item < p.pieces) {
                    p.partials[uint64_t(item) * columns + column] = sums[i];
                } else {
                    Finish(p, row, column, sums[i]);
                }
            }
        }
    }
}

__simt_vf__ __aicore__ LAUNCH_BOUND(THREADS) inline void JoinPieces(const Product p) {
    for (uint32_t split = threadIdx.y * gridDim.x + blockIdx.x; split < p.splitRows; split += gridDim.x * blockDim.y) {
        const uint32_t begin = p.pieceEdge[split], end = p.pieceEdge[split + 1], row = p.reorder[split];
        for (uint32_t column = threadIdx.x; column < p.args.columns; column += blockDim.x) {
            Sum sum = {};
#pragma unroll 8
            for (uint32_t piece = begin; piece < end; ++piece)
                sum += p.partials[uint64_t(piece) * p.args.columns + column];
            Finish(p, row, column, sum);
        }
    }
}

}  // namespace sparse

extern "C" __global__ __aicore__ void spmm_simt(GM_ADDR workspace, GM_ADDR b, GM_ADDR input, GM_ADDR out,
                                                GM_ADDR partials, SpmmArguments arguments, uint32_t threadsPerRow) {
    using namespace sparse;
    KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_MIX_AIV_1_0);
    __gm__ uint32_t* words = (__gm__ uint32_t*)workspace;
    AscendC::GlobalTensor<uint32_t> header;
    header.SetGlobalBuffer(words);
    const Schedule schedule = ReadSchedule(header);
    arguments.columns /= PARTS, arguments.bPitch /= PARTS, arguments.inputPitch /= PARTS;
    const Product product{words + schedule.reorder,
                          words + ReadStarts(header),
                          words + schedule.pieceEdge,
                          words + schedule.columns,
                          (__gm__ Element*)(words + schedule.values),
                          (__gm__ Element*)b,
                          (__gm__ Result*)input,
                          (__gm__ Result*)out,
                          (__gm__ Sum*)partials,
                          schedule.pieces,
                          schedule.splitRows,
                          schedule.rows,
                          arguments};
    asc_vf_call<SumRows>(dim3(threadsPerRow, THREADS / threadsPerRow), product);
    if (schedule.pieces) {
        AscendC::SyncAll();
        asc_vf_call<JoinPieces>(dim3(128, THREADS / 128), product);
    }
}
