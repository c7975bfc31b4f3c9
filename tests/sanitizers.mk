# Builds with sanitizers, each in a folder of its own under $(BUILD). Included by the Makefile,
# which calls itself with SANITIZE set to make one.

.PHONY: test-sanitized test-sanitized-quick test-threads sanitized-programs sanitizer-packages

SANITIZER_CXX ?= clang++-16
sanitized_make = $(MAKE) BUILD=$(BUILD)/$(1) SANITIZE=$(1) CXX='$(SANITIZER_CXX)'
# They start, kill and recover brokers, send them good requests and bad, and run some forty seeds.
QUICK_CLUSTER_TESTS := test_failover.py or test_recovery.py or test_bad_requests.py or test_a_seed_

test-sanitized: all sanitized-programs test-threads
	@$(PYTHON) tests/run.py $(BUILD)/address unit cluster

# The tests that rain signals on the registry are slow here, and test-threads has just run them.
test-sanitized-quick: all sanitized-programs test-threads
	@BROKERLAB_UNIT_TESTS='~[signals]' PYTEST_ADDOPTS="-k '$(QUICK_CLUSTER_TESTS)'" \
	  $(PYTHON) tests/run.py $(BUILD)/address unit cluster

# After the build, whose load would only disturb the tests.
test-threads: | sanitizer-packages $(if $(filter test-sanitized%,$(MAKECMDGOALS)),sanitized-programs)
	@+$(call sanitized_make,thread) $(BUILD)/thread/bin/unit-tests
	@$(PYTHON) tests/run.py $(BUILD)/thread unit

sanitized-programs: | sanitizer-packages
	@+$(call sanitized_make,address) all $(BUILD)/address/bin/unit-tests

sanitizer-packages: test-packages
	@.make/require-packages clang-16 libclang-rt-16-dev llvm-16

ifneq ($(filter address fuzz,$(SANITIZE)),)
override CXXFLAGS += -fsanitize=address,undefined -fno-sanitize-recover=all -D_GLIBCXX_ASSERTIONS
override LDFLAGS += -fsanitize=address,undefined
endif

ifeq ($(SANITIZE),fuzz)
override CXXFLAGS += -fsanitize=fuzzer-no-link
endif

ifeq ($(SANITIZE),thread)
override CXXFLAGS += -fsanitize=thread
override LDFLAGS += -fsanitize=thread
TESTS := $(call objects,tests/unit/shm)
SHM := $(BUILD)/obj/shm.unit.o
BROKERD :=
LAB :=
endif

ifdef SANITIZE
override CXXFLAGS += -fno-omit-frame-pointer -gline-tables-only
# Optimizing instrumented code takes long, and pays only where the simulator spends its time.
BUSY_UNITS := brokerd/% shm lab/backends/sim% large/broker-% large/kraft large/simulator
override OPTIMIZE = $(if $(filter $(BUSY_UNITS),$*),-O1,-O0)
endif
