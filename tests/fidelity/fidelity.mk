# Holds Brokerlab against real Kafka. Included by the Makefile, after clients.mk.

REAL_KAFKA := $(firstword $(KAFKAS))
KRAFT_KAFKA := $(lastword $(KAFKAS))
KAFKA_FOLDERS := BROKERLAB_KAFKA=$(REAL_KAFKA) BROKERLAB_KRAFT_KAFKA=$(KRAFT_KAFKA)

.PHONY: kafka fidelity

kafka: $(addsuffix /libs,$(KAFKAS))
	@echo "Kafka is in $(CLIENTS)"

fidelity: all $(addsuffix /classes,$(KAFKAS))
	@BROKERLAB_BUILD=$(BUILD) $(KAFKA_FOLDERS) $(PYTHON) -B tests/fidelity/run.py $(ONLY)

include tests/recipes/recipes.mk
