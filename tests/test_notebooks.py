"""Every notebook runs top to bottom, in a copy, on a small budget."""

import json
import os
from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient

from workbench.cli.commands.lab import place_notebooks

CHECKOUT = Path(__file__).parents[1]
NOTEBOOKS = sorted(path.name for path in (CHECKOUT / "notebooks").glob("*.ipynb"))
FIRST = "01_first_sweep.ipynb"
SMALL_BUDGET = 3
PLOTTED = {
    "02": ("run_threshold", "large_task_cutoff"),
    "03": ("ub_budget",),
    "06": ("buckets_per_core", "density_cutoff"),
}
# What a notebook's text says of its figures, as a last cell.
CLAIMS = {
    "11": """
loads, cube = (table[name] for name in table.columns[1:3])
assert loads[best_m, best_n] < loads.median() and cube[best_m, best_n] < cube.median(), table
assert best_n in (128, 256) and table["Tiles"][128, 256] == 24, table
""",
}


def execute(name, home):
    """The cell tagged `parameters` sets TRIALS, and a line added to it lowers that."""
    place_notebooks(home)
    notebook = nbformat.read(home / "notebooks" / name, as_version=4)
    for cell in notebook.cells:
        if "parameters" in cell.metadata.get("tags", ()):
            cell.source += f"\nTRIALS = {SMALL_BUDGET}"
    if claims := CLAIMS.get(name[:2]):
        notebook.cells.append(nbformat.v4.new_code_cell(claims))
    client = NotebookClient(notebook, timeout=600, resources={"metadata": {"path": home / "notebooks"}})
    client.execute(env=os.environ | {"PYTHONPATH": str(CHECKOUT), "IPYTHONDIR": str(home / "ipython")})
    return notebook


@pytest.mark.parametrize("name", NOTEBOOKS)
def test_it_is_committed_without_outputs(name):
    notebook = nbformat.read(CHECKOUT / "notebooks" / name, as_version=4)
    assert not any(cell.get("outputs") or cell.get("execution_count") for cell in notebook.cells)
    assert "widgets" not in notebook.metadata


@pytest.mark.slow
@pytest.mark.parametrize("name", NOTEBOOKS)
def test_it_runs(name, tmp_path):
    notebook = execute(name, tmp_path)
    assert any(cell.get("outputs") for cell in notebook.cells)
    assert not (tmp_path / "results").exists()  # In a checkout, that folder has the configs that wb.ops loads.
    for knob in PLOTTED.get(name[:2], ()):
        check_knob_matters(notebook, knob)
    if name == FIRST:
        check_first_sweep(notebook, tmp_path)


def check_knob_matters(notebook, knob):
    shown = (output.get("data", {}) for cell in notebook.cells for output in cell.get("outputs", ()))
    figures = filter(None, (data.get("application/vnd.plotly.v1+json") for data in shown))
    (figure,) = (one for one in figures if one["layout"].get("title", {}).get("text") == f"Latency by {knob}")
    assert any(max(line["y"]) > 1.1 * min(line["y"]) for line in figure["data"])


def check_first_sweep(notebook, home):
    widgets = notebook.metadata.widgets["application/vnd.jupyter.widget-state+json"].state.values()
    figure = next(json.loads(one.state.text) for one in widgets if one.state.get("text", "").startswith("{"))
    assert {"Default", "Best", "Pareto front"} <= {trace["name"] for trace in figure["data"]}
    assert "simulated" in figure["layout"]["yaxis"]["title"]["text"]
    assert any(f"{SMALL_BUDGET} of {SMALL_BUDGET} trials" in str(one.state.get("value")) for one in widgets)
    assert json.loads((home / "notebooks/studies/graph_softmax.json").read_text())["measured"] is False
