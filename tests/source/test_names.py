from workbench.source.names import buffer_name, refused_calls


def test_buffers_are_named_from_their_statement(load):
    tree = load(
        """pipe->InitBuffer(this->inQueue, 2, f(a, b));
        pipe.InitBuffer(
            buffers[i], 32);
        AscendC::LocalTensor<float> x(TPosition::VECCALC, 0, 8);
        auto y = AscendC::LocalTensor<half>(TPosition::VECCALC, 32, 8);
        // pipe.InitBuffer(old, 32);"""
    )
    names = [buffer_name(tree, str(tree.main), line) for line in range(1, 7)]
    assert names == ["inQueue", "buffers[i]", "buffers[i]", "x", "y", "kernel.asc:6"]


def test_refused_calls_are_those_in_code_that_the_source_does_not_define(load):
    tree = load("// Fixpipe\nvoid LoadData() {}\nvoid f() { MmadMx(a);\nMmadMx(b); Hccl h; LoadData(); }")
    assert refused_calls(tree) == [("MmadMx", tree.main, 3), ("Hccl", tree.main, 4)]


def test_a_tscm_queue_is_refused_and_the_position_is_not(load):
    tree = load("MatmulType<TPosition::TSCM, CubeFormat::NZ, half> type;\nTSCM<TPosition::GM, 1> queue;")
    assert refused_calls(tree) == [("TSCM", tree.main, 2)]


def test_each_tensor_of_one_declaration_has_its_own_name(load):
    tree = load(
        "LocalTensor<half> b(TPosition::B2, 0, 8), a{TPosition::A2, f(0, 1), 8},\n c(where, 0, 8), d(where, 8, 8);"
    )
    assert [buffer_name(tree, tree.main, line, nth) for line in (1, 2) for nth in (0, 1)] == list("bacd")
    assert [buffer_name(tree, tree.main, 1, 0, memory) for memory in ("L0A", "L0B")] == ["a", "b"]
    assert buffer_name(tree, tree.main, 2, 0, "L1") == "c / d"


def test_buffers_on_one_line_are_told_apart_by_order(load):
    tree = load("pipe.InitBuffer(a, 32); pipe.InitBuffer(b, 32);")
    assert [buffer_name(tree, tree.main, 1, nth) for nth in (0, 1, 2, None)] == ["a", "b", "a", "a / b"]
