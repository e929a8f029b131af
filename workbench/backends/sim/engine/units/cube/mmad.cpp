// Mmad's rules and its timing. m, n and k alone fix the layout of all three operands.
#include "units/cube/product.h"
#include "units/cube/unit_flags.h"

namespace wbsim::cube {
namespace {

// From this many fractals of C, the hardware orders an Mmad before the next (mmad_compute.h of the Matmul library).
constexpr uint32_t kSelfOrderingFractals = 10;

void check_single_row(Core& core, const MmadCall& call, const uint8_t* a) {
    for (uint32_t block = 1; core.has_values && block < call.k / line_of(call.type); ++block) {
        const uint8_t* first = a + block * kBlockBytes;
        if (std::count(first, first + kBlockBytes, kPoison) < kBlockBytes) continue;
        return report({"operand_layout", name_of(core, call.a)},
                      "with m = 1, Mmad reads {buffer} as %u elements in a row and not as fractals, and nothing was "
                      "loaded at element %u. Pass m = 16 for fractals",
                      call.k, block * line_of(call.type));
    }
}

void check_padded_k(Core& core, const MmadCall& call) {
    const auto& padded = core.cube->padded_transposes;
    if (call.aligns_k || call.m <= kLines || round_up(call.k, 8) == round_up(call.k, 16) ||
        std::find(padded.begin(), padded.end(), call.a.address) == padded.end())
        return;
    report(
        {"operand_layout", name_of(core, call.a)},
        "the transposing load has padded k = %u to 16 floats in {buffer}, and Mmad pads it to 8. Set kDirectionAlign",
        call.k);
}

const uint8_t* bias_of(Core& core, const MmadCall& call, uint32_t strips) {
    if (!call.starts_at_bias || Core::memory_of(call.bias.buffer) == kL0c) return nullptr;
    if (call.starts_at_zero) {
        report({"bias_dropped", name_of(core, call.bias)},
               "Mmad is given a bias, but cmatrixInitVal makes it start from 0");
        return nullptr;
    }
    LocalRef bias = call.bias;
    if (!bias.buffer) bias.buffer = handle_in(kBias, buffer_at(core.memories[kBias].buffers, 0));
    check_operand(core, kBias, "Mmad", bias, call.n * 4u, 64, false);
    core.memories[kBias].reach(bias.address + strips * 64);
    return touch(core, "Mmad", kM, kBias, bias, {1, call.n * 4u}, false);
}

Product::Rounding rounding_of(State& state, Type type) {
    if (type != Type::kF32 || !*state[Setting::kHf32]) return Product::kExact;
    return *state[Setting::kHf32TiesAway] ? Product::kTiesAway : Product::kTiesToEven;
}

// One fractal of A meets one of B in a cycle. Floats take two, unless they are rounded to HF32.
double pair_cycles(const Chip& chip, const Product& product) {
    return chip.mmad_fractal_cycles * (product.type == Type::kF32 && product.rounding == Product::kExact ? 2 : 1);
}

void time_mmad(Core& core, const Product& product, uint64_t pairs, uint32_t fractals, UnitFlags& units) {
    const Chip& chip = core.chip;
    double cycles = chip.cube_issue_cycles + double(pairs) * pair_cycles(chip, product);
    const double one_fractal = cycles / fractals;
    const auto work = [&](double part, double latency_cycles) {
        time_work(core, kM, Work::kMmad, part, latency_cycles);
        cycles -= part;
    };
    if (units.has_to_wait()) {
        units.time_wait_for_start();
        work(cycles - one_fractal, 0);
        units.time_wait_for_end();
    } else if (units.turns()) {
        work(one_fractal, 0);
        units.note_start();
    }
    work(cycles, chip.mmad_latency_cycles);
    ++core.tally.cube_instructions[int(Work::kMmad)];
}

}  // namespace

void mmad(const MmadCall& call, Site site) {
    Core* entered = enter(site, "Mmad");
    if (!entered || !call.m || !call.n || !call.k) return;
    Core& core = *entered;
    require_at_most("Mmad", "the largest of m, n and k", std::max({call.m, call.n, call.k}), 4095);
    if (is_newer(core) && (call.is_sparse || call.type == Type::kI4))
        return report({"unsupported_on_chip"}, "this chip's cube takes neither int4 nor sparse matrices");
    if (call.type == Type::kI4 && call.k % 2)
        report({"parameter_range"}, "Mmad on int4 needs an even k, not %u", call.k);

    const uint32_t line = line_of(call.type), down = uint32_t(divide_up(call.m, kLines));
    const uint32_t strips = uint32_t(divide_up(call.n, kLines));
    const uint32_t b_steps = uint32_t(divide_up(call.k, call.is_sparse ? 2 * line : line));
    const uint32_t a_steps = uint32_t(divide_up(call.aligns_k ? round_up(call.k, 16) : call.k, line));
    const uint64_t a_bytes =
        call.m == 1 ? divide_up(call.k, line) * kBlockBytes : uint64_t(down) * a_steps * kFractalBytes;
    const Stretches sums(1, uint64_t(down) * strips * kSumFractalBytes);

    Product product{call.type, call.m,  call.n,  call.k,  a_steps, nullptr,
                    nullptr,   nullptr, nullptr, nullptr, false,   rounding_of(*core.cube, call.type)};
    product.is_newer = is_newer(core);
    product.a = touch(core, "Mmad", kM, kL0a, call.a, {1, a_bytes}, false);
    product.b = touch(core, "Mmad", kM, kL0b, call.b, {1, uint64_t(b_steps) * strips * kFractalBytes}, false);
    call.m == 1 ? check_single_row(core, call, product.a) : check_padded_k(core, call);
    product.bias = bias_of(core, call, strips);
    product.accumulates = !call.starts_at_zero && !product.bias;
    if (call.is_sparse) {
        core.cube->sparse_indices.resize(core.memories[kL0b].size / 4);
        product.sparse_indices = core.cube->sparse_indices.data() + call.b.address / 4;
    }

    check_operand(core, kL0c, "Mmad", call.c, uint64_t(sums.all()[0].end), kSumFractalBytes, true);
    if (product.accumulates && !core.memories[kL0c].shadow.is_written(call.c.address))
        report({"uninitialised_read", name_of(core, call.c)}, "Mmad adds to {buffer}, which nothing has written");
    UnitFlags units(core, "Mmad", kM, call.unit_flag);
    units.await(call.c, sums);
    product.c = touch(core, "Mmad", kM, kL0c, call.c, sums, true, kSumFractalBytes);
    if (core.has_values) multiply(product);

    const double full_pairs = double(call.m) * call.n * call.k / (kLines * kLines * line * (call.is_sparse ? 2 : 1));
    core.tally.least_mmad_cycles += full_pairs * pair_cycles(core.chip, product);
    time_mmad(core, product, uint64_t(down) * strips * b_steps, down * strips, units);
    units.finish();
    if (call.m / kLines * (call.n / kLines) >= kSelfOrderingFractals) core.order.learn(kM, core.order.signal(kM));
}

}  // namespace wbsim::cube
