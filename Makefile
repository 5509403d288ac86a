# Short cuts over the CMake presets. PRESET is release, cpu or sanitize.
PRESET ?= release
JOBS ?= $(shell nproc)

.PHONY: build demo test lint configure

build: configure
	cmake --build --preset $(PRESET) -j $(JOBS)

demo: configure
	cmake --build --preset $(PRESET) -j $(JOBS) --target fashion_mnist tessera_cli
	build/$(PRESET)/bin/fashion_mnist build/$(PRESET)/fashion-centers.png

test: build
	ctest --preset $(PRESET) -j $(JOBS)

lint: configure
	scripts/setup --lint
	scripts/lint build/$(PRESET)

configure:
	scripts/setup
	cmake --preset $(PRESET) --log-level=WARNING $(CMAKE_FLAGS)
