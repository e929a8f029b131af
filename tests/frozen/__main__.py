"""Takes the frozen figures again, and prints what moved."""

import json
import sys

import pytest

from tests.frozen import figures

old = figures.frozen()
new = figures.retaken = {}
tests = figures.FILE.parent
if pytest.main(["-q", "-m", "not slow", str(tests), str(tests.with_name("corpus"))]):
    sys.exit("A test failed, so the figures stay as they were.")

moved = {name: text for name in sorted(old | new) if (text := figures.changes(old.get(name, {}), new.get(name, {})))}
for name, text in moved.items():
    print(f"{name}: {text}")
print(f"{len(moved)} of {len(new)} runs moved.")
lines = [f"  {json.dumps(name)}: {json.dumps(new[name])}" for name in sorted(new)]
figures.FILE.write_text("{\n" + ",\n".join(lines) + "\n}\n")
