# The fuzzers, with AddressSanitizer and UBSan. Included by the Makefile.

.PHONY: fuzz

FUZZ ?=
FUZZ_SECONDS ?= 60

fuzz: | sanitizer-packages
	@+$(call sanitized_make,fuzz) $(BUILD)/fuzz/bin/fuzz
	@$(PYTHON) tests/fuzz/run.py $(BUILD)/fuzz $(FUZZ_SECONDS) $(FUZZ)

$(BUILD)/bin/fuzz: $(FUZZERS) $(LAB) $(BROKERD) $(SHM)
$(BUILD)/bin/fuzz: LIBS = -fsanitize=fuzzer $(LAB_LIBS)
