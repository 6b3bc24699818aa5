PYTHON ?= python3
BIN := .venv/bin
# The release that the tests and findings are run with. pip takes its CPU build wherever it is offered one.
TORCH ?= torch==2.13.0
# The interpreters for `make versions`: a path, or a version for uv to find or download.
LOWEST_PYTHON ?= 3.11
NEWEST_PYTHON ?= 3.14
UV ?= $(BIN)/uv
PYTEST := $(BIN)/pytest -q -n auto --maxprocesses 4 --dist loadgroup
# Compiles the kernels once, so that the tests' processes do not each compile them.
COMPILE := $(BIN)/python -c "from corpusdb.search import loading; loading.compile_all()"

.PHONY: demo test test-slow models wheel versions versions-lowest versions-newest bench findings calibration picture clean

demo: .venv/installed
	$(BIN)/corpusdb demo

test: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-logo
	$(COMPILE)
	$(PYTEST) -m "not slow"

test-slow: .venv/installed-dev
	$(COMPILE)
	$(PYTEST) -m slow

# What `annotate` and `fit --model` need. Without it, `make test-slow` skips the tests that run real models.
models: .venv/installed-models

# Build the wheel, and run the demo from it and from a git URL, in a clean environment outside the checkout.
wheel: .venv/installed-dev
	PYTHON=$(CURDIR)/$(BIN)/python bash .ci/wheel

# Run every command with the lowest and with the newest versions of Python and of the dependencies.
versions: versions-lowest versions-newest

versions-lowest: $(UV)
	UV=$(UV) bash .ci/versions lowest-direct $(LOWEST_PYTHON)

versions-newest: $(UV)
	UV=$(UV) bash .ci/versions highest $(NEWEST_PYTHON)

bench: .venv/installed-dev
	$(BIN)/python -m benchmarks $(ONLY)

findings: .venv/installed-models
	$(BIN)/python -m findings $(PARTS)

calibration: .venv/installed
	$(BIN)/python -m calibration $(ONLY)

# The README's picture of a report.
picture: .venv/installed-dev
	$(BIN)/python docs/make_picture.py

clean:
	rm -rf .venv dist .*_cache .hypothesis

$(BIN)/python:
	$(PYTHON) -m venv .venv

$(BIN)/uv: | $(BIN)/python
	$(BIN)/pip install --quiet uv

.venv/installed: pyproject.toml | $(BIN)/python
	$(BIN)/pip install --quiet --editable .
	touch $@

.venv/installed-dev: pyproject.toml | $(BIN)/python
	$(BIN)/pip install --quiet --editable '.[dev,cluster,collect]'
	touch $@ .venv/installed

.venv/installed-models: pyproject.toml | $(BIN)/python
	$(BIN)/pip install --quiet '$(TORCH)'
	$(BIN)/pip install --quiet --editable '.[parse,models]'
	bash .ci/spacy-model $(BIN)/python
	touch $@ .venv/installed
