# A front for CMake. Each target first installs the packages that it lacks; see ci/packages.txt.
#
#   ARGS=...             flags for forkwise run or ctest; for soak, one scheduler
#   CMAKE_FLAGS=...      flags for configuring, such as -DFORKWISE_WERROR=ON
#   INSTALL_PACKAGES=no  name the missing packages and stop
#   PREFIX=..., DESTDIR=...

PREFIX ?= /usr/local
export CMAKE_GENERATOR ?= Ninja
build = cmake --build build --target

.PHONY: all test bench bench-full soak install deb clean configured peers
.NOTPARALLEL:

all: configured
	$(build) product

test: configured
	$(build) all
	ctest --test-dir build --parallel $$(nproc) --output-on-failure --no-tests=error $(ARGS)

bench: peers all
	build/bin/forkwise run bench $(ARGS)

bench-full: peers all
	build/bin/forkwise run peers $(ARGS)

soak: configured
	$(build) soak
	build/runtime/tests/property/soak $(ARGS)

install: all
	cmake --install build --prefix "$(PREFIX)"

deb: all
	@ci/install-packages deb
	cpack --config build/CPackConfig.cmake -B build

clean:
	rm -rf build

configured:
	@command -v cmake >/dev/null || { echo "forkwise needs CMake 4.4 or later; see docs/installing.md." >&2; exit 1; }
	@ci/install-packages build
	cmake -B build --log-level=WARNING $(CMAKE_FLAGS)

peers:
	@ci/install-packages peers || echo "Going on without those peers."
