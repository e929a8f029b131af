from pathlib import Path

import numpy as np
import pytest
from IPython.core.error import UsageError
from IPython.core.interactiveshell import InteractiveShell
from traitlets.config import Config

import workbench as wb
from tests.views import studies
from workbench.widgets import session

CELL = """#include "kernel_operator.h"
#include "beside.h"
constexpr uint32_t TILE = 8;
extern "C" __global__ __aicore__ void reserve(GM_ADDR y) {
    AscendC::TPipe pipe;
    AscendC::TBuf<AscendC::TPosition::VECCALC> room;
    pipe.InitBuffer(room, TILE * sizeof(DTYPE) * kCopies);
}
"""


@pytest.fixture
def shell(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    made = InteractiveShell(ipython_dir=str(tmp_path), config=Config({"HistoryManager": {"enabled": False}}))
    made.display_formatter.formatters["text/html"].enabled = True
    monkeypatch.setattr(session, "get_ipython", lambda: made)
    session.register()
    yield made
    made.cleanup()


@pytest.mark.slow
def test_the_magic_makes_a_kernel_whose_lines_are_the_cells(shell):
    Path("beside.h").write_text("constexpr int kCopies = 2;\n")
    shell.run_cell_magic("ascendc", "big --set TILE=32768 -D DTYPE=float", CELL)
    run = shell.user_ns["big"].run(wb.InOut(np.zeros(8, np.float32)))
    assert (run.status, run.ub_bytes) == ("ub_overflow", 32768 * 4 * 2)
    assert run.findings[0].line == 8
    assert "<i>8</i>" in shell.display_formatter.format(run)[0]["text/html"]


@pytest.mark.slow
def test_a_cell_is_compiled_when_it_runs_and_blank_lines_count(shell, monkeypatch):
    shown = []
    monkeypatch.setattr("IPython.display.display", lambda html: shown.append(html.data))
    Path("beside.h").write_text("constexpr int kCopies = 2;\n")
    shell.run_cell("\n\n%%ascendc big -D DTYPE=float\n\n" + CELL.replace("room, TILE", "room, TIEL") + "\n\n")
    assert ("does not compile" in shown[0], "big.cpp:11" in shown[0]) == (True, True)


@pytest.mark.slow
def test_a_saved_cell_replaces_only_what_it_wrote(shell):
    Path("beside.h").write_text("constexpr int kCopies = 2;\n")
    for tile in ("8", "16"):
        shell.run_cell_magic("ascendc", "--save k.cpp -D DTYPE=float", CELL.replace("= 8", f"= {tile}"))
    assert (Path("k.cpp").read_text().split("\n")[3], list(Path().glob("*.bak"))) == (
        "constexpr uint32_t TILE = 16;",
        [],
    )
    Path("k.cpp").write_text(mine := Path("k.cpp").read_text() + "// mine\n")
    shell.run_cell_magic("ascendc", "--save k.cpp -D DTYPE=float", CELL)
    assert Path("k.cpp.1.bak").read_text() == mine


@pytest.mark.parametrize(
    ("line", "said"),
    [("2x", "cannot name"), ("--set TILE", "CONSTANT=VALUE"), ("--set TILES=2", "TILE"), ("--nope", "--nope")],
)
def test_a_wrong_line_gets_a_message(shell, line, said):
    with pytest.raises(UsageError, match=said):
        shell.run_cell_magic("ascendc", line, CELL)


def test_records_are_shown_as_html(shell):
    study = studies.swept()
    for shown, said in ((study, "14.91x"), (study.best, "11.00 µs"), (study.space, "tile * blocks &lt;= 16384")):
        html = shell.display_formatter.format(shown)[0]["text/html"]
        assert said in html
        assert ">simulated<" in html
