# The build compiles many files as one unit. These rules are about each file by itself.
# Included by the Makefile.

.PHONY: compile-alone

CODE_FOLDERS := shm brokerd lab ctl tests
SOURCE_FILES := $(sort $(shell find $(CODE_FOLDERS) -name '*.cpp'))
HEADERS := $(sort $(shell find $(CODE_FOLDERS) -name '*.h'))
SINGLE_FILE_FLAGS = $(LANGUAGE) $(WARNINGS) $(HTTPLIB_FLAGS) $(LIBXML_FLAGS) \
  $(call catch2,--cflags) $(CPPFLAGS)

# Editors and language servers, such as clangd, read this file.
all: $(BUILD)/compile_commands.json
$(BUILD)/compile_commands.json: FORCE | build-packages
	@mkdir -p $(@D)
	@.make/compile-commands '$(CXX) $(SINGLE_FILE_FLAGS)' $(SOURCE_FILES) >$@.new
	@$(replace_if_changed)

# In a unit, a file that lacks an include still compiles if an earlier file has that include.
# name.cpp includes name.h before all else, so such a header needs no check of its own.
FILES_TO_CHECK := $(SOURCE_FILES) $(filter-out $(SOURCE_FILES:.cpp=.h),$(HEADERS))
compile-alone: $(FILES_TO_CHECK:%=$(BUILD)/alone/%.passed)
$(BUILD)/alone/%.passed: % | test-packages
	@mkdir -p $(@D)
	@$(CXX) $(SINGLE_FILE_FLAGS) -Werror -fsyntax-only -MMD -MP -MT $@ -MF $@.d -include $< -x c++ /dev/null
	@touch $@

-include $(wildcard $(FILES_TO_CHECK:%=$(BUILD)/alone/%.passed.d))
