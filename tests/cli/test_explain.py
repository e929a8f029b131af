import json

WORKLOAD = ("graph_softmax", "--workload", "reference_1112")


def test_explain_labels_its_figures_and_writes_a_trace(cli, tmp_path):
    done = cli("explain", *WORKLOAD, "--trace", tmp_path / "trace.json")
    assert done.code == 0
    for expected in ("us (simulated)", "the lower bound", "assumed parameters", "Busiest core"):
        assert expected in done.out
    assert json.loads((tmp_path / "trace.json").read_text())["traceEvents"]


def test_explain_as_json(cli):
    report = cli("explain", *WORKLOAD, "--set", "blocks=8", "--json").json
    assert (report["measured"], len(report["cores"])) == (False, 8)
    assert report["latency_us"] > report["lower_bound_us"]
