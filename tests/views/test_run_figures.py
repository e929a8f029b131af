from dataclasses import replace

import pytest

import workbench as wb
from workbench import views
from workbench.launch.run import Breakdown, Buffer, CoreTime, LineTime, Span
from workbench.views import cards
from workbench.views.pipes import MAX_BARS_A_PIPE, stretches
from workbench.views.style import RED, SKY

MARKUP = "<img src=x onerror=alert(1)>"
BUSY = {"S": 0.0, "V": 2.0, "MTE2": 1.0, "MTE3": 0.0}


@pytest.fixture
def run(tmp_path):
    source = tmp_path / "kernel.cpp"
    source.write_bytes(f"// {MARKUP}\r\nAdd<float>(z, x, y, n);  // ".encode() + "加".encode("gbk") + b"\r\n")
    file = str(source)
    timeline = (
        Span(0, "V", "Add", 1, 2, file, 2),
        Span(1, "MTE2", "Load", 1, 2, file, 1),
        Span(1, "V", "Add", 2, 4, file, 2),
    )
    cores = (CoreTime(0, 1, 2, BUSY), CoreTime(1, 1, 4, BUSY))
    lines = (LineTime(file, 1, 1, BUSY | {"V": 0.0}), LineTime(file, 2, 2, BUSY))
    return wb.Run(
        "ub_overflow",
        "910B3",
        "sim",
        measured=False,
        latency_us=4,
        ub_bytes=6144,
        scratch_bytes=512,
        ub_capacity_bytes=4096,
        buffers=(Buffer("inQueue", 0, 1024, 2, file, 1), Buffer(MARKUP, 2048, 4096, 1, file, 2)),
        findings=(wb.Finding("error", "ub_overflow", MARKUP, file, 2, fix=MARKUP),),
        breakdown=Breakdown(cores, lines, {}, 0, 0, 0.5, 0, timeline),
        log=MARKUP,
    )


def test_ub_map_shows_each_slot_and_what_passes_the_capacity(run):
    figure = views.ub_map(run)
    (bars,) = figure.data
    assert list(zip(bars.base, bars.x, bars.marker.color, strict=True)) == [
        (0, 1, SKY),
        (1, 1, SKY),
        (2, 4, RED),
        (6, 0.5, RED),
    ]
    assert figure.layout.shapes[0].x0 == 4
    assert figure.layout.title.text == "UB map: 6,656 of 4,096 B (162%)"


def test_timeline_shows_the_last_core_to_finish_or_the_one_asked_for(run):
    assert [list(bars.x) for bars in views.pipe_timeline(run).data] == [[], [2], [1], []]
    assert [list(bars.x) for bars in views.pipe_timeline(run, core=0).data] == [[], [1], [], []]
    with pytest.raises(wb.WorkbenchError, match="no core 7"):
        views.pipe_timeline(run, core=7)


def test_a_long_timeline_is_merged_and_keeps_its_busy_time():
    merged = stretches([Span(0, "V", "Add", 4 * n, 4 * n + 1, "k.cpp", 1) for n in range(20_000)])
    assert len(merged) <= MAX_BARS_A_PIPE
    assert sum(one.busy_share * one.duration_us for one in merged) == pytest.approx(20_000)


def test_the_busiest_line_is_first_with_its_code(run):
    assert views.time_by_line(run).layout.annotations[0].text.startswith("kernel.cpp:2  Add&lt;float&gt;(z, x, y, n);")


def test_a_finding_is_shown_at_its_line(run):
    assert '<span class="wb-line marked"><i>2</i><span class="n">Add</span>' in cards.run_card(run)


def test_names_source_and_messages_stay_text(run):
    assert "<img" not in cards.run_card(run)
    assert cards.run_card(run).count("&lt;img") == 4
    for draw in (views.ub_map, views.time_by_line):
        shown = str(draw(run).to_dict())
        assert "<img" not in shown
        assert "&lt;img" in shown


@pytest.mark.parametrize("draw", [views.ub_map, views.pipe_timeline, views.time_by_line])
def test_a_run_that_never_started_says_so(draw):
    assert draw(wb.Run("compile_error", "910B3", "sim", False)).layout.annotations[0].text


def test_a_missing_timeline_says_how_to_get_one(run):
    plain = replace(run, breakdown=replace(run.breakdown, timeline=()))
    assert "explain=True" in views.pipe_timeline(plain).layout.annotations[0].text


def test_a_line_by_knob_has_a_gap_where_a_run_failed(run):
    passed = replace(run, status="ok")
    figure = views.latency_by_knob("tile", {"a": {64: passed, 128: run}, MARKUP: {128: passed, 256: passed}})
    assert [(line.x, line.y) for line in figure.data] == [((0, 1), (4, None)), ((1, 2), (4, 4))]
    assert figure.layout.xaxis.ticktext == ("64", "128", "256")
    assert "<" not in figure.data[1].name and "simulated" in figure.layout.yaxis.title.text
    assert not views.latency_by_knob("tile", {"a": {64: run}}).data
    with pytest.raises(wb.WorkbenchError, match="mix simulated and measured"):
        views.latency_by_knob("tile", {"a": {64: passed, 128: replace(passed, measured=True)}})
