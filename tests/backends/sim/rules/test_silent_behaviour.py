"""Where the docs say what the device does after a fault, the outputs show the same wrong numbers."""

import numpy as np
import pytest

import workbench as wb

Y, SHOWN, ZEROS = range(3)
NAN = np.nan


def numbers(first, last):
    return list(range(first, last + 1))


def bits(*words):
    return np.array(words, np.uint32).view(np.float32).tolist()


UNTOUCHED = -1  # what bench.h leaves in c
AS_INTEGERS = (2 * np.arange(1, 9, dtype=np.float32).view(np.uint32)).view(np.float32).tolist()

# The output, and how it starts after the faulty kernel and after its twin.
OUTCOMES = {
    "seven_floats_copy_nothing": (SHOWN, [UNTOUCHED] * 8, numbers(1, 8)),
    "store_drops_its_tail": (Y, [*numbers(1, 8), *[NAN] * 4], [*numbers(1, 12), NAN]),
    "move_within_ub_drops_its_tail": (SHOWN, [*numbers(1, 8), UNTOUCHED], numbers(1, 16)),
    "load_past_the_input": (SHOWN, [*numbers(253, 256), *[NAN] * 4], numbers(249, 256)),
    "set_value_past_the_buffer": (SHOWN, [9, UNTOUCHED], [UNTOUCHED]),
    "count_reaches_the_neighbour": (SHOWN, [5, UNTOUCHED], [UNTOUCHED]),
    "padding_reaches_the_neighbour": (SHOWN, [*[9] * 8, UNTOUCHED], [UNTOUCHED]),
    "gather_past_the_source": (SHOWN, bits(1020), [256]),
    "length_wraps_its_field": (Y, [1, NAN], [1, 2, NAN]),
    "repeats_wrap_to_zero": (SHOWN, [UNTOUCHED], [4]),
    "stride_wraps": (SHOWN, numbers(1, 16), [*numbers(1, 8), *numbers(17, 24)]),
    "subnormal_quotient": (SHOWN, [0], [2.0**-127]),
    "gather_mask_counts_in_total": (SHOWN, [1, 3, UNTOUCHED], [1, 3, 65, 67, UNTOUCHED]),
    "mask_left_by_an_earlier_call": (SHOWN, [1, 2, UNTOUCHED], numbers(1, 64)),
    "ceil_cuts_a_wide_argument": (SHOWN, [8], [8]),
    "buffer_never_written": (SHOWN, [NAN], [6, NAN]),
    "atomic_add_onto_garbage": (Y, [NAN] * 8, [*numbers(1, 8), 0]),
    "atomic_mode_of_another_type": (ZEROS, AS_INTEGERS, [2, 4, 6]),
    "float_to_int_without_rounding": (SHOWN, [UNTOUCHED] * 8, bits(1, 2, 3)),
    "int32_less_or_equal": (SHOWN, bits(0b100, 0), bits(0b111, 0)),
    "int32_ordering": (SHOWN, bits(0b100, 0), bits(0b111, 0)),
    "compare_drops_its_tail": (SHOWN, [NAN, NAN, UNTOUCHED], [NAN] * 4),
    "and_covers_half_of_the_words": (SHOWN, [*numbers(1, 8), UNTOUCHED], numbers(1, 16)),
    "scatter_is_a_stub": (SHOWN, [UNTOUCHED] * 8, numbers(1, 8)[::-1]),
    "copy_pad_is_a_stub": (SHOWN, [UNTOUCHED] * 8, numbers(1, 8)),
    "second_deque_gives_the_stale_tensor": (SHOWN, numbers(1, 8), numbers(1, 8)),
    "enque_past_the_depth": (SHOWN, numbers(9, 16) * 2, numbers(1, 16)),
    "barrier_does_not_flush": (SHOWN, [0], [5]),
    "load_does_not_see_the_cache": (SHOWN, [0], [5]),
    "cache_does_not_see_a_store": (SHOWN, [0], [2]),
    "own_store_under_a_dirty_line": (ZEROS, [1, *[0] * 15], [1, *[0] * 7, *numbers(1, 8)]),
    # After a race the run goes on in program order, so only the finding tells.
    "only_sync_is_in_a_loop_that_runs_zero_times": (SHOWN, numbers(2, 257), numbers(2, 257)),
    "input_queue_copied_straight_out": (Y, numbers(1, 16), numbers(1, 16)),
}


@pytest.mark.parametrize("name", OUTCOMES)
def test_outputs_show_what_the_device_would_give(cases, name):
    output, *starts = OUTCOMES[name]
    for faulty, start in zip((True, False), starts, strict=True):
        np.testing.assert_array_equal(cases[name].run(faulty).outputs[output][: len(start)], start)


def test_a_case_that_marks_no_finding_is_judged_here(cases):
    assert {name for name, case in cases.items() if not case.marks} <= set(OUTCOMES)


def test_scalar_writes_to_one_line_lose_updates(cases):
    assert [cases["neighbouring_scalars"].run(faulty).outputs[ZEROS].sum() for faulty in (True, False)] == [1, 4]


def test_widening_in_place_destroys_its_source(cases):
    wrong, right = (cases["widening_in_place"].run(faulty).outputs[SHOWN] for faulty in (True, False))
    assert right.tolist() == numbers(1, 256)
    assert (wrong[64:] != right[64:]).any()


def test_a_schedule_seed_shows_results_that_depend_on_the_order_of_blocks(cases):
    def results(faulty):
        runs = [cases["tails_rounded_up_meet"].run(faulty, schedule_seed=seed) for seed in (0, 1, 1, 2, 3)]
        return [run.outputs[Y].tobytes() for run in runs]

    racing = results(faulty=True)
    assert racing[1] == racing[2]
    assert len(set(racing)) > 1
    assert len(set(results(faulty=False))) == 1


def test_every_block_of_every_wave_runs_once(cases):
    written = cases["later_waves_are_not_ordered"].run(faulty=False).outputs[Y]
    np.testing.assert_array_equal(written, [2] + [1] * 99 + [NAN] * 156)
    assert cases["sum_without_atomics"].run(faulty=False, blocks=1000).outputs[ZEROS][0] == sum(range(1000))


@pytest.mark.parametrize("l2", ["cold", "warm"])
def test_an_update_in_place_happens_once_and_leaves_the_callers_array_alone(l2):
    source = """
    #include "kernel_operator.h"
    extern "C" __global__ __aicore__ void increment(GM_ADDR x) {
        AscendC::GlobalTensor<float> gm;
        gm.SetGlobalBuffer((__gm__ float*)x);
        gm.SetValue(0, gm.GetValue(0) + 1);
        AscendC::PipeBarrier<PIPE_ALL>();
    }"""
    # A small L2 makes a warm run launch twice, and the needless barrier makes advice run it again.
    x, chip = np.zeros(1 << 19, np.float32), wb.chip("910B3", l2_bytes=1 << 20)
    for _ in range(2):
        run = wb.Kernel.from_source(source).run(wb.InOut(x), l2=l2, chip=chip, explain=True)
        assert (run.status, run.outputs[0][0], x[0]) == ("ok", 1, 0)
