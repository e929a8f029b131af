"""The table of hardware and the parameters of a profile, as C++. `make hardware` writes the two headers again."""

from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from workbench.chips.hardware import HARDWARE, Hardware
from workbench.chips.profile import PARAMETERS

FOLDER = Path(__file__).parent
_HEADERS = ("include/wbsim/hardware.h", "engine/machine/architectures.h")


def headers(hardware: Hardware) -> dict[str, str]:
    """The text of each, by its path under the simulator's folder."""
    environment = Environment(
        loader=FileSystemLoader(FOLDER / "templates"),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters["constant"] = lambda name: f"k{name.capitalize()}"
    return {
        path: environment.get_template(f"{Path(path).name}.jinja").render(hardware=hardware, parameters=PARAMETERS)
        for path in _HEADERS
    }


if __name__ == "__main__":
    for path, text in headers(HARDWARE).items():
        (FOLDER / path).write_text(text, encoding="utf-8")
