# A target that needs Python first installs requirements.lock into .venv, unless that is done.

VENV ?= .venv
BIN := $(VENV)/bin
READY := $(VENV)/installed.lock
NOTEBOOKS := $(wildcard book/*.ipynb)
STRIP := $(BIN)/nbstripout --keep-id --extra-keys metadata.language_info
ONE_THREAD := OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1

PYTHON ?= $(shell for name in python3 python3.11 python3.12 python3.13 python3.14 python; do \
	$$name .ci/check-python 2>/dev/null && echo $$name && exit; done; echo python3)

.PHONY: help book quick pdf verify proofs lab test test-proofs test-release test-site test-wheel \
	test-colab test-lowest test-newest lint format bench lock

help: ## list the targets
	@sed -n 's/^\([a-z-]*\):.*## /\1|/p' Makefile | awk -F'|' '{printf "%-13s %s\n", $$1, $$2}'

book: $(READY) ## execute the chapters and render _build/html
	$(BIN)/vrmlib build

quick: $(READY) ## the same with fewer repeats
	$(BIN)/vrmlib build --profile quick

pdf: $(READY) ## the website and _build/vrmlib-book.pdf; needs TeX
	$(BIN)/vrmlib build --pdf

verify: $(READY) ## compare the last build's results with the reference
	$(BIN)/vrmlib verify

proofs: ## check the proofs in book/proofs; needs Coq
	book/proofs/check

lab: $(READY) ## open the chapters in JupyterLab
	PATH="$(abspath $(BIN)):$$PATH" $(BIN)/jupyter lab book

test: $(READY) ## unit tests and the examples in docstrings
	$(ONE_THREAD) $(BIN)/pytest -q -n 2 --dist loadfile

test-proofs: ## see that the check of the proofs rejects spoilt ones; needs Coq
	.ci/test-proofs

test-release: $(READY) ## run the code that the last release's pages show
	$(ONE_THREAD) $(BIN)/pytest -q -n 2 -m shown_code tests/release

test-site: $(READY) ## open the last build in Chromium
	$(BIN)/pytest -q tests/site

test-wheel: $(READY) ## install a wheel outside the checkout and use it
	.ci/test-wheel "$(abspath $(BIN))/python"

test-colab: $(READY) ## run a chapter's install cell among Colab's packages
	$(BIN)/python .ci/test-colab

test-lowest: $(READY) ## the tests and a chapter with the lowest versions that pyproject.toml allows
	PATH="$(abspath $(BIN)):$$PATH" .ci/test-versions lowest

test-newest: $(READY) ## the same with the newest versions, on Python 3.14
	PATH="$(abspath $(BIN)):$$PATH" .ci/test-versions newest

lint: $(READY) ## style, types, import layers, and no outputs in notebooks
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(STRIP) --verify $(NOTEBOOKS)
	$(BIN)/python .ci/collapse-cells --check $(NOTEBOOKS)

format: $(READY) ## mend the style and strip the notebooks' outputs
	$(STRIP) $(NOTEBOOKS)
	$(BIN)/python .ci/collapse-cells $(NOTEBOOKS)
	$(BIN)/ruff format
	$(BIN)/ruff check --fix

bench: $(READY) ## time the library and rewrite benchmarks/results
	$(BIN)/python -m benchmarks

# The fewest forks give every Python the same numerical libraries, and so the same results.
lock: ## bring requirements.lock in line with pyproject.toml; needs uv
	uv pip compile pyproject.toml --all-extras --universal --python-version 3.11 \
		--fork-strategy fewest --no-header --quiet -o requirements.lock

$(READY): requirements.lock
	@if test -x $(BIN)/pip; then $(BIN)/python .ci/check-python; else "$(PYTHON)" .ci/check-python; fi
	test -x $(BIN)/pip || "$(PYTHON)" -m venv $(VENV)
	$(BIN)/pip install --quiet --no-deps --requirement requirements.lock
	test -x $(BIN)/vrmlib || $(BIN)/pip install --quiet --no-deps --no-build-isolation --editable .
	cp requirements.lock $@
