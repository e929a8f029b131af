"""A table of hardware with more pipes than any chip has."""

from workbench.backends.sim.hardware_headers import headers
from workbench.chips.hardware import HARDWARE, Hardware
from workbench.toolchain.cache import built, key_of


def larger_hardware():
    """Nine pipes make more pairs than a 64-bit word holds."""
    table = HARDWARE.model_dump()
    for name in ("SPARE1", "SPARE2"):
        table["pipes"][name] = {"title": name, "profiler_name": name.lower(), "signals": ["MTE2"]}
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
