"""Huawei's kernels, from the PyPI packages mx-driving and mx-driving-a5. They are cached, and never installed."""

import hashlib
import subprocess
import sys
import zipfile
from dataclasses import dataclass
from pathlib import Path

import workbench as wb
from workbench.toolchain.cache import built

# Only its text is read, so one build serves every machine.
_BUILD = ("--only-binary=:all:", "--platform=manylinux2014_x86_64", "--python-version=3.11")


@dataclass(frozen=True)
class Wheel:
    requirement: str
    sha256: str
    vendor: str
    soc: str

    @property
    def operators(self) -> str:
        return f"mx_driving/packages/vendors/{self.vendor}/op_impl/ai_core/tbe"


FOR_A2 = Wheel(
    "mx-driving==26.2.0.post2",
    "e16254c20b7f545db6c53165d74e60ec56f06fbd0939a699c3a01941d1505da1",
    "customize",
    "ascend910b",
)
FOR_950 = Wheel(
    "mx-driving-a5==26.2.0.post2",
    "076cc7906a1a3a220033a001473cdeba38657df7f17ae98565d6c624a3f7ec6c",
    "customize_arch35",
    "ascend950",
)


def sources(which: Wheel = FOR_A2) -> Path:
    """The folder of Ascend C files."""
    return _unpacked(which) / f"{which.vendor}_impl" / "dynamic"


def descriptions(which: Wheel = FOR_A2) -> Path:
    """The folder of JSON files that give each kernel's types, core type and tiling keys."""
    return _unpacked(which) / "kernel"


def _unpacked(which: Wheel) -> Path:
    return built("wheels", which.sha256[:24], lambda folder: _download(which, folder)) / which.operators


def _download(which: Wheel, folder: Path) -> None:
    command = [
        sys.executable,
        "-m",
        "pip",
        "download",
        "--no-deps",
        "--quiet",
        *_BUILD,
        f"--dest={folder}",
        which.requirement,
    ]
    pip = subprocess.run(command, capture_output=True, text=True, check=False)
    if pip.returncode:
        raise wb.WorkbenchError(f"pip could not download {which.requirement}: {pip.stderr.strip()}")
    (wheel,) = folder.glob("*.whl")
    if hashlib.sha256(wheel.read_bytes()).hexdigest() != which.sha256:
        raise wb.WorkbenchError(f"pip downloaded {wheel.name}, but its SHA-256 is not that of the published file.")
    with zipfile.ZipFile(wheel) as archive:
        names = [name for name in archive.namelist() if name.startswith(which.operators)]
        archive.extractall(folder, [name for name in names if name.endswith((".cpp", ".h", ".json"))])
    wheel.unlink()
