PYTHON ?= python3
CORES ?= all
BIN := .venv/bin
INSTALL := $(BIN)/pip install --disable-pip-version-check --quiet --constraint envs/requirements.txt --editable

.PHONY: starter setup pretrained benchmark test test-slurm lint lock

starter: setup
	$(BIN)/snakemake --cores $(CORES) --quiet rules

setup: .venv/installed

.venv/installed: envs/requirements.txt pyproject.toml
	$(PYTHON) -m venv .venv
	$(INSTALL) '.[dev]'
	touch $@

pretrained: setup
	$(INSTALL) '.[pretrained]'

benchmark: setup
	$(BIN)/snakemake results/cpu/sources/imdb_yelp results/cpu/runs/rls+before-rl_yelp_100pct_seed1/model \
		--cores $(CORES) --quiet rules --configfile config/cpu.yaml
	$(BIN)/restyle benchmark

test: lint
	$(BIN)/pytest --numprocesses 2 --dist loadfile --no-loadscope-reorder

# Needs root and Debian's slurm-wlm. See docs/cluster.md.
test-slurm: setup
	$(BIN)/pytest tests/slurm.py

lint: setup
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache --no-logo
	$(BIN)/snakefmt --check Snakefile workflow
	$(BIN)/snakemake --lint

# Locks what is installed in .venv, which should include the extra.
# The "+cpu" of a torch build is dropped, so that any build satisfies it.
lock:
	$(BIN)/pip freeze --exclude-editable | sed 's/+cpu$$//' > envs/requirements.txt
