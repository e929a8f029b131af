"""Which constants of a project or a program are choices. Each is proved by running it: no name is taken on trust."""

import os
import re
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

from workbench.errors import MachineFault, WorkbenchError
from workbench.hosts.config import Config, Value
from workbench.hosts.native import UNTOUCHED, HostConstant, NativeHost
from workbench.hosts.workload import Workload
from workbench.launch.plan import Launch
from workbench.space.space import Space

MOST_TRIED = 16
MOST_TWINS = 3
_BUFFERS = re.compile(r"BUF(FER)?_?(NUM|COUNT|CNT)|NUM_BUF|BUFFERS|DOUBLE_BUF|STAGES|DEPTH|PING_?PONG")
_CHOICE = re.compile(
    r"TILE|CHUNK|UNROLL|THRESH|CUTOFF|BUCKET|RESERV|SPLIT|FACTOR|BUDGET|ROWS|SWIZZLE|SCHEDULER|_PER_(CORE|LOOP|TASK|ITER)"
)
_RESERVE = re.compile(r"RESERV")
# Places in an OpDef, keys, and facts about types and the chip. Trying one would only cost a build.
_FACT = re.compile(
    r"(^|_)(IDX|INDEX|DIMS?\d*|AXIS|ATTR|KEY|MODE|D?TYPE|FORMAT|ZERO|ONE|TWO|THREE|FOUR|EIGHT|MASK|REP(EAT)?|STRIDE"
    r"|BITS?|B(8|16|32|64)|(FP?|BF|U?INT|FLOAT)(8|16|32|64)|FLOATS?|HAL(F|VES)|BLK|ALIGN\w*|WORK_?SPACE|PER_BLOCK"
    r"|(BLOCK|BYTE)_(SIZE|BYTES?|BLOCK)|(NUM|CONST|DIGIT|VALUE)_?\d+)(_|$)"
)


@dataclass(frozen=True)
class Proved:
    name: str
    constants: tuple[str, ...]
    values: tuple[Value, ...]
    found: HostConstant
    effect: str


