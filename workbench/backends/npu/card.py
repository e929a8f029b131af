"""What a card says of itself, and the chip profile that goes with it."""

import re
from dataclasses import dataclass
from difflib import SequenceMatcher
from pathlib import Path

from workbench import chips
from workbench.chips import Chip
from workbench.chips.hardware import HARDWARE
from workbench.errors import BackendError

_FAMILIES = {pattern: family for one in HARDWARE.architectures.values() for family, pattern in one.families.items()}


def physical_ub_bytes(cann_home: Path, soc: str) -> int:
    """`ub_size` in the SoC's platform file, or 0. The 310B's file repeats the key in a later section."""
    for file in cann_home.glob(f"*-linux/data/platform_config/{soc}.ini"):
        if found := re.search(rb"\[AICoreSpec\][^[]*?^ub_size\s*=\s*(\d+)", file.read_bytes(), re.MULTILINE):
            return int(found[1])
    return 0


@dataclass(frozen=True)
class Card:
    soc: str
    cann: str
    """Empty where torch_npu is too old to tell, as are the three figures below."""
    torch_npu: str
    cube_cores: int = 0
    vector_cores: int = 0
    l2_bytes: int = 0
    physical_ub_bytes: int = 0
    """From CANN's platform file, and 0 where there is none."""

    @property
    def chip(self) -> Chip:
        """The nearest bundled profile of its family, with the card's own core count, L2 and UB."""
        family = next((family for pattern, family in _FAMILIES.items() if re.match(pattern, self.soc)), None)
        if family is None:
            raise BackendError(f"The card is a {self.soc}. Supported families: {', '.join(_FAMILIES.values())}.")
        known = [(soc, chip) for chip in map(chips.chip, chips.names()) for soc in chip.soc_names]
        _, nearest = max(
            (pair for pair in known if pair[1].family == family),
            key=lambda pair: SequenceMatcher(None, pair[0], self.soc).ratio(),
        )
        # A 310P runs vector kernels on its AI cores. What it calls vector cores are separate units.
        on_ai_cores = nearest.architecture.bisheng.task_type == "AICORE"
        own = {"vector_cores": self.cube_cores if on_ai_cores else self.vector_cores, "l2_bytes": self.l2_bytes}
        # A profile's UB is what a kernel may use, which on A2 is 256 B short of a whole number of KiB.
        own["ub_bytes"] = self.physical_ub_bytes and self.physical_ub_bytes - -nearest.ub_bytes % 1024
        chip = chips.chip(
            nearest, **{key: value for key, value in own.items() if value and value != getattr(nearest, key)}
        )
        if self.soc in chip.soc_names:
            return chip
        return chip.model_copy(update={"name": self.soc.removeprefix("Ascend"), "soc_names": (self.soc,)})
