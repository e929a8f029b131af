"""The A2 operators of vllm-ascend, untouched, through their own tiling and against NumPy."""

import numpy as np
import pytest

import workbench as wb
from tests.corpus.vllm_ascend import cube_cases, dense_cases, routing_cases  # noqa: F401
from tests.corpus.vllm_ascend.case import CASES
from tests.corpus.vllm_ascend.download import sources
from workbench.hosts.precision import ByType, Tolerance, mismatch
from workbench.hosts.project import Project
from workbench.hosts.project.checking import cube_use
from workbench.hosts.project.layout import Layout, operator_folders, operators_in
from workbench.launch.kernel import run_plan

pytestmark = pytest.mark.slow

# The errors that the untouched kernels have, on these inputs. Their results are right all the same.
FAULTS = {
    # It reads two tensors after freeing them, and gives Brcb a count of rows where it takes a count of repeats.
    "moe/add_rms_norm_bias": {"use_after_free", "ub_read_out_of_bounds"},
    # It is built without auto-sync, and has no barrier between a Cast and the Mul that reads its result.
    "attention/rms_norm_dynamic_quant": {"pipe_race"},
    # It swaps neighbours with a Gather whose source is its destination.
    "attention/inplace_partial_rotary_mul": {"overlap"},
    # They move a whole row of experts through buffers that hold k. The second also lacks a barrier there.
    "moe/moe_gating_top_k": {"ub_read_out_of_bounds", "ub_write_out_of_bounds"},
    "moe/moe_gating_top_k_hash": {"ub_read_out_of_bounds", "ub_write_out_of_bounds", "pipe_race"},
    # It loads through a VECOUT queue, whose EnQue and DeQue do not order the load before the vector calls.
    "moe/moe_init_routing_custom": {"pipe_race"},
    # It loads whole blocks of 32 B, past the ends of its inputs.
    "moe/copy_and_expand_eagle_inputs": {"gm_read_out_of_bounds"},
    # They are built without auto-sync, and have no barrier between scaling the scores and masking them. The second
    # also gives Brcb a count of rows where it takes a count of repeats, so that it writes over its source.
    "attention/sparse_flash_attention": {"pipe_race"},
    "attention/kv_quant_sparse_flash_attention": {"pipe_race", "overlap"},
    # It sums rows of 64 B into a buffer that has 32 B for each.
    "moe/hc_pre": {"ub_read_out_of_bounds", "ub_write_out_of_bounds"},
    # Every vector core copies the whole first state into `h`, while other blocks already read it.
    "moe/chunk_gated_delta_rule_fwd_h": {"core_race"},
    # They take a tensor from its queue for each row, and do not put it back. The second also counts on a queue to
    # order two vector calls, without auto-sync.
    "gmm/grouped_matmul_swiglu_quant": {"empty_queue"},
    "gmm/grouped_matmul_swiglu_quant_weight_nz_tensor_list": {"empty_queue", "pipe_race"},
}
# With the unit flag they never set the event ids that they use for L0C, so the finding depends on what the stack held.
WAIVED = {"moe/chunk_fwd_o": {"event_misuse"}, "moe/chunk_gated_delta_rule_fwd_h": {"event_misuse"}}
# It declares all 192 KiB of UB, which is 256 B more than a host is told of.
WAIVED["moe/transpose_kv_cache_by_block"] = {"reserved_ub"}


def test_there_is_a_case_for_every_a2_vector_operator():
    layouts = [
        Layout.find(folder, (), wb.chip(), name)
        for folder in operator_folders(sources())
        for name in operators_in(folder)
    ]
    wanted = [one for one in layouts if '"ascend910b"' in one.definition_file.read_text() and not cube_use(one)]
    assert {str(one.folder.relative_to(sources())) for one in wanted} == {
        folder for folder, make in CASES.items() if make.__module__ != cube_cases.__name__
    }


@pytest.mark.parametrize("folder", CASES)
def test_an_operator_gives_what_numpy_does(folder):
    case = CASES[folder](np.random.default_rng(0))
    project = Project.open(sources() / folder, [sources() / library for library in case.libraries])
    launch = project.launch(case.inputs, case.attrs, **case.options)
    run = run_plan(launch, advice=False, waive=WAIVED.get(folder, ()))
    errors = [one for one in run.findings if one.severity == "error"]
    assert {one.kind for one in errors} == FAULTS.get(folder, set()), "\n".join(map(str, errors))
    for actual, expected in zip(run.outputs, case.expected, strict=True):
        if expected is not None:
            assert actual.shape == expected.shape
            rule = Tolerance(atol=case.steps) if actual.dtype.kind in "iu" else ByType()
            assert mismatch(rule, actual, expected) is None
