"""A machine with a stand-in card: a bisheng that really builds, and a torch_npu that really launches."""

import json
import os
import sys
from pathlib import Path

import pytest

from workbench.launch import backends
from workbench.toolchain.clang import _system_headers, clang

__all__ = ["card", "machine"]
FOLDER = Path(__file__).resolve().parent


class StandIn:
    def __init__(self, folder):
        self.folder = folder
        self.reset()

    def reset(self):
        self.behave()
        self.forget()
        (self.folder / "bricked").unlink(missing_ok=True)

    def behave(self, **script):
        """The keys are listed in site/torch_npu/card.py."""
        (self.folder / "card.json").write_text(json.dumps(script))

    def replace(self, **script):
        """Another card, which the backend has not met."""
        backends.get("npu").close()
        self.behave(**script)
        self.is_replaced = True

    def forget(self):
        (self.folder / "log").write_text("")

    @property
    def sessions(self):
        return len(self.launches("profiler session"))

    def launches(self, name):
        entries = map(json.loads, (self.folder / "log").read_text().splitlines())
        return [entry for entry in entries if entry.get("name") == name]


@pytest.fixture(scope="module")
def machine(tmp_path_factory):
    stand_in = StandIn(tmp_path_factory.mktemp("card"))
    with pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if name.startswith(("WORKBENCH_NPU", "WORKBENCH_BISHENG"))]:
            patch.delenv(name)
        patch.syspath_prepend(FOLDER / "site")
        patch.setenv("PATH", str(Path(sys.executable).parent), os.pathsep)
        patch.setenv("PATH", str(FOLDER / "cann" / "bin"), os.pathsep)
        patch.setenv("ASCEND_HOME_PATH", str(FOLDER / "cann"))
        patch.setenv("STAND_IN_CARD", str(stand_in.folder / "card.json"))
        patch.setenv("STAND_IN_CLANG", json.dumps([*clang().command, *_system_headers(clang())]))
        patch.setenv("WORKBENCH_NPU_REPEATS", "7")
        yield stand_in
        backends.get("npu").close()


@pytest.fixture
def card(machine):
    """The device's worker lasts from one test to the next, unless a test replaces the card."""
    machine.is_replaced = False
    yield machine
    if machine.is_replaced:
        backends.get("npu").close()
    machine.reset()
