PYTHON ?= python3
REPO ?= .
BIN := .venv/bin
INSTALL := $(BIN)/uv pip install --quiet --python $(BIN)/python --constraint constraints.txt
TRACEGRAPH = $(BIN)/tracegraph --project "$$(basename "$$(cd "$(REPO)" && pwd)")"
BEST_LINKS = MATCH (a {project: $$project})-[r:TRACES]->(b) \
	RETURN a.id AS source, b.id AS target, r.origin AS origin, r.score AS score \
	ORDER BY origin = "declared", score DESC, source, target LIMIT 10

.PHONY: run serve test pytest lint schema constraints

run: .venv/installed
	$(TRACEGRAPH) build "$(REPO)" $(if $(ISSUES),--issues "$(ISSUES)")
	@echo
	@$(TRACEGRAPH) query '$(BEST_LINKS)'

serve: .venv/installed
	$(TRACEGRAPH) serve

# Linting uses one core, so the tests start beside it.
test: .venv/installed-dev
	$(MAKE) --jobs 2 lint pytest

# Many tests start a process, and each would compile its imports again where PYTHONDONTWRITEBYTECODE is set.
pytest: .venv/installed-dev
	PYTHONDONTWRITEBYTECODE= OMP_WAIT_POLICY=passive $(BIN)/pytest --numprocesses 2 --dist loadfile --no-loadscope-reorder

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

schema: .venv/installed
	$(BIN)/python -m tracegraph.graph_schema.page > docs/schema.md

constraints: $(BIN)/uv
	$(BIN)/uv pip compile --quiet --universal --all-extras --no-header --no-annotate pyproject.toml -o constraints.txt

$(BIN)/uv:
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet uv

.venv/installed: pyproject.toml hatch_build.py constraints.txt | $(BIN)/uv
	$(INSTALL) --compile-bytecode --editable .
	touch $@

.venv/installed-dev: pyproject.toml hatch_build.py constraints.txt | $(BIN)/uv
	$(INSTALL) --editable '.[dev]'
	touch $@ .venv/installed
