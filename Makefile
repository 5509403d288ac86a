# Short cuts over the CMake presets. PRESET is release, cpu or sanitize.
PRESET ?= release
PREFIX ?= /usr/local
JOBS ?= $(shell nproc)

.PHONY: build demo test lint install dist configure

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

# What is installed may run on other machines, so it has a build of its own.
install:
	scripts/setup --library
	cmake --preset $(PRESET) -B build/$(PRESET)-install --log-level=WARNING -DTESSERA_DEVELOPER=OFF $(CMAKE_FLAGS)
	cmake --build build/$(PRESET)-install -j $(JOBS)
	cmake --install build/$(PRESET)-install --prefix "$(PREFIX)"
	cmake --install build/$(PRESET)-install --prefix "$(PREFIX)" --component nccl

dist:
	scripts/setup
	cmake --preset dist --log-level=WARNING $(CMAKE_FLAGS)
	cmake --build --preset dist -j $(JOBS)

configure:
	scripts/setup
	cmake --preset $(PRESET) --log-level=WARNING -DTESSERA_DEVELOPER=ON $(CMAKE_FLAGS)
