PYTHON ?= python3
VENV := .venv
BIN := $(VENV)/bin
FOLDERS := engine editors audit sessions tui

.PHONY: run test check bench bursts quality screenshot snapshots

run: $(VENV)/.run
	@$(BIN)/repair-console $(ARGS)

test: $(VENV)/.dev
	$(BIN)/pytest -q -n auto $(ARGS)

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

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Python 3.11 or later is needed: make PYTHON=python3.11")'
	$(PYTHON) -m venv $(VENV)

$(VENV)/.run: pyproject.toml | $(BIN)/pip
	PYTHONWARNINGS=ignore $(BIN)/pip install -q -e .
	@touch $@

$(VENV)/.dev: pyproject.toml | $(BIN)/pip
	PYTHONWARNINGS=ignore $(BIN)/pip install -q -e '.[dev]'
	@touch $@ $(VENV)/.run
