# The whole lab as one HTML file. Included by the Makefile, after page.mk.

.PHONY: browser test-browser test-other-browsers browser-packages

WEB := $(BUILD)/browser
browser: $(BUILD)/brokerlab.html

# The compiler: em++ from the PATH, or else from conda-forge.
EMSCRIPTEN_VERSION := 4.0.9
ifeq ($(shell command -v em++),)
EMSCRIPTEN := $(WEB)/emscripten-$(EMSCRIPTEN_VERSION)
WITH_EMSCRIPTEN := PATH="$(abspath $(EMSCRIPTEN))/bin:$$PATH"
EMSCRIPTEN_READY := $(EMSCRIPTEN)/ready
$(EMSCRIPTEN_READY):
	@command -v micromamba >/dev/null || { echo "The browser build needs Emscripten. Put em++" \
	  "$(EMSCRIPTEN_VERSION) on the PATH, or install micromamba, which then fetches it." >&2; exit 1; }
	@echo "fetch   emscripten $(EMSCRIPTEN_VERSION)"
	@rm -rf $(@D)
	@micromamba create --quiet --yes --prefix $(abspath $(@D)) --override-channels \
	  --channel conda-forge emscripten=$(EMSCRIPTEN_VERSION) clang=21 >/dev/null
	@touch $@
endif

# Debian has these libraries only as machine code, so they are compiled from its source packages.
SOURCE_PACKAGES := fmtlib simdjson utf8proc libisal
LIBRARY_SOURCES := fmtlib/src/format.cc simdjson/singleheader/simdjson.cpp utf8proc/utf8proc.c \
  libisal/crc/crc_base.c libisal/crc/crc_base_aliases.c
LIBRARY_HEADERS := fmt:fmtlib/include/fmt simdjson.h:simdjson/singleheader/simdjson.h \
  utf8proc.h:utf8proc/utf8proc.h isa-l:libisal/include
HEADER_LIBRARIES := nlohmann CLI

browser-packages:
	@.make/require-packages nlohmann-json3-dev libcli11-dev xz-utils $(call unless_found,node,nodejs)

