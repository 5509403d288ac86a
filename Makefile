# Short cuts over the CMake presets. PRESET is release, cpu or sanitize.
PRESET ?= release
PREFIX ?= /usr/local
JOBS ?= $(shell nproc)

.PHONY: build demo test lint install configure

build: configure
	cmake --build --preset $(PRESET) -j $(JOBS)

demo: configure
	cmake --build --preset $(PRESET) -j $(JOBS) --target fashion_mnist tessera_cli
	build/$(PRESET)/bin/fashion_mnist build/$(PRESET)/fashion-centers.png

test: build
	ctest --preset $(PRESET) -j $(JOBS)

lint: configure
	scripts/setup --checks
	scripts/lint build/$(PRESET)

install:
	scripts/setup --library
	cmake --preset $(PRESET) --log-level=WARNING -DTESSERA_DEVELOPER=OFF $(CMAKE_FLAGS)
	cmake --build --preset $(PRESET) -j $(JOBS)
	cmake --install build/$(PRESET) --prefix "$(PREFIX)"

configure:
	scripts/setup
	cmake --preset $(PRESET) --log-level=WARNING -DTESSERA_DEVELOPER=ON $(CMAKE_FLAGS)
