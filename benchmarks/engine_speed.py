"""How fast the simulator is, with every check on. Run it on an idle machine: `python benchmarks/engine_speed.py`."""

import argparse
import contextlib
import os
import re
import resource
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_limits

import workbench as wb
from workbench.backends.sim.unit import unit_text
from workbench.build.library import build_kernel
from workbench.launch.binding import bind
from workbench.launch.kernel import run_plan
from workbench.toolchain.cache import cache_folder
from workbench.toolchain.compiler import compiler

SOURCE = Path(__file__).with_name("kernels") / "engine_speed.cpp"
BLOCKS = 40
SCATTERING_STEP = 2_654_435_761
clock_s: Callable[[], float] = time.perf_counter


def cpu_s() -> float:
    """Of this process and its children. An engine counts once the thread that waits for it has ended."""
    for thread in threading.enumerate():
        if thread.name.endswith("(wait)"):
            thread.join()
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.process_time() + children.ru_utime + children.ru_stime


def medians_s(*calls: Callable[[], object], rounds: int = 7) -> list[float]:
    """The calls take turns, so that a change in the machine's speed falls on all of them."""
    times: list[list[float]] = [[] for _ in calls]
    for _ in range(rounds + 1):
        for call, taken in zip(calls, times, strict=True):
            start = clock_s()
            call()
            taken.append(clock_s() - start)
    return [statistics.median(taken[1:]) for taken in times]


def checked(run: wb.Run) -> wb.Run:
    if run.status != "ok":
        sys.exit("\n".join(map(str, run.findings)))
    return run


def softmax(
    rows: int, entry: str = "row_softmax", chip: str = "910B3"
) -> tuple[Callable[[], wb.Run], Callable[[], object]]:
    x = np.random.default_rng(0).standard_normal((rows, 256), np.float32)
    kernel = wb.Kernel(SOURCE, entry)

    def with_numpy() -> object:
        exps = np.exp(x - x.max(axis=1, keepdims=True))
        return exps / exps.sum(axis=1, keepdims=True)

    return lambda: checked(kernel.run(x, wb.Out(x.shape, np.float32), rows, blocks=BLOCKS, chip=chip)), with_numpy


def copies(pieces: int, step: int = 1, passes: int = 1) -> Callable[[], wb.Run]:
    """Makes `pieces * (passes + 1)` copies."""
    x, kernel = np.ones((pieces, 8), np.float32), wb.Kernel(SOURCE, "tiny_copies")
    return lambda: checked(kernel.run(x, wb.Out(x.shape, np.float32), pieces, step, passes, blocks=BLOCKS))


def product(size: int, values: bool) -> tuple[Callable[[], wb.Run], Callable[[], object]]:
    """A float16 product on the 20 cube cores, in base blocks of 128 x 256 x 64."""
    wide = np.random.default_rng(0).random((size, size), np.float32)
    half, kernel = wide.astype(np.float16), wb.Kernel(SOURCE.with_name("product.cpp"))
    sizes = {"M": size, "N": size, "Ka": size, "Kb": size, "singleCoreM": 128, "singleCoreN": 256, "singleCoreK": size}
    steps = {"baseM": 128, "baseN": 256, "baseK": 64, "stepM": 1, "stepN": 1, "stepKa": 4, "stepKb": 4}
    depths = {"depthA1": 8, "depthB1": 8, "dbL0A": 2, "dbL0B": 2, "dbL0C": 1}
    arguments = half, half.copy(), wb.Out(half.shape, np.float16), wb.Tiling("TCubeTiling", **sizes, **steps, **depths)
    other = wide.copy()
    return lambda: checked(kernel.run(*arguments, blocks=20, values=values, timeout_s=600)), lambda: wide @ other


def report(name: str, figure: str, target: str) -> None:
    print(f"{name:<46} {figure:<44} target: {target}", flush=True)


