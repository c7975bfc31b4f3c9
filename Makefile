# make               build build/bin/ctl and build/bin/brokerd
# make demo          build, then play the lesson failover on a live cluster
# make test          build, then run the unit tests and the cluster tests
# make test-clients  fetch Java, Go and JavaScript clients and Kafka's tools, and test with them
# make test-page     test the page in Chromium
# make browser       build build/brokerlab.html, the whole lab in one file; it fetches Emscripten
# make test-browser  test that file in Chromium, and compare its simulator with the native one
# make test-sanitized  run the tests of `make test` with AddressSanitizer, UBSan and ThreadSanitizer
# make mutants       plant classic bugs, or with BUG=NAME one, and see the simulator catch them
# make fuzz          fuzz each parser for FUZZ_SECONDS, or with FUZZ=NAME one of them
# make fidelity      fetch Kafka, and compare lessons and replies with it; `make kafka` only fetches
# make test-recipes  run the commands that lessons print for Kafka on real Kafka
# make bench         build, then run the benchmarks, or with BENCH=NAME one of them
# make install       put the programs and the manual below PREFIX; `make uninstall` removes them
# make deb           build a Debian package; `make portable` a tarball that needs nothing
# make test-install  try each way of installing in a minimal Debian, as root
# make lint          check format, static analysis and the direction of includes
# make compile-alone  check that each source file and each header compiles by itself
#
# While you edit the code, add UNITS=folder: a change then compiles only its own folder again.

MAKEFLAGS += $(if $(SANITIZE)$(MUTATED),,-j$(shell nproc)) --no-builtin-rules --no-print-directory
.DELETE_ON_ERROR:
.SECONDARY:
.PHONY: all demo test lint tidy clean build-packages test-packages lint-packages FORCE

BUILD ?= build
PYTHON ?= /usr/bin/python3
PLAYWRIGHT_VERSION := 1.66.1
PAGE_PYTHON := $(BUILD)/playwright-$(PLAYWRIGHT_VERSION)/bin/python

BUILD_PACKAGES := g++ libboost-dev libuv1-dev libcli11-dev libfmt-dev nlohmann-json3-dev \
  librdkafka-dev libisal-dev zlib1g-dev liblz4-dev libsnappy-dev libzstd-dev libcpp-httplib-dev \
  libedit-dev libncurses-dev libutf8proc-dev libpugixml-dev libsimdjson-dev libarchive-dev \
  libxml2-dev libcsv-dev libqrencode-dev pkgconf kcat
TEST_PACKAGES := catch2 librapidcheck-dev python3-pytest python3-pytest-xdist nftables iproute2 strace \
  python3-confluent-kafka python3-kafka python3-kazoo python3-snappy python3-lz4 python3-zstandard \
  python3-prometheus-client man-db zsh libfaketime
# The package $(2), unless the program $(1) is on the PATH from wherever.
unless_found = $(if $(shell command -v $(1)),,$(2))
NODE_PACKAGES = $(call unless_found,node,nodejs) $(call unless_found,npm,npm)
LINT_PACKAGES = clang-format-16 clang-tidy-16 shellcheck python3-venv $(NODE_PACKAGES)

# NDEBUG is never defined: a broken invariant must stop the broker in every build.
LANGUAGE := -std=c++20 -I. -DFMT_SHARED -fno-strict-aliasing -pthread
WARNINGS := -Wall -Wextra -Wno-missing-field-initializers
OPTIMIZE = -O2
$(BUILD)/obj/lab% $(BUILD)/obj/ctl% $(BUILD)/obj/large/lab%: OPTIMIZE = -O1
$(BUILD)/obj/brokerd/options.unit.o: OPTIMIZE = -O1
$(BUILD)/obj/lab/backends/sim.unit.o $(BUILD)/obj/lab/backends/sim/checks.unit.o: OPTIMIZE = -O2
$(BUILD)/obj/tests%: OPTIMIZE = -O0
# Version 2 is only a header, and version 3 a library.
catch2 = $(shell pkg-config --silence-errors $(1) catch2)
$(BUILD)/obj/tests%: DEFINES = $(call catch2,--cflags)
# The header of httplib must be told which options its library was built with.
HTTPLIB_FLAGS = $(shell pkg-config --silence-errors --cflags cpp-httplib)
$(BUILD)/obj/lab/ui/http.unit.o $(BUILD)/obj/large/lab-native.unit.o: DEFINES = $(HTTPLIB_FLAGS)
tidy/lab/ui/http tidy/large/lab-native: DEFINES = $(HTTPLIB_FLAGS)
LIBXML_FLAGS = $(shell pkg-config --silence-errors --cflags libxml-2.0)
$(BUILD)/obj/lab/classroom/answers.unit.o tidy/lab/classroom/answers: DEFINES = $(LIBXML_FLAGS)
$(BUILD)/obj/large/lab-native.unit.o tidy/large/lab-native: DEFINES += $(LIBXML_FLAGS)
BROKER_LIBS := -luv -lfmt -lisal -lz -llz4 -lsnappy -lzstd -lutf8proc
LAB_LIBS := -larchive -lxml2 -lcsv -lrdkafka -lcpp-httplib -ledit -ltinfo -lpugixml -lsimdjson -lqrencode

