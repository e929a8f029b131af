"""The race detector against a model that keeps every byte of every access, and the whole happens-before relation.

A program grows one random step at a time. A step that races in the model must be reported at its lines, and is then
dropped; what is left at the end must come out clean.
"""

import random
import re
from collections import Counter
from dataclasses import astuple, dataclass
from pathlib import Path

import numpy as np
import pytest

import workbench as wb
from workbench.chips.hardware import HARDWARE
from workbench.launch.kernel import run_plan

SOURCE = Path(__file__).with_name("interpreter.cpp")
LINES = {
    match[1]: number
    for number, line in enumerate(SOURCE.read_text().splitlines(), 1)
    if (match := re.search(r"// op: ([a-z_]+)$", line))
}
S, V, MTE2, MTE3, ALL = *range(4), len(HARDWARE.pipes)
PIPES = {"load": MTE2, "store": MTE3, "atomic": MTE3, "vector": V, "ub_get": S, "ub_set": S, "gm_get": S, "gm_set": S}
EVERY_BLOCK = -1
PAGE_BYTES = 4096  # the shadow of GM is kept in pages, so the programs work on both sides of a boundary
STEPS = 90


@dataclass(frozen=True)
class Step:
    op: str
    block: int
    ub: int = 0
    gm: int = 0
    bytes: int = 0
    bursts: int = 0
    ub_gap: int = 0
    gm_gap: int = 0
    source: int = 0
    mask: int = 0

    def touches(self):
        """The memory, the bytes, and whether they are written."""
        padded = -(-self.bytes // 32) * 32

        def bursts(start, length, pitch):
            return {start + burst * pitch + byte for burst in range(self.bursts) for byte in range(length)}

        def lanes(start, block_pitch, repeat_pitch):
            active = [byte for byte in range(64) if self.mask >> byte // 2 & 1]
            places = [byte // 32 * block_pitch + byte % 32 for byte in active]
            return {start + repeat * repeat_pitch + place for repeat in range(self.bursts) for place in places}

        if self.op == "vector":
            return [("ub", lanes(self.source, 32, 64), False), ("ub", lanes(self.ub, 32 + 32 * self.ub_gap, 128), True)]
        if PIPES[self.op] == S:
            return [(self.op[:2], {self.ub if self.op[:2] == "ub" else self.gm}, self.op.endswith("set"))]
        loads = self.op == "load"
        in_ub = bursts(self.ub, padded if loads else self.bytes, padded + 32 * self.ub_gap)
        return [("ub", in_ub, loads), ("gm", bursts(self.gm, self.bytes, self.bytes + self.gm_gap), not loads)]


class Model:
    """For each pipe of each block, the set of accesses that have finished before it starts anything more."""

    def __init__(self, blocks, auto_sync):
        self.auto_sync = auto_sync
        self.accesses = []
        self.finished = [[set() for _ in range(4)] for _ in range(blocks)]
        self.flags = {}

    def issued(self, block, pipes):
        own = {n for n, (step, _) in enumerate(self.accesses) if step.block == block and PIPES[step.op] in pipes}
        return own.union(*(self.finished[block][pipe] for pipe in pipes))

    def learn(self, block, pipe, accesses):
        for learner in range(4) if pipe == S else [pipe]:
            self.finished[block][learner] |= accesses

    def synchronise(self, step):
        block, pair = step.block, (step.block, step.ub, step.gm)
        if step.op == "set":
            self.flags[pair] = self.issued(block, [step.ub])
        elif step.op == "wait":
            self.learn(block, step.gm, self.flags.pop(pair))
        elif step.op == "barrier" and step.ub != ALL:
            self.learn(block, step.ub, self.issued(block, [step.ub]))
        elif block == EVERY_BLOCK:
            for each in range(len(self.finished)):
                self.learn(each, S, set(range(len(self.accesses))))
        else:
            self.learn(block, S, self.issued(block, range(4)))
            if step.op == "await":
                self.learn(block, S, self.finished[1 - block][S])

    def access(self, step):
        """The races that the step would make, as (kind, buffer, lines). It is added only if there are none."""
        pipe, touches, races, stalls = PIPES[step.op], step.touches(), set(), set()
        for number, (earlier, earlier_touches) in enumerate(self.accesses):
            if number in self.finished[step.block][pipe]:
                continue
            other_pipe, lines = PIPES[earlier.op], frozenset((LINES[step.op], LINES[earlier.op]))
            for memory, places, writes in touches:
                for other_memory, other_places, wrote in earlier_touches:
                    if memory != other_memory or not (writes or wrote):
                        continue
                    conflicts = places & other_places and not (memory == "gm" and step.op == earlier.op == "atomic")
                    if earlier.block != step.block:
                        shares_line = {byte // 64 for byte in places} & {byte // 64 for byte in other_places}
                        if memory == "gm" and conflicts:
                            races.add(("core_race", "memory", lines))
                        if memory == "gm" and writes and wrote and shares_line and "gm_set" in (step.op, earlier.op):
                            races.add(("cache_line_conflict", "memory", lines))
                    elif not conflicts or pipe == other_pipe == S or earlier.op == "gm_get":
                        continue
                    elif self.auto_sync and pipe == S:
                        stalls.add(other_pipe)
                    elif not (self.auto_sync and (other_pipe == S or pipe == other_pipe == V)):
                        races.add(("pipe_race", "memory" if memory == "gm" else "dataBuf", lines))
        if not races:
            # One flag can stand for another that it is ordered after, and which comes first is the compiler's choice.
            if len(stalls) > 1:
                return None
            self.learn(step.block, S, self.issued(step.block, stalls))
            self.accesses.append((step, touches))
        return races


def draw_access(rng, block):
    return Step(
        op := rng.choice(["load", "load", "store", "atomic", "vector", *PIPES]),
        block,
        ub=rng.randrange(512) if op.startswith("ub") else 32 * rng.randrange(16),
        gm=PAGE_BYTES + rng.randrange(-160, 160),
        bytes=rng.choice([1, 2, 7, 31, 32, 33, 70]),
        bursts=rng.choice([1, 1, 2, 3]),
        ub_gap=rng.randrange(2),
        gm_gap=rng.choice([0, 1, 40]),
        source=32 * rng.randrange(16),
        mask=rng.choice([1, 0xFFFF, 0x7FFF_FFFF, rng.randrange(1, 1 << 31)]),
    )


def draw_synchronisation(rng, model, block, between_cores, event):
    if between_cores and rng.random() < 0.25:
        op = rng.choice(between_cores)
        if op == "signal":
            return [Step("signal", block, source=event), Step("await", 1 - block, source=event)]
        return [Step(op, EVERY_BLOCK)]
    if rng.random() < 0.15:
        return [Step("barrier", block, ub=rng.choice([V, MTE2, MTE3, MTE3, ALL]))]
    if model.flags and rng.random() < 0.6:
        return [Step("wait", *rng.choice(sorted(model.flags)))]
    pair = (block, *rng.sample(range(4), 2))
    return [Step("wait" if pair in model.flags else "set", *pair)]


def simulated_races(steps, blocks, auto_sync, seed):
    program = np.array([(list(LINES).index(step.op), *astuple(step)[1:]) for step in steps], np.int32)
    memory, words = wb.InOut(np.zeros(2 * PAGE_BYTES, np.int8)), wb.InOut(np.zeros(16 * (STEPS + 3), np.int32))
    launch = wb.Launch(wb.Kernel(SOURCE, auto_sync=auto_sync), program, len(steps), memory, words, blocks=blocks)
    run = run_plan(launch, waive="overlap", schedule_seed=seed, advice=False)
    # The model keeps no values, so to it two equal stores are a race like any other.
    kinds = {item.kind: item.kind for item in run.findings if item.severity == "error"} | {
        "repeated_store": "core_race"
    }
    races = [item for item in run.findings if item.kind in kinds]
    return {(kinds[item.kind], item.buffer, frozenset((item.line, item.other_line))) for item in races}


@pytest.mark.slow
@pytest.mark.parametrize("auto_sync", [True, False])
@pytest.mark.parametrize(
    ("blocks", "between_cores"),
    [
        (1, []),
        (2, ["signal", "signal", "sync_all", "software_sync_all"]),
        (3, ["sync_all"]),
        (4, ["software_sync_all"]),
    ],
)
def test_races_are_exactly_the_models(blocks, between_cores, auto_sync):
    verdicts = Counter()
    for seed in range(4):
        rng, model, steps = random.Random(f"{blocks} {auto_sync} {seed}"), Model(blocks, auto_sync), []
        for event in range(3, STEPS + 3):
            block = rng.randrange(blocks)
            if rng.random() < 0.35:
                for step in draw_synchronisation(rng, model, block, between_cores, event):
                    model.synchronise(step)
                    steps.append(step)
            elif races := model.access(step := draw_access(rng, block)):
                found = simulated_races([*steps, step], blocks, auto_sync, seed)
                assert found, (seed, races, [*steps, step])
                assert found <= races, (seed, [*steps, step])
                verdicts.update((kind, buffer) for kind, buffer, _ in found)
            elif races is not None:
                steps.append(step)
        assert simulated_races(steps, blocks, auto_sync, seed) == set(), (seed, steps)
    assert verdicts["pipe_race", "dataBuf"] > 0
    assert verdicts["core_race" if blocks > 1 else "pipe_race", "memory"] > 0
