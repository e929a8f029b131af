"""A table of hardware with more of everything than a vector core has."""

from workbench.backends.sim.hardware_headers import headers
from workbench.chips.hardware import HARDWARE, Hardware
from workbench.toolchain.cache import built, key_of


def larger_hardware():
    """Nine pipes make more pairs than a 64-bit word holds."""
    table = HARDWARE.model_dump()
    for name in ("MTE1", "M", "FIX", "SPARE1", "SPARE2"):
        table["pipes"][name] = {"title": name, "profiler_name": name.lower(), "signals": ["MTE2"]}
    table["memories"] |= {
        "L1": {"positions": ["A1", "B1"], "readers": ["MTE1", "MTE3"], "writers": ["MTE2", "FIX"]},
        "L0A": {"positions": ["A2"], "readers": ["M"], "writers": ["MTE1", "MTE2"]},
        "L0C": {"positions": ["CO1"], "readers": ["M", "FIX"], "writers": ["M"]},
    }
    table["architectures"][2201]["cores"]["cube"] = {
        "in_group": 1,
        "auto_sync": False,
        "pipes": ["S", "MTE2", "MTE3", "MTE1", "M", "FIX"],
        "memories": {"L1": 512 << 10, "L0A": 64 << 10, "L0C": 128 << 10},
    }
    return Hardware.model_validate(table)


def flags_for(hardware):
    """Compiler flags that put this table's headers ahead of the bundled ones."""
    texts = headers(hardware)

    def write(folder):
        for path, text in texts.items():
            (folder / path).parent.mkdir(parents=True)
            (folder / path).write_text(text)

    folder = built("test-hardware", key_of(*texts.values()), write)
    return ["-I", str(folder / "include"), "-I", str(folder / "engine")]