def against_numpy() -> None:
    simulated_s, numpy_s = medians_s(*softmax(16384), rounds=21)
    figure = f"{simulated_s / numpy_s:.2f}x ({simulated_s * 1e3:.1f} ms, {numpy_s * 1e3:.1f} ms)"
    report("Softmax 16384 x 256, against NumPy", figure, "at most 1.5x")


def registers() -> None:
    simulated_s, numpy_s = medians_s(*softmax(16384, "register_softmax", "950PR"), rounds=21)
    figure = f"{simulated_s / numpy_s:.2f}x ({simulated_s * 1e3:.1f} ms, {numpy_s * 1e3:.1f} ms)"
    report("The same in the 950's registers", figure, "at most 4x")


def threads() -> None:
    """Every tensor may be written, as in a program, so every access is checked for races too."""
    count, kernel = 1 << 22, wb.Kernel(SOURCE.with_name("threads.cpp"))
    tensors = [wb.InOut(np.ones(count, np.float32)) for _ in range(3)]
    for name, step in (("Checked SIMT loads and stores", 1), ("  with every third one scattered", SCATTERING_STEP)):
        launch = wb.Launch(kernel, *tensors, np.uint32(count), np.uint32(step), blocks=56, threads=1024)
        [taken_s] = medians_s(partial(run_on_950, launch), rounds=3)
        report(name, f"{3 * count / taken_s / 1e6:.0f} million a second", "20 million")


def run_on_950(launch: wb.Launch) -> wb.Run:
    return checked(run_plan(launch, chip="950PR", advice=False))


def against_numpy_product(name: str, size: int, values: bool, rounds: int, target: str) -> None:
    with threadpool_limits(1):
        simulated_s, numpy_s = medians_s(*product(size, values), rounds=rounds)
    report(name, f"{simulated_s / numpy_s:.2f}x ({simulated_s:.3f} s, {numpy_s:.3f} s)", target)


def small_product() -> None:
    against_numpy_product("Product of 1024 cubed, against NumPy", 1024, True, 15, "at most 8x")


def large_product() -> None:
    against_numpy_product("Product of 8192 cubed without values", 8192, False, 1, "at most 1x")
    tensor_bytes = 3 * 2 * 8192**2
    share = peak_kib(product(8192, False)[0]) * 1024 / tensor_bytes
    report("  and the engine's peak memory", f"{share:.0%} of the tensors' bytes", "well below them")


def copy_rates() -> None:
    pieces, cores = 1 << 20, os.sched_getaffinity(0)
    os.sched_setaffinity(0, {min(cores)})
    in_order_s, scattered_s = medians_s(copies(pieces), copies(pieces, SCATTERING_STEP), rounds=3)
    os.sched_setaffinity(0, cores)
    report("32 B copies in order, on one host core", f"{2 * pieces / in_order_s / 1e6:.1f} million a second", "3")
    report("32 B copies at scattered addresses", f"{2 * pieces / scattered_s / 1e6:.1f} million a second", "1")


def rebuilding() -> None:
    space, host = wb.Space.load("graph_softmax"), compiler()
    inputs = space.operator.inputs(space.workloads[0], np.random.default_rng(0))
    (launch,) = space.plan(inputs, space.config())
    cutoffs = iter(range(2000, 3000))

    def rebuild() -> None:
        constants = {**launch.kernel.constants, "LARGE_TASK_CUTOFF": next(cutoffs)}
        binding = bind(
            wb.Launch(wb.Kernel(launch.kernel.path, launch.kernel.entry, constants=constants), *launch.args), space.chip
        )
        build_kernel(binding, unit_text(binding, None), space.chip, debug=False)

    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "regex.cpp").write_text("#include <regex>\n")
        rebuild_s, regex_s = medians_s(rebuild, lambda: host.run(["-O2", "-c", "regex.cpp"], Path(folder)))
    figure = f"{rebuild_s / regex_s:.2f}x ({rebuild_s:.2f} s, {regex_s:.2f} s)"
    report("Rebuilding GraphSoftmax, against <regex>", figure, "at most 1x")


