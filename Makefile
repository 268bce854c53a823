PYTHON ?= python3
VENV := .venv
BIN := $(VENV)/bin
LOWEST := build/lowest
FOLDERS := engine editors audit sessions tui

.PHONY: run test browser lowest check bench bursts quality screenshot snapshots

# These start hundreds of processes, and each would compile the source again without bytecode.
test browser lowest bench: export PYTHONDONTWRITEBYTECODE =
# Linux's allocator would return each large array to the system, only to ask for it again.
test lowest: export GLIBC_TUNABLES = glibc.malloc.mmap_threshold=0x2000000:glibc.malloc.trim_threshold=0x10000000

run: $(VENV)/.run
	@$(BIN)/repair-console $(ARGS)

test: $(VENV)/.dev
	$(BIN)/pytest -q -n auto $(ARGS)

browser: $(VENV)/.dev
	$(BIN)/pytest -q tests/browser $(ARGS)

# The tests again, on the lowest version of each dependency that pyproject.toml allows.
lowest: $(LOWEST)/.installed
	NUMBA_CACHE_DIR=$(abspath $(LOWEST))/kernels $(LOWEST)/bin/pytest -q -n auto $(ARGS)

check: $(VENV)/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	@mkdir -p build/typing/repair_console
	@for folder in $(FOLDERS); do ln -sfn ../../../$$folder build/typing/repair_console/$$folder; done
	$(BIN)/mypy
	PYTHONPATH=build/typing $(BIN)/lint-imports

bench: $(VENV)/.dev
	$(BIN)/python -m benchmarks $(ARGS)

bursts: $(VENV)/.dev
	$(BIN)/python -m benchmarks.bursts $(ARGS)

quality: $(VENV)/.dev
	$(BIN)/python -m benchmarks.quality $(ARGS)

screenshot: $(VENV)/.dev
	$(BIN)/python docs/screenshot.py

snapshots: $(VENV)/.dev
	$(BIN)/pytest -q tests/tui/test_snapshots.py --snapshot-update

# A new version of Python needs a new environment.
$(BIN)/pip: .python-version
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 15) and "Python 3.15 or later is needed: make PYTHON=python3.15")'
	$(PYTHON) -m venv --clear $(VENV)

$(VENV)/.run: pyproject.toml .python-version | $(BIN)/pip
	PYTHONWARNINGS=ignore $(BIN)/pip install -q -e .
	@touch $@

$(VENV)/.dev: pyproject.toml .python-version | $(BIN)/pip
	PYTHONWARNINGS=ignore $(BIN)/pip install -q -e '.[dev]'
	@touch $@ $(VENV)/.run

$(LOWEST)/.installed: pyproject.toml tests/lowest_versions.py | $(BIN)/pip
	$(BIN)/python -m venv --clear $(LOWEST)
	$(BIN)/python tests/lowest_versions.py > $(LOWEST)/constraints.txt
	PYTHONWARNINGS=ignore $(LOWEST)/bin/pip install -q -c $(LOWEST)/constraints.txt -e '.[dev]'
	@touch $@
