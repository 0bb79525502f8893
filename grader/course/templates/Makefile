PYTHON ?= python3
SUBMISSION ?= submission
# Where pip finds the grader, if it is not installed already: a git URL, a wheel or a folder.
GRADER_SOURCE ?= @SOURCE@
OPTIONS ?= @OPTIONS@
GRADER ?= $(or $(shell command -v grader),.venv/bin/grader)
READY := $(filter .venv/%,$(GRADER))

.PHONY: grade watch report

grade: $(READY)
	@"$(GRADER)" grade "$(SUBMISSION)" $(OPTIONS) $(ARGS)

watch: $(READY)
	@"$(GRADER)" watch "$(SUBMISSION)" $(OPTIONS) $(ARGS)

report: $(READY)
	@"$(GRADER)" grade "$(SUBMISSION)" --html report.html $(OPTIONS) $(ARGS); test $$? -le 1

.venv/bin/grader:
	@echo "Setting up .venv. The first time, this downloads PyTorch."
	@$(PYTHON) -m venv .venv
	@.venv/bin/python -m pip install --quiet --constraint constraints.txt "$(GRADER_SOURCE)"
