VENV := .venv
BIN := $(VENV)/bin
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check -c requirements.lock -e
FAULT_SUITES := tests/faults tests/web/test_page_faults.py tests/api/test_schemathesis.py
SLOW_SUITES := $(FAULT_SUITES) tests/browsers tests/deployment tests/installed tests/label_studio

export PATH := $(CURDIR)/$(BIN):$(CURDIR)/.tools/bin:$(PATH)

.PHONY: run test test-deployment test-installed test-label-studio test-versions lint openapi lock environment
.PHONY: test-browsers test-faults catalogues benchmark-effort benchmark-service

run: $(VENV)/.service
	$(BIN)/hedgemeter serve --demo $(ARGS)

test: $(VENV)/.development
	@.ci/install-test-programs
	$(BIN)/pytest -n 3 --dist loadfile $(addprefix --ignore=,$(SLOW_SUITES)) $(ARGS)

test-faults: $(VENV)/.development
	@.ci/install-test-programs
	$(BIN)/pytest -n 2 --dist loadfile $(FAULT_SUITES) $(ARGS)

test-browsers: $(VENV)/.development
	.ci/install-browsers
	$(BIN)/pytest tests/browsers

test-deployment: $(VENV)/.development
	.ci/install-deployment-tools
	$(BIN)/pytest tests/deployment

test-installed: $(VENV)/.development
	$(BIN)/pytest tests/installed

test-label-studio: $(VENV)/.development
	.ci/install-label-studio
	$(BIN)/pytest tests/label_studio

test-versions: $(VENV)/.development
	@.ci/install-test-programs
	.ci/test-versions

lint: $(VENV)/.development
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

openapi: $(VENV)/.service
	$(BIN)/hedgemeter openapi > openapi.yaml

catalogues: $(VENV)/.development
	$(BIN)/python -m tests.web.catalogues

lock: $(VENV)/.development
	$(BIN)/uv pip compile --quiet --universal --all-extras --python-version 3.11 \
		--no-header --no-annotate pyproject.toml -o requirements.lock

benchmark-effort benchmark-service: benchmark-%: $(VENV)/.benchmark
	$(BIN)/python -m benchmarks.$* $(ARGS)

environment:
	@.ci/make-environment

$(VENV)/.service: EXTRAS :=
$(VENV)/.development: EXTRAS := [test,lint,label-studio]
$(VENV)/.benchmark: EXTRAS := [test,benchmark]
$(VENV)/.service $(VENV)/.development $(VENV)/.benchmark: pyproject.toml requirements.lock | environment
	$(INSTALL) '.$(EXTRAS)'
	@touch $@
