# The first Python from 3.11 to 3.13. Later ones cannot install gensim.
SUITS := import sys; sys.exit(not (3, 11) <= sys.version_info < (3, 14))
PYTHON ?= $(shell for each in python3 python3.13 python3.12 python3.11; do \
	$$each -c '$(SUITS)' 2> /dev/null && echo $$each && break; done)
CORES ?= all
DEVICE ?= cuda
BIN := .venv/bin
KIT := annotated-types defusedxml nltk py3langid pydantic pydantic-core typing-extensions typing-inspection
INSTALL := $(BIN)/pip install --disable-pip-version-check --quiet --constraint envs/requirements.txt --editable

.PHONY: starter tables setup pretrained docs benchmark test gpu-kit test-gpu test-slurm lint lock

starter: setup
	$(BIN)/snakemake --cores $(CORES) --quiet rules

tables: setup
	$(BIN)/snakemake stored_tables --cores 1 --quiet rules --configfile config/cpu.yaml

setup: .venv/installed

.venv/installed: envs/requirements.txt pyproject.toml
	$(if $(PYTHON),,$(error restyle needs Python 3.11, 3.12 or 3.13. Install one, or name it: make PYTHON=/path/to/python))
	$(PYTHON) -m venv .venv
	$(INSTALL) '.[dev]'
	touch $@

pretrained: setup
	$(INSTALL) '.[pretrained]'

docs: setup
	$(INSTALL) '.[docs]'
	NO_MKDOCS_2_WARNING=1 $(BIN)/mkdocs build

benchmark: setup
	$(BIN)/snakemake results/cpu/sources/imdb_yelp results/cpu/runs/rls+before-rl_yelp_100pct_seed1/model \
		--cores $(CORES) --quiet rules --configfile config/cpu.yaml
	$(BIN)/restyle benchmark

test: lint
	$(BIN)/pytest --numprocesses 2 --dist loadfile --no-loadscope-reorder

# gpu.yaml's data, and the small wheels that a machine with PyTorch and the usual scientific packages lacks.
# The locked version of POT is 33 MB, and this one 1.5.
gpu-kit: setup
	rm -rf build/gpu-kit
	for version in 3.11 3.12 3.13; do \
		$(BIN)/pip download --disable-pip-version-check --quiet --constraint envs/requirements.txt --no-deps \
			--only-binary :all: --python-version $$version --dest build/gpu-kit $(KIT) || exit; \
		$(BIN)/pip download --disable-pip-version-check --quiet --no-deps \
			--only-binary :all: --python-version $$version --dest build/gpu-kit pot==0.9.6.post1 || exit; \
	done
	$(BIN)/snakemake results/gpu/sources/imdb_yelp --cores $(CORES) --quiet rules --configfile config/gpu.yaml
	tar -cJf build/gpu-kit/data.tar.xz results/gpu/data/yelp results/gpu/sources/imdb_yelp

# Needs no Snakemake, so it does not install anything. See docs/how-to/gpu.md.
test-gpu:
	$(firstword $(wildcard $(BIN)/python) $(PYTHON) python3) tests/gpu/check.py --device $(DEVICE)

# Needs root and Debian's slurm-wlm. See docs/how-to/workflow.md.
test-slurm: setup
	$(BIN)/pytest tests/slurm.py

lint: setup
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache --no-logo
	$(BIN)/snakefmt --check Snakefile workflow
	$(BIN)/snakemake --lint

# Locks what is installed in .venv, which should include the extras.
# The "+cpu" of a torch build is dropped, so that any build satisfies it.
lock:
	$(BIN)/pip freeze --exclude-editable | sed 's/+cpu$$//' > envs/requirements.txt