# Many source files are compiled together, as one unit. Most of the compiler's work is on the
# library's templates, and it does that work once for each unit. So a first build is quickest with a
# few large units, and a build after a change is quickest with one unit for each folder.
# Names in anonymous namespaces must differ within a large unit.
UNITS ?= large
ifeq ($(filter large folder,$(UNITS)),)
$(error UNITS is '$(UNITS)', but it must be 'large' or 'folder')
endif

sources = $(sort $(filter-out %/main.cpp,$(shell find $(1) -name '*.cpp')))
folders = $(patsubst %/,%,$(sort $(dir $(call sources,$(1)))))

# The code that can be built for a browser. A test links it without the native libraries.
PORTABLE_LAB := lab/search $(call folders,$(addprefix lab/,command cluster explain actions script \
  course backends/sim search/seeded ui/page app/portable))
PORTABLE_FOLDERS := $(filter-out brokerd/io,$(call folders,shm brokerd)) $(PORTABLE_LAB)

# The folders of each large unit. Any other folder is a unit by itself. Larger units would save
# little more, and the compiler would need over 2 GB of memory for each.
LARGE_UNITS := $(addprefix large/,broker-base broker-control broker-requests kraft simulator \
  lab-cluster lab-actions lab-scripts lab-native)
large/broker-control := $(addprefix brokerd/,controller replication server zookeeper)
large/broker-requests := $(addprefix brokerd/,admin api coordinator transactions)
large/kraft := $(call folders,brokerd/raft brokerd/kraft)
large/broker-base := $(filter-out $(large/broker-control) $(large/broker-requests) $(large/kraft) \
  brokerd/io brokerd/options,$(call folders,shm brokerd))
large/simulator := lab/backends/sim lab/backends/sim/checks
large/lab-cluster := $(call folders,lab/command lab/cluster lab/explain)
large/lab-actions := $(call folders,lab/actions)
large/lab-scripts := $(filter-out $(large/simulator) $(large/lab-cluster) $(large/lab-actions), \
  $(PORTABLE_LAB))
large/lab-native := $(filter-out $(PORTABLE_LAB) lab/ui/terminal/terminfo lab/ui/http/guard \
  lab/app/browser,$(call folders,lab ctl))

