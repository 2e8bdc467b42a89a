PYTHON ?= python3
BIN = .venv/bin

.PHONY: run test lint

run: .venv/installed
	$(BIN)/fugue studio

test: .venv/installed-dev
	$(BIN)/pytest -n 2 --dist worksteal

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

.venv/installed: requirements.txt pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install -e .
	@echo 'Compiling the model for this processor...'
	@$(BIN)/fugue continue --bars 1 -o .venv/first-take.mid >/dev/null
	touch $@

.venv/installed-dev: .venv/installed
	$(BIN)/pip install -e '.[dev]'
	touch $@
