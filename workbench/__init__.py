"""Tune Ascend C kernels, on a simulator or a Huawei NPU. Use it as `import workbench as wb`."""

import importlib
import sys
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from workbench import ops, views
    from workbench.chips import Chip, chip
    from workbench.errors import WorkbenchError
    from workbench.export.config import TunedConfig
    from workbench.hosts import precision
    from workbench.hosts.config import Config
    from workbench.hosts.operator import Infeasible, Operator
    from workbench.hosts.workload import Workload
    from workbench.launch.arguments import InOut, Out, Tiling, Workspace
    from workbench.launch.kernel import Kernel
    from workbench.launch.plan import Launch
    from workbench.launch.run import Finding, Run
    from workbench.space.space import Space
    from workbench.sweep.search import Search, tune
    from workbench.sweep.study import Study
    from workbench.tuning.trial import Trial
    from workbench.widgets.live import tune_live
    from workbench.widgets.workbench import Workbench

# Names load on first use, so that running a kernel does not wait for Optuna or plotly.
_HOMES = {
    "chips": ("Chip", "chip"),
    "errors": ("WorkbenchError",),
    "export.config": ("TunedConfig",),
    "launch.arguments": ("InOut", "Out", "Tiling", "Workspace"),
    "launch.plan": ("Launch",),
    "launch.run": ("Finding", "Run"),
    "launch.kernel": ("Kernel",),
    "hosts.config": ("Config",),
    "hosts.operator": ("Infeasible", "Operator"),
    "space.space": ("Space",),
    "hosts.workload": ("Workload",),
    "sweep.search": ("Search", "tune"),
    "sweep.study": ("Study",),
    "tuning.trial": ("Trial",),
    "widgets.live": ("tune_live",),
    "widgets.workbench": ("Workbench",),
}
_MODULES = {"ops": "ops", "precision": "hosts.precision", "views": "views"}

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
