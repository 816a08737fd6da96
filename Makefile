# Each target first installs what it is missing: system packages, and a Python environment.

VENV ?= .venv
BIN := $(abspath $(VENV))/bin
# Tests with servers and guests wait for half of their time, so more workers than cores pay off.
TEST_WORKERS ?= 4
SEEDS ?= 10000
# tests/both_ends.py deals out the modules, and needs them in the folders' own order.
PYTEST = "$(BIN)/pytest" -n $(TEST_WORKERS) --dist loadfile --no-loadscope-reorder
INSTALL = "$(BIN)/python" -m pip install --quiet --disable-pip-version-check -c constraints.txt -e
BENCHMARKS ?= $(filter-out _%,$(basename $(notdir $(sort $(wildcard benchmarks/*.py)))))

# The tests start many processes, and each would compile its modules anew.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: help demo test test-slow soak lint bench constraints run-packages test-packages

help:
	@echo "make demo         six real guests queue for two hosts"
	@echo "make test         the tests, but for the slow ones"
	@echo "make test-slow    the slow ones"
	@echo "make soak         10,000 seeds of simulated faults, or as many as SEEDS says"
	@echo "make lint         ruff, mypy and the boundaries between packages"
	@echo "make bench        every module in benchmarks/, or those in BENCHMARKS"
	@echo "make constraints  pin the versions that are installed"

demo: $(VENV)/.run
	@PATH="$(BIN):$$PATH" scripts/demo.sh

test: test-packages $(VENV)/.dev
	$(PYTEST) -m "not slow"

# An emulated Debian needs most of a core, or it misses its timeouts.
test-slow: TEST_WORKERS = 2
test-slow: test-packages $(VENV)/.dev
	@scripts/install-system-packages.sh slow
	$(PYTEST) -m slow

soak: $(VENV)/.dev
	"$(BIN)/python" -m tests.faults.simulation --seeds $(SEEDS) --jobs $$(getconf _NPROCESSORS_ONLN)

lint: $(VENV)/.dev
	"$(BIN)/ruff" check .
	"$(BIN)/ruff" format --check .
	"$(BIN)/mypy"
	"$(BIN)/lint-imports"

bench: test-packages $(VENV)/.dev
	@scripts/install-system-packages.sh bench
	@for name in $(BENCHMARKS); do echo "== $$name"; "$(BIN)/python" -m benchmarks.$$name || exit; done

constraints: $(VENV)/.dev
	"$(BIN)/python" -m pip list --format freeze --exclude-editable --exclude pip --exclude setuptools > constraints.txt

run-packages:
	@scripts/install-system-packages.sh run

test-packages: run-packages
	@scripts/install-system-packages.sh run test
	@scripts/install-seaweedfs.sh

$(VENV)/pyvenv.cfg: | run-packages
	python=$$(scripts/find-python.sh) && "$$python" -m venv "$(VENV)"

$(VENV)/.run: pyproject.toml constraints.txt package-lock.json | $(VENV)/pyvenv.cfg
	$(INSTALL) ".[worker]"
	@touch $@

# Most of these modules are never imported, and Python compiles the others as it needs them.
$(VENV)/.dev: pyproject.toml constraints.txt package-lock.json | $(VENV)/pyvenv.cfg
	$(INSTALL) ".[worker,dev]" --no-compile
	@touch $@ $(VENV)/.run
