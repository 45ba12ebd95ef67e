BIN := .venv/bin
INSTALL := sh scripts/install.sh
# Through the environment, so that a path with spaces, quotes or a # arrives whole.
export DEMO_INPUT := $(value INPUT)
export BENCH_PHOTOS := $(value PHOTOS)
unexport INPUT PHOTOS

.PHONY: demo install up test lint test-service dev bench soak

demo: install
	@$(BIN)/python -m scripts.demo "$$DEMO_INPUT"

install: .venv/installed
	@test -n "$$PHYSALIA_DATABASE_URL" || $(INSTALL) postgres
	@$(BIN)/python -u -m physalia_etl.classify.base_models

up: install
	@$(BIN)/physalia-etl airflow

test: lint
	$(BIN)/pytest -n 2 --dist loadfile

lint: dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

test-service: dev
	@$(INSTALL) redis
	PATH="$$PATH:$(CURDIR)/.venv/redis/bin" $(BIN)/pytest -m slow

soak: dev
	$(BIN)/python -m tests.faults.soak 200
	$(BIN)/python -m tests.fuzz.soak 100000

bench: install
	@$(INSTALL) postgres
	@$(BIN)/python -m benchmarks.speed $${BENCH_PHOTOS:+--photos "$$BENCH_PHOTOS"}

dev: .venv/installed-dev install
	@$(INSTALL) postgres
	@$(INSTALL) browser

.venv/installed: pyproject.toml constraints.txt
	@test .venv/installed-dev -nt pyproject.toml -a .venv/installed-dev -nt constraints.txt \
		|| $(INSTALL) packages
	@touch $@

.venv/installed-dev: pyproject.toml constraints.txt
	@$(INSTALL) packages '[dev,celery]'
	@# OBIS's field check needs only pandas, and its package asks for an older one.
	@$(BIN)/python -m pip install -q --no-deps pyobistools==1.1.0
	@touch $@
