# The commands that people type. CMake does the building.
BUILD = build
CMAKE_FLAGS =
CTEST_FLAGS ?=
FUZZ_SECONDS = 600
PREFIX = /usr/local
JOBS = $(shell getconf _NPROCESSORS_ONLN)
PACKAGES = gcc libc6-dev cmake pkg-config libjansson-dev libzip-dev libcsv-dev libstb-dev \
  libprotobuf-c-dev protobuf-c-compiler libmd-dev
DEMO = examples/inlining.tflite --inputs examples/inlining.csv

MAKEFLAGS += --no-print-directory
COMPILE = MAKEFLAGS=--no-print-directory cmake --build $(BUILD) --parallel $(JOBS)

.PHONY: all configure configure-tests test install uninstall deb compare compare-tensorflow demo \
  bench example-model ops-page fuzz abi abi-baseline lint format clean
.NOTPARALLEL:

all: configure
	@$(COMPILE) --target inlay_products

configure:
	@cmake/install-packages $(PACKAGES)
	@cmake -S . -B $(BUILD) --log-level=WARNING $(CMAKE_FLAGS)

configure-tests:
	@$(MAKE) configure PACKAGES="$(PACKAGES) libcmocka-dev g++" CMAKE_FLAGS="-DINLAY_TESTS=ON $(CMAKE_FLAGS)"

test: configure-tests
	@$(COMPILE)
	ctest --test-dir $(BUILD) --parallel $(JOBS) --output-on-failure $(CTEST_FLAGS)

# The list of files is copied because cpack writes over it.
install: all
	cmake --install $(BUILD) --prefix $(PREFIX)
	@cp $(BUILD)/install_manifest.txt $(BUILD)/installed.txt

uninstall: $(BUILD)/installed.txt
	sed 's|^|$(DESTDIR)|' $(BUILD)/installed.txt | xargs -r -d '\n' rm -f

deb: all
	@cmake/install-packages dpkg-dev file
	cpack --config $(BUILD)/CPackConfig.cmake -B $(BUILD)

# Random models against LiteRT, which goes in a virtual environment of its own.
compare: all
	@cmake/install-packages python3-venv
	@test -d $(BUILD)/litert || python3 -m venv $(BUILD)/litert
	@$(BUILD)/litert/bin/pip install --quiet ai-edge-litert==2.4.1
	$(BUILD)/litert/bin/python -B tests/litert/compare.py $(BUILD)/inlay $(COMPARE_FLAGS)

# Exports against TensorFlow's answers. TF-Agents and Keras 2 need an older TensorFlow, and so a
# second environment and Python 3.11 at the latest.
compare-tensorflow: all
	@cmake/install-packages python3-venv
	@sh tests/tensorflow/export.sh $(BUILD)/tensorflow
	$(BUILD)/tensorflow/new/bin/python -B tests/tensorflow/compare.py $(BUILD)/inlay $(BUILD)/tensorflow/cases $(COMPARE_FLAGS)

# libFuzzer on each parser; see tests/fuzz/README.md.
fuzz: configure-tests
	@cmake/install-packages clang-19 libclang-rt-19-dev llvm-19
	@$(COMPILE)
	sh tests/fuzz/fuzz.sh $(BUILD) $(FUZZ_SECONDS) $(FUZZ_TARGETS)

# Beside LiteRT, ONNX Runtime and XLA. It rewrites the figures in docs/performance.md.
bench: all
	@cmake/install-packages python3-venv g++
	python3 -B bench/compare/run.py --build $(BUILD) $(BENCH_FLAGS)

demo: all
	$(BUILD)/inlay run $(DEMO)
	$(BUILD)/inlay bench $(DEMO)
	$(BUILD)/inlay compile examples/inlining.tflite --name inlining --main --output $(BUILD)/demo
	cd $(BUILD)/demo && $(CC) -O2 -march=native inlining_main.c inlining.c -lm -o check && ./check --time

example-model: configure-tests
	@$(COMPILE) --target make_inlining
	$(BUILD)/examples/make_inlining examples/inlining.tflite

ops-page: configure-tests
	@$(COMPILE) --target print_ops_page print_tensorflow_ops
	$(BUILD)/tests/docs/print_ops_page > docs/ops.md
	$(BUILD)/tests/tensorflow/print_tensorflow_ops < docs/tensorflow-ops.md > $(BUILD)/tensorflow-ops.md
	cp $(BUILD)/tensorflow-ops.md docs/

abi abi-baseline: all
	@cmake/install-packages clang-19 python3
	tests/abi/abi.py $(BUILD)/*.so $(if $(filter abi-baseline,$@),--update)

lint:
	bash .ci/run style tidy

format:
	bash .ci/run reformat

clean:
	rm -rf $(BUILD) build-ci
