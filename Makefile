PYTHON ?= python3
CLANG_FORMAT ?= clang-format-16
UV := $(if $(shell uv --version 2>/dev/null),uv,.uv/bin/uv)
BIN := .venv/bin

PYTHON_SOURCE := $(wildcard workbench kernels benchmarks examples)
CPP_SOURCE = $(shell find $(PYTHON_SOURCE) -name '*.cpp' -o -name '*.h' -o -name '*.asc')
SIM := workbench/backends/sim
STRICT := -std=c++17 -Wall -Wextra -Werror -fsyntax-only -I $(SIM)/include
# The host's compiler builds the engine, and the pinned clang builds kernels.
ZIG = $(shell $(BIN)/python -c 'import ziglang; print(ziglang.__path__[0])')
KERNEL_CXX = $(ZIG)/zig clang --target=$(shell uname -m)-linux-gnu -isystem $(ZIG)/lib/include

.PHONY: lab tune test test-slow refreeze hardware docs lint install-check setup

lab: setup
	$(BIN)/workbench lab -- $(ARGS)

tune: setup
	$(BIN)/workbench tune graph_softmax $(ARGS)

# The tests start many Python processes, which should not each compile the package again.
test: setup
	PYTHONDONTWRITEBYTECODE= $(BIN)/pytest -n 2 --dist worksteal -m "not slow" $(ARGS)

test-slow: setup
	PYTHONDONTWRITEBYTECODE= $(BIN)/pytest -n 2 --dist worksteal -m slow $(ARGS)

# Takes the frozen simulated figures again, and prints what moved.
refreeze: setup
	$(BIN)/python -m tests.frozen

# Writes the simulator's two headers from workbench/chips/hardware.toml.
hardware: setup
	$(BIN)/python -m workbench.backends.sim.hardware_headers

# Writes the API reference from the code, and builds the manual into site/.
docs: setup
	$(BIN)/python -m tests.manual.api
	$(BIN)/mkdocs build

lint: setup
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mkdocs build
	$(BIN)/lint-imports
	$(BIN)/mypy $(PYTHON_SOURCE)
	$(CLANG_FORMAT) --dry-run --Werror $(CPP_SOURCE)
	$(CXX) $(STRICT) -I $(SIM)/engine $$(find $(SIM)/engine -name '*.cpp')
	echo '#include "kernel_operator.h"' | $(KERNEL_CXX) $(STRICT) -x c++ -
	echo '#include "kernel_operator.h"' | $(KERNEL_CXX) $(STRICT) -D__NPU_ARCH__=3510 -D__CCE_AICORE__=310 -x c++ -

install-check: setup
	UV=$(UV) bash .ci/install-check

# --inexact keeps what was installed by hand, such as torch and torch_npu.
setup: $(filter .uv/%,$(UV))
	$(UV) sync --inexact

.uv/bin/uv:
	$(PYTHON) -m venv .uv
	.uv/bin/python -m pip install --quiet uv