@dataclass(frozen=True)
class _Candidate:
    target: str
    """The name that a knob gives for it."""
    constant: HostConstant
    value: int

    @property
    def words(self) -> str:
        """`kTileRows` as `TILE_ROWS`, and `TileShape[1]` as `TILE_SHAPE_1`."""
        name = re.sub(r"^[kg]_?(?=[A-Z])", "", self.constant.name.rpartition("::")[2])
        return re.sub(r"(?<=[a-z\d])(?=[A-Z])", "_", name.replace("[", "_")).upper().strip("_]")

    @property
    def place(self) -> str:
        """The `1]` of a template argument, and otherwise nothing."""
        return self.constant.name.partition("[")[2]

    @property
    def others(self) -> list[int]:
        """The values worth a search, nearest first."""
        value = self.value
        if isinstance(value, bool):
            return [not value]
        if _BUFFERS.search(self.words) and value <= 4:
            return [one for one in (2, 1, 3, 4) if one != value and one <= max(2, value)]
        if self.place and value < 8:  # such as a swizzle's width, or its direction
            return [one for one in (1, 2, 4, 8) if one != value] if value > 1 else [1 - value]
        if _RESERVE.search(self.words) or not value:
            return [one for one in dict.fromkeys((value // 2, 0, value * 2, 8192, 32_768)) if one != value]
        halved = [value // part for part in (2, 4, 8) if value % part == 0 or value // part >= 8]
        return [*halved[:1], value * 2, *halved[1:], value * 4]


def proved_knobs(space: Space, on_try: Callable[[str], object]) -> tuple[list[Proved], list[str]]:
    """The constants that change the tiling or the kernel and keep the results, and the names that were not tried."""
    host = space.operator
    assert isinstance(host, NativeHost)
    candidates = list(_candidates(host, space))
    prover = _Prover(space, host, candidates)

    def prove(candidate: _Candidate) -> Proved | None:
        on_try(candidate.target)
        return prover.prove(candidate)

    with ThreadPoolExecutor(min(os.cpu_count() or 1, 8)) as pool:
        results = [one for one in pool.map(prove, candidates[:MOST_TRIED]) if one]
    proved: list[Proved] = []
    for one in sorted(results, key=lambda one: -len(one.constants)):
        if not any(set(one.constants) & set(other.constants) for other in proved):
            proved.append(one)
    return proved, [one.target for one in candidates[MOST_TRIED:]]


def _candidates(host: NativeHost, space: Space) -> Iterator[_Candidate]:
    """The likeliest first. Only the operator's own: a constant of shared code would change other operators too."""
    home = space.operator_file if space.operator_file.is_dir() else space.operator_file.parent
    found = {
        one.spelling: _Candidate(one.spelling, one, one.value)
        for one in host.constants()
        if isinstance(one.value, int) and 0 <= one.value < 1 << 30 and one.file.is_relative_to(home)
    }
    likely = [one for one in found.values() if _BUFFERS.search(one.words) or _CHOICE.search(one.words)]
    yield from sorted(likely, key=lambda one: bool(_FACT.search(one.words)))
    rest = (one for one in found.values() if one not in likely and not _FACT.search(one.words))
    yield from sorted(rest, key=lambda one: one.value <= 1)


class _Prover:
    def __init__(self, space: Space, host: NativeHost, candidates: Sequence[_Candidate]) -> None:
        self._space, self._host, self._candidates = space, host, candidates
        self._workloads = [one for one in space.workloads if one.role == "search"]
        self._tilings = {one.name: host.tiling(space.inputs(one), UNTOUCHED) for one in self._workloads}
        self._launches: list[Launch] = []
        self._first = space.evaluate(self._workloads[0], UNTOUCHED, on_plan=self._launches.extend, advice=False)

    def prove(self, candidate: _Candidate) -> Proved | None:
        """With a twin of a like name if that passes; else alone; else, if alone it breaks, with any of equal value."""
        if candidate.place:
            return self._prove_argument(candidate)
        twins = [
            other
            for other in self._candidates
            if {other.constant.side, candidate.constant.side} == {"host", "kernel"} and other.value == candidate.value
        ]
        alike = [one for one in twins if _are_alike(one, candidate)][:1]
        if alike and candidate.constant.side == "kernel":
            return None  # Its twin's turn covers it.
        for group in ([candidate, *alike], [candidate], alike) if alike else ([candidate],):
            if effect := self._effect(group):
                return _proved(group, effect)
        if effect is None and candidate.constant.side == "host":
            for twin in [one for one in twins if one not in alike][:MOST_TWINS]:
                if effect := self._effect([candidate, twin]):
                    return _proved([candidate, twin], effect)
        return None

    def _prove_argument(self, candidate: _Candidate) -> Proved | None:
        """Tile shapes of one value at one place, such as L1's rows and L0's, are first tried as one choice."""
        same = [one for one in self._candidates if one is candidate or _are_one_side(one, candidate)]
        if same[0] is not candidate:
            return None  # The first one's turn covers it.
        for group in (same, *([one] for one in same if same[1:])):
            if effect := self._effect(group):
                return _proved(group, effect)
        return None

    def _effect(self, group: Sequence[_Candidate]) -> str | None:
        """What another value changes while the results stay right. Empty if nothing, and None if it breaks them."""
        effect: str | None = ""
        others = group[0].others
        # A threshold may lie far from every workload.
        for value in dict.fromkeys((*others[:2], *others[-2:])):
            config = Config({}, {}, {one.target: value for one in group})
            try:
                retiled = self._retiled(config)
                if retiled is None and (value not in others[:2] or self._is_host_only(group)):
                    continue
                launches: list[Launch] = []
                run = self._space.evaluate(retiled or self._workloads[0], config, on_plan=launches.extend, advice=False)
            except MachineFault:
                raise
            except WorkbenchError:
                continue
            if run.status != "ok":
                effect = None
            elif len(launches) != len(self._launches):
                return ""  # Such as how often a program repeats a launch to time it: fewer is no gain.
            elif retiled:
                return "the tiling" if self._is_host_only(group) else "the tiling and the kernel"
            elif (run.latency_us, run.ub_bytes) != (self._first.latency_us, self._first.ub_bytes):
                return "the kernel"
        return effect

    def _retiled(self, config: Config) -> Workload | None:
        tilings = ((one, self._host.tiling(self._space.inputs(one), config)) for one in self._workloads)
        return next((workload for workload, tiling in tilings if tiling != self._tilings[workload.name]), None)

    def _is_host_only(self, group: Sequence[_Candidate]) -> bool:
        """Where the host cannot say what it would do, only a run tells."""
        named = (one for one in self._host.constants() for member in group if one.is_named(member.target))
        return None not in self._tilings.values() and all(one.side == "host" for one in named)


def _are_alike(one: _Candidate, other: _Candidate) -> bool:
    return one.words == other.words or bool(_BUFFERS.search(one.words) and _BUFFERS.search(other.words))


def _are_one_side(one: _Candidate, other: _Candidate) -> bool:
    return (one.place, one.value) == (other.place, other.value) and "TILE" in one.words and "TILE" in other.words


def _proved(group: Sequence[_Candidate], effect: str) -> Proved:
    first = group[0]
    values = tuple(sorted({first.value, *first.others}))
    return Proved(first.words.lower(), tuple(one.target for one in group), values, first.constant, effect)
