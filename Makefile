PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
INSTALL := $(BIN)/python -m pip install --quiet --constraint constraints.txt
LOGDIR ?= runs

.PHONY: install demo test lint benchmark tensorboard

install: $(VENV)/installed

demo: install
	$(BIN)/python -m magnet_tf.train --dataset=sample --output_dir=runs/demo --overwrite

test: lint
	$(BIN)/python -m pytest

lint: $(VENV)/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

benchmark: $(VENV)/installed-bench
	$(BIN)/python -m experiments.benchmark $(if $(DATA_DIR),--data_dir="$(DATA_DIR)")

tensorboard: install
	$(BIN)/tensorboard --logdir="$(LOGDIR)"

$(VENV)/installed: setup.py constraints.txt
	$(PYTHON) -m venv $(VENV)
	$(INSTALL) --editable .
	touch $@

$(VENV)/installed-%: $(VENV)/installed
	$(INSTALL) --editable ".[$*]"
	touch $@