def peak_kib(call: Callable[[], object]) -> int:
    """The most memory that the engine's process holds during a call, sampled from /proc."""
    peak = 0
    with ThreadPoolExecutor(1) as pool:
        running = pool.submit(call)
        while not running.done():
            with contextlib.suppress(OSError):
                children = " ".join(file.read_text() for file in Path("/proc/self/task").glob("*/children"))
                for child in children.split():
                    found = re.search(
                        r"Name:\twbsim\n.*VmHWM:\s*(\d+)", Path("/proc", child, "status").read_text(), re.S
                    )
                    peak = max(peak, int(found[1]) if found else 0)
        running.result()
    return peak


def scaling() -> None:
    small_s, large_s = medians_s(softmax(8192)[0], softmax(81920)[0])
    report("Ten times the elements", f"{large_s / small_s:.1f}x the time", "at most 11x")
    few, many = copies(1 << 18), copies(1 << 18, passes=19)
    few_s, many_s = medians_s(few, many, rounds=3)
    report("Ten times the instructions", f"{many_s / few_s:.1f}x the time", "at most 11x")
    report("  and the engine's peak memory", f"{peak_kib(many) / peak_kib(few):.2f}x", "flat")
    for name, run in {"softmax": softmax(16384)[0](), "scattered copies": copies(1 << 18, SCATTERING_STEP)()}.items():
        assert run.breakdown
        share = run.breakdown.shadow_bytes / run.outputs[0].nbytes
        report(f"Shadow state for {name}", f"{share:.1%} of the writable bytes", "at most 50%")


def two_workers() -> None:
    """Each side has an empty kernel cache, so it builds as a first sweep does."""
    space = wb.Space.load("graph_softmax")

    def sweep(jobs: int) -> None:
        with tempfile.TemporaryDirectory() as folder:
            Path(folder, "engines").symlink_to(Path(shared, "engines"))
            os.environ["WORKBENCH_CACHE"] = folder
            wb.tune(space, trials=60, seed=0, jobs=jobs, out=Path(folder, "study"))
        os.environ["WORKBENCH_CACHE"] = shared

    shared = os.environ["WORKBENCH_CACHE"]
    taken_s = []
    for jobs in (1, 2):
        start = time.perf_counter()
        sweep(jobs)
        taken_s.append(time.perf_counter() - start)
    figure = f"{taken_s[0] / taken_s[1]:.2f}x ({taken_s[0]:.1f} s, {taken_s[1]:.1f} s)"
    report("Two workers against one, 60 trials", figure, "1.8x")


def first_sweep() -> None:
    with tempfile.TemporaryDirectory() as folder:
        command, start = [sys.executable, "-m", "workbench", "tune", "graph_softmax", "--out", "study"], clock_s()
        environment = {**os.environ, "WORKBENCH_CACHE": str(Path(folder, "cache"))}
        subprocess.run(command, cwd=folder, env=environment, stdout=subprocess.DEVNULL, check=True)
        report("A first sweep, from an empty cache", f"{clock_s() - start:.0f} s", "under 120 s")


if __name__ == "__main__":
    BENCHMARKS = {
        one.__name__: one
        for one in (
            against_numpy,
            registers,
            threads,
            small_product,
            large_product,
            copy_rates,
            rebuilding,
            scaling,
            two_workers,
            first_sweep,
        )
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help=f"of {', '.join(BENCHMARKS)}; all by default")
    parser.add_argument("--cpu", action="store_true", help="count CPU time, for a busy machine (not in two_workers)")
    options = parser.parse_args()
    if unknown := set(options.names) - BENCHMARKS.keys():
        parser.error(f"there is no benchmark {min(unknown)}")
    if options.cpu:
        clock_s = cpu_s
    with tempfile.TemporaryDirectory() as cache:
        Path(cache, "engines").symlink_to(cache_folder("engines"))
        os.environ["WORKBENCH_CACHE"] = cache
        softmax(64)[0]()
        for chosen in options.names or BENCHMARKS:
            BENCHMARKS[chosen]()
