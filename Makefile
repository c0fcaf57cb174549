# Each target sets up what it needs, in a virtual environment inside this folder.
PYTHON ?= python3
DEV := .venv/bin
DEMO := .venv-demo/bin

DATA ?= ../shared/data/semantic
RUN ?= runs/ucca

NATIVE := src/twinarc/backends/native
KERNELS := $(NATIVE)/_kernels.abi3.so
KERNEL_SOURCES := $(wildcard $(NATIVE)/kernels/*) build_kernels.py
EMULATED_TILES := tests/backends/native/emulated_tiles.h
SANITIZED := build/sanitized

.PHONY: demo kernels quick test sanitize lint lint-page ucca

demo: $(DEMO)/.installed
	echo "She gave me the book. I didn't read it." | $(DEMO)/twinarc parse

kernels: $(KERNELS)

# The tests that train nothing and start no process. tests/quick_tier.py has the rules.
quick: $(DEV)/.installed $(KERNELS)
	$(DEV)/pytest --quick -rfE

test: $(DEV)/.installed $(KERNELS)
	$(DEV)/pytest --numprocesses auto --maxprocesses 4 --dist loadfile

# The kernels' tests, on a copy of the package whose kernels have the sanitisers and emulate AMX.
sanitize: $(DEV)/.installed
	rm -rf $(SANITIZED) && mkdir -p $(SANITIZED) && cp -rs "$(CURDIR)/src/twinarc" $(SANITIZED)
	CFLAGS="-Werror -O1 -g -fsanitize=address,undefined -fno-sanitize-recover=all \
		-include $(EMULATED_TILES)" $(DEV)/python build_kernels.py --into $(SANITIZED)/$(NATIVE:src/%=%)
	PYTHONPATH=$(SANITIZED) PYTHONMALLOC=malloc ASAN_OPTIONS=detect_leaks=0 \
		LD_PRELOAD="$$($(CC) -print-file-name=libasan.so) $$($(CC) -print-file-name=libstdc++.so.6)" \
		$(DEV)/pytest --capture=sys tests/backends/native/test_kernels.py

lint: $(DEV)/.installed
	$(DEV)/ruff check .
	$(DEV)/ruff format --check .
	$(DEV)/mypy
	$(DEV)/lint-imports
	$(DEV)/clang-format --dry-run --Werror $(filter %.c %.h,$(KERNEL_SOURCES)) $(EMULATED_TILES)

# The web page's JavaScript and CSS. This needs npm. Biome is pinned, since releases add rules.
lint-page:
	npx --yes @biomejs/biome@2.4.10 ci --error-on-warnings

ucca: $(DEV)/.installed
	PATH="$(CURDIR)/$(DEV):$$PATH" recipes/ucca.sh "$(DATA)" "$(RUN)"

$(KERNELS): $(KERNEL_SOURCES)
	CFLAGS="-Werror $(CFLAGS)" $(PYTHON) build_kernels.py

# Installing builds the kernels too, if there is a compiler.
$(DEMO)/.installed: pyproject.toml $(KERNEL_SOURCES)
	$(PYTHON) -m venv .venv-demo
	$(DEMO)/pip install --quiet --editable .
	touch $@

# torch goes first and pinned: an open range may pull several gigabytes of CUDA libraries.
$(DEV)/.installed: pyproject.toml
	$(PYTHON) -m venv .venv
	$(DEV)/pip install --quiet torch==2.13.0
	$(DEV)/pip install --quiet --editable ".[dev]"
	touch $@
