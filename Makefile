PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test wheel bench clean

demo: .venv/installed
	$(BIN)/corpusdb demo

test: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-logo
	$(BIN)/python -c "from corpusdb.search import loading; loading.load(print)"
	$(BIN)/pytest -q -n auto --maxprocesses 4

# Build the wheel, and run the demo from it and from a git URL, in a clean environment outside the checkout.
wheel: .venv/installed-dev
	PYTHON=$(CURDIR)/$(BIN)/python bash .ci/wheel

bench: .venv/installed
	$(BIN)/python -m benchmarks $(ONLY)

clean:
	rm -rf .venv dist .*_cache .hypothesis

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml | $(BIN)/python
	$(BIN)/pip install --quiet --editable .
	touch $@

.venv/installed-dev: pyproject.toml | $(BIN)/python
	$(BIN)/pip install --quiet --editable '.[dev,cluster]'
	touch $@ .venv/installed
