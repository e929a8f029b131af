"""The published timings, and the fit of the bundled profiles to them."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

import tomli_w

from workbench.calibration.cases import ProbeCase, TimedCase, table
from workbench.calibration.fitting import Fit, Unknown, fit
from workbench.chips import Chip, catalogue
from workbench.formats.documents import read_toml

Unit = Literal["vector", "cube", "950"]
"""The first two are on A2 and A3, where a kernel with any cube core counts as the cube's."""
Fitted = dict[str, dict[str, float]]
Stage = Mapping[str, Mapping[str, float]]

# Reruns on a card differ by 3 to 6%. For grade B the instruction sequence is a guess as well.
_UNCERTAINTY = {"A": 0.05, "B": 0.08}
_TABLES: Mapping[Unit, str] = {"vector": "published", "cube": "published_cube", "950": "published_950"}
_STEPS: Mapping[Unit, int] = {"vector": 4, "cube": 1, "950": 2}
_PIPES = {"V": "vec_us", "S": "scalar_us", "MTE2": "mte2_us", "MTE3": "mte3_us"}
_MEASURED, _ROUGH, _GUESSED = 0.1, 0.3, 0.8

# What the fit may move in each layer of the profiles, and the spread of its prior.
STAGES: Mapping[Unit, Stage] = {
    # l2_gb_s of the larger parts stays as documented: the one row that shows it also depends on how far cores
    # drift apart.
    "vector": {
        "a2": {
            **dict.fromkeys(("hbm_gb_s", "core_l2_gb_s", "core_hbm_gb_s", "core_store_gb_s"), _MEASURED),
            **dict.fromkeys(("load_latency_ns", "store_latency_ns", "transfer_issue_ns"), _MEASURED),
            **dict.fromkeys(("launch_ns", "launch_per_block_ns", "queue_call_cycles"), _ROUGH),
            **dict.fromkeys(("misaligned_burst_bytes", "shared_line_read_ns", "shared_line_write_ns"), _ROUGH),
            **dict.fromkeys(("scalar_op_cycles", "ub_load_latency_cycles", "flag_latency_cycles"), _ROUGH),
            **dict.fromkeys(("hbm_write_cost", "hbm_queue_ns", "hbm_write_wait_ns"), _GUESSED),
            "hbm_latency_ns": _ROUGH,
        },
        "910b4": {"hbm_gb_s": _MEASURED, "l2_gb_s": _ROUGH},
    },
    # The other two are fitted over the finished vector figures, which they cannot move.
    "cube": {"a2": {"cube_transfer_cost": _ROUGH, "matmul_norm_step_cycles": _ROUGH, "matmul_start_cycles": _GUESSED}},
    "950": {
        "950": {
            **dict.fromkeys(("hbm_gb_s", "core_hbm_gb_s", "core_l2_gb_s", "transfer_issue_ns"), _MEASURED),
            **dict.fromkeys(("hbm_write_cost", "hbm_latency_ns", "ub_load_latency_cycles"), _ROUGH),
            **dict.fromkeys(("launch_ns", "launch_per_block_ns", "block_restart_ns"), _ROUGH),
            **dict.fromkeys(("vf_forwarding_cycles", "vf_loop_cycles", "vf_barrier_cycles"), _ROUGH),
            **dict.fromkeys(("simt_start_cycles", "simt_issue_cycles", "simt_bank_cycles", "simt_line_cycles"), _ROUGH),
            **dict.fromkeys(("simt_gm_latency_cycles", "simt_atomic_ns", "simt_merged_atomic_ns"), _ROUGH),
        }
    },
}


@dataclass(frozen=True, kw_only=True)
class Published(TimedCase):
    grade: str
    """A: the kernel's Ascend C source is public. B: TileLang generated it, and the figure is from a tuning log."""
    sweep: str
    """Rows of one sweep solve one problem with different knobs."""
    pipes_us: Mapping[str, float]
    """Busy time of a mean core's pipes, where it was published."""


def published(chips: Mapping[str, Chip] | None = None, unit: Unit = "vector") -> list[Published]:
    """On the bundled profiles, or on these in their place."""
    rows = []
    for row in table(_TABLES[unit]):
        clock = {"clock_mhz": float(row["clock_mhz"])} if row["clock_mhz"] else {}
        # The time that a source's own set-up seems to add. It counts against the row in the fit, and not in the scores.
        doubt = float(row.get("doubt_us") or 0) / float(row["measured_us"])
        rows.append(
            Published(
                ProbeCase.from_row(row),
                catalogue.chip(chips[row["chip"]] if chips else row["chip"], **clock),
                float(row["measured_us"]),
                _UNCERTAINTY[row["grade"]] + doubt,
                grade=row["grade"],
                sweep=row["sweep"],
                pipes_us={pipe: float(row[column]) for pipe, column in _PIPES.items() if row.get(column)},
            )
        )
    return rows


def refit(unit: Unit) -> tuple[Fitted, Fit]:
    """Starts from the priors, so the result does not depend on the last one. The other units' figures stay."""
    fitted: Fitted = read_toml(catalogue.FITTED)
    for layer, spreads in STAGES[unit].items():
        fitted[layer] = {name: value for name, value in fitted.get(layer, {}).items() if name not in spreads}
    chips = catalogue.bundled_with(fitted)
    unknowns = _unknowns(STAGES[unit], chips)
    result = fit(published(chips, unit), list(unknowns), _STEPS[unit])
    for unknown, value in result.values().items():
        fitted[unknowns[unknown]][unknown.parameter] = value
    return fitted, result


def write_fitted(fitted: Fitted) -> None:
    header = "# Written by `python benchmarks/fidelity.py --refit`. Each table lies over its file in families/.\n"
    catalogue.FITTED.write_text(header + tomli_w.dumps(fitted), encoding="utf-8")


def _unknowns(stage: Stage, chips: Mapping[str, Chip]) -> dict[Unknown, str]:
    """Each with its layer. It is shared by the chips for which that layer is the last to give it."""
    layers = {name: catalogue.layers_of(name) for name in chips}
    unknowns = {}
    for layer, spreads in stage.items():
        for parameter, spread in spreads.items():
            sharing = [
                name
                for name in chips
                if [item for item in layers[name] if parameter in stage.get(item, ())][-1:] == [layer]
            ]
            unknowns[Unknown(parameter, getattr(chips[sharing[0]], parameter), spread, frozenset(sharing))] = layer
    return unknowns
