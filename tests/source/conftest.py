import pytest

import workbench as wb
from workbench.launch.reader import read_kernel
from workbench.source import SourceTree


@pytest.fixture
def load(tmp_path):
    """Saves a main file and its headers in a folder with a space in its name, and loads them."""

    def load(main, **headers):
        folder = tmp_path / "my kernels"
        folder.mkdir(exist_ok=True)
        for name, text in {"kernel.asc": main, **{f"{name}.h": text for name, text in headers.items()}}.items():
            (folder / name).write_bytes(text if isinstance(text, bytes) else text.encode())
        return SourceTree.load(folder / "kernel.asc")

    return load


@pytest.fixture
def read(load):
    """The same, and then has the compiler read them."""
    return lambda main, **headers: read_kernel(load(main, **headers), wb.chip("910B3"), {}).reading
