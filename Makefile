PYTHON ?= python3
SUBMISSION ?= submission
SOURCE ?= downloads
OUT ?= grades
BIN := .venv/bin
READY := .venv/ready
INSTALL := $(BIN)/python -m pip install --quiet --constraint grader/constraints.txt --editable

.PHONY: help setup demo grade watch report batch mutants mutmut test lint bench

help: ## List the targets. ARGS="..." passes options on
	@awk -F ':.*## ' '/^[a-z]+:.*## / {printf "  make %-8s %s\n", $$1, $$2}' Makefile

setup: $(READY) ## Create .venv and install the tested versions

demo: $(READY) ## Grade a right example and a mistaken one
	@$(BIN)/grader grade grader/adamw/solutions/plain_function.py
	@$(BIN)/grader grade examples/misplaced_eps.py; test $$? -eq 1

grade: $(READY) ## Grade submission/, or SUBMISSION=path
	@$(BIN)/grader grade "$(SUBMISSION)" $(ARGS)

watch: $(READY) ## Grade again on every save
	@$(BIN)/grader watch "$(SUBMISSION)" $(ARGS)

report: $(READY) ## Grade, and write report.html
	@$(BIN)/grader grade "$(SUBMISSION)" --html report.html $(ARGS); test $$? -le 1

batch: $(READY) ## Grade a class: SOURCE=folder-or-zip OUT=folder
	@$(BIN)/grader batch "$(SOURCE)" --out "$(OUT)" $(ARGS)

mutants: $(READY) ## Audit the checks against mutants/
	@$(BIN)/grader mutants $(ARGS)

mutmut: $(READY) ## Audit the checks against generated mutants
	@$(BIN)/grader mutants generate $(ARGS)

test: $(READY)-dev ## Test the grader itself
	@$(BIN)/pytest -q --numprocesses=auto --maxprocesses=4 $(ARGS)

lint: $(READY)-dev ## Run ruff, mypy and the import rules
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: $(READY) ## Time every interface beside `import torch` and plain pytest
	@$(BIN)/python benchmarks/speed.py $(ARGS)

$(READY): pyproject.toml grader/constraints.txt
	@$(PYTHON) -c 'import sys; sys.exit(0 if (3, 11) <= sys.version_info < (3, 15) else "Python 3.11 to 3.14 is needed: make PYTHON=python3.11")'
	@echo "Setting up .venv. The first time, this downloads PyTorch."
	@$(PYTHON) -m venv .venv
	@$(INSTALL) .
	@touch $@

$(READY)-dev: $(READY)
	@$(INSTALL) '.[dev]'
	@touch $@
