# The benchmarks. Included by the Makefile, after fidelity.mk.

.PHONY: bench

# Only two need Kafka, and only two need a browser. All but `gateway` are among the usual ones.
runs = $(if $(BENCH),$(filter $(1),$(BENCH)),$(1))
BENCH_PYTHON := $(if $(call runs,page browser),$(PAGE_PYTHON),$(PYTHON))

bench: all $(BUILD)/bin/pump $(BENCH_PYTHON) $(if $(call runs,versus gateway),$(addsuffix /libs,$(KAFKAS))) | test-packages
	@$(KAFKA_FOLDERS) $(BENCH_PYTHON) -B tests/bench/run.py $(BUILD) $(BENCH)

bench: $(call runs,browser)

$(BUILD)/bin/pump: $(BUILD)/obj/tests/bench/pump/main.o
$(BUILD)/bin/pump: LIBS = -lrdkafka
$(BUILD)/obj/tests/bench/pump/main.o: OPTIMIZE = -O2
