import pytest

from workbench.source import find_entry, tiling_keys


@pytest.mark.parametrize(
    ("body", "keys", "is_closed"),
    [
        ("f();", (), False),
        ("if (TILING_KEY_IS(2UL)) { f(); } else if (TILING_KEY_IS(WIDE)) f();", (2, 20), True),
        ("if (TILING_KEY_IS(1) || TILING_KEY_IS(2)) { if (a) f(); else g(); }", (1, 2), True),
        ("if (TILING_KEY_IS(1)) { f(); } else { g(); }", (1,), False),
        ("if (TILING_KEY_IS(1)) f(); else if (a) g();", (1,), False),
        ("if (!TILING_KEY_IS(1)) f();", (1,), False),
        ("if (TILING_KEY_IS(1)) f(); else if (TILING_KEY_IS(UNKNOWN)) g();", (1,), False),
    ],
)
def test_keys_and_whether_others_do_nothing(load, body, keys, is_closed):
    other = "__global__ void other() { if (TILING_KEY_IS(7)) f(); }"
    tree = load(f"#define WIDE (2 * 10)\n{other}\n__global__ void k() {{ {body} }}")
    assert tiling_keys(tree, find_entry(tree, "k")) == (keys, is_closed)
