# Runs the commands that lessons print, on real Kafka. Included by fidelity.mk.

.PHONY: test-recipes

test-recipes: all kafka-tools | java-packages
	@.make/require-packages iptables
	@BROKERLAB_KAFKA=$(REAL_KAFKA) BROKERLAB_KRAFT_KAFKA=$(lastword $(KAFKAS)) \
	  $(PYTHON) tests/run.py $(BUILD) recipes

# First, and not beside it, since the comparison suffers on a busy machine.
fidelity: $(if $(ONLY),,test-recipes)
