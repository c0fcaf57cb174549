# Each target sets up what it needs, in a virtual environment inside this folder.
PYTHON ?= python3
DEV := .venv/bin
DEMO := .venv-demo/bin

DATA ?= ../shared/data/semantic
RUN ?= runs/ucca

.PHONY: demo test lint lint-page ucca

demo: $(DEMO)/.installed
	echo "She gave me the book. I didn't read it." | $(DEMO)/twinarc parse

test: $(DEV)/.installed
	$(DEV)/pytest --numprocesses auto --maxprocesses 4 --dist loadfile

lint: $(DEV)/.installed
	$(DEV)/ruff check .
	$(DEV)/ruff format --check .
	$(DEV)/mypy
	$(DEV)/lint-imports

# The web page's JavaScript and CSS. This needs npm. Biome is pinned, since releases add rules.
lint-page:
	npx --yes @biomejs/biome@2.4.10 ci --error-on-warnings

ucca: $(DEV)/.installed
	PATH="$(CURDIR)/$(DEV):$$PATH" recipes/ucca.sh "$(DATA)" "$(RUN)"

$(DEMO)/.installed: pyproject.toml
	$(PYTHON) -m venv .venv-demo
	$(DEMO)/pip install --quiet --editable .
	touch $@

# torch goes first and pinned: an open range may pull several gigabytes of CUDA libraries.
$(DEV)/.installed: pyproject.toml
	$(PYTHON) -m venv .venv
	$(DEV)/pip install --quiet torch==2.13.0
	$(DEV)/pip install --quiet --editable ".[dev]"
	touch $@
