import pytest

from workbench.source.entries import find_entry
from workbench.source.keys import tested_keys as keys_of


@pytest.mark.parametrize(
    ("body", "keys", "is_closed"),
    [
        ("f();", (), False),
        ("if (TILING_KEY_IS(2UL)) { f(); } else if (TILING_KEY_IS(WIDE)) f();", (2, 20), True),
        ("if (TILING_KEY_IS(1) || TILING_KEY_IS(2)) { if (a) f(); else g(); }", (1, 2), True),
        ("if (TILING_KEY_IS(1)) { f(); } else { g(); }", (1,), False),
        ("if (TILING_KEY_IS(1)) f(); else if (a) g();", (1,), False),
        ("constexpr int OWN = 1 << 4; if (TILING_KEY_IS(OWN)) f();", (16,), True),
        ("\n#if WIDE < 8\nif (TILING_KEY_IS(1)) f();\n#endif\nif (TILING_KEY_IS(2)) f();", (2,), True),
        ("if (!TILING_KEY_IS(1)) f();", (1,), False),
        ("if (TILING_KEY_IS(1)) f(); else if (TILING_KEY_IS(UNKNOWN)) g();", (1,), False),
    ],
)
def test_keys_and_whether_others_do_nothing(read, body, keys, is_closed):
    other = "__global__ void other() { if (TILING_KEY_IS(7)) f(); }"
    reading = read(f"#define WIDE (2 * 10)\n{other}\n__global__ void k() {{ {body} }}")
    assert keys_of(reading, find_entry(reading, "k").body, False) == (keys, is_closed)
