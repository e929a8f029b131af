"""Tune Ascend C kernels, on a simulator or a Huawei NPU. Use it as `import workbench as wb`."""

import importlib
import sys
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from workbench import ops, views
    from workbench.chips import Chip, chip
    from workbench.errors import WorkbenchError
    from workbench.export.config import TunedConfig
    from workbench.kernel.arguments import InOut, Out, Tiling, Workspace
    from workbench.kernel.plan import Launch
    from workbench.kernel.run import Finding, Run
    from workbench.running import Kernel
    from workbench.space import precision
    from workbench.space.knobs import Config
    from workbench.space.operator import Infeasible, Operator
    from workbench.space.space import Space
    from workbench.space.workloads import Workload
    from workbench.tuning.search import Search, tune
    from workbench.tuning.study import Study
    from workbench.tuning.trial import Trial
    from workbench.widgets.live import tune_live
    from workbench.widgets.workbench import Workbench

# Names load on first use, so that running a kernel does not wait for Optuna or plotly.
_HOMES = {
    "chips": ("Chip", "chip"),
    "errors": ("WorkbenchError",),
    "export.config": ("TunedConfig",),
    "kernel.arguments": ("InOut", "Out", "Tiling", "Workspace"),
    "kernel.plan": ("Launch",),
    "kernel.run": ("Finding", "Run"),
    "running": ("Kernel",),
    "space.knobs": ("Config",),
    "space.operator": ("Infeasible", "Operator"),
    "space.space": ("Space",),
    "space.workloads": ("Workload",),
    "tuning.search": ("Search", "tune"),
    "tuning.study": ("Study",),
    "tuning.trial": ("Trial",),
    "widgets.live": ("tune_live",),
    "widgets.workbench": ("Workbench",),
}
_MODULES = {"ops": "ops", "precision": "space.precision", "views": "views"}

__all__ = [
    "Chip",
    "Config",
    "Finding",
    "InOut",
    "Infeasible",
    "Kernel",
    "Launch",
    "Operator",
    "Out",
    "Run",
    "Search",
    "Space",
    "Study",
    "Tiling",
    "Trial",
    "TunedConfig",
    "Workbench",
    "WorkbenchError",
    "Workload",
    "Workspace",
    "chip",
    "ops",
    "precision",
    "tune",
    "tune_live",
    "views",
]


def _load(name: str) -> Any:
    if name in _MODULES:
        return importlib.import_module(f"{__name__}.{_MODULES[name]}")
    for home, names in _HOMES.items():
        if name in names:
            return getattr(importlib.import_module(f"{__name__}.{home}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


if not TYPE_CHECKING:
    __getattr__ = _load


def __dir__() -> list[str]:
    return __all__


# In a notebook, records display as tables and %%ascendc works.
if "IPython" in sys.modules:
    importlib.import_module(f"{__name__}.widgets.session").register()
