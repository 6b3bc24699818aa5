PYTHON ?= python3
BIN := .venv/bin
# The release that the tests and findings are run with. pip takes its CPU build wherever it is offered one.
TORCH ?= torch==2.13.0

.PHONY: demo test models wheel bench findings clean

demo: .venv/installed
	$(BIN)/corpusdb demo

test: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-logo
	$(BIN)/python -c "from corpusdb.search import loading; loading.load(print)"
	$(BIN)/pytest -q -n auto --maxprocesses 4 --dist loadgroup

# What `annotate` needs. Without it, `make test` skips the tests that run real models.
models: .venv/installed-models

# Build the wheel, and run the demo from it and from a git URL, in a clean environment outside the checkout.
wheel: .venv/installed-dev
	PYTHON=$(CURDIR)/$(BIN)/python bash .ci/wheel

bench: .venv/installed
	$(BIN)/python -m benchmarks $(ONLY)

findings: .venv/installed-models
	$(BIN)/python -m findings $(PARTS)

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

.venv/installed-models: pyproject.toml | $(BIN)/python
	$(BIN)/pip install --quiet '$(TORCH)'
	$(BIN)/pip install --quiet --editable '.[parse,models]'
	bash .ci/spacy-model $(BIN)/python
	touch $@ .venv/installed
