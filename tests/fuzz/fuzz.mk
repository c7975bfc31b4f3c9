# The fuzzers, on the objects of the build with AddressSanitizer. Included by the Makefile.

.PHONY: fuzz

FUZZ ?=
FUZZ_SECONDS ?= 60

fuzz: | sanitizer-packages
	@+$(call sanitized_make,address) $(BUILD)/address/bin/fuzz
	@$(PYTHON) tests/fuzz/run.py $(BUILD)/address $(FUZZ_SECONDS) $(FUZZ)

$(BUILD)/bin/fuzz: $(FUZZERS) $(LAB) $(BROKERD) $(SHM)
$(BUILD)/bin/fuzz: LIBS = -fsanitize=fuzzer $(LAB_LIBS)
