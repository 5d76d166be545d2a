JOBS ?= $(shell getconf _NPROCESSORS_ONLN)
CONFIGURE = cmake -G Ninja --log-level=WARNING -S .
CTEST = ctest --output-on-failure --no-tests=error -j $(JOBS) --test-dir

.PHONY: all demo test test-cpp sanitize clean
.NOTPARALLEL:

all:
	@scripts/install-packages build
	$(CONFIGURE) -B build
	cmake --build build -j $(JOBS) --target riskbound_command

test: test-cpp

test-cpp:
	@scripts/install-packages build test
	$(CONFIGURE) -B build -DRISKBOUND_TESTS=ON
	cmake --build build -j $(JOBS)
	$(CTEST) build

sanitize:
	@scripts/install-packages build test
	$(CONFIGURE) -B build-sanitize -DRISKBOUND_TESTS=ON -DCMAKE_BUILD_TYPE=None \
	  -DRISKBOUND_SANITIZE=address,undefined
	cmake --build build-sanitize -j $(JOBS)
	$(CTEST) build-sanitize

clean:
	rm -rf build build-* dist .venv
