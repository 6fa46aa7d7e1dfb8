PYTHON ?= python3
BIN := .venv/bin
READY := .venv/ready

.PHONY: demo test acceptance bench lint setup

demo: $(READY)
	$(BIN)/prostate-cad demo -o demo-output

test: $(READY)
	$(BIN)/pytest -n auto --dist loadfile

acceptance: $(READY)
	$(BIN)/pytest -m acceptance

bench: $(READY)
	$(BIN)/python -m benchmarks

# PyTorch stays outside the environment: MONAI Deploy would import it, and start a second later.
lint: $(READY) build/torch
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	PYTHONPATH=build/torch $(BIN)/pyright --pythonpath $(BIN)/python

setup: $(READY)

$(READY): pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --constraint constraints.txt --editable '.[test,dask]'
	$(BIN)/python -m compileall -q app operators
	touch $@

build/torch: | $(READY)
	$(BIN)/python -m pip install --quiet --no-deps --no-compile --target $@ torch==2.13.0
