PYTHON ?= python3
VENV ?= .venv
BIN = $(VENV)/bin
BENCHMARKS = processes peers speed commands accuracy "record_accuracy reference" \
	"record_accuracy spread" features record_peers
STUDIES = league verdicts detection "record_accuracy coverage" "record_accuracy alarms --size 200 --old 400" transition \
	forecast_skill forecast_coverage

.PHONY: compare test lint benchmarks studies

compare: $(VENV)/installed
	$(BIN)/paleopace compare CAVES

test: $(VENV)/installed-dev
	$(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist loadfile --no-loadscope-reorder

lint: $(VENV)/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

benchmarks: SCRIPTS = $(BENCHMARKS)
studies: SCRIPTS = $(STUDIES)
benchmarks studies: $(VENV)/installed
	$(BIN)/pip install --quiet --editable ".[dask,peers]"
	for script in $(SCRIPTS); do \
		echo "== $$script"; set -- $$script; name=$$1; shift; \
		$(BIN)/python benchmarks/$$name.py "$$@" || exit; \
	done

$(VENV)/installed: pyproject.toml
	$(PYTHON) -m venv $(VENV)
	$(BIN)/pip install --quiet --editable .
	touch $@

$(VENV)/installed-dev: $(VENV)/installed
	$(BIN)/pip install --quiet --editable ".[dev]"
	touch $@
