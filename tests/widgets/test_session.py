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


def test_the_magic_makes_a_kernel_whose_lines_are_the_cells(shell):
    Path("beside.h").write_text("constexpr int kCopies = 2;\n")
    shell.run_cell_magic("ascendc", "big --set TILE=32768 -D DTYPE=float", CELL)
    run = shell.user_ns["big"].run(wb.InOut(np.zeros(8, np.float32)))
    assert (run.status, run.ub_bytes) == ("ub_overflow", 32768 * 4 * 2)
    assert run.findings[0].line == 8
    assert "<i>8</i>" in shell.display_formatter.format(run)[0]["text/html"]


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
