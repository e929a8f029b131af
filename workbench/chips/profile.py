"""A chip profile: the few physical figures that the simulator runs on, each with where it comes from."""

from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, model_validator

from workbench.chips.hardware import HARDWARE, Architecture

Basis = Literal["documented", "fitted", "assumed"]
Family = Literal["A2", "A3", "950", "310P", "310B"]
Rate = Annotated[float, Field(gt=0, allow_inf_nan=False)]
Cost = Annotated[float, Field(ge=0, allow_inf_nan=False)]

_LAYOUT = ("vector_cores", "ub_bytes", "ub_bytes_with_select", "ub_bank_groups")
_CAPACITIES = {"vf_queue_entries": (1, 128), "l2_bytes": (512, 1 << 34), "l2_ways": (1, 128), "queue_depth": (1, 64)}
"""Whole numbers, each with the limits of its field."""


class Origin(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    basis: Basis
    source: str = ""


class Chip(BaseModel):
    """Make one with `wb.chip`. `origins` says whether each parameter is documented, fitted or assumed."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    name: str = Field(min_length=1)
    family: Family
    soc_names: tuple[str, ...] = ()
    origins: dict[str, Origin] = Field(default_factory=dict, repr=False)

    vector_cores: int = Field(ge=1, le=255, description="Blocks that run at once")
    clock_mhz: Rate = Field(description="Core clock")
    ub_bytes: int = Field(ge=1024, le=1 << 24, description="UB that a kernel may use")
    ub_bytes_with_select: int = Field(ge=1024, description="The same where Select works in the top of UB")
    ub_bank_groups: Literal[0, 8, 16, 32, 64] = Field(description="Bank groups in UB; 0 where the mapping is unknown")
    l2_bytes: int = Field(ge=512, le=1 << 34, description="L2 capacity")
    l2_ways: int = Field(default=16, ge=1, le=128, description="Ways of L2: with more, hits fall off more sharply")
    queue_depth: int = Field(ge=1, le=64, description="Instructions that a pipe can have queued, or in flight")

    launch_ns: Cost = Field(description="Launching an empty kernel, less its blocks")
    launch_per_block_ns: Cost = Field(description="Dispatching one block")
    block_restart_ns: Cost = Field(default=0, description="Starting another block on a core that has finished one")
    sync_all_ns: Cost = Field(description="One SyncAll, after the last core arrives")

    hbm_gb_s: Rate = Field(description="Reads from device memory, shared by all cores")
    hbm_write_cost: Rate = Field(description="Device memory time for a byte written among reads, in bytes read")
    l2_gb_s: Rate = Field(description="L2, shared by all cores")
    core_l2_gb_s: Rate = Field(description="One core loading from L2")
    core_hbm_gb_s: Rate = Field(description="One core loading from device memory")
    core_store_gb_s: Rate = Field(description="One core storing")
    load_latency_ns: Cost = Field(description="A load that hits L2")
    hbm_latency_ns: Cost = Field(description="What missing L2 adds")
    hbm_queue_ns: Cost = Field(
        default=0, description="What a miss waits for its channel when device memory is half busy"
    )
    hbm_write_wait_ns: Cost = Field(
        default=0, description="What a miss waits for a batch of writes, were device memory always writing"
    )
    hbm_load_window_ns: Rate = Field(default=2000, description="How far back device memory's load is averaged")
    hbm_mixing_bytes: Cost = Field(default=4 << 20, description="Bytes read within which a write counts as among them")
    store_latency_ns: Cost = Field(description="A store")
    transfer_issue_ns: Cost = Field(description="Least time between two transfers of one pipe")
    misaligned_burst_bytes: Cost = Field(description="Extra traffic for a burst that crosses lines from an odd start")
    shared_line_read_ns: Cost = Field(description="Reading a 512 B line that 47 other cores have just read")
    shared_line_window_ns: Cost = Field(default=1000, description="For how long a line counts as just read")
    shared_line_write_ns: Cost = Field(description="Writing part of a 512 B line after another core")
    atomic_ns: Cost = Field(description="What atomic mode adds to a burst")

    vector_latency_cycles: Cost = Field(description="Start-up of a vector instruction that waits for the last")
    vector_repeat_cycles: Rate = Field(description="One repeat of plain arithmetic")
    vector_issue_cycles: Cost = Field(description="Least time between two independent vector instructions")
    bank_write_conflict_cycles: Cost = Field(description="Added to a repeat that reads and writes one bank")

    scalar_op_cycles: Cost = Field(description="One step of plain C++: up to two operations that are independent")
    scalar_divide_cycles: Cost = Field(default=16, description="A scalar division or square root")
    call_cycles: Cost = Field(description="Issuing a vector instruction or a transfer")
    flag_cycles: Cost = Field(description="Issuing a flag, a barrier or a mode")
    flag_latency_cycles: Cost = Field(description="From a flag being set to its waiter going on")
    queue_call_cycles: Cost = Field(description="The bookkeeping in a queue call or InitBuffer")
    ub_access_cycles: Cost = Field(description="Issuing a GetValue on UB")
    ub_load_latency_cycles: Cost = Field(default=12, description="From a GetValue on UB until its value can be used")
    ub_store_cycles: Cost = Field(default=5, description="A SetValue on UB")
    gm_hit_cycles: Cost = Field(description="GetValue or SetValue on a cached line of GM")
    gm_miss_ns: Cost = Field(description="Filling a scalar cache line, beyond the time of a load")

    vf_start_cycles: Cost = Field(default=35, description="Starting and ending a vector function of the 950")
    vf_queue_entries: int = Field(default=58, ge=1, le=128, description="Its instructions that can wait for operands")
    vf_forwarding_cycles: Cost = Field(default=2, description="How long before its end a result can be used")
    vf_loop_cycles: Cost = Field(default=6, le=1000, description="Setting one of its loops up")
    vf_barrier_cycles: Cost = Field(default=10, le=1000, description="What a LocalMemBar adds to the wait")

    simt_start_cycles: Cost = Field(default=100, description="Starting and ending a block of SIMT threads on the 950")
    simt_warp_cycles: Cost = Field(default=1, description="Starting one of its warps")
    simt_issue_cycles: Cost = Field(default=0.35, description="Issuing one instruction for a warp")
    simt_step_cycles: Cost = Field(default=4, description="From one instruction of a warp to its next")
    simt_barrier_cycles: Cost = Field(default=30, description="asc_syncthreads, after the last warp arrives")
    simt_bank_cycles: Cost = Field(default=2, description="One turn of a warp at UB's banks or at a cached line")
    simt_line_cycles: Cost = Field(default=3, description="Sending a warp's request for 128 B of GM")
    simt_ub_latency_cycles: Cost = Field(default=30, description="A warp's wait for UB, or for a cached line")
    simt_gm_latency_cycles: Cost = Field(default=350, description="A warp's wait for L2")
    simt_ub_atomic_cycles: Cost = Field(default=1.25, description="One lane's atomic on a bank of UB")
    simt_atomic_ns: Cost = Field(default=175, description="One lane's atomic on a 128 B line of GM")
    simt_merged_atomic_ns: Cost = Field(default=60, description="The same for a warp, where its lanes merge")

    mmad_fractal_cycles: Rate = Field(default=1, description="One fractal of A times one of B; float takes twice that")
    mmad_latency_cycles: Cost = Field(default=60, description="From an Mmad's last step until its sums are there")
    cube_issue_cycles: Cost = Field(default=2, description="What each Mmad, and each load from L1, adds")
    l0a_fractal_cycles: Rate = Field(default=2, description="Moving 512 B from L1 to L0A")
    l0b_fractal_cycles: Rate = Field(default=4, description="Moving 512 B from L1 to L0B")
    l0_load_latency_cycles: Cost = Field(default=23, description="From such a load's last step until it has arrived")
    fixpipe_fractal_cycles: Rate = Field(default=4, description="Moving 256 sums from L0C to L1")
    fixpipe_gm_fractal_cycles: Cost = Field(default=8, description="Moving 256 sums from L0C to GM, at best")
    nz_odd_block_cycles: Cost = Field(
        default=2, description="Loading 32 B as Nz, from a row that is not aligned to that"
    )
    cube_transfer_cost: Rate = Field(
        default=0.71, description="A cube core's time for a transfer, over a vector core's"
    )
    matmul_start_cycles: Cost = Field(
        default=2000, description="The Matmul library's scalar work before its first step"
    )
    matmul_norm_step_cycles: Cost = Field(default=350, description="The Matmul library's scalar work for a step of K")
    matmul_mdl_step_cycles: Cost = Field(default=150, description="The same under CFG_MDL")
    cross_flag_ns: Cost = Field(default=400, description="From a flag being set until another core sees it")

    @model_validator(mode="after")
    def _select_takes_from_ub(self) -> Self:
        if self.ub_bytes_with_select > self.ub_bytes:
            raise ValueError("ub_bytes_with_select cannot be more than ub_bytes")
        return self

    def __hash__(self) -> int:
        return hash((self.name, *self.parameters().values()))

    @property
    def arch(self) -> int:
        """`__NPU_ARCH__`."""
        return HARDWARE.arch_of(self.family)

    @property
    def architecture(self) -> Architecture:
        return HARDWARE.architectures[self.arch]

    @property
    def cube_cores(self) -> int:
        """The cube cores that run at once. 0 where the simulator lacks this chip's."""
        cores = self.architecture.cores
        return max(1, self.vector_cores // cores["vector"].in_group) * cores["cube"].in_group if "cube" in cores else 0

    @property
    def memory_bytes(self) -> dict[str, int]:
        """The size of each memory inside a core, by name."""
        sizes = (item for core in self.architecture.cores.values() for item in core.memories.items())
        return {name: getattr(self, size) if isinstance(size, str) else size for name, size in sizes}

    def figures(self) -> dict[str, Any]:
        """What a space's expressions can name: the fields, `cube_cores`, and memories such as `l1_bytes`."""
        sizes = {f"{name.lower()}_bytes": self.memory_bytes.get(name, 0) for name in HARDWARE.memories}
        return self.model_dump() | sizes | {"cube_cores": self.cube_cores}

    def parameters(self) -> dict[str, float]:
        """Every figure that the simulator uses, by name."""
        return {name: getattr(self, name) for name in PARAMETERS}

    def is_assumed(self, parameter: str) -> bool:
        """True where the figure is neither documented nor fitted."""
        return parameter not in self.origins or self.origins[parameter].basis == "assumed"

    def with_assumed_scaled(self, factor: float) -> "Chip":
        """The same chip with every assumed cost multiplied by `factor`, and every assumed rate or capacity divided.

        The cores and the shape of UB stay, since they decide what a kernel may do.
        """
        scaled: dict[str, float] = {}
        for name, value in self.parameters().items():
            if name in _LAYOUT or not self.is_assumed(name):
                continue
            if name in _CAPACITIES:
                least, most = _CAPACITIES[name]
                scaled[name] = min(max(round(value / factor), least), most)
            else:
                scaled[name] = value / factor if name.endswith(("_gb_s", "_mhz")) else value * factor
        return self.model_copy(update=scaled)

    def lower_bound_us(self, read_bytes: int, written_bytes: int, l2: str = "cold") -> float:
        """Launch cost, plus these bytes at the bandwidth of the narrowest level that they have to cross.

        Whatever fits in L2 can stay there: written bytes always, and read bytes too when L2 is warm.
        """
        kept_written = min(written_bytes, self.l2_bytes)
        kept_read = min(read_bytes, self.l2_bytes - kept_written) if l2 == "warm" else 0
        hbm_bytes = read_bytes - kept_read + (written_bytes - kept_written) * min(1, self.hbm_write_cost)
        moving_ns = max(
            hbm_bytes / self.hbm_gb_s,
            (kept_read + kept_written) / self.l2_gb_s,
            (kept_read / self.core_l2_gb_s + (read_bytes - kept_read) / self.core_hbm_gb_s) / self.vector_cores,
            written_bytes / self.core_store_gb_s / self.vector_cores,
        )
        return (self.launch_ns + moving_ns) / 1e3


PARAMETERS = tuple(name for name in Chip.model_fields if name not in ("name", "family", "soc_names", "origins"))
