PYTHON ?= python3
BIN := .venv/bin

.PHONY: run demo test lint bench

run: .venv/base
	@exec $(BIN)/news-monitor run --config config.toml

demo: .venv/base
	@$(BIN)/news-monitor demo

test: .venv/dev
	$(BIN)/pytest

lint: .venv/dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/lint-imports
	$(BIN)/mypy

bench: .venv/bench
	$(BIN)/python -m benchmarks.polling
	$(BIN)/python -m benchmarks.daemon
	$(BIN)/python -m benchmarks.importing
	$(BIN)/python -m benchmarks.classify models/headlines-written.tsv

$(BIN)/pip:
	$(PYTHON) -m venv .venv

.venv/base: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable '.[postgres]'
	@touch $@

.venv/dev .venv/bench: .venv/%: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable '.[$*]'
	@touch $@
