# Proof that the simulator's checks and the kept seeds can fail. Included by the Makefile.

.PHONY: mutants

BUG ?=

# With one unit for each folder, a bug costs only the compilation of its own folder.
FOLDER_OBJECTS := $(BUILD)/obj/ctl/main.o \
  $(patsubst %,$(BUILD)/obj/%.unit.o,$(call folders,shm brokerd lab ctl) lab/embedded)

mutants: $(FOLDER_OBJECTS)
	@+$(PYTHON) -B tests/mutants/run.py $(BUILD) $(MAKE) $(BUG)

# Only the folders MUTATED are compiled again, and run.py has put changed files beside the target.
# Their assertions are off, so that the simulator's checks must find the bug without them.
$(BUILD)/mutants/%/ctl: FORCE
	@for folder in $(MUTATED); do $(CXX) $(LANGUAGE) -w -O1 -DNDEBUG -iquote $(@D) \
	  -c -o $(@D)/$$folder.o $(BUILD)/units/$$folder.cpp || exit; done
	@$(CXX) -pthread $(LDFLAGS) -o $@ $(MUTATED:%=$(@D)/%.o) \
	  $(filter-out $(MUTATED:%=$(BUILD)/obj/%.unit.o),$(FOLDER_OBJECTS)) $(LAB_LIBS) $(BROKER_LIBS)
