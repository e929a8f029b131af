"""Running a bundled operator on given inputs, with its tuned config."""

import contextlib
import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from typing import Any, TypeVar, cast

from numpy.typing import NDArray

from workbench import bundled, chips
from workbench.errors import WorkbenchError
from workbench.export.config import TunedConfig
from workbench.hosts.config import Config, Value
from workbench.hosts.operator import Infeasible, load_operator
from workbench.launch.plan import Launch
from workbench.ops.card import on_card
from workbench.space.space import Space

ConfigPath = str | os.PathLike[str]
TIMEOUT_S = 3600
_Planned = TypeVar("_Planned")


class KernelFailed(RuntimeError):
    """A bundled kernel broke a rule on legal input. That is a fault of ours, and no formula should hide it."""


@dataclass(frozen=True)
class Tuned:
    name: str
    chip: chips.Chip | None
    own: TunedConfig | None

    @classmethod
    def of(cls, name: str, chip: chips.ChipLike | None, config: ConfigPath | None) -> "Tuned":
        own = None if config is None else TunedConfig.load(config)
        if own is not None and own.space != name:
            raise WorkbenchError(f"{config} was tuned for {own.space}, and this operator needs {name}.")
        return cls(name, None if chip is None else _space(name, chips.chip(chip)).chip, own)

    @property
    def space(self) -> Space:
        """For the card's own chip, where the operands are on one."""
        card = on_card.get()
        return _space(self.name, self.chip if card is None else card.chip)

    @property
    def exported(self) -> TunedConfig:
        return self.own or _bundled_config(self.name, self.space.chip.name)

    def run(self, inputs: dict[str, Any], **shape: Any) -> NDArray[Any]:
        """`shape` describes the inputs as the space's workloads do."""
        return self.launch(self.first_feasible(lambda config: self.space.plan(inputs, config), shape))

    def run_companion(self, class_name: str, inputs: dict[str, Any]) -> NDArray[Any]:
        """Runs another operator of the same file, such as the backward pass, which is not tuned."""
        operator = load_operator(self.space.operator_file, class_name)
        planned = operator.plan(inputs, self.space.config(), self.space.chip)
        return self.launch([planned] if isinstance(planned, Launch) else planned)

    def launch(self, launches: Sequence[Launch]) -> NDArray[Any]:
        """The first output. On a card it is a tensor."""
        if card := on_card.get():
            return cast("NDArray[Any]", card.launch(launches)[0])
        run = self.space.launch(launches, advice=False, timeout_s=TIMEOUT_S)
        if run.status != "ok":
            raise KernelFailed("\n".join([f"{self.space.name} is {run.status}:", *map(str, run.findings)]))
        return run.outputs[0]

    def first_feasible(
        self, attempt: Callable[[Config], _Planned], shape: Mapping[str, Any], pinned: Mapping[str, Value] | None = None
    ) -> _Planned:
        """Tries the config for this range of shapes, then the best single config, then the space's default."""
        *preferred, last = (self.space.grid.config({**knobs, **(pinned or {})}) for knobs in self._candidates(shape))
        for config in preferred:
            with contextlib.suppress(Infeasible):
                return attempt(config)
        return attempt(last)

    def _candidates(self, shape: Mapping[str, Any]) -> Iterator[Mapping[str, Value]]:
        exported = self.exported
        is_described = all(name in shape for one in exported.ranges for name in (*one.exact, *one.low))
        if is_described and (selection := exported.select(self.space.chip, **shape)):
            yield self._legal_here(selection.knobs)
        yield self._legal_here(exported.knobs)
        yield {}

    def _legal_here(self, knobs: Mapping[str, Value]) -> dict[str, Value]:
        """Another chip may lack a value, such as a count of blocks. That knob keeps its default."""
        known = self.space.knobs
        return {name: value for name, value in knobs.items() if name in known and value in known[name].values}


@cache
def _bundled_config(name: str, chip_name: str) -> TunedConfig:
    """The one that was tuned on this chip, if there is one."""
    general, own = (bundled.folder("results") / f"{stem}.json" for stem in (name, f"{name}-{chip_name}"))
    return TunedConfig.load(own if own.is_file() else general)


@lru_cache(maxsize=64)
def _space(name: str, chip: chips.Chip | None) -> Space:
    return Space.load(bundled.folder("search_spaces") / f"{name}.toml", chip)
