# Proof that the simulator's checks can fail. Included by the Makefile.

.PHONY: mutants

BUG ?=

BROKER_FOLDERS := $(patsubst %,$(BUILD)/obj/%.unit.o,$(call folders,shm brokerd))

mutants: all $(BROKER_FOLDERS)
	@+$(PYTHON) -B tests/mutants/run.py $(BUILD) $(MAKE) $(BUG)

# Only the folder MUTATED is compiled again, and run.py has put one of its files beside the target.
# Its assertions are off, so that the simulator's checks must find the bug without them.
$(BUILD)/mutants/%/ctl: FORCE
	@$(CXX) $(LANGUAGE) -w -O1 -DNDEBUG -iquote $(@D) -c -o $@.o $(BUILD)/units/$(MUTATED).cpp
	@$(CXX) -pthread $(LDFLAGS) -o $@ $(BUILD)/obj/ctl/main.o $(CTL) $(LAB) \
	  $(patsubst $(BUILD)/obj/$(MUTATED).unit.o,$@.o,$(BROKER_FOLDERS)) $(LAB_LIBS) $(BROKER_LIBS)