$(WEB)/include/ready: | browser-packages
	@echo "fetch   the source of $(SOURCE_PACKAGES)"
	@.make/fetch-sources $(WEB)/libraries $(SOURCE_PACKAGES)
	@mkdir -p $(@D)
	@for pair in $(LIBRARY_HEADERS); do ln -sfn ../libraries/$${pair#*:} $(@D)/$${pair%:*}; done
	@ln -sf $(addprefix /usr/include/,$(HEADER_LIBRARIES)) $(@D)
	@touch $@

# The units are those of the native build, without the files that only the installed lab uses.
NOT_IN_BROWSER := brokerd/log/compression.cpp lab/script/junit.cpp \
  $(filter-out $(addprefix shm/,faults.cpp tree.cpp watches.cpp znode.cpp),$(wildcard shm/*.cpp))
WEB_UNITS := $(sort $(foreach folder,$(PORTABLE_FOLDERS),$(or $(call large_unit_of,$(folder)),$(folder))))
WEB_OBJECTS := $(WEB_UNITS:%=$(WEB)/obj/%.o) $(WEB)/obj/lab/embedded.o \
  $(addprefix $(WEB)/obj/lab/app/browser/,file_locks.o no_codecs.o) $(LIBRARY_SOURCES:%=$(WEB)/obj/libraries/%.o)

WEB_OPTIMIZE = -Os
WEB_FLAGS = -fwasm-exceptions $(WEB_OPTIMIZE) -isystem $(WEB)/include
WEB_LANGUAGE := $(filter-out -pthread -DFMT_SHARED,$(LANGUAGE))

$(WEB)/units/%.cpp: FORCE
	@mkdir -p $(@D)
	@printf '#include "%s"\n' $(filter-out $(NOT_IN_BROWSER),$(call files_of_unit,$*)) >$@.new
	@$(replace_if_changed)

define compile_for_browser
	@echo "em++    $(1)"
	@mkdir -p $(@D)
	@$(WITH_EMSCRIPTEN) em++ $(WEB_LANGUAGE) $(WARNINGS) $(WEB_FLAGS) -MMD -MP -c -o $@ $<
endef
WEB_TOOLS := $(EMSCRIPTEN_READY) $(WEB)/include/ready
$(WEB_UNITS:%=$(WEB)/obj/%.o): $(WEB)/obj/%.o: $(WEB)/units/%.cpp | $(WEB_TOOLS)
	$(call compile_for_browser,$*/)
$(WEB)/obj/lab/embedded.o: $(BUILD)/units/lab/embedded.cpp | $(WEB_TOOLS)
	$(call compile_for_browser,lab/embedded/)
$(WEB)/obj/%.o: %.cpp | $(WEB_TOOLS)
	$(call compile_for_browser,$<)
$(WEB)/obj/libraries/%.o: | $(WEB_TOOLS)
	@echo "emcc    $*"
	@mkdir -p $(@D)
	@$(WITH_EMSCRIPTEN) emcc $(WEB_FLAGS) -I$(WEB)/include/isa-l -w -c -o $@ $(WEB)/libraries/$*

# Above -O1 the link needs a newer Binaryen than conda-forge has. The stack is as large as a native
# one, and lies below all data, so that an overflow traps.
WEB_LINK_FLAGS := -O1 -Wl,--stack-first -fwasm-exceptions -sALLOW_MEMORY_GROWTH -sSTACK_SIZE=8MB \
  -sDYNAMIC_EXECUTION=0
$(WEB)/%.js:
	@echo "link    $@"
	@$(WITH_EMSCRIPTEN) em++ $(WEB_LINK_FLAGS) $(WEB_PROGRAM_FLAGS) -o $@ $^

# Node runs it too, when it packs the file.
$(WEB)/lab.js: $(WEB)/obj/lab/app/browser/exports.o $(WEB_OBJECTS)
$(WEB)/lab.js: WEB_PROGRAM_FLAGS = --no-entry -sENVIRONMENT=worker,node -sMODULARIZE \
  -sEXPORT_NAME=createLab -sEXPORTED_RUNTIME_METHODS=FS,UTF8ToString,stringToNewUTF8 \
  -sEXPORTED_FUNCTIONS=_lab_request,_lab_tick,_lab_state_folder,_lab_page,_free

# The licences of all the code in the file. Each is NAME:PATH.
EMSCRIPTEN_ROOT = $$($(WITH_EMSCRIPTEN) em-config EMSCRIPTEN_ROOT)
WEB_LICENCES = Brokerlab:LICENSE CLI11:/usr/share/doc/libcli11-dev/copyright \
  nlohmann/json:/usr/share/doc/nlohmann-json3-dev/copyright \
  $(foreach name,$(SOURCE_PACKAGES),$(name):$(firstword $(wildcard $(WEB)/libraries/$(name)/LICENSE*))) \
  Emscripten:$(EMSCRIPTEN_ROOT)/LICENSE musl:$(EMSCRIPTEN_ROOT)/system/lib/libc/musl/COPYRIGHT \
  libc++:$(EMSCRIPTEN_ROOT)/system/lib/libcxx/LICENSE.TXT

$(BUILD)/brokerlab.html: .make/pack-browser.cjs $(WEB)/lab.js lab/app/browser/worker.js
	@node $^ $(WEB_LICENCES) >$@
	@echo "Made $@. Open it in a browser."

$(WEB)/seeds.js: $(WEB)/obj/tests/browser/seeds/main.o $(WEB_OBJECTS)
$(WEB)/seeds.js: WEB_PROGRAM_FLAGS = -sENVIRONMENT=node -sEXIT_RUNTIME

test-browser: all browser $(WEB)/seeds.js $(BUILD)/bin/portable-lesson $(PAGE_PYTHON)
	@$(PAGE_PYTHON) tests/run.py $(BUILD) browser

# Debian has no geckodriver, so it must be on the PATH.
test-other-browsers: all browser $(PAGE_PYTHON)
	@command -v geckodriver >/dev/null || { echo "Put geckodriver on the PATH. conda-forge has it." >&2; exit 1; }
	@.make/require-packages firefox-esr webkit2gtk-driver xvfb xauth
	@for name in firefox webkit; do echo "== $$name"; BROKERLAB_BUILD=$(BUILD) BROKERLAB_BROWSER=$$name \
	  xvfb-run -a -s '-screen 0 1280x900x24' $(PAGE_PYTHON) -m pytest -q -p no:cacheprovider \
	  tests/browser/test_file.py || exit; done

-include $(shell find $(WEB)/obj -name '*.d' 2>/dev/null)
