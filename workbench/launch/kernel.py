"""Running kernels: one at a time with `Kernel.run`, or a plan of launches with `run_plan`."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from workbench import chips
from workbench.errors import MachineFault, WorkbenchError
from workbench.launch import backends
from workbench.launch.arguments import Argument, Out
from workbench.launch.findings import Waiver, finding
from workbench.launch.four_bits import PackedOut
from workbench.launch.plan import Launch, Options, tensors_of
from workbench.launch.program import Program
from workbench.launch.run import Run


class Kernel(Program):
    """Ascend C source, an entry point, and overrides of its constants.

    `constants` overrides named `constexpr` or `#define` values in a copy of the source and its local headers, and
    `defines` are `-D` flags. `auto_sync=False` runs it as if built with `--cce-auto-sync=off`.
    """

    def run(
        self,
        *args: Argument,
        blocks: int | Sequence[int] = 1,
        threads: int | Sequence[int] | None = None,
        dynamic_ub_bytes: int = 0,
        chip: chips.ChipLike = chips.DEFAULT_CHIP,
        l2: str = "cold",
        timeout_s: float = 60,
        backend: str = "sim",
        waive: str | Iterable[str] = (),
        schedule_seed: int = 0,
        explain: bool = False,
        values: bool = True,
    ) -> Run:
        """Launch the kernel once. A kernel that fails gives a `Run` that says why. Only a wrong use raises.

        `waive` names kinds of finding to accept. A `schedule_seed` other than 0 permutes the order of the blocks.
        `explain=True` keeps a timeline, and gives advice however long the run. `values=False` checks and times the
        launch without its arithmetic, and gives no outputs. `threads` is for a pure SIMT kernel of the 950, and
        `dynamic_ub_bytes` is the size of an `extern __ubuf__` array.
        """
        return run_plan(
            Launch(self, *args, blocks=blocks, threads=threads, dynamic_ub_bytes=dynamic_ub_bytes),
            backend=backend,
            chip=chip,
            l2=l2,
            timeout_s=timeout_s,
            waive=waive,
            schedule_seed=schedule_seed,
            explain=explain,
            values=values,
        )


def run_plan(
    launches: Launch | Sequence[Launch],
    *,
    backend: str = "sim",
    chip: chips.ChipLike = chips.DEFAULT_CHIP,
    l2: str = "cold",
    timeout_s: float = 60,
    waive: str | Iterable[Waiver] = (),
    schedule_seed: int = 0,
    explain: bool = False,
    advice: bool | None = None,
    debug: bool = False,
    values: bool = True,
) -> Run:
    """Run launches one after another. They share L2, and the latency is their sum."""
    plan = (launches,) if isinstance(launches, Launch) else tuple(launches)
    if not plan or not all(isinstance(launch, Launch) for launch in plan):
        raise WorkbenchError("A plan is one wb.Launch, or a sequence of at least one.")
    waived = (waive,) if isinstance(waive, str) else tuple(waive)
    options = Options(chips.chip(chip), l2, timeout_s, waived, schedule_seed, explain, advice, debug, values)
    runner = backends.get(backend)
    try:
        run = runner.run(plan, options)
    except MachineFault as fault:
        return Run("aborted", options.chip.name, backend, runner.measured, findings=(finding("aborted", str(fault)),))
    outs = (one for one in tensors_of(plan) if isinstance(one, Out))
    outputs = (
        out.unpacked(data) if isinstance(out, PackedOut) else data for data, out in zip(run.outputs, outs, strict=False)
    )
    return replace(run, outputs=tuple(outputs))
