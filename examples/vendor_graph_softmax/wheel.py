"""Huawei's kernels, from the PyPI package mx-driving. It is downloaded once into the cache, and never installed."""

import hashlib
import subprocess
import sys
import zipfile
from pathlib import Path

import workbench as wb
from workbench.toolchain.cache import built

REQUIREMENT = "mx-driving==26.2.0.post2"
SHA256 = "e16254c20b7f545db6c53165d74e60ec56f06fbd0939a699c3a01941d1505da1"
# Only its text is read, so one build serves every machine.
_BUILD = ("--only-binary=:all:", "--platform=manylinux2014_x86_64", "--python-version=3.11")
_OPERATORS = "mx_driving/packages/vendors/customize/op_impl/ai_core/tbe"


def sources() -> Path:
    """The folder of Ascend C files."""
    return _unpacked() / "customize_impl" / "dynamic"


def descriptions() -> Path:
    """The folder of JSON files that give each kernel's types, core type and tiling keys."""
    return _unpacked() / "kernel"


def _unpacked() -> Path:
    return built("wheels", SHA256[:24], _download) / _OPERATORS


def _download(folder: Path) -> None:
    command = [
        sys.executable,
        "-m",
        "pip",
        "download",
        "--no-deps",
        "--quiet",
        *_BUILD,
        f"--dest={folder}",
        REQUIREMENT,
    ]
    pip = subprocess.run(command, capture_output=True, text=True, check=False)
    if pip.returncode:
        raise wb.WorkbenchError(f"pip could not download {REQUIREMENT}: {pip.stderr.strip()}")
    (wheel,) = folder.glob("*.whl")
    if hashlib.sha256(wheel.read_bytes()).hexdigest() != SHA256:
        raise wb.WorkbenchError(f"pip downloaded {wheel.name}, but its SHA-256 is not that of the published file.")
    with zipfile.ZipFile(wheel) as archive:
        names = [name for name in archive.namelist() if name.startswith(_OPERATORS)]
        archive.extractall(folder, [name for name in names if name.endswith((".cpp", ".h", ".json"))])
    wheel.unlink()
