PYTHON ?= python3
VENV ?= .venv
BIN := $(abspath $(VENV))/bin
export PATH := $(BIN):$(PATH)

.PHONY: demo test test-lower-bounds lint wheel-test bench

demo: $(VENV)/.has-core
	mkdir -p build/demo
	$(BIN)/slrlsf mask sample_data/tracks-train.arff --rate 0.4 -o build/demo/masked.arff
	$(BIN)/slrlsf softlabel build/demo/masked.arff -o build/demo/soft.npz
	$(BIN)/slrlsf train build/demo/masked.arff --soft-labels build/demo/soft.npz -o build/demo/model.npz
	$(BIN)/slrlsf predict build/demo/model.npz sample_data/tracks-test.arff -o build/demo/scores.npz
	$(BIN)/slrlsf evaluate build/demo/scores.npz sample_data/tracks-test.arff

test: $(VENV)/.has-test
	$(BIN)/python -m pytest -q -n auto

test-lower-bounds: $(VENV)/.has-bounds
	rm -rf build/oldest
	$(BIN)/uv venv -q --python $(BIN)/python build/oldest
	$(BIN)/uv pip install -q --python build/oldest --resolution lowest-direct -r pyproject.toml --extra test -e .
	build/oldest/bin/python -m pytest -q -n auto

lint: $(VENV)/.has-test $(VENV)/.has-lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

wheel-test: $(VENV)/.has-core
	bash .ci/wheel $(BIN)/python

# make bench DATA=folder [ONLY="commands scale"]
bench: $(VENV)/.has-bench
	$(BIN)/python benchmarks/run.py $(or $(DATA),$(error give DATA=, a folder of MULAN sets)) $(ONLY)

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)

# A stamp for each extra that is installed; `core` is none.
$(VENV)/.has-%: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install -q -e '.$(if $(filter core,$*),,[$*])'
	touch $@
