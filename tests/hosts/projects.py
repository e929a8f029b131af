"""Small operator projects for tests: copies of the example, and ones that are written from a few lines."""

import shutil
from pathlib import Path

import numpy as np

EXAMPLE = Path(__file__).parents[2] / "examples" / "scaled_add_rms_norm"
TILING = "op_host/scaled_add_rms_norm_tiling.cpp"


def copy_of_example(folder, **replacements):
    """`replacements` are by file suffix, as in tiling=("old", "new")."""
    project = shutil.copytree(EXAMPLE, folder / EXAMPLE.name, ignore=shutil.ignore_patterns("__pycache__"))
    for suffix, (old, new) in replacements.items():
        (file,) = project.rglob("scaled_add_rms_norm.cpp" if suffix == "kernel" else f"*_{suffix}.cpp")
        assert old in file.read_text()
        file.write_text(file.read_text().replace(old, new))
    return project


def example_inputs(rows=16, columns=64, dtype=np.float32):
    rng = np.random.default_rng(rows)
    shapes = {"x1": (rows, columns), "x2": (rows, columns), "gamma": (columns,)}
    return {name: rng.standard_normal(shape).astype(dtype) for name, shape in shapes.items()}


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    return folder
