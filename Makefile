PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
INSTALL := $(BIN)/python -m pip install --quiet --constraint constraints.txt
LOGDIR ?= runs

# The flag --$1 with the value of the variable $2, if that is set.
flag = $(if $($2),--$1="$($2)")

.PHONY: install demo test test-gpu lint reproduce-table4 pages benchmark benchmark-paper tensorboard

install: $(VENV)/installed

demo: install
	$(BIN)/python -m magnet_tf.train --dataset=sample --output_dir=runs/demo --overwrite

test: lint
	$(BIN)/python -m pytest

test-gpu: $(VENV)/installed-dev $(VENV)/installed-gpu
	$(BIN)/python -c "from mltc_tf.training.provenance import gpu_names; \
		print(gpu_names() or exit('TensorFlow finds no GPU.'))"
	TF_FORCE_GPU_ALLOW_GROWTH=true $(BIN)/python -m pytest tests/mltc_tf/training/test_precision.py

lint: $(VENV)/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

reproduce-table4: reproduce-magnet-table4

# reproduce-all, reproduce-magnet, reproduce-hgcn, or one experiment, as in reproduce-hgcn-table8
reproduce-%: $(VENV)/installed-papers
	@$(BIN)/python -m experiments.papers --experiment=$* $(call flag,scale,SCALE) \
		$(call flag,dataset,DATASET) $(call flag,data_dir,DATA_DIR) $(call flag,seeds,SEEDS) $(FLAGS)

pages: $(VENV)/installed
	$(BIN)/python -m experiments.papers.pages
	$(BIN)/python -m experiments.benchmark.page

benchmark: $(VENV)/installed-bench
	$(BIN)/python -m experiments.benchmark $(call flag,data_dir,DATA_DIR) \
		$(call flag,dataset,DATASET) $(call flag,parts,PARTS) $(FLAGS)

benchmark-paper: $(VENV)/installed-bench
	$(BIN)/python -m experiments.speed $(call flag,data_dir,DATA_DIR)

tensorboard: install
	$(BIN)/tensorboard --logdir="$(LOGDIR)"

$(VENV)/installed: setup.py constraints.txt
	$(PYTHON) -m venv $(VENV)
	$(INSTALL) --editable .
	touch $@

.PRECIOUS: $(VENV)/installed-%
$(VENV)/installed-%: $(VENV)/installed
	$(INSTALL) --editable ".[$*]"
	touch $@