large_unit_of = $(strip $(foreach unit,$(LARGE_UNITS),$(if $(filter $(1),$($(unit))),$(unit))))
unit_of = $(or $(if $(filter large,$(UNITS)),$(call large_unit_of,$(1))),$(1))
objects = $(sort $(foreach folder,$(call folders,$(1)),$(BUILD)/obj/$(call unit_of,$(folder)).unit.o))
files_of_unit = $(filter-out %/main.cpp,$(sort $(wildcard $(addsuffix /*.cpp,$(or $($(1)),$(1))))))

SHM := $(call objects,shm)
BROKERD := $(call objects,brokerd)
LAB := $(filter-out %/lab/app/browser.unit.o,$(call objects,lab)) $(BUILD)/obj/lab/embedded.unit.o
PORTABLE := $(sort $(foreach folder,$(PORTABLE_FOLDERS),$(BUILD)/obj/$(call unit_of,$(folder)).unit.o)) \
  $(BUILD)/obj/lab/embedded.unit.o
CTL := $(call objects,ctl)
FUZZERS := $(call objects,tests/fuzz)
TESTS := $(filter-out $(FUZZERS),$(call objects,tests))

all: $(BUILD)/bin/ctl $(BUILD)/bin/brokerd

# Before the rules below, since it changes what they link.
include tests/sanitizers.mk

demo: all
	@$(BUILD)/bin/ctl run failover

test: all $(BUILD)/bin/unit-tests $(BUILD)/bin/portable-lesson | test-packages
	@$(PYTHON) tests/run.py $(BUILD) unit cluster

clean:
	rm -rf $(BUILD)

$(BUILD)/bin/brokerd: $(BUILD)/obj/brokerd/main.o $(BROKERD) $(SHM)
$(BUILD)/bin/ctl: $(BUILD)/obj/ctl/main.o $(CTL) $(LAB) $(BROKERD) $(SHM)
$(BUILD)/bin/unit-tests: $(BUILD)/obj/tests/main.o $(TESTS) $(LAB) $(BROKERD) $(SHM)
$(BUILD)/bin/portable-lesson: $(BUILD)/obj/tests/portable/main.o $(PORTABLE)
$(BUILD)/bin/portable-lesson: LIBS = -lpugixml -lsimdjson
$(BUILD)/bin/portable-lesson: BROKER_LIBS := $(filter-out -luv,$(BROKER_LIBS))
$(BUILD)/bin/ctl: LIBS = $(LAB_LIBS)
$(BUILD)/bin/unit-tests: LIBS = $(LAB_LIBS) -lrapidcheck $(call catch2,--libs)
$(BUILD)/bin/%:
	@echo "link    $@"
	@mkdir -p $(@D)
	@$(CXX) -pthread $(LDFLAGS) -o $@ $^ -Wl,--as-needed $(LIBS) $(BROKER_LIBS)

define compile
	@echo "compile $(1)"
	@mkdir -p $(@D)
	@$(CXX) $(LANGUAGE) $(WARNINGS) $(OPTIMIZE) $(DEFINES) $(CPPFLAGS) $(CXXFLAGS) -MMD -MP -c -o $@ $<
endef
$(BUILD)/obj/%.unit.o: $(BUILD)/units/%.cpp | build-packages
	$(call compile,$*/)
$(BUILD)/obj/%/main.o: %/main.cpp | build-packages
	$(call compile,$<)
$(TESTS) $(BUILD)/obj/tests/main.o: | test-packages

# The target keeps its date if its text is the same, so that nothing is compiled again.
replace_if_changed = if cmp -s $@.new $@; then rm $@.new; else mv $@.new $@; fi

$(BUILD)/units/%.cpp: FORCE
	@mkdir -p $(@D)
	@printf '#include "%s"\n' $(call files_of_unit,$*) >$@.new
	@$(replace_if_changed)

# The course and the page are built into ctl. A folder's date changes when a file is removed from it.
$(BUILD)/units/lab/embedded.cpp: .make/embed docs/glossary.md $(wildcard lab/backends/kafka/*.java) \
  $(shell find lab/course lab/classroom/drill/starters lab/ui/page/assets ! -name '*.cpp' ! -name '*.h')
	@mkdir -p $(@D)
	@.make/embed >$@

# Chained, because apt runs one install at a time.
build-packages:
	@.make/require-packages $(BUILD_PACKAGES)
test-packages: build-packages
	@.make/require-packages $(TEST_PACKAGES)
lint-packages: test-packages
	@.make/require-packages $(LINT_PACKAGES)

lint: tidy | lint-packages
	@.ci/lint $(BUILD)

# It checks the units of the build. `make tidy/brokerd/log` checks one folder.
tidy: $(patsubst $(BUILD)/obj/%.unit.o,tidy/%,$(call objects,shm brokerd lab ctl tests)) \
  $(addprefix tidy/,$(wildcard */main.cpp tests/*/main.cpp tests/*/*/main.cpp))
tidy/%/main.cpp: FORCE | lint-packages
	@echo "tidy    $*/main.cpp"
	@clang-tidy-16 --quiet $*/main.cpp -- $(LANGUAGE) $(WARNINGS) -fno-caret-diagnostics
tidy/%: $(BUILD)/units/%.cpp FORCE | lint-packages
	@echo "tidy    $*/"
	@clang-tidy-16 --quiet --config-file=.clang-tidy $< -- $(LANGUAGE) $(WARNINGS) $(DEFINES) \
	  -fno-caret-diagnostics

include .make/single_files.mk tests/clients/clients.mk tests/page/page.mk tests/fuzz/fuzz.mk
include .make/browser.mk tests/mutants/mutants.mk tests/fidelity/fidelity.mk tests/bench/bench.mk .make/install.mk
-include $(shell find $(BUILD)/obj -name '*.d' 2>/dev/null)
